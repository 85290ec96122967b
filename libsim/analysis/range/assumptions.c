#include "analysis/range/assumptions.h"

#include "base/sized.h"

/* The comparison under one assumption. */
typedef struct {
    GpusimCluster *clusters[SIDES]; /* NULL for a side that does not take the assumption */
    GpusimScenario scenarios[SIDES];
    const GpusimReplicates *replicates[SIDES];
    GpusimComparison *comparison;
} Case;

static void case_clear(gpointer data)
{
    Case *self = data;
    for (int side = 0; side < SIDES; side++)
        gpusim_cluster_free(self->clusters[side]);
}

Repetition repetition_of(const GpusimScenario *baseline, const GpusimReplicates *replicates,
                         const GpusimScenario *changed, const GpusimReplicateOptions *options)
{
    Repetition repetition = {{baseline, changed}, {TRUE, TRUE}, replicates, .options.size = sizeof *options};
    sized_copy(&repetition.options, options);
    repetition.options.replicates = replicates->count;
    repetition.options.seed = replicates->seed;
    repetition.options.deadline = 0;
    repetition.options.best_model_only = TRUE;
    return repetition;
}

static guint count_threads(const Repetition *repetition)
{
    return repetition->options.threads > 0 ? repetition->options.threads : g_get_num_processors();
}

guint repetition_width(const Repetition *repetition)
{
    return (count_threads(repetition) - 1) / repetition->options.replicates + 1;
}

static gboolean is_replayed(const Repetition *repetition, int side)
{
    return side == AFTER || repetition->takes_assumption[side];
}

/* Adds to `to_replay` the scenarios of the case that have no replicates yet. */
static gboolean case_load(Case *self, const Repetition *repetition, const char *assumption,
                          GPtrArray *to_replay, GError **error)
{
    for (int side = 0; side < SIDES; side++) {
        const GpusimScenario *given = repetition->scenarios[side];
        if (repetition->takes_assumption[side]) {
            self->clusters[side] = gpusim_cluster_overlay(
                given->cluster, NULL, (const char *[]){assumption, NULL}, NULL, given->trace, error);
            if (self->clusters[side] == NULL)
                return FALSE;
        }
        self->scenarios[side] = (GpusimScenario){
            sizeof *given, self->clusters[side] != NULL ? self->clusters[side] : given->cluster, given->trace,
            given->policy};
        if (is_replayed(repetition, side))
            g_ptr_array_add(to_replay, &self->scenarios[side]);
    }
    return TRUE;
}

static void case_compare(gpointer data, G_GNUC_UNUSED gpointer unused)
{
    Case *self = data;
    self->comparison = compare_replicates(self->replicates[BEFORE], self->replicates[AFTER], TRUE);
}

/* Replays the first `count` assumptions side by side. */
static gboolean add_comparisons(GPtrArray *comparisons, const Repetition *repetition,
                                const char *const *assumptions, guint count, GError **error)
{
    g_autoptr(GArray) cases = g_array_sized_new(FALSE, TRUE, sizeof(Case), count);
    g_array_set_clear_func(g_array_set_size(cases, count), case_clear);
    g_autoptr(GPtrArray) to_replay = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        if (!case_load(&g_array_index(cases, Case, i), repetition, assumptions[i], to_replay, error))
            return FALSE;
    g_ptr_array_add(to_replay, NULL);
    g_autoptr(GPtrArray) replayed =
        gpusim_replicate((const GpusimScenario *const *)to_replay->pdata, &repetition->options, error);
    if (replayed == NULL)
        return FALSE;

    GThreadPool *pool = g_thread_pool_new(case_compare, NULL, (gint)count, FALSE, NULL);
    for (guint i = 0, next = 0; i < count; i++) {
        Case *each = &g_array_index(cases, Case, i);
        for (int side = 0; side < SIDES; side++)
            each->replicates[side] =
                is_replayed(repetition, side) ? replayed->pdata[next++] : repetition->baseline;
        g_thread_pool_push(pool, each, NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(comparisons, g_array_index(cases, Case, i).comparison);
    return TRUE;
}

/* No more replays are held in memory than it takes to keep the threads busy. */
GPtrArray *compare_assuming(const Repetition *repetition, const char *const *assumptions, GError **error)
{
    g_autoptr(GPtrArray) comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_comparison_free);
    guint count = g_strv_length((char **)assumptions);
    while (comparisons->len < count)
        if (!add_comparisons(comparisons, repetition, assumptions + comparisons->len,
                             MIN(repetition_width(repetition), count - comparisons->len), error))
            return NULL;
    return g_steal_pointer(&comparisons);
}
