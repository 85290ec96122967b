#include "model/record.h"

#include "base/constraint.h"
#include "base/hostlist.h"
#include "base/words.h"

#include <math.h>

/* Places in a node's row of `used`. The GPUs of type T are at USED_GPUS + T. */
enum {
    USED_CPUS,
    USED_MEMORY,
    USED_GPUS
};

#define ROUNDING 1e-3

void events_add_span(GArray *events, guint32 job, gint64 start, gint64 end)
{
    if (start != GPUSIM_NO_TIME && end > start)
        g_array_append_vals(events, (Event[]){{start, JOB_STARTS, job}, {end, JOB_ENDS, job}}, 2);
}

static int compare_events(gconstpointer a, gconstpointer b)
{
    const Event *x = a;
    const Event *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->kind, y->kind);
}

void events_sort(GArray *events)
{
    g_array_sort(events, compare_events); /* which is stable */
}

gint64 record_end(const Record *record, const Job *job)
{
    if (job->fate == FATE_RUNNING)
        return record->trace->last_time + 1;
    return job->end != GPUSIM_NO_TIME ? job->end : job->start + job->run_s;
}

static void free_node_list(gpointer list)
{
    if (list != NULL)
        g_array_unref(list);
}

static Name *match_gpu_types(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    Name *types = g_new0(Name, names_count(trace->names) + 1);
    for (guint i = 0; i < trace->requests->len; i++) {
        Totals held = request_held(g_ptr_array_index(trace->requests, i));
        Totals asked = request_totals(g_ptr_array_index(trace->requests, i));
        for (int slot = 0; slot < 2 * MAX_GPU_TYPES; slot++) {
            Name type = (slot < MAX_GPU_TYPES ? &held : &asked)->gpus[slot % MAX_GPU_TYPES].type;
            if (type != 0 && types[type] == 0)
                types[type] = cluster_find_gpu_type(cluster, trace_text(trace, type));
        }
    }
    return types;
}

Record *record_new(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    Record *record = g_new(Record, 1);
    guint stride = USED_GPUS + 1 + names_count(cluster->gpu_types);
    *record = (Record){
        .cluster = cluster,
        .trace = trace,
        .events = g_array_sized_new(FALSE, FALSE, sizeof(Event), 2 * trace->jobs->len),
        .node_lists = g_ptr_array_new_with_free_func(free_node_list),
        .usable = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .gpu_types = match_gpu_types(cluster, trace),
        .used = g_new0(double, (gsize)stride * cluster->node_count),
        .stride = stride,
    };
    g_ptr_array_set_size(record->node_lists, (gint)names_count(trace->names) + 1);
    guint started = 0;
    guint placed = 0;
    for (guint32 i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        if (job->start == GPUSIM_NO_TIME)
            continue;
        events_add_span(record->events, i, job->start, record_end(record, job));
        started++;
        placed += record_nodes(record, job->node_list)->len > 0;
    }
    events_sort(record->events);
    record->is_whole = placed >= 0.95 * started;
    return record;
}

void record_free(Record *record)
{
    g_array_unref(record->events);
    g_ptr_array_unref(record->node_lists);
    g_hash_table_unref(record->usable);
    g_free(record->gpu_types);
    g_free(record->used);
    g_free(record);
}

const GArray *record_nodes(Record *record, Name list)
{
    if (g_ptr_array_index(record->node_lists, list) != NULL)
        return g_ptr_array_index(record->node_lists, list);
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GPtrArray) names = list != 0 ? hostlist_expand(trace_text(record->trace, list), NULL) : NULL;
    for (guint i = 0; names != NULL && i < names->len; i++) {
        int node = cluster_find_node(record->cluster, g_ptr_array_index(names, i));
        if (node >= 0)
            g_array_append_val(nodes, node);
    }
    return g_ptr_array_index(record->node_lists, list) = nodes;
}

static void apply(Record *record, Event event)
{
    const Job *job = trace_job(record->trace, event.subject);
    const GArray *nodes = record_nodes(record, job->node_list);
    Totals held = request_held(trace_request(record->trace, job));
    double share = (event.kind == JOB_STARTS ? 1.0 : -1.0) / MAX(1, nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        double *used = record->used + (gsize)g_array_index(nodes, guint, i) * record->stride;
        used[USED_CPUS] += share * held.cpus;
        used[USED_MEMORY] += share * (double)held.mem_mb;
        for (const GpuCount *gpus = held.gpus; gpus < held.gpus + MAX_GPU_TYPES && gpus->count > 0; gpus++) {
            used[USED_GPUS] += share * gpus->count;
            if (record->gpu_types[gpus->type] != 0)
                used[USED_GPUS + record->gpu_types[gpus->type]] += share * gpus->count;
        }
    }
}

void record_advance(Record *record, gint64 time)
{
    const Event *events = (const Event *)record->events->data;
    for (; record->applied < record->events->len && events[record->applied].time <= time; record->applied++)
        apply(record, events[record->applied]);
}

double record_cpus_held(const Record *record, guint node)
{
    return record->used[(gsize)node * record->stride + USED_CPUS];
}

/* What it held, but the types of GPU that it asked for. */
static Totals needs_of(const Record *record, const Job *job)
{
    const Request *request = trace_request(record->trace, job);
    Totals needs = request_held(request);
    Totals asked = request_totals(request);
    if (count_gpus(asked.gpus) > 0)
        memcpy(needs.gpus, asked.gpus, sizeof needs.gpus);
    needs.nodes = MAX(1, needs.nodes);
    return needs;
}

