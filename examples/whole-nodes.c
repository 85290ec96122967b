/* A plug-in: EASY backfilling that keeps whole nodes free for large jobs. A job goes where it strands the
 * fewest GPUs, and waits up to `patience` minutes before it breaks into a node whose GPUs are all free.
 *
 *     cc -shared -fPIC whole-nodes.c -o whole-nodes.so $(pkg-config --cflags --libs gpusim)
 *     gpusim compare --trace jobs.csv --cluster slurm.conf --policy backfill,./whole-nodes.so:patience=10
 */
#include <gpusim/policy.h>

static const GpusimOption patience = {
    .size = sizeof patience,
    .name = "patience",
    .help = "the minutes for which a job waits rather than break into a free node",
    .fallback = "0",
    .max = 24 * 60,
};

typedef struct {
    gint64 patience_s;
} State;

static void begin(GpusimSetup *setup, gpointer state)
{
    ((State *)state)->patience_s = (gint64)(60 * gpusim_setup_get_number(setup, &patience));
}

static double rank(const GpusimPass *pass, const GpusimJobInfo *job, const GpusimPlacement *placement,
                   gpointer state)
{
    gint64 broken_nodes = 0;
    gint64 gpus_left = 0;
    for (gint64 i = 0; i < placement->nodes; i++) {
        const GpusimPart *part = placement->parts[i];
        GpusimNodeInfo node = {.size = sizeof node};
        gpusim_pass_get_node(pass, (gsize)part->node, &node);
        broken_nodes += part->free_gpus == node.gpus && part->gpus < node.gpus;
        gpus_left += MAX(0, part->free_gpus - part->gpus);
    }

    gint64 deadline = job->eligible + ((const State *)state)->patience_s;
    if (broken_nodes > 0 && placement->start < deadline)
        return gpusim_placement_refuse_until(placement, deadline);
    return -(double)broken_nodes - (double)gpus_left / (double)(gpus_left + 1);
}

static const GpusimPolicyClass whole_nodes = {
    .size = sizeof whole_nodes,
    .name = "whole-nodes",
    .options = (const GpusimOption *const[]){&patience, NULL},
    .state_size = sizeof(State),
    .has_plain_state = TRUE,
    .begin = begin,
    .base = "backfill",
    .rank_placement = rank,
};

GPUSIM_PLUGIN(whole_nodes);
