#include "whatif/subject.h"

#include <string.h>

Subject subject_of(const GpusimCluster *cluster, GpusimTrace *variant, guint32 index)
{
    const Job *job = trace_job(variant, index);
    return (Subject){cluster, variant, index, *job, *trace_request(variant, job), variant->paces[index]};
}

void subject_keep(const Subject *subject)
{
    Job *job = &g_array_index(subject->trace->jobs, Job, subject->index);
    *job = subject->job;
    job->request = trace_intern_request(subject->trace, &subject->request);
    subject->trace->paces[subject->index] = subject->pace;
}

const char *subject_partitions(const Subject *subject)
{
    return subject->request.partitions != 0
               ? trace_text(subject->trace, subject->request.partitions)
               : subject->cluster->partitions[subject->cluster->default_partition].name;
}

gint64 subject_limit_s(const Subject *subject)
{
    if (subject->job.limit_s >= 0)
        return subject->job.limit_s;
    if (!subject->trace->has_limits)
        return subject->job.run_s;
    const char *names = subject_partitions(subject);
    g_autofree char *first = g_strndup(names, strcspn(names, ","));
    int index = cluster_find_partition(subject->cluster, first);
    const Partition *partition =
        &subject->cluster->partitions[index >= 0 ? (guint)index : subject->cluster->default_partition];
    return subject->job.limit_s == LIMIT_UNSTATED && partition->default_limit_s > 0
               ? partition->default_limit_s
               : partition->max_limit_s;
}
