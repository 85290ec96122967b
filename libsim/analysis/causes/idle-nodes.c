/* Outages and reservations that the configuration lacks: a node ran nothing while jobs that fit it waited. */
#include "analysis/causes/inquiry.h"

#include "base/words.h"

enum {
    /* Longer than a scheduler leaves a job beside an empty node between two backfill cycles. */
    IGNORED_S = 40,
    TOGETHER_S = 60,
};

/* A time in which a node was empty. */
typedef struct {
    gint64 from, until;
    gboolean before_wide_job; /* the scheduler may have kept it empty on purpose */
    gboolean used_in_replay;
    guint node;
    gint64 first_wanted;
    guint witnesses;
    guint32 example; /* a job */
    double late_s;
} Lull;

/* For each node, an array of its lulls in order. */
static GPtrArray *find_lulls(Record *record)
{
    const GpusimTrace *trace = record->trace;
    guint count = record->cluster->node_count;
    GPtrArray *lulls = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree guint *running = g_new0(guint, count);
    g_autofree gint64 *since = g_new(gint64, count);
    for (guint node = 0; node < count; node++) {
        g_ptr_array_add(lulls, g_array_new(FALSE, FALSE, sizeof(Lull)));
        since[node] = trace_job(trace, trace->by_submit[0])->submit;
    }
    for (guint i = 0; i < record->events->len; i++) {
        Event event = g_array_index(record->events, Event, i);
        const GArray *nodes = record_nodes(record, trace_job(trace, event.subject)->node_list);
        for (guint place = 0; place < nodes->len; place++) {
            guint node = g_array_index(nodes, guint, place);
            Lull lull = {since[node], event.time, nodes->len > 1, .node = node};
            if (running[node] == 0 && lull.until - lull.from > IGNORED_S)
                g_array_append_val(g_ptr_array_index(lulls, node), lull);
            running[node] = event.kind == JOB_STARTS ? running[node] + 1 : running[node] - 1;
            since[node] = event.time;
        }
    }
    for (guint node = 0; node < count; node++)
        g_array_append_vals(g_ptr_array_index(lulls, node),
                            &(Lull){since[node], trace->last_time, .node = node}, 1);
    return lulls;
}

static int compare_time_with_lull(const void *time, const void *lull)
{
    gint64 at = *(const gint64 *)time;
    return at < ((const Lull *)lull)->from ? -1 : at >= ((const Lull *)lull)->until;
}

static Lull *lull_at(const GPtrArray *lulls, guint node, gint64 time)
{
    const GArray *own = g_ptr_array_index(lulls, node);
    return bsearch(&time, own->data, own->len, sizeof(Lull), compare_time_with_lull);
}

static void hear_witness(const Inquiry *inquiry, const GPtrArray *lulls, const Witness *witness)
{
    const Job *job = trace_job(inquiry->schedule->trace, witness->job);
    const Run *run = &inquiry->schedule->runs[witness->job];
    const Bitset *usable = record_usable_nodes(inquiry->record, job);
    BITSET_FOREACH (node, usable, lulls->len) {
        Lull *lull = lull_at(lulls, node, witness->time);
        if (lull == NULL)
            continue;
        gint64 from = MAX(lull->from, job->eligible);
        gint64 waited_s = MIN(lull->until, job->start) - MAX(from, run->start);
        if (waited_s <= IGNORED_S ||
            (lull->before_wide_job && run->nodes == 1 && from + run->limit_s > lull->until))
            continue;
        if (lull->witnesses++ == 0 || from < lull->first_wanted) {
            lull->first_wanted = from;
            lull->example = witness->job;
        }
        lull->late_s +=
            witness->late_s * (double)waited_s / (double)(job->start - MAX(job->eligible, run->start));
    }
}

