/* How much a line slows a job down, and how far its time limit stretches with that. */
#pragma once

#include "whatif/line.h"
#include "whatif/subject.h"

/* For a job that a Jobs= line has changed and that is not yet back in the trace: by the line's Speed=, or
 * without one by the GPUs and CPUs that the job loses. Returns whether it was slowed for that loss. */
gboolean slow_as_changed(Subject *subject, const WhatIf *what_if);

/* For a job that asked for a range of nodes, and held more than its partition's MaxNodes now allows. */
void slow_for_fewer_nodes(Subject *subject);

/* As slow_as_changed(), for a job that moves to a share of a GPU, where it needs only that share of its CPUs.
 */
void slow_for_fewer_cpus(Subject *subject, const WhatIf *what_if, double gpu_share);

void slow_on_instance(Subject *subject, const WhatIf *what_if, const Piece *piece);

/* For a job that gets shards of a GPU, which can then hold so many jobs in all. The engine sets its speed. */
void slow_beside_others(Subject *subject, const WhatIf *what_if, gint64 most_jobs);
