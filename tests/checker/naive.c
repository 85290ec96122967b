/* A second simulator, for one node. It steps through every second and plans in a table of seconds. */
#include "checks.h"
#include "fit.h"

#include <string.h>

enum {
    HORIZON_S = 4096, /* longer than all the limits of a one-node model together */
    RESOURCES = 3,
};

typedef struct {
    const Model *model;
    const Rules *rules;
    int now;
    int queue[MAX_JOBS];
    gboolean waiting[MAX_JOBS];
    int start[MAX_JOBS], end[MAX_JOBS];
    int need[MAX_JOBS][RESOURCES];
    int capacity[RESOURCES];
    int booked[HORIZON_S][RESOURCES]; /* by seconds from now */
} Naive;

static gboolean has_room(const Naive *naive, int job, int from, int length_s)
{
    for (int second = from; second < from + length_s; second++)
        for (int i = 0; i < RESOURCES; i++)
            if (naive->booked[second][i] + naive->need[job][i] > naive->capacity[i])
                return FALSE;
    return TRUE;
}

static void book(Naive *naive, int job, int from, int length_s)
{
    for (int second = from; second < from + length_s; second++)
        for (int i = 0; i < RESOURCES; i++)
            naive->booked[second][i] += naive->need[job][i];
}

static void start(Naive *naive, int job)
{
    const ModelJob *own = &naive->model->jobs[job];
    naive->waiting[job] = FALSE;
    naive->start[job] = naive->now;
    naive->end[job] =
        MIN(naive->now + work_of(naive->model, own), own->cancel != NONE ? own->cancel : G_MAXINT);
}

/* Returns whether a job has started and ended, which calls for another pass. */
static gboolean make_pass(Naive *naive)
{
    const Model *model = naive->model;
    memset(naive->booked, 0, sizeof naive->booked);
    for (int job = 0; job < model->job_count; job++)
        if (naive->end[job] > naive->now)
            book(naive, job, 0, MAX(1, naive->start[job] + limit_of(model, &model->jobs[job]) - naive->now));

    gboolean again = FALSE;
    for (int place = 0, reservations = 0; place < model->job_count; place++) {
        int job = naive->queue[place];
        int limit_s = limit_of(model, &model->jobs[job]);
        if (!naive->waiting[job])
            continue;
        if (has_room(naive, job, 0, limit_s)) {
            book(naive, job, 0, limit_s);
            start(naive, job);
            again |= naive->end[job] == naive->now;
        } else if (naive->rules->depth == STRICT) {
            break;
        } else if (reservations++ < naive->rules->depth) {
            int from = 1;
            while (!has_room(naive, job, from, limit_s))
                from++;
            book(naive, job, from, limit_s);
        }
    }
    return again;
}

static gboolean apply_events(Naive *naive)
{
    gboolean changed = FALSE;
    for (int job = 0; job < naive->model->job_count; job++) {
        const ModelJob *own = &naive->model->jobs[job];
        gboolean waited = naive->waiting[job];
        if (own->eligible == naive->now)
            naive->waiting[job] = can_ever_run(naive->model, own);
        if (own->cancel != NONE && own->cancel <= naive->now)
            naive->waiting[job] = FALSE;
        changed |= waited != naive->waiting[job] || naive->end[job] == naive->now;
    }
    return changed;
}

static void simulate(Naive *naive)
{
    const Model *model = naive->model;
    const ModelNode *node = &model->nodes[0];
    memcpy(naive->capacity, (int[]){node->cpus, node->mem_mb, node->gpus[0]}, sizeof naive->capacity);
    for (int job = 0; job < model->job_count; job++) {
        const ModelJob *own = &model->jobs[job];
        Share share = share_of_parts(model, own, 0, 1);
        memcpy(naive->need[job], (int[]){share.cpus, share.mem_mb, own->node_gpus}, sizeof naive->need[job]);
        naive->start[job] = naive->end[job] = NONE;
    }
    sort_queue(model, naive->rules->order, naive->queue);
    for (naive->now = 0; naive->now < HORIZON_S; naive->now++)
        for (gboolean due = apply_events(naive); due;)
            due = make_pass(naive);
}

char *check_against_naive(const Outcome *outcome)
{
    g_autofree Naive *naive = g_new0(Naive, 1);
    naive->model = outcome->model;
    naive->rules = &outcome->rules;
    simulate(naive);
    for (int job = 0; job < outcome->model->job_count; job++)
        if (naive->start[job] != outcome->results[job].start)
            return g_strdup_printf("job %d starts at %d, and at %d in the naive simulator", job,
                                   outcome->results[job].start, naive->start[job]);
    return NULL;
}
