/* Power saving and boot time. */
#include "tests/engine/timetable.h"

#define SAVING "SuspendTime=100; SuspendTimeout=20; BootTime=60; "
#define CLOUD_NODE SAVING "NodeName=n1 CPUs=4 State=CLOUD"
#define RECORDED_JOBS "JobID|Submit|Start|End|State|Timelimit|AllocCPUS|NodeList\n"

static void expect_times(const char *jobs, const char *lines, const char *expected)
{
    expect_text(timetable(replay_set(jobs, lines, "backfill")), expected);
}

/* After job 2 the node is idle from 120. It is shut down at 221 and off at 242. */
Test(power, idle_node_goes_down_and_must_boot_again)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch\n"
                                   "2|110|10|60|sbatch\n"
                                   "3|230|10|60|sbatch\n"
                                   "4|1000|10|60|sbatch\n";
    const char *lines = SAVING "NodeName=n1 CPUs=4";
    expect_times(jobs, lines, "0-10 110-120 302-312 1060-1070");
    expect_text(story_of(jobs, lines, "backfill", "3"), "230-242 ReqNodeNotAvail() 242-302 Configuring()");
}

Test(power, nodes_that_are_up_go_first_then_those_that_boot_whatever_their_weight)
{
    const GpusimSchedule *schedule = replay_set(
        SBATCH_JOBS "1|0|100|100|sbatch -c4\n"
                    "2|0|100|100|sbatch -w n2\n"
                    "3|10|100|100|sbatch\n",
        CLOUD_NODE "; NodeName=n2 CPUs=4 State=CLOUD Weight=2; NodeName=n3 CPUs=4 Weight=9", "backfill");
    expect_text(node_lists(schedule), "n3 n2 n2");
    expect_text(timetable(schedule), "0-100 60-160 60-160");
}

Test(power, job_holds_all_its_nodes_until_the_last_is_up_and_that_is_no_use)
{
    const GpusimSchedule *schedule = replay_set(SBATCH_JOBS "1|0|40|40|sbatch -N2 -c4\n"
                                                            "2|1|10|10|sbatch -c4\n"
                                                            "3|200|0|10|sbatch\n",
                                                CLOUD_NODE "; NodeName=n2 CPUs=4", "backfill");
    expect_text(timetable(schedule), "60-100 100-110 200-200");
    cr_expect_float_eq(metric_of(schedule, "utilization.cpu"), (8.0 * 40 + 4 * 10) / (8 * 200), 0.002);
}

Test(power, components_and_dependants_wait_for_the_boot)
{
    expect_times(SBATCH_JOBS "1+0|0|10|60|sbatch -c4\n"
                             "1+1|0|10|60|sbatch -c4\n",
                 CLOUD_NODE "; NodeName=n2 CPUs=4", "60-70 60-70");
    expect_times(SBATCH_JOBS "1|0|10|60|sbatch -w n1\n"
                             "2|0|10|60|sbatch -w n2 -d after:1\n",
                 CLOUD_NODE "; NodeName=n2 CPUs=4", "60-70 60-70");
}

Test(power, slurm_launches_a_batch_job_at_its_next_check)
{
    const char *lines = CLOUD_NODE " BootTime=40";
    expect_text(timetable(replay_slurm(SBATCH_JOBS "1|0|10|60|sbatch\n", lines, "")), "60-70");
    expect_text(timetable(replay_slurm(SBATCH_JOBS "1|0|10|60|srun\n", lines, "")), "40-50");
}

Test(power, job_that_is_cancelled_during_the_boot_leaves_the_node)
{
    expect_times("JobID|Submit|State|Start|End|Timelimit|SubmitLine\n"
                 "1|0|CANCELLED|None|20|10|sbatch -c4\n"
                 "2|0|COMPLETED|0|10|10|sbatch -c4\n",
                 CLOUD_NODE, "20-20 60-70");
}

Test(power, outage_during_the_boot_requeues_the_job)
{
    expect_times(SBATCH_JOBS "1|0|10|60|sbatch\n", CLOUD_NODE "; DownNodes=n1 StartTime=20 EndTime=30",
                 "20-20 141-151");
}

Test(power, rates_space_out_boots_and_shutdowns)
{
    expect_times(SBATCH_JOBS "1|0|10|60|sbatch -N3\n", SAVING "ResumeRate=2; NodeName=n[1-3] State=CLOUD",
                 "120-130");
    const char *jobs = SBATCH_JOBS "1|0|0|60|sbatch\n"
                                   "2|160|10|60|sbatch\n";
    expect_times(jobs, SAVING "SuspendRate=1; NodeName=n[1-2]", "0-0 160-170");
    expect_times(jobs, SAVING "NodeName=n[1-2]", "0-0 220-230");
}

