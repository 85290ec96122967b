/* Causes that show in the inputs alone: jobs that the configuration refuses, and files that were not given.
 */
#include "analysis/causes/cause.h"

#include "base/duration.h"
#include "base/words.h"

/* A line that lets the job's time limit into its partition, if that is what keeps it out. */
static char *longer_max_time(const GpusimSchedule *schedule, const Job *rejected)
{
    const GpusimTrace *trace = schedule->trace;
    Name asked = trace_request(trace, rejected)->partitions;
    const GpusimCluster *cluster = schedule->cluster;
    int partition = asked != 0 ? cluster_find_partition(cluster, trace_text(trace, asked))
                               : (int)cluster->default_partition;
    if (partition < 0 || rejected->limit_s <= cluster->partitions[partition].max_limit_s)
        return NULL;
    gint64 longest_s = 0;
    for (guint i = 0; i < trace->jobs->len; i++)
        if (job_ran(trace_job(trace, i)) && trace_request(trace, trace_job(trace, i))->partitions == asked)
            longest_s = MAX(longest_s, trace_job(trace, i)->limit_s);
    g_autofree char *limit = format_slurm_duration(longest_s);
    return g_strdup_printf("PartitionName=%s MaxTime=%s", cluster->partitions[partition].name, limit);
}

enum {
    MOST_REASONS = 5
};

typedef struct {
    guint jobs, first;
    double waited_s;
} Refusals;

static int compare_refusals(const void *a, const void *b)
{
    const Refusals *x = a;
    const Refusals *y = b;
    return x->jobs != y->jobs ? COMPARE(y->jobs, x->jobs) : COMPARE(x->first, y->first);
}

void find_rejections(Inquiry *inquiry)
{
    const GpusimSchedule *schedule = inquiry->schedule;
    guint reasons = names_count(schedule->reasons) + 1;
    g_autofree Refusals *by_reason = g_new0(Refusals, reasons);
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        const Run *run = &schedule->runs[i];
        const Job *job = trace_job(schedule->trace, i);
        if ((run->state != RUN_REJECTED && run->state != RUN_NEVER_STARTED) || !job_ran(job))
            continue;
        Refusals *alike = &by_reason[run->reason];
        alike->first = alike->jobs++ == 0 ? i : alike->first;
        if (job->start != GPUSIM_NO_TIME && job->eligible != GPUSIM_NO_TIME)
            alike->waited_s += (double)MAX(0, job->start - job->eligible);
    }
    qsort(by_reason, reasons, sizeof *by_reason, compare_refusals);
    for (guint i = 0; i < MIN(reasons, MOST_REASONS) && by_reason[i].jobs > 0; i++) {
        const Job *job = trace_job(schedule->trace, by_reason[i].first);
        const char *reason = names_text(schedule->reasons, schedule->runs[by_reason[i].first].reason);
        GpusimCause *cause =
            causes_add(inquiry->contradictions, "rejected",
                       g_strdup_printf("The replay cannot run %u job%s that really ran (such as %s)%s%s. The "
                                       "configuration may have changed since.",
                                       by_reason[i].jobs, plural(by_reason[i].jobs), job->id,
                                       *reason != '\0' ? ": " : "", reason),
                       longer_max_time(schedule, job), "scontrol show partition; scontrol show node");
        cause->share = inquiry_share(inquiry, by_reason[i].waited_s);
    }
}

static gboolean lacks_cluster(const GpusimCluster *cluster, G_GNUC_UNUSED const GpusimTrace *trace)
{
    return cluster->inferred;
}

/* Other descriptions enforce limits by default, which is no sign that there are any. */
static gboolean asks_for_limits(const GpusimCluster *cluster)
{
    return cluster->from_slurm_conf && cluster->accounting.enforces_limits;
}

static gboolean lacks_qos(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    if (!asks_for_limits(cluster) && cluster->priority.qos == 0 && cluster->preemption.type != PREEMPT_BY_QOS)
        return FALSE;
    for (guint i = 0; i < trace->jobs->len; i++)
        if (trace_job(trace, i)->qos != 0 &&
            accounting_find_qos(&cluster->accounting, trace_text(trace, trace_job(trace, i)->qos)) < 0)
            return TRUE;
    return FALSE;
}

static gboolean uses_fair_share(const GpusimCluster *cluster)
{
    return cluster->priority.multifactor && cluster->priority.fair_share > 0;
}

static gboolean lacks_associations(const GpusimCluster *cluster, G_GNUC_UNUSED const GpusimTrace *trace)
{
    return cluster->accounting.associations->len == 0 &&
           (asks_for_limits(cluster) || uses_fair_share(cluster));
}

static gboolean lacks_usage(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    return uses_fair_share(cluster) && !cluster->accounting.has_usage && trace->history->len == 0;
}

static gboolean lacks_reservations(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->requests->len && cluster->reservations->len == 0; i++)
        if (((const Request *)g_ptr_array_index(trace->requests, i))->reservation != 0)
            return TRUE;
    return FALSE;
}

static gboolean lacks_limits(G_GNUC_UNUSED const GpusimCluster *cluster, const GpusimTrace *trace)
{
    return !trace->has_limits;
}

static const struct {
    gboolean (*applies)(const GpusimCluster *cluster, const GpusimTrace *trace);
    const char *finding, *command;
} omissions[] = {
    {lacks_cluster,
     "The cluster was inferred from the trace, so its priorities, limits and idle nodes are unknown. Give "
     "slurm.conf to --cluster.",
     "scontrol show config | grep SLURM_CONF"},
    {lacks_qos, "The jobs use a QOS whose limits and priority were not given.",
     "sacctmgr -P show qos > qos.txt"},
    {lacks_associations, "The limits and shares of accounts and users were not given.",
     "sacctmgr -P show assoc > assoc.txt"},
    {lacks_usage,
     "Fair-share begins with no past usage. Give it, or a longer trace with --from at the start of this one.",
     "sshare -a -l -P > sshare.txt"},
    {lacks_reservations, "Jobs ran in reservations, but none was given.",
     "scontrol show reservation > reservations.txt"},
    {lacks_limits,
     "The trace has no time limits, on which backfill depends. Add Timelimit to sacct's fields.", ""},
};

void find_missing_data(const Inquiry *inquiry, GPtrArray *causes)
{
    for (gsize i = 0; i < G_N_ELEMENTS(omissions); i++)
        if (omissions[i].applies(inquiry->schedule->cluster, inquiry->schedule->trace))
            causes_add(causes, "missing-data", g_strdup(omissions[i].finding), NULL, omissions[i].command);
    if (!inquiry->record->is_whole)
        causes_add(
            causes, "missing-data",
            g_strdup("The trace does not name this cluster's nodes, so it cannot show which were away. "
                     "Add NodeList to sacct's fields."),
            NULL, "");
}
