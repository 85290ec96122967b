#include "report/html/validation.h"

#include "report/describe.h"
#include "report/fit.h"
#include "report/html/document.h"
#include "report/html/replays.h"
#include "report/metrics.h"

#include <math.h>
#include <string.h>

enum {
    MOST_POINTS = 400,
    MOST_EVENTS = 100,
    KNOWN_COLOUR = 4,
    INFERRED_COLOUR = 3,
};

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
    return page_text(words, "%s: over time it is off by %s; its mean wait is %s, and the real one was %s.",
                     opening, page_error(words, number_at(document, "error.replay")),
                     page_duration(words, number_at(document, "simulated.mean")),
                     page_duration(words, number_at(document, "recorded.mean")));
}

static void put_tiles(Page *page, const json_t *document)
{
    const char *window = page_period(page, number_at(document, "error.window"));
    const Tile tiles[] = {
        {"Error of the replay", page_error(page, number_at(document, "error.replay")),
         page_text(page, "in the mean wait over %s", window), NULL},
        {"Noise", page_error(page, number_at(document, "error.noise")), "the model against itself", NULL},
        {"Naive guess", page_error(page, number_at(document, "error.naive")),
         page_text(page, "the mean of the %s before", window), NULL},
        {"Short-range check", page_error(page, number_at(document, "error.restarted")),
         page_text(page, "restarted every %s", page_period(page, number_at(document, "error.restart_every"))),
         NULL},
    };
    html_tiles(page, tiles, G_N_ELEMENTS(tiles));
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    const Mark *x = a;
    const Mark *y = b;
    double gap = (y->to - y->from) * y->strength - (x->to - x->from) * x->strength;
    return (gap > 0) - (gap < 0);
}

/* Cuts the mark to the times on show, and drops it if nothing is left. */
static void add_mark(GArray *marks, Mark mark, const LineChart *chart)
{
    mark.from = MAX(mark.from, chart->xs[0]);
    mark.to = MIN(mark.to, chart->xs[chart->count - 1]);
    if (mark.from <= mark.to)
        g_array_append_val(marks, mark);
}

/* The largest events of the cluster's files, then those that the record suggests. */
static GArray *mark_events(Page *page, const Findings *findings, const LineChart *chart)
{
    const Inputs *inputs = &findings->replay->inputs;
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(inputs->cluster, &cluster);
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    for (guint i = 0; i < findings->events->len; i++) {
        const GpusimEvent *event = findings->events->pdata[i];
        const char *name = page_text(page, "%s %s, %s", event->kind, event->name,
                                     page_counted(page, (double)event->nodes, "node"));
        add_mark(marks,
                 (Mark){"Outage or reservation in the model", KNOWN_COLOUR, name, (double)event->from,
                        (double)event->to, (double)event->nodes / (double)cluster.nodes},
                 chart);
    }
    g_array_sort(marks, compare_sizes);
    g_array_set_size(marks, MIN(marks->len, MOST_EVENTS));
    for (guint i = 0; i < findings->causes->len; i++) {
        const GpusimCause *cause = findings->causes->pdata[i];
        if (cause->from != GPUSIM_NO_TIME)
            add_mark(marks,
                     (Mark){"Inferred from the record", INFERRED_COLOUR, cause->finding, (double)cause->from,
                            cause->to != GPUSIM_NO_TIME ? (double)cause->to : INFINITY, 0.6},
                     chart);
    }
    return marks;
}

