/* Backfilling (Mu'alem and Feitelson, 2001): start jobs in order, reserve room for the first few that do
 * not fit, and let later jobs pass them if that delays no reservation. EASY reserves for one job, and
 * conservative backfilling for all. */
#include "builtin.h"

void backfill_schedule(GpusimPass *pass, gpointer state)
{
    const Backfill *backfill = state;
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        if (gpusim_pass_try_start(pass, job))
            continue;
        if (gpusim_pass_count_reservations(pass, job) >= backfill->depth)
            gpusim_pass_skip_unstartable(pass, job);
        else if (!gpusim_pass_keep_room(pass, job))
            return;
    }
}

const GpusimOption backfill_option_depth = {
    .size = sizeof(GpusimOption),
    .name = "depth",
    .help = "how many blocked jobs get a reservation",
    .fallback = "1",
    .min = 0,
    .max = 1e9,
    .whole = TRUE,
};

static void begin_easy(GpusimSetup *setup, gpointer state)
{
    ((Backfill *)state)->depth = (guint)gpusim_setup_get_number(setup, &backfill_option_depth);
}

static void begin_conservative(G_GNUC_UNUSED GpusimSetup *setup, gpointer state)
{
    ((Backfill *)state)->depth = G_MAXUINT;
}

const GpusimPolicyClass backfill_policy = {
    .size = sizeof(GpusimPolicyClass),
    .name = "backfill",
    .summary = "EASY backfilling: a job may pass the first blocked one if it cannot delay it.",
    .options = (const GpusimOption *const[]){&backfill_option_depth, &gpusim_option_order, NULL},
    .state_size = sizeof(Backfill),
    .begin = begin_easy,
    .schedule = backfill_schedule,
    .has_plain_state = TRUE,
};

const GpusimPolicyClass conservative_policy = {
    .size = sizeof(GpusimPolicyClass),
    .name = "conservative",
    .summary = "Conservative backfilling: a job may pass blocked ones if it can delay none of them.",
    .options = (const GpusimOption *const[]){&gpusim_option_order, NULL},
    .state_size = sizeof(Backfill),
    .begin = begin_conservative,
    .schedule = backfill_schedule,
    .has_plain_state = TRUE,
};
