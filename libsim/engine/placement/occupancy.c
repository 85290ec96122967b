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
        .device_held = g_new0(guint32, layout->device_count + 1),
        .sockets = sockets_new(layout),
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
    sockets_free(occupancy->sockets);
    g_free(occupancy->free);
    g_free(occupancy->device_held);
    g_free(occupancy->by_cpus.sets);
    g_free(occupancy->by_cpus.level);
    g_free(occupancy->by_gpus.sets);
    g_free(occupancy->by_gpus.level);
}

void occupancy_change(Occupancy *occupancy, guint node, const Amount *amounts, gint32 sign)
{
    const Layout *layout = occupancy->layout;
    Amount *room = occupancy->free + (gsize)node * layout->width;
    occupancy->busy_cpus += idle_cpus(layout, room);
    (sign > 0 ? amounts_add : amounts_subtract)(room, amounts, layout->width);
    occupancy->busy_cpus -= idle_cpus(layout, room);
    index_node(occupancy, node);
    if (sign > 0)
        node_log_add(&occupancy->freed, node);
}

/* The lowest free device of a bin, among those that suit the job's CPUs best. */
static gint32 pick_device(const Occupancy *occupancy, guint node, const Bin *bin, gint32 from, Amount cpus)
{
    const guint32 *held = occupancy->device_held + occupancy->layout->nodes[node].first_device;
    gint32 best = bin->first_device;
    int best_rating = -1;
    for (gint32 device = from; device < bin->first_device + bin->devices && bin->devices > 1; device++) {
        if (held[device] == 0 && occupancy->sockets == NULL)
            return device;
        int rating = held[device] == 0 ? sockets_rate(occupancy->sockets, node, device, cpus) : -1;
        best = rating > best_rating ? device : best;
        best_rating = MAX(best_rating, rating);
    }
    return best;
}

guint occupancy_take(Occupancy *occupancy, guint node, guint32 holder, const Amount *amounts,
                     guint32 *devices)
{
    const NodeLayout *own = &occupancy->layout->nodes[node];
    guint32 *held = occupancy->device_held + own->first_device;
    guint count = 0;
    occupancy_change(occupancy, node, amounts, -1);
    for (guint i = 0; i < own->bin_count; i++) {
        const Bin *bin = &own->bins[i];
        gint32 device = bin->first_device;
        for (gint32 wanted = MIN(bin->devices, amounts[occupancy->layout->first_bin + i]); wanted > 0;
             wanted--) {
            device = pick_device(occupancy, node, bin,
                                 occupancy->sockets == NULL ? device : bin->first_device, amounts[FIRST_ROW]);
            occupancy->busy_gpus += held[device]++ == 0;
            guint place = count++;
            for (; place > 0 && devices[place - 1] > (guint32)device; place--)
                devices[place] = devices[place - 1];
            devices[place] = (guint32)device;
        }
    }
    if (occupancy->sockets != NULL)
        sockets_take(occupancy->sockets, node, holder, amounts[FIRST_ROW], devices, count);
    return count;
}

void occupancy_give_back(Occupancy *occupancy, guint node, guint32 holder, const Amount *amounts,
                         const guint32 *devices, guint count)
{
    guint32 *held = occupancy->device_held + occupancy->layout->nodes[node].first_device;
    occupancy_change(occupancy, node, amounts, 1);
    for (guint i = 0; i < count; i++)
        occupancy->busy_gpus -= --held[devices[i]] == 0;
    if (occupancy->sockets != NULL)
        sockets_give_back(occupancy->sockets, node, holder);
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
