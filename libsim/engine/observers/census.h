/* Counts idle GPUs by cause and waiting jobs by reason as a replay goes on. It changes nothing. */
#pragma once

#include "engine/passes/pass.h"

typedef struct Census Census;

/* Gives the schedule its tallies. */
Census *census_new(const Replay *replay, const GpusimPass *pass);
Census *census_copy(const Census *census, const Replay *replay, const GpusimPass *pass);
void census_free(Census *census);

/* Counts things as they stand, from now until the next instant. */
void census_observe(Census *census, gint64 until);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)
