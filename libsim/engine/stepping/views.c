/* What the caller sees of a simulation that it drives. */
#include "base/sized.h"
#include "engine/jobs/running.h"
#include "engine/stepping/driver.h"

/* NULL unless it is under way. */
static Replay *engine_of(const GpusimSimulation *driver)
{
    return driver_has_begun(driver) && driver->schedule == NULL ? driver->journal->replay : NULL;
}

gint64 gpusim_simulation_get_time(const GpusimSimulation *simulation)
{
    return driver_has_begun(simulation) ? simulation->journal->replay->now : simulation->early_time;
}

gsize gpusim_simulation_list_waiting(const GpusimSimulation *simulation, gint64 *jobs, gsize most)
{
    Replay *engine = engine_of(simulation);
    gsize count = 0;
    const Batch *batch = NULL;
    for (guint position = 0; engine != NULL && (batch = queue_get(engine->queue, position)) != NULL;
         position++)
        for (const QueueEntry *entry = batch->first; entry < batch->end; entry++) {
            if (jobs != NULL && count == most)
                return count;
            if (!batch_has(batch, entry) || journal_find_entry(simulation->journal, entry->job) != entry)
                continue;
            if (jobs != NULL)
                jobs[count] = entry->job;
            count++;
        }
    return count;
}

gsize gpusim_simulation_list_running(const GpusimSimulation *simulation, gint64 *jobs, gsize most)
{
    Replay *engine = engine_of(simulation);
    gsize count = engine != NULL ? (gsize)engine->counts.placed : 0;
    if (jobs == NULL)
        return count;
    for (guint number = 0; number < MIN(count, most); jobs++)
        *jobs = next_running_job(engine, NULL, &number)->entry->job;
    return MIN(count, most);
}

static gboolean has_arrived(const GpusimSimulation *simulation, gint64 job)
{
    const Replay *engine = engine_of(simulation);
    return engine != NULL && job >= 0 && job < engine->trace->jobs->len &&
           journal_get_run(simulation->journal, (guint32)job)->submit <= engine->now;
}

gboolean gpusim_simulation_get_job(const GpusimSimulation *simulation, gint64 job, GpusimJobInfo *info)
{
    Replay *engine = engine_of(simulation);
    if (!has_arrived(simulation, job))
        return FALSE;
    describe_job(engine, (guint32)job, journal_find_entry(simulation->journal, (guint32)job), info);
    return TRUE;
}

gboolean gpusim_simulation_get_node(const GpusimSimulation *simulation, gsize node, GpusimNodeInfo *info)
{
    return simulation->schedule == NULL &&
           gpusim_pass_get_node(simulation_get_pass(simulation->journal->simulation), node, info);
}

void gpusim_simulation_get_totals(const GpusimSimulation *simulation, GpusimTotals *totals)
{
    sized_copy(totals, &simulation->journal->totals);
}

gboolean gpusim_simulation_get_job_node(const GpusimSimulation *simulation, gint64 job, gsize index,
                                        GpusimJobNode *node)
{
    const Journal *journal = simulation->journal;
    return gpusim_simulation_get_job(simulation, job, &(GpusimJobInfo){.size = sizeof(GpusimJobInfo)}) &&
           gpusim_pass_get_job_node(simulation_get_pass(journal->simulation),
                                    journal_find_entry(journal, (guint32)job), index, node);
}

gboolean gpusim_simulation_get_gpu(const GpusimSimulation *simulation, gsize node, gsize index,
                                   GpusimGpuInfo *info)
{
    return simulation->schedule == NULL &&
           gpusim_pass_get_gpu(simulation_get_pass(simulation->journal->simulation), node, index, info);
}

gsize gpusim_simulation_list_tenants(const GpusimSimulation *simulation, gsize node, gsize index,
                                     gint64 *jobs, gsize most)
{
    return engine_of(simulation) != NULL
               ? gpusim_pass_list_tenants(simulation_get_pass(simulation->journal->simulation), node, index,
                                          jobs, most)
               : 0;
}

double gpusim_simulation_get_speed(const GpusimSimulation *simulation, gint64 job, gsize node, gsize index)
{
    return has_arrived(simulation, job)
               ? gpusim_pass_get_speed(simulation_get_pass(simulation->journal->simulation), job, node, index)
               : 0;
}
