/* A policy that stops jobs, and what checkpoints keep of their work. */
#include "tests/engine/timetable.h"
#include "tests/support/own.h"

#define LAS BUILD_ROOT "/examples/las.so"
#define ONE_NODE "NodeName=n1 CPUs=8 Gres=gpu:2; "
#define TWO_NODES "NodeName=n[1-2] CPUs=8 Gres=gpu:2; "
#define LONG_AND_SHORT GPU_JOBS "1,0,1000,2000,2\n2,250,100,200,2\n"

static GpusimJobInfo info_of(const GpusimPass *pass, const GpusimJob *job)
{
    GpusimJobInfo info = {.size = sizeof info};
    gpusim_pass_get_job(pass, job, &info);
    return info;
}

static void start_all(GpusimPass *pass)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        gpusim_pass_try_start(pass, job);
}

static double newest_first(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                           G_GNUC_UNUSED gpointer state)
{
    return (double)job->submit;
}

/* A job that has not run yet may stop any that came before it. */
static void yield_to_newcomers(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        g_autoptr(GPtrArray) running = gpusim_pass_list_running(pass);
        if (!gpusim_pass_try_start(pass, job) && info_of(pass, job).stops == 0)
            gpusim_pass_make_room(pass, job, running);
    }
}

static const GpusimSchedule *yielding(const char *jobs, const char *lines)
{
    return replay_own(jobs, lines,
                      &(GpusimPolicyClass){
                          .schedule = yield_to_newcomers, .rank_job = newest_first, .has_fixed_ranks = TRUE},
                      NULL);
}

static void expect_cost(const GpusimSchedule *schedule, double stops, double gpu_s)
{
    cr_expect_eq(metric_of(schedule, "stops.count"), stops);
    cr_expect_float_eq(metric_of(schedule, "stops.gpu_hours") * 3600, gpu_s, 1e-6);
    cr_expect_float_eq(metric_of(schedule, "hours.gpu_lost") * 3600, gpu_s, 1e-6);
}

Test(stops, without_a_checkpoint_a_job_starts_from_nothing)
{
    const GpusimSchedule *schedule = yielding(LONG_AND_SHORT, ONE_NODE);
    expect_text(timetable(schedule), "0-250 350-1350 250-350");
    expect_cost(schedule, 1, 2 * 250);
    cr_expect_eq(metric_of(schedule, "stops.lost_all"), 1);
    cr_expect_eq(metric_of(schedule, "wait.max"), 100);
    cr_expect_eq(metric_of(schedule, "turnaround.max"), 1350);
}

Test(stops, a_job_holds_its_nodes_while_it_saves_and_restores)
{
    const GpusimSchedule *schedule =
        yielding(LONG_AND_SHORT, ONE_NODE "Jobs=ALL Checkpoint=OnStop SaveTime=10s RestoreTime=20s");
    expect_text(timetable(schedule), "0-260 360-1130 260-360");
    expect_cost(schedule, 1, 2 * 30);
    cr_expect_eq(metric_of(schedule, "jobs.preempted"), 1);
    cr_expect_eq(metric_of(schedule, "stops.lost_all"), 0);
}

/* The saves end at 110 and 220. The other 800 s take 7 more. */
Test(stops, work_since_the_last_checkpoint_is_lost)
{
    const GpusimSchedule *schedule =
        yielding(LONG_AND_SHORT, ONE_NODE "Jobs=ALL Checkpoint=100s SaveTime=10s RestoreTime=20s");
    expect_text(timetable(schedule), "0-250 350-1240 250-350");
    expect_cost(schedule, 1, 2 * (50 + 20 + 70));
}

/* At half speed, 250 s are an eighth of the work. */
Test(stops, saved_work_goes_on_at_the_speed_of_the_new_gpus)
{
    expect_text(timetable(yielding(SBATCH_JOBS "1|0|1000|4000|sbatch --gres=gpu:2\n"
                                               "2|250|100|400|sbatch --gres=gpu:2 -w n1\n",
                                   TWO_NODES "GPUs=n1 Speed=50%; Jobs=ALL Checkpoint=OnStop")),
                "0-250 250-1125 250-450");
}

Test(stops, only_the_jobs_in_the_way_are_stopped)
{
    const char *jobs = SBATCH_JOBS "1|0|1000|2000|sbatch -c1 -w n1\n"
                                   "2|1|1000|2000|sbatch --gres=gpu:1 -w n1\n"
                                   "3|2|1000|2000|sbatch --gres=gpu:2 -w n2\n"
                                   "4|3|1000|2000|sbatch --gres=gpu:1 -w n1\n"
                                   "5|100|10|60|sbatch --gres=gpu:2 -w n1\n";
    expect_text(timetable(yielding(jobs, TWO_NODES "Jobs=ALL Checkpoint=OnStop")),
                "0-1000 1-100 110-1011 2-1002 3-100 110-1013 100-110");
}

