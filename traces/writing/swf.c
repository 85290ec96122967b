/* A trace in the Standard Workload Format, in which -1 is unknown and everything is numbered from 1. */
#include "model/trace.h"

#include <gpusim/convert.h>

/* Numbers names in the order in which they come. */
static gint64 number_for(GHashTable *numbers, Name name)
{
    if (name == 0)
        return -1;
    if (!g_hash_table_contains(numbers, GUINT_TO_POINTER(name)))
        g_hash_table_insert(numbers, GUINT_TO_POINTER(name),
                            GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(name)));
}

static gint64 status_of(const Job *job)
{
    enum {
        FAILED,
        COMPLETED,
        CANCELLED = 5
    };
    if (job->fate == FATE_RUNNING || job->fate == FATE_PENDING)
        return -1;
    return job->fate == FATE_CANCELLED ? CANCELLED : job->failed ? FAILED : COMPLETED;
}

static void write_head(const GpusimTrace *trace, const GpusimCluster *cluster, gint64 origin, FILE *stream)
{
    GpusimClusterInfo info = {.size = sizeof info, .cpus = trace->machine_cpus};
    if (cluster != NULL)
        gpusim_cluster_get_info(cluster, &info);
    (void)fprintf(stream, "; Version: 2.2\n; Conversion: gpusim %s\n; MaxJobs: %u\n; MaxRecords: %u\n",
                  gpusim_version(), trace->jobs->len, trace->jobs->len);
    if (trace->has_dates)
        (void)fprintf(stream, "; UnixStartTime: %" G_GINT64_FORMAT "\n", origin);
    if (info.nodes > 1)
        (void)fprintf(stream, "; MaxNodes: %" G_GINT64_FORMAT "\n", info.nodes);
    if (info.cpus > 0)
        (void)fprintf(stream, "; MaxProcs: %" G_GINT64_FORMAT "\n", info.cpus);
}

void gpusim_trace_write_swf(const GpusimTrace *trace, const GpusimCluster *cluster, FILE *stream)
{
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) accounts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) queues = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) partitions = g_hash_table_new(NULL, NULL);
    gint64 origin =
        trace->has_dates && trace->jobs->len > 0 ? trace_job(trace, trace->by_submit[0])->submit : 0;
    write_head(trace, cluster, origin, stream);

    for (guint i = 0; i < trace->jobs->len && !ferror(stream); i++) {
        const Job *job = trace_job(trace, trace->by_submit[i]);
        const Request *request = trace_request(trace, job);
        Totals asked = request_totals(request);
        gint64 fields[] = {
            i + 1,
            job->submit - origin,
            job->start != GPUSIM_NO_TIME ? MAX(0, job->start - job->submit) : -1,
            job_ended(job) ? job->run_s : -1,
            job_ran(job) ? request_held(request).cpus : -1,
            -1, /* CPU time used */
            -1, /* memory used */
            asked.cpus,
            job->limit_s >= 0 ? job->limit_s : -1,
            asked.mem_mb > 0 ? asked.mem_mb * 1024 / MAX(1, asked.cpus) : -1,
            status_of(job),
            number_for(users, job->user),
            number_for(accounts, job->account),
            -1, /* the program */
            number_for(queues, job->qos),
            number_for(partitions, request->partitions),
            -1, /* the job before it */
            -1, /* the time since that ended */
        };
        for (gsize field = 0; field < G_N_ELEMENTS(fields); field++)
            (void)fprintf(stream, "%" G_GINT64_FORMAT "%c", fields[field],
                          field + 1 < G_N_ELEMENTS(fields) ? ' ' : '\n');
    }
}
