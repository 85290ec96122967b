/* What the readers of all formats share while a trace is loaded. */
#pragma once

#include "base/lines.h"
#include "base/timestamp.h"
#include "model/trace.h"

typedef struct {
    GpusimTrace *trace;
    GpusimTraceOptions options;
    Calendar calendar;
    Lines *lines; /* the file being read */
    gint64 bad_rows;
    gboolean has_task_ranges; /* rows such as 12_[4-9] */
    gboolean has_job_ids;     /* every file so far names its jobs, so a repeated record can be told */
    gboolean has_sacct_ids;   /* ... under sacct's column name, so no two jobs have one id */
} Reading;

/* The next line, with progress reported. */
char *reading_next_line(Reading *reading, gsize *length, GError **error);

/* Adds a job with a copy of its id. */
gboolean reading_add_job(Reading *reading, const Job *job, GError **error);

/* Deals with a row that cannot be read: fails, or under --skip-bad-rows counts it. Frees `cause`. */
gboolean reading_bad_row(Reading *reading, guint64 line, GError *cause, GError **error);

/* The readers. Each reads `reading->lines` to its end, and needs an `error` that is not NULL. */
gboolean read_swf(Reading *reading, GError **error);
gboolean read_table(Reading *reading, GError **error);

/* Whether a file that begins with this text is SWF. */
gboolean looks_like_swf(const char *text);
