/* A comparison as JSON, from which every other format is made. */
#pragma once

#include "report/page.h"
#include "scenarios/scenario.h"

#include <jansson.h>

/* Adds "before", "after", "delta", "low", "high" and "verdict" to the object, and returns it. */
json_t *add_change_json(json_t *object, const GpusimChange *change);

/* Adds "verdict", "reason" and "remedy". */
void add_verdict_json(json_t *object, const GpusimComparison *comparison);

/* Adds "change", "group_changes" and "comparison". */
void add_comparison_json(json_t *object, const GpusimComparison *comparison);

/* One element of "scenarios". It does not depend on what other scenarios there are. Both have been replayed
 * and `scenario` has been compared; they may be the same. `by` is as in Options. */
json_t *scenario_json(const Scenario *scenario, const Scenario *baseline, char **by);

/* The whole document. It takes over the array of scenarios, of which the baseline is the first. */
json_t *comparison_json(json_t *scenarios);

/* All but the warnings. */
void put_comparison(Page *page, const json_t *document);

/* Some of its parts. */
void put_baseline(Page *page, const json_t *scenarios);
void put_baseline_misfits(Page *page, const json_t *document);
void put_comparison_details(Page *page, const json_t *document);

/* Its warnings go to standard error. */
void print_comparison(const json_t *document, Format format);
