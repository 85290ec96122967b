/* Nodes and partitions as scontrol and sinfo list them. Several listings may each tell a part, in any order,
 * and what a slurm.conf or YAML file defines goes before them all. */
#pragma once

#include "config/draft/draft.h"

Inventory *inventory_new(void);
void inventory_free(Inventory *inventory);

/* The entry of a node or partition, made if it is new. NULL if there are too many. */
Entry *inventory_get(Draft *draft, Scope scope, const char *name, Origin origin, GError **error);

/* For a listing that gives the partitions in the order of slurm.conf. */
void inventory_put_last(Draft *draft, Entry *partition);

/* Sets a key unless a listing has done so. */
gboolean inventory_offer(Draft *draft, Entry *entry, const char *key, const char *value, Origin origin,
                         GError **error);

/* Puts a node in a partition, for the case that no listing gives that partition's Nodes. */
void inventory_join(Draft *draft, const Entry *node, const Entry *partition);

/* Takes note of a node's state, in the spelling of either command. */
void inventory_note_state(Draft *draft, Entry *node, const char *state, Origin origin);

/* Takes note of settings that a listing of the partition leaves out. `settings` must be static. */
void inventory_note_gap(Draft *draft, const Entry *partition, const char *settings);

/* A partition's totals, as a list of TRES. They are "" unless a listing has given them. */
void inventory_note_totals(Draft *draft, const Entry *partition, const char *totals);
const char *inventory_get_totals(const Draft *draft, const Entry *partition);

/* Whether only listings describe the node. */
gboolean inventory_has_node(const Draft *draft, const char *name);

/* Adds to the draft what its files do not define. `error` must not be NULL. */
gboolean inventory_merge(Draft *draft, GError **error);

/* Refuses nodes whose hardware neither a listing nor a change has given. */
gboolean inventory_check(const Draft *draft, GError **error);
