/* The Fair Tree algorithm. It ranks users in a walk of the association tree that visits the children of each
 * account in order of usage per share. A user who ties with the user before gets the same rank. */
#pragma once

#include <glib.h>

/* An association's place in the tree. The root is first, and each parent comes before its children. */
typedef struct {
    int parent; /* the account whose children it competes with; -1 for the root */
    gboolean is_user;
    gboolean follows_parent; /* Fairshare=parent */
    double shares;
    double usage; /* with its descendants', in any unit */
} ShareNode;

typedef struct FairTree FairTree;

FairTree *fair_tree_new(const ShareNode *nodes, guint count);
FairTree *fair_tree_copy(const FairTree *tree);
void fair_tree_free(FairTree *tree);

/* Starts afresh, after any change in usage. */
void fair_tree_sort(FairTree *tree, const ShareNode *nodes);

/* Follows a rise in some associations' usage, in time proportional to the siblings that they pass. */
void fair_tree_update(FairTree *tree, const ShareNode *nodes, const guint *associations, guint count);

/* A user's rank over the number of users, in time proportional to the user's depth. */
double fair_tree_get_factor(const FairTree *tree, const ShareNode *nodes, guint association);
