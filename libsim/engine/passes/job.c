/* What a policy may know of a waiting job. */
#include "engine/running/running.h"

gint64 gpusim_job_get_limit_s(const GpusimJob *job)
{
    return job->phase == TICKET_WAITING   ? job->batch->limit_s
           : job->phase == TICKET_RUNNING ? job->running->run->limit_s
                                          : 0;
}

gint64 gpusim_job_get_nodes(const GpusimJob *job)
{
    return job->shape->nodes_needed;
}

gint64 gpusim_job_get_cpus(const GpusimJob *job)
{
    return job->shape->cpus.total;
}

gint64 gpusim_job_get_gpus(const GpusimJob *job)
{
    return shape_count_gpus(job->shape, 0);
}
