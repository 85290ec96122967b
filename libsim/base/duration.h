/* Lengths of time. */
#pragma once

#include <gpusim/core.h>

enum {
    MINUTE_S = 60,
    HOUR_S = 3600,
    DAY_S = 86400
};

/* The longest duration that can be written: 100 years. */
#define MAX_DURATION_S (G_GINT64_CONSTANT(36525) * DAY_S)

/* Reads Slurm's forms (M:S, H:M:S, D-H, D-H:M, D-H:M:S), "2 days 03:00:00", "1h 30m", PT90M, or a bare number
 * of `bare_unit_s`. Fractions of a second are rounded. */
gboolean parse_duration(const char *text, gint64 bare_unit_s, gint64 *seconds);

/* Exactly HH:MM:SS, and less than a day. */
gboolean parse_two_digit_clock(const char *text, gint64 *seconds);

/* A time limit as Slurm reads one: bare numbers are minutes, the result is rounded up to whole minutes,
 * and UNLIMITED, INFINITE and -1 are GPUSIM_UNLIMITED. */
gboolean parse_slurm_limit(const char *text, gint64 *seconds);

/* The first whole second by which work is done at a slowdown, and at most GPUSIM_UNLIMITED. */
gint64 slowed_seconds(double work_s, double slowdown);

/* [D-]HH:MM:SS or UNLIMITED. The caller frees it. */
char *format_slurm_duration(gint64 seconds);

/* Reads how long a search may take. NULL is INFINITY. */
gboolean parse_budget(const char *text, double *budget_us, GError **error);
