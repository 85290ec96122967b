#include "analysis/advice/profile.h"

#include "base/quantity.h"
#include "model/record.h"

#define FOREACH_STARTED(index, schedule)                                      \
    for (guint(index) = 0; (index) < (schedule)->trace->jobs->len; (index)++) \
        if (run_started(&(schedule)->runs[index]))

/* These two are over all the job's runs. */
static double waited_s(const GpusimSchedule *schedule, const Run *run)
{
    return (double)attained_at(schedule, run, run->end).waited_s;
}

static double ran_s(const GpusimSchedule *schedule, const Run *run)
{
    return (double)attained_at(schedule, run, run->end).ran_s;
}

gboolean is_slice(const char *gpu_type)
{
    const char *middle = strstr(gpu_type, "g.");
    return middle != NULL && is_digit(middle[2]) && g_str_has_suffix(gpu_type, "gb");
}

static const char *type_asked_by(const GpusimTrace *trace, const Job *job)
{
    return trace_text(trace, trace_request(trace, job)->gpus[0].type);
}

static const char *qos_of(const GpusimTrace *trace, const Job *job)
{
    return job->qos != 0 ? trace_text(trace, job->qos) : "normal";
}

static void count_in_partition(PartitionUse *use, const GpusimSchedule *schedule, const Run *run,
                               const Job *job)
{
    use->waited_s += waited_s(schedule, run);
    use->has_gpu_jobs |= run->gpus > 0;
    if (run->gpus > 0)
        *(is_slice(type_asked_by(schedule->trace, job)) ? &use->has_slice_jobs : &use->has_card_jobs) = TRUE;
    if (job->limit_s == LIMIT_UNSTATED && job_ended(job))
        use->longest_unstated_s = MAX(use->longest_unstated_s, job->run_s);
    if (run->gpus > 0 || run->nodes == 0)
        return;
    use->widest_cpus = MAX(use->widest_cpus, divide_up(run->cpus, run->nodes));
    FOREACH_SITE (site, schedule, run) {
        double seconds =
            schedule->cluster->nodes[site->node].gpus > 0 ? ran_s(schedule, run) / run->nodes : 0;
        use->guest_cpu_s += seconds * run->cpus;
        use->guest_mem_s += seconds * (double)run->mem_mb;
    }
}

static void count_jobs(Profile *profile, const GpusimSchedule *schedule)
{
    const GpusimTrace *trace = schedule->trace;
    Usage of_gpu_jobs = {0};
    gboolean has_several_qos = FALSE;
    guint count = 0;
    FOREACH_STARTED(i, schedule)
    {
        const Run *run = &schedule->runs[i];
        const Job *job = trace_job(trace, i);
        count++;
        profile->mean_run_s += ran_s(schedule, run);
        if (run->limit_s < GPUSIM_UNLIMITED)
            profile->longest_limit_s = MAX(profile->longest_limit_s, run->limit_s);
        if (run->partition >= 0)
            count_in_partition(&profile->partitions[run->partition], schedule, run, job);
        if (run->gpus == 0)
            continue;
        profile->knows_gpu_use |= job_gpu_use(trace, job) > 0;
        profile->knows_gpu_memory |= job->gpu_mem_mb > 0 || trace_request(trace, job)->gpu_milli > 0;
        of_gpu_jobs.cpu += ran_s(schedule, run) * run->cpus;
        of_gpu_jobs.memory += ran_s(schedule, run) * (double)run->mem_mb;
        of_gpu_jobs.gpu += ran_s(schedule, run) * run->gpus;
        profile->type_waited_s[cluster_find_gpu_type(schedule->cluster, type_asked_by(trace, job))] +=
            waited_s(schedule, run);
        has_several_qos |= profile->only_qos != NULL && strcmp(profile->only_qos, qos_of(trace, job)) != 0;
        profile->only_qos = qos_of(trace, job);
    }
    profile->only_qos = has_several_qos ? NULL : profile->only_qos;
    profile->mean_run_s /= MAX(1, count);
    profile->gpu_cpus = of_gpu_jobs.cpu / MAX(1, of_gpu_jobs.gpu);
    profile->gpu_mem_mb = of_gpu_jobs.memory / MAX(1, of_gpu_jobs.gpu);
}

