/* Records of one size that are recycled, so that the steady state allocates nothing. */
#pragma once

#include <glib.h>

/* Zeroed, it is ready for use. */
typedef struct {
    gpointer spare; /* a list, linked through the records' first word */
    GSList *all;
} Pool;

/* The record's content is undefined. */
static inline gpointer pool_take(Pool *pool, gsize size)
{
    gpointer record = pool->spare;
    if (record != NULL) {
        pool->spare = *(gpointer *)record;
        return record;
    }
    pool->all = g_slist_prepend(pool->all, g_malloc(size));
    return pool->all->data;
}

static inline void pool_return(Pool *pool, gpointer record)
{
    *(gpointer *)record = pool->spare;
    pool->spare = record;
}

/* Makes so many records at one go, which is quicker than one by one. */
static inline void pool_stock(Pool *pool, gsize size, gsize count)
{
    char *block = g_malloc_n(count, size);
    pool->all = g_slist_prepend(pool->all, block);
    while (count-- > 0)
        pool_return(pool, block + count * size);
}

/* Frees every record, returned or not. */
static inline void pool_clear(Pool *pool)
{
    g_slist_free_full(pool->all, g_free);
}
