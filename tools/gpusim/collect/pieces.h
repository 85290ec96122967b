/* The jobs, which sacct is asked for in pieces of time. */
#pragma once

#include "collect/folder.h"

#define JOBS_FILE "jobs.sacct"

/* `sacct` is the command without its period. */
void pieces_print(const char *sacct, const Order *order, gint64 piece_s, const char *file);

/* Fetches the pieces that are not staged yet, and stages them as one file that has each job once. */
gboolean pieces_fetch(const Folder *folder, const char *sacct, gint64 piece_s, GError **error);

/* As opposed to a header, or the row of a step. */
gboolean is_job_row(const char *row);
