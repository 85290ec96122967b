/* A record's resource columns: what the whole job asked for, and what it held. */
#pragma once

#include "model/trace.h"
#include "traces/records/fields.h"

typedef struct {
    Totals asked, held;
    MemoryScope mem_scope; /* of asked.mem_mb */
    gint32 gpu_milli;
    gboolean asked_gpus_known; /* if not, only what was held tells */
} RecordedTotals;

gboolean read_totals(GpusimTrace *trace, const Fields *fields, RecordedTotals *totals, GError **error);

/* Reads the GPUs of a GRES list such as gpu:a100:2. FALSE if it is malformed. */
gboolean read_gres_gpus(GpusimTrace *trace, const char *text, GpuCount gpus[MAX_GPU_TYPES]);
