/* A comparison for people to read. */
#include "report/choice.h"
#include "report/comparison.h"
#include "report/describe.h"
#include "report/fit.h"
#include "report/headline.h"
#include "report/idle.h"
#include "report/maintenance.h"
#include "report/metrics.h"
#include "report/range.h"
#include "report/shares.h"
#include "report/verdict.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_HEADING = 20, /* a scenario with a longer name heads its column by its number */
    DIFFERENCES_SHOWN = 12,
    REJECTIONS_SHOWN = 3,
    GROUPS_SHOWN = 2, /* of each kind, among winners and among losers */
};

typedef enum {
    ALWAYS,
    IF_ANY,     /* unless it is 0 everywhere */
    IF_NO_GPUS, /* in use */
} Shown;

static const struct {
    const char *title, *metric;
    Shown shown;
} rows[] = {
    {"Mean wait", "wait.mean", ALWAYS},
    {"Median wait", "wait.p50", ALWAYS},
    {"p90 wait", "wait.p90", ALWAYS},
    {"p99 wait", "wait.p99", ALWAYS},
    {"Mean turnaround", "turnaround.mean", ALWAYS},
    {"Mean slowdown", "bounded_slowdown.mean", ALWAYS},
    {"GPUs in use", "utilization.gpu", IF_ANY},
    {"CPUs in use", "utilization.cpu", IF_NO_GPUS},
    {"Fairness (1 is even)", "fairness", ALWAYS},
    {"Jobs rejected", "jobs.rejected", IF_ANY},
    {"Jobs never started", "jobs.never_started", IF_ANY},
    {"Jobs timed out", "jobs.timed_out", IF_ANY},
    {"Jobs preempted", "jobs.preempted", IF_ANY},
    {"Jobs killed by outages", "jobs.node_failed", IF_ANY},
    {"GPU-hours lost", "hours.gpu_lost", IF_ANY},
    {"Stops", "stops.count", IF_ANY},
    {"GPU-hours of stops", "stops.gpu_hours", IF_ANY},
};

static gboolean any_has(const json_t *scenarios, const char *path)
{
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        if (number_at(json_array_get(scenarios, i), path) > 0)
            return TRUE;
    return FALSE;
}

static gboolean is_shown(const json_t *scenarios, gsize row)
{
    return rows[row].shown == IF_ANY ? any_has(scenarios, rows[row].metric)
                                     : rows[row].shown == ALWAYS || !any_has(scenarios, "utilization.gpu");
}

static const char *heading_of(Page *page, const json_t *scenarios, gsize index)
{
    const char *name = text_at(json_array_get(scenarios, index), "name");
    return strlen(name) <= LONGEST_HEADING ? name
           : index == 0                    ? "baseline"
                                           : page_text(page, "scenario %zu", index);
}

static void begin_side_by_side(Page *page, const json_t *scenarios, const char *title)
{
    page_begin_table(page, 1 + (guint)json_array_size(scenarios));
    page_cell(page, title);
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        page_cell(page, heading_of(page, scenarios, i));
}

static void put_row(Page *page, const json_t *scenarios, const char *title, const char *path)
{
    page_cell(page, title);
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        page_cell(page, page_metric(page, path, number_at(json_array_get(scenarios, i), path)));
}

static void put_side_by_side(Page *page, const json_t *scenarios)
{
    begin_side_by_side(page, scenarios, "Each over its own jobs");
    page_cell(page, "Verdict");
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        page_cell(page, i > 0 ? verdict_word(json_array_get(scenarios, i)) : "");
    put_row(page, scenarios, "Jobs that ran", "jobs.ran");
    for (gsize row = 0; row < G_N_ELEMENTS(rows); row++)
        if (is_shown(scenarios, row))
            put_row(page, scenarios, rows[row].title, rows[row].metric);
    page_end_table(page);
}

static void put_idle_gpus(Page *page, const json_t *scenarios)
{
    if (!any_has(scenarios, "idle_gpu_hours.total"))
        return;
    gboolean sampled = FALSE;
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        sampled |= json_is_true(
            json_object_get(json_object_get(json_array_get(scenarios, i), "idle_gpu_hours"), "sampled"));
    begin_side_by_side(page, scenarios, sampled ? "Idle GPU-hours (causes sampled)" : "Idle GPU-hours");
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        put_row(page, scenarios, idle_causes[cause].title,
                page_text(page, "idle_gpu_hours%s", strchr(idle_causes[cause].figure, '.')));
    put_row(page, scenarios, "In all", "idle_gpu_hours.total");
    page_end_table(page);
}

static void begin_changes(Page *page, const char *title, gboolean of_groups)
{
    const char *headings[] = {
        title, of_groups ? "jobs" : NULL, "before", "after", "change", "95% interval", "verdict"};
    page_begin_table(page, G_N_ELEMENTS(headings) - !of_groups);
    for (gsize i = 0; i < G_N_ELEMENTS(headings); i++)
        if (headings[i] != NULL)
            page_cell(page, headings[i]);
}

