/* What a calibration found, for people and for programs. */
#pragma once

#include "scenarios/inputs.h"

#include <jansson.h>

/* `path` is where the fitted file went. */
json_t *calibration_json(const GpusimCalibration *calibration, const Inputs *inputs, const char *path);

/* If the file went to standard output, it says only the warnings and the notes. */
void print_calibration(const json_t *document, Format format);
