/* The tree of accounts and users: what each holds and asks for over time, and what it is due. */
#pragma once

#include "model/schedule.h"

/* In GPU-seconds or CPU-seconds. */
typedef struct {
    double held;
    double claim; /* what its jobs held or waited for, as far as the pool has as much */
    double due;
} Portion;

typedef struct ShareTree ShareTree;

/* It has the cluster's associations. The schedule must outlive it. */
ShareTree *share_tree_new(const GpusimSchedule *schedule);
void share_tree_free(ShareTree *tree);

/* The index of the job's association. One that the cluster lacks is added with a single share, as in a
 * replay.
 */
guint share_tree_find(ShareTree *tree, const Job *job);

/* Ends the adding, and returns the names of the holders: the accounts that have jobs or, if there is only
 * one, its users. `key` is set to "account" or "user". */
const GPtrArray *share_tree_list_holders(ShareTree *tree, const char **key);

/* How many associations it has. */
guint share_tree_count_members(const ShareTree *tree);

/* Sets how much there is to be had, while no job asks for any. */
void share_tree_set_capacity(ShareTree *tree, gint64 capacity);

/* Changes how much an association's jobs hold or wait for, and how much they hold. */
void share_tree_change(ShareTree *tree, guint association, gint64 asked, gint64 held);

/* How many holders ask for some. */
guint share_tree_count_rivals(const ShareTree *tree);

/* Lets contended time pass. */
void share_tree_advance(ShareTree *tree, double seconds);

/* Writes what each association has held and claimed since the last call. */
void share_tree_collect(ShareTree *tree, Portion *of_members);

/* Divides what those hold in all by their shares and claims, and adds what each holder held and is due. */
void share_tree_divide(const ShareTree *tree, Portion *of_members, Portion *of_holders);

/* Likewise one unit, as if all that have jobs claimed it all. */
void share_tree_divide_among_all(const ShareTree *tree, Portion *of_holders);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShareTree, share_tree_free)