static void put_change(Page *page, const char *metric, const json_t *change)
{
    page_cell(page, page_metric(page, metric, number_at(change, "before")));
    page_cell(page, page_metric(page, metric, number_at(change, "after")));
    page_cell(page, page_change(page, metric, change));
    page_cell(page, page_interval(page, metric, change));
    page_cell(page, verdict_word(change));
}

static void put_changes(Page *page, const json_t *scenarios, const json_t *scenario)
{
    begin_changes(page, "", FALSE);
    for (gsize row = 0; row < G_N_ELEMENTS(rows); row++) {
        if (!is_shown(scenarios, row))
            continue;
        page_cell(page, rows[row].title);
        put_change(page, rows[row].metric, change_in(scenario, rows[row].metric));
    }
    page_end_table(page);
}

/* How much a group deserves a row, among winners (sign -1) or losers: a clear verdict comes first, then the
 * waiting that its jobs gain or lose in all. A group with jobs that no longer run is a loser, and one whose
 * wait changes by less than a second is neither. */
static double weight_of(const json_t *group, double sign)
{
    double total_s = sign * number_at(group, "delta") * number_at(group, "jobs");
    if (sign > 0 && number_at(group, "dropped") > 0)
        return 1e100 * number_at(group, "dropped");
    return !(sign * number_at(group, "delta") >= 1) || number_at(group, "dropped") > 0 ? 0
           : strcmp(text_at(group, "verdict"), "unclear") == 0                         ? total_s
                                                                                       : 1e50 * total_s;
}

static void pick_groups(GPtrArray *picked, const json_t *groups, double sign)
{
    for (int count = 0; count < GROUPS_SHOWN; count++) {
        json_t *best = NULL;
        for (gsize i = 0; i < json_array_size(groups); i++) {
            json_t *group = json_array_get(groups, i);
            if (weight_of(group, sign) > (best != NULL ? weight_of(best, sign) : 0) &&
                !g_ptr_array_find(picked, group, NULL))
                best = group;
        }
        if (best != NULL)
            g_ptr_array_add(picked, best);
    }
}

/* All of them for a key of --by; else the chief winners and losers, unless there is only one group. */
static GPtrArray *groups_to_show(const json_t *scenario, const char *key, const json_t *groups)
{
    GPtrArray *picked = g_ptr_array_new();
    if (json_object_get(json_object_get(scenario, "groups"), key) != NULL) {
        for (gsize i = 0; i < json_array_size(groups); i++)
            g_ptr_array_add(picked, json_array_get(groups, i));
    } else if (json_array_size(groups) > 1) {
        pick_groups(picked, groups, -1);
        pick_groups(picked, groups, 1);
    }
    return picked;
}

static void put_groups(Page *page, const json_t *scenario)
{
    const char *key = NULL;
    json_t *groups = NULL;
    guint shown = 0;
    gboolean any_starred = FALSE;
    json_object_foreach(json_object_get(scenario, "group_changes"), key, groups)
    {
        g_autoptr(GPtrArray) picked = groups_to_show(scenario, key, groups);
        for (guint i = 0; i < picked->len; i++) {
            const json_t *group = picked->pdata[i];
            const char *jobs = page_count(page, number_at(group, "jobs"));
            if (shown++ == 0)
                begin_changes(page, "Winners and losers: mean wait", TRUE);
            gboolean is_starred = is_of_too_few_days(group, scenario);
            any_starred |= is_starred;
            page_cell(page, page_text(page, "%s%s", page_group(page, key, text_at(group, "name")),
                                      is_starred ? " *" : ""));
            page_cell(page, number_at(group, "dropped") > 0
                                ? page_text(page, "%s (%s no longer run)", jobs,
                                            page_count(page, number_at(group, "dropped")))
                                : jobs);
            put_change(page, "wait.mean", group);
        }
    }
    if (shown > 0)
        page_end_table(page);
    if (any_starred)
        page_paragraph(page, too_few_days_note);
}

static void put_models(Page *page, const json_t *scenario)
{
    const char *least = page_delta(page, "wait.mean", number_at(scenario, "comparison.models.least"));
    const char *most = page_delta(page, "wait.mean", number_at(scenario, "comparison.models.most"));
    page_fact(page, "Models", "%s fit the record, and change the mean wait by %s; the intervals cover all",
              page_count(page, number_at(scenario, "comparison.models.count")),
              g_str_equal(least, most) ? least : page_text(page, "%s to %s", least, most));
}

