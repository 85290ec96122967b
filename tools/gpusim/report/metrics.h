/* Reading figures out of our JSON documents, and putting metrics and their changes into words. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* At a path such as "wait.p90". Where there is none: NAN, "", or an empty array, which the caller frees. */
double number_at(const json_t *object, const char *path);
const char *text_at(const json_t *object, const char *path);
GPtrArray *texts_at(const json_t *object, const char *path);

/* A scenario's change in a metric, with "before" and "after" over the jobs that ran in both. */
const json_t *change_in(const json_t *scenario, const char *metric);

/* The element of an array that has this "name", or NULL. */
json_t *find_named(const json_t *array, const char *name);

gboolean is_duration(const char *metric);
gboolean is_share(const char *metric);

/* A value in the metric's unit: "2h 14m", "83.1%", "1,204". */
const char *page_metric(Page *page, const char *metric, double value);

/* The same with a sign; for shares, in points. */
const char *page_delta(Page *page, const char *metric, double delta);

/* Of an object with "before", "delta", "low" and "high": "+5m 2s (+12%)" and "+1m 0s to +9m 4s". */
const char *page_change(Page *page, const char *metric, const json_t *change);
const char *page_interval(Page *page, const char *metric, const json_t *change);

/* The name, or "(none)". */
const char *group_title(const char *name);

/* "user ann", "size 3-4 GPUs". */
const char *page_group(Page *page, const char *key, const char *name);
