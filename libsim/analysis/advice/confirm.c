/* The best of many trials looks better than it is, so each finalist must show its gain again: on jobs or
 * replicates that the search has not seen, and then on the whole trace. */
#include "analysis/advice/search.h"

#include "analysis/comparison/replicates.h"
#include "base/words.h"

enum {
    MOST_CURES = 3
};

/* What other advice must take off what a cure leaves, to be worth stating beside it. */
#define MARGIN_OVER_CURE 0.25

static gboolean has_been(Search *search, Stage stage, Trial *trial)
{
    double done = search->trials.done;
    trials_run(&search->trials, stage, &trial, 1, done + (1 - done) / 6);
    return trial->at[stage].comparison != NULL;
}

static const char *lack_of_showing(const Trial *trial)
{
    return trial->failure != NULL ? trial->failure : "the budget ran out before it was confirmed";
}

/* Each step of a combination must beat those before it, or it is only along for the ride. */
static const char *object_to_step(Search *search, Stage stage, Trial *trial)
{
    Trial *parent = trial->parent;
    if (parent->parent == NULL)
        return aim_surely_gains(&search->aim, trial->at[stage].comparison) ? NULL : "";
    if (!has_been(search, stage, parent))
        return lack_of_showing(parent);
    if (trial->at[stage].meets_requirements > parent->at[stage].meets_requirements)
        return NULL;
    g_autoptr(GpusimComparison) step =
        compare_replicates(parent->at[stage].replicates, trial->at[stage].replicates, stage == STAGE_WHOLE);
    return aim_surely_gains(&search->aim, step) ? NULL : "";
}

/* A gain that is there, but within the noise, has not been shown to fail. */
static const char *lack_of_gain(const Search *search, Stage stage, const Trial *trial)
{
    gboolean is_split = search->trials.parts.split != GPUSIM_NO_TIME;
    const GpusimComparison *comparison = trial->at[stage].comparison;
    gboolean gains = aim_gains(&search->aim, comparison);
    if (stage == STAGE_WHOLE)
        return gains && aim_measure(&search->aim, comparison).blocks > 0
                   ? "the days differ too much for its gain to be clear; a longer trace may settle it"
                   : "over the whole trace its gain is not clear";
    if (gains)
        return is_split ? "on the later part of the trace its gain is not clear"
                        : "on fresh replicates its gain is not clear";
    return is_split ? "its gain does not hold on the later part of the trace"
                    : "its gain does not hold on fresh replicates";
}

/* Why it is not recommended; empty if that needs no note, and NULL if it is recommended. */
static const char *object_to(Search *search, Trial *trial)
{
    for (Stage stage = STAGE_CONFIRM; stage <= STAGE_WHOLE; stage++) {
        const Showing *showing = &trial->at[stage];
        if (!has_been(search, stage, trial))
            return lack_of_showing(trial);
        if (showing->harm != NULL)
            return showing->harm;
        if (!aim_surely_gains(&search->aim, showing->comparison))
            return lack_of_gain(search, stage, trial);
        for (Trial *each = trial; each->parent != NULL; each = each->parent) {
            const char *objection = object_to_step(search, stage, each);
            if (objection != NULL)
                return objection;
        }
    }
    if (!trial->at[STAGE_WHOLE].meets_requirements)
        return "it does not meet the requirements";
    return trials_can_judge(&search->trials, trial)
               ? NULL
               : "its gain rests on something that the replay does not show; gpusim compare says what";
}

gboolean is_cure(const Trial *trial)
{
    return trial->step->kind != TUNING &&
           (trial->parent->parent == NULL || trial->parent->step->kind == BASIC);
}

static gboolean holds_cure(const Trial *trial)
{
    while (trial->parent != NULL && !is_cure(trial))
        trial = trial->parent;
    return trial->parent != NULL;
}

static gboolean builds_on(const Trial *trial, const Trial *other)
{
    while (trial != NULL && trial != other)
        trial = trial->parent;
    return trial != NULL;
}

static guint count_steps(const Trial *trial)
{
    guint count = 0;
    for (; trial->parent != NULL; trial = trial->parent)
        count++;
    return count;
}

