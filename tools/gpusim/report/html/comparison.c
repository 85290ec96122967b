#include "report/html/comparison.h"

#include "report/choice.h"
#include "report/comparison.h"
#include "report/describe.h"
#include "report/headline.h"
#include "report/html/brief.h"
#include "report/html/document.h"
#include "report/html/replays.h"
#include "report/metrics.h"
#include "report/verdict.h"

#include <math.h>

enum {
    MOST_GROUPS = 10, /* in one chart */
    MOST_SCENARIOS = 40
};

static const Axis change_of_wait = {"Change in mean wait", UNIT_SECONDS, NULL};

/* The page's title gives figures only where the verdict rests on them. */
static const char *tell_one(Page *words, const json_t *scenario)
{
    const json_t *wait = change_in(scenario, "wait.mean");
    const char *name = text_at(scenario, "name");
    if (has_verdict(scenario, "cannot-tell"))
        return page_text(words, "The replay cannot tell what %s would do.", name);
    if (is_identical(scenario))
        return page_text(words, "With %s, nothing changes.", name);
    if (has_verdict(scenario, "unclear"))
        return page_text(words, "With %s, there is no clear change.", name);
    const char *reason = text_at(scenario, "reason");
    if (!has_verdict(wait, text_at(scenario, "verdict")) || count_harmed(scenario) > 0)
        return page_text(words, "With %s, %c%s", name, g_ascii_tolower(*reason), reason + 1);
    return page_text(words, "With %s, the mean wait %s from %s to %s.", name,
                     number_at(wait, "delta") < 0 ? "falls" : "rises",
                     page_metric(words, "wait.mean", number_at(wait, "before")),
                     page_metric(words, "wait.mean", number_at(wait, "after")));
}

static const char *tell_many(Page *words, const json_t *scenarios)
{
    const json_t *best = find_best(scenarios);
    gsize count = json_array_size(scenarios) - 1;
    if (best != NULL)
        return page_text(words, "%s The %zu alternatives: %s.", tell_one(words, best), count,
                         count_verdicts(words, scenarios));
    return page_text(words, "None of the %zu alternatives is shown to be better: %s.", count,
                     count_verdicts(words, scenarios));
}

static void put_tiles(Page *page, const json_t *scenario)
{
    gboolean has_gpus = number_at(scenario, "cluster.gpus") > 0;
    const char *const shown[][2] = {
        {"Mean wait", "wait.mean"},
        {"Nine in ten start within", "wait.p90"},
        {"Mean time to finish", "turnaround.mean"},
        {has_gpus ? "GPUs in use" : "CPUs in use", has_gpus ? "utilization.gpu" : "utilization.cpu"},
        {"Fairness (1 is even)", "fairness"},
    };
    Tile tiles[G_N_ELEMENTS(shown)];
    for (gsize i = 0; i < G_N_ELEMENTS(shown); i++) {
        const json_t *change = change_in(scenario, shown[i][1]);
        tiles[i] = (Tile){
            shown[i][0], page_metric(page, shown[i][1], number_at(change, "after")),
            page_text(page, "from %s", page_metric(page, shown[i][1], number_at(change, "before"))),
            is_identical(scenario) || has_verdict(scenario, "cannot-tell") ? NULL : verdict_word(change)};
    }
    html_tiles(page, tiles, G_N_ELEMENTS(tiles));
}

static Interval interval_of(Page *page, const char *name, const json_t *change)
{
    const char *jobs =
        json_object_get(change, "jobs") != NULL
            ? page_text(page, ", over %s", page_counted(page, number_at(change, "jobs"), "job"))
            : "";
    return (Interval){name,
                      number_at(change, "delta"),
                      number_at(change, "low"),
                      number_at(change, "high"),
                      text_at(change, "verdict"),
                      page_text(page, "from %s to %s%s",
                                page_metric(page, "wait.mean", number_at(change, "before")),
                                page_metric(page, "wait.mean", number_at(change, "after")), jobs)};
}

