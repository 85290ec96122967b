/* The running jobs in order of the service that they have had. A replay keeps this list only once somebody
 * has asked for it. */
#pragma once

#include "engine/jobs/running.h"

typedef struct ByService ByService;

void by_service_free(ByService *list);

/* Each must be called as a job begins to work or leaves its nodes, if there is a list. */
void by_service_add(Replay *replay, const RunningJob *running);
void by_service_remove(Replay *replay, const RunningJob *running);

/* Goes through the jobs that have had at least so much, the most served first and else in order of
 * submission, until NULL. No job may start or end meanwhile. */
void by_service_rewind(Replay *replay);
const QueueEntry *by_service_next(Replay *replay, gint64 least_s);
