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
    map->begins = g_renew(Boundary, map->begins, map->capacity + 1);
    map->rows = g_renew(Bitset, map->rows, (gsize)map->capacity * map->words);
    for (guint i = map->kept_count; i-- > 0;)
        memmove(row_at(map, i), map->rows + (gsize)i * map->count, map->count * sizeof(Bitset));
}

void node_map_reset(NodeMap *map, gint64 from, gint64 until)
{
    map->count = map->kept_count = 0;
    make_room(map);
    map->count = 1;
    map->begins[0] = (Boundary){.time = from};
    map->begins[1] = (Boundary){.time = until};
}

/* The two searches run side by side and without branches, which makes them as quick as one. */
Slices node_map_find(const NodeMap *map, gint64 from, gint64 until)
{
    Slices slices = {0};
    for (guint span = map->count; span > 0; span /= 2) {
        slices.first += -(guint)(map->begins[slices.first + span / 2 + 1].time <= from) & (span - span / 2);
        slices.end += -(guint)(map->begins[slices.end + span / 2].time <= until) & (span - span / 2);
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

void node_map_keep_free(const NodeMap *map, Slices slices, Bitset *nodes, guint first, guint end)
{
    for (guint i = 0; i < map->kept_count; i++)
        if (map->kept[i] >= first && map->kept[i] < end && nodes[map->kept[i]] != 0)
            nodes[map->kept[i]] &= ~reserved_in(row_at(map, i), slices);
}

gint64 node_map_next_release(const NodeMap *map, Slices slices, const Bitset *nodes, guint plan)
{
    for (guint next = slices.first + 1; next < map->count; next++) {
        for (guint32 rest = map->begins[next].ends_in; rest != 0; rest &= rest - 1)
            for (guint i = (guint)__builtin_ctz(rest); i < map->kept_count; i += 32)
                if ((nodes[map->kept[i]] & row_at(map, i)[next - 1] & ~row_at(map, i)[next]) != 0)
                    return map->begins[next].time;
        if (next >= slices.end && map->begins[next].first_plan < plan)
            break;
    }
    return G_MAXINT64;
}

/* Returns the slice that begins at a time, which lies in the given one or at its end. It is made if need be.
 */
static guint split(NodeMap *map, guint slice, gint64 time, guint plan)
{
    if (time > map->begins[slice].time && time < map->begins[slice + 1].time) {
        make_room(map);
        gsize moved = map->count++ - slice;
        for (guint i = 0; i < map->kept_count; i++)
            memmove(row_at(map, i) + slice + 1, row_at(map, i) + slice, moved * sizeof(Bitset));
        memmove(map->begins + slice + 2, map->begins + slice + 1, moved * sizeof(Boundary));
        map->begins[slice + 1] = (Boundary){time, plan, 0};
    }
    slice += time > map->begins[slice].time;
    map->begins[slice].first_plan = MIN(map->begins[slice].first_plan, plan);
    return slice;
}

static guint keep_row(NodeMap *map, guint word)
{
    for (guint i = 0; i < map->kept_count; i++)
        if (map->kept[i] == word)
            return i;
    map->kept[map->kept_count] = word;
    memset(row_at(map, map->kept_count), 0, map->count * sizeof(Bitset));
    return map->kept_count++;
}

gboolean node_map_reserve(NodeMap *map, guint plan, const Bitset *nodes, gint64 from, gint64 until,
                          gboolean only_if_free)
{
    Slices slices = node_map_find(map, from, until - 1);
    if (slices.first >= slices.end)
        return TRUE;
    for (guint i = 0; only_if_free && i < map->kept_count; i++)
        if (nodes[map->kept[i]] != 0 && (nodes[map->kept[i]] & reserved_in(row_at(map, i), slices)) != 0)
            return FALSE;
    guint first = split(map, slices.first, from, plan);
    guint end = split(map, slices.end - 1 + (first - slices.first), until, plan);
    for (guint word = 0; word < map->words; word++) {
        Bitset taken = nodes[word];
        if (taken == 0)
            continue;
        guint index = keep_row(map, word);
        Bitset *row = row_at(map, index);
        map->begins[end].ends_in |= 1U << index % 32;
        for (gsize slice = first; slice + 1 < end; slice += 2)
            *(Pair *)(row + slice) |= taken;
        row[end - 1] |= taken;
    }
    return TRUE;
}
