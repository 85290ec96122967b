#include "report/html/brief.h"

#include "report/choice.h"
#include "report/describe.h"
#include "report/fit.h"
#include "report/headline.h"
#include "report/metrics.h"
#include "report/proposal.h"
#include "report/verdict.h"

#include <math.h>

enum {
    MOST_OPTIONS = 4 /* that are described one by one */
};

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

/* Such as "3 of the 48 users wait", for the noun "user" and the verb "wait". */
static const char *tell_part(Page *page, double part, double whole, const char *noun, const char *verb)
{
    return page_text(page, "%s of the %s %s%s",
                     part == 0                   ? "none"
                     : part == whole && part > 1 ? "all"
                                                 : page_count(page, part),
                     page_counted(page, whole, noun), verb, part > 1 ? "" : "s");
}

/* Appends a sentence on the user whose jobs together gain (`sign` is -1) or lose (1) most waiting. */
static void tell_chief_user(GString *out, Page *page, const json_t *scenario, double sign)
{
    const json_t *users = json_object_get(json_object_get(scenario, "group_changes"), "user");
    const json_t *chief = NULL;
    double most_s = 0;
    for (gsize i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        double total_s = sign * number_at(user, "delta") * number_at(user, "jobs");
        chief = total_s > most_s ? user : chief;
        most_s = fmax(most_s, total_s);
    }
    if (chief != NULL)
        g_string_append_printf(out, " The largest %s falls to %s, whose mean wait goes from %s to %s.",
                               sign < 0 ? "gain" : "loss", page_group(page, "user", text_at(chief, "name")),
                               page_duration(page, number_at(chief, "before")),
                               page_duration(page, number_at(chief, "after")));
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
    g_autoptr(GString) text = g_string_new(NULL);
    if (!gains)
        tell_losses(text, page, scenario);
    gsize start = g_string_append_c(text, ' ')->len;
    if (has_verdict(scenario, "cannot-tell") || has_verdict(scenario, "unclear"))
        g_string_append(text, "this is not certain. In the replay, ");
    if (all_users > 1)
        g_string_append_printf(text, "%s at least 10%% %s, and ",
                               tell_part(page, users, all_users, "user", "wait"), gains ? "less" : "longer");
    g_string_append_printf(
        text, "%s %s.",
        tell_part(page, jobs, number_at(scenario, "comparison.jobs.compared"), "job", "start"),
        gains ? "sooner" : "later");
    text->str[start] = g_ascii_toupper(text->str[start]);
    if (all_users > 1 && users > 0)
        tell_chief_user(text, page, scenario, gains ? -1 : 1);
    if (!gains || all_users <= 1)
        tell_chief_group(text, page, scenario, verdict);
    return page_text(page, "%s", text->str + 1);
}

static const char *tell_change(Page *page, double seconds)
{
    return page_text(page, "%s %s", page_duration(page, fabs(seconds)), seconds > 0 ? "longer" : "shorter");
}

/* `confidence` is that of a choice, and may be NULL. */
static const char *tell_trust(Page *page, const json_t *scenario, const char *confidence, const json_t *fit)
{
    const json_t *wait = change_in(scenario, "wait.mean");
    gboolean cannot_tell = has_verdict(scenario, "cannot-tell");
    g_autoptr(GString) text = g_string_new(NULL);
    if (cannot_tell)
        g_string_append_printf(text, "Do not decide on these figures. %s ", text_at(scenario, "reason"));
    else if (confidence != NULL)
        g_string_append_printf(text, "%s ", confidence);
    else if (number_at(wait, "low") < number_at(wait, "high"))
        g_string_append_printf(
            text, "Allowing for chance, the mean wait is between %s and %s (a 95%% interval). ",
            tell_change(page, number_at(wait, "low")), tell_change(page, number_at(wait, "high")));
    if (!cannot_tell && number_at(scenario, "comparison.models.count") > 1)
        g_string_append_printf(text, "That allows for %.0f models that fit the past about equally well. ",
                               number_at(scenario, "comparison.models.count"));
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

static void put_lines(Page *page, const char *proposal, const json_t *scenario, const char *trust,
                      const char *runner_up)
{
    const BriefLine lines[] = {
        {"Proposed", proposal},
        {"Who gains", tell_side(page, scenario, "better")},
        {"Who pays", tell_side(page, scenario, "worse")},
        {TRUST, trust},
        {"Runner-up", runner_up},
    };
    html_brief(page, lines, G_N_ELEMENTS(lines));
}

void put_brief(Page *page, const char *proposal, const json_t *scenario, const json_t *fit)
{
    put_lines(page, proposal, scenario, tell_trust(page, scenario, NULL, fit), NULL);
}

/* Without a scenario to put forward: each in a line, if they are few. */
static void put_options(Page *page, const json_t *scenarios, const json_t *fit)
{
    gsize count = json_array_size(scenarios) - 1;
    BriefLine lines[MOST_OPTIONS + 2] = {
        {"Proposed",
         page_text(page, "No change. The same jobs were replayed on today's cluster and under %s.",
                   page_counted(page, (double)count, "alternative"))},
        [MOST_OPTIONS + 1] = {TRUST, tell_fit(page, fit)},
    };
    for (gsize i = 1; i <= count && count <= MOST_OPTIONS; i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        g_autoptr(GString) text = g_string_new(tell_proposal(page, scenario, json_array_get(scenarios, 0)));
        g_string_append_printf(text, " %s", text_at(scenario, "reason"));
        if (number_at(scenario, "comparison.users.compared") > 1 && !is_identical(scenario))
            g_string_append_printf(text, " Of the users in the replay, %s.", page_users(page, scenario));
        lines[i] = (BriefLine){page_text(page, "Alternative %zu", i), page_text(page, "%s", text->str)};
    }
    html_brief(page, lines, G_N_ELEMENTS(lines));
}

static void explain_percentile(Page *page, const char *answer)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\bp(\\d\\d) wait", answer, 0, 0);
    if (g_strv_length(parts) > 1)
        html(page, "<p class=note>The p%s wait is the time within which %s%% of the jobs start.</p>\n",
             parts[1], parts[1]);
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
    if (featured == NULL || featured == baseline)
        put_options(page, scenarios, fit);
    else
        put_lines(page, tell_proposal(page, featured, baseline), featured,
                  tell_trust(page, featured,
                             has_goal ? tell_choice_confidence(page, document, featured) : NULL, fit),
                  tell_runner_up(page, document));
    explain_percentile(page, text_at(document, "goal.answer"));
}
