#include "whatif/gpu-fit.h"

#include "whatif/cards.h"
#include "whatif/subject.h"

#include <math.h>

/* The largest devices of one type. */
typedef struct {
    gint64 mem_mb; /* G_MAXINT64 if unknown; 0 if no node has the type */
    gint64 parts;  /* the shards or mps of one */
    gboolean is_instance;
} Size;

/* By type. Where a model comes in several sizes, jobs get the benefit of the doubt. */
static Size *find_sizes(const GpusimCluster *cluster)
{
    Size *sizes = g_new0(Size, names_count(cluster->gpu_types));
    for (const Node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++)
        for (const GpuGroup *group = node->groups; group < node->groups + node->group_count; group++) {
            Size *size = &sizes[group->type];
            gboolean is_guess = FALSE;
            gint64 mem_mb = card_memory_mb(cluster, node, group, &is_guess);
            if (is_guess)
                mem_mb = (gint64)card_model_of(cluster, node, group)->sizes_gb[MOST_CARD_SIZES - 1] * 1024;
            size->mem_mb = MAX(size->mem_mb, mem_mb > 0 ? mem_mb : G_MAXINT64);
            size->parts = MAX(size->parts, node->shards + node->mps);
            size->is_instance = is_mig_type(names_text(cluster->gpu_types, group->type));
        }
    return sizes;
}

static Name type_named(const Subject *subject, GpuCount gpus)
{
    return cluster_find_gpu_type(subject->cluster, trace_text(subject->trace, gpus.type));
}

static guint64 find_unfit_types(const Subject *subject, const Size *sizes)
{
    Name named = type_named(subject, subject->request.gpus[0]);
    guint64 unfit = 0;
    for (Name type = 0; type < names_count(subject->cluster->gpu_types); type++) {
        const Size *size = &sizes[type];
        gboolean is_new = !(subject->pace.site_types & type_bit(type));
        if (size->mem_mb == 0 || (named != 0 && type != named))
            continue;
        if (subject->job.gpu_mem_mb > size->mem_mb ? is_new || (size->is_instance && named == 0)
                                                   : is_new && size->is_instance && named == 0)
            unfit |= type_bit(type);
        if (subject->pace.type_speeds != NULL && subject->pace.type_speeds[type] == 0)
            unfit |= type_bit(type);
    }
    return unfit;
}

/* Adds to the job's --exclude the nodes that have only such GPUs. If a node has both kinds, the job names the
 * commonest type that suits it. */
static void keep_off(Subject *subject, guint64 unfit)
{
    const GpusimCluster *cluster = subject->cluster;
    Request *request = &subject->request;
    Name named = type_named(subject, request->gpus[0]);
    g_autofree Bitset *nodes = subject_nodes(subject);
    g_autofree gint64 *counts = g_new0(gint64, names_count(cluster->gpu_types));
    gboolean any_is_mixed = FALSE;
    Name commonest = 0;
    BITSET_FOREACH (index, nodes, cluster->node_count) {
        const Node *node = &cluster->nodes[index];
        gboolean has_fit = FALSE;
        gboolean has_unfit = FALSE;
        for (const GpuGroup *group = node->groups; group < node->groups + node->group_count; group++) {
            gboolean is_unfit = (unfit & type_bit(group->type)) != 0;
            if (!group_suits(group, named))
                continue;
            *(is_unfit ? &has_unfit : &has_fit) = TRUE;
            counts[group->type] += is_unfit ? 0 : group->count;
            commonest = counts[group->type] > counts[commonest] ? group->type : commonest;
        }
        any_is_mixed |= has_fit && has_unfit;
        if (has_fit || !has_unfit)
            bitset_remove(nodes, index);
    }
    if (any_is_mixed)
        request->gpus[0].type =
            names_intern(subject->trace->names, names_text(cluster->gpu_types, commonest));
    if (bitset_count(nodes, cluster->node_count) == 0)
        return;
    g_autoptr(GString) list = g_string_new(trace_text(subject->trace, request->excluded_nodes));
    cluster_append_nodes(cluster, nodes, g_string_append(list, list->len > 0 ? "," : ""));
    request->excluded_nodes = names_intern(subject->trace->names, list->str);
}

/* A job that a line has given shards takes as many as its memory needs. */
static void raise_shards(Subject *subject, const Size *sizes)
{
    GpuCount *shards = &subject->request.shards;
    Name named = type_named(subject, *shards);
    double least = G_MAXDOUBLE;
    for (Name type = 0; type < names_count(subject->cluster->gpu_types); type++)
        if (sizes[type].parts > 0 && (named == 0 || type == named))
            least =
                MIN(least, subject->job.gpu_mem_mb / (double)sizes[type].mem_mb * (double)sizes[type].parts);
    if (least < G_MAXINT32)
        shards->count = MAX(shards->count, (gint32)ceil(least - 1e-9));
}

void keep_jobs_off_unfit_gpus(GpusimSchedule *schedule)
{
    GpusimTrace *trace = schedule->variant;
    g_autofree Size *sizes = find_sizes(schedule->cluster);

    /* By a request and the types that are unfit for a job that makes it: 1 + the request that it becomes. */
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gint64 narrowed = 0;
    for (guint32 i = 0; i < trace->jobs->len; i++) {
        Subject subject = subject_of(schedule->cluster, trace, i);
        if (subject.request.flags & REQUEST_TIME_SLICED) {
            raise_shards(&subject, sizes);
            subject_keep(&subject);
        }
        guint64 unfit = subject.request.gpus[0].count > 0 ? find_unfit_types(&subject, sizes) : 0;
        if (unfit == 0)
            continue;
        char *key = g_strdup_printf("%u %" G_GUINT64_FORMAT, subject.job.request, unfit);
        guint becomes = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
        if (becomes == 0) {
            keep_off(&subject, unfit);
            becomes = 1 + trace_intern_request(trace, &subject.request);
        }
        g_hash_table_insert(known, key, GUINT_TO_POINTER(becomes));
        narrowed += becomes - 1 != subject.job.request;
        g_array_index(trace->jobs, Job, i).request = becomes - 1;
    }
    if (narrowed > 0)
        warn(schedule->warnings,
             "%" G_GINT64_FORMAT
             " of the jobs are kept off GPUs that are too small for them%s, and are rejected if "
             "there are no others.",
             narrowed, trace->type_speeds != NULL ? " or on which their speed is 0" : "");
}
