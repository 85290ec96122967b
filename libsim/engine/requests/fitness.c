/* What a trace lacks, or has that a cluster cannot run. */
#include "base/duration.h"
#include "engine/requests/admission.h"

#include <gpusim/fitness.h>
#include <math.h>

enum {
    /* A gap is odd if it is this long, and this many times the mean time between submissions. */
    ODD_GAP_S = DAY_S,
    ODD_GAP_FACTOR = 50,
    MANY_JOBS = 100
};

static const double light_load = 0.1;

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    GpusimFitnessFunc report;
    gpointer data;
} Assessor;

G_GNUC_PRINTF(5, 6)
static void find(const Assessor *assessor, const char *name, double value, gboolean is_doubtful,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *doubt = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    assessor->report(name, value, is_doubtful ? doubt : NULL, assessor->data);
}

/* Why none of its partitions could ever run the request under any QOS, or NULL. The caller frees it. */
static char *find_misfit(const Assessor *assessor, Resolver *resolver, const Request *request)
{
    const char *listed = trace_text(assessor->trace, request->partitions);
    g_auto(GStrv) names = g_strsplit(*listed != '\0' ? listed : " ", ",", MAX_PARTITIONS);
    g_autofree char *first_reason = NULL;
    QosFlags flags = accounting_join_flags(&assessor->cluster->accounting);
    for (char **name = names; *name != NULL; name++) {
        Shape shape = {0};
        Assumptions assumed = 0;
        g_autofree char *reason =
            resolve_in_partition(resolver, request, g_strstrip(*name), flags, &shape, &assumed);
        if (reason == NULL)
            return NULL;
        if (first_reason == NULL)
            first_reason = g_steal_pointer(&reason);
    }
    return g_steal_pointer(&first_reason);
}

static void find_misfits(const Assessor *assessor)
{
    const GpusimTrace *trace = assessor->trace;
    Layout layout = {0};
    if (!layout_init(&layout, assessor->cluster, count_cpu_rows(assessor->cluster, trace), 1, NULL))
        return;
    Resolver *resolver = resolver_new(&layout, trace, (ReleaseChoice){.release = RELEASE_NEWEST});
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < trace->requests->len; i++)
        g_ptr_array_add(reasons, find_misfit(assessor, resolver, trace->requests->pdata[i]));
    resolver_free(resolver);
    layout_clear(&layout);

    const Job *first = NULL;
    gint64 count = 0;
    for (const Job *job = (const Job *)trace->jobs->data;
         job < (const Job *)trace->jobs->data + trace->jobs->len; job++)
        if (reasons->pdata[job->request] != NULL && job->fate != FATE_REFUSED && count++ == 0)
            first = job;
    find(assessor, "jobs_that_fit_no_node", (double)count, count > 0,
         "%" G_GINT64_FORMAT " job%s no node and would be rejected. The first is job %s: %s.", count,
         count == 1 ? " fits" : "s fit", first != NULL ? first->id : "",
         first != NULL ? (const char *)reasons->pdata[first->request] : "");
}

static void find_missing_values(const Assessor *assessor)
{
    const GpusimTrace *trace = assessor->trace;
    gint64 unlimited = 0;
    gint64 unstarted = 0;
    gint64 unfinished = 0;
    gboolean has_one_user = TRUE;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        unlimited += job->limit_s < 0;
        unstarted += job_ran(job) && job->start == GPUSIM_NO_TIME;
        unfinished += job->fate == FATE_RUNNING || job->fate == FATE_PENDING;
        has_one_user &= job->user == trace_job(trace, 0)->user;
    }
    find(
        assessor, "jobs_without_limit", (double)unlimited, unlimited > 0,
        "%" G_GINT64_FORMAT " job%s no time limit; %s.", unlimited, unlimited == 1 ? " has" : "s have",
        trace->has_limits
            ? "the partition's stands in"
            : "plans will use the real run times, which no scheduler knows. sacct's Timelimit supplies them");
    find(assessor, "jobs_without_start", (double)unstarted, unstarted > 0,
         "%" G_GINT64_FORMAT
         " job%s no recorded start, so gpusim validate cannot check the replay against them.",
         unstarted, unstarted == 1 ? " has" : "s have");
    find(assessor, "jobs_unfinished", (double)unfinished, unfinished > 0,
         "%" G_GINT64_FORMAT " job%s not ended, and will run to the time limit.", unfinished,
         unfinished == 1 ? " had" : "s had");
    find(assessor, "has_one_user", has_one_user, has_one_user && trace->jobs->len >= MANY_JOBS, "%s",
         trace->jobs->len > 0 && trace_job(trace, 0)->user != 0
             ? "All jobs are one user's, so others' may be missing; sacct -a supplies them."
             : "The jobs have no users, so fair-share and limits treat them all as one user's.");
}

