/* Placing a job under a tree of switches: its leaves lie as few hops apart as they can. */
#include "engine/resources/domains.h"

static gint64 count_hops(const Topology *topology, guint from, guint to)
{
    gint64 hops = 0;
    for (int a = (int)from, b = (int)to; a != b; hops++) {
        const TopologyUnit *first = topology_unit(topology, (guint)a);
        const TopologyUnit *second = topology_unit(topology, (guint)b);
        if (first->parent >= 0 && (first->level <= second->level || second->parent < 0))
            a = first->parent;
        else if (second->parent >= 0)
            b = second->parent;
        else
            return hops + 2;
    }
    return hops;
}

/* A switch that holds the rest of the job beats one that does not, and then the smaller wins. If neither
 * does, their parents are compared. Under one parent the larger wins. */
static gboolean is_better_switch(const Choice *choice, int a, int b)
{
    for (;;) {
        Sum first = choice->units[a].pool;
        Sum second = choice->units[b].pool;
        gboolean first_holds = covers(first, &choice->need);
        if (first_holds != covers(second, &choice->need))
            return first_holds;
        if (first_holds)
            return first.nodes < second.nodes;
        a = topology_unit(choice->topology, (guint)a)->parent;
        b = topology_unit(choice->topology, (guint)b)->parent;
        if (a == b || a < 0 || b < 0)
            return first.nodes > second.nodes;
    }
}

static gboolean is_better_leaf(const Choice *choice, guint a, guint b)
{
    const Unit *leaf = &choice->units[a];
    gint64 distance = choice->units[b].distance;
    return leaf->distance == distance ? is_better_switch(choice, (int)a, (int)b)
                                      : leaf->distance < distance && covers(leaf->pool, &choice->need);
}

static int find_next_leaf(const Choice *choice, G_GNUC_UNUSED const Rule *rule, Domain domain)
{
    int best = -1;
    for (guint place = 0; place < domain.count; place++) {
        guint leaf = domain.leaves[place];
        if (choice->units[leaf].pool.nodes > 0 && (best < 0 || is_better_leaf(choice, leaf, (guint)best)))
            best = (int)leaf;
    }
    return best;
}

static void add_distances(const Choice *choice, Domain domain, guint used)
{
    for (guint place = 0; place < domain.count; place++)
        if (leaf_at(choice, domain, place)->pool.nodes > 0)
            leaf_at(choice, domain, place)->distance +=
                count_hops(choice->topology, used, domain.leaves[place]);
}

gboolean place_in_tree(Choice *choice)
{
    Rule rule = {.group_width = 1,
                 .most_groups = choice->shape->switches > 0 ? choice->shape->switches : G_MAXINT64,
                 .find_next_leaf = find_next_leaf,
                 .note_used_leaf = add_distances};
    return fill_best_domain(choice, &rule, fill_domain);
}
