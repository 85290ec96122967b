/* A validation for people to read. */
#include "console/anonymize.h"
#include "console/terminal.h"
#include "report/describe.h"
#include "report/fit.h"
#include "report/validation.h"

#include <math.h>

static const struct {
    const char *title, *metric;
} margins[] = {{"5 s", "within.5s"}, {"30 s", "within.30s"}, {"5 min", "within.5m"}, {"1 h", "within.1h"}};

static const char *share_or_dash(Page *page, double share)
{
    if (isnan(share))
        return "-";
    return share < 1 && share >= 0.995 ? ">99%" : page_share(page, share);
}

static void describe_verdict(Page *page, const Findings *findings)
{
    const GpusimValidation *whole = findings->whole;
    g_autofree char *verdict = gpusim_validation_describe(whole);
    g_auto(GStrv) lines = g_strsplit(verdict, "\n", -1);
    page_fact(page, "Verdict", "%s. %s", gpusim_validation_get_verdict(whole), lines[0]);
    for (char **line = lines + 1; *line != NULL; line++)
        page_fact(page, "", "%s", *line);
}

void put_validation_facts(Page *page, const Findings *findings)
{
    const GpusimValidation *whole = findings->whole;
    page_fact(page, "Policy", "%s", gpusim_policy_get_spec(findings->replay->policy));
    describe_release(page, findings->replay->schedule);
    describe_trace(page, findings->replay->inputs.trace);
    describe_cluster(page, findings->replay->inputs.cluster, 0);

    double missed = gpusim_validation_get(whole, "jobs.missed");
    page_fact(page, "Compared", "%s that ran both there and here%s",
              page_counted(page, gpusim_validation_get(whole, "jobs.compared"), "job"),
              missed > 0 ? page_text(page, "; %s ran only there", page_count(page, missed)) : "");
    g_autoptr(GString) shares = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(margins); i++)
        g_string_append_printf(shares, "%s%s within %s", i > 0 ? ", " : "",
                               share_or_dash(page, gpusim_validation_get(whole, margins[i].metric)),
                               margins[i].title);
    page_fact(page, "Starts", "%s", shares->str);
}

static void put_errors(Page *page, const GpusimValidation *whole)
{
    const char *window = page_period(page, gpusim_validation_get(whole, "error.window"));
    const char *step = page_period(page, gpusim_validation_get(whole, "error.restart_every"));
    const char *const rows[][2] = {
        {"This replay", "error.replay"},
        {"Noise: the model against itself", "error.noise"},
        {page_text(page, "Naive guess: the mean of the %s before", window), "error.naive"},
        {page_text(page, "Short-range check: restarted from the record every %s", step), "error.restarted"},
    };
    page_begin_table(page, 2);
    page_cell(page, page_text(page, "Moving mean wait over %s", window));
    page_cell(page, "error");
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        page_cell(page, rows[i][0]);
        page_cell(page, page_error(page, gpusim_validation_get(whole, rows[i][1])));
    }
    page_end_table(page);
}

static void tabulate_waits(Page *page, const GpusimValidation *whole)
{
    static const char *const statistics[] = {"mean", "p50", "p90", "p99", "max"};
    static const char *const rows[][2] = {
        {"Recorded wait", "recorded"}, {"Simulated wait", "simulated"}, {"Gap in start", "gap"}};
    page_begin_table(page, 1 + G_N_ELEMENTS(statistics));
    page_cell(page, "");
    for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
        page_cell(page, statistics[i]);
    for (gsize row = 0; row < G_N_ELEMENTS(rows); row++) {
        page_cell(page, rows[row][0]);
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++) {
            const char *metric = page_text(page, "%s.%s", rows[row][1], statistics[i]);
            page_cell(page, page_duration(page, gpusim_validation_get(whole, metric)));
        }
    }
    page_end_table(page);
}

static void tabulate_groups(Page *page, const char *key, const GPtrArray *groups)
{
    static const struct {
        const char *title, *metric;
        const char *(*format)(Page *page, double value);
    } columns[] = {
        {"jobs", "jobs.compared", page_count},          {"real mean", "recorded.mean", page_duration},
        {"simulated", "simulated.mean", page_duration}, {"real p90", "recorded.p90", page_duration},
        {"simulated", "simulated.p90", page_duration},  {"within 30 s", "within.30s", share_or_dash},
        {"error", "error.replay", page_error},
    };
    page_begin_table(page, 2 + G_N_ELEMENTS(columns));
    page_cell(page, key);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        page_cell(page, columns[i].title);
    page_cell(page, "verdict");
    for (guint row = 0; row < groups->len; row++) {
        const GpusimValidation *group = g_ptr_array_index(groups, row);
        page_cell(page,
                  *gpusim_validation_get_name(group) != '\0' ? gpusim_validation_get_name(group) : "(none)");
        for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
            page_cell(page, columns[i].format(page, gpusim_validation_get(group, columns[i].metric)));
        page_cell(page, gpusim_validation_get_verdict(group));
    }
    page_end_table(page);
}

