#include "analysis/requirement.h"

#include "analysis/study/cost.h"
#include "analysis/summary.h"
#include "base/diagnostics.h"
#include "base/duration.h"
#include "base/quantity.h"
#include "base/sized.h"
#include "base/words.h"

#include <math.h>

/* The group may stand before the metric, after it in brackets, or at the end. */
#define GROUP "(?<key>[\\w-]+)\\s*=\\s*(?<group>.*?)"
#define METRIC "(?<metric>[\\w.]+)"
#define BOUND "\\s*(?<sign><=|>=|==|<|>|=)\\s*(?<bound>[^<>=]+?)"
static const char syntax[] = "^\\s*(?:" METRIC BOUND "|" GROUP "[\\s:]+" METRIC BOUND "|" METRIC
                             "\\s*\\[" GROUP "\\]" BOUND "|" METRIC BOUND "\\s+for\\s+" GROUP ")\\s*$";

const char COST[] = "cost";

static void consider_metric(GpusimRequirement *requirement, Suggestion *suggestion, const char *metric)
{
    suggestion_consider(suggestion, metric);
    if (same_word(suggestion->typed, metric))
        requirement->metric = metric;
}

static gboolean read_metric(GpusimRequirement *requirement, const char *word, GError **error)
{
    Suggestion suggestion = {.typed = word};
    for (const char *const *metric = further_metrics; *metric != NULL; metric++)
        consider_metric(requirement, &suggestion, *metric);
    if (requirement->takes_cost)
        consider_metric(requirement, &suggestion, COST);
    if (requirement->metric != NULL && requirement->key != NULL)
        return fail(error, "%s is of all jobs, and not of a group", requirement->metric);
    for (guint i = 0; gpusim_metric_name(i) != NULL; i++)
        consider_metric(requirement, &suggestion, gpusim_metric_name(i));
    if (requirement->metric != NULL)
        return TRUE;
    if (same_word(word, COST))
        return fail(error, "only the scenarios of gpusim compare --study have a cost");
    if (suggestion.best != NULL)
        return fail(error, "there is no metric %s; did you mean %s?", word, suggestion.best);
    return fail(
        error,
        "there is no metric %s; they are named as in --format json, such as wait.p90, jobs.rejected or "
        "utilization.gpu",
        word);
}

static gboolean read_bound(GpusimRequirement *requirement, char *text, GError **error)
{
    const char *metric = requirement->metric;
    gint64 seconds = 0;
    if (g_str_has_prefix(metric, "wait.") || g_str_has_prefix(metric, "turnaround.") ||
        strcmp(metric, "makespan") == 0 || strcmp(metric, "period") == 0) {
        if (parse_number(text, &requirement->bound) && requirement->bound >= 0)
            return TRUE;
        gboolean ok = parse_duration(text, 1, &seconds);
        requirement->bound = (double)seconds;
        return ok || fail(error, "cannot read \"%s\" (expected a time such as 2h, 90m or 1-00:00:00)", text);
    }
    if (!g_str_has_prefix(metric, "utilization.") && !g_str_has_prefix(metric, "shares.") &&
        strcmp(metric, "fairness") != 0)
        return (metric == COST ? cost_parse : parse_number)(text, &requirement->bound) ||
               fail(error, "cannot read \"%s\" (expected a plain number such as 40000)", text);

    gboolean is_percent = g_str_has_suffix(text, "%");
    g_autofree char *number = g_strchomp(g_strndup(text, strlen(text) - is_percent));
    gboolean ok = parse_number(number, &requirement->bound);
    requirement->bound /= is_percent ? 100 : 1;
    return (ok && requirement->bound >= 0 && requirement->bound <= 1) ||
           fail(error, "cannot read \"%s\" (expected a share such as 70%% or 0.7)", text);
}

