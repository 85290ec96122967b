#include "report/headline.h"

#include "report/describe.h"
#include "report/metrics.h"
#include "report/range.h"
#include "report/verdict.h"

#include <math.h>
#include <string.h>

const char too_few_days_note[] =
    "* The group has jobs on too few days, so its verdict covers this trace only.";

gboolean is_of_too_few_days(const json_t *group, const json_t *scenario)
{
    return number_at(group, "blocks") == 0 && number_at(scenario, "comparison.blocks") > 0;
}

const char *page_users(Page *page, const json_t *scenario)
{
    const json_t *typical = change_in(scenario, "wait.user_median");
    double gain = number_at(scenario, "comparison.users.gain");
    double lose = number_at(scenario, "comparison.users.lose");
    return page_text(page, "%s of %s gain%s and %s lose%s; the typical user's mean wait goes from %s to %s",
                     page_count(page, gain),
                     page_count(page, number_at(scenario, "comparison.users.compared")), gain == 1 ? "s" : "",
                     page_count(page, lose), lose == 1 ? "s" : "",
                     page_metric(page, "wait.mean", number_at(typical, "before")),
                     page_metric(page, "wait.mean", number_at(typical, "after")));
}

/* Where the verdict is cannot-tell, the figures are given as the replay's and no more. */
static void tell_mean_wait(GString *out, Page *page, const json_t *scenario, const json_t *change)
{
    const char *before = page_metric(page, "wait.mean", number_at(change, "before"));
    const char *after = page_metric(page, "wait.mean", number_at(change, "after"));
    if (isnan(number_at(change, "delta"))) {
        g_string_append(out, " No job runs that also runs in the baseline, so waits cannot be compared.");
        return;
    }
    g_string_append_printf(
        out, " %s mean wait%s ", has_verdict(scenario, "cannot-tell") ? "In the replay, the" : "The",
        number_at(scenario, "comparison.newly.rejected") > 0 ? " of the jobs that still run" : "");
    if (number_at(change, "delta") == 0) {
        g_string_append_printf(out, "stays at %s.", before);
        return;
    }
    g_string_append_printf(out, "%s from %s to %s",
                           has_verdict(change, "better")  ? "falls"
                           : has_verdict(change, "worse") ? "rises"
                                                          : "goes",
                           before, after);
    g_string_append_printf(out, ", a change of %s", page_change(page, "wait.mean", change));
    if (isnan(number_at(change, "low")))
        g_string_append(out, "; an interval takes more --replicates.");
    else if (number_at(change, "low") == number_at(change, "high"))
        g_string_append(out, " in every replay.");
    else
        g_string_append_printf(out, " with a 95%% interval of %s.", page_interval(page, "wait.mean", change));
}

void tell_losses(GString *out, Page *page, const json_t *scenario)
{
    static const char *const losses[][2] = {{"comparison.newly.rejected", "rejected"},
                                            {"comparison.newly.never_started", "never started"},
                                            {"comparison.newly.timed_out", "timed out"},
                                            {"comparison.newly.preempted", "preempted"},
                                            {"comparison.newly.node_failed", "killed by an outage"}};
    gsize length = out->len;
    for (gsize i = 0; i < G_N_ELEMENTS(losses); i++) {
        double jobs = number_at(scenario, losses[i][0]);
        if (jobs > 0)
            g_string_append_printf(out, "%s%s %s newly %s", out->len == length ? " " : ", ",
                                   page_counted(page, jobs, "job"), jobs == 1 ? "is" : "are", losses[i][1]);
    }
    const json_t *lost = change_in(scenario, "hours.gpu_lost");
    if (out->len > length && has_verdict(lost, "worse"))
        g_string_append_printf(out, ", and %s more GPU-hours of work are lost",
                               page_amount(page, number_at(lost, "delta")));
    if (out->len > length)
        g_string_append_c(out, '.');
}

/* It has a hundredth of the jobs, and its wait changes by a twentieth. */
static gboolean is_notable(const json_t *group, const json_t *scenario)
{
    return 100 * number_at(group, "jobs") >= number_at(scenario, "comparison.jobs.compared") &&
           20 * fabs(number_at(group, "delta")) >= number_at(group, "before");
}

void tell_chief_group(GString *out, Page *page, const json_t *scenario, const char *verdict)
{
    const char *key = NULL;
    json_t *groups = NULL;
    const char *name = NULL;
    const json_t *chief = NULL;
    double most_s = 0;
    json_object_foreach(json_object_get(scenario, "group_changes"), key, groups)
    {
        for (gsize i = 0; json_array_size(groups) > 1 && i < json_array_size(groups); i++) {
            const json_t *group = json_array_get(groups, i);
            double total_s = fabs(number_at(group, "delta")) * number_at(group, "jobs");
            if (has_verdict(group, verdict) && is_notable(group, scenario) && total_s > most_s) {
                most_s = total_s;
                chief = group;
                name = page_group(page, key, text_at(group, "name"));
            }
        }
    }
    if (chief != NULL)
        g_string_append_printf(out, " %s of %s %s %s %s on average%s.",
                               page_counted(page, number_at(chief, "jobs"), "job"), name,
                               number_at(chief, "jobs") == 1 ? "waits" : "wait",
                               page_metric(page, "wait.mean", fabs(number_at(chief, "delta"))),
                               strcmp(verdict, "worse") == 0 ? "longer" : "less",
                               is_of_too_few_days(chief, scenario) ? ", in this trace at least" : "");
}

char *headline_of(const json_t *scenario, const char *baseline_name)
{
    g_autoptr(Page) page = page_new(FALSE); /* for its figures in words */
    const json_t *wait = change_in(scenario, "wait.mean");
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Verdict on %s", text_at(scenario, "name"));
    if (strcmp(baseline_name, "baseline") != 0)
        g_string_append_printf(out, " in place of %s", baseline_name);
    g_string_append_printf(out, ": %s. %s", verdict_word(scenario), text_at(scenario, "reason"));
    if (*text_at(scenario, "remedy") != '\0')
        g_string_append_printf(out, " %s", text_at(scenario, "remedy"));

    if (is_identical(scenario)) {
        g_autoptr(GPtrArray) notes = texts_at(scenario, "notes");
        if (notes->len > 0)
            g_string_append_printf(out, " %s", (const char *)notes->pdata[0]);
        return g_string_free(out, FALSE);
    }
    tell_mean_wait(out, page, scenario, wait);
    tell_losses(out, page, scenario);
    if (!has_verdict(wait, "worse"))
        tell_chief_group(out, page, scenario, "worse");
    if (!has_verdict(wait, "better") && count_harmed(scenario) == 0)
        tell_chief_group(out, page, scenario, "better");
    const json_t *turnaround = change_in(scenario, "turnaround.mean");
    if (!has_verdict(turnaround, text_at(wait, "verdict")) &&
        fabs(number_at(turnaround, "delta") - number_at(wait, "delta")) > fabs(number_at(wait, "delta")) / 10)
        g_string_append_printf(out, " Run times change too, and the mean turnaround changes by %s.",
                               page_change(page, "turnaround.mean", turnaround));
    tell_range(out, page, scenario);
    if (json_is_true(json_object_get(json_object_get(scenario, "comparison"), "backlog")))
        g_string_append(out, " The queue keeps growing, so these waits depend on the trace's length.");
    if (number_at(scenario, "comparison.blocks") == 0)
        g_string_append(out, " The verdict covers this trace only.");
    return g_string_free(out, FALSE);
}
