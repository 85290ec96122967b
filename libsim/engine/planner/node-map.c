#include "engine/planner/node-map.h"

#include <string.h>

void node_map_clear(NodeMap *map)
{
    g_free(map->begins);
    g_free(map->free);
}

static Bitset *free_in(const NodeMap *map, guint slice)
{
    return map->free + (gsize)slice * map->words;
}

static void make_room(NodeMap *map)
{
    if (map->count < map->capacity)
        return;
    map->capacity = 2 * map->capacity + 16;
    map->begins = g_renew(gint64, map->begins, map->capacity + 1);
    map->free = g_renew(Bitset, map->free, (gsize)map->capacity * map->words);
}

void node_map_reset(NodeMap *map, const Bitset *nodes, guint words, gint64 from, gint64 until)
{
    map->words = words;
    map->count = 0;
    make_room(map);
    map->count = 1;
    map->begins[0] = from;
    map->begins[1] = until;
    memcpy(map->free, nodes, words * sizeof *nodes);
}

gint64 node_map_next_release(const NodeMap *map, Slices slices, const Bitset *nodes)
{
    for (guint slice = slices.first; slice < slices.end && slice + 1 < map->count; slice++) {
        const Bitset *free = free_in(map, slice);
        for (gsize word = 0; word < map->words; word++)
            if ((nodes[word] & ~free[word] & free[map->words + word]) != 0)
                return map->begins[slice + 1];
    }
    return G_MAXINT64;
}

/* Makes a slice begin at a time that lies in the given one. Returns whether that took a new slice. */
static gboolean split(NodeMap *map, guint slice, gint64 time)
{
    if (time <= map->begins[slice] || time >= map->begins[slice + 1])
        return FALSE;
    make_room(map);
    memmove(free_in(map, slice + 1), free_in(map, slice),
            (gsize)(map->count - slice) * map->words * sizeof(Bitset));
    memmove(map->begins + slice + 2, map->begins + slice + 1, (map->count - slice) * sizeof(gint64));
    map->begins[slice + 1] = time;
    map->count++;
    return TRUE;
}

gboolean node_map_reserve(NodeMap *map, const Bitset *nodes, gint64 from, gint64 until, gboolean only_if_free)
{
    Slices slices = {0};
    node_map_advance(map, &slices, from, until - 1);
    if (slices.first >= slices.end)
        return TRUE;
    for (guint word = 0; only_if_free && word < map->words; word++)
        if (node_map_keep_free(map, slices, word, nodes[word]) != nodes[word])
            return FALSE;
    split(map, slices.end - 1, until);
    guint added = (guint)split(map, slices.first, from);
    for (guint word = 0; word < map->words; word++)
        for (guint slice = slices.first + added; nodes[word] != 0 && slice < slices.end + added; slice++)
            free_in(map, slice)[word] &= ~nodes[word];
    return TRUE;
}
