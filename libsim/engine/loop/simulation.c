#include "engine/loop/simulation.h"

#include "base/duration.h"
#include "base/sized.h"
#include "engine/accounts/allocations.h"
#include "engine/accounts/decay.h"
#include "engine/jobs/archive.h"
#include "engine/jobs/events.h"
#include "engine/jobs/warm-start.h"
#include "engine/loop/caveats.h"
#include "engine/loop/recorded.h"
#include "engine/loop/state.h"
#include "engine/observers/diagnosis.h"
#include "engine/requests/reruns.h"
#include "whatif/what-if.h"

enum {
    INSTANTS_PER_REPORT = 256,
    INSTANTS_PER_POLL = 16,

    /* With nothing running and nothing to come, the replay waits this long for a timer to start a job, or for
     * a reservation or an outage to end or a limit to ease. */
    TIMER_PATIENCE_S = DAY_S,
    CLOSURE_PATIENCE_S = 90 * DAY_S,
};

Replay *simulation_get_replay(Simulation *simulation)
{
    return &simulation->replay;
}

GpusimPass *simulation_get_pass(const Simulation *simulation)
{
    return simulation->pass;
}

/* Limits on minutes ease with no job coming or going, and are looked at again every PriorityCalcPeriod and at
 * a reset. Where nothing has run for a day, only used minutes still can. */
static gint64 next_recount(const Simulation *simulation)
{
    const Replay *replay = &simulation->replay;
    const Limits *limits = &replay->admission->limits;
    return limits->ease_with_time && (limits->allocations->len > 0 || replay->occupancy->busy_cpus > 0 ||
                                      replay->now < simulation->last_job_change + TIMER_PATIENCE_S)
               ? MIN(limits->next_reset, priority_next_period(replay->priority, replay->now))
               : limits->next_reset;
}

/* With no job to arrive or end, how long the waiting jobs may hope for nodes to open or a limit to ease. */
static gint64 find_last_chance(const Simulation *simulation)
{
    const Replay *replay = &simulation->replay;
    gint64 reset = replay->admission->limits.next_reset != NEVER
                       ? next_reset(replay->cluster->priority.reset, simulation->last_job_change)
                       : NEVER;
    gint64 time = MAX(simulation->last_job_change + CLOSURE_PATIENCE_S, replay->calendar->last_to_begin);
    if (replay->admission->limits.steady.to != NEVER)
        time = MAX(time, replay->admission->limits.steady.to);
    return reset != NEVER ? MAX(time, reset) : time;
}

static void count_use(Replay *replay, gint64 until)
{
    Usage *busy = &replay->schedule->busy;
    double elapsed_s = (double)MAX(0, until - MAX(replay->now, replay->trace->window_start));
    busy->cpu += (double)replay->occupancy->busy_cpus * elapsed_s;
    busy->gpu += (double)replay->occupancy->busy_gpus * elapsed_s;
    Usage *in_period = &replay->schedule->busy_in_period;
    double within_s = overlap_s(replay->schedule->period, replay->now, until);
    in_period->cpu += (double)replay->occupancy->busy_cpus * within_s;
    in_period->gpu += (double)replay->occupancy->busy_gpus * within_s;
}

static void advance(Simulation *simulation, gint64 time)
{
    Replay *replay = &simulation->replay;
    count_use(replay, time);
    if (time >= next_recount(simulation))
        replay->changes |= GPUSIM_CHANGE_NODES;
    if (time >= replay->admission->limits.next_reset)
        allocations_reset(&replay->admission->limits, time);
    if (time >= replay->admission->limits.steady.to) {
        limits_advance(&replay->admission->limits, time);
        replay->changes |= GPUSIM_CHANGE_NODES;
    }
    replay->now = time;
    planner_set_time(replay->planner, time);
    priority_advance(replay->priority, time);
    if (replay->admission->limits.ease_with_time)
        replay->admission->limits.recounted =
            priority_next_period(replay->priority, time) - replay->cluster->priority.period_s;
    if (time >= replay->calendar->next_change)
        replay->changes |=
            GPUSIM_CHANGE_NODES | (node_calendar_advance(replay->calendar, time) ? GPUSIM_CHANGE_OPENING : 0);
    if (time >= power_next_change(replay->power) && power_advance(replay->power, time))
        replay->changes |= GPUSIM_CHANGE_NODES;
}

gint64 simulation_next_instant(const Simulation *simulation)
{
    const Replay *replay = &simulation->replay;
    if (replay->changes != 0) /* the last pass has asked to be made again */
        return replay->now;
    gint64 time = MIN(jobs_next_arrival(replay), jobs_next_event(replay));
    gint64 last_chance = time != NEVER ? NEVER : find_last_chance(simulation);
    gint64 easing = MIN(replay->calendar->next_change, next_recount(simulation));
    easing = MIN(easing, power_next_change(replay->power));
    easing = MIN(easing, replay->admission->limits.steady.to);
    if (queue_count(replay->queue) > 0 && easing <= last_chance)
        time = MIN(time, easing);
    if (replay->occupancy->busy_cpus > 0 ||
        simulation->wake <= MIN(simulation->last_change, last_chance) + TIMER_PATIENCE_S)
        time = MIN(time, simulation->wake);
    return time;
}

