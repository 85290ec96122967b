/* Charts of lines, with or without intervals, and of stacked areas. */
#include "report/html/chart.h"

#include <math.h>

enum {
    LEFT = 76,
    RIGHT = 28,
    TOP = 14,
    BOTTOM = 214,
    MOST_DOTS = 40
};

typedef struct {
    Page *page;
    const LineChart *chart;
    Scale x, y;
} Plot;

static Scale scale_values(Page *page, const LineChart *chart)
{
    double low = 0;
    double high = chart->ceiling;
    for (guint i = 0; i < chart->count; i++) {
        double sum = 0;
        for (const Line *line = chart->lines; line < chart->lines + chart->line_count; line++) {
            sum = line->values[i] + (chart->stacks ? sum : 0);
            low = fmin(low, fmin(sum, line->low != NULL ? line->low[i] : 0));
            high = fmax(high, fmax(sum, line->high != NULL ? line->high[i] : 0));
        }
    }
    return scale_new(page, chart->y, low, high, BOTTOM, TOP);
}

static void add_points(const Plot *plot, const double *values, gboolean backwards, gboolean has_gaps)
{
    gboolean goes_on = backwards;
    for (guint step = 0; step < plot->chart->count; step++) {
        guint i = backwards ? plot->chart->count - 1 - step : step;
        if (!isnan(values[i]))
            html(plot->page, "%c%.1f %.1f", goes_on ? 'L' : 'M', scale_place(&plot->x, plot->chart->xs[i]),
                 scale_place(&plot->y, values[i]));
        goes_on = !isnan(values[i]) || (goes_on && !has_gaps);
    }
}

static void draw_between(const Plot *plot, const char *class, guint colour, const double *low,
                         const double *high)
{
    html(plot->page, "<path class='%s c%u' d='M0 0", class, colour);
    add_points(plot, high, FALSE, FALSE);
    add_points(plot, low, TRUE, FALSE);
    html(plot->page, "'/>\n");
}

static void draw_line(const Plot *plot, const Line *line, guint colour)
{
    if (line->low != NULL)
        draw_between(plot, "band", colour, line->low, line->high);
    html(plot->page, "<path class='line c%u' d='", colour);
    add_points(plot, line->values, FALSE, TRUE);
    html(plot->page, "'/>\n");
    for (guint i = 0; i < plot->chart->count && plot->chart->count <= MOST_DOTS; i++)
        if (!isnan(line->values[i]))
            html(plot->page, "<circle class='area c%u' cx=%.1f cy=%.1f r=3.5 />", colour,
                 scale_place(&plot->x, plot->chart->xs[i]), scale_place(&plot->y, line->values[i]));
}

static gboolean is_flat(const LineChart *chart, const Line *line)
{
    for (guint i = 0; i < chart->count; i++)
        if (line->values[i] != 0)
            return FALSE;
    return TRUE;
}

/* The first is on top. */
static void draw_stack(const Plot *plot)
{
    const LineChart *chart = plot->chart;
    g_autofree double *low = g_new0(double, chart->count);
    g_autofree double *high = g_new0(double, chart->count);
    for (guint line = chart->line_count; line-- > 0;) {
        if (is_flat(chart, &chart->lines[line]))
            continue;
        for (guint i = 0; i < chart->count; i++) {
            low[i] = high[i];
            high[i] += chart->lines[line].values[i];
        }
        draw_between(plot, "area", (chart->first_colour + line) % COLOURS, low, high);
    }
}

static void draw_mark(const Plot *plot, const Mark *mark)
{
    double left = scale_place(&plot->x, mark->from);
    double width = MAX(2, scale_place(&plot->x, mark->to) - left);
    html(plot->page,
         "<g class='event c%u'><title>%s\n%s</title><rect x=%.1f y=%d width=%.1f height=%d opacity=%.2f />"
         "<rect x=%.1f y=%d width=%.1f height=6 /></g>\n",
         mark->colour, html_text(plot->page, mark->kind), html_text(plot->page, mark->name), left, TOP, width,
         BOTTOM - TOP, 0.3 * mark->strength, left, TOP - 8 - 7 * (int)(mark->colour % 2), width);
}

/* A strip that shows the values at one x. */
static void add_hover(const Plot *plot, guint i)
{
    Page *page = plot->page;
    const LineChart *chart = plot->chart;
    double x = scale_place(&plot->x, chart->xs[i]);
    double left = i > 0 ? (x + scale_place(&plot->x, chart->xs[i - 1])) / 2 : plot->x.from;
    double right = i + 1 < chart->count ? (x + scale_place(&plot->x, chart->xs[i + 1])) / 2 : plot->x.to;
    html(page, "<path class=strip d='M%.1f %dH%.1fV%dH%.1f'><title>%s", left, TOP, right, BOTTOM, left,
         html_text(page, axis_spell(page, chart->x, chart->xs[i])));
    for (const Line *line = chart->lines; line < chart->lines + chart->line_count; line++) {
        if (chart->stacks && line->values[i] == 0)
            continue;
        html(page, "\n%s: %s", html_short_text(page, line->name, LONGEST_ON_HOVER),
             axis_spell(page, chart->y, line->values[i]));
        if (line->low != NULL && line->low[i] < line->high[i])
            html(page, " (%s to %s)", axis_spell(page, chart->y, line->low[i]),
                 axis_spell(page, chart->y, line->high[i]));
    }
    html(page, "</title></path>");
}

void draw_lines(Page *page, const LineChart *chart)
{
    if (chart->count == 0)
        return;
    double width = chart->is_half ? HALF_CHART_WIDTH : CHART_WIDTH;
    Plot plot = {page, chart,
                 scale_new(page, chart->x, chart->xs[0], chart->xs[chart->count - 1], LEFT, width - RIGHT),
                 scale_values(page, chart)};
    chart_begin(page, chart->title, chart->is_half);
    for (guint i = 0; i < chart->line_count && chart->line_count > 1; i++)
        if (!chart->stacks || !is_flat(chart, &chart->lines[i]))
            chart_add_key(page, chart->lines[i].name, chart->first_colour + i, !chart->stacks);
    for (guint i = 0; i < chart->mark_count; i++)
        if (i == 0 || chart->marks[i].colour != chart->marks[i - 1].colour)
            chart_add_key(page, chart->marks[i].kind, chart->marks[i].colour, FALSE);
    chart_begin_picture(page, chart->title, width, BOTTOM + scale_height_below(&plot.x));
    scale_draw_below(page, &plot.x, TOP, BOTTOM);
    scale_draw_left(page, &plot.y, LEFT, width - RIGHT);
    if (chart->ceiling > 0 && chart->y.unit == UNIT_NUMBER)
        html(page, "<path class=ceiling d='M%d %.1fH%.0f'/><text class=end x=%.0f y=%.1f>all %s</text>", LEFT,
             scale_place(&plot.y, chart->ceiling), width - RIGHT, width - RIGHT,
             scale_place(&plot.y, chart->ceiling) - 4, page_count(page, chart->ceiling));
    for (guint i = 0; i < chart->mark_count; i++)
        draw_mark(&plot, &chart->marks[i]);
    if (chart->stacks)
        draw_stack(&plot);
    for (guint i = 0; i < chart->line_count && !chart->stacks; i++)
        draw_line(&plot, &chart->lines[i], (chart->first_colour + i) % COLOURS);
    for (guint i = 0; i < chart->count; i++)
        add_hover(&plot, i);
    chart_end(page, chart->caption);
}
