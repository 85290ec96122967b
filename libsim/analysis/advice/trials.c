#include "analysis/advice/trials.h"

#include "analysis/comparison/jitter.h"
#include "analysis/comparison/pairing.h"
#include "analysis/range/gpu-types.h"
#include "base/duration.h"

#include <gpusim/range.h>
#include <math.h>

enum {
    /* A stage has as many replicates as make up this many jobs, within bounds. */
    JOBS_TO_SEARCH = 6000,
    JOBS_TO_CONFIRM = 60000,
    BATCH_PER_THREAD = 4,
    /* The other speeds of sharing and the break-even take about as long as this many comparisons. */
    COMPARISONS_IN_RANGE = 8,
};

static GpusimCluster *load_cluster(const Trials *trials, const GPtrArray *lines, GError **error)
{
    if (trials->today->cluster == NULL)
        return gpusim_cluster_load(trials->options.paths, trials->options.changes, trials->trace, error);
    return gpusim_cluster_overlay(trials->today->cluster, NULL, (const char *const *)lines->pdata, "--set",
                                  trials->trace, error);
}

static gboolean is_on_whole(Stage stage)
{
    return stage == STAGE_GLANCE || stage == STAGE_WHOLE;
}

static const GpusimTrace *trace_of(const Trials *trials, Stage stage)
{
    return is_on_whole(stage) || trials->parts.split == GPUSIM_NO_TIME ? trials->trace
           : stage == STAGE_SEARCH                                     ? &trials->parts.earlier
                                                                       : &trials->parts.later;
}

static GpusimScenario scenario_of(const Trials *trials, const Trial *trial, Stage stage)
{
    return (GpusimScenario){sizeof(GpusimScenario), trial->cluster, trace_of(trials, stage),
                            trial->own_policy != NULL ? trial->own_policy : trials->policy};
}

guint trials_count_replicates(const Trials *trials, Stage stage)
{
    guint jobs = MAX(1, trace_of(trials, stage)->jobs->len);
    if (stage == STAGE_GLANCE)
        return 1;
    if (stage == STAGE_SEARCH)
        return CLAMP(JOBS_TO_SEARCH / jobs, 1, 8);
    /* The later part has about half of the jobs, so it takes twice the replicates to show as much. */
    guint factor = trace_of(trials, stage) == trials->trace ? 1 : 2;
    if (trials->options.replicates > 0)
        return MIN(factor * trials->options.replicates, MAX_REPLICATES);
    return CLAMP(JOBS_TO_CONFIRM / jobs, 3 * factor, 20);
}

/* What one scenario may be expected to take at a stage. */
static double estimate_us(const Trials *trials, Stage stage, guint threads)
{
    return (double)trials->replay_us * trace_of(trials, stage)->jobs->len / MAX(1, trials->trace->jobs->len) *
           ceil((double)trials_count_replicates(trials, stage) / threads);
}

/* When the replays of a stage must end, or 0. Once the search has a lead, it leaves time for two changes
 * to be confirmed. */
static gint64 find_deadline(const Trials *trials, Stage stage)
{
    double budget_us = trials->budget_us;
    if (isinf(budget_us))
        return 0;
    guint threads = trials->options.threads;
    double needed_us =
        3 * (estimate_us(trials, STAGE_CONFIRM, threads) + estimate_us(trials, STAGE_WHOLE, threads));
    double kept_us = 0.03 * budget_us;
    if (stage == STAGE_SEARCH)
        kept_us = MAX(kept_us, CLAMP(trials->has_lead ? needed_us : 0, 0.3 * budget_us, 0.6 * budget_us));
    return MAX(1, trials->options.began + (gint64)(budget_us - kept_us));
}

