#include "engine/placement/occupancy.h"

static inline guint level_of(gint32 amount)
{
    return amount > 0 ? 32 - (guint)__builtin_clz((guint)amount) : 0;
}

static inline void index_set(FreeIndex *index, guint words, guint node, gint32 amount)
{
    guint old = index->level[node];
    guint level = level_of(amount);
    for (guint between = MIN(old, level) + 1; between <= MAX(old, level); between++)
        bitset_flip(index->sets + (gsize)between * words, node);
    index->level[node] = (guint8)level;
}

static void index_node(Occupancy *occupancy, guint node)
{
    const Layout *layout = occupancy->layout;
    const Amount *room = occupancy_free(occupancy, node);
    index_set(&occupancy->by_cpus, occupancy->words, node, shareable_cpus(room, layout->rows));
    index_set(&occupancy->by_gpus, occupancy->words, node,
              available_gpus(layout, &layout->nodes[node], room, 0));
}

void occupancy_init(Occupancy *occupancy, const Layout *layout)
{
    guint count = layout->node_count;
    guint words = bitset_words(count);
    *occupancy = (Occupancy){
        .layout = layout,
        .words = words,
        .free = g_new(Amount, (gsize)count * layout->width),
        .device_held = g_new0(guint8, layout->device_count + 1),
        .by_cpus = {g_new0(Bitset, (gsize)LEVELS * words), g_new0(guint8, count)},
        .by_gpus = {g_new0(Bitset, (gsize)LEVELS * words), g_new0(guint8, count)},
    };
    for (guint node = 0; node < count; node++) {
        amounts_copy(occupancy->free + (gsize)node * layout->width, layout_capacity(layout, node),
                     layout->width);
        index_node(occupancy, node);
    }
}

void occupancy_clear(Occupancy *occupancy)
{
    g_free(occupancy->free);
    g_free(occupancy->device_held);
    g_free(occupancy->by_cpus.sets);
    g_free(occupancy->by_cpus.level);
    g_free(occupancy->by_gpus.sets);
    g_free(occupancy->by_gpus.level);
}

static void change_free(Occupancy *occupancy, guint node, const Amount *amounts, gint32 sign)
{
    const Layout *layout = occupancy->layout;
    Amount *room = occupancy->free + (gsize)node * layout->width;
    occupancy->busy_cpus += idle_cpus(layout, room);
    (sign > 0 ? amounts_add : amounts_subtract)(room, amounts, layout->width);
    occupancy->busy_cpus -= idle_cpus(layout, room);
    index_node(occupancy, node);
}

guint occupancy_take(Occupancy *occupancy, guint node, const Amount *amounts, guint32 *devices)
{
    const NodeLayout *own = &occupancy->layout->nodes[node];
    guint8 *held = occupancy->device_held + own->first_device;
    guint count = 0;
    change_free(occupancy, node, amounts, -1);
    for (guint i = 0; i < own->bin_count; i++) {
        const Bin *bin = &own->bins[i];
        gint32 wanted = MIN(bin->devices, amounts[occupancy->layout->first_bin + i]);
        for (gint32 device = bin->first_device; wanted > 0; device++) {
            if (bin->devices > 1 && held[device] > 0)
                continue;
            occupancy->busy_gpus += held[device]++ == 0;
            devices[count++] = (guint32)device;
            wanted--;
        }
    }
    return count;
}

void occupancy_give_back(Occupancy *occupancy, guint node, const Amount *amounts, const guint32 *devices,
                         guint count)
{
    guint8 *held = occupancy->device_held + occupancy->layout->nodes[node].first_device;
    change_free(occupancy, node, amounts, 1);
    for (guint i = 0; i < count; i++)
        occupancy->busy_gpus -= --held[devices[i]] == 0;
    node_log_add(&occupancy->freed, node);
}

void occupancy_gather(const Occupancy *occupancy, const Shape *shape, guint enough, Offers *offers)
{
    const Bitset *with_cpus =
        occupancy->by_cpus.sets + (gsize)level_of(shape->cpus.node_min) * occupancy->words;
    const Bitset *with_gpus =
        shape->gpus.node_min > 0
            ? occupancy->by_gpus.sets + (gsize)level_of(shape->gpus.node_min) * occupancy->words
            : with_cpus;
    const Layout layout = *occupancy->layout; /* copies, which writing an offer cannot alter */
    const Shape own = *shape;
    guint count = 0;
    for (guint word = 0; word < occupancy->words && count < enough; word++)
        for (Bitset rest = own.nodes[word] & with_cpus[word] & with_gpus[word]; rest != 0 && count < enough;
             rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            count += (guint)make_offer(&layout, &own, node, occupancy->free + (gsize)node * layout.width,
                                       &offers->items[count]);
        }
    offers->count = count;
}
