#include "analysis/groups.h"

#include "analysis/summary.h"
#include "base/duration.h"
#include "base/words.h"

/* Returns the name of a run's group, which it may write to `scratch`. */
typedef const char *(*GroupOf)(const GpusimSchedule *schedule, gsize index, GString *scratch);

static const char *partition_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return trace_show_text(schedule->trace, ALIAS_PARTITION, schedule_partition_name(schedule, index));
}

static const char *qos_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return trace_show(schedule->trace, ALIAS_QOS, trace_job(schedule->trace, index)->qos);
}

static const char *account_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return trace_show(schedule->trace, ALIAS_ACCOUNT, trace_job(schedule->trace, index)->account);
}

static const char *user_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return trace_show(schedule->trace, ALIAS_USER, trace_job(schedule->trace, index)->user);
}

static const char *gpu_count_of(const GpusimSchedule *schedule, gsize index, GString *scratch)
{
    g_string_printf(scratch, "%d", schedule->runs[index].gpus);
    return scratch->str;
}

/* "1 GPU", "2 GPUs", "3-4 GPUs", "5-8 GPUs" and so on; by CPUs for a job without GPUs. */
static const char *size_of(const GpusimSchedule *schedule, gsize index, GString *scratch)
{
    const Run *run = &schedule->runs[index];
    guint count = (guint)MAX(1, run->gpus > 0 ? run->gpus : run->cpus);
    guint most = count > 2 ? 1U << g_bit_storage(count - 1) : count;
    const char *unit = run->gpus > 0 ? "GPU" : "CPU";
    if (count > 2)
        g_string_printf(scratch, "%u-%u %ss", most / 2 + 1, most, unit);
    else
        g_string_printf(scratch, "%u %s%s", count, unit, plural(count));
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

const char *run_gpu_type(const GpusimSchedule *schedule, gsize index)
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

static const char *gpu_type_of(const GpusimSchedule *schedule, gsize index, G_GNUC_UNUSED GString *scratch)
{
    return run_gpu_type(schedule, index);
}

/* The Monday of the week of its submission, in UTC; or the week's number, on a clock without dates. */
static const char *week_of(const GpusimSchedule *schedule, gsize index, GString *scratch)
{
    enum {
        JULIAN_DAY_OF_EPOCH = 719163
    }; /* GLib's day 1 is a Monday */
    gint64 day = trace_job(schedule->trace, index)->submit / DAY_S;
    if (!schedule->trace->has_dates) {
        g_string_printf(scratch, "%" G_GINT64_FORMAT, day / 7 + 1);
        return scratch->str;
    }
    GDate monday = {0};
    g_date_set_julian(&monday, (guint32)(MAX(0, day + JULIAN_DAY_OF_EPOCH - 1) / 7 * 7 + 1));
    g_string_printf(scratch, "%04d-%02d-%02d", g_date_get_year(&monday), g_date_get_month(&monday),
                    g_date_get_day(&monday));
    return scratch->str;
}

typedef struct {
    const char *name, *aliases;
    GroupOf group_of;
} GroupKey;

static const GroupKey keys[] = {
    {"partition", "partitions", partition_of},
    {"qos", "qos", qos_of},
    {"account", "accounts", account_of},
    {"user", "users", user_of},
    {"gpu-type", "gpu_type|gputype", gpu_type_of},
    {"gpu-count", "gpu_count|gpucount|gpus", gpu_count_of},
    {"size", "sizes|job-size|job_size|jobsize", size_of},
    {"week", "weeks", week_of},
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
    return compare_naturally(((const Group *)a)->name, ((const Group *)b)->name);
}

static void group_clear(gpointer data)
{
    Group *group = data;
    g_free(group->name);
    g_array_unref(group->runs);
}

GArray *group_runs(const GpusimSchedule *schedule, const char *key, GError **error)
{
    const GroupKey *found = find_key(key, error);
    if (found == NULL)
        return NULL;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) scratch = g_string_new(NULL);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++) {
        const char *name = found->group_of(schedule, i, scratch);
        GArray *runs = g_hash_table_lookup(by_name, name);
        if (runs == NULL) {
            Group group = {g_strdup(name), runs = g_array_new(FALSE, FALSE, sizeof(guint32))};
            g_hash_table_insert(by_name, group.name, runs);
            g_array_append_val(groups, group);
        }
        g_array_append_val(runs, i);
    }
    g_array_sort(groups, compare_names);
    return groups;
}

GPtrArray *gpusim_summarize_by(const GpusimSchedule *schedule, const char *key, GError **error)
{
    g_autoptr(GArray) groups = group_runs(schedule, key, error);
    if (groups == NULL)
        return NULL;
    g_autoptr(GpusimSummary) whole = gpusim_summarize(schedule);
    GPtrArray *summaries = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_summary_free);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        g_ptr_array_add(summaries, summarize_runs(schedule, (const guint32 *)group->runs->data,
                                                  group->runs->len, group->name, whole));
    }
    return summaries;
}
