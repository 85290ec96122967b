#include "engine/planner/node-map.h"

#include <string.h>

/* Every processor has registers for two words. */
typedef Bitset Pair __attribute__((vector_size(2 * sizeof(Bitset)), aligned(sizeof(Bitset)), may_alias));

void node_map_init(NodeMap *map, guint node_count)
{
    *map = (NodeMap){.words = bitset_words(node_count), .kept = g_new(guint, bitset_words(node_count))};
}

void node_map_clear(NodeMap *map)
{
    g_free(map->begins);
    g_free(map->follows_end);
    g_free(map->rows);
    g_free(map->kept);
}

static Bitset *row_at(const NodeMap *map, guint index)
{
    return map->rows + (gsize)index * map->capacity;
}

static void make_room(NodeMap *map)
{
    if (map->count < map->capacity)
        return;
    map->capacity = 2 * map->count + 24;
    map->begins = g_renew(gint64, map->begins, map->capacity + 1);
    map->follows_end = g_renew(guint8, map->follows_end, map->capacity);
    map->rows = g_renew(Bitset, map->rows, (gsize)map->capacity * map->words);
    for (guint i = map->kept_count; i-- > 0;)
        memmove(row_at(map, i), map->rows + (gsize)i * map->count, map->count * sizeof(Bitset));
}

void node_map_reset(NodeMap *map, gint64 from, gint64 until)
{
    map->count = map->kept_count = 0;
    make_room(map);
    map->count = 1;
    map->begins[0] = from;
    map->begins[1] = until;
}

/* The two searches run side by side and without branches, which makes them as quick as one. */
Slices node_map_find(const NodeMap *map, gint64 from, gint64 until)
{
    Slices slices = {0};
    for (guint span = map->count; span > 0; span /= 2) {
        slices.first += -(guint)(map->begins[slices.first + span / 2 + 1] <= from) & (span - span / 2);
        slices.end += -(guint)(map->begins[slices.end + span / 2] <= until) & (span - span / 2);
    }
    return slices;
}

static inline Bitset reserved_in(const Bitset *row, Slices slices)
{
    Pair even = {0};
    Pair odd = {0};
    gsize slice = slices.first;
    for (; slice + 4 <= slices.end; slice += 4) {
        even |= *(const Pair *)(row + slice);
        odd |= *(const Pair *)(row + slice + 2);
    }
    Bitset reserved = (even | odd)[0] | (even | odd)[1];
    for (; slice < slices.end; slice++)
        reserved |= row[slice];
    return reserved;
}

void node_map_keep_free(const NodeMap *map, Slices slices, Bitset *nodes)
{
    for (guint i = 0; i < map->kept_count; i++)
        if (nodes[map->kept[i]] != 0)
            nodes[map->kept[i]] &= ~reserved_in(row_at(map, i), slices);
}

gint64 node_map_next_release(const NodeMap *map, Slices slices, const Bitset *nodes)
{
    guint end = MIN(slices.end + 1, map->count);
    for (guint next = slices.first + 1; next < end; next++) {
        const guint8 *found = memchr(map->follows_end + next, TRUE, end - next);
        if (found == NULL)
            break;
        next = (guint)(found - map->follows_end);
        Bitset released = 0;
        for (guint i = 0; i < map->kept_count; i++)
            released |= nodes[map->kept[i]] & row_at(map, i)[next - 1] & ~row_at(map, i)[next];
        if (released != 0)
            return map->begins[next];
    }
    return G_MAXINT64;
}

/* Makes a slice begin at a time that lies in the given one. Returns whether that took a new slice. */
static gboolean split(NodeMap *map, guint slice, gint64 time)
{
    if (time <= map->begins[slice] || time >= map->begins[slice + 1])
        return FALSE;
    make_room(map);
    gsize moved = map->count++ - slice;
    for (guint i = 0; i < map->kept_count; i++)
        memmove(row_at(map, i) + slice + 1, row_at(map, i) + slice, moved * sizeof(Bitset));
    memmove(map->follows_end + slice + 1, map->follows_end + slice, moved);
    memmove(map->begins + slice + 2, map->begins + slice + 1, moved * sizeof(gint64));
    map->follows_end[slice + 1] = FALSE;
    map->begins[slice + 1] = time;
    return TRUE;
}

static Bitset *keep_row(NodeMap *map, guint word)
{
    for (guint i = 0; i < map->kept_count; i++)
        if (map->kept[i] == word)
            return row_at(map, i);
    map->kept[map->kept_count] = word;
    return memset(row_at(map, map->kept_count++), 0, map->count * sizeof(Bitset));
}

gboolean node_map_reserve(NodeMap *map, const Bitset *nodes, gint64 from, gint64 until, gboolean only_if_free)
{
    Slices slices = node_map_find(map, from, until - 1);
    if (slices.first >= slices.end)
        return TRUE;
    for (guint i = 0; only_if_free && i < map->kept_count; i++)
        if (nodes[map->kept[i]] != 0 && (nodes[map->kept[i]] & reserved_in(row_at(map, i), slices)) != 0)
            return FALSE;
    split(map, slices.end - 1, until);
    guint added = (guint)split(map, slices.first, from);
    gsize end = slices.end + added;
    if (end < map->count)
        map->follows_end[end] = TRUE;
    for (guint word = 0; word < map->words; word++) {
        Bitset taken = nodes[word];
        Bitset *row = taken != 0 ? keep_row(map, word) : NULL;
        for (gsize slice = slices.first + added; taken != 0 && slice + 1 < end; slice += 2)
            *(Pair *)(row + slice) |= taken;
        if (taken != 0)
            row[end - 1] |= taken;
    }
    return TRUE;
}
