#include "analysis/causes/cause.h"

#include "base/duration.h"
#include "base/words.h"

static void cause_free(gpointer data)
{
    GpusimCause *cause = data;
    g_free(cause->kind);
    g_free(cause->finding);
    g_free(cause->change);
    g_free(cause->command);
    g_free(cause);
}

GPtrArray *causes_new(void)
{
    return g_ptr_array_new_with_free_func(cause_free);
}

GpusimCause *causes_add(GPtrArray *causes, const char *kind, char *finding, char *change, const char *command)
{
    GpusimCause *cause = g_new0(GpusimCause, 1);
    cause->kind = g_strdup(kind);
    cause->finding = finding;
    cause->change = change != NULL ? change : g_strdup("");
    cause->command = g_strdup(command);
    cause->from = cause->to = GPUSIM_NO_TIME;
    g_ptr_array_add(causes, cause);
    return cause;
}

GpusimCause *causes_add_copy(GPtrArray *causes, const GpusimCause *cause)
{
    GpusimCause *copy =
        causes_add(causes, cause->kind, g_strdup(cause->finding), g_strdup(cause->change), cause->command);
    copy->share = cause->share;
    copy->from = cause->from;
    copy->to = cause->to;
    return copy;
}

static int compare_shares(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(GpusimCause *const *)b)->share, (*(GpusimCause *const *)a)->share);
}

static int compare_dates(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(GpusimCause *const *)a)->from, (*(GpusimCause *const *)b)->from);
}

void causes_rank(GPtrArray *causes)
{
    g_ptr_array_sort(causes, compare_shares);
}

void causes_keep_largest_events(GPtrArray *causes)
{
    causes_rank(causes);
    g_ptr_array_set_size(causes, (gint)MIN(causes->len, MOST_EVENTS));
    g_ptr_array_sort(causes, compare_dates);
}

double inquiry_share(const Inquiry *inquiry, double waited_s)
{
    return CLAMP(waited_s / MAX(1, inquiry->real->waited_s), 0, 1);
}

static gboolean is_in_force(const Reservation *reservation, gint64 time)
{
    static const gint64 periods_s[] = {[REPEAT_HOURLY] = HOUR_S,
                                       [REPEAT_DAILY] = DAY_S,
                                       [REPEAT_WEEKDAY] = DAY_S,
                                       [REPEAT_WEEKEND] = DAY_S,
                                       [REPEAT_WEEKLY] = 7L * DAY_S};
    gint64 period_s = periods_s[reservation->repeat];
    gint64 since_s = time - reservation->start;
    return since_s >= 0 && (reservation->repeat_until == 0 || time < reservation->repeat_until) &&
           reservation->start + (period_s > 0 ? since_s % period_s : since_s) < reservation->end;
}

Bitset *find_closed_nodes(const GpusimCluster *cluster, gint64 time)
{
    Bitset *closed = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->outages->len; i++) {
        const Outage *outage = &g_array_index(cluster->outages, Outage, i);
        if (outage->from <= time && time < outage->until)
            bitset_add(closed, outage->node);
    }
    for (guint i = 0; i < cluster->reservations->len; i++) {
        const Reservation *reservation = &g_array_index(cluster->reservations, Reservation, i);
        for (guint word = 0; is_in_force(reservation, time) && word < bitset_words(cluster->node_count);
             word++)
            closed[word] |= reservation->nodes[word];
    }
    return closed;
}

char *quote_name(const char *name)
{
    return strpbrk(name, " \t#") != NULL ? g_strconcat("\"", name, "\"", NULL) : g_strdup(name);
}

char *format_time(const GpusimTrace *trace, gint64 time)
{
    g_autoptr(GDateTime) date = trace->has_dates ? g_date_time_new_from_unix_utc(time) : NULL;
    return date != NULL ? g_date_time_format(date, "%Y-%m-%dT%H:%M:%SZ")
                        : g_strdup_printf("%" G_GINT64_FORMAT, MAX(0, time));
}

char *format_nodes(const GpusimCluster *cluster, const Bitset *nodes)
{
    if (bitset_count(nodes, cluster->node_count) == cluster->node_count)
        return g_strdup("ALL");
    GString *list = g_string_new(NULL);
    cluster_append_nodes(cluster, nodes, list);
    return g_string_free(list, FALSE);
}

char *format_drain(const GpusimSchedule *schedule, const Bitset *nodes, gint64 from, gint64 until)
{
    g_autofree char *list = format_nodes(schedule->cluster, nodes);
    g_autofree char *start = format_time(schedule->trace, from);
    g_autofree char *end = format_time(schedule->trace, until);
    return g_strdup_printf("DownNodes=%s StartTime=%s EndTime=%s State=DRAIN", list, start, end);
}
