/* Charts with a named row for each thing: bars, and changes with their intervals. */
#include "report/html/chart.h"
#include "report/html/label.h"

#include <math.h>

enum {
    ROW_HEIGHT = 24,
    BAR_ROW_HEIGHT = 34,
    VALUE_WIDTH = 88,
    NAME_GAP = 10
};

/* The room for a name, which wraps where that would be over two fifths of the chart. */
static double name_width(const char *name, double chart_width)
{
    return MIN(0.4 * chart_width, label_width(name) + NAME_GAP + 1);
}

/* `least` is the height of a row whose name has one line. */
static double row_height(const char *name, double left, double least)
{
    return least + label_height(name, left - NAME_GAP) - LINE_HEIGHT;
}

static void draw_name(Page *page, const char *name, double right, double y)
{
    double width = right - NAME_GAP;
    draw_label(page, "end name", name, width, y - label_height(name, width) / 2, width);
}

static double sum_of(const BarChart *chart, guint row)
{
    double sum = 0;
    for (guint part = 0; part < chart->part_count; part++)
        sum += chart->values[row * chart->part_count + part];
    return sum;
}

static gboolean has_part(const BarChart *chart, guint part)
{
    for (guint row = 0; row < chart->row_count; row++)
        if (chart->values[row * chart->part_count + part] > 0)
            return TRUE;
    return FALSE;
}

static void draw_bar(Page *page, const BarChart *chart, const Scale *scale, guint row, double y)
{
    double sum = 0;
    draw_name(page, chart->rows[row], scale->from, y);
    for (guint part = 0; part < chart->part_count; part++) {
        double value = chart->values[row * chart->part_count + part];
        double left = scale_place(scale, sum);
        sum += value;
        if (value > 0)
            html(page,
                 "<rect class='bar c%u' x=%.1f y=%.0f width=%.1f height=22><title>%s\n%s: %s</title></rect>",
                 (chart->first_colour + part) % COLOURS, left, y - 11, scale_place(scale, sum) - left,
                 html_text(page, chart->rows[row]), html_text(page, chart->parts[part]),
                 axis_spell(page, chart->axis, value));
    }
    html(page, "<text class=name x=%.1f y=%.0f>%s</text>\n", scale_place(scale, sum) + 8, y + 4,
         axis_spell(page, chart->axis, sum));
}

void draw_bars(Page *page, const BarChart *chart)
{
    double left = 0;
    double high = 0;
    for (guint row = 0; row < chart->row_count; row++) {
        left = MAX(left, name_width(chart->rows[row], CHART_WIDTH));
        high = MAX(high, sum_of(chart, row));
    }
    double bottom = 0;
    for (guint row = 0; row < chart->row_count; row++)
        bottom += row_height(chart->rows[row], left, BAR_ROW_HEIGHT);
    Scale scale = scale_new(page, chart->axis, 0, high, left, CHART_WIDTH - VALUE_WIDTH);
    chart_begin(page, chart->title, FALSE);
    for (guint part = 0; part < chart->part_count; part++)
        if (has_part(chart, part))
            chart_add_key(page, chart->parts[part], chart->first_colour + part, FALSE);
    chart_begin_picture(page, chart->title, CHART_WIDTH, bottom + scale_height_below(&scale));
    scale_draw_below(page, &scale, 0, bottom);
    double top = 0;
    for (guint row = 0; row < chart->row_count; row++) {
        double height = row_height(chart->rows[row], left, BAR_ROW_HEIGHT);
        draw_bar(page, chart, &scale, row, top + height / 2);
        top += height;
    }
    chart_end(page, chart->caption);
}

static const char *spell_change(Page *page, Axis axis, double change)
{
    return page_text(page, "%s%s", change > 0 ? "+" : "", axis_spell(page, axis, change));
}

/* The mark points the way of a clear change, so that colour is not all that tells. */
static void draw_interval(Page *page, const Scale *scale, const Interval *row, double y, double width)
{
    const char *tone = html_tone(row->verdict) != NULL ? html_tone(row->verdict) : "open";
    double x = scale_place(scale, row->value);
    html(page, "<g class=%s><title>%s: %s\n%s", tone, html_text(page, row->name),
         html_text(page, row->verdict), spell_change(page, scale->axis, row->value));
    if (!isnan(row->low))
        html(page, " (%s to %s)", spell_change(page, scale->axis, row->low),
             spell_change(page, scale->axis, row->high));
    html(page, "%s%s</title><rect class=strip y=%.0f width=%.0f height=%d />",
         row->detail != NULL ? "\n" : "", row->detail != NULL ? html_text(page, row->detail) : "",
         y - ROW_HEIGHT / 2.0, width, ROW_HEIGHT);
    draw_name(page, row->name, scale->from, y);
    if (!isnan(row->low))
        html(page, "<path class=interval d='M%.1f %.0fH%.1f'/>", scale_place(scale, row->low), y,
             scale_place(scale, row->high));
    if (g_str_equal(tone, "open"))
        html(page, "<circle class=mark cx=%.1f cy=%.0f r=4 />", x, y);
    else
        html(page, "<path class=mark d='M%.1f %.0fl%d -5v10z'/>", x + copysign(5, row->value), y,
             row->value > 0 ? -9 : 9);
    html(page, "<text class='end value' x=%.0f y=%.0f>%s</text></g>\n", width - 12, y + 4,
         spell_change(page, scale->axis, row->value));
}

void draw_intervals(Page *page, const IntervalChart *chart)
{
    double width = chart->is_half ? HALF_CHART_WIDTH : CHART_WIDTH;
    double left = 0;
    double low = 0;
    double high = 0;
    for (const Interval *row = chart->rows; row < chart->rows + chart->count; row++) {
        left = MAX(left, name_width(row->name, width));
        low = fmin(low, fmin(row->low, row->value));
        high = fmax(high, fmax(row->high, row->value));
    }
    double margin = high > low ? (high - low) / 30 : 1;
    double bottom = 0;
    for (guint i = 0; i < chart->count; i++)
        bottom += row_height(chart->rows[i].name, left, ROW_HEIGHT);
    Scale scale = scale_new(page, chart->axis, low - margin, high + margin, left, width - VALUE_WIDTH);
    chart_begin(page, chart->title, chart->is_half);
    chart_begin_picture(page, chart->title, width, bottom + scale_height_below(&scale));
    scale_draw_below(page, &scale, 0, bottom);
    double top = 0;
    for (guint i = 0; i < chart->count; i++) {
        double height = row_height(chart->rows[i].name, left, ROW_HEIGHT);
        draw_interval(page, &scale, &chart->rows[i], top + height / 2, width);
        top += height;
    }
    chart_end(page, chart->caption);
}
