/* Whose waits count, and the period that use is taken over. One CPU runs the jobs in turn. */
#include "tests/engine/timetable.h"

#include <math.h>

static const char one_cpu[] = "NodeName=n1 CPUs=1\nPartitionName=p Nodes=n1 Default=YES\n";

static const GpusimSchedule *replay_window(const char *jobs, const char *from, const char *to,
                                           const char *policy)
{
    GpusimTraceOptions options = {.size = sizeof options, .from = from, .to = to};
    return replay_loaded(trace_from_file(temp_file("jobs.csv", jobs), &options), cluster_from_text(one_cpu),
                         policy);
}

static gboolean holds(const char *rule, const GpusimSchedule *schedule)
{
    g_autoptr(GpusimRequirement) requirement = gpusim_requirement_parse(rule, NULL);
    GpusimFinding finding = {.size = sizeof finding};
    cr_assert(gpusim_requirement_test(requirement, schedule, &finding, NULL));
    g_free(finding.group);
    return finding.holds;
}

Test(waits, a_job_queued_at_the_start_counts_from_then)
{
    /* 1 is running at 400 and is left out. 2 waits from 400 to 1000, and 3 from 500 to 2000. */
    const char *with_starts = "job_id,submit,start,runtime\n1,0,0,1000\n2,100,1000,1000\n3,500,2000,1000\n";
    const char *without = "job_id,submit,runtime\n1,0,1000\n2,100,1000\n3,500,1000\n";
    for (int i = 0; i < 2; i++) {
        const GpusimSchedule *schedule = replay_window(i ? with_starts : without, "400", NULL, "priority");
        cr_expect_eq(metric_of(schedule, "jobs.measured"), 2);
        cr_expect_eq(metric_of(schedule, "wait.mean"), (600 + 1500) / 2.0);
    }
}

Test(waits, jobs_that_were_running_or_pending_at_the_end_count)
{
    /* Both run to their limits, so the waits are 0, 100 and 700. */
    const char *jobs = "JobID|Submit|Start|End|Elapsed|Timelimit|State\n1|0|0|100|01:40|10:00|COMPLETED\n"
                       "2|0|100|Unknown|00:50|10:00|RUNNING\n3|0|Unknown|Unknown|00:00|10:00|PENDING\n";
    const GpusimSchedule *schedule = replay(jobs, one_cpu, "priority");
    cr_expect_eq(metric_of(schedule, "wait.mean"), 800 / 3.0);
    cr_expect_eq(metric_of(schedule, "bounded_slowdown.max"), 1300 / 600.0);
    /* In the record, 3 has waited for 150 s so far. */
    const GpusimSchedule *record = replay(jobs, one_cpu, "recorded");
    cr_expect_eq(metric_of(record, "wait.max"), 150);
    cr_expect(holds("wait.max <= 150", record));
}

/* By priority, 4 arrives after the window and passes 2 and 3. */
static const char overtaken[] = "job_id,submit,runtime,priority\n"
                                "1,0,1000,1\n2,100,1000,1\n3,200,1000,2\n4,900,1000,3\n";

Test(waits, later_arrivals_still_compete)
{
    const GpusimSchedule *schedule = replay_window(overtaken, NULL, "800", "priority:order=trace");
    cr_expect_eq(gpusim_schedule_count_runs(schedule), 3);
    cr_expect_eq(metric_of(schedule, "jobs.skipped"), 1);
    cr_expect_eq(run_of(schedule, "2").start, 3000);
    cr_expect_eq(metric_of(schedule, "wait.max"), 2900);
    cr_expect(holds("wait.mean > 1566", schedule) && holds("wait.mean < 1567", schedule),
              "(2900 + 1800) / 3");
}

Test(waits, no_order_of_equal_jobs_changes_the_mean_in_a_window)
{
    for (int i = 0; i < 2; i++) {
        const char *policy = i ? "priority:order=trace" : "priority:order=submit";
        cr_expect_eq(metric_of(replay_window(overtaken, NULL, "800", policy), "wait.mean"),
                     (700 + 600) / 3.0);
    }
}

Test(waits, a_job_that_never_starts_waits_to_the_end_and_breaks_a_rule)
{
    /* ann's first job spends the minutes of the QOS, which never come back. */
    const char *cluster = text_of("%sAccountingStorageEnforce=limits,qos\nPriorityType=priority/multifactor\n"
                                  "QOS=q GrpTRESMins=cpu=1 Flags=NoDecay\nQOS=free\n",
                                  one_cpu);
    const GpusimSchedule *schedule = replay("job_id,submit,runtime,time_limit,user,qos\n"
                                            "1,0,60,60,ann,q\n2,600,60,60,bob,q\n3,1200,60,60,ann,free\n",
                                            cluster, "priority");
    cr_expect_eq(metric_of(schedule, "jobs.never_started"), 1);
    cr_expect_eq(metric_of(schedule, "wait.mean"), 600 / 3.0);
    cr_expect_not(holds("wait.p50 <= 1d", schedule));
    cr_expect_not(holds("user=*: turnaround.max <= 1d", schedule));
    cr_expect(holds("user=ann: wait.max <= 0", schedule));
}

Test(waits, a_refused_job_breaks_a_rule_unless_it_did_not_really_run)
{
    const char *header = "JobID|Submit|Eligible|Start|End|State|ReqCPUS\n1|0|0|0|10|COMPLETED|1\n";
    const char *ran = text_of("%s2|0|0|10|20|COMPLETED|2\n", header);
    const char *did_not =
        text_of("%s2|0|0|None|5|CANCELLED|2\n3|0|Unknown|Unknown|Unknown|PENDING|1\n", header);
    cr_expect_not(holds("wait.mean <= 1d", replay(ran, one_cpu, "priority")));
    cr_expect(holds("jobs.ran >= 1", replay(ran, one_cpu, "priority")));
    cr_expect(holds("wait.mean <= 1d", replay(did_not, one_cpu, "priority")));
}

Test(use, is_taken_over_the_period_that_the_trace_covers)
{
    /* The CPU is busy from 0 to 100, from 400 to 600, and from 1000 on. */
    const char *jobs = "job_id,submit,start,runtime\n1,0,0,100\n2,400,400,200\n3,1000,1000,50000\n";
    for (int i = 0; i < 2; i++) {
        const char *policy = i ? "recorded" : "priority";
        const GpusimSchedule *whole = replay_window(jobs, NULL, NULL, policy);
        cr_expect_eq(metric_of(whole, "period"), 1000);
        cr_expect_eq(metric_of(whole, "utilization.cpu"), 0.3);
        cr_expect_eq(metric_of(replay_window(jobs, "50", "550", policy), "utilization.cpu"), 0.4);
        cr_expect_eq(metric_of(replay_window(jobs, "200", "600", policy), "utilization.cpu"), 0.5);
    }
}

Test(use, of_a_batch_is_taken_until_its_last_job_ends)
{
    const GpusimSchedule *schedule =
        replay("job_id,submit,runtime\n1,0,100\n2,5,395\n", "NodeName=n1 CPUs=2\n", "priority");
    cr_expect_eq(metric_of(schedule, "utilization.cpu"), 495 / 800.0);
}
