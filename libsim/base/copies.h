/* Copies of memory, which GLib 2.56 lacks. The caller frees each. */
#pragma once

#include <glib.h>
#include <string.h>

/* NULL if there is nothing to copy. */
static inline gpointer copy_of(gconstpointer data, gsize size)
{
    return data != NULL && size > 0 ? memcpy(g_malloc(size), data, size) : NULL;
}

#define copy_items(items, count) copy_of(items, (gsize)(count) * sizeof *(items))

/* Of a struct that is there. What it points to is not copied. */
#define copy_struct(pointer) memcpy(g_malloc(sizeof *(pointer)), pointer, sizeof *(pointer))

/* It has no clear function. NULL for NULL. */
static inline GArray *array_copy(GArray *array)
{
    if (array == NULL)
        return NULL;
    GArray *copy = g_array_sized_new(FALSE, FALSE, g_array_get_element_size(array), array->len);
    return g_array_append_vals(copy, array->data, array->len);
}

static inline GQueue list_copy(const GQueue *list)
{
    GQueue copy = G_QUEUE_INIT;
    for (const GList *link = list->head; link != NULL; link = link->next)
        g_queue_push_tail(&copy, link->data);
    return copy;
}
