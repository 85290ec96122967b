#include "analysis/advice/recommendation.h"

#include "base/sized.h"

static void recommendation_clear(gpointer data)
{
    Recommendation *recommendation = data;
    g_strfreev(recommendation->steps);
    g_strfreev(recommendation->reasons);
    warnings_free(recommendation->assumptions);
}

GArray *recommendations_new(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Recommendation));
    g_array_set_clear_func(list, recommendation_clear);
    return list;
}

static void add_new_warnings(Warnings *list, const Warnings *own, const Warnings *today)
{
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(own); *each != NULL; each++)
        if ((*each)->weight > GPUSIM_WEIGHT_DETAIL && !warnings_contain(today, *each))
            warnings_add(list, *each);
}

/* What its replay assumes and today's does not. */
static Warnings *list_assumptions(const Trials *trials, const Trial *trial)
{
    const GpusimSchedule *replay = gpusim_replicates_get_schedule(trial->at[STAGE_WHOLE].replicates);
    Warnings *list = warnings_new();
    if (trial->cluster->lacks_priority_type && replay->release.source == RELEASE_BY_DEFAULT &&
        trial->cluster->priority.multifactor && !trials->today->cluster->priority.multifactor)
        warn(list, "Slurm is 23.11 or later. An earlier one also needs PriorityType=priority/multifactor.");
    if (trial->step->kind == HARDWARE && replay->shared_s > 0)
        warn(list,
             "Jobs on a part of a GPU keep %.0f%% of their speed, as is typical. The verdict holds at "
             "cautious and hopeful speeds too.",
             100 * gpusim_comparison_get(trial->at[STAGE_WHOLE].comparison, "sharing.speed"));
    add_new_warnings(list, trial->cluster->warnings, trials->today->cluster->warnings);
    add_new_warnings(list, replay->warnings, trials->plain->warnings);
    for (const GpusimDiagnostic *const *each =
             gpusim_comparison_get_diagnostics(trial->at[STAGE_WHOLE].comparison);
         *each != NULL; each++)
        if ((*each)->kind == GPUSIM_KIND_GUESS)
            warnings_add(list, *each);
    return list;
}

void add_recommendation(GArray *list, Search *search, Trial *trial)
{
    Recommendation own = {
        .trial = trial,
        .steps = trial->step->kind == HARDWARE ? g_strdupv((char **)trial->lines->pdata)
                                               : find_steps(search, trial),
        .reasons = g_new0(char *, trial->lines->len),
        .assumptions = list_assumptions(&search->trials, trial),
        .gain = aim_measure(&search->aim, trial->at[STAGE_WHOLE].comparison),
        .confirmation = aim_measure(&search->aim, trial->at[STAGE_CONFIRM].comparison),
    };
    for (guint line = 0; line + 1 < trial->lines->len; line++)
        own.reasons[line] = justify_line(search, trial, trial->lines->pdata[line]);
    g_array_append_val(list, own);
}

gboolean get_recommendation(const GArray *list, gsize index, GpusimSuggestion *suggestion)
{
    if (index >= list->len)
        return FALSE;
    const Recommendation *own = &g_array_index(list, Recommendation, index);
    const Trial *trial = own->trial;
    GpusimSuggestion whole = {
        .size = sizeof whole,
        .title = trial->title,
        .policy = trial->own_policy != NULL ? gpusim_policy_get_spec(trial->own_policy) : "",
        .lines = (const char *const *)trial->lines->pdata,
        .steps = (const char *const *)own->steps,
        .comparison = trial->at[STAGE_WHOLE].comparison,
        .gain = &own->gain,
        .confirmation = trial->step->kind != HARDWARE ? &own->confirmation : NULL,
        .reasons = (const char *const *)own->reasons,
        .assumptions = warnings_get(own->assumptions),
    };
    sized_copy(suggestion, &whole);
    return TRUE;
}
