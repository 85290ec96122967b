/* The event loop. At each instant: all ends, then all arrivals, then one pass. */
#include "engine/simulation.h"

#include "base/duration.h"
#include "base/sized.h"
#include "engine/caveats.h"
#include "engine/census/census.h"
#include "engine/hooks/faults.h"
#include "engine/hooks/hooks.h"
#include "engine/queue/arrivals.h"
#include "engine/queue/dependencies.h"
#include "engine/recorded.h"
#include "engine/requests/reruns.h"
#include "engine/running/preemption.h"
#include "engine/running/sharing.h"
#include "engine/story/story.h"
#include "engine/warm-start.h"
#include "whatif/what-if.h"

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
    else if (event.kind == EVENT_OVERRUN)
        hooks_check_overrun(simulation, ticket);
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
    Usage *in_period = &simulation->schedule->busy_in_period;
    double within_s = overlap_s(simulation->schedule->period, simulation->now, time);
    in_period->cpu += (double)simulation->occupancy.busy_cpus * within_s;
    in_period->gpu += (double)simulation->occupancy.busy_gpus * within_s;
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

gint64 simulation_next_instant(const Simulation *simulation)
{
    const Ticket *next = simulation->next_arrival;
    gint64 time =
        next->job != NO_JOB ? MAX(simulation->now, simulation_run(simulation, next)->submit) : NEVER;
    if (simulation->events.count > 0)
        time = MIN(time, simulation->events.items[0].time);
    gint64 last_hope =
        time != NEVER ? NEVER
                      : MAX(simulation->last_change + CLOSURE_PATIENCE_S, simulation->closures.last_to_begin);
    gint64 easing = MIN(simulation->closures.next_change, next_recount(simulation));
    if (simulation->queue.first != NULL && easing <= last_hope)
        time = MIN(time, easing);
    if (simulation->occupancy.busy_cpus > 0 ||
        simulation->wake <= MIN(simulation->last_stir, last_hope) + TIMER_PATIENCE_S)
        time = MIN(time, simulation->wake);
    return time;
}

/* By the time a job ends, its records have left the cache. The event after the next is among the
 * two that follow it in the heap. GCC would drop a call that does nothing but prefetch. */
__attribute__((always_inline)) static inline void prefetch_next_end(const Simulation *simulation)
{
    const Event *events = simulation->events.items;
    const Ticket *tickets = simulation->admission.tickets;
    if (simulation->events.count < 3 || (events[0].kind | events[1].kind | events[2].kind) != EVENT_END)
        return;
    const Ticket *next = &tickets[events[0].subject];
    __builtin_prefetch(&tickets[events[1].subject]);
    __builtin_prefetch(&tickets[events[2].subject]);
    if (next->phase != TICKET_RUNNING)
        return;
    __builtin_prefetch(next->running);
    __builtin_prefetch(&next->running->lag_s);
    __builtin_prefetch(&simulation_run(simulation, next)->start);
    __builtin_prefetch(&simulation_run(simulation, next)->state);
    __builtin_prefetch(&simulation_job(simulation, next)->failed);
}

gboolean simulation_enter(Simulation *simulation, gint64 time)
{
    Heap *events = &simulation->events;
    if (simulation->census != NULL)
        census_observe(simulation->census, time);
    advance(simulation, time);
    while (events->count > 0 && events->items[0].time == time)
        handle(simulation, heap_pop(events));
    prefetch_next_end(simulation);
    if (simulation->suspended->len > 0)
        resume_jobs(simulation);
    for (Ticket *next = simulation->next_arrival;
         next->job < simulation->known_jobs && simulation_run(simulation, next)->submit <= time;
         next = simulation->next_arrival = next_job_ticket(next))
        submit_job(simulation, next);
    if (simulation->changes & (GPUSIM_CHANGE_QUEUE | GPUSIM_CHANGE_END))
        simulation->last_change = time;
    if (simulation->changes != 0)
        simulation->last_stir = time;

    queue_sweep(&simulation->queue);
    if ((simulation->changes != 0 || simulation->wake <= time) &&
        (simulation->queue.first != NULL || setup_has_timers(&simulation->setup)))
        return TRUE;
    simulation->changes = 0;
    simulation->wake = simulation->wake > time ? simulation->wake : NEVER;
    return FALSE;
}

void simulation_leave(Simulation *simulation)
{
    const GpusimSimulateOptions *options = &simulation->options;
    if (simulation->story != NULL)
        story_observe(simulation->story, simulation->pass);
    if (options->progress != NULL && simulation->instants++ % INSTANTS_PER_REPORT == 0)
        options->progress((double)(simulation->next_arrival - simulation->admission.tickets) /
                              MAX(1, simulation->admission.ticket_count),
                          options->progress_data);
}

