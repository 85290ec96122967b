/* Starting jobs. */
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

/* Takes note of a failure to find room. Returns whether it was one. */
static gboolean learn(GpusimPass *pass, const Batch *batch, RoomResult result, gint64 deadline)
{
    if (result == ROOM_FOUND)
        return FALSE;
    if (pass->confined != NULL)
        return TRUE; /* other nodes may do */
    gint64 now = pass->simulation->now;
    gboolean is_reserved = result == ROOM_RESERVED;
    if (is_reserved &&
        (!shape_is_regular(batch->first->shape) || timelines_restrict_any(&pass->simulation->plan.timelines)))
        outlook_forget_head(&pass->outlook, batch->zone);
    outlook_learn(
        &pass->outlook, batch, is_reserved ? MAX(0, MIN(deadline - now, batch->limit_s - 1)) : -1,
        count_cpus_short(pass->simulation, batch->first->shape, now + (is_reserved ? batch->limit_s : 0)));
    return TRUE;
}

gboolean pass_probe(GpusimPass *pass, const Batch *batch)
{
    gint64 deadline = 0;
    RoomResult result = plan_probe_room(&pass->simulation->plan, batch->first->shape,
                                        pass->simulation->now + planned_length_s(batch->limit_s), &deadline);
    return !learn(pass, batch, result, deadline);
}

/* Leaves the room in the plan's `found`, to be settled. */
static gboolean find_room(GpusimPass *pass, const Ticket *ticket)
{
    Batch *batch = ticket->batch;
    Simulation *simulation = pass->simulation;
    Plan *plan = &simulation->plan;
    gint64 deadline = 0;
    for (gint64 length_s = batch->limit_s, stretched_s = 0;; length_s = stretched_s) {
        gint64 until = simulation->now + planned_length_s(length_s);
        RoomResult result = plan_find_room(plan, batch->first->shape, until, &deadline);
        if (stretched_s == 0 && learn(pass, batch, result, deadline))
            return FALSE;
        if (result != ROOM_FOUND)
            break;
        if (simulation->setup.jobs_per_gpu == 1 || batch->first->shape->shards.count > 0 ||
            plan->reservation_count == 0 ||
            !(plan_promises_near(plan, ticket->shape) || timelines_restrict_any(&plan->timelines)))
            return TRUE;

        /* On shared GPUs it would run slower, and so would its neighbours. */
        stretched_s = sharing_stretch(simulation, ticket, &plan->found, batch->limit_s);
        if (stretched_s <= length_s && sharing_keeps_promises(simulation, ticket, &plan->found, until))
            return TRUE;
        plan_settle(plan, FALSE);
        if (stretched_s <= length_s)
            break;
    }

    /* That proves little: once another job has started, this one may get other neighbours. */
    if (pass->confined == NULL && sharing_treats_all_alike(simulation->sharing))
        batch->missed_at = pass->outlook.moment;
    return FALSE;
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
    hopes_reset(pass); /* its fellows drop out, so the pass will get further than they allowed for */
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

static void note_start(GpusimPass *pass, const Shape *shape)
{
    const Simulation *simulation = pass->simulation;
    if (!plan_promises_near(&simulation->plan, shape) || !shape_is_regular(shape) ||
        simulation->sharing != NULL)
        outlook_forget_head(&pass->outlook, shape->zone); /* it may have been put off */
    pass->outlook.moment++;
    pass->would_replan |= simulation->plan.reservation_count > 0 && simulation->layout.node_count > 1;
    hopes_doubt(pass, NULL, simulation->now);
}

gboolean gpusim_pass_try_start(GpusimPass *pass, const GpusimJob *job)
{
    Simulation *simulation = pass->simulation;
    Ticket *ticket = (Ticket *)job;
    if (G_UNLIKELY(ticket == NULL || ticket->phase != TICKET_WAITING)) {
        faults_check_start(simulation, ticket);
        return FALSE;
    }
    if (outlook_would_fail(&pass->outlook, ticket->batch) || pass_is_held(pass, ticket->batch))
        return FALSE;
    if (pass->deferred_count > 0 && !reserve_deferred_for(pass, ticket->batch))
        return FALSE;
    if (ticket->is_component) {
        if (!pass_probe(pass, ticket->batch))
            return FALSE; /* its turn in one partition does not let it start in another */
        reserve_all_deferred(pass);
        note_start(pass, ticket->shape);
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
    note_start(pass, ticket->shape);
    return TRUE;
}
