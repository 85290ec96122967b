#include "engine/jobs/sharing.h"

#include "base/duration.h"
#include "engine/jobs/state.h"

/* The share of its time that a job keeps a GPU busy. Two such jobs keep 50%, 68% and all of their speed:
 * plain time slicing, and the median and 90th percentile of pairs on a V100 in Gavel (Narayanan et al., OSDI
 * 2020). */
static const double usual_busy[SPEEDS_COUNT] = {1, 0.74, 0.5};

#define ROUNDING 1e-9

/* A span that has been lengthened on trial, and where it ended before. */
typedef struct {
    RunningJob *running;
    gint64 until;
} Extension;

struct Sharing {
    GPtrArray *holders; /* for each device, an array of RunningJob */
    GPtrArray *on_node; /* likewise for each node; empty unless sharing cores can slow a job */
    double *crowding;   /* for each node then, the CPUs that its jobs would keep busy for each that it has */
    GArray *extensions;
    double assumed_busy;   /* of a job whose use was not measured */
    double measured_scale; /* a measured use is a sample, so it has the same range */
    gboolean treats_all_alike;
};

static gboolean is_time_sliced(const GpusimTrace *trace, const Job *job)
{
    return (trace_request(trace, job)->flags & REQUEST_TIME_SLICED) != 0;
}

static gboolean can_crowd_cores(const Replay *replay)
{
    const GpusimTrace *trace = replay->trace;
    for (const QueueEntry *entry = replay->admission->entries; trace->paces != NULL && entry->job != NO_JOB;
         entry++)
        if (entry->shape->rows * trace->paces[entry->job].core_share > 1 + ROUNDING)
            return TRUE;
    return FALSE;
}

Sharing *sharing_new(const Replay *replay)
{
    const GpusimTrace *trace = replay->trace;
    gboolean by_policy = replay->setup->jobs_per_gpu > 1;
    gboolean by_what_if = FALSE;
    for (guint i = 0; trace->paces != NULL && i < trace->jobs->len && !by_what_if; i++)
        by_what_if = is_time_sliced(trace, trace_job(trace, i));
    gboolean of_cores = can_crowd_cores(replay);
    if (!by_policy && !by_what_if && !of_cores)
        return NULL;

    const SharingRules *rules = &replay->cluster->sharing;
    Sharing *sharing = g_new(Sharing, 1);
    *sharing = (Sharing){
        .holders = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .on_node = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .crowding = g_new0(double, of_cores ? replay->layout->node_count : 0),
        .extensions = g_array_new(FALSE, FALSE, sizeof(Extension)),
        .assumed_busy =
            by_policy && !rules->is_stated ? replay->setup->busy : usual_busy[sharing_speeds(rules)],
        .measured_scale = usual_busy[sharing_speeds(rules)] / usual_busy[SPEEDS_TYPICAL],
        .treats_all_alike = trace->paces == NULL,
    };
    for (guint i = 0; i < trace->jobs->len && sharing->treats_all_alike; i++)
        sharing->treats_all_alike = job_gpu_use(trace, trace_job(trace, i)) == 0;
    for (gsize i = 0; i < replay->layout->device_count; i++)
        g_ptr_array_add(sharing->holders, g_ptr_array_new());
    for (guint i = 0; of_cores && i < replay->layout->node_count; i++)
        g_ptr_array_add(sharing->on_node, g_ptr_array_new());
    return sharing;
}

static GPtrArray *copy_lists(const Replay *copy, const Replay *original, const GPtrArray *lists)
{
    GPtrArray *copies = g_ptr_array_new_full(lists->len, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < lists->len; i++)
        g_ptr_array_add(copies, running_jobs_in_copy(copy, original, lists->pdata[i]));
    return copies;
}

Sharing *sharing_copy(const Replay *copy, const Replay *original)
{
    Sharing *sharing = copy_items(original->jobs->sharing, 1);
    if (sharing == NULL)
        return NULL;
    sharing->holders = copy_lists(copy, original, sharing->holders);
    sharing->on_node = copy_lists(copy, original, sharing->on_node);
    sharing->crowding = copy_items(sharing->crowding, sharing->on_node->len);
    sharing->extensions = array_copy(sharing->extensions);
    return sharing;
}

void sharing_free(Sharing *sharing)
{
    if (sharing == NULL)
        return;
    g_ptr_array_unref(sharing->holders);
    g_ptr_array_unref(sharing->on_node);
    g_free(sharing->crowding);
    g_array_unref(sharing->extensions);
    g_free(sharing);
}

