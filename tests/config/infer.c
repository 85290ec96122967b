/* Clusters inferred from traces. */
#include "tests/support/replay.h"

#define PLACED "job_id,submit,start,runtime,cpus,gpus,gpu_type,partition,nodelist\n"

static const GpusimCluster *inferred(const char *trace)
{
    return cluster_from(NULL, NULL, trace_from_text(trace));
}

static const char *described(const char *trace)
{
    g_auto(GStrv) lines = gpusim_cluster_describe(inferred(trace));
    return joined((const char *const *)lines);
}

static void assert_none_rejected_that_ran(const GpusimTrace *trace, const char *what)
{
    const GpusimSchedule *schedule = replay_loaded(trace, cluster_from(NULL, NULL, trace), "priority");
    cr_assert_gt(gpusim_schedule_count_runs(schedule), 0, "%s", what);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        cr_assert(run.recorded_start == GPUSIM_NO_TIME || !g_str_equal(run.state, "rejected"),
                  "%s: job %s %s", what, run.job_id, run.reason);
    }
}

static void assert_all_run(const char *trace)
{
    assert_none_rejected_that_ran(trace_from_text(trace), trace);
}

Test(infer, a_node_has_the_most_that_it_gave_at_once)
{
    cr_assert_str_eq(described(PLACED "1,0,0,10,4,1,a100,p,n1\n"
                                      "2,0,5,10,4,4,a100,p,n[1-2]\n"
                                      "3,0,15,10,5,0,,q,n1\n"),
                     "NodeName=n1 CPUs=6 Gres=gpu:a100:3\nNodeName=n2 CPUs=2 Gres=gpu:a100:2\n"
                     "PartitionName=p Nodes=n[1-2]\nPartitionName=q Nodes=n1");
}

Test(infer, a_job_that_lists_partitions_runs)
{
    assert_all_run(PLACED "1,0,0,10,1,2,a100,\"a,c\",n1\n2,0,0,10,1,1,v100,b,n2\n");
}

Test(infer, a_list_adds_no_node_to_a_partition_if_another_in_it_has_the_node)
{
    assert_contains(described(PLACED "1,0,0,1,1,0,,\"a,b\",n2\n2,0,5,1,1,0,,a,n1\n3,0,5,1,1,0,,b,n2\n"),
                    "PartitionName=a Nodes=n1\n");
}

Test(infer, a_job_with_no_partition_or_one_called_default_runs)
{
    assert_all_run(PLACED "1,0,0,10,1,2,a100,,n1\n2,0,0,10,1,1,v100,b,n2\n");
    assert_all_run(PLACED "1,0,0,10,1,2,a100,default,n1\n2,0,0,10,1,1,v100,b,n2\n");
}

Test(infer, gpu_types_may_have_blanks_and_brackets)
{
    assert_all_run(PLACED "1,0,0,10,1,1,Tesla V100,p,n1\n2,0,0,10,1,1,A100 (80GB),p,n2\n");
    assert_all_run("submit,start,runtime,gpus,gpu_type\n0,0,10,1,A100 (80GB)\n0,0,10,1,gpu:t4\n");
}

Test(infer, tasks_that_do_not_divide_evenly_still_fit)
{
    assert_all_run("JobID|Submit|Start|Elapsed|ReqTRES|NodeList|SubmitLine\n"
                   "1|0|0|10|cpu=12,node=2|n[1-2]|sbatch -N2 -n3 -c4 job.sh\n");
}

Test(infer, without_node_lists_the_peak_sets_the_size)
{
    const GpusimCluster *cluster = inferred("submit,start,runtime,gpus\n0,0,10,2\n0,5,10,2\n0,10,10,2\n");
    cr_assert_eq(cluster_info(cluster).gpus, 4);
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), "peak use");
}

Test(infer, without_starts_the_load_sets_the_size_and_waits_are_an_illustration)
{
    /* 400 GPU-seconds in 100 s keep 80% of 5 GPUs busy. */
    const GpusimCluster *cluster = inferred("submit,runtime,gpus\n0,100,1\n0,100,1\n0,100,1\n100,100,1\n");
    cr_assert_eq(cluster_info(cluster).gpus, 5);
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), "only an illustration");
}

Test(infer, a_change_applies_over_the_inferred_cluster)
{
    const GpusimTrace *trace = trace_from_text(PLACED "1,0,0,10,1,0,,p,n1\n");
    g_auto(GStrv) lines =
        gpusim_cluster_describe(cluster_from(NULL, LIST("PartitionName=p MaxTime=5"), trace));
    cr_assert_str_eq(lines[1], "PartitionName=p Nodes=n1 MaxTime=00:05:00");
}

Test(infer, no_job_that_ran_in_a_slurm_recording_is_rejected)
{
    const char *root = reference_path("slurm-recordings");
    g_autoptr(GDir) folder = g_dir_open(root, 0, NULL);
    int recordings = 0;
    for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;) {
        const char *path = text_of("%s/%s/jobs.sacct", root, name);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            assert_none_rejected_that_ran(trace_from_file(path, NULL), name);
            recordings++;
        }
    }
    cr_assert_gt(recordings, 0);
}
