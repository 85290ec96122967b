/* What must not matter: when the clock began, what users are called, and the order of the rows. */
#include "load.h"
#include "site.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    SEEDS = 60
};

/* Changes a site, or the order in which its jobs are written. */
typedef void (*Disguise)(Site *site, int *order, GRand *random);

static void shift_by(Site *site, int shift_s)
{
    site->reserved_from += shift_s;
    site->reserved_until += shift_s;
    site->down_from += shift_s;
    site->down_until += shift_s;
    for (SiteJob *job = site->jobs; job < site->jobs + site->job_count; job++) {
        job->submit += shift_s;
        job->eligible += shift_s;
        job->cancel += job->cancel >= 0 ? shift_s : 0;
    }
}

static void shift_by_seconds(Site *site, G_GNUC_UNUSED int *order, GRand *random)
{
    shift_by(site, g_rand_int_range(random, 1, 1900000000));
}

static void shift_by_minutes(Site *site, G_GNUC_UNUSED int *order, GRand *random)
{
    shift_by(site, 60 * g_rand_int_range(random, 1, 30000000));
}

/* The new names sort in another order. */
static void rename_users(Site *site, G_GNUC_UNUSED int *order, GRand *random)
{
    int mask = g_rand_int_range(random, 1, 1000);
    for (SiteJob *job = site->jobs; job < site->jobs + site->job_count; job++)
        job->user ^= mask;
}

static void shuffle_rows(Site *site, int *order, GRand *random)
{
    for (int i = site->job_count - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1);
        int moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Each run's job, state, wait and length, sorted. */
static char *list_waits(guint32 seed, const char *spec, Disguise disguise)
{
    Site site;
    int order[SITE_MOST_JOBS];
    site_draw(&site, seed);
    for (int i = 0; i < SITE_MOST_JOBS; i++)
        order[i] = i;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (disguise != NULL)
        disguise(&site, order, random);

    g_autofree char *lines = site_write_lines(&site);
    g_autofree char *jobs = site_write_trace(&site, order);
    g_autoptr(GpusimTrace) trace = load_trace(jobs);
    g_autoptr(GpusimCluster) cluster = load_cluster(lines, trace);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load(spec, NULL);
    g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, NULL, NULL);
    cr_assert_not_null(schedule);

    g_autoptr(GPtrArray) waits = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        gboolean started = run.start != GPUSIM_NO_TIME;
        g_ptr_array_add(waits, g_strdup_printf("%s %s %d+%d", run.job_id, run.state,
                                               started ? (int)(run.start - run.eligible) : -1,
                                               started ? (int)(run.end - run.start) : -1));
    }
    g_ptr_array_sort(waits, compare_lines);
    g_ptr_array_add(waits, NULL);
    return g_strjoinv(", ", (char **)waits->pdata);
}

static void expect_no_effect(Disguise disguise, const char *exempt_policy)
{
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++)
        for (guint32 seed = 1; seed <= SEEDS && g_strcmp0((*kind)->name, exempt_policy) != 0; seed++) {
            g_autofree char *plain = list_waits(seed, (*kind)->name, NULL);
            g_autofree char *disguised = list_waits(seed, (*kind)->name, disguise);
            if (strcmp(plain, disguised) != 0) {
                g_printerr("%s\n%s\n", plain, disguised); /* too long for Criterion's log */
                cr_assert_fail("seed %u, %s: the waits differ", seed, (*kind)->name);
            }
        }
}

Test(disguises, shifting_all_times_changes_no_wait)
{
    expect_no_effect(shift_by_minutes, NULL);
    /* Slurm rounds its plans to bf_resolution on the clock, which by default means to whole minutes. */
    expect_no_effect(shift_by_seconds, "slurm");
}

Test(disguises, renaming_users_changes_no_wait)
{
    expect_no_effect(rename_users, NULL);
}

Test(disguises, shuffling_rows_changes_no_wait)
{
    expect_no_effect(shuffle_rows, NULL);
}
