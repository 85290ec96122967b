/* Starting and reserving jobs. */
#include "engine/hooks/faults.h"
#include "engine/hooks/hooks.h"
#include "engine/queue/arrivals.h"
#include "engine/running/sharing.h"

static gint32 count_cpus_short(const Simulation *simulation, const Shape *shape, gint64 until)
{
    Amount room[MAX_WIDTH];
    if (simulation->layout.node_count > 1 || timelines_restrict_any(&simulation->plan.timelines) ||
        !shape->simple)
        return 0;
    timeline_room(&simulation->plan.timelines, 0, simulation->now, until, room);
    return shape->cpus.node_min - room[FIRST_ROW];
}

gboolean pass_learn(GpusimPass *pass, const Batch *batch, gint64 length_s, RoomResult result, gint64 deadline)
{
    if (result == ROOM_FOUND)
        return FALSE;
    if (pass->confined != NULL)
        return TRUE; /* other nodes may do */
    gint64 now = pass->simulation->now;
    gint64 longest_s = -1;
    if (result == ROOM_RESERVED)
        longest_s =
            MAX(0, length_s == batch->limit_s ? MIN(deadline - now, length_s - 1) : batch->limit_s - 1);
    outlook_learn(&pass->outlook, batch, longest_s,
                  count_cpus_short(pass->simulation, batch->first->shape,
                                   now + (result == ROOM_RESERVED ? length_s : 0)));
    return TRUE;
}

/* Leaves the room in the plan's `found`, to be settled. */
static gboolean find_room(GpusimPass *pass, const Ticket *ticket)
{
    const Batch *batch = ticket->batch;
    Simulation *simulation = pass->simulation;
    Plan *plan = &simulation->plan;
    gint64 deadline = 0;
    for (gint64 length_s = batch->limit_s, stretched_s = 0;; length_s = stretched_s) {
        gint64 until = simulation->now + planned_length_s(length_s);
        RoomResult result = plan_find_room(plan, batch->first->shape, until, &deadline);
        if (pass_learn(pass, batch, length_s, result, deadline))
            return FALSE;
        if (simulation->setup.jobs_per_gpu == 1 || batch->first->shape->shards.count > 0 ||
            plan->reservation_count == 0)
            return TRUE;

        /* On shared GPUs it would run slower, and so would its neighbours. */
        stretched_s = sharing_stretch(simulation, ticket, &plan->found, batch->limit_s);
        if (stretched_s <= length_s && sharing_keeps_promises(simulation, ticket, &plan->found, until))
            return TRUE;
        plan_settle(plan, FALSE);
        if (stretched_s <= length_s)
            return FALSE;
    }
}

/* Limits on TRES go by what a job would really get, which only its placement shows. */
static const Check *check_placement(const Simulation *simulation, const Ticket *ticket)
{
    const Placement *found = &simulation->plan.found;
    JobSize size = size_of_totals(simulation->schedule, ticket->shape, &found->totals);
    return limits_check_start(&simulation->admission.limits, simulation_client(simulation, ticket), &size,
                              found->nodes, ticket->batch->asked_s, simulation->now);
}

/* Under a limit on distinct nodes, a job may still fit on those that are already counted. */
static gboolean find_room_on_counted_nodes(Simulation *simulation, const Ticket *ticket,
                                           const Counter *counter)
{
    Timelines *timelines = &simulation->plan.timelines;
    g_autofree Bitset *closed = bitset_new(simulation->layout.node_count);
    for (guint node = 0; node < simulation->layout.node_count; node++)
        if (counter->jobs_on_node[node] == 0 || bitset_has(timelines->closed, node))
            bitset_add(closed, node);

    Timelines usual = *timelines;
    gint64 deadline = 0;
    timelines->closed = closed;
    timelines->has_fences = TRUE;
    RoomResult result = plan_find_room(&simulation->plan, ticket->shape,
                                       simulation->now + planned_length_s(ticket->batch->limit_s), &deadline);
    timelines->closed = usual.closed;
    timelines->has_fences = usual.has_fences;
    return result == ROOM_FOUND;
}

