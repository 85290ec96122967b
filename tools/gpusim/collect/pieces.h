/* Jobs, which sacct is asked for in pieces of time. */
#pragma once

#include "collect/folder.h"

#define JOBS_FILE "jobs.sacct"

typedef struct {
    const char *file;
    const char *sacct; /* the command without its period; its first fields are JobID and Submit */
    gint64 from, to;
    const char *label; /* of the progress bar */
} Query;

/* Prints the shell function `pieces FROM TO COMMAND...`. */
void pieces_print(const Order *order);

/* Fetches the pieces that are not staged yet, and stages them as one file that has each job once. */
gboolean pieces_fetch(const Folder *folder, const Query *query, GError **error);

/* As opposed to a header, or the row of a step. */
gboolean is_job_row(const char *row);