gboolean sharing_treats_all_alike(const Replay *replay)
{
    return replay->jobs->sharing->treats_all_alike;
}

static GPtrArray *holders_of(const Replay *replay, guint node, guint32 device)
{
    return g_ptr_array_index(replay->jobs->sharing->holders,
                             replay->layout->nodes[node].first_device + device);
}

static double busy_of(const Replay *replay, const Job *job)
{
    double use = job_gpu_use(replay->trace, job);
    double busy = use > 0 ? use * replay->jobs->sharing->measured_scale : replay->jobs->sharing->assumed_busy;
    const Pace *pace = trace_pace(replay->trace, job);
    return MIN(busy, pace != NULL ? pace->gpu_share : 1);
}

static double sum_busy(const GPtrArray *holders)
{
    double busy = 0;
    for (guint i = 0; i < holders->len; i++)
        busy += ((const RunningJob *)g_ptr_array_index(holders, i))->busy;
    return busy;
}

/* Of a job on a GPU that it shares with others, all of whom together keep it so busy. */
static double crowded_slowdown(const Replay *replay, const Job *job, double busy)
{
    const Pace *pace = trace_pace(replay->trace, job);
    double speed = replay->cluster->sharing.speed;
    if (speed == 0 && pace != NULL)
        speed = pace->crowded_speed;
    return speed > 0 ? 1 / speed : MAX(1, busy);
}

static double work_done_s(const Replay *replay, const RunningJob *running)
{
    return (double)(replay->now - running->since) / running->slowdown;
}

static gboolean limits_stretch(const Replay *replay)
{
    return replay->setup->stretch_limits || replay->admission->knows_run_times;
}

/* When it would reach its limit at another speed. That of a job with shards stays, as in Slurm. */
static gint64 limit_end(const Replay *replay, const RunningJob *running, double slowdown)
{
    double left_s = running->limit_left_s - work_done_s(replay, running);
    if (left_s <= 0 || running->run->limit_s >= GPUSIM_UNLIMITED || !limits_stretch(replay) ||
        running->span.shape->shards.count > 0)
        return running->span.until;
    return replay->now + slowed_seconds(left_s, slowdown);
}

/* How busy the busiest GPU is that the job shares with others; below 0 if it shares none. */
static double busiest_gpu(const Replay *replay, const Run *run)
{
    double most = -1;
    FOREACH_SITE (site, replay->schedule, run)
        for (guint32 gpu = 0; gpu < site->gpus; gpu++) {
            const GPtrArray *holders = holders_of(replay, site->node, site->devices[gpu]);
            double busy = holders->len > 1 ? sum_busy(holders) : -1;
            most = MAX(most, busy);
        }
    return most;
}

static gboolean shares_cores(const Replay *replay, const RunningJob *running)
{
    return replay->jobs->sharing->on_node->len > 0 && running->span.shape->rows > 1;
}

/* The CPUs of a node that a job keeps busy: all that it holds, unless it was measured to use less or had to
 * share them in the record. */
static double busy_cpus(const Replay *replay, const RunningJob *running, guint node)
{
    const Job *job = replay_job(replay, running->entry);
    const Amount *held = planner_get_span(replay->planner, node, &running->span);
    double use = job->cpu_use > 0 ? job->cpu_use / 100.0 : 1;
    return shareable_cpus(held, replay->layout->rows) * MIN(use, trace_pace(replay->trace, job)->core_share);
}

/* The jobs on a node take turns once they need more CPUs than it has. */
static void measure_crowding(Replay *replay, guint node)
{
    const GPtrArray *jobs = g_ptr_array_index(replay->jobs->sharing->on_node, node);
    double busy = 0;
    for (guint i = 0; i < jobs->len; i++)
        busy += busy_cpus(replay, g_ptr_array_index(jobs, i), node);
    replay->jobs->sharing->crowding[node] = busy / MAX(1, replay->layout->nodes[node].cpus);
}

/* The most crowded of its nodes sets the pace. */
static double core_slowdown(const Replay *replay, const RunningJob *running, const Job *job)
{
    if (!shares_cores(replay, running) || trace_pace(replay->trace, job)->has_cpu_speed)
        return 1;
    double most = 1;
    FOREACH_SITE (site, replay->schedule, running->run)
        most = MAX(most, replay->jobs->sharing->crowding[site->node]);
    if (most <= 1 + ROUNDING)
        return 1;
    return replay->cluster->sharing.speed > 0 ? 1 / replay->cluster->sharing.speed : most;
}