gboolean simulation_enter(Simulation *simulation, gint64 time, guint known_jobs)
{
    Replay *replay = &simulation->replay;
    if (simulation->census != NULL)
        census_observe(simulation->census, time);
    gboolean is_new_second = time > replay->now;
    advance(simulation, time);
    jobs_catch_up(replay, known_jobs, is_new_second);

    GpusimChanges changes = replay->changes;
    gboolean is_due = simulation->wake <= time ||
                      (changes != 0 && (queue_count(replay->queue) > 0 || setup_has_timers(replay->setup)));
    if (changes & (GPUSIM_CHANGE_QUEUE | GPUSIM_CHANGE_END))
        simulation->last_job_change = time;
    if (changes != 0)
        simulation->last_change = time;
    replay->changes = 0;
    simulation->untold |= is_due ? changes : 0;
    simulation->wake = simulation->wake > time ? simulation->wake : NEVER;
    return is_due;
}

void simulation_run_pass(Simulation *simulation)
{
    const Replay *replay = &simulation->replay;
    simulation->wake = pass_run(simulation->pass, simulation->untold);
    simulation->untold = 0;
    if (replay->setup->policy->is_plain && setup_has_timers(replay->setup) &&
        jobs_next_event(replay) != NEVER)
        simulation->wake = replay->now + 1; /* which shows that a policy misses nothing while it sleeps */
}

gboolean simulation_stop_job(Simulation *simulation, const QueueEntry *entry)
{
    if (!pass_stop_one(simulation->pass, entry, &simulation->untold))
        return FALSE;
    simulation->last_job_change = simulation->last_change = simulation->replay.now;
    return TRUE;
}

void simulation_leave(Simulation *simulation)
{
    if (simulation->story != NULL)
        story_observe(simulation->story, simulation->pass);
}

gboolean simulation_check(Simulation *simulation, GError **error)
{
    const GpusimSimulateOptions *options = &simulation->options;
    guint64 checks = simulation->checks++;
    if (options->progress != NULL && checks % INSTANTS_PER_REPORT == 0)
        options->progress(jobs_get_progress(&simulation->replay), options->progress_data);
    if (options->is_cancelled != NULL && checks % INSTANTS_PER_POLL == 0 &&
        options->is_cancelled(options->cancel_data)) {
        g_set_error_literal(error, GPUSIM_ERROR, GPUSIM_ERROR_CANCELLED, "the replay was cancelled");
        return FALSE;
    }
    return pass_check_faults(simulation->pass, error);
}

static void set_up(Simulation *simulation)
{
    Replay *replay = &simulation->replay;
    const GpusimSetup *setup = replay->setup;
    Admission *admission = replay->admission;
    admit_jobs(admission, replay->layout, replay->schedule, setup);
    meet_past_clients(replay);
    clients_warn(&admission->clients, setup->order == ORDER_CONFIGURED, replay->schedule->warnings);
    allocations_begin(&admission->limits, replay->now, replay->schedule->warnings);
    occupancy_init(replay->occupancy, replay->layout, admission->shapes);
    node_calendar_init(replay->calendar, replay->layout);
    replay->power = power_new(&simulation->layout, replay->calendar, replay->now);
    replay->planner = planner_new(replay->occupancy, replay->calendar, admission->has_clashes);
    replay->priority = priority_new(setup, replay->schedule, &admission->clients, replay->now);
    replay->queue = queue_new(replay->priority, admission->shapes->len, replay->cluster->partition_count,
                              setup_judges_each_job(setup));
    advance(simulation, replay->now);
    jobs_begin(replay);
    simulation->pass = pass_new(replay);
    simulation->story = story_new(replay, simulation->options.explain);
    simulation->census = simulation->options.census ? census_new(replay, simulation->pass) : NULL;
    simulation->last_job_change = simulation->last_change = replay->now;
}

static void tear_down(Simulation *simulation)
{
    Replay *replay = &simulation->replay;
    g_clear_pointer(&simulation->census, census_free);
    story_finish(simulation->story);
    g_clear_pointer(&simulation->pass, pass_free);
    jobs_end(replay);
    archive_end(replay);
    queue_free(replay->queue);
    priority_free(replay->priority);
    planner_free(replay->planner);
    power_free(replay->power);
    node_calendar_clear(replay->calendar);
    occupancy_clear(replay->occupancy);
    admission_clear(replay->admission);
    layout_clear(&simulation->layout);
}

