/* A choice for people to read. */
#include "report/choice.h"
#include "report/describe.h"
#include "report/goal-words.h"
#include "report/headline.h"
#include "report/metrics.h"
#include "report/verdict.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PASSED_OVER = 3,
};

static const json_t *scenarios_of(const json_t *document)
{
    return json_object_get(document, "scenarios");
}

/* The scenario that is named at a path such as "goal.runner_up", or NULL. */
static const json_t *named_at(const json_t *document, const char *path)
{
    return find_named(scenarios_of(document), text_at(document, path));
}

static gboolean holds(const json_t *scenario)
{
    return json_is_true(json_object_get(json_object_get(scenario, "goal"), "holds"));
}

/* The first that is passed over although it keeps the rules in the replay, or NULL. */
static const json_t *find_tempting(const json_t *document)
{
    g_autoptr(GPtrArray) names = texts_at(document, "goal.passed_over");
    for (guint i = 0; i < names->len; i++)
        if (holds(find_named(scenarios_of(document), names->pdata[i])))
            return find_named(scenarios_of(document), names->pdata[i]);
    return NULL;
}

static const char *tell_none(Page *page, const json_t *document)
{
    const json_t *tempting = find_tempting(document);
    const json_t *nearest = named_at(document, "goal.nearest_miss");
    if (tempting != NULL)
        return page_text(page, "No scenario can be recommended. The best in the replay is %s, but %.*s.",
                         page_proposal(page, document, tempting),
                         (int)strcspn(page_objection(page, tempting), "."), page_objection(page, tempting));
    if (nearest == NULL)
        return "No scenario can be recommended.";
    const json_t *goal = json_object_get(document, "goal");
    gsize doubted = json_array_size(json_object_get(goal, "passed_over"));
    return page_text(page, "No scenario %sreaches %s. The nearest is %s, with %s.%s",
                     json_array_size(json_object_get(goal, "not_replayed")) > 0 ? "that was replayed " : "",
                     page_rules(page, document), page_proposal(page, document, nearest),
                     page_readings(page, document, nearest),
                     doubted > 0 ? page_text(page, " But the replay cannot tell what %s would really do.",
                                             page_counted(page, (double)doubted, "scenario"))
                                 : "");
}

static const char *tell_cheapest(Page *page, const json_t *document, const json_t *chosen)
{
    if (chosen == json_array_get(scenarios_of(document), 0))
        return page_text(page, "Nothing needs to change: the baseline already has %s, at no cost.",
                         page_rules(page, document));
    return page_text(page, "The cheapest way to %s is %s, %s.", page_rules(page, document),
                     page_proposal(page, document, chosen),
                     json_is_number(json_object_get(chosen, "cost"))
                         ? page_text(page, "at a cost of %s", page_figure(page, NULL, cost_of(chosen)))
                         : "which states no cost and so counts as free");
}

static const char *tell_lowest(Page *page, const json_t *document, const json_t *chosen)
{
    const json_t *baseline = json_array_get(scenarios_of(document), 0);
    const json_t *aim = term_at(document, 0);
    const char *today = page_figure(page, aim, number_at(term_at(baseline, 0), "value"));
    const char *among = term_at(document, 1) != NULL
                            ? page_text(page, "of the scenarios with %s, ", page_rules(page, document))
                            : "";
    if (chosen == baseline)
        return page_text(page, "Keep the baseline: %sit has the lowest %s, %s.", among,
                         page_measure(page, aim), today);
    return page_text(page, "Choose %s: %sit has the lowest %s, %s against %s in the baseline.",
                     page_proposal(page, document, chosen), among, page_measure(page, aim),
                     page_figure(page, aim, number_at(term_at(chosen, 0), "value")), today);
}

static const char *tell_set_aside(Page *page, const json_t *document)
{
    gsize count = json_array_size(json_object_get(json_object_get(document, "goal"), "passed_over"));
    return count == 0 ? ""
                      : page_text(page, " That sets aside %s that might do better but cannot be recommended.",
                                  page_counted(page, (double)count, "scenario"));
}

