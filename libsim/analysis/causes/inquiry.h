/* The search of the record for what the real cluster had and the model lacks. `validate` shows what it finds,
 * and `calibrate` chooses among it.
 *
 * The evidence is jobs that waited although there seemed to be room for them. Each search finds a cause in
 * the record alone, and then leaves it out if the replay shows that the model has it already. */
#pragma once

#include "analysis/causes/history.h"
#include "analysis/validation.h"

typedef struct {
    const GpusimSchedule *schedule;
    Record *record;
    History *real, *replayed;

    /* Of GpusimCause. The jobs that these account for are no witnesses to anything else. */
    GPtrArray *limits, *stops;
    GPtrArray *contradictions; /* what the record shows against the site's own files */
    GHashTable *limited_jobs; /* for each of `limits`, a GArray of the indices (guint) of the jobs under it */
    GArray *boundaries;       /* the times of rules by the clock, which only clock.c reads */
} Inquiry;

/* The schedule must outlive it. */
Inquiry *inquiry_new(const GpusimSchedule *schedule);
void inquiry_free(Inquiry *inquiry);

/* These fill in the inquiry, in this order. */
void find_clock_rules(Inquiry *inquiry);
void find_usable_sizes(Inquiry *inquiry);
void find_room(Inquiry *inquiry);
void find_limits(Inquiry *inquiry);
void find_stops(Inquiry *inquiry);
void find_broken_limits(Inquiry *inquiry);
void find_rejections(Inquiry *inquiry);

/* The rest add to an array of causes, and change nothing. */

/* Times in which fewer nodes were in service. A `coarseness` of 1 takes all that stands out from chance. A
 * drained node goes on with its jobs, so the drain begins `lead` times their mean remaining time earlier. */
void find_absences(const Inquiry *inquiry, double coarseness, double lead, GPtrArray *causes);

/* The same node by node, where the trace has node lists. */
void find_idle_nodes(const Inquiry *inquiry, GPtrArray *causes);

/* Some nodes may be exempt from a rule by the clock, and it may have been eased and not ended. */
typedef struct {
    double share_of_nodes;
    gboolean has_dates;
} ClockReach;

void list_clock_rules(const Inquiry *inquiry, ClockReach reach, GPtrArray *causes);

/* Nodes that the cluster had for a time and its files lack. */
void find_former_nodes(const Inquiry *inquiry, GPtrArray *causes);

void find_turnaround(const Inquiry *inquiry, GPtrArray *causes);
void find_queue_order(const Inquiry *inquiry, GPtrArray *causes);
void find_missing_data(const Inquiry *inquiry, GPtrArray *causes);

/* The share of the recorded waiting that neither the replay nor a limit or stop accounts for, of jobs that
 * started when their pool had been using less than `part` of its nodes. */
double find_unexplained_share(const Inquiry *inquiry, double part);

/* The lines, each followed by "; ", without which Slurm would ignore a limit's line. The caller frees it. */
char *lines_to_enforce(const GpusimCluster *cluster, const char *limit_lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)
