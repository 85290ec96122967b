#include "engine/resources/offer.h"

#include "engine/resources/sockets.h"

#include <string.h>

/* Added to the rank of a node whose free CPUs are not beside the GPUs. It is above every weight. */
#define FAR_FROM_GPUS (G_GINT64_CONSTANT(1) << 33)

static inline gint32 round_down(gint32 amount, gint32 step)
{
    return step > 1 ? amount - amount % step : amount;
}

/* Memory per CPU is due for all the CPUs that a job is charged, which may be more than it asked for. */
static inline gboolean memory_follows_charge(const Layout *layout, const Shape *shape)
{
    return layout->cluster->tracks_memory && !shape->one_thread &&
           (layout->cluster->cpu_unit != UNIT_CPU || shape->exclusive);
}

/* Lowers the CPUs and GPUs on offer to what the free memory supports. */
static inline gboolean allow_for_memory(const Layout *layout, const Shape *shape, const NodeLayout *node,
                                        Amount free_mb, gint32 *cpus, gint32 *gpus)
{
    switch (shape->mem_scope) {
    case MEMORY_PER_NODE:
        return free_mb >= shape->mem_mb;
    case MEMORY_WHOLE_NODE:
        return free_mb == node->mem_mb;
    case MEMORY_PER_GPU:
        *gpus = (gint32)MIN(*gpus, free_mb / shape->mem_mb);
        return TRUE;
    case MEMORY_PER_CPU: {
        gint32 supported = (gint32)(free_mb / shape->mem_mb);
        if (memory_follows_charge(layout, shape))
            supported = round_down(supported, shape->exclusive ? node->cpus : node->unit);
        *cpus = MIN(*cpus, supported);
        return TRUE;
    }
    default:
        return TRUE;
    }
}

/* What a job takes from a bin for each GPU. */
static inline Amount gpu_price(const Shape *shape, const Bin *bin)
{
    return shape->gpu_places > 1 && bin->unit == 1 ? MIN(shape->gpu_places, bin->capacity) : bin->unit;
}

/* The GPUs of a type, or of any for 0, that a job can get from a bin. */
static inline gint32 gpus_in(const Shape *shape, Name type, const Bin *bin, Amount room)
{
    gboolean suits = type != 0 ? bin->type == type : !bin->by_name;
    return suits && room >= gpu_price(shape, bin) ? whole_gpus_in(bin, room) : 0;
}

static inline gint32 gpus_on(const Layout *layout, const NodeLayout *node, const Shape *shape, Name type,
                             const Amount *room)
{
    gint32 count = 0;
    for (guint i = 0; i < node->bin_count; i++)
        count += gpus_in(shape, type, &node->bins[i], room[layout->first_bin + i]);
    return count;
}

/* The first GPU that has the shards, or -1. Only one GPU of a node serves mps at a time. */
static int find_shards(const Layout *layout, const Shape *shape, guint node, const Amount *room)
{
    const Node *hardware = &layout->cluster->nodes[node];
    const NodeLayout *own = &layout->nodes[node];
    int found = -1;
    for (guint i = own->bin_count; (shape->mps ? hardware->mps : hardware->shards) > 0 && i-- > 0;) {
        Amount left = room[layout->first_bin + i];
        gboolean suits = (shape->shards.type == 0 || shape->shards.type == own->bins[i].type) &&
                         MIN(left - shape->mps, node_gpu_parts(hardware, (gint32)i)) >= shape->shards.count;
        if (shape->mps && left > 0 && left < own->bins[i].capacity)
            return suits ? (int)i : -1;
        found = suits ? (int)i : found;
    }
    return found;
}

/* Of the CPUs that RestrictedCoresPerGPU keeps, those that a job may have with so many GPUs. */
static gint64 restricted_cpus(const NodeLayout *node, const Shape *shape, gint32 gpus)
{
    for (int i = 0; i < MAX_GPU_TYPES - 1; i++)
        gpus += shape->more_gpus[i].count;
    return (gint64)node->restricted * (gpus + (shape->shards.count > 0));
}

/* Lowers the CPUs on offer to those that the job may have with so many GPUs. Returns what is added to the
 * node's rank. */
static gint64 allow_for_binding(const Layout *layout, const Shape *shape, const NodeLayout *node,
                                const Amount *room, gint32 gpus, gint32 *cpus)
{
    gint32 threads = shape->one_thread ? node->threads : 1;
    if (node->restricted > 0)
        *cpus = (gint32)MIN(*cpus, (room[layout->unrestricted_tally] + restricted_cpus(node, shape, gpus)) /
                                       threads);
    if (shape->binding < BINDING_PREFERRED || !node->has_sockets)
        return 0;
    gint32 by_socket[MAX_SOCKETS] = {0};
    for (guint i = 0; i < node->bin_count; i++)
        by_socket[node->bins[i].socket] +=
            gpus_in(shape, shape->gpu_type, &node->bins[i], room[layout->first_bin + i]);
    Amount near = cpus_near_gpus(layout, room, by_socket, gpus);
    for (gint32 fewer = gpus - 1; near == 0 && fewer >= MAX(1, shape->gpus.node_min); fewer--)
        near = cpus_near_gpus(layout, room, by_socket, fewer);
    if (shape->binding == BINDING_ENFORCED)
        *cpus = MIN(*cpus, near / threads);
    return near / threads < shape->cpus.node_min ? FAR_FROM_GPUS : 0;
}

