/* Simulations side by side. This is the test to run under a race detector. */
#include "tests/engine/timetable.h"
#include "tests/support/own.h"

#include <pthread.h>

enum {
    THREADS = 8
};

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    const GpusimPolicy *policy;
    gboolean is_driven;
    GString *result;
} Work;

static void describe(const GpusimSchedule *schedule, GString *out)
{
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        g_string_append_printf(out, "\n%s %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " ", run.job_id,
                               run.user, run.start, run.end);
        gpusim_schedule_append_gpu_index(schedule, i, out);
    }
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    g_string_append_printf(out, "\nmean wait %f", gpusim_summary_get(summary, "wait.mean"));
}

static void *simulate(void *data)
{
    Work *work = data;
    if (!work->is_driven) {
        g_autoptr(GpusimSchedule) schedule =
            gpusim_simulate(work->cluster, work->trace, work->policy, NULL, NULL);
        describe(schedule, work->result);
        return NULL;
    }
    g_autoptr(GpusimSimulation) simulation =
        gpusim_simulation_new(work->cluster, work->trace, work->policy, NULL, NULL);
    gpusim_simulation_step(simulation, NULL);
    GpusimJobSpec job = {sizeof job, .submit = gpusim_simulation_get_time(simulation), .run_s = 600,
                         .user = "new"};
    gpusim_simulation_submit(simulation, &job, 1, NULL);
    describe(gpusim_simulation_finish(simulation, NULL), work->result);
    return NULL;
}

static gint64 half_the_limit(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                             G_GNUC_UNUSED gpointer state)
{
    return job->limit_s / 2;
}

static const GpusimPolicy *builtin(const char *spec)
{
    return keep(gpusim_policy_load(spec, NULL), (GDestroyNotify)gpusim_policy_free);
}

/* These are POSIX threads, since a detector cannot see how GLib starts its own. */
Test(threads, eight_at_once_over_one_trace_give_what_eight_in_a_row_give)
{
    const GpusimTrace *trace =
        trace_from_file(source_path("traces/examples/jobs.csv"),
                        &(GpusimTraceOptions){.size = sizeof(GpusimTraceOptions), .to = "2025-01-10"});
    const GpusimCluster *cluster = cluster_from(
        LIST(source_path("traces/examples/slurm.conf")),
        LIST("PriorityType=priority/multifactor PriorityWeightFairshare=1000 PriorityWeightAge=500"), trace);
    const GpusimPolicy *slurm = builtin("slurm");
    const GpusimPolicy *own =
        own_policy(&(GpusimPolicyClass){.base = "backfill", .predict_s = half_the_limit}, NULL);
    const GpusimPolicy *policies[THREADS] = {builtin("priority"),
                                             builtin("backfill"),
                                             builtin("conservative"),
                                             builtin("oversubscribe"),
                                             slurm,
                                             slurm,
                                             own,
                                             own};
    Work works[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        works[i] = (Work){cluster, trace, policies[i], i == THREADS - 1, g_string_new(NULL)};
        cr_assert_eq(pthread_create(&threads[i], NULL, simulate, &works[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    for (int i = 0; i < THREADS; i++) {
        g_autoptr(GString) at_once = works[i].result;
        g_autoptr(GString) in_a_row = works[i].result = g_string_new(NULL);
        simulate(&works[i]);
        cr_expect_gt(at_once->len, 10000);
        cr_expect(g_string_equal(at_once, in_a_row), "%s", gpusim_policy_get_spec(policies[i]));
    }
}
