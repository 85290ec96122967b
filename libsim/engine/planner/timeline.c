#include "engine/planner/timeline.h"

#include <string.h>

/* At one time, releases come before takings. */
#define TAKING (G_GUINT64_CONSTANT(1) << 32)

void timelines_init(Timelines *timelines, const Occupancy *occupancy, const NodeCalendar *calendar,
                    gboolean has_clashes)
{
    const Layout *layout = occupancy->layout;
    guint width = layout->width;
    *timelines = (Timelines){
        .layout = layout,
        .occupancy = occupancy,
        .calendar = calendar,
        .closed = bitset_new(layout->node_count),
        .fenced = bitset_new(layout->node_count),
        .fences = g_new(gint64, layout->node_count),
        .has_clashes = has_clashes,
        .of_node = g_new(Timeline, layout->node_count),
        .levels = g_new0(Amount, (gsize)2 * layout->node_count * width),
        .reserved = bitset_new(layout->node_count),
    };
    node_log_init(&timelines->running_changed, layout->node_count);
    node_log_init(&timelines->reservations_changed, layout->node_count);
    for (guint node = 0; node < layout->node_count; node++) {
        Timeline *timeline = &timelines->of_node[node];
        Track empty = {.width = width, .stride = (guint)(sizeof(Step) + width * sizeof(Amount))};
        *timeline = (Timeline){empty, empty};
        timeline->running.level = timelines->levels + (gsize)2 * node * width;
        timeline->reservations.level = timeline->running.level + width;
        amounts_copy(timeline->running.level, layout_capacity(layout, node), width);
    }
}

void timelines_clear(Timelines *timelines)
{
    for (guint node = 0; node < timelines->layout->node_count; node++) {
        g_free(timelines->of_node[node].running.block);
        g_free(timelines->of_node[node].reservations.block);
    }
    g_free(timelines->of_node);
    g_free(timelines->levels);
    g_free(timelines->reserved);
    g_free(timelines->closed);
    g_free(timelines->fenced);
    g_free(timelines->fences);
    node_log_clear(&timelines->running_changed);
    node_log_clear(&timelines->reservations_changed);
}

static Track *track_for(Timelines *timelines, guint node, const Span *span)
{
    node_log_add(span->from == ALREADY ? &timelines->running_changed : &timelines->reservations_changed,
                 node);
    return span->from == ALREADY ? &timelines->of_node[node].running : &timelines->of_node[node].reservations;
}

void timeline_add(Timelines *timelines, guint node, const Span *span, const Amount *amounts)
{
    Track *track = track_for(timelines, node, span);
    if (span->from != ALREADY) {
        track_insert(track, &(Step){span->from, TAKING | span->id, span->from, span->shape}, amounts, TRUE);
        bitset_add(timelines->reserved, node);
    }
    track_insert(track, &(Step){span->until, span->id, span->from, span->shape}, amounts, FALSE);
}

void timeline_remove(Timelines *timelines, guint node, const Span *span, Amount *amounts)
{
    Track *track = track_for(timelines, node, span);
    guint index = track_locate(track, span->until, span->id);
    amounts_copy(amounts, track_step(track, index)->change, track->width);
    track_delete(track, index);
    if (span->from != ALREADY)
        track_delete(track, track_locate(track, span->from, TAKING | span->id));
}

void timelines_drop_reservations(Timelines *timelines)
{
    BITSET_FOREACH (node, timelines->reserved, timelines->layout->node_count) {
        Track *reservations = &timelines->of_node[node].reservations;
        reservations->count = reservations->mark = 0;
        amounts_subtract(reservations->level, reservations->level, reservations->width);
        bitset_remove(timelines->reserved, node);
        node_log_add(&timelines->reservations_changed, node);
    }
}

const Amount *timeline_held(const Timelines *timelines, guint node, const Span *span)
{
    const Track *running = &timelines->of_node[node].running;
    return track_step(running, track_locate(running, span->until, span->id))->change;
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
    amounts_add(level, timeline->reservations.level, timeline->running.width);
}

