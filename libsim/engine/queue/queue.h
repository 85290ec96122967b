/* The waiting jobs, kept in order. */
#pragma once

#include "base/pool.h"
#include "engine/placement/shape.h"

#include <gpusim/pass.h>

typedef struct Batch Batch;
typedef struct Running Running;

typedef enum {
    TICKET_IDLE,
    TICKET_WAITING,
    TICKET_RUNNING,
} Phase;

/* What keeps a job out of the queue. */
typedef enum {
    AWAITS_SUBMISSION = 1 << 0,
    AWAITS_TIME = 1 << 1,
    AWAITS_DEPENDENCY = 1 << 2,
    AWAITS_ARRAY_SLOT = 1 << 3,
    AWAITS_NOTHING_MORE = 1 << 4, /* it is over, or held for good */
} Awaited;

/* A job's place in the queue of one partition. A job's tickets lie side by side in one array, which is in
 * order of submission. What concerns the whole job is kept in the first. */
typedef struct GpusimJob {
    const Shape *shape;
    union {
        Batch *batch;     /* while it waits */
        Running *running; /* while it runs */
    };
    guint32 job : 26;
    guint32 phase : 2;
    guint32 was_put_off : 1;
    guint32 holds_slot : 1;
    guint32 is_task : 1;      /* of an array */
    guint32 is_component : 1; /* of a heterogeneous job */
    guint32 client : 27;
    guint32 awaits : 5;
} Ticket;

/* The job of the ticket that ends the array. */
enum {
    NO_JOB = (1 << 26) - 1
};

static inline Ticket *next_job_ticket(Ticket *ticket)
{
    while (ticket[1].job == ticket->job)
        ticket++;
    return ticket + 1;
}

/* Higher goes first; the order of submission settles the rest. */
typedef struct {
    gint64 tier;
    double rank; /* by the policy's rank_job */
    double priority;

    /* What a multifactor priority is worked out from. */
    double fixed;
    gint64 since;
    guint association;
} Precedence;

/* The batches of one partition and zone, in order. A pass can often tell that none of them can start. */
typedef struct {
    Batch *first, *last;
    guint32 partition, zone;
    guint place; /* among the busy lines */

    /* How far passes have looked through it, and whether they met a batch that they could not rule out. */
    guint64 epoch; /* of its zone's outlook; 0 makes them begin again */
    guint64 pass;
    Batch *next;
    gboolean may_have_room;
} Line;

/* Neighbouring tickets that are alike in all that matters: if one cannot start, none can. */
struct Batch {
    Batch *next, *next_in_line;
    Quad size; /* these five are its shape's, so that a scan reads nothing else */
    guint32 family, shape_index, partition, zone;
    guint waiting : 31;
    guint is_array : 1;
    gint64 limit_s; /* to plan with, which is less than `asked_s` if the policy predicts so */
    Line *line;
    Batch *previous, *previous_in_line;
    Ticket *first, *end; /* some between these may have left */
    Precedence precedence;
    gint64 asked_s;

    guint64 claimed_in; /* the last pass in which one of them got a reservation or held up others */
    guint64 missed_at;  /* the outlook's moment at which a search for room last failed without proof */

    /* A limit that only its placement showed it to break, and in which pass. */
    const void *broken_limit;
    guint64 limited_in;
};

typedef struct {
    Batch *first, *last;
    Batch *newest;
    Ticket *first_new;    /* since these two were last reset */
    gboolean disturbed;   /* a job has left or moved, or joined anywhere but at the end */
    gboolean keeps_apart; /* each ticket is a batch of its own */
    GPtrArray *emptied;
    Pool batches;

    GHashTable *lines; /* by partition and zone */
    Line **line_of_shape;
    Line **busy_lines; /* those that have batches */
    guint busy_count;
} Queue;

void queue_init(Queue *queue, const GPtrArray *shapes);
void queue_clear(Queue *queue);
gboolean queue_goes_before(const Batch *a, const Batch *b);
void queue_add(Queue *queue, Ticket *ticket, gint64 limit_s, Precedence precedence);

/* Lets `update`, unless it is NULL, change each precedence, and restores the order. */
void queue_reorder(Queue *queue, void (*update)(Precedence *precedence, gconstpointer data),
                   gconstpointer data);

/* A batch that this empties stays linked until queue_sweep(), so a scan can go on. */
void queue_remove(Queue *queue, Ticket *ticket);
void queue_sweep(Queue *queue);
