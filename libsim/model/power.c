#include "model/power.h"

#include "base/hostlist.h"
#include "base/words.h"
#include "model/trace.h"

enum {
    /* A recorded wait also holds the delay of the scheduler, and the time until slurmctld's next look at jobs
     * whose nodes are booting, which comes every 30 seconds. */
    USUAL_DELAY_S = 2 + 15,
    LONGEST_DELAY_S = 60 + 30,
};

static gint64 first_stated(gint64 own, gint64 of_partitions, gint64 global)
{
    return own != NOT_STATED ? own : of_partitions != NOT_STATED ? of_partitions : global;
}

PowerTimes node_power_times(const GpusimCluster *cluster, guint node)
{
    const PowerTimes *own = &cluster->nodes[node].power;
    const PowerTimes *global = &cluster->power.times;
    PowerTimes longest = {NOT_STATED, NOT_STATED, NOT_STATED};
    for (const Partition *partition = cluster->partitions;
         partition < cluster->partitions + cluster->partition_count; partition++)
        if (bitset_has(partition->nodes, node)) {
            longest.idle_s = MAX(longest.idle_s, partition->power.idle_s);
            longest.shutdown_s = MAX(longest.shutdown_s, partition->power.shutdown_s);
            longest.boot_s = MAX(longest.boot_s, partition->power.boot_s);
        }
    return (PowerTimes){first_stated(own->idle_s, longest.idle_s, global->idle_s),
                        first_stated(own->shutdown_s, longest.shutdown_s, global->shutdown_s),
                        first_stated(own->boot_s, longest.boot_s, global->boot_s)};
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    const Job *x = *(const Job *const *)a;
    const Job *y = *(const Job *const *)b;
    return x->start != y->start ? COMPARE(x->start, y->start) : COMPARE(x->eligible, y->eligible);
}

static int compare_waits(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

/* What the record shows of a node. */
typedef struct {
    gint64 idle_since;
    gint64 asleep_after_s;
} NodeRecord;

/* Whether all of the job's nodes were idle when it became eligible, and one of them was asleep. Notes that
 * they are busy until the job's end. */
static gboolean found_nodes_asleep(const GpusimCluster *cluster, const GpusimTrace *trace, const Job *job,
                                   NodeRecord *records)
{
    g_autoptr(GPtrArray) names = hostlist_expand(trace_text(trace, job->node_list), NULL);
    gboolean all_idle = TRUE;
    gboolean any_asleep = FALSE;
    for (guint i = 0; names != NULL && i < names->len; i++) {
        int node = cluster_find_node(cluster, g_ptr_array_index(names, i));
        if (node < 0)
            continue;
        NodeRecord *record = &records[node];
        all_idle &= record->idle_since <= job->eligible;
        any_asleep |= job->eligible - record->idle_since > record->asleep_after_s;
        record->idle_since = MAX(record->idle_since, job->start + job->run_s);
    }
    return all_idle && any_asleep;
}

gint64 estimate_boot_time(const GpusimCluster *cluster, const GpusimTrace *trace, gint64 longest_s,
                          guint *count)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < trace->jobs->len; i++)
        if (trace_job(trace, i)->start != GPUSIM_NO_TIME && trace_job(trace, i)->eligible != GPUSIM_NO_TIME)
            g_ptr_array_add(jobs, (gpointer)trace_job(trace, i));
    g_ptr_array_sort(jobs, compare_starts);

    g_autofree NodeRecord *records = g_new0(NodeRecord, cluster->node_count);
    for (guint node = 0; node < cluster->node_count && jobs->len > 0; node++) {
        PowerTimes times = node_power_times(cluster, node);
        records[node] = (NodeRecord){MAX(trace->window_start, trace_job(trace, trace->by_submit[0])->submit),
                                     times.idle_s + times.shutdown_s};
    }
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = g_ptr_array_index(jobs, i);
        gint64 wait_s = job->start - job->eligible;
        if (found_nodes_asleep(cluster, trace, job, records) && wait_s <= longest_s + LONGEST_DELAY_S)
            g_array_append_val(waits, wait_s);
    }
    *count = waits->len;
    if (waits->len == 0)
        return -1;
    g_array_sort(waits, compare_waits);
    gint64 boot_s = g_array_index(waits, gint64, (waits->len - 1) / 2) - USUAL_DELAY_S;
    return CLAMP(boot_s, 0, longest_s);
}
