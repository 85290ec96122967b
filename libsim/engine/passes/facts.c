/* What a policy may know of a job and of a node. */
#include "base/sized.h"
#include "engine/jobs/running.h"
#include "engine/passes/state.h"

gint64 gpusim_job_get_planned_s(const GpusimJob *job)
{
    return job->state == ENTRY_WAITING ? job->batch->planned_s : 0;
}

gint64 gpusim_job_get_limit_s(const GpusimJob *job)
{
    return job->state == ENTRY_WAITING   ? job->batch->limit_s
           : job->state == ENTRY_RUNNING ? job->running->run->limit_s
                                         : 0;
}

gint64 gpusim_job_get_nodes(const GpusimJob *job)
{
    return job->shape->nodes_needed;
}

gint64 gpusim_job_get_cpus(const GpusimJob *job)
{
    return job->shape->cpus.total;
}

gint64 gpusim_job_get_gpus(const GpusimJob *job)
{
    return shape_count_gpus(job->shape, 0);
}

/* What depends on the partition that an entry is for. */
static void describe_entry(const Replay *replay, const QueueEntry *entry, GpusimJobInfo *info)
{
    const GpusimCluster *cluster = replay->cluster;
    if (!cluster->takes_any_partition)
        info->partition = cluster->partitions[entry->shape->partition].name;
    info->gpu_type = names_text(cluster->gpu_types, entry->shape->gpu_type);
    if (entry->state == ENTRY_WAITING) {
        info->limit_s = entry->batch->limit_s;
        info->priority = queue_get_priority(replay->queue, entry->batch);
    }
    if (info->start == GPUSIM_NO_TIME) {
        JobSize size = size_of_shape(replay->schedule, entry->shape);
        info->nodes = size.nodes;
        info->cpus = size.cpus;
        info->mem_mb = size.mem_mb;
        info->gpus = size.gpus;
    }
}

Attained job_attained(const Replay *replay, guint32 job, const QueueEntry *entry)
{
    const Run *run = &replay->schedule->runs[job];
    if (run_started(run))
        return attained_at(replay->schedule, run, MIN(replay->now, run->end));
    gboolean is_over = entry == NULL || (first_entry_of(entry)->awaits & AWAITS_NOTHING_MORE);
    return is_over ? *attained_before(replay->schedule, run)
                   : attained_at(replay->schedule, run, replay->now);
}

static const char *state_of(const Run *run, const QueueEntry *entry)
{
    return !run_started(run)                                              ? "waiting"
           : entry->state == ENTRY_RUNNING && entry->running->is_stopping ? "stopping"
                                                                          : "running";
}

void describe_job(const Replay *replay, guint32 job, const QueueEntry *entry, GpusimJobInfo *info)
{
    const GpusimTrace *trace = replay->trace;
    const Job *record = trace_job(trace, job);
    const Run *run = &replay->schedule->runs[job];
    gboolean is_over = entry == NULL || (first_entry_of(entry)->awaits & AWAITS_NOTHING_MORE);
    Attained attained = job_attained(replay, job, entry);
    GpusimJobInfo whole = {
        .size = sizeof whole,
        .number = job,
        .job_id = record->id,
        .name = trace_text(trace, record->name),
        .user = trace_text(trace, record->user),
        .account = trace_text(trace, record->account),
        .partition = schedule_partition_name(replay->schedule, job),
        .qos = trace_text(trace, record->qos),
        .gpu_type = "",
        .job_class = trace_text(trace, trace_request(trace, record)->job_class),
        .state = is_over ? run_state_name(run->state == RUN_MERGED ? RUN_PREEMPTED : run->state)
                         : state_of(run, entry),
        .submit = run->submit,
        .eligible = run->eligible,
        .start = run->start,
        .end = is_over ? run->end : GPUSIM_NO_TIME,
        .limit_s = run->limit_s,
        .nodes = run->nodes,
        .cpus = run->cpus,
        .mem_mb = run->mem_mb,
        .gpus = run->gpus,
        .waited_s = attained.waited_s,
        .ran_s = attained.ran_s,
        .service_s = attained.service_s,
        .stops = attained.stops,
    };
    if (entry != NULL)
        describe_entry(replay, entry, &whole);
    sized_copy(info, &whole);
}

