/* What sbatch checks in a job's options, and what it derives from them. A recorded job has had that done. */
#pragma once

#include "base/diagnostics.h"
#include "traces/records/submit-line.h"

/* Fails for a value that cannot be read, or an option that looks mistyped. Other unknown ones get a warning.
 */
gboolean check_options(const SubmitLine *line, const char *place, Warnings *warnings, GError **error);

/* Takes out the options that cannot stand beside this one, such as --mem beside --mem-per-cpu. */
void drop_rivals(SubmitLine *line, SubmitOption option);

/* Why sbatch refuses the options together, or NULL. The caller frees it. */
char *find_contradiction(const SubmitLine *line);

/* The GPUs that an option such as --gres or --gpus counts, of all types; 0 if it is not given. */
gint64 count_option_gpus(const SubmitLine *line, SubmitOption option);

/* States the nodes, tasks and GPUs that follow from other options. New values are kept in `texts`. */
void derive_options(SubmitLine *line, GStringChunk *texts);

/* A value of --nodes as one range. Of a list with gaps it keeps the sizes before the first gap, and warns. */
const char *join_sizes(const char *sizes, GStringChunk *texts, Warnings *warnings);