/* A batch that meets the deadline is lost whole, so batches shrink as it comes near. */
static guint size_batch(const Trials *trials, Stage stage)
{
    guint threads = trials->options.threads;
    gint64 deadline = find_deadline(trials, stage);
    double left_us = deadline != 0 ? (double)(deadline - g_get_monotonic_time()) : INFINITY;
    double rounds = fmin(BATCH_PER_THREAD, left_us / (4 * MAX(1, (double)trials->replay_us)));
    return MAX(1, (guint)fmax(1, rounds) * threads / trials_count_replicates(trials, stage));
}

/* A stretch of the bar, for one call of gpusim_replicate(). */
typedef struct {
    Trials *trials;
    double from, to;
} Stretch;

static void report_progress(double done, gpointer data)
{
    const Stretch *stretch = data;
    Trials *trials = stretch->trials;
    double spent = (double)(g_get_monotonic_time() - trials->options.began) / trials->budget_us;
    trials->done =
        MAX(trials->done, MAX(stretch->from + done * (stretch->to - stretch->from), MIN(spent, 1)));
    if (trials->options.progress != NULL)
        trials->options.progress(trials->done, trials->options.progress_data);
}

/* In the plain replay it is the very jobs that count; in the others, their number. */
static const char *find_loss(const GpusimComparison *comparison)
{
    static const struct {
        const char *newly, *metric, *harm;
    } harms[] = {
        {"newly.rejected", "jobs.rejected", "it rejects jobs that run today"},
        {"newly.never_started", "jobs.never_started", "some jobs that run today would never start"},
        {"newly.timed_out", "jobs.timed_out", "more jobs time out"},
        {NULL, "jobs.preempted", "more jobs are preempted"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(harms); i++) {
        GpusimChange change = {.size = sizeof change};
        gpusim_comparison_find_change(comparison, harms[i].metric, &change);
        if (change.delta > 0 || change.mean_after > change.mean_before ||
            (harms[i].newly != NULL && gpusim_comparison_get(comparison, harms[i].newly) > 0))
            return harms[i].harm;
    }
    return NULL;
}

static gboolean test_requirements(const Trials *trials, const GpusimSchedule *schedule, GError **error)
{
    gboolean holds = TRUE;
    for (const GpusimRequirement *const *each = trials->options.requirements; each != NULL && *each != NULL;
         each++) {
        GpusimFinding finding = {.size = sizeof finding};
        if (!gpusim_requirement_test(*each, schedule, &finding, error))
            return FALSE;
        holds &= finding.holds;
        g_free(finding.group);
    }
    return holds;
}

static void judge(Trials *trials, Stage stage, Trial *trial)
{
    Showing *showing = &trial->at[stage];
    showing->meets_requirements =
        test_requirements(trials, gpusim_replicates_get_schedule(showing->replicates), NULL);
    if (trial == trials->today)
        return;
    showing->comparison =
        compare_replicates(trials->today->at[stage].replicates, showing->replicates, stage == STAGE_WHOLE);
    showing->loss = find_loss(showing->comparison);
    showing->harm = showing->loss == NULL && showing->comparison->verdict.slows_jobs ? "jobs would run slower"
                                                                                     : showing->loss;
    trials->has_lead |= showing->harm == NULL && aim_gains(trials->aim, showing->comparison);
    if (stage == STAGE_SEARCH || stage == STAGE_GLANCE)
        g_clear_pointer(&showing->replicates, gpusim_replicates_free);
}

/* Returns FALSE with an error if one of them cannot be replayed. */
static gboolean run_batch(Stretch stretch, Stage stage, Trial *const *batch, guint count, GError **error)
{
    Trials *trials = stretch.trials;
    g_autofree GpusimScenario *scenarios = g_new(GpusimScenario, count);
    g_autofree const GpusimScenario **list = g_new0(const GpusimScenario *, count + 1);
    for (guint i = 0; i < count; i++) {
        scenarios[i] = scenario_of(trials, batch[i], stage);
        list[i] = &scenarios[i];
    }
    GpusimReplicateOptions how = {
        .size = sizeof how,
        .replicates = trials_count_replicates(trials, stage),
        .seed = is_on_whole(stage) ? trials->options.seed
                                   : derive_seed(~trials->options.seed, stage == STAGE_CONFIRM),
        .threads = trials->options.threads,
        .progress = report_progress,
        .progress_data = &stretch,
        .deadline = find_deadline(trials, stage),
        .best_model_only = stage != STAGE_WHOLE,
    };
    g_autoptr(GPtrArray) results = gpusim_replicate(list, &how, error);
    trials->budget_hit |= results == NULL && *error == NULL;
    for (guint i = 0; results != NULL && i < count; i++) {
        batch[i]->at[stage].replicates = g_steal_pointer(&results->pdata[i]);
        judge(trials, stage, batch[i]);
    }
    return *error == NULL;
}

static gboolean is_due(Trials *trials, Stage stage, Trial *trial)
{
    g_autoptr(GError) error = NULL;
    if (trial->failure != NULL || trial->at[stage].comparison != NULL || trial->at[stage].replicates != NULL)
        return FALSE;
    if (trial->cluster == NULL && (trial->cluster = load_cluster(trials, trial->lines, &error)) == NULL)
        trial->failure = g_strdup(error->message);
    return trial->failure == NULL;
}

/* After a failure, each is replayed alone, to tell which it was. */
static void run_or_blame(Stretch stretch, Stage stage, const GPtrArray *batch)
{
    g_autoptr(GError) error = NULL;
    Trial *const *list = (Trial *const *)batch->pdata;
    if (batch->len == 0 || run_batch(stretch, stage, list, batch->len, &error))
        return;
    for (guint i = 0; i < batch->len && stretch.trials->today->failure == NULL; i++) {
        g_clear_error(&error);
        if (!run_batch(stretch, stage, list + i, 1, &error))
            list[i]->failure = g_strdup(error->message);
    }
}

void trials_run(Trials *trials, Stage stage, Trial *const *list, guint count, double done)
{
    double from = trials->done;
    for (guint next = 0; next < count && trials->today->failure == NULL;) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        if (is_due(trials, stage, trials->today))
            g_ptr_array_add(batch, trials->today);
        for (guint size = batch->len + size_batch(trials, stage); next < count && batch->len < size; next++)
            if (!g_ptr_array_find(batch, list[next], NULL) && is_due(trials, stage, list[next]))
                g_ptr_array_add(batch, list[next]);
        gint64 deadline = find_deadline(trials, stage);
        if (batch->len > 0 && deadline != 0 && g_get_monotonic_time() > deadline) {
            trials->budget_hit = TRUE;
            return;
        }
        run_or_blame((Stretch){trials, trials->done, from + (done - from) * next / count}, stage, batch);
    }
}

