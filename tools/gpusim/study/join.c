#include "study/join.h"

#include "report/choice.h"
#include "report/comparison.h"
#include "report/headline.h"
#include "report/metrics.h"
#include "study/store.h"

enum {
    MOST_NAMED = 50
};

Joined joined_new(json_t *plan)
{
    return (Joined){json_incref(plan), json_object(), json_object(), NULL};
}

void joined_clear(Joined *joined)
{
    json_decref(joined->plan);
    json_decref(joined->results);
    json_decref(joined->sources);
    gpusim_goal_free(joined->goal);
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

static const json_t *result_of(const Joined *joined, gsize index)
{
    return json_object_get(joined->results,
                           text_at(json_array_get(json_object_get(joined->plan, "scenarios"), index), "id"));
}

gboolean joined_set_goal(Joined *joined, const json_t *goal, GError **error)
{
    return !json_is_object(goal) ||
           (joined->goal = goal_load(goal, json_object_get(joined->plan, "scenarios"), error)) != NULL;
}

/* Leaves `choice` NULL without a goal. */
static gboolean choose(const Joined *joined, gboolean may_bisect, GpusimChoice **choice, GError **error)
{
    if (joined->goal == NULL)
        return TRUE;
    const json_t *entries = json_object_get(joined->plan, "scenarios");
    json_auto_t *scorecards = json_array();
    for (gsize i = 0; i < json_array_size(entries); i++) {
        json_t *scorecard = json_object_get(result_of(joined, i), "scorecard");
        json_array_append(scorecards, scorecard != NULL ? scorecard : json_null());
    }
    return (*choice = choose_among(joined->goal, entries, scorecards, may_bisect, error)) != NULL;
}

static GArray *list_wanted(const Joined *joined, const GpusimChoice *choice)
{
    GArray *wanted = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (gsize i = 0; i < json_array_size(json_object_get(joined->plan, "scenarios")); i++)
        if (choice != NULL
                ? g_str_equal(((const GpusimStanding *)choice->standings->pdata[i])->status, "wanted")
                : !json_is_object(json_object_get(result_of(joined, i), "scenario")))
            g_array_append_val(wanted, i);
    return wanted;
}

GArray *joined_find_wanted(const Joined *joined, gboolean may_bisect, GError **error)
{
    g_autoptr(GpusimChoice) choice = NULL;
    return choose(joined, may_bisect, &choice, error) ? list_wanted(joined, choice) : NULL;
}

static gboolean check_whole(const Joined *joined, const GpusimChoice *choice, GError **error)
{
    g_autoptr(GArray) wanted = list_wanted(joined, choice);
    g_autoptr(GString) names = g_string_new(NULL);
    gboolean lacks_figures = FALSE;
    for (guint i = 0; i < MIN(wanted->len, MOST_NAMED); i++) {
        gsize index = g_array_index(wanted, gsize, i);
        lacks_figures |= result_of(joined, index) != NULL;
        g_string_append_printf(
            names, "%s%s", i > 0 ? ", " : "",
            text_at(json_array_get(json_object_get(joined->plan, "scenarios"), index), "name"));
    }
    return wanted->len == 0 ||
           usage_error(
               error, "%u result%s missing%s: %s%s; %s", wanted->len, wanted->len == 1 ? " is" : "s are",
               lacks_figures ? ", or stored without the figures that this goal needs" : "", names->str,
               wanted->len > MOST_NAMED ? " and more" : "",
               choice != NULL ? "run the study or their shards again, with this --require and --minimize"
                              : "run their shards again, or the study without --shard");
}

json_t *joined_document(const Joined *joined, GError **error)
{
    const json_t *entries = json_object_get(joined->plan, "scenarios");
    g_autoptr(GpusimChoice) choice = NULL;
    if (!choose(joined, TRUE, &choice, error) || !check_whole(joined, choice, error))
        return NULL;
    json_t *scenarios = json_array();
    for (gsize i = 0; i < json_array_size(entries); i++) {
        if (choice != NULL && !is_replayed(choice, i))
            continue;
        json_t *scenario = json_object_get(result_of(joined, i), "scenario");
        migrate_result(scenario, json_array_get(scenarios, 0));
        for (const char *const *key = (const char *[]){"grid", "values", "cost", "series", "line", NULL};
             *key != NULL; key++)
            json_object_set(scenario, *key, json_object_get(json_array_get(entries, i), *key));
        json_array_append(scenarios, scenario);
    }
    json_t *document = comparison_json(scenarios);
    add_choice_json(document, choice, entries);
    return document;
}
