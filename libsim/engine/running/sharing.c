#include "engine/running/sharing.h"

#include <math.h>

/* A hold that has been lengthened on trial, and where it ended before. */
typedef struct {
    Running *running;
    gint64 until;
} Extension;

struct Sharing {
    Running **holders; /* jobs_per_gpu places for each device */
    GArray *extensions;
};

Sharing *sharing_new(const Layout *layout)
{
    Sharing *sharing = g_new(Sharing, 1);
    sharing->holders = g_new0(Running *, layout->device_count * layout->jobs_per_gpu + 1);
    sharing->extensions = g_array_new(FALSE, FALSE, sizeof(Extension));
    return sharing;
}

void sharing_free(Sharing *sharing)
{
    if (sharing == NULL)
        return;
    g_free(sharing->holders);
    g_array_unref(sharing->extensions);
    g_free(sharing);
}

static gsize device_number(const Simulation *simulation, guint node, guint32 device)
{
    return simulation->layout.nodes[node].first_device + device;
}

static Running **holders_of(const Simulation *simulation, gsize device)
{
    return simulation->sharing->holders + device * simulation->layout.jobs_per_gpu;
}

static double slowdown_among(const Simulation *simulation, guint jobs)
{
    return MAX(1, jobs * simulation->setup.busy);
}

/* A job ends at the first whole second by which its work is done. */
static gint64 whole_seconds(double work_s, double slowdown)
{
    return (gint64)MAX(0, ceil(work_s * slowdown - 1e-6));
}

static double work_done_s(const Simulation *simulation, const Running *running)
{
    return (double)(simulation->now - running->since) / running->slowdown;
}

/* When it would reach its limit at another speed. */
static gint64 limit_end(const Simulation *simulation, const Running *running, double slowdown)
{
    double left_s = running->limit_left_s - work_done_s(simulation, running);
    if (left_s <= 0 || running->run->limit_s >= GPUSIM_UNLIMITED ||
        (!simulation->setup.stretch_limits && !simulation->admission.knows_run_times))
        return running->hold.until;
    return simulation->now + whole_seconds(left_s, slowdown);
}

static guint busiest_gpu(const Simulation *simulation, const Run *run)
{
    guint most = 0;
    const Site *site = schedule_first_site(simulation->schedule, run);
    for (gint32 i = 0; i < run->nodes; i++, site = site_next(site))
        for (guint32 gpu = 0; gpu < site->gpus; gpu++)
            most = MAX(
                most,
                simulation->occupancy.device_held[device_number(simulation, site->node, site->devices[gpu])]);
    return most;
}

static void retime(Simulation *simulation, Running *running)
{
    Run *run = running->run;
    double slowdown = slowdown_among(simulation, busiest_gpu(simulation, run));
    if (slowdown == running->slowdown)
        return;
    move_hold(simulation, running, limit_end(simulation, running, slowdown));
    running->work_left_s -= work_done_s(simulation, running);
    running->limit_left_s -= work_done_s(simulation, running);
    running->since = simulation->now;
    running->slowdown = slowdown;

    gint64 finish = simulation->now + whole_seconds(running->work_left_s, slowdown);
    gint64 end = MIN(finish, running->deadline);
    run->cut_off = finish > end && trace_job(simulation->trace, running->ticket->job)->fate <= FATE_PREEMPTED;
    if (end != run->end)
        simulation_expect(simulation, EVENT_END, run->end = end, running->ticket);
}

/* Puts `to` in the place of `from` on each of a job's GPUs, and retimes all that are there. */
static void swap_holder(Simulation *simulation, const Run *run, const Running *from, Running *to)
{
    const Site *site = schedule_first_site(simulation->schedule, run);
    for (gint32 i = 0; i < run->nodes; i++, site = site_next(site))
        for (guint32 gpu = 0; gpu < site->gpus; gpu++) {
            Running **holders =
                holders_of(simulation, device_number(simulation, site->node, site->devices[gpu]));
            Running **place = holders;
            while (*place != from)
                place++;
            *place = to;
            for (guint other = 0; other < simulation->layout.jobs_per_gpu; other++)
                if (holders[other] != NULL && holders[other] != to)
                    retime(simulation, holders[other]);
        }
}

