#include "engine/tryout/remarks.h"

#include "base/duration.h"

static const Request *request_of(const GpusimSchedule *schedule, guint job)
{
    return trace_request(schedule->trace, trace_job(schedule->trace, job));
}

static gboolean takes_whole_nodes(const GpusimCluster *cluster, const Partition *partition,
                                  const Request *request)
{
    return (request->flags & REQUEST_EXCLUSIVE) || partition->oversubscribe == SHARE_EXCLUSIVE ||
           cluster->cpu_unit == UNIT_NODE;
}

char *tell_cpus_origin(const GpusimSchedule *schedule, guint job, const Run *run)
{
    const Request *request = request_of(schedule, job);
    const Partition *partition = &schedule->cluster->partitions[run->partition];
    const MemoryRule *cap = &partition->max_mem;
    if (run->cpus <=
            (request->tasks > 0 ? request->cpus : request->cpus / MAX(1, request->nodes_min) * run->nodes) ||
        run->cpus == (gint64)request->gpu_cpus * run->gpus)
        return NULL;
    if (takes_whole_nodes(schedule->cluster, partition, request))
        return g_strdup("taking whole nodes");
    if (request->gpu_cpus == 0 && !(request->flags & REQUEST_CPUS_PER_TASK) &&
        partition->default_gpu_cpus * run->gpus > request->cpus)
        return g_strdup_printf("DefCpuPerGPU=%" G_GINT64_FORMAT, partition->default_gpu_cpus);
    if (cap->per_cpu && cap->mb > 0 && request->mem_scope != MEMORY_PER_GPU &&
        request_totals(request).mem_mb > cap->mb * request->cpus)
        return g_strdup_printf("MaxMemPerCPU=%" G_GINT64_FORMAT, cap->mb);
    return g_strdup(schedule->cluster->cpu_unit == UNIT_SOCKET ? "taking whole sockets"
                                                               : "taking whole cores");
}

char *tell_memory_origin(const GpusimSchedule *schedule, guint job, const Run *run)
{
    const Partition *partition = &schedule->cluster->partitions[run->partition];
    const MemoryRule *rule = &partition->default_mem;
    if (request_of(schedule, job)->mem_scope != MEMORY_UNSTATED || run->mem_mb == 0)
        return NULL;
    if (partition->default_gpu_mem_mb > 0 && run->gpus > 0)
        return g_strdup_printf("DefMemPerGPU=%" G_GINT64_FORMAT, partition->default_gpu_mem_mb);
    if (rule->mb > 0)
        return g_strdup_printf("DefMemPer%s=%" G_GINT64_FORMAT, rule->per_cpu ? "CPU" : "Node", rule->mb);
    return g_strdup("taking all of each node's, as there is no DefMemPerCPU");
}

char *tell_limit_origin(const GpusimSchedule *schedule, guint job, const Run *run)
{
    const Partition *partition = &schedule->cluster->partitions[run->partition];
    g_autofree char *limit = format_slurm_duration(run->limit_s);
    if (trace_job(schedule->trace, job)->limit_s != LIMIT_UNSTATED || run->limit_s >= GPUSIM_UNLIMITED)
        return NULL;
    if (run->limit_s == partition->default_limit_s || run->limit_s == partition->max_limit_s)
        return g_strdup_printf("the partition's %s=%s",
                               run->limit_s == partition->default_limit_s ? "DefaultTime" : "MaxTime", limit);
    return g_strdup_printf("MaxWall=%s of its QOS or association", limit);
}

static gboolean waits_for(const GpusimSchedule *schedule, const char *words)
{
    for (guint i = 0; i < schedule->waits->len; i++) {
        const char *lack = strstr(g_array_index(schedule->waits, Wait, i).detail, "lacked");
        if (lack != NULL && strstr(lack, words) != NULL)
            return TRUE;
    }
    return FALSE;
}

static void remark_on_gpus(const GpusimSchedule *schedule, const Request *request, const Run *run,
                           Warnings *notes)
{
    gboolean oversubscribes =
        (request->flags & REQUEST_OVERSUBSCRIBE) ||
        (run->partition >= 0 && schedule->cluster->partitions[run->partition].oversubscribe == SHARE_FORCE);
    gint64 each = count_gpus(request->gpus);
    if (oversubscribes && each > 0 && waits_for(schedule, "GPU"))
        warn(notes, "OverSubscribe shares CPUs, and no GPUs. To share a GPU, give its node shards, as in "
                    "Gres=gpu:2,shard:8, and ask for --gres=shard:1 in place of gpu.");
    const char *reason = names_text(schedule->reasons, run->reason);
    if (request->gpu_scope == GPUS_PER_NODE && strstr(reason, "GPUs per node") != NULL)
        warn(notes,
             "--gres and --gpus-per-node count the GPUs of each node, so this is %" G_GINT64_FORMAT
             " in all. --gpus=%" G_GINT64_FORMAT
             " counts those of the whole job, and is what gives gres/gpu=%" G_GINT64_FORMAT " in sacct.",
             each * MAX(1, request->nodes_min), each, each);
}

