#include "traces/records/tasks.h"

#include "base/quantity.h"

#include <string.h>

enum {
    MOST_ARRAY_DIGITS = 20
};

/* Moves past a mark and the number after it, if the mark is there. FALSE if the number is not. */
static gboolean scan_after(const char **at, char mark, gint64 *number)
{
    if (**at != mark)
        return TRUE;
    ++*at;
    return scan_digits(at, number) > 0;
}

typedef struct {
    gint64 first, last, step;
} TaskRange;

/* Moves past the bracket or comma before a range such as 4-9:2, and past the range. */
static gboolean scan_range(const char **at, TaskRange *range)
{
    *range = (TaskRange){.step = 1};
    if (!scan_after(at, **at, &range->first))
        return FALSE;
    range->last = range->first;
    return scan_after(at, '-', &range->last) && scan_after(at, ':', &range->step) &&
           range->last >= range->first && range->step >= 1;
}

GPtrArray *expand_tasks(const char *id, gint64 most)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    const char *at = id + strspn(id, "0123456789");
    int stem = (int)(at - id);
    if (!g_str_has_prefix(at++, "_[") || stem > MOST_ARRAY_DIGITS)
        return NULL;
    do {
        TaskRange range;
        if (!scan_range(&at, &range) || (range.last - range.first) / range.step >= most - ids->len)
            return NULL;
        for (gint64 task = range.first; task <= range.last; task += range.step)
            g_ptr_array_add(ids, g_strdup_printf("%.*s_%" G_GINT64_FORMAT, stem, id, task));
    } while (*at == ',');
    return scan_after(&at, '%', &(gint64){0}) && strcmp(at, "]") == 0 ? g_steal_pointer(&ids) : NULL;
}

gboolean tasks_include(const char *id, gint64 task)
{
    const char *at = strchr(id, '[');
    for (TaskRange range; at != NULL && (*at == '[' || *at == ',') && scan_range(&at, &range);)
        if (task >= range.first && task <= range.last && (task - range.first) % range.step == 0)
            return TRUE;
    return FALSE;
}
