/* What the readers of all formats share while a trace is loaded. */
#pragma once

#include "base/lines.h"
#include "base/timestamp.h"
#include "model/trace.h"
#include "traces/formats/mapping.h"

typedef struct {
    GpusimTrace *trace;
    GpusimTraceOptions options;
    Calendar calendar;
    Mapping *mapping; /* of --columns; NULL without */
    Lines *lines;     /* the file being read */
    const char *file; /* its name */
    gint64 bad_rows, other_clusters_jobs;
    gboolean may_change_clocks; /* a job's Start and End are an hour more or less apart than its run time */
    GArray
        *dump_starts; /* of guint: the index of the first job of each file, or of each part of a joined one */
    gboolean has_task_ranges; /* rows such as 12_[4-9] */
    gboolean has_job_ids;     /* every file so far names its jobs, so a repeated record can be told */
    gboolean has_unique_ids;  /* ... and no two jobs have one id */
    gboolean has_starts;      /* a job has a recorded start */
    gboolean has_listing;     /* a file shows the queue as it stood */
    gboolean states_window;   /* a file says whether its replay has a window, so none is guessed */
    gint64 window_start, listed_at, last_pass; /* as files state them, or GPUSIM_NO_TIME */
    gint64
        collected_from;  /* if gpusim collect wrote every path, the start of the first; else GPUSIM_NO_TIME */
    gint64 collected_to; /* likewise the end of the last; else G_MAXINT64 */
    struct Scripts *scripts; /* of the folder being read, or NULL */
    struct PbsLogs *pbs;     /* what PBS logs leave open from one file to the next */
} Reading;

/* The next line, with progress reported. */
char *reading_next_line(Reading *reading, gsize *length, GError **error);
void reading_report_progress(const Reading *reading);

/* Names the format of the file being read. */
void reading_set_format(Reading *reading, const char *format);

/* Adds a job with a copy of its id. */
gboolean reading_add_job(Reading *reading, const Job *job, GError **error);

/* Deals with a row that cannot be read: fails, or under --skip-bad-rows counts it. Frees `cause`. */
gboolean reading_bad_row(Reading *reading, guint64 line, GError *cause, GError **error);
