/* Each job's end, worked out second by second from who else is on its GPUs or cores. */
#include "checks.h"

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

        /* On shared cores, a job gets what its partition allows. One of unknown length gets its limit. */
        if (model->sharing_is_new)
            cut = MIN(cut,
                      result->start + MAX(work_of(model, job),
                                          job->cancel != NONE ? 0 : partition_of(model, job)->max_limit_s));

        double left_s = work_of(model, job);
        int end = result->start;
        for (; left_s > CRUMB_S && end < cut; end++)
            left_s -= work_in_second(outcome, index, end);
        if (end != result->end)
            return g_strdup_printf("job %d ends at %d and not at %d", index, result->end, end);
        if ((result->ending == TIMED_OUT) != (left_s > CRUMB_S && job->cancel == NONE))
            return g_strdup_printf("job %d has the wrong state for the work that it did", index);
        evidence->slowed += end - result->start > work_of(model, job);
    }
    return NULL;
}
