#include "engine/pass.h"

#include "engine/outlook.h"
#include "engine/sharing.h"

/* A partition's queue in one pass. */
typedef struct {
    guint reservations; /* in partitions that share a node with it */
    guint8 skips_unstartable;
    guint8 held_up;  /* behind a job that may not be passed */
    guint8 holds_up; /* its rivals have been told so */
} Lane;

struct GpusimPass {
    Simulation *simulation;
    Outlook outlook;
    Lane *lanes;     /* by partition, as are `rivals` */
    GArray **rivals; /* the partitions that share a node with it, itself included */
    guint open_lanes;
    gboolean is_void; /* it has made way for a job that then started in another partition */

    Batch *batch; /* where gpusim_pass_next() stands */
    Ticket *ticket;
    gboolean repeats_ticket; /* it has yet to return that one */

    guint64 freed_seen;
    gint64 first_promise;

    /* The first batch from there that may yet start, and the nodes on which it was last seen to fit. */
    Batch *hope;
    gboolean hope_holds;
    gint64 hope_until;
    Bitset *hope_nodes;
};

GpusimPass *pass_new(Simulation *simulation)
{
    const GpusimCluster *cluster = simulation->cluster;
    GpusimPass *pass = g_new0(GpusimPass, 1);
    pass->simulation = simulation;
    outlook_init(&pass->outlook, &simulation->occupancy, simulation->admission.shapes->len);
    pass->lanes = g_new(Lane, cluster->partition_count);
    pass->rivals = g_new(GArray *, cluster->partition_count);
    pass->hope_nodes = bitset_new(cluster->node_count);
    for (guint a = 0; a < cluster->partition_count; a++) {
        pass->rivals[a] = g_array_new(FALSE, FALSE, sizeof(guint));
        for (guint b = 0; b < cluster->partition_count; b++)
            if (a == b || bitset_overlaps(cluster->partitions[a].nodes, cluster->partitions[b].nodes,
                                          cluster->node_count))
                g_array_append_val(pass->rivals[a], b);
    }
    return pass;
}

void pass_free(GpusimPass *pass)
{
    for (guint i = 0; i < pass->simulation->cluster->partition_count; i++)
        g_array_unref(pass->rivals[i]);
    g_free(pass->rivals);
    outlook_clear(&pass->outlook);
    g_free(pass->lanes);
    g_free(pass->hope_nodes);
    g_free(pass);
}

/* Whether jobs have only joined the end of the queue since the last pass, whose plan therefore stands. */
static gboolean can_resume(const GpusimPass *pass)
{
    const Simulation *simulation = pass->simulation;
    return simulation->setup.resumes && pass->outlook.pass > 0 && !simulation->queue.disturbed &&
           pass->freed_seen == simulation->occupancy.freed.count && simulation->now < pass->first_promise &&
           simulation->sharing == NULL && (pass->ticket == NULL || pass->ticket->phase == TICKET_WAITING);
}

static void begin_afresh(GpusimPass *pass)
{
    Simulation *simulation = pass->simulation;
    plan_reset(&simulation->plan);
    pass->outlook.pass++;
    pass->open_lanes = simulation->cluster->partition_count;
    memset(pass->lanes, 0, pass->open_lanes * sizeof(Lane));
    pass->first_promise = NEVER;
    pass->freed_seen = simulation->occupancy.freed.count;
    pass->ticket = simulation->queue.first->first;
    pass->hope = NULL;
}

static void run_once(GpusimPass *pass, gpointer policy_state)
{
    Queue *queue = &pass->simulation->queue;
    if (can_resume(pass)) {
        pass->ticket = pass->ticket != NULL ? pass->ticket : queue->first_new;
        pass->hope = queue->first_new->batch;
    } else {
        begin_afresh(pass);
    }
    pass->batch = pass->ticket->batch;
    pass->repeats_ticket = TRUE;
    pass->hope_holds = pass->is_void = FALSE;

    pass->simulation->setup.policy->kind.schedule(pass, policy_state);
    queue_sweep(queue);
    queue->first_new = NULL;
    queue->disturbed = pass->is_void || (pass->hope_holds && pass->ticket != NULL);
}

void pass_run(GpusimPass *pass, gpointer policy_state)
{
    do
        run_once(pass, policy_state);
    while (pass->is_void && pass->simulation->queue.first != NULL);
}

/* A job with no limit outlasts even another that starts now; one of no length still needs an instant. */
static gint64 planned_length_s(gint64 limit_s)
{
    return MAX(1, limit_s) + (limit_s >= GPUSIM_UNLIMITED);
}

