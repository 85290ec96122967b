/* Advice for people to read, and as CSV. */
#include "report/advice-words.h"
#include "report/advice.h"
#include "report/describe.h"
#include "report/fit.h"
#include "report/headline.h"
#include "report/json.h"
#include "report/metrics.h"
#include "report/warnings.h"

#include <math.h>
#include <string.h>

enum {
    PAYERS_SHOWN = 4
};

/* Where there are several, each has the reason for it as a comment. */
static void put_lines(Page *page, const char *title, const json_t *advice, const char *home)
{
    const json_t *lines = json_object_get(advice, "lines");
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        if (strcmp(text_at(line, "in"), home) == 0)
            g_ptr_array_add(items, (gpointer)(json_array_size(lines) == 1
                                                  ? text_at(line, "as")
                                                  : page_text(page, "%s  # %s", text_at(line, "as"),
                                                              text_at(line, "reason"))));
    }
    page_list(page, title, (const char *const *)items->pdata, items->len);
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

/* An account, a size and a type of GPU may be the very same jobs. */
static gboolean is_listed(const GArray *payers, const json_t *group)
{
    for (guint i = 0; i < payers->len; i++) {
        const json_t *other = g_array_index(payers, Payer, i).group;
        if (number_at(other, "jobs") == number_at(group, "jobs") &&
            number_at(other, "delta") == number_at(group, "delta"))
            return TRUE;
    }
    return FALSE;
}

static void put_payers(Page *page, const json_t *advice)
{
    g_autoptr(GArray) payers = g_array_new(FALSE, FALSE, sizeof(Payer));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(advice, "group_changes"), key, value)
    {
        for (gsize i = 0; i < json_array_size(value) && json_array_size(value) > 1; i++)
            if (number_at(json_array_get(value, i), "delta") >= 1 &&
                !is_listed(payers, json_array_get(value, i)))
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
        if (is_longest ||
            (is_worse(value) && !g_regex_match_simple("^(turnaround|bounded|utilization)", key, 0, 0)))
            page_fact(page, "", "%s %s, %s", key, page_change(page, key, value), text_at(value, "verdict"));
    }
}

static void put_evidence(Page *page, const json_t *document, const json_t *advice)
{
    const json_t *gain = json_object_get(advice, "gain");
    const char *metric = text_at(gain, "metric");
    page_fact(page, "Verdict", "%s. %s", text_at(advice, "verdict"), text_at(advice, "reason"));
    page_fact(page, "Gain", "%s from %s", tell_aim(page, gain), describe_change(page, metric, gain));
    if (json_object_get(advice, "confirmation") != NULL)
        page_fact(page, "Confirmed", "on %s, from %s",
                  isnan(number_at(document, "search.split")) ? "fresh replicates" : "the later part",
                  describe_change(page, metric, json_object_get(advice, "confirmation")));
    if (number_at(advice, "comparison.users.compared") > 1)
        page_fact(page, "Users", "%s", page_users(page, advice));
    put_payers(page, advice);
    g_autoptr(GPtrArray) assumptions = texts_at(advice, "assumptions");
    for (guint i = 0; i < assumptions->len; i++)
        page_fact(page, i == 0 ? "Assumes" : "", "%s", (const char *)assumptions->pdata[i]);
    g_autofree char *quoted = g_shell_quote(text_at(advice, "try"));
    if (*text_at(advice, "policy") != '\0')
        page_fact(page, "Compare", "--policy %s,%s", text_at(document, "baseline.policy"),
                  text_at(advice, "policy"));
    else
        page_fact(page, "Compare", "--try %s", quoted);
}

void put_suggestion(Page *page, const json_t *document, const json_t *advice)
{
    put_lines(page, "Set in slurm.conf", advice, "slurm_conf");
    put_lines(page, "Run", advice, "commands");
    put_lines(page, "Route jobs, as a job_submit plug-in can", advice, "job_submit");
    put_evidence(page, document, advice);
}

static void put_each(Page *page, const json_t *document, const json_t *list)
{
    for (gsize i = 0; i < json_array_size(list); i++) {
        page_paragraph(page, tell_heading(page, json_array_get(list, i), i));
        put_suggestion(page, document, json_array_get(list, i));
    }
}

void put_turned_down(Page *page, const json_t *document)
{
    const json_t *list = json_object_get(document, "turned_down");
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        g_autofree char *quoted = g_shell_quote(text_at(entry, "try"));
        gboolean is_worth_a_look =
            json_is_true(json_object_get(entry, "unproven")) && *text_at(entry, "try") != '\0';
        g_ptr_array_add(items, (gpointer)page_text(page, "%s%s%s", tell_turned_down(page, entry),
                                                   is_worth_a_look ? " See it with --try " : "",
                                                   is_worth_a_look ? quoted : ""));
    }
    page_list(page, "Tried and not recommended", (const char *const *)items->pdata, items->len);
}

void put_diagnosis(Page *page, const json_t *document)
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
    g_autoptr(GPtrArray) findings = texts_at(document, "diagnosis");
    page_list(page, "Diagnosis", (const char *const *)findings->pdata, findings->len);
}

static void put_advice(Page *page, const json_t *document)
{
    const json_t *list = json_object_get(document, "advice");
    page_paragraph(page, text_at(document, "headline"));
    put_diagnosis(page, document);
    put_each(page, document, list);
    if (json_array_size(list) > 0 &&
        json_is_true(json_object_get(json_object_get(document, "search"), "budget_hit")))
        page_paragraph(page, "The budget ran out, so there may be better changes than these.");
    else if (json_array_size(list) > 1)
        page_paragraph(page, "These are alternatives, and none rejects or kills more jobs than today.");
    put_each(page, document, json_object_get(document, "hardware"));
    put_turned_down(page, document);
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
