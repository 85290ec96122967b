#include "whatif/gpu-types.h"

#include "model/record.h"

typedef struct {
    const GpusimCluster *cluster, *site;
    const GpusimTrace *trace;
    Record *record;      /* on the site */
    guint64 *of_node;    /* by the site's node: its types, as `cluster` numbers them */
    guint64 *of_request; /* 0 until it is known */
} Survey;

/* No group has this type, so a job whose own type is gone is on another wherever it runs. */
#define GONE_TYPE (G_GUINT64_CONSTANT(1) << 63)

static guint64 bit_of(const GpusimCluster *cluster, const char *type)
{
    Name own = cluster_find_gpu_type(cluster, type);
    return own != 0 || *type == '\0' ? type_bit(own) : GONE_TYPE;
}

static Survey survey_new(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    const GpusimCluster *site = cluster_site(cluster);
    Survey survey = {cluster,
                     site,
                     trace,
                     record_new(site, trace),
                     g_new0(guint64, site->node_count),
                     g_new0(guint64, trace->requests->len)};
    for (guint i = 0; i < site->node_count; i++)
        for (guint group = 0; group < site->nodes[i].group_count; group++)
            survey.of_node[i] |=
                bit_of(cluster, names_text(site->gpu_types, site->nodes[i].groups[group].type));
    return survey;
}

static void survey_clear(Survey *survey)
{
    record_free(survey->record);
    g_free(survey->of_node);
    g_free(survey->of_request);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* The types that a job held or asked for, else those of its recorded nodes, else any that it could have had.
 */
static guint64 own_types_of(Survey *survey, const Job *job)
{
    Totals held = request_held(trace_request(survey->trace, job));
    guint64 types = 0;
    for (int i = 0; i < MAX_GPU_TYPES; i++)
        if (held.gpus[i].type != 0 &&
            cluster_find_gpu_type(survey->site, trace_text(survey->trace, held.gpus[i].type)) != 0)
            types |= bit_of(survey->cluster, trace_text(survey->trace, held.gpus[i].type));
    if (types != 0 || held.gpus[0].count == 0)
        return types;
    const GArray *nodes = record_nodes(survey->record, job->node_list);
    for (guint i = 0; i < nodes->len; i++)
        types |= survey->of_node[g_array_index(nodes, guint, i)];
    if (types != 0)
        return types;
    guint64 *usable = &survey->of_request[job->request];
    if (*usable == 0)
        BITSET_FOREACH (node, record_usable_nodes(survey->record, job), survey->site->node_count)
            *usable |= survey->of_node[node];
    return *usable;
}

void note_own_gpu_types(GpusimSchedule *schedule)
{
    g_auto(Survey) survey = survey_new(schedule->cluster, schedule->variant);
    for (guint i = 0; i < schedule->variant->jobs->len; i++)
        schedule->variant->paces[i].own_types = own_types_of(&survey, trace_job(schedule->variant, i));
}

double share_on_other_types(const GpusimSchedule *schedule)
{
    g_auto(Survey) survey = survey_new(schedule->cluster, schedule->original);
    double all_s = 0;
    double moved_s = 0;
    for (gsize row = 0; row < gpusim_schedule_count_runs(schedule); row++) {
        const Run *run = schedule_row(schedule, row).run;
        guint32 i = schedule_row(schedule, row).job;
        if (!run_started(run) || run->sites == 0 || run->gpus == 0)
            continue;
        Pace pace = schedule->variant != NULL ? schedule->variant->paces[i] : (Pace){0};
        pace.own_types = own_types_of(&survey, trace_job(schedule->original, i));
        FOREACH_SITE (site, schedule, run)
            for (guint32 gpu = 0; gpu < site->gpus; gpu++) {
                all_s += (double)(run->end - run->start);
                if (is_other_type(&pace,
                                  node_gpu_group(&schedule->cluster->nodes[site->node], site->devices[gpu])))
                    moved_s += (double)(run->end - run->start);
            }
    }
    return all_s > 0 ? moved_s / all_s : 0;
}
