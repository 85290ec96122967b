#include "report/shares.h"

#include "report/goal-words.h"
#include "report/json.h"
#include "report/metrics.h"
#include "report/verdict.h"

#include <math.h>

enum {
    MOST_COLUMNS = 6
};

json_t *shares_json(const GpusimSchedule *schedule)
{
    g_autoptr(GpusimShares) shares = gpusim_shares_new(schedule);
    json_t *groups = json_array();
    for (guint i = 0; i < shares->shares->len; i++) {
        const GpusimShare *share = shares->shares->pdata[i];
        json_array_append_new(groups,
                              json_pack("{ss so so so}", "name", share->name, "configured",
                                        number_json(share->configured), "target", number_json(share->target),
                                        "delivered", number_json(share->delivered)));
    }
    return json_pack("{so ss ss sb so so}", "distance", number_json(shares->distance), "by", shares->key,
                     "resource", shares->resource, "in_force", shares->is_in_force, "contended_hours",
                     number_json(shares->contended_hours), "groups", groups);
}

static const json_t *groups_of(const json_t *scenario)
{
    return json_object_get(json_object_get(scenario, "shares"), "groups");
}

static gboolean is_wanted(const json_t *document)
{
    const json_t *scenarios = json_object_get(document, "scenarios");
    gboolean is_asked = FALSE;
    for (gsize place = 0; term_at(document, place) != NULL; place++)
        is_asked |= g_str_equal(text_at(term_at(document, place), "metric"), "shares.distance");
    gboolean is_contended = FALSE;
    for (gsize i = 0; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        is_asked |= json_is_true(json_object_get(json_object_get(scenario, "shares"), "in_force")) ||
                    json_object_get(json_object_get(scenario, "groups"), "account") != NULL;
        is_contended |= number_at(scenario, "shares.contended_hours") > 0;
    }
    return is_asked && is_contended;
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    const json_t *x = *(const json_t *const *)a;
    const json_t *y = *(const json_t *const *)b;
    double more = fmax(number_at(y, "target"), number_at(y, "delivered")) -
                  fmax(number_at(x, "target"), number_at(x, "delivered"));
    return (more > 0) - (more < 0);
}

/* Those of the baseline; of many, the largest. */
static GPtrArray *pick_columns(const json_t *groups)
{
    GPtrArray *picked = g_ptr_array_new();
    for (gsize i = 0; i < json_array_size(groups); i++)
        g_ptr_array_add(picked, json_array_get(groups, i));
    if (picked->len > MOST_COLUMNS) {
        g_ptr_array_sort(picked, compare_sizes);
        g_ptr_array_set_size(picked, MOST_COLUMNS);
    }
    return picked;
}

static void put_row(Page *page, const json_t *scenario, const GPtrArray *columns, gboolean is_baseline)
{
    page_cell(page, text_at(scenario, "name"));
    for (guint i = 0; i < columns->len; i++) {
        const json_t *group = find_named(groups_of(scenario), text_at(columns->pdata[i], "name"));
        page_cell(page, isnan(number_at(group, "target"))
                            ? "-"
                            : page_text(page, "%s (%s)", page_share(page, number_at(group, "delivered")),
                                        page_share(page, number_at(group, "target"))));
    }
    const json_t *change = change_in(scenario, "shares.distance");
    page_cell(page, page_metric(page, "shares.distance", number_at(scenario, "shares.distance")));
    page_cell(page, is_baseline ? "" : verdict_word(change));
}

void put_shares(Page *page, const json_t *document)
{
    if (!is_wanted(document))
        return;
    const json_t *scenarios = json_object_get(document, "scenarios");
    const json_t *baseline = json_array_get(scenarios, 0);
    g_autoptr(GPtrArray) columns = pick_columns(groups_of(baseline));
    page_begin_table(page, columns->len + 3);
    page_cell(page, "Delivered share (target)");
    for (guint i = 0; i < columns->len; i++)
        page_cell(page, group_title(text_at(columns->pdata[i], "name")));
    page_cell(page, "off target");
    page_cell(page, "verdict");
    page_cell(page, "(configured share)");
    for (guint i = 0; i < columns->len + 2; i++)
        page_cell(page, i < columns->len ? page_share(page, number_at(columns->pdata[i], "configured")) : "");
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        put_row(page, json_array_get(scenarios, i), columns, i == 0);
    page_end_table(page);
    const char *holder = text_at(baseline, "shares.by");
    gsize count = json_array_size(groups_of(baseline));
    page_paragraph(
        page,
        page_text(
            page,
            "Shares are of the %s-hours used while jobs waited and %ss competed. A target is the "
            "configured share, or all that the %s asked for if that is less; the rest goes to the others.%s",
            g_str_equal(text_at(baseline, "shares.resource"), "gpu") ? "GPU" : "CPU", holder, holder,
            count > columns->len
                ? page_text(page, " These are the largest of %zu, which --format json lists.", count)
                : ""));
}
