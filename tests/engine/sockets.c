/* Cores that are tied to GPUs. The first three cases are as Slurm 25.11 ran them. */
#include "tests/engine/timetable.h"

#define HARDWARE " Sockets=2 CoresPerSocket=8 Gres=gpu:4 "
#define TIED HARDWARE "GpuSockets=0,0,1,1"

/* These leave two cores and one GPU on each socket of a node. */
#define TWO_JOBS                                      \
    SBATCH_JOBS "1|0|50|50|sbatch --gres=gpu:1 -c6\n" \
                "2|0|70|70|sbatch --gres=gpu:1 -c6\n"

Test(sockets, a_job_goes_where_its_cpus_are_beside_its_gpu)
{
    const char *jobs = TWO_JOBS "3|0|10|10|sbatch --gres=gpu:1 -c4\n";
    expect_text(gpu_indices(replay_set(jobs, "NodeName=n[1-2]" TIED, "priority")), "n1:0 n1:2 n2:0");
    expect_text(gpu_indices(replay_set(jobs, "NodeName=n[1-2]" HARDWARE, "priority")), "n1:0 n1:1 n1:2");
}

Test(sockets, a_bound_job_waits_for_them_and_another_does_not)
{
    const char *jobs = TWO_JOBS "3|0|10|10|sbatch --gres=gpu:1 -c4 --gres-flags=enforce-binding\n"
                                "4|0|10|10|sbatch --gres=gpu:1 -c4\n";
    expect_text(timetable(replay_set(jobs, "NodeName=n1" TIED, "backfill")), "0-50 0-70 50-60 0-10");
}

Test(sockets, restricted_cores_go_with_their_gpus)
{
    const char *cluster = "NodeName=n1" TIED " RestrictedCoresPerGPU=2";
    const char *jobs = SBATCH_JOBS "1|0|50|50|sbatch -c4\n"
                                   "2|0|60|60|sbatch -c4\n"
                                   "3|0|30|30|sbatch -c4\n"
                                   "4|0|20|20|sbatch --gres=gpu:2 -c4\n"
                                   "5|100|30|30|sbatch --gres=gpu:1 -c10\n"
                                   "6|100|20|20|sbatch -c2\n"
                                   "7|200|10|10|sbatch --gres=gpu:4 -c16\n"
                                   "8|300|10|10|sbatch -c12\n";
    const GpusimSchedule *schedule = replay_set(jobs, cluster, "backfill");
    expect_text(timetable(schedule), "0-50 0-60 50-80 0-20 100-130 130-150 200-210 rejected");
    assert_contains(run_of(schedule, "8").reason, "RestrictedCoresPerGPU");
}

Test(sockets, the_site_may_bind_every_job_and_a_job_may_decline)
{
    const char *cluster = "NodeName=n1" TIED "; SelectTypeParameters=CR_Core,ENFORCE_BINDING_GRES";
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch --gres=gpu:1 -c9\n"
                                   "2|0|10|10|sbatch --gres=gpu:1 -c9 --gres-flags=disable-binding\n"
                                   "3|10|10|10|sbatch --gres=gpu:2 -c9\n";
    const GpusimSchedule *schedule = replay_set(jobs, cluster, "priority");
    expect_text(gpu_indices(schedule), "- n1:0 n1:0,2");
    assert_contains(run_of(schedule, "1").reason, "on the sockets of 1 GPU");
}

/* The second job goes to the socket with more free cores. */
Test(sockets, a_listing_tells_the_sockets)
{
    const char *jobs = SBATCH_JOBS "1|0|50|50|sbatch --gres=gpu:1 -c2\n"
                                   "2|0|50|50|sbatch --gres=gpu:1 -c2\n";
    const char *node = "NodeName=n1 Sockets=2 CoresPerSocket=8 Gres=gpu:a:4";
    expect_text(gpu_indices(replay(jobs, text_of("%s(S:0-1)\n", node), "priority")), "n1:0 n1:2");
    expect_text(gpu_indices(replay(jobs, text_of("%s(S:1)\n", node), "priority")), "n1:0 n1:1");
}
