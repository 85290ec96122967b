/* The search on the earlier part: every proposal alone, then the best with one more, and so on. */
#include "analysis/advice/search.h"

#include "base/words.h"

enum {
    MOST_SINGLES = 4, /* that are combined and go on to be confirmed; cures may come on top */
};

/* The aim's figure on the earlier part, as a share of today's. */
static double search_score(const Search *search, const Trial *trial)
{
    GpusimChange change = aim_measure(&search->aim, trial->at[STAGE_SEARCH].comparison);
    return trial->parent == NULL ? 1 : change.mean_after / change.mean_before;
}

static int compare_trials(gconstpointer a, gconstpointer b, gpointer search)
{
    const Trial *x = *(const Trial *const *)a;
    const Trial *y = *(const Trial *const *)b;
    int by_requirements = y->at[STAGE_SEARCH].meets_requirements - x->at[STAGE_SEARCH].meets_requirements;
    return by_requirements != 0 ? by_requirements : COMPARE(search_score(search, x), search_score(search, y));
}

static const GPtrArray *proposals_for(const Search *search, Trial *trial)
{
    if (trial->proposals == NULL)
        trial->proposals = propose_all(trial->cluster, &search->profile,
                                       gpusim_policy_get_spec(search->trials.policy), search->losses);
    return trial->proposals;
}

gboolean search_prefers(const Search *search, const Trial *trial, const Trial *other, double margin)
{
    return trial->at[STAGE_SEARCH].meets_requirements > other->at[STAGE_SEARCH].meets_requirements ||
           search_score(search, trial) <= (1 - margin) * search_score(search, other);
}

gboolean search_replay(Search *search, Stage stage, Trial *trial)
{
    double done = search->trials.done;
    trials_run(&search->trials, stage, &trial, 1, done + (1 - done) / (stage == STAGE_GLANCE ? 100 : 10));
    return trial->at[stage].comparison != NULL;
}

static gboolean is_promising(const Search *search, const Trial *trial)
{
    const Showing *own = &trial->at[STAGE_SEARCH];
    if (own->harm != NULL || !aim_gains(&search->aim, own->comparison))
        return FALSE;
    return trial->parent->parent == NULL || search_prefers(search, trial, trial->parent, MARGIN_OF_STEP);
}

static const Trial *find_by_remedy(const GPtrArray *trials, const Remedy *remedy)
{
    for (guint i = 0; i < trials->len; i++)
        if (((const Trial *)trials->pdata[i])->step->remedy == remedy)
            return trials->pdata[i];
    return NULL;
}

/* Replays them, and leaves the best variant of each remedy that is promising, the best first. Only the whole
 * trace shows which variant meets a requirement, so with one they all stay. */
static void keep_promising(Search *search, GPtrArray *trials, double done)
{
    const GpusimRequirement *const *requirements = search->trials.options.requirements;
    gboolean has_requirements = requirements != NULL && *requirements != NULL;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    trials_run(&search->trials, STAGE_SEARCH, (Trial *const *)trials->pdata, trials->len, done);
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        trial->was_candidate = TRUE;
        if (is_promising(search, trial))
            g_ptr_array_add(all, trial);
    }
    g_ptr_array_sort_with_data(all, compare_trials, search);
    g_ptr_array_set_size(trials, 0);
    for (guint i = 0; i < all->len; i++) {
        const Proposal *step = ((Trial *)all->pdata[i])->step;
        if (has_requirements || (find_by_remedy(trials, step->remedy) == NULL &&
                                 (trials->len < MOST_SINGLES || step->kind != TUNING)))
            g_ptr_array_add(trials, all->pdata[i]);
    }
}

static GPtrArray *try_singles(Search *search, Trial *base, gboolean basic, double done)
{
    const GPtrArray *proposals = proposals_for(search, base);
    GPtrArray *trials = g_ptr_array_new();
    for (guint i = 0; i < proposals->len; i++) {
        const Proposal *proposal = proposals->pdata[i];
        if ((proposal->kind == BASIC) == basic)
            g_ptr_array_add(trials, trials_extend(&search->trials, base, proposal));
    }
    keep_promising(search, trials, done);
    return trials;
}

static gboolean is_offered(const GPtrArray *proposals, const Remedy *remedy)
{
    for (guint i = 0; i < proposals->len; i++)
        if (((const Proposal *)proposals->pdata[i])->remedy == remedy)
            return TRUE;
    return FALSE;
}

