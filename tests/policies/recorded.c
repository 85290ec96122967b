/* The schedule that the trace itself records. */
#include "tests/engine/timetable.h"

Test(recorded, keeps_starts_and_nodes_even_over_capacity)
{
    const char *cluster = "NodeName=n[1-2] CPUs=1";
    const char *jobs = "JobID|Submit|Start|End|State|NodeList\n"
                       "1|0|30|100|COMPLETED|n2\n"
                       "2|5|40|60|TIMEOUT|n2\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "recorded");
    expect_text(timetable(schedule), "30-100 40-60");
    expect_text(node_lists(schedule), "n2 n2");
    expect_text(run_of(schedule, "2").state, "timeout");
    cr_expect_eq(metric_of(schedule, "wait.mean"), 32.5);
}

Test(recorded, jobs_that_never_ran_do_not_start)
{
    const char *cluster = "NodeName=n1 CPUs=4";
    const char *jobs = "JobID|Submit|Start|End|State\n"
                       "1|0|0|100|COMPLETED\n"
                       "2|5|None|60|CANCELLED\n"
                       "3|5|Unknown|Unknown|PENDING\n";
    expect_text(timetable(replay(jobs, cluster, "recorded")), "0-100 cancelled never_started");
}

Test(recorded, needs_start_times)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("recorded", NULL);
    cr_assert_null(gpusim_simulate(cluster_from_text("NodeName=n1 CPUs=1"),
                                   trace_from_text(CPU_JOBS "1,0,10,10,1\n"), policy, NULL, &error));
    assert_contains(error->message, "needs start times");
}
