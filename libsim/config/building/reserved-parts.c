#include "config/building/reserved-parts.h"

#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"

static void hold_cores(const GpusimCluster *cluster, Reservation *reservation, guint node, gint64 cores)
{
    if (reservation->cpus == NULL)
        reservation->cpus = g_new0(gint32, cluster->node_count);
    reservation->cpus[node] = (gint32)MIN(cores * cluster->nodes[node].threads, cluster->nodes[node].cpus);
}

static void read_core_counts(const GpusimCluster *cluster, Values values, Reservation *reservation)
{
    g_auto(GStrv) counts = g_strsplit(value_text(values, "CoreCnt", ""), ",", -1);
    guint nodes = bitset_count(reservation->nodes, cluster->node_count);
    if (nodes == 0)
        return;
    gboolean is_total = g_strv_length(counts) == 1;
    guint place = 0;
    BITSET_FOREACH (node, reservation->nodes, cluster->node_count) {
        gint64 cores = 0;
        if ((!is_total && g_strv_length(counts) != nodes) ||
            !parse_count(counts[is_total ? 0 : place], &cores)) {
            values_refuse(values, "CoreCnt", "a total, or a count for each node");
            return;
        }
        hold_cores(cluster, reservation, node, is_total ? cores / nodes + (place < cores % nodes) : cores);
        place++;
    }
}

/* An item is "node:0-3", or "0-3" for every node. Nodes that none names are held whole. */
static void read_core_ids(GpusimCluster *cluster, Values values, const Item *item, Reservation *reservation)
{
    const char *colon = strrchr(item->value, ':');
    g_autofree char *name = g_strndup(item->value, colon != NULL ? (gsize)(colon - item->value) : 0);
    g_autofree char *ranges = g_strdup_printf("[%s]", colon != NULL ? colon + 1 : item->value);
    g_autoptr(GPtrArray) ids = hostlist_expand(ranges, NULL);
    gboolean is_first = reservation->cpus == NULL;
    if (ids == NULL) {
        values_refuse(values, "CoreIDs", "core numbers such as 0-3,8");
        return;
    }
    values_spend(values, ids->len / 8);
    BITSET_FOREACH (node, reservation->nodes, cluster->node_count)
        if (colon == NULL || strcmp(name, cluster->nodes[node].name) == 0)
            hold_cores(cluster, reservation, node, ids->len);
        else if (is_first)
            hold_cores(cluster, reservation, node, MAX_COUNT);
}

/* Deals out the GPUs of one reservation. */
typedef struct {
    const GpusimCluster *cluster;
    Reservation *reservation;
    GHashTable *own, *others; /* of device_key(): held by it, and by reservations at the same time */
} Dealer;

static gpointer device_key(Device device)
{
    return GUINT_TO_POINTER(device.node * MAX_NODE_GPUS + device.index);
}

static void find_others(Dealer *dealer)
{
    const GArray *earlier = dealer->cluster->reservations;
    for (guint i = 0; i < earlier->len; i++) {
        const Reservation *other = &g_array_index(earlier, Reservation, i);
        if (other->gpus == NULL || !reservations_coincide(other, dealer->reservation))
            continue;
        for (guint place = 0; place < other->gpus->len; place++)
            g_hash_table_add(dealer->others, device_key(g_array_index(other->gpus, Device, place)));
    }
}

/* Takes up to `most` GPUs of a type, or of any for 0, from a node. Returns how many it took. */
static gint64 take_gpus(Dealer *dealer, guint node, Name type, gint64 most, gboolean may_overlap)
{
    const Node *hardware = &dealer->cluster->nodes[node];
    gint64 taken = 0;
    for (Device device = {node, 0}; device.index < (guint)hardware->gpus && taken < most; device.index++)
        if ((type == 0 || node_gpu_type(hardware, device.index) == type) &&
            (may_overlap || !g_hash_table_contains(dealer->others, device_key(device))) &&
            g_hash_table_add(dealer->own, device_key(device))) {
            g_array_append_val(dealer->reservation->gpus, device);
            taken++;
        }
    return taken;
}

/* Goes round the nodes, taking `step` GPUs from each, until there are enough. Returns how many are missing.
 */
static gint64 deal_gpus(Dealer *dealer, Name type, gint64 wanted, gint64 step)
{
    for (gboolean may_overlap = FALSE; wanted > 0;) {
        gint64 before = wanted;
        BITSET_FOREACH (node, dealer->reservation->nodes, dealer->cluster->node_count)
            wanted -= take_gpus(dealer, node, type, MIN(step, wanted), may_overlap);
        if (wanted == before && may_overlap)
            break;
        may_overlap = wanted == before;
    }
    return wanted;
}

static int compare_devices(gconstpointer a, gconstpointer b)
{
    return GPOINTER_TO_INT(device_key(*(const Device *)a)) - GPOINTER_TO_INT(device_key(*(const Device *)b));
}

/* A list of TRES as a reservation asks for it. */
typedef struct {
    const char *key;
    GArray *resources;
    gint64 times;         /* the number of nodes for TRESPerNode, else 1 */
    gboolean picks_nodes; /* nothing else says which nodes, or how many */
} Wish;

static gint64 wished_count(const Wish *wish, const char *name)
{
    for (guint i = 0; i < wish->resources->len; i++) {
        const Resource *resource = &g_array_index(wish->resources, Resource, i);
        if (same_word(resource->name, name) && *resource->type == '\0')
            return resource->count * wish->times;
    }
    return 0;
}

