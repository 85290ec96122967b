/* Showing a proposed placement to the policy that ranks it. */
#include "engine/passes/state.h"
#include "whatif/gpu-types.h"

#include <math.h>

/* What the policy is shown, and behind it the way back to the pass. */
typedef struct {
    GpusimPlacement shown;
    GpusimPass *pass;
} View;

static const Pace *pace_of(const JobSearch *own)
{
    const GpusimTrace *trace = own->pass->replay->trace;
    return trace_pace(trace, trace_job(trace, (gsize)own->job.number));
}

static double find_top_speed(const JobSearch *own)
{
    const GpusimCluster *cluster = own->pass->replay->cluster;
    const Shape *shape = own->search.shape;
    const Pace *pace = pace_of(own);
    Name type = shape->shards.count > 0 ? shape->shards.type : shape->gpu_type;
    if (pace == NULL || (shape->gpus.total == 0 && shape->shards.count == 0 && !shape->exclusive))
        return 1;
    double top = 0;
    BITSET_FOREACH (index, shape->nodes, cluster->node_count) {
        const Node *node = &cluster->nodes[index];
        for (const GpuGroup *group = node->groups; group < node->groups + node->group_count; group++)
            if (group_suits(group, type))
                top = MAX(top, speed_on(cluster, pace, group));
    }
    return top > 0 ? top : 1;
}

/* Writes the indices of the part's GPUs to `indices`. */
static GpusimPart describe_part(const Replay *replay, const Search *search, const Proposal *proposal,
                                guint index, gint64 *indices)
{
    const Layout *layout = replay->layout;
    guint node = proposal->placement->nodes[index];
    const NodeLayout *own = &layout->nodes[node];
    const Amount *amounts = placement_amounts(proposal->placement, layout, index);
    const Amount *room = proposal->rooms + (gsize)node * layout->width;
    const Amount *idle = occupancy_free(replay->occupancy, node);
    GpusimPart part = {
        .size = sizeof part,
        .node = node,
        .cpus = shareable_cpus(amounts, layout->rows),
        .mem_mb = amounts[MEMORY],
        .gpu_indices = indices,
        .free_cpus = idle_cpus(layout, room),
    };
    for (guint i = 0, at = layout->first_bin; i < own->bin_count; i++, at++) {
        const Bin *bin = &own->bins[i];
        gboolean are_known = proposal->start == replay->now && amounts[at] <= idle[at];
        part.free_gpus += bin->devices > 1 ? room[at] : room[at] == bin->capacity;
        for (gint32 taken = 0, device = bin->first_device; taken < MIN(bin->devices, amounts[at]);
             taken++, device++) {
            if (are_known)
                device = occupancy_next_device(replay->occupancy, own, bin,
                                               search->shape->exclusive ? NULL : search->gpus, device);
            indices[part.gpus++] = device;
        }
    }
    return part;
}

static double find_speed(const JobSearch *own, const GpusimPart *parts, guint count)
{
    const GpusimCluster *cluster = own->pass->replay->cluster;
    const Pace *pace = pace_of(own);
    double slowest = G_MAXDOUBLE;
    for (const GpusimPart *part = parts; pace != NULL && part < parts + count; part++)
        for (gint64 i = 0; i < part->gpus; i++) {
            const GpuGroup *group =
                node_gpu_group(&cluster->nodes[part->node], (guint32)part->gpu_indices[i]);
            slowest = MIN(slowest, speed_on(cluster, pace, group));
        }
    return slowest < G_MAXDOUBLE ? slowest : 1;
}

double rank_placement(const Proposal *proposal, gpointer search)
{
    JobSearch *own = search;
    const Replay *replay = own->pass->replay;
    const Placement *placement = proposal->placement;
    guint count = placement->count;
    g_autofree GpusimPart *parts = g_new(GpusimPart, count);
    g_autofree const GpusimPart **pointers = g_new(const GpusimPart *, count);
    g_autofree gint64 *indices = g_new(gint64, (gsize)placement->totals.gpus[0].count + count);
    for (guint i = 0, gpus = 0; i < count; gpus += (guint)parts[i++].gpus) {
        parts[i] = describe_part(replay, &own->search, proposal, i, indices + gpus);
        pointers[i] = &parts[i];
    }
    if (own->top_speed < 0)
        own->top_speed = find_top_speed(own);

    View view = {
        {sizeof view.shown, proposal->start, find_speed(own, parts, count), own->top_speed, count, pointers},
        own->pass};
    const Hook *hook = &replay->setup->hooks.rank_placement;
    double rank = hook->kind->rank_placement(own->pass, &own->job, &view.shown, hook->state);
    if (isnan(rank))
        blame_policy(own->pass, "gave a placement of job %s a rank that is not a number", own->job.job_id);
    return rank;
}

/* A reservation is not made where no job could run into it, so its refusal must have no effect. */
double gpusim_placement_refuse_until(const GpusimPlacement *placement, gint64 time)
{
    GpusimPass *pass = ((const View *)placement)->pass;
    if (placement->start == pass->replay->now)
        gpusim_pass_wake_at(pass, time);
    return GPUSIM_REFUSE;
}
