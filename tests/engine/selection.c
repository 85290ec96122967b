/* Parts of GPUs, a partition's part of a node, and the other ways to choose nodes. */
#include "tests/engine/timetable.h"

#define SHARDS "NodeName=n1 CPUs=8 Gres=gpu:2,shard:8"

Test(shards, come_from_one_gpu_and_keep_whole_gpu_jobs_off_it)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch --gres=shard:3\n"
                                   "2|0|20|60|sbatch --gres=gpu:1\n"
                                   "3|0|15|60|sbatch --gres=shard:1\n"
                                   "4|0|10|60|sbatch --gres=gpu:1\n"
                                   "5|0|10|60|sbatch --gres=shard:5\n";
    expect_under_both(jobs, SHARDS, "0-10 0-20 0-15 15-25 rejected");
    expect_text(gpu_indices(replay_set(jobs, SHARDS, "backfill")), "n1:0 n1:1 n1:0 n1:0 -");
}

Test(shards, gpu_that_offers_them_is_never_oversubscribed)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch --gres=shard:1\n"
                                   "2|0|10|60|sbatch --gres=gpu:1\n"
                                   "3|0|10|60|sbatch --gres=gpu:1\n"
                                   "4|0|10|60|sbatch --gres=shard:4\n";
    const GpusimSchedule *schedule = replay_set(jobs, SHARDS, "oversubscribe");
    expect_text(timetable(schedule), "0-100 0-10 10-20 20-30");
    expect_text(gpu_indices(schedule), "n1:0 n1:1 n1:1 n1:1");
}

Test(shards, mps_is_served_by_one_gpu_of_a_node_at_a_time)
{
    expect_under_both(SBATCH_JOBS "1|0|10|60|sbatch --gres=mps:60\n"
                                  "2|0|20|60|sbatch --gres=gpu:1\n"
                                  "3|0|10|60|sbatch --gres=mps:60\n",
                      "NodeName=n1 CPUs=8 Gres=gpu:3,mps:300", "0-10 0-20 10-20");
}

Test(selection, max_cpus_per_node_keeps_cores_for_another_partition)
{
    expect_under_both(
        SBATCH_JOBS "1|0|10|60|sbatch -p cpu -c4\n"
                    "2|0|10|60|sbatch -p gpu -c2\n"
                    "3|0|10|60|sbatch -p cpu -c2\n"
                    "4|0|10|60|sbatch -p cpu -c6\n",
        "NodeName=n1 CPUs=8; PartitionName=cpu Nodes=n1 MaxCPUsPerNode=5; PartitionName=gpu Nodes=n1",
        "0-10 0-10 10-20 rejected");
}

static const char three_small_jobs[] = CPU_JOBS "1,0,10,60,1\n2,0,10,60,1\n3,0,10,60,1\n";

Test(selection, linear_gives_whole_nodes)
{
    expect_under_both(three_small_jobs, "NodeName=n[1-2] CPUs=4; SelectType=select/linear",
                      "0-10 0-10 10-20");
}

Test(selection, lln_spreads_what_is_otherwise_packed)
{
    const char *lines = "SLURM_VERSION=25.11; NodeName=n[1-2] CPUs=4; PartitionName=p Nodes=ALL";
    expect_text(node_lists(replay_slurm(three_small_jobs, lines, "")), "n1 n1 n1");
    expect_text(node_lists(replay_slurm(three_small_jobs, text_of("%s LLN=YES", lines), "")), "n1 n2 n1");
}

Test(selection, contiguous_job_waits_for_neighbouring_nodes)
{
    expect_under_both(SBATCH_JOBS "1|0|10|60|sbatch -w n2\n"
                                  "2|0|10|60|sbatch -N2 --contiguous\n",
                      "NodeName=n[1-3] CPUs=1", "0-10 10-20");
}
