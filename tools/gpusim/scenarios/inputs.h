/* The trace and the cluster that the options name. */
#pragma once

#include "command.h"

typedef struct {
    GpusimTrace *trace; /* NULL without --trace */
    GpusimCluster *cluster;
    GPtrArray *warnings; /* of both; the sentences belong to them */
} Inputs;

gboolean inputs_load(Inputs *inputs, const Options *options, GError **error);
void inputs_clear(Inputs *inputs);

/* The diagnostics of the inputs and of a schedule, which may be NULL, gravest first; or their sentences. The
 * caller frees the array, but not its items. */
GPtrArray *inputs_list_diagnostics(const Inputs *inputs, const GpusimSchedule *schedule);
GPtrArray *inputs_list_warnings(const Inputs *inputs, const GpusimSchedule *schedule);

/* Adds NULL-terminated sentences to an array. */
void add_sentences(GPtrArray *array, const char *const *sentences);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)
