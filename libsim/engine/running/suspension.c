/* Suspension: a job lends its cores to another and stands still. It keeps its memory and its GPUs. */
#include "engine/running/clearing.h"
#include "engine/running/preemption.h"
#include "engine/running/sharing.h"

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

/* A job that is suspended already gives up the cores that were being kept for it. */
static void suspend(Simulation *simulation, Running *running)
{
    guint width = simulation->layout.width;
    if (running->lent == NULL) {
        running->lent = g_new0(Amount, (gsize)running->run->nodes * width);
        running->suspended_at = simulation->now;
        g_ptr_array_add(simulation->suspended, running);
    }
    Amount *lent = running->lent;
    FOREACH_SITE (site, simulation->schedule, running->run) {
        Amount cpus[MAX_WIDTH];
        amounts_held(simulation, running, site->node, TRUE, cpus);
        change_share(simulation, running, site->node, cpus, 1);
        amounts_add(lent, cpus, width);
        lent += width;
    }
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
            if (runs_on(simulation, victim, offer->node))
                suspend(simulation, victim);
        }
    plan_fill_placement(plan, ticket->shape, simulation->now, simulation->now + 1, 0, &plan->found);
    start_job(simulation, ticket, ticket->batch->limit_s, &plan->found, simulation->now);
    resume_jobs(simulation);
}

/* Takes back those of its cores that are free, so that only a job that may suspend it can have them. Returns
 * whether it has them all. */
static gboolean reclaim(Simulation *simulation, Running *running)
{
    gboolean has_all = TRUE;
    Amount *lent = running->lent;
    FOREACH_SITE (site, simulation->schedule, running->run) {
        Amount cpus[MAX_WIDTH];
        for (guint i = 0; i < simulation->layout.width; i++, lent++) {
            cpus[i] = MIN(*lent, occupancy_free(&simulation->occupancy, site->node)[i]);
            *lent -= cpus[i];
            has_all &= *lent == 0;
        }
        change_share(simulation, running, site->node, cpus, -1);
    }
    return has_all;
}

/* Time spent suspended counts neither as work nor against the limit. */
static void resume(Simulation *simulation, Running *running)
{
    gint64 stood_s = simulation->now - running->suspended_at;
    running->since += stood_s;
    g_clear_pointer(&running->lent, g_free);
    move_hold(simulation, running, running->hold.until + stood_s);
    expect_end(simulation, running,
               MAX(simulation->now, MIN(running->run->end + stood_s, running->deadline)));
    if (simulation->sharing != NULL)
        sharing_retime(simulation, running);
}

void resume_jobs(Simulation *simulation)
{
    /* The last to be suspended outranks those that it had suspended in its time. */
    for (guint i = simulation->suspended->len; i-- > 0;)
        if (reclaim(simulation, g_ptr_array_index(simulation->suspended, i)))
            resume(simulation, g_ptr_array_remove_index(simulation->suspended, i));
}
