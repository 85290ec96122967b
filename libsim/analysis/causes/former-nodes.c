/* Nodes that have since been removed: for a time, jobs held more than the configuration has. */
#include "analysis/causes/cause.h"
#include "base/duration.h"

#include <math.h>

enum {
    FEWEST_STARTS = 30,
    LONGEST_PAUSE_S = 4 * DAY_S
};

/* Starts that leave the pool more than full, with no long pause between them. */
typedef struct {
    guint starts;
    TimeRange range;
    double excess; /* the mean, in nodes */
    double peak;
} Surplus;

static Surplus find_longest_surplus(const Pool *pool)
{
    Surplus longest = {0};
    Surplus surplus = {0};
    for (guint i = 0; i < pool->stays->len; i++) {
        const Stay *stay = pool->stays->pdata[i];
        if (stay->busy < pool->node_count + 1)
            continue;
        if (surplus.starts == 0 || stay->start - surplus.range.to > LONGEST_PAUSE_S)
            surplus = (Surplus){.range.from = stay->start};
        surplus.range.to = stay->start;
        surplus.excess += (stay->busy - pool->node_count - surplus.excess) / ++surplus.starts;
        surplus.peak = MAX(surplus.peak, stay->busy);
        longest = surplus.starts > longest.starts ? surplus : longest;
    }
    return longest;
}

static void append_hardware(GString *lines, const GpusimCluster *cluster, const Node *node)
{
    g_string_append_printf(lines, " CPUs=%d", node->cpus);
    if (node->mem_mb > 0)
        g_string_append_printf(lines, " RealMemory=%d", node->mem_mb);
    for (guint i = 0; i < node->group_count; i++) {
        const char *type = names_text(cluster->gpu_types, node->groups[i].type);
        g_string_append_printf(lines, "%sgpu:%s%s%d", i == 0 ? " Gres=" : ",", type, *type != '\0' ? ":" : "",
                               node->groups[i].count);
    }
}

/* They are like the pool's first node, and in its partitions. */
static char *format_lines(const Inquiry *inquiry, guint index, Surplus surplus)
{
    const GpusimCluster *cluster = inquiry->schedule->cluster;
    guint like = bitset_next(inquiry->real->pools[index].nodes, cluster->node_count, 0);
    g_autofree char *names = g_strdup_printf("former%u-[1-%.0f]", index + 1, ceil(surplus.excess));
    g_autofree char *from = format_time(inquiry->schedule->trace, surplus.range.from);
    g_autofree char *until = format_time(inquiry->schedule->trace, surplus.range.to);
    GString *lines = g_string_new(NULL);
    g_string_append_printf(lines, "NodeName=%s", names);
    append_hardware(lines, cluster, &cluster->nodes[like]);
    for (guint i = 0; i < cluster->partition_count && !cluster->takes_any_partition; i++)
        if (bitset_has(cluster->partitions[i].nodes, like)) {
            g_autofree char *partition = quote_name(cluster->partitions[i].name);
            g_string_append_printf(lines, "; PartitionName=%s Nodes+=%s", partition, names);
        }
    g_string_append_printf(lines,
                           "; DownNodes=%s EndTime=%s State=DRAIN; DownNodes=%s StartTime=%s State=DRAIN",
                           names, from, names, until);
    return g_string_free(lines, FALSE);
}

/* Where jobs share what they are given, the replay's use passes the hardware too. Node lists name such nodes,
 * so loading restores them. */
void find_former_nodes(const Inquiry *inquiry, GPtrArray *causes)
{
    for (guint i = 0; i < inquiry->real->pool_count && !inquiry->record->is_whole; i++) {
        const Pool *pool = &inquiry->real->pools[i];
        Surplus surplus = find_longest_surplus(pool);
        if (surplus.starts < FEWEST_STARTS || pool->node_count == 0 ||
            find_longest_surplus(&inquiry->replayed->pools[i]).starts > 0)
            continue;
        GpusimCause *cause =
            causes_add(causes, "former-nodes",
                       g_strdup_printf("The configuration has %u nodes for these jobs, but for a time they "
                                       "held more: at %u starts, and up to %.0f.",
                                       pool->node_count, surplus.starts, surplus.peak),
                       format_lines(inquiry, i, surplus), "sacctmgr -P show event event=cluster");
        cause->from = surplus.range.from;
        cause->to = surplus.range.to;
    }
}
