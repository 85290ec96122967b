#include "whatif/site-gpus.h"

#include "whatif/mig.h"

/* The share of the jobs of MIG partitions that must be unable to have run there. Fewer may be mismeasured. */
static const double telling_share = 0.05;

/* What the site offered one request. */
typedef struct {
    guint64 types;        /* as the changed cluster numbers them */
    const double *speeds; /* on the fastest instance; NULL if it could have had a whole card */
    gint64 instance_mb;   /* likewise, the memory of the largest */
    gint64 least_mb;      /* of the smallest instance that it could get without naming it; 0 if none */
    gboolean has_cards, names_instance, names_card;
} Choice;

static void add_type(Choice *choice, const GpusimCluster *cluster, const char *type)
{
    Name own = cluster_find_gpu_type(cluster, type);
    Instances instance = {0};
    if (own != 0 || *type == '\0')
        choice->types |= type_bit(own);
    if (!mig_identify(type, NULL, 0, &instance)) {
        choice->has_cards = TRUE;
        return;
    }
    gint64 mem_mb = (gint64)instance.gb * 1024;
    choice->instance_mb = MAX(choice->instance_mb, mem_mb);
    choice->least_mb = choice->least_mb > 0 ? MIN(choice->least_mb, mem_mb) : mem_mb;
    if (choice->speeds == NULL || instance.speeds[SPEEDS_TYPICAL] > choice->speeds[SPEEDS_TYPICAL])
        choice->speeds = instance.speeds;
}

/* For each of the site's partitions, whether it has each type. What a MIG= line split counts as untyped
 * cards. */
static gboolean *list_partition_types(const GpusimCluster *site)
{
    guint types = names_count(site->gpu_types);
    gboolean *has = g_new0(gboolean, (gsize)site->partition_count * types);
    for (guint i = 0; i < site->partition_count; i++)
        BITSET_FOREACH (node, site->partitions[i].nodes, site->node_count)
            for (guint index = 0; index < site->nodes[node].group_count; index++) {
                const GpuGroup *group = &site->nodes[node].groups[index];
                has[(gsize)i * types + (group->by_name ? 0 : group->type)] = TRUE;
            }
    return has;
}

/* The types that it names, or else those of its partitions. */
static Choice choice_of(const GpusimCluster *cluster, const GpusimTrace *trace, const Request *request,
                        const gboolean *partition_types)
{
    const GpusimCluster *site = cluster_site(cluster);
    Choice choice = {0};
    gboolean takes_any = FALSE;
    for (int i = 0; i < 2 * MAX_GPU_TYPES; i++) {
        GpuCount gpus = i < MAX_GPU_TYPES ? request->gpus[i] : request->held.gpus[i - MAX_GPU_TYPES];
        const char *type = trace_text(trace, gpus.type);
        gboolean is_known = is_mig_type(type) || cluster_find_gpu_type(site, type) != 0;
        takes_any |= i < MAX_GPU_TYPES && gpus.count > 0 && !is_known;
        choice.names_instance |= is_mig_type(type);
        choice.names_card |= *type != '\0' && !is_mig_type(type);
        if (is_known)
            add_type(&choice, cluster, type);
    }
    guint types = names_count(site->gpu_types);
    for (guint i = 0; takes_any && i < site->partition_count; i++)
        if (lists_partition(site, trace_text(trace, request->partitions), i))
            for (Name type = 0; type < types; type++)
                if (partition_types[(gsize)i * types + type])
                    add_type(&choice, cluster, names_text(site->gpu_types, type));
    choice.least_mb = takes_any ? choice.least_mb : 0;
    choice.speeds = choice.has_cards ? NULL : choice.speeds;
    return choice;
}

static gboolean predates_instances(const GpusimTrace *trace, const Choice *choices)
{
    gint64 confined = 0;
    gint64 misfits = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        const Choice *choice = &choices[job->request];
        if (choice->names_instance)
            return FALSE;
        confined += choice->speeds != NULL;
        misfits += choice->speeds != NULL && (choice->names_card || job->gpu_mem_mb > choice->instance_mb);
    }
    return (double)misfits > telling_share * (double)confined;
}

/* By request. The caller frees them. */
static Choice *list_choices(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    g_autofree gboolean *partition_types = list_partition_types(cluster_site(cluster));
    Choice *choices = g_new0(Choice, trace->requests->len + 1);
    for (guint i = 0; i < trace->requests->len; i++)
        choices[i] = choice_of(cluster, trace, g_ptr_array_index(trace->requests, i), partition_types);
    return choices;
}

gboolean any_job_outgrows_instances(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    g_autofree Choice *choices = list_choices(cluster, trace);
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        if (choices[job->request].least_mb > 0 && job->gpu_mem_mb > choices[job->request].least_mb)
            return TRUE;
    }
    return predates_instances(trace, choices);
}

void note_site_gpus(const GpusimCluster *cluster, GpusimTrace *variant)
{
    g_autofree Choice *choices = list_choices(cluster, variant);
    gboolean is_older = predates_instances(variant, choices);
    guint64 possible = G_MAXUINT64;
    for (Name type = 1; is_older && type < names_count(cluster->gpu_types); type++)
        if (is_mig_type(names_text(cluster->gpu_types, type)))
            possible &= ~type_bit(type);
    for (guint i = 0; i < variant->jobs->len; i++) {
        const Choice *choice = &choices[trace_job(variant, i)->request];
        variant->paces[i].site_types = choice->types & possible;
        variant->paces[i].site_speeds = is_older ? NULL : choice->speeds;
    }
}
