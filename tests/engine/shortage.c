/* The story of a wait names what ran short. */
#include "tests/engine/timetable.h"

#define NODES(names) \
    "NodeName=" names " CPUs=8 RealMemory=8000 Gres=gpu:a100:1,gpu:t4:2,shard:12; Licenses=ansys:1"

/* What each wait of the job `last` is put down to, a line each. */
static const char *details_of(const char *jobs, const char *lines)
{
    const GpusimTrace *trace = trace_from_text(text_of(SBATCH_JOBS "%s", jobs));
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("backfill", NULL);
    GpusimSimulateOptions options = {.size = sizeof options, .explain = "last"};
    g_autoptr(GpusimSchedule) schedule =
        gpusim_simulate(cluster_from(NULL, LIST(lines), trace), trace, policy, &options, NULL);
    const char *text = "";
    GpusimWait wait = {.size = sizeof wait};
    for (gsize i = 0; gpusim_schedule_get_wait(schedule, i, &wait); i++)
        text = text_of("%s%s\n", text, wait.detail);
    return text;
}

static void expect_lack(const char *running, const char *waiting, const char *expected)
{
    expect_text(
        details_of(text_of("1|0|100|120|sbatch %s\nlast|1|10|60|sbatch %s\n", running, waiting), NODES("n1")),
        text_of("it was first in line, and it lacked %s\n", expected));
}

Test(shortage, names_only_the_resources_that_ran_short)
{
    expect_lack("--mem=7000 --gres=gpu:1", "--mem=2000 --gres=gpu:1", "2000 MiB of memory per node");
    expect_lack("--mem=100", "--mem=0", "all of a node's memory");
    expect_lack("-c7 --mem=100", "-c2 --mem=100 --gres=gpu:1", "2 CPUs");
    expect_lack("--gres=gpu:a100:1", "--gres=gpu:a100:1", "1 GPU of type a100");
    expect_lack("-c8 --gres=gpu:2", "--gres=gpu:2", "2 GPUs and 1 CPU");
    expect_lack("--gres=gpu:3", "--gres=shard:2", "2 shards on one GPU");
    expect_lack("-c1", "--exclusive", "1 whole node");
}

Test(shortage, says_when_the_resources_were_free_on_different_nodes)
{
    assert_contains(details_of("1|0|100|120|sbatch -w n1 --mem=100 --gres=gpu:3\n"
                               "2|0|100|120|sbatch -w n2 --mem=8000\n"
                               "last|1|10|60|sbatch --mem=500 --gres=gpu:1\n",
                               NODES("n[1-2]")),
                    "1 GPU and 500 MiB of memory per node, which were free only on different nodes");
}

Test(shortage, a_new_shortage_begins_a_new_wait)
{
    expect_text(details_of("1|0|100|120|sbatch --mem=100 --gres=gpu:3\n"
                           "2|0|200|240|sbatch --mem=7900\n"
                           "last|1|10|60|sbatch --mem=500 --gres=gpu:1\n",
                           NODES("n1")),
                "it was first in line, and it lacked 1 GPU and 500 MiB of memory per node\n"
                "it was first in line, and it lacked 500 MiB of memory per node\n");
}

Test(shortage, is_named_for_a_job_further_back_and_for_licences)
{
    assert_contains(
        details_of("1|0|100|120|sbatch -c8\n2|1|10|60|sbatch -c8\nlast|2|10|60|sbatch -c3\n", NODES("n1")),
        "job 2 was ahead of it and could not start; it lacked 3 CPUs");
    assert_contains(details_of("1|0|100|120|sbatch -L ansys\nlast|1|10|60|sbatch -L ansys\n", NODES("n1")),
                    "Licenses=ansys:1");
}