gboolean make_offer_slowly(const Layout *layout, const Shape *shape, guint node, const Amount *room,
                           Offer *offer)
{
    const NodeLayout *own = &layout->nodes[node];
    gint32 cpus = shape->rows > 1 ? shareable_cpus(room, shape->rows) : idle_cpus(layout, room);
    gint32 gpus = shape->gpus.node_max > 0 ? gpus_on(layout, own, shape, shape->gpu_type, room) : 0;
    for (int i = 0; i < 2 && shape->tallies[i] != 0; i++)
        cpus = MIN(cpus, room[shape->tallies[i]]);
    if ((shape->exclusive && cpus != own->cpus) ||
        (shape->shards.count > 0 && find_shards(layout, shape, node, room) < 0))
        return FALSE;
    if (shape->one_thread)
        cpus /= own->threads;
    for (const GpuCount *more = shape->more_gpus;
         more < shape->more_gpus + (MAX_GPU_TYPES - 1) && more->count > 0; more++) {
        if (gpus_on(layout, own, shape, more->type, room) < more->count)
            return FALSE;
        gpus -= shape->gpu_type == 0 ? more->count : 0;
    }
    if (own->mem_mb > 0 && !allow_for_memory(layout, shape, own, room[MEMORY], &cpus, &gpus))
        return FALSE;
    gint64 rank = own->weight;
    if (shape->binding != BINDING_NONE && !shape->exclusive && gpus >= shape->gpus.node_min)
        rank += allow_for_binding(layout, shape, own, room, MIN(gpus, shape->gpus.node_max), &cpus);

    cpus = round_down(cpus, shape->cpus.step);
    if (shape->gpu_step_cpus > 0)
        gpus = (gint32)MIN(gpus, (gint64)(cpus / shape->gpu_step_cpus) * shape->gpus.step);
    gpus = round_down(gpus, shape->gpus.step);
    if (cpus < shape->cpus.node_min || gpus < shape->gpus.node_min)
        return FALSE;
    *offer = (Offer){node, MIN(cpus, shape->cpus.node_max), MIN(gpus, shape->gpus.node_max),
                     shape->no_best_fit ? shape->cpus.node_min : cpus, rank};
    return TRUE;
}

/* Whether simple_gpus() holds for the shape on a node. */
static gboolean has_simple_gpus(const Layout *layout, const Shape *shape, const NodeLayout *node)
{
    if (layout->jobs_per_gpu == 1)
        return node->bin_count == 1 && node->bins[0].capacity == node->bins[0].devices;
    for (const Bin *bin = node->bins; bin < node->bins + node->bin_count; bin++)
        if (gpus_in(shape, shape->gpu_type, bin, 1) == 0)
            return FALSE;
    return layout->tally_count == 0;
}

gboolean shape_is_simple(const Layout *layout, const Shape *shape)
{
    if (layout->rows > 1 || shape->tallies[0] != 0 || shape->shards.count > 0 || shape->contiguous ||
        shape->exclusive || shape->one_thread || shape->more_gpus[0].count > 0 ||
        shape->cpus.node_min != shape->cpus.node_max || shape->gpus.node_min != shape->gpus.node_max ||
        shape->gpu_step_cpus > 0 || shape->binding != BINDING_NONE ||
        (shape->mem_scope != MEMORY_PER_NODE && shape->mem_scope != MEMORY_UNSTATED))
        return FALSE;
    BITSET_FOREACH (node, shape->nodes, layout->node_count)
        if ((shape->gpus.node_min > 0 && !has_simple_gpus(layout, shape, &layout->nodes[node])) ||
            (shape->mem_mb > 0 && layout->nodes[node].mem_mb == 0))
            return FALSE;
    return TRUE;
}

/* How unwelcome it is that a job takes one more GPU of the bin at `at`. G_MAXINT32 if it cannot. */
static inline gint32 bin_cost(const Shape *shape, Name type, const Bin *bin, Amount room, Amount taken,
                              const GpusToLeave *to_leave, guint at)
{
    if (shape->simple ? taken > 0 || room <= 0
                      : taken >= gpus_in(shape, type, bin, room) * gpu_price(shape, bin))
        return G_MAXINT32;
    if (to_leave == NULL)
        return bin->devices == 1 ? bin->capacity - (room - taken) : 0;
    return room - taken > to_leave->free_now[at] ? 0 : 1 + (bin->type == to_leave->wanted_type);
}

