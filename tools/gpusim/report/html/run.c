#include "report/html/run.h"

#include "report/describe.h"
#include "report/html/document.h"
#include "report/html/replays.h"
#include "report/idle.h"
#include "report/metrics.h"
#include "report/summary.h"

#include <math.h>

static void add_replay(Replays *replays, const char *name, const Inputs *inputs,
                       const GpusimSchedule *schedule)
{
    replays_add(replays, name, inputs->trace, inputs->cluster, schedule);
}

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
    add_replay(&replays, policy, result->inputs, result->schedule);
    json_auto_t *document = result_json(result);
    add_idle_json(document, replays.censuses[0]);

    g_autoptr(Page) words = page_new(FALSE);
    g_autoptr(Page) page = report_begin(
        "Replay", page_text(words, "Under the policy %s, %s.", policy, tell_waits(words, document)), NULL);
    put_misfits(page, result);
    put_run_tiles(page, document);
    put_jobs_left_out(page, document);
    report_point_to_warnings(page, result->warnings);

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

static const char *tell_match(Page *words, const json_t *document)
{
    static const char *const openings[][2] = {{"close", "The replay follows the real cluster closely"},
                                              {"rough", "The replay follows the real cluster roughly"},
                                              {"poor", "The replay does not follow the real cluster"}};
    const char *opening = "It is unclear how well the replay follows the real cluster";
    for (gsize i = 0; i < G_N_ELEMENTS(openings); i++)
        opening = g_str_equal(text_at(document, "verdict"), openings[i][0]) ? openings[i][1] : opening;
    if (number_at(document, "jobs.compared") == 0)
        return page_text(words, "%s: no job ran both there and here.", opening);
    return page_text(words, "%s: its mean wait is %s, and the real one was %s.", opening,
                     page_duration(words, number_at(document, "simulated.mean")),
                     page_duration(words, number_at(document, "recorded.mean")));
}

static Tile tile_of_wait(Page *page, const json_t *document, const char *title, const char *statistic)
{
    double simulated = number_at(document, page_text(page, "simulated.%s", statistic));
    double recorded = number_at(document, page_text(page, "recorded.%s", statistic));
    return (Tile){title, page_duration(page, simulated),
                  page_text(page, "really %s", page_duration(page, recorded)), NULL};
}

static void put_validation_tiles(Page *page, const json_t *document)
{
    const Axis share = {.unit = UNIT_SHARE};
    const Tile tiles[] = {
        tile_of_wait(page, document, "Mean wait", "mean"),
        tile_of_wait(page, document, "Median wait", "p50"),
        tile_of_wait(page, document, "p90 wait", "p90"),
        {"Within 30 s", axis_spell(page, share, number_at(document, "within.30s")), "of their real start",
         NULL},
        {"Within 1 h", axis_spell(page, share, number_at(document, "within.1h")), "of their real start",
         NULL},
    };
    html_tiles(page, tiles, G_N_ELEMENTS(tiles));
}

gboolean report_validation(const Findings *findings, const Options *options, Output *output, GError **error)
{
    const Replay *replay = findings->replay;
    g_autoptr(GpusimPolicy) follower = gpusim_policy_load("recorded", NULL);
    g_autoptr(GpusimSchedule) record =
        gpusim_simulate(replay->inputs.cluster, replay->inputs.trace, follower, NULL, error);
    if (record == NULL)
        return FALSE;
    g_auto(Replays) both = {0};
    g_auto(Replays) simulated = {0};
    add_replay(&both, "Real", &replay->inputs, record);
    add_replay(&both, "Simulated", &replay->inputs, replay->schedule);
    add_replay(&simulated, "Simulated", &replay->inputs, replay->schedule);
    json_auto_t *document = validation_json(findings);

    g_autoptr(Page) words = page_new(FALSE);
    g_autoptr(Page) page =
        report_begin("Validation", tell_match(words, document), text_at(document, "verdict"));
    page_paragraph(page, text_at(document, "summary"));
    put_validation_tiles(page, document);
    report_point_to_warnings(page, replay->warnings);
    if (findings->causes->len > 0)
        html_section(page, "What the model may lack", NULL);
    put_causes(page, findings->causes);

    html_section(page, "How long jobs wait", NULL);
    draw_waits(page, &both);
    put_validation_tables(page, findings);
    show_use_over_time(page, &both);
    show_idle_gpus(page, &simulated);
    show_timelines(page, &simulated);
    report_begin_assumptions(page);
    put_validation_facts(page, findings);
    report_put_warnings(page, replay->warnings);
    return report_finish(page, options, document, output, error);
}
