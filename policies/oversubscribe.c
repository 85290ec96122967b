/* EASY backfilling on GPUs that several jobs may hold at once, each running slower for it. */
#include "builtin.h"

#include <string.h>

static const GpusimOption jobs_per_gpu = {
    .size = sizeof(GpusimOption),
    .name = "jobs-per-gpu",
    .help = "how many jobs may hold one GPU",
    .fallback = "2",
    .min = 1,
    .max = 64,
    .whole = TRUE,
};

static const GpusimOption busy = {
    .size = sizeof(GpusimOption),
    .name = "busy",
    .help = "the share of its time that a job keeps its GPU busy, unless the trace has it; 1 is plain time "
            "slicing",
    .fallback = "1",
    .min = 0,
    .max = 1,
};

static const GpusimOption limits = {
    .size = sizeof(GpusimOption),
    .name = "limits",
    .help = "whether time limits stretch as a job slows down, or stay fixed so that it may time out",
    .fallback = "stretch",
    .choices = "stretch|fixed",
};

static void begin(GpusimSetup *setup, gpointer state)
{
    ((Backfill *)state)->depth = (guint)gpusim_setup_get_number(setup, &backfill_option_depth);
    gpusim_setup_share_gpus(setup, (guint)gpusim_setup_get_number(setup, &jobs_per_gpu),
                            gpusim_setup_get_number(setup, &busy),
                            strcmp(gpusim_setup_get_choice(setup, &limits), "stretch") == 0);
    gpusim_setup_note(setup, "Sharing slows jobs down, so compare turnaround as well as wait.");
    gpusim_setup_note(setup,
                      "Slurm shares GPUs through shard or mps, not OverSubscribe, which shares only CPUs.");
}

const GpusimPolicyClass oversubscribe_policy = {
    .size = sizeof(GpusimPolicyClass),
    .name = "oversubscribe",
    .summary = "EASY backfilling with shared GPUs: idle ones first, and jobs slow down while they share.",
    .options = (const GpusimOption *const[]){&jobs_per_gpu, &busy, &limits, &backfill_option_depth,
                                             &gpusim_option_order, NULL},
    .state_size = sizeof(Backfill),
    .begin = begin,
    .schedule = backfill_schedule,
    .has_plain_state = TRUE,
};
