/* Several models can fit a site's record about equally well, and still answer a what-if differently. Nothing
 * tells which is right, so the intervals cover all of them, and a verdict must hold under each. */
#include "analysis/comparison/pairing.h"

#include <math.h>

static char *name_of(const GpusimChange *change)
{
    return g_strjoin("\n", change->metric, change->key, change->group, NULL);
}

/* A bound that is NAN is open, and stays so. No metric falls below 0. */
static void widen_change(GpusimChange *own, const GpusimChange *theirs)
{
    if (isnan(own->delta) || isnan(theirs->delta))
        return;
    own->low = isnan(own->low) || isnan(theirs->low) ? NAN : MIN(own->low, MAX(theirs->low, -own->before));
    own->high = isnan(own->high) || isnan(theirs->high) ? NAN : MAX(own->high, theirs->high);
    if (strcmp(own->verdict, theirs->verdict) != 0)
        own->verdict = "unclear";
}

static void widen_changes(GpusimComparison *comparison, const GpusimComparison *other)
{
    g_autoptr(GHashTable) theirs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < other->changes->len; i++) {
        GpusimChange *change = &g_array_index(other->changes, GpusimChange, i);
        g_hash_table_insert(theirs, name_of(change), change);
    }
    for (guint i = 0; i < comparison->changes->len; i++) {
        GpusimChange *own = &g_array_index(comparison->changes, GpusimChange, i);
        g_autofree char *name = name_of(own);
        if (g_hash_table_contains(theirs, name))
            widen_change(own, g_hash_table_lookup(theirs, name));
    }
}

static void note_mean_wait(Figures *figures, const GpusimComparison *under_model)
{
    GpusimChange wait = {.size = sizeof wait, .delta = NAN};
    gpusim_comparison_find_change(under_model, "wait.mean", &wait);
    figures->models.least = fmin(figures->models.least, wait.delta);
    figures->models.most = fmax(figures->models.most, wait.delta);
}

/* NOLINTNEXTLINE(misc-no-recursion): another model has no further ones */
void compare_other_models(Pairing *pairing, gboolean resamples)
{
    GpusimComparison *comparison = pairing->comparison;
    Figures *figures = &comparison->figures;
    const GPtrArray *before = pairing->sides[BEFORE]->other_models;
    const GPtrArray *after = pairing->sides[AFTER]->other_models;
    guint count = before->len == after->len ? before->len : 0;
    figures->models.count = 1 + count;
    figures->models.least = figures->models.most = NAN;
    note_mean_wait(figures, comparison);
    if (count == 0 || before == after)
        return;

    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_comparison_free);
    for (guint i = 0; i < count; i++) {
        GpusimComparison *other = compare_replicates(before->pdata[i], after->pdata[i], resamples);
        g_ptr_array_add(others, other);
        widen_changes(comparison, other);
        widen_levels(comparison, other);
        note_mean_wait(figures, other);
        figures->identical = MIN(figures->identical, other->figures.identical);
    }
    weigh_models(comparison, others);
}
