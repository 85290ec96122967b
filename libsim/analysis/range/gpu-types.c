#include "analysis/range/gpu-types.h"

#include "analysis/comparison/pairing.h"
#include "analysis/range/assumptions.h"

/* Of all GPU time. */
static const double least_moved_share = 0.05;

gboolean weigh_gpu_types(const GpusimScenario *baseline, const GpusimReplicates *replicates,
                         const GpusimScenario *changed, GpusimComparison *comparison,
                         const GpusimReplicateOptions *options, GError **error)
{
    /* One generation of GPUs is about twice as fast as the one before. */
    static const char *const lines[] = {"OtherTypeSpeed=50%", "OtherTypeSpeed=200%", NULL};
    static const char *const assumptions[] = {"if jobs that move to another GPU type run half as fast",
                                              "if jobs that move to another GPU type run twice as fast"};
    if (comparison->figures.moved_work < least_moved_share || changed->cluster->other_type_speed > 0 ||
        comparison->verdict.kind == VERDICT_CANNOT_TELL)
        return TRUE;
    Repetition repetition = repetition_of(baseline, replicates, changed, options);
    repetition.takes_assumption[BEFORE] = comparison->baseline_moves_work;
    g_autoptr(GPtrArray) others = compare_assuming(&repetition, lines, error);
    if (others == NULL)
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(assumptions); i++)
        weigh_assumption(
            comparison, others->pdata[i], assumptions[i],
            "Measure how fast the jobs run on that type, and state it as in GPUs=TYPE Speed=80%.");
    if (comparison->verdict.kind != VERDICT_CANNOT_TELL)
        warn_as(
            comparison->notes, GPUSIM_KIND_DETAIL,
            "%.0f%% of the GPU time moves to another type of GPU. The verdict holds whether jobs run half "
            "or twice as fast there.",
            100 * comparison->figures.moved_work);
    return TRUE;
}
