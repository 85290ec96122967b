/* The event loop. At each instant: all ends, then all arrivals, then one pass. */
#include "engine/simulation.h"

#include "base/duration.h"
#include "base/sized.h"
#include "engine/caveats.h"
#include "engine/census/census.h"
#include "engine/queue/arrivals.h"
#include "engine/queue/dependencies.h"
#include "engine/recorded.h"
#include "engine/requests/reruns.h"
#include "engine/running/preemption.h"
#include "engine/running/sharing.h"
#include "engine/story/story.h"
#include "engine/warm-start.h"

enum {
    INSTANTS_PER_REPORT = 256,

    /* With nothing running and nothing to come, the replay waits this long for a timer to start a job, or for
     * a reservation or an outage to end or a limit to ease. */
    TIMER_PATIENCE_S = DAY_S,
    CLOSURE_PATIENCE_S = 90 * DAY_S,
};

static void handle(Simulation *simulation, Event event)
{
    if (event.kind == EVENT_DELAY_OVER) {
        dependencies_end_delay(simulation, event.subject);
        return;
    }
    Ticket *ticket = &simulation->admission.tickets[event.subject];
    if (event.kind == EVENT_CANCEL)
        cancel_job(simulation, ticket);
    else if (event.kind == EVENT_ELIGIBLE)
        release_job(simulation, ticket, AWAITS_TIME);
    else if (ticket->phase == TICKET_RUNNING &&
             ticket->running->run->end + ticket->running->lag_s == event.time &&
             ticket->running->lent == NULL)
        end_job(simulation, ticket); /* otherwise its end has moved since */
}

/* Limits on minutes ease with no job coming or going, and are looked at again every PriorityCalcPeriod. */
static gint64 next_recount(const Simulation *simulation)
{
    if (!simulation->admission.limits.ease_with_time)
        return NEVER;
    gint64 period_s = simulation->cluster->priority.period_s;
    return simulation->now + period_s - (simulation->now - simulation->priorities.updated) % period_s;
}

static void advance(Simulation *simulation, gint64 time)
{
    Usage *busy = &simulation->schedule->busy;
    double elapsed_s = (double)MAX(0, time - MAX(simulation->now, simulation->trace->window_start));
    busy->cpu += (double)simulation->occupancy.busy_cpus * elapsed_s;
    busy->gpu += (double)simulation->occupancy.busy_gpus * elapsed_s;
    if (time >= next_recount(simulation))
        simulation->changes |= GPUSIM_CHANGE_NODES;
    simulation->now = simulation->plan.timelines.now = time;
    priorities_advance(&simulation->priorities, time);
    if (time >= simulation->closures.next_change) {
        simulation->changes |=
            GPUSIM_CHANGE_NODES | (closures_advance(&simulation->closures, time) ? GPUSIM_CHANGE_OPENING : 0);
        simulation->queue.disturbed = TRUE;
    }
}

/* `last_change` is when a job last came or went; `last_stir` counts closures too. */
static gint64 next_instant(const Simulation *simulation, const Ticket *next, gint64 last_change,
                           gint64 last_stir)
{
    gint64 time =
        next->job != NO_JOB ? MAX(simulation->now, simulation_run(simulation, next)->submit) : NEVER;
    if (simulation->events.count > 0)
        time = MIN(time, simulation->events.items[0].time);
    gint64 last_hope =
        time != NEVER ? NEVER : MAX(last_change + CLOSURE_PATIENCE_S, simulation->closures.last_to_begin);
    gint64 easing = MIN(simulation->closures.next_change, next_recount(simulation));
    if (simulation->queue.first != NULL && easing <= last_hope)
        time = MIN(time, easing);
    if (simulation->occupancy.busy_cpus > 0 ||
        simulation->wake <= MIN(last_stir, last_hope) + TIMER_PATIENCE_S)
        time = MIN(time, simulation->wake);
    return time;
}

static void skip_pass(Simulation *simulation)
{
    simulation->changes = 0;
    simulation->wake = simulation->wake > simulation->now ? simulation->wake : NEVER;
}

static void run_events(Simulation *simulation, gpointer policy_state, const GpusimSimulateOptions *options)
{
    g_autoptr(GpusimPass) pass = pass_new(simulation);
    g_autoptr(Census) census = options->census ? census_new(pass) : NULL;
    Heap *events = &simulation->events;
    Ticket *next = simulation->admission.tickets;
    gboolean has_timers = simulation->setup.timers_start != GPUSIM_NO_TIME;
    gint64 last_change = simulation->now;
    gint64 last_stir = simulation->now;

    guint64 instants = 0;
    for (gint64 time; (time = next_instant(simulation, next, last_change, last_stir)) != NEVER; instants++) {
        if (census != NULL)
            census_observe(census, time);
        advance(simulation, time);
        while (events->count > 0 && events->items[0].time == time)
            handle(simulation, heap_pop(events));
        if (simulation->suspended->len > 0)
            resume_jobs(simulation);
        for (; next->job != NO_JOB && simulation_run(simulation, next)->submit <= time;
             next = next_job_ticket(next))
            submit_job(simulation, next);
        last_change = simulation->changes & (GPUSIM_CHANGE_QUEUE | GPUSIM_CHANGE_END) ? time : last_change;
        last_stir = simulation->changes != 0 ? time : last_stir;

        queue_sweep(&simulation->queue);
        if ((simulation->changes != 0 || simulation->wake <= time) &&
            (simulation->queue.first != NULL || has_timers))
            pass_run(pass, policy_state);
        else
            skip_pass(simulation);
        if (simulation->story != NULL)
            story_observe(simulation->story, pass);
        if (options->progress != NULL && instants % INSTANTS_PER_REPORT == 0)
            options->progress((double)(next - simulation->admission.tickets) /
                                  simulation->admission.ticket_count,
                              options->progress_data);
    }
    explain_leftovers(pass);
}

