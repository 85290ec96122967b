/* What an outage does to the jobs that run on its nodes. A requeued job is eligible again after 121 s. */
#include "tests/engine/timetable.h"

#define TWO_NODES "NodeName=n[1-2] CPUs=4 Gres=gpu:2; "
#define OUTAGE "DownNodes=n1 StartTime=50 EndTime=500"
#define ONE_JOB SBATCH_JOBS "1|0|100|100|sbatch\n"

static void expect_times(const char *jobs, const char *lines, const char *expected)
{
    expect_text(timetable(replay_set(jobs, lines, "backfill")), expected);
}

Test(outages, jobs_on_the_node_are_requeued_or_killed_and_count_as_lost)
{
    const GpusimSchedule *schedule = replay_set(SBATCH_JOBS "1|0|100|100|sbatch -N2 --gres=gpu:1\n"
                                                            "2|0|100|100|sbatch -w n1 --no-requeue\n"
                                                            "3|0|100|100|srun -w n1\n"
                                                            "4|0|50|100|sbatch -w n1\n"
                                                            "5|0|100|100|sbatch -w n2\n"
                                                            "6|0|10|100|sbatch -d afterok:2\n",
                                                TWO_NODES OUTAGE, "backfill");
    expect_text(timetable(schedule), "0-50 500-600 0-50 0-50 0-50 0-100 never_started");
    cr_expect_str_eq(run_of(schedule, "2").state, "node_fail");
    cr_expect_str_eq(run_of(schedule, "4").state, "completed");
    cr_expect_eq(metric_of(schedule, "jobs.node_failed"), 3);
    cr_expect_eq(metric_of(schedule, "jobs.preempted"), 0);
    cr_expect_float_eq(metric_of(schedule, "hours.gpu_lost"), 2 * 50 / 3600.0, 1e-9);
}

Test(outages, requeued_job_starts_afresh_on_another_node)
{
    expect_times(ONE_JOB, TWO_NODES OUTAGE, "0-50 171-271");
    expect_times(ONE_JOB, TWO_NODES OUTAGE "; JobRequeue=0", "0-50");
}

Test(outages, components_go_together)
{
    expect_times(SBATCH_JOBS "1+0|0|100|100|sbatch -c4\n"
                             "1+1|0|100|100|sbatch -c4\n",
                 TWO_NODES OUTAGE, "0-50 500-600 0-50 500-600");
}

Test(outages, suspended_job_goes_too)
{
    const GpusimSchedule *schedule =
        replay_slurm(SBATCH_JOBS "1|0|100|100|sbatch -c4 -p low --no-requeue\n"
                                 "2|10|100|100|sbatch -c4 -p high --no-requeue\n",
                     "NodeName=n1 CPUs=4; PreemptType=preempt/partition_prio; PreemptMode=SUSPEND,GANG;"
                     "PartitionName=low Nodes=n1; PartitionName=high Nodes=n1 PriorityTier=2;" OUTAGE,
                     "");
    expect_text(timetable(schedule), "0-50 10-50");
}

Test(outages, one_in_the_site_s_files_is_already_in_the_trace)
{
    static const char *const cases[][2] = {
        {"NodeName|TimeStart|TimeEnd|State\nn1|50|500|DOWN\n", "0-100"},
        {"version: 1\noutages:\n- {nodes: n1, start: 50, end: 500}\n", "0-100"},
        {"version: 1\noutages:\n- {nodes: n1, start: 50, end: 500, state: DOWN}\n", "0-50 171-271"},
    };
    const GpusimTrace *trace = trace_from_text(ONE_JOB);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *path = temp_file(i == 0 ? "events.txt" : "outages.yaml", cases[i][0]);
        const GpusimCluster *cluster =
            cluster_from(LIST(temp_file("slurm.conf", "NodeName=n[1-2]\n"), path), NULL, trace);
        g_autofree char *yaml = gpusim_cluster_to_yaml(cluster);
        expect_text(timetable(replay_loaded(trace, cluster, "backfill")), cases[i][1]);
        expect_text(timetable(replay_loaded(trace, cluster_from_text(yaml), "backfill")), cases[i][1]);
    }
}
