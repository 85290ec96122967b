/* What keeps one job out of a partition that could run its request. */
#pragma once

#include "engine/accounts/limits.h"

typedef struct {
    const Job *job;
    gint64 limit_s; /* with which it is submitted */
    const Client *client;
    const Shape *shape;
    const JobSize *whole_nodes; /* the least that it would hold, if it is exclusive; else NULL */
} Application;

/* Why the job can never run there, which the caller frees, or NULL. */
char *find_objection(const Limits *limits, const GpusimSchedule *schedule, const Application *application);
