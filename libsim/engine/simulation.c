/* The event loop. At each instant: all ends, then all arrivals, then one pass. */
#include "engine/simulation.h"

#include "base/sized.h"
#include "engine/caveats.h"
#include "engine/pass.h"
#include "engine/recorded.h"
#include "engine/sharing.h"

enum {
    INSTANTS_PER_REPORT = 256
};

static const Job *job_of(const Simulation *simulation, const Ticket *ticket)
{
    return trace_job(simulation->trace, ticket->job);
}

static void join_queue(Simulation *simulation, Ticket *ticket)
{
    const Job *job = job_of(simulation, ticket);
    const Partition *partition = &simulation->cluster->partitions[ticket->shape->partition];
    gint64 limit_s = admission_limit(&simulation->admission, simulation->trace, job, partition);
    Precedence precedence = {.tier = partition->tier};
    if (simulation->setup.order == ORDER_TRACE)
        precedence.priority = job->priority;
    else if (simulation->setup.order == ORDER_SHORTEST)
        precedence.priority = (double)-limit_s;
    queue_add(&simulation->queue, ticket, limit_s, precedence);
}

/* Each of these two returns whether the queue or the nodes changed. */
static gboolean submit(Simulation *simulation, Ticket *ticket)
{
    const Job *job = job_of(simulation, ticket);
    if (job->fate == FATE_CANCELLED && job->end <= job->eligible)
        return FALSE;
    if (job->fate == FATE_CANCELLED)
        simulation_expect(simulation, EVENT_CANCEL, job->end, ticket);
    if (job->eligible > simulation->now)
        simulation_expect(simulation, EVENT_ELIGIBLE, job->eligible, ticket);
    else
        join_queue(simulation, ticket);
    return job->eligible <= simulation->now;
}

static gboolean handle(Simulation *simulation, Event event)
{
    Ticket *ticket = &simulation->admission.tickets[event.subject];
    switch ((EventKind)event.kind) {
    case EVENT_END:
        if (ticket->phase != TICKET_RUNNING || ticket->running->run->end != event.time)
            return FALSE; /* its end has moved since */
        end_job(simulation, ticket);
        return TRUE;
    case EVENT_CANCEL:
        return leave_queue(simulation, ticket);
    case EVENT_ELIGIBLE:
        join_queue(simulation, ticket);
        return TRUE;
    }
    return FALSE;
}

static void advance(Simulation *simulation, gint64 time)
{
    Usage *busy = &simulation->schedule->busy;
    busy->cpu += (double)simulation->occupancy.busy_cpus * (double)(time - simulation->now);
    busy->gpu += (double)simulation->occupancy.busy_gpus * (double)(time - simulation->now);
    simulation->now = simulation->plan.timelines.now = time;
}

static void run_events(Simulation *simulation, gpointer policy_state, const GpusimSimulateOptions *options)
{
    g_autoptr(GpusimPass) pass = pass_new(simulation);
    Heap *events = &simulation->events;
    Ticket *next = simulation->admission.tickets;
    const Ticket *end = next + simulation->admission.ticket_count;

    for (guint64 instants = 0; next < end || events->count > 0; instants++) {
        gint64 arrival = next < end ? job_of(simulation, next)->submit : NEVER;
        advance(simulation, events->count > 0 ? MIN(arrival, events->items[0].time) : arrival);

        gboolean changed = FALSE;
        while (events->count > 0 && events->items[0].time == simulation->now)
            changed |= handle(simulation, heap_pop(events));
        for (; next < end && job_of(simulation, next)->submit == simulation->now; next++)
            changed |= submit(simulation, next);
        queue_sweep(&simulation->queue);
        if (changed && simulation->queue.first != NULL)
            pass_run(pass, policy_state);

        if (options->progress != NULL && instants % INSTANTS_PER_REPORT == 0)
            options->progress((double)(next - simulation->admission.tickets) /
                                  simulation->admission.ticket_count,
                              options->progress_data);
    }
}

static gboolean replay(Simulation *simulation, gpointer policy_state, const GpusimSimulateOptions *options,
                       GError **error)
{
    if (simulation->setup.order == ORDER_TRACE && !simulation->trace->has_priorities)
        return fail(error,
                    "order=trace needs a Priority column, which the trace does not have; try order=submit");
    if (!layout_init(&simulation->layout, simulation->cluster,
                     count_cpu_rows(simulation->cluster, simulation->trace), simulation->setup.jobs_per_gpu,
                     error))
        return FALSE;
    admit_jobs(&simulation->admission, &simulation->layout, simulation->schedule);
    occupancy_init(&simulation->occupancy, &simulation->layout);
    plan_init(&simulation->plan, &simulation->occupancy, simulation->admission.has_house_rules);
    queue_init(&simulation->queue);
    if (simulation->setup.jobs_per_gpu > 1)
        simulation->sharing = sharing_new(&simulation->layout);

    run_events(simulation, policy_state, options);
    add_caveats(simulation->schedule);

    sharing_free(simulation->sharing);
    heap_clear(&simulation->events);
    pool_clear(&simulation->running);
    queue_clear(&simulation->queue);
    plan_clear(&simulation->plan);
    occupancy_clear(&simulation->occupancy);
    admission_clear(&simulation->admission);
    layout_clear(&simulation->layout);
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

    setup_init(&simulation->setup, policy, policy_state, schedule->notes);
    gboolean ok = FALSE;
    if (simulation->setup.follow_record)
        ok = follow_record(schedule, error);
    else if (policy->kind.schedule == NULL)
        set_input_error(error, "policy %s has no schedule callback", policy->kind.name);
    else
        ok = replay(simulation, policy_state, &all_options, error);
    if (policy->kind.end != NULL)
        policy->kind.end(policy_state);
    return ok ? g_steal_pointer(&schedule) : NULL;
}
