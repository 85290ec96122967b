#include "study/curves.h"

#include "report/html/chart.h"
#include "report/metrics.h"

#include <math.h>
#include <string.h>

enum {
    MOST_BARS = 12
};

static const json_t *values_of(const json_t *scenario)
{
    return json_object_get(scenario, "values");
}

gboolean curves_next(Curves *curves)
{
    gsize first = curves->first + curves->points * curves->curves;
    gsize count = json_array_size(curves->scenarios);
    while (first < count && json_object_size(values_of(json_array_get(curves->scenarios, first))) == 0)
        first++;
    if (first == count)
        return FALSE;
    const json_t *head = json_array_get(curves->scenarios, first);
    *curves = (Curves){curves->scenarios, first, .name = text_at(head, "grid"),
                       .variable = json_object_iter_key(json_object_iter((json_t *)values_of(head)))};
    gsize size = 1;
    while (first + size < count &&
           g_str_equal(text_at(json_array_get(curves->scenarios, first + size), "grid"), curves->name))
        size++;
    curves->points = 1;
    while (curves->points < size &&
           !g_str_equal(curves_value(curves, curves->points), curves_value(curves, 0)))
        curves->points++;
    curves->curves = size / curves->points;
    return TRUE;
}

const json_t *curves_at(const Curves *curves, gsize curve, gsize point)
{
    return json_array_get(curves->scenarios, curves->first + curve * curves->points + point);
}

const char *curves_value(const Curves *curves, gsize point)
{
    return text_at(values_of(curves_at(curves, 0, point)), curves->variable);
}

const char *curves_label(Page *page, const Curves *curves, gsize curve)
{
    g_autoptr(GString) label = g_string_new(NULL);
    const char *variable = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)values_of(curves_at(curves, curve, 0)), variable, value)
    {
        if (!g_str_equal(variable, curves->variable))
            g_string_append_printf(label, " %s=%s", variable, text_at(value, ""));
    }
    return label->len > 0 ? page_text(page, "%s", label->str + 1) : curves->name;
}

Plotted plotted_metric(const json_t *scenarios, gsize index)
{
    static const Plotted metrics[PLOTTED_COUNT] = {
        {"Mean wait", "wait.mean"},         {"Median wait", "wait.p50"},
        {"p90 wait", "wait.p90"},           {"p99 wait", "wait.p99"},
        {"Turnaround", "turnaround.mean"},  {"Slowdown", "bounded_slowdown.mean"},
        {"GPUs in use", "utilization.gpu"}, {"Fairness", "fairness"},
    };
    gboolean has_gpus = number_at(json_array_get(scenarios, 0), "cluster.gpus") > 0;
    return has_gpus || !g_str_equal(metrics[index].metric, "utilization.gpu")
               ? metrics[index]
               : (Plotted){"CPUs in use", "utilization.cpu"};
}

/* A point that bisection did without has no figures. */
static gboolean has_figures(const json_t *scenario)
{
    return json_object_get(scenario, "change") != NULL;
}

/* The points that one of so many curves has figures for, as gsize. The caller frees them. */
static GArray *list_points(const Curves *curves, gsize first_curve, gsize count)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (gsize point = 0; point < curves->points; point++) {
        gboolean is_replayed = FALSE;
        for (gsize curve = first_curve; curve < first_curve + count; curve++)
            is_replayed |= has_figures(curves_at(curves, curve, point));
        if (is_replayed)
            g_array_append_val(points, point);
    }
    return points;
}

/* From 0 to the curve's highest value, so that a flat curve looks flat. */
static const char *small_bars(Page *page, const Curves *curves, gsize curve, const char *metric)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double top = 0;
    for (gsize point = 0; point < curves->points; point++)
        top = fmax(top, number_at(change_in(curves_at(curves, curve, point), metric), "after"));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) points = list_points(curves, curve, 1);
    gsize count = MIN(points->len, MOST_BARS);
    for (gsize i = 0; i < count; i++) {
        gsize point = g_array_index(points, gsize, i * (points->len - 1) / MAX(1, count - 1));
        double value = number_at(change_in(curves_at(curves, curve, point), metric), "after");
        g_string_append(text, !(value >= 0) ? "?" : bars[top > 0 ? lround(7 * value / top) : 0]);
    }
    return page_text(page, "%s", text->str);
}

static void put_row(Page *page, const json_t *scenarios, const char *title, const json_t *scenario)
{
    page_cell(page, title);
    for (gsize i = 0; i < PLOTTED_COUNT; i++) {
        const char *metric = plotted_metric(scenarios, i).metric;
        page_cell(page, page_metric(page, metric, number_at(change_in(scenario, metric), "after")));
    }
}

