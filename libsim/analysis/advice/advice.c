/* The search from end to end, and access to what it found. */
#include "analysis/advice/search.h"

#include "analysis/validation.h"
#include "base/sized.h"
#include "base/words.h"

#include <math.h>

/* Under a flood of ordinary jobs, no order of the queue changes the mean wait. This shows the cure. */
#define AIM_UNDER_FLOOD "wait.user_mean"

typedef struct {
    const Trial *trial;
    char **steps;
    GpusimChange gain, confirmation;
} Recommendation;

struct GpusimAdvice {
    Search search;
    GArray *suggestions;
    Warnings *findings;
    GpusimValidation *fit;
};

static void recommendation_clear(gpointer suggestion)
{
    g_strfreev(((Recommendation *)suggestion)->steps);
}

/* Adds what is confirmed, or only the cures. Returns whether there is a cure among it. */
static gboolean pursue_aim(GpusimAdvice *advice, gboolean only_cures)
{
    Search *search = &advice->search;
    g_autoptr(GPtrArray) finalists = find_finalists(search);
    for (guint i = finalists->len; only_cures && i-- > 0;)
        if (!is_cure(finalists->pdata[i]))
            g_ptr_array_remove_index(finalists, i);
    g_autoptr(GPtrArray) confirmed = confirm_finalists(search, finalists);
    gboolean has_cure = FALSE;
    for (guint i = 0; i < confirmed->len; i++) {
        Trial *trial = confirmed->pdata[i];
        Recommendation own = {trial, find_steps(search, trial),
                              aim_measure(&search->aim, trial->at[STAGE_WHOLE].comparison),
                              aim_measure(&search->aim, trial->at[STAGE_CONFIRM].comparison)};
        g_array_append_val(advice->suggestions, own);
        has_cure |= is_cure(trial);
    }
    return has_cure;
}

/* The notes are about the aim that was asked for, so those of this pass are dropped. */
static void cure_flood(GpusimAdvice *advice)
{
    Search *search = &advice->search;
    Warnings *notes = search->notes;
    search->notes = warnings_new();
    g_free(search->aim.metric);
    search->aim.metric = g_strdup(AIM_UNDER_FLOOD);
    if (pursue_aim(advice, TRUE))
        warn(advice->findings, "Curbing that user does not clearly lower the mean wait of all jobs, so it is "
                               "judged by the wait of the average user (" AIM_UNDER_FLOOD ").");
    warnings_free(search->notes);
    search->notes = notes;
}

static void advise(GpusimAdvice *advice)
{
    Search *search = &advice->search;
    const Trials *trials = &search->trials;
    GpusimScenario today = {sizeof today, trials->today->cluster, trials->trace, trials->policy};
    advice->fit =
        gpusim_find_fit(&today, trials->plain, trials->options.is_default_policy, trials->options.seed);
    if (validation_is_poor(advice->fit)) {
        warn(advice->findings, "No change was tried, since a gain in a replay that does not match the record "
                               "says nothing about the real cluster. Complete the configuration first.");
        return;
    }
    if (!trials->today->at[STAGE_WHOLE].meets_requirements)
        warn(advice->findings, "Today's configuration does not meet the requirements.");
    if (!aim_has_jobs(&search->aim, trials->plain)) {
        warn(advice->findings, "No wait is measured, since every job is rejected, held or already running.");
        return;
    }
    if (aim_is_met(&search->aim, trials->plain)) {
        warn(advice->findings, "Jobs hardly wait, so no change could gain enough to be worth making.");
        return;
    }
    profile_init(&search->profile, trials->plain);
    weigh_losses(trials->plain, &search->profile, search->losses, advice->findings);
    if (!pursue_aim(advice, FALSE) && search->profile.is_flooded && trials->options.minimize == NULL &&
        !trials->budget_hit)
        cure_flood(advice);
}

GpusimAdvice *gpusim_advise(const GpusimTrace *trace, const GpusimPolicy *policy,
                            const GpusimAdviseOptions *options, GError **error)
{
    GpusimAdviseOptions own = {.size = sizeof own};
    sized_copy(&own, options);
    g_autoptr(GpusimAdvice) advice = g_new0(GpusimAdvice, 1);
    Search *search = &advice->search;
    advice->suggestions = g_array_new(FALSE, FALSE, sizeof(Recommendation));
    g_array_set_clear_func(advice->suggestions, recommendation_clear);
    advice->findings = warnings_new();
    search->notes = warnings_new();
    if (same_word(gpusim_policy_get_spec(policy), "recorded")) {
        set_input_error(error,
                        "the policy recorded follows the trace whatever the configuration says, so there "
                        "is nothing to advise; choose another, such as slurm");
        return NULL;
    }
    if (!aim_parse(&search->aim, own.minimize != NULL ? own.minimize : "wait.mean", error) ||
        !trials_init(&search->trials, trace, policy, &search->aim, &own, error) ||
        !aim_calibrate(&search->aim, search->trials.plain, error))
        return NULL;
    advise(advice);
    if (search->trials.today->failure != NULL) {
        set_input_error(error, "%s", search->trials.today->failure);
        return NULL;
    }
    return g_steal_pointer(&advice);
}

void gpusim_advice_free(GpusimAdvice *advice)
{
    if (advice == NULL)
        return;
    g_array_unref(advice->suggestions);
    gpusim_validation_free(advice->fit);
    warnings_free(advice->findings);
    warnings_free(advice->search.notes);
    aim_clear(&advice->search.aim);
    profile_clear(&advice->search.profile);
    trials_clear(&advice->search.trials);
    g_free(advice);
}

gboolean gpusim_advice_get_suggestion(const GpusimAdvice *advice, gsize index, GpusimSuggestion *suggestion)
{
    if (index >= advice->suggestions->len)
        return FALSE;
    const Recommendation *own = &g_array_index(advice->suggestions, Recommendation, index);
    const Trial *trial = own->trial;
    GpusimSuggestion whole = {
        .size = sizeof whole,
        .title = trial->title,
        .policy = trial->own_policy != NULL ? gpusim_policy_get_spec(trial->own_policy) : "",
        .lines = (const char *const *)trial->lines->pdata,
        .steps = (const char *const *)own->steps,
        .comparison = trial->at[STAGE_WHOLE].comparison,
        .gain = &own->gain,
        .confirmation = &own->confirmation,
    };
    sized_copy(suggestion, &whole);
    return TRUE;
}

const GpusimSchedule *gpusim_advice_get_schedule(const GpusimAdvice *advice)
{
    return advice->search.trials.plain;
}

const GpusimValidation *gpusim_advice_get_fit(const GpusimAdvice *advice)
{
    return advice->fit;
}

double gpusim_advice_get(const GpusimAdvice *advice, const char *figure)
{
    const Trials *trials = &advice->search.trials;
    const double values[] = {NAN, trials->tried, trials_count_replicates(trials, STAGE_WHOLE),
                             trials->parts.split != GPUSIM_NO_TIME ? (double)trials->parts.split : NAN,
                             trials->budget_hit};
    return values[1 + word_index("tried|replicates|split|budget_hit", '|', figure)];
}

const char *const *gpusim_advice_get_findings(const GpusimAdvice *advice)
{
    return warnings_get(advice->findings);
}

const char *const *gpusim_advice_get_notes(const GpusimAdvice *advice)
{
    return warnings_get(advice->search.notes);
}
