/* Preemption under the slurm policy. */
#include "tests/engine/timetable.h"

#define TIERS                                                            \
    "NodeName=n1 CPUs=4 Gres=gpu:1; PreemptType=preempt/partition_prio;" \
    "PartitionName=high Nodes=n1 PriorityTier=2; PartitionName=low Nodes=n1 Default=YES; "
#define BY_QOS "NodeName=n1 CPUs=4; PreemptType=preempt/qos; PreemptMode=REQUEUE; QOS=low; QOS=other; "

static const char low_then_high[] = SBATCH_JOBS "1|0|1000|1000|sbatch -c4\n"
                                                "2|100|50|60|sbatch -p high -c4\n";

static const char *under_slurm(const char *jobs, const char *lines)
{
    return timetable(replay_slurm(jobs, lines, ""));
}

Test(preemption, cancel_ends_the_victim)
{
    const GpusimSchedule *schedule = replay_slurm(low_then_high, TIERS "PreemptMode=CANCEL", "");
    expect_text(timetable(schedule), "0-100 100-150");
    expect_text(run_of(schedule, "1").state, "preempted");
    cr_expect_eq(metric_of(schedule, "jobs.ran"), 2);
}

Test(preemption, requeued_job_starts_over_after_two_minutes_in_a_row_of_its_own)
{
    /* Eligible at 221, which triggers nothing; the next full pass is at 240. */
    const GpusimSchedule *schedule =
        replay_slurm(low_then_high, TIERS "PreemptMode=REQUEUE", "bf_interval=-1");
    expect_text(timetable(schedule), "0-100 240-1240 100-150");
    cr_expect_eq(metric_of(schedule, "jobs.read"), 2);
    cr_expect_eq(metric_of(schedule, "jobs.ran"), 2);
}

Test(preemption, job_that_may_not_be_requeued_is_cancelled)
{
    expect_text(under_slurm(low_then_high, TIERS "PreemptMode=REQUEUE; JobRequeue=0"), "0-100 100-150");
}

Test(preemption, mode_grace_and_exemption_are_the_victims)
{
    const char *lines = TIERS "PreemptMode=CANCEL";
    expect_text(under_slurm(low_then_high, text_of("%s; PartitionName=low PreemptMode=OFF", lines)),
                "0-1000 1000-1050");
    expect_text(under_slurm(low_then_high, text_of("%s; PartitionName=low GraceTime=80", lines)),
                "0-180 180-230");
    expect_text(under_slurm(low_then_high, text_of("%s; PreemptExemptTime=5:00", lines)), "0-300 300-350");
    expect_text(
        under_slurm(low_then_high, text_of("%s; QOS=normal PreemptExemptTime=5:00;"
                                           "QOS=part PreemptExemptTime=10:00; PartitionName=low QOS=part",
                                           lines)),
        "0-600 600-650");
}

Test(preemption, grace_time_ends_at_the_next_check_of_time_limits)
{
    expect_text(under_slurm(low_then_high, TIERS "PreemptMode=CANCEL; PartitionName=low GraceTime=21"),
                "0-150 150-200");
}

Test(preemption, job_evicts_again_only_after_killwait_and_messagetimeout)
{
    /* Job 3 evicts job 1 at 100, but job 4 takes its node at 120. Passes come every 10 s. */
    const char *jobs = OWNED_JOBS "1|0|1000|1000|ann|a|slow|sbatch -c4 -wn1\n"
                                  "2|0|1000|1000|ann|a|low|sbatch -c4 -wn2\n"
                                  "3|100|50|60|bob|a|high|sbatch -c4\n"
                                  "4|110|500|500|bob|a|top|sbatch -c4 -wn1\n";
    const char *lines =
        BY_QOS "NodeName=n2 CPUs=4; PreemptMode=CANCEL; QOS=slow GraceTime=20; QOS=low Priority=1;"
               "QOS=high Preempt=low,slow; QOS=top Preempt=high,slow";
    expect_text(timetable(replay_slurm(jobs, lines, "sched_interval=10")), "0-120 0-140 140-190 120-620");
    expect_text(timetable(replay_slurm(jobs, text_of("%s; KillWait=60", lines), "sched_interval=10")),
                "0-120 0-170 170-220 120-620");
}

