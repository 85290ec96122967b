#include "engine/plan/timeline.h"

#include <string.h>

/* A change in what is free. Each hold has a release; a promise has a taking too. */
typedef struct {
    gint64 time;
    guint32 id;
    guint32 is_taking;
    gint64 from; /* of its hold */
    const Shape *shape;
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
        .stride = sizeof(Step) + layout->width * sizeof(Amount),
        .of_node = g_new0(Timeline, layout->node_count),
        .levels = g_new(Amount, (gsize)layout->node_count * layout->width),
        .promised_nodes = g_new(guint32, layout->node_count),
    };
    for (guint node = 0; node < layout->node_count; node++) {
        timelines->of_node[node].first_promise = NEVER;
        timelines->of_node[node].level = timelines->levels + (gsize)node * layout->width;
        amounts_copy(timelines->of_node[node].level, layout_capacity(layout, node), layout->width);
    }
}

void timelines_clear(Timelines *timelines)
{
    for (guint node = 0; node < timelines->layout->node_count; node++)
        g_free(timelines->of_node[node].steps);
    g_free(timelines->of_node);
    g_free(timelines->levels);
    g_free(timelines->promised_nodes);
}

/* The index of the first step that is not before the given one. */
static inline guint locate(const Timelines *timelines, const Timeline *timeline, gint64 time,
                           guint32 is_taking, guint32 id)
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

static inline void step_forward(const Timelines *timelines, Timeline *timeline)
{
    amounts_add(timeline->level, step_at(timelines, timeline, timeline->mark++)->change,
                timelines->layout->width);
}

static inline void step_back(const Timelines *timelines, Timeline *timeline)
{
    amounts_subtract(timeline->level, step_at(timelines, timeline, --timeline->mark)->change,
                     timelines->layout->width);
}

/* Puts the mark behind the steps up to a time. */
static inline void seek(const Timelines *timelines, Timeline *timeline, gint64 time)
{
    while (timeline->mark < timeline->count && step_at(timelines, timeline, timeline->mark)->time <= time)
        step_forward(timelines, timeline);
    while (timeline->mark > 0 && step_at(timelines, timeline, timeline->mark - 1)->time > time)
        step_back(timelines, timeline);
}

/* Keeps the mark true for a step that has come (+1) or is about to go (-1). */
static inline void account_for(const Timelines *timelines, Timeline *timeline, guint index, int sign)
{
    const Amount *change = step_at(timelines, timeline, index)->change;
    if (index < timeline->mark)
        timeline->mark += (guint)sign;
    else if (sign > 0)
        amounts_subtract(timeline->level, change, timelines->layout->width);
    else
        amounts_add(timeline->level, change, timelines->layout->width);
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
    *step = (Step){time, hold->id, is_taking, hold->from, hold->shape};
    for (guint i = 0; i < timelines->layout->width; i++)
        step->change[i] = is_taking ? -amounts[i] : amounts[i];
    account_for(timelines, timeline, index, 1);
}

static void delete_step(Timelines *timelines, Timeline *timeline, guint index)
{
    Step *step = step_at(timelines, timeline, index);
    account_for(timelines, timeline, index, -1);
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
        timelines->promised_nodes[timelines->promised_count++] = node;
    timeline->first_promise = MIN(timeline->first_promise, hold->from);
    timeline->promises++;
}

void timeline_remove(Timelines *timelines, guint node, const Hold *hold, Amount *amounts)
{
    Timeline *timeline = &timelines->of_node[node];
    guint index = locate(timelines, timeline, hold->until, FALSE, hold->id);
    amounts_copy(amounts, step_at(timelines, timeline, index)->change, timelines->layout->width);
    delete_step(timelines, timeline, index);
    node_log_add(hold->from == ALREADY ? &timelines->running_changed : &timelines->promises_changed, node);
    if (hold->from == ALREADY)
        return;
    delete_step(timelines, timeline, locate(timelines, timeline, hold->from, TRUE, hold->id));
    timeline->promises--;
}

void timelines_drop_promises(Timelines *timelines)
{
    for (; timelines->promised_count > 0; timelines->promised_count--) {
        guint node = timelines->promised_nodes[timelines->promised_count - 1];
        Timeline *timeline = &timelines->of_node[node];
        guint index = locate(timelines, timeline, timeline->first_promise, TRUE, 0);
        gboolean backwards = timeline->promises > 1; /* many promises lie behind the running jobs */
        index = backwards ? timeline->count - 1 : index;
        for (guint left = 2 * timeline->promises; left > 0;) {
            gboolean is_promise = step_at(timelines, timeline, index)->from != ALREADY;
            if (is_promise)
                delete_step(timelines, timeline, index);
            left -= (guint)is_promise;
            index = backwards ? index - 1 : index + !is_promise;
        }
        timeline->promises = 0;
        timeline->first_promise = NEVER;
        node_log_add(&timelines->promises_changed, node);
    }
}

gint64 timeline_room(const Timelines *timelines, guint node, gint64 from, gint64 until, Amount *room)
{
    Timeline *timeline = &timelines->of_node[node];
    guint width = timelines->layout->width;
    gint64 last_promise = ALREADY;
    if (from > timelines->now)
        seek(timelines, timeline, from);
    amounts_copy(room, from > timelines->now ? timeline->level : occupancy_free(timelines->occupancy, node),
                 width);
    if (timeline->first_promise >= until)
        return last_promise;

    seek(timelines, timeline, MAX(from, timeline->first_promise - 1));
    for (guint left = timeline->promises; left > 0 && timeline->mark < timeline->count;) {
        const Step *step = step_at(timelines, timeline, timeline->mark);
        if (step->time >= until)
            break;
        step_forward(timelines, timeline);
        if (step->is_taking) {
            amounts_lower_to(room, timeline->level, width);
            last_promise = step->time;
            left--;
        }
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

/* With no promises, more comes free at each step, so the search can set out from the mark. */
static gint64 ready_without_promises(const Timelines *timelines, guint node, const Shape *shape)
{
    Timeline *timeline = &timelines->of_node[node];
    Offer offer;
    if (make_offer(timelines->layout, shape, node, occupancy_free(timelines->occupancy, node), &offer))
        return ALREADY;
    while (timeline->mark > 0 && make_offer(timelines->layout, shape, node, timeline->level, &offer))
        step_back(timelines, timeline);
    while (timeline->mark < timeline->count) {
        step_forward(timelines, timeline);
        if (make_offer(timelines->layout, shape, node, timeline->level, &offer))
            return step_at(timelines, timeline, timeline->mark - 1)->time;
    }
    return NEVER;
}

gint64 timeline_ready(const Timelines *timelines, guint node, const Shape *shape, gint64 duration_s)
{
    const Layout *layout = timelines->layout;
    const Timeline *timeline = &timelines->of_node[node];
    if (timeline->promises == 0)
        return ready_without_promises(timelines, node, shape);

    Amount level[MAX_WIDTH];
    Offer offer;
    amounts_copy(level, occupancy_free(timelines->occupancy, node), layout->width);
    gint64 since = make_offer(layout, shape, node, level, &offer) ? ALREADY : NEVER;
    for (guint index = 0; index < timeline->count; index++) {
        const Step *step = step_at(timelines, timeline, index);
        if (since != NEVER && step->time >= MAX(since, timelines->now + 1) + duration_s)
            break;
        amounts_add(level, step->change, layout->width);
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
