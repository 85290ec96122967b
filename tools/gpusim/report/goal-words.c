#include "report/goal-words.h"

#include "report/describe.h"
#include "report/metrics.h"

#include <math.h>
#include <string.h>

/* A metric that is not here, or in `statistics`, goes by its own name. */
static const char *const nouns[][2] = {
    {"wait.user_median", "typical user's wait"},
    {"wait.user_mean", "mean wait among users"},
    {"shares.distance", "distance from the target shares"},
    {"utilization.gpu", "share of GPUs in use"},
    {"utilization.cpu", "share of CPUs in use"},
    {"utilization.memory", "share of memory in use"},
    {"jobs.rejected", "count of refused jobs"},
    {"jobs.never_started", "count of jobs that never start"},
    {"jobs.timed_out", "count of timed-out jobs"},
    {"jobs.preempted", "count of preempted jobs"},
    {"jobs.node_failed", "count of jobs killed by outages"},
    {"hours.gpu_lost", "count of lost GPU-hours"},
    {NULL, NULL},
};

static const char *const statistics[][2] = {{"mean", "mean"}, {"p50", "median"},  {"p90", "p90"},
                                            {"p99", "p99"},   {"max", "maximum"}, {NULL, NULL}};

static const char *const signs[][2] = {{"<", "under"},        {"<=", "of at most"}, {"==", "of exactly"},
                                       {">=", "of at least"}, {">", "over"},        {NULL, NULL}};

static const char *const losses[][2] = {
    {"jobs.rejected", "refuses"},   {"jobs.never_started", "never starts"}, {"jobs.timed_out", "times out"},
    {"jobs.preempted", "preempts"}, {"jobs.node_failed", "kills"},          {NULL, NULL}};

static const char *look_up(const char *const (*table)[2], const char *key, const char *otherwise)
{
    for (; (*table)[0] != NULL; table++)
        if (strcmp((*table)[0], key) == 0)
            return (*table)[1];
    return otherwise;
}

const json_t *term_at(const json_t *owner, gsize place)
{
    const json_t *goal = json_object_get(owner, "goal");
    return place == 0 ? json_object_get(goal, "minimize")
                      : json_array_get(json_object_get(goal, "require"), place - 1);
}

gboolean is_cost(const json_t *term)
{
    return strcmp(text_at(term, "metric"), "cost") == 0;
}

gboolean has_rule_on_jobs(const json_t *document)
{
    for (gsize place = 1; term_at(document, place) != NULL; place++)
        if (!is_cost(term_at(document, place)))
            return TRUE;
    return FALSE;
}

gboolean has_costs(const json_t *scenarios)
{
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        if (json_is_number(json_object_get(json_array_get(scenarios, i), "cost")))
            return TRUE;
    return FALSE;
}

double cost_of(const json_t *scenario)
{
    return json_number_value(json_object_get(scenario, "cost"));
}

double count_shut_out(const json_t *scenario)
{
    double most = 0;
    for (gsize place = 1; term_at(scenario, place) != NULL; place++)
        most = fmax(most, number_at(term_at(scenario, place), "shut_out"));
    return most;
}

gsize find_chief_term(const json_t *document)
{
    gsize place = 0;
    while (is_cost(term_at(document, place)) && term_at(document, place + 1) != NULL)
        place++;
    return place;
}

const char *page_noun(Page *page, const json_t *term)
{
    const char *metric = text_at(term, "metric");
    const char *dot = strchr(metric, '.');
    const char *statistic = dot != NULL ? look_up(statistics, dot + 1, NULL) : NULL;
    const char *quantity = g_str_has_prefix(metric, "bounded_") ? metric + strlen("bounded_") : metric;
    return statistic != NULL ? page_text(page, "%s %.*s", statistic, (int)(dot - quantity), quantity)
                             : look_up(nouns, metric, metric);
}

/* " for partition gpu", or nothing. `each` is the word for the group "*". */
static const char *whose(Page *page, const json_t *term, const char *group, const char *each)
{
    const char *key = text_at(term, "by");
    return *key == '\0'              ? ""
           : strcmp(group, "*") == 0 ? page_text(page, " for %s %s", each, key)
                                     : page_text(page, " for %s", page_group(page, key, group));
}

const char *page_measure(Page *page, const json_t *term)
{
    return page_text(page, "%s%s", page_noun(page, term),
                     whose(page, term, text_at(term, "group"), "the worst"));
}

const char *page_figure(Page *page, const json_t *term, double value)
{
    if (term == NULL || is_cost(term)) {
        double size = fabs(value);
        return page_text(page, "%s%s", value < 0 ? "-" : "",
                         size < 1000 ? page_text(page, "%.6g", size) : page_count(page, size));
    }
    const char *text = page_metric(page, text_at(term, "metric"), value);
    const char *zero = is_duration(text_at(term, "metric")) ? strstr(text, " 0") : NULL;
    return zero != NULL ? page_text(page, "%.*s", (int)(zero - text), text) : text;
}

