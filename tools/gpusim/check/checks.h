/* The checks that a set-up passes or fails, as they are shown. Each is a JSON object with
 *
 *   kind      configuration, setting, metric, group, schedule or requirement
 *   name      such as "wait.p90" or "user ann"
 *   status    passed, failed or error
 *   message   in plain words
 *   metric, before, after, noise      where they apply; else empty or null */
#pragma once

#include <gpusim/gpusim.h>
#include <jansson.h>

/* These append to the array `checks`. */
void add_checkup(json_t *checks, const GpusimCheckup *checkup);
gboolean check_requirement(json_t *checks, const char *text, const GpusimSchedule *schedule, GError **error);

/* For when nothing could be checked. */
void add_error_check(json_t *checks, const char *message);

/* `kind` may be NULL for any. */
gsize count_checks(const json_t *checks, const char *status, const char *kind);
