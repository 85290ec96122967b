#include "report/metrics.h"

#include <math.h>
#include <string.h>

static const json_t *value_at(const json_t *object, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    for (char **name = names; *name != NULL; name++)
        object = json_object_get(object, *name);
    return object;
}

double number_at(const json_t *object, const char *path)
{
    const json_t *value = value_at(object, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *text_at(const json_t *object, const char *path)
{
    const char *text = json_string_value(value_at(object, path));
    return text != NULL ? text : "";
}

const json_t *change_in(const json_t *scenario, const char *metric)
{
    return json_object_get(json_object_get(scenario, "change"), metric);
}

GPtrArray *texts_at(const json_t *object, const char *path)
{
    const json_t *array = value_at(object, path);
    GPtrArray *texts = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(array); i++)
        g_ptr_array_add(texts, (gpointer)text_at(json_array_get(array, i), ""));
    return texts;
}

json_t *find_named(const json_t *array, const char *name)
{
    for (gsize i = 0; i < json_array_size(array); i++)
        if (g_strcmp0(json_string_value(json_object_get(json_array_get(array, i), "name")), name) == 0)
            return json_array_get(array, i);
    return NULL;
}

gboolean is_duration(const char *metric)
{
    return g_str_has_prefix(metric, "wait.") || g_str_has_prefix(metric, "turnaround.") ||
           strcmp(metric, "makespan") == 0 || strcmp(metric, "period") == 0;
}

gboolean is_share(const char *metric)
{
    return g_str_has_prefix(metric, "utilization.") || g_str_has_prefix(metric, "shares.");
}

const char *page_metric(Page *page, const char *metric, double value)
{
    if (isnan(value))
        return "-";
    if (is_duration(metric))
        return value < 9.95 && value != floor(value) ? page_text(page, "%.1fs", value)
                                                     : page_duration(page, value);
    if (is_share(metric))
        return page_text(page, "%.1f%%", 100 * value);
    if (strcmp(metric, "fairness") == 0)
        return page_text(page, "%.3f", value);
    return value == floor(value) ? page_count(page, value) : page_amount(page, value);
}

const char *page_delta(Page *page, const char *metric, double delta)
{
    if (isnan(delta) || delta == 0)
        return delta == 0 ? "0" : "-";
    if (is_share(metric))
        return page_text(page, "%+.1f points", 100 * delta);
    return page_text(page, "%c%s", delta < 0 ? '-' : '+', page_metric(page, metric, fabs(delta)));
}

const char *page_change(Page *page, const char *metric, const json_t *change)
{
    double delta = number_at(change, "delta");
    double percent = 100 * delta / number_at(change, "before");
    if (!isfinite(percent) || percent == 0 || percent >= 1000 || is_share(metric))
        return page_delta(page, metric, delta);
    return page_text(page, "%s (%+.*f%%)", page_delta(page, metric, delta),
                     fabs(percent) < 1 || (percent < -99 && percent > -100) ? 1 : 0, percent);
}

const char *page_interval(Page *page, const char *metric, const json_t *change)
{
    double low = number_at(change, "low");
    double high = number_at(change, "high");
    if (isnan(low))
        return "unknown";
    if (isnan(high))
        return page_text(page, "%s or more", page_delta(page, metric, low));
    if (is_share(metric) && low != high)
        return page_text(page, "%+.1f to %+.1f", 100 * low, 100 * high);
    return low == high
               ? page_delta(page, metric, low)
               : page_text(page, "%s to %s", page_delta(page, metric, low), page_delta(page, metric, high));
}

const char *group_title(const char *name)
{
    return *name != '\0' ? name : "(none)";
}

const char *page_group(Page *page, const char *key, const char *name)
{
    return page_text(page, "%s %s", key, group_title(name));
}
