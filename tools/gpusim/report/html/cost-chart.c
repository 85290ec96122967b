#include "report/html/cost-chart.h"

#include "report/goal-words.h"
#include "report/html/chart.h"
#include "report/metrics.h"

#include <math.h>
#include <string.h>

enum {
    LEFT = 76,
    RIGHT = 36,
    TOP = 26,
    BOTTOM = 250,
    LABEL_ROOM = 80,
    LABEL_HEIGHT = 13,
};

typedef struct {
    Page *page;
    const json_t *document, *scenarios;
    const json_t *term; /* NULL without a goal */
    gsize place;
    Scale x, y;
} Plot;

static double value_of(const Plot *plot, const json_t *scenario)
{
    return plot->term != NULL ? number_at(term_at(scenario, plot->place), "value")
                              : number_at(scenario, "wait.mean");
}

static void lay_out(Plot *plot, const char *title)
{
    double cheapest = 0;
    double dearest = 0;
    double top = fmax(0, number_at(plot->term, "bound"));
    for (gsize i = 0; i < json_array_size(plot->scenarios); i++) {
        const json_t *scenario = json_array_get(plot->scenarios, i);
        cheapest = fmin(cheapest, cost_of(scenario));
        dearest = fmax(dearest, cost_of(scenario));
        top = fmax(top, value_of(plot, scenario));
    }
    const char *metric = plot->term != NULL ? text_at(plot->term, "metric") : "wait.mean";
    Unit unit = is_duration(metric) ? UNIT_SECONDS : is_share(metric) ? UNIT_SHARE : UNIT_NUMBER;
    plot->x = scale_new(plot->page, (Axis){"Cost", UNIT_NUMBER, NULL}, cheapest, dearest, LEFT,
                        CHART_WIDTH - RIGHT);
    plot->y = scale_new(plot->page, (Axis){title, unit, NULL}, 0, top, BOTTOM, TOP);
}

/* A line joins each scenario to the one before it in its series. */
static void draw_series(const Plot *plot)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < json_array_size(plot->scenarios); i++) {
        const json_t *scenario = json_array_get(plot->scenarios, i);
        gpointer series = GSIZE_TO_POINTER(json_integer_value(json_object_get(scenario, "series")));
        const json_t *before = g_hash_table_lookup(latest, series);
        if (series == NULL || isnan(value_of(plot, scenario)))
            continue;
        g_hash_table_insert(latest, series, (gpointer)scenario);
        if (before != NULL)
            html(plot->page, "<path class='interval c0' d='M%.1f %.1fL%.1f %.1f'/>",
                 scale_place(&plot->x, cost_of(before)), scale_place(&plot->y, value_of(plot, before)),
                 scale_place(&plot->x, cost_of(scenario)), scale_place(&plot->y, value_of(plot, scenario)));
    }
}

static void draw_bounds(const Plot *plot)
{
    Page *page = plot->page;
    for (gsize place = 1; term_at(plot->document, place) != NULL; place++) {
        const json_t *rule = term_at(plot->document, place);
        double bound = number_at(rule, "bound");
        if (is_cost(rule) && bound >= plot->x.low && bound <= plot->x.high)
            html(page, "<path class=ceiling d='M%.1f %dV%d'/><text class=mid x=%.1f y=%d>budget</text>",
                 scale_place(&plot->x, bound), TOP, BOTTOM, scale_place(&plot->x, bound), TOP - 6);
        else if (g_str_equal(page_measure(page, rule), page_measure(page, plot->term)) &&
                 bound <= plot->y.high)
            html(page, "<path class=ceiling d='M%d %.1fH%d'/><text x=%d y=%.1f>goal: %s</text>", LEFT,
                 scale_place(&plot->y, bound), CHART_WIDTH - RIGHT, LEFT + 8,
                 scale_place(&plot->y, bound) - 5, html_text(page, page_figure(page, rule, bound)));
    }
}

static void draw_point(const Plot *plot, const json_t *scenario, gboolean is_baseline)
{
    Page *page = plot->page;
    if (isnan(value_of(plot, scenario)))
        return;
    double x = scale_place(&plot->x, cost_of(scenario));
    double y = scale_place(&plot->y, value_of(plot, scenario));
    const char *status = text_at(scenario, "goal.status");
    gboolean is_chosen = g_str_equal(text_at(scenario, "name"), text_at(plot->document, "choice"));
    html(page,
         "<g class=%s><circle class=mark cx=%.1f cy=%.1f r=%d /><title>%s\n%s: %s\nCost: %s\n%s</title></g>",
         plot->term == NULL || g_str_equal(status, "meets") ? "good" : "open", x, y, is_chosen ? 8 : 4,
         html_text(page, text_at(scenario, "name")), html_text(page, plot->y.axis.title),
         axis_spell(page, plot->y.axis, value_of(plot, scenario)), page_figure(page, NULL, cost_of(scenario)),
         html_text(page, status));
    gboolean is_at_edge = x > CHART_WIDTH - RIGHT - LABEL_ROOM;
    const json_t *baseline = json_array_get(plot->scenarios, 0);
    gboolean is_by_baseline = !is_baseline &&
                              fabs(x - scale_place(&plot->x, cost_of(baseline))) < LABEL_ROOM &&
                              fabs(y - scale_place(&plot->y, value_of(plot, baseline))) < LABEL_HEIGHT;
    if (is_chosen || is_baseline)
        html(page, "<text class='name%s' x=%.1f y=%.1f>%s</text>", is_at_edge ? " end" : "",
             x + (is_at_edge ? -11 : 11), y - 7 + (is_by_baseline ? 2 * LABEL_HEIGHT : 0),
             is_baseline ? "baseline" : "the choice");
}

void draw_costs(Page *page, const json_t *document)
{
    Plot plot = {page, document, json_object_get(document, "scenarios"), .place = find_chief_term(document)};
    if (!has_costs(plot.scenarios))
        return;
    plot.term = term_at(document, plot.place);
    const char *measure = plot.term != NULL ? page_measure(page, plot.term) : "mean wait";
    const char *title = page_text(page, "The %s against the cost", measure);
    lay_out(&plot, plot.term != NULL ? page_noun(page, plot.term) : measure);
    chart_begin(page, title, FALSE);
    chart_begin_picture(page, title, CHART_WIDTH, BOTTOM + scale_height_below(&plot.x));
    scale_draw_below(page, &plot.x, TOP, BOTTOM);
    scale_draw_left(page, &plot.y, LEFT, CHART_WIDTH - RIGHT);
    draw_bounds(&plot);
    draw_series(&plot);
    for (gsize i = 0; i < json_array_size(plot.scenarios); i++)
        draw_point(&plot, json_array_get(plot.scenarios, i), i == 0);
    chart_end(
        page,
        plot.term != NULL
            ? "Each point is a scenario. A full one meets the goal, and a ring misses it or is set aside."
            : "Each point is a scenario.");
}
