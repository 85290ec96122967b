/* The engine's shortcuts change no schedule, and idle time costs nothing.
 * GPUSIM_SEEDS=FIRST-LAST in the environment chooses other random sites. */
#include "engine/loop/simulation.h"
#include "tests/checker/stopper.h"
#include "tests/support/random-site.h"
#include "tests/support/replay.h"

static GpusimPolicy *policy_from(const char *spec)
{
    return keep(g_str_equal(spec, stopper_policy.name) ? gpusim_policy_new(&stopper_policy, NULL, NULL)
                                                       : gpusim_policy_load(spec, NULL),
                (GDestroyNotify)gpusim_policy_free);
}

static const GpusimSchedule *replay_under(const GpusimTrace *trace, const GpusimCluster *cluster,
                                          const GpusimPolicy *policy)
{
    g_autoptr(GError) error = NULL;
    GpusimSchedule *schedule = gpusim_simulate(cluster, trace, policy, NULL, &error);
    cr_assert_not_null(schedule, "%s", error->message);
    return keep(schedule, (GDestroyNotify)gpusim_schedule_free);
}

static const GpusimSchedule *replay_plainly(const GpusimTrace *trace, const GpusimCluster *cluster,
                                            const char *spec)
{
    GpusimPolicy *policy = policy_from(spec);
    policy->is_plain = TRUE;
    return replay_under(trace, cluster, policy);
}

/* Every third site also has limits with dates and a time between jobs. */
static const char *further_lines(guint64 seed)
{
    return seed % 3 != 0 ? NULL
                         : "EpilogTime=17; QOS=normal MaxJobsPerUser=1 StartTime=200 EndTime=900; "
                           "Account=root GrpTRES=node=2 StartTime=700 EndTime=2500; QOS=normal GrpJobs=0 "
                           "StartTime=3000 EndTime=9000";
}

/* The seeds take turns at the further `lines`. */
static void expect_same_with(const char *spec, const char *seeds, const char *const *lines)
{
    const char *range = g_getenv("GPUSIM_SEEDS");
    char *dash = NULL;
    guint64 first = g_ascii_strtoull(range != NULL ? range : seeds, &dash, 10);
    double waited = 0;
    for (guint64 seed = first, last = g_ascii_strtoull(dash + (*dash != '\0'), NULL, 10); seed <= last;
         seed++) {
        RandomSite site = random_site((guint32)seed);
        const GpusimTrace *trace = trace_from_text(site.jobs);
        const GpusimCluster *cluster = cluster_from(
            NULL, LIST(site.lines, lines[seed % g_strv_length((char **)lines)], further_lines(seed)), trace);
        const GpusimSchedule *schedule = replay_under(trace, cluster, policy_from(spec));
        const char *fast = outline_of(schedule);
        const char *plain = outline_of(replay_plainly(trace, cluster, spec));
        if (strcmp(fast, plain) != 0 && first == last) /* too long for Criterion's log */
            g_printerr("%s\n\n%s\nfast:\n%s\nplain:\n%s", site.lines, site.jobs, fast, plain);
        cr_expect(strcmp(fast, plain) == 0, "%s differs in plain mode with GPUSIM_SEEDS=%d-%d", spec,
                  (int)seed, (int)seed);
        g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
        cr_expect_gt(gpusim_summary_get(summary, "jobs.measured"), 0, "%s runs nothing with seed %d", spec,
                     (int)seed);
        waited += gpusim_summary_get(summary, "wait.p90");
    }
    cr_expect_gt(waited, 0);
}

static void expect_same_as_plain(const char *spec)
{
    expect_same_with(spec, "1-50", LIST(""));
}

Test(shortcuts, change_nothing_when_jobs_are_stopped)
{
    const char *const *checkpoints = LIST("", "Jobs=ALL SaveTime=8s RestoreTime=5s", "Jobs=50% SaveTime=20s",
                                          "Jobs=ALL Checkpoint=30s SaveTime=2s RestoreTime=5s");
    expect_same_with(stopper_policy.name, "1-15", checkpoints);
    expect_same_with(BUILD_ROOT "/examples/las.so", "1-9", checkpoints);
    expect_same_with("slurm", "1-6", checkpoints);
}

Test(shortcuts, change_nothing_under_priority)
{
    expect_same_as_plain("priority");
}

