/* When a waiting job will first fit. */
#pragma once

#include "base/heap.h"
#include "engine/planner/ready-index.h"

typedef struct {
    const Timelines *timelines;
    ReadyIndex *ready;
    Offer *offer_of_node;
    Heap changes;
    Offers trial, trial_choice;
} Forecaster;

void forecaster_init(Forecaster *forecaster, const Timelines *timelines, ReadyIndex *ready);
void forecaster_clear(Forecaster *forecaster);

/* Returns the first time after now from which the shape fits for so long, and fills `offers` with what the
 * nodes then offer, ranking first those that come free last. `alone` says that nothing is reserved on its
 * nodes. NEVER if it never fits. */
gint64 forecast_start(Forecaster *forecaster, const Shape *shape, gint64 duration_s, gboolean alone,
                      Offers *offers);

/* What the nodes offer the shape from a given time. */
void forecast_offers(Forecaster *forecaster, const Shape *shape, gint64 from, gint64 duration_s,
                     gboolean alone, Offers *offers);
