#include "analysis/check/hardware.h"

#include "analysis/check/baseline.h"
#include "whatif/gpu-types.h"
#include "whatif/shared-cores.h"

#include <math.h>

/* Of all GPU time, as in a comparison. */
static const double least_moved_percent = 5;

/* The sharing that the recorded run times are taken to hold already. */
static json_t *sharing_json(const GpusimSchedule *schedule)
{
    const GpusimCluster *site = cluster_site(schedule->cluster);
    int shards = 0;
    int mps = 0;
    for (guint i = 0; i < site->node_count; i++) {
        shards = MAX(shards, site->nodes[i].shards);
        mps = MAX(mps, site->nodes[i].mps);
    }
    return json_pack("{si si sI}", "shard", shards, "mps", mps, "OverSubscribe",
                     (json_int_t)count_recorded_core_sharers(schedule->cluster, schedule->original));
}

static int count_in_node(const GpusimCluster *cluster, const Node *node, const char *type)
{
    int gpus = 0;
    for (guint i = 0; i < node->group_count; i++)
        if (strcmp(names_text(cluster->gpu_types, node->groups[i].type), type) == 0)
            gpus += node->groups[i].count;
    return gpus;
}

static int count_in_cluster(const GpusimCluster *cluster, const char *type)
{
    int gpus = 0;
    for (guint i = 0; i < cluster->node_count; i++)
        gpus += count_in_node(cluster, &cluster->nodes[i], type);
    return gpus;
}

static int count_partitions(const GpusimCluster *cluster, const char *type)
{
    int partitions = 0;
    for (guint i = 0; i < cluster->partition_count; i++) {
        gboolean offers = FALSE;
        BITSET_FOREACH (node, cluster->partitions[i].nodes, cluster->node_count)
            offers |= count_in_node(cluster, &cluster->nodes[node], type) > 0;
        partitions += offers;
    }
    return partitions;
}

/* For each type: its GPUs, the partitions of the site's files that have it, and its share of the GPU time. */
static json_t *gpu_types_json(const GpusimSchedule *schedule)
{
    const GpusimCluster *cluster = schedule->cluster;
    g_autofree double *used_s = g_new0(double, names_count(cluster->gpu_types));
    double all_s = 0;
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        const Run *run = schedule_row(schedule, i).run;
        if (!run_started(run) || run->sites == 0)
            continue;
        FOREACH_SITE (site, schedule, run)
            for (guint32 gpu = 0; gpu < site->gpus; gpu++) {
                Name type = node_gpu_group(&cluster->nodes[site->node], site->devices[gpu])->type;
                used_s[type] += (double)(run->end - run->start);
                all_s += (double)(run->end - run->start);
            }
    }
    json_t *types = json_object();
    for (Name type = 0; type < names_count(cluster->gpu_types); type++) {
        const char *name = names_text(cluster->gpu_types, type);
        g_autofree char *key = g_utf8_make_valid(*name != '\0' ? name : "untyped", -1);
        int gpus = count_in_cluster(cluster, name);
        if (gpus > 0)
            json_object_set_new(types, key,
                                json_pack("{si si si}", "gpus", gpus, "partitions",
                                          count_partitions(cluster_site(cluster), name), "percent_of_time",
                                          (int)ceil(100 * used_s[type] / MAX(1, all_s))));
    }
    return types;
}

void record_hardware(json_t *document, const GpusimSchedule *schedule)
{
    json_object_set_new(document, "sharing", sharing_json(schedule));
    json_object_set_new(document, "gpu_types", gpu_types_json(schedule));
}

static void add_failure(Checkup *checkup, const char *setting, const char *change)
{
    g_autofree char *message =
        g_strdup_printf("not checked: %s %s, where their recorded run times need not hold. To judge this, "
                        "give the old configuration to gpusim compare, and the new one as --against.",
                        change, setting);
    checkup_add_plain(checkup, "setting", setting, FALSE, message);
}

/* Of a type that may be absent. */
static double figure_of(const json_t *types, const char *type, const char *key)
{
    return fmax(0, member_number(json_object_get(types, type), key));
}

static gboolean any_type_shrinks(json_t *before, const json_t *now)
{
    for (void *each = json_object_iter(before); each != NULL; each = json_object_iter_next(before, each)) {
        const char *type = json_object_iter_key(each);
        if (figure_of(now, type, "gpus") < figure_of(before, type, "gpus"))
            return TRUE;
    }
    return FALSE;
}

/* More GPUs of a type that jobs could already use are no cause for doubt. On a type that is new in the files,
 * any job is one, since the replay has not asked whether the job fits into its memory. */
static void check_gpu_types(Checkup *checkup, json_t *before, const GpusimSchedule *schedule)
{
    json_auto_t *now = gpu_types_json(schedule);
    gboolean replaces = any_type_shrinks(before, now) && schedule->cluster->other_type_speed == 0;
    for (void *each = json_object_iter(now); each != NULL; each = json_object_iter_next(now, each)) {
        const char *type = json_object_iter_key(each);
        double gained = figure_of(now, type, "percent_of_time") - figure_of(before, type, "percent_of_time");
        double partitions = figure_of(now, type, "partitions");
        gboolean is_new = figure_of(before, type, "gpus") == 0 && partitions > 0;
        gboolean is_opened = partitions > figure_of(before, type, "partitions");
        /* A type that only --set adds may have a stated speed. */
        gboolean takes_over =
            replaces && (partitions > 0 || 100 * share_on_other_types(schedule) >= least_moved_percent);
        if ((is_new && gained > 0) || ((is_opened || takes_over) && gained >= least_moved_percent))
            add_failure(checkup, type, "Jobs move to GPUs of the type");
    }
}

void check_changed_hardware(Checkup *checkup, const json_t *document, const GpusimSchedule *schedule)
{
    json_auto_t *now = sharing_json(schedule);
    for (void *each = json_object_iter(now); each != NULL; each = json_object_iter_next(now, each)) {
        const char *setting = json_object_iter_key(each);
        if (member_number(now, setting) > member_number(json_object_get(document, "sharing"), setting))
            add_failure(checkup, setting, "Jobs may share more under");
    }
    json_t *types = json_object_get(document, "gpu_types");
    if (types != NULL)
        check_gpu_types(checkup, types, schedule);
}
