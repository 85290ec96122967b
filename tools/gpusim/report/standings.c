/* The table of how each scenario stands against a goal. */
#include "report/choice.h"
#include "report/describe.h"
#include "report/goal-words.h"
#include "report/metrics.h"

#include <math.h>

enum {
    BAR_LENGTH = 20
};

/* From 0 to the highest value, in halves of a character. */
static const char *bar_of(Page *page, double value, double top)
{
    g_autoptr(GString) bar = g_string_new(NULL);
    long halves = top > 0 && value > 0 ? lround(2 * BAR_LENGTH * value / top) : 0;
    for (long i = 0; i < BAR_LENGTH; i++)
        g_string_append(bar, halves > 2 * i + 1 ? "█" : halves > 2 * i ? "▌" : "·");
    return page_text(page, "%s", bar->str);
}

static gboolean has_column(Page *page, const json_t *document, gsize place)
{
    for (gsize earlier = 0; earlier < place; earlier++)
        if (g_str_equal(page_measure(page, term_at(document, earlier)),
                        page_measure(page, term_at(document, place))))
            return FALSE;
    return !is_cost(term_at(document, place));
}

static void put_standing(Page *page, const json_t *document, const json_t *scenario, gboolean with_cost,
                         double top)
{
    page_cell(page, text_at(scenario, "name"));
    if (with_cost)
        page_cell(page, page_figure(page, NULL, cost_of(scenario)));
    for (gsize place = 0; term_at(document, place) != NULL; place++)
        if (has_column(page, document, place))
            page_cell(page, page_metric(page, text_at(term_at(document, place), "metric"),
                                        number_at(term_at(scenario, place), "value")));
    if (top > 0)
        page_cell(page, bar_of(page, number_at(term_at(scenario, find_chief_term(document)), "value"), top));
    if (has_rule_on_jobs(document))
        page_cell(page, page_text(page, "%.0f of %.0f", number_at(scenario, "goal.held"),
                                  number_at(scenario, "goal.replays")));
    const char *status = text_at(scenario, "goal.status");
    if (count_shut_out(scenario) > 0)
        status =
            page_text(page, "%s: %s cannot run", status, page_counted(page, count_shut_out(scenario), "job"));
    page_cell(page,
              g_str_equal(text_at(scenario, "name"), text_at(document, "choice")) ? "the choice" : status);
}

void put_standings(Page *page, const json_t *document, gboolean with_bars)
{
    if (term_at(document, 0) == NULL)
        return;
    const json_t *scenarios = json_object_get(document, "scenarios");
    gboolean with_cost = has_costs(scenarios);
    double top = 0;
    for (gsize i = 0; with_bars && i < json_array_size(scenarios); i++)
        top = fmax(top, number_at(term_at(json_array_get(scenarios, i), find_chief_term(document)), "value"));
    g_autoptr(GPtrArray) headings = g_ptr_array_new();
    g_ptr_array_add(headings, "Against the goal");
    if (with_cost)
        g_ptr_array_add(headings, "cost");
    for (gsize place = 0; term_at(document, place) != NULL; place++)
        if (has_column(page, document, place))
            g_ptr_array_add(headings, (gpointer)page_measure(page, term_at(document, place)));
    if (top > 0)
        g_ptr_array_add(headings, "");
    if (has_rule_on_jobs(document))
        g_ptr_array_add(headings, "holds in");
    g_ptr_array_add(headings, "status");
    page_begin_table(page, headings->len);
    for (guint i = 0; i < headings->len; i++)
        page_cell(page, headings->pdata[i]);
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        put_standing(page, document, json_array_get(scenarios, i), with_cost, top);
    page_end_table(page);
}
