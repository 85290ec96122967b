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
