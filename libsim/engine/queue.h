/* The waiting jobs, kept in order. */
#pragma once

#include "base/pool.h"
#include "engine/placement/shape.h"

#include <gpusim/pass.h>

typedef struct Batch Batch;
typedef struct Running Running;

/* A job's place in the queue of one partition. A job's tickets lie side by side in one array, which is in
 * order of submission. */
typedef struct GpusimJob {
    const Shape *shape;
    union {
        Batch *batch;     /* while it waits */
        Running *running; /* while it runs */
    };
    guint32 job;
    enum {
        TICKET_IDLE,
        TICKET_WAITING,
        TICKET_RUNNING
    } phase;
} Ticket;

/* Higher goes first; the order of submission settles the rest. */
typedef struct {
    gint64 tier;
    double priority;
} Precedence;

/* Neighbouring tickets that are alike in shape, limit and precedence: if one cannot start, none can. */
struct Batch {
    Batch *next, *previous;
    Quad size; /* these four are its shape's, so that a scan reads nothing else */
    guint32 family, shape_index, partition;
    guint waiting;
    gint64 limit_s;
    Ticket *first, *end; /* some between these may have left */
    Precedence precedence;
    guint64 claimed_in; /* the last pass in which one of them got a reservation or held up others */
};

typedef struct {
    Batch *first, *last;
    Batch *newest;
    Ticket *first_new;  /* since these two were last reset */
    gboolean disturbed; /* a job has left, or joined anywhere but at the end */
    GPtrArray *emptied;
    Pool batches;
} Queue;

void queue_init(Queue *queue);
void queue_clear(Queue *queue);
gboolean queue_goes_before(const Batch *a, const Batch *b);
void queue_add(Queue *queue, Ticket *ticket, gint64 limit_s, Precedence precedence);

/* A batch that this empties stays linked until queue_sweep(), so a scan can go on. */
void queue_remove(Queue *queue, Ticket *ticket);
void queue_sweep(Queue *queue);
