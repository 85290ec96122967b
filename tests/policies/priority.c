/* Strict priority, and the queue order that all policies share. */
#include "tests/engine/timetable.h"

Test(priority, nothing_passes_the_blocked_head)
{
    const char *cluster = "NodeName=n1 CPUs=4";
    const char *jobs = CPU_JOBS "1,0,100,100,3\n"
                                "2,1,50,50,2\n"
                                "3,2,10,10,1\n";
    expect_text(timetable(replay(jobs, cluster, "priority")), "0-100 100-150 100-110");
}

Test(priority, ends_come_before_arrivals_at_one_instant)
{
    const char *cluster = "NodeName=n1 CPUs=4";
    const char *jobs = CPU_JOBS "1,0,100,100,4\n"
                                "2,100,50,50,4\n";
    expect_text(timetable(replay(jobs, cluster, "priority")), "0-100 100-150");
}

Test(priority, partitions_that_share_no_node_are_independent)
{
    const char *cluster = "NodeName=n[1-2] CPUs=1\n"
                          "PartitionName=a Nodes=n1\n"
                          "PartitionName=b Nodes=n2\n"
                          "PartitionName=all Nodes=n[1-2]\n";
    const char *jobs = "job_id,submit,runtime,time_limit,partition\n"
                       "1,0,100,100,a\n"
                       "2,1,10,10,a\n"
                       "3,2,10,10,b\n";
    expect_text(timetable(replay(jobs, cluster, "priority")), "0-100 100-110 2-12");
}

Test(priority, blocked_job_holds_up_an_overlapping_partition)
{
    const char *cluster = "NodeName=n[1-2] CPUs=1\n"
                          "PartitionName=a Nodes=n1\n"
                          "PartitionName=all Nodes=n[1-2]\n";
    const char *jobs = "job_id,submit,runtime,time_limit,partition\n"
                       "1,0,100,100,a\n"
                       "2,1,10,10,a\n"
                       "3,2,10,10,all\n";
    expect_text(timetable(replay(jobs, cluster, "priority")), "0-100 100-110 100-110");
}

Test(order, each_key_sorts_the_queue)
{
    const char *cluster = "NodeName=n1 CPUs=1";
    const char *jobs = "job_id,submit,runtime,time_limit,priority\n"
                       "1,0,10,10,1\n"
                       "2,1,10,30,5\n"
                       "3,2,10,40,9\n"
                       "4,3,10,20,7\n";
    expect_text(timetable(replay(jobs, cluster, "priority:order=submit")), "0-10 10-20 20-30 30-40");
    expect_text(timetable(replay(jobs, cluster, "priority:order=trace")), "0-10 30-40 10-20 20-30");
    expect_text(timetable(replay(jobs, cluster, "priority:order=shortest")), "0-10 20-30 30-40 10-20");
}

Test(order, tier_comes_before_the_key)
{
    const char *cluster = "NodeName=n1 CPUs=1\n"
                          "PartitionName=low Nodes=n1 PriorityTier=1\n"
                          "PartitionName=high Nodes=n1 PriorityTier=2\n";
    const char *jobs = "job_id,submit,runtime,time_limit,priority,partition\n"
                       "1,0,10,10,1,low\n"
                       "2,1,10,10,9,low\n"
                       "3,2,10,50,1,high\n";
    expect_text(timetable(replay(jobs, cluster, "priority:order=submit")), "0-10 20-30 10-20");
    expect_text(timetable(replay(jobs, cluster, "priority:order=trace")), "0-10 20-30 10-20");
    expect_text(timetable(replay(jobs, cluster, "priority:order=shortest")), "0-10 20-30 10-20");
}

Test(order, job_number_breaks_a_tie_in_submit_time)
{
    const char *cluster = "NodeName=n1 CPUs=1";
    const char *jobs = CPU_JOBS "10,0,10,10,1\n"
                                "9,0,10,10,1\n";
    expect_text(timetable(replay(jobs, cluster, "priority")), "10-20 0-10");
}

Test(order, trace_order_needs_a_priority_column)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("priority:order=trace", NULL);
    cr_assert_null(gpusim_simulate(cluster_from_text("NodeName=n1 CPUs=1"),
                                   trace_from_text(CPU_JOBS "1,0,10,10,1\n"), policy, NULL, &error));
    assert_contains(error->message, "Priority column");
}
