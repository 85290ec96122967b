/* Both kinds take three steps. They choose a domain, which is a tree of switches or a block. They take its
 * lighter nodes whole, and leave the last weight that is needed as a pool. They then empty one leaf of the
 * pool after another. The kinds differ in their domains, and in which leaf comes next. */
#include "engine/resources/topology.h"

#include "base/quantity.h"
#include "base/words.h"
#include "engine/resources/need.h"

#include <stdlib.h>

typedef struct {
    gint64 nodes, cpus, gpus;
} Sum;

/* A switch or base block, during one choice. */
typedef struct {
    Offer *first, *end; /* a leaf's offers */
    Sum open;           /* those of them that are not picked */
    gint64 lightest;    /* their least rank */
    Sum pool;           /* what is left of the pool on it or below it */
    gint64 group_nodes; /* the pool of the group that begins with this leaf */
    gint64 distance;    /* the sum of its hops to the leaves in use */
    gboolean is_used, group_is_used;
} Unit;

/* Leaves, by their index. */
typedef struct {
    const guint *leaves;
    guint count;
} Domain;

/* Where a job, or one segment of it, may lie. */
typedef struct {
    Domain within;     /* for blocks */
    guint width;       /* the base blocks in each domain; 0 for trees */
    guint group_width; /* it lies in at most `most_groups` groups of so many neighbouring leaves */
    gint64 most_groups;
} Rule;

typedef struct {
    const Topology *topology;
    const Shape *shape;
    const Bitset *required; /* or NULL */
    Unit *units;
    Offer *offers; /* copies, leaf by leaf */
    gint64 *ranks; /* room for one for each offer */
    Need need;
} Choice;

static gboolean covers(Sum sum, const Need *need)
{
    return sum.nodes >= need->nodes && sum.cpus >= need->cpus && sum.gpus >= need->gpus;
}

static void add_offer(Sum *sum, const Offer *offer)
{
    *sum = (Sum){sum->nodes + 1, sum->cpus + offer->cpus, sum->gpus + offer->gpus};
}

static void add_sum(Sum *to, Sum sum, gint64 sign)
{
    *to = (Sum){to->nodes + sign * sum.nodes, to->cpus + sign * sum.cpus, to->gpus + sign * sum.gpus};
}

static Unit *leaf_at(const Choice *choice, Domain domain, guint place)
{
    return &choice->units[domain.leaves[place]];
}

#define FOREACH_OFFER(offer, choice, domain)                          \
    for (guint place = 0; place < (domain).count; place++)            \
        for (Offer * (offer) = leaf_at(choice, domain, place)->first, \
                     *end = leaf_at(choice, domain, place)->end;      \
             (offer) < end; (offer)++)

static void count_open(const Choice *choice, Domain domain)
{
    for (guint place = 0; place < domain.count; place++) {
        Unit *leaf = leaf_at(choice, domain, place);
        leaf->open = (Sum){0};
        leaf->lightest = G_MAXINT64;
        for (const Offer *offer = leaf->first; offer < leaf->end; offer++)
            if (is_open(offer)) {
                add_offer(&leaf->open, offer);
                leaf->lightest = MIN(leaf->lightest, offer->rank);
            }
    }
}

/* Opens again the offers that were picked after the need stood as given. */
static void go_back(Choice *choice, Need need, guint chosen_count)
{
    for (Offers *chosen = need.chosen; chosen->count > chosen_count;) {
        const Offer *picked = &chosen->items[--chosen->count];
        Offer *offer = choice->units[choice->topology->leaf_of[picked->node]].first;
        while (offer->node != picked->node)
            offer++;
        offer->cpus = picked->cpus;
    }
    choice->need = need;
}

/* The pool. */

