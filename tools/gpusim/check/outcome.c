#include "check/outcome.h"

#include "check/checks.h"
#include "console/terminal.h"
#include "report/describe.h"
#include "report/json.h"
#include "report/metrics.h"

#include <string.h>

static gboolean differs(const json_t *before, const json_t *after, const char *path)
{
    return strcmp(text_at(before, path), text_at(after, path)) != 0;
}

static const char *sum_up(Page *page, const json_t *checks, const json_t *before, const json_t *after)
{
    const char *all = page_counted(page, (double)json_array_size(checks), "check");
    const char *written = before == NULL && after != NULL ? "The baseline is written." : NULL;
    if (count_checks(checks, "failed") > 0)
        return page_text(page, "Failed: %zu of %s.%s%s", count_checks(checks, "failed"), all,
                         written != NULL ? " " : "", written != NULL ? written : "");
    if (before == NULL)
        return written != NULL ? written : page_text(page, "Passed: %s.", all);
    return page_text(
        page, "Passed: %s. %s", all,
        differs(before, after, "digests.schedule")
            ? "The schedule has changed, but nothing is worse beyond both the tolerance and the noise."
            : "The schedule is the same as the baseline's.");
}

static void put_setup(Page *page, const json_t *before, const json_t *after)
{
    page_fact(page, "Policy", "%s%s", text_at(after, "policy"),
              differs(before, after, "policy") ? page_text(page, " (was %s)", text_at(before, "policy"))
                                               : "");
    page_fact(page, "Cluster", "%s since the baseline",
              differs(before, after, "digests.cluster") ? "changed" : "unchanged");
    if (differs(before, after, "written_by"))
        page_fact(page, "Version", "gpusim %s (was %s)", text_at(after, "written_by"),
                  text_at(before, "written_by"));
}

static void put_metrics(Page *page, const json_t *checks, const json_t *after)
{
    const char *headings[] = {page_text(page, "Mean of %.0f replays", number_at(after, "replicates")),
                              "baseline", "now", "noise", "check"};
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
        if (strcmp(text_at(check, "status"), status) == 0 &&
            (kind == NULL || strcmp(text_at(check, "kind"), kind) == 0))
            g_ptr_array_add(lines,
                            (gpointer)(strcmp(text_at(check, "kind"), "metric") == 0
                                           ? message
                                           : page_text(page, "%s: %s", text_at(check, "name"), message)));
    }
    page_list(page, title, (const char *const *)lines->pdata, lines->len);
}

void print_outcome(json_t *checks, const json_t *before, const json_t *after, const GPtrArray *warnings,
                   Format format)
{
    g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
    gboolean passed = count_checks(checks, "failed") == 0;
    const char *headline = sum_up(page, checks, before, after);
    say_warnings(warnings);
    if (format == FORMAT_JSON) {
        json_auto_t *document =
            json_pack("{si sb ss sO so}", "schema", SCHEMA, "passed", passed, "headline", headline, "checks",
                      checks, "warnings", strings_json((const char *const *)warnings->pdata, warnings->len));
        print_json(document);
        return;
    }
    if (format == FORMAT_CSV) {
        print_json_as_csv(checks);
        return;
    }
    (passed ? page_paragraph : page_alert)(page, headline);
    list_checks(page, checks, "Failed", "failed", NULL);
    list_checks(page, checks, "Requirements that hold", "passed", "requirement");
    if (before != NULL && differs(before, after, "digests.schedule")) {
        put_setup(page, before, after);
        put_metrics(page, checks, after);
    }
    if (format == FORMAT_MARKDOWN)
        page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
    page_print(page);
}