static void put_facts(Page *page, const json_t *scenario, gsize index)
{
    g_autoptr(GPtrArray) differences = texts_at(scenario, "differences");
    g_autoptr(GPtrArray) notes = texts_at(scenario, "notes");
    page_fact(page, "Scenario", "%zu: %s", index, text_at(scenario, "name"));
    for (guint i = 0; i < MIN(differences->len, DIFFERENCES_SHOWN); i++)
        page_fact(page, "Differs", "%s", (const char *)differences->pdata[i]);
    if (differences->len > DIFFERENCES_SHOWN)
        page_fact(page, "", "... and more, which --format json lists");
    for (guint i = 0; i < notes->len; i++)
        page_fact(page, "Note", "%s", (const char *)notes->pdata[i]);
    if (number_at(scenario, "comparison.models.count") > 1)
        put_models(page, scenario);
    page_fact(page, "Jobs", "%s ran in both and are compared: %s wait less, %s more",
              page_count(page, number_at(scenario, "comparison.jobs.compared")),
              page_count(page, number_at(scenario, "comparison.jobs.sooner")),
              page_count(page, number_at(scenario, "comparison.jobs.later")));
    if (number_at(scenario, "comparison.users.compared") > 1)
        page_fact(page, "Users", "%s", page_users(page, scenario));
    page_fact(page, "Newly", "%s rejected, %s never started, %s timed out, %s preempted",
              page_count(page, number_at(scenario, "comparison.newly.rejected")),
              page_count(page, number_at(scenario, "comparison.newly.never_started")),
              page_count(page, number_at(scenario, "comparison.newly.timed_out")),
              page_count(page, number_at(scenario, "comparison.newly.preempted")));
    double node_failed = number_at(scenario, "comparison.newly.node_failed");
    if (node_failed > 0)
        page_fact(page, "", "%s killed by an outage", page_count(page, node_failed));
}

static double count_rejected(const json_t *scenario, const char *reason)
{
    const json_t *rejections = json_object_get(scenario, "rejections");
    for (gsize i = 0; i < json_array_size(rejections); i++)
        if (strcmp(text_at(json_array_get(rejections, i), "reason"), reason) == 0)
            return number_at(json_array_get(rejections, i), "jobs");
    return 0;
}

static void put_new_rejections(Page *page, const json_t *scenario, const json_t *baseline)
{
    const json_t *rejections = json_object_get(scenario, "rejections");
    guint shown = 0;
    for (gsize i = 0; i < json_array_size(rejections) && shown <= REJECTIONS_SHOWN; i++) {
        const char *reason = text_at(json_array_get(rejections, i), "reason");
        double jobs = number_at(json_array_get(rejections, i), "jobs") - count_rejected(baseline, reason);
        if (jobs > 0 && shown++ < REJECTIONS_SHOWN)
            page_fact(page, "", "%s rejected: %s", page_count(page, jobs), reason);
    }
    if (shown > REJECTIONS_SHOWN)
        page_fact(page, "", "... and more reasons, which --format json lists");
}

static void put_scenario(Page *page, const json_t *scenarios, gsize index)
{
    const json_t *scenario = json_array_get(scenarios, index);
    page_end_facts(page);
    put_facts(page, scenario, index);
    if (number_at(scenario, "comparison.newly.rejected") > 0)
        put_new_rejections(page, scenario, json_array_get(scenarios, 0));
    if (is_identical(scenario))
        return;
    put_changes(page, scenarios, scenario);
    put_range(page, scenario);
    put_groups(page, scenario);
}

void put_baseline(Page *page, const json_t *scenarios)
{
    const json_t *baseline = json_array_get(scenarios, 0);
    const json_t *figures = json_object_get(json_array_get(scenarios, 1), "comparison");
    double blocks = number_at(figures, "blocks");
    page_fact(page, "Baseline", "%s under the policy %s, on %s with %s%s",
              page_counted(page, number_at(baseline, "jobs.read"), "job"), text_at(baseline, "policy"),
              page_counted(page, number_at(baseline, "cluster.nodes"), "node"),
              page_counted(page, number_at(baseline, "cluster.gpus"), "GPU"),
              json_is_true(json_object_get(json_object_get(baseline, "cluster"), "inferred"))
                  ? " (inferred from the trace)"
                  : "");
    put_fit(page, json_object_get(baseline, "fit"));
    if (figures != NULL)
        page_fact(page, "Evidence", "%s of each scenario%s",
                  page_counted(page, number_at(figures, "replicates"), "replay"),
                  blocks > 0 ? page_text(page, ", and %.0f blocks of about %s", blocks,
                                         page_counted(page, number_at(figures, "block_days"), "day"))
                             : "; the trace is too short to resample its days");
}

void put_baseline_misfits(Page *page, const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    double misfits = number_at(json_array_get(scenarios, 0), "jobs.rejected_but_ran");
    if (misfits > 0)
        page_alert(page,
                   page_text(page, "The baseline does not match the trace: it rejects %s that really ran.",
                             page_counted(page, misfits, "job")));
    put_poor_fit(page, json_object_get(document, "fit"));
}

void put_comparison_details(Page *page, const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    put_baseline(page, scenarios);
    if (json_array_size(scenarios) != 2)
        put_side_by_side(page, scenarios);
    for (gsize i = 1; i < json_array_size(scenarios); i++)
        put_scenario(page, scenarios, i);
    put_shares(page, document);
}

void put_comparison(Page *page, const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    put_choice(page, document);
    put_maintenance(page, scenarios);
    for (gsize i = 1; i < json_array_size(scenarios); i++)
        page_paragraph(page, text_at(json_array_get(scenarios, i), "headline"));
    put_baseline_misfits(page, document);
    put_comparison_details(page, document);
    put_idle_gpus(page, scenarios);
}