static int compare_ranks(const void *a, const void *b)
{
    return COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

static gboolean covers_up_to(const Choice *choice, Domain domain, gint64 rank)
{
    Sum sum = {0};
    FOREACH_OFFER (offer, choice, domain)
        if (is_open(offer) && offer->rank <= rank)
            add_offer(&sum, offer);
    return covers(sum, &choice->need);
}

/* The least rank up to which the domain's offers cover the need. */
static gint64 find_pool_rank(const Choice *choice, Domain domain)
{
    guint count = 0;
    FOREACH_OFFER (offer, choice, domain)
        if (count == 0 || offer->rank != choice->ranks[count - 1])
            choice->ranks[count++] = offer->rank;
    qsort(choice->ranks, count, sizeof(gint64), compare_ranks);
    guint low = 0;
    for (guint high = count - 1; low < high;) {
        guint middle = (low + high) / 2;
        if (covers_up_to(choice, domain, choice->ranks[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return choice->ranks[low];
}

static void add_to_pool(const Choice *choice, guint leaf, Sum sum, gint64 sign)
{
    for (int at = (int)leaf; at >= 0; at = topology_unit(choice->topology, (guint)at)->parent)
        add_sum(&choice->units[at].pool, sum, sign);
}

/* Takes the nodes that the job names, and then those that are lighter than the pool. Returns the pool's rank
 * through `rank`, and FALSE if a named node is elsewhere or all of them are too many. */
static gboolean take_before_pool(Choice *choice, Domain domain, gint64 *rank)
{
    Need *need = &choice->need;
    if (choice->required != NULL) {
        FOREACH_OFFER (offer, choice, domain)
            if (bitset_has(choice->required, offer->node)) {
                pick(need, offer);
                leaf_at(choice, domain, place)->is_used = TRUE;
            }
        if (need->chosen->count < bitset_count(choice->required, choice->topology->node_count))
            return FALSE;
    }
    *rank = find_pool_rank(choice, domain);
    for (guint place = 0; place < domain.count; place++) {
        Unit *leaf = leaf_at(choice, domain, place);
        Sum pool = {0};
        for (Offer *offer = leaf->first; offer < leaf->end; offer++)
            if (offer->rank < *rank && !is_met(need) && may_pick(need, offer)) {
                pick(need, offer);
                leaf->is_used = TRUE;
            } else if (offer->rank == *rank && is_open(offer)) {
                add_offer(&pool, offer);
            }
        add_to_pool(choice, domain.leaves[place], pool, 1);
    }
    return need->allowed >= 0;
}

/* The next leaf of a tree. */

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

/* The next base block. */

/* The smallest that holds the rest of the job costs least, and then the largest. */
static gint64 cost_of(const Choice *choice, gint64 nodes)
{
    return nodes >= choice->need.nodes ? nodes : G_MAXINT64 - nodes;
}

static Unit *group_of(const Choice *choice, const Rule *rule, guint leaf)
{
    return &choice->units[leaf - leaf % rule->group_width];
}

/* A group that is in use comes first, then the best group, then the best block, and then the last. */
static gboolean is_better_block(const Choice *choice, const Rule *rule, guint a, guint b)
{
    const Unit *first = group_of(choice, rule, a);
    const Unit *second = group_of(choice, rule, b);
    if (first->group_is_used != second->group_is_used)
        return first->group_is_used;
    int order = COMPARE(cost_of(choice, first->group_nodes), cost_of(choice, second->group_nodes));
    return order != 0
               ? order < 0
               : cost_of(choice, choice->units[a].pool.nodes) <= cost_of(choice, choice->units[b].pool.nodes);
}

/* Filling a domain. */

/* Takes a leaf's pool in order of node, with no best fit. Returns whether that puts a new group to use. */
static gboolean empty_leaf(Choice *choice, const Rule *rule, Domain domain, guint index, gint64 rank)
{
    Unit *leaf = &choice->units[index];
    for (Offer *offer = leaf->first; offer < leaf->end && !is_met(&choice->need); offer++)
        if (offer->rank == rank && may_pick(&choice->need, offer)) {
            pick(&choice->need, offer);
            leaf->is_used = TRUE;
        }
    add_to_pool(choice, index, leaf->pool, -1);
    for (guint place = 0; rule->width == 0 && leaf->is_used && !is_met(&choice->need) && place < domain.count;
         place++)
        if (leaf_at(choice, domain, place)->pool.nodes > 0)
            leaf_at(choice, domain, place)->distance +=
                count_hops(choice->topology, index, domain.leaves[place]);
    Unit *group = group_of(choice, rule, index);
    gboolean is_new = leaf->is_used && !group->group_is_used;
    group->group_is_used |= is_new;
    return is_new;
}

static int find_next_leaf(const Choice *choice, const Rule *rule, Domain domain)
{
    int best = -1;
    for (guint place = 0; place < domain.count; place++) {
        guint leaf = domain.leaves[place];
        if (choice->units[leaf].pool.nodes > 0 &&
            (best < 0 || (rule->width == 0 ? is_better_leaf(choice, leaf, (guint)best)
                                           : is_better_block(choice, rule, leaf, (guint)best))))
            best = (int)leaf;
    }
    return best;
}

static gboolean fill_domain(Choice *choice, const Rule *rule, Domain domain)
{
    for (guint place = 0; place < domain.count; place++) {
        Unit *leaf = leaf_at(choice, domain, place);
        add_to_pool(choice, domain.leaves[place], leaf->pool, -1);
        *leaf = (Unit){leaf->first, leaf->end, leaf->open, .lightest = leaf->lightest};
    }
    gint64 rank = 0;
    if (!take_before_pool(choice, domain, &rank))
        return FALSE;
    gint64 groups = 0;
    for (guint place = 0; place < domain.count; place++) {
        if (leaf_at(choice, domain, place)->is_used)
            groups += empty_leaf(choice, rule, domain, domain.leaves[place], rank);
        group_of(choice, rule, domain.leaves[place])->group_nodes +=
            leaf_at(choice, domain, place)->pool.nodes;
    }
    for (int leaf; groups <= rule->most_groups && !is_met(&choice->need) &&
                   (leaf = find_next_leaf(choice, rule, domain)) >= 0;)
        groups += empty_leaf(choice, rule, domain, (guint)leaf, rank);
    return groups <= rule->most_groups && is_met(&choice->need);
}

/* Choosing a domain. */

static Domain tree_at(const Topology *topology, guint index)
{
    const GArray *leaves = topology->trees->pdata[index];
    return (Domain){(const guint *)leaves->data, leaves->len};
}

/* With no leaves past the last. */
static Domain domain_at(const Choice *choice, const Rule *rule, guint index)
{
    if (rule->width == 0)
        return index < choice->topology->trees->len ? tree_at(choice->topology, index) : (Domain){0};
    guint first = MIN(index * rule->width, rule->within.count);
    return (Domain){rule->within.leaves + first, MIN(rule->width, rule->within.count - first)};
}

typedef struct {
    gint64 lightest, nodes;
    gint64 index;
} Merit;

/* The lightest node comes first, then the fewest nodes if it is a block, and then the last. */
static gboolean goes_before(Merit a, Merit b)
{
    return a.lightest != b.lightest ? a.lightest < b.lightest
           : a.nodes != b.nodes     ? a.nodes < b.nodes
                                    : a.index > b.index;
}

typedef gboolean (*Filler)(Choice *choice, const Rule *rule, Domain domain);

/* Tries the domains that have enough on offer, the best first. */
static gboolean fill_best_domain(Choice *choice, const Rule *rule, Filler fill)
{
    Need need = choice->need;
    guint chosen_count = need.chosen->count;
    for (Merit tried = {G_MININT64, 0, G_MAXINT64};;) {
        Merit best = {G_MAXINT64, G_MAXINT64, -1};
        Domain domain;
        for (guint i = 0; (domain = domain_at(choice, rule, i)).count > 0; i++) {
            Sum sum = {0};
            Merit merit = {G_MAXINT64, 0, i};
            for (guint place = 0; place < domain.count; place++) {
                add_sum(&sum, leaf_at(choice, domain, place)->open, 1);
                merit.lightest = MIN(merit.lightest, leaf_at(choice, domain, place)->lightest);
            }
            merit.nodes = rule->width > 0 ? sum.nodes : 0;
            if (covers(sum, &need) && goes_before(tried, merit) && goes_before(merit, best))
                best = merit;
        }
        if (best.index < 0)
            return FALSE;
        domain = domain_at(choice, rule, (guint)best.index);
        gboolean is_filled = fill(choice, rule, domain);
        if (!is_filled)
            go_back(choice, need, chosen_count);
        if (rule->width > 0 && choice->shape->segment > 0)
            count_open(choice, domain);
        if (is_filled)
            return TRUE;
        tried = best;
    }
}

/* So many nodes lie in one block of the smallest size that holds them, and in as few as can be of the size
 * below. If no size holds them, the whole topology counts as a block. */
static Rule block_rule(const Topology *topology, Domain within, gint64 nodes)
{
    Rule rule = {within, topology->units->len, 1, 0};
    for (guint level = MAX_BLOCK_LEVELS; level-- > 0;)
        if ((topology->block_levels >> level & 1) && (gint64)topology->base_size << level >= nodes)
            rule.width = 1U << level;
        else if (topology->block_levels >> level & 1)
            rule.group_width = MAX(rule.group_width, 1U << level);
    rule.most_groups = divide_up(nodes, (gint64)rule.group_width * topology->base_size);
    if (rule.most_groups * rule.group_width == rule.width) /* then the groups do not matter */
        rule.group_width = rule.width;
    return rule;
}

/* Under --spread-segments a base block holds only one segment of a job. */
static void close_used_blocks(const Choice *choice, Domain domain, guint chosen_from)
{
    const Offers *chosen = choice->need.chosen;
    for (guint i = chosen_from; i < chosen->count; i++) {
        const Unit *leaf = &choice->units[choice->topology->leaf_of[chosen->items[i].node]];
        for (Offer *offer = leaf->first; offer < leaf->end; offer++)
            offer->cpus = -ABS(offer->cpus);
    }
    count_open(choice, domain);
}

/* Places the segments in turn, each like a job of its own. */
static gboolean fill_with_segments(Choice *choice, const Rule *outer G_GNUC_UNUSED, Domain domain)
{
    Need whole = choice->need;
    gint64 size = choice->shape->segment;
    Rule rule = block_rule(choice->topology, domain, size);
    for (gint64 left = whole.nodes / size; left > 0; left--) {
        guint chosen_count = whole.chosen->count;
        Need share = {size, divide_up(MAX(0, whole.cpus), left), divide_up(MAX(0, whole.gpus), left), size,
                      whole.chosen};
        choice->need = share;
        if (!fill_best_domain(choice, &rule, fill_domain))
            return FALSE;
        whole.cpus -= share.cpus - choice->need.cpus;
        whole.gpus -= share.gpus - choice->need.gpus;
        if (choice->shape->segment_rule & SEGMENTS_SPREAD)
            close_used_blocks(choice, domain, chosen_count);
    }
    return TRUE;
}

static gboolean place_job(Choice *choice)
{
    const Topology *topology = choice->topology;
    const Shape *shape = choice->shape;
    for (guint i = 0; i < topology->trees->len; i++)
        count_open(choice, tree_at(topology, i));
    if (topology->kind == TOPOLOGY_TREE) {
        Rule rule = {.group_width = 1, .most_groups = shape->switches > 0 ? shape->switches : G_MAXINT64};
        return fill_best_domain(choice, &rule, fill_domain);
    }
    gint64 nodes = choice->need.nodes;
    if (shape->segment_rule & SEGMENTS_SPREAD)
        nodes = nodes / shape->segment * divide_up(shape->segment, topology->base_size) * topology->base_size;
    Rule rule = block_rule(topology, tree_at(topology, 0), nodes);
    if (shape->segment > 0 && !(shape->segment_rule & SEGMENTS_CONSOLIDATED))
        rule.width = rule.within.count;
    return fill_best_domain(choice, &rule, shape->segment > 0 ? fill_with_segments : fill_domain);
}

/* The ranks that are tried in turn. Lighter nodes may lie too far apart, and the first ones be too small. */
typedef enum {
    RANKS_GIVEN,
    RANKS_EQUAL,
    RANKS_BY_GPUS,
    RANKS_BY_CPUS,
} Ranks;

/* Copies the offers that are in a leaf to their leaves, and returns whether their ranks differ. */
static gboolean sort_offers(const Choice *choice, const Offers *offers, Ranks ranks)
{
    const gint32 *leaf_of = choice->topology->leaf_of;
    guint unit_count = choice->topology->units->len;
    memset(choice->units, 0, unit_count * sizeof(Unit));
    for (const Offer *offer = offers->items; offer < offers->items + offers->count; offer++)
        if (leaf_of[offer->node] >= 0)
            choice->units[leaf_of[offer->node]].open.nodes++;
    Offer *next = choice->offers;
    for (Unit *unit = choice->units; unit < choice->units + unit_count; next += unit++->open.nodes)
        unit->first = unit->end = next;
    gboolean differ = FALSE;
    const Offer *last = NULL;
    for (const Offer *offer = offers->items; offer < offers->items + offers->count; offer++) {
        if (leaf_of[offer->node] < 0)
            continue;
        Offer *copy = choice->units[leaf_of[offer->node]].end++;
        *copy = *offer;
        if (ranks != RANKS_GIVEN)
            copy->rank = ranks == RANKS_EQUAL ? 0 : rank_by_size(offer, ranks == RANKS_BY_GPUS);
        differ |= last != NULL && copy->rank != last->rank;
        last = copy;
    }
    return differ;
}

gboolean choose_in_topology(const Shape *shape, const Offers *offers, Offers *chosen)
{
    g_autofree Unit *units = g_new(Unit, shape->topology->units->len);
    g_autofree Offer *copies = g_new(Offer, offers->count);
    g_autofree gint64 *ranks = g_new(gint64, offers->count);
    Choice choice = {shape->topology, shape,  shape->segment > 0 ? NULL : shape->required,
                     units,           copies, .ranks = ranks};
    gint64 fewest = MAX(shape->nodes_min, shape->nodes_needed);
    for (gint64 nodes = shape->widest ? MIN((gint64)offers->count, shape->nodes_max) : fewest;
         nodes >= fewest; nodes--)
        for (Ranks kind = RANKS_GIVEN; kind <= (shape_takes_set_amounts(shape) ? RANKS_EQUAL : RANKS_BY_CPUS);
             kind++) {
            gboolean differ = sort_offers(&choice, offers, kind);
            choice.need = (Need){nodes, shape->cpus.total, shape->gpus.total, shape->nodes_max, chosen};
            chosen->count = 0;
            if (place_job(&choice))
                return TRUE;
            kind += kind == RANKS_GIVEN && !differ;
        }
    return FALSE;
}

int find_in_fullest_leaf(const Topology *topology, const Shape *shape, const Bitset *nodes)
{
    const TopologyUnit *best = NULL;
    guint fewest = 0;
    for (guint i = 0; i < topology->units->len; i++) {
        const TopologyUnit *unit = topology_unit(topology, i);
        guint count = 0;
        for (guint word = MAX(unit->first_word, shape->first_word);
             word < MIN(unit->end_word, shape->end_word); word++)
            if (unit->nodes[word] & nodes[word])
                count += (guint)__builtin_popcountll(unit->nodes[word] & nodes[word]);
        if (count > 0 &&
            (best == NULL || unit->tree > best->tree ||
             (unit->tree == best->tree && count < fewest + (topology->kind == TOPOLOGY_BLOCK)))) {
            best = unit;
            fewest = count;
        }
    }
    for (guint word = best != NULL ? MAX(best->first_word, shape->first_word) : 0; best != NULL; word++)
        if (best->nodes[word] & nodes[word])
            return (int)(64 * word) + __builtin_ctzll(best->nodes[word] & nodes[word]);
    return -1;
}

void block_count_init(BlockCount *count, const Shape *shape)
{
    const Topology *topology = shape->topology;
    gint32 nodes = MAX(shape->nodes_min, shape->nodes_needed);
    gint32 part = shape->segment > 0 ? shape->segment : nodes;
    guint width = block_rule(topology, (Domain){0}, part).width;
    *count = (BlockCount){topology, width, part, nodes, g_new0(gint32, topology->units->len / width + 2)};
}

gboolean block_count_add(BlockCount *count, guint node)
{
    gint32 leaf = count->topology->leaf_of[node];
    gint32 *in_block = &count->counts[leaf < 0 ? 0 : 1 + (guint)leaf / count->width];
    if (++*in_block == count->part) {
        *in_block = 0;
        count->needed -= count->part;
    }
    return count->needed <= 0;
}
