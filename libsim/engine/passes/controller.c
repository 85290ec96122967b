/* The engine's side of <gpusim/controller.h>. */
#include "engine/hooks/faults.h"
#include "engine/hooks/hooks.h"
#include "engine/placement/choice.h"
#include "engine/running/preemption.h"

GpusimChanges gpusim_pass_get_changes(const GpusimPass *pass)
{
    return pass->changes;
}

gboolean gpusim_pass_is_queue_empty(const GpusimPass *pass)
{
    for (const Batch *batch = pass->simulation->queue.first; batch != NULL; batch = batch->next)
        if (batch->waiting > 0)
            return FALSE;
    return TRUE;
}

void gpusim_pass_wake_at(GpusimPass *pass, gint64 time)
{
    if (time > pass->simulation->now)
        pass->simulation->wake = MIN(pass->simulation->wake, time);
}

gboolean gpusim_pass_is_at_standstill(GpusimPass *pass)
{
    const Simulation *simulation = pass->simulation;
    /* A policy's predictions may change at any pass, and under INCR_ONLY each update leaves its mark. */
    if (pass_met_late_limit(pass) || simulation->queue.keeps_apart ||
        (simulation->cluster->priority.flags & PRIORITY_INCR_ONLY))
        return FALSE;
    gpusim_pass_rewind(pass, G_MAXUINT);
    for (const Batch *batch = simulation->queue.first; simulation->setup.preempts && batch != NULL;
         batch = batch->next)
        if (batch->waiting > 0 && outranks_a_running_job(simulation, batch->first))
            return FALSE;
    return !gpusim_pass_can_start_more(pass);
}

void gpusim_pass_start_late(GpusimPass *pass)
{
    pass->simulation->starts_late = TRUE;
}

guint gpusim_pass_count_set_words(const GpusimPass *pass)
{
    return bitset_words(pass->simulation->layout.node_count);
}

const guint64 *gpusim_pass_get_nodes(const GpusimPass *pass, const GpusimJob *job, GpusimNodes which)
{
    const GpusimCluster *cluster = pass->simulation->cluster;
    if (which == GPUSIM_NODES_UP)
        return pass->simulation->closures.up;
    const Shape *shape = job->shape;
    if (which == GPUSIM_NODES_OF_PARTITION)
        return cluster->partitions[shape->partition].nodes;
    if (which == GPUSIM_NODES_NAMED)
        return shape->required != NULL &&
                       bitset_count(shape->required, cluster->node_count) >= (guint)shape->nodes_min
                   ? shape->required
                   : NULL;
    if (which == GPUSIM_NODES_OF_RESERVATION)
        return shape->reservation != 0
                   ? g_array_index(cluster->reservations, Reservation, shape->reservation - 1).nodes
                   : NULL;
    return shape->allowed;
}

void gpusim_pass_fence(GpusimPass *pass, const guint64 *nodes, gint64 time)
{
    timelines_fence(&pass->simulation->plan.timelines, nodes, time);
    hopes_doubt(pass, nodes, time);
}

gboolean gpusim_pass_waits_for_resources(GpusimPass *pass, const GpusimJob *job)
{
    Simulation *simulation = pass->simulation;
    if (job->phase != TICKET_WAITING || pass_is_held(pass, job->batch))
        return FALSE;
    return plan_fits_if_empty(&simulation->plan, job->shape,
                              simulation->now + planned_length_s(job->batch->limit_s));
}

