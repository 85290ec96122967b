/* Which jobs a line selects: those that pass its tests, or a seeded share of them. */
#pragma once

#include "model/schedule.h"
#include "whatif/line.h"
#include "whatif/term.h"

GArray *tests_new(void);
gboolean is_test(const Term *term);
gboolean tests_add(GArray *tests, const Term *term, GError **error);

/* The keys of tests, from 0 until NULL. */
const char *test_name(guint index);

/* The indices (guint32) of the jobs in the schedule's variant that pass the line's tests. If none does, it
 * warns which test left none. It fails on a partition that is nowhere to be found. The caller frees them. */
GArray *select_jobs(GpusimSchedule *schedule, const WhatIf *what_if, GError **error);

/* Keeps the line's share of those indices. A larger share holds the jobs of a smaller one. */
void keep_share(GpusimSchedule *schedule, const WhatIf *what_if, guint32 seed, GArray *jobs);

/* A number from 0 up to 1 that depends only on the job's id and the seed. */
double job_lot(const Job *job, guint64 seed);