gint64 timeline_room(const Timelines *timelines, guint node, gint64 from, gint64 until, Amount *room)
{
    Timeline *timeline = &timelines->of_node[node];
    Track *reservations = &timeline->reservations;
    track_seek(reservations, from);
    if (from > timelines->now) {
        track_seek(&timeline->running, from);
        level_at_marks(timeline, room);
    } else {
        amounts_copy(room, occupancy_free(timelines->occupancy, node), reservations->width);
    }

    gint64 last_reservation = ALREADY;
    while (reservations->mark < reservations->count &&
           track_step(reservations, reservations->mark)->time < until) {
        const Step *step = track_step(reservations, reservations->mark);
        track_forward(reservations);
        if (step->order < TAKING)
            continue;
        Amount level[MAX_WIDTH];
        track_seek(&timeline->running, step->time);
        level_at_marks(timeline, level);
        amounts_lower_to(room, level, reservations->width);
        last_reservation = step->time;
    }
    return last_reservation;
}

const Amount *timeline_left_at(const Timelines *timelines, guint node, gint64 time)
{
    Track *running = &timelines->of_node[node].running;
    if (time <= timelines->now)
        return occupancy_free(timelines->occupancy, node);
    track_seek(running, time);
    return running->level;
}

gint64 timeline_last_end(const Timelines *timelines, guint node, gint64 time)
{
    Track *running = &timelines->of_node[node].running;
    track_seek(running, time);
    return running->mark > 0 ? track_step(running, running->mark - 1)->time : ALREADY;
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

void timeline_heed_clashes(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                           gint64 until, Amount *room)
{
    const Timeline *timeline = &timelines->of_node[node];
    if (timelines->has_clashes &&
        !(track_admits(&timeline->running, shape, timelines->now, from, until) &&
          track_admits(&timeline->reservations, shape, timelines->now, from, until)))
        take_all_cpus(timelines->layout, room);
}

gint64 timeline_heed_closures(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                              gint64 until, Amount *room)
{
    gint64 barrier = ALREADY;
    if (bitset_has(timelines->closed, node))
        barrier = timelines->now;
    else if (bitset_has(timelines->fenced, node) && timelines->fences[node] < until)
        barrier = timelines->fences[node];
    if (barrier != ALREADY)
        take_all_cpus(timelines->layout, room);
    if (!timelines->calendar->any ||
        (!bitset_has(timelines->calendar->affected, node) && shape->reservation == 0))
        return barrier;
    gint64 closure = node_calendar_apply(timelines->calendar, node, shape, from, until, room);
    return MAX(barrier, closure);
}

/* Running jobs only ever free more, so the search can set out from the mark. */
static gint64 ready_without_reservations(const Timelines *timelines, guint node, const Shape *shape)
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
    const Track *reservations = &timelines->of_node[node].reservations;
    if (reservations->count == 0 || duration_s == 0)
        return ready_without_reservations(timelines, node, shape);

    Amount level[MAX_WIDTH];
    Offer offer;
    amounts_copy(level, occupancy_free(timelines->occupancy, node), layout->width);
    gint64 since = make_offer(layout, shape, node, level, &offer) ? ALREADY : NEVER;
    for (guint ends = 0, index = 0; ends < running->count || index < reservations->count;) {
        gboolean is_end = index == reservations->count ||
                          (ends < running->count &&
                           track_step(running, ends)->time <= track_step(reservations, index)->time);
        const Step *step = is_end ? track_step(running, ends++) : track_step(reservations, index++);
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
    gint64 opening = node_calendar_next_opening(timelines->calendar, node, shape, after, timelines->now);
    gint64 end = next_release(&timelines->of_node[node].running, after);
    gint64 reservation_end = next_release(&timelines->of_node[node].reservations, after);
    return MIN(opening, MIN(end, reservation_end));
}

gboolean timeline_allows_stay(const Timelines *timelines, guint node, const Span *span, gint64 until)
{
    if (!timeline_is_reserved(timelines, node, until))
        return TRUE;
    const Amount *held = timeline_held(timelines, node, span);
    Amount room[MAX_WIDTH];
    timeline_room(timelines, node, MAX(span->until, timelines->now + 1), until, room);
    for (guint i = 0; i < timelines->layout->width; i++)
        if (room[i] < held[i])
            return FALSE;
    return TRUE;
}
