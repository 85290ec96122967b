/* The search for the model with the least misfit: change one choice at a time, and keep what helps. */
#pragma once

#include "analysis/calibration/model.h"

#include <gpusim/calibration.h>

/* A model and its replay. */
typedef struct {
    Model model;
    Model milder; /* without the limits that its replay shows to be too harsh */
    GPtrArray *entries;
    char **lines;
    gboolean is_replayed; /* FALSE too if the budget ran out first */
    GError *error;
    GpusimMatch match;
    double misfit, whole_misfit; /* on the chosen weeks, and on all */
    double cost;                 /* the misfit, raised for the model's complexity */
} Trial;

typedef struct {
    const GpusimCluster *site;
    const GpusimTrace *trace;
    const GpusimPolicy *policy;
    GpusimCalibrateOptions options; /* with `began` and `threads` filled in */
    double budget_us;               /* may be INFINITY */
    const Choices *choices;

    GHashTable *trials; /* by their lines */
    GPtrArray *visited; /* those that one thread would have replayed, in that order */
    gboolean budget_hit;
} ModelSearch;

/* Returns NULL without an error if the budget runs out. The caller frees the result. */
GpusimSchedule *model_search_replay(const ModelSearch *search, const GpusimCluster *cluster, GError **error);

/* The trial of a model, which is replayed unless that has been done. The search owns it. */
Trial *model_search_try(ModelSearch *search, const Model *model);

/* Goes on from the first guess until no change helps or the budget runs out, and returns the best. */
Trial *model_search_run(ModelSearch *search);

void model_search_clear(ModelSearch *search);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelSearch, model_search_clear)
