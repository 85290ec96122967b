/* Going through the queue. */
#include "engine/passes/pass.h"

#include "engine/hooks/hooks.h"

GpusimPass *pass_new(Simulation *simulation)
{
    const GpusimCluster *cluster = simulation->cluster;
    GpusimPass *pass = g_new0(GpusimPass, 1);
    pass->simulation = simulation;
    pass->has_holds = simulation->admission.limits.any || cluster->reservations->len > 0;
    outlook_init(&pass->outlook, &simulation->occupancy, simulation->admission.shapes);
    pass->lanes = g_new(Lane, cluster->partition_count);
    pass->deferred = g_new(Deferred, cluster->partition_count);
    pass->rivals = g_new(GArray *, cluster->partition_count);

    for (guint a = 0; a < cluster->partition_count; a++) {
        pass->rivals[a] = g_array_new(FALSE, FALSE, sizeof(guint));
        for (guint b = 0; b < cluster->partition_count; b++)
            if (a == b || bitset_overlaps(cluster->partitions[a].nodes, cluster->partitions[b].nodes,
                                          cluster->node_count))
                g_array_append_val(pass->rivals[a], b);
    }
    hopes_init(pass);
    return pass;
}

void pass_free(GpusimPass *pass)
{
    for (guint i = 0; i < pass->simulation->cluster->partition_count; i++)
        g_array_unref(pass->rivals[i]);
    g_free(pass->rivals);
    outlook_clear(&pass->outlook);
    g_free(pass->lanes);
    g_free(pass->deferred);
    hopes_clear(pass);
    g_free(pass);
}

/* Whether jobs have only joined the end of the queue since the last pass, whose plan therefore stands. */
static gboolean can_resume(const GpusimPass *pass)
{
    const Simulation *simulation = pass->simulation;
    return simulation->setup.resumes && !simulation->layout.is_plain && pass->outlook.pass > 0 &&
           !simulation->queue.disturbed && simulation->queue.first_new != NULL && !pass->has_holds &&
           !pass->would_replan && pass->freed_seen == simulation->occupancy.freed.count &&
           simulation->now < pass->first_promise && simulation->sharing == NULL &&
           (pass->ticket == NULL || pass->ticket->phase == TICKET_WAITING);
}

void gpusim_pass_rewind(GpusimPass *pass, guint depth)
{
    Simulation *simulation = pass->simulation;
    queue_sweep(&simulation->queue);
    priorities_sort(&simulation->priorities, &simulation->queue);
    plan_reset(&simulation->plan);
    outlook_begin_pass(&pass->outlook);
    pass->deferred_count = 0;
    pass->would_replan = FALSE;
    pass->open_lanes = simulation->cluster->partition_count;
    memset(pass->lanes, 0, pass->open_lanes * sizeof(Lane));
    pass->first_promise = NEVER;
    pass->freed_seen = simulation->occupancy.freed.count;
    pass->batch = simulation->queue.first;
    pass->ticket = pass->batch != NULL ? pass->batch->first : NULL;
    pass->repeats_ticket = TRUE;
    simulation->starts_late = FALSE;
    pass->entries_left = depth == G_MAXUINT ? G_MAXINT64 : depth;
    hopes_reset(pass);
}

static void resume(GpusimPass *pass)
{
    Ticket *first_new = pass->simulation->queue.first_new;
    pass->ticket = pass->ticket != NULL ? pass->ticket : first_new;
    pass->batch = pass->ticket->batch;
    pass->outlook.moment++;
    pass->repeats_ticket = TRUE;
    hopes_reset(pass);
    pass->hopes[0].batch = first_new->batch;
}

void pass_order_queue(GpusimPass *pass)
{
    priorities_sort(&pass->simulation->priorities, &pass->simulation->queue);
    if (pass->simulation->queue.keeps_apart)
        hooks_review_queue(pass);
}

void pass_run(GpusimPass *pass)
{
    Simulation *simulation = pass->simulation;
    Queue *queue = &simulation->queue;
    const GpusimSetup *setup = &simulation->setup;
    pass_order_queue(pass);
    if (can_resume(pass))
        resume(pass);
    else
        gpusim_pass_rewind(pass, G_MAXUINT);
    pass->changes = simulation->changes;
    simulation->changes = 0;
    simulation->wake = NEVER;
    queue->first_new = NULL;

    if (setup->policy->base != NULL)
        setup->policy->base->schedule(pass, setup->base_state);
    else
        setup->policy->kind.schedule(pass, setup->state);
    if (simulation->layout.is_plain && setup_has_timers(setup) && simulation->events.count > 0)
        gpusim_pass_wake_at(pass, simulation->now + 1);
    queue_sweep(queue);
    queue->disturbed = (pass->hopes[0].holds && pass->ticket != NULL) || simulation->changes != 0;
    if (simulation->changes != 0)
        simulation->wake = simulation->now; /* a start has released a job, or made the pass void */
}

gint64 gpusim_pass_get_time(const GpusimPass *pass)
{
    return pass->simulation->now;
}

const Check *pass_find_limit(const GpusimPass *pass, const Batch *batch)
{
    const Simulation *simulation = pass->simulation;
    if (batch->limited_in == pass->outlook.pass)
        return batch->broken_limit;
    JobSize size = size_of_shape(simulation->schedule, batch->first->shape);
    return limits_check_start(&simulation->admission.limits, simulation_client(simulation, batch->first),
                              &size, NULL, batch->asked_s, simulation->now);
}