/* Submissions before a window are only those that were still there when it began, so they do not count. */
static void find_gaps(const Assessor *assessor)
{
    const GpusimTrace *trace = assessor->trace;
    gint64 longest_s = 0;
    gint64 span_s = 0;
    const Job *before_gap = NULL;
    for (guint i = 1; i < trace->jobs->len; i++) {
        const Job *before = trace_job(trace, trace->by_submit[i - 1]);
        gint64 gap_s = before->submit >= trace->window_start
                           ? trace_job(trace, trace->by_submit[i])->submit - before->submit
                           : 0;
        span_s += gap_s;
        before_gap = gap_s > longest_s ? before : before_gap;
        longest_s = MAX(longest_s, gap_s);
    }
    gboolean is_odd = longest_s >= ODD_GAP_S && trace->jobs->len > 2 &&
                      longest_s > (span_s - longest_s) / (trace->jobs->len - 2) * ODD_GAP_FACTOR;
    find(assessor, "longest_gap", (double)longest_s, is_odd,
         "There is a gap of %.0f hours with no submission after job %s. Unless the cluster was closed then, "
         "a dump is missing.",
         (double)longest_s / HOUR_S, before_gap != NULL ? before_gap->id : "");
}

static void find_load(const Assessor *assessor)
{
    GpusimTraceInfo trace = {.size = sizeof trace};
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_trace_get_info(assessor->trace, &trace);
    gpusim_cluster_get_info(assessor->cluster, &cluster);
    double span_s = trace.first_submit != GPUSIM_NO_TIME
                        ? (double)(trace.last_submit - MAX(trace.first_submit, assessor->trace->window_start))
                        : 0;
    double cpu_load = trace.cpu_seconds / (double)MAX(1, cluster.cpus) / MAX(1, span_s);
    double gpu_load = cluster.gpus > 0 ? trace.gpu_seconds / (double)cluster.gpus / MAX(1, span_s) : 0;
    double load = span_s >= DAY_S ? MAX(cpu_load, gpu_load) : NAN;
    find(assessor, "load", load, load > 1 || (load < light_load && !cluster.inferred),
         "The jobs need %.0f%% of the cluster's %s time, so %s.", 100 * load,
         gpu_load > cpu_load ? "GPU" : "CPU",
         load > 1 ? "the queue will keep growing"
                  : "few will wait. If the cluster is busier than that, the trace is only a sample");

    gboolean asks_for_gpus = trace_has_gpu_jobs(assessor->trace);
    find(assessor, "has_gpu_jobs", asks_for_gpus, !asks_for_gpus && cluster.gpus > 0,
         "No job asks for a GPU, though the cluster has some. sacct shows them in AllocTRES if "
         "AccountingStorageTRES has gres/gpu.");
}

void gpusim_assess_fitness(const GpusimCluster *cluster, const GpusimTrace *trace, GpusimFitnessFunc report,
                           gpointer user_data)
{
    Assessor assessor = {cluster, trace, report, user_data};
    find_misfits(&assessor);
    find_load(&assessor);
    find_gaps(&assessor);
    find_missing_values(&assessor);
}
