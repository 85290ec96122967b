/* Backfill's map: the future in slices of time, each with the nodes that are not reserved in it. A plan takes
 * whole nodes, however little of them its job needs. Running jobs are not on the map. */
#pragma once

#include <glib.h>

typedef struct NodeMap NodeMap;

NodeMap *node_map_new(void);
void node_map_free(NodeMap *map);

/* Begins anew with one slice. */
void node_map_reset(NodeMap *map, const guint64 *nodes, guint words, gint64 from, gint64 until);

/* Keeps in `nodes` those that are free in every slice that ends after `from` and begins by `until`. Returns
 * the first boundary in that time at which one that was dropped is free again, or G_MAXINT64. */
gint64 node_map_keep_free(const NodeMap *map, guint64 *nodes, gint64 from, gint64 until);

/* Returns FALSE, and does nothing, if it is to be `only_if_free` and one of the nodes is reserved then. */
gboolean node_map_reserve(NodeMap *map, const guint64 *nodes, gint64 from, gint64 until,
                          gboolean only_if_free);
guint node_map_count_slices(const NodeMap *map);
