/* What a policy may know of a job and of a node. */
#include "base/sized.h"
#include "engine/passes/pass.h"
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

void gpusim_pass_get_job(const GpusimPass *pass, const GpusimJob *job, GpusimJobInfo *info)
{
    const Simulation *simulation = pass->simulation;
    const GpusimTrace *trace = simulation->trace;
    const Job *record = simulation_job(simulation, job);
    const Run *run = simulation_run(simulation, job);
    gboolean waits = job->phase == TICKET_WAITING;
    JobSize size = run_started(run) ? size_of_run(simulation->schedule, job->shape, run)
                                    : size_of_shape(simulation->schedule, job->shape);
    GpusimJobInfo whole = {
        .size = sizeof whole,
        .number = job->job,
        .job_id = record->id,
        .name = trace_text(trace, record->name),
        .user = trace_text(trace, record->user),
        .account = trace_text(trace, record->account),
        .partition = simulation->cluster->takes_any_partition
                         ? schedule_partition_name(simulation->schedule, job->job)
                         : simulation->cluster->partitions[job->shape->partition].name,
        .qos = trace_text(trace, record->qos),
        .gpu_type = names_text(simulation->cluster->gpu_types, job->shape->gpu_type),
        .state = run_started(run) ? "running" : "waiting",
        .submit = run->submit,
        .eligible = run->eligible,
        .start = run->start,
        .end = GPUSIM_NO_TIME,
        .limit_s = waits ? job->batch->asked_s : run->limit_s,
        .nodes = size.nodes,
        .cpus = size.cpus,
        .mem_mb = size.mem_mb,
        .gpus = size.gpus,
        .priority = waits ? job->batch->precedence.priority : 0,
    };
    sized_copy(info, &whole);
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
