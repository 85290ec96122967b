/* The `slurm` policy against the recordings of Slurm 25.11. Each job is judged by its last run. With
 * --verbose, the tests print the figures of docs/fidelity.md. */
#include "tests/fidelity/recording.h"

#include <math.h>

typedef struct {
    int most_shift_s; /* the timers are moved by up to this to either side, and the replays are averaged */
    int close_s;
    double least_close, most_error; /* shares of the starts, and of Slurm's mean wait */
} Target;

/* For a workload that Slurm itself does not repeat exactly, and for one in which no race decides anything. */
static const Target statistical = {2, 30, 0.65, 0.08};
static const Target exact = {0, 5, 0.9, INFINITY};

/* These miss the target for the mean wait, as docs/fidelity.md says. They must not get worse. */
static const Target short_of_it = {2, 30, 0.65, 0.11};
static const Target further_short = {2, 30, 0.65, 0.13};

static const struct {
    const char *name;
    const Target *target;
    const char *changes[4]; /* --set lines for what the recording's files do not say */
} recordings[] = {
    {"scavenger", &short_of_it, {NULL}},
    {"scavenger-again", &short_of_it, {NULL}},
    {"tenants-22.05", &short_of_it, {NULL}},
    {"tenants", &statistical, {NULL}},
    {"tenants-directives", &statistical, {NULL}},
    {"topology-tree", &statistical, {NULL}},
    {"topology-block", &further_short, {NULL}},
    {"deep-queue", &statistical, {NULL}},
    {"deep-queue-again", &statistical, {NULL}},
    {"requests", &exact, {NULL}},
    {"rules", &exact, {NULL}},
    {"outages", &exact, {"BootTime=20"}},
};

typedef struct {
    double jobs, close_starts, real_wait_s, simulated_wait_s;
    const char *far; /* the jobs that are not close */
} Agreement;

/* By job id, the last Start of each job that ran. */
static GHashTable *last_runs(const GArray *starts)
{
    GHashTable *runs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < starts->len; i++) {
        Start *start = &g_array_index(starts, Start, i);
        if (start->start != GPUSIM_NO_TIME)
            g_hash_table_insert(runs, (gpointer)start->job_id, start);
    }
    return runs;
}

static void add_replay(Agreement *agreement, const GArray *recorded, const GArray *replayed, gint64 close_s)
{
    g_autoptr(GHashTable) real_runs = last_runs(recorded);
    g_autoptr(GHashTable) simulated_runs = last_runs(replayed);
    g_autoptr(GString) far = g_string_new(NULL);
    cr_expect_eq(g_hash_table_size(simulated_runs), g_hash_table_size(real_runs));
    for (guint i = 0; i < recorded->len; i++) {
        const Start *real = &g_array_index(recorded, Start, i);
        const Start *simulated = g_hash_table_lookup(simulated_runs, real->job_id);
        if (g_hash_table_lookup(real_runs, real->job_id) != real)
            continue;
        cr_assert_not_null(simulated, "job %s never starts", real->job_id);
        agreement->jobs++;
        agreement->real_wait_s += (double)(real->start - real->submit);
        agreement->simulated_wait_s += (double)(simulated->start - simulated->submit);
        if (ABS(simulated->start - real->start) <= close_s)
            agreement->close_starts++;
        else
            g_string_append_printf(far, " %s (%+" G_GINT64_FORMAT ")", real->job_id,
                                   simulated->start - real->start);
    }
    agreement->far = text_of("%.600s", far->str);
}

Test(fidelity, jobs_wait_as_long_as_under_newer_slurm)
{
    for (gsize i = 0; i < G_N_ELEMENTS(recordings); i++) {
        const char *name = recordings[i].name;
        const Target *target = recordings[i].target;
        const GArray *recorded = recorded_starts(name);
        Agreement sum = {0};
        for (int shift_s = -target->most_shift_s; shift_s <= target->most_shift_s; shift_s++)
            add_replay(&sum, recorded, shifted_starts(name, shift_s, recordings[i].changes), target->close_s);
        double error = sum.simulated_wait_s / sum.real_wait_s - 1;
        const char *figures =
            text_of("%s: mean wait %.1f s against Slurm's %.1f s (%+.1f%%), %.0f%% of starts within %d s",
                    name, sum.simulated_wait_s / sum.jobs, sum.real_wait_s / sum.jobs, 100 * error,
                    100 * sum.close_starts / sum.jobs, target->close_s);
        cr_log_info("%s", figures);
        cr_expect(fabs(error) <= target->most_error && sum.close_starts >= target->least_close * sum.jobs,
                  "%s; further off are jobs%s", figures, sum.far);
    }
}
