#include "report/advice-words.h"

#include "report/metrics.h"

#include <math.h>

const char *tell_title(Page *page, const json_t *advice)
{
    const char *title = text_at(advice, "title");
    return page_text(page, "%c%s", g_ascii_toupper(*title), title + 1);
}

const char *tell_heading(Page *page, const json_t *advice, gsize index)
{
    return json_object_get(advice, "lines") != NULL
               ? page_text(page, "%zu. %s", index + 1, tell_title(page, advice))
               : page_text(page, "Beyond settings: %s", text_at(advice, "title"));
}

const char *tell_aim(Page *page, const json_t *aim)
{
    static const char *const names[][2] = {{"wait.mean", "the mean wait"},
                                           {"wait.p50", "the median wait"},
                                           {"wait.p90", "the p90 wait"},
                                           {"wait.p99", "the p99 wait"},
                                           {"wait.max", "the longest wait"},
                                           {"wait.user_mean", "the average user's wait"},
                                           {"turnaround.mean", "the mean turnaround"}};
    const char *name = text_at(aim, "metric");
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        name = g_str_equal(name, names[i][0]) ? names[i][1] : name;
    return *text_at(aim, "by") == '\0'
               ? name
               : page_text(page, "%s of %s", name,
                           page_group(page, text_at(aim, "by"), text_at(aim, "group")));
}

static const char *tell_share(Page *page, double change)
{
    return fabs(change) < 0.005 ? "0%" : page_text(page, "%+.0f%%", 100 * change);
}

const char *tell_gain(Page *page, const json_t *advice)
{
    const json_t *gain = json_object_get(advice, "gain");
    const char *metric = text_at(gain, "metric");
    return page_text(page, "%s falls from %s to %s (%s)", tell_aim(page, gain),
                     page_metric(page, metric, number_at(gain, "before")),
                     page_metric(page, metric, number_at(gain, "after")),
                     tell_share(page, number_at(gain, "delta") / number_at(gain, "before")));
}

const char *tell_turned_down(Page *page, const json_t *entry)
{
    double change = number_at(entry, "change");
    const char *base = *text_at(entry, "on_top_of") != '\0' ? " on top of other changes" : "";
    const char *figure = isnan(change) ? "" : page_text(page, " (%s%s)", tell_share(page, change), base);
    return page_text(page, "%s%s: %s.", tell_title(page, entry), figure, text_at(entry, "reason"));
}

const char *tell_bottleneck(Page *page, const json_t *bottleneck)
{
    const char *name = text_at(bottleneck, "name");
    const char *wait = page_duration(page, number_at(bottleneck, "wait"));
    const char *busy = page_share(page, number_at(bottleneck, "busy_share"));
    const char *share = page_share(page, number_at(bottleneck, "waiting_share"));
    const json_t *other = json_object_get(bottleneck, "other");
    const char *contrast = json_is_object(other)
                               ? page_text(page, " Jobs on the %s wait %s.", text_at(other, "name"),
                                           page_duration(page, number_at(other, "wait")))
                               : "";
    if (json_is_true(json_object_get(bottleneck, "is_full")))
        return page_text(
            page,
            "The bottleneck is the %s: their jobs wait %s on average, which is %s of all waiting, "
            "and meanwhile %s of them are in use.%s",
            name, wait, share, busy, contrast);
    return page_text(page,
                     "The bottleneck is access to the %s: their jobs wait %s on average, which is %s of all "
                     "waiting, although only %s of them are in use meanwhile.%s",
                     name, wait, share, busy, contrast);
}

static const json_t *first_of(const json_t *document, const char *list)
{
    return json_array_get(json_object_get(document, list), 0);
}

static const char *tell_advice(Page *page, const json_t *advice)
{
    const char *verdict = text_at(advice, "verdict");
    const char *price = g_str_equal(verdict, "trade-off") ? " It is a trade-off: others pay for it."
                        : g_str_equal(verdict, "worse")   ? " For the jobs as a whole it is worse."
                                                          : "";
    return page_text(page, "%s: %s.%s", tell_title(page, advice), tell_gain(page, advice), price);
}

/* What is shown to help comes before what only may. */
static const char *tell_next_best(Page *page, const json_t *document)
{
    const json_t *hardware = first_of(document, "hardware");
    const json_t *unproven = first_of(document, "turned_down");
    const char *shown = hardware != NULL ? page_text(page, " Beyond settings, %s: %s.",
                                                     text_at(hardware, "title"), tell_gain(page, hardware))
                                         : "";
    if (!json_is_true(json_object_get(unproven, "unproven")))
        return shown;
    return page_text(page, "%s It may %shelp to %s (%s), but that is not proven.", shown,
                     hardware != NULL ? "also " : "", text_at(unproven, "title"),
                     tell_share(page, number_at(unproven, "change")));
}

const char *tell_decision(Page *page, const json_t *document)
{
    if (first_of(document, "advice") != NULL)
        return tell_advice(page, first_of(document, "advice"));
    if (g_str_equal(text_at(document, "fit.verdict"), "poor"))
        return "No advice can be given, since the replay does not match the record.";
    if (json_is_true(json_object_get(json_object_get(document, "search"), "budget_hit")))
        return page_text(page, "Nothing found before the budget ran out.%s", tell_next_best(page, document));
    if (!json_is_object(json_object_get(document, "bottleneck")))
        return "Nothing found: there is no waiting worth a change.";
    return page_text(page, "Nothing found: no setting shows a clear gain without harm.%s",
                     tell_next_best(page, document));
}
