/* What the real cluster had in use over time, as far as its trace shows. A trace does not say how a job was
 * split over its nodes, so the split is taken to be even. */
#pragma once

#include "base/heap.h"
#include "model/cluster.h"
#include "model/trace.h"

/* At one instant, ends come first. An event's subject is a job's index. */
typedef enum {
    JOB_ENDS,
    JOB_STARTS
} JobEvent;

/* Adds the two events of a job that held its resources for some time, and puts such events in order. */
void events_add_span(GArray *events, guint32 job, gint64 start, gint64 end);
void events_sort(GArray *events);

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    GArray *events;    /* of Event: every recorded start and end, in order */
    guint applied;     /* how many of them have happened */
    gboolean is_whole; /* whether the nodes of nearly every job are known, so that idle means idle */

    GPtrArray *node_lists; /* by Name: a GArray of the nodes' indices, once it has been asked for */
    GHashTable *usable;    /* a request's index -> the Bitset of the nodes that it could use, likewise */
    Name *gpu_types;       /* by the trace's Name: the cluster's */
    double *used;          /* for each node: CPUs, memory, GPUs, then GPUs of each type */
    guint stride;
} Record;

/* It begins before the first job. The caller frees it. */
Record *record_new(const GpusimCluster *cluster, const GpusimTrace *trace);
void record_free(Record *record);

/* When a job that started gave its nodes back, or just after the trace if it was still running. */
gint64 record_end(const Record *record, const Job *job);

/* Lets everything happen up to and including `time`, which must not be earlier than the last one. */
void record_advance(Record *record, gint64 time);

/* The indices (guint) of those nodes of a host list that the cluster has. */
const GArray *record_nodes(Record *record, Name list);

/* The CPUs that jobs hold of a node now. */
double record_cpus_held(const Record *record, guint node);

/* The nodes that could hold the job's share if they were empty. */
const Bitset *record_usable_nodes(Record *record, const Job *job);

/* Whether enough of them have room for it now. */
gboolean record_has_room(Record *record, const Job *job);

/* Where there is none: what too few nodes have enough of, as in "CPUs and memory". The caller frees it. */
char *record_name_shortage(Record *record, const Job *job);

/* The node's idle GPUs of a kind that the job asks for. */
gint32 record_idle_gpus(const Record *record, const Job *job, guint node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)
