#include "engine/running.h"

#include "engine/sharing.h"

gboolean leave_queue(Simulation *simulation, Ticket *ticket)
{
    gboolean waited = FALSE;
    guint32 job = ticket->job;
    while (ticket > simulation->admission.tickets && ticket[-1].job == job)
        ticket--;
    for (; ticket->job == job; ticket++)
        if (ticket->phase == TICKET_WAITING) {
            queue_remove(&simulation->queue, ticket);
            waited = TRUE;
        }
    return waited;
}

/* Of a job that had not ended when the trace was taken, only the limit is known. */
static gint64 run_time_s(const Simulation *simulation, const Job *job, gint64 limit_s)
{
    if (job_ended(job))
        return job->run_s;
    if (limit_s < GPUSIM_UNLIMITED)
        return MAX(job->run_s, limit_s);
    return MAX(job->run_s, simulation->trace->last_time - simulation->now);
}

static gint64 deadline_of(const Simulation *simulation, const Job *job, gint64 limit_s)
{
    gint64 deadline = job->fate == FATE_CANCELLED ? job->end : NEVER;
    if (simulation->sharing != NULL && !simulation->setup.stretch_limits &&
        !simulation->admission.knows_run_times)
        deadline = MIN(deadline, simulation->now + MAX(limit_s, job->run_s));
    return deadline;
}

static void occupy(Simulation *simulation, const Running *running, const Placement *placement)
{
    GArray *sites = simulation->schedule->sites;
    running->run->sites = sites->len;
    g_array_set_size(sites, sites->len + placement->count * (guint)(sizeof(Site) / sizeof(guint32)) +
                                (guint)running->run->gpus);
    Site *site = (Site *)schedule_first_site(simulation->schedule, running->run);
    for (guint i = 0; i < placement->count; i++, site = (Site *)site_next(site)) {
        const Amount *amounts = placement_amounts(placement, &simulation->layout, i);
        site->node = placement->nodes[i];
        site->gpus = occupancy_take(&simulation->occupancy, site->node, amounts, site->devices);
        timeline_add(&simulation->plan.timelines, site->node, &running->hold, amounts);
    }
}

void start_job(Simulation *simulation, Ticket *ticket, const Placement *placement)
{
    const Job *job = trace_job(simulation->trace, ticket->job);
    gint64 now = simulation->now;
    gint64 limit_s = ticket->batch->limit_s;
    gint64 run_s = run_time_s(simulation, job, limit_s);
    gint64 deadline = deadline_of(simulation, job, limit_s);
    Run *run = &simulation->schedule->runs[ticket->job];
    *run = (Run){
        .submit = run->submit,
        .eligible = run->eligible,
        .earlier = run->earlier,
        .start = now,
        .end = MIN(now + run_s, deadline),
        .limit_s = limit_s,
        .mem_mb = placement->totals.mem_mb,
        .nodes = placement->totals.nodes,
        .cpus = placement->totals.cpus,
        .gpus = placement->totals.gpus[0].count,
        .partition = (gint16)ticket->shape->partition,
        .state = (guint8)run_state_of(job->fate),
    };

    leave_queue(simulation, ticket);
    Running *running = pool_take(&simulation->running, sizeof(Running));
    *running = (Running){
        ticket,          run,     {ticket->shape, ticket->job, ALREADY, now + limit_s}, 1, now, (double)run_s,
        (double)limit_s, deadline};
    ticket->running = running;
    ticket->phase = TICKET_RUNNING;
    occupy(simulation, running, placement);
    simulation_expect(simulation, EVENT_END, run->end, ticket);
    if (simulation->sharing != NULL)
        sharing_join(simulation, running);
}

void end_job(Simulation *simulation, Ticket *ticket)
{
    Running *running = ticket->running;
    Run *run = running->run;
    const Site *site = schedule_first_site(simulation->schedule, run);
    for (gint32 i = 0; i < run->nodes; i++, site = site_next(site)) {
        Amount amounts[MAX_WIDTH];
        timeline_remove(&simulation->plan.timelines, site->node, &running->hold, amounts);
        occupancy_give_back(&simulation->occupancy, site->node, amounts, site->devices, site->gpus);
    }
    simulation->schedule->busy.memory += (double)run->mem_mb * (double)(run->end - run->start);
    if (simulation->sharing != NULL)
        sharing_leave(simulation, running);
    ticket->phase = TICKET_IDLE;
    pool_return(&simulation->running, running);
}