static gint32 count_cpus_short(const Simulation *simulation, const Shape *shape, gint64 until)
{
    Amount room[MAX_WIDTH];
    if (simulation->layout.node_count > 1 || !shape->simple)
        return 0;
    timeline_room(&simulation->plan.timelines, 0, simulation->now, until, room);
    return shape->cpus.node_min - room[FIRST_ROW];
}

/* Takes note of a failure to find room for so long. Returns whether it was one. */
static gboolean learn(GpusimPass *pass, const Batch *batch, gint64 length_s, RoomResult result,
                      gint64 deadline)
{
    if (result == ROOM_FOUND)
        return FALSE;
    gint64 now = pass->simulation->now;
    gint64 longest_s = -1;
    if (result == ROOM_RESERVED)
        longest_s =
            MAX(0, length_s == batch->limit_s ? MIN(deadline - now, length_s - 1) : batch->limit_s - 1);
    outlook_learn(&pass->outlook, batch, longest_s,
                  count_cpus_short(pass->simulation, batch->first->shape,
                                   now + (result == ROOM_RESERVED ? length_s : 0)));
    return TRUE;
}

/* Leaves the room in the plan's `found`, to be settled. */
static gboolean find_room(GpusimPass *pass, const Batch *batch)
{
    Simulation *simulation = pass->simulation;
    Plan *plan = &simulation->plan;
    gint64 deadline = 0;
    for (gint64 length_s = batch->limit_s, stretched_s = 0;; length_s = stretched_s) {
        gint64 until = simulation->now + planned_length_s(length_s);
        RoomResult result = plan_find_room(plan, batch->first->shape, until, &deadline);
        if (learn(pass, batch, length_s, result, deadline))
            return FALSE;
        if (simulation->sharing == NULL || plan->reservation_count == 0)
            return TRUE;

        /* On shared GPUs it would run slower, and so would its neighbours. */
        stretched_s = sharing_stretch(simulation, &plan->found, batch->limit_s);
        if (stretched_s <= length_s && sharing_keeps_promises(simulation, &plan->found, until))
            return TRUE;
        plan_settle(plan, FALSE);
        if (stretched_s <= length_s)
            return FALSE;
    }
}

gint64 gpusim_pass_get_time(const GpusimPass *pass)
{
    return pass->simulation->now;
}

static void hold_up_rivals(GpusimPass *pass, guint partition)
{
    pass->lanes[partition].holds_up = TRUE;
    for (guint i = 0; i < pass->rivals[partition]->len; i++) {
        Lane *rival = &pass->lanes[g_array_index(pass->rivals[partition], guint, i)];
        pass->open_lanes -= !rival->held_up;
        rival->held_up = TRUE;
    }
}

static inline gboolean is_offered(GpusimPass *pass, Batch *batch)
{
    const Lane *lane = &pass->lanes[batch->partition];
    if (lane->skips_unstartable && !lane->held_up)
        return !outlook_is_hopeless(&pass->outlook, batch) && batch->waiting > 0;
    if (batch->waiting > 0 && lane->held_up && !lane->holds_up) {
        batch->claimed_in = pass->outlook.pass;
        hold_up_rivals(pass, batch->partition);
    }
    return batch->waiting > 0 && !lane->held_up;
}

const GpusimJob *gpusim_pass_next(GpusimPass *pass)
{
    Batch *batch = pass->batch;
    if (pass->ticket != NULL) {
        pass->ticket += !pass->repeats_ticket;
        pass->repeats_ticket = FALSE;
        for (; pass->ticket < batch->end && is_offered(pass, batch); pass->ticket++)
            if (pass->ticket->phase == TICKET_WAITING)
                return pass->ticket;
        batch = batch->next;
    }
    while (batch != NULL && pass->open_lanes > 0 && !is_offered(pass, batch))
        batch = batch->next;
    pass->batch = pass->open_lanes > 0 ? batch : NULL;
    return pass->ticket = pass->batch != NULL ? batch->first : NULL;
}

/* Whether the job may have blocked a queue, or have a reservation, in another of its partitions. */
static gboolean has_claim_elsewhere(const GpusimPass *pass, const Ticket *starting)
{
    const Ticket *ticket = starting;
    while (ticket > pass->simulation->admission.tickets && ticket[-1].job == starting->job)
        ticket--;
    for (; ticket->job == starting->job; ticket++)
        if (ticket != starting && ticket->phase == TICKET_WAITING &&
            ticket->batch->claimed_in == pass->outlook.pass)
            return TRUE;
    return FALSE;
}

