#include "engine/passes/outlook.h"

enum {
    MOST_FREED_NODES_CHECKED = 64
};

void outlook_init(Outlook *outlook, const Occupancy *occupancy, guint shape_count)
{
    *outlook = (Outlook){occupancy,
                         0,
                         1,
                         g_new0(ShapeOutlook, shape_count + 1),
                         g_new0(FamilyOutlook, shape_count + 1),
                         g_new0(guint64, occupancy->layout->node_count)};
}

void outlook_clear(Outlook *outlook)
{
    g_free(outlook->shapes);
    g_free(outlook->families);
    g_free(outlook->reserved_in);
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
    if (family->pass != outlook->pass)
        *family = (FamilyOutlook){none, none, 0, outlook->pass};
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
    *shape =
        (ShapeOutlook){outlook->pass, full ? -1 : G_MAXINT64, full ? outlook->occupancy->freed.count + 1 : 0};
    if (full)
        learn_for_family(outlook, batch, batch->size, -1);
}

void outlook_learn(Outlook *outlook, const Batch *batch, gint64 longest_s, gint32 cpus_short)
{
    if (outlook->occupancy->layout->is_plain)
        return;
    outlook->shapes[batch->shape_index] =
        (ShapeOutlook){outlook->pass, longest_s, longest_s < 0 ? outlook->occupancy->freed.count + 1 : 0};
    if (longest_s >= 0)
        outlook->reserved_in[batch->zone] = outlook->pass;
    Quad size = batch->size;
    size[1] -= MAX(0, cpus_short - 1);
    learn_for_family(outlook, batch, size, longest_s);
}
