#include "engine/requests/together.h"

#include "engine/resources/choice.h"

gboolean are_components_of_one(const GpusimTrace *trace, const QueueEntry *a, const QueueEntry *b)
{
    if (!a->is_component || !b->is_component)
        return FALSE;
    const char *id = trace_job(trace, a->job)->id;
    return strncmp(id, trace_job(trace, b->job)->id, strcspn(id, "+") + 1) == 0;
}

/* `rooms` has a vector for each node. */
static gboolean take_room(const Layout *layout, const Shape *shape, Amount *rooms)
{
    g_autofree Offer *items = g_new(Offer, (gsize)2 * layout->node_count);
    Offers offers = {items, 0};
    Offers chosen = {items + layout->node_count, 0};
    BITSET_FOREACH (node, shape->nodes, layout->node_count)
        offers.count +=
            (guint)make_offer(layout, shape, node, rooms + (gsize)node * layout->width, &items[offers.count]);
    if (!choose_nodes(layout, shape, shape->least_loaded ? CHOOSE_BY_RANK : CHOOSE_BEST_FIT, &offers,
                      &chosen))
        return FALSE;
    for (const Offer *offer = chosen.items; offer < chosen.items + chosen.count; offer++) {
        Amount *room = rooms + (gsize)offer->node * layout->width;
        Amount taken[MAX_WIDTH];
        take_offer(layout, shape, offer, room, NULL, taken, &(Totals){0});
        amounts_subtract(room, taken, layout->width);
    }
    return TRUE;
}

/* One after the other on the empty cluster, each in the first of its partitions that has room. */
static gboolean fit_together(const Layout *layout, QueueEntry *first, const QueueEntry *end)
{
    gsize size = (gsize)layout->node_count * layout->width * sizeof(Amount);
    g_autofree Amount *rooms = memcpy(g_malloc(size), layout->capacity, size);
    for (QueueEntry *component = first; component < end; component = next_job_entry(component)) {
        const QueueEntry *entry = component;
        while (entry->job == component->job &&
               !take_room(layout, shape_without_switches(entry->shape), rooms))
            entry++;
        if (entry->job != component->job)
            return FALSE;
    }
    return TRUE;
}

guint reject_crowded_components(const Layout *layout, GpusimSchedule *schedule, QueueEntry *entries)
{
    guint kept = 0;
    for (QueueEntry *entry = entries; entry->job != NO_JOB;) {
        const QueueEntry *end = entry + 1;
        while (are_components_of_one(schedule->trace, entry, end))
            end++;
        gboolean fits = !entry->is_component || fit_together(layout, entry, end);
        for (; entry < end && fits; entry++)
            entries[kept++] = *entry;
        for (; entry < end; entry++) {
            schedule->runs[entry->job].state = RUN_REJECTED;
            schedule->runs[entry->job].reason =
                names_intern(schedule->reasons,
                             "the components of this heterogeneous job do not fit the cluster together");
        }
    }
    entries[kept] = (QueueEntry){.job = NO_JOB};
    return kept;
}
