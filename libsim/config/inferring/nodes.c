/* A cluster from node lists: each node has the most that it was ever seen to give. */
#include "config/inferring/infer.h"

#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/words.h"
#include "model/cluster.h"

typedef struct {
    const GpusimTrace *trace;
    Names *nodes, *partition_names;
    GPtrArray *stays;   /* for each node, an array of Stay */
    GPtrArray *members; /* for each partition, the set of its nodes' Names */
    gboolean has_odd_partition;
} Survey;

/* A job's time on one of its nodes. */
typedef struct {
    const Job *job;
    gint32 nodes;
} Stay;

/* A plain trace may have names that slurm.conf cannot. Then one partition takes all jobs. */
static gboolean can_name_partition(const char *name)
{
    return !same_word(name, "DEFAULT") && strpbrk(name, "\";\n") == NULL;
}

static GHashTable *members_of(Survey *survey, const char *partition)
{
    Name name = names_intern(survey->partition_names, partition);
    while (survey->members->len <= name)
        g_ptr_array_add(survey->members, g_hash_table_new(NULL, NULL));
    survey->has_odd_partition |= !can_name_partition(partition);
    return g_ptr_array_index(survey->members, name);
}

/* Of the partitions that a job lists, the first that has its nodes, or else the first of all. */
static GHashTable *choose_partition(Survey *survey, const char *list, const GPtrArray *hosts)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name != NULL; name++) {
        GHashTable *members = members_of(survey, g_strstrip(*name));
        guint found = 0;
        for (guint i = 0; i < hosts->len; i++)
            found += (guint)g_hash_table_contains(
                members, GUINT_TO_POINTER(names_find(survey->nodes, hosts->pdata[i])));
        if (found == hosts->len)
            return members;
    }
    return members_of(survey, names[0]);
}

static const char *partitions_of(const GpusimTrace *trace, const Job *job)
{
    return trace_text(trace, trace_request(trace, job)->partitions);
}

static gboolean survey_job(Survey *survey, const Job *job, GError **error)
{
    g_autoptr(GPtrArray) hosts = hostlist_expand(trace_text(survey->trace, job->node_list), error);
    if (hosts == NULL) {
        g_prefix_error(error, "cannot infer a cluster, so give --cluster: job %s: ", job->id);
        return FALSE;
    }
    const char *list = partitions_of(survey->trace, job);
    GHashTable *members =
        strchr(list, ',') != NULL ? choose_partition(survey, list, hosts) : members_of(survey, list);

    Stay stay = {job, (gint32)hosts->len};
    for (guint i = 0; i < hosts->len; i++) {
        Name node = names_intern(survey->nodes, g_ptr_array_index(hosts, i));
        while (survey->stays->len <= node)
            g_ptr_array_add(survey->stays, g_array_new(FALSE, FALSE, sizeof(Stay)));
        g_array_append_val(g_ptr_array_index(survey->stays, node), stay);
        g_hash_table_add(members, GUINT_TO_POINTER(node));
    }
    return survey->stays->len <= MAX_NODES + 1 ||
           fail(error,
                "cannot infer a cluster, so give --cluster: up to job %s, the jobs name more than %d nodes",
                job->id, MAX_NODES);
}

typedef enum {
    OF_CPUS,
    OF_MEMORY,
    OF_GPUS
} Measure;

static gint64 amount_of(const Totals *totals, Measure measure, Name type)
{
    if (measure != OF_GPUS)
        return measure == OF_CPUS ? totals->cpus : totals->mem_mb;
    gint64 count = 0;
    for (int g = 0; g < MAX_GPU_TYPES; g++)
        count += type == 0 || totals->gpus[g].type == type ? totals->gpus[g].count : 0;
    return count;
}

/* The share of a job's fullest node. What goes by the task cannot be split finer than the tasks. */
static gint64 largest_share(const Request *request, gint64 amount, Measure measure, gint32 nodes)
{
    gboolean by_task = measure == OF_CPUS || (measure == OF_MEMORY ? request->mem_scope == MEMORY_PER_CPU
                                                                   : request->gpu_scope == GPUS_PER_TASK);
    if (by_task && request->tasks > nodes && amount % request->tasks == 0)
        return amount / request->tasks * divide_up(request->tasks, nodes);
    return divide_up(amount, nodes);
}

