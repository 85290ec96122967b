/* A loop that makes the decisions itself, and looks ahead for each: does it pay to start the first waiting job
 * that fits, or to leave the nodes free until the next decision? Jobs and cluster are built in memory.
 *
 *     cc stepping.c -o stepping $(pkg-config --cflags --libs gpusim)
 *     ./stepping
 */
#include <gpusim/gpusim.h>

#include <stdlib.h>

enum {
    WINDOW = 16 /* how many waiting jobs are looked at */
};

static GError *error;

static void check(void)
{
    if (error != NULL) {
        g_printerr("%s\n", error->message);
        exit(2);
    }
}

static double finish(GpusimSimulation *simulation)
{
    const GpusimSchedule *schedule = gpusim_simulation_finish(simulation, &error);
    check();
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    return gpusim_summary_get(summary, "wait.mean");
}

/* The mean wait if the job starts now, or if it does not, and the policy takes over from the next decision. */
static double look_ahead(const GpusimSimulation *simulation, gint64 job, gboolean starts)
{
    g_autoptr(GpusimSimulation) copy = gpusim_simulation_copy(simulation, &error);
    check();
    if (starts && !gpusim_simulation_start(copy, job, NULL, NULL))
        return G_MAXDOUBLE;
    if (!gpusim_simulation_step(copy, NULL) && !starts)
        return G_MAXDOUBLE;
    return finish(copy);
}

static void decide(GpusimSimulation *simulation)
{
    gint64 waiting[WINDOW];
    gsize count = gpusim_simulation_list_waiting(simulation, waiting, WINDOW);
    for (gsize i = 0; i < count; i++) {
        GpusimJobInfo job = {.size = sizeof job};
        gpusim_simulation_get_job(simulation, waiting[i], &job);
        if (look_ahead(simulation, job.number, TRUE) <= look_ahead(simulation, job.number, FALSE) &&
            gpusim_simulation_start(simulation, job.number, NULL, &error))
            g_print("%5" G_GINT64_FORMAT " s: start %s\n", gpusim_simulation_get_time(simulation), job.job_id);
        check();
    }
}

int main(void)
{
    const GpusimJobSpec jobs[] = {
        {sizeof *jobs, .job_id = "train", .submit = 0, .run_s = 7200, .limit_s = 8000, .gpus = 4},
        {sizeof *jobs, .job_id = "test-1", .submit = 60, .run_s = 300, .limit_s = 600, .gpus = 2},
        {sizeof *jobs, .job_id = "test-2", .submit = 60, .run_s = 600, .limit_s = 600, .gpus = 2},
    };
    g_autoptr(GpusimTrace) trace = gpusim_trace_new(jobs, G_N_ELEMENTS(jobs), &error);
    check();
    g_autoptr(GpusimCluster) cluster =
        gpusim_cluster_load(NULL, (const char *[]){"NodeName=g1 CPUs=16 Gres=gpu:4", NULL}, NULL, &error);
    check();
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("backfill", &error);
    check();
    g_autoptr(GpusimSimulation) simulation = gpusim_simulation_new(cluster, trace, policy, NULL, &error);
    check();

    while (gpusim_simulation_step(simulation, &error))
        decide(simulation);
    check();

    GpusimJobSpec late = {sizeof late, .job_id = "late", .submit = 9000, .run_s = 60, .limit_s = 60, .gpus = 1};
    gpusim_simulation_submit(simulation, &late, 1, &error);
    check();
    while (gpusim_simulation_step(simulation, &error))
        decide(simulation);
    check();

    g_print("mean wait %.0f s\n", finish(simulation));
    return 0;
}
