#include "map.h"

#include <string.h>

enum {
    BLOCK_WORDS = 4
};

typedef guint64 Block
    __attribute__((vector_size(BLOCK_WORDS * sizeof(guint64)), aligned(sizeof(guint64)), may_alias));

struct Map {
    guint words;
    guint count, capacity;
    gint64 *begins; /* of each slice, and then the end of the last */
    guint64 *free;  /* a node set for each slice */
    guint64 *wanted;
};

Map *map_new(void)
{
    return g_new0(Map, 1);
}

void map_free(Map *map)
{
    g_free(map->begins);
    g_free(map->free);
    g_free(map->wanted);
    g_free(map);
}

static guint64 *free_in(const Map *map, guint slice)
{
    return map->free + (gsize)slice * map->words;
}

static void make_room(Map *map)
{
    if (map->count < map->capacity)
        return;
    map->capacity = 2 * map->capacity + 16;
    map->begins = g_renew(gint64, map->begins, map->capacity + 1);
    map->free = g_renew(guint64, map->free, (gsize)map->capacity * map->words + BLOCK_WORDS);
    map->wanted = g_renew(guint64, map->wanted, map->words);
}

void map_reset(Map *map, const guint64 *nodes, guint words, gint64 from, gint64 until)
{
    map->words = words;
    map->count = 0;
    make_room(map);
    map->count = 1;
    map->begins[0] = from;
    map->begins[1] = until;
    memcpy(map->free, nodes, words * sizeof *nodes);
}

guint map_count_slices(const Map *map)
{
    return map->count;
}

/* The first slice that ends after a time; past the last if there is none. */
static guint slice_at(const Map *map, gint64 time)
{
    guint low = 0;
    for (guint span = map->count; span > 0; span /= 2)
        if (map->begins[low + span / 2 + 1] <= time)
            low += span - span / 2;
    return low;
}

gint64 map_keep_free(const Map *map, guint64 *restrict nodes, gint64 from, gint64 until)
{
    /* A job's nodes usually lie in a small part of the set. */
    guint low = 0;
    guint high = map->words;
    while (low < high && nodes[low] == 0)
        low++;
    while (low < high && nodes[high - 1] == 0)
        high--;
    memcpy(map->wanted, nodes, map->words * sizeof *nodes);

    gint64 next_chance = G_MAXINT64;
    guint slice = slice_at(map, from);
    guint end = MIN(map->count, slice_at(map, until) + 1);
    for (; slice < end && slice + 1 < map->count && next_chance == G_MAXINT64; slice++) {
        const guint64 *restrict free = free_in(map, slice);
        guint64 freed = 0;
        for (gsize word = low; word < high; word++) {
            nodes[word] &= free[word];
            freed |= map->wanted[word] & ~nodes[word] & free[map->words + word];
        }
        next_chance = freed != 0 ? map->begins[slice + 1] : next_chance;
    }

    /* A block of words at a time stays in registers. */
    for (guint word = low; word < high && slice < end; word += BLOCK_WORDS) {
        Block all = ~(Block){0};
        for (guint later = slice; later < end; later++)
            all &= *(const Block *)(free_in(map, later) + word);
        for (guint i = 0; i < BLOCK_WORDS && word + i < high; i++)
            nodes[word + i] &= all[i];
    }
    return next_chance;
}

gboolean map_is_free(const Map *map, const guint64 *nodes, gint64 from, gint64 until)
{
    guint first = slice_at(map, from);
    guint end = MIN(map->count, slice_at(map, until - 1) + 1);
    for (guint word = 0; word < map->words; word++)
        for (guint slice = first; slice < end && nodes[word] != 0; slice++)
            if (nodes[word] & ~free_in(map, slice)[word])
                return FALSE;
    return TRUE;
}

/* Makes a slice begin at a time, and returns it. */
static guint split_at(Map *map, gint64 time)
{
    guint slice = slice_at(map, time);
    if (slice == map->count || time <= map->begins[slice])
        return slice;
    make_room(map);
    memmove(free_in(map, slice + 1), free_in(map, slice),
            (gsize)(map->count - slice) * map->words * sizeof(guint64));
    memmove(map->begins + slice + 2, map->begins + slice + 1, (map->count - slice) * sizeof(gint64));
    map->begins[slice + 1] = time;
    map->count++;
    return slice + 1;
}

void map_promise(Map *map, const guint64 *nodes, gint64 from, gint64 until)
{
    guint first = split_at(map, from);
    guint end = split_at(map, until);
    for (guint word = 0; word < map->words; word++)
        for (guint slice = first; slice < end && nodes[word] != 0; slice++)
            free_in(map, slice)[word] &= ~nodes[word];
}