void gpusim_pass_get_job(const GpusimPass *pass, const GpusimJob *job, GpusimJobInfo *info)
{
    describe_job(pass->replay, job->job, job, info);
}

gboolean gpusim_pass_get_node(const GpusimPass *pass, gsize number, GpusimNodeInfo *info)
{
    const Replay *replay = pass->replay;
    if (number >= replay->layout->node_count)
        return FALSE;
    const Node *node = &replay->cluster->nodes[number];
    const NodeLayout *layout = &replay->layout->nodes[number];
    const Amount *room = occupancy_free(replay->occupancy, (guint)number);
    GpusimNodeInfo whole = {
        .size = sizeof whole,
        .number = (gint64)number,
        .name = node->name,
        .features = node->features != NULL ? node->features : "",
        .up = bitset_has(replay->calendar->up, (guint)number),
        .cpus = layout->cpus,
        .mem_mb = layout->mem_mb,
        .gpus = node->gpus,
        .idle_cpus = idle_cpus(replay->layout, room),
        .idle_mem_mb = MIN(room[MEMORY], layout->mem_mb),
    };
    for (gint32 device = 0; device < node->gpus; device++)
        whole.idle_gpus += replay->occupancy->device_held[layout->first_device + (gsize)device] == 0;
    sized_copy(info, &whole);
    return TRUE;
}

static gint64 get_waiting_fact(const GpusimPass *pass, const QueueEntry *entry, GpusimJobFact fact)
{
    const Replay *replay = pass->replay;
    if (fact == GPUSIM_JOB_LIMITED)
        return pass_is_held(pass, entry->batch);
    if (fact == GPUSIM_JOB_PRIORITY) {
        double priority = queue_get_priority(replay->queue, entry->batch);
        return (gint64)CLAMP(priority, -1e18, 1e18);
    }
    JobSize size = size_of_shape(replay->schedule, entry->shape);
    return limits_pass_soft(&replay->admission->limits, replay_client(replay, entry), &size);
}

gint64 gpusim_pass_get_fact(const GpusimPass *pass, const GpusimJob *job, GpusimJobFact fact)
{
    const Replay *replay = pass->replay;
    const Client *client = replay_client(replay, job);
    const Shape *shape = job->shape;
    switch (fact) {
    case GPUSIM_JOB_WAITING:
        return job->state == ENTRY_WAITING;
    case GPUSIM_JOB_HETEROGENEOUS:
        return job->is_component;
    case GPUSIM_JOB_ARRAY_TASK:
        return job->is_task;
    case GPUSIM_JOB_NO_RESERVE:
        return client->qos != NULL && (client->qos->flags & QOS_NO_RESERVE);
    case GPUSIM_JOB_LIMITED:
    case GPUSIM_JOB_OVER_SOFT_LIMIT:
    case GPUSIM_JOB_PRIORITY:
        return job->state == ENTRY_WAITING ? get_waiting_fact(pass, job, fact) : 0;
    case GPUSIM_JOB_PRIORITY_THRESHOLD:
        return limits_on_priority(&replay->admission->limits, client)->priority_threshold;
    case GPUSIM_JOB_ELIGIBLE:
        return replay_run(replay, job)->eligible;
    case GPUSIM_JOB_NUMBER:
        return job->job;
    case GPUSIM_JOB_PARTITION:
        return client->partition;
    case GPUSIM_JOB_USER:
        return client->user;
    case GPUSIM_JOB_ASSOCIATION:
        return client->association;
    case GPUSIM_JOB_SHAPE:
        return shape->index;
    case GPUSIM_JOB_RESERVATION:
        return shape->reservation;
    case GPUSIM_JOB_NAMES_ITS_NODES:
        return shape->required != NULL &&
               bitset_count(shape->required, replay->cluster->node_count) >= (guint)shape->nodes_min;
    case GPUSIM_JOB_OPEN_NODES:
        fit_cache_flush_plans(pass->cache, NULL);
        return planner_count_open_nodes(replay->planner,
                                        replay->cluster->partitions[client->partition].nodes);
    }
    return 0;
}
