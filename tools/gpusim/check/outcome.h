/* What gpusim check prints. */
#pragma once

#include "scenarios/scenario.h"

#include <jansson.h>

typedef struct {
    json_t *checks;
    Scenario *scenario;
    GpusimBaseline *baseline; /* the one that was read, or NULL */
    GpusimCheckup *checkup;
    guint32 replicates;
    gboolean wrote_baseline;
} CheckOutcome;

void print_outcome(const CheckOutcome *outcome, Format format);
