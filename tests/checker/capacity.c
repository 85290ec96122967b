/* Checks of what the jobs hold together. Use can only rise when a job starts, so those are the times to look.
 */
#include "checks.h"
#include "fit.h"

/* Those that run beside a job as it starts, and itself. One of no length may have come and gone before
 * the others of its instant started. */
static gboolean is_present(const Outcome *outcome, int job, int starter)
{
    const Result *own = &outcome->results[starter];
    const Result *other = &outcome->results[job];
    return job == starter ||
           (runs_at(other, own->start) && (own->end > own->start || other->start < own->start));
}

static const char *fault_in_gpus(const Outcome *outcome, int starter)
{
    for (int node = 0; node < outcome->model->node_count; node++)
        for (int device = 0; device < MAX_DEVICES; device++) {
            int holders = 0;
            for (int job = 0; job < outcome->model->job_count; job++)
                holders +=
                    (outcome->results[job].devices[node] >> device & 1) && is_present(outcome, job, starter);
            if (holders > outcome->rules.jobs_per_gpu)
                return "GPUs";
        }
    return NULL;
}

/* Where the division of a job among its nodes is unknown, every set of nodes must still have room for the
 * least that can lie within it. CPUs count in turns, of which a job that does not share takes all. */
static const char *fault_in_set(const Outcome *outcome, const Shares *least, int starter, NodeSet set)
{
    const Model *model = outcome->model;
    int turns = 0;
    int mem_mb = 0;
    for (int node = 0; node < model->node_count; node++) {
        turns += has_node(set, node) ? model->nodes[node].cpus * model->jobs_per_core : 0;
        mem_mb += has_node(set, node) ? model->nodes[node].mem_mb : 0;
    }
    for (int job = 0; job < model->job_count; job++) {
        const Result *result = &outcome->results[job];
        if ((result->nodes & set) == 0 || !is_present(outcome, job, starter))
            continue;
        Share within = {0};
        for (int node = 0; node < model->node_count; node++) {
            within.cpus += has_node(set, node) ? least[job].on[node].cpus : 0;
            within.mem_mb += has_node(set, node) ? least[job].on[node].mem_mb : 0;
        }
        if ((result->nodes & ~set) == 0)
            within = (Share){.cpus = result->cpus, .mem_mb = result->mem_mb};
        turns -= within.cpus * (shares_cores(model, &model->jobs[job]) ? 1 : model->jobs_per_core);
        mem_mb -= within.mem_mb;
    }
    return turns < 0 ? "CPUs" : mem_mb < 0 ? "memory" : NULL;
}

char *check_capacity(const Outcome *outcome)
{
    const Model *model = outcome->model;
    Shares least[MAX_JOBS];
    for (int job = 0; job < model->job_count; job++)
        least[job] = least_held(outcome, job);
    for (int job = 0; job < model->job_count; job++) {
        const Result *result = &outcome->results[job];
        const char *fault = result->start != NONE ? fault_in_gpus(outcome, job) : NULL;
        NodeSet among = model->node_count <= FEW_NODES ? (1U << model->node_count) - 1 : result->nodes;
        for (NodeSet set = among; set != 0 && fault == NULL; set = (set - 1) & among)
            fault = set & result->nodes ? fault_in_set(outcome, least, job, set) : NULL;
        if (fault != NULL)
            return g_strdup_printf("over capacity in %s when job %d starts at %d", fault, job, result->start);
    }
    return NULL;
}
