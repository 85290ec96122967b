/* Goes through each pass of EASY on shared GPUs again. A plan expects every running job to reach its limit
 * at the speed that it has now. */
#include "checks.h"
#include "fit.h"

typedef struct {
    const Outcome *outcome;
    int now;
    JobSet running;
    int planned_end[MAX_JOBS];
    int heads[MAX_PARTITIONS], head_times[MAX_PARTITIONS], head_count;
} Pass;

static int plan_end(const Pass *pass, int job)
{
    const Outcome *outcome = pass->outcome;
    int start = outcome->results[job].start;
    int limit_s = limit_of(outcome->model, &outcome->model->jobs[job]);
    if (outcome->rules.fixed_limits)
        return start + limit_s;
    double left_s = limit_s;
    for (int time = start; time < pass->now; time++)
        left_s -= work_in_second(outcome, job, time);
    return pass->now + 1 + (int)(left_s * slowdown_among(outcome, &pass->running, job) - CRUMB_S);
}

static gboolean fits_at(const Pass *pass, int job, int time)
{
    const Model *model = pass->outcome->model;
    JobSet present = pass->running;
    for (int other = 0; other < model->job_count; other++)
        present.has[other] &= pass->planned_end[other] > time;
    Shares room = room_beside(pass->outcome, &model->jobs[job], &present);
    return find_placement(model, &model->jobs[job], &room, NULL, NULL);
}

static void plan_ends(Pass *pass)
{
    for (int job = 0; job < pass->outcome->model->job_count; job++)
        pass->planned_end[job] = pass->running.has[job] ? plan_end(pass, job) : NONE;
}

static void reserve_if_head(Pass *pass, int job)
{
    const Model *model = pass->outcome->model;
    for (int i = 0; i < pass->head_count; i++)
        if (are_rivals(model, &model->jobs[pass->heads[i]], &model->jobs[job]))
            return;
    plan_ends(pass);
    int time = pass->now + 1;
    while (!fits_at(pass, job, time)) {
        int next = G_MAXINT;
        for (int other = 0; other < model->job_count; other++)
            next = pass->planned_end[other] > time ? MIN(next, pass->planned_end[other]) : next;
        time = next;
    }
    pass->heads[pass->head_count] = job;
    pass->head_times[pass->head_count++] = time;
}

static char *check_pass(Pass *pass, const int *queue, Evidence *evidence)
{
    const Outcome *outcome = pass->outcome;
    for (int place = 0; place < outcome->model->job_count; place++) {
        int job = queue[place];
        if (outcome->results[job].start != pass->now) {
            if (is_queued(outcome, job, pass->now))
                reserve_if_head(pass, job);
            continue;
        }
        pass->running.has[job] = TRUE;
        plan_ends(pass);
        evidence->passings += pass->head_count > 0;
        for (int i = 0; i < pass->head_count; i++)
            if (!fits_at(pass, pass->heads[i], pass->head_times[i]))
                return g_strdup_printf("job %d delays job %d at %d", job, pass->heads[i], pass->now);
    }
    return NULL;
}

char *check_shared_heads(const Outcome *outcome, Evidence *evidence)
{
    if (outcome->rules.depth != 1 || outcome->rules.jobs_per_gpu == 1)
        return NULL;
    int queue[MAX_JOBS];
    sort_queue(outcome->model, outcome->rules.order, queue);
    char *breach = NULL;
    for (int time = next_instant(outcome, NONE); time != NONE && breach == NULL;
         time = next_instant(outcome, time)) {
        Pass pass = {.outcome = outcome, .now = time, .running = jobs_running_at(outcome, time - 1)};
        gboolean any_starts = FALSE;
        for (int job = 0; job < outcome->model->job_count; job++) {
            pass.running.has[job] &= outcome->results[job].end > time;
            any_starts |= outcome->results[job].start == time;
        }
        if (any_starts && is_pass_known(outcome, time))
            breach = check_pass(&pass, queue, evidence);
    }
    return breach;
}
