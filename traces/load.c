/* From files to a trace: picks each file's reader, then orders the jobs and drops those not wanted. */
#include "base/quantity.h"
#include "base/sized.h"
#include "base/words.h"
#include "traces/reading.h"
#include "traces/records/conditions.h"
#include "traces/window.h"

enum {
    SNIFFED_BYTES = 1 << 16,
    FARTHEST_REPEAT = 256,
    /* The years 2009 to 2064, as a spreadsheet counts days. */
    FIRST_SERIAL_DAY = 40000,
    LAST_SERIAL_DAY = 60000,
};

static gboolean read_file(Reading *reading, const char *path, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, SNIFFED_BYTES, &length, error) : NULL;
    if (text == NULL)
        return FALSE;

    GpusimTrace *trace = reading->trace;
    const char *earlier_format = trace->format;
    reading->lines = lines;
    gboolean ok = (looks_like_swf(text) ? read_swf : read_table)(reading, error);
    reading->lines = NULL;
    if (ok && earlier_format != NULL && strcmp(earlier_format, trace->format) != 0)
        trace->format = "mixed";
    return ok;
}

static gboolean parse_bound(Reading *reading, const char *option, const char *text, gint64 *time,
                            GError **error)
{
    Calendar calendar = reading->calendar;
    calendar.saw_date = FALSE;
    if (text == NULL)
        return TRUE;
    if (parse_timestamp(&calendar, text, time) != TIMESTAMP_OK)
        return fail(error, "%s: cannot read \"%s\" (expected a form such as 2025-03-01 or 2025-03-01T08:00)",
                    option, text);
    return TRUE;
}

/* Ids that begin with a digit are job numbers, which settle ties in Slurm. SWF goes by the file's order. */
static int compare_submissions(gconstpointer a, gconstpointer b, gpointer data)
{
    const GpusimTrace *trace = data;
    const Job *x = trace_job(trace, *(const guint32 *)a);
    const Job *y = trace_job(trace, *(const guint32 *)b);
    if (x->submit != y->submit)
        return COMPARE(x->submit, y->submit);
    if (strcmp(trace->format, "swf") == 0)
        return 0;
    return is_digit(*x->id) && is_digit(*y->id) ? compare_naturally(x->id, y->id)
                                                : COMPARE(is_digit(*y->id), is_digit(*x->id));
}

static void order_by_submission(GpusimTrace *trace)
{
    guint count = trace->jobs->len;
    gboolean sorted = TRUE;
    trace->by_submit = g_renew(guint32, trace->by_submit, count + 1);
    for (guint32 i = 0; i < count; i++) {
        trace->by_submit[i] = i;
        sorted = sorted &&
                 (i == 0 || compare_submissions(&trace->by_submit[i - 1], &trace->by_submit[i], trace) <= 0);
    }
    if (!sorted)
        g_qsort_with_data(trace->by_submit, (gint)count, sizeof(guint32), compare_submissions, trace);
}

static gboolean same_record(const Job *a, const Job *b)
{
    return a->submit == b->submit && a->run_s == b->run_s && a->start == b->start && a->end == b->end &&
           a->request == b->request && a->fate == b->fate && a->name == b->name && a->user == b->user;
}

/* Whether the job at this place in order of submission is the same as a kept one before it. */
static gboolean repeats_earlier(const GpusimTrace *trace, guint place)
{
    const Job *job = trace_job(trace, trace->by_submit[place]);
    for (guint back = 1; back <= MIN(place, FARTHEST_REPEAT); back++) {
        const Job *earlier = trace_job(trace, trace->by_submit[place - back]);
        if (earlier->submit != job->submit || (earlier->id != NULL && strcmp(earlier->id, job->id) != 0))
            return FALSE;
        if (earlier->id != NULL && same_record(job, earlier))
            return TRUE;
    }
    return FALSE;
}

/* Marks the records from `to` on, and those that sacct dumps repeat where they overlap, by taking their ids.
 * Other files may give all tasks of an array one id, so their repeats stay. */
static void mark_unwanted(Reading *reading, gint64 to)
{
    GpusimTrace *trace = reading->trace;
    Job *jobs = (Job *)trace->jobs->data;
    gint64 repeats = 0;
    gint64 late = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        Job *job = &jobs[trace->by_submit[i]];
        gboolean is_late = job->submit >= to;
        gboolean is_repeat = !is_late && reading->has_job_ids && repeats_earlier(trace, i);
        late += is_late;
        repeats += is_repeat;
        if (is_late || (is_repeat && reading->has_sacct_ids))
            job->id = NULL;
    }
    if (repeats > 0 && !reading->has_sacct_ids)
        warn(trace->warnings,
             "Replayed %" G_GINT64_FORMAT
             " record%s with the same id and times as another; remove any that are there by mistake.",
             repeats, plural(repeats));
    else if (repeats > 0)
        warn(trace->warnings, "Skipped %" G_GINT64_FORMAT " repeated record%s.", repeats, plural(repeats));
    if (late > 0)
        warn(trace->warnings, "Skipped %" G_GINT64_FORMAT " job%s submitted at or after --to.", late,
             plural(late));
}

