/* A replay takes the configuration's files for the site on which the jobs ran. So if a change puts other GPUs
 * or more sharing into those files, the jobs keep their recorded run times there at no cost. A baseline
 * records enough of the hardware to notice that. */
#pragma once

#include "analysis/check/checkup.h"

#include <jansson.h>

/* Adds "sharing" and "gpu_types" to a baseline's document. */
void record_hardware(json_t *document, const GpusimSchedule *schedule);

/* Fails, as not checked, each change since the baseline under which recorded run times need not hold. */
void check_changed_hardware(Checkup *checkup, const json_t *document, const GpusimSchedule *schedule);