static const char *tell_doubt(Page *page, const json_t *document, const json_t *chosen)
{
    double held = number_at(chosen, "goal.held");
    double replays = number_at(chosen, "goal.replays");
    if (strcmp(text_at(document, "goal.confidence"), "low") != 0)
        return "";
    return replays < 2      ? " That rests on a single replay."
           : held < replays ? page_text(page, " It is a close call: the goal holds in %.0f of %.0f replays.",
                                        held, replays)
                            : " The gain may be chance.";
}

const char *tell_choice(Page *page, const json_t *document)
{
    const json_t *chosen = named_at(document, "choice");
    if (chosen == NULL)
        return tell_none(page, document);
    const char *price = has_verdict(chosen, "trade-off") ? " It is a trade-off."
                        : has_verdict(chosen, "worse")   ? " It is worse for the jobs as a whole."
                                                         : "";
    return page_text(page, "%s%s%s%s",
                     (is_cost(term_at(document, 0)) ? tell_cheapest : tell_lowest)(page, document, chosen),
                     price, tell_doubt(page, document, chosen), tell_set_aside(page, document));
}

/* A sentence for each figure that differs between replicates, or between one trace and the next. */
static void tell_spreads(GString *out, Page *page, const json_t *document, const json_t *chosen)
{
    for (gsize place = 1; term_at(document, place) != NULL; place++) {
        const json_t *rule = term_at(document, place);
        const json_t *reading = term_at(chosen, place);
        double low = number_at(reading, "low");
        double high = number_at(reading, "high");
        if (high > 10 * low && low < number_at(rule, "bound") && high > number_at(rule, "bound"))
            g_string_append_printf(
                out, " The %s differs too much between days to rule out a miss in the long run.",
                page_measure(page, rule));
        else if (low < high)
            g_string_append_printf(out, " In the long run the %s could be %s to %s.",
                                   page_measure(page, rule), page_figure(page, rule, low),
                                   page_figure(page, rule, high));
        else if (isnan(low) && number_at(reading, "least") < number_at(reading, "most"))
            g_string_append_printf(out, " The %s is %s to %s in them.", page_measure(page, rule),
                                   page_figure(page, rule, number_at(reading, "least")),
                                   page_figure(page, rule, number_at(reading, "most")));
    }
}

/* How firmly the choice has less of a metric than the others. */
static void tell_lead(GString *out, Page *page, const json_t *document, const json_t *chosen)
{
    const json_t *baseline = json_array_get(scenarios_of(document), 0);
    const json_t *runner_up = named_at(document, "goal.runner_up");
    const char *measure = page_measure(page, term_at(document, 0));
    const json_t *own = term_at(chosen, 0);
    if (has_verdict(own, "better"))
        g_string_append_printf(out, " The %s clearly falls.", measure);
    else if (has_verdict(own, "unclear") &&
             number_at(own, "value") < number_at(term_at(baseline, 0), "value"))
        g_string_append_printf(out, " The %s falls on this trace, but might not on another.", measure);
    if (runner_up != NULL && number_at(term_at(runner_up, 0), "value") == number_at(own, "value"))
        g_string_append(out, " The runner-up does just as well.");
    else if (runner_up != NULL)
        g_string_append_printf(out, " It beats the runner-up in %.0f of %.0f replays.",
                               number_at(document, "goal.wins"), number_at(chosen, "goal.replays"));
}

const char *tell_choice_confidence(Page *page, const json_t *document, const json_t *chosen)
{
    const char *confidence = text_at(document, "goal.confidence");
    double replays = number_at(chosen, "goal.replays");
    g_autoptr(GString) out = g_string_new(strcmp(confidence, "high") == 0     ? "Sure."
                                          : strcmp(confidence, "medium") == 0 ? "Fairly sure."
                                                                              : "Not sure.");
    if (replays < 2)
        return page_text(page, "%s There was only one replay; give more --replicates.", out->str);
    if (has_rule_on_jobs(document))
        g_string_append_printf(out, " The goal holds in %.0f of %.0f replays.",
                               number_at(chosen, "goal.held"), replays);
    tell_spreads(out, page, document, chosen);
    if (!is_cost(term_at(document, 0)))
        tell_lead(out, page, document, chosen);
    if (isnan(number_at(term_at(chosen, find_chief_term(document)), "low")))
        g_string_append(out, " That covers this trace only.");
    return page_text(page, "%s", out->str);
}

