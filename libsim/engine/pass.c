#include "engine/pass.h"

#include "engine/sharing.h"

/* What is known about why a shape cannot start, so that it is not tried again in vain. */
typedef struct {
    guint64 pass;     /* in which `longest_s` holds */
    gint64 longest_s; /* no job with a longer limit can start; -1 if none can */
    guint64 full_at;  /* 1 + the position in the log of freed nodes at which there was no room, or 0 */
} Outlook;

/* A partition's queue in one pass. */
typedef struct {
    guint reservations; /* in partitions that share a node with it */
    guint8 skips_unstartable;
    guint8 held_up;  /* behind a job that may not be passed */
    guint8 holds_up; /* its rivals have been told so */
} Lane;

struct GpusimPass {
    Simulation *simulation;
    guint64 number;
    Outlook *outlooks; /* by shape */
    Lane *lanes;       /* by partition, as are `rivals` */
    GArray **rivals;   /* the partitions that share a node with it, itself included */
    guint open_lanes;

    Batch *batch; /* where gpusim_pass_next() stands */
    Ticket *ticket;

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
    pass->outlooks = g_new0(Outlook, simulation->admission.shapes->len + 1);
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
    g_free(pass->outlooks);
    g_free(pass->lanes);
    g_free(pass->hope_nodes);
    g_free(pass);
}

void pass_run(GpusimPass *pass, gpointer policy_state)
{
    Simulation *simulation = pass->simulation;
    pass->number++;
    pass->open_lanes = simulation->cluster->partition_count;
    memset(pass->lanes, 0, pass->open_lanes * sizeof(Lane));
    pass->batch = pass->hope = simulation->queue.first;
    pass->ticket = NULL;
    pass->hope_holds = FALSE;

    simulation->setup.policy->kind.schedule(pass, policy_state);
    plan_reset(&simulation->plan);
    queue_sweep(&simulation->queue);
}

/* Whether any node freed since a position in the log could hold a part of the shape. */
static gboolean something_was_freed(const Simulation *simulation, const Shape *shape, guint64 since)
{
    const Occupancy *occupancy = &simulation->occupancy;
    if (occupancy->freed.count - since > MIN(64, simulation->layout.node_count))
        return TRUE;
    for (; since < occupancy->freed.count; since++) {
        guint node = node_log_get(&occupancy->freed, since);
        Offer offer;
        if (bitset_has(shape->nodes, node) &&
            make_offer(&simulation->layout, shape, node, occupancy_free(occupancy, node), &offer))
            return TRUE;
    }
    return FALSE;
}

static void renew_outlook(const GpusimPass *pass, Outlook *outlook, const Shape *shape)
{
    gboolean full =
        outlook->full_at != 0 && !something_was_freed(pass->simulation, shape, outlook->full_at - 1);
    *outlook =
        (Outlook){pass->number, full ? -1 : NEVER, full ? pass->simulation->occupancy.freed.count + 1 : 0};
}

static inline gboolean is_hopeless(const GpusimPass *pass, const Batch *batch)
{
    Outlook *outlook = &pass->outlooks[batch->shape_index];
    if (outlook->pass != pass->number)
        renew_outlook(pass, outlook, batch->first->shape);
    return batch->limit_s > outlook->longest_s;
}

/* A job with no limit outlasts even another that starts now; one of no length still needs an instant. */
static gint64 planned_length_s(gint64 limit_s)
{
    return MAX(1, limit_s) + (limit_s >= GPUSIM_UNLIMITED);
}

/* Takes note of a failure to find room for so long. Returns whether it was one. */
static gboolean learn(GpusimPass *pass, const Batch *batch, gint64 length_s, RoomResult result,
                      gint64 deadline)
{
    const Simulation *simulation = pass->simulation;
    Outlook *outlook = &pass->outlooks[batch->shape_index];
    if (result == ROOM_TAKEN)
        *outlook = (Outlook){pass->number, -1, simulation->occupancy.freed.count + 1};
    else if (result == ROOM_RESERVED)
        outlook->longest_s =
            length_s == batch->limit_s ? MIN(deadline - simulation->now, length_s - 1) : batch->limit_s - 1;
    return result != ROOM_FOUND;
}

/* Leaves the room in the plan's `found`, to be settled. */
static gboolean find_room(GpusimPass *pass, const Batch *batch)
{
    Simulation *simulation = pass->simulation;
    Plan *plan = &simulation->plan;
    gint64 deadline = 0;
    for (gint64 length_s = batch->limit_s, stretched_s = 0;; length_s = stretched_s) {
        RoomResult result = plan_find_room(plan, batch->first->shape,
                                           simulation->now + planned_length_s(length_s), &deadline);
        if (learn(pass, batch, length_s, result, deadline))
            return FALSE;
        if (simulation->sharing == NULL || plan->reservation_count == 0)
            return TRUE;

        /* On shared GPUs it would run slower, and so would its neighbours. */
        stretched_s = sharing_stretch(simulation, &plan->found, batch->limit_s);
        if (stretched_s <= length_s && sharing_keeps_promises(simulation, &plan->found))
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

const GpusimJob *gpusim_pass_next(GpusimPass *pass)
{
    for (Batch *batch = pass->batch; batch != NULL && pass->open_lanes > 0; batch = batch->next) {
        const Lane *lane = &pass->lanes[batch->partition];
        if (batch->waiting > 0 && lane->held_up && !lane->holds_up)
            hold_up_rivals(pass, batch->partition);
        if (batch->waiting > 0 && !lane->held_up && !(lane->skips_unstartable && is_hopeless(pass, batch))) {
            Ticket *ticket = batch == pass->batch && pass->ticket != NULL ? pass->ticket + 1 : batch->first;
            while (ticket < batch->end && ticket->phase != TICKET_WAITING)
                ticket++;
            if (ticket < batch->end) {
                pass->batch = batch;
                return pass->ticket = ticket;
            }
        }
        if (pass->hope == batch) {
            pass->hope = batch->next;
            pass->hope_holds = FALSE;
        }
    }
    pass->batch = pass->hope = NULL;
    return NULL;
}

gboolean gpusim_pass_try_start(GpusimPass *pass, const GpusimJob *job)
{
    if (job->phase != TICKET_WAITING || is_hopeless(pass, job->batch) || !find_room(pass, job->batch))
        return FALSE;
    plan_settle(&pass->simulation->plan, TRUE);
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
    hold_up_rivals(pass, job->shape->partition);
}

void gpusim_pass_skip_unstartable(GpusimPass *pass, const GpusimJob *job)
{
    pass->lanes[job->shape->partition].skips_unstartable = TRUE;
}

gboolean gpusim_pass_can_start_more(GpusimPass *pass)
{
    Plan *plan = &pass->simulation->plan;
    if (pass->hope_holds)
        return TRUE;
    for (; pass->hope != NULL; pass->hope = pass->hope->next) {
        const Batch *batch = pass->hope;
        if (is_hopeless(pass, batch) || batch->waiting == 0)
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
