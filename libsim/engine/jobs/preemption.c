#include "engine/jobs/preemption.h"

#include "base/words.h"
#include "engine/jobs/clearing.h"
#include "engine/jobs/lifecycle.h"
#include "engine/jobs/suspension.h"

enum {
    SEARCH_ROUNDS = 3
};

static const Partition *partition_of(const Replay *replay, const QueueEntry *entry)
{
    return &replay->cluster->partitions[entry->shape->partition];
}

static gboolean goes_by_qos(const Replay *replay)
{
    return replay->cluster->preemption.type == PREEMPT_BY_QOS;
}

/* The mode is the victim's. */
static PreemptMode mode_of(const Replay *replay, const QueueEntry *victim)
{
    const Qos *qos = replay_client(replay, victim)->qos;
    PreemptMode mode = !goes_by_qos(replay) ? partition_of(replay, victim)->preempt_mode
                       : qos != NULL        ? qos->preempt_mode
                                            : PREEMPT_INHERIT;
    return mode != PREEMPT_INHERIT ? mode : replay->cluster->preemption.mode;
}

static gint64 standing_of(const Replay *replay, const QueueEntry *entry)
{
    const Qos *qos = replay_client(replay, entry)->qos;
    return !goes_by_qos(replay) ? partition_of(replay, entry)->tier : qos != NULL ? qos->priority : 0;
}

static gint64 exempt_time_s(const Replay *replay, const QueueEntry *victim)
{
    const GpusimCluster *cluster = replay->cluster;
    int own_qos = partition_of(replay, victim)->own_qos;
    const Qos *of_partition = own_qos >= 0 ? &g_array_index(cluster->accounting.qos, Qos, own_qos) : NULL;
    const Qos *of_job = replay_client(replay, victim)->qos;
    gboolean swap = of_job != NULL && (of_job->flags & QOS_OVER_PART_QOS);
    const Qos *levels[] = {swap ? of_job : of_partition, swap ? of_partition : of_job};
    for (gsize i = 0; i < G_N_ELEMENTS(levels); i++)
        if (levels[i] != NULL && levels[i]->preempt_exempt_s >= 0)
            return levels[i]->preempt_exempt_s;
    return cluster->preemption.exempt_s;
}

static gboolean outranks(const Replay *replay, const QueueEntry *entry, const RunningJob *victim)
{
    const Qos *own = replay_client(replay, entry)->qos;
    const Qos *other = replay_client(replay, victim->entry)->qos;
    return goes_by_qos(replay) ? own != NULL && other != NULL && own != other &&
                                     word_index(own->preempts, ',', other->name) >= 0
                               : standing_of(replay, entry) > standing_of(replay, victim->entry);
}

static gboolean may_preempt(const Replay *replay, const QueueEntry *entry, const RunningJob *victim)
{
    if (victim->is_booting || !outranks(replay, entry, victim))
        return FALSE;
    PreemptMode mode = mode_of(replay, victim->entry);
    if (mode == PREEMPT_SUSPEND)
        return victim->lent != NULL || victim->run->end > replay->now;
    return mode != PREEMPT_OFF && replay->now - victim->run->start >= exempt_time_s(replay, victim->entry);
}

static gboolean may_preempt_anyone(const Replay *replay, const QueueEntry *entry)
{
    const GpusimCluster *cluster = replay->cluster;
    const Qos *qos = replay_client(replay, entry)->qos;
    if (goes_by_qos(replay))
        return qos != NULL && *qos->preempts != '\0';
    for (const Partition *other = cluster->partitions; other < cluster->partitions + cluster->partition_count;
         other++)
        if (other->tier < partition_of(replay, entry)->tier &&
            bitset_overlaps(other->nodes, entry->shape->nodes, cluster->node_count))
            return TRUE;
    return FALSE;
}

gboolean outranks_a_running_job(Replay *replay, const QueueEntry *entry)
{
    guint number = 0;
    if (!may_preempt_anyone(replay, entry))
        return FALSE;
    for (const RunningJob *running;
         (running = next_running_job(replay, entry->shape->nodes, &number)) != NULL;)
        if (outranks(replay, entry, running))
            return TRUE;
    return FALSE;
}

