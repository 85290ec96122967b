#include "engine/jobs/suspension.h"

#include "engine/jobs/sharing.h"
#include "engine/jobs/state.h"

/* Hands CPUs back to a node with a sign of 1, and takes them again with -1. */
static void change_share(Replay *replay, const RunningJob *running, guint node, const Amount *cpus,
                         gint32 sign)
{
    Amount amounts[MAX_WIDTH];
    planner_remove_span(replay->planner, node, &running->span, amounts);
    (sign > 0 ? amounts_subtract : amounts_add)(amounts, cpus, replay->layout->width);
    planner_add_span(replay->planner, node, &running->span, amounts);
    occupancy_change(replay->occupancy, node, cpus, sign);
}

/* A job that is suspended already gives up the cores that were being kept for it. */
static void suspend(Replay *replay, RunningJob *running)
{
    guint width = replay->layout->width;
    if (running->lent == NULL) {
        running->lent = g_new0(Amount, (gsize)running->run->nodes * width);
        running->suspended_at = replay->now;
        g_ptr_array_add(replay->jobs->suspended, running);
    }
    Amount *lent = running->lent;
    FOREACH_SITE (site, replay->schedule, running->run) {
        Amount cpus[MAX_WIDTH];
        amounts_held(replay, running, site->node, TRUE, cpus);
        change_share(replay, running, site->node, cpus, 1);
        amounts_add(lent, cpus, width);
        lent += width;
    }
}

static gboolean has_room_for(const Replay *replay, const Shape *shape, const Offer *wanted)
{
    Offer offer;
    return make_offer(replay->layout, shape, wanted->node, occupancy_free(replay->occupancy, wanted->node),
                      &offer) &&
           offer.cpus >= wanted->cpus && offer.gpus >= wanted->gpus;
}

static gboolean runs_on(const Replay *replay, const RunningJob *running, guint node)
{
    FOREACH_SITE (site, replay->schedule, running->run)
        if (site->node == node)
            return TRUE;
    return FALSE;
}

void suspend_for(Replay *replay, const Shape *shape, const Offers *chosen, const GPtrArray *victims)
{
    for (const Offer *offer = chosen->items; offer < chosen->items + chosen->count; offer++)
        for (guint i = victims->len; i-- > 0 && !has_room_for(replay, shape, offer);) {
            RunningJob *victim = g_ptr_array_index(victims, i);
            if (runs_on(replay, victim, offer->node))
                suspend(replay, victim);
        }
}

/* Takes back those of its cores that are free, so that only a job that may suspend it can have them. Returns
 * whether it has them all. */
static gboolean reclaim(Replay *replay, RunningJob *running)
{
    gboolean has_all = TRUE;
    Amount *lent = running->lent;
    FOREACH_SITE (site, replay->schedule, running->run) {
        Amount cpus[MAX_WIDTH];
        for (guint i = 0; i < replay->layout->width; i++, lent++) {
            cpus[i] = MIN(*lent, occupancy_free(replay->occupancy, site->node)[i]);
            *lent -= cpus[i];
            has_all &= *lent == 0;
        }
        change_share(replay, running, site->node, cpus, -1);
    }
    return has_all;
}

/* Time spent suspended counts neither as work nor against the limit. */
static void resume(Replay *replay, RunningJob *running)
{
    gint64 stood_s = replay->now - running->suspended_at;
    running->since += stood_s;
    g_clear_pointer(&running->lent, g_free);
    move_span(replay, running, running->span.until + stood_s);
    expect_end(replay, running, MAX(replay->now, MIN(running->run->end + stood_s, running->deadline)));
    if (replay->jobs->sharing != NULL)
        sharing_retime(replay, running);
}

void forget_suspension(Replay *replay, RunningJob *running)
{
    running->since += replay->now - running->suspended_at;
    g_clear_pointer(&running->lent, g_free);
    g_ptr_array_remove(replay->jobs->suspended, running);
}

void resume_jobs(Replay *replay)
{
    /* The last to be suspended outranks those that it had suspended in its time. */
    for (guint i = replay->jobs->suspended->len; i-- > 0;)
        if (reclaim(replay, g_ptr_array_index(replay->jobs->suspended, i)))
            resume(replay, g_ptr_array_remove_index(replay->jobs->suspended, i));
}