static void note_use_in_replay(const GpusimSchedule *schedule, const GPtrArray *lulls)
{
    for (const Run *run = schedule->runs; run < schedule->runs + schedule->trace->jobs->len; run++) {
        const Site *site = schedule_first_site(schedule, run);
        for (gint32 i = 0; run->sites != 0 && run_started(run) && i < run->nodes;
             i++, site = site_next(site)) {
            Lull *lull = lull_at(lulls, site->node, run->start);
            if (lull != NULL && run->start < lull->until - IGNORED_S)
                lull->used_in_replay = TRUE;
        }
    }
}

static int compare_lulls(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Lull *)b)->late_s, ((const Lull *)a)->late_s);
}

static gboolean go_together(const Lull *a, const Lull *b)
{
    gint64 a_s = a->until - a->first_wanted;
    gint64 b_s = b->until - b->first_wanted;
    return ABS(a->until - b->until) <= MIN(TOGETHER_S, a_s / 10) && 2 * MIN(a_s, b_s) >= MAX(a_s, b_s);
}

static char *format_time(const GpusimTrace *trace, gint64 time)
{
    g_autoptr(GDateTime) date = trace->has_dates ? g_date_time_new_from_unix_utc(time) : NULL;
    return date != NULL ? g_date_time_format(date, "%Y-%m-%dT%H:%M:%SZ")
                        : g_strdup_printf("%" G_GINT64_FORMAT, time);
}

/* Reports the lull with those like it, which it marks as having no witnesses left. */
static void report(Inquiry *inquiry, GArray *lulls, Lull lead)
{
    const GpusimCluster *cluster = inquiry->schedule->cluster;
    const GpusimTrace *trace = inquiry->schedule->trace;
    g_autofree Bitset *nodes = bitset_new(cluster->node_count);
    gint64 from = lead.first_wanted;
    gint64 until = lead.until;
    for (Lull *lull = (Lull *)lulls->data; lull < (Lull *)lulls->data + lulls->len; lull++)
        if (lull->witnesses > 0 && go_together(&lead, lull) && lull->until > from && lull->from < until) {
            bitset_add(nodes, lull->node);
            from = MAX(from, lull->from);
            until = MIN(until, lull->until);
            lull->witnesses = 0;
        }
    g_autoptr(GString) list = g_string_new(NULL);
    cluster_append_nodes(cluster, nodes, list);
    g_autofree char *first = format_time(trace, from);
    g_autofree char *last = format_time(trace, until);
    g_autofree char *command = g_strdup_printf(
        "sacctmgr -P show event Start=%.10s > events.txt; scontrol show reservation > reservations.txt",
        first);
    inquiry_add_cause(
        inquiry, "idle-nodes",
        g_strdup_printf("Nothing ran on %s from %s to %s, while jobs that fit there (such as %s) "
                        "waited. That suggests an outage or a reservation.",
                        list->str, first, last, trace_job(trace, lead.example)->id),
        g_strdup_printf("DownNodes=%s StartTime=%s EndTime=%s State=DRAIN", list->str, first, last),
        trace->has_dates ? command : "");
}

void find_idle_nodes(Inquiry *inquiry)
{
    g_autoptr(GPtrArray) lulls = find_lulls(inquiry->record);
    note_use_in_replay(inquiry->schedule, lulls);
    for (guint i = 0; i < inquiry->witnesses->len; i++) {
        const Witness *witness = &g_array_index(inquiry->witnesses, Witness, i);
        if (witness->had_room && !witness->explained)
            hear_witness(inquiry, lulls, witness);
    }

    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(Lull));
    for (guint node = 0; node < lulls->len; node++) {
        const GArray *own = g_ptr_array_index(lulls, node);
        for (guint i = 0; i < own->len; i++)
            if (g_array_index(own, Lull, i).witnesses > 0)
                g_array_append_val(wanted, g_array_index(own, Lull, i));
    }
    g_array_sort(wanted, compare_lulls);
    for (guint i = 0, found = 0; i < wanted->len && found < MOST_CAUSES_OF_A_KIND; i++) {
        Lull lull = g_array_index(wanted, Lull, i);
        if (lull.witnesses > 0 && lull.used_in_replay && lull.late_s > inquiry->least_late_s) {
            report(inquiry, wanted, lull);
            found++;
        }
    }
}
