/* Beginning and ending passes. */
#include "engine/jobs/archive.h"
#include "engine/jobs/events.h"
#include "engine/jobs/victims.h"
#include "engine/passes/state.h"

static GArray *find_rivals(const GpusimCluster *cluster, guint partition)
{
    GArray *rivals = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint other = 0; other < cluster->partition_count; other++)
        if (other == partition || bitset_overlaps(cluster->partitions[partition].nodes,
                                                  cluster->partitions[other].nodes, cluster->node_count))
            g_array_append_val(rivals, other);
    return rivals;
}

/* Gives the pass what it needs only while the policy is at work. */
static void equip(GpusimPass *pass, Replay *replay)
{
    pass->replay = replay;
    pass->partitions = g_new(PartitionState, replay->cluster->partition_count);
    pass->claimants = g_ptr_array_new();
    pass->late_limits = g_hash_table_new(NULL, NULL);
    pass->listed = g_ptr_array_new();
    pass->subqueues = g_array_new(FALSE, FALSE, sizeof(QueueTail));
    pass->skipped_clients = g_hash_table_new(NULL, NULL);
    pass->nodes = bitset_new(replay->cluster->node_count);
    pass->gpu_memory = g_new0(gint32, replay->layout->device_count);
    pass->batch = NULL;
    pass->entry = NULL;
    pass->room_making = NULL;
    walk_init(pass);
    listen_to_jobs(pass);
}

GpusimPass *pass_new(Replay *replay)
{
    const GpusimCluster *cluster = replay->cluster;
    GpusimPass *pass = g_new0(GpusimPass, 1);
    equip(pass, replay);
    pass->rivals = g_new(GArray *, cluster->partition_count);
    for (guint i = 0; i < cluster->partition_count; i++)
        pass->rivals[i] = find_rivals(cluster, i);
    if (!replay->setup->policy->is_plain)
        pass->cache = fit_cache_new(replay->occupancy, replay->calendar, replay->planner, replay->queue,
                                    replay->admission->shapes, walk_get_competition(pass));
    return pass;
}

GpusimPass *pass_copy(const GpusimPass *pass, Replay *replay)
{
    GpusimPass *copy = copy_struct(pass);
    equip(copy, replay);
    copy->rivals = g_new(GArray *, replay->cluster->partition_count);
    for (guint i = 0; i < replay->cluster->partition_count; i++)
        copy->rivals[i] = g_array_ref(pass->rivals[i]);
    copy->cache = fit_cache_copy(pass->cache, replay->occupancy, replay->calendar, replay->planner,
                                 replay->queue, copy);
    copy->fault = pass->fault != NULL ? g_error_copy(pass->fault) : NULL;
    GHashTableIter late_limits; /* observers go by those of the last pass */
    g_hash_table_iter_init(&late_limits, pass->late_limits);
    for (gpointer entry, check; g_hash_table_iter_next(&late_limits, &entry, &check);)
        g_hash_table_insert(copy->late_limits, entry_in_copy(replay, pass->replay, entry), check);
    return copy;
}

void pass_free(GpusimPass *pass)
{
    for (guint i = 0; i < pass->replay->cluster->partition_count; i++)
        g_array_unref(pass->rivals[i]);
    g_free(pass->rivals);
    fit_cache_free(pass->cache);
    queue_walk_free(pass->walk);
    g_free(pass->partitions);
    g_ptr_array_unref(pass->claimants);
    g_hash_table_unref(pass->late_limits);
    g_clear_error(&pass->fault);
    g_ptr_array_unref(pass->listed);
    g_array_unref(pass->subqueues);
    g_hash_table_unref(pass->skipped_clients);
    g_clear_pointer(&pass->room_making, room_making_free);
    g_free(pass->nodes);
    g_free(pass->gpu_memory);
    g_free(pass);
}

static void drop_plans(Replay *replay)
{
    planner_drop_reservations(replay->planner);
    if (replay->setup->preempts)
        victims_set_aside(replay, NULL);
}

