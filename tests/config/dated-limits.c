/* Limits that hold for a time, and the time that nodes take between jobs. */
#include "tests/config/changed.h"
#include "tests/support/replay.h"

#define NODES "NodeName=n[1-4] CPUs=1"

static const char jobs[] = "job_id,user,submit,run_time,time_limit,cpus\n"
                           "1,ann,0,100,10,1\n"
                           "2,ann,0,100,10,1\n"
                           "3,ann,0,100,10,1\n"
                           "4,ann,0,100,10,1\n";

static const char *starts_on(const GpusimCluster *cluster)
{
    const GpusimSchedule *schedule = replay_loaded(trace_from_text(jobs), cluster, "backfill");
    return text_of("%d %d %d %d", (int)run_of(schedule, "1").start, (int)run_of(schedule, "2").start,
                   (int)run_of(schedule, "3").start, (int)run_of(schedule, "4").start);
}

Test(dated_limits, each_holds_in_its_period_and_is_written_back)
{
    static const char *const cases[][2] = {
        {"QOS=normal MaxJobsPerUser=1 StartTime=0 EndTime=150", "0 100 150 150"},
        {"QOS=normal MaxJobsPerUser=1 EndTime=30; QOS=normal MaxJobsPerUser=2 StartTime=30 EndTime=60",
         "0 30 60 60"},
        {"User=ann MaxJobs=1; User=ann MaxJobs=3 StartTime=20 EndTime=40", "0 20 20 120"},
        {"Account=root GrpTRES=node=1; Account=root GrpTRES=node=-1 StartTime=150", "0 100 150 150"},
        {"Account=root GrpJobs=1; Account=root GrpJobs=-1 StartTime=60 Duration=1", "0 60 60 60"},
        {"User=ann MaxJobs=1; QOS=normal MaxJobsPerUser=2 EndTime=50", "0 0 100 200"},
        {"QOS=normal GrpJobs=1 EndTime=500; QOS=normal GrpJobs=4 StartTime=10 EndTime=20", "0 10 10 10"},
        {"QOS=normal MaxTRES=cpu=0 EndTime=20000000", "20000000 20000000 20000000 20000000"},
        {"QOS=normal GrpJobs=1 EndTime=500; QOS=normal GrpJobs=2", "0 0 100 100"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const GpusimCluster *cluster = cluster_from(NULL, LIST(NODES, cases[i][0]), trace_from_text(jobs));
        const char *yaml = keep(gpusim_cluster_to_yaml(cluster), g_free);
        cr_assert_str_eq(starts_on(cluster), cases[i][1], "%s: %s", cases[i][0], starts_on(cluster));
        cr_assert_str_eq(starts_on(cluster_from_text(yaml)), cases[i][1], "%s", yaml);
    }
}

Test(dated_limits, a_file_keeps_its_periods_beside_an_undated_value)
{
    cr_assert_str_eq(
        starts_on(cluster_from_text("fitted:\n- set: " NODES "\n- set: QOS=normal GrpJobs=1 EndTime=50\n"
                                    "- set: QOS=normal GrpJobs=2\n")),
        "0 50 100 150");
}

Test(dated_limits, only_limits_on_running_jobs_take_dates)
{
    assert_contains(change_refusal("QOS=normal Priority=5 EndTime=50"), "Priority cannot have dates");
    assert_contains(change_refusal("Account=a MaxSubmitJobs=5 EndTime=50"),
                    "MaxSubmitJobs cannot have dates");
    assert_contains(change_refusal("QOS=normal EndTime=50"), "the dates need a limit");
    assert_contains(change_refusal("QOS=normal GrpJobs=1 StartTime=60 EndTime=50"), "a time after StartTime");
}

Test(epilog_time, nodes_stay_held_after_a_job_whose_end_stays_the_same)
{
    const GpusimCluster *cluster = cluster_from(NULL, LIST("NodeName=n[1-2] CPUs=1; EpilogTime=25"), NULL);
    const GpusimSchedule *schedule = replay_loaded(trace_from_text(jobs), cluster, "backfill");
    cr_assert_str_eq(starts_on(cluster), "0 0 125 125");
    cr_assert_eq(run_of(schedule, "1").end, 100);
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    cr_assert_float_eq(gpusim_summary_get(summary, "utilization.cpu"), 400.0 / (2 * 225), 1e-9);
    assert_contains(change_refusal("EpilogTime=2-0"), "seconds, up to a day");
}
