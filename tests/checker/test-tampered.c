/* The checker must be able to fail: each test spoils a sound schedule in one way. */
#include "checks.h"

#include <criterion/criterion.h>
#include <string.h>

/* On a node with 4 CPUs, 4000 MiB and 2 GPUs, all submitted at once. Under EASY, WIDE is reserved for 50;
 * SHORT passes it at 0, and LONG would delay it. */
enum {
    FIRST,
    WIDE,
    LONG,
    SHORT,
    HUGE_JOB,
    JOB_COUNT
};

static Model model;
static Outcome outcome;

static ModelJob job_of(int cpus, int mem_mb, int gpus, int run_s)
{
    return (ModelJob){.cancel = NONE,
                      .run_s = run_s,
                      .stated_limit_s = run_s,
                      .nodes = 1,
                      .parts = 1,
                      .node_cpus = cpus,
                      .node_gpus = gpus,
                      .gpu_type = ANY_TYPE,
                      .mem_kind = MEM_PER_NODE,
                      .mem_mb = mem_mb,
                      .required_node = NONE,
                      .excluded_node = NONE};
}

static void replay_under(const char *spec, int depth)
{
    model = (Model){
        .node_count = 1,
        .partition_count = 1,
        .job_count = JOB_COUNT,
        .jobs_per_core = 2,
        .nodes = {{.cpus = 4, .threads = 1, .mem_mb = 4000, .weight = 1, .gpus = {2, 0}}},
        .partitions = {{.nodes = 1,
                        .tier = 1,
                        .max_nodes = 1,
                        .max_limit_s = 120,
                        .default_limit_s = 60,
                        .default_cpu_mem_mb = 1}},
        .jobs = {job_of(1, 1000, 1, 50), job_of(4, 1000, 0, 10), job_of(1, 2000, 0, 70),
                 job_of(1, 2000, 1, 20), job_of(5, 1000, 0, 10)},
    };
    g_autoptr(Loaded) loaded = loaded_new(&model);
    loaded_replay(loaded, (Rules){.spec = spec, .depth = depth, .jobs_per_gpu = 1}, &outcome);
    g_autofree char *breach = check_outcome(&outcome, &(Evidence){0});
    cr_assert_null(breach, "%s", breach);
}

static void replay_easy(void)
{
    replay_under("backfill", 1);
}

static void move(int job, int start)
{
    outcome.results[job].start = start;
    outcome.results[job].end = start + model.jobs[job].run_s;
}

static void expect_breach(const char *words)
{
    g_autofree char *breach = check_outcome(&outcome, &(Evidence){0});
    cr_assert_not_null(breach, "the checker missed it");
    cr_expect_not_null(strstr(breach, words), "it says: %s", breach);
}

TestSuite(tampered, .init = replay_easy);

Test(tampered, too_many_cpus)
{
    move(WIDE, 49);
    expect_breach("over capacity in CPUs");
}

Test(tampered, too_much_memory)
{
    model.nodes[0].mem_mb = 2999;
    expect_breach("over capacity in memory");
}

Test(tampered, one_gpu_given_twice)
{
    outcome.results[SHORT].devices[0] = outcome.results[FIRST].devices[0];
    expect_breach("over capacity in GPUs");
}

Test(tampered, gpu_of_another_type)
{
    model.nodes[0].gpus[0] = model.nodes[0].gpus[1] = 1;
    model.jobs[SHORT].gpu_type = 0;
    expect_breach("job 3 holds the wrong GPUs");
}

Test(tampered, nodes_in_two_blocks)
{
    model.node_count = 3;
    model.nodes[1] = model.nodes[2] = model.nodes[0];
    model.network = NETWORK_BLOCKS_OF_TWO;
    outcome.results[FIRST].nodes = 1 << 0 | 1 << 2;
    outcome.results[FIRST].node_count = 2;
    expect_breach("job 0 has nodes that lie too far apart");
}

Test(tampered, less_than_was_asked_for)
{
    outcome.results[WIDE].cpus = 3;
    expect_breach("job 1 holds other than what it asked for");
}

Test(tampered, start_before_eligibility)
{
    model.jobs[SHORT].eligible = 1;
    expect_breach("job 3 starts before it is eligible");
}

Test(tampered, lost_job)
{
    outcome.results[LONG].start = NONE;
    expect_breach("job 2 is lost");
}

Test(tampered, false_rejection)
{
    model.jobs[HUGE_JOB].node_cpus = 4;
    expect_breach("job 4 is rejected though it could run");
}

Test(tampered, early_end)
{
    outcome.results[SHORT].end--;
    expect_breach("job 3 ends at 19 and not at 20");
}

Test(tampered, sharing_for_free)
{
    outcome.rules.jobs_per_gpu = 2;
    outcome.rules.busy = 1;
    outcome.results[SHORT].devices[0] = outcome.results[FIRST].devices[0];
    expect_breach("job 0 ends at 50 and not at 60");
}

Test(tampered, passing_under_a_strict_policy)
{
    outcome.rules.depth = STRICT;
    expect_breach("job 3 passes job 1 at 0");
}

Test(tampered, needless_idling)
{
    move(LONG, 61);
    expect_breach("job 2 is first in line and fits at 60");
}

Test(tampered, harmless_job_kept_waiting)
{
    replay_under("priority", STRICT);
    outcome.rules.depth = 1;
    expect_breach("job 3 could start at 0 without harm");
}

Test(tampered, delayed_head)
{
    replay_under("backfill:depth=0", 0);
    outcome.rules.depth = 1;
    expect_breach("job 2 delays a reservation at 0");
    outcome.rules.depth = EVERY_JOB;
    expect_breach("a job delays a reservation at 0");
}

Test(tampered, start_that_the_naive_simulator_does_not_make)
{
    cr_assert_null(check_against_naive(&outcome));
    move(LONG, 61);
    g_autofree char *breach = check_against_naive(&outcome);
    cr_expect_str_eq(breach, "job 2 starts at 61, and at 60 in the naive simulator");
}
