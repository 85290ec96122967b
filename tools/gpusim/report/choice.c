/* From the options to a goal, and from a choice to JSON. */
#include "report/choice.h"

#include "console/anonymize.h"
#include "report/goal-words.h"
#include "report/json.h"
#include "report/metrics.h"

#include <stdlib.h>

enum {
    MOST_RANGES = 12
};

static json_t *shown_json(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *shown = anonymized(valid);
    return json_string(shown);
}

json_t *goal_json(const GoalOptions *given)
{
    if (given->rules == NULL && given->minimize == NULL)
        return NULL;
    json_t *rules = json_array();
    for (char **rule = given->rules; rule != NULL && *rule != NULL; rule++)
        json_array_append_new(rules, shown_json(*rule));
    return json_pack("{so so}", "require", rules, "minimize",
                     given->minimize != NULL ? shown_json(given->minimize) : json_null());
}

GpusimGoal *goal_load(const json_t *goal, const json_t *entries, GError **error)
{
    g_autoptr(GPtrArray) rules = texts_at(goal, "require");
    g_ptr_array_add(rules, NULL);
    return gpusim_goal_new((const char *const *)rules->pdata,
                           json_string_value(json_object_get(goal, "minimize")), has_costs(entries), error);
}

json_t *scorecard_json(const GpusimGoal *goal, const Scenario *scenario)
{
    g_autofree char *text = gpusim_goal_score(goal, scenario->replicates, scenario->comparison);
    return json_loads(text, 0, NULL);
}

GpusimChoice *choose_among(const GpusimGoal *goal, const json_t *entries, const json_t *scorecards,
                           gboolean may_bisect, GError **error)
{
    gsize count = json_array_size(entries);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free);
    g_autofree GpusimCandidate *candidates = g_new(GpusimCandidate, count + 1);
    g_autofree const GpusimCandidate **list = g_new0(const GpusimCandidate *, count + 1);
    for (gsize i = 0; i < count; i++) {
        const json_t *entry = json_array_get(entries, i);
        g_ptr_array_add(texts, json_dumps(json_array_get(scorecards, i), JSON_PRESERVE_ORDER | JSON_COMPACT));
        candidates[i] = (GpusimCandidate){
            .size = sizeof(GpusimCandidate),
            .scorecard = texts->pdata[i],
            .cost = cost_of(entry),
            .series = may_bisect ? (gsize)json_integer_value(json_object_get(entry, "series")) : 0};
        list[i] = &candidates[i];
    }
    return gpusim_choose(goal, list, error);
}

gboolean is_replayed(const GpusimChoice *choice, gsize index)
{
    return ((const GpusimStanding *)choice->standings->pdata[index])->readings != NULL;
}

static json_t *term_json(const GpusimTerm *term)
{
    json_t *object = json_pack("{ss ss ss ss}", "text", term->text, "metric", term->metric, "by", term->key,
                               "group", term->group);
    if (*term->sign != '\0') {
        json_object_set_new(object, "sign", json_string(term->sign));
        json_object_set_new(object, "bound", number_json(term->bound));
    }
    return object;
}

static json_t *reading_json(const GpusimReading *reading, gboolean is_rule)
{
    json_t *object =
        json_pack("{ss so so so so so ss}", "group", reading->group, "value", number_json(reading->value),
                  "least", number_json(reading->least), "most", number_json(reading->most), "low",
                  number_json(reading->low), "high", number_json(reading->high), "verdict", reading->verdict);
    if (is_rule) {
        json_object_set_new(object, "shut_out", json_integer(reading->shut_out));
        json_object_set_new(object, "holds", json_boolean(reading->holds));
    }
    return object;
}

static json_t *standing_json(const GpusimStanding *standing)
{
    json_t *rules = json_array();
    for (guint i = 1; i < standing->readings->len; i++)
        json_array_append_new(rules, reading_json(standing->readings->pdata[i], TRUE));
    json_t *object = json_pack("{ss sb si si so so}", "status", standing->status, "holds", standing->holds,
                               "replays", (int)standing->replays, "held", (int)standing->held, "minimize",
                               reading_json(standing->readings->pdata[0], FALSE), "require", rules);
    if (standing->loss != NULL)
        json_object_set_new(
            object, "loss",
            json_pack("{ss so}", "metric", standing->loss, "newly", number_json(standing->newly_lost)));
    return object;
}

