/* Advice as JSON, from which every other format is made. */
#pragma once

#include "scenarios/scenario.h"

#include <jansson.h>

/* `today` has the advice's schedule. */
json_t *advice_json(const GpusimAdvice *advice, const Scenario *today);

/* Its warnings go to standard error. */
void print_advice(const json_t *document, Format format);