/* Books the work done at the present speed. */
static void catch_up(Replay *replay, RunningJob *running)
{
    double done_s = work_done_s(replay, running);
    gint64 ran_s = MIN(replay->now, running->run->end) - running->since; /* an epilog is no part of it */
    if (running->is_crowded && ran_s > 0) {
        replay->schedule->shared_s += (double)ran_s;
        replay->schedule->shared_work_s += done_s * ((double)ran_s / (double)(replay->now - running->since));
    }
    running->work_left_s -= done_s;
    running->limit_left_s -= done_s;
    running->since = replay->now;
}

/* A job with shards gets its limit, or longer if it really took longer. The owner of a job that shares cores
 * is taken to ask for as much more as the partition allows, though plans go by the old limit. */
static gint64 last_moment(const Replay *replay, const RunningJob *running, const Job *job)
{
    const Run *run = running->run;
    gint64 allowed_s = MAX(run->limit_s, job->run_s);
    if (running->span.shape->shards.count == 0 && !shares_cores(replay, running))
        return running->deadline;
    if (shares_cores(replay, running) && job_ended(job) && !trace_pace(replay->trace, job)->keeps_limit)
        allowed_s =
            MAX(allowed_s,
                MIN(replay->cluster->partitions[run->partition].max_limit_s,
                    limits_longest_s(&replay->admission->limits, replay_client(replay, running->entry))));
    return MIN(running->deadline, running->span.until + running->unplanned_s + allowed_s - run->limit_s);
}

void sharing_retime(Replay *replay, RunningJob *running)
{
    Run *run = running->run;
    const Job *job = replay_job(replay, running->entry);

    if (running->lent != NULL || running->preempted != 0 || run->end < replay->now)
        return;

    /* The run time of a job that really had shards shows what its neighbours cost it. */
    gboolean has_paid = running->span.shape->shards.count > 0 && !is_time_sliced(replay->trace, job);
    double busy = has_paid ? -1 : busiest_gpu(replay, run);
    double gpu_slowdown = busy >= 0 ? crowded_slowdown(replay, job, busy) : 1;
    double slowdown = gpu_slowdown * core_slowdown(replay, running, job);
    gboolean keeps_speed = slowdown == running->slowdown;
    if (!keeps_speed && replay->setup->jobs_per_gpu > 1)
        move_span(replay, running, limit_end(replay, running, gpu_slowdown));
    catch_up(replay, running);
    running->is_crowded = busy >= 0;
    running->slowdown = slowdown;
    if (keeps_speed)
        return;

    gint64 finish = replay->now + slowed_seconds(running->work_left_s, slowdown);
    gint64 end = MAX(replay->now, MIN(finish, last_moment(replay, running, job)));
    run->cut_off = running->is_cut_short || (finish > end && job_ended(job) && job->fate != FATE_TIMEOUT);
    if (end != run->end)
        expect_end(replay, running, end);
}

static void retime_neighbours(Replay *replay, const Run *run)
{
    FOREACH_SITE (site, replay->schedule, run)
        for (guint32 gpu = 0; gpu < site->gpus; gpu++) {
            const GPtrArray *holders = holders_of(replay, site->node, site->devices[gpu]);
            for (guint i = 0; i < holders->len; i++)
                sharing_retime(replay, g_ptr_array_index(holders, i));
        }
}

/* Adds a job to its nodes, or takes it off them, and retimes all who share cores there. */
static void change_tenants(Replay *replay, RunningJob *running, gboolean joins)
{
    GPtrArray *on_node = replay->jobs->sharing->on_node;
    if (on_node->len == 0)
        return;
    FOREACH_SITE (site, replay->schedule, running->run) {
        if (joins)
            g_ptr_array_add(g_ptr_array_index(on_node, site->node), running);
        else
            g_ptr_array_remove(g_ptr_array_index(on_node, site->node), running);
        measure_crowding(replay, site->node);
    }
    FOREACH_SITE (site, replay->schedule, running->run) {
        const GPtrArray *jobs = g_ptr_array_index(on_node, site->node);
        for (guint i = 0; i < jobs->len; i++)
            sharing_retime(replay, g_ptr_array_index(jobs, i));
    }
}

