#include "whatif/subject.h"

#include "base/words.h"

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

guint first_partition(const GpusimCluster *cluster, const char *list)
{
    g_autofree char *first = g_strndup(list, strcspn(list, ","));
    int index = cluster_find_partition(cluster, first);
    return index >= 0 ? (guint)index : cluster->default_partition;
}

gboolean lists_partition(const GpusimCluster *cluster, const char *list, guint partition)
{
    return *list == '\0' || cluster->takes_any_partition
               ? partition == cluster->default_partition
               : word_index(list, ',', cluster->partitions[partition].name) >= 0;
}

Bitset *subject_nodes(const Subject *subject)
{
    const GpusimCluster *cluster = subject->cluster;
    Bitset *nodes = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->partition_count; i++)
        if (lists_partition(cluster, subject_partitions(subject), i))
            for (guint word = 0; word < bitset_words(cluster->node_count); word++)
                nodes[word] |= cluster->partitions[i].nodes[word];
    return nodes;
}

gint64 subject_limit_s(const Subject *subject)
{
    if (subject->job.limit_s >= 0)
        return subject->job.limit_s;
    if (!subject->trace->has_limits)
        return subject->job.run_s;
    const Partition *partition =
        &subject->cluster->partitions[first_partition(subject->cluster, subject_partitions(subject))];
    return subject->job.limit_s == LIMIT_UNSTATED && partition->default_limit_s > 0
               ? partition->default_limit_s
               : partition->max_limit_s;
}
