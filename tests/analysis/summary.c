/* The figures of a schedule and of its groups. */
#include "tests/engine/timetable.h"

#include <math.h>

#define expect_near(actual, expected) cr_expect_float_eq(actual, expected, 1e-9, "%s is %g", #actual, actual)

/* Each job needs all the CPUs, so they run in turn: waits 0, 100, 300 and 305; the last end is at 400. */
static const GpusimSchedule *four_in_turn(void)
{
    const char *jobs = "job_id,submit,runtime,cpus,mem,gpus,gpu_type,user,account,qos,partition\n"
                       "1,0,100,4,1000,2,a100,ann,physics,high,a\n"
                       "2,0,200,4,2000,0,,bob,physics,low,a\n"
                       "3,0,5,4,4000,10,t4,ann,biology,low,b\n"
                       "4,0,95,4,4000,12,,ann,biology,low,b\n";
    const char *cluster = "NodeName=n1 CPUs=4 RealMemory=4000 Gres=gpu:a100:2,gpu:t4:10\n"
                          "PartitionName=a Nodes=n1\n"
                          "PartitionName=b Nodes=n1\n";
    return replay(jobs, cluster, "priority");
}

Test(summary, percentiles_interpolate_between_neighbours)
{
    const GpusimSchedule *schedule = four_in_turn();
    expect_near(metric_of(schedule, "wait.mean"), 176.25);
    expect_near(metric_of(schedule, "wait.p50"), 200.0);
    expect_near(metric_of(schedule, "wait.p90"), 303.5);
    expect_near(metric_of(schedule, "wait.p99"), 304.85);
    expect_near(metric_of(schedule, "wait.max"), 305.0);
    expect_near(metric_of(schedule, "turnaround.mean"), 276.25);
    expect_near(metric_of(schedule, "turnaround.p50"), 302.5);
}

Test(summary, slowdown_counts_a_short_job_as_ten_seconds)
{
    const GpusimSchedule *schedule = four_in_turn();
    expect_near(metric_of(schedule, "bounded_slowdown.max"), 30.5);
    expect_near(metric_of(schedule, "bounded_slowdown.mean"), (1 + 1.5 + 30.5 + 400.0 / 95) / 4);
}

Test(summary, utilization_is_over_the_makespan)
{
    const GpusimSchedule *schedule = four_in_turn();
    expect_near(metric_of(schedule, "makespan"), 400.0);
    expect_near(metric_of(schedule, "utilization.cpu"), 1.0);
    expect_near(metric_of(schedule, "utilization.memory"), (100.0 + 400 + 20 + 380) / 1600);
    expect_near(metric_of(schedule, "utilization.gpu"), (200.0 + 50 + 1140) / 4800);
    expect_near(metric_of(schedule, "hours.gpu"), 1390.0 / 3600);
}

Test(summary, shared_gpu_counts_once_and_slow_running_counts_as_slowdown)
{
    const char *cluster = "NodeName=n1 CPUs=4 Gres=gpu:a100:1,gpu:t4:1";
    const char *jobs = "job_id,submit,runtime,gpus,gpu_type\n"
                       "1,0,100,1,t4\n"
                       "2,0,100,1,t4\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "oversubscribe");
    expect_near(metric_of(schedule, "utilization.gpu"), 0.5);
    expect_near(metric_of(schedule, "wait.max"), 0.0);
    expect_near(metric_of(schedule, "turnaround.mean"), 200.0);
    expect_near(metric_of(schedule, "bounded_slowdown.mean"), 2.0);
}

Test(summary, every_record_is_counted_once)
{
    const char *cluster = "NodeName=n1 CPUs=2";
    const char *jobs = "JobID|Submit|Eligible|Start|End|State|ReqCPUS\n"
                       "1|0|0|0|10|COMPLETED|1\n"
                       "1.batch|0|0|0|10|COMPLETED|1\n"
                       "2|0|0|0|10|TIMEOUT|1\n"
                       "3|0|0|None|5|CANCELLED|1\n"
                       "4|0|0|0|10|COMPLETED|3\n"
                       "5|0|Unknown|Unknown|Unknown|PENDING|1\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    cr_expect_eq(metric_of(schedule, "jobs.read"), 5);
    cr_expect_eq(metric_of(schedule, "jobs.ran"), 2);
    cr_expect_eq(metric_of(schedule, "jobs.cancelled"), 1);
    cr_expect_eq(metric_of(schedule, "jobs.rejected"), 1);
    cr_expect_eq(metric_of(schedule, "jobs.never_started"), 1);
    cr_expect_eq(metric_of(schedule, "jobs.skipped"), 0);
}

Test(summary, nothing_to_measure_is_not_a_number)
{
    const char *cluster = "NodeName=n1 CPUs=1";
    const char *jobs = CPU_JOBS "1,0,10,10,2\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    cr_expect(isnan(metric_of(schedule, "wait.p50")));
    cr_expect(isnan(metric_of(schedule, "no.such.metric")));
    cr_expect_eq(metric_of(schedule, "makespan"), 0);
    cr_expect_eq(metric_of(schedule, "utilization.cpu"), 0);
}

static const char *by_group(const char *key, const char *metric)
{
    g_autoptr(GPtrArray) groups = gpusim_summarize_by(four_in_turn(), key, NULL);
    cr_assert_not_null(groups);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++) {
        const GpusimSummary *group = g_ptr_array_index(groups, i);
        g_string_append_printf(out, "%s%s=%g", i > 0 ? " " : "", gpusim_summary_get_name(group),
                               gpusim_summary_get(group, metric));
    }
    return keep(g_string_free(out, FALSE), g_free);
}

Test(groups, each_key_splits_the_jobs_in_order_of_name)
{
    expect_text(by_group("partition", "wait.mean"), "a=50 b=302.5");
    expect_text(by_group("account", "wait.mean"), "biology=302.5 physics=50");
    expect_text(by_group("qos", "wait.mean"), "high=0 low=235");
    expect_text(by_group("user", "jobs.ran"), "ann=3 bob=1");
    expect_text(by_group("gpu-type", "wait.max"), "a100=0 mixed=305 none=100 t4=300");
    expect_text(by_group("gpu-count", "wait.max"), "0=100 2=0 10=300 12=305");
}

Test(groups, utilization_adds_up_to_that_of_the_cluster)
{
    expect_text(by_group("partition", "utilization.cpu"), "a=0.75 b=0.25");
}

Test(groups, unknown_key_is_refused_with_the_known_ones)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(gpusim_summarize_by(four_in_turn(), "colour", &error));
    assert_contains(error->message, "partition, qos, account, user");
}