/* The trace gives totals, so a job's share of a node is taken to be even. */
static gint64 node_peak(const Survey *survey, const GArray *stays, Measure measure, Name type)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    gint64 largest = 0;
    for (guint i = 0; i < stays->len; i++) {
        const Stay *stay = &g_array_index(stays, Stay, i);
        const Request *request = trace_request(survey->trace, stay->job);
        Totals held = request_held(request);
        Totals asked = request_totals(request);
        if (type != 0 && stay->nodes > 1 && held.gpus[1].count > 0)
            continue; /* which of its types lay here is unknown */
        gint64 amount = amount_of(&held, measure, type);
        add_recorded_use(changes, stay->job, amount / stay->nodes);
        amount = MAX(amount, amount_of(&asked, measure, type));
        largest = MAX(largest, largest_share(request, amount, measure, stay->nodes));
    }
    gint64 peak = peak_use(changes);
    return MAX(largest, peak);
}

/* The GPU types that a node was seen to give, in order of appearance. */
static GArray *types_seen(const Survey *survey, const GArray *stays)
{
    GArray *types = g_array_new(FALSE, FALSE, sizeof(Name));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stays->len; i++) {
        Totals held = request_held(trace_request(survey->trace, g_array_index(stays, Stay, i).job));
        for (int g = 0; g < MAX_GPU_TYPES; g++)
            if (held.gpus[g].type != 0 && g_hash_table_add(seen, GUINT_TO_POINTER(held.gpus[g].type)))
                g_array_append_val(types, held.gpus[g].type);
    }
    return types;
}

static void write_node(const Survey *survey, Name node, GString *conf)
{
    const GArray *stays = g_ptr_array_index(survey->stays, node);
    gint64 cpus = node_peak(survey, stays, OF_CPUS, 0);
    g_string_append_printf(conf,
                           "NodeName=%s CPUs=%" G_GINT64_FORMAT " RealMemory=%" G_GINT64_FORMAT " Gres=\"",
                           names_text(survey->nodes, node), MAX(1, cpus),
                           MIN(node_peak(survey, stays, OF_MEMORY, 0), MAX_NODE_MEM_MB));

    /* GPUs beyond those seen with a type are taken to be of the node's first type. */
    g_autoptr(GArray) types = types_seen(survey, stays);
    gint64 untyped = node_peak(survey, stays, OF_GPUS, 0);
    const char *first_type = NULL;
    for (guint i = 0; i < types->len; i++) {
        const char *type = trace_text(survey->trace, g_array_index(types, Name, i));
        gint64 count = node_peak(survey, stays, OF_GPUS, g_array_index(types, Name, i));
        append_gpus(conf, type, count);
        g_string_append_c(conf, ',');
        first_type = first_type == NULL && count > 0 ? type : first_type;
        untyped -= count;
    }
    append_gpus(conf, first_type != NULL ? first_type : "", MAX(untyped, 0));
    g_string_append(conf, "\"\n");
}

static void write_partition(const Survey *survey, Name name, GString *conf)
{
    GHashTable *members = g_ptr_array_index(survey->members, name);
    if (g_hash_table_size(members) == 0)
        return;
    g_string_append_printf(conf, "PartitionName=\"%s\" Default=%s Nodes=",
                           name != 0 ? names_text(survey->partition_names, name) : "(none)",
                           name != 0 ? "NO" : "YES");
    for (Name node = 1; node < names_count(survey->nodes); node++)
        if (g_hash_table_contains(members, GUINT_TO_POINTER(node)))
            g_string_append_printf(conf, "%s,", names_text(survey->nodes, node));
    g_string_append_c(conf, '\n');
}

/* Jobs that list several partitions come last, when it is known which nodes each has. */
static gboolean survey_jobs(Survey *survey, GError **error)
{
    for (int lists = 0; lists <= 1; lists++)
        for (guint i = 0; i < survey->trace->jobs->len; i++) {
            const Job *job = trace_job(survey->trace, i);
            if (job->start != GPUSIM_NO_TIME && job->node_list != 0 &&
                (strchr(partitions_of(survey->trace, job), ',') != NULL) == lists &&
                !survey_job(survey, job, error))
                return FALSE;
        }
    return TRUE;
}

gboolean infer_from_node_lists(const GpusimTrace *trace, GString *conf, GError **error)
{
    g_autoptr(Names) nodes = names_new();
    g_autoptr(Names) partition_names = names_new();
    g_autoptr(GPtrArray) stays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    Survey survey = {trace, nodes, partition_names, stays, members, FALSE};
    if (!survey_jobs(&survey, error))
        return FALSE;

    for (Name node = 1; node < names_count(nodes); node++)
        write_node(&survey, node, conf);
    for (Name name = 0; name < members->len && members->len > 1 && !survey.has_odd_partition; name++)
        write_partition(&survey, name, conf);
    return TRUE;
}