static void drop_marked(GpusimTrace *trace)
{
    Job *jobs = (Job *)trace->jobs->data;
    guint kept = 0;
    while (kept < trace->jobs->len && jobs[kept].id != NULL)
        kept++;
    if (kept == trace->jobs->len)
        return;
    for (guint i = kept; i < trace->jobs->len; i++)
        if (jobs[i].id != NULL)
            jobs[kept++] = jobs[i];
    trace->skipped += trace->jobs->len - kept;
    g_array_set_size(trace->jobs, kept);
    order_by_submission(trace);
}

static void cut_to_window(Reading *reading, gint64 from, gint64 to)
{
    GpusimTrace *trace = reading->trace;
    gboolean has_from = reading->options.from != NULL;
    if (!has_from && to == G_MAXINT64 && !reading->has_job_ids)
        return;
    gint64 dump_start = has_from || !reading->has_job_ids ? GPUSIM_NO_TIME : find_dump_start(trace);
    mark_unwanted(reading, to);
    if (has_from)
        open_window(trace, from, "The replay begins at --from.");
    else if (dump_start != GPUSIM_NO_TIME && dump_start < to)
        open_window(trace, dump_start,
                    "The trace looks like a dump made with sacct -S, so the replay begins when "
                    "its first job ends; --from sets another time.");
    drop_marked(trace);
}

static void warn_of_doubts(const GpusimTrace *trace)
{
    guint count = trace->jobs->len;
    if (count == 0) {
        warn(trace->warnings, "The trace has no jobs to replay%s.",
             trace->steps > 0 && trace->skipped == 0 ? ", only steps such as 12.batch or 12.0" : "");
        return;
    }
    gint64 first = trace_job(trace, trace->by_submit[0])->submit;
    gint64 last = trace_job(trace, trace->by_submit[count - 1])->submit;
    if (!trace->has_dates && first >= FIRST_SERIAL_DAY && last < LAST_SERIAL_DAY)
        warn(trace->warnings,
             "Submit times such as %" G_GINT64_FORMAT
             " are read as seconds. If they are a spreadsheet's day numbers, format the column as dates and "
             "save it again.",
             first);
}

static gboolean read_all(Reading *reading, const char *const *paths, GError **error)
{
    GpusimTrace *trace = reading->trace;
    const GpusimTraceOptions *options = &reading->options;
    gint64 from = G_MININT64;
    gint64 to = G_MAXINT64;
    if (!calendar_init(&reading->calendar, options->timezone, options->date_order, error) ||
        !parse_bound(reading, "--from", options->from, &from, error) ||
        !parse_bound(reading, "--to", options->to, &to, error))
        return FALSE;
    if (from >= to)
        return fail(error, "--from must be earlier than --to");
    if (paths == NULL || *paths == NULL)
        return fail(error, "no trace was given; name one with --trace FILE");

    for (; *paths != NULL; paths++)
        if (!read_file(reading, *paths, error))
            return FALSE;
    if (reading->bad_rows > 0)
        warn(trace->warnings, "Skipped %" G_GINT64_FORMAT " bad row%s in all.", reading->bad_rows,
             plural(reading->bad_rows));
    if (reading->has_task_ranges)
        spread_array_throttles(trace);
    if (options->timezone != NULL)
        trace->timezone = g_string_chunk_insert(trace->ids, options->timezone);
    trace->has_dates = reading->calendar.saw_date;
    order_by_submission(trace);
    cut_to_window(reading, from, to);
    warn_of_doubts(trace);
    return TRUE;
}

GpusimTrace *gpusim_trace_load(const char *const *paths, const GpusimTraceOptions *options, GError **error)
{
    g_autoptr(GpusimTrace) trace = trace_new();
    Reading reading = {
        .trace = trace, .options.size = sizeof reading.options, .has_job_ids = TRUE, .has_sacct_ids = TRUE};
    sized_copy(&reading.options, options);

    GError *cause = NULL;
    gboolean ok = read_all(&reading, paths, &cause);
    calendar_clear(&reading.calendar);
    if (!ok) {
        g_propagate_error(error, cause);
        return NULL;
    }
    return g_steal_pointer(&trace);
}