/* The moving means, and where there are few enough periods to draw them all, each period's own. */
static void draw_course(Page *page, const Findings *findings, Axis time)
{
    GpusimPeriod period = {.size = sizeof period};
    gsize periods = 0;
    gsize warm_up = 0;
    for (; gpusim_validation_get_period(findings->whole, periods, &period); periods++)
        warm_up += period.is_warm_up;
    guint count = (guint)MIN(periods, MOST_POINTS);
    if (count < 2)
        return;
    double times[MOST_POINTS];
    double moving[3][MOST_POINTS];
    double own[2][MOST_POINTS];
    for (guint i = 0; i < count; i++) {
        gpusim_validation_get_period(findings->whole, i * (periods - 1) / (count - 1), &period);
        times[i] = (double)period.from;
        moving[0][i] = period.moving_recorded_s;
        moving[1][i] = period.moving_simulated_s;
        moving[2][i] = period.moving_restarted_s;
        own[0][i] = period.recorded_s;
        own[1][i] = period.simulated_s;
    }
    double period_s = (double)(period.to - period.from);
    Line lines[] = {{.name = "Recorded", .values = moving[0]},
                    {.name = "Replayed", .values = moving[1]},
                    {.name = "Restarted from the record (short-range check)", .values = moving[2]}};
    LineChart chart = {
        .title = page_text(page, "Moving mean wait over %s",
                           page_period(page, gpusim_validation_get(findings->whole, "error.window"))),
        .caption = warm_up > 0
                       ? page_text(page, "The errors leave out the first %s, while the replay warms up.",
                                   page_period(page, (double)warm_up * period_s))
                       : NULL,
        .x = {"Submitted", time.unit, NULL},
        .y = {"Mean wait", UNIT_SECONDS, NULL},
        .xs = times,
        .count = count,
        .lines = lines,
        .line_count = G_N_ELEMENTS(lines),
    };
    g_autoptr(GArray) marks = mark_events(page, findings, &chart);
    chart.marks = (const Mark *)marks->data;
    chart.mark_count = marks->len;
    draw_lines(page, &chart);

    chart.title = page_text(page, "Mean wait of the jobs of each %s", page_period(page, period_s));
    chart.caption = NULL;
    chart.line_count = 2;
    lines[0].values = own[0];
    lines[1].values = own[1];
    if (count == periods)
        draw_lines(page, &chart);
}

static void put_brief(Page *page, const Findings *findings, const json_t *document)
{
    const GpusimCause *chief = findings->causes->len > 0 ? findings->causes->pdata[0] : NULL;
    const char *next_step = "Run gpusim calibrate, which works out from the record what the model lacks.";
    g_autofree char *meaning = gpusim_validation_describe(findings->whole);
    const BriefLine lines[] = {
        {"What is checked",
         page_text(
             page, "Whether a model of the cluster, given %s that really ran, makes them wait as they did.",
             page_counted(page, number_at(document, "jobs.compared") + number_at(document, "jobs.missed"),
                          "job"))},
        {"How far to trust it", page_text(page, "%.*s", (int)strcspn(meaning, "\n"), meaning)},
        {"Likeliest cause", chief != NULL ? chief->finding : NULL},
        {"Next", tell_next_step(page, findings) != NULL ? next_step : NULL},
    };
    html_brief(page, lines, G_N_ELEMENTS(lines));
}

gboolean report_validation(const Findings *findings, const Options *options, Output *output, GError **error)
{
    const Replay *replay = findings->replay;
    const Inputs *inputs = &replay->inputs;
    g_autoptr(GpusimPolicy) follower = gpusim_policy_load("recorded", NULL);
    g_autoptr(GpusimSchedule) record = gpusim_simulate(inputs->cluster, inputs->trace, follower, NULL, error);
    if (record == NULL)
        return FALSE;
    g_auto(Replays) both = {0};
    g_auto(Replays) simulated = {0};
    replays_add(&both, "Recorded", inputs->trace, inputs->cluster, record);
    replays_add(&both, "Replayed", inputs->trace, inputs->cluster, replay->schedule);
    replays_add(&simulated, "Replayed", inputs->trace, inputs->cluster, replay->schedule);
    json_auto_t *document = validation_json(findings);

    g_autoptr(Page) words = page_new(FALSE);
    g_autoptr(Page) page =
        report_begin(options, "Validation", tell_match(words, document), text_at(document, "verdict"));
    put_brief(page, findings, document);
    put_tiles(page, document);
    report_point_to_warnings(page, document);
    draw_course(page, findings, both.time);
    const char *next_step = tell_next_step(page, findings);
    if (findings->causes->len > 0 || next_step != NULL)
        html_section(page, "What the model may lack", next_step);
    put_causes(page, findings);

    html_section(page, "How long jobs wait", NULL);
    draw_waits(page, &both);
    put_validation_tables(page, findings);
    show_use_over_time(page, &both);
    show_idle_gpus(page, &simulated);
    show_timelines(page, &simulated);
    report_begin_assumptions(page);
    page_fact(page, "Verdict", "%s", text_at(document, "summary"));
    put_validation_facts(page, findings);
    report_put_warnings(page, replay->warnings);
    return report_finish(page, options, document, output, error);
}
