#include "report/html/maintenance.h"

#include "report/comparison.h"
#include "report/describe.h"
#include "report/html/brief.h"
#include "report/html/chart.h"
#include "report/html/document.h"
#include "report/maintenance.h"
#include "report/metrics.h"

#include <math.h>

enum {
    DAY_WIDTH = 84,
    HEADING_HEIGHT = 18,
    CELL_WIDTH = (HALF_CHART_WIDTH - DAY_WIDTH - 2) / SLOTS_IN_DAY,
    CELL_HEIGHT = 26,
    BASELINE = 17 /* of a cell's text */
};

/* Of the dearest cell. Text stays legible on it, in light and dark. */
static const double darkest = 0.6;

static void draw_cell(Page *page, const json_t *slot, const SlotFigure *figure, int column, guint day,
                      double shade)
{
    int x = DAY_WIDTH + column * CELL_WIDTH;
    guint y = HEADING_HEIGHT + day * CELL_HEIGHT;
    const char *text = tell_slot_figure(page, slot, figure);
    html(page,
         "<g><title>%s\n%s: %s</title><rect class='area c6' x=%d y=%u width=%d height=%d fill-opacity=%.2f />"
         "<text class='name mid' x=%d y=%u>%s</text></g>\n",
         html_text(page, tell_slot(page, slot)), figure->title, text, x + 1, y + 1, CELL_WIDTH - 2,
         CELL_HEIGHT - 2, 0.04 + darkest * shade, x + CELL_WIDTH / 2, y + BASELINE, text);
}

static void draw_grid(Page *page, const json_t *maintenance, const SlotFigure *figure)
{
    const json_t *slots = json_object_get(maintenance, "slots");
    double least = INFINITY;
    double most = -INFINITY;
    for (gsize i = 0; i < json_array_size(slots); i++) {
        least = fmin(least, number_at(json_array_get(slots, i), figure->member));
        most = fmax(most, number_at(json_array_get(slots, i), figure->member));
    }
    SlotGrid grid;
    slot_grid_init(&grid, maintenance);
    chart_begin(page, figure->title, TRUE);
    chart_begin_picture(page, figure->title, HALF_CHART_WIDTH,
                        HEADING_HEIGHT + grid.day_count * CELL_HEIGHT + 2);
    for (int column = 0; column < SLOTS_IN_DAY; column++)
        html(page, "<text class=mid x=%d y=11>%02d:00</text>",
             DAY_WIDTH + column * CELL_WIDTH + CELL_WIDTH / 2, column * GPUSIM_HOURS_BETWEEN_SLOTS);
    for (guint day = 0; day < grid.day_count; day++) {
        guint y = HEADING_HEIGHT + day * CELL_HEIGHT;
        html(page, "<text class=name x=0 y=%u>%s</text>", y + BASELINE, html_text(page, grid.days[day]));
        for (int column = 0; column < SLOTS_IN_DAY; column++) {
            const json_t *slot = grid.slots[day][column];
            if (slot != NULL)
                draw_cell(page, slot, figure, column, day,
                          (number_at(slot, figure->member) - least) / fmax(1, most - least));
            if (json_equal(slot, json_object_get(maintenance, "cheapest")))
                html(page, "<rect class='line c1' x=%d y=%u width=%d height=%d />",
                     DAY_WIDTH + column * CELL_WIDTH + 1, y + 1, CELL_WIDTH - 2, CELL_HEIGHT - 2);
        }
    }
    chart_end(page, "By when the stop begins. The frame marks the cheapest time.");
}

static void show_costs(Page *page, const json_t *scenario, const json_t *fit)
{
    const json_t *maintenance = json_object_get(scenario, "maintenance");
    double stopped = number_at(maintenance, "nodes");
    double all = number_at(scenario, "cluster.nodes");
    const BriefLine lines[] = {
        {"Proposed", page_text(page, "Stop %s for %s. %s",
                               stopped == all ? "the whole cluster"
                                              : page_text(page, "%s of the %s", page_count(page, stopped),
                                                          page_counted(page, all, "node")),
                               page_duration(page, number_at(maintenance, "duration")),
                               number_at(maintenance, "notice") > 0
                                   ? "Before that they drain: no job starts that might still be running then."
                                   : "This comes without notice.")},
        {"Scenario", text_at(scenario, "name")},
        {"At that time", tell_aftermath(page, maintenance)},
        {"At other times",
         page_text(page, "Typically %s. At worst, on %s, %s.", tell_cost(page, scenario, "typical"),
                   tell_slot(page, json_object_get(maintenance, "dearest")),
                   tell_cost(page, scenario, "dearest"))},
        {"How far to trust it",
         page_text(page, "%s %s", tell_slot_confidence(page, maintenance), tell_fit(page, fit))},
    };
    html_brief(page, lines, G_N_ELEMENTS(lines));
    SlotFigure figures[SLOT_FIGURES];
    choose_slot_figures(scenario, figures);
    for (int i = 0; i < SLOT_FIGURES; i++)
        draw_grid(page, maintenance, &figures[i]);
}

gboolean report_maintenance(const json_t *document, const Scenario *baseline, const Options *options,
                            Output *output, GError **error)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    const json_t *fit = json_object_get(document, "fit");
    const json_t *first = find_maintenance(scenarios);
    g_autoptr(Page) page = report_begin(options, "Maintenance", text_at(first, "maintenance.headline"), NULL);
    put_baseline_misfits(page, document);
    show_costs(page, first, fit);
    report_point_to_warnings(page, document);
    for (gsize i = 0; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        if (scenario == first || json_object_get(scenario, "maintenance") == NULL)
            continue;
        html_section(page, text_at(scenario, "maintenance.headline"), NULL);
        show_costs(page, scenario, fit);
    }
    html_section(page, "Who waits, and how much longer", one_stop_note);
    for (gsize i = 1; i < json_array_size(scenarios); i++)
        page_paragraph(page, text_at(json_array_get(scenarios, i), "headline"));
    put_comparison_details(page, document);

    report_put_inputs(page, baseline->trace, baseline->cluster, document);
    return report_finish(page, options, document, output, error);
}
