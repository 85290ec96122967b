#include "engine/plan/timeline.h"

#include <string.h>

/* At one time, releases come before takings. */
#define TAKING (G_GUINT64_CONSTANT(1) << 32)

void timelines_init(Timelines *timelines, const Occupancy *occupancy, const Closures *closures,
                    gboolean has_house_rules)
{
    const Layout *layout = occupancy->layout;
    guint width = layout->width;
    *timelines = (Timelines){
        .layout = layout,
        .occupancy = occupancy,
        .closures = closures,
        .closed = bitset_new(layout->node_count),
        .fenced = bitset_new(layout->node_count),
        .fences = g_new(gint64, layout->node_count),
        .has_house_rules = has_house_rules,
        .of_node = g_new(Timeline, layout->node_count),
        .levels = g_new0(Amount, (gsize)2 * layout->node_count * width),
        .promised = bitset_new(layout->node_count),
    };
    node_log_init(&timelines->running_changed, layout->node_count);
    node_log_init(&timelines->promises_changed, layout->node_count);
    for (guint node = 0; node < layout->node_count; node++) {
        Timeline *timeline = &timelines->of_node[node];
        Track empty = {.width = width, .stride = (guint)(sizeof(Step) + width * sizeof(Amount))};
        *timeline = (Timeline){empty, empty};
        timeline->running.level = timelines->levels + (gsize)2 * node * width;
        timeline->promises.level = timeline->running.level + width;
        amounts_copy(timeline->running.level, layout_capacity(layout, node), width);
    }
}

void timelines_clear(Timelines *timelines)
{
    for (guint node = 0; node < timelines->layout->node_count; node++) {
        g_free(timelines->of_node[node].running.block);
        g_free(timelines->of_node[node].promises.block);
    }
    g_free(timelines->of_node);
    g_free(timelines->levels);
    g_free(timelines->promised);
    g_free(timelines->closed);
    g_free(timelines->fenced);
    g_free(timelines->fences);
    node_log_clear(&timelines->running_changed);
    node_log_clear(&timelines->promises_changed);
}

static Track *track_for(Timelines *timelines, guint node, const Hold *hold)
{
    node_log_add(hold->from == ALREADY ? &timelines->running_changed : &timelines->promises_changed, node);
    return hold->from == ALREADY ? &timelines->of_node[node].running : &timelines->of_node[node].promises;
}

void timeline_add(Timelines *timelines, guint node, const Hold *hold, const Amount *amounts)
{
    Track *track = track_for(timelines, node, hold);
    if (hold->from != ALREADY) {
        track_insert(track, &(Step){hold->from, TAKING | hold->id, hold->from, hold->shape}, amounts, TRUE);
        bitset_add(timelines->promised, node);
    }
    track_insert(track, &(Step){hold->until, hold->id, hold->from, hold->shape}, amounts, FALSE);
}

void timeline_remove(Timelines *timelines, guint node, const Hold *hold, Amount *amounts)
{
    Track *track = track_for(timelines, node, hold);
    guint index = track_locate(track, hold->until, hold->id);
    amounts_copy(amounts, track_step(track, index)->change, track->width);
    track_delete(track, index);
    if (hold->from != ALREADY)
        track_delete(track, track_locate(track, hold->from, TAKING | hold->id));
}

void timelines_drop_promises(Timelines *timelines)
{
    BITSET_FOREACH (node, timelines->promised, timelines->layout->node_count) {
        Track *promises = &timelines->of_node[node].promises;
        promises->count = promises->mark = 0;
        amounts_subtract(promises->level, promises->level, promises->width);
        bitset_remove(timelines->promised, node);
        node_log_add(&timelines->promises_changed, node);
    }
}

const Amount *timeline_held(const Timelines *timelines, guint node, const Hold *hold)
{
    const Track *running = &timelines->of_node[node].running;
    return track_step(running, track_locate(running, hold->until, hold->id))->change;
}

