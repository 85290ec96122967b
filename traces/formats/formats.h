/* The readers. Each reads `reading->lines` to its end, and needs an `error` that is not NULL. Each test tells
 * whether a file that begins with the text is for its reader. */
#pragma once

#include "traces/reading.h"

gboolean looks_like_swf(const char *text);
gboolean read_swf(Reading *reading, GError **error);

gboolean looks_like_slurm_json(const char *text);
gboolean read_slurm_json(Reading *reading, GError **error);

gboolean looks_like_scontrol_jobs(const char *text);
gboolean read_scontrol_jobs(Reading *reading, GError **error);

gboolean looks_like_pbs(const char *text);
gboolean read_pbs(Reading *reading, GError **error);
/* After the last file: adds the jobs that started and did not end. */
gboolean finish_pbs(Reading *reading, GError **error);
void pbs_logs_free(struct PbsLogs *logs);

/* Any other file is taken for a table. */
gboolean read_table(Reading *reading, GError **error);
