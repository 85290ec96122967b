/* The walk is never made. Each account keeps its children in order, and knows ranks only relative to itself:
 * as the number of its own users who rank higher. A user's rank is then added up on the way to the root. */
#include "engine/accounts/fair-share-rank.h"

#include "base/copies.h"

#include <math.h>
#include <stdlib.h>

/* Relative ranks that depend on ties outside the association. */
enum {
    RANK_OF_FIRST = -1, /* the association's first rank, which it shares if it ties with the sibling before */
    RANK_OF_PREVIOUS = -2, /* the rank of the last user before the association */
};

/* A child in its account's order. */
typedef struct {
    double usage_per_share;
    guint association;
    gboolean is_user;
    int users;         /* itself, or its descendants */
    int last_rank;     /* of the last of these users, relative to the child */
    int users_before;  /* in the account */
    int previous_rank; /* of the last of those users, relative to the account */
} Sibling;

/* Where an association and its children are in `siblings`. */
typedef struct {
    guint own; /* 0 for the root, and for an account without children, which takes no part */
    guint first_child, children;
} Places;

struct FairTree {
    guint count;
    Places *places;    /* by association */
    Sibling *siblings; /* the root, then each account's children and an end mark of infinite usage */
};

FairTree *fair_tree_new(const ShareNode *nodes, guint count)
{
    FairTree *tree = g_new(FairTree, 1);
    *tree = (FairTree){count, g_new0(Places, count), g_new0(Sibling, 2 * (gsize)count)};
    Places *places = tree->places;
    g_autofree gboolean *takes_part = g_new0(gboolean, count);
    for (guint i = count - 1; i > 0; i--) {
        takes_part[nodes[i].parent] = TRUE;
        takes_part[i] |= nodes[i].is_user;
        places[nodes[i].parent].children += (guint)takes_part[i];
    }
    for (guint i = 0, next = 1; i < count; i++) {
        places[i].first_child = next;
        next += places[i].children;
        if (places[i].children > 0)
            tree->siblings[next++].usage_per_share = INFINITY;
        places[i].children = 0;
        if (i == 0 || !takes_part[i])
            continue;
        places[i].own = places[nodes[i].parent].first_child + places[nodes[i].parent].children++;
        tree->siblings[places[i].own] = (Sibling){0, i, nodes[i].is_user, 1, RANK_OF_FIRST, 0, 0};
    }
    fair_tree_sort(tree, nodes);
    return tree;
}

FairTree *fair_tree_copy(const FairTree *tree)
{
    FairTree *copy = copy_struct(tree);
    copy->places = copy_items(tree->places, tree->count);
    copy->siblings = copy_items(tree->siblings, 2 * (gsize)tree->count);
    return copy;
}

void fair_tree_free(FairTree *tree)
{
    g_free(tree->places);
    g_free(tree->siblings);
    g_free(tree);
}

/* Orders siblings as Slurm's Level FS does, but does not change with the usage of the others. */
static double usage_per_share(const ShareNode *node)
{
    return node->follows_parent ? 0 : node->shares > 0 ? node->usage / node->shares : INFINITY;
}

static inline int compare_siblings(const void *first, const void *second)
{
    const Sibling *a = first;
    const Sibling *b = second;
    if (a->usage_per_share != b->usage_per_share)
        return a->usage_per_share < b->usage_per_share ? -1 : 1;
    return a->is_user != b->is_user ? b->is_user - a->is_user : (int)a->association - (int)b->association;
}

/* Turns a rank relative to a child into one relative to its account, whose first child is `first`. */
static inline int rank_in_account(const Sibling *first, const Sibling *child, int rank)
{
    if (rank >= 0)
        return child->users_before + rank;
    if (child == first)
        return rank;
    gboolean tied = rank == RANK_OF_PREVIOUS || child->usage_per_share == child[-1].usage_per_share;
    return tied ? child->previous_rank : child->users_before;
}

/* Renumbers an account's children after a change to those in the places from `from` to `to`. Returns whether
 * the account's last rank changed, which matters to the siblings after the account. */
static gboolean renumber(FairTree *tree, guint account, guint from, guint to)
{
    const Places *places = &tree->places[account];
    const Sibling *first = &tree->siblings[places->first_child];
    int users = 0;
    int rank = RANK_OF_PREVIOUS;
    if (from > places->first_child) {
        const Sibling *before = &tree->siblings[from - 1];
        users = before->users_before + before->users;
        rank = rank_in_account(first, before, before->last_rank);
    }
    for (guint place = from, end = places->first_child + places->children; place < end; place++) {
        Sibling *child = &tree->siblings[place];
        if (place > to + 1 && child->previous_rank == rank)
            return FALSE;
        tree->places[child->association].own = place;
        child->users_before = users;
        child->previous_rank = rank;
        users += child->users;
        rank = rank_in_account(first, child, child->last_rank);
    }
    Sibling *own = &tree->siblings[places->own];
    gboolean changed = own->last_rank != rank;
    own->users = users;
    own->last_rank = rank;
    return changed;
}

void fair_tree_sort(FairTree *tree, const ShareNode *nodes)
{
    for (guint i = tree->count; i-- > 0;) {
        const Places *places = &tree->places[i];
        tree->siblings[places->own].usage_per_share = usage_per_share(&nodes[i]);
        if (nodes[i].is_user || (i > 0 && places->own == 0))
            continue;
        qsort(&tree->siblings[places->first_child], places->children, sizeof(Sibling), compare_siblings);
        renumber(tree, i, places->first_child, places->first_child + places->children);
    }
}

/* Moves a child whose usage has risen down its account's order. */
static void move_down(FairTree *tree, const ShareNode *nodes, guint from)
{
    Sibling *siblings = tree->siblings;
    Sibling moved = siblings[from];
    guint account = (guint)nodes[moved.association].parent;
    guint last = tree->places[account].first_child + tree->places[account].children - 1;
    guint to = from;
    for (; to < last && compare_siblings(&siblings[to + 1], &moved) < 0; to++)
        siblings[to] = siblings[to + 1];
    siblings[to] = moved;
    while (renumber(tree, account, from, to) && account > 0) {
        from = to = tree->places[account].own;
        account = (guint)nodes[account].parent;
    }
}

void fair_tree_update(FairTree *tree, const ShareNode *nodes, const guint *associations, guint count)
{
    for (guint i = 0; i < count; i++) {
        guint place = tree->places[associations[i]].own;
        Sibling *child = &tree->siblings[place];
        double before = child->usage_per_share;
        double after = child->usage_per_share = usage_per_share(&nodes[associations[i]]);
        /* Mostly the child passes no sibling, and neither leaves nor joins a tie. */
        if (place > 0 && after > before &&
            (before == child[-1].usage_per_share || after >= child[1].usage_per_share))
            move_down(tree, nodes, place);
    }
}

double fair_tree_get_factor(const FairTree *tree, const ShareNode *nodes, guint association)
{
    if (!nodes[association].is_user)
        return 0;
    int rank = RANK_OF_FIRST;
    for (int i = (int)association; i > 0; i = nodes[i].parent)
        rank = rank_in_account(&tree->siblings[tree->places[nodes[i].parent].first_child],
                               &tree->siblings[tree->places[i].own], rank);
    int users = tree->siblings[0].users;
    return (double)(users - MAX(0, rank)) / users;
}