Test(stops, the_room_of_a_stopping_job_is_given_once)
{
    const char *jobs = GPU_JOBS "1,0,1000,2000,1\n2,0,1000,2000,1\n3,100,50,60,1\n4,105,50,60,1\n";
    expect_text(timetable(yielding(jobs, ONE_NODE "Jobs=ALL SaveTime=20s")),
                "0-120 170-1070 0-125 175-1070 125-175 120-170");
}

Test(stops, components_stop_and_start_together)
{
    const char *jobs =
        SBATCH_JOBS "1+0|0|500|600|sbatch -c8\n1+1|0|500|600|sbatch -c8\n2|100|50|60|sbatch -c8\n";
    expect_text(timetable(yielding(jobs, TWO_NODES "Jobs=ALL SaveTime=10s")),
                "0-110 160-560 0-110 160-560 110-160");
}

static void move_at_300(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    start_all(pass);
    gpusim_pass_wake_at(pass, 300);
    if (gpusim_pass_get_time(pass) != 300)
        return;
    g_autoptr(GPtrArray) running = gpusim_pass_list_running(pass);
    cr_assert_eq(running->len, 2);
    const GpusimJob *job = running->pdata[0];
    GpusimJobNode node = {.size = sizeof node};
    cr_assert(gpusim_pass_get_job_node(pass, running->pdata[1], 0, &node));
    cr_expect(g_str_equal(node.name, "n1") && node.number == 0 && node.gpus == 1 && node.devices[0] == 0);
    cr_assert(gpusim_pass_get_job_node(pass, job, 0, &node) &&
              !gpusim_pass_get_job_node(pass, job, 1, &node));
    cr_expect(node.gpus == 2 && node.devices[0] == 1 && node.devices[1] == 2);
    GpusimJobInfo info = info_of(pass, job);
    cr_expect(info.number == 1 && info.ran_s == 200 && info.service_s == 400 && info.stops == 0);

    cr_expect(gpusim_pass_stop(pass, job) && !gpusim_pass_stop(pass, job));
    info = info_of(pass, job);
    cr_expect(g_str_equal(info.state, "waiting") && info.service_s == 400 && info.stops == 1);
    cr_expect(gpusim_pass_try_start_on(pass, job, "n2"));
}

static void restore_in_5_s(GpusimSetup *setup, G_GNUC_UNUSED gpointer state)
{
    gpusim_setup_checkpoint_jobs(setup, 0, 0, 5);
}

Test(stops, a_job_moves_in_a_pass_that_was_asked_for_with_no_job_waiting)
{
    const char *jobs = GPU_JOBS "1,0,1000,2000,1\n2,100,1000,2000,2\n";
    const char *nodes = "NodeName=n1 CPUs=8 Gres=gpu:4; NodeName=n2 CPUs=8 Gres=gpu:4 Weight=9;";
    const GpusimPolicyClass kind = {.begin = restore_in_5_s, .schedule = move_at_300};
    const GpusimSchedule *schedule = replay_own(jobs, nodes, &kind, NULL);
    expect_text(timetable(schedule), "0-1000 100-300 300-1105");
    expect_text(node_lists(schedule), "n1 n1 n2");
    expect_text(timetable(replay_own(jobs, text_of("%s Jobs=ALL Checkpoint=none", nodes), &kind, NULL)),
                "0-1000 100-300 300-1300");
}

static void restart_at_300(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    g_autoptr(GPtrArray) running = gpusim_pass_list_running(pass);
    start_all(pass);
    gpusim_pass_wake_at(pass, 300);
    if (gpusim_pass_get_time(pass) == 300)
        cr_expect(gpusim_pass_stop(pass, running->pdata[0]) &&
                  !gpusim_pass_try_start(pass, running->pdata[0]));
}

Test(stops, a_job_fails_to_start_while_it_saves)
{
    expect_text(timetable(replay_own(GPU_JOBS "1,0,1000,2000,1\n", ONE_NODE "Jobs=ALL SaveTime=10s",
                                     &(GpusimPolicyClass){.schedule = restart_at_300}, NULL)),
                "0-310 310-1010");
}

static void stop_all(GpusimPass *pass)
{
    g_autoptr(GPtrArray) running = gpusim_pass_list_running(pass);
    for (guint i = 0; i < running->len; i++)
        gpusim_pass_stop(pass, running->pdata[i]);
}

static void restart_each_minute(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    stop_all(pass);
    start_all(pass);
    gpusim_pass_wake_at(pass, gpusim_pass_get_time(pass) + 60);
}

static void stop_after_starting(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    start_all(pass);
    stop_all(pass);
}

static void stop_within_the_walk(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        if (gpusim_pass_try_start(pass, job))
            gpusim_pass_stop(pass, job);
}

static void stop_for_good(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    (gpusim_pass_get_time(pass) == 0 ? start_all : stop_all)(pass);
}