void sharing_join(Replay *replay, RunningJob *running)
{
    running->busy = busy_of(replay, replay_job(replay, running->entry));
    FOREACH_SITE (site, replay->schedule, running->run)
        for (guint32 gpu = 0; gpu < site->gpus; gpu++)
            g_ptr_array_add(holders_of(replay, site->node, site->devices[gpu]), running);
    change_tenants(replay, running, TRUE);
    retime_neighbours(replay, running->run);
}

void sharing_leave(Replay *replay, RunningJob *running)
{
    catch_up(replay, running);
    FOREACH_SITE (site, replay->schedule, running->run)
        for (guint32 gpu = 0; gpu < site->gpus; gpu++)
            g_ptr_array_remove(holders_of(replay, site->node, site->devices[gpu]), running);
    change_tenants(replay, running, FALSE);
    retime_neighbours(replay, running->run);
}

/* A job that is about to be placed. */
typedef struct {
    const Job *job;
    double busy, slowdown;
} Newcomer;

static Newcomer newcomer_of(const Replay *replay, const QueueEntry *entry)
{
    const Job *job = replay_job(replay, entry);
    return (Newcomer){job, busy_of(replay, job), 1};
}

/* Calls `visit` for each GPU of a placement that has a job already, until that returns FALSE. */
static gboolean each_shared_gpu(Replay *replay, const Placement *placement,
                                gboolean (*visit)(Replay *, const GPtrArray *holders, Newcomer *),
                                Newcomer *newcomer)
{
    const Layout *layout = replay->layout;
    for (guint i = 0; i < placement->count; i++) {
        const Amount *bins = placement_amounts(placement, layout, i) + layout->first_bin;
        for (guint32 gpu = 0; gpu < layout->nodes[placement->nodes[i]].bin_count; gpu++) {
            const GPtrArray *holders = holders_of(replay, placement->nodes[i], gpu);
            if (bins[gpu] > 0 && holders->len > 0 && !visit(replay, holders, newcomer))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean raise_slowdown(Replay *replay, const GPtrArray *holders, Newcomer *newcomer)
{
    double slowdown = crowded_slowdown(replay, newcomer->job, sum_busy(holders) + newcomer->busy);
    newcomer->slowdown = MAX(newcomer->slowdown, slowdown);
    return TRUE;
}

gint64 sharing_stretch(Replay *replay, const QueueEntry *entry, const Placement *placement, gint64 limit_s)
{
    Newcomer newcomer = newcomer_of(replay, entry);
    if (limit_s < GPUSIM_UNLIMITED && limits_stretch(replay))
        each_shared_gpu(replay, placement, raise_slowdown, &newcomer);
    return slowed_seconds((double)limit_s, newcomer.slowdown);
}

/* Lengthens on trial the spans of the jobs on a GPU that gets one more. FALSE if that breaks a reservation.
 */
static gboolean extend_holders(Replay *replay, const GPtrArray *holders, Newcomer *newcomer)
{
    double busy = sum_busy(holders) + newcomer->busy;
    for (guint i = 0; i < holders->len; i++) {
        RunningJob *holder = g_ptr_array_index(holders, i);
        double slowdown = crowded_slowdown(replay, replay_job(replay, holder->entry), busy);
        if (holder->slowdown >= slowdown)
            continue;
        gint64 until = limit_end(replay, holder, slowdown);
        if (until <= holder->span.until)
            continue;
        FOREACH_SITE (site, replay->schedule, holder->run)
            if (!planner_allows_stay(replay->planner, site->node, &holder->span, until))
                return FALSE;
        Extension extension = {holder, holder->span.until};
        g_array_append_val(replay->jobs->sharing->extensions, extension);
        move_span(replay, holder, until);
    }
    return TRUE;
}

/* Stays that are harmless one by one may not be so together, so each is tried with those before it. */
gboolean sharing_keeps_reservations(Replay *replay, const QueueEntry *entry, const Placement *placement,
                                    gint64 until)
{
    GArray *extensions = replay->jobs->sharing->extensions;
    Newcomer newcomer = newcomer_of(replay, entry);
    gboolean keeps = each_shared_gpu(replay, placement, extend_holders, &newcomer) &&
                     (extensions->len == 0 || planner_keeps_free(replay->planner, placement, until));
    for (guint i = extensions->len; i-- > 0;) {
        const Extension *extension = &g_array_index(extensions, Extension, i);
        move_span(replay, extension->running, extension->until);
    }
    g_array_set_size(extensions, 0);
    return keeps;
}
