/* Dependencies, array throttles, heterogeneous jobs and lists of partitions. */
#include "tests/engine/timetable.h"

#define ROOMY "NodeName=n1 CPUs=8"
#define RECORDS "JobID|JobName|Submit|Eligible|Start|End|State|Timelimit|SubmitLine\n"

Test(dependencies, each_kind_releases_its_job_at_its_own_time)
{
    expect_under_both(SBATCH_JOBS "1|0|100|100|sbatch\n"
                                  "2|0|200|200|sbatch\n"
                                  "3|0|10|60|sbatch -d afterok:1\n"
                                  "4|0|10|60|sbatch -d afterany:1:2\n"
                                  "5|0|10|60|sbatch -d afterok:2?afterok:1\n"
                                  "6|0|10|60|sbatch -d afterok:1,afterany:4\n"
                                  "7|0|10|60|sbatch -d after:1+2\n"
                                  "8|500|10|60|sbatch -d afterok:1\n",
                      ROOMY, "0-100 0-200 100-110 200-210 100-110 210-220 120-130 500-510");
}

Test(dependencies, wait_counts_from_the_release)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch\n"
                                   "2|0|10|60|sbatch -d afterok:1\n";
    cr_expect_eq(metric_of(replay_set(jobs, ROOMY, "backfill"), "wait.max"), 0);
    expect_text(story_of(jobs, ROOMY, "backfill", "2"), "0-100 Dependency(1)");
}

Test(dependencies, one_that_can_never_hold_leaves_its_job_unstarted)
{
    const char *jobs = RECORDS "1|a|0|0|0|100|FAILED|2|sbatch\n"
                               "2|b|0|Unknown|Unknown|Unknown|PENDING|1|sbatch -d afterok:1\n"
                               "3|c|0|Unknown|Unknown|Unknown|PENDING|1|sbatch -d afternotok:1\n";
    expect_under_both(jobs, ROOMY, "0-100 never_started 100-160");
    assert_contains(run_of(replay_set(jobs, ROOMY, "backfill"), "2").reason, "DependencyNeverSatisfied");
}

Test(dependencies, array_id_means_all_its_tasks_except_under_aftercorr)
{
    expect_under_both(SBATCH_JOBS "1_0|0|100|200|sbatch -a 0-1\n"
                                  "1_1|0|200|200|sbatch -a 0-1\n"
                                  "3_0|0|10|60|sbatch -a 0-1 -d aftercorr:1\n"
                                  "3_1|0|10|60|sbatch -a 0-1 -d aftercorr:1\n"
                                  "5|0|10|60|sbatch -d afterok:1\n"
                                  "6|0|10|60|sbatch -d afterok:1_0\n",
                      ROOMY, "0-100 0-200 100-110 200-210 200-210 100-110");
}

Test(dependencies, singletons_take_turns_even_if_one_is_cancelled)
{
    expect_under_both(RECORDS "1|a|0|0|0|100|COMPLETED|2|sbatch -d singleton\n"
                              "2|a|1|Unknown|None|50|CANCELLED|1|sbatch -d singleton\n"
                              "3|a|2|100|100|110|COMPLETED|1|sbatch -d singleton\n"
                              "4|a|3|110|110|120|COMPLETED|1|sbatch -d singleton\n"
                              "5|b|4|4|4|14|COMPLETED|1|sbatch -d singleton\n",
                      ROOMY, "0-100 cancelled 100-110 110-120 4-14");
}

Test(dependencies, alternative_that_holds_from_the_start_is_enough)
{
    expect_under_both(RECORDS "1|a|0|0|0|100|COMPLETED|2|sbatch\n"
                              "2|b|0|0|0|10|COMPLETED|1|sbatch -d afterok:1?singleton\n",
                      ROOMY, "0-100 0-10");
}

Test(dependencies, begin_time_still_holds_beside_one)
{
    expect_under_both(SBATCH_JOBS "1|0|100|100|sbatch\n"
                                  "2|0|10|60|sbatch -d afterok:1 --begin=now+300\n",
                      ROOMY, "0-100 300-310");
}

Test(arrays, throttle_bounds_running_tasks_and_blocks_nobody)
{
    const char *jobs = SBATCH_JOBS "1_0|0|10|60|sbatch -a 0-3%2\n"
                                   "1_1|0|25|60|sbatch -a 0-3%2\n"
                                   "1_2|0|10|60|sbatch -a 0-3%2\n"
                                   "1_3|0|10|60|sbatch -a 0-3%2\n"
                                   "5|1|10|60|sbatch\n";
    expect_under_both(jobs, ROOMY, "0-10 0-25 10-20 20-30 1-11");
    expect_text(story_of(jobs, ROOMY, "backfill", "1_2"), "0-10 JobArrayTaskLimit(1_0,1_1)");
}

Test(heterogeneous, components_start_together_and_under_slurm_only_by_backfill)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -c4\n"
                                   "2+0|1|10|60|sbatch -c4\n"
                                   "2+1|1|10|60|sbatch -c4\n";
    expect_text(timetable(replay_set(jobs, ROOMY, "backfill")), "0-100 100-110 100-110");
    expect_text(timetable(replay_slurm(jobs, ROOMY, "")), "0-100 120-130 120-130");
    expect_text(timetable(replay_slurm(jobs, ROOMY "; SchedulerType=sched/builtin", "")),
                "0-100 never_started never_started");
}

Test(heterogeneous, components_that_never_fit_together_are_rejected_and_block_nobody)
{
    const char *jobs = SBATCH_JOBS "1+0|0|10|60|sbatch -c3\n"
                                   "1+1|0|10|60|sbatch -c3\n"
                                   "2+0|0|10|60|sbatch -c3\n"
                                   "2+1|0|10|60|sbatch -c1\n"
                                   "3|1|10|60|sbatch -c1\n";
    expect_text(timetable(replay_set(jobs, "NodeName=n1 CPUs=4", "priority")),
                "rejected rejected 0-10 0-10 10-20");
}

Test(partition_lists, last_waiting_job_may_start_in_its_second_partition, .timeout = 20)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -p a\n"
                                   "2|1|10|60|sbatch -p a,b\n";
    const char *lines = "NodeName=n[1-2] CPUs=1; PartitionName=a Nodes=n1; PartitionName=b Nodes=n2";
    expect_under_both(jobs, lines, "0-100 1-11");
    expect_text(timetable(replay_set(jobs, lines, "priority")), "0-100 1-11");
}
