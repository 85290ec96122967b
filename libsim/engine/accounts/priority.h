/* Job priorities: by the policy's `order`, by priority/basic, by priority/multifactor, or as Maui has them.
 */
#pragma once

#include "engine/accounts/clients.h"
#include "engine/policy/setup.h"

/* What a waiting job's priority is worked out from. Only queue_start_ageing() and queue_rank() change it. */
typedef struct {
    gint64 tier;    /* a higher one goes first, whatever the priorities */
    double rank;    /* the policy's, which comes next */
    double fixed;   /* the part of the priority that does not depend on the time */
    gint64 since;   /* when the job began to age */
    guint32 holder; /* whose usage counts: an association, or under Maui a client */
    guint32 qos;    /* a number from 1 if its QOS preempts or is preempted, or else 0 */
} PriorityTerms;

/* The `since` of a job that an accrual limit keeps from gaining age. */
#define NOT_AGEING (G_MAXINT64 / 2)

/* Two QOS, numbered as in the terms. */
typedef struct {
    guint32 preemptor, victim;
} QosPair;

/* A job that joins the queue of one partition. */
typedef struct {
    const Job *job;
    const Client *client;
    const Shape *shape;
    gint64 limit_s, since;
    gsize number; /* in order of submission */
} Applicant;

typedef struct Priority Priority;

Priority *priority_new(const GpusimSetup *setup, const GpusimSchedule *schedule, const Clients *clients,
                       gint64 now);
Priority *priority_copy(const Priority *priority);
void priority_free(Priority *priority);

/* Must be called whenever time moves on, before anything else happens then. */
void priority_advance(Priority *priority, gint64 now);

/* Priorities stand still between updates, which come every PriorityCalcPeriod. */
guint64 priority_count_updates(const Priority *priority);
gint64 priority_next_update(const Priority *priority);

/* The first time after now at which a PriorityCalcPeriod ends. */
gint64 priority_next_period(const Priority *priority, gint64 now);

PriorityTerms priority_get_terms(const Priority *priority, const Applicant *applicant);

/* An array of QosPair, which is empty unless QOS preempt each other. */
const GArray *priority_get_qos_pairs(const Priority *priority);

/* The priority as of the last update. `before` is what the job had until then. */
double priority_compute(Priority *priority, const PriorityTerms *terms, double before);

/* Whether a job with the terms `a` will never have a lower tier or priority than one with `b`. */
gboolean priority_stays_ahead(const Priority *priority, const PriorityTerms *a, const PriorityTerms *b);

/* Whether limits such as MaxJobsAccrue can make a difference. */
gboolean priority_heeds_accrual_limits(const Priority *priority);

/* Whether a priority depends on those that the job had before, so that no update may be left out. */
gboolean priority_remembers(const Priority *priority);

/* Whether runs must be counted at all. Each is counted in with a sign of 1, and out again with -1. */
gboolean priority_counts_usage(const Priority *priority);
void priority_count_run(Priority *priority, const Client *client, const JobSize *size, gint64 now, int sign);

/* Adds the usage of a time before the replay, unless sshare has told it. */
void priority_add_past(Priority *priority, const Client *client, const JobSize *size, gint64 from,
                       gint64 until);
