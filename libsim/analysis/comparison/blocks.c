#include "analysis/comparison/blocks.h"

#include "base/duration.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    ENOUGH_WEEKS = 12 /* to go by weeks, which are more alike than days */
};

/* A block ends with the first day or week by which it has its share of the jobs, so that a lull or a few old
 * jobs make no blocks of their own. Too few jobs at the end stay with the last block. */
static void cut(Blocks *blocks, const GpusimTrace *trace, guint first, gint64 unit_s)
{
    guint total = trace->jobs->len;
    guint share = (total - first + MOST_BLOCKS - 1) / MOST_BLOCKS;
    gint64 origin = trace_job(trace, trace->by_submit[first])->submit;
    gint64 last_unit = 0;
    guint begun_at = first;
    blocks->count = 1;
    blocks->starts[0] = origin;
    for (guint i = first; i < total; i++) {
        gint64 unit = (trace_job(trace, trace->by_submit[i])->submit - origin) / unit_s;
        if (unit > last_unit && i - begun_at >= share && total - i >= share) {
            blocks->starts[blocks->count++] = origin + unit * unit_s;
            begun_at = i;
        }
        last_unit = unit;
        blocks->of_job[trace->by_submit[i]] = (guint8)(blocks->count - 1);
    }
}

void blocks_init_none(Blocks *blocks, const GpusimTrace *trace)
{
    *blocks = (Blocks){.of_job = g_new0(guint8, trace->jobs->len + 1), .days = NAN};
}

void blocks_init(Blocks *blocks, const GpusimTrace *trace)
{
    blocks_init_none(blocks, trace);
    guint first = 0;
    while (first < trace->jobs->len &&
           trace_job(trace, trace->by_submit[first])->submit < trace->window_start)
        first++;
    if (first == trace->jobs->len)
        return;
    cut(blocks, trace, first, (gint64)7 * DAY_S);
    if (blocks->count < ENOUGH_WEEKS)
        cut(blocks, trace, first, DAY_S);
    if (blocks->count < FEWEST_BLOCKS) {
        blocks->count = 0;
        memset(blocks->of_job, 0, trace->jobs->len);
        return;
    }
    double days[MOST_BLOCKS];
    for (guint i = 0; i + 1 < blocks->count; i++)
        days[i] = (double)(blocks->starts[i + 1] - blocks->starts[i]) / DAY_S;
    blocks->days = gsl_stats_select(days, 1, blocks->count - 1, (blocks->count - 1) / 2);
}

void blocks_clear(Blocks *blocks)
{
    g_free(blocks->of_job);
}
