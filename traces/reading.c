#include "traces/reading.h"

#include "base/huge-pages.h"

enum {
    JOBS_PER_ADVICE = 1 << 12,
    JOBS_PER_PROBE = 1 << 19,
    LINES_PER_REPORT = 1 << 14,
    BAD_ROWS_SHOWN = 5
};

void reading_report_progress(const Reading *reading)
{
    if (reading->options.progress != NULL)
        reading->options.progress(lines_progress(reading->lines), reading->options.progress_data);
}

char *reading_next_line(Reading *reading, gsize *length, GError **error)
{
    if (lines_number(reading->lines) % LINES_PER_REPORT == 0)
        reading_report_progress(reading);
    return lines_next(reading->lines, length, error);
}

void reading_set_format(Reading *reading, const char *format)
{
    GpusimTrace *trace = reading->trace;
    trace->format = trace->format == NULL || strcmp(trace->format, format) == 0 ? format : "mixed";
}

/* GLib ends the program when an array cannot grow, so this asks first whether it could double. */
static gboolean has_memory_to_grow(const GArray *jobs)
{
    g_autofree gpointer probe = g_try_malloc_n(2 * (gsize)jobs->len, sizeof(Job));
    return probe != NULL;
}

gboolean reading_add_job(Reading *reading, const Job *job, GError **error)
{
    GpusimTrace *trace = reading->trace;
    guint count = trace->jobs->len;
    if (count == MAX_JOBS)
        return fail(error, "%s: more than %d jobs; replay a shorter period", reading->file, MAX_JOBS);
    if (count % JOBS_PER_PROBE == 0 && count > 0 && !has_memory_to_grow(trace->jobs))
        return fail(error, "%s: there is no memory for more than %u jobs; replay a shorter period",
                    reading->file, count);
    g_array_append_vals(trace->jobs, job, 1);
    g_array_index(trace->jobs, Job, count).id = g_string_chunk_insert(trace->ids, job->id);
    if (trace->jobs->len % JOBS_PER_ADVICE == 0)
        prefer_huge_pages(trace->jobs->data);

    reading->has_starts |= job->start != GPUSIM_NO_TIME;
    trace->has_limits |= job->limit_s != LIMIT_UNSTATED;
    trace->last_time = MAX(trace->last_time, job_last_time(job));
    return TRUE;
}

gboolean reading_bad_row(Reading *reading, guint64 line, GError *cause, GError **error)
{
    g_autoptr(GError) owned = cause;
    if (!reading->options.skip_bad_rows)
        return fail(error, "%s:%" G_GUINT64_FORMAT ": %s; --skip-bad-rows goes on without this row",
                    reading->file, line, owned->message);
    reading->trace->skipped++;
    if (++reading->bad_rows <= BAD_ROWS_SHOWN)
        warn_as(reading->trace->warnings, GPUSIM_KIND_BAD_ROW, "Skipped %s:%" G_GUINT64_FORMAT ": %s.",
                reading->file, line, owned->message);
    return TRUE;
}
