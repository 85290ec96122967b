/* A scenario's result in a sentence or two, fit to be pasted into a ticket. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* `scenario` is an element of a comparison's "scenarios". The caller frees the result with g_free(). */
char *headline_of(const json_t *scenario, const char *baseline_name);

/* Whether a group's verdict covers this trace only, though the scenario's does not; and the footnote to it.
 */
gboolean is_of_too_few_days(const json_t *group, const json_t *scenario);
extern const char too_few_days_note[];
