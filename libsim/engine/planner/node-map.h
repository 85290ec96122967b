/* Backfill's map: the future in slices of time, each with the nodes that are reserved in it. A plan takes
 * whole nodes, however little of them its job needs. Running jobs are not on the map. */
#pragma once

#include "base/bitset.h"

/* Where a slice begins. Plans are numbered in their turn, but may be entered out of turn. */
typedef struct {
    gint64 time;
    guint first_plan; /* that begins or ends there */
    guint32 ends_in;  /* the rows in which a plan ends there, each as its index modulo 32 */
} Boundary;

/* Each word of a node set has a row, with an entry for each slice. Most rows stay empty, and are not kept. */
typedef struct {
    guint count, capacity; /* of slices; with none, the map is not in use */
    Boundary *begins;      /* of each slice, and then the end of the last */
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

/* Takes the nodes that are reserved in any of the slices out of the words [first, end) of `nodes`. */
void node_map_keep_free(const NodeMap *map, Slices slices, Bitset *nodes, guint first, guint end);

/* The first time at which one of the nodes is free again, or G_MAXINT64. It looks from the first of the
 * slices to the end of the last, as the plans before the one with this number leave that. */
gint64 node_map_next_release(const NodeMap *map, Slices slices, const Bitset *nodes, guint plan);

/* Returns FALSE, and does nothing, if it is to be `only_if_free` and one of the nodes is reserved then. */
gboolean node_map_reserve(NodeMap *map, guint plan, const Bitset *nodes, gint64 from, gint64 until,
                          gboolean only_if_free);
