/* The points of a grid as curves: metrics against its first variable, one curve for each choice of the
 * others. */
#pragma once

#include "report/page.h"

#include <jansson.h>

typedef struct {
    const json_t *scenarios; /* of the whole study, with the plan's entry for one that was not replayed */
    gsize first, points, curves;
    const char *name, *variable;
} Curves;

typedef struct {
    const char *title, *metric;
} Plotted;

enum {
    PLOTTED_COUNT = 8
};

/* Moves on to the next grid. At first, only `scenarios` is set. */
gboolean curves_next(Curves *curves);

const json_t *curves_at(const Curves *curves, gsize curve, gsize point);

/* The first variable's value at a point. */
const char *curves_value(const Curves *curves, gsize point);

/* "policy=backfill load=90%"; the grid's name if it has one variable. */
const char *curves_label(Page *page, const Curves *curves, gsize curve);

Plotted plotted_metric(const json_t *scenarios, gsize index);

/* A table for each curve, with a line of small bars under each metric. */
void put_curves(Page *page, const Curves *curves);

/* A chart for each metric. */
void draw_curves(Page *page, const Curves *curves);
