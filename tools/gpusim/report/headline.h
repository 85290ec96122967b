/* A scenario's result in a sentence or two, fit to be pasted into a ticket. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* `scenario` is an element of a comparison's "scenarios". The caller frees the result with g_free(). */
char *headline_of(const json_t *scenario, const char *baseline_name);

/* "12 of 20 gain and 3 lose; the typical user's mean wait goes from 2h 5m to 40m 0s". */
const char *page_users(Page *page, const json_t *scenario);

/* Whether a group's verdict covers this trace only, though the scenario's does not; and the footnote to it.
 */
gboolean is_of_too_few_days(const json_t *group, const json_t *scenario);
extern const char too_few_days_note[];

/* Each appends a sentence after a space, or nothing: on the jobs that are newly refused or killed, and on the
 * group that gains or loses most waiting among those with this verdict. */
void tell_losses(GString *out, Page *page, const json_t *scenario);
void tell_chief_group(GString *out, Page *page, const json_t *scenario, const char *verdict);