static gboolean prepare(Simulation *simulation, GError **error)
{
    GpusimSetup *setup = &simulation->setup;
    Replay *replay = &simulation->replay;
    if (setup->hooks.schedule.kind == NULL)
        return fail(error, "policy %s has no schedule callback and no base", setup->policy->kind.name);
    if (setup->order == ORDER_TRACE && !replay->trace->has_priorities)
        return fail(error,
                    "order=trace needs a Priority column, which the trace does not have; try order=submit");
    /* A listing has the priorities that Slurm worked out, and lacks the history to work them out again. */
    if (replay->trace->is_queue && replay->trace->has_priorities &&
        !g_hash_table_contains(setup->policy->values, &gpusim_option_order))
        setup->order = ORDER_TRACE;
    replay->schedule->jobs_per_gpu = setup->jobs_per_gpu;
    if (!what_if_change_jobs(replay->schedule, setup->seed, error))
        return FALSE;
    replay->trace = replay->schedule->trace;
    replay->schedule->period = find_covered_period(replay->trace);
    if (!layout_init(&simulation->layout, replay->cluster, count_cpu_rows(replay->cluster, replay->trace),
                     setup->jobs_per_gpu, error))
        return FALSE;
    set_up(simulation);
    return TRUE;
}

Simulation *simulation_new(const GpusimCluster *cluster, const GpusimTrace *trace, const GpusimPolicy *policy,
                           const GpusimSimulateOptions *options, GError **error)
{
    g_autoptr(Simulation) simulation = g_new0(Simulation, 1);
    Replay *replay = &simulation->replay;
    simulation->options.size = sizeof simulation->options;
    sized_copy(&simulation->options, options);
    simulation->wake = NEVER;
    ReleaseChoice release = choose_release(policy, cluster, trace);
    GpusimCluster *with_defaults = cluster_with_defaults(cluster, release);
    cluster = with_defaults != NULL ? with_defaults : cluster;
    *replay = (Replay){
        .cluster = cluster,
        .trace = trace,
        .setup = &simulation->setup,
        .schedule = schedule_new(cluster, trace),
        .layout = &simulation->layout,
        .admission = &simulation->admission,
        .occupancy = &simulation->occupancy,
        .calendar = &simulation->calendar,
        .now = find_replay_start(trace),
    };
    replay->schedule->own_cluster = with_defaults;
    replay->schedule->release = release;
    simulation->setup = (GpusimSetup){.policy = policy,
                                      .release = release,
                                      .cluster = cluster,
                                      .notes = replay->schedule->notes,
                                      .seed = simulation->options.seed,
                                      .first_submit = replay->now - trace->late_s};
    setup_begin(&simulation->setup);
    return simulation->setup.follow_record || prepare(simulation, error) ? g_steal_pointer(&simulation)
                                                                         : NULL;
}

void simulation_free(Simulation *simulation)
{
    if (simulation == NULL)
        return;
    if (simulation->pass != NULL)
        tear_down(simulation);
    setup_end(&simulation->setup);
    gpusim_schedule_free(simulation->replay.schedule);
    g_free(simulation);
}

GpusimSchedule *simulation_finish(Simulation *simulation, GError **error)
{
    Replay *replay = &simulation->replay;
    archive_fetch_all(replay);
    archive_end(replay);
    for (gint64 time; (time = simulation_next_instant(simulation)) != NEVER;) {
        if (!simulation_check(simulation, error))
            return NULL;
        if (simulation_enter(simulation, time, replay->trace->jobs->len))
            simulation_run_pass(simulation);
        simulation_leave(simulation);
    }
    if (!pass_check_end(simulation->pass, error))
        return NULL;
    explain_leftovers(replay, simulation->pass);
    tear_down(simulation);
    schedule_drop_later_arrivals(replay->schedule);
    list_rows(replay->schedule);
    add_caveats(replay->schedule, replay->setup);
    return g_steal_pointer(&replay->schedule);
}

GpusimSchedule *gpusim_simulate(const GpusimCluster *cluster, const GpusimTrace *trace,
                                const GpusimPolicy *policy, const GpusimSimulateOptions *options,
                                GError **error)
{
    g_autoptr(LongerTrace) longer = trace_with_later_arrivals(trace);
    g_autoptr(Simulation) simulation =
        simulation_new(cluster, longer != NULL ? longer : trace, policy, options, error);
    if (simulation == NULL)
        return NULL;
    GpusimSchedule *schedule = simulation->replay.schedule;
    schedule->window = longer != NULL ? trace : NULL;
    if (!simulation->setup.follow_record)
        return simulation_finish(simulation, error);
    schedule_drop_later_arrivals(schedule);
    if (!follow_record(schedule, error))
        return NULL;
    explain_record(schedule, simulation->options.explain);
    return g_steal_pointer(&simulation->replay.schedule);
}
