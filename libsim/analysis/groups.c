/* Splitting a schedule's runs into groups. */
#include "analysis/summary.h"

#include "base/words.h"

/* Returns the name of a run's group, which it may write to `scratch`. */
typedef const char *(*GroupOf)(const GpusimSchedule *schedule, gsize index, GString *scratch);

static const char *partition_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return schedule_partition_name(schedule, index);
}

static const char *qos_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return trace_text(schedule->trace, trace_job(schedule->trace, index)->qos);
}

static const char *account_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return trace_text(schedule->trace, trace_job(schedule->trace, index)->account);
}

static const char *user_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return trace_text(schedule->trace, trace_job(schedule->trace, index)->user);
}

static const char *gpu_count_of(const GpusimSchedule *schedule, gsize index, GString *scratch)
{
    g_string_printf(scratch, "%d", schedule->runs[index].gpus);
    return scratch->str;
}

static const char *type_placed_on(const GpusimSchedule *schedule, const Run *run)
{
    const char *type = NULL;
    FOREACH_SITE (site, schedule, run)
        for (guint32 gpu = 0; gpu < site->gpus; gpu++) {
            const char *own =
                names_text(schedule->cluster->gpu_types,
                           node_gpu_type(&schedule->cluster->nodes[site->node], site->devices[gpu]));
            if (type != NULL && own != type)
                return "mixed";
            type = own;
        }
    return type != NULL ? type : "";
}

/* The type that it ran on or, where that is unknown, the one that it asked for. */
static const char *gpu_type_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    const Run *run = &schedule->runs[index];
    if (run->gpus == 0)
        return "none";
    const char *type = NULL;
    if (run->sites != 0) {
        type = type_placed_on(schedule, run);
    } else {
        Totals held = request_held(trace_request(schedule->trace, trace_job(schedule->trace, index)));
        type = held.gpus[1].count > 0 ? "mixed" : trace_text(schedule->trace, held.gpus[0].type);
        Name in_cluster = cluster_find_gpu_type(schedule->cluster, type);
        type = in_cluster != 0 ? names_text(schedule->cluster->gpu_types, in_cluster) : type;
    }
    return *type != '\0' ? type : "untyped";
}

typedef struct {
    const char *name, *aliases;
    GroupOf group_of;
} GroupKey;

static const GroupKey keys[] = {
    {"partition", "partitions", partition_of},     {"qos", "qos", qos_of},
    {"account", "accounts", account_of},           {"user", "users", user_of},
    {"gpu-type", "gpu_type|gputype", gpu_type_of}, {"gpu-count", "gpu_count|gpucount|gpus", gpu_count_of},
};

const char *gpusim_group_key(guint index)
{
    return index < G_N_ELEMENTS(keys) ? keys[index].name : NULL;
}

static const GroupKey *find_key(const char *key, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (same_word(keys[i].name, key) || is_one_of(key, keys[i].aliases))
            return &keys[i];
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", keys[i].name);
    }
    set_input_error(error, "cannot group jobs by \"%s\"; choose among %s", key, names->str);
    return NULL;
}

const char *gpusim_find_group_key(const char *word, GError **error)
{
    const GroupKey *key = find_key(word, error);
    return key != NULL ? key->name : NULL;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return compare_naturally(gpusim_summary_get_name(*(GpusimSummary *const *)a),
                             gpusim_summary_get_name(*(GpusimSummary *const *)b));
}

GPtrArray *gpusim_summarize_by(const GpusimSchedule *schedule, const char *key, GError **error)
{
    const GroupKey *found = find_key(key, error);
    if (found == NULL)
        return NULL;
    g_autoptr(Names) names = names_new();
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++) {
        Name group = names_intern(names, found->group_of(schedule, i, scratch));
        while (members->len <= group)
            g_ptr_array_add(members, g_array_new(FALSE, FALSE, sizeof(guint32)));
        g_array_append_val(g_ptr_array_index(members, group), i);
    }

    g_autoptr(GpusimSummary) whole = gpusim_summarize(schedule);
    GPtrArray *summaries = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_summary_free);
    for (Name group = 0; group < members->len; group++) {
        const GArray *runs = g_ptr_array_index(members, group);
        if (runs->len > 0)
            g_ptr_array_add(summaries, summarize_runs(schedule, (const guint32 *)runs->data, runs->len,
                                                      names_text(names, group), whole));
    }
    g_ptr_array_sort(summaries, compare_names);
    return summaries;
}
