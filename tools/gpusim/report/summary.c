#include "report/summary.h"

#include "report/describe.h"
#include "report/fit.h"
#include "report/json.h"
#include "report/warnings.h"

enum {
    INFERRED_LINES_SHOWN = 12,
    REJECTIONS_SHOWN = 5
};

typedef const char *(*Formatter)(Page *page, double value);

static void describe_jobs(Page *page, const Result *result)
{
    static const char *const fates[][2] = {
        {"jobs.ran", "ran"},           {"jobs.cancelled", "cancelled while waiting"},
        {"jobs.rejected", "rejected"}, {"jobs.never_started", "never started"},
        {"jobs.skipped", "skipped"},
    };
    const GpusimSummary *summary = result->summary;
    g_autoptr(GString) line = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(fates); i++)
        g_string_append_printf(line, "%s%s %s", i > 0 ? ", " : "",
                               page_count(page, gpusim_summary_get(summary, fates[i][0])), fates[i][1]);
    page_fact(page, "Jobs", "%s", line->str);

    double cut_off = gpusim_summary_get(summary, "jobs.cut_off");
    if (cut_off > 0)
        page_fact(page, "", "%s timed out because they ran slower or had a shorter limit",
                  page_count(page, cut_off));
    double node_failed = gpusim_summary_get(summary, "jobs.node_failed");
    if (node_failed > 0)
        page_fact(page, "", "%s killed by an outage, and requeued where Slurm would",
                  page_count(page, node_failed));
    double stops = gpusim_summary_get(summary, "stops.count");
    double stops_cost = gpusim_summary_get(summary, "stops.gpu_hours");
    if (stops + stops_cost > 0)
        page_fact(page, "", "%s; saving, restoring and lost work cost %s GPU-hours",
                  page_counted(page, stops, "stop"), page_amount(page, stops_cost));
    for (guint i = 0; i < MIN(result->rejections->len, REJECTIONS_SHOWN); i++) {
        const Rejection *rejection = &g_array_index(result->rejections, Rejection, i);
        page_fact(page, "", "%s rejected: %s", page_count(page, (double)rejection->jobs), rejection->reason);
    }
    if (result->rejections->len > REJECTIONS_SHOWN)
        page_fact(page, "", "... and %s, which --jobs lists",
                  page_counted(page, result->rejections->len - REJECTIONS_SHOWN, "more reason"));
}

static void describe_use(Page *page, const Result *result)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(result->inputs->cluster, &info);
    const GpusimSummary *summary = result->summary;
    const char *gpus =
        page_text(page, "GPUs %s, ", page_share(page, gpusim_summary_get(summary, "utilization.gpu")));
    const char *memory =
        page_text(page, ", memory %s", page_share(page, gpusim_summary_get(summary, "utilization.memory")));
    page_fact(page, "In use", "%sCPUs %s%s, over %s", info.gpus > 0 ? gpus : "",
              page_share(page, gpusim_summary_get(summary, "utilization.cpu")), info.mem_mb > 0 ? memory : "",
              page_duration(page, gpusim_summary_get(summary, "period")));
}

static void tabulate_distributions(Page *page, const GpusimSummary *summary)
{
    static const char *const statistics[] = {"mean", "p50", "p90", "p99", "max"};
    static const struct {
        const char *title, *metric;
        Formatter format;
    } rows[] = {
        {"Wait", "wait", page_duration},
        {"Turnaround", "turnaround", page_duration},
        {"Slowdown", "bounded_slowdown", page_amount},
    };
    page_begin_table(page, 1 + G_N_ELEMENTS(statistics));
    page_cell(page, "");
    for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
        page_cell(page, statistics[i]);
    for (gsize row = 0; row < G_N_ELEMENTS(rows); row++) {
        page_cell(page, rows[row].title);
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
            page_cell(page, rows[row].format(
                                page, gpusim_summary_get(summary, page_text(page, "%s.%s", rows[row].metric,
                                                                            statistics[i]))));
    }
    page_end_table(page);
}

static void tabulate_groups(Page *page, const Grouping *grouping)
{
    static const struct {
        const char *title, *metric;
        Formatter format;
    } columns[] = {
        {"jobs", "jobs.read", page_count},
        {"ran", "jobs.ran", page_count},
        {"mean wait", "wait.mean", page_duration},
        {"p50", "wait.p50", page_duration},
        {"p90", "wait.p90", page_duration},
        {"turnaround", "turnaround.mean", page_duration},
        {"slowdown", "bounded_slowdown.mean", page_amount},
        {"GPUs", "utilization.gpu", page_share},
        {"CPUs", "utilization.cpu", page_share},
        {"memory", "utilization.memory", page_share},
    };
    page_begin_table(page, 1 + G_N_ELEMENTS(columns));
    page_cell(page, grouping->key);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        page_cell(page, columns[i].title);
    for (guint row = 0; row < grouping->summaries->len; row++) {
        const GpusimSummary *group = g_ptr_array_index(grouping->summaries, row);
        page_cell(page, *gpusim_summary_get_name(group) != '\0' ? gpusim_summary_get_name(group) : "(none)");
        for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
            page_cell(page, columns[i].format(page, gpusim_summary_get(group, columns[i].metric)));
    }
    page_end_table(page);
}