/* gpusim_find_range() keeps to no deadline, so it is begun only if there is time for it. */
static gboolean has_time_for_range(Trials *trials)
{
    gint64 deadline = find_deadline(trials, STAGE_WHOLE);
    double needed_us = COMPARISONS_IN_RANGE * estimate_us(trials, STAGE_WHOLE, trials->options.threads);
    gboolean has_time = deadline == 0 || (double)(deadline - g_get_monotonic_time()) > needed_us;
    trials->budget_hit |= !has_time;
    return has_time;
}

gboolean trials_weigh_speeds(Trials *trials, Trial *trial)
{
    GpusimComparison *comparison = trial->at[STAGE_WHOLE].comparison;
    const GpusimReplicates *today = trials->today->at[STAGE_WHOLE].replicates;
    GpusimScenario before = scenario_of(trials, trials->today, STAGE_WHOLE);
    GpusimScenario after = scenario_of(trials, trial, STAGE_WHOLE);
    GpusimReplicateOptions how = {.size = sizeof how, .threads = trials->options.threads};
    gboolean shares = trial->step->kind == HARDWARE && comparison->figures.sharing.speed > 0;
    if (trial->has_weighed_speeds || (shares && !has_time_for_range(trials)))
        return trial->has_weighed_speeds;
    g_autoptr(GpusimRange) range = NULL;
    g_autoptr(GError) error = NULL;
    trial->has_weighed_speeds =
        shares ? gpusim_find_range(&before, today, &after, comparison, &how, &range, &error)
               : weigh_gpu_types(&before, today, &after, comparison, &how, &error);
    if (error != NULL && trial->failure == NULL)
        trial->failure = g_strdup(error->message);
    return trial->has_weighed_speeds;
}

