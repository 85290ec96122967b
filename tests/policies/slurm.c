/* The slurm policy's two schedulers and their SchedulerParameters. Unless a test says otherwise, a main pass
 * comes at once, a full one each minute, and a backfill cycle every 30 s. */
#include "tests/engine/timetable.h"

#define TWO_NODES "NodeName=n[1-2] CPUs=1"
#define APART "NodeName=n[1-2] CPUs=1; PartitionName=a Nodes=n1; PartitionName=b Nodes=n2"

static gint64 start_of(const char *job_id, const char *jobs, const char *lines, const char *parameters)
{
    return run_of(replay_slurm(jobs, lines, parameters), job_id).start;
}

Test(slurm_main, passes_keep_three_seconds_apart)
{
    const char *jobs = CPU_JOBS "1,0,99,100,1\n2,1,99,100,1\n3,2,99,100,1\n4,10,99,100,1\n";
    expect_text(timetable(replay_set(jobs, "NodeName=n1 CPUs=4", "slurm:started=-10")),
                "0-99 3-102 3-102 10-109");
}

Test(slurm_main, interactive_job_starts_at_once_unless_deferred)
{
    const char *jobs = SBATCH_JOBS "1|0|99|100|sbatch\n"
                                   "2|1|99|100|salloc\n";
    expect_text(timetable(replay_set(jobs, TWO_NODES, "slurm:started=-10")), "0-99 1-100");
    expect_text(timetable(replay_set(jobs, TWO_NODES "; SchedulerParameters=defer", "slurm:started=-10")),
                "0-99 3-102");
}

Test(slurm_main, blocked_partition_closes_its_nodes_to_others)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -p a\n"
                                   "2|1|10|60|sbatch -p a -N2\n"
                                   "3|1|10|60|sbatch -p a\n"
                                   "4|1|500|500|sbatch -p b\n"
                                   "5|1|10|60|sbatch -p b\n";
    const GpusimSchedule *schedule =
        replay_slurm(jobs,
                     "NodeName=n[1-3] CPUs=1; SchedulerType=sched/builtin;"
                     "PartitionName=a Nodes=n[1-2]; PartitionName=b Nodes=n[2-3]",
                     "");
    expect_text(timetable(schedule), "0-100 100-110 110-120 1-501 110-120");
    expect_text(node_lists(schedule), "n1 n[1-2] n1 n3 n2");
}

Test(slurm_main, stuck_jobs_use_up_the_depth_until_a_full_pass)
{
    const char *jobs = SBATCH_JOBS "1|0|500|500|sbatch -p a\n"
                                   "2|1|10|60|sbatch -p a\n"
                                   "3|1|10|60|sbatch -p a\n"
                                   "4|1|10|60|sbatch -p a\n"
                                   "5|2|10|60|sbatch -p b\n";
    cr_expect_eq(start_of("5", jobs, APART, "default_queue_depth=3,bf_interval=-1"), 2);
    cr_expect_eq(start_of("5", jobs, APART, "default_queue_depth=2,bf_interval=-1"), 60);
    cr_expect_eq(start_of("5", jobs, APART, "default_queue_depth=2,bf_interval=-1,sched_interval=45"), 45);
    cr_expect_eq(start_of("5", jobs, APART, "default_queue_depth=2"), 30);
}

Test(slurm_main, caps_leave_jobs_for_a_later_pass)
{
    const char *jobs = CPU_JOBS "1,0,500,500,1\n2,0,500,500,1\n";
    cr_expect_eq(start_of("2", jobs, TWO_NODES, "sched_max_job_start=1,bf_interval=-1"), 60);
    cr_expect_eq(start_of("2", jobs, TWO_NODES, "partition_job_depth=1,bf_interval=-1"), 60);
    cr_expect_eq(start_of("1", jobs, TWO_NODES, "sched_interval=-1"), 30);
}

/* Job 2 needs both nodes once job 1 ends at 1600. Job 3 meets a cycle as it arrives at 1020. */
static const char *behind_a_plan(int limit_s)
{
    return text_of(OWNED_JOBS "1|0|1600|1600|ann|a||sbatch\n"
                              "2|0|100|100|ann|a||sbatch -N2\n"
                              "3|1020|10|%d|ann|a||sbatch\n",
                   limit_s);
}