static void set_up(Simulation *simulation)
{
    const GpusimSetup *setup = &simulation->setup;
    admit_jobs(&simulation->admission, &simulation->layout, simulation->schedule, setup);
    meet_past_clients(simulation);
    clients_warn(&simulation->admission.clients, setup->order == ORDER_CONFIGURED,
                 simulation->schedule->warnings);
    occupancy_init(&simulation->occupancy, &simulation->layout, simulation->admission.shapes);
    closures_init(&simulation->closures, &simulation->layout);
    plan_init(&simulation->plan, &simulation->occupancy, &simulation->closures,
              simulation->admission.has_house_rules);
    priorities_init(&simulation->priorities, setup, simulation->schedule, &simulation->admission.clients,
                    simulation->now);
    simulation->priorities.tickets = simulation->admission.tickets;
    queue_init(&simulation->queue, simulation->admission.shapes);
    simulation->queue.keeps_apart =
        hooks_tell_jobs_apart(setup) || (simulation->layout.is_plain && !setup_has_timers(setup));
    simulation->suspended = g_ptr_array_new();
    simulation->dependencies = dependencies_new(simulation);
    simulation->story = story_new(simulation, simulation->options.explain);
    simulation->sharing = sharing_new(simulation);
    if (setup_has_timers(setup) || setup->preempts || simulation->story != NULL)
        simulation->roster = g_new0(Roster, 1);
    advance(simulation, simulation->now);
    warm_start(simulation);
    simulation->pass = pass_new(simulation);
    simulation->census = simulation->options.census ? census_new(simulation->pass) : NULL;
    simulation->next_arrival = simulation->admission.tickets;
    simulation->last_change = simulation->last_stir = simulation->now;
}

static void tear_down(Simulation *simulation)
{
    g_clear_pointer(&simulation->census, census_free);
    g_clear_pointer(&simulation->pass, pass_free);
    story_finish(simulation->story);
    dependencies_free(simulation->dependencies);
    sharing_free(simulation->sharing);
    g_clear_pointer(&simulation->roster, roster_free);
    for (guint i = 0; i < simulation->suspended->len; i++)
        g_free(((Running *)g_ptr_array_index(simulation->suspended, i))->lent);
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

static gboolean prepare(Simulation *simulation, GError **error)
{
    const GpusimSetup *setup = &simulation->setup;
    if (setup->policy->kind.schedule == NULL && setup->policy->base == NULL)
        return fail(error, "policy %s has no schedule callback and no base", setup->policy->kind.name);
    if (setup->order == ORDER_TRACE && !simulation->trace->has_priorities)
        return fail(error,
                    "order=trace needs a Priority column, which the trace does not have; try order=submit");
    /* A listing has the priorities that Slurm worked out, and lacks the history to work them out again. */
    if (simulation->trace->is_queue && simulation->trace->has_priorities &&
        !g_hash_table_contains(setup->policy->values, &gpusim_option_order))
        simulation->setup.order = ORDER_TRACE;
    simulation->schedule->jobs_per_gpu = setup->jobs_per_gpu;
    if (!what_if_change_jobs(simulation->schedule, setup->seed, error))
        return FALSE;
    simulation->trace = simulation->schedule->trace;
    simulation->schedule->period = find_covered_period(simulation->trace);
    if (!layout_init(&simulation->layout, simulation->cluster,
                     count_cpu_rows(simulation->cluster, simulation->trace), setup->jobs_per_gpu, error))
        return FALSE;
    simulation->layout.is_plain = setup->policy->is_plain;
    set_up(simulation);
    return TRUE;
}

Simulation *simulation_new(const GpusimCluster *cluster, const GpusimTrace *trace, const GpusimPolicy *policy,
                           const GpusimSimulateOptions *options, GError **error)
{
    g_autoptr(Simulation) simulation = g_new0(Simulation, 1);
    simulation->options.size = sizeof simulation->options;
    sized_copy(&simulation->options, options);
    simulation->cluster = cluster;
    simulation->trace = trace;
    simulation->schedule = schedule_new(cluster, trace);
    simulation->known_jobs = trace->jobs->len;
    simulation->now = find_replay_start(trace);
    simulation->wake = NEVER;
    simulation->setup = (GpusimSetup){.policy = policy,
                                      .cluster = cluster,
                                      .notes = simulation->schedule->notes,
                                      .seed = simulation->options.seed,
                                      .first_submit = simulation->now - trace->late_s};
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
    gpusim_schedule_free(simulation->schedule);
    g_clear_error(&simulation->fault);
    g_free(simulation);
}

GpusimSchedule *simulation_finish(Simulation *simulation, GError **error)
{
    for (gint64 time; simulation->fault == NULL && (time = simulation_next_instant(simulation)) != NEVER;) {
        if (simulation_enter(simulation, time))
            pass_run(simulation->pass);
        simulation_leave(simulation);
    }
    if (!faults_check_end(simulation, error))
        return NULL;
    explain_leftovers(simulation->pass);
    tear_down(simulation);
    schedule_drop_later_arrivals(simulation->schedule);
    list_rows(simulation->schedule);
    add_caveats(simulation->schedule, &simulation->setup);
    return g_steal_pointer(&simulation->schedule);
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
    simulation->schedule->window = longer != NULL ? trace : NULL;
    if (!simulation->setup.follow_record)
        return simulation_finish(simulation, error);
    schedule_drop_later_arrivals(simulation->schedule);
    if (!follow_record(simulation->schedule, error))
        return NULL;
    explain_record(simulation->schedule, simulation->options.explain);
    return g_steal_pointer(&simulation->schedule);
}
