/* Slurm's priority/multifactor: a weighted sum of age, fair-share, size, partition, QOS, association and
 * TRES. */
#pragma once

#include "engine/accounts/clients.h"

typedef struct Multifactor Multifactor;

Multifactor *multifactor_new(const GpusimSchedule *schedule, const Clients *clients, gint64 now);
Multifactor *multifactor_copy(const Multifactor *multifactor);
void multifactor_free(Multifactor *multifactor);

/* Brings fair-share up to a time that is a whole number of periods on. */
void multifactor_update(Multifactor *multifactor, gint64 time);

/* The sum of the terms that do not change while a job waits. */
double multifactor_sum_fixed(const Multifactor *multifactor, const Client *client, const Shape *shape,
                             gint64 limit_s);

double multifactor_priority_of(Multifactor *multifactor, guint association, gint64 age_s, double fixed);

/* Counts a run's usage in with a sign of 1, and out again with -1. */
void multifactor_count_run(Multifactor *multifactor, const Client *client, const JobSize *size, gint64 now,
                           int sign);

/* Adds the usage of a time before the replay. */
void multifactor_add_past(Multifactor *multifactor, const Client *client, const JobSize *size, gint64 from,
                          gint64 until);