Test(stops, stopping_for_ever_is_a_fault)
{
    void (*const passes[])(GpusimPass *, gpointer) = {restart_each_minute, stop_after_starting,
                                                      stop_within_the_walk};
    for (gsize i = 0; i < G_N_ELEMENTS(passes); i++)
        assert_contains(own_fault(LONG_AND_SHORT, ONE_NODE, &(GpusimPolicyClass){.schedule = passes[i]}),
                        "policy mine stops jobs for ever");
    assert_contains(own_fault(LONG_AND_SHORT, ONE_NODE, &(GpusimPolicyClass){.schedule = stop_for_good}),
                    "policy mine stopped job 1 for ever");
}

Test(stops, many_stops_are_no_fault_if_the_work_gets_done)
{
    const GpusimSchedule *schedule =
        replay_own(GPU_JOBS "1,0,720001,800000,1\n", ONE_NODE "Jobs=ALL Checkpoint=OnStop",
                   &(GpusimPolicyClass){.schedule = restart_each_minute}, NULL);
    expect_cost(schedule, 12000, 0);
    cr_expect_eq(metric_of(schedule, "makespan"), 720001);
}

#define SCAVENGER                                                       \
    ONE_NODE "PreemptType=preempt/partition_prio; PreemptMode=REQUEUE;" \
             "PartitionName=low Nodes=n1; PartitionName=high Nodes=n1 PriorityTier=2;"
#define SCAVENGED \
    SBATCH_JOBS "1|0|1000|2000|sbatch --gres=gpu:2 -p low\n2|250|100|300|sbatch --gres=gpu:2 -p high\n"

/* The victim is eligible again after 121 s, and starts with the next full pass, which comes each minute. */
Test(checkpoints, hold_under_the_preemption_of_slurm)
{
    expect_text(timetable(replay_slurm(SCAVENGED, SCAVENGER, "")), "0-250 420-1420 250-350");
    const GpusimSchedule *schedule =
        replay_slurm(SCAVENGED, SCAVENGER "Jobs=ALL Partition=low Checkpoint=2m RestoreTime=30s", "");
    expect_text(timetable(schedule), "0-250 420-1210 250-350");
    expect_cost(schedule, 1, 2 * (10 + 30));
}

/* The victim leaves at the check of time limits at 300, having saved from 260 on. */
Test(checkpoints, a_save_that_outlasts_the_grace_time_is_warned_of)
{
    const GpusimSchedule *schedule = replay_slurm(SCAVENGED, SCAVENGER "Jobs=ALL SaveTime=40s", "");
    expect_text(timetable(schedule), "0-300 480-1220 300-400");
    assert_contains(joined(gpusim_schedule_get_warnings(schedule)), "GraceTime=40");
}

Test(checkpoints, an_outage_leaves_only_what_was_saved_before)
{
    const char *lines = TWO_NODES "DownNodes=n1 StartTime=250 EndTime=5000; Checkpoint=";
    const char *job = GPU_JOBS "1,0,1000,2000,2\n";
    expect_text(timetable(replay_set(job, text_of("%s100s", lines), "backfill")), "0-250 371-1171");
    expect_text(timetable(replay_set(job, text_of("%sOnStop", lines), "backfill")), "0-250 371-1371");
}

Test(checkpoints, a_cost_needs_its_unit)
{
    assert_contains(cluster_refusal("NodeName=n1\nJobs=ALL SaveTime=30\n"), "a time with its unit");
    assert_contains(cluster_refusal("NodeName=n1\nJobs=ALL Checkpoint=often\n"), "OnStop or none");
}

/* The example saves in 10 s and restores in 20. */
Test(las, a_short_job_passes_a_long_one_at_the_cost_of_one_stop)
{
    expect_text(timetable(replay_set(GPU_JOBS "1,0,50400,86400,2\n2,3600,60,86400,2\n", ONE_NODE, LAS)),
                "0-3610 3670-50490 3610-3670");
    expect_text(timetable(replay_set(CPU_JOBS "1,0,50400,86400,8\n2,1,60,86400,8\n", ONE_NODE, LAS)),
                "0-131 191-50490 131-191");
}

Test(las, lowers_the_mean_turnaround_of_priority_on_the_philly_trace)
{
    const char *path = reference_path("field-data/gpu-traces/philly/philly.csv.gz");
    const GpusimTrace *trace =
        trace_from_file(path, &(GpusimTraceOptions){sizeof(GpusimTraceOptions), .columns = "philly"});
    const GpusimCluster *cluster = cluster_from(NULL, LIST("NodeName=n[1-80] CPUs=64 Gres=gpu:8"), trace);
    cr_expect_lt(metric_of(replay_loaded(trace, cluster, LAS), "turnaround.mean"),
                 metric_of(replay_loaded(trace, cluster, "priority"), "turnaround.mean") / 2);
}
