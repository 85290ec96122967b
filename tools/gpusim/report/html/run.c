#include "report/html/run.h"

#include "report/describe.h"
#include "report/html/brief.h"
#include "report/html/document.h"
#include "report/html/replays.h"
#include "report/idle.h"
#include "report/metrics.h"
#include "report/summary.h"

#include <math.h>

static const char *tell_waits(Page *words, const json_t *document)
{
    const char *jobs = page_counted(words, number_at(document, "jobs.measured"), "job");
    const char *median = page_duration(words, number_at(document, "wait.p50"));
    const char *most = page_duration(words, number_at(document, "wait.p90"));
    if (isnan(number_at(document, "wait.max")))
        return "no job runs whose wait can be measured";
    if (number_at(document, "wait.max") == 0)
        return page_text(words, "there is no waiting for the %s", jobs);
    if (number_at(document, "jobs.measured") < 10)
        return page_text(words, "the longest wait of the %s is %s", jobs,
                         page_duration(words, number_at(document, "wait.max")));
    if (number_at(document, "wait.p90") < 0.5)
        return page_text(words, "nine in ten of the %s start at once", jobs);
    if (number_at(document, "wait.p50") < 0.5)
        return page_text(words, "most of the %s start at once, and nine in ten within %s", jobs, most);
    return page_text(words, "half of the %s start within %s, and nine in ten within %s", jobs, median, most);
}

static void put_run_tiles(Page *page, const json_t *document)
{
    gboolean has_gpus = number_at(document, "cluster.gpus") > 0;
    const char *use = has_gpus ? "utilization.gpu" : "utilization.cpu";
    const Tile tiles[] = {
        {"Mean wait", page_duration(page, number_at(document, "wait.mean")), "in the queue", NULL},
        {"Median wait", page_duration(page, number_at(document, "wait.p50")), "half wait less", NULL},
        {"p90 wait", page_duration(page, number_at(document, "wait.p90")), "nine in ten wait less", NULL},
        {has_gpus ? "GPUs in use" : "CPUs in use", page_metric(page, use, number_at(document, use)),
         page_text(page, "over %s", page_duration(page, number_at(document, "period"))), NULL},
        {"Jobs that ran", page_count(page, number_at(document, "jobs.ran")),
         page_text(page, "of %s read", page_count(page, number_at(document, "jobs.read"))), NULL},
    };
    html_tiles(page, tiles, G_N_ELEMENTS(tiles));
}

static void put_jobs_left_out(Page *page, const json_t *document)
{
    double rejected = number_at(document, "jobs.rejected");
    double never_started = number_at(document, "jobs.never_started");
    if (rejected + never_started > 0)
        page_paragraph(
            page,
            page_text(page, "The waits leave out jobs that do not run: %s rejected and %s never started.",
                      page_count(page, rejected), page_count(page, never_started)));
}

/* Among the groups with a hundredth of the jobs, the one whose mean wait times `sign` is largest. NULL unless
 * that differs from the others. */
static const GpusimSummary *find_extreme(const GPtrArray *groups, double jobs, double sign)
{
    const GpusimSummary *extreme = NULL;
    double least = INFINITY;
    double most = -INFINITY;
    for (guint i = 0; i < groups->len; i++) {
        double wait = sign * gpusim_summary_get(groups->pdata[i], "wait.mean");
        if (100 * gpusim_summary_get(groups->pdata[i], "jobs.measured") < jobs)
            continue;
        extreme = wait > most ? groups->pdata[i] : extreme;
        most = fmax(most, wait);
        least = fmin(least, wait);
    }
    return most > least ? extreme : NULL;
}

/* Who waits longest (`sign` is 1) or shortest (-1), by several keys. NULL if all wait alike. */
static const char *tell_extremes(Page *page, const Result *result, double sign)
{
    static const char *const keys[] = {"size", "partition", "user"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autoptr(GPtrArray) groups = gpusim_summarize_by(result->schedule, keys[i], NULL);
        const GpusimSummary *group =
            find_extreme(groups, gpusim_summary_get(result->summary, "jobs.measured"), sign);
        if (group != NULL)
            g_string_append_printf(text,
                                   text->len > 0 ? ", those of %s %s" : "On average, jobs of %s wait %s",
                                   page_group(page, keys[i], gpusim_summary_get_name(group)),
                                   page_duration(page, gpusim_summary_get(group, "wait.mean")));
    }
    return text->len > 0 ? page_text(page, "%s.", text->str) : NULL;
}

static void put_run_brief(Page *page, const Result *result, const json_t *document)
{
    const BriefLine lines[] = {
        {"What is shown",
         page_text(page, "How %s fare on a model of a cluster of %s with %s. No alternative is compared.",
                   page_counted(page, number_at(document, "jobs.read"), "job"),
                   page_counted(page, number_at(document, "cluster.nodes"), "node"),
                   page_counted(page, number_at(document, "cluster.gpus"), "GPU"))},
        {"Who waits least", tell_extremes(page, result, -1)},
        {"Who waits most", tell_extremes(page, result, 1)},
        {"How far to trust it", g_str_equal(text_at(document, "policy"), "recorded")
                                    ? "These are the waits that the jobs really had."
                                    : tell_fit(page, json_object_get(document, "fit"))},
    };
    html_brief(page, lines, G_N_ELEMENTS(lines));
}

gboolean report_run(const Result *result, const Options *options, Output *output, GError **error)
{
    const char *policy = gpusim_policy_get_spec(result->policy);
    g_auto(Replays) replays = {0};
    replays_add(&replays, policy, result->inputs->trace, result->inputs->cluster, result->schedule);
    json_auto_t *document = result_json(result);
    add_idle_json(document, replays.censuses[0]);

    g_autoptr(Page) words = page_new(FALSE);
    g_autoptr(Page) page =
        report_begin(options, "Replay",
                     page_text(words, "Under the policy %s, %s.", policy, tell_waits(words, document)), NULL);
    put_misfits(page, result);
    put_run_brief(page, result, document);
    put_run_tiles(page, document);
    put_jobs_left_out(page, document);
    report_point_to_warnings(page, document);

    html_section(page, "How long jobs wait", NULL);
    draw_waits(page, &replays);
    put_summary_tables(page, result);
    show_use_over_time(page, &replays);
    show_idle_gpus(page, &replays);
    show_timelines(page, &replays);
    report_begin_assumptions(page);
    put_summary_facts(page, result);
    const char *const *notes = gpusim_schedule_get_notes(result->schedule);
    page_list(page, "Bear in mind", notes, g_strv_length((char **)notes));
    report_put_warnings(page, result->warnings);
    return report_finish(page, options, document, output, error);
}