Test(power, exemptions_and_own_times_go_before_the_global_one)
{
    static const char *const cases[][2] = {
        {"", "1060-1061 1060-1061 1060-1061"},
        {"SuspendExcNodes=n[1-2]:1,n3", "1000-1001 1060-1061 1000-1001"},
        {"NodeSet=s Nodes=n2; SuspendExcNodes=s", "1060-1061 1000-1001 1060-1061"},
        {"SuspendExcParts=b", "1060-1061 1000-1001 1000-1001"},
        {"PartitionName=a SuspendTime=5; PartitionName=b SuspendTime=INFINITE; NodeName=n3 SuspendTime=9",
         "1060-1061 1000-1001 1060-1061"},
        {"PartitionName=b BootTime=5; NodeName=n3 BootTime=7", "1060-1061 1005-1006 1007-1008"},
    };
    const GpusimTrace *trace = trace_from_text(SBATCH_JOBS "0|0|0|60|sbatch\n"
                                                           "1|1000|1|60|sbatch -w n1\n"
                                                           "2|1000|1|60|sbatch -w n2\n"
                                                           "3|1000|1|60|sbatch -w n3\n");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *site =
            SAVING "NodeName=n[1-3]; PartitionName=a Nodes=ALL Default=YES; PartitionName=b Nodes=n[2-3]";
        const GpusimCluster *cluster = cluster_from(NULL, LIST(text_of("%s; %s", site, cases[i][0])), trace);
        g_autofree char *yaml = gpusim_cluster_to_yaml(cluster);
        const char *expected = text_of("0-0 %s", cases[i][1]);
        expect_text(timetable(replay_loaded(trace, cluster, "backfill")), expected);
        expect_text(timetable(replay_loaded(trace, cluster_from_text(yaml), "backfill")), expected);
    }
}

Test(power, mistyped_exemptions_are_refused)
{
    static const char *const lines[] = {"SuspendExcNodes=n2", "SuspendExcNodes=n1:x",
                                        "SuspendExcNodes=n1:1:1", "SuspendExcParts=p", "BootTime=soon"};
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(gpusim_cluster_load(NULL, LIST("NodeName=n1; SuspendTime=9", lines[i]), NULL, &error));
        assert_contains(error->message, text_of("%.8s", lines[i]));
    }
}

/* Jobs 2, 4 and 5 found the node off, and the middle one of their waits, less 17 s of delays, is 200 s. */
static const char sleepy_record[] = RECORDED_JOBS "1|0|1|11|COMPLETED|10|4|n1\n"
                                                  "2|1000|1217|1227|COMPLETED|10|4|n1\n"
                                                  "3|1250|1251|1261|COMPLETED|10|4|n1\n"
                                                  "4|2000|2205|2215|COMPLETED|10|4|n1\n"
                                                  "5|3000|3400|3410|COMPLETED|10|4|n1\n";

static const GpusimCluster *site_with(const char *settings, const char *change, const GpusimTrace *trace)
{
    const char *path =
        temp_file("slurm.conf", text_of("NodeName=n1 CPUs=4\nResumeTimeout=500\n%s\n", settings));
    return cluster_from(LIST(path), LIST(change), trace);
}

Test(power, boot_time_comes_from_the_record_under_the_settings_of_its_day)
{
    const GpusimTrace *trace = trace_from_text(sleepy_record);
    const GpusimCluster *cluster = site_with("SuspendTime=100", NULL, trace);
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)),
                    "boot in 200 s, going by the recorded waits of 3");
    cr_expect_eq(run_of(replay_loaded(trace, cluster, "backfill"), "2").start, 1200);
    cluster = site_with("SuspendTime=100", "SuspendTime=1; SuspendTimeout=1", trace);
    cr_expect_eq(run_of(replay_loaded(trace, cluster, "backfill"), "3").start, 1450);
}

Test(power, boot_takes_all_of_resume_timeout_where_no_record_shows_it)
{
    const GpusimTrace *trace = trace_from_text(sleepy_record);
    const GpusimCluster *cluster = site_with("", "SuspendTime=100", trace);
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), "all of ResumeTimeout, 500 s");
    cr_expect_eq(run_of(replay_loaded(trace, cluster, "backfill"), "2").start, 1500);
}

Test(power, events_of_sleeping_nodes_without_a_suspend_time_are_a_warning)
{
    const char *const *paths =
        LIST(temp_file("slurm.conf", "NodeName=n1\n"),
             temp_file("events.txt", "NodeName|TimeStart|TimeEnd|State\nn1|5|9|IDLE~\n"));
    assert_contains(joined(gpusim_cluster_get_warnings(cluster_from(paths, NULL, NULL))), "no SuspendTime");
    cr_expect_not(
        contains(joined(gpusim_cluster_get_warnings(cluster_from(paths, LIST("SuspendTime=9"), NULL))),
                 "no SuspendTime"));
}
