/* Nodes that were away, by name: a node ran nothing while jobs that fit it waited for other nodes. */
#include "analysis/causes/cause.h"

#include "base/words.h"

enum {
    /* Each witness costs a look at every node, so a large cluster makes do with a sample. */
    NODE_LOOKS = 50000000,
    /* A longer history has more chances to mislead, so it needs more witnesses. */
    FEWEST_WITNESSES = 2,
    JOBS_PER_WITNESS = 400,
    ENOUGH_WITNESSES = 10,
};

#define MARGIN_OVER_CHANCE 1.5

/* A time in which a node was empty. */
typedef struct {
    guint node;
    gint64 last_start, from, until;
    const Stay *next;      /* the job that ends it, or NULL */
    guint witnesses;       /* that start at different times */
    gboolean saw_handover; /* one of them took nodes that another job had just given back */
    gint64 first_wanted, last_wanted;
    double waited_s;
} Lull;

/* For each node, an array of its lulls in order. */
static GPtrArray *find_lulls(const History *history, guint node_count, gint64 began)
{
    GPtrArray *lulls = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree Lull *open = g_new(Lull, node_count);
    for (guint node = 0; node < node_count; node++) {
        g_ptr_array_add(lulls, g_array_new(FALSE, FALSE, sizeof(Lull)));
        open[node] = (Lull){node, began, began, .until = history->period.to + 1};
    }
    for (const Stay *stay = history->stays; stay < history->stays + history->count; stay++)
        for (guint i = 0; i < stay->node_count; i++) {
            guint node = g_array_index(history->nodes, guint, stay->first_node + i);
            if (stay->start - open[node].from > 2 * history->lag_s)
                g_array_append_vals(
                    lulls->pdata[node],
                    &(Lull){node, open[node].last_start, open[node].from, stay->start, .next = stay}, 1);
            open[node].last_start = stay->start;
            open[node].from = MAX(open[node].from, stay->end);
        }
    for (guint node = 0; node < node_count; node++)
        if (open[node].from < open[node].until)
            g_array_append_val(lulls->pdata[node], open[node]);
    return lulls;
}

static int compare_time_with_lull(const void *time, const void *lull)
{
    gint64 at = *(const gint64 *)time;
    return at < ((const Lull *)lull)->from ? -1 : at >= ((const Lull *)lull)->until;
}

static Lull *lull_at(const GPtrArray *lulls, guint node, gint64 time)
{
    const GArray *own = lulls->pdata[node];
    return own->len > 0 ? bsearch(&time, own->data, own->len, sizeof(Lull), compare_time_with_lull) : NULL;
}

/* The scheduler may have kept the node empty on purpose, for a wide job that this one would have delayed. */
static gboolean was_reserved(const Lull *lull, const Stay *stay)
{
    return lull->next != NULL && lull->next->node_count > 1 && lull->next->eligible <= stay->start &&
           (lull->next == stay || stay->start + stay->limit_s > lull->until);
}

static void hear_witness(const History *history, Record *record, const GPtrArray *lulls, const Stay *stay,
                         GPtrArray *idle)
{
    gint64 time = stay->start - history->lag_s;
    const Bitset *usable = record_usable_nodes(record, stay->job);
    g_ptr_array_set_size(idle, 0);
    BITSET_FOREACH (node, usable, lulls->len) {
        Lull *lull = lull_at(lulls, node, time);
        if (lull != NULL && lull->from < time - history->lag_s && !was_reserved(lull, stay))
            g_ptr_array_add(idle, lull);
    }
    for (guint i = 0; idle->len >= stay->node_count && i < idle->len; i++) {
        Lull *lull = idle->pdata[i];
        gint64 from = MAX(lull->from, stay->ready);
        lull->first_wanted = lull->witnesses > 0 ? MIN(lull->first_wanted, from) : from;
        lull->waited_s += (double)(stay->start - from) / idle->len;
        lull->witnesses += lull->witnesses == 0 || time > lull->last_wanted;
        lull->saw_handover |= stay->freed > 0;
        lull->last_wanted = stay->start;
    }
}

static int compare_lengths(gconstpointer a, gconstpointer b)
{
    const Lull *x = a;
    const Lull *y = b;
    return COMPARE(y->last_wanted - y->first_wanted, x->last_wanted - x->first_wanted);
}

