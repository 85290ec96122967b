#include "engine/resources/calendar.h"

#include "base/duration.h"

enum {
    FURTHEST_REPEAT_S = 35 * DAY_S /* a job that fits between no occurrences by then never will */
};

enum {
    NODE_GOES_DOWN,
    NODE_COMES_UP,
    RESERVATION_BEGINS_OR_ENDS,
};

static const Reservation *reservation_at(const NodeCalendar *calendar, guint index)
{
    return &g_array_index(calendar->reservations, Reservation, index);
}

static void book(NodeCalendar *calendar, guint node, guint index)
{
    if (calendar->bookings[node] == NULL)
        calendar->bookings[node] = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(calendar->bookings[node], index);
}

static void book_reservations(NodeCalendar *calendar)
{
    guint count = calendar->layout->node_count;
    g_auto(Heap) by_start = {0};
    for (guint i = 0; i < calendar->reservations->len; i++)
        heap_push(&by_start, (Event){reservation_at(calendar, i)->start, 0, i});
    while (by_start.count > 0) {
        Event next = heap_pop(&by_start);
        BITSET_FOREACH (node, reservation_at(calendar, next.subject)->nodes, count) {
            book(calendar, node, next.subject);
            bitset_add(calendar->affected, node);
        }
        book(calendar, count, next.subject);
        calendar->last_to_begin = MAX(calendar->last_to_begin, next.time);
        heap_push(&calendar->changes, (Event){ALREADY, RESERVATION_BEGINS_OR_ENDS, next.subject});
    }
}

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
        .bookings = g_new0(GArray *, count + 1),
        .first_reserved = ALREADY,
    };
    calendar->next_change = calendar->any ? ALREADY : NEVER;
    for (guint node = 0; node < count; node++)
        if (!cluster->nodes[node].down)
            bitset_add(calendar->up, node);
    book_reservations(calendar);
    for (guint i = 0; i < cluster->outages->len; i++) {
        const Outage *outage = &g_array_index(cluster->outages, Outage, i);
        bitset_add(calendar->affected, outage->node);
        heap_push(&calendar->changes, (Event){outage->from, NODE_GOES_DOWN, outage->node});
        heap_push(&calendar->changes, (Event){MAX(outage->from, outage->until), NODE_COMES_UP, outage->node});
    }
}

void node_calendar_copy(NodeCalendar *copy, const NodeCalendar *calendar, const Layout *layout)
{
    guint count = layout->node_count;
    *copy = *calendar;
    copy->layout = layout;
    copy->affected = bitset_copy(calendar->affected, count);
    copy->up = bitset_copy(calendar->up, count);
    copy->outages_on = copy_items(calendar->outages_on, count);
    copy->changes = heap_copy(&calendar->changes);
    copy->bookings = g_new(GArray *, count + 1);
    for (guint node = 0; node <= count; node++)
        copy->bookings[node] = array_copy(calendar->bookings[node]);
}

void node_calendar_clear(NodeCalendar *calendar)
{
    for (guint node = 0; node <= calendar->layout->node_count; node++)
        g_clear_pointer(&calendar->bookings[node], g_array_unref);
    g_free(calendar->bookings);
    g_free(calendar->affected);
    g_free(calendar->up);
    g_free(calendar->outages_on);
    heap_clear(&calendar->changes);
}

/* The start of the first occurrence that ends after a time, or NEVER. */
static gint64 occurrence_after(const Reservation *reservation, gint64 time)
{
    if (reservation->end > time)
        return reservation->start;
    if (reservation->repeat == REPEAT_NEVER)
        return NEVER;
    gint64 since_s = time - reservation->end;
    gint64 start =
        reservation->start + (reservation->repeat == REPEAT_HOURLY   ? (since_s / HOUR_S + 1) * HOUR_S
                              : reservation->repeat == REPEAT_WEEKLY ? (since_s / DAY_S / 7 + 1) * 7 * DAY_S
                                                                     : (since_s / DAY_S + 1) * DAY_S);
    for (; reservation->repeat == REPEAT_WEEKDAY || reservation->repeat == REPEAT_WEEKEND; start += DAY_S)
        if (((start / DAY_S + 3) % 7 >= 5) ==
            (reservation->repeat == REPEAT_WEEKEND)) /* day 0 was a Thursday */
            break;
    return reservation->repeat_until == 0 || start < reservation->repeat_until ? start : NEVER;
}

static gint64 end_of(const Reservation *reservation, gint64 start)
{
    return start == NEVER || reservation->end == NEVER ? NEVER
                                                       : start + (reservation->end - reservation->start);
}

static void unbook(GArray *bookings, guint index)
{
    guint place = 0;
    while (g_array_index(bookings, guint, place) != index)
        place++;
    g_array_remove_index(bookings, place);
}