/* "a, b and c". */
static const char *join(Page *page, const GPtrArray *items)
{
    const char *text = "";
    for (guint i = 0; i < items->len; i++)
        text = page_text(page, "%s%s%s", text,
                         i == 0               ? ""
                         : i + 1 < items->len ? ", "
                                              : " and ",
                         (const char *)items->pdata[i]);
    return text;
}

const char *page_rules(Page *page, const json_t *document)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    const json_t *rule = NULL;
    for (gsize place = 1; (rule = term_at(document, place)) != NULL; place++)
        g_ptr_array_add(rules, (gpointer)page_text(page, "a %s %s %s%s", page_noun(page, rule),
                                                   look_up(signs, text_at(rule, "sign"), ""),
                                                   page_figure(page, rule, number_at(rule, "bound")),
                                                   whose(page, rule, text_at(rule, "group"), "every")));
    return join(page, rules);
}

static const char *tell_reading(Page *page, const json_t *term, const json_t *reading)
{
    double value = number_at(reading, "value");
    if (isnan(value))
        return page_text(page, "no %s", page_measure(page, term));
    const char *figure = page_figure(page, term, value);
    gboolean seems_equal = value != number_at(term, "bound") &&
                           json_is_false(json_object_get(reading, "holds")) &&
                           strcmp(figure, page_figure(page, term, number_at(term, "bound"))) == 0;
    return page_text(page, "a %s of %s%s%s", page_noun(page, term),
                     !seems_equal                       ? ""
                     : value > number_at(term, "bound") ? "just over "
                                                        : "just under ",
                     figure, whose(page, term, text_at(reading, "group"), ""));
}

const char *page_readings(Page *page, const json_t *document, const json_t *scenario)
{
    g_autoptr(GPtrArray) figures = g_ptr_array_new();
    if (has_costs(json_object_get(document, "scenarios")))
        g_ptr_array_add(
            figures, (gpointer)page_text(page, "a cost of %s", page_figure(page, NULL, cost_of(scenario))));
    double shut_out = count_shut_out(scenario);
    for (gsize place = 0; term_at(document, place) != NULL; place++) {
        const char *next = tell_reading(page, term_at(document, place), term_at(scenario, place));
        if (!is_cost(term_at(document, place)) &&
            !g_ptr_array_find_with_equal_func(figures, next, g_str_equal, NULL))
            g_ptr_array_add(figures, (gpointer)next);
    }
    return shut_out == 0
               ? join(page, figures)
               : page_text(page, "%s; it refuses or never starts %s, which breaks any rule on waits",
                           join(page, figures), page_counted(page, shut_out, "job"));
}

const char *page_proposal(Page *page, const json_t *document, const json_t *scenario)
{
    const json_t *baseline = json_array_get(json_object_get(document, "scenarios"), 0);
    const char *name = text_at(scenario, "name");
    if (scenario == baseline)
        return strcmp(name, "baseline") == 0 ? "the baseline" : page_text(page, "the baseline (%s)", name);
    g_autoptr(GRegex) purchase = g_regex_new("^AddNodes=(\\d+) +Like=(\\S+)$", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *line = json_object_get(scenario, "grid") != NULL ? text_at(scenario, "line") : name;
    if (strchr(name, '=') == NULL || !g_regex_match(purchase, line, 0, &match))
        return name;
    g_autofree char *count = g_match_info_fetch(match, 1);
    g_autofree char *model = g_match_info_fetch(match, 2);
    return page_text(page, "%s more node%s like %s (%s)", count, strcmp(count, "1") == 0 ? "" : "s", model,
                     name);
}

const char *page_objection(Page *page, const json_t *scenario)
{
    const char *status = text_at(scenario, "goal.status");
    if (strcmp(status, "by-chance") == 0)
        return page_text(page, "that may be luck: the goal holds in only %.0f of %.0f replays.",
                         number_at(scenario, "goal.held"), number_at(scenario, "goal.replays"));
    if (strcmp(status, "loses-jobs") != 0)
        return strcmp(text_at(scenario, "verdict"), "cannot-tell") == 0
                   ? page_text(page, "the replay cannot tell what it would really do. %s %s",
                               text_at(scenario, "reason"), text_at(scenario, "remedy"))
                   : "the replay cannot be trusted, since the baseline does not match the record.";
    const char *metric = text_at(scenario, "goal.loss.metric");
    gboolean shuts_out = strcmp(metric, "jobs.rejected") == 0 || strcmp(metric, "jobs.never_started") == 0;
    return page_text(page, "it %s %s that the baseline %s. To accept that, add --require '%s <= %.0f'.",
                     look_up(losses, metric, "loses"),
                     page_counted(page, number_at(scenario, "goal.loss.newly"), "job"),
                     shuts_out ? "runs" : "does not", metric, number_at(scenario, metric));
}
