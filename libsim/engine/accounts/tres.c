#include "engine/accounts/tres.h"

#include "base/words.h"

#include <math.h>

Tres tres_named(const GpusimCluster *cluster, const char *name)
{
    const char *tracked = cluster->accounting.tracked_tres;
    int plain = word_index("|cpu|mem|node|billing", '|', name);
    if (plain >= 0)
        return (Tres){.kind = TRES_JOB + plain};
    if (tracked != NULL && word_index(tracked, ',', name) < 0)
        return (Tres){.kind = TRES_NONE};
    if (starts_with_word(name, "license/"))
        return (Tres){.kind = TRES_LICENSE, .license = name + strlen("license/")};
    if (starts_with_word(name, "gres/gpu:")) {
        Name type = cluster_find_gpu_type(cluster, name + strlen("gres/gpu:"));
        return (Tres){.kind = type != 0 ? TRES_GPU : TRES_NONE, .gpu_type = type};
    }
    int gres = word_index("gres/gpu|gres/shard|gres/mps", '|', name);
    return (Tres){.kind = gres >= 0 ? TRES_GPU + gres : TRES_NONE};
}

gboolean tres_equal(Tres a, Tres b)
{
    return a.kind == b.kind && a.gpu_type == b.gpu_type && g_strcmp0(a.license, b.license) == 0;
}

JobSize size_of_shape(const GpusimSchedule *schedule, const Shape *shape)
{
    JobSize size = {
        schedule, shape, NULL, shape->nodes_min, shape->cpus.total, 0, shape_count_gpus(shape, 0)};
    size.mem_mb = shape->mem_mb * (shape->mem_scope == MEMORY_PER_CPU   ? size.cpus
                                   : shape->mem_scope == MEMORY_PER_GPU ? size.gpus
                                                                        : size.nodes);
    return size;
}

JobSize size_of_totals(const GpusimSchedule *schedule, const Shape *shape, const Totals *totals)
{
    return (JobSize){
        schedule, shape, NULL, totals->nodes, totals->cpus, totals->mem_mb, totals->gpus[0].count};
}

JobSize size_of_run(const GpusimSchedule *schedule, const Shape *shape, const Run *run)
{
    return (JobSize){schedule, shape, run, run->nodes, run->cpus, run->mem_mb, run->gpus};
}

GArray *resolve_weights(const GpusimCluster *cluster, const GArray *amounts)
{
    GArray *weights = g_array_new(FALSE, FALSE, sizeof(TresWeight));
    for (guint i = 0; i < amounts->len; i++) {
        const TresAmount *amount = &g_array_index(amounts, TresAmount, i);
        TresWeight weight = {tres_named(cluster, amount->tres), amount->amount};
        g_array_append_val(weights, weight);
    }
    return weights;
}

/* Until a job has its devices only a typed request counts, so an untyped one slips past a typed limit. */
static gint64 count_typed_gpus(const JobSize *size, Name type)
{
    if (size->run == NULL || size->gpus == 0)
        return shape_count_gpus(size->shape, type);
    gint64 count = 0;
    const Site *site = schedule_first_site(size->schedule, size->run);
    for (gint32 i = 0; i < size->run->nodes; i++, site = site_next(site))
        for (guint32 gpu = 0; gpu < site->gpus; gpu++)
            count += node_gpu_type(&size->schedule->cluster->nodes[site->node], site->devices[gpu]) == type;
    return count;
}

static gint64 count_licenses(const char *list, const char *name)
{
    gsize length = strlen(name);
    for (const char *at = list; *at != '\0'; at += strcspn(at, ","), at += *at == ',')
        if (g_ascii_strncasecmp(at, name, length) == 0 && at[length] == ':')
            return g_ascii_strtoll(at + length + 1, NULL, 10);
    return 0;
}

static gint64 count_plain(Tres tres, const JobSize *size)
{
    const Shape *shape = size->shape;
    switch (tres.kind) {
    case TRES_JOB:
        return 1;
    case TRES_CPU:
        return size->cpus;
    case TRES_MEMORY:
        return size->mem_mb;
    case TRES_NODE:
        return size->nodes;
    case TRES_GPU:
        return tres.gpu_type == 0 ? size->gpus : count_typed_gpus(size, tres.gpu_type);
    case TRES_SHARD:
    case TRES_MPS:
        return shape->mps == (tres.kind == TRES_MPS) ? shape->shards.count * size->nodes : 0;
    case TRES_LICENSE:
        return count_licenses(trace_text(size->schedule->trace, shape->licenses), tres.license);
    default:
        return 0;
    }
}

