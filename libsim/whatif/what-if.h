/* What-ifs: lines in slurm.conf's style that change the hardware or the jobs.
 *
 * They are part of a cluster's configuration. Loading the cluster reads them (line.c) and changes its
 * hardware (hardware.c). A simulation then changes the jobs in a variant of its trace (jobs.c), which has the
 * same jobs in the same order, so that two scenarios compare job by job. */
#pragma once

#include "model/schedule.h"

/* The keys that begin such a line, in the order of WhatIfKind. The last begins a line of jobs, too. */
#define WHAT_IF_OPENERS \
    "Jobs|MIG|Shard|MPS|GPUs|AddNodes|RemoveNodes|Load|SharingSpeed|OtherTypeSpeed|Checkpoint"

gboolean is_what_if(const char *line);

/* Reads a line, changes the hardware of a cluster that is otherwise complete, and keeps the line there. */
gboolean what_if_add(GpusimCluster *cluster, const char *line, const char *place, GError **error);

/* Gives a new schedule the trace that its cluster's what-ifs make of its own. What they did and assumed goes
 * to its notes and warnings. */
gboolean what_if_change_jobs(GpusimSchedule *schedule, guint32 seed, GError **error);
