/* A cluster from node lists: each node has the most that it was ever seen to give. */
#include "config/infer.h"

#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/words.h"

typedef struct {
    const GpusimTrace *trace;
    Names *nodes;
    GPtrArray *stays;       /* for each node, an array of Stay */
    GHashTable *partitions; /* Name -> the set of its nodes' Names */
} Survey;

/* A job's time on one of its nodes. */
typedef struct {
    const Job *job;
    gint32 nodes;
} Stay;

static gboolean survey_job(Survey *survey, const Job *job, GError **error)
{
    g_autoptr(GPtrArray) hosts = hostlist_expand(trace_text(survey->trace, job->node_list), error);
    if (hosts == NULL) {
        g_prefix_error(error, "cannot infer a cluster, so give --cluster: job %s: ", job->id);
        return FALSE;
    }
    gpointer partition = GUINT_TO_POINTER(trace_request(survey->trace, job)->partitions);
    if (!g_hash_table_contains(survey->partitions, partition))
        g_hash_table_insert(survey->partitions, partition, g_hash_table_new(NULL, NULL));

    Stay stay = {job, (gint32)hosts->len};
    for (guint i = 0; i < hosts->len; i++) {
        Name node = names_intern(survey->nodes, g_ptr_array_index(hosts, i));
        while (survey->stays->len <= node)
            g_ptr_array_add(survey->stays, g_array_new(FALSE, FALSE, sizeof(Stay)));
        g_array_append_val(g_ptr_array_index(survey->stays, node), stay);
        g_hash_table_add(g_hash_table_lookup(survey->partitions, partition), GUINT_TO_POINTER(node));
    }
    return TRUE;
}

typedef enum {
    OF_CPUS,
    OF_MEMORY,
    OF_GPUS
} Measure;

/* The trace gives totals, so a job's share of a node is taken to be even. */
static gint64 node_peak(const Survey *survey, const GArray *stays, Measure measure, Name type)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    gint64 largest = 0;
    for (guint i = 0; i < stays->len; i++) {
        const Stay *stay = &g_array_index(stays, Stay, i);
        Totals held = request_held(trace_request(survey->trace, stay->job));
        gint64 amount = measure == OF_CPUS     ? held.cpus
                        : measure == OF_MEMORY ? held.mem_mb
                                               : count_gpus(held.gpus);
        if (type != 0 && stay->nodes > 1 && held.gpus[1].count > 0)
            continue; /* which of its types lay here is unknown */
        for (int g = 0; g < MAX_GPU_TYPES && type != 0; g++)
            amount -= held.gpus[g].type != type ? held.gpus[g].count : 0;
        add_recorded_use(changes, stay->job, amount / stay->nodes);
        largest = MAX(largest, divide_up(amount, stay->nodes));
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
    g_string_append_printf(
        conf, "NodeName=%s CPUs=%" G_GINT64_FORMAT " RealMemory=%" G_GINT64_FORMAT " Gres=",
        names_text(survey->nodes, node), MAX(1, cpus), node_peak(survey, stays, OF_MEMORY, 0));

    /* GPUs beyond those seen with a type are taken to be of the node's first type. */
    g_autoptr(GArray) types = types_seen(survey, stays);
    gint64 untyped = node_peak(survey, stays, OF_GPUS, 0);
    const char *first_type = NULL;
    for (guint i = 0; i < types->len; i++) {
        const char *type = trace_text(survey->trace, g_array_index(types, Name, i));
        gint64 count = node_peak(survey, stays, OF_GPUS, g_array_index(types, Name, i));
        g_string_append_printf(conf, "gpu:%s:%" G_GINT64_FORMAT ",", type, count);
        first_type = first_type == NULL && count > 0 ? type : first_type;
        untyped -= count;
    }
    g_string_append_printf(conf, "gpu:%s%s%" G_GINT64_FORMAT "\n", first_type != NULL ? first_type : "",
                           first_type != NULL ? ":" : "", MAX(untyped, 0));
}

static void write_partitions(const Survey *survey, GString *conf)
{
    for (Name name = 1; name < names_count(survey->trace->names); name++) {
        GHashTable *members = g_hash_table_lookup(survey->partitions, GUINT_TO_POINTER(name));
        const char *text = trace_text(survey->trace, name);
        if (members == NULL || strchr(text, ',') != NULL)
            continue;
        g_string_append_printf(conf, "PartitionName=\"%s\" Nodes=", text);
        for (Name node = 1; node < names_count(survey->nodes); node++)
            if (g_hash_table_contains(members, GUINT_TO_POINTER(node)))
                g_string_append_printf(conf, "%s,", names_text(survey->nodes, node));
        g_string_append_c(conf, '\n');
    }
}

gboolean infer_from_node_lists(const GpusimTrace *trace, GString *conf, GError **error)
{
    g_autoptr(Names) nodes = names_new();
    g_autoptr(GPtrArray) stays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) partitions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    Survey survey = {trace, nodes, stays, partitions};

    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        if (job->start != GPUSIM_NO_TIME && job->node_list != 0 && !survey_job(&survey, job, error))
            return FALSE;
    }
    for (Name node = 1; node < names_count(nodes); node++)
        write_node(&survey, node, conf);
    write_partitions(&survey, conf);
    return TRUE;
}
