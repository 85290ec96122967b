#include "engine/planner/node-map.h"

#include <string.h>

/* Every processor has registers for two words, and enough of them to hold a block. */
typedef guint64 Pair __attribute__((vector_size(2 * sizeof(guint64)), aligned(sizeof(guint64)), may_alias));

enum {
    BLOCK_PAIRS = 8,
    BLOCK_WORDS = 2 * BLOCK_PAIRS
};

struct NodeMap {
    guint words;
    guint count, capacity;
    gint64 *begins; /* of each slice, and then the end of the last */
    guint64 *free;  /* a node set for each slice */
};

NodeMap *node_map_new(void)
{
    return g_new0(NodeMap, 1);
}

void node_map_free(NodeMap *map)
{
    g_free(map->begins);
    g_free(map->free);
    g_free(map);
}

static guint64 *free_in(const NodeMap *map, guint slice)
{
    return map->free + (gsize)slice * map->words;
}

static void make_room(NodeMap *map)
{
    if (map->count < map->capacity)
        return;
    map->capacity = 2 * map->capacity + 16;
    map->begins = g_renew(gint64, map->begins, map->capacity + 1);
    map->free = g_renew(guint64, map->free, (gsize)map->capacity * map->words + BLOCK_WORDS);
}

void node_map_reset(NodeMap *map, const guint64 *nodes, guint words, gint64 from, gint64 until)
{
    map->words = words;
    map->count = 0;
    make_room(map);
    map->count = 1;
    map->begins[0] = from;
    map->begins[1] = until;
    memcpy(map->free, nodes, words * sizeof *nodes);
}

guint node_map_count_slices(const NodeMap *map)
{
    return map->count;
}

/* The first slices that end after two times; past the last if there is none. */
typedef struct {
    guint first, last;
} Slices;

/* The two searches run side by side and without branches, which makes them as quick as one. */
static Slices slices_at(const NodeMap *map, gint64 from, gint64 to)
{
    Slices slices = {0};
    for (guint span = map->count; span > 0; span /= 2) {
        slices.first += -(guint)(map->begins[slices.first + span / 2 + 1] <= from) & (span - span / 2);
        slices.last += -(guint)(map->begins[slices.last + span / 2 + 1] <= to) & (span - span / 2);
    }
    return slices;
}

/* Keeps in words [low, high) of `nodes` those that are free in all the slices [first, end). */
static void keep_free_in(const NodeMap *map, guint64 *nodes, guint low, guint high, guint first, guint end)
{
    for (guint word = low; word < high; word += BLOCK_WORDS) {
        Pair all[BLOCK_PAIRS];
        for (guint i = 0; i < BLOCK_PAIRS; i++)
            all[i] = ~(Pair){0};
        for (guint slice = first; slice < end; slice++)
            for (guint i = 0; i < BLOCK_PAIRS; i++)
                all[i] &= ((const Pair *)(free_in(map, slice) + word))[i];
        guint64 words[BLOCK_WORDS];
        memcpy(words, all, sizeof words);
        for (guint i = 0; i < MIN(BLOCK_WORDS, high - word); i++)
            nodes[word + i] &= words[i];
    }
}

gint64 node_map_keep_free(const NodeMap *map, guint64 *restrict nodes, gint64 from, gint64 until)
{
    /* A job's nodes usually lie in a small part of the set. */
    guint low = 0;
    guint high = map->words;
    while (low < high && nodes[low] == 0)
        low++;
    while (low < high && nodes[high - 1] == 0)
        high--;

    /* A node that comes free at the end of a slice was not free in it, and so is dropped. */
    gint64 next_chance = G_MAXINT64;
    Slices slices = slices_at(map, from, until);
    guint end = MIN(map->count, slices.last + 1);
    for (guint slice = slices.first; slice < end && slice + 1 < map->count && next_chance == G_MAXINT64;
         slice++) {
        const guint64 *restrict free = free_in(map, slice);
        guint64 freed = 0;
        for (gsize word = low; word < high; word++)
            freed |= nodes[word] & ~free[word] & free[map->words + word];
        next_chance = freed != 0 ? map->begins[slice + 1] : next_chance;
    }
    keep_free_in(map, nodes, low, high, slices.first, end);
    return next_chance;
}

static gboolean is_free(const NodeMap *map, const guint64 *nodes, Slices slices, gint64 until)
{
    guint end = MIN(map->count, slices.last + (map->begins[slices.last] < until));
    guint64 taken = 0;
    for (guint word = 0; word < map->words; word++)
        for (guint slice = slices.first; nodes[word] != 0 && slice < end; slice++)
            taken |= nodes[word] & ~free_in(map, slice)[word];
    return taken == 0;
}

/* Makes a slice begin at a time that lies in the given one. Returns whether that took a new slice. */
static gboolean split(NodeMap *map, guint slice, gint64 time)
{
    if (slice == map->count || time <= map->begins[slice])
        return FALSE;
    make_room(map);
    memmove(free_in(map, slice + 1), free_in(map, slice),
            (gsize)(map->count - slice) * map->words * sizeof(guint64));
    memmove(map->begins + slice + 2, map->begins + slice + 1, (map->count - slice) * sizeof(gint64));
    map->begins[slice + 1] = time;
    map->count++;
    return TRUE;
}

gboolean node_map_reserve(NodeMap *map, const guint64 *nodes, gint64 from, gint64 until,
                          gboolean only_if_free)
{
    Slices slices = slices_at(map, from, until);
    if (only_if_free && !is_free(map, nodes, slices, until))
        return FALSE;
    guint end = slices.last + (guint)split(map, slices.last, until);
    guint added = (guint)split(map, slices.first, from);
    for (guint word = 0; word < map->words; word++)
        for (guint slice = slices.first + added; nodes[word] != 0 && slice < end + added; slice++)
            free_in(map, slice)[word] &= ~nodes[word];
    return TRUE;
}
