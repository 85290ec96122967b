#include "report/validation.h"

#include "report/describe.h"
#include "report/json.h"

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
        {"jobs", "jobs.compared", page_count},
        {"real mean", "recorded.mean", page_duration},
        {"simulated", "simulated.mean", page_duration},
        {"real p90", "recorded.p90", page_duration},
        {"simulated", "simulated.p90", page_duration},
        {"within 30 s", "within.30s", share_or_dash},
        {"1 h", "within.1h", share_or_dash},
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

void put_causes(Page *page, const GPtrArray *causes)
{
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
        page_list(page, page_text(page, "Likely cause %u", i + 1), items, count);
        makes_files |= g_str_has_suffix(cause->command, ".txt");
    }
    if (makes_files)
        page_paragraph(page,
                       "Put such files in a folder with slurm.conf, and give that folder to --cluster.");
}

void put_validation_tables(Page *page, const Findings *findings)
{
    tabulate_waits(page, findings->whole);
    for (guint i = 0; i < findings->keys->len; i++) {
        const char *key = g_ptr_array_index(findings->keys, i);
        const GPtrArray *groups = g_ptr_array_index(findings->groups, i);
        if (groups->len > 1 ||
            (findings->asked_by != NULL && g_strv_contains((const char *const *)findings->asked_by, key)))
            tabulate_groups(page, key, groups);
    }
}

static void print_page(const Findings *findings, gboolean markdown)
{
    g_autoptr(Page) page = page_new(markdown);
    describe_verdict(page, findings);
    put_validation_facts(page, findings);
    put_validation_tables(page, findings);
    put_causes(page, findings->causes);
    const GPtrArray *warnings = findings->replay->warnings;
    if (markdown)
        page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
    page_print(page);
}

/* Adds the verdict and the metrics to the object, and returns it. */
static json_t *with_figures(json_t *object, const GpusimValidation *validation)
{
    json_object_set_new(object, "verdict", json_string(gpusim_validation_get_verdict(validation)));
    for (guint i = 0; gpusim_validation_metric_name(i) != NULL; i++)
        add_metric_json(object, gpusim_validation_metric_name(i),
                        gpusim_validation_get(validation, gpusim_validation_metric_name(i)));
    return object;
}

static json_t *groups_json(const Findings *findings)
{
    json_t *object = json_object();
    for (guint i = 0; i < findings->keys->len; i++) {
        const GPtrArray *groups = g_ptr_array_index(findings->groups, i);
        json_t *array = json_array();
        for (guint row = 0; row < groups->len; row++) {
            const GpusimValidation *group = g_ptr_array_index(groups, row);
            json_array_append_new(
                array, with_figures(json_pack("{ss}", "name", gpusim_validation_get_name(group)), group));
        }
        json_object_set_new(object, g_ptr_array_index(findings->keys, i), array);
    }
    return object;
}

json_t *validation_json(const Findings *findings)
{
    const Replay *replay = findings->replay;
    g_autofree char *verdict = gpusim_validation_describe(findings->whole);
    json_t *document = with_figures(json_pack("{si ss ss}", "schema", SCHEMA, "policy",
                                              gpusim_policy_get_spec(replay->policy), "summary",
                                              g_strdelimit(verdict, "\n", ' ')),
                                    findings->whole);
    json_object_set_new(document, "groups", groups_json(findings));
    json_t *causes = json_array();
    for (guint i = 0; i < findings->causes->len; i++) {
        const GpusimCause *cause = g_ptr_array_index(findings->causes, i);
        json_array_append_new(causes,
                              json_pack("{ss ss ss ss}", "kind", cause->kind, "finding", cause->finding,
                                        "set", cause->change, "command", cause->command));
    }
    json_object_set_new(document, "causes", causes);
    json_object_set_new(document, "warnings",
                        strings_json((const char *const *)replay->warnings->pdata, replay->warnings->len));
    return document;
}

static void print_document(const Findings *findings)
{
    json_auto_t *document = validation_json(findings);
    print_json(document);
}

static void add_row(json_t *rows, const Findings *findings, const char *key, const GpusimValidation *group)
{
    json_t *row = json_pack("{ss ss ss}", "policy", gpusim_policy_get_spec(findings->replay->policy), "by",
                            key, "group", gpusim_validation_get_name(group));
    json_array_append_new(rows, with_figures(row, group));
}

static void print_rows(const Findings *findings)
{
    json_auto_t *rows = json_array();
    add_row(rows, findings, "all", findings->whole);
    for (guint i = 0; i < findings->keys->len; i++) {
        const GPtrArray *groups = g_ptr_array_index(findings->groups, i);
        for (guint row = 0; row < groups->len; row++)
            add_row(rows, findings, g_ptr_array_index(findings->keys, i), g_ptr_array_index(groups, row));
    }
    print_json_as_csv(rows);
}

void print_validation(const Findings *findings, Format format)
{
    if (format == FORMAT_JSON)
        print_document(findings);
    else if (format == FORMAT_CSV)
        print_rows(findings);
    else
        print_page(findings, format == FORMAT_MARKDOWN);
}