/* `used` is the node's row, or NULL for an empty node. */
static double spare(const double *used, guint place, double capacity)
{
    return capacity - (used != NULL ? used[place] : 0) + ROUNDING;
}

static double spare_gpus(const Record *record, const Node *node, const double *used, Name asked)
{
    Name type = record->gpu_types[asked];
    return MIN(spare(used, USED_GPUS, node->gpus),
               spare(used, USED_GPUS + type, node_count_gpus(node, type)));
}

static gboolean holds_share(const Record *record, const Node *node, const double *used, const Totals *needs)
{
    if (spare(used, USED_CPUS, node->cpus - node->system_cpus) * needs->nodes < needs->cpus)
        return FALSE;
    if (record->cluster->tracks_memory && node->mem_mb > 0 &&
        spare(used, USED_MEMORY, node->mem_mb - node->system_mem_mb) * needs->nodes < (double)needs->mem_mb)
        return FALSE;
    for (const GpuCount *gpus = needs->gpus; gpus < needs->gpus + MAX_GPU_TYPES && gpus->count > 0; gpus++)
        if (spare_gpus(record, node, used, gpus->type) * needs->nodes < gpus->count)
            return FALSE;
    return TRUE;
}

static Bitset *nodes_of_partitions(const GpusimCluster *cluster, const char *asked)
{
    Bitset *nodes = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->partition_count; i++)
        if (*asked == '\0' || cluster->takes_any_partition
                ? i == cluster->default_partition
                : word_index(asked, ',', cluster->partitions[i].name) >= 0)
            for (guint word = 0; word < bitset_words(cluster->node_count); word++)
                nodes[word] |= cluster->partitions[i].nodes[word];
    return nodes;
}

static gboolean is_listed(const GArray *nodes, guint node)
{
    for (guint i = 0; i < nodes->len; i++)
        if (g_array_index(nodes, guint, i) == node)
            return TRUE;
    return FALSE;
}

const Bitset *record_usable_nodes(Record *record, const Job *job)
{
    Bitset *usable = g_hash_table_lookup(record->usable, GUINT_TO_POINTER(job->request));
    if (usable != NULL)
        return usable;
    const GpusimCluster *cluster = record->cluster;
    const Request *request = trace_request(record->trace, job);
    const GArray *required = record_nodes(record, request->required_nodes);
    const GArray *excluded = record_nodes(record, request->excluded_nodes);
    const char *constraint = trace_text(record->trace, request->constraint);
    Totals needs = needs_of(record, job);
    usable = nodes_of_partitions(cluster, trace_text(record->trace, request->partitions));
    BITSET_FOREACH (i, usable, cluster->node_count) {
        const Node *node = &cluster->nodes[i];
        if (node->down || !holds_share(record, node, NULL, &needs) || is_listed(excluded, i) ||
            (required->len >= (guint)needs.nodes && !is_listed(required, i)) ||
            (*constraint != '\0' && !constraint_matches(constraint, node->features)))
            bitset_remove(usable, i);
    }
    g_hash_table_insert(record->usable, GUINT_TO_POINTER(job->request), usable);
    return usable;
}

static gboolean has_room_for(Record *record, const Job *job, const Totals *needs)
{
    const Bitset *usable = record_usable_nodes(record, job);
    gint32 found = 0;
    BITSET_FOREACH (i, usable, record->cluster->node_count) {
        found +=
            holds_share(record, &record->cluster->nodes[i], record->used + (gsize)i * record->stride, needs);
        if (found == needs->nodes)
            return TRUE;
    }
    return FALSE;
}

gboolean record_has_room(Record *record, const Job *job)
{
    Totals needs = needs_of(record, job);
    return has_room_for(record, job, &needs);
}

char *record_name_shortage(Record *record, const Job *job)
{
    Totals gpus = needs_of(record, job);
    Totals cpus = {.nodes = gpus.nodes, .cpus = gpus.cpus};
    Totals memory = {.nodes = gpus.nodes, .mem_mb = gpus.mem_mb};
    gpus.cpus = 0;
    gpus.mem_mb = 0;
    if (!has_room_for(record, job, &(Totals){.nodes = gpus.nodes}))
        return g_strdup("nodes");
    const char *names[4] = {NULL};
    gsize count = 0;
    if (!has_room_for(record, job, &gpus))
        names[count++] = "GPUs of its kind";
    if (!has_room_for(record, job, &cpus))
        names[count++] = "CPUs";
    if (!has_room_for(record, job, &memory))
        names[count++] = "memory";
    return count > 0 ? g_strjoinv(" and ", (char **)names)
                     : g_strdup("a node with its GPUs, CPUs and memory free together");
}

gint32 record_idle_gpus(const Record *record, const Job *job, guint node)
{
    Totals needs = needs_of(record, job);
    gint32 idle = 0;
    for (const GpuCount *gpus = needs.gpus; gpus < needs.gpus + MAX_GPU_TYPES && gpus->count > 0; gpus++)
        idle += (gint32)MAX(0, floor(spare_gpus(record, &record->cluster->nodes[node],
                                                record->used + (gsize)node * record->stride, gpus->type)));
    return idle;
}
