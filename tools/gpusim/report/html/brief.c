#include "report/html/brief.h"

#include "report/choice.h"
#include "report/describe.h"
#include "report/fit.h"
#include "report/headline.h"
#include "report/metrics.h"
#include "report/proposal.h"
#include "report/verdict.h"

#define TRUST "How far to trust it"

const char *tell_fit(Page *page, const json_t *fit)
{
    const char *error = page_error(page, number_at(fit, "error.replay"));
    if (!json_is_object(fit))
        return "The model was not checked against the waits of the real cluster.";
    if (has_verdict(fit, "close"))
        return page_text(page, "The model follows the real cluster's past waits closely (off by %s).", error);
    if (has_verdict(fit, "rough"))
        return page_text(page,
                         "The model follows the real cluster's past waits only roughly (off by %s), so trust "
                         "large differences and not small ones.",
                         error);
    if (has_verdict(fit, "poor"))
        return page_text(page, "The model does not follow the real cluster's past waits (off by %s).", error);
    return "Too few jobs waited on the real cluster to check the model against it.";
}

/* `verdict` is "better" for those who gain, and "worse" for those who pay. */
static const char *tell_side(Page *page, const json_t *scenario, const char *verdict)
{
    gboolean gains = g_str_equal(verdict, "better");
    if (is_identical(scenario))
        return gains ? "Nobody: every job waits as long as before." : "Nobody.";
    double jobs = number_at(scenario, gains ? "comparison.jobs.sooner" : "comparison.jobs.later");
    double users = number_at(scenario, gains ? "comparison.users.gain" : "comparison.users.lose");
    double all_users = number_at(scenario, "comparison.users.compared");
    const char *way = gains ? "less" : "longer";
    g_autoptr(GString) text = g_string_new(NULL);
    if (has_verdict(scenario, "cannot-tell") || has_verdict(scenario, "unclear"))
        g_string_append(text, " Not shown clearly. In the replay:");
    if (!gains)
        tell_losses(text, page, scenario);
    if (all_users > 1)
        g_string_append_printf(text, " %s of the %s %s at least a tenth %s.",
                               users > 0 ? page_count(page, users) : "None",
                               page_counted(page, all_users, "user"), users > 1 ? "wait" : "waits", way);
    g_string_append_printf(text, " %s of the %s %s %s.", jobs > 0 ? page_count(page, jobs) : "None",
                           page_counted(page, number_at(scenario, "comparison.jobs.compared"), "job"),
                           jobs > 1 ? "start" : "starts", gains ? "sooner" : "later");
    tell_chief_group(text, page, scenario, verdict);
    return page_text(page, "%s", text->str + 1);
}

/* `confidence` is that of a choice, and may be NULL. */
static const char *tell_trust(Page *page, const json_t *scenario, const char *confidence, const json_t *fit)
{
    const json_t *wait = json_object_get(json_object_get(scenario, "change"), "wait.mean");
    gboolean cannot_tell = has_verdict(scenario, "cannot-tell");
    g_autoptr(GString) text = g_string_new(NULL);
    if (cannot_tell)
        g_string_append_printf(text, "Do not decide on these figures. %s ", text_at(scenario, "reason"));
    else if (confidence != NULL)
        g_string_append_printf(text, "%s ", confidence);
    else if (number_at(wait, "low") < number_at(wait, "high"))
        g_string_append_printf(text, "Allowing for chance, the mean wait changes by %s (a 95%% interval). ",
                               page_interval(page, "wait.mean", wait));
    if (*text_at(scenario, "remedy") != '\0')
        g_string_append_printf(text, "%s ", text_at(scenario, "remedy"));
    if (json_object_get(scenario, "sharing") != NULL)
        g_string_append(text,
                        "The figures depend on how much sharing a GPU slows a job, which is uncertain. ");
    if (json_is_true(json_object_get(json_object_get(scenario, "comparison"), "backlog")))
        g_string_append(text,
                        "The queue keeps growing, so the waits depend on how long a time is replayed. ");
    if (!cannot_tell && confidence == NULL && number_at(scenario, "comparison.blocks") == 0)
        g_string_append(text, "The jobs span too few days to say that other days would show the same. ");
    return page_text(page, "%s%s", text->str, tell_fit(page, fit));
}

static void put_lines(Page *page, const char *proposal, const json_t *scenario, const char *trust)
{
    const BriefLine lines[] = {
        {"Proposed", proposal},
        {"Who gains", tell_side(page, scenario, "better")},
        {"Who pays", tell_side(page, scenario, "worse")},
        {TRUST, trust},
    };
    html_brief(page, lines, G_N_ELEMENTS(lines));
}

void put_brief(Page *page, const char *proposal, const json_t *scenario, const json_t *fit)
{
    put_lines(page, proposal, scenario, tell_trust(page, scenario, NULL, fit));
}

void put_comparison_brief(Page *page, const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    const json_t *baseline = json_array_get(scenarios, 0);
    const json_t *fit = json_object_get(document, "fit");
    gboolean has_goal = *text_at(document, "goal.answer") != '\0';
    const json_t *featured = has_goal ? find_named(scenarios, text_at(document, "choice"))
                             : json_array_size(scenarios) == 2 ? json_array_get(scenarios, 1)
                                                               : find_best(scenarios);
    if (featured != NULL && featured != baseline) {
        put_lines(
            page, tell_proposal(page, featured, baseline), featured,
            tell_trust(page, featured, has_goal ? tell_confidence(page, document, featured) : NULL, fit));
        return;
    }
    const BriefLine lines[] = {
        {"Proposed", page_text(page,
                               "No change. The same jobs were replayed under %s to today's cluster, and none "
                               "is shown to be the one to take.",
                               page_counted(page, (double)json_array_size(scenarios) - 1, "alternative"))},
        {TRUST, tell_fit(page, fit)},
    };
    html_brief(page, lines, G_N_ELEMENTS(lines));
}
