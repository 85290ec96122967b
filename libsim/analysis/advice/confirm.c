/* Which finalists to confirm and to recommend: a few that differ, with cures before tuning. */
#include "analysis/advice/search.h"

#include "base/words.h"

enum {
    MOST_CURES = 3
};

/* What other advice must take off what a cure leaves, to be worth stating beside it. */
#define MARGIN_OVER_CURE 0.25

/* How many times a cure's gain it takes to be stated beside the cure. */
#define FAR_BETTER 1.5

gboolean is_cure(const Trial *trial)
{
    return (trial->step->kind == CURE || trial->step->kind == BASIC) &&
           (trial->parent->parent == NULL || trial->parent->step->kind == BASIC);
}

gboolean holds_cure(const Trial *trial)
{
    while (trial->parent != NULL && !is_cure(trial))
        trial = trial->parent;
    return trial->parent != NULL;
}

/* BASIC if any step is, else CURE if any is, else TUNING. */
static ProposalKind top_kind(const Trial *trial)
{
    ProposalKind kind = TUNING;
    for (; trial->parent != NULL; trial = trial->parent)
        kind = MAX(kind, trial->step->kind);
    return kind;
}

static gboolean builds_on(const Trial *trial, const Trial *other)
{
    while (trial != NULL && trial != other)
        trial = trial->parent;
    return trial != NULL;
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

static double gain_on_whole(const Aim *aim, const Trial *trial)
{
    return -aim_change(aim, trial->at[STAGE_WHOLE].comparison);
}

/* A slight cure ranks as tuning. */
static ProposalKind rank_of(const Aim *aim, const Trial *trial)
{
    return gain_on_whole(aim, trial) >= GAIN_OF_CURE ? top_kind(trial) : TUNING;
}

int compare_advice(gconstpointer a, gconstpointer b, gpointer aim)
{
    const Trial *x = *(const Trial *const *)a;
    const Trial *y = *(const Trial *const *)b;
    int by_rank = COMPARE(rank_of(aim, y), rank_of(aim, x));
    return by_rank != 0 ? by_rank : COMPARE(gain_on_whole(aim, y), gain_on_whole(aim, x));
}

typedef struct {
    GPtrArray *confirmed; /* those that count toward how many are stated, as the search made them */
    GPtrArray *lean;      /* all that meet no objection, without their idle lines */
} Shortlist;

/* One variant of a remedy is enough. A combination in which the cure turns out to be idle leaves its place to
 * one in which it is not. */
static void confirm(Search *search, Trial *trial, const Shortlist *list)
{
    for (guint i = 0; i < list->confirmed->len; i++) {
        const Trial *other = list->confirmed->pdata[i];
        if (other->parent == trial->parent && other->step->remedy == trial->step->remedy)
            return;
    }
    Objection objection = object_to_steps(search, trial);
    if (objection.reason == NULL)
        objection = object_to(search, trial);
    if (objection.reason != NULL) {
        trial->objection = search->is_second_aim ? trial->objection : objection;
        return;
    }
    Trial *lean = drop_idle_lines(search, trial);
    if (top_kind(lean) == top_kind(trial))
        g_ptr_array_add(list->confirmed, trial);
    if (!g_ptr_array_find(list->lean, lean, NULL))
        g_ptr_array_add(list->lean, lean);
}

/* From the simplest up, and one of each length. */
static void confirm_tuning(Search *search, const GPtrArray *finalists, gboolean on_cure,
                           const Shortlist *list)
{
    const GPtrArray *confirmed = list->confirmed;
    for (guint steps = 1; steps <= MOST_STEPS + 1; steps++)
        for (guint i = 0, most = confirmed->len + 1 + (confirmed->len == 0);
             i < finalists->len && confirmed->len < most; i++) {
            Trial *trial = finalists->pdata[i];
            if (!is_cure(trial) && holds_cure(trial) == on_cure && count_steps(trial) == steps &&
                !is_needless(search, trial, confirmed))
                confirm(search, trial, list);
        }
}

/* Whether it leaves in place a fault whose cure is among the others, and does not do far better than that. */
static gboolean only_gets_round_fault(const Search *search, const Trial *trial, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++) {
        const Trial *other = others->pdata[i];
        if (rank_of(&search->aim, other) > top_kind(trial) &&
            gain_on_whole(&search->aim, trial) < FAR_BETTER * gain_on_whole(&search->aim, other))
            return TRUE;
    }
    return FALSE;
}

static GPtrArray *prefer_cures(Search *search, const GPtrArray *lean)
{
    GPtrArray *kept = g_ptr_array_new();
    for (guint i = 0; i < lean->len; i++) {
        Trial *trial = lean->pdata[i];
        if (!only_gets_round_fault(search, trial, lean)) {
            g_ptr_array_add(kept, trial);
        } else if (!search->is_second_aim) {
            trial->was_candidate = TRUE;
            trial->objection.reason = "it leaves the fault in place, and a cure does about as well";
        }
    }
    g_ptr_array_sort_with_data(kept, compare_advice, &search->aim);
    return kept;
}

/* The basic cure comes first, then other cures, then tuning on top of one. Tuning alone comes last: it leaves
 * the fault in place, and users can often get round it. */
GPtrArray *confirm_finalists(Search *search, const GPtrArray *finalists)
{
    g_autoptr(GPtrArray) confirmed = g_ptr_array_new();
    g_autoptr(GPtrArray) lean = g_ptr_array_new();
    const Shortlist list = {confirmed, lean};
    for (ProposalKind kind = BASIC; kind > TUNING; kind--)
        for (guint i = 0; i < finalists->len && confirmed->len < MOST_CURES; i++) {
            Trial *trial = finalists->pdata[i];
            if (is_cure(trial) && trial->step->kind == kind)
                confirm(search, trial, &list);
        }
    confirm_tuning(search, finalists, TRUE, &list);
    confirm_tuning(search, finalists, FALSE, &list);
    return prefer_cures(search, lean);
}

static gboolean gains_on_whole(Search *search, Trial *trial)
{
    return search_replay(search, STAGE_WHOLE, trial) && trial->at[STAGE_WHOLE].harm == NULL &&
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
