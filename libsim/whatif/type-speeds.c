#include "whatif/type-speeds.h"

#include "base/gpu-speeds.h"
#include "base/words.h"
#include "whatif/cards.h"
#include "whatif/change.h"
#include "whatif/line.h"
#include "whatif/subject.h"

/* Some jobs, of which the first is named in a warning. */
typedef struct {
    gint64 count;
    const char *first_id;
} JobCount;

typedef struct {
    const GpusimCluster *cluster;
    GpusimTrace *trace;
    guint type_count;
    GHashTable *by_text; /* a job's `gpu_speeds` -> its `type_speeds` */
    guint64 *by_request; /* the types that it could get; 0 until they are known */

    JobCount with_speeds, without_speeds, all_faster;
    JobCount *lacking; /* by type: the jobs that have speeds, but none for it */
} Survey;

static void count_job(JobCount *jobs, const Subject *subject)
{
    if (jobs->count++ == 0)
        jobs->first_id = subject->job.id;
}

/* An instance has the speed of its card, of which the MIG line then leaves it a share. */
static gboolean is_of_type(const char *own, const char *type)
{
    return same_word(own, type) ||
           (is_mig_type(own) && starts_with_word(own, type) && own[strlen(type)] == '_');
}

/* The speeds that are being read are the trace's last. */
static void state_speed(const char *type, double speed, gpointer data)
{
    const Survey *survey = data;
    double *speeds = survey->trace->type_speeds->pdata[survey->trace->type_speeds->len - 1];
    for (Name own = 1; own < survey->type_count; own++)
        if (is_of_type(names_text(survey->cluster->gpu_types, own), type))
            speeds[own] = speed;
}

static const double *find_speeds(Survey *survey, Name text)
{
    double *speeds = g_hash_table_lookup(survey->by_text, GUINT_TO_POINTER(text));
    if (speeds != NULL)
        return speeds;
    speeds = g_new(double, survey->type_count);
    for (Name type = 0; type < survey->type_count; type++)
        speeds[type] = -1;
    g_ptr_array_add(survey->trace->type_speeds, speeds);
    g_hash_table_insert(survey->by_text, GUINT_TO_POINTER(text), speeds);
    parse_gpu_speeds(trace_text(survey->trace, text), state_speed, survey);
    return speeds;
}

/* A job that asks for whole nodes, or for several types, may get any type that its nodes have. */
static guint64 find_possible_types(const Survey *survey, const Subject *subject)
{
    const GpusimCluster *cluster = survey->cluster;
    const Request *request = &subject->request;
    guint64 *types = &survey->by_request[subject->job.request];
    if (*types != 0)
        return *types;
    Name asked = request->gpus[0].count > 0 ? request->gpus[0].type : request->shards.type;
    Name named = cluster_find_gpu_type(cluster, trace_text(subject->trace, asked));
    gboolean gets_any = (request->flags & REQUEST_EXCLUSIVE) || request->gpus[1].count > 0;
    g_autofree Bitset *nodes = subject_nodes(subject);
    BITSET_FOREACH (index, nodes, cluster->node_count) {
        const Node *node = &cluster->nodes[index];
        for (const GpuGroup *group = node->groups; group < node->groups + node->group_count; group++)
            if (group_suits(group, named) || (gets_any && node_count_gpus(node, named) > 0))
                *types |= type_bit(group->type);
    }
    return *types;
}

/* Slurm does not move a limit for the GPU that a job gets, so its owner must allow for the slowest. */
static void give_speeds(Survey *survey, const Subject *subject)
{
    Pace *pace = &survey->trace->paces[subject->index];
    guint64 possible = find_possible_types(survey, subject);
    double slowest = G_MAXDOUBLE;
    guint stated = 0;
    pace->type_speeds = find_speeds(survey, subject->job.gpu_speeds);
    for (Name type = 0; type < survey->type_count; type++) {
        double speed = pace->type_speeds[type];
        if (!(possible & type_bit(type)) || speed == 0)
            continue;
        if (speed < 0)
            count_job(&survey->lacking[type], subject);
        stated += speed > 0;
        slowest = MIN(slowest, speed > 0 ? speed : 1);
    }
    if (slowest < 1 && !pace->keeps_limit)
        pace->stretch = MIN(pace->stretch / slowest, 1e6);
    if (slowest > 1 && stated > 1)
        count_job(&survey->all_faster, subject);
    count_job(&survey->with_speeds, subject);
}

