#include "report/html/run.h"

#include "report/describe.h"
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
        {"Mean wait", page_duration(page, number_at(document, "wait.mean")), "from eligible to started",
         NULL},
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