/* The lulls with enough witnesses, first the one in which jobs waited for the longest time. */
static GArray *find_suspects(const Inquiry *inquiry, const History *history)
{
    guint node_count = inquiry->schedule->cluster->node_count;
    g_autoptr(GPtrArray) lulls = find_lulls(history, node_count, replay_start(inquiry->schedule->trace));
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    guint step = 1 + (guint)((guint64)history->count * node_count / NODE_LOOKS);
    for (guint i = 0; i < history->count; i += step)
        if (stay_is_witness(history, &history->stays[i]))
            hear_witness(history, inquiry->record, lulls, &history->stays[i], idle);

    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Lull));
    for (guint node = 0; node < node_count; node++) {
        const GArray *own = lulls->pdata[node];
        for (guint i = 0; i < own->len; i++)
            if (g_array_index(own, Lull, i).witnesses >=
                    CLAMP(history->count / JOBS_PER_WITNESS, FEWEST_WITNESSES, ENOUGH_WITNESSES) &&
                g_array_index(own, Lull, i).saw_handover)
                g_array_append_val(suspects, g_array_index(own, Lull, i));
    }
    g_array_sort(suspects, compare_lengths);
    return suspects;
}

static gboolean go_together(const Lull *lead, const Lull *lull)
{
    gint64 length_s = lead->last_wanted - lead->first_wanted;
    return ABS(lead->last_wanted - lull->last_wanted) <= length_s / 10 &&
           lull->last_start < lead->first_wanted + length_s / 4;
}

/* Reports the first lull with those like it, which it marks as having no witnesses left. The drain began
 * after the last start on any of the nodes, and most likely before the first of them fell empty. */
static void report(const Inquiry *inquiry, Lull *first, const Lull *end, GPtrArray *causes)
{
    g_autofree Bitset *nodes = bitset_new(inquiry->schedule->cluster->node_count);
    Lull all = *first;
    all.waited_s = 0;
    for (Lull *lull = first, lead = *first; lull < end; lull++)
        if (lull->witnesses > 0 && go_together(&lead, lull)) {
            bitset_add(nodes, lull->node);
            all.last_start = MAX(all.last_start, lull->last_start);
            all.from = MIN(all.from, lull->from);
            all.until = MIN(all.until, lull->until);
            all.waited_s += lull->waited_s;
            lull->witnesses = 0;
        }
    gint64 length_s = all.last_wanted - all.first_wanted;
    gint64 from = MAX(all.last_start + MAX(0, all.from - all.last_start) / 2,
                      MIN(all.from, all.first_wanted - length_s) - length_s);
    gint64 until = MIN(all.until, all.last_wanted + length_s);
    guint count = bitset_count(nodes, inquiry->schedule->cluster->node_count);
    GpusimCause *cause = causes_add(
        causes, "idle-nodes",
        g_strdup_printf(
            "%u node%s ran nothing while %u or more jobs that would have fitted waited for other nodes.",
            count, plural(count), all.witnesses),
        format_drain(inquiry->schedule, nodes, from, until), "sacctmgr -P show event");
    cause->from = from;
    cause->to = until;
    cause->share = inquiry_share(inquiry, all.waited_s);
}

/* Lulls that the model accounts for are dropped. The rest of the replay's show how long chance makes them. */
static GArray *find_unknown_suspects(const Inquiry *inquiry, const History *history)
{
    GArray *suspects = find_suspects(inquiry, history);
    guint kept = 0;
    for (guint i = 0; i < suspects->len; i++) {
        Lull lull = g_array_index(suspects, Lull, i);
        g_autofree Bitset *closed = find_closed_nodes(
            inquiry->schedule->cluster, lull.first_wanted + (lull.last_wanted - lull.first_wanted) / 2);
        g_autofree Bitset *closed_later =
            find_closed_nodes(inquiry->schedule->cluster, lull.until - 2 * history->lag_s);
        if (!bitset_has(closed, lull.node) && !bitset_has(closed_later, lull.node))
            g_array_index(suspects, Lull, kept++) = lull;
    }
    return g_array_set_size(suspects, kept);
}

void find_idle_nodes(const Inquiry *inquiry, GPtrArray *causes)
{
    g_autoptr(GArray) by_chance = find_unknown_suspects(inquiry, inquiry->replayed);
    g_autoptr(GArray) suspects = find_unknown_suspects(inquiry, inquiry->real);
    const Lull *longest = by_chance->len > 0 ? &g_array_index(by_chance, Lull, 0) : NULL;
    double least_s =
        longest != NULL ? MARGIN_OVER_CHANCE * (double)(longest->last_wanted - longest->first_wanted) : 0;
    Lull *all = (Lull *)suspects->data;
    for (guint i = 0; i < suspects->len && causes->len < 4 * MOST_EVENTS; i++)
        if (all[i].witnesses > 0 && (double)(all[i].last_wanted - all[i].first_wanted) > least_s)
            report(inquiry, &all[i], all + suspects->len, causes);
    causes_keep_largest_events(causes);
}
