/* Configurations on trial, and their replays within the budget. */
#pragma once

#include "analysis/advice/aim.h"
#include "analysis/advice/parts.h"
#include "analysis/advice/remedies.h"

#include <gpusim/advice.h>

typedef enum {
    STAGE_SEARCH,  /* on the earlier part */
    STAGE_GLANCE,  /* one plain replay of the whole trace */
    STAGE_CONFIRM, /* on the later part, with other seeds */
    STAGE_WHOLE,   /* as `compare` would do it; only here do verdicts allow for how days differ */
    STAGE_COUNT,
} Stage;

typedef struct {
    GpusimReplicates *replicates;
    GpusimComparison *comparison; /* with today; NULL until it has been replayed */
    const char *loss;             /* how it loses jobs that today's configuration does not; or NULL */
    const char *harm;             /* that, or else that jobs run slower; or NULL */
    gboolean meets_requirements;
} Showing;

/* Why a trial is not recommended. */
typedef struct {
    const char *reason;   /* a clause; NULL if there is none, and empty if it fell at the first replay */
    gboolean is_unproven; /* it gains and does no harm, and more evidence may show that it is better */
} Objection;

/* Today's configuration, or another trial's with one proposal more. */
typedef struct Trial {
    struct Trial *parent;
    const Proposal *step;
    char *title;
    GPtrArray *lines; /* of all its steps; NULL-terminated */
    GpusimCluster *cluster;
    GpusimPolicy *own_policy; /* NULL for today's */
    char *failure;            /* why it cannot be loaded or replayed; or NULL */
    GPtrArray *proposals;     /* for further steps, once they have been asked for */
    Showing at[STAGE_COUNT];
    gboolean was_candidate; /* as opposed to a part of one, which was replayed only to justify a line */
    gboolean has_weighed_speeds;
    Objection objection;
} Trial;

typedef struct {
    GpusimAdviseOptions options;
    const GpusimTrace *trace;
    const GpusimPolicy *policy;
    const Aim *aim;
    Trial *today;
    GpusimSchedule *plain; /* today's replay, with a census */
    Parts parts;
    GPtrArray *all;       /* owns the trials */
    GHashTable *by_lines; /* so that none is replayed twice */
    GPtrArray *shortened; /* owns the proposals that lack a line */

    double budget_us;  /* INFINITY if there is none */
    gint64 replay_us;  /* what the plain replay took */
    gboolean has_lead; /* whether any trial has gained, and so may have to be confirmed */
    gboolean budget_hit;
    double done; /* for reports of progress */
} Trials;

/* Loads today's configuration and replays it. `trials` is zeroed, and is to be cleared even after a failure.
 */
gboolean trials_init(Trials *trials, const GpusimTrace *trace, const GpusimPolicy *policy, const Aim *aim,
                     const GpusimAdviseOptions *options, GError **error);
void trials_clear(Trials *trials);

void trial_free(gpointer data);

/* The proposal must outlive the trials. */
Trial *trials_extend(Trials *trials, Trial *parent, const Proposal *step);

/* The trial without one of its lines. It is today's if only prerequisites are left. */
Trial *trials_without(Trials *trials, const Trial *trial, const char *line);

guint count_steps(const Trial *trial);

/* How many candidates have been replayed. */
guint trials_count_tried(const Trials *trials);

/* Replays those of the list that have not been at this stage, as far as the budget allows. Progress goes on
 * to `done`. */
void trials_run(Trials *trials, Stage stage, Trial *const *list, guint count, double done);

/* Withdraws the verdict of a trial on the whole trace unless it holds at any plausible speed of the jobs that
 * it moves to a part of a GPU or to another type. Returns FALSE if that fails or the budget is too short. */
gboolean trials_weigh_speeds(Trials *trials, Trial *trial);

guint trials_count_replicates(const Trials *trials, Stage stage);