Test(slurm_backfill, job_must_end_strictly_before_the_rounded_plan)
{
    cr_expect_eq(start_of("3", behind_a_plan(539), TWO_NODES, ""), 1020);
    cr_expect_eq(start_of("3", behind_a_plan(540), TWO_NODES, ""), 1700);
    cr_expect_eq(start_of("3", behind_a_plan(540), TWO_NODES, "bf_resolution=10"), 1020);
}

Test(slurm_backfill, job_without_a_plan_protects_nothing)
{
    cr_expect_eq(start_of("3", behind_a_plan(900), TWO_NODES, "bf_window=10"), 1700);
    cr_expect_eq(start_of("3", behind_a_plan(900), TWO_NODES, "bf_window=9"), 1020);
    cr_expect_eq(start_of("3", behind_a_plan(900), TWO_NODES, "bf_min_age_reserve=2000"), 1020);
    cr_expect_eq(start_of("3", behind_a_plan(900), TWO_NODES "; QOS=normal Flags=NoReserve", ""), 1020);
}

Test(slurm_backfill, caps_skip_a_job_that_could_start)
{
    for (const char *const *cap = LIST("bf_max_job_test", "bf_max_job_user", "bf_max_job_part",
                                       "bf_max_job_user_part", "bf_max_job_assoc");
         *cap != NULL; cap++) {
        cr_expect_eq(start_of("3", behind_a_plan(60), TWO_NODES, text_of("%s=1", *cap)), 1700, "%s", *cap);
        cr_expect_eq(start_of("3", behind_a_plan(60), TWO_NODES, text_of("%s=2", *cap)), 1020, "%s", *cap);
    }
}

Test(slurm_backfill, cycle_ends_after_so_many_starts)
{
    const char *jobs = CPU_JOBS "1,0,500,500,1\n2,0,500,500,1\n";
    expect_text(
        timetable(replay_slurm(jobs, TWO_NODES, "sched_interval=-1,bf_max_job_start=1,bf_interval=20")),
        "20-520 40-540");
}

Test(slurm_backfill, plan_takes_a_whole_node)
{
    const char *jobs = CPU_JOBS "1,0,600,600,2\n2,1,10,60,3\n3,2,10,900,1\n";
    cr_expect_eq(start_of("3", jobs, "NodeName=n1 CPUs=4", ""), 600);
    cr_expect_eq(run_of(replay_set(jobs, "NodeName=n1 CPUs=4", "backfill"), "3").start, 2);
}

Test(slurm_backfill, estimate_is_the_end_of_a_batch_of_running_jobs)
{
    /* Job 6 fits at 1300, in the batch that ends at 1450. Job 7 is tried at 30. */
    const char *jobs = CPU_JOBS "1,0,1000,1000,1\n2,0,1040,1040,1\n3,0,1300,1300,1\n4,0,1450,1450,1\n"
                                "5,0,2500,2500,1\n6,1,10,60,4\n";
    const char *lines = "NodeName=n1 CPUs=6";
    cr_expect_eq(start_of("7", text_of("%s7,2,10,1419,1\n", jobs), lines, "bf_resolution=1"), 30);
    cr_expect_eq(start_of("7", text_of("%s7,2,10,1420,1\n", jobs), lines, "bf_resolution=1"), 1310);
}

Test(slurm_backfill, plan_begins_at_the_last_end_on_its_own_nodes_from_25_05)
{
    /* Job 5 gets n2 and n3, which is free at 1300, in the batch that ends at 1450. Job 6 is tried at 30. */
    const char *jobs = SBATCH_JOBS "1|0|1000|1000|sbatch -wn1\n2|0|9000|9000|sbatch -wn1\n"
                                   "3|0|1300|1300|sbatch -wn3 -c2\n4|0|1450|1450|sbatch -wn4 -c2\n"
                                   "5|1|10|60|sbatch -N2 -c2\n6|2|10|1350|sbatch -c2\n";
    cr_expect_eq(start_of("6", jobs, "NodeName=n[1-4] CPUs=2; SLURM_VERSION=24.11", "bf_resolution=1"), 30);
    cr_expect_eq(start_of("6", jobs, "NodeName=n[1-4] CPUs=2; SLURM_VERSION=25.05", "bf_resolution=1"), 1310);
}

Test(slurm_main, replay_in_which_no_job_competes_ends)
{
    const char *lines = TWO_NODES "; PriorityWeightFairshare=9; QOS=normal GrpTRESRunMins=cpu=9;"
                                  "ReservationName=r StartTime=0 EndTime=60 Nodes=n1 Flags=DAILY";
    expect_under_both(CPU_JOBS "1,0,10,60,3\n", lines, "rejected");
    expect_under_both(CPU_JOBS, lines, "");
}

