/* What a policy may know of a job and of a node. */
#include "base/sized.h"
#include "engine/passes/pass.h"
#include "engine/queue/arrivals.h"
#include "engine/running/running.h"

gint64 gpusim_job_get_planned_s(const GpusimJob *job)
{
    return job->phase == TICKET_WAITING ? job->batch->limit_s : 0;
}

gint64 gpusim_job_get_limit_s(const GpusimJob *job)
{
    return job->phase == TICKET_WAITING   ? job->batch->asked_s
           : job->phase == TICKET_RUNNING ? job->running->run->limit_s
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

/* What depends on the partition that a ticket is for. */
static void describe_ticket(const Simulation *simulation, const Ticket *ticket, GpusimJobInfo *info)
{
    const GpusimCluster *cluster = simulation->cluster;
    if (!cluster->takes_any_partition)
        info->partition = cluster->partitions[ticket->shape->partition].name;
    info->gpu_type = names_text(cluster->gpu_types, ticket->shape->gpu_type);
    if (ticket->phase == TICKET_WAITING) {
        info->limit_s = ticket->batch->asked_s;
        info->priority = ticket->batch->precedence.priority;
    }
    if (info->start == GPUSIM_NO_TIME) {
        JobSize size = size_of_shape(simulation->schedule, ticket->shape);
        info->nodes = size.nodes;
        info->cpus = size.cpus;
        info->mem_mb = size.mem_mb;
        info->gpus = size.gpus;
    }
}

void describe_job(const Simulation *simulation, guint32 job, const Ticket *ticket, GpusimJobInfo *info)
{
    const GpusimTrace *trace = simulation->trace;
    const Job *record = trace_job(trace, job);
    const Run *run = &simulation->schedule->runs[job];
    gboolean is_over = ticket == NULL || (first_ticket(simulation, ticket)->awaits & AWAITS_NOTHING_MORE);
    GpusimJobInfo whole = {
        .size = sizeof whole,
        .number = job,
        .job_id = record->id,
        .name = trace_text(trace, record->name),
        .user = trace_text(trace, record->user),
        .account = trace_text(trace, record->account),
        .partition = schedule_partition_name(simulation->schedule, job),
        .qos = trace_text(trace, record->qos),
        .gpu_type = "",
        .state = is_over            ? run_state_name(run->state == RUN_MERGED ? RUN_PREEMPTED : run->state)
                 : run_started(run) ? "running"
                                    : "waiting",
        .submit = run->submit,
        .eligible = run->eligible,
        .start = run->start,
        .end = is_over ? run->end : GPUSIM_NO_TIME,
        .limit_s = run->limit_s,
        .nodes = run->nodes,
        .cpus = run->cpus,
        .mem_mb = run->mem_mb,
        .gpus = run->gpus,
    };
    if (ticket != NULL)
        describe_ticket(simulation, ticket, &whole);
    sized_copy(info, &whole);
}

void gpusim_pass_get_job(const GpusimPass *pass, const GpusimJob *job, GpusimJobInfo *info)
{
    describe_job(pass->simulation, job->job, job, info);
}

gboolean gpusim_pass_get_node(const GpusimPass *pass, gsize number, GpusimNodeInfo *info)
{
    const Simulation *simulation = pass->simulation;
    if (number >= simulation->layout.node_count)
        return FALSE;
    const Node *node = &simulation->cluster->nodes[number];
    const NodeLayout *layout = &simulation->layout.nodes[number];
    const Amount *room = occupancy_free(&simulation->occupancy, (guint)number);
    GpusimNodeInfo whole = {
        .size = sizeof whole,
        .number = (gint64)number,
        .name = node->name,
        .features = node->features != NULL ? node->features : "",
        .up = bitset_has(simulation->closures.up, (guint)number),
        .cpus = layout->cpus,
        .mem_mb = layout->mem_mb,
        .gpus = node->gpus,
        .idle_cpus = idle_cpus(&simulation->layout, room),
        .idle_mem_mb = MIN(room[MEMORY], layout->mem_mb),
    };
    for (gint32 device = 0; device < node->gpus; device++)
        whole.idle_gpus += simulation->occupancy.device_held[layout->first_device + (gsize)device] == 0;
    sized_copy(info, &whole);
    return TRUE;
}