static gboolean read_parts(GpusimRequirement *requirement, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(syntax, G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (strlen(requirement->text) > 500 || !g_regex_match(regex, requirement->text, 0, &match))
        return fail(error, "expected a form such as 'wait.p90 <= 2h' or 'partition=gpu: wait.p90 <= 2h'");
    g_autofree char *key = g_match_info_fetch_named(match, "key");
    g_autofree char *metric = g_match_info_fetch_named(match, "metric");
    g_autofree char *sign = g_match_info_fetch_named(match, "sign");
    g_autofree char *bound = g_match_info_fetch_named(match, "bound");
    requirement->group = g_match_info_fetch_named(match, "group");
    requirement->allows_less = strchr(sign, '<') != NULL;
    requirement->allows_equal = strchr(sign, '=') != NULL;
    requirement->allows_more = strchr(sign, '>') != NULL;
    if (key != NULL && *key != '\0' && (requirement->key = gpusim_find_group_key(key, error)) == NULL)
        return FALSE;
    return read_metric(requirement, metric, error) && read_bound(requirement, bound, error);
}

GpusimRequirement *requirement_parse(const char *text, gboolean takes_cost, GError **error)
{
    g_autoptr(GpusimRequirement) requirement = g_new0(GpusimRequirement, 1);
    requirement->text = g_strdup(text);
    requirement->takes_cost = takes_cost;
    if (read_parts(requirement, error))
        return g_steal_pointer(&requirement);
    g_prefix_error(error, "--require '%.80s': ", text);
    return NULL;
}

GpusimRequirement *gpusim_requirement_parse(const char *text, GError **error)
{
    return requirement_parse(text, FALSE, error);
}

static gboolean read_aim(GpusimRequirement *aim, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new("^\\s*(?:" GROUP "[\\s:]+)?" METRIC "\\s*$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (strlen(aim->text) > 500 || !g_regex_match(regex, aim->text, 0, &match))
        return fail(error, "expected a form such as cost, wait.p90 or 'partition=gpu: wait.mean'");
    g_autofree char *key = g_match_info_fetch_named(match, "key");
    g_autofree char *word = g_match_info_fetch_named(match, "metric");
    g_autofree char *metric =
        g_strconcat(word, is_one_of(word, "wait|turnaround|bounded_slowdown") ? ".mean" : "", NULL);
    aim->group = g_match_info_fetch_named(match, "group");
    if (*key != '\0' && (aim->key = gpusim_find_group_key(key, error)) == NULL)
        return FALSE;
    if (!read_metric(aim, metric, error))
        return FALSE;
    return (!g_str_has_prefix(aim->metric, "utilization.") && strcmp(aim->metric, "fairness") != 0) ||
           fail(error, "more of it is better; give it a floor, as in --require '%s >= 70%%'", aim->metric);
}

GpusimRequirement *requirement_parse_aim(const char *text, GError **error)
{
    g_autoptr(GpusimRequirement) aim = g_new(GpusimRequirement, 1);
    *aim = (GpusimRequirement){.text = g_strdup(text), .takes_cost = TRUE, .allows_less = TRUE};
    if (read_aim(aim, error))
        return g_steal_pointer(&aim);
    g_prefix_error(error, "--minimize '%.80s': ", text);
    return NULL;
}

void gpusim_requirement_free(GpusimRequirement *requirement)
{
    if (requirement == NULL)
        return;
    g_free(requirement->text);
    g_free(requirement->group);
    g_free(requirement);
}

gboolean requirement_bounds_waits(const GpusimRequirement *requirement)
{
    const char *metric = requirement->metric;
    return !requirement->allows_more &&
           (g_str_has_prefix(metric, "wait.") || g_str_has_prefix(metric, "turnaround.") ||
            g_str_has_prefix(metric, "bounded_slowdown."));
}

double requirement_excess(const GpusimRequirement *requirement, double value)
{
    double above = value - requirement->bound;
    return requirement->allows_less ? above : requirement->allows_more ? -above : fabs(above);
}

gboolean requirement_allows(const GpusimRequirement *requirement, double excess)
{
    return excess < 0 || (excess == 0 && requirement->allows_equal);
}

static gsize count_shut_out(const GpusimRequirement *requirement, const GpusimSummary *summary)
{
    return requirement_bounds_waits(requirement) ? summary_count_shut_out(summary) : 0;
}

static double excess_of(const GpusimRequirement *requirement, const GpusimSummary *summary)
{
    return count_shut_out(requirement, summary) > 0
               ? INFINITY
               : requirement_excess(requirement, summary_get_with_whole_waits(summary, requirement->metric));
}

gboolean refuse_unknown_group(const GpusimRequirement *requirement, const char *option, const char *similar,
                              GError **error)
{
    return fail(error, "%s '%.80s': no job has the %s %s; %s%s%s", option, requirement->text,
                requirement->key, requirement->group,
                similar != NULL ? "did you mean " : "gpusim run lists them with --by ",
                similar != NULL ? similar : requirement->key, similar != NULL ? "?" : "");
}

static const GpusimSummary *find_worst(const GpusimRequirement *requirement, const GPtrArray *groups,
                                       GError **error)
{
    const GpusimSummary *worst = NULL;
    Suggestion suggestion = {.typed = requirement->group};
    for (guint i = 0; i < groups->len; i++) {
        const GpusimSummary *group = g_ptr_array_index(groups, i);
        if (strcmp(requirement->group, gpusim_summary_get_name(group)) == 0)
            return group;
        suggestion_consider(&suggestion, gpusim_summary_get_name(group));
        if (strcmp(requirement->group, "*") == 0 &&
            (worst == NULL || isnan(excess_of(requirement, worst)) ||
             excess_of(requirement, group) > excess_of(requirement, worst)))
            worst = group;
    }
    if (worst == NULL)
        refuse_unknown_group(requirement, "--require", suggestion.best, error);
    return worst;
}

gboolean gpusim_requirement_test(const GpusimRequirement *requirement, const GpusimSchedule *schedule,
                                 GpusimFinding *finding, GError **error)
{
    g_autoptr(GpusimSummary) whole = g_strv_contains(further_metrics, requirement->metric)
                                         ? summarize_further(schedule)
                                     : requirement->key == NULL ? gpusim_summarize(schedule)
                                                                : NULL;
    g_autoptr(GPtrArray) groups =
        whole == NULL ? gpusim_summarize_by(schedule, requirement->key, NULL) : NULL;
    const GpusimSummary *worst = whole != NULL ? whole : find_worst(requirement, groups, error);
    if (worst == NULL)
        return FALSE;
    double excess = excess_of(requirement, worst);
    sized_copy(finding, &(GpusimFinding){.size = sizeof(GpusimFinding),
                                         .metric = requirement->metric,
                                         .value = summary_get_with_whole_waits(worst, requirement->metric),
                                         .holds = requirement_allows(requirement, excess),
                                         .group = g_strdup(gpusim_summary_get_name(worst)),
                                         .shut_out = (gint64)count_shut_out(requirement, worst)});
    return TRUE;
}
