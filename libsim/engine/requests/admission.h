/* Before the replay: which jobs can run at all, in which partitions, and as what shapes. */
#pragma once

#include "engine/queue.h"
#include "engine/requests/resolve.h"
#include "model/schedule.h"

typedef struct {
    Resolver *resolver;
    GPtrArray *shapes; /* by index */
    Ticket *tickets;   /* in order of submission */
    guint ticket_count;
    gboolean has_house_rules;
    gboolean knows_run_times; /* the trace has no limits, so run times stand in for them */
} Admission;

/* How many rows of CPUs the trace needs on this cluster. */
guint count_cpu_rows(const GpusimCluster *cluster, const GpusimTrace *trace);

/* Makes tickets for the jobs that compete, settles the others in the schedule, and warns of what it assumed.
 */
void admit_jobs(Admission *admission, const Layout *layout, GpusimSchedule *schedule);
void admission_clear(Admission *admission);

/* The time limit that a job has in a partition. */
gint64 admission_limit(const Admission *admission, const GpusimTrace *trace, const Job *job,
                       const Partition *partition);
