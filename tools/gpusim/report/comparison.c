#include "report/comparison.h"

#include "report/fit.h"
#include "report/goal-words.h"
#include "report/headline.h"
#include "report/idle.h"
#include "report/json.h"
#include "report/maintenance.h"
#include "report/metrics.h"
#include "report/range.h"
#include "report/shares.h"
#include "report/summary.h"
#include "report/warnings.h"

#include <string.h>

json_t *add_change_json(json_t *object, const GpusimChange *change)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {{"before", change->before},
                   {"after", change->after},
                   {"delta", change->delta},
                   {"low", change->low},
                   {"high", change->high}};
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        json_object_set_new(object, figures[i].name, number_json(figures[i].value));
    json_object_set_new(object, "verdict", json_string(change->verdict));
    json_object_set_new(object, "blocks", json_integer(change->blocks));
    return object;
}

static json_t *change_json(const GpusimComparison *comparison)
{
    json_t *changes = json_object();
    GpusimChange change = {.size = sizeof change};
    for (gsize i = 0; gpusim_comparison_get_change(comparison, i, &change) && *change.key == '\0'; i++)
        json_object_set_new(changes, change.metric, add_change_json(json_object(), &change));
    return changes;
}

static json_t *group_changes_json(const GpusimComparison *comparison)
{
    json_t *keys = json_object();
    GpusimChange change = {.size = sizeof change};
    for (gsize i = 0; gpusim_comparison_get_change(comparison, i, &change); i++) {
        if (*change.key == '\0')
            continue;
        if (json_object_get(keys, change.key) == NULL)
            json_object_set_new(keys, change.key, json_array());
        json_t *group = json_pack("{ss sI sI ss}", "name", change.group, "jobs", (json_int_t)change.jobs,
                                  "dropped", (json_int_t)change.dropped, "metric", change.metric);
        json_array_append_new(json_object_get(keys, change.key), add_change_json(group, &change));
    }
    return keys;
}

static json_t *figures_json(const GpusimComparison *comparison)
{
    static const char *const figures[] = {
        "replicates",          "blocks",          "block_days",          "jobs.compared",
        "jobs.sooner",         "jobs.later",      "jobs.other_gpu_type", "newly.rejected",
        "newly.never_started", "newly.timed_out", "newly.preempted",     "newly.node_failed",
        "moved_work",          "users.compared",  "users.gain",          "users.lose",
        "models.count",        "models.least",    "models.most"};
    json_t *object = json_pack("{sb sb}", "identical", gpusim_comparison_get(comparison, "identical") > 0,
                               "backlog", gpusim_comparison_get(comparison, "backlog") > 0);
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        add_metric_json(object, figures[i], gpusim_comparison_get(comparison, figures[i]));
    return object;
}

void add_verdict_json(json_t *object, const GpusimComparison *comparison)
{
    json_object_set_new(object, "verdict", json_string(gpusim_comparison_get_verdict(comparison)));
    json_object_set_new(object, "reason", json_string(gpusim_comparison_get_reason(comparison)));
    json_object_set_new(object, "remedy", json_string(gpusim_comparison_get_remedy(comparison)));
}

void add_comparison_json(json_t *object, const GpusimComparison *comparison)
{
    json_object_set_new(object, "change", change_json(comparison));
    json_object_set_new(object, "group_changes", group_changes_json(comparison));
    json_object_set_new(object, "comparison", figures_json(comparison));
}

static json_t *range_json(const GpusimRange *range, const GpusimComparison *comparison)
{
    json_t *object = json_object();
    GpusimChange whole = {.size = sizeof whole};
    if (gpusim_comparison_find_change(comparison, "wait.whole_gpu_mean", &whole))
        json_object_set_new(
            object, "whole_gpu_jobs",
            json_pack("{sI sI}", "compared", (json_int_t)whole.jobs, "dropped", (json_int_t)whole.dropped));
    for (const char *const *speeds = sharing_speeds; *speeds != NULL; speeds++) {
        const GpusimComparison *at_speed = gpusim_range_get_comparison(range, *speeds);
        json_t *entry = json_object();
        add_metric_json(entry, "speed", gpusim_comparison_get(at_speed, "sharing.speed"));
        json_object_set_new(entry, "verdict", json_string(gpusim_comparison_get_verdict(at_speed)));
        json_object_set_new(entry, "change", change_json(at_speed));
        json_object_set_new(entry, "comparison", figures_json(at_speed));
        json_object_set_new(object, *speeds, entry);
    }
    double break_even = 0;
    if (gpusim_range_get_break_even(range, &break_even))
        add_metric_json(object, "break_even", break_even);
    return object;
}

