/* What the caller does to a simulation that it drives. */
#include "base/timestamp.h"
#include "base/words.h"
#include "engine/stepping/driver.h"

#define blame_caller(error, ...) (g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY, __VA_ARGS__), FALSE)

gboolean driver_can_go_on(const GpusimSimulation *driver, GError **error)
{
    if (driver->schedule != NULL)
        return blame_caller(error, "the simulation is finished");
    return pass_check_faults(simulation_get_pass(driver->journal->simulation), error);
}

static gboolean check_end(const Journal *journal, GError **error)
{
    const QueueEntry *left =
        journal->owes_pass ? pass_find_neglected(simulation_get_pass(journal->simulation)) : NULL;
    return left != NULL &&
           blame_caller(error,
                        "job %s has room and was not started, and nothing else is left to happen; "
                        "start it, or ask for a later decision",
                        replay_job(journal->replay, left)->id);
}

/* The engine's clock begins with the first job, and an earlier one may yet be submitted, so a decision before
 * that leaves the engine alone. */
static gboolean wake_early(GpusimSimulation *driver)
{
    const Replay *engine = driver->journal->replay;
    if (driver_has_begun(driver) || driver->wake >= (engine->trace->jobs->len > 0 ? engine->now : NEVER))
        return FALSE;
    driver->early_time = driver->wake;
    driver->wake = NEVER;
    return TRUE;
}

gboolean gpusim_simulation_step(GpusimSimulation *simulation, GError **error)
{
    Journal *journal = simulation->journal;
    const Replay *engine = journal->replay;
    if (driver_can_go_on(simulation, NULL) && wake_early(simulation))
        return TRUE;
    while (driver_can_go_on(simulation, error) && engine->trace->jobs->len > 0 &&
           simulation_check(journal->simulation, error)) {
        gint64 time = MIN(simulation_next_instant(journal->simulation), MAX(engine->now, simulation->wake));
        if (time == NEVER)
            return check_end(journal, error);
        gboolean due =
            journal_make(journal, (Move){MOVE_ENTER, engine->trace->jobs->len, .time = time}, NULL);
        gboolean has_jobs = queue_count(engine->queue) > 0;
        if (due && !has_jobs) /* the policy's timers go on, with nothing to decide */
            journal_make(journal, (Move){.kind = MOVE_POLICY}, NULL);
        gboolean was_asked_for = time >= simulation->wake;
        simulation->wake = was_asked_for ? NEVER : simulation->wake;
        if (was_asked_for || (due && has_jobs))
            return driver_can_go_on(simulation, error);
    }
    return FALSE;
}

void gpusim_simulation_wake_at(GpusimSimulation *simulation, gint64 time)
{
    simulation->wake = time > gpusim_simulation_get_time(simulation) && time <= MAX_TIME ? time : NEVER;
}

gboolean gpusim_simulation_start(GpusimSimulation *simulation, gint64 job, const char *nodes, GError **error)
{
    GpusimJobInfo info = {.size = sizeof info};
    if (!driver_can_go_on(simulation, error))
        return FALSE;
    if (!gpusim_simulation_get_job(simulation, job, &info))
        return blame_caller(error, "no job with the number %" G_GINT64_FORMAT " has arrived", job);
    if (strcmp(info.state, "stopping") == 0)
        return FALSE;
    if (info.start != GPUSIM_NO_TIME)
        return blame_caller(error, "job %s cannot start twice; it started at %" G_GINT64_FORMAT, info.job_id,
                            info.start);
    if (strcmp(info.state, "waiting") != 0)
        return blame_caller(error, "job %s cannot start; its state is %s", info.job_id, info.state);
    if (journal_find_entry(simulation->journal, (guint32)job)->state != ENTRY_WAITING)
        return FALSE;

    gboolean started =
        journal_make(simulation->journal, (Move){MOVE_START, (guint32)job, .nodes = nodes}, error);
    return (error != NULL && *error != NULL) ? FALSE : driver_can_go_on(simulation, error) && started;
}

/* The job's entry, unless the job is not `in` one of the states that allow the caller `to` do something. */
static const QueueEntry *find_job_in(const GpusimSimulation *driver, gint64 job, const char *in,
                                     const char *to, GError **error)
{
    GpusimJobInfo info = {.size = sizeof info};
    if (!driver_can_go_on(driver, error))
        return NULL;
    if (!gpusim_simulation_get_job(driver, job, &info))
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY,
                    "no job with the number %" G_GINT64_FORMAT " has arrived", job);
    else if (!is_one_of(info.state, in))
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY, "job %s cannot %s; its state is %s",
                    info.job_id, to, info.state);
    else
        return journal_find_entry(driver->journal, (guint32)job);
    return NULL;
}

gboolean gpusim_simulation_stop(GpusimSimulation *simulation, gint64 job, GError **error)
{
    if (find_job_in(simulation, job, "running|stopping", "be stopped", error) == NULL)
        return FALSE;
    gboolean stopped =
        journal_make(simulation->journal, (Move){.kind = MOVE_STOP, .job = (guint32)job}, NULL);
    return driver_can_go_on(simulation, error) && stopped;
}

gint64 gpusim_simulation_reserve(GpusimSimulation *simulation, gint64 job, GError **error)
{
    Journal *journal = simulation->journal;
    const QueueEntry *entry = find_job_in(simulation, job, "waiting", "get a reservation", error);
    if (entry == NULL || entry->state != ENTRY_WAITING)
        return GPUSIM_NO_TIME;
    journal_make(journal, (Move){.kind = MOVE_RESERVE, .job = (guint32)job}, NULL);
    return journal->reserved_for;
}

gboolean gpusim_simulation_run_policy(GpusimSimulation *simulation, GError **error)
{
    if (driver_can_go_on(simulation, NULL) && driver_has_begun(simulation))
        journal_make(simulation->journal, (Move){.kind = MOVE_POLICY}, NULL);
    return driver_can_go_on(simulation, error);
}

const GpusimSchedule *gpusim_simulation_finish(GpusimSimulation *simulation, GError **error)
{
    Journal *journal = simulation->journal;
    if (simulation->schedule != NULL)
        return simulation->schedule;
    if (!driver_can_go_on(simulation, error) ||
        (journal->owes_pass && !gpusim_simulation_run_policy(simulation, error)))
        return NULL;
    if (driver_has_begun(simulation))
        simulation_leave(journal->simulation);
    return simulation->schedule = simulation_finish(journal->simulation, error);
}