static gboolean complete_options(Trials *trials, GError **error)
{
    GpusimAdviseOptions *options = &trials->options;
    if (options->replicates == 1 || options->replicates > MAX_REPLICATES)
        return fail(error, "a gain is confirmed on 2 to %d replicates, not %u", MAX_REPLICATES,
                    options->replicates);
    if (!parse_budget(options->budget, &trials->budget_us, error))
        return FALSE;
    options->began = options->began != 0 ? options->began : g_get_monotonic_time();
    options->threads = options->threads != 0 ? options->threads : g_get_num_processors();
    return TRUE;
}

static gboolean has_passed(gpointer deadline_us)
{
    return (double)g_get_monotonic_time() > *(const double *)deadline_us;
}

gboolean trials_init(Trials *trials, const GpusimTrace *trace, const GpusimPolicy *policy, const Aim *aim,
                     const GpusimAdviseOptions *options, GError **error)
{
    *trials = (Trials){
        .options = *options,
        .trace = trace,
        .policy = policy,
        .aim = aim,
        .today = g_new0(Trial, 1),
        .all = g_ptr_array_new_with_free_func(trial_free),
        .by_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .shortened = g_ptr_array_new_with_free_func(proposal_free),
    };
    g_ptr_array_add(trials->all, trials->today);
    trials->today->lines = g_ptr_array_new();
    g_ptr_array_add(trials->today->lines, NULL);
    if (!complete_options(trials, error) ||
        (trials->today->cluster = load_cluster(trials, trials->today->lines, error)) == NULL)
        return FALSE;

    /* Nothing can be said without the first replay, so it may overrun by half a second. */
    gint64 before = g_get_monotonic_time();
    double deadline_us =
        MAX((double)trials->options.began + trials->budget_us, (double)before) + 0.5 * G_USEC_PER_SEC;
    GpusimSimulateOptions how = {.size = sizeof how,
                                 .progress = report_progress,
                                 .progress_data = &(Stretch){trials, 0, 0.02},
                                 .seed = trials->options.seed,
                                 .census = TRUE,
                                 .is_cancelled = has_passed,
                                 .cancel_data = &deadline_us};
    trials->plain = gpusim_simulate(trials->today->cluster, trace, policy, &how, error);
    if (trials->plain == NULL && has_passed(&deadline_us)) {
        g_clear_error(error);
        return fail(error, "one replay of this trace takes longer than the budget; raise --budget, or take a "
                           "part of the trace with --from and --to");
    }
    if (trials->plain == NULL)
        return FALSE;
    trials->replay_us = g_get_monotonic_time() - before;
    parts_init(&trials->parts, trace, trials->plain);

    GError *cause = NULL;
    trials->today->at[STAGE_WHOLE].meets_requirements = test_requirements(trials, trials->plain, &cause);
    if (cause != NULL)
        g_propagate_error(error, cause);
    return cause == NULL;
}

void trials_clear(Trials *trials)
{
    gpusim_schedule_free(trials->plain);
    g_clear_pointer(&trials->by_lines, g_hash_table_unref);
    g_clear_pointer(&trials->all, g_ptr_array_unref);
    g_clear_pointer(&trials->shortened, g_ptr_array_unref);
    parts_clear(&trials->parts);
}
