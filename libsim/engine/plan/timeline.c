#include "engine/plan/timeline.h"

#include <string.h>

/* A change in what is free. Each hold has a release; a promise has a taking too. */
typedef struct {
    gint64 time;
    gint64 from; /* of its hold */
    const Shape *shape;
    guint32 id;
    guint32 is_taking;
    Amount change[];
} Step;

static inline Step *step_at(const Timelines *timelines, const Timeline *timeline, guint index)
{
    return (Step *)(timeline->steps + index * timelines->stride);
}

void timelines_init(Timelines *timelines, const Occupancy *occupancy, gboolean has_house_rules)
{
    const Layout *layout = occupancy->layout;
    *timelines = (Timelines){
        .layout = layout,
        .occupancy = occupancy,
        .has_house_rules = has_house_rules,
        .stride = sizeof(Step) + (layout->width + layout->width % 2) * sizeof(Amount),
        .of_node = g_new0(Timeline, layout->node_count),
        .promised_nodes = g_array_new(FALSE, FALSE, sizeof(guint)),
    };
    for (guint node = 0; node < layout->node_count; node++)
        timelines->of_node[node].first_promise = NEVER;
}

void timelines_clear(Timelines *timelines)
{
    for (guint node = 0; node < timelines->layout->node_count; node++)
        g_free(timelines->of_node[node].steps);
    g_free(timelines->of_node);
    g_array_unref(timelines->promised_nodes);
}

