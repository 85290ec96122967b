/* Outages that kill the jobs on their nodes, even those with --no-kill. That a node takes no new job is the
 * calendar's concern. */
#pragma once

#include "engine/jobs/replay.h"

/* Fills the replay's list of such outages. */
void expect_outages(Replay *replay);

/* Ends the jobs on the nodes that have just gone down. As in Slurm, those that may be requeued are. */
void strike_outages(Replay *replay);
