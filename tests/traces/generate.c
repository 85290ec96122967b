#include "tests/support/replay.h"

static const char *const four_nodes = "NodeName=g[1-4] CPUs=32 RealMemory=64000 Gres=gpu:a100:4";

static const char *generated(const char *cluster, GpusimWorkload workload)
{
    workload.size = sizeof workload;
    g_autoptr(GError) error = NULL;
    char *csv = keep(gpusim_generate(cluster_from_text(cluster), &workload, &error), g_free);
    return csv != NULL ? csv : text_of("%s", error->message);
}

Test(workload, the_seed_decides_the_text)
{
    const char *first = generated(four_nodes, (GpusimWorkload){.jobs = 50, .load = 0.8, .seed = 1});
    cr_assert_str_eq(first, generated(four_nodes, (GpusimWorkload){.jobs = 50, .load = 0.8, .seed = 1}));
    cr_assert_str_neq(first, generated(four_nodes, (GpusimWorkload){.jobs = 50, .load = 0.8, .seed = 2}));
    cr_assert_eq(trace_info(trace_from_text(first)).records, 50);
}

Test(workload, the_load_and_the_days_are_as_asked)
{
    GpusimTraceInfo info = trace_info(
        trace_from_text(generated(four_nodes, (GpusimWorkload){.days = 100, .load = 0.5, .seed = 1})));
    double span_s = (double)(info.last_submit - info.first_submit);
    cr_assert_float_eq(span_s / 86400, 100, 3);
    cr_assert_float_eq(info.gpu_seconds / (16 * span_s), 0.5, 0.02);
}

Test(workload, every_job_can_run_within_its_partitions_limits)
{
    const char *cluster =
        "NodeName=g[1-9] CPUs=6 RealMemory=9000 CoreSpecCount=1 Gres=gpu:a100:2,gpu:1g.10gb:7\n"
        "NodeName=c[1-9] Sockets=2 CoresPerSocket=3 ThreadsPerCore=2 RealMemory=9000\n"
        "PartitionName=gpu Nodes=g[1-9] MaxTime=45 MaxNodes=2 AllowAccounts=x,y\n"
        "PartitionName=cpu Nodes=c[1-9] MaxMemPerCPU=100\n";
    const GpusimSchedule *schedule = replay(
        generated(cluster, (GpusimWorkload){.jobs = 500, .load = 0.5, .seed = 3}), cluster, "priority");
    cr_assert_eq(gpusim_schedule_count_runs(schedule), 500);
    for (gsize i = 0; i < 500; i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        cr_assert_str_eq(run.state, "completed", "job %s: %s", run.job_id, run.reason);
    }
}

Test(workload, what_cannot_be_made_is_refused)
{
    assert_contains(generated(four_nodes, (GpusimWorkload){.jobs = 5, .load = 0}), "the load must be");
    assert_contains(generated(four_nodes, (GpusimWorkload){.load = 1}), "number of days above 0");
    assert_contains(generated(four_nodes, (GpusimWorkload){.days = 9e8, .load = 1}), "jobs or 100 years");
    assert_contains(generated("NodeName=a State=DOWN", (GpusimWorkload){.jobs = 5, .load = 1}), "no node");
}
