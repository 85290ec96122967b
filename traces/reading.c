#include "traces/reading.h"

#include "base/huge-pages.h"

enum {
    JOBS_PER_ADVICE = 1 << 12,
    LINES_PER_REPORT = 1 << 14,
    BAD_ROWS_SHOWN = 5
};

char *reading_next_line(Reading *reading, gsize *length, GError **error)
{
    if (reading->options.progress != NULL && lines_number(reading->lines) % LINES_PER_REPORT == 0)
        reading->options.progress(lines_progress(reading->lines), reading->options.progress_data);
    return lines_next(reading->lines, length, error);
}

gboolean reading_add_job(Reading *reading, const Job *job, GError **error)
{
    GpusimTrace *trace = reading->trace;
    if (trace->jobs->len == MAX_JOBS)
        return fail(error, "%s: more than %d jobs; replay a shorter period", lines_name(reading->lines),
                    MAX_JOBS);
    Job copy = *job;
    copy.id = g_string_chunk_insert(trace->ids, job->id);
    g_array_append_val(trace->jobs, copy);
    if (trace->jobs->len % JOBS_PER_ADVICE == 0)
        prefer_huge_pages(trace->jobs->data);

    trace->has_limits |= job->limit_s != LIMIT_UNSTATED;
    gint64 latest = job->start != GPUSIM_NO_TIME ? job->start + job->run_s : job->submit;
    trace->last_time = MAX(trace->last_time, MAX(latest, job->end));
    return TRUE;
}

gboolean reading_bad_row(Reading *reading, guint64 line, GError *cause, GError **error)
{
    g_autoptr(GError) owned = cause;
    const char *file = lines_name(reading->lines);
    if (!reading->options.skip_bad_rows)
        return fail(error, "%s:%" G_GUINT64_FORMAT ": %s; --skip-bad-rows goes on without this row", file,
                    line, owned->message);
    reading->trace->skipped++;
    if (++reading->bad_rows <= BAD_ROWS_SHOWN)
        warn(reading->trace->warnings, "Skipped %s:%" G_GUINT64_FORMAT ": %s.", file, line, owned->message);
    return TRUE;
}
