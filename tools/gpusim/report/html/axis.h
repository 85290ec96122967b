/* The axes of a chart: round ticks, their labels, and a title that names the unit. */
#pragma once

#include "report/html/markup.h"

typedef enum {
    UNIT_NUMBER,      /* the title names the unit */
    UNIT_SHARE,       /* from 0 to 1, shown in percent */
    UNIT_SECONDS,     /* shown in minutes, hours or days as suits */
    UNIT_LOG_SECONDS, /* from 0, on a logarithmic scale */
    UNIT_DATE,        /* seconds since the epoch */
    UNIT_CLOCK,       /* seconds on the clock of a trace that has no dates */
    UNIT_LABEL,       /* 0, 1, 2... which stand for `labels` */
} Unit;

typedef struct {
    const char *title;
    Unit unit;
    const char *const *labels;
} Axis;

enum {
    MOST_TICKS = 16
};

/* An axis as it is laid out: the values from `low` to `high` lie between the pixels `from` and `to`. */
typedef struct {
    Axis axis;
    const char *title; /* with the unit */
    double low, high, from, to;
    guint tick_count;
    double ticks[MOST_TICKS];
    const char *tick_labels[MOST_TICKS];
} Scale;

/* It covers at least the values from `low` to `high`. Its text lasts as long as the page. */
Scale scale_new(Page *page, Axis axis, double low, double high, double from, double to);
double scale_place(const Scale *scale, double value);

/* A value in words, such as "2h 14m" or "83%". */
const char *axis_spell(Page *page, Axis axis, double value);

/* The room that its labels and title take below a plot. */
double scale_height_below(const Scale *scale);

/* Draw the title, the labels, and grid lines across the plot between two pixels. */
void scale_draw_below(Page *page, const Scale *scale, double top, double bottom);
void scale_draw_left(Page *page, const Scale *scale, double left, double right);
