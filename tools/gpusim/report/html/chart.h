/* Charts in inline SVG. Each has a title, axes with units, and its values on hover. */
#pragma once

#include "report/html/axis.h"

enum {
    CHART_WIDTH = 960,
    HALF_CHART_WIDTH = 468,
    LONGEST_ON_HOVER = 200, /* a name, in characters */
    COLOURS = 7,            /* that all readers can tell apart: the classes c0 to c6, of which c0 is grey */
};

typedef struct {
    const char *name;
    const double *values;     /* NAN leaves a gap */
    const double *low, *high; /* of an interval around each; may be NULL */
} Line;

/* A stretch of the x axis that is shaded, with a tab above the plot that names it on hover. */
typedef struct {
    const char *kind; /* for the legend; marks of one kind have one colour, and follow each other */
    guint colour;
    const char *name;
    double from, to;
    double strength; /* of the shade, from 0 to 1 */
} Mark;

typedef struct {
    const char *title, *caption; /* the caption may be NULL */
    Axis x, y;
    const double *xs; /* rising */
    guint count;
    const Line *lines;
    guint line_count;
    guint first_colour;
    gboolean stacks;  /* areas on top of each other, in place of lines */
    gboolean is_half; /* two of these stand side by side */
    double ceiling;   /* the most that a value could be, which is marked; 0 if there is none */
    const Mark *marks;
    guint mark_count;
} LineChart;

void draw_lines(Page *page, const LineChart *chart);

/* A bar for each row, in parts. */
typedef struct {
    const char *title, *caption;
    Axis axis;
    const char *const *rows, *const *parts;
    guint row_count, part_count;
    const double *values; /* row by row */
    guint first_colour;
} BarChart;

void draw_bars(Page *page, const BarChart *chart);

typedef struct {
    const char *name;
    double value, low, high;
    const char *verdict;
    const char *detail; /* shown on hover; may be NULL */
} Interval;

/* A row for each change, with its interval, around a line at 0. */
typedef struct {
    const char *title, *caption;
    Axis axis;
    const Interval *rows;
    guint count;
    gboolean is_half;
} IntervalChart;

void draw_intervals(Page *page, const IntervalChart *chart);

/* For drawing a chart of another kind: begin it, add to its legend, begin its picture, draw, and end it. */
void chart_begin(Page *page, const char *title, gboolean is_half);
void chart_add_key(Page *page, const char *name, guint colour, gboolean is_line);
void chart_begin_picture(Page *page, const char *title, double width, double height);
void chart_end(Page *page, const char *caption);