/* Returns whether the reservation begins just now. */
static gboolean follow_reservation(NodeCalendar *calendar, guint index, gint64 now)
{
    const Reservation *reservation = reservation_at(calendar, index);
    gint64 start = occurrence_after(reservation, now);
    gint64 next = start > now ? start : end_of(reservation, start);
    if (next != NEVER)
        heap_push(&calendar->changes, (Event){next, RESERVATION_BEGINS_OR_ENDS, index});
    if (start == NEVER) {
        BITSET_FOREACH (node, reservation->nodes, calendar->layout->node_count)
            unbook(calendar->bookings[node], index);
        unbook(calendar->bookings[calendar->layout->node_count], index);
    }
    return start == now;
}

gboolean node_calendar_set_down(NodeCalendar *calendar, guint node, gboolean begins)
{
    calendar->revision++;
    calendar->outages_on[node] += begins ? 1 : (guint)-1;
    gboolean is_up = calendar->outages_on[node] == 0 && !calendar->layout->cluster->nodes[node].down;
    (is_up ? bitset_add : bitset_remove)(calendar->up, node);
    return is_up;
}

static gint64 find_first_reserved(const NodeCalendar *calendar, gint64 now)
{
    const GArray *bookings = calendar->bookings[calendar->layout->node_count];
    gint64 first = NEVER;
    for (guint i = 0; bookings != NULL && i < bookings->len; i++) {
        const Reservation *each = reservation_at(calendar, g_array_index(bookings, guint, i));
        if (each->start >= first)
            break;
        first = MIN(first, occurrence_after(each, now));
    }
    return first;
}

gboolean node_calendar_advance(NodeCalendar *calendar, gint64 now)
{
    gboolean opened = FALSE;
    Heap *changes = &calendar->changes;
    calendar->revision++;
    while (changes->count > 0 && changes->items[0].time <= now) {
        Event change = heap_pop(changes);
        opened |= change.kind == RESERVATION_BEGINS_OR_ENDS
                      ? follow_reservation(calendar, change.subject, now)
                      : node_calendar_set_down(calendar, change.subject, change.kind == NODE_GOES_DOWN);
    }
    calendar->next_change = changes->count > 0 ? changes->items[0].time : NEVER;
    calendar->first_reserved = find_first_reserved(calendar, now);
    return opened;
}

const Reservation *node_calendar_next(const NodeCalendar *calendar, guint node, gint64 from, gint64 until,
                                      guint *place)
{
    const GArray *bookings = calendar->bookings[node];
    while (bookings != NULL && until > calendar->first_reserved && *place < bookings->len) {
        const Reservation *reservation = reservation_at(calendar, g_array_index(bookings, guint, (*place)++));
        if (reservation->start >= until)
            break;
        if (occurrence_after(reservation, from) < until)
            return reservation;
    }
    return NULL;
}

const Reservation *node_calendar_own(const NodeCalendar *calendar, const Shape *shape, gint64 time)
{
    const Reservation *own =
        shape->reservation != 0 ? reservation_at(calendar, shape->reservation - 1) : NULL;
    while (own != NULL && own->continues && own->end <= time)
        own++;
    return own;
}

gboolean node_calendar_is_open_for(const NodeCalendar *calendar, const Shape *shape, gint64 time)
{
    const Reservation *own = node_calendar_own(calendar, shape, time);
    return own == NULL || own->flexible || occurrence_after(own, time) <= time;
}

gboolean node_calendar_begins_within(const NodeCalendar *calendar, const Bitset *nodes, gint64 after,
                                     gint64 until)
{
    guint any_node = calendar->layout->node_count;
    const Reservation *reservation = NULL;
    for (guint place = 0;
         (reservation = node_calendar_next(calendar, any_node, after, until, &place)) != NULL;) {
        gint64 start = occurrence_after(reservation, after);
        if (start <= after && reservation->end != NEVER)
            start = occurrence_after(reservation, end_of(reservation, start));
        if (start > after && start < until &&
            bitset_overlaps(reservation->nodes, nodes, calendar->layout->node_count))
            return TRUE;
    }
    return FALSE;
}

static gboolean closes_all(const NodeCalendar *calendar, const Reservation *reservation, const Shape *shape)
{
    if (reservation->cpus != NULL || reservation->guest_list != 0 || shape->reservation != 0)
        return FALSE;
    for (guint word = 0; word < bitset_words(calendar->layout->node_count); word++)
        if ((shape->nodes[word] & ~reservation->nodes[word]) != 0)
            return FALSE;
    return TRUE;
}

