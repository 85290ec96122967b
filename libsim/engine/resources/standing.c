/* What Maui's standing reservations leave to the jobs that they do not admit. Guests may run outside a
 * reservation too, so the rule is on those who are barred: together they hold no more than the rest of the
 * node. */
#include "engine/resources/calendar.h"

guint64 node_calendar_lists_of(const NodeCalendar *calendar, const Shape *shape)
{
    const Layout *layout = calendar->layout;
    for (gsize i = 0; i < G_N_ELEMENTS(shape->tallies) && layout->audience_tally != 0; i++)
        if (shape->tallies[i] >= layout->audience_tally)
            return layout->cluster->audiences[shape->tallies[i] - layout->audience_tally];
    return G_MAXUINT64;
}

gint64 node_calendar_leave(const NodeCalendar *calendar, guint node, guint64 barring, const gint64 *kept,
                           const Amount *room)
{
    const Layout *layout = calendar->layout;
    const GpusimCluster *cluster = layout->cluster;
    gint64 cpus = layout->nodes[node].cpus;
    gint64 least = cpus;
    for (guint other = 0; other < cluster->audience_count; other++) {
        guint64 lists = barring & ~cluster->audiences[other]; /* those that bar both */
        gint64 left = cpus;
        for (guint64 rest = lists; rest != 0; rest &= rest - 1)
            left -= kept[__builtin_ctzll(rest)];
        for (guint each = 0; each < cluster->audience_count; each++)
            if ((cluster->audiences[each] & lists) == 0)
                left -= cpus - room[layout->audience_tally + each];
        least = lists != 0 ? MIN(least, left) : least;
    }
    return least;
}
