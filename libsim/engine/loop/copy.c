/* Copying a simulation, at a cost that goes by its live jobs and not by its past or its future.
 *
 * Each service has a function to copy it beside those that make and free it. That begins with the bytes of
 * the original, so a new plain member needs no code. A pointer to what never changes may stay as it is, and
 * then points into the origin. Anything else that is allocated must be replaced, and what grows with the
 * trace belongs in Run or in a CowArray. tests/engine/copies.c fails if something is forgotten. */
#include "engine/jobs/archive.h"
#include "engine/jobs/events.h"
#include "engine/jobs/running.h"
#include "engine/loop/simulation.h"
#include "engine/loop/state.h"

gboolean simulation_make_origin(Simulation *simulation)
{
    if (!setup_can_be_copied(&simulation->setup))
        return FALSE;
    list_running_jobs(&simulation->replay); /* a copy could not make the list from its entries */
    archive_begin(&simulation->replay);
    return TRUE;
}

static void copy_queue(Replay *copy, const Replay *original)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new();
    queue_list(original->queue, batches);
    for (guint i = 0; i < batches->len; i++) {
        const Batch *batch = batches->pdata[i];
        for (const QueueEntry *entry = batch->first; entry < batch->end; entry++)
            entry_in_copy(copy, original, entry);
    }
    copy->queue =
        queue_copy(original->queue, copy->priority, original->admission->entries, copy->admission->entries);
}

Simulation *simulation_copy(const Simulation *simulation)
{
    const Replay *original = &simulation->replay;
    Simulation *copy = copy_struct(simulation);
    Replay *replay = &copy->replay;
    replay->setup = &copy->setup;
    replay->layout = &copy->layout;
    replay->admission = &copy->admission;
    replay->occupancy = &copy->occupancy;
    replay->calendar = &copy->calendar;

    replay->schedule = schedule_copy(original->schedule);
    setup_copy(&copy->setup, original->setup, replay->schedule->notes);
    layout_copy(&copy->layout, original->layout);
    admission_copy(&copy->admission, original->admission);
    archive_copy(replay, original);
    occupancy_copy(&copy->occupancy, original->occupancy, replay->layout);
    node_calendar_copy(&copy->calendar, original->calendar, replay->layout);
    replay->power = power_copy(original->power, &copy->layout, replay->calendar);
    replay->planner = planner_copy(original->planner, replay->occupancy, replay->calendar);
    replay->priority = priority_copy(original->priority);
    copy_queue(replay, original);
    jobs_copy(replay, original);
    copy->pass = pass_copy(simulation->pass, replay);
    copy->story = story_copy(simulation->story, replay);
    copy->census = census_copy(simulation->census, replay, copy->pass);
    return copy;
}
