#include "engine/planner/timeline.h"

#include <string.h>

/* In the order of the step at which a reservation begins. Among the steps of one time, those that free come
 * first. */
#define BEGINNING (G_GUINT64_CONSTANT(1) << 32)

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
        .with_deadline = bitset_new(layout->node_count),
        .deadlines = g_new(gint64, layout->node_count),
        .has_clashes = has_clashes,
        .of_node = g_new(Timeline, layout->node_count),
        .levels = g_new0(Amount, (gsize)2 * layout->node_count * width),
        .reserved = bitset_new(layout->node_count),
    };
    node_log_init(&timelines->running_changed, layout->node_count);
    node_log_init(&timelines->reservations_changed, layout->node_count);
    for (guint node = 0; node < layout->node_count; node++) {
        Timeline *timeline = &timelines->of_node[node];
        Profile empty = {.width = width, .stride = (guint)(sizeof(Step) + width * sizeof(Amount))};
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
    g_free(timelines->with_deadline);
    g_free(timelines->deadlines);
    node_log_clear(&timelines->running_changed);
    node_log_clear(&timelines->reservations_changed);
}

static Profile *profile_for(Timelines *timelines, guint node, const Span *span)
{
    node_log_add(span->from == ALREADY ? &timelines->running_changed : &timelines->reservations_changed,
                 node);
    return span->from == ALREADY ? &timelines->of_node[node].running : &timelines->of_node[node].reservations;
}

void timeline_add(Timelines *timelines, guint node, const Span *span, const Amount *amounts)
{
    Profile *profile = profile_for(timelines, node, span);
    if (span->from != ALREADY) {
        profile_insert(profile, &(Step){span->from, BEGINNING | span->id, span->from, span->shape}, amounts,
                       TRUE);
        bitset_add(timelines->reserved, node);
    }
    profile_insert(profile, &(Step){span->until, span->id, span->from, span->shape}, amounts, FALSE);
}

void timeline_remove(Timelines *timelines, guint node, const Span *span, Amount *amounts)
{
    Profile *profile = profile_for(timelines, node, span);
    guint index = profile_locate(profile, span->until, span->id);
    amounts_copy(amounts, profile_step(profile, index)->change, profile->width);
    profile_delete(profile, index);
    if (span->from != ALREADY)
        profile_delete(profile, profile_locate(profile, span->from, BEGINNING | span->id));
}

void timelines_drop_reservations(Timelines *timelines)
{
    BITSET_FOREACH (node, timelines->reserved, timelines->layout->node_count) {
        Profile *reservations = &timelines->of_node[node].reservations;
        reservations->count = reservations->cursor = 0;
        amounts_subtract(reservations->level, reservations->level, reservations->width);
        bitset_remove(timelines->reserved, node);
        node_log_add(&timelines->reservations_changed, node);
    }
}

const Amount *timeline_held(const Timelines *timelines, guint node, const Span *span)
{
    const Profile *running = &timelines->of_node[node].running;
    return profile_step(running, profile_locate(running, span->until, span->id))->change;
}

