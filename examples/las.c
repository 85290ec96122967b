/* A plug-in: least attained service, as in Tiresias (Gu et al., NSDI 2019). The job that has had the least
 * GPU time goes first, and stops jobs that have had much more. Short jobs then end soon, though nobody knows
 * which they are.
 *
 *     cc -shared -fPIC las.c -o las.so $(pkg-config --cflags --libs gpusim)
 *     gpusim compare --trace jobs.csv --policy backfill,./las.so
 *
 * A line such as --set 'Jobs=ALL Checkpoint=30m SaveTime=1m RestoreTime=2m' replaces its cost of a stop.
 */
#include <gpusim/stops.h>

enum {
    SAVE_S = 10,
    RESTORE_S = 20,

    /* A job stops only those that have had so many times its service, and so long on its GPUs on top. Two
     * jobs then take turns ever more seldom. */
    FACTOR = 4,
    HEAD_START_S = 120,

    /* A job that has not run yet tries to stop others in every pass, and the rest do once a round. After so
     * many have failed, the pass only fills what is free. */
    RETRY_S = 60,
    ROUND_S = 1800,
    DEPTH = 8,
};

static void begin(GpusimSetup *setup, G_GNUC_UNUSED gpointer state)
{
    gpusim_setup_checkpoint_jobs(setup, 0, SAVE_S, RESTORE_S);
}

static double rank(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                   G_GNUC_UNUSED gpointer state)
{
    return (double)-job->service_s;
}

static void schedule(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    gint64 now = gpusim_pass_get_time(pass);
    int failures = 0;
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        if (gpusim_pass_try_start(pass, job))
            continue;
        gint64 service_s = gpusim_pass_get_service_s(pass, job);
        gint64 least_s = FACTOR * service_s + HEAD_START_S * MAX(1, gpusim_job_get_gpus(job));
        gboolean may_stop = service_s == 0 || now % ROUND_S == 0;
        if (may_stop && gpusim_pass_make_room_by_service(pass, job, least_s))
            continue;
        gpusim_pass_wake_at(pass, now - now % ROUND_S + ROUND_S);
        if (service_s == 0 && failures < DEPTH)
            gpusim_pass_wake_at(pass, now + RETRY_S);
        failures = may_stop ? failures + 1 : DEPTH;
        if (failures >= DEPTH)
            gpusim_pass_skip_unstartable(pass, job);
    }
}

static const GpusimPolicyClass las = {
    .size = sizeof las,
    .name = "las",
    .begin = begin,
    .schedule = schedule,
    .rank_job = rank,
    .has_fixed_ranks = TRUE,
    .has_plain_state = TRUE,
};

GPUSIM_PLUGIN(las);