/* The cheapest first; then, unless `sockets` is NULL, those on the best socket; then by index. */
static void take_gpus(const Layout *layout, const NodeLayout *node, const Shape *shape, GpuCount gpus,
                      const Amount *room, const GpusToLeave *to_leave, SocketChoice *sockets, Amount *amounts)
{
    if (node->bin_count == 1 && sockets == NULL) {
        amounts[layout->first_bin] += gpus.count * gpu_price(shape, node->bins);
        return;
    }
    gint32 costs[MAX_BINS];
    for (guint i = 0, at = layout->first_bin; i < node->bin_count; i++, at++)
        costs[i] = bin_cost(shape, gpus.type, &node->bins[i], room[at], amounts[at], to_leave, at);
    for (gint32 taken = 0; taken < gpus.count; taken++) {
        guint best = 0;
        for (guint i = 1; i < node->bin_count; i++)
            if (costs[i] < costs[best] ||
                (sockets != NULL && costs[i] == costs[best] &&
                 socket_cost(sockets, node->bins[i].socket) < socket_cost(sockets, node->bins[best].socket)))
                best = i;
        guint at = layout->first_bin + best;
        amounts[at] += gpu_price(shape, &node->bins[best]);
        costs[best] = bin_cost(shape, gpus.type, &node->bins[best], room[at], amounts[at], to_leave, at);
        if (sockets != NULL)
            socket_choice_add(sockets, node->bins[best].socket);
    }
}

/* A job that shares cores lies in the first row that has room; any other keeps its cores in all rows. */
static void take_cpus(const Layout *layout, const Shape *shape, Amount cpus, const Amount *room,
                      Amount *amounts)
{
    for (guint row = FIRST_ROW; row < layout->first_bin; row++) {
        if (shape->rows > 1 && room[row] < cpus)
            continue;
        amounts[row] = cpus;
        if (shape->rows > 1)
            break;
    }
}

static gint64 memory_taken(const Layout *layout, const Shape *shape, const Offer *offer, gint32 charged)
{
    switch (shape->mem_scope) {
    case MEMORY_WHOLE_NODE:
        return layout->nodes[offer->node].mem_mb;
    case MEMORY_PER_CPU:
        return shape->mem_mb * (memory_follows_charge(layout, shape) ? charged : offer->cpus);
    case MEMORY_PER_GPU:
        return shape->mem_mb * offer->gpus;
    default:
        return shape->mem_mb;
    }
}

void take_offer(const Layout *layout, const Shape *shape, const Offer *offer, const Amount *room,
                const GpusToLeave *to_leave, Amount *amounts, Totals *totals)
{
    const NodeLayout *node = &layout->nodes[offer->node];
    amounts_copy(amounts, room, layout->width);
    amounts_subtract(amounts, room, layout->width);

    gint32 cpus = shape->exclusive ? node->cpus : offer->cpus * (shape->one_thread ? node->threads : 1);
    cpus = round_down(cpus + node->unit - 1, node->unit);
    take_cpus(layout, shape, cpus, room, amounts);
    for (int i = 0; i < 2 && shape->tallies[i] != 0; i++)
        amounts[shape->tallies[i]] = cpus;
    gint32 charged = layout->cluster->cpu_unit == UNIT_CPU && !shape->exclusive ? offer->cpus : cpus;
    gint64 mem_mb = memory_taken(layout, shape, offer, charged);
    if (layout->cluster->tracks_memory && node->mem_mb > 0)
        amounts[MEMORY] = (Amount)mem_mb;

    gint32 gpus = offer->gpus;
    SocketChoice choice = {room + layout->first_socket, 0, cpus};
    SocketChoice *sockets = node->has_sockets ? &choice : NULL;
    if (shape->exclusive) {
        gpus = layout->cluster->nodes[offer->node].gpus;
        memcpy(amounts + layout->first_bin, room + layout->first_bin, node->bin_count * sizeof(Amount));
    } else if (shape->shards.count > 0) {
        amounts[layout->first_bin + (guint)find_shards(layout, shape, offer->node, room)] =
            shape->shards.count;
    } else if (gpus > 0) {
        for (int i = 0; i < MAX_GPU_TYPES - 1 && shape->more_gpus[i].count > 0; i++) {
            take_gpus(layout, node, shape, shape->more_gpus[i], room, to_leave, sockets, amounts);
            gpus += shape->more_gpus[i].count;
        }
        take_gpus(layout, node, shape, (GpuCount){shape->gpu_type, offer->gpus}, room, to_leave, sockets,
                  amounts);
    }
    if (node->has_sockets && shape->rows == 1)
        take_from_sockets(layout, cpus, choice.used, room, amounts);
    if (node->restricted > 0 && shape->rows == 1)
        amounts[layout->unrestricted_tally] = (Amount)CLAMP(cpus - restricted_cpus(node, shape, offer->gpus),
                                                            0, MAX(0, room[layout->unrestricted_tally]));
    if (shape->lane_bin != 0)
        memcpy(amounts + shape->lane_bin, amounts + layout->first_bin, node->bin_count * sizeof(Amount));
    totals->nodes++;
    totals->cpus = (gint32)MIN((gint64)totals->cpus + charged, G_MAXINT32);
    totals->mem_mb += mem_mb;
    totals->gpus[0].count += gpus;
}
