/* Checks of the queue as each instant leaves it. */
#include "checks.h"
#include "fit.h"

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
        JobSet running = jobs_running_at(outcome, time);
        Shares room = room_beside(outcome, &model->jobs[job], &running);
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
