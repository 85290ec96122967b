#include "report/html/axis.h"

#include "report/html/label.h"

#include <math.h>

enum {
    MINUTE = 60,
    HOUR = 3600,
    DAY = 86400,
    FIRST_MONDAY = 4 * DAY,
    PIXELS_ACROSS = 95, /* the least between ticks */
    PIXELS_UP = 36,
};

#define MINUS "−"

static void add_tick(Scale *scale, double value, const char *label)
{
    if (scale->tick_count == MOST_TICKS)
        return;
    scale->ticks[scale->tick_count] = value;
    scale->tick_labels[scale->tick_count++] = label;
}

/* The least of 1, 2, 5, 10, 20... or 0.5, 0.2... that is at least so large. */
static double round_step(double least)
{
    double power = 1;
    while (power > least)
        power /= 10;
    while (10 * power < least)
        power *= 10;
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static const char *spell_number(Page *page, double number)
{
    double size = fabs(number);
    return page_text(page, "%s%s", number < 0 ? MINUS : "",
                     size >= 100 ? page_count(page, size) : page_text(page, "%.3g", size));
}

/* Ticks at round numbers of a unit. An upright scale is widened to begin and end on one. */
static void tick_evenly(Page *page, Scale *scale, double room, double unit)
{
    gboolean widens = scale->from > scale->to;
    double step = round_step((scale->high - scale->low) / unit / room) * unit;
    gint64 first = (gint64)(widens ? floor(scale->low / step + 1e-9) : ceil(scale->low / step));
    gint64 last = (gint64)(widens ? ceil(scale->high / step - 1e-9) : floor(scale->high / step));
    for (gint64 i = first; i <= last; i++)
        add_tick(scale, (double)i * step,
                 page_text(page, "%s%s", spell_number(page, (double)i * step / unit),
                           scale->axis.unit == UNIT_SHARE ? "%" : ""));
    scale->low = MIN(scale->low, (double)first * step);
    scale->high = MAX(scale->high, (double)last * step);
}

static void tick_seconds(Page *page, Scale *scale, double room)
{
    static const struct {
        double seconds, least_span;
        const char *name;
    } units[] = {{DAY, 10 * DAY, "days"},
                 {HOUR, 3 * HOUR, "hours"},
                 {MINUTE, 5 * MINUTE, "minutes"},
                 {1, 0, "seconds"}};
    gsize i = 0;
    while (i + 1 < G_N_ELEMENTS(units) && scale->high - scale->low < units[i].least_span)
        i++;
    scale->title = page_text(page, "%s (%s)", scale->title, units[i].name);
    tick_evenly(page, scale, room, units[i].seconds);
}

static void tick_logarithmically(Page *page, Scale *scale)
{
    static const struct {
        double seconds;
        const char *label;
    } ticks[] = {{0, "0"},
                 {1, "1 s"},
                 {10, "10 s"},
                 {MINUTE, "1 min"},
                 {10 * MINUTE, "10 min"},
                 {HOUR, "1 h"},
                 {6 * HOUR, "6 h"},
                 {DAY, "1 day"},
                 {7 * DAY, "1 week"},
                 {30 * DAY, "30 days"},
                 {365 * DAY, "1 year"}};
    scale->title = page_text(page, "%s (logarithmic scale)", scale->title);
    for (gsize i = 0; i < G_N_ELEMENTS(ticks) && ticks[i].seconds <= scale->high; i++)
        add_tick(scale, ticks[i].seconds, ticks[i].label);
}

static const char *spell_date(Page *page, double time, const char *format)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)time);
    g_autofree char *text = date != NULL ? g_date_time_format(date, format) : g_strdup("");
    return page_text(page, "%s", text);
}

static void tick_dates(Page *page, Scale *scale, double room)
{
    static const double steps[] = {1,          5,           15,          30,      MINUTE,   2 * MINUTE,
                                   5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR,    2 * HOUR, 3 * HOUR,
                                   6 * HOUR,   12 * HOUR,   DAY,         2 * DAY, 7 * DAY};
    double step = 1;
    for (gsize i = 0; step * room < scale->high - scale->low; i++)
        step = i < G_N_ELEMENTS(steps) ? steps[i] : 2 * step;
    const char *format = step < MINUTE     ? "%H:%M:%S"
                         : step < DAY      ? "%H:%M"
                         : step < 56 * DAY ? "%-d %b"
                                           : "%b %Y";
    for (gint64 i = (gint64)ceil((scale->low - FIRST_MONDAY) / step);
         FIRST_MONDAY + (double)i * step <= scale->high; i++) {
        double time = FIRST_MONDAY + (double)i * step;
        add_tick(scale, time, spell_date(page, time, step < DAY && fmod(time, DAY) == 0 ? "%-d %b" : format));
    }
    scale->title =
        page_text(page, "%s (UTC, from %s)", scale->title, spell_date(page, scale->low, "%-d %b %Y"));
}

