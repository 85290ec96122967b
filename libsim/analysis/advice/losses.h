/* Where today's replay loses its time. This decides which remedies are tried, and in what order. */
#pragma once

#include "analysis/advice/profile.h"

typedef enum {
    LOSS_NO_ROOM,  /* jobs wait for room, so only their order can change */
    LOSS_BLOCKED,  /* jobs have room and are not let through */
    LOSS_AT_LIMIT, /* jobs wait at a limit */
    LOSS_STRANDED, /* GPUs are wanted and idle, on nodes whose CPUs or memory are taken */
    LOSS_FLOOD,    /* one user has far more waiting work than any other */
    LOSS_COUNT,
} Loss;

/* Gives each loss a share from 0 to 1, and describes the larger ones. The schedule has a census. */
void weigh_losses(const GpusimSchedule *schedule, const Profile *profile, double shares[LOSS_COUNT],
                  Warnings *findings);