/* As in any list of TRES, the count without a type includes those with one. */
static void hold_gpus(GpusimCluster *cluster, Values values, const Wish *wish, Reservation *reservation)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    Dealer dealer = {cluster, reservation, own, others};
    gint64 step = wish->picks_nodes ? MAX_NODE_GPUS : 1;
    gint64 untyped = wished_count(wish, "gpu");
    gint64 missing = 0;
    reservation->gpus = g_array_new(FALSE, FALSE, sizeof(Device));
    find_others(&dealer);
    for (guint i = 0; i < wish->resources->len; i++) {
        const Resource *resource = &g_array_index(wish->resources, Resource, i);
        if (!same_word(resource->name, "gpu") || *resource->type == '\0')
            continue;
        Name type = cluster_find_gpu_type(cluster, resource->type);
        gint64 count = resource->count * wish->times;
        missing += type != 0 ? deal_gpus(&dealer, type, count, step) : count;
        untyped -= count;
        values_spend(values, cluster->node_count / 16);
    }
    missing += deal_gpus(&dealer, 0, MAX(0, untyped), step);
    values_spend(values, (reservation->gpus->len + g_hash_table_size(others)) / 4);
    g_array_sort(reservation->gpus, compare_devices);
    if (missing > 0)
        values_refuse_or_warn(
            values, wish->key, "no more GPUs of each type than the reservation's nodes have",
            GPUSIM_KIND_DOUBTFUL_INPUT,
            "Some reservations hold GPUs that their nodes do not have; those are left out.");
    if (reservation->gpus->len == 0)
        g_clear_pointer(&reservation->gpus, g_array_unref);
}

/* Keeps the first nodes that have what is asked for. */
static void drop_needless_nodes(const GpusimCluster *cluster, Reservation *reservation, gint64 nodes,
                                gint64 cpus)
{
    BITSET_FOREACH (node, reservation->nodes, cluster->node_count) {
        guint gpus = 0;
        if (reservation->gpus != NULL)
            devices_on(reservation->gpus, node, &gpus);
        if (reservation->gpus != NULL ? gpus == 0 : nodes <= 0 && cpus <= 0)
            bitset_remove(reservation->nodes, node);
        nodes--;
        cpus -= cluster->nodes[node].cpus;
    }
}

/* As evenly as the nodes' sizes allow, and at least one core of each. */
static void hold_cpus(const GpusimCluster *cluster, Reservation *reservation, gint64 cpus)
{
    gint64 nodes_left = bitset_count(reservation->nodes, cluster->node_count);
    gint64 cpus_beyond = 0;
    BITSET_FOREACH (node, reservation->nodes, cluster->node_count)
        cpus_beyond += cluster->nodes[node].cpus;
    BITSET_FOREACH (node, reservation->nodes, cluster->node_count) {
        cpus_beyond -= cluster->nodes[node].cpus;
        gint64 share = MAX(divide_up(MAX(1, cpus), MAX(1, nodes_left)), cpus - cpus_beyond);
        hold_cores(cluster, reservation, node, divide_up(share, cluster->nodes[node].threads));
        cpus -= reservation->cpus[node];
        nodes_left--;
    }
}

static void read_tres(GpusimCluster *cluster, Values values, const char *key, Reservation *reservation)
{
    g_autofree char *text = g_strdup(value_text(values, key, ""));
    g_autoptr(GArray) resources = tres_parse(text);
    if (resources == NULL) {
        values_refuse(values, key, "a form such as cpu=8,gres/gpu:a100=2");
        return;
    }
    for (guint i = 0; i < resources->len; i++)
        if (!is_one_of(g_array_index(resources, Resource, i).name, "node|cpu|gpu"))
            warn_as(cluster->warnings, GPUSIM_KIND_NOT_MODELLED,
                    "Reservations hold only nodes, cores and GPUs here, and not %s.",
                    g_array_index(resources, Resource, i).name);
    gboolean per_node = strcmp(key, "TRESPerNode") == 0;
    Wish wish = {key, resources, per_node ? bitset_count(reservation->nodes, cluster->node_count) : 1,
                 !per_node && entry_get(values.entry, "Nodes") == NULL &&
                     entry_get(values.entry, "NodeCnt") == NULL};
    gint64 nodes = wished_count(&wish, "node");
    gint64 cpus = wished_count(&wish, "cpu");
    if (wish.picks_nodes && nodes > 0) {
        drop_needless_nodes(cluster, reservation, nodes, 0);
        wish.picks_nodes = FALSE;
    }
    hold_gpus(cluster, values, &wish, reservation);
    if (wish.picks_nodes)
        drop_needless_nodes(cluster, reservation, 0, cpus);
    if (reservation->cpus == NULL && (cpus > 0 || reservation->gpus != NULL))
        hold_cpus(cluster, reservation, cpus);
}

void read_reserved_parts(GpusimCluster *cluster, Values values, Reservation *reservation)
{
    for (guint i = 0; i < values.entry->items->len && values_ok(values); i++) {
        const Item *item = &g_array_index(values.entry->items, Item, i);
        if (strcmp(item->key->name, "CoreIDs") == 0)
            read_core_ids(cluster, values, item, reservation);
    }
    if (entry_get(values.entry, "CoreCnt") != NULL)
        read_core_counts(cluster, values, reservation);
    if (entry_get(values.entry, "TRESPerNode") != NULL)
        read_tres(cluster, values, "TRESPerNode", reservation);
    else if (entry_get(values.entry, "TRES") != NULL)
        read_tres(cluster, values, "TRES", reservation);
    if (reservation->classes != NULL && reservation->cpus == NULL)
        BITSET_FOREACH (node, reservation->nodes, cluster->node_count)
            hold_cores(cluster, reservation, node, MAX_COUNT);
}
