/* A random site that uses the engine's services all at once: limits, licences, a reservation, an outage,
 * dependencies, a throttled array, heterogeneous jobs and preemption. Its nodes are alike and its requests
 * plain, so that what a job holds on each node is known. */
#pragma once

#include <glib.h>

enum {
    SITE_NODES = 3, /* n0, n1, n2; the reservation is on n0, and the outage on n1 */
    SITE_CPUS = 4,
    SITE_GPUS = 2,
    SITE_LICENSES = 2,
    SITE_THROTTLE = 2,
    SITE_MOST_JOBS = 40,
};

typedef struct {
    char id[16];
    int qos; /* q2 may preempt q1, and q1 may preempt q0 */
    int user, submit, eligible, run_s, limit_s;
    int cancel, parent; /* or -1 */
    int nodes, node_cpus, node_gpus;
    const char *partitions;
    gboolean is_task, is_component, has_license, in_reservation;
} SiteJob;

typedef struct {
    guint32 seed;
    const char *preempt_mode;
    gboolean multifactor, outage_kills, preempts_by_qos;
    int grace_s; /* in the partition low, or in the QOS q0 */
    int exempt_s, user_gpus, user_jobs, user_submissions;
    int reserved_from, reserved_until, down_from, down_until;
    int job_count;
    SiteJob jobs[SITE_MOST_JOBS];
} Site;

void site_draw(Site *site, guint32 seed);

/* As --set lines and as sacct's output, whose rows are in `order` unless that is NULL. The caller frees the
 * text. */
char *site_write_lines(const Site *site);
char *site_write_trace(const Site *site, const int *order);
