#include "study/join.h"

#include "report/comparison.h"
#include "report/headline.h"
#include "report/metrics.h"
#include "study/store.h"

enum {
    MOST_NAMED = 50
};

Joined joined_new(json_t *plan)
{
    return (Joined){json_incref(plan), json_object(), json_object()};
}

void joined_clear(Joined *joined)
{
    json_decref(joined->plan);
    json_decref(joined->results);
    json_decref(joined->sources);
}

static void add_result(Joined *joined, json_t *result, const char *path)
{
    g_autofree char *source = g_utf8_make_valid(path, -1);
    json_object_set(joined->results, text_at(result, "id"), result);
    json_object_set_new(joined->sources, text_at(result, "id"), json_string(source));
}

static void add_plan(Joined *joined, json_t *plan, const char *path)
{
    if (json_array_size(json_object_get(plan, "scenarios")) < 2)
        return;
    if (joined->plan == NULL)
        joined->plan = json_incref(plan);
    else if (!json_equal(json_object_get(plan, "scenarios"), json_object_get(joined->plan, "scenarios")))
        say_that("warning",
                 "%s is from another study or other inputs than the first that was given, which holds.",
                 path);
}

gboolean joined_read(Joined *joined, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    json_auto_t *body = store_read(path, &cause);
    if (body == NULL && cause->code != GPUSIM_ERROR_IO) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    if (body == NULL) {
        say_that("warning", "Left out %s.", cause->message);
    } else if (g_str_equal(text_at(body, "kind"), "result")) {
        add_result(joined, body, path);
    } else {
        json_t *results = json_object_get(body, "results");
        add_plan(joined, results != NULL ? json_object_get(body, "plan") : body, path);
        for (void *each = json_object_iter(results); each != NULL;
             each = json_object_iter_next(results, each))
            add_result(joined, json_object_iter_value(each), path);
    }
    return TRUE;
}

gboolean joined_has(const Joined *joined, const json_t *entry)
{
    return json_object_get(joined->results, text_at(entry, "id")) != NULL;
}

/* The caller frees it. */
static char *tell_apart(const json_t *inputs, const json_t *others)
{
    GString *differences = g_string_new(NULL);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)inputs, key, value)
    {
        if (!json_equal(value, json_object_get(others, key)))
            g_string_append_printf(differences, "%s%s", differences->len > 0 ? ", " : "", key);
    }
    return g_string_free(differences, FALSE);
}

void joined_warn_of_strangers(const Joined *joined)
{
    json_auto_t *strangers = json_copy(joined->results);
    const json_t *entries = json_object_get(joined->plan, "scenarios");
    for (gsize i = 0; i < json_array_size(entries); i++)
        json_object_del(strangers, text_at(json_array_get(entries, i), "id"));
    const char *id = NULL;
    json_t *result = NULL;
    json_object_foreach(strangers, id, result)
    {
        g_autofree char *differences =
            tell_apart(json_object_get(joined->plan, "inputs"), json_object_get(result, "inputs"));
        say_that("warning", "Left out %s in %s, which comes from %s%s%s.", text_at(result, "scenario.name"),
                 json_string_value(json_object_get(joined->sources, id)),
                 *differences != '\0' ? "other inputs (another "
                                      : "another study file, or an earlier form of it",
                 differences, *differences != '\0' ? ")" : "");
    }
}

/* A result that was stored without a verdict has every figure, but was not tested for what could overturn
 * them. */
static void migrate_result(json_t *scenario, const json_t *baseline)
{
    if (!json_is_object(scenario) || json_object_get(scenario, "verdict") != NULL)
        return;
    gboolean is_baseline = baseline == NULL;
    json_object_set_new(scenario, "verdict", json_string(is_baseline ? "unclear" : "cannot-tell"));
    if (is_baseline)
        return;
    json_object_set_new(
        scenario, "reason",
        json_string("The result was stored by a gpusim that gave no verdict on a whole scenario."));
    json_object_set_new(scenario, "remedy",
                        json_string("Run the study again with --results naming a new folder."));
    g_autofree char *headline = headline_of(scenario, text_at(baseline, "name"));
    json_object_set_new(scenario, "headline", json_string(headline));
}

json_t *joined_document(const Joined *joined, GError **error)
{
    const json_t *entries = json_object_get(joined->plan, "scenarios");
    json_auto_t *scenarios = json_array();
    g_autoptr(GString) missing = g_string_new(NULL);
    guint count = 0;
    for (gsize i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        json_t *scenario =
            json_object_get(json_object_get(joined->results, text_at(entry, "id")), "scenario");
        if (!json_is_object(scenario) && count++ < MOST_NAMED)
            g_string_append_printf(missing, "%s%s", count > 1 ? ", " : "", text_at(entry, "name"));
        migrate_result(scenario, json_array_get(scenarios, 0));
        json_object_set(scenario, "grid", json_object_get(entry, "grid"));
        json_object_set(scenario, "values", json_object_get(entry, "values"));
        json_array_append(scenarios, scenario);
    }
    if (count == 0)
        return comparison_json(json_incref(scenarios));
    usage_error(error, "%u result%s missing: %s%s; run their shards again, or the study without --shard",
                count, count == 1 ? " is" : "s are", missing->str, count > MOST_NAMED ? " and more" : "");
    return NULL;
}
