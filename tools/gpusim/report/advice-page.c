/* Advice for people to read, and as CSV. */
#include "report/advice.h"
#include "report/describe.h"
#include "report/fit.h"
#include "report/json.h"
#include "report/metrics.h"
#include "report/warnings.h"

#include <math.h>
#include <string.h>

enum {
    PAYERS_SHOWN = 4
};

static void put_lines(Page *page, const char *title, const json_t *object, const char *member)
{
    g_autoptr(GPtrArray) lines = texts_at(object, member);
    page_list(page, title, (const char *const *)lines->pdata, lines->len);
}

static const char *describe_change(Page *page, const char *metric, const json_t *change)
{
    return page_text(page, "%s to %s: %s, 95%% interval %s",
                     page_metric(page, metric, number_at(change, "before")),
                     page_metric(page, metric, number_at(change, "after")), page_change(page, metric, change),
                     page_interval(page, metric, change));
}

static gboolean is_worse(const json_t *change)
{
    return strcmp(text_at(change, "verdict"), "worse") == 0;
}

typedef struct {
    const char *key;
    const json_t *group;
} Payer;

/* Clear losses first, then by the waiting that is added in all. */
static int compare_payers(gconstpointer a, gconstpointer b)
{
    const json_t *x = ((const Payer *)a)->group;
    const json_t *y = ((const Payer *)b)->group;
    double gap = number_at(y, "delta") * number_at(y, "jobs") - number_at(x, "delta") * number_at(x, "jobs");
    return is_worse(x) != is_worse(y) ? is_worse(y) - is_worse(x) : (gap > 0) - (gap < 0);
}

static void put_payers(Page *page, const json_t *advice)
{
    g_autoptr(GArray) payers = g_array_new(FALSE, FALSE, sizeof(Payer));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(advice, "group_changes"), key, value)
    {
        for (gsize i = 0; i < json_array_size(value) && json_array_size(value) > 1; i++)
            if (number_at(json_array_get(value, i), "delta") >= 1)
                g_array_append_vals(payers, &(Payer){key, json_array_get(value, i)}, 1);
    }
    g_array_sort(payers, compare_payers);
    page_fact(page, "Who pays", "%s wait longer and %s less%s",
              page_counted(page, number_at(advice, "comparison.jobs.later"), "job"),
              page_count(page, number_at(advice, "comparison.jobs.sooner")),
              payers->len == 0 ? "; no group's mean wait grows" : "");
    for (guint i = 0; i < MIN(payers->len, PAYERS_SHOWN); i++) {
        const Payer *payer = &g_array_index(payers, Payer, i);
        page_fact(page, "", "%s (%s): mean wait %s, %s",
                  page_group(page, payer->key, text_at(payer->group, "name")),
                  page_counted(page, number_at(payer->group, "jobs"), "job"),
                  page_change(page, "wait.mean", payer->group), text_at(payer->group, "verdict"));
    }
    json_object_foreach(json_object_get(advice, "change"), key, value)
    {
        gboolean is_longest = strcmp(key, "wait.max") == 0 && number_at(value, "delta") >= 1;
        if (is_longest || (is_worse(value) && !g_regex_match_simple("^(turnaround|bounded)", key, 0, 0)))
            page_fact(page, "", "%s %s, %s", key, page_change(page, key, value), text_at(value, "verdict"));
    }
}

static void put_suggestion(Page *page, const json_t *document, gsize index)
{
    const json_t *advice = json_array_get(json_object_get(document, "advice"), index);
    const json_t *gain = json_object_get(advice, "gain");
    const char *metric = text_at(gain, "metric");
    const char *title = text_at(advice, "title");
    page_paragraph(page, page_text(page, "%zu. %c%s", index + 1, g_ascii_toupper(*title), title + 1));
    put_lines(page, "Set in slurm.conf", advice, "slurm_conf");
    put_lines(page, "Run", advice, "commands");
    put_lines(page, "Route jobs, as a job_submit plug-in can", advice, "job_submit");
    page_fact(page, "Verdict", "%s. %s", text_at(advice, "verdict"), text_at(advice, "reason"));
    page_fact(page, "Gain", "%s%s%s from %s", metric, *text_at(gain, "by") != '\0' ? " of " : "",
              *text_at(gain, "by") != '\0' ? page_group(page, text_at(gain, "by"), text_at(gain, "group"))
                                           : "",
              describe_change(page, metric, gain));
    page_fact(page, "Confirmed", "on %s, from %s",
              isnan(number_at(document, "search.split")) ? "fresh replicates" : "the later part",
              describe_change(page, metric, json_object_get(advice, "confirmation")));
    put_payers(page, advice);
    g_autofree char *quoted = g_shell_quote(text_at(advice, "try"));
    if (*text_at(advice, "policy") != '\0')
        page_fact(page, "Compare", "--policy %s,%s", text_at(document, "baseline.policy"),
                  text_at(advice, "policy"));
    else
        page_fact(page, "Compare", "--try %s", quoted);
}