void gpusim_pass_rewind(GpusimPass *pass, guint depth)
{
    Replay *replay = pass->replay;
    queue_reorder(replay->queue);
    drop_plans(replay);
    fit_cache_note_new_pass(pass->cache, replay->now);
    walk_rewind(pass, depth == G_MAXUINT ? G_MAXINT64 : depth);
    pass->lag_s = 0;
    pass->has_proofs = TRUE;
    pass->claimants->len = 0;
    if (pass->room_making != NULL)
        room_making_rewind(pass->room_making);
    if (replay->admission->limits.any)
        g_hash_table_remove_all(pass->late_limits);
}

void pass_order_queue(GpusimPass *pass)
{
    queue_reorder(pass->replay->queue);
    if (setup_judges_each_job(pass->replay->setup))
        rank_waiting_jobs(pass);
}

static void end_pass(GpusimPass *pass)
{
    pass->held_batch = NULL;
    drop_plans(pass->replay);
    queue_sweep(pass->replay->queue);
}

gint64 pass_run(GpusimPass *pass, GpusimChanges changes)
{
    const Hooks *hooks = &pass->replay->setup->hooks;
    if (setup_judges_each_job(pass->replay->setup))
        pass_order_queue(pass);
    gpusim_pass_rewind(pass, G_MAXUINT);
    pass->changes = changes;
    pass->futile_until = changes == 0 ? pass->futile_until : ALREADY;
    pass->wake = NEVER;
    hooks->schedule.kind->schedule(pass, hooks->schedule.state);
    pass->replay->changes |= pass->stop_changes;
    pass->stop_changes = 0;
    end_pass(pass);
    return pass->wake;
}

/* Returns whether the job is among the reserved. */
static gboolean begin_with_reservations(GpusimPass *pass, const QueueEntry *entry, const GArray *reserved)
{
    gpusim_pass_rewind(pass, G_MAXUINT);
    for (guint i = 0; i < reserved->len; i++) {
        const QueueEntry *other = archive_fetch(pass->replay, g_array_index(reserved, guint32, i));
        if (other->job == entry->job)
            return TRUE;
        gpusim_pass_reserve(pass, other);
    }
    return FALSE;
}

gboolean pass_start_one(GpusimPass *pass, const QueueEntry *entry, const char *nodes, const GArray *reserved,
                        GError **error)
{
    begin_with_reservations(pass, entry, reserved);
    gboolean started = start_on_named_nodes(pass, entry, nodes, error);
    end_pass(pass);
    return started;
}

gint64 pass_reserve_one(GpusimPass *pass, const QueueEntry *entry, GArray *reserved)
{
    gboolean is_known = begin_with_reservations(pass, entry, reserved);
    gint64 time = gpusim_pass_reserve(pass, entry);
    if (!is_known && time != GPUSIM_NO_TIME)
        g_array_append_vals(reserved, &(guint32){(guint32)(entry - pass->replay->admission->entries)}, 1);
    end_pass(pass);
    return time;
}

gboolean pass_stop_one(GpusimPass *pass, const QueueEntry *entry, GpusimChanges *changes)
{
    gpusim_pass_rewind(pass, G_MAXUINT);
    gboolean stopped = gpusim_pass_stop(pass, entry);
    *changes |= pass->stop_changes;
    pass->stop_changes = 0;
    end_pass(pass);
    return stopped;
}

gint64 gpusim_pass_get_time(const GpusimPass *pass)
{
    return pass->replay->now;
}

GpusimChanges gpusim_pass_get_changes(const GpusimPass *pass)
{
    return pass->changes;
}

gboolean gpusim_pass_comes_before_ends(const GpusimPass *pass)
{
    return jobs_next_event(pass->replay) == pass->replay->now;
}

void gpusim_pass_wake_at(GpusimPass *pass, gint64 time)
{
    if (time > pass->replay->now)
        pass->wake = MIN(pass->wake, time);
}
