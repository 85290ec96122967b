/* The times that Slurm's commands take besides dates: now+90minutes, tomorrow, noon, 16:00, tomorrow 4:30pm.
 */
#pragma once

#include <gpusim/core.h>

/* What a time such as now or now+90minutes adds. Without a unit it is seconds. */
gboolean parse_time_from_now(const char *text, gint64 *seconds);

/* A day in words, a time of day, or both. A time of day alone is the next such time from `now`. A `zone` of
 * NULL is UTC. */
gboolean parse_time_of_day(const char *text, GTimeZone *zone, gint64 now, gint64 *time);