Test(shortcuts, change_nothing_under_backfill)
{
    expect_same_as_plain("backfill");
    expect_same_as_plain("backfill:depth=0");
    expect_same_as_plain("backfill:depth=3:order=shortest");
}

Test(shortcuts, change_nothing_under_conservative)
{
    expect_same_as_plain("conservative");
}

Test(shortcuts, change_nothing_under_oversubscribe)
{
    expect_same_as_plain("oversubscribe");
    expect_same_as_plain("oversubscribe:jobs-per-gpu=3:busy=0.6:limits=fixed:depth=2");
}

Test(shortcuts, change_nothing_under_slurm)
{
    expect_same_as_plain("slurm");
}

Test(shortcuts, change_nothing_under_maui)
{
    expect_same_as_plain("maui");
}

static guint count_instants(const GpusimTrace *trace, const GpusimCluster *cluster, const char *spec,
                            gint64 until)
{
    g_autoptr(Simulation) simulation = simulation_new(cluster, trace, policy_from(spec), NULL, NULL);
    guint instants = 0;
    for (gint64 time; (time = simulation_next_instant(simulation)) != NEVER; instants++)
        if (simulation_enter(simulation, time, trace->jobs->len))
            simulation_run_pass(simulation);
    cr_expect_geq(simulation_get_replay(simulation)->now, until);
    return instants;
}

/* Two bursts of jobs, each with a queue, that lie so far apart. */
static guint instants_with_gap(const char *spec, int gap_s)
{
    const GpusimTrace *trace = trace_from_text(text_of("job_id,user,submit,runtime,time_limit,cpus\n"
                                                       "1,ann,0,100,600,4\n2,bob,0,100,600,4\n"
                                                       "3,ann,%d,100,600,4\n4,bob,%d,100,600,4\n",
                                                       gap_s, gap_s));
    const GpusimCluster *cluster =
        cluster_from(NULL,
                     LIST("NodeName=n1 CPUs=4; PriorityWeightFairshare=900; PriorityWeightAge=500;"
                          "QOS=normal GrpTRESRunMins=cpu=9000; ReservationName=r Nodes=n1 StartTime=1800 "
                          "Duration=1 Flags=HOURLY"),
                     trace);
    return count_instants(trace, cluster, spec, gap_s + 200);
}

static const char *const specs[] = {"priority", "backfill", "conservative", "oversubscribe", "slurm", "maui"};

Test(idle_time, a_year_takes_no_more_instants_than_an_hour)
{
    for (gsize i = 0; i < G_N_ELEMENTS(specs); i++)
        cr_expect_eq(instants_with_gap(specs[i], 365 * 86400), instants_with_gap(specs[i], 3600), "%s",
                     specs[i]);
}

/* The first job fills the node. The others may preempt, but not that one. */
static const GpusimTrace *blocked_queue(int run_s)
{
    return trace_from_text(
        text_of("job_id,user,partition,submit,runtime,time_limit,cpus\n1,ann,high,0,%d,%d,4\n"
                "2,ann,high,9,100,600,3\n3,bob,high,9,100,600,4\n4,bob,low,9,50,60,1\n",
                run_s, run_s));
}

static const char two_tiers[] = "NodeName=n1 CPUs=4; PriorityWeightFairshare=900; PriorityWeightAge=500;"
                                "PreemptType=preempt/partition_prio; PreemptMode=REQUEUE;"
                                "PartitionName=high Nodes=n1 PriorityTier=2; PartitionName=low Nodes=n1";

static guint instants_while_blocked(const char *spec, int run_s)
{
    const GpusimTrace *trace = blocked_queue(run_s);
    return count_instants(trace, cluster_from(NULL, LIST(two_tiers), trace), spec, run_s + 200);
}

Test(idle_time, a_queue_that_is_blocked_for_a_year_takes_no_more_instants_than_for_an_hour)
{
    for (gsize i = 0; i < G_N_ELEMENTS(specs); i++)
        cr_expect_eq(instants_while_blocked(specs[i], 365 * 86400), instants_while_blocked(specs[i], 3600),
                     "%s", specs[i]);
}