/* On top of the best so far: what did well beside it, and what only it makes possible. */
static GPtrArray *try_further(Search *search, Trial *best, const GPtrArray *rivals, double done)
{
    const GPtrArray *proposals = proposals_for(search, best);
    GPtrArray *trials = g_ptr_array_new();
    for (guint i = 0; i < proposals->len; i++) {
        const Proposal *proposal = proposals->pdata[i];
        const Trial *rival = find_by_remedy(rivals, proposal->remedy);
        gboolean is_wanted =
            rival != NULL
                ? proposal->remedy != best->step->remedy && rival->step->variant == proposal->variant
                : !is_offered(proposals_for(search, best->parent), proposal->remedy);
        if (is_wanted && proposal->policy == NULL)
            g_ptr_array_add(trials, trials_extend(&search->trials, best, proposal));
    }
    keep_promising(search, trials, done);
    return trials;
}

/* The best cure, unless it does little beside the best of all. Another policy is no line of a configuration,
 * so nothing is combined with it. May be NULL. */
static Trial *choose_first_step(const Search *search, const Trial *base, const GPtrArray *singles)
{
    double start = search_score(search, base);
    Trial *best = NULL;
    for (guint i = 0; i < singles->len; i++) {
        Trial *trial = singles->pdata[i];
        if (trial->own_policy != NULL)
            continue;
        best = best != NULL ? best : trial;
        if (trial->step->kind == CURE &&
            start - search_score(search, trial) >= (start - search_score(search, best)) / 3)
            return trial;
    }
    return best;
}

/* Adds to the finalists the best with a further step, and so on, up to `most` steps. */
static void combine(Search *search, Trial *best, GPtrArray *singles, guint most, GPtrArray *finalists)
{
    g_autoptr(GPtrArray) rivals = g_ptr_array_ref(singles);
    for (guint steps = 2; steps <= most && best != NULL; steps++) {
        GPtrArray *further = try_further(search, best, rivals, MIN(0.9, search->trials.done + 0.04));
        g_ptr_array_unref(rivals);
        rivals = further;
        best = rivals->len > 0 ? rivals->pdata[0] : NULL;
        if (best != NULL)
            g_ptr_array_add(finalists, best);
    }
}

GPtrArray *find_finalists(Search *search)
{
    GPtrArray *finalists = try_singles(search, search->trials.today, TRUE, 0.03);
    Trial *base = finalists->len > 0 ? finalists->pdata[0] : search->trials.today;
    g_autoptr(GPtrArray) singles = try_singles(search, base, FALSE, 0.45);
    for (guint i = 0; i < singles->len; i++)
        g_ptr_array_add(finalists, singles->pdata[i]);

    Trial *first = choose_first_step(search, base, singles);
    combine(search, first, singles, MOST_STEPS, finalists);
    /* A slight cure may well not hold, and would take all that is built on it along. */
    Trial *best = first != NULL ? singles->pdata[0] : NULL;
    if (best != first && best->own_policy == NULL && search_score(search, first) > 1 - GAIN_OF_CURE)
        combine(search, best, singles, 2, finalists);
    g_ptr_array_sort_with_data(finalists, compare_trials, search);
    return finalists;
}

static int compare_at_glance(gconstpointer a, gconstpointer b, gpointer aim)
{
    return COMPARE(aim_change(aim, (*(const Trial *const *)a)->at[STAGE_GLANCE].comparison),
                   aim_change(aim, (*(const Trial *const *)b)->at[STAGE_GLANCE].comparison));
}

/* The earlier part had too little of the fault to speak for the cure, and nothing against it. */
static gboolean was_passed_over(const Search *search, const Trial *trial)
{
    const Showing *own = &trial->at[STAGE_SEARCH];
    return trial->was_candidate && is_cure(trial) && own->comparison != NULL && own->harm == NULL &&
           !aim_gains(&search->aim, own->comparison) && !(search_score(search, trial) > 1);
}

GPtrArray *find_late_cures(Search *search)
{
    GPtrArray *cures = g_ptr_array_new();
    for (guint i = 0; i < search->trials.all->len && search->trials.parts.split != GPUSIM_NO_TIME; i++) {
        Trial *trial = search->trials.all->pdata[i];
        const Showing *glance = &trial->at[STAGE_GLANCE];
        if (was_passed_over(search, trial) && search_replay(search, STAGE_GLANCE, trial) &&
            glance->harm == NULL && aim_gains(&search->aim, glance->comparison))
            g_ptr_array_add(cures, trial);
    }
    g_ptr_array_sort_with_data(cures, compare_at_glance, &search->aim);
    return cures;
}
