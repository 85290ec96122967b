/* Placing a job, or each of its segments, in blocks. */
#include "base/quantity.h"
#include "base/words.h"
#include "engine/resources/domains.h"
#include "engine/resources/topology.h"

/* The smallest that holds the rest of the job costs least, and then the largest. */
static gint64 cost_of(const Choice *choice, gint64 nodes)
{
    return nodes >= choice->need.nodes ? nodes : G_MAXINT64 - nodes;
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

static int find_next_block(const Choice *choice, const Rule *rule, Domain domain)
{
    int best = -1;
    for (guint place = 0; place < domain.count; place++) {
        guint leaf = domain.leaves[place];
        if (choice->units[leaf].pool.nodes > 0 &&
            (best < 0 || is_better_block(choice, rule, leaf, (guint)best)))
            best = (int)leaf;
    }
    return best;
}

/* So many nodes lie in one block of the smallest size that holds them, and in as few as can be of the size
 * below. If no size holds them, the whole topology counts as a block. */
static Rule block_rule(const Topology *topology, Domain within, gint64 nodes)
{
    Rule rule = {within, topology->units->len, 1, .find_next_leaf = find_next_block};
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

gboolean place_in_blocks(Choice *choice)
{
    const Topology *topology = choice->topology;
    const Shape *shape = choice->shape;
    gint64 nodes = choice->need.nodes;
    if (shape->segment_rule & SEGMENTS_SPREAD)
        nodes = nodes / shape->segment * divide_up(shape->segment, topology->base_size) * topology->base_size;
    Rule rule = block_rule(topology, tree_at(topology, 0), nodes);
    if (shape->segment > 0 && !(shape->segment_rule & SEGMENTS_CONSOLIDATED))
        rule.width = rule.within.count;
    return fill_best_domain(choice, &rule, shape->segment > 0 ? fill_with_segments : fill_domain);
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
