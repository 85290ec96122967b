#include "outcome.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <gpusim/gpusim.h>
#include <string.h>

struct Loaded {
    const Model *model;
    GpusimCluster *cluster;
    GpusimTrace *trace;
};

static char *save(const char *folder, const char *name, const char *text)
{
    char *path = g_build_filename(folder, name, NULL);
    FILE *file = g_fopen(path, "w");
    cr_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
    return path;
}

Loaded *loaded_new(const Model *model)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("gpusim-checker-XXXXXX", &error);
    cr_assert_not_null(folder, "%s", error->message);
    g_autofree char *conf = model_write_conf(model);
    g_autofree char *changes = model_write_changes(model);
    g_autofree char *jobs = model_write_trace(model);
    g_autofree char *conf_path = save(folder, "slurm.conf", conf);
    g_autofree char *jobs_path = save(folder, "jobs.sacct", jobs);

    Loaded *loaded = g_new0(Loaded, 1);
    loaded->model = model;
    loaded->trace = gpusim_trace_load((const char *[]){jobs_path, NULL}, NULL, &error);
    if (loaded->trace != NULL)
        loaded->cluster =
            gpusim_cluster_load((const char *[]){conf_path, NULL},
                                (const char *[]){*changes != '\0' ? changes : NULL, NULL}, NULL, &error);
    cr_assert_not_null(loaded->cluster, "seed %u: %s", model->seed, error->message);
    cr_assert(g_remove(conf_path) == 0 && g_remove(jobs_path) == 0 && g_rmdir(folder) == 0);
    return loaded;
}

void loaded_free(Loaded *loaded)
{
    gpusim_cluster_free(loaded->cluster);
    gpusim_trace_free(loaded->trace);
    g_free(loaded);
}

/* All nodes are n0, n1 and so on, so "n[0-2,4]" and "n0,n3" are both numbers and ranges of numbers. */
static NodeSet parse_node_list(const char *text)
{
    NodeSet nodes = 0;
    g_auto(GStrv) words = g_strsplit_set(text, "n[],", -1);
    for (char **word = words; *word != NULL; word++) {
        char *rest = NULL;
        guint64 first = g_ascii_strtoull(*word, &rest, 10);
        guint64 last = *rest == '-' ? g_ascii_strtoull(rest + 1, NULL, 10) : first;
        g_assert(last < MAX_NODES);
        for (guint64 node = first; node <= last && **word != '\0'; node++)
            nodes |= 1U << node;
    }
    return nodes;
}

static void parse_gpu_index(const char *text, guint *devices)
{
    g_auto(GStrv) sites = g_strsplit(text, ";", -1);
    for (char **site = sites; *site != NULL; site++) {
        g_auto(GStrv) words = g_strsplit_set(*site, ":,", -1);
        guint64 node = g_ascii_strtoull(words[0] + 1, NULL, 10);
        g_assert(node < MAX_NODES);
        for (char **device = words + 1; *device != NULL; device++)
            devices[node] |= 1U << MIN(31, g_ascii_strtoull(*device, NULL, 10));
    }
}

static Ending parse_state(const char *state)
{
    static const char *const states[] = {[COMPLETED] = "completed",
                                         [TIMED_OUT] = "timeout",
                                         [CANCELLED] = "cancelled",
                                         [REJECTED] = "rejected"};
    for (Ending ending = COMPLETED; ending <= REJECTED; ending++)
        if (strcmp(state, states[ending]) == 0)
            return ending;
    return LOST;
}

Result read_result(const GpusimSchedule *schedule, gsize index, const GpusimRun *run)
{
    g_autoptr(GString) nodes = g_string_new(NULL);
    g_autoptr(GString) gpus = g_string_new(NULL);
    gpusim_schedule_append_node_list(schedule, index, nodes);
    gpusim_schedule_append_gpu_index(schedule, index, gpus);
    Result result = {
        .ending = parse_state(run->state),
        .has_reason = *run->reason != '\0',
        .start = run->start != GPUSIM_NO_TIME ? (int)run->start : NONE,
        .end = run->start != GPUSIM_NO_TIME ? (int)run->end : NONE,
        .partition = (int)g_ascii_strtoll(run->partition + 1, NULL, 10),
        .limit_s = (int)MIN(run->limit_s, G_MAXINT),
        .node_count = (int)run->nodes,
        .cpus = (int)run->cpus,
        .mem_mb = (int)run->mem_mb,
        .gpus = (int)run->gpus,
        .nodes = parse_node_list(nodes->str),
    };
    parse_gpu_index(gpus->str, result.devices);
    return result;
}

