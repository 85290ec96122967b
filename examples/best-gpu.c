/* A plug-in: EASY backfilling that gives each job the type of GPU on which it gains most. A job that would
 * gain less than `gain` anywhere else leaves the fast GPUs to those that would. One that would gain more
 * waits up to `patience` minutes for them.
 *
 *     cc -shared -fPIC best-gpu.c -o best-gpu.so $(pkg-config --cflags --libs gpusim)
 *     gpusim compare --trace jobs.csv --cluster slurm.conf --cluster speeds.csv --policy
 * backfill,./best-gpu.so
 */
#include <gpusim/policy.h>

static const GpusimOption gain = {
    .size = sizeof gain,
    .name = "gain",
    .help = "how many times as fast a GPU must run a job to be worth having",
    .fallback = "1.2",
    .min = 1,
    .max = 100,
};

static const GpusimOption patience = {
    .size = sizeof patience,
    .name = "patience",
    .help = "the minutes for which a job waits for such a GPU",
    .fallback = "0",
    .max = 24 * 60,
};

typedef struct {
    double gain;
    gint64 patience_s;
} State;

static void begin(GpusimSetup *setup, gpointer state)
{
    *(State *)state = (State){gpusim_setup_get_number(setup, &gain),
                              (gint64)(60 * gpusim_setup_get_number(setup, &patience))};
}

static double rank(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                   const GpusimPlacement *placement, gpointer state)
{
    const State *own = state;
    double share = placement->speed / placement->top_speed;
    if (share * own->gain > 1 || share >= 1) /* of the placements that are fast enough, the slowest is best */
        return 2 - share;

    gint64 deadline = job->eligible + own->patience_s;
    return placement->start < deadline ? gpusim_placement_refuse_until(placement, deadline) : share;
}

static const GpusimPolicyClass best_gpu = {
    .size = sizeof best_gpu,
    .name = "best-gpu",
    .options = (const GpusimOption *const[]){&gain, &patience, NULL},
    .state_size = sizeof(State),
    .has_plain_state = TRUE,
    .begin = begin,
    .base = "backfill",
    .rank_placement = rank,
};

GPUSIM_PLUGIN(best_gpu);
