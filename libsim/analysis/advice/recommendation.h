/* A trial that is recommended, with all that is said about it. */
#pragma once

#include "analysis/advice/search.h"

typedef struct {
    const Trial *trial;
    char **steps, **reasons;
    Warnings *assumptions;
    GpusimChange gain, confirmation;
} Recommendation;

/* An empty array of Recommendation, which the caller frees. */
GArray *recommendations_new(void);

/* The trial meets no objection. Its figures are those of the search's present aim. */
void add_recommendation(GArray *list, Search *search, Trial *trial);

/* Returns FALSE past the last. */
gboolean get_recommendation(const GArray *list, gsize index, GpusimSuggestion *suggestion);
