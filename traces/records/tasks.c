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

GPtrArray *expand_tasks(const char *id, gint64 most)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    const char *at = id + strspn(id, "0123456789");
    int stem = (int)(at - id);
    if (!g_str_has_prefix(at++, "_[") || stem > MOST_ARRAY_DIGITS)
        return NULL;
    do {
        gint64 first = 0;
        gint64 step = 1;
        if (!scan_after(&at, *at, &first))
            return NULL;
        gint64 last = first;
        if (!scan_after(&at, '-', &last) || !scan_after(&at, ':', &step) || last < first || step < 1 ||
            (last - first) / step >= most - ids->len)
            return NULL;
        for (gint64 i = 0; i <= (last - first) / step; i++)
            g_ptr_array_add(ids, g_strdup_printf("%.*s_%" G_GINT64_FORMAT, stem, id, first + i * step));
    } while (*at == ',');
    return scan_after(&at, '%', &(gint64){0}) && strcmp(at, "]") == 0 ? g_steal_pointer(&ids) : NULL;
}
