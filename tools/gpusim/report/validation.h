/* The result of a validation, in each format. */
#pragma once

#include "replay.h"

typedef struct {
    const Replay *replay;
    GpusimValidation *whole;
    GPtrArray *causes;
    GPtrArray *keys;
    GPtrArray *groups; /* for each key, an array of GpusimValidation */
    char **asked_by;   /* the keys that --by named, or NULL */
} Findings;

void print_validation(const Findings *findings, Format format);
