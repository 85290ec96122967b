/* Reserving room for jobs. The first reservation on a partition's nodes is deferred, if the policy does not
 * ask for its time, until a job could start in its zone. Often none can. */
#include "engine/passes/pass.h"

static gint64 reserve(GpusimPass *pass, const Shape *shape, gint64 length_s, gboolean is_head)
{
    const Placement *placement = NULL;
    gint64 start = plan_reserve(&pass->simulation->plan, shape, length_s, is_head, &placement);
    if (start == NEVER)
        return NEVER;
    pass->outlook.moment++;
    pass->outlook.zones[shape->zone].start = start;
    pass->first_promise = MIN(pass->first_promise, start);
    for (Hope *hope = pass->hopes; hope < pass->hopes + pass->hope_count; hope++)
        for (guint i = 0; i < placement->count && hope->holds && start < hope->until; i++)
            hope->holds = !bitset_has(hope->nodes, placement->nodes[i]);
    return start;
}

static void count_reservation(GpusimPass *pass, Batch *batch)
{
    const GArray *rivals = pass->rivals[batch->partition];
    batch->claimed_in = pass->outlook.pass;
    for (guint i = 0; i < rivals->len; i++)
        pass->lanes[g_array_index(rivals, guint, i)].reservations++;
}

void reserve_all_deferred(GpusimPass *pass)
{
    for (guint i = 0; i < pass->deferred_count; i++)
        reserve(pass, pass->deferred[i].shape, pass->deferred[i].length_s, TRUE);
    pass->deferred_count = 0;
}

gboolean reserve_deferred_for(GpusimPass *pass, Batch *batch)
{
    guint kept = 0;
    guint near = 0;
    for (guint i = 0; i < pass->deferred_count; i++)
        near += pass->deferred[i].shape->zone == batch->zone;
    if (near == 0)
        return TRUE;
    if (!pass_probe(pass, batch))
        return FALSE;
    for (guint i = 0; i < pass->deferred_count; i++) {
        Deferred deferred = pass->deferred[i];
        if (deferred.shape->zone == batch->zone)
            reserve(pass, deferred.shape, deferred.length_s, TRUE);
        else
            pass->deferred[kept++] = deferred;
    }
    pass->deferred_count = kept;
    return TRUE;
}

static gboolean competes(const GpusimPass *pass, const Ticket *ticket)
{
    return ticket != NULL && ticket->phase == TICKET_WAITING && !pass_is_held(pass, ticket->batch);
}

gint64 gpusim_pass_reserve(GpusimPass *pass, const GpusimJob *job)
{
    if (!competes(pass, job))
        return GPUSIM_NO_TIME;
    reserve_all_deferred(pass);
    outlook_claim(&pass->outlook, job->shape, 0, 0, FALSE);
    gint64 start = reserve(pass, job->shape, planned_length_s(job->batch->limit_s),
                           gpusim_pass_count_reservations(pass, job) == 0);
    if (start == NEVER)
        return GPUSIM_NO_TIME;
    count_reservation(pass, job->batch);
    return start;
}

/* Only a reservation that cannot fail may be counted before it is made. */
static gboolean can_defer(const GpusimPass *pass, const Ticket *ticket)
{
    const Simulation *simulation = pass->simulation;
    return !simulation->closures.any && !setup_has_timers(&simulation->setup) &&
           !simulation->setup.preempts && !simulation->plan.timelines.has_fences &&
           !simulation->layout.is_plain && gpusim_pass_count_reservations(pass, ticket) == 0;
}

static void defer(GpusimPass *pass, const Ticket *ticket)
{
    const Simulation *simulation = pass->simulation;
    Deferred deferred = {ticket->shape, planned_length_s(ticket->batch->limit_s)};
    gboolean may_recur = shape_is_regular(ticket->shape) && !simulation->queue.keeps_apart;
    gint64 start =
        outlook_claim(&pass->outlook, deferred.shape, deferred.length_s, simulation->now, may_recur);
    pass->first_promise = MIN(pass->first_promise, start);
    pass->deferred[pass->deferred_count++] = deferred;
    count_reservation(pass, ticket->batch);
}

gboolean gpusim_pass_keep_room(GpusimPass *pass, const GpusimJob *job)
{
    if (!competes(pass, job))
        return TRUE;
    if (can_defer(pass, job)) {
        defer(pass, job);
        return TRUE;
    }
    if (!gpusim_pass_can_start_more(pass))
        return FALSE;
    gpusim_pass_reserve(pass, job);
    return TRUE;
}

guint gpusim_pass_count_reservations(const GpusimPass *pass, const GpusimJob *job)
{
    return pass->lanes[job->shape->partition].reservations;
}
