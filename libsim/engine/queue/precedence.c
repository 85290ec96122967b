/* Under preempt/qos, Slurm puts a job before any that it may preempt, and compares all other pairs by tier
 * and priority. That is no order in general. Here a job keeps its usual place unless a job that may preempt
 * it waits behind that place, and then follows the last such job. */
#include "engine/queue/merge.h"

static const Member *place_of(const Member *member)
{
    return member->barrier != NULL ? &member->barrier->place : member;
}

static guint depth_of(const Member *member)
{
    return member->barrier != NULL ? member->barrier->depth : 0;
}

gboolean goes_before_with_barriers(const Member *a, const Member *b)
{
    if (outranks(place_of(a), place_of(b)))
        return TRUE;
    if (outranks(place_of(b), place_of(a)))
        return FALSE;
    return depth_of(a) != depth_of(b) ? depth_of(a) < depth_of(b) : outranks(a, b);
}

static const Barrier *barrier_for(const Barrier *barriers, const Member *member)
{
    const Barrier *barrier = &barriers[member->terms.qos];
    return barrier->depth > 0 && outranks(member, &barrier->place) ? barrier : NULL;
}

void precedence_place(const Queue *queue, Member *member)
{
    member->barrier = barrier_for(queue->barriers, member);
}

/* Sets each QOS's place in `last` to a copy of its last member. Others keep a `waiting` of 0. */
static void find_last_members(Queue *queue, Member *last)
{
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        const MergeHeap *heads = &((const QueueClass *)queue->classes_in_use->pdata[c])->heads;
        for (guint i = 0; i < heads->count; i++) {
            const Member *member = score(queue, subqueue_last(heads->items[i]->subqueue));
            if (last[member->terms.qos].batch.waiting == 0 || outranks(&last[member->terms.qos], member))
                last[member->terms.qos] = *member;
        }
    }
}

/* Returns whether that has moved the barrier. */
static gboolean keep_behind(Barrier *barrier, const Member *preemptor)
{
    Barrier behind = {*place_of(preemptor), depth_of(preemptor) + 1};
    /* A batch's `first` moves on as its jobs start, and must not pass the barrier in the middle of a walk. */
    behind.place.batch.first = behind.place.batch.end - 1;
    behind.place.lead = 0;
    gboolean moves = barrier->depth == 0 || outranks(&barrier->place, &behind.place) ||
                     (!outranks(&behind.place, &barrier->place) && behind.depth > barrier->depth);
    if (moves)
        *barrier = behind;
    return moves;
}

gboolean precedence_update(Queue *queue)
{
    const GArray *pairs = priority_get_qos_pairs(queue->priority);
    g_autofree Member *last = g_new0(Member, queue->barrier_count);
    g_autofree Barrier *barriers = g_new0(Barrier, queue->barrier_count);
    find_last_members(queue, last);
    for (gboolean moved = TRUE; moved;) { /* it ends because no QOS preempts itself, however indirectly */
        moved = FALSE;
        for (const QosPair *pair = (QosPair *)pairs->data; pair < (QosPair *)pairs->data + pairs->len;
             pair++) {
            Member *preemptor = &last[pair->preemptor];
            preemptor->barrier = barrier_for(barriers, preemptor);
            if (preemptor->batch.waiting > 0 && last[pair->victim].batch.waiting > 0)
                moved |= keep_behind(&barriers[pair->victim], preemptor);
        }
    }

    gboolean changed = FALSE;
    for (guint qos = 0; qos < queue->barrier_count; qos++) {
        Barrier *old = &queue->barriers[qos];
        changed |= old->depth != barriers[qos].depth || outranks(&old->place, &barriers[qos].place) ||
                   outranks(&barriers[qos].place, &old->place);
        *old = barriers[qos];
    }
    return changed;
}
