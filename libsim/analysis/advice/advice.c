/* The search from end to end, and access to what it found. */
#include "analysis/advice/recommendation.h"
#include "analysis/advice/turned-down.h"
#include "analysis/validation.h"
#include "base/sized.h"
#include "base/words.h"

#include <math.h>

/* Under a flood of ordinary jobs, no order of the queue changes the mean wait. This shows the cure. */
#define AIM_UNDER_FLOOD "wait.user_mean"

/* Hardware is the bottleneck if this share of it is in use while its jobs wait. */
#define SHARE_OF_FULL 0.75

struct GpusimAdvice {
    Search search;
    GArray *suggestions, *hardware; /* of Recommendation */
    GPtrArray *recommended;         /* the trials of both */
    GArray *turned_down;            /* NULL if there was no search */
    Warnings *findings, *notes;
    GpusimValidation *fit;
};

static void recommend(GpusimAdvice *advice, const GPtrArray *trials, GArray *list)
{
    Search *search = &advice->search;
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        if (g_ptr_array_find(advice->recommended, trial, NULL))
            continue;
        add_recommendation(list, search, trial);
        g_ptr_array_add(advice->recommended, trial);
    }
}

static gboolean has_cure(const GPtrArray *trials)
{
    for (guint i = 0; i < trials->len; i++)
        if (holds_cure(trials->pdata[i]))
            return TRUE;
    return FALSE;
}

/* Adds what is confirmed; for a second aim, only the cures. Returns whether there is a cure among it. */
static gboolean pursue_aim(GpusimAdvice *advice)
{
    Search *search = &advice->search;
    g_autoptr(GPtrArray) finalists = find_finalists(search);
    for (guint i = finalists->len; search->is_second_aim && i-- > 0;)
        if (!is_cure(finalists->pdata[i]))
            g_ptr_array_remove_index(finalists, i);
    g_autoptr(GPtrArray) confirmed = confirm_finalists(search, finalists);
    if (!has_cure(confirmed)) {
        g_autoptr(GPtrArray) late = find_late_cures(search);
        g_autoptr(GPtrArray) cures = confirm_finalists(search, late);
        for (guint i = 0; i < cures->len; i++)
            g_ptr_array_add(confirmed, cures->pdata[i]);
        g_ptr_array_sort_with_data(confirmed, compare_advice, &search->aim);
    }
    recommend(advice, confirmed, advice->suggestions);
    return has_cure(confirmed);
}

static void cure_flood(GpusimAdvice *advice)
{
    Search *search = &advice->search;
    char *asked = search->aim.metric;
    search->aim.metric = (char *)AIM_UNDER_FLOOD;
    search->is_second_aim = TRUE;
    if (pursue_aim(advice))
        warn(advice->findings, "Curbing that user does not clearly lower the mean wait of all jobs, so it is "
                               "judged by the wait of the average user (" AIM_UNDER_FLOOD ").");
    search->aim.metric = asked;
    search->is_second_aim = FALSE;
}

static gboolean settings_suffice(const GpusimAdvice *advice)
{
    for (guint i = 0; i < advice->suggestions->len; i++) {
        const GpusimChange *gain = &g_array_index(advice->suggestions, Recommendation, i).gain;
        if (gain->delta <= -GAIN_OF_CURE * gain->before)
            return TRUE;
    }
    return FALSE;
}

static void note_finalists(GpusimAdvice *advice)
{
    for (guint i = 0; i < advice->turned_down->len; i++) {
        const GpusimTurnedDown *each = &g_array_index(advice->turned_down, GpusimTurnedDown, i);
        g_autofree char *lines = g_strjoinv("; ", (char **)each->lines);
        if (each->was_finalist)
            warn(advice->notes, "It looked promising to %s%s%s%s, but %s.", each->title,
                 *lines != '\0' ? " (" : "", lines, *lines != '\0' ? ")" : "", each->reason);
    }
}

static void search_all(GpusimAdvice *advice)
{
    Search *search = &advice->search;
    const Trials *trials = &search->trials;
    profile_init(&search->profile, trials->plain);
    weigh_losses(trials->plain, &search->profile, search->losses, advice->findings);
    if (!pursue_aim(advice) && search->profile.is_flooded && trials->options.minimize == NULL &&
        !trials->budget_hit)
        cure_flood(advice);
    if (!settings_suffice(advice)) {
        g_autoptr(GPtrArray) hardware = try_hardware(search);
        recommend(advice, hardware, advice->hardware);
    }
    advice->turned_down = list_turned_down(search, advice->recommended);
    note_finalists(advice);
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
    search_all(advice);
}

GpusimAdvice *gpusim_advise(const GpusimTrace *trace, const GpusimPolicy *policy,
                            const GpusimAdviseOptions *options, GError **error)
{
    GpusimAdviseOptions own = {.size = sizeof own};
    sized_copy(&own, options);
    g_autoptr(GpusimAdvice) advice = g_new0(GpusimAdvice, 1);
    Search *search = &advice->search;
    advice->suggestions = recommendations_new();
    advice->hardware = recommendations_new();
    advice->recommended = g_ptr_array_new();
    advice->findings = warnings_new();
    advice->notes = warnings_new();
    search->text = g_string_chunk_new(1024);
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
    g_array_unref(advice->hardware);
    g_ptr_array_unref(advice->recommended);
    g_clear_pointer(&advice->turned_down, g_array_unref);
    gpusim_validation_free(advice->fit);
    warnings_free(advice->findings);
    warnings_free(advice->notes);
    aim_clear(&advice->search.aim);
    profile_clear(&advice->search.profile);
    trials_clear(&advice->search.trials);
    g_clear_pointer(&advice->search.hardware, g_ptr_array_unref);
    g_string_chunk_free(advice->search.text);
    g_free(advice);
}

gboolean gpusim_advice_get_suggestion(const GpusimAdvice *advice, gsize index, GpusimSuggestion *suggestion)
{
    return get_recommendation(advice->suggestions, index, suggestion);
}

gboolean gpusim_advice_get_hardware(const GpusimAdvice *advice, gsize index, GpusimSuggestion *suggestion)
{
    return get_recommendation(advice->hardware, index, suggestion);
}

gboolean gpusim_advice_get_turned_down(const GpusimAdvice *advice, gsize index, GpusimTurnedDown *turned_down)
{
    if (advice->turned_down == NULL || index >= advice->turned_down->len)
        return FALSE;
    sized_copy(turned_down, &g_array_index(advice->turned_down, GpusimTurnedDown, index));
    return TRUE;
}

gboolean gpusim_advice_get_bottleneck(const GpusimAdvice *advice, GpusimBottleneck *bottleneck)
{
    const Bottleneck *own = &advice->search.profile.bottleneck;
    if (own->tightest == NULL)
        return FALSE;
    GpusimBottleneck whole = {
        .size = sizeof whole,
        .name = own->tightest->name,
        .wait_s = own->tightest->waited_s / own->tightest->jobs,
        .waiting_share = own->waiting_share,
        .busy_share = own->busy_share,
        .is_full = own->busy_share >= SHARE_OF_FULL,
        .other_name = own->easiest != NULL ? own->easiest->name : "",
        .other_wait_s = own->easiest != NULL ? own->easiest->waited_s / own->easiest->jobs : NAN,
    };
    sized_copy(bottleneck, &whole);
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
    const double values[] = {NAN, trials_count_tried(trials), trials_count_replicates(trials, STAGE_WHOLE),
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
    return warnings_get(advice->notes);
}