static const char *title_of_cause(Page *page, const Findings *findings, guint index)
{
    const GpusimCause *cause = g_ptr_array_index(findings->causes, index);
    const GpusimTrace *trace = findings->replay->inputs.trace;
    return page_text(page, "Likely cause %u%s%s", index + 1,
                     cause->share > 0
                         ? page_text(page, ": %s of the recorded waiting", page_share(page, cause->share))
                         : "",
                     cause->from != GPUSIM_NO_TIME
                         ? page_text(page, " (%s)", page_time_range(page, trace, cause->from, cause->to))
                         : "");
}

void put_causes(Page *page, const Findings *findings)
{
    const GPtrArray *causes = findings->causes;
    gboolean makes_files = FALSE;
    for (guint i = 0; i < causes->len; i++) {
        const GpusimCause *cause = g_ptr_array_index(causes, i);
        g_autofree char *quoted = g_shell_quote(cause->change);
        const char *items[3] = {cause->finding};
        gsize count = 1;
        if (*cause->change != '\0')
            items[count++] = page_text(page, "Try: --set %s", quoted);
        if (*cause->command != '\0')
            items[count++] = page_text(page, "On the cluster: %s", cause->command);
        page_list(page, title_of_cause(page, findings, i), items, count);
        makes_files |= g_str_has_suffix(cause->command, ".txt");
    }
    if (makes_files)
        page_paragraph(page,
                       "Put such files in a folder with slurm.conf, and give that folder to --cluster.");
}

static void append_options(GString *command, const char *option, char **values)
{
    for (; values != NULL && *values != NULL; values++) {
        g_autofree char *shown = anonymized(*values);
        g_autofree char *quoted = quote_for_shell(shown);
        g_string_append_printf(command, " %s %s", option, quoted);
    }
}

const char *tell_next_step(Page *page, const Findings *findings)
{
    const Options *options = findings->options;
    const char *verdict = gpusim_validation_get_verdict(findings->whole);
    if (!g_str_equal(verdict, "rough") && !g_str_equal(verdict, "poor"))
        return NULL;
    g_autoptr(GString) command = g_string_new("gpusim calibrate");
    append_options(command, "--trace", options->traces);
    append_options(command, "--columns", (char *[]){options->columns, NULL});
    append_options(command, "--timezone", (char *[]){options->timezone, NULL});
    append_options(command, "--date-order", (char *[]){options->date_order, NULL});
    append_options(command, "--from", (char *[]){options->from, NULL});
    append_options(command, "--to", (char *[]){options->to, NULL});
    append_options(command, "--cluster", options->clusters);
    append_options(command, "--set", options->changes);
    return page_text(page, "To work out from the record what the inputs leave out: %s%s --output fitted.yaml",
                     command->str, options->skip_bad_rows ? " --skip-bad-rows" : "");
}

void put_validation_tables(Page *page, const Findings *findings)
{
    char **asked_by = findings->options->by;
    tabulate_waits(page, findings->whole);
    for (guint i = 0; i < findings->keys->len; i++) {
        const char *key = g_ptr_array_index(findings->keys, i);
        const GPtrArray *groups = g_ptr_array_index(findings->groups, i);
        if (groups->len > 1 || (asked_by != NULL && g_strv_contains((const char *const *)asked_by, key)))
            tabulate_groups(page, key, groups);
    }
}

void print_validation_page(const Findings *findings, gboolean markdown)
{
    g_autoptr(Page) page = page_new(markdown);
    describe_verdict(page, findings);
    put_validation_facts(page, findings);
    put_errors(page, findings->whole);
    put_validation_tables(page, findings);
    put_causes(page, findings);
    const GPtrArray *warnings = findings->replay->warnings;
    if (markdown)
        page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
    const char *next_step = tell_next_step(page, findings);
    if (next_step != NULL)
        page_paragraph(page, next_step);
    page_print(page);
}