static void draw_verdicts(Page *page, const json_t *scenarios)
{
    Interval rows[MOST_SCENARIOS];
    guint count = (guint)MIN(json_array_size(scenarios) - 1, MOST_SCENARIOS);
    for (guint i = 0; i < count; i++) {
        const json_t *scenario = json_array_get(scenarios, i + 1);
        rows[i] = interval_of(page, text_at(scenario, "name"), change_in(scenario, "wait.mean"));
        rows[i].verdict = verdict_word(scenario);
    }
    draw_intervals(page, &(IntervalChart){"Mean wait against the baseline",
                                          "Left is less waiting, and a line is a 95% interval. A "
                                          "triangle marks a scenario that is better or worse as a whole.",
                                          change_of_wait, rows, count, FALSE});
}

/* A clear verdict comes first, then the waiting that the group gains or loses in all. */
static int compare_weights(gconstpointer a, gconstpointer b)
{
    double weights[2];
    for (int i = 0; i < 2; i++) {
        const json_t *group = *(const json_t *const *)(i == 0 ? a : b);
        weights[i] = fabs(number_at(group, "delta")) * number_at(group, "jobs") *
                     (g_str_equal(text_at(group, "verdict"), "unclear") ? 1 : 1e50);
    }
    return (weights[0] < weights[1]) - (weights[0] > weights[1]);
}

static int compare_deltas(gconstpointer a, gconstpointer b)
{
    double x = number_at(*(const json_t *const *)a, "delta");
    double y = number_at(*(const json_t *const *)b, "delta");
    return (x > y) - (x < y);
}

/* Of many groups, half of those shown are winners and half losers, as far as there are such. */
static GPtrArray *pick_groups(const json_t *groups)
{
    g_autoptr(GPtrArray) winners = g_ptr_array_new();
    g_autoptr(GPtrArray) losers = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(groups); i++) {
        double delta = number_at(json_array_get(groups, i), "delta");
        if (!isnan(delta))
            g_ptr_array_add(delta > 0 ? losers : winners, json_array_get(groups, i));
    }
    g_ptr_array_sort(winners, compare_weights);
    g_ptr_array_sort(losers, compare_weights);
    GPtrArray *picked = g_ptr_array_new();
    for (guint i = 0; i < MOST_GROUPS; i++) {
        if (i < losers->len && picked->len < MOST_GROUPS)
            g_ptr_array_add(picked, losers->pdata[i]);
        if (i < winners->len && picked->len < MOST_GROUPS)
            g_ptr_array_add(picked, winners->pdata[i]);
    }
    g_ptr_array_sort(picked, compare_deltas);
    return picked;
}

/* Returns whether it marked any as of too few days. */
static gboolean draw_groups(Page *page, const json_t *scenario, const char *key, const json_t *groups)
{
    gboolean any_starred = FALSE;
    g_autoptr(GPtrArray) picked = pick_groups(groups);
    Interval rows[MOST_GROUPS];
    for (guint i = 0; i < picked->len; i++) {
        const char *name = text_at(picked->pdata[i], "name");
        gboolean is_starred = is_of_too_few_days(picked->pdata[i], scenario);
        any_starred |= is_starred;
        rows[i] = interval_of(
            page, page_text(page, "%s%s", is_starred ? "* " : "", *name != '\0' ? name : "(none)"),
            picked->pdata[i]);
    }
    double dropped = 0;
    for (gsize i = 0; i < json_array_size(groups); i++)
        dropped += number_at(json_array_get(groups, i), "dropped") > 0;
    const char *title = page_text(page, "By %s",
                                  g_str_equal(key, "qos")        ? "QOS"
                                  : g_str_equal(key, "gpu-type") ? "GPU type"
                                                                 : key);
    if (picked->len < json_array_size(groups))
        title = page_text(page, "%s: %u of %s", title, picked->len,
                          page_count(page, (double)json_array_size(groups)));
    draw_intervals(page, &(IntervalChart){title,
                                          dropped > 0
                                              ? page_text(page, "Not shown: jobs that no longer run, in %s.",
                                                          page_counted(page, dropped, "group"))
                                              : NULL,
                                          change_of_wait, rows, picked->len, TRUE});
    return any_starred;
}