Test(idle_time, a_job_that_fits_between_no_two_reservations_keeps_no_timer_going)
{
    const GpusimTrace *trace = trace_from_text("submit,runtime,time_limit\n0,60,172800\n");
    const GpusimCluster *cluster = cluster_from(
        NULL,
        LIST("NodeName=n1; ReservationName=r Nodes=n1 StartTime=1800 Duration=60 Flags=DAILY Users=ann"),
        trace);
    guint a_day_of_cycles = 86400 / 30;
    cr_expect_lt(count_instants(trace, cluster, "slurm", 86400), 2 * a_day_of_cycles);
}

Test(idle_time, the_timers_of_slurm_keep_their_phase_through_a_standstill)
{
    static const char *const timers[] = {"SchedulerParameters=sched_interval=-1,bf_interval=47",
                                         "SchedulerParameters=defer,batch_sched_delay=20,sched_interval=71"};
    for (int run_s = 2000; run_s < 2080; run_s += 7)
        for (gsize i = 0; i < G_N_ELEMENTS(timers); i++) {
            const GpusimTrace *trace = blocked_queue(run_s);
            const GpusimCluster *cluster = cluster_from(NULL, LIST(two_tiers, timers[i]), trace);
            cr_expect_str_eq(outline_of(replay_loaded(trace, cluster, "slurm")),
                             outline_of(replay_plainly(trace, cluster, "slurm")));
        }
}

Test(shortcuts, an_empty_plug_in_equals_its_base)
{
    static const GpusimPolicyClass empty = {.size = sizeof empty, .name = "empty", .base = "backfill"};
    for (guint32 seed = 1; seed <= 10; seed++) {
        RandomSite site = random_site(seed);
        const GpusimTrace *trace = trace_from_text(site.jobs);
        const GpusimCluster *cluster = cluster_from(NULL, LIST(site.lines), trace);
        for (gsize i = 0; i < G_N_ELEMENTS(specs); i++) {
            g_autoptr(GpusimPolicy) policy = gpusim_policy_new(&empty, text_of("base=%s", specs[i]), NULL);
            g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, NULL, NULL);
            cr_expect(strcmp(outline_of(schedule), outline_of(replay_loaded(trace, cluster, specs[i]))) == 0,
                      "%s differs with seed %u", specs[i], seed);
        }
    }
}

static double rank_by_request(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                              G_GNUC_UNUSED gpointer state)
{
    return (double)(job->limit_s % 7 - job->gpus + job->number / 4 % 3);
}

Test(shortcuts, fixed_ranks_give_the_schedule_of_ranks_that_are_asked_for_again)
{
    GpusimPolicyClass kind = {sizeof kind, "ranks", .base = "backfill", .rank_job = rank_by_request};
    for (guint32 seed = 1; seed <= 24; seed++) {
        RandomSite site = random_site(seed);
        const GpusimTrace *trace = trace_from_text(site.jobs);
        const GpusimCluster *cluster = cluster_from(NULL, LIST(site.lines), trace);
        const char *base = text_of("base=%s", specs[seed % 4]);
        const char *outlines[2];
        for (kind.has_fixed_ranks = FALSE; kind.has_fixed_ranks <= TRUE; kind.has_fixed_ranks++) {
            g_autoptr(GpusimPolicy) policy = gpusim_policy_new(&kind, base, NULL);
            g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, NULL, NULL);
            outlines[kind.has_fixed_ranks] = outline_of(schedule);
        }
        cr_expect(strcmp(outlines[FALSE], outlines[TRUE]) == 0, "%s differs with seed %u", base, seed);
    }
}

static gboolean cancel_third_time(gpointer calls)
{
    return ++*(int *)calls == 3;
}

Test(cancelling, stops_a_replay_with_its_own_error)
{
    const GpusimTrace *trace = trace_from_file(source_path("traces/examples/jobs.csv"), NULL);
    int calls = 0;
    GpusimSimulateOptions options = {
        .size = sizeof options, .is_cancelled = cancel_third_time, .cancel_data = &calls};
    g_autoptr(GError) error = NULL;
    cr_expect_null(gpusim_simulate(cluster_from(NULL, LIST("NodeName=n1 CPUs=64 Gres=gpu:a100:4"), trace),
                                   trace, policy_from("slurm"), &options, &error));
    cr_expect(g_error_matches(error, GPUSIM_ERROR, GPUSIM_ERROR_CANCELLED));
    cr_expect_eq(calls, 3);
}