gboolean pass_met_late_limit(const GpusimPass *pass)
{
    for (const Batch *batch = pass->simulation->queue.first; batch != NULL; batch = batch->next)
        if (batch->limited_in == pass->outlook.pass && batch->broken_limit != NULL)
            return TRUE;
    return FALSE;
}

static void close_lane(GpusimPass *pass, guint partition)
{
    const Queue *queue = &pass->simulation->queue;
    for (guint i = 0; pass->lanes[partition].skips_unstartable && i < queue->busy_count; i++)
        queue->busy_lines[i]->epoch = 0; /* a job that cannot start may now hold up others */
    pass->open_lanes -= !pass->lanes[partition].held_up;
    pass->lanes[partition].held_up = TRUE;
}

static void hold_up_rivals(GpusimPass *pass, Batch *batch)
{
    guint partition = batch->partition;
    batch->claimed_in = pass->outlook.pass;
    pass->lanes[partition].holds_up = TRUE;
    for (guint i = 0; i < pass->rivals[partition]->len; i++)
        close_lane(pass, g_array_index(pass->rivals[partition], guint, i));
}

static inline gboolean is_offered(GpusimPass *pass, Batch *batch)
{
    const Lane *lane = &pass->lanes[batch->partition];
    if (!lane->held_up)
        return !(lane->skips_unstartable && outlook_would_fail(&pass->outlook, batch)) &&
               batch->waiting > 0 && !pass_is_held(pass, batch);
    if (!lane->holds_up && batch->waiting > 0 && !pass_is_held(pass, batch))
        hold_up_rivals(pass, batch);
    return FALSE;
}

/* The first batch of a line that goes after one and that cannot be ruled out for the rest of the pass. */
static inline Batch *next_in_line(GpusimPass *pass, Line *line, const Batch *after)
{
    const Outlook *outlook = &pass->outlook;
    const Lane *lane = &pass->lanes[line->partition];
    gboolean skips = lane->skips_unstartable && !lane->held_up;
    guint64 epoch = outlook->zones[line->zone].epoch;
    if (lane->holds_up)
        return NULL;
    if (line->epoch != epoch || (line->pass != outlook->pass && (line->may_have_room || !skips))) {
        line->epoch = epoch;
        line->next = line->first;
        line->may_have_room = FALSE;
    }
    line->pass = outlook->pass;
    Batch *batch = line->next;
    for (; batch != NULL; batch = batch->next_in_line) {
        if (batch->waiting == 0 || (skips && outlook_is_hopeless(outlook, batch)))
            continue;
        if (queue_goes_before(after, batch))
            return line->next = batch;
        line->may_have_room = TRUE;
    }
    return line->next = NULL;
}

/* Where to go on from a batch that was left out. Unless entries are counted, whole lines can be passed by. */
static Batch *leap_from(GpusimPass *pass, const Batch *batch)
{
    const Queue *queue = &pass->simulation->queue;
    if (batch->next == NULL || pass->entries_left <= G_MAXUINT || pass->simulation->layout.is_plain ||
        (pass->has_holds && !pass->lanes[batch->partition].held_up &&
         !outlook_is_hopeless(&pass->outlook, batch)))
        return batch->next;
    Batch *first = NULL;
    for (guint i = 0; i < queue->busy_count; i++) {
        Batch *next = next_in_line(pass, queue->busy_lines[i], batch);
        if (next != NULL && (first == NULL || queue_goes_before(next, first)))
            first = next;
    }
    return first;
}

static inline gboolean is_in(const Ticket *ticket, const Batch *batch)
{
    return ticket->phase == TICKET_WAITING && ticket->batch == batch;
}

const GpusimJob *gpusim_pass_next(GpusimPass *pass)
{
    Batch *batch = pass->batch;
    Ticket *ticket = pass->ticket != NULL ? pass->ticket + !pass->repeats_ticket : NULL;
    pass->repeats_ticket = FALSE;
    for (; batch != NULL && pass->open_lanes > 0 && pass->entries_left > 0; ticket = NULL) {
        if (ticket != batch->end && !is_offered(pass, batch)) {
            pass->entries_left -=
                batch->is_array ? ticket == NULL : batch->waiting - (ticket != NULL && batch->first < ticket);
            batch = leap_from(pass, batch);
            continue;
        }
        for (ticket = ticket != NULL ? ticket : batch->first; ticket < batch->end; ticket++)
            if (is_in(ticket, batch)) {
                pass->entries_left--;
                pass->batch = batch;
                return pass->ticket = ticket;
            }
        batch = batch->next;
    }
    pass->batch = NULL;
    return pass->ticket = NULL;
}

void gpusim_pass_block(GpusimPass *pass, const GpusimJob *job)
{
    /* A job that waits for a limit to ease or for a node to come back holds nobody up. */
    if (job != NULL && gpusim_pass_waits_for_resources(pass, job))
        hold_up_rivals(pass, job->batch);
}

void gpusim_pass_skip_partition(GpusimPass *pass, const GpusimJob *job)
{
    close_lane(pass, job->shape->partition);
    pass->lanes[job->shape->partition].holds_up = TRUE;
}

void gpusim_pass_skip_alike(GpusimPass *pass)
{
    if (pass->batch == NULL)
        return;
    pass->entries_left -= pass->batch->is_array ? 0 : pass->batch->end - 1 - pass->ticket;
    pass->ticket = pass->batch->end - 1;
    pass->repeats_ticket = FALSE;
}

void gpusim_pass_skip_unstartable(GpusimPass *pass, const GpusimJob *job)
{
    if (job != NULL)
        pass->lanes[job->shape->partition].skips_unstartable = TRUE;
}