gint64 gpusim_pass_drop_reserved(const GpusimPass *pass, const GpusimJob *job, gint64 from, gint64 until,
                                 guint64 *nodes)
{
    const Closures *closures = &pass->simulation->closures;
    gint64 first_end = NEVER;
    for (guint word = 0; closures->reservations->len > 0 && word < gpusim_pass_count_set_words(pass); word++)
        for (Bitset rest = nodes[word] & closures->affected[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            gint64 start = 0;
            gint64 end = 0;
            const Reservation *reservation =
                closures_find(closures, node, job->shape, from, until, &start, &end);
            if (reservation != NULL && (reservation->cpus == NULL || job->shape->exclusive)) {
                bitset_remove(nodes, node);
                first_end = MIN(first_end, end);
            }
        }
    return first_end;
}

gboolean gpusim_pass_place_at(GpusimPass *pass, const GpusimJob *job, gint64 time, guint64 *nodes)
{
    Plan *plan = &pass->simulation->plan;
    lineups_offers(&plan->lineups, job->shape, nodes, time, &plan->offers);
    hooks_place(pass, job);
    gboolean fits = plan_choose(plan, job->shape, &plan->offers);
    hooks_place(pass, NULL);
    if (fits)
        plan_get_chosen_nodes(plan, nodes);
    return fits;
}

gint64 gpusim_pass_get_earliest(GpusimPass *pass, const GpusimJob *job, const guint64 *nodes, gint64 latest)
{
    gint64 time = lineups_earliest(&pass->simulation->plan.lineups, job->shape, nodes, latest);
    return time == ALREADY ? pass->simulation->now : MAX(time, pass->simulation->now + 1);
}

guint gpusim_pass_count_ends(const GpusimPass *pass, gint64 time)
{
    return roster_count_by(roster_of(pass->simulation), time);
}

gint64 gpusim_pass_get_end(const GpusimPass *pass, guint number)
{
    const Roster *roster = roster_of(pass->simulation);
    return number < roster->count ? roster_at(roster, number)->until : NEVER;
}

guint gpusim_pass_find_end(const GpusimPass *pass, guint from, const guint64 *nodes)
{
    const Roster *roster = roster_of(pass->simulation);
    while (from < roster->count && !runs_on_any(pass->simulation, roster_at(roster, from), nodes))
        from++;
    return from;
}

gboolean gpusim_pass_preempt(GpusimPass *pass, const GpusimJob *job)
{
    Simulation *simulation = pass->simulation;
    if (!simulation->setup.preempts || job->phase != TICKET_WAITING || job->is_component ||
        pass_is_held(pass, job->batch) || !preempt_for(simulation, (Ticket *)job))
        return FALSE;
    faults_note_preemption(simulation, job);
    outlook_begin_pass(&pass->outlook); /* suspending frees CPUs */
    hopes_reset(pass);
    return TRUE;
}

gint64 gpusim_pass_get_fact(const GpusimPass *pass, const GpusimJob *job, GpusimJobFact fact)
{
    const Simulation *simulation = pass->simulation;
    const Client *client = simulation_client(simulation, job);
    gboolean waits = job->phase == TICKET_WAITING;
    switch (fact) {
    case GPUSIM_JOB_WAITING:
        return waits;
    case GPUSIM_JOB_HETEROGENEOUS:
        return job->is_component;
    case GPUSIM_JOB_ARRAY_TASK:
        return job->is_task;
    case GPUSIM_JOB_NO_RESERVE:
        return client->qos != NULL && (client->qos->flags & QOS_NO_RESERVE);
    case GPUSIM_JOB_LIMITED:
        return waits && pass_is_held(pass, job->batch);
    case GPUSIM_JOB_OVER_SOFT_LIMIT: {
        JobSize size = size_of_shape(simulation->schedule, job->shape);
        return waits && limits_pass_soft(&simulation->admission.limits, client, &size);
    }
    case GPUSIM_JOB_PRIORITY:
        return waits ? (gint64)CLAMP(job->batch->precedence.priority, -1e18, 1e18) : 0;
    case GPUSIM_JOB_ELIGIBLE:
        return simulation_run(simulation, job)->eligible;
    case GPUSIM_JOB_NUMBER:
        return job->job;
    case GPUSIM_JOB_PARTITION:
        return client->partition;
    case GPUSIM_JOB_USER:
        return client->user;
    case GPUSIM_JOB_ASSOCIATION:
        return client->association;
    case GPUSIM_JOB_SHAPE:
        return job->shape->index;
    }
    return 0;
}