void sharing_join(Simulation *simulation, Running *running)
{
    swap_holder(simulation, running->run, NULL, running);
    retime(simulation, running);
}

void sharing_leave(Simulation *simulation, Running *running)
{
    swap_holder(simulation, running->run, running, NULL);
    if (running->run->cut_off) {
        running->run->state = RUN_TIMEOUT;
        running->run->reason =
            names_intern(simulation->schedule->reasons, "slowed by sharing GPUs, it reached its time limit");
    }
}

/* Calls `visit` for each GPU of a placement that has a job already, until that returns FALSE. */
static gboolean each_shared_gpu(Simulation *simulation, const Placement *placement,
                                gboolean (*visit)(Simulation *, gsize device, double *), double *data)
{
    const Layout *layout = &simulation->layout;
    for (guint i = 0; i < placement->count; i++) {
        const Amount *bins = placement_amounts(placement, layout, i) + layout->first_bin;
        for (guint32 gpu = 0; gpu < layout->nodes[placement->nodes[i]].bin_count; gpu++) {
            gsize device = device_number(simulation, placement->nodes[i], gpu);
            if (bins[gpu] > 0 && simulation->occupancy.device_held[device] > 0 &&
                !visit(simulation, device, data))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean raise_slowdown(Simulation *simulation, gsize device, double *slowdown)
{
    *slowdown = MAX(*slowdown, slowdown_among(simulation, simulation->occupancy.device_held[device] + 1));
    return TRUE;
}

gint64 sharing_stretch(Simulation *simulation, const Placement *placement, gint64 limit_s)
{
    double slowdown = 1;
    if (limit_s < GPUSIM_UNLIMITED &&
        (simulation->setup.stretch_limits || simulation->admission.knows_run_times))
        each_shared_gpu(simulation, placement, raise_slowdown, &slowdown);
    return whole_seconds((double)limit_s, slowdown);
}

/* Lengthens on trial the holds of the jobs on a GPU that gets one more. FALSE if that breaks a promise. */
static gboolean extend_holders(Simulation *simulation, gsize device, double *slowdown)
{
    *slowdown = slowdown_among(simulation, simulation->occupancy.device_held[device] + 1);
    for (guint place = 0; place < simulation->layout.jobs_per_gpu; place++) {
        Running *holder = holders_of(simulation, device)[place];
        if (holder == NULL || holder->slowdown >= *slowdown)
            continue;
        gint64 until = limit_end(simulation, holder, *slowdown);
        if (until <= holder->hold.until)
            continue;
        const Site *site = schedule_first_site(simulation->schedule, holder->run);
        for (gint32 i = 0; i < holder->run->nodes; i++, site = site_next(site))
            if (!timeline_allows_stay(&simulation->plan.timelines, site->node, &holder->hold, until))
                return FALSE;
        Extension extension = {holder, holder->hold.until};
        g_array_append_val(simulation->sharing->extensions, extension);
        move_hold(simulation, holder, until);
    }
    return TRUE;
}

static gboolean still_has_room(const Simulation *simulation, const Placement *placement, gint64 until)
{
    const Layout *layout = &simulation->layout;
    for (guint i = 0; i < placement->count; i++) {
        const Amount *wanted = placement_amounts(placement, layout, i);
        Amount room[MAX_WIDTH];
        timeline_room(&simulation->plan.timelines, placement->nodes[i], simulation->now, until, room);
        for (guint at = 0; at < layout->width; at++)
            if (room[at] < wanted[at])
                return FALSE;
    }
    return TRUE;
}

/* Stays that are harmless one by one may not be so together, so each is tried with those before it. */
gboolean sharing_keeps_promises(Simulation *simulation, const Placement *placement, gint64 until)
{
    GArray *extensions = simulation->sharing->extensions;
    double slowdown = 1;
    gboolean keeps = each_shared_gpu(simulation, placement, extend_holders, &slowdown) &&
                     (extensions->len == 0 || still_has_room(simulation, placement, until));
    for (guint i = extensions->len; i-- > 0;) {
        const Extension *extension = &g_array_index(extensions, Extension, i);
        move_hold(simulation, extension->running, extension->until);
    }
    g_array_set_size(extensions, 0);
    return keeps;
}
