/* A job is taken to have shared its cores with as many jobs as its partition allowed. A replay under the
 * site's own settings can crowd it no further, and so slows nobody twice. Recorded starts bound that number:
 * if they show less sharing than the files allow, the files are newer than the trace. They also show whether
 * a --set line that allows more only completes the site. */
#include "whatif/shared-cores.h"

#include "model/record.h"
#include "whatif/subject.h"

#include <math.h>

#define ROUNDING 1e-3

static gint32 jobs_per_core(const Partition *partition, gboolean job_asks)
{
    gboolean shares =
        partition->oversubscribe == SHARE_FORCE || (partition->oversubscribe == SHARE_YES && job_asks);
    return shares ? partition->jobs_per_core : 1;
}

static gboolean may_share_cores(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    gboolean any_asks = FALSE;
    for (guint i = 0; i < trace->requests->len; i++)
        any_asks |=
            (((const Request *)g_ptr_array_index(trace->requests, i))->flags & REQUEST_OVERSUBSCRIBE) != 0;
    for (guint i = 0; i < cluster->partition_count; i++)
        if (jobs_per_core(&cluster->partitions[i], any_asks) > 1)
            return TRUE;
    return FALSE;
}

static gboolean overlap(const GpusimCluster *cluster, const Partition *a, const Partition *b)
{
    for (guint word = 0; word < bitset_words(cluster->node_count); word++)
        if ((a->nodes[word] & b->nodes[word]) != 0)
            return TRUE;
    return FALSE;
}

/* The jobs of other partitions on the same nodes may crowd them further than a partition's own. */
static gint32 most_jobs_per_core(const GpusimCluster *cluster, const Partition *partition)
{
    gint32 most = 1;
    for (guint i = 0; i < cluster->partition_count; i++)
        if (jobs_per_core(&cluster->partitions[i], TRUE) > most &&
            overlap(cluster, partition, &cluster->partitions[i]))
            most = cluster->partitions[i].jobs_per_core;
    return most;
}

static double usable_cpus(const Node *node)
{
    return MAX(1, node->cpus - node->system_cpus);
}

/* By partition: the most CPUs that jobs held of one of its nodes, for each that the node has. */
static void find_peaks_by_node(Record *record, double *peaks)
{
    const GpusimCluster *cluster = record->cluster;
    g_autofree double *of_node = g_new0(double, cluster->node_count);
    for (guint i = 0; i < record->events->len; i++) {
        Event event = g_array_index(record->events, Event, i);
        record_advance(record, event.time);
        const GArray *nodes = record_nodes(record, trace_job(record->trace, event.subject)->node_list);
        for (guint place = 0; place < nodes->len; place++) {
            guint node = g_array_index(nodes, guint, place);
            of_node[node] =
                MAX(of_node[node], record_cpus_held(record, node) / usable_cpus(&cluster->nodes[node]));
        }
    }
    for (guint i = 0; i < cluster->partition_count; i++)
        BITSET_FOREACH (node, cluster->partitions[i].nodes, cluster->node_count)
            peaks[i] = MAX(peaks[i], of_node[node]);
}

/* Without node lists, the same for all of a partition's nodes together. */
static void find_peaks_by_partition(const Record *record, double *peaks)
{
    const GpusimCluster *cluster = record->cluster;
    g_autofree double *held = g_new0(double, cluster->partition_count);
    g_autofree double *most = g_new0(double, cluster->partition_count);
    for (guint i = 0; i < record->events->len; i++) {
        Event event = g_array_index(record->events, Event, i);
        const Request *request = trace_request(record->trace, trace_job(record->trace, event.subject));
        guint own = first_partition(cluster, trace_text(record->trace, request->partitions));
        held[own] += (event.kind == JOB_STARTS ? 1 : -1) * (double)MAX(1, request_held(request).cpus);
        most[own] = MAX(most[own], held[own]);
    }
    for (guint i = 0; i < cluster->partition_count; i++) {
        double cpus = 0;
        BITSET_FOREACH (node, cluster->partitions[i].nodes, cluster->node_count)
            cpus += usable_cpus(&cluster->nodes[node]);
        for (guint other = 0; other < cluster->partition_count; other++)
            if (overlap(cluster, &cluster->partitions[i], &cluster->partitions[other]))
                peaks[other] += most[i] / cpus;
    }
}

/* By partition, the most jobs that the record shows on a core. NULL if the trace has no starts. */
static double *find_peaks(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    g_autoptr(Record) record = record_new(cluster, trace);
    if (record->events->len == 0)
        return NULL;
    double *peaks = g_new0(double, cluster->partition_count);
    if (record->is_whole)
        find_peaks_by_node(record, peaks);
    else
        find_peaks_by_partition(record, peaks);
    return peaks;
}

/* The most that its partitions allow, and no more than `peaks` shows if there are any. */
static double request_jobs_per_core(const GpusimCluster *cluster, const GpusimTrace *trace,
                                    const Request *request, const double *peaks)
{
    double most = 1;
    for (guint i = 0; i < cluster->partition_count; i++) {
        const Partition *partition = &cluster->partitions[i];
        if (jobs_per_core(partition, (request->flags & REQUEST_OVERSUBSCRIBE) != 0) == 1 ||
            !lists_partition(cluster, trace_text(trace, request->partitions), i))
            continue;
        double allowed = most_jobs_per_core(cluster, partition);
        most = MAX(most, peaks != NULL ? MIN(allowed, ceil(peaks[i] - ROUNDING)) : allowed);
    }
    return most;
}

/* By request. The caller frees them. */
static double *list_recorded_jobs_per_core(const GpusimCluster *changed, const GpusimTrace *trace)
{
    const GpusimCluster *baseline = cluster_baseline(changed);
    g_autofree double *peaks = find_peaks(baseline, trace);
    const GpusimCluster *cluster = peaks != NULL ? baseline : cluster_site(baseline);
    double *by_request = g_new0(double, trace->requests->len + 1);
    for (guint i = 0; i < trace->requests->len; i++)
        by_request[i] = request_jobs_per_core(cluster, trace, g_ptr_array_index(trace->requests, i), peaks);
    return by_request;
}

gboolean may_crowd_cores(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    if (!may_share_cores(cluster, trace))
        return FALSE;
    g_autofree double *recorded = list_recorded_jobs_per_core(cluster, trace);
    for (guint i = 0; i < trace->requests->len; i++)
        if (request_jobs_per_core(cluster, trace, g_ptr_array_index(trace->requests, i), NULL) > recorded[i])
            return TRUE;
    return FALSE;
}

void note_recorded_core_shares(GpusimSchedule *schedule)
{
    GpusimTrace *trace = schedule->variant;
    if (!may_share_cores(schedule->cluster, trace))
        return;
    g_autofree double *recorded = list_recorded_jobs_per_core(schedule->cluster, trace);
    for (guint i = 0; i < trace->jobs->len; i++)
        trace->paces[i].core_share = 1 / recorded[trace_job(trace, i)->request];
}

gint64 count_recorded_core_sharers(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    if (!may_share_cores(cluster, trace))
        return 0;
    g_autofree double *recorded = list_recorded_jobs_per_core(cluster, trace);
    gint64 sharers = 0;
    for (guint i = 0; i < trace->jobs->len; i++)
        sharers += (gint64)recorded[trace_job(trace, i)->request] - 1;
    return sharers;
}
