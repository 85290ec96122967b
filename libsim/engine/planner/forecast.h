/* When a waiting job will first fit. */
#pragma once

#include "base/heap.h"
#include "engine/planner/timeline.h"

enum {
    FORECASTS = 256
};

/* When each node is ready for one shape. From pass to pass few nodes change, so only those are redone. */
typedef struct {
    const Shape *shape;
    gint64 duration_s; /* 0 where nothing is reserved on its nodes, and the duration does not matter */
    gint64 *ready;
    gint64 horizon;
    Bitset *soon; /* the nodes that are ready by the horizon */
    guint64 running_seen, reservations_seen;
} Forecast;

typedef struct {
    const Timelines *timelines;
    Forecast forecasts[FORECASTS];
    guint forecast_count;
    long *times;
    guint32 *changed; /* a list of nodes */
    Offer *offer_of_node;
    Heap changes;
    Offers trial, trial_choice;
} Forecaster;

void forecaster_init(Forecaster *forecaster, const Timelines *timelines);
void forecaster_clear(Forecaster *forecaster);

/* Returns the first time after now from which the shape fits for so long, and fills `offers` with what the
 * nodes then offer, ranking first those that come free last. `alone` says that nothing is reserved on its
 * nodes. NEVER if it never fits. */
gint64 forecast_start(Forecaster *forecaster, const Shape *shape, gint64 duration_s, gboolean alone,
                      Offers *offers);

/* What the nodes offer the shape from a given time. */
void forecast_offers(Forecaster *forecaster, const Shape *shape, gint64 from, gint64 duration_s,
                     gboolean alone, Offers *offers);
