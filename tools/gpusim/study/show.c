#include "study/show.h"

#include "report/choice.h"
#include "report/comparison.h"
#include "report/describe.h"
#include "report/html/brief.h"
#include "report/html/cost-chart.h"
#include "report/html/document.h"
#include "report/metrics.h"
#include "report/shares.h"
#include "report/verdict.h"
#include "report/warnings.h"
#include "scenarios/inputs.h"
#include "study/curves.h"
#include "study/groups.h"

#include <math.h>

enum {
    MOST_GRIDS_DRAWN = 20,
    MOST_REMARKS = 40
};

static const char *headline(Page *page, const json_t *document)
{
    if (*text_at(document, "goal.answer") != '\0')
        return text_at(document, "goal.answer");
    const json_t *scenarios = json_object_get(document, "scenarios");
    const json_t *best = find_best(scenarios);
    const char *counts = page_text(page, "Verdicts on %s: %s.",
                                   page_counted(page, (double)json_array_size(scenarios) - 1, "scenario"),
                                   count_verdicts(page, scenarios));
    return best == NULL ? counts
                        : page_text(page, "%s The best is %s, which changes the mean wait by %s.", counts,
                                    text_at(best, "name"),
                                    page_change(page, "wait.mean", change_in(best, "wait.mean")));
}

static void put_verdicts(Page *page, const json_t *scenarios)
{
    static const char *const headings[] = {"Scenario",     "Mean wait",  "change", "95% interval", "verdict",
                                           "Typical user", "Users gain", "lose",   "Jobs harmed"};
    page_begin_table(page, G_N_ELEMENTS(headings));
    for (gsize i = 0; i < G_N_ELEMENTS(headings); i++)
        page_cell(page, headings[i]);
    for (gsize i = 0; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        const json_t *wait = change_in(scenario, "wait.mean");
        page_cell(page, text_at(scenario, "name"));
        page_cell(page, page_metric(page, "wait.mean", number_at(wait, "after")));
        page_cell(page, i > 0 ? page_change(page, "wait.mean", wait) : "");
        page_cell(page, i > 0 ? page_interval(page, "wait.mean", wait) : "");
        page_cell(page, i > 0 ? verdict_word(scenario) : "");
        page_cell(page, page_metric(page, "wait.mean",
                                    number_at(change_in(scenario, "wait.user_median"), "after")));
        page_cell(page, i > 0 ? page_count(page, number_at(scenario, "comparison.users.gain")) : "");
        page_cell(page, i > 0 ? page_count(page, number_at(scenario, "comparison.users.lose")) : "");
        page_cell(page, i > 0 ? page_count(page, count_harmed(scenario)) : "");
    }
    page_end_table(page);
}

/* What compare would say beside each scenario, such as why it changes nothing. */
static void put_remarks(Page *page, const json_t *scenarios)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_new();
    for (gsize i = 1; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        g_autoptr(GPtrArray) notes = texts_at(scenario, "notes");
        for (guint note = 0; note < notes->len; note++)
            g_ptr_array_add(remarks, (gpointer)page_text(page, "%s: %s", text_at(scenario, "name"),
                                                         (const char *)notes->pdata[note]));
        const json_t *stop = json_object_get(scenario, "maintenance");
        if (stop != NULL)
            g_ptr_array_add(remarks,
                            (gpointer)page_text(page, "%s: %s Its figures are for one stop at that time.",
                                                text_at(scenario, "name"), text_at(stop, "headline")));
        if (has_verdict(scenario, "trade-off") || has_verdict(scenario, "cannot-tell") ||
            json_object_get(scenario, "sharing") != NULL)
            g_ptr_array_add(remarks, (gpointer)text_at(scenario, "headline"));
    }
    if (remarks->len > MOST_REMARKS)
        remarks->pdata[MOST_REMARKS - 1] = "... and more, which --format json lists";
    page_list(page, "Notes", (const char *const *)remarks->pdata, MIN(remarks->len, MOST_REMARKS));
}