gboolean pass_keeps_to_limits(GpusimPass *pass, const Ticket *ticket)
{
    Simulation *simulation = pass->simulation;
    const Check *check = simulation->admission.limits.any ? check_placement(simulation, ticket) : NULL;
    if (check == NULL)
        return TRUE;
    plan_settle(&simulation->plan, FALSE);
    if (check->counter != NULL && check->counter->jobs_on_node != NULL &&
        find_room_on_counted_nodes(simulation, ticket, check->counter) &&
        check_placement(simulation, ticket) == NULL)
        return TRUE;
    plan_settle(&simulation->plan, FALSE);
    if (pass->confined != NULL)
        return FALSE; /* other nodes may do */
    ticket->batch->broken_limit = check;
    ticket->batch->limited_in = pass->outlook.pass;
    return FALSE;
}

/* Whether the job may have blocked a queue, or have a reservation, in another of its partitions. */
static gboolean has_claim_elsewhere(const GpusimPass *pass, const Ticket *starting)
{
    for (const Ticket *ticket = first_ticket(pass->simulation, starting); ticket->job == starting->job;
         ticket++)
        if (ticket != starting && ticket->phase == TICKET_WAITING &&
            ticket->batch->claimed_in == pass->outlook.pass)
            return TRUE;
    return FALSE;
}

gboolean gpusim_pass_try_start(GpusimPass *pass, const GpusimJob *job)
{
    Simulation *simulation = pass->simulation;
    Ticket *ticket = (Ticket *)job;
    if (G_UNLIKELY(ticket == NULL || ticket->phase != TICKET_WAITING)) {
        faults_check_start(simulation, ticket);
        return FALSE;
    }
    if (outlook_is_hopeless(&pass->outlook, ticket->batch) || pass_is_held(pass, ticket->batch))
        return FALSE;
    if (ticket->is_component) {
        hopes_doubt(pass, NULL, simulation->now);
        return start_components(pass, ticket);
    }
    hooks_place(pass, ticket);
    gboolean fits = find_room(pass, ticket) && pass_keeps_to_limits(pass, ticket);
    hooks_place(pass, NULL);
    if (!fits)
        return FALSE;
    plan_settle(&simulation->plan, TRUE);
    if (has_claim_elsewhere(pass, ticket)) {
        simulation->changes |= GPUSIM_CHANGE_QUEUE;
        pass->open_lanes = 0;
    }
    start_job(simulation, ticket, ticket->batch->limit_s, &simulation->plan.found, simulation->now);
    hopes_doubt(pass, NULL, simulation->now);
    return TRUE;
}

gint64 gpusim_pass_reserve(GpusimPass *pass, const GpusimJob *job)
{
    if (job == NULL || job->phase != TICKET_WAITING || pass_is_held(pass, job->batch))
        return GPUSIM_NO_TIME;
    guint partition = job->shape->partition;
    const Placement *placement = NULL;
    gint64 start = plan_reserve(&pass->simulation->plan, job->shape, planned_length_s(job->batch->limit_s),
                                pass->lanes[partition].reservations == 0, &placement);
    if (start == NEVER)
        return GPUSIM_NO_TIME;
    job->batch->claimed_in = pass->outlook.pass;
    pass->first_promise = MIN(pass->first_promise, start);
    for (guint i = 0; i < pass->rivals[partition]->len; i++)
        pass->lanes[g_array_index(pass->rivals[partition], guint, i)].reservations++;
    for (Hope *hope = pass->hopes; hope < pass->hopes + pass->hope_count; hope++)
        for (guint i = 0; i < placement->count && hope->holds && start < hope->until; i++)
            hope->holds = !bitset_has(hope->nodes, placement->nodes[i]);
    return start;
}

guint gpusim_pass_count_reservations(const GpusimPass *pass, const GpusimJob *job)
{
    return pass->lanes[job->shape->partition].reservations;
}
