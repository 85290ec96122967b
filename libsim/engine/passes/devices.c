/* What a policy may know of a GPU. */
#include "base/sized.h"
#include "engine/jobs/running.h"
#include "engine/passes/state.h"
#include "whatif/cards.h"
#include "whatif/gpu-types.h"

/* NULL if there is no such GPU. */
static const GpuGroup *find_group(const Replay *replay, gsize node, gsize index)
{
    const GpusimCluster *cluster = replay->cluster;
    return node < cluster->node_count && index < (gsize)cluster->nodes[node].gpus
               ? node_gpu_group(&cluster->nodes[node], (guint32)index)
               : NULL;
}

gboolean gpusim_pass_get_gpu(const GpusimPass *pass, gsize node, gsize index, GpusimGpuInfo *info)
{
    const Replay *replay = pass->replay;
    const GpusimCluster *cluster = replay->cluster;
    const GpuGroup *group = find_group(replay, node, index);
    if (group == NULL)
        return FALSE;
    gsize device = replay->layout->nodes[node].first_device + index;
    if (pass->gpu_memory[device] == 0) /* reading it from the name of the type is slow */
        pass->gpu_memory[device] =
            1 + (gint32)card_memory_mb(cluster, &cluster->nodes[node], group, &(gboolean){0});
    GpusimGpuInfo whole = {
        .size = sizeof whole,
        .node = (gint64)node,
        .index = (gint64)index,
        .type = names_text(cluster->gpu_types, group->type),
        .mem_mb = pass->gpu_memory[device] - 1,
        .tenants = replay->occupancy->device_held[device],
    };
    sized_copy(info, &whole);
    return TRUE;
}

static gboolean holds_gpu(const GpusimSchedule *schedule, const Run *run, gsize node, gsize index)
{
    if (!run_started(run)) /* a component of a heterogeneous job, on trial */
        return FALSE;
    FOREACH_SITE (site, schedule, run)
        for (guint32 gpu = 0; site->node == node && gpu < site->gpus; gpu++)
            if (site->devices[gpu] == index)
                return TRUE;
    return FALSE;
}

gsize gpusim_pass_list_tenants(const GpusimPass *pass, gsize node, gsize index, gint64 *jobs, gsize most)
{
    const Replay *replay = pass->replay;
    gsize count = 0;
    guint32 job = 0;
    if (find_group(replay, node, index) == NULL)
        return 0;
    for (guint i = 0; count < most && planner_get_span_id(replay->planner, (guint)node, i, &job); i++)
        if (holds_gpu(replay->schedule, &replay->schedule->runs[job], node, index))
            jobs[count++] = job;
    return count;
}

double gpusim_pass_get_speed(const GpusimPass *pass, gint64 job, gsize node, gsize index)
{
    const Replay *replay = pass->replay;
    const GpuGroup *group = find_group(replay, node, index);
    if (group == NULL || job < 0 || job >= replay->trace->jobs->len)
        return 0;
    return speed_on(replay->cluster, trace_pace(replay->trace, trace_job(replay->trace, (gsize)job)), group);
}
