/* Where no setting helps much: trying the remedies that take money or users' consent. They are few and were
 * not picked for their luck on this trace, so compare's verdict on the whole trace decides alone. */
#include "analysis/advice/search.h"

/* A larger variant is not tried once one takes this share off. */
#define ENOUGH_GAIN 0.5

static double change_at_glance(const Search *search, const Trial *trial)
{
    return aim_change(&search->aim, trial->at[STAGE_GLANCE].comparison);
}

/* Of the variants from `*next` on that are of one remedy. Moves past them. */
static Trial *choose_variant(Search *search, guint *next)
{
    const GPtrArray *proposals = search->hardware;
    const Remedy *remedy = ((const Proposal *)proposals->pdata[*next])->remedy;
    Trial *best = NULL;
    for (; *next < proposals->len && ((const Proposal *)proposals->pdata[*next])->remedy == remedy; ++*next) {
        if (best != NULL && change_at_glance(search, best) <= -ENOUGH_GAIN)
            continue;
        Trial *trial = trials_extend(&search->trials, search->trials.today, proposals->pdata[*next]);
        trial->was_candidate = TRUE;
        if (search_replay(search, STAGE_GLANCE, trial) &&
            (best == NULL || change_at_glance(search, trial) < change_at_glance(search, best)))
            best = trial;
    }
    return best;
}

static Objection object_to_hardware(Search *search, Trial *trial)
{
    if (!aim_gains(&search->aim, trial->at[STAGE_GLANCE].comparison) || trial->at[STAGE_GLANCE].loss != NULL)
        return (Objection){.reason = ""};
    if (!search_replay(search, STAGE_WHOLE, trial))
        return lack_of_showing(trial);
    Objection objection = object_to_whole(search, trial);
    if (objection.reason == NULL && trial->step->doubt != NULL)
        return (Objection){trial->step->doubt, .is_unproven = TRUE};
    return objection.reason != NULL ? objection : object_to_assumptions(search, trial);
}

GPtrArray *try_hardware(Search *search)
{
    GPtrArray *helpful = g_ptr_array_new();
    search->hardware = propose_hardware(search->trials.today->cluster, &search->profile);
    for (guint next = 0; next < search->hardware->len;) {
        Trial *trial = choose_variant(search, &next);
        if (trial == NULL)
            continue;
        trial->objection = object_to_hardware(search, trial);
        if (trial->objection.reason == NULL)
            g_ptr_array_add(helpful, trial);
    }
    g_ptr_array_sort_with_data(helpful, compare_advice, &search->aim);
    return helpful;
}
