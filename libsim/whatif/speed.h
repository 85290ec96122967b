/* How much a line slows a job down, and how far its time limit stretches with that. */
#pragma once

#include "whatif/line.h"
#include "whatif/subject.h"

/* By the line's Speed=, if it has one. */
void slow_as_stated(Subject *subject, const WhatIf *what_if);

void slow_on_instance(Subject *subject, const WhatIf *what_if, const Piece *piece);

/* For a job that gets shards of a GPU, which can then hold so many jobs in all. The engine sets its speed. */
void slow_beside_others(Subject *subject, const WhatIf *what_if, gint64 most_jobs);