static void show_winners_and_losers(Page *page, const json_t *scenario, gboolean is_alone)
{
    const char *key = NULL;
    json_t *groups = NULL;
    guint drawn = 0;
    gboolean any_starred = FALSE;
    if (!(number_at(scenario, "comparison.jobs.sooner") + number_at(scenario, "comparison.jobs.later") > 0))
        return;
    json_object_foreach(json_object_get(scenario, "group_changes"), key, groups)
    {
        if (json_array_size(groups) > 1 && drawn++ == 0)
            html_section(page,
                         is_alone ? "Winners and losers"
                                  : page_text(page, "Winners and losers with %s", text_at(scenario, "name")),
                         page_text(page,
                                   "Of %s, %s wait less and %s more. A triangle is a clear change and a ring "
                                   "an unclear one; "
                                   "the lines are 95%% intervals that allow for the number of groups.",
                                   page_counted(page, number_at(scenario, "comparison.jobs.compared"), "job"),
                                   page_count(page, number_at(scenario, "comparison.jobs.sooner")),
                                   page_count(page, number_at(scenario, "comparison.jobs.later"))));
        if (json_array_size(groups) > 1)
            any_starred |= draw_groups(page, scenario, key, groups);
    }
    if (any_starred)
        html(page, "<p class=note>%s</p>\n", too_few_days_note);
}

static Page *begin_with_first_screen(const json_t *document, const Options *options)
{
    const json_t *all = json_object_get(document, "scenarios");
    const json_t *only = json_array_size(all) == 2 ? json_array_get(all, 1) : NULL;
    g_autoptr(Page) words = page_new(FALSE);
    const char *answer = text_at(document, "goal.answer");
    Page *page = report_begin(options, "Comparison",
                              *answer != '\0' ? answer
                              : only != NULL  ? tell_one(words, only)
                                              : tell_many(words, all),
                              only != NULL && *answer == '\0' ? verdict_word(only) : NULL);
    put_baseline_misfits(page, document);
    put_comparison_brief(page, document);
    if (only != NULL)
        put_tiles(page, only);
    report_point_to_warnings(page, document);
    if (only == NULL)
        draw_verdicts(page, all);
    if (*answer != '\0')
        html_section(page, "The choice", NULL);
    put_choice_facts(page, document);
    put_standings(page, document, FALSE);
    return page;
}

gboolean report_comparison(const json_t *document, const GPtrArray *scenarios, const Options *options,
                           Output *output, GError **error)
{
    const json_t *all = json_object_get(document, "scenarios");
    g_auto(Replays) replays = {0};
    for (guint i = 0; i < scenarios->len; i++) {
        const Scenario *scenario = scenarios->pdata[i];
        replays_add(&replays, scenario->name, scenario->trace, scenario->cluster, scenario->schedule);
    }

    g_autoptr(Page) page = begin_with_first_screen(document, options);
    html_section(page, "How long jobs wait", NULL);
    draw_waits(page, &replays);
    show_use_over_time(page, &replays);
    for (guint i = 1; i < replays.count; i++)
        show_winners_and_losers(page, json_array_get(all, i), scenarios->len == 2);
    show_idle_gpus(page, &replays);
    show_timelines(page, &replays);
    html_section(page, "What differs, and by how much", NULL);
    for (gsize i = 1; i < MIN(json_array_size(all), 1 + MOST_SCENARIOS); i++)
        page_paragraph(page, text_at(json_array_get(all, i), "headline"));
    put_comparison_details(page, document);

    const Scenario *baseline = scenarios->pdata[0];
    report_put_inputs(page, baseline->trace, baseline->cluster, document);
    return report_finish(page, options, document, output, error);
}
