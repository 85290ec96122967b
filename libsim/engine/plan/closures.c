#include "engine/plan/closures.h"

#include "base/duration.h"

enum {
    FURTHEST_REPEAT_S = 35 * DAY_S /* a job that fits between no occurrences by then never will */
};

enum {
    NODE_GOES_DOWN,
    NODE_COMES_UP
};

void closures_init(Closures *closures, const Layout *layout)
{
    const GpusimCluster *cluster = layout->cluster;
    guint count = cluster->node_count;
    *closures = (Closures){
        .layout = layout,
        .reservations = cluster->reservations,
        .any = cluster->reservations->len > 0 || cluster->outages->len > 0,
        .affected = bitset_new(count),
        .up = bitset_new(count),
        .outages_on = g_new0(guint, count),
    };
    closures->next_change = closures->any ? ALREADY : NEVER;
    for (guint node = 0; node < count; node++)
        if (!cluster->nodes[node].down)
            bitset_add(closures->up, node);
    for (guint i = 0; i < cluster->reservations->len; i++)
        for (guint word = 0; word < bitset_words(count); word++)
            closures->affected[word] |= g_array_index(cluster->reservations, Reservation, i).nodes[word];
    for (guint i = 0; i < cluster->reservations->len; i++)
        closures->last_to_begin =
            MAX(closures->last_to_begin, g_array_index(cluster->reservations, Reservation, i).start);
    for (guint i = 0; i < cluster->outages->len; i++) {
        const Outage *outage = &g_array_index(cluster->outages, Outage, i);
        bitset_add(closures->affected, outage->node);
        heap_push(&closures->outage_changes, (Event){outage->from, NODE_GOES_DOWN, outage->node});
        heap_push(&closures->outage_changes,
                  (Event){MAX(outage->from, outage->until), NODE_COMES_UP, outage->node});
    }
}

void closures_clear(Closures *closures)
{
    g_free(closures->affected);
    g_free(closures->up);
    g_free(closures->outages_on);
    heap_clear(&closures->outage_changes);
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

static const Reservation *reservation_at(const Closures *closures, guint index)
{
    return &g_array_index(closures->reservations, Reservation, index);
}

gboolean closures_advance(Closures *closures, gint64 now)
{
    gboolean opened = FALSE;
    Heap *changes = &closures->outage_changes;
    while (changes->count > 0 && changes->items[0].time <= now) {
        Event change = heap_pop(changes);
        closures->outages_on[change.subject] += change.kind == NODE_GOES_DOWN ? 1 : (guint)-1;
        gboolean is_up = closures->outages_on[change.subject] == 0 &&
                         !closures->layout->cluster->nodes[change.subject].down;
        (is_up ? bitset_add : bitset_remove)(closures->up, change.subject);
        opened |= is_up;
    }
    closures->next_change = changes->count > 0 ? changes->items[0].time : NEVER;
    for (guint i = 0; i < closures->reservations->len; i++) {
        gint64 start = occurrence_after(reservation_at(closures, i), now);
        opened |= start == now;
        closures->next_change =
            MIN(closures->next_change, start > now ? start : end_of(reservation_at(closures, i), start));
    }
    return opened;
}

gboolean closures_is_open_for(const Closures *closures, const Shape *shape, gint64 time)
{
    const Reservation *own =
        shape->reservation != 0 ? reservation_at(closures, shape->reservation - 1) : NULL;
    return own == NULL || own->flexible || occurrence_after(own, time) <= time;
}

gboolean closures_begin_within(const Closures *closures, const Bitset *nodes, gint64 after, gint64 until)
{
    for (guint i = 0; i < closures->reservations->len; i++) {
        const Reservation *reservation = reservation_at(closures, i);
        gint64 start = occurrence_after(reservation, after);
        if (start <= after && reservation->end != NEVER)
            start = occurrence_after(reservation, end_of(reservation, start));
        if (start > after && start < until &&
            bitset_overlaps(reservation->nodes, nodes, closures->layout->node_count))
            return TRUE;
    }
    return FALSE;
}

static gboolean keeps_off(const Closures *closures, guint index, guint node, const Shape *shape)
{
    return bitset_has(reservation_at(closures, index)->nodes, node) &&
           (reservation_at(closures, index)->guest_list & closures_lists_of(closures, shape)) == 0 &&
           (shape->reservation == 0 ||
            !bitset_has(reservation_at(closures, shape->reservation - 1)->nodes, node));
}

gboolean closures_is_in_force(const Closures *closures, guint index, gint64 from, gint64 until)
{
    return occurrence_after(reservation_at(closures, index), from) < until;
}

const Reservation *closures_find(const Closures *closures, guint node, const Shape *shape, gint64 from,
                                 gint64 until, gint64 *start, gint64 *end)
{
    for (guint i = 0; i < closures->reservations->len; i++)
        if (keeps_off(closures, i, node, shape) &&
            (*start = occurrence_after(reservation_at(closures, i), from)) < until) {
            *end = end_of(reservation_at(closures, i), *start);
            return reservation_at(closures, i);
        }
    return NULL;
}

gint64 closures_apply(const Closures *closures, guint node, const Shape *shape, gint64 from, gint64 until,
                      Amount *room)
{
    const Layout *layout = closures->layout;
    Amount cpus = layout->nodes[node].cpus;
    gboolean is_closed = FALSE;
    gint64 reserved[MAX_LANES] = {0};
    guint64 barring = 0;
    gint64 kept[MOST_GUEST_LISTS];
    gint64 last_start = ALREADY;
    for (guint i = 0; i < closures->reservations->len; i++) {
        const Reservation *reservation = reservation_at(closures, i);
        gint64 start = keeps_off(closures, i, node, shape) ? occurrence_after(reservation, from) : NEVER;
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

    Amount most = barring != 0 ? (Amount)MAX(0, closures_leave(closures, node, barring, kept, room)) : cpus;
    const Reservation *own =
        shape->reservation != 0 ? reservation_at(closures, shape->reservation - 1) : NULL;
    if (!bitset_has(closures->up, node) || !closures_is_open_for(closures, shape, from)) {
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
        closures_withhold_gpus(closures, node, shape, from, until, room);
    return last_start;
}

gint64 closures_next_opening(const Closures *closures, guint node, const Shape *shape, gint64 after,
                             gint64 now)
{
    gint64 next = NEVER;
    for (guint i = 0; i < closures->reservations->len; i++) {
        const Reservation *reservation = reservation_at(closures, i);
        gint64 start = occurrence_after(reservation, after);
        if (reservation->repeat != REPEAT_NEVER && after > MAX(now, reservation->start) + FURTHEST_REPEAT_S)
            continue;
        if (i + 1 == shape->reservation && start > after)
            next = MIN(next, start);
        else if (i + 1 == shape->reservation || keeps_off(closures, i, node, shape))
            next = MIN(next, end_of(reservation, start));
    }
    return next;
}
