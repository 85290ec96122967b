/* Each job's end, worked out second by second from who else is on its GPUs. */
#include "checks.h"

static int jobs_on_busiest_gpu(const Outcome *outcome, const Result *own, int time)
{
    int most = 1;
    for (int node = 0; node < MAX_NODES && outcome->rules.jobs_per_gpu > 1; node++)
        for (guint device = 1; device <= own->devices[node]; device <<= 1) {
            int jobs = 1;
            for (const Result *other = outcome->results; other < outcome->results + outcome->model->job_count;
                 other++)
                jobs += other != own && (other->devices[node] & own->devices[node] & device) &&
                        runs_at(other, time);
            most = MAX(most, jobs);
        }
    return most;
}

char *check_ends(const Outcome *outcome, Evidence *evidence)
{
    const Model *model = outcome->model;
    for (int index = 0; index < model->job_count; index++) {
        const ModelJob *job = &model->jobs[index];
        const Result *result = &outcome->results[index];
        if (result->start == NONE)
            continue;
        int cut = job->cancel != NONE ? job->cancel : G_MAXINT;
        if (outcome->rules.fixed_limits)
            cut = MIN(cut, result->start + MAX(limit_of(model, job), work_of(model, job)));

        const double crumb_s = 1e-7;
        double left_s = work_of(model, job);
        int end = result->start;
        for (; left_s > crumb_s && end < cut; end++)
            left_s -= 1 / MAX(1, outcome->rules.busy * jobs_on_busiest_gpu(outcome, result, end));
        if (end != result->end)
            return g_strdup_printf("job %d ends at %d and not at %d", index, result->end, end);
        if ((result->ending == TIMED_OUT) != (left_s > crumb_s && job->cancel == NONE))
            return g_strdup_printf("job %d has the wrong state for the work that it did", index);
        evidence->slowed += end - result->start > work_of(model, job);
    }
    return NULL;
}