static void report(const Survey *survey, GpusimSchedule *schedule)
{
    gint64 given = survey->with_speeds.count;
    if (given == 0) {
        warn_as(
            schedule->warnings, GPUSIM_KIND_NO_EFFECT,
            "The speeds by GPU type are for no job that uses GPUs. Compare their names or classes with the "
            "trace's columns name and job_class.");
        return;
    }
    warn_as(schedule->notes, GPUSIM_KIND_DETAIL, "%" G_GINT64_FORMAT " job%s a speed by GPU type.", given,
            given == 1 ? " has" : "s have");
    if (survey->without_speeds.count > 0)
        warn_as(schedule->warnings, GPUSIM_KIND_GUESS,
                "%" G_GINT64_FORMAT " of the jobs that use GPUs, such as job %s, have no speed by GPU type, "
                "so all types count alike for them.",
                survey->without_speeds.count, survey->without_speeds.first_id);
    for (Name type = 0; type < survey->type_count; type++)
        if (survey->lacking[type].count > 0)
            warn_as(schedule->warnings, GPUSIM_KIND_GUESS,
                    "%" G_GINT64_FORMAT " of the jobs with speeds by GPU type, such as job %s, have none for "
                    "GPUs %s%s, so 1 stands in.",
                    survey->lacking[type].count, survey->lacking[type].first_id,
                    type != 0 ? "of type " : "without a type", names_text(survey->cluster->gpu_types, type));
    if (survey->all_faster.count > 0)
        warn_as(schedule->warnings, GPUSIM_KIND_GUESS,
                "%" G_GINT64_FORMAT
                " of the jobs, such as job %s, run faster than in the trace on every type of GPU. If "
                "their speeds are throughputs, name the trace's type in a column recorded_on of the table.",
                survey->all_faster.count, survey->all_faster.first_id);
}

static gboolean states_speeds(const GpusimSchedule *schedule)
{
    const GPtrArray *lines = schedule->cluster->what_ifs;
    for (guint i = 0; lines != NULL && i < lines->len; i++)
        if (changes_state_speeds(((const WhatIf *)lines->pdata[i])->changes))
            return TRUE;
    for (guint i = 0; i < schedule->variant->jobs->len; i++)
        if (trace_job(schedule->variant, i)->gpu_speeds != 0)
            return TRUE;
    return FALSE;
}

void apply_type_speeds(GpusimSchedule *schedule)
{
    GpusimTrace *trace = schedule->variant;
    if (!states_speeds(schedule))
        return;
    guint type_count = names_count(schedule->cluster->gpu_types);
    g_autoptr(GHashTable) by_text = g_hash_table_new(NULL, NULL);
    g_autofree guint64 *by_request = g_new0(guint64, trace->requests->len);
    g_autofree JobCount *lacking = g_new0(JobCount, type_count);
    Survey survey = {schedule->cluster, trace, type_count, by_text, by_request, .lacking = lacking};
    trace->type_speeds = g_ptr_array_new_with_free_func(g_free);
    for (guint32 i = 0; i < trace->jobs->len; i++) {
        Subject subject = subject_of(schedule->cluster, trace, i);
        if (subject.request.gpus[0].count == 0 && subject.request.shards.count == 0)
            continue;
        if (subject.job.gpu_speeds != 0)
            give_speeds(&survey, &subject);
        else
            count_job(&survey.without_speeds, &subject);
    }
    report(&survey, schedule);
}
