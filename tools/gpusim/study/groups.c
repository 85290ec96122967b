#include "study/groups.h"

#include "report/metrics.h"
#include "report/verdict.h"

enum {
    GROUPS_IN_TABLE = 8
};

static const json_t *groups_in(const json_t *scenario, const char *member, const char *key)
{
    return json_object_get(json_object_get(scenario, member), key);
}

/* A group may exist in some scenarios only. Its figures by name, and then by the scenario's number. */
static json_t *tabulate(Page *page, const json_t *scenarios, const char *key)
{
    json_t *cells = json_object();
    for (gsize i = 0; i < json_array_size(scenarios); i++) {
        const json_t *groups = groups_in(json_array_get(scenarios, i), "groups", key);
        const json_t *changes = groups_in(json_array_get(scenarios, i), "group_changes", key);
        json_auto_t *marks = json_object();
        for (gsize each = 0; each < json_array_size(changes); each++) {
            const json_t *change = json_array_get(changes, each);
            json_object_set_new(marks, text_at(change, "name"),
                                json_string(number_at(change, "dropped") > 0 ? "! "
                                            : has_verdict(change, "better")  ? "▼ "
                                            : has_verdict(change, "worse")   ? "▲ "
                                                                             : ""));
        }
        for (gsize each = 0; each < json_array_size(groups); each++) {
            const json_t *group = json_array_get(groups, each);
            const char *name = text_at(group, "name");
            if (json_object_get(cells, name) == NULL)
                json_object_set_new(cells, name, json_object());
            json_object_set_new(
                json_object_get(cells, name), page_text(page, "%zu", i),
                json_string(page_text(page, "%s%s", text_at(json_object_get(marks, name), ""),
                                      page_metric(page, "wait.mean", number_at(group, "wait.mean")))));
        }
    }
    return cells;
}

static void put_table(Page *page, const json_t *scenarios, const char *key, const json_t *cells,
                      const char *const *names, guint count)
{
    page_begin_table(page, 1 + count);
    page_cell(page, page_text(page, "Mean wait by %s", key));
    for (guint column = 0; column < count; column++)
        page_cell(page, group_title(names[column]));
    for (gsize i = 0; i < json_array_size(scenarios); i++) {
        page_cell(page, text_at(json_array_get(scenarios, i), "name"));
        for (guint column = 0; column < count; column++) {
            const char *cell = text_at(json_object_get(cells, names[column]), page_text(page, "%zu", i));
            page_cell(page, *cell != '\0' ? page_text(page, "%s", cell) : "-");
        }
    }
    page_end_table(page);
}

void put_study_groups(Page *page, const json_t *scenarios)
{
    json_t *keys = json_object_get(json_array_get(scenarios, 0), "groups");
    for (void *key = json_object_iter(keys); key != NULL; key = json_object_iter_next(keys, key)) {
        json_auto_t *cells = tabulate(page, scenarios, json_object_iter_key(key));
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (void *group = json_object_iter(cells); group != NULL;
             group = json_object_iter_next(cells, group))
            g_ptr_array_add(names, (gpointer)json_object_iter_key(group));
        for (guint first = 0; first < names->len; first += GROUPS_IN_TABLE)
            put_table(page, scenarios, json_object_iter_key(key), cells,
                      (const char *const *)names->pdata + first, MIN(GROUPS_IN_TABLE, names->len - first));
    }
    if (json_object_size(keys) > 0)
        page_paragraph(
            page,
            "▼ clearly waits less than in the baseline, ▲ clearly more, and ! has jobs that no longer run.");
}
