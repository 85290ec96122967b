/* A cluster's configuration as text: what every reader fills in, and what a cluster is built from. */
#pragma once

#include "base/diagnostics.h"
#include "base/lines.h"
#include "base/timestamp.h"
#include "config/keys/keys.h"
#include "model/fitted.h"

#include <gpusim/trace.h>

/* Where a line came from. */
typedef struct {
    const char *place; /* "slurm.conf:12" */
    gboolean strict;   /* an unknown key is an error, not a warning */
    gboolean change;   /* it may alter what is already defined */
    gboolean fitted;   /* even so it describes the site as it was, since a calibration found it */
    gboolean tried;    /* it is a scenario's own line, which the baseline does not have */
} Origin;

/* Whether the line makes the cluster differ from the one on which the trace was recorded. */
static inline gboolean changes_site(Origin origin)
{
    return origin.change && !origin.fitted;
}

struct Entry;

typedef struct {
    const Key *key;
    const char *value; /* NULL hides an inherited value */
    Origin origin;
    const char *spelling;       /* of the key, as it was written */
    const struct Entry *period; /* the dates of a limit that has some */
} Item;

/* How each warning about the cluster's events begins. They name no nodes, so that they can be shared. */
#define HARDWARE_CHANGED "The cluster's hardware changed: "

typedef struct Draft Draft;
typedef struct Inventory Inventory;

/* The items of one line, over those that it inherits. */
typedef struct Entry {
    Draft *draft;
    Scope scope;
    const char *name; /* what the line's first key names; NULL for the global settings */
    Origin origin;
    GArray *items;
    struct Entry *inherited;
    gboolean is_listed; /* a reservation as Slurm lists it, as opposed to one written by hand */
} Entry;

struct Draft {
    Entry *global;
    GHashTable *nodes;                                     /* name -> Entry */
    GPtrArray *partitions, *node_sets, *down_nodes, *gres; /* of Entry, in the order read */
    GPtrArray *qos, *associations, *reservations;          /* likewise */
    GPtrArray *credentials, *standing;                     /* likewise, from maui.cfg */
    GPtrArray *shares;                                     /* the rows of sshare, as associations */
    GPtrArray *past_reservations;                          /* one for each period that the database has */
    GPtrArray *removed_nodes;                              /* with their hardware, if it can be told */
    GPtrArray *topology;           /* topologies, switches and blocks, in the order read */
    GHashTable *topology_index;    /* by scope, topology and name */
    GHashTable *association_index; /* by account, user and partition */
    Inventory *inventory;
    const GpusimTrace *trace; /* may be NULL */
    DateOrder date_order;     /* as a file shows it, or else as the trace was read */
    Entry *node_default, *partition_default;
    gboolean from_slurm_conf, inferred;
    gboolean knows_past_reservations; /* the database's table was read, though it may be empty */
    gboolean is_collected;            /* by gpusim collect, which goes on where it may not see the nodes */
    gboolean has_sleeping_nodes;      /* events show nodes that were powered down */
    gboolean is_scenario;             /* it has a baseline */

    Fitted *fitted;                 /* as a file holds it, or NULL */
    gboolean has_other_hardware;    /* than was fitted, perhaps, so fitted lines may name what it lacks */
    gboolean skips_fitted_hardware; /* a scenario's file replaces the nodes and partitions that were fitted */

    GPtrArray *entries; /* owns them all */
    gint64 items, unknown_keys, default_lines, hosts, lines,
        bytes; /* how many so far, since each is limited */
    GStringChunk *text;
    Warnings *warnings;
    GpusimFileSet *files; /* borrowed; each file that is read joins it */
};

/* Warnings go to `warnings`, which must outlive the draft. */
Draft *draft_new(Warnings *warnings);
void draft_free(Draft *draft);

/* An entry to fill with draft_set() and hand to draft_add(). The draft owns it. */
Entry *draft_new_entry(Draft *draft, Scope scope, const char *name, Origin origin);
/* A key that ends in + or - adds to a list or takes from it. */
gboolean draft_set(Draft *draft, Entry *entry, const char *key, const char *value, Origin origin,
                   GError **error);
gboolean draft_add(Draft *draft, Entry *entry, GError **error);

/* Whether a line may name a node or partition that there is not. */
static inline gboolean draft_forgives(const Draft *draft, Origin origin)
{
    return origin.fitted && draft->has_other_hardware;
}

/* A file of topologies replaces those that were read before it. */
void draft_forget_topology(Draft *draft);

/* As lines_next(), for files that include others: it fails once all of them together are too long. */
char *draft_next_line(Draft *draft, Lines *lines, GError **error);

/* Fails once there are too many. */
gboolean draft_count_unknown_key(Draft *draft, const char *name, Origin origin, GError **error);

/* The first entry of that name, whatever its case, or NULL. */
Entry *entry_find(const GPtrArray *entries, const char *name);

/* The item in force under the key's proper name, or NULL. */
const Item *entry_get(const Entry *entry, const char *key);

/* Its value, or "". */
const char *entry_text(const Entry *entry, const char *key);

/* The names in a host list, which the caller frees, or NULL. They count as by entry_spend(). */
GPtrArray *entry_expand(const Entry *entry, const char *list, Origin origin, GError **error);

/* Counts work that grows with the number of hosts. A few lines can ask for any amount, so the sum is limited.
 */
gboolean entry_spend(const Entry *entry, gint64 hosts, Origin origin, GError **error);

/* Appends the items of `from`, which then win over those of `to`. */
void entry_copy_items(Entry *to, const Entry *from);

/* Names the settings that affect scheduling and are not modelled. */
void draft_warn_of_ignored(const Draft *draft);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)
