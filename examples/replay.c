/* A first replay: the built-in backfill beside a policy of our own, and the job that waits longest under
 * each.
 *
 *     cc replay.c -o replay $(pkg-config --cflags --libs gpusim)
 *     ./replay jobs.csv slurm.conf
 */
#include <gpusim/gpusim.h>

static double fewest_gpus_first(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                                G_GNUC_UNUSED gpointer state)
{
    return (double)-job->gpus;
}

static const GpusimPolicyClass small_first = {
    .size = sizeof small_first,
    .name = "small-first",
    .base = "backfill",
    .rank_job = fewest_gpus_first,
};

static gboolean report(const GpusimCluster *cluster, const GpusimTrace *trace, const GpusimPolicy *policy,
                       GError **error)
{
    g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, NULL, error);
    if (schedule == NULL)
        return FALSE;

    GpusimRun worst = {.job_id = "none"};
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        if (run.start != GPUSIM_NO_TIME && run.start - run.eligible > worst.start - worst.eligible)
            worst = run;
    }
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    g_print("%s: %.0f jobs, mean wait %.0f s, longest %" G_GINT64_FORMAT " s (job %s)\n",
            gpusim_policy_get_spec(policy), gpusim_summary_get(summary, "jobs.ran"),
            gpusim_summary_get(summary, "wait.mean"), worst.start - worst.eligible, worst.job_id);
    return TRUE;
}

static gboolean compare(const char *trace_path, const char *cluster_path, GError **error)
{
    g_autoptr(GpusimTrace) trace = gpusim_trace_load((const char *[]){trace_path, NULL}, NULL, error);
    if (trace == NULL)
        return FALSE;
    g_autoptr(GpusimCluster) cluster =
        gpusim_cluster_load((const char *[]){cluster_path, NULL}, NULL, trace, error);
    if (cluster == NULL)
        return FALSE;
    g_autoptr(GpusimPolicy) theirs = gpusim_policy_load("backfill", error);
    if (theirs == NULL || !report(cluster, trace, theirs, error))
        return FALSE;
    g_autoptr(GpusimPolicy) ours = gpusim_policy_new(&small_first, NULL, error);
    return ours != NULL && report(cluster, trace, ours, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 3 && compare(argv[1], argv[2], &error))
        return 0;
    g_printerr("%s\n", error != NULL ? error->message : "usage: replay TRACE CLUSTER");
    return 2;
}
