#include "check/outcome.h"

#include "check/checks.h"
#include "console/anonymize.h"
#include "console/terminal.h"
#include "report/describe.h"
#include "report/fit.h"
#include "report/json.h"
#include "report/metrics.h"
#include "report/warnings.h"

#include <string.h>

static const char *sum_up(Page *page, const CheckOutcome *outcome)
{
    const char *all = page_counted(page, (double)json_array_size(outcome->checks), "check");
    gsize failed = count_checks(outcome->checks, "failed", NULL);
    if (failed > 0)
        return page_text(page, "Failed: %zu of %s.%s", failed, all,
                         outcome->wrote_baseline ? " The baseline is written." : "");
    if (outcome->baseline == NULL)
        return outcome->wrote_baseline ? "The baseline is written." : page_text(page, "Passed: %s.", all);
    return page_text(page, "Passed: %s. %s", all,
                     outcome->checkup->is_same_schedule
                         ? "The schedule is the same as the baseline's."
                         : "The schedule has changed, but the change makes nothing worse beyond both the "
                           "tolerance and the noise.");
}

static void put_setup(Page *page, const CheckOutcome *outcome, const GpusimBaselineInfo *before)
{
    g_autofree char *policy = anonymized(gpusim_policy_get_spec(outcome->scenario->policy));
    page_fact(page, "Policy", "%s%s", policy,
              strcmp(policy, before->policy) != 0 ? page_text(page, " (was %s)", before->policy) : "");
    page_fact(page, "Cluster", "%s since the baseline",
              outcome->checkup->is_same_cluster ? "unchanged" : "changed");
    if (strcmp(gpusim_version(), before->written_by) != 0)
        page_fact(page, "Version", "gpusim %s (was %s)", gpusim_version(), before->written_by);
}

static void put_metrics(Page *page, const json_t *checks, guint32 replicates)
{
    const char *headings[] = {page_text(page, "Mean of %u replays", replicates), "baseline", "now", "noise",
                              "check"};
    page_begin_table(page, G_N_ELEMENTS(headings));
    for (gsize i = 0; i < G_N_ELEMENTS(headings); i++)
        page_cell(page, headings[i]);
    for (gsize i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        if (strcmp(text_at(check, "kind"), "metric") != 0)
            continue;
        page_cell(page, text_at(check, "name"));
        page_cell(page, page_metric(page, text_at(check, "metric"), number_at(check, "before")));
        page_cell(page, page_metric(page, text_at(check, "metric"), number_at(check, "after")));
        page_cell(page, page_metric(page, text_at(check, "metric"), number_at(check, "noise")));
        page_cell(page, text_at(check, "status"));
    }
    page_end_table(page);
}

/* `kind` may be NULL for any. */
static void list_checks(Page *page, const json_t *checks, const char *title, const char *status,
                        const char *kind)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        const char *message = text_at(check, "message");
        gboolean names_itself = g_strv_contains((const char *[]){"metric", "configuration", "setting", NULL},
                                                text_at(check, "kind"));
        if (strcmp(text_at(check, "status"), status) == 0 &&
            (kind == NULL || strcmp(text_at(check, "kind"), kind) == 0))
            g_ptr_array_add(
                lines, (gpointer)(names_itself ? message
                                               : page_text(page, "%s: %s", text_at(check, "name"), message)));
    }
    page_list(page, title, (const char *const *)lines->pdata, lines->len);
}

void print_outcome(const CheckOutcome *outcome, Format format)
{
    g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
    json_t *checks = outcome->checks;
    gboolean passed = count_checks(checks, "failed", NULL) == 0;
    const char *headline = sum_up(page, outcome);
    json_auto_t *fit = fit_json(outcome->scenario->fit);
    GpusimBaselineInfo before = {.size = sizeof before};
    if (outcome->baseline != NULL)
        gpusim_baseline_get_info(outcome->baseline, &before);
    g_autoptr(GPtrArray) warnings = scenario_warnings(outcome->scenario, TRUE);
    if (before.is_outdated)
        g_ptr_array_insert(
            warnings, 0,
            "The baseline has an earlier format, which records fewer settings and leaves out the jobs at the "
            "edges "
            "of the window. Write it anew with --update, under the configuration that is in force.");
    g_autoptr(GPtrArray) diagnostics = scenario_diagnostics(outcome->scenario);
    json_auto_t *document = json_pack("{si sb ss sO sO}", "schema", SCHEMA, "passed", passed, "headline",
                                      headline, "fit", fit, "checks", checks);
    add_warnings_json(document, warnings, diagnostics);
    say_gravest(document, format);
    if (format == FORMAT_JSON) {
        print_json(document);
        return;
    }
    if (format == FORMAT_CSV) {
        warn_of_poor_fit(fit);
        print_json_as_csv(checks);
        return;
    }
    (passed ? page_paragraph : page_alert)(page, headline);
    list_checks(page, checks, "Failed", "failed", NULL);
    if (count_checks(checks, "failed", "setting") > 0)
        page_paragraph(page, "To accept what was not checked, write the baseline with --update and commit it "
                             "with the change.");
    list_checks(page, checks, "Requirements that hold", "passed", "requirement");
    put_poor_fit(page, fit);
    put_fit(page, fit);
    if (outcome->baseline != NULL && !outcome->checkup->is_same_schedule) {
        put_setup(page, outcome, &before);
        put_metrics(page, checks, outcome->replicates);
    }
    if (format == FORMAT_MARKDOWN)
        page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
    page_print(page);
}