static void put_diagnosis(Page *page, const json_t *document)
{
    const json_t *today = json_object_get(document, "baseline");
    if (number_at(today, "jobs.rejected_but_ran") > 0)
        page_alert(page,
                   page_text(page,
                             "The configuration does not match the trace: it rejects %s that really ran.",
                             page_counted(page, number_at(today, "jobs.rejected_but_ran"), "job")));
    put_poor_fit(page, json_object_get(document, "fit"));
    page_fact(page, "Today", "%s under the policy %s%s: mean wait %s, p90 %s",
              page_counted(page, number_at(today, "jobs.read"), "job"), text_at(today, "policy"),
              json_is_true(json_object_get(json_object_get(today, "cluster"), "inferred"))
                  ? ", on a cluster inferred from the trace"
                  : "",
              page_metric(page, "wait.mean", number_at(today, "wait.mean")),
              page_metric(page, "wait.p90", number_at(today, "wait.p90")));
    put_fit(page, json_object_get(document, "fit"));
    double tried = number_at(document, "search.tried");
    if (tried > 0)
        page_fact(page, "Tried", "%s, on %s", page_counted(page, tried, "change"),
                  isnan(number_at(document, "search.split")) ? "the whole trace, which is too short to split"
                                                             : "the earlier part of the trace");
    put_lines(page, "Diagnosis", document, "diagnosis");
}

static void put_advice(Page *page, const json_t *document)
{
    gsize count = json_array_size(json_object_get(document, "advice"));
    gboolean was_cut_short = json_is_true(json_object_get(json_object_get(document, "search"), "budget_hit"));
    put_diagnosis(page, document);
    if (count == 0 && strcmp(text_at(document, "fit.verdict"), "poor") != 0)
        page_paragraph(page, was_cut_short ? "Nothing found before the budget ran out."
                                           : "Nothing found: no change showed a clear gain without harm.");
    for (gsize i = 0; i < count; i++)
        put_suggestion(page, document, i);
    if (count > 0)
        page_paragraph(page, was_cut_short
                                 ? "The budget ran out, so there may be better changes than these."
                                 : "These are alternatives, and none rejects or kills more jobs than today.");
    g_autoptr(GPtrArray) notes = texts_at(document, "notes");
    page_list(page, "Not recommended", (const char *const *)notes->pdata, notes->len);
}

static void print_rows(const json_t *list)
{
    json_auto_t *rows = json_array();
    for (gsize i = 0; i < json_array_size(list); i++) {
        const json_t *advice = json_array_get(list, i);
        json_t *row = json_pack("{sI ss ss ss}", "rank", (json_int_t)i + 1, "title", text_at(advice, "title"),
                                "policy", text_at(advice, "policy"), "try", text_at(advice, "try"));
        json_object_update(row, json_object_get(advice, "gain"));
        json_array_append_new(rows, row);
    }
    if (json_array_size(rows) == 0)
        printf("rank,title,policy,try,metric,by,group,before,after,delta,low,high,verdict\n");
    print_json_as_csv(rows);
}

void print_advice(const json_t *document, Format format)
{
    g_autoptr(GPtrArray) warnings = texts_at(document, "warnings");
    say_gravest(document, format);
    if (format == FORMAT_JSON) {
        print_json(document);
    } else if (format == FORMAT_CSV) {
        warn_of_poor_fit(json_object_get(document, "fit"));
        print_rows(json_object_get(document, "advice"));
    } else {
        g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
        put_advice(page, document);
        if (format == FORMAT_MARKDOWN)
            page_list(page, "Warnings", (const char *const *)warnings->pdata, warnings->len);
        page_print(page);
    }
}