/* The terms of a billing so far. */
typedef struct {
    double sum, largest;
} Bill;

static void add_term(Bill *bill, const GpusimCluster *cluster, const TresWeight *weight, double amount)
{
    PriorityFlags flags = cluster->priority.flags;
    gboolean only_if_largest = flags & PRIORITY_MAX_TRES_GRES
                                   ? weight->tres.kind <= TRES_NODE
                                   : (flags & PRIORITY_MAX_TRES) && weight->tres.kind != TRES_LICENSE;
    if (only_if_largest)
        bill->largest = MAX(bill->largest, weight->weight * amount);
    else
        bill->sum += weight->weight * amount;
}

double billing_rate(const JobSize *size, const GArray *billing)
{
    Bill bill = {.sum = billing->len == 0 ? (double)size->cpus : 0};
    for (guint i = 0; i < billing->len; i++) {
        const TresWeight *weight = &g_array_index(billing, TresWeight, i);
        add_term(&bill, size->schedule->cluster, weight, (double)count_plain(weight->tres, size));
    }
    return bill.sum + bill.largest;
}

double tres_amount(Tres tres, const JobSize *size, const GArray *billing)
{
    return tres.kind == TRES_BILLING ? floor(billing_rate(size, billing)) : (double)count_plain(tres, size);
}

static double count_on_node(Tres tres, const Node *node)
{
    const gint64 amounts[TRES_LICENSE + 1] = {
        [TRES_CPU] = node->cpus,
        [TRES_MEMORY] = node->mem_mb,
        [TRES_NODE] = 1,
        [TRES_GPU] = node_count_gpus(node, tres.gpu_type),
        [TRES_SHARD] = node->shards > 0 ? node_count_parts(node) : 0,
        [TRES_MPS] = node->mps > 0 ? node_count_parts(node) : 0,
    };
    return (double)amounts[tres.kind];
}

/* On some nodes, or with NULL on all. Licences belong to every set of nodes. */
static double count_on_nodes(Tres tres, const GpusimCluster *cluster, const Bitset *nodes)
{
    double total = 0;
    for (guint i = 0; i < cluster->licenses->len && tres.kind == TRES_LICENSE; i++) {
        const TresAmount *license = &g_array_index(cluster->licenses, TresAmount, i);
        total += same_word(license->tres + strlen("license/"), tres.license) ? license->amount : 0;
    }
    for (guint i = 0; i < cluster->node_count; i++)
        total += nodes == NULL || bitset_has(nodes, i) ? count_on_node(tres, &cluster->nodes[i]) : 0;
    return total;
}

double tres_in_partition(Tres tres, const GpusimCluster *cluster, guint partition, const GArray *billing)
{
    const Bitset *nodes = cluster->partitions[partition].nodes;
    if (tres.kind != TRES_BILLING)
        return count_on_nodes(tres, cluster, nodes);
    Bill bill = {.sum = billing->len == 0 ? count_on_nodes((Tres){.kind = TRES_CPU}, cluster, nodes) : 0};
    for (guint i = 0; i < billing->len; i++) {
        const TresWeight *weight = &g_array_index(billing, TresWeight, i);
        add_term(&bill, cluster, weight, count_on_nodes(weight->tres, cluster, nodes));
    }
    return floor(bill.sum + bill.largest);
}

static double bill_node(const GpusimCluster *cluster, const Node *node, const GArray *billing)
{
    Bill bill = {.sum = billing->len == 0 ? (double)node->cpus : 0};
    for (guint i = 0; i < billing->len; i++) {
        const TresWeight *weight = &g_array_index(billing, TresWeight, i);
        add_term(&bill, cluster, weight, count_on_node(weight->tres, node));
    }
    return floor(bill.sum + bill.largest);
}

double tres_in_cluster(Tres tres, const GpusimCluster *cluster, const GPtrArray *billings)
{
    if (tres.kind != TRES_BILLING)
        return count_on_nodes(tres, cluster, NULL);
    double total = 0;
    for (guint node = 0; node < cluster->node_count; node++) {
        double dearest = 0;
        for (guint p = 0; p < cluster->partition_count; p++)
            if (bitset_has(cluster->partitions[p].nodes, node))
                dearest = fmax(dearest, bill_node(cluster, &cluster->nodes[node], billings->pdata[p]));
        total += dearest;
    }
    return total;
}