static json_t *as_run_json(const Scenario *scenario, gboolean is_baseline, char **by)
{
    g_autoptr(GPtrArray) warnings = scenario_warnings(scenario, is_baseline);
    Replay replay = {.inputs = {.trace = (GpusimTrace *)scenario->trace, .cluster = scenario->cluster},
                     .policy = scenario->policy,
                     .schedule = (GpusimSchedule *)scenario->schedule,
                     .warnings = warnings};
    g_auto(Result) result = {0};
    result_init(&result, &replay, by, NULL);
    result.fit = scenario->fit;
    json_t *object = result_json(&result);
    g_autoptr(GPtrArray) diagnostics = scenario_diagnostics(scenario);
    add_warnings_json(object, warnings, diagnostics);
    if (!is_baseline)
        json_object_del(object, "fit");
    g_autoptr(GpusimCensus) census = gpusim_census_new(scenario->schedule);
    add_idle_json(object, census);
    json_object_set_new(object, "shares", shares_json(scenario->schedule));
    json_object_del(object, "schema");
    return object;
}

json_t *scenario_json(const Scenario *scenario, const Scenario *baseline, char **by)
{
    const GpusimComparison *comparison = scenario->comparison;
    json_t *object = json_pack("{ss}", "name", scenario->name);
    gboolean is_baseline = baseline == NULL || scenario == baseline;
    if (comparison != NULL && is_baseline)
        json_object_set_new(object, "verdict", json_string("unclear")); /* as its changes are, being 0 */
    else if (comparison != NULL)
        add_verdict_json(object, comparison);
    json_auto_t *as_run = as_run_json(scenario, is_baseline, by);
    json_object_update(object, as_run);
    if (comparison == NULL || baseline == NULL)
        return object;
    if (scenario == baseline) {
        json_object_set_new(object, "change", change_json(comparison));
        return object;
    }
    add_comparison_json(object, comparison);
    json_object_set_new(object, "differences",
                        strings_json(gpusim_comparison_get_differences(comparison), G_MAXSIZE));
    json_object_set_new(object, "notes", strings_json(gpusim_comparison_get_notes(comparison), G_MAXSIZE));
    if (scenario->range != NULL)
        json_object_set_new(object, "sharing", range_json(scenario->range, comparison));
    add_maintenance_json(object, scenario->maintenance);
    g_autofree char *headline = headline_of(object, baseline->name);
    json_object_set_new(object, "headline", json_string(headline));
    return object;
}

static gboolean has_warning(const json_t *scenario, const char *list, const json_t *warning)
{
    const json_t *warnings = json_object_get(scenario, list);
    for (gsize i = 0; i < json_array_size(warnings); i++)
        if (json_equal(json_array_get(warnings, i), warning))
            return TRUE;
    return FALSE;
}

/* Adds a warning, and a copy of its diagnostic if it has one. */
static void add_warning(json_t *document, const char *text, const json_t *diagnostic)
{
    json_array_append_new(json_object_get(document, "warnings"), json_string(text));
    json_auto_t *copy = json_copy((json_t *)diagnostic);
    json_object_set_new(copy, "text", json_string(text));
    json_array_append(json_object_get(document, "diagnostics"), copy);
}

/* The baseline's, and under its name those that only another scenario has. */
static void add_warnings(json_t *document, const json_t *scenario, const json_t *baseline)
{
    const json_t *own = json_object_get(scenario, "warnings");
    for (gsize i = 0; i < json_array_size(own); i++) {
        const json_t *warning = json_array_get(own, i);
        const char *text = json_string_value(warning);
        g_autofree char *named = g_strconcat(text_at(scenario, "name"), ": ", text, NULL);
        if (scenario == baseline)
            add_warning(document, text, find_diagnostic(scenario, text));
        else if (!has_warning(baseline, "warnings", warning) && !has_warning(scenario, "notes", warning))
            add_warning(document, named, find_diagnostic(scenario, text));
    }
}

/* The warnings about the changes come first, so that they are shown before others that weigh as much. */
json_t *comparison_json(json_t *scenarios)
{
    const json_t *baseline = json_array_get(scenarios, 0);
    json_t *fit = json_object_get(baseline, "fit");
    json_t *document = json_pack("{si so sO s[] s[]}", "schema", SCHEMA, "scenarios", scenarios, "fit",
                                 fit != NULL ? fit : json_null(), "warnings", "diagnostics");
    for (gsize i = 1; i < json_array_size(scenarios); i++)
        add_warnings(document, json_array_get(scenarios, i), baseline);
    add_warnings(document, baseline, baseline);
    if (number_at(json_array_get(scenarios, 1), "comparison.blocks") == 0)
        add_warning(document,
                    "The trace has too few days of jobs to show how much days differ (it takes 5), so each "
                    "verdict covers this trace only.",
                    NULL);
    return document;
}