/* Job 3 needs both nodes and cannot have n1 before 1000. Job 4 may preempt job 2 on n2. */
static const char *behind_a_blocked_job(int limit_s)
{
    return text_of(OWNED_JOBS "1|0|1000|1000|ann|a|other|sbatch -c4\n"
                              "2|0|5000|5000|ann|a|low|sbatch -c4\n"
                              "3|10|50|60|bob|a|high|sbatch -N2 -c4\n"
                              "4|100|50|%d|bob|a|high|sbatch -c4\n",
                   limit_s);
}

#define TWO_NODES_BY_QOS BY_QOS "NodeName=n2 CPUs=4; PreemptMode=CANCEL; QOS=high Preempt=low"

Test(preemption, backfill_evicts_in_one_cycle_and_starts_the_job_in_the_next)
{
    expect_text(under_slurm(behind_a_blocked_job(60), TWO_NODES_BY_QOS), "0-1000 0-120 1000-1050 150-200");
}

Test(preemption, plan_does_not_wait_for_victims_and_binds_later_preemptors)
{
    /* Job 3 is planned for 1000 and not for 5000, so job 4 is too long to go first. */
    expect_text(under_slurm(behind_a_blocked_job(2000), TWO_NODES_BY_QOS),
                "0-1000 0-1000 1000-1050 1050-1100");
}

Test(preemption, noreserve_job_needs_only_a_minute_before_a_plan)
{
    const char *jobs = OWNED_JOBS "1|0|1000|1000|ann|a|other|sbatch -c4\n"
                                  "2|10|50|60|bob|a|high|sbatch -N2 -c4\n"
                                  "3|100|5000|5000|ann|a|low|sbatch -c4\n";
    const char *lines = TWO_NODES_BY_QOS "; QOS=low Flags=NoReserve";
    expect_text(under_slurm(jobs, lines), "0-1000 1000-1050 120-1000");
    expect_text(under_slurm(jobs, TWO_NODES_BY_QOS), "0-1000 1000-1050 1050-6050");
    /* An administrator's reservation sees the whole limit. */
    expect_text(
        under_slurm(jobs, text_of("%s; ReservationName=r Nodes=n2 StartTime=3000 EndTime=4000", lines)),
        "0-1000 1000-1050 1050-6050");
}

Test(preemption, qos_goes_first_only_before_those_that_it_may_preempt)
{
    const char *jobs = OWNED_JOBS "1|0|100|100|ann|a|other|sbatch -c4\n"
                                  "2|1|100|100|ann|a|low|sbatch -c4\n"
                                  "3|2|100|100|ann|a|mid|sbatch -c4\n"
                                  "4|3|100|100|ann|a|high|sbatch -c4\n"
                                  "5|4|100|100|ann|a|other|sbatch -c4\n";
    const char *chain = BY_QOS "PriorityWeightQOS=1000; QOS=low Priority=30; QOS=mid Priority=20 Preempt=low;"
                               "QOS=high Priority=10 Preempt=mid";
    expect_text(under_slurm(jobs, text_of("%s; QOS=other Priority=40", chain)),
                "0-100 400-500 300-400 200-300 100-200");
    expect_text(under_slurm(jobs, text_of("%s; QOS=other Priority=5", chain)),
                "0-100 300-400 200-300 100-200 400-500");
}

Test(preemption, takes_no_more_victims_than_needed)
{
    const char *jobs = SBATCH_JOBS "1|0|1000|1000|sbatch -c2\n"
                                   "2|10|1000|1000|sbatch -c2\n"
                                   "3|100|50|60|sbatch -p high -c2\n";
    expect_text(under_slurm(jobs, TIERS "PreemptMode=CANCEL"), "0-100 10-1010 100-150");
    expect_text(timetable(replay_slurm(jobs, TIERS "PreemptMode=CANCEL", "preempt_youngest_first")),
                "0-1000 10-100 100-150");
}

