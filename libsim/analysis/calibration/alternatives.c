#include "analysis/calibration/alternatives.h"

#include "analysis/calibration/settings.h"
#include "analysis/causes/cause.h"

#include <math.h>

enum {
    MOST_ALTERNATIVES = 3
};

/* A misfit up to this many times the best one is about as good. */
#define ABOUT_AS_GOOD 1.15

/* In how many settings two models differ, or 0 if they differ in anything else. */
static guint count_differences(const Model *a, const Model *b)
{
    guint count = 0;
    for (Choice choice = 0; choice < CHOICE_COUNT; choice++) {
        if (a->options[choice] != b->options[choice] && !choice_is_setting(choice))
            return 0;
        count += a->options[choice] != b->options[choice];
    }
    return count;
}

/* From the nearest of the models that are kept. Another mean wait counts most, since a what-if then differs
 * most. */
static double find_distance(const Trial *trial, const GPtrArray *kept)
{
    double nearest = INFINITY;
    for (guint i = 0; i < kept->len; i++) {
        const Trial *other = kept->pdata[i];
        guint differences = count_differences(&trial->model, &other->model);
        double apart = fabs(log1p(trial->match.mean_wait_s) - log1p(other->match.mean_wait_s));
        nearest =
            fmin(nearest, differences > 0 && trial->misfit != other->misfit ? apart + 0.01 * differences : 0);
    }
    return nearest;
}

void find_other_models(const ModelSearch *search, const Trial *best, GPtrArray *alternatives)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_ptr_array_add(kept, (gpointer)best);
    while (alternatives->len < MOST_ALTERNATIVES) {
        const Trial *farthest = NULL;
        double most = 0;
        for (guint i = 0; i < search->visited->len; i++) {
            const Trial *trial = search->visited->pdata[i];
            double distance = trial->misfit <= ABOUT_AS_GOOD * best->misfit ? find_distance(trial, kept) : 0;
            farthest = distance > most ? trial : farthest;
            most = fmax(most, distance);
        }
        if (farthest == NULL)
            return;
        g_ptr_array_add(kept, (gpointer)farthest);
        causes_add(alternatives, "alternative",
                   g_strdup_printf("Its error over time is %.0f%%, against %.0f%%.",
                                   100 * farthest->match.error, 100 * best->match.error),
                   settings_format_change(search->choices, &best->model, &farthest->model), "");
    }
}