static void set_up(Simulation *simulation, const GpusimSimulateOptions *options)
{
    const GpusimSetup *setup = &simulation->setup;
    admit_jobs(&simulation->admission, &simulation->layout, simulation->schedule, setup);
    meet_past_clients(simulation);
    clients_warn(&simulation->admission.clients, setup->order == ORDER_CONFIGURED,
                 simulation->schedule->warnings);
    occupancy_init(&simulation->occupancy, &simulation->layout);
    closures_init(&simulation->closures, &simulation->layout);
    plan_init(&simulation->plan, &simulation->occupancy, &simulation->closures,
              simulation->admission.has_house_rules);
    priorities_init(&simulation->priorities, setup, simulation->schedule, &simulation->admission.clients,
                    simulation->now);
    simulation->priorities.tickets = simulation->admission.tickets;
    queue_init(&simulation->queue);
    simulation->suspended = g_ptr_array_new();
    simulation->dependencies = dependencies_new(simulation);
    simulation->story = story_new(simulation, options->explain);
    if (setup->jobs_per_gpu > 1)
        simulation->sharing = sharing_new(&simulation->layout);
    if (setup->timers_start != GPUSIM_NO_TIME || setup->preempts || simulation->story != NULL)
        simulation->roster = g_array_new(FALSE, FALSE, sizeof(RosterEntry));
    advance(simulation, simulation->now);
    warm_start(simulation);
}

static void tear_down(Simulation *simulation)
{
    story_finish(simulation->story);
    dependencies_free(simulation->dependencies);
    sharing_free(simulation->sharing);
    g_clear_pointer(&simulation->roster, g_array_unref);
    g_ptr_array_unref(simulation->suspended);
    heap_clear(&simulation->events);
    pool_clear(&simulation->running);
    queue_clear(&simulation->queue);
    priorities_clear(&simulation->priorities);
    plan_clear(&simulation->plan);
    closures_clear(&simulation->closures);
    occupancy_clear(&simulation->occupancy);
    admission_clear(&simulation->admission);
    layout_clear(&simulation->layout);
}

static gboolean replay(Simulation *simulation, gpointer policy_state, const GpusimSimulateOptions *options,
                       GError **error)
{
    const GpusimSetup *setup = &simulation->setup;
    if (setup->policy->kind.schedule == NULL)
        return fail(error, "policy %s has no schedule callback", setup->policy->kind.name);
    if (setup->order == ORDER_TRACE && !simulation->trace->has_priorities)
        return fail(error,
                    "order=trace needs a Priority column, which the trace does not have; try order=submit");
    if (!layout_init(&simulation->layout, simulation->cluster,
                     count_cpu_rows(simulation->cluster, simulation->trace), setup->jobs_per_gpu, error))
        return FALSE;
    set_up(simulation, options);
    run_events(simulation, policy_state, options);
    tear_down(simulation);
    list_rows(simulation->schedule);
    add_caveats(simulation->schedule, setup);
    return TRUE;
}

GpusimSchedule *gpusim_simulate(const GpusimCluster *cluster, const GpusimTrace *trace,
                                const GpusimPolicy *policy, const GpusimSimulateOptions *options,
                                GError **error)
{
    GpusimSimulateOptions all_options = {.size = sizeof all_options};
    sized_copy(&all_options, options);
    g_autoptr(GpusimSchedule) schedule = schedule_new(cluster, trace);
    g_autofree gpointer policy_state = g_malloc0(MAX(1, policy->kind.state_size));
    g_autofree Simulation *simulation = g_new0(Simulation, 1);
    simulation->cluster = cluster;
    simulation->trace = trace;
    simulation->schedule = schedule;
    simulation->now = find_replay_start(trace);
    simulation->wake = NEVER;
    simulation->setup = (GpusimSetup){.policy = policy,
                                      .cluster = cluster,
                                      .notes = schedule->notes,
                                      .seed = all_options.seed,
                                      .first_submit = simulation->now};

    setup_begin(&simulation->setup, policy_state);
    gboolean ok = simulation->setup.follow_record ? follow_record(schedule, error)
                                                  : replay(simulation, policy_state, &all_options, error);
    if (ok && simulation->setup.follow_record)
        explain_record(schedule, all_options.explain);
    if (policy->kind.end != NULL)
        policy->kind.end(policy_state);
    return ok ? g_steal_pointer(&schedule) : NULL;
}
