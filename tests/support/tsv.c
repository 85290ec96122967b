#include "tests/support/tsv.h"

#include <string.h>

const GPtrArray *tsv_rows(const char *path)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) lines = g_strsplit(file_text(path), "\n", -1);
    for (guint i = 1; i < g_strv_length(lines); i++)
        if (*lines[i] != '\0')
            g_ptr_array_add(rows, g_strsplit(lines[i], "\t", -1));
    cr_assert_gt(rows->len, 0, "%s has no rows", path);
    return keep(rows, (GDestroyNotify)g_ptr_array_unref);
}

void assert_cell(const char *cell, double number, const char *what)
{
    cr_assert(strcmp(cell, "-") == 0 || g_ascii_strtod(cell, NULL) == number, "%s: expected %s, got %.0f",
              what, cell, number);
}
