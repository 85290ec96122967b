#include "engine/resources/calendar.h"

#include "base/duration.h"

enum {
    FURTHEST_REPEAT_S = 35 * DAY_S /* a job that fits between no occurrences by then never will */
};

enum {
    NODE_GOES_DOWN,
    NODE_COMES_UP
};

void node_calendar_init(NodeCalendar *calendar, const Layout *layout)
{
    const GpusimCluster *cluster = layout->cluster;
    guint count = cluster->node_count;
    *calendar = (NodeCalendar){
        .layout = layout,
        .reservations = cluster->reservations,
        .any = cluster->reservations->len > 0 || cluster->outages->len > 0,
        .affected = bitset_new(count),
        .up = bitset_new(count),
        .outages_on = g_new0(guint, count),
    };
    calendar->next_change = calendar->any ? ALREADY : NEVER;
    for (guint node = 0; node < count; node++)
        if (!cluster->nodes[node].down)
            bitset_add(calendar->up, node);
    for (guint i = 0; i < cluster->reservations->len; i++)
        for (guint word = 0; word < bitset_words(count); word++)
            calendar->affected[word] |= g_array_index(cluster->reservations, Reservation, i).nodes[word];
    for (guint i = 0; i < cluster->reservations->len; i++)
        calendar->last_to_begin =
            MAX(calendar->last_to_begin, g_array_index(cluster->reservations, Reservation, i).start);
    for (guint i = 0; i < cluster->outages->len; i++) {
        const Outage *outage = &g_array_index(cluster->outages, Outage, i);
        bitset_add(calendar->affected, outage->node);
        heap_push(&calendar->outage_changes, (Event){outage->from, NODE_GOES_DOWN, outage->node});
        heap_push(&calendar->outage_changes,
                  (Event){MAX(outage->from, outage->until), NODE_COMES_UP, outage->node});
    }
}

void node_calendar_clear(NodeCalendar *calendar)
{
    g_free(calendar->affected);
    g_free(calendar->up);
    g_free(calendar->outages_on);
    heap_clear(&calendar->outage_changes);
}

/* The start of the first occurrence that ends after a time, or NEVER. */
static gint64 occurrence_after(const Reservation *reservation, gint64 time)
{
    if (reservation->end > time)
        return reservation->start;
    if (reservation->repeat == REPEAT_NEVER)
        return NEVER;
    gint64 period_s = reservation->repeat == REPEAT_HOURLY   ? HOUR_S
                      : reservation->repeat == REPEAT_WEEKLY ? 7 * DAY_S
                                                             : DAY_S;
    gint64 start = reservation->start + ((time - reservation->end) / period_s + 1) * period_s;
    for (; reservation->repeat == REPEAT_WEEKDAY || reservation->repeat == REPEAT_WEEKEND; start += DAY_S)
        if (((start / DAY_S + 3) % 7 >= 5) ==
            (reservation->repeat == REPEAT_WEEKEND)) /* day 0 was a Thursday */
            break;
    return start;
}

static gint64 end_of(const Reservation *reservation, gint64 start)
{
    return start == NEVER || reservation->end == NEVER ? NEVER
                                                       : start + (reservation->end - reservation->start);
}

static const Reservation *reservation_at(const NodeCalendar *calendar, guint index)
{
    return &g_array_index(calendar->reservations, Reservation, index);
}

gboolean node_calendar_advance(NodeCalendar *calendar, gint64 now)
{
    gboolean opened = FALSE;
    Heap *changes = &calendar->outage_changes;
    while (changes->count > 0 && changes->items[0].time <= now) {
        Event change = heap_pop(changes);
        calendar->outages_on[change.subject] += change.kind == NODE_GOES_DOWN ? 1 : (guint)-1;
        gboolean is_up = calendar->outages_on[change.subject] == 0 &&
                         !calendar->layout->cluster->nodes[change.subject].down;
        (is_up ? bitset_add : bitset_remove)(calendar->up, change.subject);
        opened |= is_up;
    }
    calendar->next_change = changes->count > 0 ? changes->items[0].time : NEVER;
    for (guint i = 0; i < calendar->reservations->len; i++) {
        gint64 start = occurrence_after(reservation_at(calendar, i), now);
        opened |= start == now;
        calendar->next_change =
            MIN(calendar->next_change, start > now ? start : end_of(reservation_at(calendar, i), start));
    }
    return opened;
}

gboolean node_calendar_is_open_for(const NodeCalendar *calendar, const Shape *shape, gint64 time)
{
    const Reservation *own =
        shape->reservation != 0 ? reservation_at(calendar, shape->reservation - 1) : NULL;
    return own == NULL || own->flexible || occurrence_after(own, time) <= time;
}

