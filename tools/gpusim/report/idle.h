/* Idle GPU time by cause, for people and for programs. */
#pragma once

#include "report/page.h"

#include <gpusim/gpusim.h>
#include <jansson.h>

typedef struct {
    const char *figure; /* of a census */
    const char *title;
} IdleCause;

enum {
    IDLE_CAUSE_COUNT = 6
};

extern const IdleCause idle_causes[IDLE_CAUSE_COUNT];

/* A column for each census. Nothing, if no GPU was idle in any. */
void tabulate_idle(Page *page, const char *const *names, const GpusimCensus *const *censuses, guint count);

/* Adds "idle_gpu_hours" and "pending_job_hours" to the object. */
void add_idle_json(json_t *object, const GpusimCensus *census);
