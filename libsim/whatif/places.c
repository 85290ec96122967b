#include "whatif/places.h"

#include "whatif/cards.h"
#include "whatif/subject.h"

#include <math.h>

/* The least memory among the GPUs of one type. */
typedef struct {
    gint64 mem_mb; /* 0 if unknown */
    gboolean exists, is_guess;
} Size;

gboolean knows_gpu_memory(const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->jobs->len; i++)
        if (trace_job(trace, i)->gpu_mem_mb > 0 || trace_request(trace, trace_job(trace, i))->gpu_milli > 0)
            return TRUE;
    return FALSE;
}

/* By type. The caller frees them. */
static Size *find_sizes(const GpusimCluster *cluster)
{
    Size *sizes = g_new0(Size, names_count(cluster->gpu_types));
    for (const Node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++)
        for (guint g = 0; g < node->group_count; g++) {
            const GpuGroup *group = &node->groups[g];
            Size size = {.exists = TRUE};
            size.mem_mb = card_memory_mb(cluster, node, group, &size.is_guess);
            if (!sizes[group->type].exists || size.mem_mb < sizes[group->type].mem_mb)
                sizes[group->type] = size;
        }
    return sizes;
}

/* The type that it asks for, or else the smallest known card that holds it; failing that, the largest. */
static Name type_to_judge_by(const Subject *subject, const Size *sizes)
{
    const Names *types = subject->cluster->gpu_types;
    Name best =
        cluster_find_gpu_type(subject->cluster, trace_text(subject->trace, subject->request.gpus[0].type));
    if (best != 0)
        return best;
    for (Name type = 1; type < names_count(types); type++) {
        gboolean is_better =
            sizes[best].mem_mb < subject->job.gpu_mem_mb
                ? sizes[type].mem_mb > sizes[best].mem_mb
                : sizes[type].mem_mb >= subject->job.gpu_mem_mb && sizes[type].mem_mb < sizes[best].mem_mb;
        best = is_better && !is_mig_type(names_text(types, type)) ? type : best;
    }
    return best;
}

void count_gpu_places(GpusimSchedule *schedule, guint jobs_per_gpu)
{
    g_autofree Size *sizes = find_sizes(schedule->cluster);
    gint64 unchecked = 0;
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++) {
        Subject subject = subject_of(schedule->cluster, schedule->variant, i);
        if (subject.request.gpus[0].count == 0)
            continue;
        double share = subject.request.gpu_milli / 1000.0;
        Name type = type_to_judge_by(&subject, sizes);
        if (subject.job.gpu_mem_mb > 0 && sizes[type].mem_mb > 0) {
            share = MAX(share, subject.job.gpu_mem_mb / (double)sizes[type].mem_mb);
            if (sizes[type].is_guess)
                warn_of_guessed_memory(schedule->warnings, names_text(schedule->cluster->gpu_types, type),
                                       sizes[type].mem_mb);
            sizes[type].is_guess = FALSE;
        }
        unchecked += share == 0;
        double places = ceil(MIN(1, share) * jobs_per_gpu - 1e-9);
        subject.request.gpu_places = (gint32)(places > 1 ? places : 0);
        subject_keep(&subject);
    }
    if (unchecked > 0)
        warn(schedule->notes,
             "GPU memory is not checked for %" G_GINT64_FORMAT
             " of the jobs, since their own or their GPU's is "
             "unknown; a line such as 'GPUs=ALL Memory=48G' states a GPU's.",
             unchecked);
}
