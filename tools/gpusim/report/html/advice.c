#include "report/html/advice.h"

#include "report/advice-words.h"
#include "report/advice.h"
#include "report/describe.h"
#include "report/html/brief.h"
#include "report/html/document.h"
#include "report/html/replays.h"
#include "report/metrics.h"
#include "report/proposal.h"

/* What the advice does and what it takes, for a reader who has never seen slurm.conf. */
static const char *tell_plainly(Page *page, const json_t *advice, const json_t *today)
{
    if (json_object_get(advice, "lines") == NULL)
        return page_text(page, "%s. No setting of the scheduler is shown to help.", tell_title(page, advice));
    json_auto_t *scenario = json_copy((json_t *)today);
    json_object_set(scenario, "differences", json_object_get(advice, "differences"));
    if (json_object_get(advice, "policy") != NULL)
        json_object_set(scenario, "policy", json_object_get(advice, "policy"));
    return page_text(page, "%s It takes no new hardware.", tell_proposal(page, scenario, today));
}

/* On the first advice or, without any, on the hardware that would help most. */
static void put_decision(Page *page, const json_t *document)
{
    const json_t *fit = json_object_get(document, "fit");
    const json_t *first = json_array_get(json_object_get(document, "advice"), 0);
    first = first != NULL ? first : json_array_get(json_object_get(document, "hardware"), 0);
    const json_t *bottleneck = json_object_get(document, "bottleneck");
    if (first != NULL) {
        put_brief(page, tell_plainly(page, first, json_object_get(document, "baseline")), first, fit);
    } else {
        const BriefLine lines[] = {
            {"Proposed", page_text(page, "Leave the settings as they are. Jobs wait %s on average.",
                                   page_duration(page, number_at(document, "baseline.wait.mean")))},
            {"How far to trust it", tell_fit(page, fit)},
        };
        html_brief(page, lines, G_N_ELEMENTS(lines));
    }
    if (json_is_object(bottleneck))
        page_paragraph(page, tell_bottleneck(page, bottleneck));
}

/* Those that are measured by the same aim as the first. */
static void draw_gains(Page *page, const json_t *document)
{
    json_auto_t *all = json_copy(json_object_get(document, "advice"));
    json_array_extend(all, json_object_get(document, "hardware"));
    const json_t *aim = json_object_get(json_array_get(all, 0), "gain");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Interval));
    for (gsize i = 0; i < json_array_size(all); i++) {
        const json_t *each = json_array_get(all, i);
        const json_t *gain = json_object_get(each, "gain");
        Interval row = {tell_title(page, each),  number_at(gain, "delta"), number_at(gain, "low"),
                        number_at(gain, "high"), text_at(each, "verdict"), tell_gain(page, each)};
        if (g_str_equal(text_at(gain, "metric"), text_at(aim, "metric")))
            g_array_append_val(rows, row);
    }
    if (rows->len < 2)
        return;
    Axis axis = {page_text(page, "Change in %s", tell_aim(page, aim)),
                 is_duration(text_at(aim, "metric")) ? UNIT_SECONDS : UNIT_NUMBER, NULL};
    draw_intervals(page, &(IntervalChart){"The alternatives", "Left is better, and a line is a 95% interval.",
                                          axis, (const Interval *)rows->data, rows->len, FALSE});
}

static void show_each(Page *page, const json_t *document, const char *member)
{
    const json_t *list = json_object_get(document, member);
    for (gsize i = 0; i < json_array_size(list); i++) {
        html_section(page, tell_heading(page, json_array_get(list, i), i), NULL);
        put_suggestion(page, document, json_array_get(list, i));
    }
}

gboolean report_advice(const json_t *document, const Scenario *today, const Options *options, Output *output,
                       GError **error)
{
    const json_t *first = json_array_get(json_object_get(document, "advice"), 0);
    g_autoptr(Page) page = report_begin(options, "Advice", text_at(document, "headline"),
                                        first != NULL ? text_at(first, "verdict") : NULL);
    put_decision(page, document);
    draw_gains(page, document);
    report_point_to_warnings(page, document);
    show_each(page, document, "advice");
    show_each(page, document, "hardware");
    html_section(page, "The search", NULL);
    put_diagnosis(page, document);
    put_turned_down(page, document);

    g_auto(Replays) replays = {0};
    replays_add(&replays, "today", today->trace, today->cluster, today->schedule);
    show_idle_gpus(page, &replays);

    report_put_inputs(page, today->trace, today->cluster, document);
    return report_finish(page, options, document, output, error);
}
