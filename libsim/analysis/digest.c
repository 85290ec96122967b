/* Digests are kept in users' baselines, so what goes into them is listed here by name and must not change. */
#include "analysis/digest.h"

#include "config/load.h"
#include "model/schedule.h"

#include <gpusim/digest.h>
#include <string.h>

static void add_numbers(GChecksum *sum, const gint64 *numbers, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        gint64 portable = GINT64_TO_LE(numbers[i]);
        g_checksum_update(sum, (const guchar *)&portable, sizeof portable);
    }
}

#define ADD_NUMBERS(sum, ...) \
    add_numbers(sum, (gint64[]){__VA_ARGS__}, sizeof((gint64[]){__VA_ARGS__}) / sizeof(gint64))

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_gpus(GChecksum *sum, const GpusimTrace *trace, const GpuCount *gpus, gsize count)
{
    for (gsize i = 0; i < count && gpus[i].count > 0; i++) {
        add_text(sum, trace_text(trace, gpus[i].type));
        ADD_NUMBERS(sum, gpus[i].count);
    }
    ADD_NUMBERS(sum, 0);
}

static void add_request(GChecksum *sum, const GpusimTrace *trace, const Request *request)
{
    const Name names[] = {request->partitions,     request->constraint, request->required_nodes,
                          request->excluded_nodes, request->dependency, request->licenses,
                          request->reservation};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        add_text(sum, trace_text(trace, names[i]));
    ADD_NUMBERS(sum, request->mem_mb, request->mem_scope, request->flags, request->nodes_min,
                request->nodes_max, request->cpus, request->tasks, request->task_cpus, request->node_tasks,
                request->gpu_cpus, request->gpu_scope, request->gpu_milli, request->nice,
                request->array_throttle, request->held.mem_mb, request->held.nodes, request->held.cpus);
    add_gpus(sum, trace, request->gpus, MAX_GPU_TYPES);
    add_gpus(sum, trace, request->held.gpus, MAX_GPU_TYPES);
    add_gpus(sum, trace, &request->shards, 1);
    if (request->job_class != 0)
        add_text(sum, trace_text(trace, request->job_class));
}

/* A request is spelled out where it first comes up, and after that goes by the number of its coming. */
static void add_job(GChecksum *sum, const GpusimTrace *trace, const Job *job, guint32 *numbers,
                    guint32 *count)
{
    if (numbers[job->request] == 0) {
        numbers[job->request] = ++*count;
        add_request(sum, trace, trace_request(trace, job));
    }
    gint64 priority = 0;
    memcpy(&priority, &job->priority, sizeof priority);
    add_text(sum, job->id);
    add_text(sum, trace_text(trace, job->name));
    add_text(sum, trace_text(trace, job->user));
    add_text(sum, trace_text(trace, job->account));
    add_text(sum, trace_text(trace, job->qos));
    add_text(sum, trace_text(trace, job->node_list));
    ADD_NUMBERS(sum, numbers[job->request], job->submit, job->eligible, job->start, job->end, job->run_s,
                job->limit_s, priority, job->fate, job->failed, job->gpu_use, job->gpu_mem_mb);
    if (job->gpu_speeds != 0)
        add_text(sum, trace_text(trace, job->gpu_speeds));
}

/* Only jobs with --switches or --segment count, so that the digests of other traces stay as they are. */
static void add_topology_requests(GChecksum *sum, const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Request *request = trace_request(trace, trace_job(trace, trace->by_submit[i]));
        if (request->switches > 0 || request->segment > 0)
            ADD_NUMBERS(sum, i, request->switches, request->switch_wait_s, request->segment,
                        request->segment_rule);
    }
}

static GChecksum *sum_jobs(const GpusimTrace *trace)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree guint32 *numbers = g_new0(guint32, trace->requests->len + 1);
    guint32 count = 0;
    ADD_NUMBERS(sum, trace->window_start, trace->jobs->len);
    for (guint i = 0; i < trace->jobs->len; i++)
        add_job(sum, trace, trace_job(trace, trace->by_submit[i]), numbers, &count);
    for (guint i = 0; i < trace->history->len; i++)
        add_job(sum, trace, &g_array_index(trace->history, Job, i), numbers, &count);
    return sum;
}

char *digest_without_topology(const GpusimTrace *trace)
{
    g_autoptr(GChecksum) sum = sum_jobs(trace);
    return g_strdup(g_checksum_get_string(sum));
}

char *gpusim_trace_digest(const GpusimTrace *trace)
{
    g_autoptr(GChecksum) sum = sum_jobs(trace);
    add_topology_requests(sum, trace);
    return g_strdup(g_checksum_get_string(sum));
}

static void add_settings(GChecksum *sum, GHashTable *settings)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(settings), (GCompareFunc)g_strcmp0);
    for (const GList *each = sorted; each != NULL; each = each->next)
        add_text(sum, each->data);
}

/* The YAML leaves out some settings that no replay follows, but they decide whether there is a verdict. */
char *gpusim_cluster_digest(const GpusimCluster *cluster)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *yaml = gpusim_cluster_to_yaml(cluster);
    g_checksum_update(sum, (const guchar *)yaml, -1);
    add_settings(sum, cluster->unmodelled);
    add_settings(sum, cluster->approximated);
    for (guint i = 0; i < cluster_count_alternatives(cluster); i++) {
        const LineList *model = &g_array_index(cluster->source->fitted->alternatives, LineList, i);
        ADD_NUMBERS(sum, i);
        for (const char *const *line = line_list_get(model); *line != NULL; line++)
            add_text(sum, *line);
    }
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(cluster->warnings); *each != NULL;
         each++)
        if ((*each)->subject != NULL &&
            ((*each)->kind == GPUSIM_KIND_UNKNOWN_SETTING || (*each)->kind == GPUSIM_KIND_REFUSED))
            add_text(sum, (*each)->subject);
    return g_strdup(g_checksum_get_string(sum));
}

static void add_run(GChecksum *sum, const GpusimSchedule *schedule, const Run *run)
{
    ADD_NUMBERS(sum, run->state, run->start, run->end);
    if (run->sites == 0)
        return;
    ADD_NUMBERS(sum, run->cpus, run->mem_mb);
    FOREACH_SITE (site, schedule, run) {
        add_text(sum, schedule->cluster->nodes[site->node].name);
        for (guint32 gpu = 0; gpu < site->gpus; gpu++)
            ADD_NUMBERS(sum, site->devices[gpu]);
    }
}

char *gpusim_schedule_digest(const GpusimSchedule *schedule)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        guint32 job = schedule->trace->by_submit[i];
        add_text(sum, schedule_partition_name(schedule, job));
        for (const Run *run = &schedule->runs[job]; run != NULL; run = schedule_earlier_run(schedule, run))
            add_run(sum, schedule, run);
    }
    return g_strdup(g_checksum_get_string(sum));
}
