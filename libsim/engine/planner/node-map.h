/* Backfill's map: the future in slices of time, each with the nodes that are reserved in it. A plan takes
 * whole nodes, however little of them its job needs. Running jobs are not on the map. */
#pragma once

#include "base/bitset.h"

/* Each word of a node set has a row, with an entry for each slice. Most rows stay empty, and are not kept. */
typedef struct {
    guint count, capacity; /* of slices; with none, the map is not in use */
    gint64 *begins;        /* of each slice, and then the end of the last */
    guint8 *follows_end;   /* by slice: whether some plan ends where it begins */
    Bitset *rows;
    guint *kept, kept_count; /* the words whose rows are kept, in the order of `rows` */
    guint words;
} NodeMap;

/* The slices [first, end). */
typedef struct {
    guint first, end;
} Slices;

void node_map_init(NodeMap *map, guint node_count);
void node_map_clear(NodeMap *map);

/* Begins anew with one slice. */
void node_map_reset(NodeMap *map, gint64 from, gint64 until);

/* The slices that end after `from` and begin by `until`. */
Slices node_map_find(const NodeMap *map, gint64 from, gint64 until);

/* Takes out of `nodes` those that are reserved in any of the slices. */
void node_map_keep_free(const NodeMap *map, Slices slices, Bitset *nodes);

/* The end of the first of the slices after which one of the nodes is free again, or G_MAXINT64. */
gint64 node_map_next_release(const NodeMap *map, Slices slices, const Bitset *nodes);

/* Returns FALSE, and does nothing, if it is to be `only_if_free` and one of the nodes is reserved then. */
gboolean node_map_reserve(NodeMap *map, const Bitset *nodes, gint64 from, gint64 until,
                          gboolean only_if_free);
