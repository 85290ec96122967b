/* Heterogeneous jobs, whose components start together. */
#include "base/copies.h"
#include "engine/jobs/lifecycle.h"
#include "engine/passes/state.h"
#include "engine/requests/together.h"

typedef struct {
    const QueueEntry *entry;
    Span span;
    Placement placement;
    GArray *devices; /* for each node their number, then their indices */
} Component;

static void count_against_limits(Replay *replay, const Component *component, int sign)
{
    JobSize size = size_of_totals(replay->schedule, component->entry->shape, &component->placement.totals);
    limits_count_trial(&replay->admission->limits, replay_client(replay, component->entry), &size,
                       component->placement.nodes, sign);
}

/* Takes the room on trial, so that the next component cannot have it too. */
static void hold_room(Replay *replay, Component *component, const Placement *found)
{
    Placement *placement = &component->placement;
    *placement = *found;
    placement->nodes = copy_of(found->nodes, found->count * sizeof *found->nodes);
    placement->amounts =
        copy_of(found->amounts, (gsize)found->count * replay->layout->width * sizeof(Amount));
    count_against_limits(replay, component, 1);
    component->devices = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint i = 0; i < placement->count; i++) {
        const Amount *amounts = placement_amounts(placement, replay->layout, i);
        guint32 devices[MAX_NODE_GPUS + 1];
        devices[0] = occupancy_take(replay->occupancy, placement->nodes[i], amounts, NULL, devices + 1);
        g_array_append_vals(component->devices, devices, devices[0] + 1);
        planner_add_span(replay->planner, placement->nodes[i], &component->span, amounts);
    }
}

static void let_go(Replay *replay, Component *component)
{
    const guint32 *devices = (const guint32 *)component->devices->data;
    for (guint i = 0; i < component->placement.count; i++, devices += devices[0] + 1) {
        Amount amounts[MAX_WIDTH];
        guint node = component->placement.nodes[i];
        planner_remove_span(replay->planner, node, &component->span, amounts);
        occupancy_give_back(replay->occupancy, node, amounts, devices + 1, devices[0]);
    }
    g_array_unref(component->devices);
    count_against_limits(replay, component, -1);
}

/* Tries one component in each of its partitions. */
static gboolean find_room_for(GpusimPass *pass, const QueueEntry *first, GArray *components)
{
    Replay *replay = pass->replay;
    for (const QueueEntry *entry = first; entry->job == first->job; entry++) {
        if (!pass_competes(pass, entry))
            continue;
        JobSearch own;
        job_search_init(&own, pass, entry);
        const Placement *found = planner_find_room(replay->planner, &own.search, &(Miss){0});
        if (found == NULL || (found = keep_to_limits(pass, entry, &own.search, found)) == NULL)
            continue;
        planner_settle(replay->planner, TRUE);
        Component component = {entry, .span = {entry->shape, entry->job, ALREADY, own.search.until}};
        hold_room(replay, &component, found);
        g_array_append_val(components, component);
        return TRUE;
    }
    return FALSE;
}

gboolean start_components(GpusimPass *pass, const QueueEntry *entry)
{
    Replay *replay = pass->replay;
    Miss miss;
    /* The job's turn in one partition does not let it start in another. */
    if (!planner_has_room(pass_planner(pass), entry->shape,
                          replay->now + planned_length_s(entry->batch->planned_s), pass->nodes, &miss)) {
        fit_cache_note_miss(pass->cache, entry->batch, miss);
        return FALSE;
    }

    QueueEntry *first = (QueueEntry *)entry;
    while (are_components_of_one(replay->trace, first - 1, entry))
        first--;
    g_autoptr(GArray) components = g_array_new(FALSE, FALSE, sizeof(Component));
    gboolean all_fit = TRUE;
    for (QueueEntry *each = first; all_fit && are_components_of_one(replay->trace, each, entry);
         each = next_job_entry(each))
        if (!run_started(replay_run(replay, each)) && !(each->awaits & AWAITS_NOTHING_MORE))
            all_fit = find_room_for(pass, each, components);

    Start start = {replay->now, .lag_s = pass->lag_s, .ready = ALREADY};
    for (guint i = 0; i < components->len; i++) {
        Component *component = &g_array_index(components, Component, i);
        let_go(replay, component);
        gint64 ready = all_fit ? wake_nodes(replay, component->entry, &component->placement) : ALREADY;
        start.ready = MAX(start.ready, ready);
    }
    for (guint i = 0; i < components->len; i++) {
        Component *component = &g_array_index(components, Component, i);
        start.limit_s = component->entry->batch->limit_s;
        start.planned_s = component->entry->batch->planned_s;
        if (all_fit)
            start_job(replay, (QueueEntry *)component->entry, &component->placement, start);
        placement_clear(&component->placement);
    }
    fit_cache_note_left_pass(pass->cache);
    pass->stop_changes = all_fit ? 0 : pass->stop_changes;
    return all_fit;
}
