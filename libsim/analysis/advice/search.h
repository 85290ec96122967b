/* The search itself: which trials to make, and which of them to recommend. */
#pragma once

#include "analysis/advice/aim.h"
#include "analysis/advice/trials.h"

enum {
    MOST_STEPS = 3 /* of a combination, beside a basic one */
};

/* What a further step must take off what is left. */
#define MARGIN_OF_STEP 0.05

typedef struct {
    Trials trials;
    Profile profile;
    double losses[LOSS_COUNT];
    Aim aim;
    Warnings *notes;
} Search;

/* The trials that gain on the earlier part, the best first. The caller frees the array. */
GPtrArray *find_finalists(Search *search);

/* Those of them that hold on the later part and on the whole, the best first. The others get a note. */
GPtrArray *confirm_finalists(Search *search, const GPtrArray *finalists);

/* Whether it is one cure, alone or on top of the basic one. */
gboolean is_cure(const Trial *trial);

/* A confirmed trial's lines in parts that each gain on their own. The caller frees it with g_strfreev(). */
char **find_steps(Search *search, Trial *trial);

/* Whether on the earlier part a trial leaves less than another by this share, or alone meets the
 * requirements. */
gboolean search_prefers(const Search *search, const Trial *trial, const Trial *other, double margin);
