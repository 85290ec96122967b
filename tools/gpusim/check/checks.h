/* The checks that a set-up passes or fails. Each is a JSON object with
 *
 *   kind      metric, group, schedule or requirement
 *   name      such as "wait.p90" or "user ann"
 *   status    passed, failed or error
 *   message   in plain words
 *   metric, before, after, noise      where they apply; else empty or null */
#pragma once

#include <gpusim/gpusim.h>
#include <jansson.h>

/* These append to the array `checks`. `before` and `after` are baselines. */
void check_metrics(json_t *checks, const json_t *before, const json_t *after, double tolerance);
void check_schedule(json_t *checks, const json_t *before, const json_t *after);
gboolean check_requirement(json_t *checks, const char *text, const GpusimSchedule *schedule, GError **error);

/* For when nothing could be checked. */
void add_error_check(json_t *checks, const char *message);

gsize count_checks(const json_t *checks, const char *status);