gboolean node_calendar_begins_within(const NodeCalendar *calendar, const Bitset *nodes, gint64 after,
                                     gint64 until)
{
    for (guint i = 0; i < calendar->reservations->len; i++) {
        const Reservation *reservation = reservation_at(calendar, i);
        gint64 start = occurrence_after(reservation, after);
        if (start <= after && reservation->end != NEVER)
            start = occurrence_after(reservation, end_of(reservation, start));
        if (start > after && start < until &&
            bitset_overlaps(reservation->nodes, nodes, calendar->layout->node_count))
            return TRUE;
    }
    return FALSE;
}

static gboolean keeps_off(const NodeCalendar *calendar, guint index, guint node, const Shape *shape)
{
    return bitset_has(reservation_at(calendar, index)->nodes, node) &&
           (reservation_at(calendar, index)->guest_list & node_calendar_lists_of(calendar, shape)) == 0 &&
           (shape->reservation == 0 ||
            !bitset_has(reservation_at(calendar, shape->reservation - 1)->nodes, node));
}

gboolean node_calendar_is_in_force(const NodeCalendar *calendar, guint index, gint64 from, gint64 until)
{
    return occurrence_after(reservation_at(calendar, index), from) < until;
}

const Reservation *node_calendar_find(const NodeCalendar *calendar, guint node, const Shape *shape,
                                      gint64 from, gint64 until, gint64 *start, gint64 *end)
{
    for (guint i = 0; i < calendar->reservations->len; i++)
        if (keeps_off(calendar, i, node, shape) &&
            (*start = occurrence_after(reservation_at(calendar, i), from)) < until) {
            *end = end_of(reservation_at(calendar, i), *start);
            return reservation_at(calendar, i);
        }
    return NULL;
}

gint64 node_calendar_apply(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 from,
                           gint64 until, Amount *room)
{
    const Layout *layout = calendar->layout;
    Amount cpus = layout->nodes[node].cpus;
    gboolean is_closed = FALSE;
    gint64 reserved[MAX_LANES] = {0};
    guint64 barring = 0;
    gint64 kept[MOST_GUEST_LISTS];
    gint64 last_start = ALREADY;
    for (guint i = 0; i < calendar->reservations->len; i++) {
        const Reservation *reservation = reservation_at(calendar, i);
        gint64 start = keeps_off(calendar, i, node, shape) ? occurrence_after(reservation, from) : NEVER;
        if (start >= until)
            continue;
        if (reservation->cpus == NULL) {
            is_closed = TRUE;
        } else if (reservation->guest_list == 0) {
            reserved[layout->lanes[i]] += reservation->cpus[node];
        } else {
            gint64 *of_list = &kept[__builtin_ctzll(reservation->guest_list)];
            *of_list = (barring & reservation->guest_list ? *of_list : 0) + reservation->cpus[node];
            barring |= reservation->guest_list;
        }
        last_start = MAX(last_start, MAX(start, from));
    }

    Amount most =
        barring != 0 ? (Amount)MAX(0, node_calendar_leave(calendar, node, barring, kept, room)) : cpus;
    const Reservation *own =
        shape->reservation != 0 ? reservation_at(calendar, shape->reservation - 1) : NULL;
    if (!bitset_has(calendar->up, node) || !node_calendar_is_open_for(calendar, shape, from)) {
        most = 0;
        last_start = MAX(last_start, from);
    } else if (own != NULL && own->cpus != NULL && !own->flexible) {
        most = MIN(most, own->cpus[node] -
                             (cpus - room[lane_tally(layout, layout->lanes[shape->reservation - 1])]));
        last_start = MAX(last_start, from);
    }
    gint64 withheld = is_closed ? cpus : 0; /* what is reserved for others and not in their use already */
    for (guint lane = 0; lane < layout->lane_count; lane++)
        withheld += MAX(0, reserved[lane] - (cpus - room[lane_tally(layout, lane)]));
    for (guint row = FIRST_ROW; row < FIRST_ROW + layout->rows; row++)
        room[row] = (Amount)MAX(0, MIN(most, room[row] - withheld));
    if (layout->lane_bins > 0)
        node_calendar_withhold_gpus(calendar, node, shape, from, until, room);
    return last_start;
}

gint64 node_calendar_next_opening(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 after,
                                  gint64 now)
{
    gint64 next = NEVER;
    for (guint i = 0; i < calendar->reservations->len; i++) {
        const Reservation *reservation = reservation_at(calendar, i);
        gint64 start = occurrence_after(reservation, after);
        if (reservation->repeat != REPEAT_NEVER && after > MAX(now, reservation->start) + FURTHEST_REPEAT_S)
            continue;
        if (i + 1 == shape->reservation && start > after)
            next = MIN(next, start);
        else if (i + 1 == shape->reservation || keeps_off(calendar, i, node, shape))
            next = MIN(next, end_of(reservation, start));
    }
    return next;
}
