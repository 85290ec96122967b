/* What happens to jobs as time passes: they end, are cancelled, become eligible and arrive, in that order. */
#pragma once

#include "engine/jobs/replay.h"

/* Sets `replay->jobs`, and starts the jobs that were running when the replay begins. */
void jobs_begin(Replay *replay);
void jobs_end(Replay *replay);

/* Sets `copy->jobs`. The original must keep the list of its running jobs. */
void jobs_copy(Replay *copy, const Replay *original);

/* When the next event is due, and when the next job arrives; NEVER if there is none. */
gint64 jobs_next_event(const Replay *replay);
gint64 jobs_next_arrival(const Replay *replay);

/* Lets everything happen that is due now. Jobs from `known_jobs` on in the trace do not arrive yet. The first
 * call in a second leaves out the ends that must wait for a pass. */
void jobs_catch_up(Replay *replay, guint known_jobs, gboolean is_new_second);

/* Whether jobs have been stopped far more often, since they last saved any work, than arrivals can explain.
 */
gboolean jobs_get_nowhere(const Replay *replay);

/* The share of the jobs that have arrived. */
double jobs_get_progress(const Replay *replay);
