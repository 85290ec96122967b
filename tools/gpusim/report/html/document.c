#include "report/html/document.h"

#include "console/anonymize.h"
#include "console/terminal.h"
#include "report/describe.h"
#include "report/html/look.h"
#include "report/json.h"
#include "report/metrics.h"
#include "report/style.h"
#include "report/warnings.h"
#include "scenarios/inputs.h"

#include <string.h>

enum {
    MOST_COLUMNS = 8
};

gboolean report_open(Output *output, const Options *options, GError **error)
{
    return options->report_file == NULL || output_open(output, options->report_file, error);
}

static char *digest_script(void)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)report_script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

Page *report_begin(const Options *options, const char *kind, const char *headline, const char *verdict)
{
    Page *page = page_new_in(&html_style);
    const char *title = options->title != NULL && *options->title != '\0' ? options->title : NULL;
    g_autofree char *digest = digest_script();
    html(page,
         "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
         "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; "
         "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
         "<meta name=viewport content='width=device-width,initial-scale=1'><link rel=icon href='data:,'>\n"
         "<title>%s%s</title>\n<style>\n%s</style></head>\n<body><section><div class=kind>gpusim · %s",
         digest, title != NULL ? "" : "gpusim: ", html_text(page, title != NULL ? title : headline),
         report_style, html_text(page, kind));
    if (html_tone(verdict) != NULL)
        html(page, "<span class='badge %s'>%s</span>", html_tone(verdict), verdict);
    html(page, "</div>\n<h1>%s</h1>\n", html_text(page, title != NULL ? title : headline));
    if (title != NULL)
        html(page, "<p class=headline>%s</p>\n", html_text(page, headline));
    return page;
}

void report_point_to_warnings(Page *page, const json_t *document)
{
    g_autofree char *rest = NULL;
    g_autoptr(GPtrArray) gravest = pick_gravest(document, &rest);
    for (guint i = 0; i < gravest->len; i++)
        html(page, "<p class='note warning'><b>Warning:</b> %s</p>\n", html_text(page, gravest->pdata[i]));
    html(page,
         "<p class=note>This is a simulation. The end of the page lists <a href=#assumptions>its "
         "assumptions</a>%s%s.</p>\n",
         rest != NULL ? " and " : "", rest != NULL ? rest : "");
}

void report_begin_assumptions(Page *page)
{
    html(page, "</section>\n<section id=assumptions><h2>Assumptions</h2>\n");
    page_paragraph(
        page, "The trace's jobs are replayed on a model of the cluster. Users are taken to submit the same "
              "jobs at the same times, however long they wait. A GPU is in use while a job holds it, "
              "whatever the job does with it.");
}

void report_put_warnings(Page *page, const GPtrArray *warnings)
{
    page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
}

void report_put_inputs(Page *page, const GpusimTrace *trace, const GpusimCluster *cluster,
                       const json_t *document)
{
    g_autoptr(GPtrArray) warnings = texts_at(document, "warnings");
    report_begin_assumptions(page);
    describe_trace(page, trace);
    describe_cluster(page, cluster, 0);
    report_put_warnings(page, warnings);
}

/* How many words to leave out from here: those of an option that makes no difference to the page. */
static guint count_needless(char *const *words)
{
    static const char *const needless[] = {"--report", "--threads", "--format", "--jobs"};
    for (gsize i = 0; i < G_N_ELEMENTS(needless); i++) {
        const char *rest = g_str_has_prefix(*words, needless[i]) ? *words + strlen(needless[i]) : "?";
        if (*rest == '\0' || *rest == '=')
            return *rest == '\0' && words[1] != NULL ? 2 : 1;
    }
    return 0;
}

static void put_command(Page *page, const Options *options)
{
    gboolean is_renamed = FALSE;
    html(page, "<h3>To make this page again</h3><pre id=command>gpusim %s", options->command_name);
    for (char **word = options->arguments; *word != NULL; word += MAX(1, count_needless(word))) {
        if (count_needless(word) > 0)
            continue;
        g_autofree char *shown = anonymized(*word);
        g_autofree char *quoted = quote_for_shell(shown);
        g_autofree char *escaped = g_markup_escape_text(quoted, -1);
        is_renamed |= strcmp(shown, *word) != 0;
        html(page, " %s", escaped);
    }
    html(page, " --report report.html</pre>\n<p class=note>Made by gpusim %s.%s</p>\n", gpusim_version(),
         is_renamed ? " Put the real names back in place of the aliases in this command." : "");
}

/* Adds each number, by a name such as "wait.p90", to a column of `rows`. */
/* NOLINTNEXTLINE(misc-no-recursion): only as deep as our own documents. */
static void gather_figures(json_t *rows, const json_t *value, const char *name, gsize column)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)value, key, member)
    {
        g_autofree char *path = g_strconcat(name, *name != '\0' ? "." : "", key, NULL);
        gather_figures(rows, member, path, column);
    }
    if (!json_is_number(value) || strcmp(name, "schema") == 0)
        return;
    if (json_object_get(rows, name) == NULL)
        json_object_set_new(rows, name, json_array());
    json_t *row = json_object_get(rows, name);
    while (json_array_size(row) < column)
        json_array_append_new(row, json_null());
    json_array_append(row, (json_t *)value);
}

static void put_figures(Page *page, const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    gsize columns = CLAMP(json_array_size(scenarios), 1, MOST_COLUMNS);
    json_auto_t *rows = json_object();
    html_begin_details(page, "The exact figures, named as in --format json; durations are in seconds");
    page_begin_table(page, 1 + (guint)columns);
    page_cell(page, "figure");
    for (gsize i = 0; i < columns; i++) {
        const json_t *own = scenarios != NULL ? json_array_get(scenarios, i) : document;
        const char *name = json_string_value(json_object_get(own, "name"));
        page_cell(page, name != NULL ? name : "value");
        gather_figures(rows, own, "", i);
    }
    const char *name = NULL;
    json_t *row = NULL;
    json_object_foreach(rows, name, row)
    {
        page_cell(page, name);
        for (gsize i = 0; i < columns; i++)
            page_cell(page, json_is_number(json_array_get(row, i))
                                ? page_text(page, "%.12g", json_number_value(json_array_get(row, i)))
                                : "-");
    }
    html_end_whole_table(page);
    html_end_details(page);
}

gboolean report_finish(Page *page, const Options *options, const json_t *document, Output *output,
                       GError **error)
{
    put_command(page, options);
    put_figures(page, document);
    html(page, "</section><div id=tip hidden></div>\n<script>%s</script></body></html>\n", report_script);
    output_write(output, page->out->str, page->out->len);
    return output_finish(output, error);
}