static void add_row(json_t *rows, const json_t *scenario, const char *key, const char *metric, json_t *change)
{
    static const char *const columns[] = {"before", "after", "delta", "low", "high", "verdict", "blocks"};
    json_t *row = json_pack("{ss ss ss ss}", "scenario", text_at(scenario, "name"), "by", key, "group",
                            text_at(change, "name"), "metric", metric);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        json_object_set(row, columns[i],
                        json_object_get(change, columns[i]) != NULL ? json_object_get(change, columns[i])
                                                                    : json_null());
    json_array_append_new(rows, row);
}

/* The changes at each speed are rows by "sharing", as are the speeds themselves. */
static void add_range_rows(json_t *rows, const json_t *scenario)
{
    const json_t *range = json_object_get(scenario, "sharing");
    for (const char *const *speeds = sharing_speeds; range != NULL && *speeds != NULL; speeds++) {
        const json_t *at = json_object_get(range, *speeds);
        json_auto_t *speed = json_pack("{ss sO}", "name", *speeds, "after", json_object_get(at, "speed"));
        add_row(rows, scenario, "sharing", "speed", speed);
        const char *metric = NULL;
        json_t *change = NULL;
        json_object_foreach(json_object_get(at, "change"), metric, change)
        {
            json_auto_t *named = json_copy(change);
            json_object_set_new(named, "name", json_string(*speeds));
            add_row(rows, scenario, "sharing", metric, named);
        }
    }
    json_auto_t *break_even = json_pack("{sO}", "after", json_object_get(range, "break_even"));
    if (break_even != NULL)
        add_row(rows, scenario, "sharing", "break_even", break_even);
}

/* Each figure of each slot of an undated stop stands as "after". */
static void add_slot_rows(json_t *rows, const json_t *scenario)
{
    g_autoptr(Page) words = page_new(FALSE);
    const json_t *slots = json_object_get(json_object_get(scenario, "maintenance"), "slots");
    for (gsize i = 0; i < json_array_size(slots); i++) {
        const char *figure = NULL;
        json_t *value = NULL;
        json_object_foreach(json_array_get(slots, i), figure, value)
        {
            json_auto_t *cell =
                json_pack("{ss sO}", "name", tell_slot(words, json_array_get(slots, i)), "after", value);
            if (!g_str_equal(figure, "day") && !g_str_equal(figure, "hour"))
                add_row(rows, scenario, "slot", figure, cell);
        }
    }
}

/* The recorded waits stand as "before", and the replayed ones as "after". */
static void add_fit_rows(json_t *rows, const json_t *baseline)
{
    const json_t *fit = json_object_get(baseline, "fit");
    for (const char *const *each = (const char *[]){"mean", "p90", NULL};
         json_is_object(fit) && *each != NULL; each++) {
        json_auto_t *pair = json_pack(
            "{sO sO ss}", "before", json_object_get(json_object_get(fit, "recorded"), *each), "after",
            json_object_get(json_object_get(fit, "simulated"), *each), "verdict", text_at(fit, "verdict"));
        add_row(rows, baseline, "fit", *each, pair);
    }
}

/* The choice, which may be no scenario, and then each scenario's status with what is minimized as "after". */
static void add_goal_rows(json_t *rows, const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    if (term_at(document, 0) == NULL)
        return;
    json_auto_t *confidence = json_pack("{ss}", "verdict", text_at(document, "goal.confidence"));
    add_row(rows, find_named(scenarios, text_at(document, "choice")), "goal", "choice", confidence);
    for (gsize i = 0; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        json_auto_t *standing = json_pack("{sO ss}", "after", json_object_get(term_at(scenario, 0), "value"),
                                          "verdict", text_at(scenario, "goal.status"));
        add_row(rows, scenario, "goal", text_at(document, "goal.minimize.metric"), standing);
    }
}

static void print_rows(const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    json_auto_t *rows = json_array();
    for (gsize i = 1; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        json_auto_t *whole = json_pack("{ss}", "verdict", text_at(scenario, "verdict"));
        add_row(rows, scenario, "scenario", "verdict", whole);
    }
    add_fit_rows(rows, json_array_get(scenarios, 0));
    add_goal_rows(rows, document);
    for (gsize i = 0; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach(json_object_get(scenario, "change"), key, value)
            add_row(rows, scenario, "all", key, value);
        json_object_foreach(json_object_get(scenario, "group_changes"), key,
                            value) for (gsize group = 0; group < json_array_size(value); group++)
            add_row(rows, scenario, key, "wait.mean", json_array_get(value, group));
        add_range_rows(rows, scenario);
        add_slot_rows(rows, scenario);
    }
    print_json_as_csv(rows);
}

void print_comparison(const json_t *document, Format format)
{
    g_autoptr(GPtrArray) warnings = texts_at(document, "warnings");
    say_gravest(document, format);
    if (format == FORMAT_JSON) {
        print_json(document);
    } else if (format == FORMAT_CSV) {
        print_rows(document);
    } else {
        g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
        put_comparison(page, document);
        if (format == FORMAT_MARKDOWN)
            page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
        page_print(page);
    }
}
