/* Verdicts as people read them, from a scenario's JSON. */
#pragma once

#include "report/page.h"

#include <jansson.h>

gboolean is_identical(const json_t *scenario);

/* Of a scenario or of one change. */
gboolean has_verdict(const json_t *object, const char *verdict);

/* Its verdict, or "no change" where that is unclear because the figures are the same. */
const char *verdict_word(const json_t *object);

/* The jobs that are newly rejected, never started, timed out or preempted. */
double count_harmed(const json_t *scenario);

/* Among the scenarios after the baseline that are better, the one whose jobs end soonest. May be NULL. */
const json_t *find_best(const json_t *scenarios);

/* Such as "2 better, 1 trade-off and 3 unclear". */
const char *count_verdicts(Page *page, const json_t *scenarios);