void put_curves(Page *page, const Curves *curves)
{
    for (gsize curve = 0; curve < curves->curves; curve++) {
        page_begin_table(page, 1 + PLOTTED_COUNT);
        page_cell(page, curves->curves > 1 ? page_text(page, "%s, %s: %s", curves->name,
                                                       curves_label(page, curves, curve), curves->variable)
                                           : page_text(page, "%s: %s", curves->name, curves->variable));
        for (gsize i = 0; i < PLOTTED_COUNT; i++)
            page_cell(page, plotted_metric(curves->scenarios, i).title);
        put_row(page, curves->scenarios, "(baseline)", json_array_get(curves->scenarios, 0));
        for (gsize point = 0; point < curves->points; point++)
            if (has_figures(curves_at(curves, curve, point)))
                put_row(page, curves->scenarios, curves_value(curves, point),
                        curves_at(curves, curve, point));
        page_cell(page, "(first to last)");
        for (gsize i = 0; i < PLOTTED_COUNT; i++)
            page_cell(page, small_bars(page, curves, curve, plotted_metric(curves->scenarios, i).metric));
        page_end_table(page);
    }
}

/* Rising numbers stand at their distances, and anything else side by side. */
static Axis lay_out_values(const Curves *curves, const GArray *points, double *xs, const char **labels)
{
    gboolean is_numeric = points->len > 1;
    for (guint i = 0; i < points->len; i++) {
        char *end = NULL;
        labels[i] = curves_value(curves, g_array_index(points, gsize, i));
        xs[i] = g_ascii_strtod(labels[i], &end);
        is_numeric &= *end == '\0' && end > labels[i] && fabs(xs[i]) < 1e15 && (i == 0 || xs[i] > xs[i - 1]);
    }
    for (guint i = 0; i < points->len && !is_numeric; i++)
        xs[i] = i;
    return (Axis){curves->variable, is_numeric ? UNIT_NUMBER : UNIT_LABEL, labels};
}

/* The first line is the baseline. `room` has three values for each point of each line. */
static void trace_lines(Page *page, const Curves *curves, const GArray *shown, const char *metric,
                        Line *lines, guint count, double *room)
{
    gsize points = shown->len;
    for (guint line = 0; line < count; line++) {
        double *values = room + 3 * points * line;
        for (gsize point = 0; point < points; point++) {
            const json_t *change =
                change_in(line == 0 ? json_array_get(curves->scenarios, 0)
                                    : curves_at(curves, line - 1, g_array_index(shown, gsize, point)),
                          metric);
            values[point] = number_at(change, "after");
            double low = number_at(change, "before") + number_at(change, "low");
            values[points + point] = low < 0 ? 0 : low;
            values[2 * points + point] = number_at(change, "before") + number_at(change, "high");
        }
        lines[line] = line == 0 ? (Line){"baseline", values, NULL, NULL}
                                : (Line){curves_label(page, curves, line - 1), values, values + points,
                                         values + 2 * points};
    }
}

void draw_curves(Page *page, const Curves *curves)
{
    guint count = (guint)MIN(1 + curves->curves, COLOURS);
    Line lines[COLOURS];
    g_autofree double *xs = g_new(double, curves->points);
    g_autofree const char **labels = g_new0(const char *, curves->points + 1);
    g_autofree double *room = g_new(double, 3 * curves->points * count);
    g_autoptr(GArray) points = list_points(curves, 0, count - 1);
    Axis x = lay_out_values(curves, points, xs, labels);
    html_section(
        page, page_text(page, "%s, by %s", curves->name, curves->variable),
        page_text(page, "Around each value is the 95%% interval of its change from the baseline.%s",
                  count <= curves->curves ? " Only the first curves are drawn; the tables have all." : ""));
    for (gsize i = 0; i < PLOTTED_COUNT; i++) {
        Plotted plotted = plotted_metric(curves->scenarios, i);
        Unit unit =
            g_str_has_prefix(plotted.metric, "utilization.") ? UNIT_SHARE
            : g_str_has_prefix(plotted.metric, "wait.") || g_str_has_prefix(plotted.metric, "turnaround.")
                ? UNIT_SECONDS
                : UNIT_NUMBER;
        trace_lines(page, curves, points, plotted.metric, lines, count, room);
        draw_lines(page, &(LineChart){.title = plotted.title,
                                      .x = x,
                                      .y = {plotted.title, unit, NULL},
                                      .xs = xs,
                                      .count = points->len,
                                      .lines = lines,
                                      .line_count = count,
                                      .is_half = TRUE});
    }
}
