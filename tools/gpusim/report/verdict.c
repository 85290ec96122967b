#include "report/verdict.h"

#include "report/metrics.h"

gboolean is_identical(const json_t *scenario)
{
    return json_is_true(json_object_get(json_object_get(scenario, "comparison"), "identical"));
}

gboolean has_verdict(const json_t *object, const char *verdict)
{
    return g_str_equal(text_at(object, "verdict"), verdict);
}

const char *verdict_word(const json_t *object)
{
    return has_verdict(object, "unclear") && (is_identical(object) || number_at(object, "delta") == 0)
               ? "no change"
               : text_at(object, "verdict");
}

double count_harmed(const json_t *scenario)
{
    const char *kind = NULL;
    json_t *jobs = NULL;
    double count = 0;
    json_object_foreach(json_object_get(json_object_get(scenario, "comparison"), "newly"), kind, jobs)
        count += json_number_value(jobs);
    return count;
}

static double turnaround_delta(const json_t *scenario)
{
    return number_at(change_in(scenario, "turnaround.mean"), "delta");
}

const json_t *find_best(const json_t *scenarios)
{
    const json_t *best = NULL;
    for (gsize i = 1; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        if (has_verdict(scenario, "better") &&
            (best == NULL || turnaround_delta(scenario) < turnaround_delta(best)))
            best = scenario;
    }
    return best;
}

const char *count_verdicts(Page *page, const json_t *scenarios)
{
    static const char *const words[] = {"better",  "worse",     "trade-off",
                                        "unclear", "no change", "cannot-tell"};
    const char *earlier = "";
    const char *last = "";
    for (gsize word = 0; word < G_N_ELEMENTS(words); word++) {
        guint count = 0;
        for (gsize i = 1; i < json_array_size(scenarios); i++)
            count += g_str_equal(verdict_word(json_array_get(scenarios, i)), words[word]);
        if (count == 0)
            continue;
        earlier = page_text(page, "%s%s%s", earlier, *earlier != '\0' ? ", " : "", last);
        last = page_text(page, "%u %s", count, words[word]);
    }
    return *earlier != '\0' ? page_text(page, "%s and %s", earlier, last) : last;
}
