/* Preemption: choosing the victims, and ending or suspending them. */
#pragma once

#include "engine/jobs/replay.h"

/* As gpusim_pass_preempt(), for the nodes and the time of the search. `lag_s` is as for start_waiting_job().
 * `cleared` is set to the nodes of the victims that end at once. */
gboolean preempt_for(Replay *replay, const QueueEntry *entry, const Search *search, gint32 lag_s,
                     Bitset *cleared);
