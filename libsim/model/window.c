#include "model/window.h"

static gboolean is_batch(const GpusimTrace *trace, gint64 arrivals_s)
{
    guint longer = 0;
    for (guint i = 0; i < trace->jobs->len; i++)
        longer += trace_job(trace, i)->run_s >= arrivals_s;
    return 2 * longer > trace->jobs->len;
}

TimeRange find_covered_period(const GpusimTrace *trace)
{
    if (trace->jobs->len == 0)
        return (TimeRange){0, 0};
    gint64 first = trace_job(trace, trace->by_submit[0])->submit;
    gint64 last = trace_job(trace, trace->by_submit[trace->jobs->len - 1])->submit;
    gint64 from = trace->history->len > 0 ? trace->window_start : MAX(trace->window_start, first);
    if (trace->window_end != G_MAXINT64)
        return (TimeRange){from, trace->window_end};
    return (TimeRange){from, is_batch(trace, last - from) ? G_MAXINT64 : last};
}

LongerTrace *trace_with_later_arrivals(const GpusimTrace *trace)
{
    if (trace->later->len == 0)
        return NULL;
    guint count = trace->jobs->len + trace->later->len;
    GpusimTrace *longer = g_new(GpusimTrace, 1);
    *longer = *trace;
    longer->jobs = g_array_sized_new(FALSE, FALSE, sizeof(Job), count);
    g_array_append_vals(longer->jobs, trace->jobs->data, trace->jobs->len);
    g_array_append_vals(longer->jobs, trace->later->data, trace->later->len);
    longer->by_submit = g_new(guint32, count + 1);
    for (guint i = 0; i < count; i++)
        longer->by_submit[i] = i < trace->jobs->len ? trace->by_submit[i] : i;
    return longer;
}

void longer_trace_free(LongerTrace *longer)
{
    if (longer == NULL)
        return;
    g_array_unref(longer->jobs);
    g_free(longer->by_submit);
    g_free(longer);
}