/* Those already told to go, then the lowest, the narrowest and the oldest. */
static int compare_victims(gconstpointer a, gconstpointer b, gpointer data)
{
    const Replay *replay = data;
    const RunningJob *x = *(RunningJob *const *)a;
    const RunningJob *y = *(RunningJob *const *)b;
    int order = COMPARE(y->preempted != 0, x->preempted != 0);
    if (order == 0 && replay->cluster->preemption.youngest_first)
        order = COMPARE(y->run->start, x->run->start);
    if (order == 0)
        order = COMPARE(standing_of(replay, x->entry), standing_of(replay, y->entry));
    if (order == 0)
        order = COMPARE(x->run->nodes, y->run->nodes);
    return order != 0 ? order : COMPARE(x->entry, y->entry);
}

static int compare_overlaps(gconstpointer a, gconstpointer b, gpointer clearing)
{
    return COMPARE(count_chosen_nodes(clearing, *(RunningJob *const *)b),
                   count_chosen_nodes(clearing, *(RunningJob *const *)a));
}

static void evict(Replay *replay, RunningJob *victim)
{
    const Qos *qos = replay_client(replay, victim->entry)->qos;
    gint64 grace_s = !goes_by_qos(replay) ? partition_of(replay, victim->entry)->grace_s
                     : qos != NULL        ? qos->grace_s
                                          : 0;
    if (victim->preempted != 0 || victim->run->end <= replay->now + grace_s)
        return;
    victim->preempted = mode_of(replay, victim->entry);
    victim->lag_s = 0;
    expect_end(replay, victim, replay->now + grace_s);
}

/* Whether its limits would let the job start on the nodes that were chosen, once they are cleared. */
static gboolean is_worth_preempting(const Replay *replay, const QueueEntry *entry, const Offers *chosen)
{
    g_autofree guint32 *nodes = g_new(guint32, chosen->count);
    Totals totals = {0};
    for (guint i = 0; i < chosen->count; i++) {
        Amount taken[MAX_WIDTH];
        nodes[i] = chosen->items[i].node;
        take_offer(replay->layout, entry->shape, &chosen->items[i], layout_capacity(replay->layout, nodes[i]),
                   NULL, taken, &totals);
    }
    JobSize size = size_of_totals(replay->schedule, entry->shape, &totals);
    return limits_check_start(&replay->admission->limits, replay_client(replay, entry), &size, nodes,
                              entry->batch->limit_s, replay->now) == NULL;
}

/* The job that tipped the balance goes first in the next round, then those on the nodes that were chosen. */
static gboolean evict_for(Replay *replay, const QueueEntry *entry, GPtrArray *victims, Clearing *clearing)
{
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
    if (!is_worth_preempting(replay, entry, &clearing->chosen))
        return FALSE;
    for (int i = 0; i < count; i++)
        if (count_chosen_nodes(clearing, g_ptr_array_index(victims, i)) > 0)
            evict(replay, g_ptr_array_index(victims, i));
    return TRUE;
}

static gboolean start_by_suspending(Replay *replay, const QueueEntry *entry, const GPtrArray *victims,
                                    Clearing *clearing, gint32 lag_s)
{
    if (clear_until_fits(clearing, victims, TRUE) <= 0 ||
        !is_worth_preempting(replay, entry, &clearing->chosen))
        return FALSE;
    suspend_for(replay, entry->shape, &clearing->chosen, victims);
    start_waiting_job(replay, entry, planner_place(replay->planner, entry->shape, &clearing->chosen), lag_s);
    resume_jobs(replay);
    return TRUE;
}

gboolean preempt_for(Replay *replay, const QueueEntry *entry, gint32 lag_s)
{
    if (!may_preempt_anyone(replay, entry))
        return FALSE;
    g_autoptr(GPtrArray) to_evict = g_ptr_array_new();
    g_autoptr(GPtrArray) to_suspend = g_ptr_array_new();
    guint number = 0;
    for (RunningJob *running; (running = next_running_job(replay, entry->shape->nodes, &number)) != NULL;)
        if (may_preempt(replay, entry, running))
            g_ptr_array_add(mode_of(replay, running->entry) == PREEMPT_SUSPEND ? to_suspend : to_evict,
                            running);
    g_ptr_array_sort_with_data(to_evict, compare_victims, replay);
    g_ptr_array_sort_with_data(to_suspend, compare_victims, replay);

    g_autoptr(Clearing) clearing =
        clearing_new(replay, entry->shape, replay->now + MAX(1, entry->batch->planned_s));
    return (to_suspend->len > 0 && start_by_suspending(replay, entry, to_suspend, clearing, lag_s)) ||
           (to_evict->len > 0 && evict_for(replay, entry, to_evict, clearing));
}
