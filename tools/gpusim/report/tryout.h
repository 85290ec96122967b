/* What would become of jobs that are only tried, in each format. */
#pragma once

#include "scenarios/replay.h"

void print_tryout(const Replay *replay, Format format);
