/* The `slurm` policy against a real Slurm. With --verbose, the tests print the figures of docs/fidelity.md.
 */
#include "tests/fidelity/recording.h"

#include <math.h>
#include <string.h>

enum {
    CLOSE_S = 5,
    NEAR_S = 30,
    FARTHEST_S = 35
};

typedef enum {
    SAME_START,
    SAME_NODES,
    SAME_GPUS,
} Strictness;

typedef struct {
    guint recordings, starts, matches;
    gint64 largest_gap;
    const char *misses; /* a line for each run that does not match */
} Score;

/* A run that started on one side only is further off than any other. */
static gint64 gap_between(Start real, Start simulated)
{
    if (real.start == GPUSIM_NO_TIME || simulated.start == GPUSIM_NO_TIME)
        return real.start == simulated.start ? 0 : GPUSIM_UNLIMITED;
    return ABS(real.start - simulated.start);
}

static const char *describe(Start start)
{
    return start.start == GPUSIM_NO_TIME
               ? "never"
               : text_of("%" G_GINT64_FORMAT " s on %s (%s)", start.start, start.nodes, start.gpus);
}

static void add_recording(Score *score, const char *name, const char *const *changes, Strictness strictness)
{
    const GArray *recorded = recorded_starts(name);
    const GArray *replayed = simulated_starts(name, name, changes);
    score->recordings++;
    for (guint i = 0; i < recorded->len; i++) {
        Start real = g_array_index(recorded, Start, i);
        Start simulated = find_start(replayed, real.key);
        gint64 gap = gap_between(real, simulated);
        gboolean matches = gap <= CLOSE_S &&
                           (strictness < SAME_NODES || strcmp(real.nodes, simulated.nodes) == 0) &&
                           (strictness < SAME_GPUS || strcmp(real.gpus, simulated.gpus) == 0);
        score->starts += real.start != GPUSIM_NO_TIME;
        score->matches += real.start != GPUSIM_NO_TIME && matches;
        score->largest_gap = MAX(score->largest_gap, gap);
        if (!matches)
            score->misses = text_of("%s\n%s job %s: Slurm %s, replay %s%s", score->misses, name, real.key,
                                    describe(real), describe(simulated), gap > FARTHEST_S ? " TOO FAR" : "");
    }
}

static void assert_score(const Score *score, const char *title)
{
    const char *figures =
        text_of("%s: %u recordings, %u of %u starts match, largest gap %" G_GINT64_FORMAT " s", title,
                score->recordings, score->matches, score->starts, score->largest_gap);
    gboolean good =
        score->starts > 0 && score->matches >= 0.95 * score->starts && score->largest_gap <= FARTHEST_S;
    /* Criterion cuts long messages short. */
    if (!good)
        g_printerr("%s\n", score->misses);
    cr_log_info("%s", figures);
    cr_assert(good, "%s", figures);
}

Test(fidelity, exact_recordings_match_in_start_nodes_and_gpus)
{
    Score score = {.misses = ""};
    for (const Listing *row = list_recordings(); row->name != NULL; row++)
        if (strcmp(row->kind, "exact") == 0)
            add_recording(&score, row->name, NULL,
                          contains(row->note, "Do not compare GPU indices") ? SAME_NODES : SAME_GPUS);
    assert_score(&score, "exact");
}

static void assert_starts_match(const char *note)
{
    Score score = {.misses = ""};
    for (const Listing *row = list_recordings(); row->name != NULL; row++)
        if (contains(row->note, note))
            add_recording(&score, row->name, NULL, SAME_START);
    assert_score(&score, note);
}

Test(fidelity, starts_match_where_a_race_chose_the_nodes)
{
    assert_starts_match("Nodes only");
}

Test(fidelity, starts_match_where_timers_decided)
{
    assert_starts_match("Holds with timers");
}

/* A DownNodes line for each node, from the command that took it out to the one that resumed it. */
static const char *const *outages_in_timeline(const char *name)
{
    const GPtrArray *rows = recording_rows(name, "timeline.tsv", "\t");
    GPtrArray *lines = keep(g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) since = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < rows->len; i++) {
        char **row = g_ptr_array_index(rows, i);
        const char *node = strstr(row[4], "update NodeName=");
        if (node == NULL)
            continue;
        node += strlen("update NodeName=");
        node = text_of("%.*s", (int)strcspn(node, " "), node);
        const char *time = text_of("%.*s", (int)strcspn(row[0], "."), row[0]);
        if (contains(row[4], "State=RESUME"))
            g_ptr_array_add(lines, (gpointer)text_of("DownNodes=%s StartTime=%s EndTime=%s State=DRAIN", node,
                                                     (char *)g_hash_table_lookup(since, node), time));
        else
            g_hash_table_insert(since, (gpointer)node, (gpointer)time);
    }
    g_ptr_array_add(lines, NULL);
    return (const char *const *)lines->pdata;
}

Test(fidelity, starts_match_around_drained_and_downed_nodes)
{
    Score score = {.misses = ""};
    add_recording(&score, "node-drain", outages_in_timeline("node-drain"), SAME_START);
    assert_score(&score, "node-drain");
}

/* Replays the jobs and configuration of one recording, and compares them with what Slurm did in `target`. */
static void expect_alike(const char *source, const char *const *changes, const char *target)
{
    const GArray *recorded = recorded_starts(target);
    const GArray *replayed = simulated_starts(source, target, changes);
    double real_wait = 0;
    double simulated_wait = 0;
    double starts = 0;
    double near = 0;
    g_autoptr(GString) far = g_string_new(NULL);
    for (guint i = 0; i < recorded->len; i++) {
        Start real = g_array_index(recorded, Start, i);
        Start simulated = find_start(replayed, real.key);
        if (real.start == GPUSIM_NO_TIME)
            continue;
        cr_assert_neq(simulated.start, GPUSIM_NO_TIME, "%s job %s never starts", source, real.key);
        starts++;
        real_wait += (double)real.wait;
        simulated_wait += (double)simulated.wait;
        if (gap_between(real, simulated) <= NEAR_S)
            near++;
        else
            g_string_append_printf(far, " %s (%+" G_GINT64_FORMAT ")", real.key,
                                   simulated.start - real.start);
    }
    const char *figures =
        text_of("%s as %s: mean wait %.1f s against Slurm's %.1f s (%+.1f%%), %.0f%% within 30 s", source,
                target, simulated_wait / starts, real_wait / starts, 100 * (simulated_wait / real_wait - 1),
                100 * near / starts);
    cr_log_info("%s", figures);
    cr_expect(fabs(simulated_wait - real_wait) <= 0.1 * real_wait && near >= 0.8 * starts && starts > 0,
              "%s; further off are jobs%.600s", figures, far->str);
}

Test(fidelity, mixed_workloads_wait_as_long_as_under_slurm)
{
    guint count = 0;
    for (const Listing *row = list_recordings(); row->name != NULL; row++)
        if (g_str_has_prefix(row->name, "mixed-a-")) {
            expect_alike(row->name, NULL, row->name);
            count++;
        }
    cr_assert_gt(count, 0);
}

Test(fidelity, predicts_what_turning_backfill_off_does)
{
    expect_alike("mixed-a-backfill", LIST("SchedulerType=sched/builtin"), "mixed-a-builtin");
}

Test(fidelity, predicts_what_turning_backfill_on_does)
{
    expect_alike("mixed-a-builtin", LIST("SchedulerType=sched/backfill"), "mixed-a-backfill");
}
