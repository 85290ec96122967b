#include "model/fitted.h"

void line_list_init(LineList *list)
{
    *list = (LineList){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(list->lines, NULL);
    g_ptr_array_add(list->places, NULL);
}

void line_list_clear(LineList *list)
{
    g_ptr_array_unref(list->lines);
    g_ptr_array_unref(list->places);
}

void line_list_add(LineList *list, const char *line, const char *place)
{
    g_ptr_array_insert(list->lines, (gint)list->lines->len - 1, g_strdup(line));
    g_ptr_array_insert(list->places, (gint)list->places->len - 1, g_strdup(place));
}

void line_list_add_all(LineList *list, const LineList *more)
{
    for (guint i = 0; more->lines->pdata[i] != NULL; i++)
        line_list_add(list, more->lines->pdata[i], more->places->pdata[i]);
}

Fitted *fitted_new(const char *path)
{
    Fitted *fitted = g_new(Fitted, 1);
    fitted->path = g_strdup(path);
    line_list_init(&fitted->best);
    fitted->alternatives = g_array_new(FALSE, FALSE, sizeof(LineList));
    g_array_set_clear_func(fitted->alternatives, (GDestroyNotify)line_list_clear);
    return fitted;
}

Fitted *fitted_copy(const Fitted *fitted)
{
    Fitted *copy = fitted_new(fitted->path);
    line_list_add_all(&copy->best, &fitted->best);
    for (guint i = 0; i < fitted->alternatives->len; i++)
        line_list_add_all(fitted_add_alternative(copy), &g_array_index(fitted->alternatives, LineList, i));
    return copy;
}

void fitted_free(Fitted *fitted)
{
    if (fitted == NULL)
        return;
    g_array_unref(fitted->alternatives);
    line_list_clear(&fitted->best);
    g_free(fitted->path);
    g_free(fitted);
}

LineList *fitted_add_alternative(Fitted *fitted)
{
    LineList added;
    line_list_init(&added);
    g_array_append_val(fitted->alternatives, added);
    return &g_array_index(fitted->alternatives, LineList, fitted->alternatives->len - 1);
}

gboolean fitted_equal(const Fitted *a, const Fitted *b)
{
    if (a == NULL || b == NULL || a->best.lines->len != b->best.lines->len)
        return a == b;
    for (guint i = 0; i < a->best.lines->len; i++)
        if (g_strcmp0(a->best.lines->pdata[i], b->best.lines->pdata[i]) != 0)
            return FALSE;
    return TRUE;
}
