/* A copy-on-write array, which takes constant time to copy however long it is. Copies share the pages that
 * neither has written to since, and may be used on different threads. */
#pragma once

#include <glib.h>

typedef struct CowPage CowPage;

/* With only `item_size` set, it is ready for use. It has no end, and an item that was never written is
 * zeroed. */
typedef struct {
    gsize item_size;
    CowPage *root;
    guint height; /* of the root above the pages that hold items */
} CowArray;

CowArray cow_array_copy(const CowArray *array);
void cow_array_clear(CowArray *array);

void cow_array_read(const CowArray *array, gsize first, gsize count, gpointer items);
void cow_array_write(CowArray *array, gsize first, gsize count, gconstpointer items);
