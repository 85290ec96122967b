/* What keeps one job out of a partition that could run its request. */
#pragma once

#include "engine/accounts/limits.h"

/* Why the job can never run there, which the caller frees, or NULL. */
char *find_objection(const Limits *limits, const GpusimSchedule *schedule, const Job *job,
                     const Client *client, const Shape *shape);
