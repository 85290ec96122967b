/* A comparison at cautious, typical and hopeful speeds of shared GPUs. */
#include "analysis/comparison/pairing.h"
#include "analysis/range/break-even.h"
#include "analysis/range/gpu-types.h"
#include "base/words.h"

#include <gpusim/range.h>
#include <math.h>

enum {
    CAUTIOUS,
    HOPEFUL,
    TYPICAL,
};

struct GpusimRange {
    GPtrArray *comparisons; /* in that order; the typical one only if it had to be replayed */
    const GpusimComparison *typical;
    gboolean has_break_even;
    int break_even_percent;
};

static gboolean depends_on_speed(const GpusimSchedule *schedule)
{
    return schedule->shared_s > 0 && !schedule->cluster->sharing.is_stated;
}

static void weigh_sharing(GpusimComparison *comparison, const GPtrArray *others)
{
    static const char *const assumptions[] = {[CAUTIOUS] = "at cautious speeds of sharing",
                                              [HOPEFUL] = "at hopeful speeds of sharing",
                                              [TYPICAL] = "at typical speeds of sharing"};
    for (guint i = 0; i < others->len && i < G_N_ELEMENTS(assumptions); i++) {
        weigh_assumption(
            comparison, others->pdata[i], assumptions[i],
            "Measure how fast the jobs run when they share, and state it as in SharingSpeed=70%.");
        if (comparison->verdict.has_poor_fit)
            weigh_poor_fit(others->pdata[i]);
    }
}

gboolean gpusim_find_range(const GpusimScenario *baseline, const GpusimReplicates *replicates,
                           const GpusimScenario *changed, GpusimComparison *comparison,
                           const GpusimReplicateOptions *options, GpusimRange **range, GError **error)
{
    *range = NULL;
    if (!weigh_gpu_types(baseline, replicates, changed, comparison, options, error))
        return FALSE;
    gboolean baseline_shares = depends_on_speed(replicates->schedule);
    gboolean is_stated = gpusim_comparison_get(comparison, "sharing.stated") > 0;
    if (!baseline_shares && (is_stated || !(gpusim_comparison_get(comparison, "sharing.speed") > 0)))
        return TRUE;

    Repetition repetition = repetition_of(baseline, replicates, changed, options);
    repetition.takes_assumption[BEFORE] = baseline_shares;
    repetition.takes_assumption[AFTER] = !is_stated;

    /* A policy that shares GPUs has a speed of its own; what-ifs have the typical ones. */
    gboolean is_typical = gpusim_comparison_get(comparison, "sharing.by_policy") == 0 &&
                          replicates->schedule->jobs_per_gpu <= 1;
    const char *lines[] = {[CAUTIOUS] = "SharingSpeed=cautious",
                           [HOPEFUL] = "SharingSpeed=hopeful",
                           [TYPICAL] = is_typical ? NULL : "SharingSpeed=typical",
                           NULL};
    g_autoptr(GpusimRange) found = g_new0(GpusimRange, 1);
    found->comparisons = compare_assuming(&repetition, lines, error);
    found->has_break_even = !baseline_shares;
    if (found->comparisons == NULL ||
        (found->has_break_even && !find_break_even(&repetition, &found->break_even_percent, error)))
        return FALSE;
    found->typical = is_typical ? comparison : found->comparisons->pdata[TYPICAL];
    weigh_sharing(comparison, found->comparisons);
    *range = g_steal_pointer(&found);
    return TRUE;
}

void gpusim_range_free(GpusimRange *range)
{
    if (range == NULL)
        return;
    g_clear_pointer(&range->comparisons, g_ptr_array_unref);
    g_free(range);
}

const GpusimComparison *gpusim_range_get_comparison(const GpusimRange *range, const char *speeds)
{
    int index = word_index("cautious|hopeful|typical", '|', speeds);
    return index == TYPICAL ? range->typical : index >= 0 ? range->comparisons->pdata[index] : NULL;
}

gboolean gpusim_range_get_break_even(const GpusimRange *range, double *speed)
{
    *speed = range->break_even_percent > 0 ? range->break_even_percent / 100.0 : NAN;
    return range->has_break_even;
}
