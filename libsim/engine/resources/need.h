/* What a job still lacks while its nodes are being picked. */
#pragma once

#include "engine/resources/offer.h"

typedef struct {
    gint64 nodes, cpus, gpus;
    gint64 allowed; /* more nodes, at most */
    Offers *chosen;
} Need;

/* An offer that has been picked is marked by giving nothing. */
static inline gboolean is_open(const Offer *offer)
{
    return offer->cpus > 0;
}

static inline gboolean is_met(const Need *need)
{
    return need->nodes <= 0 && need->cpus <= 0 && need->gpus <= 0;
}

static inline gboolean would_meet(const Need *need, const Offer *offer)
{
    return need->nodes <= 1 && offer->cpus >= need->cpus && offer->gpus >= need->gpus;
}

/* The last node that is allowed must finish the job. */
static inline gboolean may_pick(const Need *need, const Offer *offer)
{
    return is_open(offer) && (need->allowed > 1 || (need->allowed == 1 && would_meet(need, offer)));
}

static inline void pick(Need *need, Offer *offer)
{
    need->chosen->items[need->chosen->count++] = *offer;
    need->nodes--;
    need->allowed--;
    need->cpus -= offer->cpus;
    need->gpus -= offer->gpus;
    offer->cpus = -offer->cpus;
}

/* Puts the largest offers first, by GPUs or by CPUs. */
static inline gint64 rank_by_size(const Offer *offer, gboolean by_gpus)
{
    return by_gpus ? -((gint64)offer->gpus << 32 | offer->cpus) : -((gint64)offer->cpus << 32 | offer->gpus);
}