gint64 node_calendar_first_closure(const NodeCalendar *calendar, const Shape *shape, gint64 from,
                                   gint64 until)
{
    gint64 first = NEVER;
    const Reservation *each = NULL;
    for (guint place = 0;
         (each = node_calendar_next(calendar, calendar->layout->node_count, from, until, &place)) != NULL;)
        if (closes_all(calendar, each, shape))
            first = MIN(first, MAX(from, occurrence_after(each, from)));
    return first;
}

gint64 node_calendar_longest_opening(const NodeCalendar *calendar, const Shape *shape, gint64 now)
{
    static const gint64 most_hours_apart[] = {[REPEAT_HOURLY] = 1,
                                              [REPEAT_DAILY] = 24,
                                              [REPEAT_WEEKDAY] = 72,
                                              [REPEAT_WEEKEND] = 144,
                                              [REPEAT_WEEKLY] = 168};
    const GArray *bookings = calendar->bookings[calendar->layout->node_count];
    gint64 longest_s = G_MAXINT64;
    for (guint i = 0; bookings != NULL && i < bookings->len; i++) {
        const Reservation *each = reservation_at(calendar, g_array_index(bookings, guint, i));
        if (each->start > now)
            break;
        if (each->repeat != REPEAT_NEVER && each->repeat_until == 0 && closes_all(calendar, each, shape))
            longest_s = MIN(longest_s, most_hours_apart[each->repeat] * HOUR_S - (each->end - each->start));
    }
    return MAX(longest_s, -1);
}

/* For a reservation on the node, and a job that starts at a time. */
static gboolean keeps_off(const NodeCalendar *calendar, const Reservation *reservation, guint node,
                          const Shape *shape, gint64 time)
{
    return (reservation->guest_list == 0 ||
            (reservation->guest_list & node_calendar_lists_of(calendar, shape)) == 0) &&
           (shape->reservation == 0 || !bitset_has(node_calendar_own(calendar, shape, time)->nodes, node));
}

const Reservation *node_calendar_find(const NodeCalendar *calendar, guint node, const Shape *shape,
                                      gint64 from, gint64 until, gint64 *start, gint64 *end)
{
    const Reservation *first = NULL;
    const Reservation *each = NULL;
    for (guint place = 0; (each = node_calendar_next(calendar, node, from, until, &place)) != NULL;)
        if (keeps_off(calendar, each, node, shape, from) && (first == NULL || each < first))
            first = each;
    if (first != NULL) {
        *start = occurrence_after(first, from);
        *end = end_of(first, *start);
    }
    return first;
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
    const Reservation *reservation = NULL;
    for (guint place = 0; (reservation = node_calendar_next(calendar, node, from, until, &place)) != NULL;) {
        if (!keeps_off(calendar, reservation, node, shape, from))
            continue;
        if (reservation->cpus == NULL) {
            is_closed = TRUE;
        } else if (reservation->guest_list == 0) {
            reserved[layout->lanes[node_calendar_index(calendar, reservation)]] += reservation->cpus[node];
        } else {
            gint64 *of_list = &kept[__builtin_ctzll(reservation->guest_list)];
            *of_list = (barring & reservation->guest_list ? *of_list : 0) + reservation->cpus[node];
            barring |= reservation->guest_list;
        }
        last_start = MAX(last_start, MAX(occurrence_after(reservation, from), from));
    }

    Amount most =
        barring != 0 ? (Amount)MAX(0, node_calendar_leave(calendar, node, barring, kept, room)) : cpus;
    const Reservation *own = node_calendar_own(calendar, shape, from);
    if (!bitset_has(calendar->up, node) || !node_calendar_is_open_for(calendar, shape, from) ||
        (own != NULL && !own->flexible && !bitset_has(own->nodes, node))) {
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

static gint64 occurrence_worth_waiting_for(const Reservation *reservation, gint64 after, gint64 now)
{
    gboolean is_too_far = reservation->repeat != REPEAT_NEVER && reservation->repeat_until == 0 &&
                          after > MAX(now, reservation->start) + FURTHEST_REPEAT_S;
    return is_too_far ? NEVER : occurrence_after(reservation, after);
}

gint64 node_calendar_next_opening(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 after,
                                  gint64 now)
{
    gint64 next = NEVER;
    if (shape->reservation != 0) {
        const Reservation *own = node_calendar_own(calendar, shape, after);
        gint64 start = occurrence_worth_waiting_for(own, after, now);
        next = start > after ? start : end_of(own, start);
    }
    const Reservation *other = NULL;
    for (guint place = 0; (other = node_calendar_next(calendar, node, after, next, &place)) != NULL;)
        if (keeps_off(calendar, other, node, shape, after)) {
            gint64 end = end_of(other, occurrence_worth_waiting_for(other, after, now));
            next = MIN(next, end);
        }
    return next;
}