static void tick_labels(Scale *scale, double room)
{
    guint step = (guint)ceil((scale->high + 1) / room);
    for (guint i = 0; i <= scale->high; i += step)
        add_tick(scale, i, scale->axis.labels[i]);
    scale->low -= 0.5;
    scale->high += 0.5;
}

Scale scale_new(Page *page, Axis axis, double low, double high, double from, double to)
{
    double room = from < to ? (to - from) / PIXELS_ACROSS + 1 : (from - to) / PIXELS_UP;
    Scale scale = {.axis = axis, .title = axis.title, .low = low, .high = high, .from = from, .to = to};
    if (!(high > low) && axis.unit != UNIT_LABEL)
        scale.high = low + 1;
    if (axis.unit == UNIT_LABEL)
        tick_labels(&scale, room);
    else if (axis.unit == UNIT_DATE)
        tick_dates(page, &scale, room);
    else if (axis.unit == UNIT_LOG_SECONDS)
        tick_logarithmically(page, &scale);
    else if (axis.unit == UNIT_SECONDS || axis.unit == UNIT_CLOCK)
        tick_seconds(page, &scale, room);
    else
        tick_evenly(page, &scale, room, axis.unit == UNIT_SHARE ? 0.01 : 1);
    return scale;
}

double scale_place(const Scale *scale, double value)
{
    double share = scale->axis.unit == UNIT_LOG_SECONDS ? log1p(value) / log1p(scale->high)
                                                        : (value - scale->low) / (scale->high - scale->low);
    return scale->from + CLAMP(share, 0, 1) * (scale->to - scale->from);
}

const char *axis_spell(Page *page, Axis axis, double value)
{
    if (isnan(value))
        return "-";
    switch (axis.unit) {
    case UNIT_NUMBER:
        return spell_number(page, round(100 * value) / 100);
    case UNIT_SHARE:
        return page_text(page, "%s%%", spell_number(page, round(1000 * value) / 10));
    case UNIT_DATE:
        return spell_date(page, value, "%a %-d %b %Y, %H:%M:%S");
    case UNIT_LABEL:
        return axis.labels[(gsize)value];
    default:
        return page_text(page, "%s%s", value <= -0.5 ? MINUS : "", page_duration(page, fabs(value)));
    }
}

/* Only the user's own labels can be so long that they meet. */
static double tick_label_width(const Scale *scale)
{
    return (scale->to - scale->from) / (scale->axis.unit == UNIT_LABEL ? MAX(1, scale->tick_count) : 1) - 4;
}

static double title_top(const Scale *scale)
{
    double height = LINE_HEIGHT;
    for (guint i = 0; i < scale->tick_count; i++)
        height = MAX(height, label_height(scale->tick_labels[i], tick_label_width(scale)));
    return 14 + height;
}

/* The title is centred on the plot, and may reach as far as the nearer edge of the chart. */
static double title_width(const Scale *scale)
{
    return scale->to - scale->from + 2 * MIN(scale->from, 28);
}

double scale_height_below(const Scale *scale)
{
    return title_top(scale) + label_height(scale->title, title_width(scale)) + 4;
}

void scale_draw_below(Page *page, const Scale *scale, double top, double bottom)
{
    for (guint i = 0; i < scale->tick_count; i++) {
        double x = scale_place(scale, scale->ticks[i]);
        html(page, "<path class=%s d='M%.1f %.0fV%.0f'/>", scale->ticks[i] == 0 ? "zero" : "grid", x, top,
             bottom + 4);
        draw_label(page, "mid", scale->tick_labels[i], x, bottom + 8, tick_label_width(scale));
    }
    draw_label(page, "mid axis", scale->title, (scale->from + scale->to) / 2, bottom + title_top(scale),
               title_width(scale));
}

void scale_draw_left(Page *page, const Scale *scale, double left, double right)
{
    for (guint i = 0; i < scale->tick_count; i++) {
        double y = scale_place(scale, scale->ticks[i]);
        html(page, "<path class=%s d='M%.0f %.1fH%.0f'/><text class=end x=%.0f y=%.1f>%s</text>",
             scale->ticks[i] == 0 ? "zero" : "grid", left - 4, y, right, left - 9, y + 4,
             html_text(page, scale->tick_labels[i]));
    }
    html(page, "<g transform='translate(0 %.0f)rotate(-90)'>", (scale->from + scale->to) / 2);
    draw_label(page, "mid axis", scale->title, 0, 1, scale->from - scale->to + 2 * LINE_HEIGHT);
    html(page, "</g>\n");
}