Test(slurm_main, timed_pass_misses_the_ends_of_its_own_second_from_25_11)
{
    const char *jobs = CPU_JOBS "1,0,60,100,1\n2,0,10,100,1\n";
    const char *lines = "NodeName=n1 CPUs=1; SchedulerType=sched/builtin";
    expect_text(timetable(replay_set(jobs, lines, "slurm:started=0:release=25.05")), "3-63 63-73");
    expect_text(timetable(replay_set(jobs, lines, "slurm:started=0:release=25.11")), "3-63 64-74");
}

Test(slurm_backfill, first_cycle_runs_even_without_jobs)
{
    /* slurmctld starts at -40. After a cycle at -10, the next cannot come before 20. */
    expect_text(
        timetable(replay_set(CPU_JOBS "1,0,10,60,1\n", TWO_NODES "; SchedulerParameters=sched_interval=-1",
                             "slurm:started=-40")),
        "20-30");
}

/* Ann has n1 until 1600, and a limit holds her next two jobs. Job 4 needs both nodes, and job 5 could pass
 * it. */
static const char behind_held_jobs[] = OWNED_JOBS "1|0|1600|1600|ann|a||sbatch\n"
                                                  "2|0|10|60|ann|a||sbatch\n"
                                                  "3|0|10|60|ann|a||sbatch\n"
                                                  "4|0|100|100|bob|a||sbatch -N2\n"
                                                  "5|1020|10|60|cat|a||sbatch\n";

Test(slurm_backfill, jobs_held_by_a_limit_on_tres_use_up_the_depth)
{
    const char *lines = TWO_NODES "; Account=a; User=ann Account=a GrpTRES=cpu=1";
    cr_expect_eq(start_of("5", behind_held_jobs, lines, "bf_max_job_test=4"), 1020);
    cr_expect_geq(start_of("5", behind_held_jobs, lines, "bf_max_job_test=3"), 1600);
    cr_expect_geq(start_of("5", behind_held_jobs, lines, "bf_max_job_part=3"), 1600);
    cr_expect_eq(start_of("5", behind_held_jobs, lines, "bf_max_job_test=3,bf_max_job_user=1"), 1020);
}

Test(slurm_backfill, jobs_held_by_a_limit_on_jobs_cost_nothing)
{
    cr_expect_eq(
        start_of("5", behind_held_jobs, TWO_NODES "; QOS=normal MaxJobsPerUser=1", "bf_max_job_test=2"),
        1020);
}

Test(slurm_backfill, job_that_one_cap_skips_counts_towards_no_other)
{
    /* Job 2 fills the cap of partition a. Jobs 3 and 4 are over it, so Ann's own cap is left for job 5. */
    const char *jobs = OWNED_JOBS "1|0|1600|1600|bob|a||sbatch -p a\n"
                                  "2|0|100|100|bob|a||sbatch -p a -N2\n"
                                  "3|0|100|100|ann|a||sbatch -p a -N2\n"
                                  "4|0|100|100|ann|a||sbatch -p a -N2\n"
                                  "5|1020|10|60|ann|a||sbatch -p b\n";
    cr_expect_eq(start_of("5", jobs, TWO_NODES "; PartitionName=a Nodes=ALL; PartitionName=b Nodes=ALL",
                          "bf_max_job_part=1,bf_max_job_user=1"),
                 1020);
}

Test(slurm_main, throttled_task_has_the_age_of_its_array)
{
    const char *lines =
        "NodeName=n1 CPUs=1; PriorityWeightAge=1000; PriorityMaxAge=100; PriorityCalcPeriod=1";
    const char *jobs = "JobID|Submit|Eligible|Start|End|State|Timelimit|SubmitLine\n"
                       "1_0|0|0|0|600|COMPLETED|10|sbatch%s\n"
                       "1_1|0|600|600|1200|COMPLETED|10|sbatch%s\n"
                       "2|100|100|1200|1800|COMPLETED|10|sbatch\n";
    /* The throttle is known, or only Eligible shows it. */
    for (const char *const *option = LIST(" -a 0-1%1", ""); *option != NULL; option++)
        expect_text(timetable(replay_slurm(text_of(jobs, *option, *option), lines, "")),
                    "0-600 600-1200 1200-1800");
}
