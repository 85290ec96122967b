/* Checks of each job by itself. */
#include "checks.h"
#include "fit.h"

static const char *fault_in_fate(const Model *model, const ModelJob *job, const Result *result)
{
    gboolean possible = can_ever_run(model, job);
    if (result->ending == REJECTED)
        return possible                ? "is rejected though it could run"
               : !result->has_reason   ? "is rejected without a reason"
               : result->start != NONE ? "ran though it is rejected"
                                       : NULL;
    if (result->ending == LOST || (result->start == NONE && job->cancel == NONE))
        return "is lost";
    if (!possible)
        return "is not rejected though it can never run";
    if ((result->ending == CANCELLED) != (job->cancel != NONE))
        return "has the wrong state";
    if (result->start == NONE)
        return NULL;
    if (result->start < job->eligible)
        return "starts before it is eligible";
    if (job->cancel != NONE && result->start >= job->cancel)
        return "starts after its cancellation";
    return result->limit_s != limit_of(model, job) ? "has the wrong time limit" : NULL;
}

static const char *fault_in_devices(const Model *model, const ModelJob *job, const Result *result)
{
    int total = 0;
    for (int node = 0; node < MAX_NODES; node++) {
        const int *gpus = model->nodes[node].gpus;
        guint all = has_node(result->nodes, node) ? (1U << (gpus[0] + gpus[1])) - 1 : 0;
        guint first_type = all & ((1U << gpus[0]) - 1);
        guint allowed = job->gpu_type == ANY_TYPE ? all : job->gpu_type == 0 ? first_type : all & ~first_type;
        if (job->exclusive ? result->devices[node] != all : (result->devices[node] & ~allowed) != 0)
            return "holds the wrong GPUs";
        total += __builtin_popcount(result->devices[node]);
    }
    return total != result->gpus ? "lists another number of GPUs than it holds" : NULL;
}

/* Whether a placement is one that the result could stand for. */
static gboolean matches_result(const Shares *placement, gpointer data)
{
    const Result *result = data;
    Share total = {0};
    for (int node = 0; node < MAX_NODES; node++) {
        const Share *share = &placement->on[node];
        if ((share->cpus > 0) != has_node(result->nodes, node) ||
            share->gpus[0] + share->gpus[1] != __builtin_popcount(result->devices[node]))
            return FALSE;
        total.cpus += share->cpus;
        total.mem_mb += share->mem_mb;
    }
    return total.cpus == result->cpus && total.mem_mb == result->mem_mb;
}

static const char *fault_in_placement(const Model *model, const ModelJob *job, Result result)
{
    Shares all = whole_cluster(model);
    for (int node = 0; node < MAX_NODES; node++)
        all.on[node].cpus = has_node(result.nodes, node) ? all.on[node].cpus : 0;
    if (result.node_count != count_nodes(result.nodes))
        return "lists another number of nodes than it holds";
    if (!may_use_together(model, job, result.nodes))
        return "has nodes that lie too far apart";
    if (!find_placement(model, job, &all, matches_result, &result))
        return "holds other than what it asked for";
    return NULL;
}

char *check_jobs(const Outcome *outcome, Evidence *evidence)
{
    const Model *model = outcome->model;
    for (int index = 0; index < model->job_count; index++) {
        const ModelJob *job = &model->jobs[index];
        const Result *result = &outcome->results[index];
        const char *fault = fault_in_fate(model, job, result);
        if (fault == NULL && result->start != NONE)
            fault = fault_in_devices(model, job, result);
        if (fault == NULL && result->start != NONE)
            fault = fault_in_placement(model, job, *result);
        if (fault != NULL)
            return g_strdup_printf("job %d %s", index, fault);
        evidence->jobs++;
        evidence->waited += result->start > job->eligible;
        evidence->rejected += result->ending == REJECTED;
    }
    return NULL;
}
