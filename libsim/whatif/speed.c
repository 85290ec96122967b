#include "whatif/speed.h"

#include <math.h>

/* An assumption: on CPUs alone, a job does a tenth of the work of one GPU. */
static const double speed_without_gpu = 0.1;

static double stated_speed(const Subject *subject, const WhatIf *what_if)
{
    return what_if->speeds[sharing_speeds(&subject->cluster->sharing)];
}

/* An uncertain speed gives way to one that SharingSpeed= states for all jobs. */
static void slow(Subject *subject, const WhatIf *what_if, double speed, gboolean is_uncertain)
{
    Pace *pace = &subject->pace;
    if (is_uncertain && subject->cluster->sharing.speed > 0)
        speed = subject->cluster->sharing.speed;
    pace->slowdown = CLAMP(pace->slowdown / speed, 1e-6, 1e6);
    pace->is_uncertain |= (guint8)is_uncertain;
    if (!what_if->fixes_limits && !pace->keeps_limit)
        pace->stretch = CLAMP(pace->stretch / speed, 1e-6, 1e6);
}

/* Whether a line with Speed= alone has said how fast the job runs, whatever it is given. */
static gboolean is_settled(const Subject *subject)
{
    return subject->pace.has_cpu_speed;
}

static const Request *request_before(const Subject *subject)
{
    return trace_request(subject->trace, trace_job(subject->trace, subject->index));
}

/* How many times over the job could keep its new amount busy, if it kept the old one so busy. A use of 0 is
 * unknown, and counts as full. */
static double overload(double before, double after, double use)
{
    return after < before ? before * (use > 0 ? use : 1) / after : 0;
}

static double cpu_overload(const Subject *subject)
{
    return overload(request_held(request_before(subject)).cpus, MAX(1, request_held(&subject->request).cpus),
                    subject->job.cpu_use / 100.0);
}

/* Shards count as their GPU, since the engine slows jobs that share one. */
static double gpus_of(const Request *request)
{
    Totals held = request_held(request);
    gint64 count = count_gpus(held.gpus);
    return count > 0 || request->shards.count == 0 ? (double)count : MAX(1, held.nodes);
}

/* A job that has to do the same work with less keeps that busier. */
static void raise_use(guint8 *percent, double overload, double slowdown)
{
    if (*percent > 0 && overload > 0)
        *percent = (guint8)CLAMP(round(100 * overload / slowdown), 1, 100);
}

gboolean slow_as_changed(Subject *subject, const WhatIf *what_if)
{
    Pace *pace = &subject->pace;
    double speed = stated_speed(subject, what_if);
    pace->keeps_limit |= (guint8)what_if->fixes_limits;
    if (speed > 0) {
        pace->has_cpu_speed |= what_if->changes->len == 0;
        pace->has_gpu_speed = TRUE;
        slow(subject, what_if, speed, what_if->speeds[SPEEDS_CAUTIOUS] < what_if->speeds[SPEEDS_HOPEFUL]);
        return FALSE;
    }
    double of_gpus =
        overload(gpus_of(request_before(subject)), MAX(speed_without_gpu, gpus_of(&subject->request)),
                 job_gpu_use(subject->trace, &subject->job));
    double of_cpus = cpu_overload(subject);
    double slowdown = is_settled(subject) ? 1 : MAX(1, MAX(of_gpus, of_cpus));
    raise_use(&subject->job.gpu_use, of_gpus, slowdown);
    raise_use(&subject->job.cpu_use, of_cpus, slowdown);
    slow(subject, what_if, 1 / slowdown, FALSE);
    return slowdown > 1;
}

void slow_for_fewer_nodes(Subject *subject)
{
    const GpusimCluster *cluster = subject->cluster;
    gint64 most = cluster->partitions[first_partition(cluster, subject_partitions(subject))].max_nodes;
    double use = MAX(subject->job.cpu_use / 100.0, job_gpu_use(subject->trace, &subject->job));
    if (most >= MAX(1, subject->request.nodes_min) && !is_settled(subject))
        slow(subject, &(WhatIf){0}, 1 / MAX(1, overload(subject->request.held.nodes, (double)most, use)),
             FALSE);
}

void slow_for_fewer_cpus(Subject *subject, const WhatIf *what_if, double gpu_share)
{
    if (stated_speed(subject, what_if) == 0 && !is_settled(subject))
        slow(subject, what_if, 1 / MAX(1, cpu_overload(subject) * gpu_share), FALSE);
}

/* Only the time in which the job keeps its GPU busy grows. A job that was recorded on instances is slowed as
 * far as these are slower. */
void slow_on_instance(Subject *subject, const WhatIf *what_if, const Piece *piece)
{
    if (what_if->number == 0 && subject->pace.has_gpu_speed)
        return;
    Speeds column = sharing_speeds(&subject->cluster->sharing);
    double use = job_gpu_use(subject->trace, &subject->job);
    double speed = piece->speeds[column];
    if (subject->pace.site_speeds != NULL)
        speed = MIN(1, speed / subject->pace.site_speeds[column]);
    if (stated_speed(subject, what_if) > 0)
        speed = stated_speed(subject, what_if);
    else if (use > 0)
        speed = 1 / (1 - use + use / speed);
    subject->pace.has_gpu_speed = TRUE;
    slow(subject, what_if, speed, piece->share < 1 || stated_speed(subject, what_if) > 0);
}

/* Slurm does not move a limit as neighbours come and go, so its owner must allow for a full GPU. */
void slow_beside_others(Subject *subject, const WhatIf *what_if, gint64 most_jobs)
{
    Pace *pace = &subject->pace;
    pace->crowded_speed = what_if->number == 0 && is_settled(subject) ? 1 : stated_speed(subject, what_if);
    double speed =
        subject->cluster->sharing.speed > 0 ? subject->cluster->sharing.speed : pace->crowded_speed;
    if (!what_if->fixes_limits && !pace->keeps_limit)
        pace->stretch *= MAX((double)most_jobs, speed > 0 ? 1 / speed : 1);
}
