/* One scenario against a baseline: the order of the work, and access to its results. */
#include "analysis/comparison/pairing.h"
#include "base/sized.h"

#include <math.h>

void add_change(Pairing *pairing, const char *metric, const Sample *sample)
{
    GpusimComparison *comparison = pairing->comparison;
    GpusimChange change = {.size = sizeof change,
                           .metric = g_string_chunk_insert(comparison->text, metric),
                           .key = "",
                           .group = "",
                           .jobs = (gint64)comparison->figures.jobs.compared,
                           .dropped = (gint64)comparison->dropped};
    estimate_change(&change, sample, RISK);
    g_array_append_val(comparison->changes, change);
}

void widen_levels(GpusimComparison *comparison, const GpusimComparison *other)
{
    for (guint i = 0; i < MIN(comparison->changes->len, other->changes->len); i++) {
        GpusimChange *own = &g_array_index(comparison->changes, GpusimChange, i);
        const GpusimChange *theirs = &g_array_index(other->changes, GpusimChange, i);
        if (own->blocks == 0 || strcmp(own->metric, theirs->metric) != 0 ||
            strcmp(own->key, theirs->key) != 0 || strcmp(own->group, theirs->group) != 0)
            continue;
        own->after_low = fmin(own->after_low, fmin(theirs->after, theirs->after_low));
        own->after_high = fmax(own->after_high, fmax(theirs->after, theirs->after_high));
    }
}

GpusimComparison *compare_replicates(const GpusimReplicates *baseline, const GpusimReplicates *changed,
                                     gboolean resamples)
{
    const GpusimTrace *trace = baseline->schedule->trace;
    GpusimComparison *comparison = g_new0(GpusimComparison, 1);
    comparison->changes = g_array_new(FALSE, FALSE, sizeof(GpusimChange));
    comparison->text = g_string_chunk_new(1 << 12);
    comparison->differences = warnings_new();
    comparison->notes = warnings_new();
    comparison->warnings = warnings_new();

    Pairing pairing = {{baseline, changed}, trace->jobs->len, baseline->count, .comparison = comparison};
    if (resamples)
        blocks_init(&pairing.blocks, trace);
    else
        blocks_init_none(&pairing.blocks, trace);
    comparison->figures = (Figures){
        .replicates = pairing.replicates, .blocks = pairing.blocks.count, .block_days = pairing.blocks.days};
    count_jobs(&pairing);
    compare_distributions(&pairing);
    compare_utilization(&pairing);
    compare_users(&pairing);
    compare_shares(&pairing);
    compare_losses(&pairing);
    compare_sharing(&pairing);
    compare_groups(&pairing);
    comparison->verdict = judge_replays(comparison, baseline->schedule, changed->schedule);
    weigh_doubts(comparison, baseline->schedule, changed->schedule);
    compare_other_models(&pairing, resamples);
    compare_configurations(&pairing);
    warn_of_misreadings(&pairing);
    blocks_clear(&pairing.blocks);
    return comparison;
}

GpusimComparison *gpusim_compare(const GpusimReplicates *baseline, const GpusimReplicates *changed,
                                 GError **error)
{
    const GpusimTrace *trace = baseline->schedule->trace;
    if (trace->jobs->len != changed->schedule->trace->jobs->len || baseline->count != changed->count ||
        baseline->seed != changed->seed) {
        set_input_error(error, "scenarios can be compared only if they have the same jobs, and were replayed "
                               "as many times with the same seed");
        return NULL;
    }
    return compare_replicates(baseline, changed, TRUE);
}

void gpusim_comparison_free(GpusimComparison *comparison)
{
    if (comparison == NULL)
        return;
    g_array_unref(comparison->changes);
    g_string_chunk_free(comparison->text);
    warnings_free(comparison->differences);
    warnings_free(comparison->notes);
    warnings_free(comparison->warnings);
    g_free(comparison);
}

gboolean gpusim_comparison_get_change(const GpusimComparison *comparison, gsize index, GpusimChange *change)
{
    if (index >= comparison->changes->len)
        return FALSE;
    sized_copy(change, &g_array_index(comparison->changes, GpusimChange, index));
    return TRUE;
}

gboolean gpusim_comparison_find_change(const GpusimComparison *comparison, const char *metric,
                                       GpusimChange *change)
{
    for (guint i = 0; i < comparison->changes->len; i++)
        if (strcmp(g_array_index(comparison->changes, GpusimChange, i).metric, metric) == 0)
            return gpusim_comparison_get_change(comparison, i, change);
    return FALSE;
}

#define FIGURE(member)                     \
    {                                      \
#member, offsetof(Figures, member) \
    }

double gpusim_comparison_get(const GpusimComparison *comparison, const char *figure)
{
    static const struct {
        const char *name;
        gsize offset;
    } figures[] = {
        FIGURE(replicates),          FIGURE(blocks),          FIGURE(block_days),
        FIGURE(jobs.compared),       FIGURE(jobs.sooner),     FIGURE(jobs.later),
        FIGURE(jobs.other_gpu_type), FIGURE(newly.rejected),  FIGURE(newly.never_started),
        FIGURE(newly.timed_out),     FIGURE(newly.preempted), FIGURE(newly.node_failed),
        FIGURE(identical),           FIGURE(sharing.speed),   FIGURE(sharing.stated),
        FIGURE(sharing.by_policy),   FIGURE(backlog),         FIGURE(moved_work),
        FIGURE(models.count),        FIGURE(models.least),    FIGURE(models.most),
        FIGURE(users.compared),      FIGURE(users.gain),      FIGURE(users.lose),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        if (strcmp(figures[i].name, figure) == 0)
            return G_STRUCT_MEMBER(double, &comparison->figures, figures[i].offset);
    return NAN;
}

const char *const *gpusim_comparison_get_differences(const GpusimComparison *comparison)
{
    return warnings_get(comparison->differences);
}

const char *const *gpusim_comparison_get_notes(const GpusimComparison *comparison)
{
    return warnings_get(comparison->notes);
}

const char *const *gpusim_comparison_get_warnings(const GpusimComparison *comparison)
{
    return warnings_get(comparison->warnings);
}

const GpusimDiagnostic *const *gpusim_comparison_get_diagnostics(const GpusimComparison *comparison)
{
    return warnings_get_diagnostics(comparison->warnings);
}
