/* Copying structs that begin with their size, which is smaller in programs built for an older release.
 * New members go at the end, and past any padding there, which an older program counts and does not fill. */
#pragma once

#include <glib.h>
#include <string.h>

/* Copies the members that both structs have. `to` keeps its size; `from` may be NULL. */
static inline void sized_copy(gpointer to, gconstpointer from)
{
    if (from == NULL)
        return;
    gsize size = MIN(*(const gsize *)to, *(const gsize *)from);
    if (size > sizeof size)
        memcpy((gsize *)to + 1, (const gsize *)from + 1, size - sizeof size);
}
