/* Backfill's map: the future in slices of time, each with the nodes that are not reserved in it. A plan takes
 * whole nodes, however little of them its job needs. Running jobs are not on the map. */
#pragma once

#include "base/bitset.h"

typedef struct {
    guint words;
    guint count, capacity; /* of slices; with none, the map is not in use */
    gint64 *begins;        /* of each slice, and then the end of the last */
    Bitset *free;          /* a node set for each slice */
} NodeMap;

/* The slices [first, end). */
typedef struct {
    guint first, end;
} Slices;

void node_map_clear(NodeMap *map);

/* Begins anew with one slice. */
void node_map_reset(NodeMap *map, const Bitset *nodes, guint words, gint64 from, gint64 until);

/* Moves `slices` on to those that end after `from` and begin by `until`. They must not lie later than that.
 */
static inline void node_map_advance(const NodeMap *map, Slices *slices, gint64 from, gint64 until)
{
    while (slices->first < map->count && map->begins[slices->first + 1] <= from)
        slices->first++;
    while (slices->end < map->count && map->begins[slices->end] <= until)
        slices->end++;
}

/* Which of the nodes in one word of a set are free in all the slices. */
static inline Bitset node_map_keep_free(const NodeMap *map, Slices slices, guint word, Bitset nodes)
{
    for (gsize slice = slices.first; slice < slices.end && nodes != 0; slice++)
        nodes &= map->free[slice * map->words + word];
    return nodes;
}

/* The end of the first of the slices after which one of the nodes is free again, or G_MAXINT64. */
gint64 node_map_next_release(const NodeMap *map, Slices slices, const Bitset *nodes);

/* Returns FALSE, and does nothing, if it is to be `only_if_free` and one of the nodes is reserved then. */
gboolean node_map_reserve(NodeMap *map, const Bitset *nodes, gint64 from, gint64 until,
                          gboolean only_if_free);