Test(preemption, job_at_a_limit_preempts_nobody)
{
    const char *jobs = SBATCH_JOBS "1|0|1000|1000|sbatch -c4\n"
                                   "2|100|50|60|sbatch -p high --exclusive\n";
    expect_text(under_slurm(jobs, TIERS "PreemptMode=CANCEL; QOS=part GrpTRES=cpu=2; NodeName=n2 CPUs=2;"
                                        "PartitionName=high Nodes=n1,n2 QOS=part; DownNodes=n2 StartTime=0"),
                "0-1000 never_started");
}

Test(preemption, suspended_job_loses_only_the_time_that_it_stood)
{
    expect_text(under_slurm(low_then_high, TIERS "PreemptMode=SUSPEND,GANG"), "0-1050 100-150");
}

Test(preemption, suspension_never_frees_a_gpu)
{
    const char *jobs = SBATCH_JOBS "1|0|1000|1000|sbatch -c4 --gres=gpu:1\n"
                                   "2|100|50|60|sbatch -p high --gres=gpu:1\n";
    expect_text(under_slurm(jobs, TIERS "PreemptMode=SUSPEND,GANG"), "0-1000 1000-1050");
}

Test(preemption, suspended_jobs_cores_go_only_to_those_that_outrank_it)
{
    const char *jobs = SBATCH_JOBS "1|0|1000|1000|sbatch -c4\n"
                                   "2|100|50|60|sbatch -p high\n"
                                   "3|110|500|500|sbatch\n"
                                   "4|120|50|60|sbatch -p high -c3\n";
    expect_text(under_slurm(jobs, TIERS "PreemptMode=SUSPEND,GANG"), "0-1070 100-150 1070-1570 120-170");
}

Test(preemption, qos_preempts_only_those_that_it_lists)
{
    const char *jobs = OWNED_JOBS "1|0|1000|1000|ann|a|other|sbatch -c2\n"
                                  "2|0|1000|1000|ann|a|low|sbatch -c2\n"
                                  "3|100|50|60|bob|a|high|sbatch -c2\n";
    expect_text(under_slurm(jobs, BY_QOS "QOS=high Preempt=low; QOS=low PreemptMode=cancel"),
                "0-1000 0-100 100-150");
}

Test(preemption, qos_that_list_each_other_do_not_requeue_each_other_for_ever, .timeout = 20)
{
    const char *jobs = OWNED_JOBS "1|0|1000|1000|ann|a|low|sbatch -c4\n"
                                  "2|100|1000|1000|bob|a|high|sbatch -c4\n";
    const GpusimTrace *trace = trace_from_text(jobs);
    for (const char *const *loop =
             LIST("QOS=high Preempt=low; QOS=low Preempt=high",
                  "QOS=high Preempt=low; QOS=low Preempt=other; QOS=other Preempt=high");
         *loop != NULL; loop++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(gpusim_cluster_load(NULL, LIST(BY_QOS, *loop), trace, &error));
        assert_contains(error->message, "loop");
    }
    expect_text(under_slurm(OWNED_JOBS "1|0|1000|1000|ann|a|low|sbatch -c4\n"
                                       "2|100|1000|1000|bob|a|low|sbatch -c4\n",
                            BY_QOS "QOS=low Preempt=low"),
                "0-1000 1000-2000");
}

Test(preemption, recorded_runs_of_a_requeued_job_are_one_job)
{
    const char *jobs = "JobID|Partition|Submit|Eligible|Start|End|State|Timelimit|NCPUS\n"
                       "1|low|0|0|0|100|PREEMPTED|20|1\n"
                       "1|low|100|221|240|1240|COMPLETED|20|1\n"
                       "2|high|100|100|100|150|COMPLETED|1|1\n";
    const GpusimSchedule *schedule = replay_slurm(jobs, TIERS "PreemptMode=REQUEUE", "");
    expect_text(timetable(schedule), "0-1000 100-150");
    cr_expect_eq(metric_of(schedule, "jobs.read"), 3);
    cr_expect_eq(metric_of(schedule, "jobs.ran"), 2);
    cr_expect_eq(metric_of(schedule, "jobs.skipped"), 1);
    expect_text(timetable(replay_set(jobs, TIERS "PreemptMode=REQUEUE", "backfill")),
                "0-100 221-1221 100-150");
}
