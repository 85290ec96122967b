#include "engine/observers/idle.h"

/* What stands between a waiting job and the idle GPUs of a node that suits it. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_CPUS_OR_MEMORY,
    OBSTACLE_COMING_RESERVATION,
    OBSTACLE_ANY,
} Obstacle;

/* Demands claim idle GPUs in this order. */
static const struct {
    IdleCause cause;
    Obstacle obstacle;
    gboolean is_limited;
} rounds[] = {
    {IDLE_HELD, OBSTACLE_NONE, FALSE},
    {IDLE_UNAVAILABLE, OBSTACLE_COMING_RESERVATION, FALSE},
    {IDLE_STRANDED, OBSTACLE_CPUS_OR_MEMORY, FALSE},
    {IDLE_LIMIT, OBSTACLE_ANY, TRUE},
};

void demands_add(GArray *demands, const Shape *shape, gint64 jobs, gint64 length_s, gboolean is_limited)
{
    gint64 each = shape->shards.count > 0 ? shape->nodes_min : shape_count_gpus(shape, 0);
    Demand demand = {shape, jobs * each, length_s, is_limited};
    if (each > 0)
        g_array_append_val(demands, demand);
}

void idle_gpus_init(IdleGpus *idle, const Occupancy *occupancy, const NodeCalendar *calendar,
                    guint shape_count)
{
    *idle = (IdleGpus){
        .occupancy = occupancy,
        .calendar = calendar,
        .devices = bitset_new((guint)occupancy->layout->device_count),
        .nodes = bitset_new(occupancy->layout->node_count),
        .exhausted_in = g_new0(guint64, shape_count),
    };
}

void idle_gpus_clear(IdleGpus *idle)
{
    g_free(idle->devices);
    g_free(idle->nodes);
    g_free(idle->exhausted_in);
}

gboolean node_is_open(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 from, gint64 until)
{
    Amount room[MAX_WIDTH];
    if (!bitset_has(calendar->affected, node))
        return bitset_has(calendar->up, node);
    amounts_copy(room, layout_capacity(calendar->layout, node), calendar->layout->width);
    node_calendar_apply(calendar, node, shape, from, until, room);
    return room[FIRST_ROW] > 0;
}

/* Returns how many idle GPUs are on closed nodes. The others are left to be explained. */
static gint64 gather(IdleGpus *idle)
{
    static const Shape outsider;
    const Layout *layout = idle->occupancy->layout;
    gint64 closed = 0;
    memset(idle->devices, 0, bitset_words((guint)layout->device_count) * sizeof(Bitset));
    memset(idle->nodes, 0, bitset_words(layout->node_count) * sizeof(Bitset));
    idle->left = 0;
    for (guint node = 0; node < layout->node_count; node++) {
        guint first = (guint)layout->nodes[node].first_device;
        guint end = first + (guint)layout->cluster->nodes[node].gpus;
        gboolean is_open =
            end > first && node_is_open(idle->calendar, node, &outsider, idle->now, idle->now + 1);
        for (guint device = first; device < end; device++) {
            if (idle->occupancy->device_held[device] > 0)
                continue;
            closed += !is_open;
            idle->left += is_open;
            if (is_open) {
                bitset_add(idle->devices, device);
                bitset_add(idle->nodes, node);
            }
        }
    }
    return closed;
}

/* A node with fewer idle GPUs than the job needs must have that share of the job's CPUs and memory. */
static gboolean has_cpus_and_memory(const IdleGpus *idle, const Shape *shape, guint node)
{
    const Layout *layout = idle->occupancy->layout;
    const Amount *free_now = occupancy_free(idle->occupancy, node);
    gint64 gpus = MAX(1, available_gpus(layout, &layout->nodes[node], free_now, shape->gpu_type));
    Amount room[MAX_WIDTH];
    Offer offer;
    amounts_copy(room, layout_capacity(layout, node), layout->width);
    for (guint i = 0; i < layout->width; i++)
        if (i < layout->first_bin || i >= layout->first_tally)
            room[i] = (Amount)MIN(room[i], free_now[i] * MAX(gpus, shape->gpus.node_min) / gpus);
    return make_offer(layout, shape, node, room, &offer);
}