/* A job's work is its larger share of the cluster, of GPUs or of CPUs, times its length. */
static double waiting_work(const GpusimClusterInfo *cluster, const GpusimSchedule *schedule, const Run *run)
{
    return waited_s(schedule, run) * ran_s(schedule, run) *
           MAX(run->gpus / (double)MAX(1, cluster->gpus), run->cpus / (double)MAX(1, cluster->cpus));
}

static Name heaviest(const double *work, guint count)
{
    Name name = 0;
    for (Name each = 1; each < count; each++)
        name = work[each] > work[name] ? each : name;
    return name;
}

static void measure_heavy_user(HeavyUser *heavy, const GpusimSchedule *schedule, Name user, Name qos)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    FOREACH_STARTED(i, schedule)
    {
        const Run *run = &schedule->runs[i];
        const Job *job = trace_job(schedule->trace, i);
        gint64 amount = heavy->wants_gpus ? run->gpus : run->cpus;
        if (job->qos == qos)
            heavy->largest_job_in_qos = MAX(heavy->largest_job_in_qos, amount);
        if (job->user != user)
            continue;
        heavy->largest_job = MAX(heavy->largest_job, amount);
        events_add_span(events, i, run->start, run->end);
    }
    events_sort(events);
    gint64 held = 0;
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        const Run *run = &schedule->runs[event->subject];
        held += (gint64)(event->kind == JOB_STARTS ? 1 : -1) * (heavy->wants_gpus ? run->gpus : run->cpus);
        heavy->peak = MAX(heavy->peak, held);
    }
}

static void find_heavy_user(Profile *profile, const GpusimSchedule *schedule)
{
    const GpusimTrace *trace = schedule->trace;
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(schedule->cluster, &cluster);
    guint names = names_count(trace->names);
    g_autofree double *by_user = g_new0(double, names);
    g_autofree double *by_qos = g_new0(double, names);
    double total = 0;
    double with_gpus = 0;
    FOREACH_STARTED(i, schedule)
    {
        by_user[trace_job(trace, i)->user] += waiting_work(&cluster, schedule, &schedule->runs[i]);
        total += waiting_work(&cluster, schedule, &schedule->runs[i]);
    }
    Name user = heaviest(by_user, names);
    FOREACH_STARTED(i, schedule)
    {
        double work =
            trace_job(trace, i)->user == user ? waiting_work(&cluster, schedule, &schedule->runs[i]) : 0;
        by_qos[trace_job(trace, i)->qos] += work;
        with_gpus += schedule->runs[i].gpus > 0 ? work : 0;
    }
    Name qos = heaviest(by_qos, names);
    profile->heavy = (HeavyUser){.user = trace_text(trace, user),
                                 .qos = qos_of(trace, &(Job){.qos = qos}),
                                 .share = total > 0 ? by_user[user] / total : 0,
                                 .wants_gpus = with_gpus > by_user[user] / 2};
    double own = by_user[user];
    by_user[user] = 0;
    double runner_up = by_user[heaviest(by_user, names)];
    profile->is_flooded = user != 0 && runner_up > 0 && own > 2.5 * runner_up && own > total / 4;
    measure_heavy_user(&profile->heavy, schedule, user, qos);
}

void profile_init(Profile *profile, const GpusimSchedule *schedule)
{
    const GpusimCluster *cluster = schedule->cluster;
    *profile = (Profile){
        .partitions = g_new0(PartitionUse, cluster->partition_count),
        .partition_count = cluster->partition_count,
        .type_waited_s = g_new0(double, names_count(cluster->gpu_types)),
        .type_count = names_count(cluster->gpu_types),
    };
    count_jobs(profile, schedule);
    find_heavy_user(profile, schedule);
    bottleneck_init(&profile->bottleneck, schedule);
}

void profile_clear(Profile *profile)
{
    g_free(profile->partitions);
    g_free(profile->type_waited_s);
    bottleneck_clear(&profile->bottleneck);
}
