#include "report/advice.h"

#include "report/advice-words.h"
#include "report/comparison.h"
#include "report/fit.h"
#include "report/json.h"
#include "report/metrics.h"

#include <math.h>
#include <string.h>

/* Where each kind of line goes on a real cluster. The last row takes the rest. */
static const struct {
    const char *opener, *member, *entity;
} homes[] = {
    {"QOS=", "commands", "qos"},   {"User=", "commands", "user"}, {"Account=", "commands", "account"},
    {"Jobs=", "job_submit", NULL}, {"", "slurm_conf", NULL},
};

/* Advice names only what a shell takes as it is. */
static json_t *sacctmgr_command(const char *entity, const char *name_and_settings)
{
    g_auto(GStrv) parts = g_strsplit(name_and_settings, " ", 2);
    g_autofree char *command =
        g_strdup_printf("sacctmgr modify %s where name=%s set %s", entity, parts[0], parts[1]);
    return json_string(command);
}

static void add_instructions(json_t *object, const GpusimSuggestion *suggestion)
{
    json_auto_t *lists = json_pack("{s[] s[] s[] s[]}", "slurm_conf", "commands", "job_submit", "lines");
    for (gsize i = 0; suggestion->lines[i] != NULL; i++) {
        const char *line = suggestion->lines[i];
        gsize row = 0;
        while (!g_str_has_prefix(line, homes[row].opener))
            row++;
        json_auto_t *instruction = homes[row].entity != NULL
                                       ? sacctmgr_command(homes[row].entity, line + strlen(homes[row].opener))
                                       : json_string(line);
        json_array_append(json_object_get(lists, homes[row].member), instruction);
        json_array_append_new(json_object_get(lists, "lines"),
                              json_pack("{ss ss sO ss}", "line", line, "in", homes[row].member, "as",
                                        instruction, "reason", suggestion->reasons[i]));
    }
    json_object_update(object, lists);
}

static json_t *aim_json(const GpusimChange *change)
{
    return add_change_json(
        json_pack("{ss ss ss}", "metric", change->metric, "by", change->key, "group", change->group), change);
}

static json_t *try_json(const char *const *lines)
{
    g_autofree char *joined = g_strjoinv("; ", (char **)lines);
    return json_string(joined);
}

/* What-ifs go nowhere on a real cluster, so hardware has no instructions. */
static json_t *suggestion_json(const GpusimSuggestion *suggestion)
{
    json_t *object =
        json_pack("{ss so}", "title", suggestion->title, "set", strings_json(suggestion->steps, G_MAXSIZE));
    if (*suggestion->policy != '\0')
        json_object_set_new(object, "policy", json_string(suggestion->policy));
    json_object_set_new(object, "try", try_json(suggestion->lines));
    json_object_set_new(object, "gain", aim_json(suggestion->gain));
    if (suggestion->confirmation != NULL) {
        json_object_set_new(object, "confirmation", aim_json(suggestion->confirmation));
        add_instructions(object, suggestion);
    }
    json_object_set_new(object, "assumptions", strings_json(suggestion->assumptions, G_MAXSIZE));
    json_object_set_new(object, "differences",
                        strings_json(gpusim_comparison_get_differences(suggestion->comparison), G_MAXSIZE));
    add_verdict_json(object, suggestion->comparison);
    add_comparison_json(object, suggestion->comparison);
    return object;
}

static json_t *suggestions_json(const GpusimAdvice *advice,
                                gboolean (*get)(const GpusimAdvice *, gsize, GpusimSuggestion *))
{
    json_t *list = json_array();
    GpusimSuggestion suggestion = {.size = sizeof suggestion};
    for (gsize i = 0; get(advice, i, &suggestion); i++)
        json_array_append_new(list, suggestion_json(&suggestion));
    return list;
}