/* `standing` may be NULL. */
static json_t *name_json(const GpusimStanding *standing, const json_t *entries)
{
    return standing != NULL ? json_string(text_at(json_array_get(entries, standing->index), "name"))
                            : json_null();
}

/* Points of a series that follow each other are named as one range. */
static const char *tell_search(Page *page, const GpusimChoice *choice, const json_t *entries)
{
    g_autoptr(GString) ranges = g_string_new(NULL);
    g_autofree gboolean *is_named = g_new0(gboolean, choice->standings->len);
    guint skipped = 0;
    for (guint first = 0, count = 0; first < choice->standings->len; first++) {
        if (is_named[first] || is_replayed(choice, first))
            continue;
        guint last = first;
        double series = number_at(json_array_get(entries, first), "series");
        for (guint i = first; i < choice->standings->len; i++) {
            if (json_number_value(json_object_get(json_array_get(entries, i), "series")) != series)
                continue;
            if (is_replayed(choice, i))
                break;
            is_named[last = i] = TRUE;
            skipped++;
        }
        if (count++ == MOST_RANGES)
            g_string_append(ranges, ", and more that --format json lists");
        if (count <= MOST_RANGES)
            g_string_append_printf(ranges, "%s%s%s%s", count > 1 ? ", " : "",
                                   text_at(json_array_get(entries, first), "name"),
                                   last > first ? " to " : "",
                                   last > first ? text_at(json_array_get(entries, last), "name") : "");
    }
    return skipped == 0
               ? ""
               : page_text(page,
                           "Bisection replayed %u of %u scenarios, and takes the rest to follow their trend. "
                           "Not replayed: %s.",
                           choice->standings->len - 1 - skipped, choice->standings->len - 1, ranges->str);
}

static json_t *outcome_json(const GpusimChoice *choice, const json_t *entries)
{
    json_t *rules = json_array();
    json_t *passed_over = json_array();
    json_t *skipped = json_array();
    for (guint i = 1; i < choice->terms->len; i++)
        json_array_append_new(rules, term_json(choice->terms->pdata[i]));
    for (guint i = 0; i < choice->passed_over->len; i++)
        json_array_append_new(passed_over, name_json(choice->passed_over->pdata[i], entries));
    for (guint i = 0; i < choice->standings->len; i++)
        if (!is_replayed(choice, i))
            json_array_append_new(skipped, name_json(choice->standings->pdata[i], entries));
    return json_pack("{ss so so so so si so so so so}", "answer", "", "minimize",
                     term_json(choice->terms->pdata[0]), "require", rules, "confidence",
                     choice->chosen != NULL ? json_string(choice->confidence) : json_null(), "runner_up",
                     name_json(choice->runner_up, entries), "wins", (int)choice->wins, "safe",
                     name_json(choice->safe, entries), "nearest_miss",
                     name_json(choice->nearest_miss, entries), "passed_over", passed_over, "not_replayed",
                     skipped);
}

void add_choice_json(json_t *document, const GpusimChoice *choice, const json_t *entries)
{
    json_object_set_new(document, "choice",
                        choice != NULL ? name_json(choice->chosen, entries) : json_null());
    json_object_set_new(document, "goal", choice != NULL ? outcome_json(choice, entries) : json_null());
    if (choice == NULL)
        return;
    for (guint i = 0, replayed = 0; i < choice->standings->len; i++)
        if (is_replayed(choice, i))
            json_object_set_new(json_array_get(json_object_get(document, "scenarios"), replayed++), "goal",
                                standing_json(choice->standings->pdata[i]));
    g_autoptr(Page) words = page_new(FALSE);
    json_object_set_new(json_object_get(document, "goal"), "search",
                        json_string(tell_search(words, choice, entries)));
    json_object_set_new(json_object_get(document, "goal"), "answer",
                        json_string(tell_choice(words, document)));
}
