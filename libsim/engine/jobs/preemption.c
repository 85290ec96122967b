#include "engine/jobs/preemption.h"

#include "base/words.h"
#include "engine/jobs/checkpoints.h"
#include "engine/jobs/clearing.h"
#include "engine/jobs/lifecycle.h"
#include "engine/jobs/requeue.h"
#include "engine/jobs/state.h"
#include "engine/jobs/suspension.h"
#include "engine/jobs/victims.h"

enum {
    SEARCH_ROUNDS = 3
};

/* The lowest, the narrowest and the oldest go first. */
static int compare_victims(gconstpointer a, gconstpointer b, gpointer data)
{
    const Replay *replay = data;
    const RunningJob *x = *(RunningJob *const *)a;
    const RunningJob *y = *(RunningJob *const *)b;
    int order = replay->cluster->preemption.youngest_first ? COMPARE(y->run->start, x->run->start) : 0;
    if (order == 0)
        order = COMPARE(preemption_rank(replay, x->entry), preemption_rank(replay, y->entry));
    if (order == 0)
        order = COMPARE(x->run->nodes, y->run->nodes);
    return order != 0 ? order : COMPARE(x->entry, y->entry);
}

static int compare_overlaps(gconstpointer a, gconstpointer b, gpointer clearing)
{
    return COMPARE(count_chosen_nodes(clearing, *(RunningJob *const *)b),
                   count_chosen_nodes(clearing, *(RunningJob *const *)a));
}

static gint64 grace_time_s(const Replay *replay, const QueueEntry *victim)
{
    const Qos *qos = replay_client(replay, victim)->qos;
    if (replay->cluster->preemption.type != PREEMPT_BY_QOS)
        return replay->cluster->partitions[victim->shape->partition].grace_s;
    return qos != NULL ? qos->grace_s : 0;
}

/* A job that saves its work when it is stopped gets the time for that. */
static gint64 time_to_leave_s(const Replay *replay, const RunningJob *victim)
{
    gint64 grace_s = grace_time_s(replay, victim->entry);
    gint64 save_s = checkpoints_time_to_save_s(replay, victim);
    if (save_s <= grace_s || preemption_mode(replay, victim->entry) != PREEMPT_REQUEUE ||
        !slurm_would_requeue(replay, victim->entry))
        return grace_s;
    warn_as(replay->schedule->warnings, GPUSIM_KIND_MISLEADING,
            "Preempted jobs take %" G_GINT64_FORMAT
            " s to save their work, which is longer than their GraceTime. "
            "The replay waits for them, as Slurm would only with GraceTime=%" G_GINT64_FORMAT ".",
            save_s, save_s);
    return save_s;
}

/* A job whose grace time is over ends at the next check of time limits, or when it is chosen again. */
static void evict(Replay *replay, RunningJob *victim, Bitset *cleared)
{
    if (victim->grace_end == 0) {
        victim->grace_end = replay->now + time_to_leave_s(replay, victim);
        victim->unplanned_s = 0;
        move_span(replay, victim, MIN(victim->span.until, victim->grace_end));
    }
    gint64 end = MAX(replay->now, victim->grace_end);
    if (end > replay->now && setup_has_timers(replay->setup))
        end = next_job_check(replay, end);
    if (victim->run->end <= end)
        return;
    victim->preempted = preemption_mode(replay, victim->entry);
    victim->lag_s = 0;
    expect_end(replay, victim, end);
    FOREACH_SITE (site, replay->schedule, victim->run)
        if (end == replay->now)
            bitset_add(cleared, site->node);
}

/* The job that tipped the balance goes first in the next round, then those on the nodes that were chosen. */
static gboolean evict_for(Replay *replay, const QueueEntry *entry, GPtrArray *victims, Clearing *clearing,
                          Bitset *cleared)
{
    clear_all(clearing, victims);
    if (!clearing_fits(clearing))
        return FALSE;
    g_ptr_array_sort_with_data(victims, compare_victims, replay);
    int count = 0;
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        if (count > 1) {
            gpointer last = victims->pdata[count - 1];
            g_qsort_with_data(victims->pdata, count - 1, sizeof(gpointer), compare_overlaps, clearing);
            g_ptr_array_remove_index(victims, (guint)count - 1);
            g_ptr_array_insert(victims, 0, last);
        }
        if ((count = clear_until_fits(clearing, victims, FALSE)) <= 0)
            return FALSE;
    }
    if (!clearing_keeps_limits(clearing, entry))
        return FALSE;
    victims_set_aside(replay, NULL);
    for (int i = 0; i < count; i++)
        if (count_chosen_nodes(clearing, g_ptr_array_index(victims, i)) > 0)
            evict(replay, g_ptr_array_index(victims, i), cleared);
    return TRUE;
}

/* With what is free there now. NULL if the policy refuses that. */
static const Placement *place_on_chosen(Replay *replay, Clearing *clearing)
{
    if (!search_is_steered(&clearing->search))
        return planner_place(replay->planner, clearing->search.shape, &clearing->chosen);
    return planner_steer(replay->planner, &clearing->search, replay->occupancy->free, &clearing->chosen,
                         &clearing->offers, &clearing->steered)
               ? &clearing->steered
               : NULL;
}

static gboolean start_by_suspending(Replay *replay, const QueueEntry *entry, GPtrArray *victims,
                                    Clearing *clearing, gint32 lag_s)
{
    g_ptr_array_sort_with_data(victims, compare_victims, replay);
    if (clear_until_fits(clearing, victims, TRUE) <= 0 || !clearing_keeps_limits(clearing, entry))
        return FALSE;
    suspend_for(replay, entry->shape, &clearing->chosen, victims);
    const Placement *placement = place_on_chosen(replay, clearing);
    if (placement != NULL)
        start_waiting_job(replay, entry, placement, lag_s);
    resume_jobs(replay);
    return placement != NULL;
}

/* After an eviction, slurmctld gives the victims so long to go before the job evicts any more. */
static gboolean is_backing_off(const Replay *replay, const QueueEntry *entry)
{
    gint64 end = 0;
    cow_array_read(&replay->jobs->back_off_ends, entry->job, 1, &end);
    return setup_has_timers(replay->setup) && end != 0 && replay->now < end;
}

gboolean preempt_for(Replay *replay, const QueueEntry *entry, const Search *search, gint32 lag_s,
                     Bitset *cleared)
{
    g_autoptr(GPtrArray) to_evict = g_ptr_array_new();
    g_autoptr(GPtrArray) to_suspend = g_ptr_array_new();
    victims_list(replay, entry, TRUE, to_suspend);
    if (!is_backing_off(replay, entry))
        victims_list(replay, entry, FALSE, to_evict);
    if (to_suspend->len + to_evict->len == 0)
        return FALSE;

    g_autoptr(Clearing) clearing = clearing_new(replay, entry->shape, search->until);
    clearing->search.limit_ends = search->limit_ends;
    clearing->search.ranking = search->ranking;
    if (to_suspend->len > 0 && start_by_suspending(replay, entry, to_suspend, clearing, lag_s))
        return TRUE;
    if (to_evict->len == 0 || !evict_for(replay, entry, to_evict, clearing, cleared))
        return FALSE;
    cow_array_write(&replay->jobs->back_off_ends, entry->job, 1,
                    &(gint64){replay->now + replay->cluster->preemption.back_off_s});
    return TRUE;
}
