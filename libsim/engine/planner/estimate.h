/* When Slurm's backfill expects a job to fit.
 *
 * It does not try the job after each expected end. It lets running jobs finish in batches, whose window
 * doubles each time, and takes the end of the first batch that makes room. Estimates are therefore late, the
 * more so the further off they are, which leaves more room for backfilling. */
#pragma once

#include "engine/planner/planner.h"

/* When the job should fit on some of `nodes`, going by the running jobs, or NEVER. If that is no later than
 * `worth_until`, it leaves in `nodes` those that the job would get. */
gint64 estimate_start(Planner *planner, const Search *search, RunningJobs *running, Bitset *nodes,
                      gint64 worth_until);
