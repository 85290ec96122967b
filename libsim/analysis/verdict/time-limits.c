#include "analysis/verdict/time-limits.h"

#include "base/duration.h"
#include "base/words.h"

#include <math.h>

/* Associations by "user account". An account's own has no user, and a user's default has no account. */
static GHashTable *index_associations(const Accounting *accounting)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < accounting->associations->len; i++) {
        Association *each = &g_array_index(accounting->associations, Association, i);
        g_hash_table_insert(index, g_strconcat(each->user, " ", each->account, NULL), each);
        g_autofree char *alone = g_strconcat(each->user, " ", NULL);
        if (*each->user != '\0' && (each->is_default || !g_hash_table_contains(index, alone)))
            g_hash_table_insert(index, g_steal_pointer(&alone), each);
    }
    return index;
}

static const Association *find_association(GHashTable *index, const GpusimTrace *trace, const Job *job)
{
    g_autofree char *account = g_ascii_strdown(trace_text(trace, job->account), -1);
    g_autofree char *key = g_strconcat(trace_text(trace, job->user), " ", account, NULL);
    const Association *own = g_hash_table_lookup(index, key);
    return own != NULL ? own : g_hash_table_lookup(index, strrchr(key, ' '));
}

/* The longest time that these limits allow the job, or NAN if they say nothing of it. */
static double allowed_by(const GArray *limits, const Run *run)
{
    double minutes = NAN;
    for (guint i = 0; i < limits->len; i++) {
        const Limit *limit = &g_array_index(limits, Limit, i);
        const double amounts[] = {0, run->cpus, run->nodes, run->gpus, (double)run->mem_mb};
        double amount = amounts[1 + word_index("cpu|node|gres/gpu|mem", '|', limit->tres)];
        if (limit->kind == LIMIT_JOB_WALL)
            minutes = fmin(minutes, limit->value);
        else if (limit->kind == LIMIT_JOB_TRES_MINUTES && amount > 0)
            minutes = fmin(minutes, limit->value / amount);
    }
    return minutes * MINUTE_S;
}

static const Qos *qos_at(const Accounting *accounting, int index)
{
    return index >= 0 ? &g_array_index(accounting->qos, Qos, index) : NULL;
}

/* As in Slurm, the first to set a limit holds: the partition's QOS, the job's, then its associations. */
static double allowed_by_accounting(const Accounting *accounting, const Qos *of_partition, const Qos *own,
                                    const Association *association, const Run *run)
{
    gboolean own_goes_first = own != NULL && (own->flags & QOS_OVER_PART_QOS);
    const Qos *both[] = {own_goes_first ? own : of_partition, own_goes_first ? of_partition : own};
    double allowed_s = NAN;
    for (gsize i = 0; i < G_N_ELEMENTS(both) && isnan(allowed_s); i++)
        allowed_s = both[i] != NULL ? allowed_by(both[i]->limits, run) : NAN;
    while (association != NULL && isnan(allowed_s)) {
        allowed_s = allowed_by(association->limits, run);
        association = association->parent >= 0
                          ? &g_array_index(accounting->associations, Association, association->parent)
                          : NULL;
    }
    return allowed_s;
}

/* The longest limit that the job could ask for. */
static double find_ceiling_s(const GpusimSchedule *schedule, GHashTable *associations, guint index)
{
    const GpusimCluster *cluster = schedule->cluster;
    const Accounting *accounting = &cluster->accounting;
    const Job *job = trace_job(schedule->trace, index);
    int named = cluster_find_partition(cluster, schedule_partition_name(schedule, index));
    const Partition *partition = &cluster->partitions[named >= 0 ? (guint)named : cluster->default_partition];
    const Association *association = find_association(associations, schedule->trace, job);
    const char *qos_name = job->qos != 0 ? trace_text(schedule->trace, job->qos)
                           : association != NULL && *association->default_qos != '\0'
                               ? association->default_qos
                               : "normal";
    const Qos *qos = qos_at(accounting, accounting_find_qos(accounting, qos_name));

    gboolean passes_partition = qos != NULL && (qos->flags & QOS_PARTITION_TIME_LIMIT);
    double ceiling_s = (double)(passes_partition ? GPUSIM_UNLIMITED : partition->max_limit_s);
    if (!accounting->enforces_limits)
        return ceiling_s;
    return fmin(ceiling_s, allowed_by_accounting(accounting, qos_at(accounting, partition->own_qos), qos,
                                                 association, &schedule->runs[index]));
}

/* Before it is stretched for a job that a what-if slows. */
static double own_limit_s(const GpusimSchedule *schedule, guint index)
{
    const Job *job = trace_job(schedule->trace, index);
    const Pace *pace = trace_pace(schedule->trace, job);
    return job->limit_s >= 0 ? (double)job->limit_s
                             : (double)schedule->runs[index].limit_s / (pace != NULL ? pace->stretch : 1);
}

/* `places` holds one more than the index of each group so far. */
static Reprieves *group_of(GArray *groups, GHashTable *places, const GpusimTrace *trace, const Job *job)
{
    g_autofree char *key =
        g_strdup_printf("%u %u %u", trace_request(trace, job)->partitions, job->qos, job->account);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
    if (place == 0) {
        place = g_array_set_size(groups, groups->len + 1)->len;
        g_hash_table_insert(places, g_steal_pointer(&key), GUINT_TO_POINTER(place));
    }
    return &g_array_index(groups, Reprieves, place - 1);
}

GArray *count_reprieves(const GpusimSchedule *schedule)
{
    const GpusimTrace *recorded = schedule->original;
    g_autoptr(GHashTable) associations = index_associations(&schedule->cluster->accounting);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *groups = g_array_new(FALSE, TRUE, sizeof(Reprieves));
    for (guint i = 0; i < recorded->jobs->len; i++) {
        guint32 index = recorded->by_submit[i];
        const Job *job = trace_job(recorded, index);
        if (job->fate != FATE_TIMEOUT)
            continue;
        Reprieves *group = group_of(groups, places, recorded, job);
        /* Limits are whole minutes. */
        double longer_s = (double)trace_job(schedule->trace, index)->run_s + MINUTE_S;
        group->by_own_limit += own_limit_s(schedule, index) >= longer_s;
        group->by_cluster += find_ceiling_s(schedule, associations, index) >= longer_s;
    }
    return groups;
}