static json_t *turned_down_json(const GpusimAdvice *advice)
{
    json_t *list = json_array();
    GpusimTurnedDown each = {.size = sizeof each};
    for (gsize i = 0; gpusim_advice_get_turned_down(advice, i, &each); i++) {
        g_autofree char *reason = g_utf8_make_valid(each.reason, -1);
        json_array_append_new(list, json_pack("{ss ss ss so so ss sb}", "title", each.title, "on_top_of",
                                              each.on_top_of, "policy", each.policy, "try",
                                              try_json(each.lines), "change", number_json(each.change),
                                              "reason", reason, "unproven", each.is_unproven));
    }
    return list;
}

static json_t *bottleneck_json(const GpusimAdvice *advice)
{
    GpusimBottleneck own = {.size = sizeof own};
    if (!gpusim_advice_get_bottleneck(advice, &own))
        return json_null();
    json_t *other = *own.other_name != '\0'
                        ? json_pack("{ss so}", "name", own.other_name, "wait", number_json(own.other_wait_s))
                        : json_null();
    return json_pack("{ss so so so sb so}", "name", own.name, "wait", number_json(own.wait_s),
                     "waiting_share", number_json(own.waiting_share), "busy_share",
                     number_json(own.busy_share), "is_full", own.is_full, "other", other);
}

/* Adds what lies beyond the advice itself, and the headline that sums up all. */
static void add_findings(json_t *document, const GpusimAdvice *advice)
{
    g_autoptr(Page) words = page_new(FALSE);
    json_t *bottleneck = bottleneck_json(advice);
    json_object_set_new(document, "bottleneck", bottleneck);
    if (json_is_object(bottleneck))
        json_array_insert_new(json_object_get(document, "diagnosis"), 0,
                              json_string(tell_bottleneck(words, bottleneck)));
    json_object_set_new(document, "hardware", suggestions_json(advice, gpusim_advice_get_hardware));
    json_object_set_new(document, "turned_down", turned_down_json(advice));
    json_object_set_new(document, "headline", json_string(tell_decision(words, document)));
}

static json_t *search_json(const GpusimAdvice *advice)
{
    json_t *object = json_object();
    for (const char *const *figure = (const char *[]){"tried", "replicates", "split", NULL}; *figure != NULL;
         figure++)
        json_object_set_new(object, *figure, number_json(gpusim_advice_get(advice, *figure)));
    json_object_set_new(object, "budget_hit", json_boolean(gpusim_advice_get(advice, "budget_hit") > 0));
    return object;
}

json_t *advice_json(const GpusimAdvice *advice, const Scenario *today)
{
    json_t *list = suggestions_json(advice, gpusim_advice_get_suggestion);
    json_t *baseline = scenario_json(today, today, NULL);
    json_t *warnings = json_array();
    if (gpusim_advice_get(advice, "budget_hit") > 0)
        json_array_append_new(warnings,
                              json_string("The budget ran out, so not every change was tried and another "
                                          "run may advise otherwise; give a larger --budget."));
    if (number_at(json_array_get(list, 0), "comparison.blocks") == 0)
        json_array_append_new(warnings,
                              json_string("The trace has too few days of jobs to show how much days "
                                          "differ (it takes 5), so the advice covers this trace only."));
    json_array_extend(warnings, json_object_get(baseline, "warnings"));
    json_t *diagnostics = json_incref(json_object_get(baseline, "diagnostics"));
    json_object_del(baseline, "diagnostics");
    json_object_del(baseline, "warnings");
    json_object_del(baseline, "name");
    json_object_del(baseline, "fit");
    json_t *document = json_pack(
        "{si so so so so so so so so}", "schema", SCHEMA, "fit", fit_json(gpusim_advice_get_fit(advice)),
        "diagnosis", strings_json(gpusim_advice_get_findings(advice), G_MAXSIZE), "advice", list, "notes",
        strings_json(gpusim_advice_get_notes(advice), G_MAXSIZE), "search", search_json(advice), "baseline",
        baseline, "warnings", warnings, "diagnostics", diagnostics);
    add_findings(document, advice);
    return document;
}
