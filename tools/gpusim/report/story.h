/* The story of one job's wait, in each format. */
#pragma once

#include "scenarios/replay.h"

typedef struct {
    const Replay *replay;
    const GArray *runs;  /* of gsize: the job's runs in the schedule, at least one */
    const GArray *waits; /* of GpusimWait */
} Story;

void print_story(const Story *story, Format format);