/* The index of the first step that is not before the given one. */
static guint locate(const Timelines *timelines, const Timeline *timeline, gint64 time, guint32 is_taking,
                    guint32 id)
{
    guint64 tie = (guint64)is_taking << 32 | id;
    guint low = 0;
    for (guint high = timeline->count; low < high;) {
        guint middle = (low + high) / 2;
        const Step *step = step_at(timelines, timeline, middle);
        if (step->time < time || (step->time == time && ((guint64)step->is_taking << 32 | step->id) < tie))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert_step(Timelines *timelines, Timeline *timeline, const Hold *hold, guint32 is_taking,
                        const Amount *amounts)
{
    if (timeline->count == timeline->capacity) {
        timeline->capacity = 2 * timeline->capacity + 4;
        timeline->steps = g_realloc_n(timeline->steps, timeline->capacity, timelines->stride);
    }
    gint64 time = is_taking ? hold->from : hold->until;
    guint index = locate(timelines, timeline, time, is_taking, hold->id);
    Step *step = step_at(timelines, timeline, index);
    if (index < timeline->count++)
        memmove((char *)step + timelines->stride, step, (timeline->count - 1 - index) * timelines->stride);
    *step = (Step){time, hold->from, hold->shape, hold->id, is_taking};
    for (guint i = 0; i < timelines->layout->width; i++)
        step->change[i] = is_taking ? -amounts[i] : amounts[i];
}

static void delete_step(Timelines *timelines, Timeline *timeline, guint index)
{
    Step *step = step_at(timelines, timeline, index);
    if (index < --timeline->count)
        memmove(step, (char *)step + timelines->stride, (timeline->count - index) * timelines->stride);
}

void timeline_add(Timelines *timelines, guint node, const Hold *hold, const Amount *amounts)
{
    Timeline *timeline = &timelines->of_node[node];
    insert_step(timelines, timeline, hold, FALSE, amounts);
    node_log_add(hold->from == ALREADY ? &timelines->running_changed : &timelines->promises_changed, node);
    if (hold->from == ALREADY)
        return;
    insert_step(timelines, timeline, hold, TRUE, amounts);
    if (timeline->first_promise == NEVER)
        g_array_append_val(timelines->promised_nodes, node);
    timeline->first_promise = MIN(timeline->first_promise, hold->from);
}

void timeline_remove(Timelines *timelines, guint node, const Hold *hold, Amount *amounts)
{
    Timeline *timeline = &timelines->of_node[node];
    guint index = locate(timelines, timeline, hold->until, FALSE, hold->id);
    amounts_copy(amounts, step_at(timelines, timeline, index)->change, timelines->layout->width);
    delete_step(timelines, timeline, index);
    node_log_add(hold->from == ALREADY ? &timelines->running_changed : &timelines->promises_changed, node);
    if (hold->from != ALREADY)
        delete_step(timelines, timeline, locate(timelines, timeline, hold->from, TRUE, hold->id));
}

void timelines_drop_promises(Timelines *timelines)
{
    for (guint i = 0; i < timelines->promised_nodes->len; i++) {
        guint node = g_array_index(timelines->promised_nodes, guint, i);
        Timeline *timeline = &timelines->of_node[node];
        guint kept = locate(timelines, timeline, timeline->first_promise, TRUE, 0);
        for (guint index = kept, end = 0; index < timeline->count; index = end + 1) {
            for (end = index; end < timeline->count && step_at(timelines, timeline, end)->from == ALREADY;)
                end++;
            if (end > index)
                memmove(step_at(timelines, timeline, kept), step_at(timelines, timeline, index),
                        (end - index) * timelines->stride);
            kept += end - index;
        }
        timeline->count = kept;
        timeline->first_promise = NEVER;
        node_log_add(&timelines->promises_changed, node);
    }
    g_array_set_size(timelines->promised_nodes, 0);
}

gint64 timeline_room(const Timelines *timelines, guint node, gint64 from, gint64 until, Amount *room)
{
    const Timeline *timeline = &timelines->of_node[node];
    guint width = timelines->layout->width;
    guint index = 0;
    amounts_copy(room, occupancy_free(timelines->occupancy, node), width);
    for (; from > timelines->now && index < timeline->count &&
           step_at(timelines, timeline, index)->time <= from;
         index++)
        amounts_add(room, step_at(timelines, timeline, index)->change, 1, width);

    gint64 last_promise = ALREADY;
    if (timeline->first_promise >= until)
        return last_promise;
    Amount level[MAX_WIDTH];
    amounts_copy(level, room, width);
    for (; index < timeline->count && step_at(timelines, timeline, index)->time < until; index++) {
        const Step *step = step_at(timelines, timeline, index);
        amounts_add(level, step->change, 1, width);
        for (guint i = 0; i < width && step->is_taking; i++)
            room[i] = MIN(room[i], level[i]);
        if (step->is_taking)
            last_promise = step->time;
    }
    return last_promise;
}

gboolean timeline_admits(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                         gint64 until)
{
    const Timeline *timeline = &timelines->of_node[node];
    for (guint index = 0; index < timeline->count && timelines->has_house_rules; index++) {
        const Step *step = step_at(timelines, timeline, index);
        if (step->is_taking || step->from >= until || (step->time <= from && from > timelines->now))
            continue;
        if ((step->from <= from && shapes_clash(shape, step->shape)) ||
            (step->from >= from && shapes_clash(step->shape, shape)))
            return FALSE;
    }
    return TRUE;
}

gint64 timeline_ready(const Timelines *timelines, guint node, const Shape *shape, gint64 duration_s)
{
    const Layout *layout = timelines->layout;
    const Timeline *timeline = &timelines->of_node[node];
    Amount level[MAX_WIDTH];
    Offer offer;
    amounts_copy(level, occupancy_free(timelines->occupancy, node), layout->width);

    gint64 since = make_offer(layout, shape, node, level, &offer) ? ALREADY : NEVER;
    for (guint index = 0; index < timeline->count; index++) {
        const Step *step = step_at(timelines, timeline, index);
        if (since != NEVER &&
            (timeline->first_promise == NEVER || step->time >= MAX(since, timelines->now + 1) + duration_s))
            break;
        amounts_add(level, step->change, 1, layout->width);
        if (step->is_taking && since != NEVER && !make_offer(layout, shape, node, level, &offer))
            since = NEVER;
        else if (!step->is_taking && since == NEVER && make_offer(layout, shape, node, level, &offer))
            since = step->time;
    }
    return since;
}

gint64 timeline_next_release(const Timelines *timelines, guint node, gint64 after)
{
    const Timeline *timeline = &timelines->of_node[node];
    for (guint index = locate(timelines, timeline, after + 1, FALSE, 0); index < timeline->count; index++)
        if (!step_at(timelines, timeline, index)->is_taking)
            return step_at(timelines, timeline, index)->time;
    return NEVER;
}

gboolean timeline_allows_stay(const Timelines *timelines, guint node, const Hold *hold, gint64 until)
{
    const Timeline *timeline = &timelines->of_node[node];
    if (timeline->first_promise >= until)
        return TRUE;
    const Step *release =
        step_at(timelines, timeline, locate(timelines, timeline, hold->until, FALSE, hold->id));
    Amount room[MAX_WIDTH];
    timeline_room(timelines, node, MAX(hold->until, timelines->now + 1), until, room);
    for (guint i = 0; i < timelines->layout->width; i++)
        if (room[i] < release->change[i])
            return FALSE;
    return TRUE;
}
