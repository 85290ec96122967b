/* A week of the University at Buffalo's cluster, with its own slurm.conf. */
#include "tests/engine/timetable.h"

enum {
    WEEK_JOBS = 19579
};

/* All of them really ran on this configuration, so any rejection would be false. */
static void expect_all_to_run(const char *policy)
{
    const GpusimTrace *trace = trace_from_file(reference_path("field-data/ub-week/jobs.sacct.gz"), NULL);
    const GpusimCluster *cluster =
        cluster_from(LIST(reference_path("field-data/ub-week/slurm.conf")), NULL, NULL);
    const GpusimSchedule *schedule = replay_loaded(trace, cluster, text_of("%s:order=submit", policy));
    cr_expect_eq(metric_of(schedule, "jobs.read"), WEEK_JOBS);
    cr_expect_eq(metric_of(schedule, "jobs.ran"), WEEK_JOBS);

    int sound = 0;
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        sound += run.submit <= run.start && run.start <= run.end && run.cpus >= run.nodes && run.nodes > 0;
    }
    cr_expect_eq(sound, WEEK_JOBS);
}

Test(real_week, all_jobs_run_under_priority)
{
    expect_all_to_run("priority");
}

Test(real_week, all_jobs_run_under_backfill)
{
    expect_all_to_run("backfill");
}

Test(real_week, all_jobs_run_under_conservative)
{
    expect_all_to_run("conservative");
}

Test(real_week, all_jobs_run_under_oversubscribe)
{
    expect_all_to_run("oversubscribe");
}