void timelines_fence(Timelines *timelines, const Bitset *nodes, gint64 time)
{
    timelines->has_fences = TRUE;
    for (guint word = 0, words = bitset_words(timelines->layout->node_count); word < words; word++) {
        if (time <= timelines->now) {
            timelines->closed[word] |= nodes[word];
            continue;
        }
        for (Bitset rest = nodes[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            gint64 before = bitset_has(timelines->fenced, node) ? timelines->fences[node] : NEVER;
            timelines->fences[node] = MIN(time, before);
            bitset_add(timelines->fenced, node);
        }
    }
}

void timelines_drop_fences(Timelines *timelines)
{
    for (guint word = 0; word < bitset_words(timelines->layout->node_count) && timelines->has_fences; word++)
        timelines->closed[word] = timelines->fenced[word] = 0;
    timelines->has_fences = FALSE;
}

static inline void level_at_marks(const Timeline *timeline, Amount *level)
{
    amounts_copy(level, timeline->running.level, timeline->running.width);
    amounts_add(level, timeline->promises.level, timeline->running.width);
}

gint64 timeline_room(const Timelines *timelines, guint node, gint64 from, gint64 until, Amount *room)
{
    Timeline *timeline = &timelines->of_node[node];
    Track *promises = &timeline->promises;
    track_seek(promises, from);
    if (from > timelines->now) {
        track_seek(&timeline->running, from);
        level_at_marks(timeline, room);
    } else {
        amounts_copy(room, occupancy_free(timelines->occupancy, node), promises->width);
    }

    gint64 last_promise = ALREADY;
    while (promises->mark < promises->count && track_step(promises, promises->mark)->time < until) {
        const Step *step = track_step(promises, promises->mark);
        track_forward(promises);
        if (step->order < TAKING)
            continue;
        Amount level[MAX_WIDTH];
        track_seek(&timeline->running, step->time);
        level_at_marks(timeline, level);
        amounts_lower_to(room, level, promises->width);
        last_promise = step->time;
    }
    return last_promise;
}

Period timeline_left_at(const Timelines *timelines, guint node, gint64 time, Amount *room)
{
    Track *running = &timelines->of_node[node].running;
    track_seek(running, time);
    amounts_copy(room, running->level, running->width);
    return (Period){running->mark > 0 ? track_step(running, running->mark - 1)->time : ALREADY,
                    running->mark < running->count ? track_step(running, running->mark)->time : NEVER};
}

static gboolean track_admits(const Track *track, const Shape *shape, gint64 now, gint64 from, gint64 until)
{
    for (guint index = 0; index < track->count; index++) {
        const Step *step = track_step(track, index);
        if (step->order >= TAKING || step->from >= until || (step->time <= from && from > now))
            continue;
        if ((step->from <= from && shapes_clash(shape, step->shape)) ||
            (step->from >= from && shapes_clash(step->shape, shape)))
            return FALSE;
    }
    return TRUE;
}

gint64 timeline_restrict(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                         gint64 until, Amount *room)
{
    const Timeline *timeline = &timelines->of_node[node];
    gint64 barrier = ALREADY;
    if (bitset_has(timelines->closed, node))
        barrier = timelines->now;
    else if (bitset_has(timelines->fenced, node) && timelines->fences[node] < until)
        barrier = timelines->fences[node];

    if (barrier != ALREADY || (timelines->has_house_rules &&
                               !(track_admits(&timeline->running, shape, timelines->now, from, until) &&
                                 track_admits(&timeline->promises, shape, timelines->now, from, until))))
        memset(room + FIRST_ROW, 0, timelines->layout->rows * sizeof *room);
    if (!timelines->closures->any ||
        (!bitset_has(timelines->closures->affected, node) && shape->reservation == 0))
        return barrier;
    gint64 closure = closures_apply(timelines->closures, node, shape, from, until, room);
    return MAX(barrier, closure);
}

/* Running jobs only ever free more, so the search can set out from the mark. */
static gint64 ready_without_promises(const Timelines *timelines, guint node, const Shape *shape)
{
    Track *running = &timelines->of_node[node].running;
    Offer offer;
    if (make_offer(timelines->layout, shape, node, occupancy_free(timelines->occupancy, node), &offer))
        return ALREADY;
    while (running->mark > 0 && make_offer(timelines->layout, shape, node, running->level, &offer))
        track_back(running);
    while (running->mark < running->count) {
        track_forward(running);
        if (make_offer(timelines->layout, shape, node, running->level, &offer))
            return track_step(running, running->mark - 1)->time;
    }
    return NEVER;
}

gint64 timeline_ready(const Timelines *timelines, guint node, const Shape *shape, gint64 duration_s)
{
    const Layout *layout = timelines->layout;
    const Track *running = &timelines->of_node[node].running;
    const Track *promises = &timelines->of_node[node].promises;
    if (promises->count == 0)
        return ready_without_promises(timelines, node, shape);

    Amount level[MAX_WIDTH];
    Offer offer;
    amounts_copy(level, occupancy_free(timelines->occupancy, node), layout->width);
    gint64 since = make_offer(layout, shape, node, level, &offer) ? ALREADY : NEVER;
    for (guint ends = 0, index = 0; ends < running->count || index < promises->count;) {
        gboolean is_end =
            index == promises->count ||
            (ends < running->count && track_step(running, ends)->time <= track_step(promises, index)->time);
        const Step *step = is_end ? track_step(running, ends++) : track_step(promises, index++);
        if (since != NEVER && step->time >= MAX(since, timelines->now + 1) + duration_s)
            break;
        amounts_add(level, step->change, layout->width);
        if ((step->order >= TAKING) == (since != NEVER))
            since = !make_offer(layout, shape, node, level, &offer) ? NEVER
                    : since != NEVER                                ? since
                                                                    : step->time;
    }
    return since;
}

static gint64 next_release(const Track *track, gint64 after)
{
    for (guint index = track_locate(track, after + 1, 0); index < track->count; index++)
        if (track_step(track, index)->order < TAKING)
            return track_step(track, index)->time;
    return NEVER;
}

gint64 timeline_next_release(const Timelines *timelines, guint node, const Shape *shape, gint64 after)
{
    gint64 opening = closures_next_opening(timelines->closures, node, shape, after, timelines->now);
    gint64 end = next_release(&timelines->of_node[node].running, after);
    gint64 promise_end = next_release(&timelines->of_node[node].promises, after);
    return MIN(opening, MIN(end, promise_end));
}

gboolean timeline_allows_stay(const Timelines *timelines, guint node, const Hold *hold, gint64 until)
{
    if (!timeline_is_promised(timelines, node, until))
        return TRUE;
    const Amount *held = timeline_held(timelines, node, hold);
    Amount room[MAX_WIDTH];
    timeline_room(timelines, node, MAX(hold->until, timelines->now + 1), until, room);
    for (guint i = 0; i < timelines->layout->width; i++)
        if (room[i] < held[i])
            return FALSE;
    return TRUE;
}
