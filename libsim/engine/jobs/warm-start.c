#include "engine/jobs/warm-start.h"

#include "base/hostlist.h"
#include "engine/accounts/allocations.h"
#include "engine/jobs/dependencies.h"
#include "engine/jobs/lifecycle.h"

static const Client *past_client(Replay *replay, const Job *job)
{
    const GpusimCluster *cluster = replay->cluster;
    int partition = cluster_find_partition(
        cluster, trace_text(replay->trace, trace_request(replay->trace, job)->partitions));
    return admission_client(replay->admission, job,
                            partition >= 0 ? (guint)partition : cluster->default_partition);
}

void meet_past_clients(Replay *replay)
{
    for (guint i = 0; i < replay->trace->history->len; i++)
        past_client(replay, &g_array_index(replay->trace->history, Job, i));
}

static void count_past_usage(Replay *replay, const Job *job)
{
    const Request *request = trace_request(replay->trace, job);
    Totals held = request_held(request);
    Shape shape = {
        .gpus.total = (gint32)count_gpus(held.gpus),
        .gpu_type = cluster_find_gpu_type(replay->cluster, trace_text(replay->trace, held.gpus[0].type)),
        .shards = request->shards,
        .mps = (request->flags & REQUEST_MPS) != 0,
        .licenses = request->licenses,
    };
    JobSize size = {replay->schedule, &shape,          NULL, MAX(1, held.nodes), held.cpus,
                    held.mem_mb,      shape.gpus.total};
    const Client *client = past_client(replay, job);
    gint64 until = MIN(job->start + job->run_s, replay->now);
    priority_add_past(replay->priority, client, &size, job->start, until);
    allocations_add_past(&replay->admission->limits, client, &size, job->start, until, replay->now);
}

/* The nodes of a host list that the cluster has. NULL, for any node, if the list is empty. */
static Bitset *read_nodes(const GpusimCluster *cluster, const char *node_list)
{
    g_autoptr(GPtrArray) names = hostlist_expand(node_list, NULL);
    Bitset *nodes = names != NULL && names->len > 0 ? bitset_new(cluster->node_count) : NULL;
    for (guint i = 0; nodes != NULL && i < names->len; i++)
        if (cluster_find_node(cluster, g_ptr_array_index(names, i)) >= 0)
            bitset_add(nodes, (guint)cluster_find_node(cluster, g_ptr_array_index(names, i)));
    return nodes;
}

/* An outage or a reservation keeps only new jobs off a node. A job that asked for any GPU gets the type that
 * it really holds, if that is free. */
static const Placement *find_room(Replay *replay, const Job *job, const Shape *shape, const Bitset *nodes)
{
    const GpuCount *held = trace_request(replay->trace, job)->held.gpus;
    Shape typed = *shape;
    typed.gpu_type = cluster_find_gpu_type(replay->cluster, trace_text(replay->trace, held[0].type));
    typed.simple = FALSE;
    Search search = {&typed, replay->now + 1, nodes, .ignores_calendar = TRUE};
    const Placement *found = NULL;
    if (shape->gpu_type == 0 && typed.gpu_type != 0 && held[1].count == 0)
        found = planner_find_room(replay->planner, &search, &(Miss){0});
    search.shape = shape;
    return found != NULL ? found : planner_find_room(replay->planner, &search, &(Miss){0});
}

/* Starts a job as of its recorded start, in any of its partitions. */
static gboolean pin(Replay *replay, QueueEntry *first, const char *node_list)
{
    const Job *job = replay_job(replay, first);
    g_autofree Bitset *nodes = read_nodes(replay->cluster, node_list);
    for (QueueEntry *entry = first; entry->job == first->job; entry++) {
        const Placement *found = find_room(replay, job, entry->shape, nodes);
        if (found == NULL)
            continue;
        if (first->awaits & AWAITS_ARRAY_SLOT)
            dependencies_take_slot(replay, first);
        first->awaits = 0;
        replay_run(replay, first)->eligible = MIN(job->eligible, job->start);
        limits_count_submission(&replay->admission->limits, replay_client(replay, first), 1);
        gint64 limit_s = admission_limit(replay->admission, job, replay_client(replay, entry));
        start_job(replay, entry, found, (Start){job->start, limit_s, limit_s, 0, ALREADY});
        return TRUE;
    }
    return FALSE;
}

void warm_start(Replay *replay)
{
    const GpusimTrace *trace = replay->trace;
    for (guint i = 0; i < trace->history->len; i++)
        if (g_array_index(trace->history, Job, i).start != GPUSIM_NO_TIME)
            count_past_usage(replay, &g_array_index(trace->history, Job, i));

    /* Those that fit where they were go first, so that no other takes their place. */
    gint64 moved = 0;
    gint64 queued = 0;
    for (int anywhere = 0; anywhere < 2; anywhere++)
        for (QueueEntry *entry = replay->admission->entries; entry->job != NO_JOB;
             entry = next_job_entry(entry)) {
            const Job *job = replay_job(replay, entry);
            if (job->submit >= replay->now)
                break;
            if (job->start == GPUSIM_NO_TIME || job->start >= replay->now ||
                !(entry->awaits & AWAITS_SUBMISSION))
                continue;
            if (!anywhere)
                count_past_usage(replay, job);
            gboolean pinned = pin(replay, entry, anywhere ? "" : trace_text(trace, job->node_list));
            moved += anywhere && pinned;
            queued += anywhere && !pinned;
        }
    if (moved + queued > 0)
        warn(replay->schedule->warnings,
             "Of the jobs that were running when the window began, %" G_GINT64_FORMAT " did not fit on "
             "their recorded nodes and were put on others, and %" G_GINT64_FORMAT
             " did not fit at all and were queued.",
             moved, queued);
}
