/* Before the replay: which jobs can run at all, in which partitions, and as what shapes. */
#pragma once

#include "engine/accounts/limits.h"
#include "engine/policy/setup.h"
#include "engine/queue/entry.h"
#include "engine/requests/resolve.h"

typedef struct {
    Resolver *resolver;
    Clients clients;
    Limits limits;
    GPtrArray *shapes;   /* by index */
    QueueEntry *entries; /* in order of submission */
    guint entry_count;
    const QueueEntry *origin_entries; /* in a copy, its origin's, of which all are there; else `entries` */
    GHashTable *first_limits; /* job -> the limit that it was submitted with, if that was extended; or NULL */
    gboolean has_clashes;
    gboolean knows_run_times; /* the trace has no limits, so run times stand in for them */
} Admission;

/* How many rows of CPUs the trace needs on this cluster. */
guint count_cpu_rows(const GpusimCluster *cluster, const GpusimTrace *trace);

/* Whether any job asks for or holds a GPU, or a part of one. */
gboolean trace_has_gpu_jobs(const GpusimTrace *trace);

/* Makes entries for the jobs that compete, settles the others in the schedule, and warns of what it assumed.
 */
void admit_jobs(Admission *admission, const Layout *layout, GpusimSchedule *schedule,
                const GpusimSetup *setup);
/* The copy has room for the entries, which the caller must fill in. */
void admission_copy(Admission *copy, const Admission *admission);
void admission_clear(Admission *admission);

const Client *admission_client(Admission *admission, const Job *job, guint partition);

/* The time limit that a job has in its client's partition, before and after a what-if stretches it. */
gint64 admission_own_limit(const Admission *admission, const Job *job, const Client *client);
gint64 admission_limit(const Admission *admission, const Job *job, const Client *client);
