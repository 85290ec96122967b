/* A job's speed on each type of GPU, as in "v100:1,a100:2.5,k80:0". At 0 it cannot run there. */
#pragma once

#include <glib.h>

#define GPU_SPEEDS_FORM "a speed of 0, or from 0.01 to 100, for each type of GPU, as in v100:1,a100:2.5"

/* 2.5, 2.5x or 250%, of any size. */
gboolean parse_speed(const char *text, double *speed);

static inline gboolean is_gpu_speed(double speed)
{
    return speed == 0 || (speed >= 0.01 && speed <= 100);
}

/* Calls `each`, unless that is NULL, for each type in turn. Returns FALSE at the first that it cannot read.
 */
gboolean parse_gpu_speeds(const char *text, void (*each)(const char *type, double speed, gpointer data),
                          gpointer data);
