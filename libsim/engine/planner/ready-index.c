#include "engine/planner/ready-index.h"

#include "base/words.h"
#include "engine/resources/topology.h"

enum {
    LEAST_LOOK_AHEAD_S = 600,
    MOST_SORTED_BY_INSERTION = 24,
    MOST_ANSWERS = 256,
    MOST_NODES_KEPT = 1 << 21, /* in all answers together */
};

struct ReadyIndex {
    const Timelines *timelines;
    ReadyNodes answers[MOST_ANSWERS];
    guint answer_count;
    guint32 *changed;
    ReadyNode *leaving, *entering;
};

ReadyIndex *ready_index_new(const Timelines *timelines)
{
    guint nodes = timelines->layout->node_count;
    ReadyIndex *index = g_new0(ReadyIndex, 1);
    index->timelines = timelines;
    index->answer_count = CLAMP(MOST_NODES_KEPT / nodes, 4, MOST_ANSWERS);
    index->changed = g_new(guint32, nodes + 1);
    index->leaving = g_new(ReadyNode, nodes + 1);
    index->entering = g_new(ReadyNode, nodes + 1);
    return index;
}

void ready_index_free(ReadyIndex *index)
{
    for (ReadyNodes *ready = index->answers; ready < index->answers + MOST_ANSWERS; ready++) {
        g_free(ready->time_of);
        g_free(ready->order);
        g_free(ready->set);
    }
    g_free(index->changed);
    g_free(index->leaving);
    g_free(index->entering);
    g_free(index);
}

static int compare_ready(const void *a, const void *b)
{
    const ReadyNode *x = a;
    const ReadyNode *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->node, y->node);
}

/* There are mostly very few, for which the calls of qsort() cost more than the sorting. */
static void sort(ReadyNode *nodes, guint count)
{
    if (count > MOST_SORTED_BY_INSERTION)
        qsort(nodes, count, sizeof *nodes, compare_ready);
    for (guint i = 1; i < count; i++) {
        ReadyNode next = nodes[i];
        guint to = i;
        for (; to > 0 && compare_ready(&next, &nodes[to - 1]) < 0; to--)
            nodes[to] = nodes[to - 1];
        nodes[to] = next;
    }
}

/* The first position in [first, end) that does not go before `wanted`. It has no branch to mispredict. */
static guint locate(const ReadyNodes *ready, guint first, guint end, ReadyNode wanted)
{
    gsize low = first;
    for (gsize span = end - first; span > 0; span /= 2) {
        const ReadyNode *other = &ready->order[low + span / 2];
        gsize is_before =
            (other->time < wanted.time) | ((other->time == wanted.time) & (other->node < wanted.node));
        low += -is_before & (span - span / 2);
    }
    return (guint)low;
}

/* These two sort the given nodes, and then move each of the others once at most. */
static void take_out(ReadyNodes *ready, ReadyNode *nodes, guint count)
{
    sort(nodes, count);
    ReadyNode *to = ready->order + locate(ready, 0, ready->count, nodes[0]);
    for (guint i = 0, from = (guint)(to - ready->order) + 1; i < count; i++) {
        guint end = i + 1 < count ? locate(ready, from, ready->count, nodes[i + 1]) : ready->count;
        memmove(to, ready->order + from, (end - from) * sizeof *to);
        to += end - from;
        from = end + 1;
        ready->set_count -= nodes[i].time <= ready->set_time;
        bitset_remove(ready->set, nodes[i].node);
    }
    ready->count -= count;
}

static void put_in(ReadyNodes *ready, ReadyNode *nodes, guint count)
{
    sort(nodes, count);
    for (guint i = count, end = ready->count; i-- > 0;) {
        guint from = locate(ready, 0, end, nodes[i]);
        memmove(ready->order + from + i + 1, ready->order + from, (end - from) * sizeof *nodes);
        ready->order[from + i] = nodes[i];
        end = from;
        if (nodes[i].time <= ready->set_time) {
            ready->set_count++;
            bitset_add(ready->set, nodes[i].node);
        }
    }
    ready->count += count;
}

/* Orders the nodes that are ready by a time, and half as far again, so that this is seldom needed. Returns
 * when the first of the others is ready. */
static gint64 order_further(ReadyNodes *ready, gint64 time)
{
    gint64 ahead_s =
        time > ready->timelines->now && time < NEVER / 2 ? (time - ready->timelines->now) / 2 : 0;
    gint64 until = time < NEVER / 2 ? time + ahead_s + LEAST_LOOK_AHEAD_S : NEVER;
    gint64 next = NEVER;
    guint count = 0;
    BITSET_FOREACH (node, ready->shape->nodes, 64 * ready->shape->end_word) {
        gint64 own = ready->time_of[node];
        ready->order[ready->count + count] = (ReadyNode){own, node};
        count += (own > ready->ordered_until) & (own <= until);
        next = own > until ? MIN(next, own) : next;
    }
    sort(ready->order + ready->count, count);
    ready->count += count;
    ready->ordered_until = until;
    return next;
}

