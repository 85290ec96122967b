#include "analysis/advice/turned-down.h"

#include "base/words.h"

#include <math.h>

/* The furthest stage at which the trial was replayed, or else the first. */
static Stage furthest_stage(const Trial *trial)
{
    Stage stage = STAGE_WHOLE;
    while (stage > STAGE_SEARCH && trial->at[stage].comparison == NULL)
        stage--;
    return stage;
}

static gboolean was_finalist(const Trial *trial)
{
    return trial->objection.reason != NULL && *trial->objection.reason != '\0';
}

/* A finalist is judged whole, on the last stage that it reached. Any other trial is judged by what its last
 * step adds, where it was first replayed. */
static Stage deciding_stage(const Trial *trial)
{
    return was_finalist(trial)             ? furthest_stage(trial)
           : trial->step->kind == HARDWARE ? STAGE_GLANCE
                                           : STAGE_SEARCH;
}

static double change_of(const Search *search, const Trial *trial)
{
    Stage stage = deciding_stage(trial);
    double change = aim_change(&search->aim, trial->at[stage].comparison);
    if (was_finalist(trial) || trial->parent->parent == NULL)
        return change;
    return (1 + change) / (1 + aim_change(&search->aim, trial->parent->at[stage].comparison)) - 1;
}

static const char *find_reason(const Search *search, const Trial *trial)
{
    const Showing *showing = &trial->at[deciding_stage(trial)];
    const char *harm = trial->step->kind == HARDWARE ? showing->loss : showing->harm;
    if (was_finalist(trial))
        return trial->objection.reason;
    if (showing->comparison == NULL)
        return trial->failure != NULL ? trial->failure : "the budget ran out before it was tried";
    if (harm != NULL)
        return harm;
    double change = change_of(search, trial);
    if (change == 0)
        return "it changes nothing";
    if (change > 0)
        return change >= MARGIN_OF_STEP ? "it does harm" : "it gains nothing";
    if (!aim_gains(&search->aim, showing->comparison) ||
        (trial->parent->parent != NULL && change > -MARGIN_OF_STEP))
        return "it gains too little";
    return "other changes do as well or better";
}

static GpusimTurnedDown describe(const Search *search, const Trial *trial)
{
    gboolean is_whole = was_finalist(trial) || trial->parent->parent == NULL;
    return (GpusimTurnedDown){
        .size = sizeof(GpusimTurnedDown),
        .title = is_whole ? trial->title : trial->step->title,
        .on_top_of = is_whole ? "" : trial->parent->title,
        .policy = trial->own_policy != NULL ? gpusim_policy_get_spec(trial->own_policy) : "",
        .lines = (const char *const *)trial->lines->pdata,
        .change = change_of(search, trial),
        .reason = find_reason(search, trial),
        .was_finalist = was_finalist(trial),
        .is_unproven = trial->objection.is_unproven,
    };
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    const GpusimTurnedDown *x = a;
    const GpusimTurnedDown *y = b;
    if (x->is_unproven != y->is_unproven)
        return y->is_unproven - x->is_unproven;
    return COMPARE(isnan(x->change) ? INFINITY : x->change, isnan(y->change) ? INFINITY : y->change);
}

/* Of the trials of one idea, the one that tells most: a finalist, else the simplest, else the best. */
static int compare_trials(gconstpointer a, gconstpointer b, gpointer search)
{
    const Trial *x = *(const Trial *const *)a;
    const Trial *y = *(const Trial *const *)b;
    if (was_finalist(x) != was_finalist(y))
        return was_finalist(y) - was_finalist(x);
    if (count_steps(x) != count_steps(y))
        return COMPARE(count_steps(x), count_steps(y));
    GpusimTurnedDown entries[] = {describe(search, x), describe(search, y)};
    return compare_entries(&entries[0], &entries[1]);
}

/* Variants of a remedy that differ only in a number or a name are one idea. */
static gboolean is_same_idea(gconstpointer a, gconstpointer b)
{
    const Proposal *x = a;
    const Proposal *y = b;
    return x->remedy == y->remedy && strcmp(x->idea, y->idea) == 0;
}

GArray *list_turned_down(Search *search, const GPtrArray *recommended)
{
    g_autoptr(GPtrArray) covered = g_ptr_array_new();
    for (guint i = 0; i < recommended->len; i++)
        for (const Trial *each = recommended->pdata[i]; each->parent != NULL; each = each->parent)
            g_ptr_array_add(covered, (gpointer)each->step);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (guint i = 0; i < search->trials.all->len; i++) {
        Trial *trial = search->trials.all->pdata[i];
        if (trial->was_candidate)
            g_ptr_array_add(trials, trial);
    }
    g_ptr_array_sort_with_data(trials, compare_trials, search);

    GArray *list = g_array_new(FALSE, FALSE, sizeof(GpusimTurnedDown));
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        if (g_ptr_array_find_with_equal_func(covered, trial->step, is_same_idea, NULL))
            continue;
        g_ptr_array_add(covered, (gpointer)trial->step);
        GpusimTurnedDown entry = describe(search, trial);
        g_array_append_val(list, entry);
    }
    g_array_sort(list, compare_entries);
    return list;
}
