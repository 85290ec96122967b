/* What the caller sees of a simulation that it drives. */
#include "engine/passes/pass.h"
#include "engine/running/running.h"
#include "engine/stepping/driver.h"

/* NULL unless it is under way. */
static const Simulation *engine_of(const GpusimSimulation *driver)
{
    return driver_has_begun(driver) && driver->schedule == NULL ? driver->journal->simulation : NULL;
}

gint64 gpusim_simulation_get_time(const GpusimSimulation *simulation)
{
    return driver_has_begun(simulation) ? simulation->journal->simulation->now : simulation->early_time;
}

gsize gpusim_simulation_list_waiting(const GpusimSimulation *simulation, gint64 *jobs, gsize most)
{
    const Simulation *engine = engine_of(simulation);
    gsize count = 0;
    for (const Batch *batch = engine != NULL ? engine->queue.first : NULL; batch != NULL; batch = batch->next)
        for (const Ticket *ticket = batch->first; ticket < batch->end; ticket++) {
            if (jobs != NULL && count == most)
                return count;
            if (ticket->phase != TICKET_WAITING || ticket->batch != batch ||
                journal_find_ticket(simulation->journal, ticket->job) != ticket)
                continue;
            if (jobs != NULL)
                jobs[count] = ticket->job;
            count++;
        }
    return count;
}

gsize gpusim_simulation_list_running(const GpusimSimulation *simulation, gint64 *jobs, gsize most)
{
    const Simulation *engine = engine_of(simulation);
    gsize count = engine != NULL ? engine->roster->count : 0;
    if (jobs == NULL)
        return count;
    for (gsize i = 0; i < MIN(count, most); i++)
        jobs[i] = engine->admission.tickets[roster_at(engine->roster, i)->ticket].job;
    return MIN(count, most);
}

gboolean gpusim_simulation_get_job(const GpusimSimulation *simulation, gint64 job, GpusimJobInfo *info)
{
    const Simulation *engine = engine_of(simulation);
    if (engine == NULL || job < 0 || job >= engine->trace->jobs->len ||
        engine->schedule->runs[job].submit > engine->now)
        return FALSE;
    describe_job(engine, (guint32)job, journal_find_ticket(simulation->journal, (guint32)job), info);
    return TRUE;
}

gboolean gpusim_simulation_get_node(const GpusimSimulation *simulation, gsize node, GpusimNodeInfo *info)
{
    return simulation->schedule == NULL &&
           gpusim_pass_get_node(simulation->journal->simulation->pass, node, info);
}