static void start_anew(const Timelines *timelines, ReadyNodes *ready, const Shape *shape, gint64 duration_s)
{
    guint nodes = timelines->layout->node_count;
    g_free(ready->set);
    *ready = (ReadyNodes){
        .timelines = timelines,
        .shape = shape,
        .duration_s = duration_s,
        .time_of = g_renew(gint64, ready->time_of, nodes),
        .order = g_renew(ReadyNode, ready->order, nodes + 1),
        .ordered_until = ALREADY,
        .set_time = ALREADY,
        .set = bitset_new(nodes),
    };
    BITSET_FOREACH (node, shape->nodes, nodes) {
        ready->time_of[node] = timeline_ready(timelines, node, shape, duration_s);
        ready->order[ready->count] = (ReadyNode){ALREADY, node};
        ready->count += ready->time_of[node] == ALREADY;
    }
    ready_nodes_by(ready, ALREADY);
}

static void catch_up(ReadyIndex *index, ReadyNodes *ready, const NodeLog *log, guint64 seen)
{
    guint changed = seen < log->count ? node_log_list(log, seen, ready->shape->nodes, index->changed) : 0;
    guint leaving = 0;
    guint entering = 0;
    for (const guint32 *node = index->changed; node < index->changed + changed; node++) {
        gint64 old = ready->time_of[*node];
        gint64 time = ready->time_of[*node] =
            timeline_ready(ready->timelines, *node, ready->shape, ready->duration_s);
        index->leaving[leaving] = (ReadyNode){old, *node};
        index->entering[entering] = (ReadyNode){time, *node};
        leaving += (time != old) & (old <= ready->ordered_until);
        entering += (time != old) & (time <= ready->ordered_until);
    }
    if (leaving > 0)
        take_out(ready, index->leaving, leaving);
    put_in(ready, index->entering, entering);
}

ReadyNodes *ready_index_get(ReadyIndex *index, const Shape *shape, gint64 duration_s)
{
    const Timelines *timelines = index->timelines;
    guint slot = shape->index + (guint)((guint64)duration_s * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15) >> 40);
    ReadyNodes *ready = &index->answers[slot % index->answer_count];
    if (ready->shape != shape || ready->duration_s != duration_s) {
        start_anew(timelines, ready, shape, duration_s);
    } else {
        catch_up(index, ready, &timelines->running_changed, ready->running_seen);
        if (duration_s > 0)
            catch_up(index, ready, &timelines->reservations_changed, ready->reservations_seen);
    }
    ready->running_seen = timelines->running_changed.count;
    ready->reservations_seen = timelines->reservations_changed.count;
    return ready;
}

const Bitset *ready_nodes_by(ReadyNodes *ready, gint64 time)
{
    if (time > ready->ordered_until)
        order_further(ready, time);
    const ReadyNode *order = ready->order;
    guint count = ready->set_count;
    for (; count < ready->count && order[count].time <= time; count++)
        bitset_add(ready->set, order[count].node);
    for (; count > 0 && order[count - 1].time > time; count--)
        bitset_remove(ready->set, order[count - 1].node);
    ready->set_count = count;
    ready->set_time = time;
    return ready->set;
}

gint64 ready_nodes_time_for(ReadyNodes *ready, const Bitset *among, gint64 latest, guint *skipped)
{
    gint32 needed = ready->shape->nodes_needed;
    g_auto(BlockCount) blocks = {0};
    if (ready->shape->confined && ready->shape->topology->kind == TOPOLOGY_BLOCK)
        block_count_init(&blocks, ready->shape);
    gint64 next = ready->timelines->now;
    for (guint i = *skipped;; next = order_further(ready, MAX(next, ready->ordered_until + 1))) {
        for (; i < ready->count && ready->order[i].time <= latest; i++) {
            *skipped = needed == ready->shape->nodes_needed ? i : *skipped;
            gboolean counts = bitset_has(among, ready->order[i].node);
            needed -= counts;
            if (G_LIKELY(blocks.counts == NULL) ? needed == 0
                                                : counts && block_count_add(&blocks, ready->order[i].node))
                return ready->order[i].time;
        }
        if (ready->ordered_until >= latest || next > latest)
            return NEVER;
    }
}
