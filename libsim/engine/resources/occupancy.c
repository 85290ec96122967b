#include "engine/resources/occupancy.h"

#include "engine/resources/zones.h"

void occupancy_init(Occupancy *occupancy, const Layout *layout, const GPtrArray *shapes)
{
    guint count = layout->node_count;
    guint words = bitset_words(count);
    *occupancy = (Occupancy){
        .layout = layout,
        .words = words,
        .free = g_new(Amount, (gsize)count * layout->width),
        .device_held = g_new0(guint32, layout->device_count + 1),
        .zones = find_zones(shapes, count),
        .freed_at = g_new0(guint64, count),
        .listed = g_new(guint32, count + BITSET_LIST_SLACK),
    };
    for (guint i = 0; i < shapes->len; i++)
        occupancy->has_exclusive_blocks |= ((const Shape *)shapes->pdata[i])->exclusive_blocks != NULL;
    node_log_init(&occupancy->freed, count);
    free_index_init(&occupancy->index, layout, shapes);
    for (guint node = 0; node < count; node++) {
        amounts_copy(occupancy->free + (gsize)node * layout->width, layout_capacity(layout, node),
                     layout->width);
        free_index_update(&occupancy->index, node, layout_capacity(layout, node));
    }
}

void occupancy_copy(Occupancy *copy, const Occupancy *occupancy, const Layout *layout)
{
    guint count = layout->node_count;
    *copy = *occupancy;
    copy->layout = layout;
    copy->free = copy_items(occupancy->free, (gsize)count * layout->width);
    copy->device_held = copy_items(occupancy->device_held, layout->device_count + 1);
    copy->freed.count_at = copy_items(occupancy->freed.count_at, count);
    copy->zones = copy_items(occupancy->zones, count);
    copy->freed_at = copy_items(occupancy->freed_at, count);
    copy->listed = g_new(guint32, count + BITSET_LIST_SLACK);
    free_index_copy(&copy->index, &occupancy->index, layout);
}

void occupancy_clear(Occupancy *occupancy)
{
    g_free(occupancy->free);
    g_free(occupancy->device_held);
    free_index_clear(&occupancy->index);
    node_log_clear(&occupancy->freed);
    g_free(occupancy->zones);
    g_free(occupancy->freed_at);
    g_free(occupancy->listed);
}

void occupancy_change(Occupancy *occupancy, guint node, const Amount *amounts, gint32 sign)
{
    const Layout *layout = occupancy->layout;
    Amount *room = occupancy->free + (gsize)node * layout->width;
    occupancy->busy_cpus += idle_cpus(layout, room);
    (sign > 0 ? amounts_add : amounts_subtract)(room, amounts, layout->width);
    occupancy->busy_cpus -= idle_cpus(layout, room);
    if (occupancy->index.is_kept)
        free_index_update(&occupancy->index, node, room);
    if (sign > 0) {
        node_log_add(&occupancy->freed, node);
        occupancy->freed_at[occupancy->zones[node]] = occupancy->freed.count;
    }
}

guint occupancy_take(Occupancy *occupancy, guint node, const Amount *amounts, const Bitset *only,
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
            device = occupancy_next_device(occupancy, own, bin, only, device);
            occupancy->busy_gpus += held[device]++ == 0;
            devices[count++] = (guint32)device;
        }
    }
    return count;
}

void occupancy_give_back(Occupancy *occupancy, guint node, const Amount *amounts, const guint32 *devices,
                         guint count)
{
    guint32 *held = occupancy->device_held + occupancy->layout->nodes[node].first_device;
    occupancy_change(occupancy, node, amounts, 1);
    for (guint i = 0; i < count; i++)
        occupancy->busy_gpus -= --held[devices[i]] == 0;
}

gboolean occupancy_select(const Occupancy *occupancy, const Shape *shape, FreeKind gpus,
                          Bitset *restrict nodes)
{
    const Bitset *with_cpus = free_index_nodes(&occupancy->index, shape, FREE_CPUS);
    const Bitset *with_memory = free_index_nodes(&occupancy->index, shape, FREE_MEMORY);
    const Bitset *with_gpus = free_index_nodes(&occupancy->index, shape, gpus);
    Bitset any = 0;
    for (gsize word = shape->first_word, end = shape->end_word; word < end; word++)
        any |= nodes[word] = shape->nodes[word] & with_cpus[word] & with_memory[word] & with_gpus[word];
    return any != 0;
}

/* Stops after the word in which it has listed `enough`. Returns the next word. */
static inline guint list_from(const Occupancy *occupancy, const Shape *shape, FreeKind gpus, guint word,
                              guint enough, guint *count)
{
    const Bitset *with_cpus = free_index_nodes(&occupancy->index, shape, FREE_CPUS);
    const Bitset *with_memory = free_index_nodes(&occupancy->index, shape, FREE_MEMORY);
    const Bitset *with_gpus = free_index_nodes(&occupancy->index, shape, gpus);
    guint32 *end = occupancy->listed;
    for (guint words = shape->end_word; word < words && end - occupancy->listed < enough; word++)
        end = bitset_list_word(shape->nodes[word] & with_cpus[word] & with_memory[word] & with_gpus[word],
                               word, end);
    *count = (guint)(end - occupancy->listed);
    return word;
}

guint occupancy_list(const Occupancy *occupancy, const Shape *shape, FreeKind gpus)
{
    guint count = 0;
    list_from(occupancy, shape, gpus, shape->first_word, G_MAXUINT, &count);
    return count;
}

void occupancy_gather(const Occupancy *occupancy, const Shape *shape, guint enough, Offers *offers)
{
    const Layout *layout = occupancy->layout;
    guint count = 0;
    for (guint word = shape->first_word, listed = 0; word < shape->end_word && count < enough;) {
        word = list_from(occupancy, shape, FREE_GPUS, word, enough - count, &listed);
        for (guint i = 0; i < listed && count < enough; i++) {
            guint node = occupancy->listed[i];
            count += (guint)make_offer(layout, shape, node, occupancy_free(occupancy, node),
                                       &offers->items[count]);
        }
    }
    offers->count = count;
}

gboolean occupancy_could_hold(const Occupancy *occupancy, const Shape *shape)
{
    const Bitset *with_cpus = free_index_nodes(&occupancy->index, shape, FREE_CPUS);
    const Bitset *with_memory = free_index_nodes(&occupancy->index, shape, FREE_MEMORY);
    const Bitset *with_gpus = free_index_nodes(&occupancy->index, shape, FREE_GPUS);
    gint64 nodes = 0;
    gint64 cpus = 0;
    gint64 gpus = 0;
    for (guint word = shape->first_word; word < shape->end_word; word++)
        for (Bitset rest = shape->nodes[word] & with_cpus[word] & with_memory[word] & with_gpus[word];
             rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            Offer offer;
            if (!make_offer(occupancy->layout, shape, node, occupancy_free(occupancy, node), &offer))
                continue;
            cpus += offer.cpus;
            gpus += offer.gpus;
            if (++nodes >= shape->nodes_needed && cpus >= shape->cpus.total && gpus >= shape->gpus.total)
                return TRUE;
        }
    return FALSE;
}
