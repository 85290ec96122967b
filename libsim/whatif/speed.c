#include "whatif/speed.h"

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
    if (!what_if->fixes_limits)
        pace->stretch = CLAMP(pace->stretch / speed, 1e-6, 1e6);
}

void slow_as_stated(Subject *subject, const WhatIf *what_if)
{
    gboolean is_stated = stated_speed(subject, what_if) > 0;
    subject->pace.keeps_limit |= (guint8)what_if->fixes_limits;
    subject->pace.has_cpu_speed |= is_stated && what_if->changes->len == 0;
    subject->pace.has_gpu_speed |= (guint8)is_stated;
    if (is_stated)
        slow(subject, what_if, stated_speed(subject, what_if),
             what_if->speeds[SPEEDS_CAUTIOUS] < what_if->speeds[SPEEDS_HOPEFUL]);
}

/* Only the time in which the job keeps its GPU busy grows. */
void slow_on_instance(Subject *subject, const WhatIf *what_if, const Piece *piece)
{
    double use = job_gpu_use(subject->trace, &subject->job);
    double speed = piece->speeds[sharing_speeds(&subject->cluster->sharing)];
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
    pace->crowded_speed = stated_speed(subject, what_if);
    double speed =
        subject->cluster->sharing.speed > 0 ? subject->cluster->sharing.speed : pace->crowded_speed;
    if (!what_if->fixes_limits)
        pace->stretch *= MAX((double)most_jobs, speed > 0 ? 1 / speed : 1);
}
