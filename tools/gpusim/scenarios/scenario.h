/* A scenario: a policy, a cluster and a trace under a name. Every command builds its scenarios here. */
#pragma once

#include "command.h"
#include "console/terminal.h"

/* How a scenario departs from what the options describe. Any member may be NULL. */
typedef struct {
    const char *name;         /* by default, made from the others */
    const char *policy;       /* by default, the one that suits the cluster */
    const char *const *paths; /* in place of the files of --cluster that are of their kind */
    const char *const *lines; /* merged over those of --set */
    const char *option;       /* that the lines were given to, for messages */
} Recipe;

typedef struct {
    char *name;
    char **paths, **lines; /* as in the recipe; never NULL */
    const GpusimTrace *trace;
    GpusimCluster *cluster;
    GpusimPolicy *policy;
    GpusimMaintenance *maintenance; /* from scenarios_date_stops() on, if it had a stop without a date */

    /* From scenarios_replay() on. */
    GpusimReplicates *replicates;
    const GpusimSchedule *schedule; /* the plain replay */
    GpusimSummary *summary;

    GpusimValidation *fit; /* of a baseline, from scenario_find_fit() on; NULL if it has none */

    /* From scenarios_compare() on. */
    GpusimComparison *comparison;
    GpusimRange *range; /* from scenarios_find_ranges() on, if it has one */
} Scenario;

/* `base` is the cluster that the options describe. `trace` must outlive the result. */
Scenario *scenario_new(const GpusimCluster *base, const GpusimTrace *trace, const Recipe *recipe,
                       GError **error);
void scenario_free(Scenario *scenario);

/* Tries each scenario's undated stops across the trace, and gives them their cheapest date. */
gboolean scenarios_date_stops(const GPtrArray *scenarios, const GpusimReplicateOptions *how, GError **error);

/* Replays an array of scenarios on all cores, but for those that have been replayed. `how` is as for
 * gpusim_replicate(). */
gboolean scenarios_replay(const GPtrArray *scenarios, const GpusimReplicateOptions *how, GError **error);

/* Sets the `fit` of a baseline that has been replayed as the options say. */
void scenario_find_fit(Scenario *baseline, const Options *options);

/* Compares each with the baseline, in the light of its fit, on up to `threads` cores (0 for all). All have
 * been replayed. */
gboolean scenarios_compare(const Scenario *baseline, const GPtrArray *scenarios, guint threads,
                           GError **error);

/* Gives a `range` to each of the scenarios that needs one. All have been compared with the baseline, and
 * `how` is how they were replayed. */
gboolean scenarios_find_ranges(const Scenario *baseline, const GPtrArray *scenarios,
                               const GpusimReplicateOptions *how, GError **error);

/* The diagnostics of a replayed scenario, gravest first. The caller frees the array, but not its items. */
GPtrArray *scenario_diagnostics(const Scenario *scenario);

/* Their sentences and the schedule's notes, likewise. Only in a baseline are rejected jobs the sign of a
 * wrong configuration: elsewhere they are a result, and no warning. */
GPtrArray *scenario_warnings(const Scenario *scenario, gboolean is_baseline);

/* Reads --replicates, which may be NULL, and fills in the rest from the options and for a progress bar. */
gboolean replicate_options_init(GpusimReplicateOptions *how, const Options *options, const char *replicates,
                                ProgressBar *bar, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)