static void put_overview(Page *page, const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    put_baseline(page, scenarios);
    page_fact(page, "Figures",
              "over the jobs that also ran in the baseline; harmed are those newly rejected, "
              "never started, timed out or preempted");
    double users = number_at(json_array_get(scenarios, 1), "comparison.users.compared");
    if (users > 1)
        page_fact(page, "",
                  "the typical user is the middle one of %s by mean wait; to gain or lose, that must move by "
                  "a tenth",
                  page_count(page, users));
    put_verdicts(page, scenarios);
    put_shares(page, document);
    put_study_groups(page, scenarios);
}

/* The scenarios of the document, and the plan's entry in the place of each that was not replayed. The caller
 * frees the array. */
static json_t *fill_grids(const Joined *joined, const json_t *document)
{
    const json_t *entries = json_object_get(joined->plan, "scenarios");
    const json_t *skipped = json_object_get(json_object_get(document, "goal"), "not_replayed");
    json_t *all = json_array();
    for (gsize i = 0, replayed = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        gboolean is_skipped =
            json_equal(json_object_get(entry, "name"), json_array_get(skipped, i - replayed));
        json_array_append(
            all, is_skipped ? entry : json_array_get(json_object_get(document, "scenarios"), replayed++));
    }
    return all;
}

/* The command that it gives is the study's, even where shards were merged. */
static gboolean write_report(const Joined *joined, const json_t *document, const Options *options,
                             Output *output, GError **error)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    g_autoptr(GPtrArray) warnings = texts_at(document, "warnings");
    g_autoptr(Page) words = page_new(FALSE);
    g_autoptr(Page) page = report_begin(options, "Study", headline(words, document), NULL);
    put_baseline_misfits(page, document);
    put_comparison_brief(page, document);
    report_point_to_warnings(page, document);
    draw_costs(page, document);
    html_section(page, "The scenarios", NULL);
    put_choice_facts(page, document);
    put_standings(page, document, FALSE);
    put_overview(page, document);
    put_remarks(page, scenarios);
    json_auto_t *points = fill_grids(joined, document);
    Curves curves = {.scenarios = points};
    for (guint drawn = 0; curves_next(&curves); drawn++) {
        if (drawn < MOST_GRIDS_DRAWN)
            draw_curves(page, &curves);
        html_begin_details(page, page_text(page, "The figures of %s", curves.name));
        put_curves(page, &curves);
        html_end_details(page);
    }
    report_begin_assumptions(page);
    report_put_warnings(page, warnings);
    g_autoptr(GPtrArray) arguments = texts_at(joined->plan, "arguments");
    if (options->title != NULL)
        add_sentences(arguments, (const char *[]){"--title", options->title, NULL});
    g_ptr_array_add(arguments, NULL);
    return report_finish(page, &(Options){.command_name = "compare", .arguments = (char **)arguments->pdata},
                         document, output, error);
}

static void print_page(const Joined *joined, const json_t *document, gboolean markdown)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    g_autoptr(GPtrArray) warnings = texts_at(document, "warnings");
    g_autoptr(Page) page = page_new(markdown);
    say_gravest(document, FORMAT_TABLE);
    page_paragraph(page, headline(page, document));
    put_baseline_misfits(page, document);
    put_choice_facts(page, document);
    put_standings(page, document, TRUE);
    put_overview(page, document);
    json_auto_t *points = fill_grids(joined, document);
    for (Curves curves = {.scenarios = points}; curves_next(&curves);)
        put_curves(page, &curves);
    put_remarks(page, scenarios);
    if (markdown)
        page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
    page_print(page);
}

gboolean show_study(const Joined *joined, const Options *options, Output *report, GError **error)
{
    json_auto_t *document = joined_document(joined, error);
    gboolean prints = report->stream != stdout;
    if (document == NULL ||
        (report->stream != NULL && !write_report(joined, document, options, report, error)))
        return FALSE;
    if (prints && (options->format == FORMAT_JSON || options->format == FORMAT_CSV))
        print_comparison(document, options->format);
    else if (prints)
        print_page(joined, document, options->format == FORMAT_MARKDOWN);
    return TRUE;
}
