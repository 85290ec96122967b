/* The #SBATCH lines of a collected folder, which join their jobs' submit lines. */
#pragma once

#include "traces/reading.h"

typedef struct Scripts Scripts;

/* Reads lines such as "12 #SBATCH --array=0-9%2". NULL after an error. */
Scripts *scripts_read(const char *path, GpusimFileSet *files, GError **error);
void scripts_free(Scripts *scripts);

/* The submit line of a job with the options of its script put first, so that the line's own win, as they do
 * in sbatch. The result lasts until the next call. */
const char *scripts_complete(Scripts *scripts, const char *job_id, const char *submit_line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scripts, scripts_free)
