/* When slurmctld's two schedulers run. */
#include "../builtin.h"
#include "slurm.h"

#include <math.h>

/* slurmctld's timers begin about this long after it starts. */
static const double start_up_s = 0.9;

/* After this long without a job coming or going, it pays to look for a standstill. */
static const gint64 doze_after_s = 600;

static const GpusimOption started = {
    .size = sizeof(GpusimOption),
    .name = "started",
    .help =
        "when slurmctld started, in seconds from the first submission, which sets the phase of its timers",
    .fallback = "by --seed",
    .min = -1e9,
    .max = 1e9,
};

static void begin(GpusimSetup *setup, gpointer state)
{
    Slurm *slurm = state;
    parameters_read(&slurm->parameters, setup);
    double offset_s = gpusim_setup_get_number(setup, &started);
    if (isnan(offset_s)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(gpusim_setup_get_seed(setup));
        offset_s = -g_rand_double_range(random, 1, 1 + (double)MAX(1, slurm->parameters.bf_interval));
    }
    slurm->start = gpusim_setup_get_first_submit(setup) + (gint64)floor(offset_s + start_up_s);
    slurm->last_full_pass = slurm->last_pass = slurm->start;
    /* The nodes' registration makes backfill run its first cycle, with or without jobs. */
    slurm->next_cycle = slurm->start + slurm->parameters.bf_interval;
    if (slurm->next_cycle < gpusim_setup_get_first_submit(setup))
        slurm->next_cycle += slurm->parameters.bf_interval;
    slurm->last_late_end = slurm->last_cycle = GPUSIM_NO_TIME;
    slurm->tally.counts = g_hash_table_new(NULL, NULL);
    gpusim_setup_use_timers(setup, slurm->start);
    gpusim_setup_allow_preemption(setup);
}

/* Each pass begins a new tally. */
static void copy(gpointer state)
{
    ((Slurm *)state)->tally.counts = g_hash_table_new(NULL, NULL);
}

static void end(gpointer state)
{
    Slurm *slurm = state;
    g_hash_table_unref(slurm->tally.counts);
}

/* A full pass comes every sched_interval. Submissions and ends ask for a shallower one, which comes at once
 * or, more often, no sooner than batch_sched_delay after the last. */
static void tick_main_scheduler(Slurm *slurm, GpusimPass *pass, GpusimChanges changes)
{
    const Parameters *parameters = &slurm->parameters;
    gint64 now = gpusim_pass_get_time(pass);
    gint64 interval_s = MAX(1, parameters->sched_interval);
    GpusimChanges urgent =
        GPUSIM_CHANGE_KILL | GPUSIM_CHANGE_INTERACTIVE | (parameters->has_clean_up ? GPUSIM_CHANGE_END : 0);
    gboolean at_once = !parameters->defer && (changes & urgent);
    if (changes &
        (GPUSIM_CHANGE_SUBMISSION | GPUSIM_CHANGE_OPENING | (at_once ? 0 : urgent | GPUSIM_CHANGE_END)))
        slurm->pass_requested = TRUE;

    gboolean full = FALSE;
    if (changes & GPUSIM_CHANGE_LATE_END)
        slurm->last_late_end = now;
    gboolean has_ticked = slurm->last_late_end == now;
    if (now >= slurm->last_full_pass + interval_s) {
        slurm->last_full_pass =
            now - (now - slurm->last_full_pass) % interval_s; /* those that could do nothing were left out */
        slurm->last_pass = MAX(slurm->last_pass, slurm->last_full_pass);
        full = slurm->last_full_pass == now && !has_ticked;
    }
    gboolean due = full || (slurm->pass_requested && !has_ticked &&
                            now >= slurm->last_pass + parameters->batch_sched_delay);
    if (due) {
        slurm->last_pass = now;
        slurm->pass_requested = FALSE;
    }
    if (due || at_once)
        run_main_scheduler(slurm, pass, full);
}

/* After bf_interval, backfill runs as soon as anything has changed. While jobs wait, something always has. */
static void tick_backfill(Slurm *slurm, GpusimPass *pass, GpusimChanges changes, gboolean comes_before_ends)
{
    gint64 now = gpusim_pass_get_time(pass);
    slurm->cycle_wanted |= (changes & ~(GPUSIM_CHANGE_QUEUE | GPUSIM_CHANGE_NODES)) != 0;
    if (slurm->cycle_wanted && now >= slurm->next_cycle && !comes_before_ends) {
        gboolean had_jobs = !gpusim_pass_is_queue_empty(pass);
        run_backfill(slurm, pass);
        slurm->cycle_wanted = had_jobs;
        slurm->last_cycle = now;
        slurm->next_cycle = now + slurm->parameters.bf_interval;
    }
}

/* Moves backfill's timer on as if it had ticked all along. */
static void wake_up(Slurm *slurm, gint64 now)
{
    gint64 interval_s = slurm->parameters.bf_interval;
    if (slurm->cycle_wanted && interval_s > 0 && now > slurm->next_cycle)
        slurm->next_cycle += (now - slurm->next_cycle + interval_s - 1) / interval_s * interval_s;
}

static gboolean may_doze(Slurm *slurm, GpusimPass *pass, GpusimChanges changes)
{
    gint64 now = gpusim_pass_get_time(pass);
    gboolean is_quiet = (changes & ~GPUSIM_CHANGE_NODES) == 0;
    if (is_quiet && now < slurm->next_doze)
        return FALSE;
    if (is_quiet && !slurm->pass_requested && !gpusim_pass_is_queue_empty(pass) &&
        gpusim_pass_is_at_standstill(pass))
        return TRUE;
    slurm->next_doze = now + doze_after_s;
    return FALSE;
}

static void set_timers(const Slurm *slurm, GpusimPass *pass)
{
    const Parameters *parameters = &slurm->parameters;
    if (slurm->pass_requested)
        gpusim_pass_wake_at(
            pass, MAX(slurm->last_pass + parameters->batch_sched_delay, gpusim_pass_get_time(pass) + 1));
    if (parameters->sched_interval >= 0 && (slurm->pass_requested || !gpusim_pass_is_queue_empty(pass)))
        gpusim_pass_wake_at(pass, slurm->last_full_pass + MAX(1, parameters->sched_interval));
    if (parameters->backfills && slurm->cycle_wanted)
        gpusim_pass_wake_at(pass, MAX(slurm->next_cycle, gpusim_pass_get_time(pass) + 1));
}

static void schedule(GpusimPass *pass, gpointer state)
{
    Slurm *slurm = state;
    GpusimChanges changes = gpusim_pass_get_changes(pass);
    gboolean comes_before_ends = gpusim_pass_comes_before_ends(pass);
    if (slurm->dozes)
        wake_up(slurm, gpusim_pass_get_time(pass));
    if (slurm->parameters.sched_interval >= 0)
        tick_main_scheduler(slurm, pass, changes);
    if (slurm->parameters.backfills)
        tick_backfill(slurm, pass, changes, comes_before_ends);
    slurm->dozes = may_doze(slurm, pass, changes);
    if (!slurm->dozes)
        set_timers(slurm, pass);
}

const GpusimPolicyClass slurm_policy = {
    .size = sizeof(GpusimPolicyClass),
    .name = "slurm",
    .summary =
        "slurmctld as the configuration sets it up: its main scheduler, backfill, timers and preemption.",
    .options = (const GpusimOption *const[]){&gpusim_option_release, &started, &gpusim_option_order, NULL},
    .state_size = sizeof(Slurm),
    .begin = begin,
    .schedule = schedule,
    .end = end,
    .copy = copy,
};