void put_misfits(Page *page, const Result *result)
{
    double misfits = gpusim_summary_get(result->summary, "jobs.rejected_but_ran");
    if (misfits > 0)
        page_alert(page,
                   page_text(page,
                             "The configuration does not match the trace: it rejects %s that really ran.",
                             page_counted(page, misfits, "job")));
    json_auto_t *fit = fit_json(result->fit);
    put_poor_fit(page, fit);
}

void put_summary_facts(Page *page, const Result *result)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(result->inputs->cluster, &info);
    page_fact(page, "Policy", "%s", gpusim_policy_get_spec(result->policy));
    describe_release(page, result->schedule);
    describe_trace(page, result->inputs->trace);
    describe_cluster(page, result->inputs->cluster, info.inferred ? INFERRED_LINES_SHOWN : 0);
    describe_jobs(page, result);
    describe_use(page, result);
    json_auto_t *fit = fit_json(result->fit);
    put_fit(page, fit);
}

void put_summary_tables(Page *page, const Result *result)
{
    tabulate_distributions(page, result->summary);
    for (guint i = 0; i < result->groupings->len; i++)
        tabulate_groups(page, &g_array_index(result->groupings, Grouping, i));
}

static void print_page(const Result *result, gboolean markdown)
{
    g_autoptr(Page) page = page_new(markdown);
    put_misfits(page, result);
    put_summary_facts(page, result);
    put_summary_tables(page, result);
    const char *const *notes = gpusim_schedule_get_notes(result->schedule);
    page_list(page, "Bear in mind", notes, g_strv_length((char **)notes));
    if (markdown)
        page_list(page, "Warnings", (const char *const *)result->warnings->pdata, result->warnings->len);
    page_print(page);
}

static json_t *groups_json(const Result *result)
{
    json_t *groups = json_object();
    for (guint i = 0; i < result->groupings->len; i++) {
        const Grouping *grouping = &g_array_index(result->groupings, Grouping, i);
        json_t *array = json_array();
        for (guint row = 0; row < grouping->summaries->len; row++) {
            const GpusimSummary *group = g_ptr_array_index(grouping->summaries, row);
            json_t *object = json_pack("{ss}", "name", gpusim_summary_get_name(group));
            add_metrics_json(object, group);
            json_array_append_new(array, object);
        }
        json_object_set_new(groups, grouping->key, array);
    }
    return groups;
}

static json_t *release_json(const GpusimSchedule *schedule)
{
    GpusimRelease release = {.size = sizeof release};
    return gpusim_schedule_get_release(schedule, &release)
               ? json_pack("{ss ss}", "name", release.name, "source", release.source)
               : json_null();
}

json_t *result_json(const Result *result)
{
    json_t *document =
        json_pack("{si ss}", "schema", SCHEMA, "policy", gpusim_policy_get_spec(result->policy));
    json_object_set_new(document, "release", release_json(result->schedule));
    add_metrics_json(document, result->summary);
    json_object_set_new(document, "fit", fit_json(result->fit));
    json_object_set_new(document, "groups", groups_json(result));
    json_object_set_new(document, "cluster", cluster_json(result->inputs->cluster, FALSE));

    json_t *rejections = json_array();
    for (guint i = 0; i < result->rejections->len; i++) {
        const Rejection *rejection = &g_array_index(result->rejections, Rejection, i);
        json_array_append_new(rejections, json_pack("{ss sI}", "reason", rejection->reason, "jobs",
                                                    (json_int_t)rejection->jobs));
    }
    json_object_set_new(document, "rejections", rejections);
    g_autoptr(GPtrArray) diagnostics = inputs_list_diagnostics(result->inputs, result->schedule);
    add_warnings_json(document, result->warnings, diagnostics);
    return document;
}

static void print_document(const Result *result)
{
    json_auto_t *document = result_json(result);
    print_json(document);
}

static void add_row(json_t *rows, const Result *result, const char *key, const GpusimSummary *summary)
{
    json_t *row = json_pack("{ss ss ss}", "policy", gpusim_policy_get_spec(result->policy), "by", key,
                            "group", gpusim_summary_get_name(summary));
    add_metrics_json(row, summary);
    json_array_append_new(rows, row);
}

static void print_rows(const Result *result)
{
    json_auto_t *fit = fit_json(result->fit);
    warn_of_poor_fit(fit);
    json_auto_t *rows = json_array();
    add_row(rows, result, "all", result->summary);
    for (guint i = 0; i < result->groupings->len; i++) {
        const Grouping *grouping = &g_array_index(result->groupings, Grouping, i);
        for (guint row = 0; row < grouping->summaries->len; row++)
            add_row(rows, result, grouping->key, g_ptr_array_index(grouping->summaries, row));
    }
    print_json_as_csv(rows);
}

void print_summary(const Result *result, Format format)
{
    if (format == FORMAT_JSON)
        print_document(result);
    else if (format == FORMAT_CSV)
        print_rows(result);
    else
        print_page(result, format == FORMAT_MARKDOWN);
}
