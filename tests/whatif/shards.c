/* Shards, mps and oversubscription, driven by each job's own use of its GPU. */
#include "tests/whatif/what-ifs.h"

/* Two jobs that are each busy 100%, 74% or 50% of the time. */
Test(shards, ends_are_as_on_paper_at_each_speed)
{
    const char *jobs = GPU_JOBS "1,0,1000,1200,1\n"
                                "2,0,1000,1200,1\n";
    const char *const cases[][2] = {{"cautious", "0-2000 0-2000"},
                                    {"typical", "0-1480 0-1480"},
                                    {"hopeful", "0-1000 0-1000"},
                                    {"40%", "0-2500 0-2500"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect_under_both(jobs, text_of(ONE_A100 "Shard=n1 PerGPU=2; SharingSpeed=%s", cases[i][0]),
                          cases[i][1]);
        expect_under_both(jobs, text_of(ONE_A100 "MPS=n1 PerGPU=2; SharingSpeed=%s", cases[i][0]),
                          cases[i][1]);
    }
}

/* Together they keep the GPU busy 150%: job 2 takes 300 s for 200, in which job 1 does 200 of its 900 left.
 */
Test(shards, measured_use_sets_the_speed_as_neighbours_come_and_go)
{
    const char *jobs = MEASURED_JOBS "1,0,1000,1200,1,90,10G\n"
                                     "2,100,200,600,1,60,10G\n";
    expect_text(timetable(replay_set(jobs, ONE_A100 "Shard=n1 PerGPU=4", "backfill")), "0-1100 100-400");
    expect_text(timetable(replay_set(jobs, ONE_A100, "oversubscribe")), "0-1100 100-400");
}

Test(shards, gpu_memory_limits_who_shares)
{
    const char *jobs = MEASURED_JOBS "1,0,100,100,1,10,41G\n"
                                     "2,0,100,100,1,10,20G\n"
                                     "3,0,100,100,1,10,21G\n"
                                     "4,0,100,100,1,10,70G\n";
    const char *expected = "0-100 0-100 100-200 200-300";
    expect_text(timetable(replay_set(jobs, ONE_A100 "Shard=n1 PerGPU=4", "priority")), expected);
    expect_text(timetable(replay_set(jobs, ONE_A100 "MPS=n1 PerGPU=4", "priority")), expected);
    expect_text(timetable(replay_set(jobs, ONE_A100, "oversubscribe:jobs-per-gpu=4")), expected);
    expect_text(timetable(replay_set(jobs, ONE_A100 "GPUs=a100 Memory=320G", "oversubscribe:jobs-per-gpu=4")),
                "0-100 0-100 0-100 0-100");
}

Test(shards, a_fraction_is_both_share_and_use)
{
    const char *jobs = GPU_JOBS "1,0,100,100,0.75\n"
                                "2,0,100,100,0.25\n"
                                "3,0,100,100,0.25\n";
    expect_text(timetable(replay_set(jobs, ONE_A100 "Shard=n1 PerGPU=4", "backfill")), "0-100 0-100 100-200");
    expect_text(timetable(replay_set(jobs, ONE_A100, "oversubscribe:jobs-per-gpu=4")), "0-100 0-100 100-200");
}

Test(shards, memory_that_is_guessed_or_unknown_is_not_passed_over)
{
    const char *jobs = MEASURED_JOBS "1,0,100,100,1,10,8G\n";
    assert_contains(
        remarks_on(replay_set(jobs, "NodeName=n1 CPUs=8 Gres=gpu:a100:1; Shard=n1 PerGPU=2", "backfill")),
        "type a100 are taken to have 40 GB");
    assert_contains(remarks_on(replay_set(jobs, "NodeName=n1 CPUs=8 Gres=gpu:1", "oversubscribe")),
                    "not checked for 1 of the jobs");

    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("backfill", NULL);
    const GpusimCluster *cluster =
        cluster_from(NULL, LIST("NodeName=n1 CPUs=8 Gres=gpu:1; Shard=n1 PerGPU=2"), NULL);
    cr_assert_null(gpusim_simulate(cluster, trace_from_text(jobs), policy, NULL, &error));
    assert_contains(error->message, "Memory=48G");
}

Test(shards, only_one_gpu_of_a_node_serves_mps)
{
    const char *jobs = MEASURED_JOBS "1,0,100,100,1,10,1G\n2,0,100,100,1,10,1G\n3,0,100,100,1,10,1G\n";
    const char *node = "NodeName=n1 CPUs=8 Gres=gpu:t4:2";
    expect_text(timetable(replay_set(jobs, text_of("%s; Shard=t4 PerGPU=2", node), "backfill")),
                "0-100 0-100 0-100");
    expect_text(timetable(replay_set(jobs, text_of("%s; MPS=t4 PerGPU=2", node), "backfill")),
                "0-100 0-100 100-200");
}

/* Job 1 is cut off at 120 s, by when job 2 has done 60 s of its 100. */
Test(shards, a_fixed_limit_cuts_a_slowed_job_off)
{
    const char *jobs = GPU_JOBS "1,0,100,120,1\n2,0,100,600,1\n";
    const GpusimSchedule *schedule =
        replay_set(jobs, ONE_A100 "Shard=n1 PerGPU=2 Limits=fixed; SharingSpeed=cautious", "backfill");
    expect_text(timetable(schedule), "0-120 0-160");
    expect_text(run_of(schedule, "1").state, "timeout");
    expect_text(run_of(schedule, "2").state, "completed");
}

Test(shards, jobs_that_really_had_shards_keep_their_run_time)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch --gres=shard:1\n"
                                   "2|0|100|100|sbatch --gres=gpu:1\n";
    expect_under_both(jobs, ONE_A100 "Shard=n1 PerGPU=2; SharingSpeed=cautious", "0-100 0-150");
}

Test(shards, an_inferred_cluster_can_be_shared)
{
    const GpusimTrace *trace = trace_from_text("job_id,submit,start,runtime,time_limit,gpus,cpus,node_list\n"
                                               "1,0,0,100,100,1,2,n1\n2,0,100,100,100,1,2,n1\n");
    const GpusimCluster *cluster = cluster_from(NULL, LIST("Shard=ALL PerGPU=2 SetCPUs=1"), trace);
    expect_text(timetable(replay_loaded(trace, cluster, "backfill")), "0-148 0-148");
}
