/* Heterogeneous jobs, whose components start together. */
#include "engine/hooks/hooks.h"
#include "engine/requests/together.h"
#include "engine/running/running.h"

typedef struct {
    Ticket *ticket;
    Placement placement;
    Hold hold;
    GArray *devices; /* for each node their number, then their indices */
} Component;

static void count_against_limits(Simulation *simulation, const Component *component, int sign)
{
    JobSize size =
        size_of_totals(simulation->schedule, component->ticket->shape, &component->placement.totals);
    limits_count_trial(&simulation->admission.limits, simulation_client(simulation, component->ticket), &size,
                       component->placement.nodes, sign);
}

/* Takes the room that was just found, on trial, so that the next component cannot have it too. */
static void hold_room(Simulation *simulation, Component *component)
{
    Placement *placement = &component->placement;
    *placement = simulation->plan.found;
    simulation->plan.found = (Placement){0};
    count_against_limits(simulation, component, 1);
    component->devices = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint i = 0; i < placement->count; i++) {
        const Amount *amounts = placement_amounts(placement, &simulation->layout, i);
        guint32 devices[MAX_NODE_GPUS + 1];
        devices[0] = occupancy_take(&simulation->occupancy, placement->nodes[i], component->hold.id, amounts,
                                    devices + 1);
        g_array_append_vals(component->devices, devices, devices[0] + 1);
        timeline_add(&simulation->plan.timelines, placement->nodes[i], &component->hold, amounts);
    }
}

static void let_go(Simulation *simulation, Component *component)
{
    const guint32 *devices = (const guint32 *)component->devices->data;
    for (guint i = 0; i < component->placement.count; i++, devices += devices[0] + 1) {
        Amount amounts[MAX_WIDTH];
        guint node = component->placement.nodes[i];
        timeline_remove(&simulation->plan.timelines, node, &component->hold, amounts);
        occupancy_give_back(&simulation->occupancy, node, component->hold.id, amounts, devices + 1,
                            devices[0]);
    }
    g_array_unref(component->devices);
    count_against_limits(simulation, component, -1);
}

static gboolean find_room_for(GpusimPass *pass, Ticket *first, GArray *components)
{
    Simulation *simulation = pass->simulation;
    for (Ticket *ticket = first; ticket->job == first->job; ticket++) {
        gint64 deadline = 0;
        if (ticket->phase != TICKET_WAITING || pass_is_held(pass, ticket->batch))
            continue;
        Component component = {ticket, .hold = {ticket->shape, ticket->job, ALREADY,
                                                simulation->now + planned_length_s(ticket->batch->limit_s)}};
        hooks_place(pass, ticket);
        gboolean fits =
            plan_find_room(&simulation->plan, ticket->shape, component.hold.until, &deadline) == ROOM_FOUND &&
            pass_keeps_to_limits(pass, ticket);
        hooks_place(pass, NULL);
        if (!fits)
            continue;
        plan_settle(&simulation->plan, TRUE);
        hold_room(simulation, &component);
        g_array_append_val(components, component);
        return TRUE;
    }
    return FALSE;
}

gboolean start_components(GpusimPass *pass, Ticket *ticket)
{
    Simulation *simulation = pass->simulation;
    Ticket *first = ticket;
    while (first > simulation->admission.tickets &&
           are_components_of_one(simulation->trace, first - 1, ticket))
        first--;

    g_autoptr(GArray) components = g_array_new(FALSE, FALSE, sizeof(Component));
    gboolean all_fit = TRUE;
    for (Ticket *each = first; all_fit && are_components_of_one(simulation->trace, each, ticket);
         each = next_job_ticket(each))
        if (!run_started(simulation_run(simulation, each)) && !(each->awaits & AWAITS_NOTHING_MORE))
            all_fit = find_room_for(pass, each, components);

    for (guint i = 0; i < components->len; i++)
        let_go(simulation, &g_array_index(components, Component, i));
    for (guint i = 0; i < components->len; i++) {
        Component *component = &g_array_index(components, Component, i);
        if (all_fit)
            start_job(simulation, component->ticket, component->ticket->batch->limit_s, &component->placement,
                      simulation->now);
        placement_clear(&component->placement);
    }
    return all_fit;
}
