/* EASY, deeper reservations and conservative backfilling. */
#include "tests/engine/timetable.h"

static const char four_cpus[] = "NodeName=n1 CPUs=4";

Test(easy, short_job_passes_blocked_head)
{
    const char *jobs = CPU_JOBS "1,0,100,100,3\n"
                                "2,1,50,50,4\n"
                                "3,2,10,10,1\n";
    expect_text(timetable(replay(jobs, four_cpus, "backfill")), "0-100 100-150 2-12");
}

Test(easy, job_may_end_exactly_at_the_reservation)
{
    const char *cluster = "NodeName=n1 CPUs=5";
    const char *jobs = CPU_JOBS "1,0,100,100,3\n"
                                "2,1,50,50,5\n"
                                "3,2,10,99,1\n"
                                "4,2,10,98,1\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-100 100-150 150-160 2-12");
}

Test(easy, long_jobs_use_up_what_the_head_leaves)
{
    const char *jobs = CPU_JOBS "1,0,100,100,2\n"
                                "2,1,50,50,3\n"
                                "3,2,500,500,1\n"
                                "4,2,500,500,1\n";
    expect_text(timetable(replay(jobs, four_cpus, "backfill")), "0-100 100-150 2-502 150-650");
}

/* Job 1 ends at 20, but the plan could only know its limit. */
Test(easy, plans_go_by_limits_and_not_by_run_times)
{
    const char *jobs = CPU_JOBS "1,0,20,100,3\n"
                                "2,1,50,50,4\n"
                                "3,2,90,90,1\n";
    expect_text(timetable(replay(jobs, four_cpus, "backfill")), "0-20 92-142 2-92");
}

Test(easy, memory_is_reserved)
{
    const char *cluster = "NodeName=n1 CPUs=8 RealMemory=4000";
    const char *jobs = "job_id,submit,runtime,time_limit,mem\n"
                       "1,0,100,100,2000\n"
                       "2,1,50,50,3500\n"
                       "3,2,500,500,1000\n"
                       "4,3,500,500,500\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-100 100-150 150-650 3-503");
}

Test(easy, gpus_are_reserved_by_type)
{
    const char *cluster = "NodeName=n1 CPUs=8 Gres=gpu:a100:2,gpu:t4:1";
    const char *jobs = "job_id,submit,runtime,time_limit,gpus,gpu_type\n"
                       "1,0,100,100,1,a100\n"
                       "2,1,50,50,2,a100\n"
                       "3,2,500,500,1,a100\n"
                       "4,3,500,500,1,t4\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-100 100-150 150-650 3-503");
}

/* Four CPUs are free in all from 50 on, but on one node only at 100. */
Test(easy, head_is_planned_on_real_nodes)
{
    const char *cluster = "NodeName=n[1-2] CPUs=4";
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -w n1 -c2\n"
                                   "2|0|200|200|sbatch -w n2 -c2\n"
                                   "3|0|50|50|sbatch -w n2 -c2\n"
                                   "4|1|10|10|sbatch -c4\n"
                                   "5|2|90|90|sbatch -c2\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-100 0-200 0-50 100-110 2-92");
}

/* Either node suits the head at 100, so one long job may start, whichever node it names. */
Test(easy, head_moves_to_make_way)
{
    const char *cluster = "NodeName=n[1-2] CPUs=4";
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -N2 --ntasks-per-node=3\n"
                                   "2|1|50|50|sbatch -c4\n"
                                   "3|2|500|500|sbatch -w n1\n"
                                   "4|2|500|500|sbatch -w n2\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    expect_text(timetable(schedule), "0-100 100-150 2-502 150-650");
    expect_text(node_lists(schedule), "n[1-2] n2 n1 n2");
}

Test(easy, head_divides_its_tasks_anew_to_make_way)
{
    const char *cluster = "NodeName=n[1-2] CPUs=4";
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -N2 --ntasks-per-node=3\n"
                                   "2|1|50|50|sbatch -N2 -n5\n"
                                   "3|2|500|500|sbatch -w n1\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-100 100-150 2-502");
}

Test(easy, each_independent_partition_has_its_own_head)
{
    const char *cluster = "NodeName=n[1-2] CPUs=2\n"
                          "PartitionName=a Nodes=n1\n"
                          "PartitionName=b Nodes=n2\n"
                          "PartitionName=all Nodes=n[1-2]\n";
    const char *jobs = "job_id,submit,runtime,time_limit,cpus,partition\n"
                       "1,0,100,100,1,a\n"
                       "2,0,100,100,1,b\n"
                       "3,1,10,10,2,a\n"
                       "4,2,10,10,2,b\n"
                       "5,3,500,500,1,b\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-100 0-100 100-110 100-110 110-610");
}

Test(easy, job_without_a_limit_cannot_pass_a_head_that_needs_its_cpus)
{
    const char *jobs = CPU_JOBS "1,0,100,UNLIMITED,3\n"
                                "2,1,50,50,4\n"
                                "3,2,10,UNLIMITED,1\n"
                                "4,3,10,86400,1\n";
    expect_text(timetable(replay(jobs, four_cpus, "backfill")), "0-100 100-150 150-160 3-13");
}

/* Job 5 leaves room for jobs 2 and 3 but not for job 4, the third in line. */
Test(depth, protects_that_many_jobs)
{
    const char *jobs = CPU_JOBS "1,0,100,100,3\n"
                                "2,1,100,100,3\n"
                                "3,2,100,100,3\n"
                                "4,3,100,100,4\n"
                                "5,4,500,500,1\n";
    expect_text(timetable(replay(jobs, four_cpus, "backfill")), "0-100 100-200 200-300 504-604 4-504");
    expect_text(timetable(replay(jobs, four_cpus, "backfill:depth=2")),
                "0-100 100-200 200-300 504-604 4-504");
    expect_text(timetable(replay(jobs, four_cpus, "backfill:depth=3")),
                "0-100 100-200 200-300 300-400 400-900");
    expect_text(timetable(replay(jobs, four_cpus, "conservative")), "0-100 100-200 200-300 300-400 400-900");
}

Test(depth, zero_protects_nobody)
{
    const char *jobs = CPU_JOBS "1,0,100,100,3\n"
                                "2,1,50,50,4\n"
                                "3,2,500,500,1\n";
    expect_text(timetable(replay(jobs, four_cpus, "backfill:depth=0")), "0-100 502-552 2-502");
}

Test(conservative, job_fills_the_gap_before_a_later_reservation)
{
    const char *jobs = CPU_JOBS "1,0,100,100,3\n"
                                "2,1,100,100,3\n"
                                "3,2,100,100,4\n"
                                "4,3,198,198,1\n"
                                "5,3,197,197,1\n";
    expect_text(timetable(replay(jobs, four_cpus, "conservative")), "0-100 100-200 200-300 300-498 3-200");
}

Test(conservative, reservations_move_up_when_a_job_ends_early)
{
    const char *jobs = CPU_JOBS "1,0,10,100,4\n"
                                "2,1,20,100,4\n"
                                "3,2,30,100,4\n";
    expect_text(timetable(replay(jobs, four_cpus, "conservative")), "0-10 10-30 30-60");
}
