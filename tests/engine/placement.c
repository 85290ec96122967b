/* Which nodes and GPUs a job gets. */
#include "tests/engine/timetable.h"

Test(placement, lightest_node_goes_first)
{
    const char *cluster = "NodeName=n1 CPUs=1 Weight=30\n"
                          "NodeName=n2 CPUs=1 Weight=10\n"
                          "NodeName=n3 CPUs=1 Weight=20\n";
    const char *jobs = CPU_JOBS "1,0,10,10,1\n"
                                "2,0,10,10,1\n"
                                "3,0,10,10,1\n";
    expect_text(node_lists(replay(jobs, cluster, "priority")), "n2 n3 n1");
}

Test(placement, best_fit_takes_the_fullest_node_and_lln_the_emptiest)
{
    const char *cluster = "NodeName=n[1-3] CPUs=8\n"
                          "PartitionName=fit Nodes=ALL Default=YES\n"
                          "PartitionName=lln Nodes=ALL LLN=YES\n";
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch -w n1 -c3\n"
                                   "2|0|10|10|sbatch -w n2 -c5\n"
                                   "3|0|10|10|sbatch -n1 -c2\n"
                                   "4|0|10|10|sbatch -n1 -c2 -p lln\n";
    expect_text(node_lists(replay(jobs, cluster, "priority")), "n1 n2 n2 n3");
}

Test(placement, features_choose_nodes)
{
    const char *cluster = "NodeName=n1 CPUs=8 Feature=amd\n"
                          "NodeName=n2 CPUs=8 Feature=intel\n"
                          "NodeName=n3 CPUs=8 Feature=intel,ib\n";
    const char *jobs = "job_id,submit,runtime,nodes,constraint\n"
                       "1,0,10,1,intel&ib\n"
                       "2,0,10,2,amd|ib\n"
                       "3,0,10,1,amd&ib\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "priority");
    expect_text(node_lists(schedule), "n3 n[1,3] -");
    assert_contains(run_of(schedule, "3").reason, "amd&ib");
}

Test(placement, exclusive_job_waits_for_an_empty_node_and_holds_all_of_it)
{
    const char *cluster = "NodeName=n1 CPUs=8 Gres=gpu:2";
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch\n"
                                   "2|0|10|10|sbatch --exclusive\n"
                                   "3|0|10|10|sbatch\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "priority");
    expect_text(timetable(schedule), "0-10 10-20 20-30");
    expect_text(gpu_indices(schedule), "- n1:0,1 -");
    cr_expect_eq(run_of(schedule, "2").cpus, 8);
}

Test(placement, exclusive_user_keeps_only_other_users_off)
{
    const char *cluster = "NodeName=n1 CPUs=8";
    const char *jobs = "job_id|user|submit|runtime|time_limit|SubmitLine\n"
                       "1|ann|0|10|10|sbatch --exclusive=user\n"
                       "2|bob|0|10|10|sbatch\n"
                       "3|ann|0|5|5|sbatch\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-10 10-20 0-5");
}

Test(placement, nodelist_and_exclude_are_obeyed)
{
    const char *cluster = "NodeName=n[1-3] CPUs=1";
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch --nodelist=n3\n"
                                   "2|0|10|10|sbatch --exclude=n1\n"
                                   "3|0|10|10|sbatch -N2 --nodelist=n3 --exclude=n1\n"
                                   "4|0|10|10|sbatch --nodelist=n9\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    expect_text(timetable(schedule), "0-10 0-10 10-20 rejected");
    expect_text(node_lists(schedule), "n3 n2 n[2-3] -");
}

Test(placement, lowest_free_gpu_index_is_used_again)
{
    const char *cluster = "NodeName=n1 CPUs=8 Gres=gpu:4";
    const char *jobs = GPU_JOBS "1,0,10,10,1\n"
                                "2,0,50,50,2\n"
                                "3,20,10,10,2\n";
    expect_text(gpu_indices(replay(jobs, cluster, "priority")), "n1:0 n1:1,2 n1:0,3");
}

Test(placement, gpu_index_runs_through_the_types)
{
    const char *cluster = "NodeName=n1 CPUs=8 Gres=gpu:a100:2,gpu:t4:2";
    const char *jobs = "job_id,submit,runtime,gpus,gpu_type\n"
                       "1,0,10,1,t4\n"
                       "2,0,10,3,\n"
                       "3,0,10,1,h100\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "priority");
    expect_text(gpu_indices(schedule), "n1:2 n1:0,1,3 -");
    assert_contains(run_of(schedule, "3").reason, "h100");
}

Test(placement, cpus_round_up_to_whole_cores)
{
    const char *cluster = "SelectTypeParameters=CR_Core\n"
                          "NodeName=n1 Sockets=1 CoresPerSocket=2 ThreadsPerCore=2\n";
    const char *jobs = CPU_JOBS "1,0,10,10,1\n"
                                "2,0,10,10,1\n"
                                "3,0,10,10,1\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "priority");
    expect_text(timetable(schedule), "0-10 0-10 10-20");
    cr_expect_eq(run_of(schedule, "1").cpus, 2);
}

Test(placement, tasks_split_over_nodes_unless_the_job_names_one)
{
    const char *cluster = "NodeName=n[1-2] CPUs=4";
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch -N2 --ntasks-per-node=2\n"
                                   "2|0|10|10|sbatch -N1 -n4\n"
                                   "3|0|10|10|sbatch -n4\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    expect_text(timetable(schedule), "0-10 10-20 0-10");
    expect_text(node_lists(schedule), "n[1-2] n1 n[1-2]");
}

Test(placement, mem_0_takes_all_of_the_memory)
{
    const char *cluster = "NodeName=n1 CPUs=4 RealMemory=4000";
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch --mem=0\n"
                                   "2|0|10|10|sbatch --mem=1\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-10 10-20");
}

Test(placement, node_that_is_down_is_not_used)
{
    const char *cluster = "NodeName=n1 CPUs=1 State=DOWN\n"
                          "NodeName=n2 CPUs=1\n";
    const char *jobs = CPU_JOBS "1,0,10,10,1\n"
                                "2,0,10,10,1\n";
    expect_text(node_lists(replay(jobs, cluster, "backfill")), "n2 n2");
}

Test(placement, allocated_gres_is_for_the_whole_job)
{
    const char *cluster = "NodeName=g[1-4] CPUs=32 Gres=gpu:4";
    const char *jobs = "JobID|Submit|Elapsed|NNodes|AllocCPUS|AllocGRES\n"
                       "1|0|00:00:10|3|30|gpu:6\n";
    expect_text(gpu_indices(replay(jobs, cluster, "backfill")), "g1:0,1;g2:0,1;g3:0,1");
}

Test(placement, six_gpus_per_node_are_rejected_unless_mig_gives_six)
{
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch -N3 --gres=gpu:6\n";
    const GpusimSchedule *whole = replay(jobs, "NodeName=g[1-4] CPUs=32 Gres=gpu:4", "backfill");
    expect_text(timetable(whole), "rejected");
    assert_contains(run_of(whole, "1").reason, "6 GPUs per node");
    assert_contains(run_of(whole, "1").reason, "more than 4");
    const GpusimSchedule *mig =
        replay(jobs, "NodeName=g[1-4] CPUs=32 Gres=gpu:a100:3,gpu:2g.10gb:3", "backfill");
    expect_text(timetable(mig), "0-10");
    cr_expect_eq(run_of(mig, "1").gpus, 18);
}
