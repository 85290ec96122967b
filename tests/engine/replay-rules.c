/* When a job joins the queue, how long it runs, and what becomes of those that did not really run. */
#include "tests/engine/timetable.h"

#define SACCT_JOBS "JobID|Submit|Eligible|Start|End|time_limit|State|ReqCPUS\n"

static const char two_cpus[] = "NodeName=n1 CPUs=2";

Test(replay_rules, wait_counts_from_the_eligible_time)
{
    const char *jobs = SACCT_JOBS "1|0|50|70|80|10|COMPLETED|2\n"
                                  "2|10|10|10|70|60|COMPLETED|2\n";
    const GpusimSchedule *schedule = replay(jobs, two_cpus, "priority");
    expect_text(timetable(schedule), "70-80 10-70");
    cr_expect_eq(metric_of(schedule, "wait.max"), 20);
}

Test(replay_rules, held_job_never_competes)
{
    const char *jobs = SACCT_JOBS "1|0|Unknown|Unknown|Unknown|100|PENDING|2\n"
                                  "2|0|Unknown|None|90|100|CANCELLED|2\n"
                                  "3|5|5|5|15|10|COMPLETED|2\n";
    expect_text(timetable(replay(jobs, two_cpus, "priority")), "never_started cancelled 5-15");
}

Test(replay_rules, job_of_no_length_waits_for_room_and_frees_it_at_once)
{
    const char *jobs = CPU_JOBS "1,0,10,10,1\n"
                                "2,1,0,10,2\n"
                                "3,2,10,10,2\n";
    expect_text(timetable(replay(jobs, two_cpus, "priority")), "0-10 10-10 10-20");
    expect_text(timetable(replay(jobs, two_cpus, "conservative")), "0-10 10-10 10-20");
}

/* At 60 job 1 is past its limit, so the head seems about to start and job 3 may not pass. */
Test(replay_rules, overdue_job_runs_whole_and_counts_as_about_to_end)
{
    const char *jobs = CPU_JOBS "1,0,100,50,1\n"
                                "2,1,10,10,2\n"
                                "3,60,5,5,1\n";
    expect_text(timetable(replay(jobs, two_cpus, "backfill")), "0-100 100-110 110-115");
}

Test(replay_rules, trace_without_limits_is_planned_with_run_times)
{
    const char *jobs = "job_id,submit,runtime,cpus\n"
                       "1,0,100,1\n"
                       "2,1,10,2\n"
                       "3,2,99,1\n"
                       "4,2,98,1\n";
    const GpusimSchedule *schedule = replay(jobs, two_cpus, "backfill");
    expect_text(timetable(schedule), "0-100 100-110 110-209 2-100");
    assert_contains(joined(gpusim_schedule_get_warnings(schedule)), "perfect knowledge");
}

Test(replay_rules, cancelled_job_holds_its_place_until_then)
{
    const char *jobs = SACCT_JOBS "1|0|0|0|100|100|COMPLETED|1\n"
                                  "2|1|1|None|40|100|CANCELLED by 7|2\n"
                                  "3|2|2|40|50|10|COMPLETED|1\n";
    expect_text(timetable(replay(jobs, two_cpus, "priority")), "0-100 cancelled 40-50");
}

Test(replay_rules, cancelled_job_that_starts_sooner_runs_to_its_cancellation_or_limit)
{
    const char *jobs = SACCT_JOBS "1|0|0|None|40|100|CANCELLED|1\n"
                                  "2|0|0|None|40|25|CANCELLED|1\n"
                                  "3|1|1|1|11|10|COMPLETED|2\n";
    const GpusimSchedule *schedule = replay(jobs, two_cpus, "priority");
    expect_text(timetable(schedule), "0-40 0-25 40-50");
    expect_text(run_of(schedule, "1").state, "cancelled");
    cr_expect_eq(metric_of(schedule, "wait.mean"), 39);
}

Test(replay_rules, unfinished_jobs_run_to_their_limit_and_their_waits_count)
{
    const char *jobs = SACCT_JOBS "1|0|0|0|Unknown|100|RUNNING|2\n"
                                  "2|1|1|Unknown|Unknown|50|PENDING|2\n"
                                  "3|2|2|2|12|10|COMPLETED|2\n";
    const GpusimSchedule *schedule = replay(jobs, two_cpus, "priority");
    expect_text(timetable(schedule), "0-100 100-150 150-160");
    cr_expect_eq(metric_of(schedule, "wait.mean"), (0 + 99 + 148) / 3.0);
}

Test(replay_rules, failed_job_with_nothing_allocated_was_refused)
{
    const char *jobs = "JobID|Submit|Start|End|State|ReqCPUS|AllocTRES\n"
                       "1|0|0|0|FAILED|1|\n"
                       "2|0|0|10|FAILED|1|cpu=1,node=1\n";
    expect_text(timetable(replay(jobs, two_cpus, "priority")), "rejected 0-10");
}

Test(replay_rules, impossible_job_is_rejected_with_a_headline_and_blocks_nobody)
{
    const char *jobs = CPU_JOBS "1,0,10,10,3\n"
                                "2,1,10,10,2\n";
    const GpusimSchedule *schedule = replay(jobs, two_cpus, "priority");
    expect_text(timetable(schedule), "rejected 1-11");
    assert_contains(run_of(schedule, "1").reason, "3 CPUs");
    assert_contains(gpusim_schedule_get_warnings(schedule)[0], "configuration does not match the trace");
}

Test(replay_rules, timed_out_and_preempted_jobs_keep_their_state_and_length)
{
    const char *cluster = "NodeName=n1 CPUs=4 Gres=gpu:4";
    const char *jobs = "job_id,submit,runtime,time_limit,gpus,state\n"
                       "1,0,10,10,1,TIMEOUT\n"
                       "2,0,15,100,1,PREEMPTED\n"
                       "3,0,75,100,1,COMPLETED\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    expect_text(timetable(schedule), "0-10 0-15 0-75");
    expect_text(run_of(schedule, "1").state, "timeout");
    expect_text(run_of(schedule, "2").state, "preempted");
    assert_contains(joined(gpusim_schedule_get_warnings(schedule)), "25% of the GPU-hours");
}
