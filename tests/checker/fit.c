#include "fit.h"

Shares whole_cluster(const Model *model)
{
    Shares all = {0};
    for (int i = 0; i < model->node_count; i++) {
        const ModelNode *node = &model->nodes[i];
        all.on[i] = (Share){node->cpus, node->mem_mb, {node->gpus[0], node->gpus[1]}};
    }
    return all;
}

void shares_subtract(Shares *from, const Shares *taken)
{
    for (int node = 0; node < MAX_NODES; node++) {
        from->on[node].cpus -= taken->on[node].cpus;
        from->on[node].mem_mb -= taken->on[node].mem_mb;
        for (int type = 0; type < GPU_TYPES; type++)
            from->on[node].gpus[type] -= taken->on[node].gpus[type];
    }
}

static gboolean covers(const Share *room, const Share *wanted)
{
    return wanted->cpus <= room->cpus && wanted->mem_mb <= room->mem_mb && wanted->gpus[0] <= room->gpus[0] &&
           wanted->gpus[1] <= room->gpus[1];
}

gboolean shares_cover(const Shares *room, const Shares *wanted)
{
    for (int node = 0; node < MAX_NODES; node++)
        if (!covers(&room->on[node], &wanted->on[node]))
            return FALSE;
    return TRUE;
}

gboolean may_use_node(const Model *model, const ModelJob *job, int node)
{
    return has_node(partition_of(model, job)->nodes, node) && node != job->excluded_node &&
           (!job->needs_fast || model->nodes[node].is_fast);
}

int most_nodes(const Model *model, const ModelJob *job)
{
    return MIN(job->nodes > 0 ? job->nodes : job->parts, partition_of(model, job)->max_nodes);
}

Share share_of_parts(const Model *model, const ModelJob *job, int node, int parts)
{
    const ModelNode *own = &model->nodes[node];
    int cpus = (job->node_cpus + parts * job->part_cpus + own->threads - 1) / own->threads * own->threads;
    cpus = job->exclusive ? MAX(cpus, own->cpus) : cpus;
    int mem_mb[] = {
        [MEM_DEFAULT] = cpus * partition_of(model, job)->default_cpu_mem_mb,
        [MEM_PER_NODE] = job->mem_mb,
        [MEM_PER_CPU] = cpus * job->mem_mb,
        [MEM_PER_GPU] = (job->node_gpus + parts * job->part_gpus) * job->mem_mb,
    };
    return (Share){.cpus = cpus, .mem_mb = mem_mb[job->mem_kind]};
}

enum {
    MAX_CHOICES = 64
};

/* The ways in which one node can hold some of a job. */
typedef struct {
    int count, most_parts;
    int parts[MAX_CHOICES];
    Share shares[MAX_CHOICES];
} Choices;

static void list_choices(const Model *model, const ModelJob *job, int node, const Share *room,
                         Choices *choices)
{
    const int *all_gpus = model->nodes[node].gpus;
    choices->count = choices->most_parts = 0;
    for (int parts = job->parts - MAX(0, job->nodes - 1); parts > 0 && may_use_node(model, job, node);
         parts--) {
        Share share = share_of_parts(model, job, node, parts);
        int gpus = job->node_gpus + parts * job->part_gpus;
        for (int second = 0; second <= gpus; second++) {
            int wanted[GPU_TYPES] = {gpus - second, second};
            for (int type = 0; type < GPU_TYPES; type++)
                share.gpus[type] = job->exclusive ? MAX(wanted[type], all_gpus[type]) : wanted[type];
            if ((job->gpu_type != ANY_TYPE && wanted[job->gpu_type] != gpus) || !covers(room, &share))
                continue;
            choices->most_parts = MAX(choices->most_parts, parts);
            choices->parts[choices->count] = parts;
            choices->shares[choices->count++] = share;
        }
    }
}

/* How many of the runs of `size` nodes, counted from node 0, hold some of `nodes`. */
static int count_groups(NodeSet nodes, int size)
{
    int count = 0;
    for (; nodes != 0; nodes >>= size)
        count += (nodes & ((1U << size) - 1)) != 0;
    return count;
}

gboolean may_use_together(const Model *model, const ModelJob *job, NodeSet nodes)
{
    if (model->network < NETWORK_BLOCKS_OF_TWO)
        return model->network != NETWORK_TREES_OF_FOUR || count_groups(nodes, 4) == 1;
    if (job->segment > 0 && job->required_node != NONE) /* Slurm wants all of its nodes named, or none */
        return FALSE;
    if (job->segment == 1)
        return TRUE;
    return count_groups(nodes, 2) == (count_nodes(nodes) + 1) / 2 &&
           (job->segment > 0 || model->network == NETWORK_BLOCKS_OF_TWO || count_groups(nodes, 4) == 1);
}

