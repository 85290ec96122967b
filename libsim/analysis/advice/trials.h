/* Configurations on trial, and their replays within the budget. */
#pragma once

#include "analysis/advice/aim.h"
#include "analysis/advice/parts.h"
#include "analysis/advice/remedies.h"

#include <gpusim/advice.h>

typedef enum {
    STAGE_SEARCH,  /* on the earlier part */
    STAGE_CONFIRM, /* on the later part, with other seeds */
    STAGE_WHOLE,   /* as `compare` would do it; only here do verdicts allow for how days differ */
    STAGE_COUNT,
} Stage;

typedef struct {
    GpusimReplicates *replicates;
    GpusimComparison *comparison; /* with today; NULL until it has been replayed */
    const char *harm;             /* what it does to jobs that today's configuration does not; or NULL */
    gboolean meets_requirements;
} Showing;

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
    guint tried;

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

/* The proposal must outlive the trials. */
Trial *trials_extend(Trials *trials, Trial *parent, const Proposal *step);

/* Replays those of the list that have not been at this stage, as far as the budget allows. Progress goes on
 * to `done`. */
void trials_run(Trials *trials, Stage stage, Trial *const *list, guint count, double done);

/* Whether a trial that has been replayed on the whole trace has a verdict other than cannot-tell, at any
 * plausible speed of the jobs that it moves to another type of GPU. */
gboolean trials_can_judge(Trials *trials, Trial *trial);

guint trials_count_replicates(const Trials *trials, Stage stage);