void loaded_replay(const Loaded *loaded, Rules rules, Outcome *outcome)
{
    static const char *const orders[] = {"submit", "trace", "shortest"};
    g_autoptr(GError) error = NULL;
    g_autofree char *spec = g_strdup_printf("%s:order=%s", rules.spec, orders[rules.order]);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load(spec, &error);
    g_autoptr(GpusimSchedule) schedule =
        policy != NULL ? gpusim_simulate(loaded->cluster, loaded->trace, policy, NULL, &error) : NULL;
    if (schedule == NULL)
        cr_assert_fail("%s", error->message);

    *outcome = (Outcome){.model = loaded->model, .rules = rules};
    int seen[MAX_JOBS] = {0};
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        guint64 job = g_ascii_strtoull(run.job_id, NULL, 10);
        g_assert(job < (guint64)loaded->model->job_count);
        outcome->results[job] = seen[job]++ == 0 ? read_result(schedule, i, &run) : (Result){.ending = LOST};
    }
}

JobSet jobs_running_at(const Outcome *outcome, int time)
{
    JobSet running = {0};
    for (int job = 0; job < outcome->model->job_count; job++)
        running.has[job] = (guint8)runs_at(&outcome->results[job], time);
    return running;
}

int count_holders(const Outcome *outcome, const JobSet *present, int node, int device)
{
    int holders = 0;
    for (int job = 0; job < outcome->model->job_count; job++)
        holders += present->has[job] && (outcome->results[job].devices[node] >> device & 1);
    return holders;
}

double slowdown_among(const Outcome *outcome, const JobSet *present, int job)
{
    const guint *devices = outcome->results[job].devices;
    int most = 0;
    for (int node = 0; node < outcome->model->node_count; node++)
        for (int device = 0; devices[node] >> device != 0; device++)
            if (devices[node] >> device & 1)
                most = MAX(most, count_holders(outcome, present, node, device));
    return MAX(1, outcome->rules.busy * most);
}

/* On the one node, jobs that share cores take turns once all jobs together hold more CPUs than it has. */
static double work_on_new_shared_cores(const Outcome *outcome, int job, int time)
{
    const Model *model = outcome->model;
    int cpus = 0;
    for (int other = 0; other < model->job_count; other++)
        cpus += other == job || runs_at(&outcome->results[other], time) ? outcome->results[other].cpus : 0;
    return shares_cores(model, &model->jobs[job]) ? MIN(1, (double)model->nodes[0].cpus / cpus) : 1;
}

double work_in_second(const Outcome *outcome, int job, int time)
{
    if (outcome->model->sharing_is_new)
        return work_on_new_shared_cores(outcome, job, time);
    if (outcome->rules.jobs_per_gpu == 1 || outcome->results[job].gpus == 0)
        return 1;
    JobSet present = jobs_running_at(outcome, time);
    present.has[job] = TRUE;
    return 1 / slowdown_among(outcome, &present, job);
}

static gboolean goes_first(const Model *model, QueueOrder order, const ModelJob *a, const ModelJob *b)
{
    if (partition_of(model, a)->tier != partition_of(model, b)->tier)
        return partition_of(model, a)->tier > partition_of(model, b)->tier;
    if (order == BY_TRACE && a->priority != b->priority)
        return a->priority > b->priority;
    if (order == BY_SHORTEST && limit_of(model, a) != limit_of(model, b))
        return limit_of(model, a) < limit_of(model, b);
    return a->submit != b->submit ? a->submit < b->submit : a < b;
}

void sort_queue(const Model *model, QueueOrder order, int *queue)
{
    for (int job = 0; job < model->job_count; job++) {
        int ahead = 0;
        for (int other = 0; other < model->job_count; other++)
            ahead += goes_first(model, order, &model->jobs[other], &model->jobs[job]);
        queue[ahead] = job;
    }
}

gboolean is_queued(const Outcome *outcome, int job, int time)
{
    const ModelJob *own = &outcome->model->jobs[job];
    const Result *result = &outcome->results[job];
    return result->ending != REJECTED && own->eligible <= time &&
           (own->cancel == NONE || time < own->cancel) && (result->start == NONE || time <= result->start);
}

int next_instant(const Outcome *outcome, int after)
{
    int next = G_MAXINT;
    for (int job = 0; job < outcome->model->job_count; job++) {
        const ModelJob *own = &outcome->model->jobs[job];
        const Result *result = &outcome->results[job];
        if (!is_queued(outcome, job, own->eligible))
            continue;
        int time = own->eligible > after ? own->eligible : result->start != NONE ? result->end : own->cancel;
        next = time > after ? MIN(next, time) : next;
    }
    return next < G_MAXINT ? next : NONE;
}
