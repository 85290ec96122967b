/* Checks of the queue as each instant leaves it. */
#include "checks.h"
#include "fit.h"

static void count_open_gpus(const Outcome *outcome, int node, int time, Share *room)
{
    const int *gpus = outcome->model->nodes[node].gpus;
    room->gpus[0] = room->gpus[1] = 0;
    for (int device = 0; device < gpus[0] + gpus[1]; device++) {
        int holders = 0;
        for (int job = 0; job < outcome->model->job_count; job++)
            holders +=
                (outcome->results[job].devices[node] >> device & 1) && runs_at(&outcome->results[job], time);
        room->gpus[device >= gpus[0]] += holders < outcome->rules.jobs_per_gpu;
    }
}

/* What is surely free for a job. One that shares cores may not join one that does not. */
static Shares room_for(const Outcome *outcome, const ModelJob *job, int time)
{
    const Model *model = outcome->model;
    Shares room = whole_cluster(model);
    NodeSet barred = 0;
    for (int other = 0; other < model->job_count; other++) {
        if (!runs_at(&outcome->results[other], time))
            continue;
        Shares held = most_held(outcome, other);
        shares_subtract(&room, &held);
        if (shares_cores(model, job) && !shares_cores(model, &model->jobs[other]))
            barred |= outcome->results[other].nodes;
    }
    for (int node = 0; node < model->node_count; node++) {
        count_open_gpus(outcome, node, time, &room.on[node]);
        room.on[node].cpus = has_node(barred, node) ? 0 : room.on[node].cpus;
    }
    return room;
}

static gboolean is_left_waiting(const Outcome *outcome, int job, int time)
{
    return is_queued(outcome, job, time) && outcome->results[job].start != time;
}

/* On shared GPUs a job may slow a neighbour that reaches into any partition, so all jobs are rivals. */
static int waiting_rival_ahead(const Outcome *outcome, const int *queue, int place, int time)
{
    const Model *model = outcome->model;
    for (int ahead = 0; ahead < place; ahead++)
        if (is_left_waiting(outcome, queue[ahead], time) &&
            (outcome->rules.jobs_per_gpu > 1 ||
             are_rivals(model, &model->jobs[queue[ahead]], &model->jobs[queue[place]])))
            return queue[ahead];
    return NONE;
}

static char *check_instant(const Outcome *outcome, const int *queue, int time)
{
    const Model *model = outcome->model;
    for (int place = 0; place < model->job_count; place++) {
        int job = queue[place];
        if (!is_queued(outcome, job, time))
            continue;
        int rival = outcome->rules.depth != 0 ? waiting_rival_ahead(outcome, queue, place, time) : NONE;
        gboolean started = outcome->results[job].start == time;
        if (started && rival != NONE && outcome->rules.depth == STRICT)
            return g_strdup_printf("job %d passes job %d at %d", job, rival, time);
        if (started || rival != NONE)
            continue;
        Shares room = room_for(outcome, &model->jobs[job], time);
        if (find_placement(model, &model->jobs[job], &room, NULL, NULL))
            return g_strdup_printf("job %d is first in line and fits at %d, but waits", job, time);
    }
    return NULL;
}

char *check_order(const Outcome *outcome)
{
    int queue[MAX_JOBS];
    sort_queue(outcome->model, outcome->rules.order, queue);
    char *breach = NULL;
    for (int time = next_instant(outcome, NONE); time != NONE && breach == NULL;
         time = next_instant(outcome, time))
        breach = check_instant(outcome, queue, time);
    return breach;
}