typedef struct {
    const Model *model;
    const ModelJob *job;
    const Choices *choices; /* by node */
    Shares placement;
    Accept accept;
    gpointer data;
} Search;

/* NOLINTNEXTLINE(misc-no-recursion): one level for each node */
static gboolean place_from(Search *search, int node, NodeSet used, int parts_left)
{
    int nodes_used = count_nodes(used);
    const ModelJob *job = search->job;
    int parts_in_reach = 0;
    for (int later = node; later < search->model->node_count; later++)
        parts_in_reach += search->choices[later].most_parts;
    if (parts_left < 0 || parts_left > parts_in_reach || nodes_used > most_nodes(search->model, job))
        return FALSE;
    if (node >= search->model->node_count)
        return nodes_used >= job->nodes && may_use_together(search->model, job, used) &&
               (search->accept == NULL || search->accept(&search->placement, search->data));

    const Choices *choices = &search->choices[node];
    for (int i = 0; i < choices->count; i++) {
        search->placement.on[node] = choices->shares[i];
        if (place_from(search, node + 1, used | 1U << node, parts_left - choices->parts[i]))
            return TRUE;
    }
    search->placement.on[node] = (Share){0};
    return node != job->required_node && place_from(search, node + 1, used, parts_left);
}

gboolean find_placement(const Model *model, const ModelJob *job, const Shares *room, Accept accept,
                        gpointer data)
{
    Choices choices[MAX_NODES];
    Search search = {.model = model, .job = job, .choices = choices, .accept = accept, .data = data};
    for (int node = 0; node < model->node_count; node++)
        list_choices(model, job, node, &room->on[node], &choices[node]);
    return place_from(&search, 0, 0, job->parts);
}

gboolean can_ever_run(const Model *model, const ModelJob *job)
{
    Shares all = whole_cluster(model);
    return limit_of(model, job) <= partition_of(model, job)->max_limit_s &&
           find_placement(model, job, &all, NULL, NULL);
}

gboolean is_pass_known(const Outcome *outcome, int time)
{
    for (int job = 0; job < outcome->model->job_count; job++) {
        const Result *result = &outcome->results[job];
        if (!runs_at(result, time) && !is_queued(outcome, job, time))
            continue;
        if (shares_cores(outcome->model, &outcome->model->jobs[job]) ||
            (result->start == time && result->end == time))
            return FALSE;
        if (!runs_at(result, time))
            continue;
        Shares least = least_held(outcome, job);
        Shares most = most_held(outcome, job);
        if (!shares_cover(&least, &most))
            return FALSE;
    }
    return TRUE;
}

static Shares held(const Outcome *outcome, int job, gboolean at_most)
{
    const ModelJob *own = &outcome->model->jobs[job];
    const Result *result = &outcome->results[job];
    int nodes = count_nodes(result->nodes);
    Shares shares = {0};
    for (int node = 0; node < outcome->model->node_count; node++) {
        if (!has_node(result->nodes, node))
            continue;
        int gpus = __builtin_popcount(result->devices[node]);
        int parts = own->exclusive          ? 1
                    : own->part_gpus > 0    ? gpus
                    : at_most || nodes == 1 ? own->parts - nodes + 1
                                            : 1;
        Share *share = &shares.on[node];
        *share = share_of_parts(outcome->model, own, node, parts);
        share->gpus[1] = __builtin_popcount(result->devices[node] >> outcome->model->nodes[node].gpus[0]);
        share->gpus[0] = gpus - share->gpus[1];
    }
    return shares;
}

Shares least_held(const Outcome *outcome, int job)
{
    return held(outcome, job, FALSE);
}

Shares most_held(const Outcome *outcome, int job)
{
    return held(outcome, job, TRUE);
}

static void count_open_gpus(const Outcome *outcome, const JobSet *present, int node, Share *room)
{
    const int *gpus = outcome->model->nodes[node].gpus;
    room->gpus[0] = room->gpus[1] = 0;
    for (int device = 0; device < gpus[0] + gpus[1]; device++)
        room->gpus[device >= gpus[0]] +=
            count_holders(outcome, present, node, device) < outcome->rules.jobs_per_gpu;
}

Shares room_beside(const Outcome *outcome, const ModelJob *job, const JobSet *present)
{
    const Model *model = outcome->model;
    Shares room = whole_cluster(model);
    NodeSet barred = 0;
    for (int other = 0; other < model->job_count; other++) {
        if (!present->has[other])
            continue;
        Shares held = most_held(outcome, other);
        shares_subtract(&room, &held);
        if (shares_cores(model, job) && !shares_cores(model, &model->jobs[other]))
            barred |= outcome->results[other].nodes;
    }
    for (int node = 0; node < model->node_count; node++) {
        count_open_gpus(outcome, present, node, &room.on[node]);
        room.on[node].cpus = has_node(barred, node) ? 0 : room.on[node].cpus;
    }
    return room;
}