static void remark_on_owner(const GpusimCluster *cluster, const Job *job, const Run *run, Warnings *notes)
{
    const Accounting *accounting = &cluster->accounting;
    gboolean has_rules = FALSE;
    for (guint i = 0; i < accounting->qos->len; i++)
        has_rules |= g_array_index(accounting->qos, Qos, i).limits->len > 0;
    for (guint i = 0; i < accounting->associations->len; i++)
        has_rules |= g_array_index(accounting->associations, Association, i).limits->len > 0;
    if (!run_started(run))
        return;
    const Partition *partition = &cluster->partitions[run->partition];
    if (job->user == 0 && ((has_rules && accounting->enforces_limits) || cluster->priority.fair_share > 0))
        warn(notes,
             "It is tried as a new user's job; --uid=NAME among its options brings in a real user's limits.");
    if ((job->account == 0 && partition->accounts.allow != NULL) ||
        (job->qos == 0 && partition->qos.allow != NULL))
        warn(notes, "Its partition admits only some accounts or QOS; --account and --qos have that checked.");
    if (job->qos != 0 && accounting->enforces_associations)
        warn(notes, "Whether its user may use this QOS is not checked.");
}

static gboolean waits_for_unlimited_job(const GpusimSchedule *schedule, const Run *run)
{
    for (guint i = 0; i < schedule->trace->jobs->len && schedule->trace->is_queue && run_started(run); i++) {
        const Run *other = &schedule->runs[i];
        if (run_started(other) && other->limit_s >= GPUSIM_UNLIMITED && other->end <= run->start)
            return TRUE;
    }
    return FALSE;
}

static gboolean waits_behind_all(const GpusimSchedule *schedule, guint job)
{
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        const Job *other = trace_job(schedule->trace, i);
        if (other->fate == FATE_PENDING && other->priority > 0 &&
            other->priority < trace_job(schedule->trace, job)->priority)
            return FALSE;
    }
    for (guint i = 0; i < schedule->waits->len; i++)
        if (strcmp(g_array_index(schedule->waits, Wait, i).reason, "Priority") == 0)
            return TRUE;
    return FALSE;
}

void add_remarks(const GpusimSchedule *schedule, guint job, const Run *run, Warnings *notes)
{
    const GpusimCluster *cluster = schedule->cluster;
    const Request *request = request_of(schedule, job);
    gboolean is_listing = schedule->trace->is_queue && strcmp(schedule->trace->format, "memory") != 0;
    remark_on_gpus(schedule, request, run, notes);
    if (request->mem_scope == MEMORY_UNSTATED && waits_for(schedule, "all of a node's memory"))
        warn(
            notes,
            "Without --mem or a default, each job takes all of a node's memory and keeps the others off it.");
    if (is_listing && run_started(run) && schedule->waits->len > 0)
        warn(notes, "The listed jobs are taken to run to their time limits, and no others to arrive.");
    if (is_listing && schedule->trace->has_priorities && waits_behind_all(schedule, job))
        warn(notes, "It is put behind all the listed jobs; --priority=N among its options moves it up.");
    if (waits_for_unlimited_job(schedule, run))
        warn(notes,
             "The time of its start is a guess: jobs without a time limit are taken to run for a day more.");
    if (request->reservation != 0 && cluster->reservations->len == 0)
        warn(notes, "It is tried without its reservation; scontrol show reservation as another --cluster "
                    "supplies that.");
    if (request->licenses != 0 && cluster->licenses->len == 0)
        warn(notes,
             "It is tried without its licences, of which the files list none. Slurm refuses unknown ones.");
    remark_on_owner(cluster, trace_job(schedule->trace, job), run, notes);
    if (*cluster_setting(cluster, "JobSubmitPlugins") != '\0' ||
        *cluster_setting(cluster, "CliFilterPlugins") != '\0')
        warn(notes, "The site has a submit plug-in, which may change or refuse the request.");
    if (cluster->inferred)
        warn(notes, "The nodes are guessed, and the real ones may differ; scontrol show node as another "
                    "--cluster settles it.");
}
