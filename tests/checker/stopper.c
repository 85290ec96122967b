#include "stopper.h"

static const GpusimOption jobs_per_gpu = {
    .size = sizeof jobs_per_gpu, .name = "jobs-per-gpu", .fallback = "1", .min = 1, .max = 4};

static void begin(GpusimSetup *setup, gpointer seed)
{
    *(guint32 *)seed = gpusim_setup_get_seed(setup);
    gpusim_setup_share_gpus(setup, (guint)gpusim_setup_get_number(setup, &jobs_per_gpu), 1, TRUE);
}

static GpusimJobInfo info_of(const GpusimPass *pass, const GpusimJob *job)
{
    GpusimJobInfo info = {.size = sizeof info};
    gpusim_pass_get_job(pass, job, &info);
    return info;
}

/* `job` is NULL for a lot that holds for the whole pass. */
static gboolean one_in(guint odds, const GpusimPass *pass, const GpusimJob *job, const guint32 *seed)
{
    guint64 number = job != NULL ? (guint64)info_of(pass, job).number + 1 : 0;
    guint64 key = (((guint64)gpusim_pass_get_time(pass) * 1009 + number) * 1013 + *seed) * 1019 + odds;
    key *= G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    return ((key ^ key >> 29) * G_GUINT64_CONSTANT(0xBF58476D1CE4E5B9) >> 40) % odds == 0;
}

static GPtrArray *list_stoppable(const GpusimPass *pass)
{
    GPtrArray *jobs = gpusim_pass_list_running(pass);
    for (guint i = jobs->len; i-- > 0;)
        if (info_of(pass, jobs->pdata[i]).stops >= MOST_STOPS)
            g_ptr_array_remove_index(jobs, i);
    return jobs;
}

static void stop_some(GpusimPass *pass, guint odds, const guint32 *seed)
{
    g_autoptr(GPtrArray) jobs = list_stoppable(pass);
    for (guint i = 0; i < jobs->len; i++)
        if (one_in(odds, pass, jobs->pdata[i], seed))
            gpusim_pass_stop(pass, jobs->pdata[i]);
}

static void backfill(GpusimPass *pass)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        if (gpusim_pass_try_start(pass, job))
            continue;
        if (gpusim_pass_count_reservations(pass, job) >= 2)
            gpusim_pass_skip_unstartable(pass, job);
        else if (!gpusim_pass_keep_room(pass, job))
            return;
    }
}

static void make_room_for_some(GpusimPass *pass, const guint32 *seed)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        if (gpusim_pass_try_start(pass, job))
            continue;
        g_autoptr(GPtrArray) candidates = list_stoppable(pass);
        if (!(one_in(4, pass, job, seed) && gpusim_pass_make_room(pass, job, candidates)) &&
            gpusim_pass_count_reservations(pass, job) == 0)
            gpusim_pass_reserve(pass, job);
    }
}

static void schedule(GpusimPass *pass, gpointer seed)
{
    stop_some(pass, 23, seed);
    if (one_in(3, pass, NULL, seed))
        make_room_for_some(pass, seed);
    else
        backfill(pass);
    stop_some(pass, 29, seed);
    if (one_in(5, pass, NULL, seed))
        gpusim_pass_wake_at(pass, gpusim_pass_get_time(pass) + 7);
}

const GpusimPolicyClass stopper_policy = {
    .size = sizeof stopper_policy,
    .name = "stopper",
    .options = (const GpusimOption *const[]){&jobs_per_gpu, NULL},
    .state_size = sizeof(guint32),
    .begin = begin,
    .schedule = schedule,
    .has_plain_state = TRUE,
};
