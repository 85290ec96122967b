/* The changes that are worth trying. A remedy looks at a configuration and proposes a few variants of one
 * idea, each with the settings that it needs in order to have an effect. */
#pragma once

#include "analysis/advice/losses.h"

typedef struct Remedy Remedy;

typedef enum {
    TUNING,   /* trades some jobs' waits for others', as it would on any busy cluster */
    CURE,     /* removes a fault that this one has */
    BASIC,    /* likewise, and if it helps, all others are tried on top of it */
    HARDWARE, /* goes beyond settings */
} ProposalKind;

typedef struct {
    const Remedy *remedy;
    guint variant; /* its place among the remedy's proposals */
    ProposalKind kind;
    char *title;
    const char *idea; /* the title without its names and numbers */
    GPtrArray *lines;
    const char *policy; /* another one, in place of any lines; or NULL */
    const char *doubt;  /* why a gain would prove nothing, as a clause; or NULL */
} Proposal;

/* What a remedy looks at, and where its proposals go. */
typedef struct {
    const GpusimCluster *cluster; /* today's, or that with other remedies applied */
    const Profile *profile;
    const char *policy; /* without options */
    const Remedy *remedy;
    ProposalKind kind;
    GPtrArray *proposals;
} Scene;

struct Remedy {
    void (*propose)(const Scene *scene);
    guint losses; /* a bit for each Loss that it can lessen */
    guint cures;  /* those of them whose cause it removes */
    gboolean is_basic;
};

/* The proposals of every remedy for a loss that has some share, the largest share first. The caller frees the
 * array, which owns them. */
GPtrArray *propose_all(const GpusimCluster *cluster, const Profile *profile, const char *policy_spec,
                       const double shares[LOSS_COUNT]);

/* Likewise, those beyond settings. The variants of a remedy follow each other. */
GPtrArray *propose_hardware(const GpusimCluster *cluster, const Profile *profile);

void proposal_free(gpointer data);

/* Whether it is a line that Slurm needs for others to work, though a replay may not. */
gboolean is_prerequisite(const char *line);

/* For remedies. A proposal names all that it needs beyond today's configuration, so that it stays whole when
 * an earlier step is dropped. */
Proposal *propose(const Scene *scene, const char *title, ...) G_GNUC_PRINTF(2, 3);
void add_line(Proposal *proposal, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *setting(const Scene *scene, const char *key); /* a global one; empty if it is not set */
GPtrArray *partition_words(const Scene *scene,
                           guint index);                /* keys and values in turn; the caller frees it */
gint64 top_rival_tier(const Scene *scene, guint index); /* of those that share its nodes, or -1 */
gboolean may_change_tiers(const Scene *scene);          /* not where they decide who is preempted */
void need_slurmdbd(const Scene *scene, Proposal *proposal);
void need_tracked(const Scene *scene, Proposal *proposal, const char *tres); /* comma-separated */
void need_limits(const Scene *scene, Proposal *proposal, const char *tres);

/* Whether a name from the trace can stand in a line, and in a command, as it is. */
gboolean is_plain_name(const char *name);

/* backfill.c */
void start_backfilling(const Scene *scene);
void change_policy(const Scene *scene);
void look_further(const Scene *scene);
void look_oftener(const Scene *scene);
void plan_further(const Scene *scene);
void plan_less(const Scene *scene);
void ration_backfill(const Scene *scene);
void shorten_default_times(const Scene *scene);

/* priority.c */
void weigh_fair_share(const Scene *scene);
void change_half_life(const Scene *scene);
void bill_gpus(const Scene *scene);
void weigh_size(const Scene *scene);
void weigh_age(const Scene *scene);
void weigh_gpus(const Scene *scene);
void weigh_rank_less(const Scene *scene);
void change_tiers(const Scene *scene);

/* caps.c */
void cap_users(const Scene *scene);
void raise_caps(const Scene *scene);
void cap_gpu_types(const Scene *scene);

/* nodes.c */
void keep_room_for_gpus(const Scene *scene);
void part_slices(const Scene *scene);
void weigh_nodes(const Scene *scene);
void pack_or_spread(const Scene *scene);

/* hardware.c */
void add_nodes(const Scene *scene);
void share_cards(const Scene *scene);
void split_cards(const Scene *scene);
void take_any_type(const Scene *scene);
