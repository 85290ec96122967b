/* Jobs that a limit holds back. They are left out of a pass, and block nobody. */
#include "engine/passes/state.h"

static const Check *check_request(const Replay *replay, const Shape *shape, guint client, gint64 limit_s)
{
    const Admission *admission = replay->admission;
    JobSize size = size_of_shape(replay->schedule, shape);
    return limits_check_start(&admission->limits, clients_get(&admission->clients, client), &size, NULL,
                              limit_s);
}

const Check *pass_find_limit_on_all(const GpusimPass *pass, const Shape *shape, guint client,
                                    gint64 planned_s)
{
    return check_request(pass->replay, shape, client, planned_s);
}

const Check *pass_find_limit(const GpusimPass *pass, const Batch *batch)
{
    if (!pass->replay->admission->limits.any)
        return NULL;
    const Check *late = g_hash_table_size(pass->late_limits) > 0
                            ? g_hash_table_lookup(pass->late_limits, batch->first)
                            : NULL;
    return late != NULL ? late
                        : check_request(pass->replay, batch->shape, batch->first->client, batch->limit_s);
}

gboolean pass_is_held(const GpusimPass *pass, const Batch *batch)
{
    return batch == pass->held_batch || pass_find_limit(pass, batch) != NULL ||
           batch->planned_s > pass_longest_by_calendar(pass, batch->shape);
}

/* Limits on TRES go by what a job would really get, which only its placement shows. */
static const Check *check_placement(const Replay *replay, const QueueEntry *entry, const Placement *placement)
{
    JobSize size = size_of_totals(replay->schedule, entry->shape, &placement->totals);
    return limits_check_start(&replay->admission->limits, replay_client(replay, entry), &size,
                              placement->nodes, entry->batch->limit_s);
}

/* Under a limit on distinct nodes, a job may still fit on those that are already counted. */
static const Placement *find_room_on_counted_nodes(GpusimPass *pass, Search search, const Counter *counter)
{
    for (guint node = 0; node < pass->replay->cluster->node_count; node++) {
        gboolean may_take =
            counter->jobs_on_node[node] > 0 && (search.among == NULL || bitset_has(search.among, node));
        (may_take ? bitset_add : bitset_remove)(pass->nodes, node);
    }
    search.among = pass->nodes;
    return planner_find_room(pass->replay->planner, &search, &(Miss){0});
}

const Placement *keep_to_limits(GpusimPass *pass, const QueueEntry *entry, const Search *search,
                                const Placement *found)
{
    Replay *replay = pass->replay;
    const Check *check = replay->admission->limits.any ? check_placement(replay, entry, found) : NULL;
    if (check == NULL)
        return found;
    planner_settle(replay->planner, FALSE);
    const Counter *counter = limits_counter(&replay->admission->limits, check);
    found = counter->jobs_on_node != NULL ? find_room_on_counted_nodes(pass, *search, counter) : NULL;
    if (found != NULL && check_placement(replay, entry, found) == NULL)
        return found;
    planner_settle(replay->planner, FALSE);
    if (search->among == NULL) { /* otherwise other nodes may do */
        g_hash_table_insert(pass->late_limits, entry->batch->first, (gpointer)check);
        fit_cache_note_left_pass(pass->cache);
    }
    return NULL;
}