/* `scenario` may be NULL. */
static void put_other(Page *page, const char *label, const json_t *document, const json_t *scenario,
                      const char *remark)
{
    if (scenario != NULL)
        page_fact(page, label, "%s, with %s%s", text_at(scenario, "name"),
                  page_readings(page, document, scenario), remark);
}

static const char *tell_held(Page *page, const json_t *document, const json_t *scenario)
{
    double held = number_at(scenario, "goal.held");
    return has_rule_on_jobs(document) && held > 0
               ? page_text(page, "; the goal holds in %.0f of %.0f replays", held,
                           number_at(scenario, "goal.replays"))
               : "";
}

const char *tell_runner_up(Page *page, const json_t *document)
{
    const json_t *runner_up = named_at(document, "goal.runner_up");
    return runner_up == NULL
               ? NULL
               : page_text(page, "%s, with %s%s.", page_proposal(page, document, runner_up),
                           page_readings(page, document, runner_up), tell_held(page, document, runner_up));
}

/* Whether its own headline has something to add: a price, uncertain speeds, or a queue that keeps growing. */
static gboolean has_catch(const json_t *scenario)
{
    return has_verdict(scenario, "trade-off") || has_verdict(scenario, "worse") ||
           count_harmed(scenario) > 0 || json_object_get(scenario, "sharing") != NULL ||
           json_is_true(json_object_get(json_object_get(scenario, "comparison"), "backlog"));
}

static void put_chosen(Page *page, const json_t *document, const json_t *chosen)
{
    const json_t *baseline = json_array_get(scenarios_of(document), 0);
    const json_t *runner_up = named_at(document, "goal.runner_up");
    const json_t *safe = named_at(document, "goal.safe");
    const json_t *nearest = named_at(document, "goal.nearest_miss");
    put_other(page, "Choice", document, chosen, "");
    page_fact(page, "How sure", "%s", tell_choice_confidence(page, document, chosen));
    if (chosen != baseline && number_at(chosen, "comparison.users.compared") > 1)
        page_fact(page, "Users", "%s", page_users(page, chosen));
    if (has_catch(chosen))
        page_fact(page, "But", "%s", text_at(chosen, "headline"));
    put_other(page, "Runner-up", document, runner_up, tell_held(page, document, runner_up));
    put_other(page, "Safer", document, safe != chosen ? safe : NULL,
              "; the goal holds even at the bad end of its interval");
    put_other(page, "Misses", document, nearest, tell_held(page, document, nearest));
}

static void put_passed_over(Page *page, const json_t *document)
{
    g_autoptr(GPtrArray) names = texts_at(document, "goal.passed_over");
    for (guint i = 0; i < MIN(names->len, MOST_PASSED_OVER); i++) {
        const json_t *scenario = find_named(scenarios_of(document), names->pdata[i]);
        page_fact(page, "Set aside", "%s has %s, but %s", text_at(scenario, "name"),
                  page_readings(page, document, scenario), page_objection(page, scenario));
    }
    if (names->len > MOST_PASSED_OVER)
        page_fact(page, "", "... and %u more, which the table marks", names->len - MOST_PASSED_OVER);
}

void put_choice_facts(Page *page, const json_t *document)
{
    const json_t *chosen = named_at(document, "choice");
    if (chosen != NULL)
        put_chosen(page, document, chosen);
    else if (find_tempting(document) != NULL)
        put_other(page, "Misses", document, named_at(document, "goal.nearest_miss"), "");
    put_passed_over(page, document);
    if (*text_at(document, "goal.search") != '\0')
        page_fact(page, "Search", "%s", text_at(document, "goal.search"));
    page_end_facts(page);
}

void put_choice(Page *page, const json_t *document)
{
    if (term_at(document, 0) == NULL)
        return;
    page_paragraph(page, text_at(document, "goal.answer"));
    put_choice_facts(page, document);
    put_standings(page, document, TRUE);
}
