/* What reservations of GPUs leave of a node's bins. Their own jobs get those GPUs only, and other jobs get
 * the rest. */
#include "engine/resources/calendar.h"

/* Adds to `amounts`, bin by bin, what the reservation holds on the node. */
static void add_reserved(const NodeLayout *node, guint index, const Reservation *reservation, gint64 *amounts)
{
    guint count = 0;
    const Device *devices = devices_on(reservation->gpus, index, &count);
    for (guint i = 0, bin = 0; i < count; i++) {
        while (bin < node->bin_count &&
               devices[i].index >= (guint)(node->bins[bin].first_device + node->bins[bin].devices))
            bin++;
        if (bin < node->bin_count)
            amounts[bin] += node->bins[bin].capacity / node->bins[bin].devices;
    }
}

/* Sets `unused` to what the reservations of one lane hold in that time and their jobs do not use. With `only`
 * above 0, just the reservation of that number counts. */
static void find_unused(const NodeCalendar *calendar, guint node, guint lane, guint only, gint64 from,
                        gint64 until, const Amount *room, gint64 *unused)
{
    const Layout *layout = calendar->layout;
    const NodeLayout *own = &layout->nodes[node];
    for (guint bin = 0; bin < own->bin_count; bin++)
        unused[bin] = room[lane_first_bin(layout, lane) + bin] - own->bins[bin].capacity;
    const Reservation *reservation = NULL;
    if (only != 0)
        add_reserved(own, node, &g_array_index(calendar->reservations, Reservation, only - 1), unused);
    for (guint place = 0;
         only == 0 && (reservation = node_calendar_next(calendar, node, from, until, &place)) != NULL;)
        if (reservation->gpus != NULL && layout->lanes[node_calendar_index(calendar, reservation)] == lane)
            add_reserved(own, node, reservation, unused);
}

void node_calendar_withhold_gpus(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 from,
                                 gint64 until, Amount *room)
{
    const Layout *layout = calendar->layout;
    const Reservation *own = node_calendar_own(calendar, shape, from);
    gboolean is_inside = own != NULL && bitset_has(own->nodes, node);
    if (is_inside && own->cpus == NULL)
        return;
    guint own_lane = is_inside && own->gpus != NULL ? layout->lanes[shape->reservation - 1] : MAX_LANES;
    guint bin_count = layout->nodes[node].bin_count;
    Amount *bins = room + layout->first_bin;
    gint64 unused[MAX_BINS];
    for (guint lane = 0; lane < layout->lane_count; lane++) {
        if (lane == own_lane)
            continue;
        find_unused(calendar, node, lane, 0, from, until, room, unused);
        for (guint bin = 0; bin < bin_count; bin++)
            bins[bin] = (Amount)MAX(0, bins[bin] - MAX(0, unused[bin]));
    }
    if (own_lane == MAX_LANES || own->flexible)
        return;
    find_unused(calendar, node, own_lane, node_calendar_index(calendar, own) + 1, from, until, room, unused);
    for (guint bin = 0; bin < bin_count; bin++)
        bins[bin] = (Amount)CLAMP(unused[bin], 0, bins[bin]);
}