static Obstacle find_obstacle(const IdleGpus *idle, const Demand *demand, guint node)
{
    if (!has_cpus_and_memory(idle, demand->shape, node))
        return OBSTACLE_CPUS_OR_MEMORY;
    return node_is_open(idle->calendar, node, demand->shape, idle->now, idle->now + demand->length_s)
               ? OBSTACLE_NONE
               : OBSTACLE_COMING_RESERVATION;
}

static gboolean takes_type(const Shape *shape, const GpuGroup *group)
{
    Name asked = shape->shards.count > 0 ? shape->shards.type : shape->gpu_type;
    return group_suits(group, asked) || (group->type != 0 && shape_count_gpus(shape, group->type) > 0);
}

static void claim_on_node(IdleGpus *idle, const Shape *shape, guint node, gint64 *wanted)
{
    const Layout *layout = idle->occupancy->layout;
    const Node *hardware = &layout->cluster->nodes[node];
    guint first = (guint)layout->nodes[node].first_device;
    bitset_remove(idle->nodes, node);
    for (guint32 device = 0; device < (guint32)hardware->gpus; device++) {
        if (!bitset_has(idle->devices, first + device))
            continue;
        if (*wanted == 0 || !takes_type(shape, node_gpu_group(hardware, device))) {
            bitset_add(idle->nodes, node);
            continue;
        }
        bitset_remove(idle->devices, first + device);
        --*wanted;
        idle->left--;
    }
}

static void claim(IdleGpus *idle, const Demand *demand, Obstacle obstacle, gint64 *wanted)
{
    const Shape *shape = demand->shape;
    if (idle->exhausted_in[shape->index] == idle->round)
        return;
    for (guint word = 0; word < bitset_words(idle->occupancy->layout->node_count); word++)
        for (Bitset rest = shape->nodes[word] & idle->nodes[word]; rest != 0 && *wanted > 0;
             rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            idle->work++;
            if (obstacle == OBSTACLE_ANY || find_obstacle(idle, demand, node) == obstacle)
                claim_on_node(idle, shape, node, wanted);
        }
    /* Near a reservation, a shorter job of the same shape may find what this one did not. */
    if (*wanted > 0 && (idle->calendar->reservations->len == 0 || obstacle == OBSTACLE_ANY))
        idle->exhausted_in[shape->index] = idle->round;
}

gint64 idle_gpus_explain(IdleGpus *idle, const GArray *demands, gint64 now, gint64 gpus[IDLE_CAUSES])
{
    const Demand *all = (const Demand *)demands->data;
    g_autofree gint64 *wanted = g_new(gint64, demands->len + 1);
    idle->now = now;
    idle->work = idle->occupancy->layout->node_count;
    gpus[IDLE_UNAVAILABLE] += gather(idle);
    for (guint i = 0; i < demands->len; i++)
        wanted[i] = all[i].gpus;

    for (gsize round = 0; round < G_N_ELEMENTS(rounds); round++) {
        gint64 before = idle->left;
        idle->round++;
        for (guint i = 0, first = 0; i < demands->len && idle->left > 0; i++) {
            first = all[i].gpus > 0 ? i : first;
            if (all[i].is_limited == rounds[round].is_limited && wanted[first] > 0)
                claim(idle, &all[i], rounds[round].obstacle, &wanted[first]);
        }
        gpus[rounds[round].cause] += before - idle->left;
    }

    gint64 unmet = 0;
    for (guint i = 0; i < demands->len; i++)
        unmet += all[i].is_limited ? 0 : wanted[i];
    gpus[IDLE_MISMATCH] += MIN(unmet, idle->left);
    gpus[IDLE_NO_DEMAND] += idle->left - MIN(unmet, idle->left);
    return idle->work;
}
