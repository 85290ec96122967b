#include "engine/passes/outlook.h"

enum {
    MOST_FREED_NODES_CHECKED = 64
};

void outlook_init(Outlook *outlook, const Occupancy *occupancy, const GPtrArray *shapes)
{
    *outlook = (Outlook){
        .occupancy = occupancy,
        .moment = 1,
        .shapes = g_new0(ShapeOutlook, shapes->len + 1),
        .families = g_new0(FamilyOutlook, shapes->len + 1),
        .zones = g_new0(ZoneOutlook, occupancy->layout->node_count),
        .zones_in_use = g_array_new(FALSE, FALSE, sizeof(guint32)),
    };
    for (guint i = 0; i < shapes->len; i++) {
        guint32 zone = ((const Shape *)g_ptr_array_index(shapes, i))->zone;
        if (outlook->zones[zone].epoch == 0)
            g_array_append_val(outlook->zones_in_use, zone);
        outlook->zones[zone].epoch = ++outlook->epochs;
    }
}

void outlook_clear(Outlook *outlook)
{
    g_free(outlook->shapes);
    g_free(outlook->families);
    g_free(outlook->zones);
    g_array_unref(outlook->zones_in_use);
}

void outlook_begin_pass(Outlook *outlook)
{
    outlook->pass++;
    outlook->moment++;
    for (guint i = 0; i < outlook->zones_in_use->len; i++) {
        guint32 number = g_array_index(outlook->zones_in_use, guint32, i);
        ZoneOutlook *zone = &outlook->zones[number];
        guint64 freed_at = outlook->occupancy->freed_at[number];
        if (zone->freed_at != freed_at) {
            *zone = (ZoneOutlook){.epoch = ++outlook->epochs, .freed_at = freed_at};
        } else if (zone->has_deadlines) {
            zone->head_epoch = zone->epoch;
            zone->epoch = ++outlook->epochs;
            zone->has_deadlines = FALSE;
        }
        zone->claims = 0;
    }
}

gint64 outlook_claim(Outlook *outlook, const Shape *shape, gint64 length_s, gint64 now, gboolean may_recur)
{
    ZoneOutlook *zone = &outlook->zones[shape->zone];
    may_recur &= zone->claims++ == 0 && !zone->has_deadlines;
    if (may_recur && zone->head == shape && zone->length_s == length_s && zone->head_epoch != 0 &&
        now < zone->start) {
        zone->epoch = zone->head_epoch;
        zone->has_deadlines = TRUE;
        return zone->start;
    }
    zone->head = may_recur ? shape : NULL;
    zone->length_s = length_s;
    zone->head_epoch = 0;
    return G_MAXINT64;
}

/* Whether any node freed since a position in the log could hold a part of the shape. */
static gboolean something_was_freed(const Occupancy *occupancy, const Shape *shape, guint64 since)
{
    if (occupancy->freed.count - since > MIN(MOST_FREED_NODES_CHECKED, occupancy->layout->node_count - 1))
        return TRUE;
    for (; since < occupancy->freed.count; since++) {
        guint node = occupancy->freed.nodes[since % LOG_LENGTH];
        Offer offer;
        if (bitset_has(shape->nodes, node) &&
            make_offer(occupancy->layout, shape, node, occupancy_free(occupancy, node), &offer))
            return TRUE;
    }
    return FALSE;
}

static void learn_for_family(const Outlook *outlook, const Batch *batch, Quad size, gint64 longest_s)
{
    static const Quad none = {G_MAXINT32, G_MAXINT32, G_MAXINT32, G_MAXINT32};
    FamilyOutlook *family = &outlook->families[batch->family];
    guint64 epoch = outlook->zones[batch->zone].epoch;
    if (family->epoch != epoch)
        *family = (FamilyOutlook){none, none, 0, epoch};
    Quad *bound = longest_s < 0 ? &family->too_large : &family->too_large_for_long;
    if (size[0] > (*bound)[0] || (size[0] == (*bound)[0] && !is_at_least(*bound, size)))
        return;
    *bound = size;
    if (longest_s >= 0)
        family->longest_s = longest_s;
}

void outlook_renew(const Outlook *outlook, const Batch *batch)
{
    ShapeOutlook *shape = &outlook->shapes[batch->shape_index];
    gboolean full = shape->full_at != 0 &&
                    !something_was_freed(outlook->occupancy, batch->first->shape, shape->full_at - 1);
    *shape = (ShapeOutlook){outlook->zones[batch->zone].epoch, full ? -1 : G_MAXINT64,
                            full ? outlook->occupancy->freed.count + 1 : 0};
    if (full)
        learn_for_family(outlook, batch, batch->size, -1);
}

void outlook_learn(Outlook *outlook, const Batch *batch, gint64 longest_s, gint32 cpus_short)
{
    if (outlook->occupancy->layout->is_plain)
        return;
    outlook->shapes[batch->shape_index] =
        (ShapeOutlook){outlook->zones[batch->zone].epoch, longest_s,
                       longest_s < 0 ? outlook->occupancy->freed.count + 1 : 0};
    outlook->zones[batch->zone].has_deadlines |= longest_s >= 0;
    Quad size = batch->size;
    size[1] -= MAX(0, cpus_short - 1);
    learn_for_family(outlook, batch, size, longest_s);
}
