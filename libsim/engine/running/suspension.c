/* Suspension: a job lends its cores to another and stands still. It keeps its memory and its GPUs. */
#include "engine/running/clearing.h"
#include "engine/running/preemption.h"

/* Hands CPUs back to a node with a sign of 1, and takes them again with -1. */
static void change_share(Simulation *simulation, const Running *running, guint node, const Amount *cpus,
                         gint32 sign)
{
    Amount amounts[MAX_WIDTH];
    timeline_remove(&simulation->plan.timelines, node, &running->hold, amounts);
    (sign > 0 ? amounts_subtract : amounts_add)(amounts, cpus, simulation->layout.width);
    timeline_add(&simulation->plan.timelines, node, &running->hold, amounts);
    occupancy_change(&simulation->occupancy, node, cpus, sign);
}

static void suspend(Simulation *simulation, Running *running)
{
    guint width = simulation->layout.width;
    Amount *lent = running->lent = g_new(Amount, (gsize)running->run->nodes * width);
    FOREACH_SITE (site, simulation->schedule, running->run) {
        amounts_held(simulation, running, site->node, TRUE, lent);
        change_share(simulation, running, site->node, lent, 1);
        lent += width;
    }
    running->since = simulation->now;
    g_ptr_array_add(simulation->suspended, running);
}

static gboolean has_room_for(const Simulation *simulation, const Shape *shape, const Offer *wanted)
{
    Offer offer;
    return make_offer(&simulation->layout, shape, wanted->node,
                      occupancy_free(&simulation->occupancy, wanted->node), &offer) &&
           offer.cpus >= wanted->cpus && offer.gpus >= wanted->gpus;
}

static gboolean runs_on(const Simulation *simulation, const Running *running, guint node)
{
    FOREACH_SITE (site, simulation->schedule, running->run)
        if (site->node == node)
            return TRUE;
    return FALSE;
}

void start_by_suspending(Simulation *simulation, Ticket *ticket, const GPtrArray *victims)
{
    Plan *plan = &simulation->plan;
    for (const Offer *offer = plan->chosen.items; offer < plan->chosen.items + plan->chosen.count; offer++)
        for (guint i = victims->len; i-- > 0 && !has_room_for(simulation, ticket->shape, offer);) {
            Running *victim = g_ptr_array_index(victims, i);
            if (victim->lent == NULL && runs_on(simulation, victim, offer->node))
                suspend(simulation, victim);
        }
    plan_fill_placement(plan, ticket->shape, simulation->now, simulation->now + 1, 0, &plan->found);
    start_job(simulation, ticket, ticket->batch->limit_s, &plan->found, simulation->now);
}

static gboolean can_resume(const Simulation *simulation, const Running *running)
{
    const Amount *lent = running->lent;
    FOREACH_SITE (site, simulation->schedule, running->run)
        for (guint i = 0; i < simulation->layout.width; i++)
            if (occupancy_free(&simulation->occupancy, site->node)[i] < *lent++)
                return FALSE;
    return TRUE;
}

/* Time spent suspended counts neither as work nor against the limit. */
static void resume(Simulation *simulation, Running *running)
{
    gint64 stood_s = simulation->now - running->since;
    const Amount *lent = running->lent;
    FOREACH_SITE (site, simulation->schedule, running->run) {
        change_share(simulation, running, site->node, lent, -1);
        lent += simulation->layout.width;
    }
    g_clear_pointer(&running->lent, g_free);
    move_hold(simulation, running, running->hold.until + stood_s);
    running->run->end = MAX(simulation->now, MIN(running->run->end + stood_s, running->deadline));
    simulation_expect(simulation, EVENT_END, running->run->end, running->ticket);
}

void resume_jobs(Simulation *simulation)
{
    /* The last to be suspended outranks those that it had suspended in its time. */
    for (guint i = simulation->suspended->len; i-- > 0;)
        if (can_resume(simulation, g_ptr_array_index(simulation->suspended, i)))
            resume(simulation, g_ptr_array_remove_index(simulation->suspended, i));
}
