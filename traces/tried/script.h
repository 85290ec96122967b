/* What a user would submit: a batch script, or a command line as it was pasted. It is only read. */
#pragma once

#include "model/trace.h"

/* `given` is a file's name or else the text itself. Returns a line such as "sbatch --nodes=2 --mem=4G" for
 * each component of the job, with all its options. The caller frees the array. Files and warnings go to
 * `trace`. */
GPtrArray *read_submission(GpusimTrace *trace, const char *given, GError **error);
