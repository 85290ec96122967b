/* Queue order: the policy's `order`, or the priorities that the configuration sets. */
#pragma once

#include "engine/accounts/fair-share.h"
#include "engine/queue/maui-priority.h"
#include "engine/queue/queue.h"
#include "engine/setup.h"

typedef struct {
    const GpusimSetup *setup;
    const GpusimSchedule *schedule;
    const Clients *clients;
    const PriorityRules *rules;
    const Ticket *tickets;
    gboolean has_nice;
    gboolean varies; /* with age or fair-share */
    gboolean uses_fair_share;
    FairShare *fair_share;
    MauiPriority *maui; /* in place of all else, or NULL */
    gint64 updated;     /* on a grid of PriorityCalcPeriod; between updates priorities stand still */
    gboolean sorted;    /* since then */

    /* What the factors are divided by. */
    double most_association, most_qos, most_partition, cluster_cpus;
    GArray *tres_weights;
    double *partition_tres; /* by partition, then weight */
} Priorities;

void priorities_init(Priorities *priorities, const GpusimSetup *setup, const GpusimSchedule *schedule,
                     const Clients *clients, gint64 now);
void priorities_clear(Priorities *priorities);

/* Must be called whenever time moves on, before anything else happens then. */
void priorities_advance(Priorities *priorities, gint64 now);

/* Brings the waiting jobs' priorities and order up to the last update. */
void priorities_sort(Priorities *priorities, Queue *queue);

/* For a job that joins the queue, and ages from `since`. */
Precedence priorities_assign(Priorities *priorities, const Ticket *ticket, gint64 limit_s, gint64 since);

/* Counts a run's usage in with a sign of 1, and out again with -1. */
void priorities_count_run(Priorities *priorities, const Client *client, const JobSize *size, gint64 now,
                          int sign);

/* Adds the usage of a time before the replay, unless sshare has told it. */
void priorities_add_past(Priorities *priorities, const Client *client, const JobSize *size, gint64 from,
                         gint64 until);
