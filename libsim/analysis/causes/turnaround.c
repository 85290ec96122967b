/* The time that nodes take between jobs, as for an epilog or a health check. */
#include "analysis/causes/cause.h"

enum {
    SHORTEST_S = 10,
    FEWEST_JOBS = 30
};

void find_turnaround(const Inquiry *inquiry, GPtrArray *causes)
{
    const History *real = inquiry->real;
    gint64 extra_s = real->usual_lag_s - inquiry->replayed->usual_lag_s;
    guint waited = 0;
    for (const Stay *stay = real->stays; stay < real->stays + real->count; stay++)
        waited += stay->start - stay->eligible > real->lag_s && stay->freed > 0;
    if (extra_s < SHORTEST_S || waited < FEWEST_JOBS || real->usual_lag_s >= real->lag_s ||
        *cluster_setting(inquiry->schedule->cluster, "EpilogTime") != '\0')
        return;
    GpusimCause *cause = causes_add(
        causes, "turnaround",
        g_strdup_printf("A waiting job usually starts %" G_GINT64_FORMAT
                        " s after the end that makes room for it, against %" G_GINT64_FORMAT
                        " s in the replay.",
                        real->usual_lag_s, inquiry->replayed->usual_lag_s),
        g_strdup_printf("EpilogTime=%" G_GINT64_FORMAT, extra_s), "scontrol show config | grep -i epilog");
    cause->share = inquiry_share(inquiry, (double)extra_s * waited);
}
