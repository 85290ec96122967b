/* Choosing among scenarios: the one that keeps some rules at the least cost, or with the least of a metric.
 *
 *     replicates + comparison -> scorecard, for each scenario -> choice
 *
 * A scorecard is text, so scenarios can be replayed at other times and on other machines than the choice is
 * made. */
#pragma once

#include <gpusim/compare.h>

G_BEGIN_DECLS

/* It is read-only, so threads may share it. */
typedef struct GpusimGoal GpusimGoal;

/* `rules` are as for gpusim_requirement_parse(), until NULL. `minimize` is a metric, of all jobs or as in
 * "partition=gpu: wait.p90". If the scenarios have costs, both may name "cost". With NULL, that is what is
 * minimized, unless there are no costs or a rule bounds them: then it is wait.mean. The caller frees the
 * result.
 */
GPUSIM_API GpusimGoal *gpusim_goal_new(const char *const *rules, const char *minimize, gboolean has_costs,
                                       GError **error);
GPUSIM_API void gpusim_goal_free(GpusimGoal *goal);

/* A scenario's scorecard, as JSON. It serves any goal about all jobs, and for `goal`, which may be NULL, has
 * the figures of groups too. The baseline's `comparison` is that with itself. The caller frees the result. */
GPUSIM_API char *gpusim_goal_score(const GpusimGoal *goal, const GpusimReplicates *replicates,
                                   const GpusimComparison *comparison);

typedef struct {
    gsize size;
    const char *scorecard; /* NULL if it has not been replayed */
    double cost;

    /* Candidates with the same number above 0 differ in one quantity, such as how many nodes are bought.
     * Where the cost is minimized, a long series is searched by bisection. */
    gsize series;
} GpusimCandidate;

/* Only the library makes the structs below, so they can grow with no `size`. */

/* A rule, or what is minimized. */
typedef struct {
    const char *text, *metric;
    const char *key, *group; /* empty for all jobs; the group is "*" for each */
    const char *sign;        /* <, <=, ==, >= or >; empty for what is minimized */
    double bound;
} GpusimTerm;

/* A scenario's figure for one term. One that cannot be had is NAN. */
typedef struct {
    char *group;        /* that does worst; empty for all jobs */
    double value;       /* in the plain replay, which decides */
    double least, most; /* among the replicates */
    double low, high;   /* as after_low and after_high of GpusimChange */
    gint64 shut_out;    /* as in GpusimFinding */
    gboolean holds;     /* of a rule */
    char *verdict;      /* of its change from the baseline; empty if that is not compared */
} GpusimReading;

typedef struct {
    gsize index; /* among the candidates */

    /* One of these words:
     *   meets         it keeps every rule, and may be chosen
     *   misses        it breaks one, or has no figure for what is minimized
     *   cannot-tell   that is its verdict, whether or not it keeps the rules in the replay
     *   loses-jobs    it keeps them, but newly refuses or kills jobs, and no rule bounds how many
     *   by-chance     it keeps them in under half of the replicates, and the next best in at least half
     *   wanted        it has to be replayed before the choice can be made
     *   skipped       bisection does without it
     * With the last two, the members below are zero. */
    const char *status;
    gboolean holds;      /* every rule, in the plain replay */
    guint replays, held; /* the replicates, and those of them in which every rule holds */
    const char *loss;    /* with loses-jobs: a metric such as jobs.preempted */
    double newly_lost;   /* and how many jobs newly count in it */
    GPtrArray *readings; /* of pointers to GpusimReading, one for each term */
} GpusimStanding;

typedef struct {
    GPtrArray *terms;     /* of pointers to GpusimTerm: what is minimized, and then each rule */
    GPtrArray *standings; /* of pointers to GpusimStanding, one for each candidate */
    guint wanted;         /* how many are. Until none is, nothing is chosen */

    /* Each may be NULL. Ties go to the cheaper, then to the baseline, then to the one further inside the
     * rules. */
    const GpusimStanding *chosen, *runner_up;
    const GpusimStanding *safe;         /* the best that keeps the rules in every replicate and interval */
    const GpusimStanding *nearest_miss; /* of those that break a rule, and would otherwise come first */
    GPtrArray *passed_over; /* those that would come first but for cannot-tell, loses-jobs or by-chance */

    /* Empty if nothing is chosen, and otherwise one of these words:
     *   high     the choice is safe; a metric that is minimized is also clearly below the baseline's and the
     * runner-up's medium   it stands on this trace: in nine replicates of ten, the rules hold and the
     * baseline is beaten low      not even that */
    const char *confidence;
    guint wins; /* the replicates in which it has less of what is minimized than the runner-up */
} GpusimChoice;

/* `candidates` end with NULL, and the baseline is the first. One whose scorecard lacks a figure for the goal
 * counts as not replayed. Replay those that are wanted and call again, until none is. Fails if no scenario
 * has the group that a term names. The caller frees the result, which `goal` must outlive. */
GPUSIM_API GpusimChoice *gpusim_choose(const GpusimGoal *goal, const GpusimCandidate *const *candidates,
                                       GError **error);
GPUSIM_API void gpusim_choice_free(GpusimChoice *choice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimGoal, gpusim_goal_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimChoice, gpusim_choice_free)

G_END_DECLS