/* Whether something simpler, or a cure, does about as well. */
static gboolean is_needless(const Search *search, const Trial *trial, const GPtrArray *confirmed)
{
    for (guint i = 0; i < confirmed->len; i++) {
        const Trial *other = confirmed->pdata[i];
        if (builds_on(trial, other) || other->own_policy != NULL)
            continue;
        gboolean cures_more = is_cure(other) || holds_cure(other) > holds_cure(trial);
        if (cures_more && !search_prefers(search, trial, other, MARGIN_OVER_CURE))
            return TRUE;
        if (count_steps(other) < count_steps(trial) && !search_prefers(search, trial, other, MARGIN_OF_STEP))
            return TRUE;
    }
    return FALSE;
}

static int compare_on_whole(gconstpointer a, gconstpointer b, gpointer data)
{
    const Aim *aim = data;
    return COMPARE(aim_measure(aim, (*(const Trial *const *)a)->at[STAGE_WHOLE].comparison).delta,
                   aim_measure(aim, (*(const Trial *const *)b)->at[STAGE_WHOLE].comparison).delta);
}

/* One variant of a remedy is enough. */
static void confirm(Search *search, Trial *trial, GPtrArray *confirmed)
{
    for (guint i = 0; i < confirmed->len; i++) {
        const Trial *other = confirmed->pdata[i];
        if (other->parent == trial->parent && other->step->remedy == trial->step->remedy)
            return;
    }
    const char *objection = object_to(search, trial);
    g_autofree char *lines = g_strjoinv("; ", (char **)trial->lines->pdata);
    if (objection == NULL)
        g_ptr_array_add(confirmed, trial);
    else if (*objection != '\0')
        warn(search->notes, "It looked promising to %s%s%s%s, but %s.", trial->title,
             *lines != '\0' ? " (" : "", lines, *lines != '\0' ? ")" : "", objection);
}

/* From the simplest up, and one of each length. */
static void confirm_tuning(Search *search, const GPtrArray *finalists, gboolean on_cure, GPtrArray *confirmed)
{
    for (guint steps = 1; steps <= MOST_STEPS + 1; steps++)
        for (guint i = 0, most = confirmed->len + 1 + (confirmed->len == 0);
             i < finalists->len && confirmed->len < most; i++) {
            Trial *trial = finalists->pdata[i];
            if (!is_cure(trial) && holds_cure(trial) == on_cure && count_steps(trial) == steps &&
                !is_needless(search, trial, confirmed))
                confirm(search, trial, confirmed);
        }
}

/* The basic cure comes first, then other cures, then tuning on top of one. Tuning alone comes last: it leaves
 * the fault in place, and users can often get round it. */
GPtrArray *confirm_finalists(Search *search, const GPtrArray *finalists)
{
    GPtrArray *confirmed = g_ptr_array_new();
    for (ProposalKind kind = BASIC; kind > TUNING; kind--)
        for (guint i = 0; i < finalists->len && confirmed->len < MOST_CURES; i++) {
            Trial *trial = finalists->pdata[i];
            if (is_cure(trial) && trial->step->kind == kind)
                confirm(search, trial, confirmed);
        }
    confirm_tuning(search, finalists, TRUE, confirmed);
    confirm_tuning(search, finalists, FALSE, confirmed);
    g_ptr_array_sort_with_data(confirmed, compare_on_whole, &search->aim);
    return confirmed;
}

static gboolean gains_on_whole(Search *search, Trial *trial)
{
    return has_been(search, STAGE_WHOLE, trial) && trial->at[STAGE_WHOLE].harm == NULL &&
           aim_surely_gains(&search->aim, trial->at[STAGE_WHOLE].comparison);
}

/* A step that does not gain alone is given together with those before it. */
char **find_steps(Search *search, Trial *trial)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (Trial *each = trial; each->parent != NULL && each->own_policy == NULL; each = each->parent)
        g_ptr_array_insert(chain, 0, each);
    GPtrArray *steps = g_ptr_array_new();
    gboolean is_owed = FALSE;
    for (guint i = 0; i < chain->len; i++) {
        Trial *so_far = chain->pdata[i];
        Trial *alone = trials_extend(&search->trials, search->trials.today, so_far->step);
        const Trial *shown = !is_owed && gains_on_whole(search, alone) ? alone
                             : gains_on_whole(search, so_far)          ? so_far
                                                                       : NULL;
        is_owed = shown == NULL;
        if (shown != NULL)
            g_ptr_array_add(steps, g_strjoinv("; ", (char **)shown->lines->pdata));
    }
    g_ptr_array_add(steps, NULL);
    return (char **)g_ptr_array_free(steps, FALSE);
}