void timelines_set_deadline(Timelines *timelines, const Bitset *nodes, gint64 time)
{
    timelines->has_deadlines = TRUE;
    for (guint word = 0, words = bitset_words(timelines->layout->node_count); word < words; word++) {
        if (time <= timelines->now) {
            timelines->closed[word] |= nodes[word];
            continue;
        }
        for (Bitset rest = nodes[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            gint64 before = bitset_has(timelines->with_deadline, node) ? timelines->deadlines[node] : NEVER;
            timelines->deadlines[node] = MIN(time, before);
            bitset_add(timelines->with_deadline, node);
        }
    }
}

void timelines_drop_deadlines(Timelines *timelines)
{
    for (guint word = 0; word < bitset_words(timelines->layout->node_count) && timelines->has_deadlines;
         word++)
        timelines->closed[word] = timelines->with_deadline[word] = 0;
    timelines->has_deadlines = FALSE;
}

static inline void level_at_cursors(const Timeline *timeline, Amount *level)
{
    amounts_copy(level, timeline->running.level, timeline->running.width);
    amounts_add(level, timeline->reservations.level, timeline->running.width);
}

gint64 timeline_room(const Timelines *timelines, guint node, gint64 from, gint64 until, Amount *room)
{
    Timeline *timeline = &timelines->of_node[node];
    Profile *reservations = &timeline->reservations;
    profile_seek(reservations, from);
    if (from > timelines->now) {
        profile_seek(&timeline->running, from);
        level_at_cursors(timeline, room);
    } else {
        amounts_copy(room, occupancy_free(timelines->occupancy, node), reservations->width);
    }

    gint64 last_reservation = ALREADY;
    while (reservations->cursor < reservations->count &&
           profile_step(reservations, reservations->cursor)->time < until) {
        const Step *step = profile_step(reservations, reservations->cursor);
        profile_forward(reservations);
        if (step->order < BEGINNING)
            continue;
        Amount level[MAX_WIDTH];
        profile_seek(&timeline->running, step->time);
        level_at_cursors(timeline, level);
        amounts_lower_to(room, level, reservations->width);
        last_reservation = step->time;
    }
    return last_reservation;
}

const Amount *timeline_left_at(const Timelines *timelines, guint node, gint64 time)
{
    Profile *running = &timelines->of_node[node].running;
    if (time <= timelines->now)
        return occupancy_free(timelines->occupancy, node);
    profile_seek(running, time);
    return running->level;
}

gint64 timeline_last_end(const Timelines *timelines, guint node, gint64 time)
{
    Profile *running = &timelines->of_node[node].running;
    profile_seek(running, time);
    return running->cursor > 0 ? profile_step(running, running->cursor - 1)->time : ALREADY;
}

static gboolean profile_admits(const Profile *profile, const Shape *shape, gint64 now, gint64 from,
                               gint64 until)
{
    for (guint index = 0; index < profile->count; index++) {
        const Step *step = profile_step(profile, index);
        if (step->order >= BEGINNING || step->from >= until || (step->time <= from && from > now))
            continue;
        if ((step->from <= from && shapes_clash(shape, step->shape)) ||
            (step->from >= from && shapes_clash(step->shape, shape)))
            return FALSE;
    }
    return TRUE;
}

/* The last end among the spans in that time which clash with the shape in a block of the topology. */
static gint64 last_clash_in(const Profile *profile, const Topology *topology, const Shape *shape,
                            gint64 until)
{
    for (guint index = profile->count; index-- > 0;) {
        const Step *step = profile_step(profile, index);
        if (step->order < BEGINNING && step->from < until &&
            (shape->exclusive_blocks == topology || step->shape->exclusive_blocks == topology))
            return step->time;
    }
    return ALREADY;
}

/* The topologies in which a job may have a block to itself. */
static inline guint count_topologies(const Timelines *timelines)
{
    return timelines->occupancy->has_exclusive_blocks ? timelines->layout->cluster->topologies->len : 0;
}

/* The node's base block, or an empty one. */
static const TopologyUnit *block_of(const Topology *topology, guint node)
{
    static const TopologyUnit none = {0};
    return topology->kind == TOPOLOGY_BLOCK && topology->leaf_of[node] >= 0
               ? topology_unit(topology, (guint)topology->leaf_of[node])
               : &none;
}

gint64 timeline_block_is_taken_until(const Timelines *timelines, guint node, const Shape *shape)
{
    gint64 last = ALREADY;
    for (guint i = 0; i < count_topologies(timelines); i++) {
        const Topology *topology = timelines->layout->cluster->topologies->pdata[i];
        const TopologyUnit *block = block_of(topology, node);
        FOREACH_NODE_OF_LEAF (other, block) {
            gint64 time = last_clash_in(&timelines->of_node[other].running, topology, shape, NEVER);
            last = time != ALREADY ? MAX(last, MAX(time, timelines->now + 1)) : last;
        }
    }
    return last;
}

/* Whether a reservation or a deadline in the node's base block keeps the shape off it. */
static gboolean block_is_reserved(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                                  gint64 until)
{
    for (guint i = 0; i < count_topologies(timelines); i++) {
        const Topology *topology = timelines->layout->cluster->topologies->pdata[i];
        const TopologyUnit *block = block_of(topology, node);
        FOREACH_NODE_OF_LEAF (other, block)
            if (last_clash_in(&timelines->of_node[other].reservations, topology, shape, until) > from ||
                (shape->exclusive_blocks == topology && from <= timelines->now &&
                 (bitset_has(timelines->closed, other) ||
                  (bitset_has(timelines->with_deadline, other) && timelines->deadlines[other] < until))))
                return TRUE;
    }
    return FALSE;
}

void timeline_heed_clashes(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                           gint64 until, Amount *room)
{
    const Timeline *timeline = &timelines->of_node[node];
    if (timelines->has_clashes &&
        !(profile_admits(&timeline->running, shape, timelines->now, from, until) &&
          profile_admits(&timeline->reservations, shape, timelines->now, from, until) &&
          timeline_block_is_taken_until(timelines, node, shape) <= from &&
          !block_is_reserved(timelines, node, shape, from, until)))
        take_all_cpus(timelines->layout, room);
}

gint64 timeline_heed_closures(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                              gint64 until, Amount *room)
{
    gint64 barrier = ALREADY;
    if (bitset_has(timelines->closed, node))
        barrier = timelines->now;
    else if (bitset_has(timelines->with_deadline, node) && timelines->deadlines[node] < until)
        barrier = timelines->deadlines[node];
    if (barrier != ALREADY)
        take_all_cpus(timelines->layout, room);
    const NodeCalendar *calendar = timelines->calendar;
    if (!calendar->any ||
        (shape->reservation == 0 && (!bitset_has(calendar->affected, node) ||
                                     (until <= calendar->first_reserved && bitset_has(calendar->up, node)))))
        return barrier;
    gint64 closure = node_calendar_apply(calendar, node, shape, from, until, room);
    return MAX(barrier, closure);
}

/* Running jobs only ever free more, so the search can set out from the cursor. */
static gint64 ready_without_reservations(const Timelines *timelines, guint node, const Shape *shape)
{
    Profile *running = &timelines->of_node[node].running;
    Offer offer;
    if (make_offer(timelines->layout, shape, node, occupancy_free(timelines->occupancy, node), &offer))
        return ALREADY;
    while (running->cursor > 0 && make_offer(timelines->layout, shape, node, running->level, &offer))
        profile_back(running);
    while (running->cursor < running->count) {
        profile_forward(running);
        if (make_offer(timelines->layout, shape, node, running->level, &offer))
            return profile_step(running, running->cursor - 1)->time;
    }
    return NEVER;
}

gint64 timeline_ready(const Timelines *timelines, guint node, const Shape *shape, gint64 duration_s)
{
    const Layout *layout = timelines->layout;
    const Profile *running = &timelines->of_node[node].running;
    const Profile *reservations = &timelines->of_node[node].reservations;
    if (reservations->count == 0 || duration_s == 0)
        return ready_without_reservations(timelines, node, shape);

    Amount level[MAX_WIDTH];
    Offer offer;
    amounts_copy(level, occupancy_free(timelines->occupancy, node), layout->width);
    gint64 since = make_offer(layout, shape, node, level, &offer) ? ALREADY : NEVER;
    for (guint ends = 0, index = 0; ends < running->count || index < reservations->count;) {
        gboolean is_end = index == reservations->count ||
                          (ends < running->count &&
                           profile_step(running, ends)->time <= profile_step(reservations, index)->time);
        const Step *step = is_end ? profile_step(running, ends++) : profile_step(reservations, index++);
        if (since != NEVER && step->time >= MAX(since, timelines->now + 1) + duration_s)
            break;
        amounts_add(level, step->change, layout->width);
        if ((step->order >= BEGINNING) == (since != NEVER))
            since = !make_offer(layout, shape, node, level, &offer) ? NEVER
                    : since != NEVER                                ? since
                                                                    : step->time;
    }
    return since;
}

static gint64 next_release(const Profile *profile, gint64 after)
{
    for (guint index = profile_locate(profile, after + 1, 0); index < profile->count; index++)
        if (profile_step(profile, index)->order < BEGINNING)
            return profile_step(profile, index)->time;
    return NEVER;
}

gint64 timeline_next_release(const Timelines *timelines, guint node, const Shape *shape, gint64 after)
{
    gint64 opening = node_calendar_next_opening(timelines->calendar, node, shape, after, timelines->now);
    gint64 end = next_release(&timelines->of_node[node].running, after);
    gint64 reservation_end = next_release(&timelines->of_node[node].reservations, after);
    for (guint i = 0; i < count_topologies(timelines); i++) {
        const Topology *topology = timelines->layout->cluster->topologies->pdata[i];
        const TopologyUnit *block = block_of(topology, node);
        FOREACH_NODE_OF_LEAF (other, block) {
            gint64 running = next_release(&timelines->of_node[other].running, after);
            gint64 reserved = next_release(&timelines->of_node[other].reservations, after);
            end = MIN(end, MIN(running, reserved));
        }
    }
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