gboolean gpusim_pass_try_start(GpusimPass *pass, const GpusimJob *job)
{
    if (job->phase != TICKET_WAITING || outlook_is_hopeless(&pass->outlook, job->batch) ||
        !find_room(pass, job->batch))
        return FALSE;
    plan_settle(&pass->simulation->plan, TRUE);
    if (has_claim_elsewhere(pass, job)) {
        pass->is_void = TRUE;
        pass->open_lanes = 0;
        pass->ticket = NULL;
    }
    start_job(pass->simulation, (Ticket *)job, &pass->simulation->plan.found);
    pass->hope_holds = FALSE;
    return TRUE;
}

gint64 gpusim_pass_reserve(GpusimPass *pass, const GpusimJob *job)
{
    if (job->phase != TICKET_WAITING)
        return GPUSIM_NO_TIME;
    guint partition = job->shape->partition;
    const Placement *placement = NULL;
    gint64 start = plan_reserve(&pass->simulation->plan, job->shape, planned_length_s(job->batch->limit_s),
                                pass->lanes[partition].reservations == 0, &placement);
    if (start == NEVER)
        return GPUSIM_NO_TIME;
    job->batch->claimed_in = pass->outlook.pass;
    pass->first_promise = MIN(pass->first_promise, start);
    for (guint i = 0; i < pass->rivals[partition]->len; i++)
        pass->lanes[g_array_index(pass->rivals[partition], guint, i)].reservations++;
    for (guint i = 0; i < placement->count && pass->hope_holds && start < pass->hope_until; i++)
        pass->hope_holds = !bitset_has(pass->hope_nodes, placement->nodes[i]);
    return start;
}

guint gpusim_pass_count_reservations(const GpusimPass *pass, const GpusimJob *job)
{
    return pass->lanes[job->shape->partition].reservations;
}

void gpusim_pass_block(GpusimPass *pass, const GpusimJob *job)
{
    if (job->phase == TICKET_WAITING)
        job->batch->claimed_in = pass->outlook.pass;
    hold_up_rivals(pass, job->shape->partition);
}

void gpusim_pass_skip_unstartable(GpusimPass *pass, const GpusimJob *job)
{
    pass->lanes[job->shape->partition].skips_unstartable = TRUE;
}

gboolean gpusim_pass_can_start_more(GpusimPass *pass)
{
    Plan *plan = &pass->simulation->plan;
    if (pass->batch == NULL || pass->hope == NULL || queue_goes_before(pass->hope, pass->batch)) {
        pass->hope = pass->batch;
        pass->hope_holds = FALSE;
    }
    if (pass->hope_holds)
        return TRUE;
    for (; pass->hope != NULL; pass->hope = pass->hope->next) {
        const Batch *batch = pass->hope;
        if (outlook_is_hopeless(&pass->outlook, batch) || batch->waiting == 0)
            continue;
        gint64 deadline = 0;
        pass->hope_until = pass->simulation->now + planned_length_s(batch->limit_s);
        RoomResult result = plan_probe_room(plan, batch->first->shape, pass->hope_until, &deadline);
        if (learn(pass, batch, batch->limit_s, result, deadline))
            continue;
        memset(pass->hope_nodes, 0, bitset_words(plan->layout->node_count) * sizeof(Bitset));
        for (guint i = 0; i < plan->chosen.count; i++)
            bitset_add(pass->hope_nodes, plan->chosen.items[i].node);
        pass->hope_holds = plan->chosen.count > 0;
        return TRUE;
    }
    return FALSE;
}

gint64 gpusim_job_get_limit_s(const GpusimJob *job)
{
    return job->phase == TICKET_WAITING   ? job->batch->limit_s
           : job->phase == TICKET_RUNNING ? job->running->run->limit_s
                                          : 0;
}

gint64 gpusim_job_get_nodes(const GpusimJob *job)
{
    return job->shape->nodes_needed;
}

gint64 gpusim_job_get_cpus(const GpusimJob *job)
{
    return job->shape->cpus.total;
}

gint64 gpusim_job_get_gpus(const GpusimJob *job)
{
    gint64 gpus = job->shape->gpus.total;
    for (int i = 0; i < MAX_GPU_TYPES - 1; i++)
        gpus += (gint64)job->shape->more_gpus[i].count * job->shape->nodes_min;
    return gpus;
}
