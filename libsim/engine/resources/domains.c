#include "engine/resources/domains.h"

#include "base/words.h"

#include <stdlib.h>

static void add_offer(Sum *sum, const Offer *offer)
{
    *sum = (Sum){sum->nodes + 1, sum->cpus + offer->cpus, sum->gpus + offer->gpus};
}

static void add_sum(Sum *to, Sum sum, gint64 sign)
{
    *to = (Sum){to->nodes + sign * sum.nodes, to->cpus + sign * sum.cpus, to->gpus + sign * sum.gpus};
}

#define FOREACH_OFFER(offer, choice, domain)                          \
    for (guint place = 0; place < (domain).count; place++)            \
        for (Offer * (offer) = leaf_at(choice, domain, place)->first, \
                     *end = leaf_at(choice, domain, place)->end;      \
             (offer) < end; (offer)++)

void count_open(const Choice *choice, Domain domain)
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
    if (rule->note_used_leaf != NULL && leaf->is_used && !is_met(&choice->need))
        rule->note_used_leaf(choice, domain, index);
    Unit *group = group_of(choice, rule, index);
    gboolean is_new = leaf->is_used && !group->group_is_used;
    group->group_is_used |= is_new;
    return is_new;
}

gboolean fill_domain(Choice *choice, const Rule *rule, Domain domain)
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
                   (leaf = rule->find_next_leaf(choice, rule, domain)) >= 0;)
        groups += empty_leaf(choice, rule, domain, (guint)leaf, rank);
    return groups <= rule->most_groups && is_met(&choice->need);
}

/* Choosing a domain. */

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

gboolean fill_best_domain(Choice *choice, const Rule *rule, Filler fill)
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
