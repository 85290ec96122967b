/* The statements of reservations and outages. */
#include "config/writing/statements.h"

#include "base/timestamp.h"

enum {
    FIRST_DATED_S = 10000000 /* an earlier time is most likely on a trace's own clock */
};

void put_time(Statement *statement, const char *key, gint64 time)
{
    if (time < FIRST_DATED_S) {
        put_count(statement, key, time, GPUSIM_NO_TIME);
    } else if (time < MAX_TIME) {
        g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
        g_autofree char *text = g_date_time_format(date, "%Y-%m-%dT%H:%M:%SZ");
        put_text(statement, key, text, NULL);
    }
}

static void put_cores(Statement *statement, const GpusimCluster *cluster, const Reservation *reservation)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    BITSET_FOREACH (node, reservation->nodes, cluster->node_count)
        g_string_append_printf(counts, "%s%d", counts->len > 0 ? "," : "",
                               reservation->cpus[node] / cluster->nodes[node].threads);
    put_text(statement, "CoreCnt", counts->str, "");
}

static void put_gpus(Statement *statement, const GpusimCluster *cluster, const Reservation *reservation)
{
    g_autofree guint *counts = g_new0(guint, names_count(cluster->gpu_types) + 1);
    for (guint i = 0; i < reservation->gpus->len; i++) {
        Device device = g_array_index(reservation->gpus, Device, i);
        if (device.index < (guint)cluster->nodes[device.node].gpus)
            counts[node_gpu_type(&cluster->nodes[device.node], device.index)]++;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    append_tres(list, "gres/gpu", reservation->gpus->len);
    for (Name type = 1; type <= names_count(cluster->gpu_types); type++)
        if (counts[type] > 0)
            g_string_append_printf(list, ",gres/gpu:%s=%u", names_text(cluster->gpu_types, type),
                                   counts[type]);
    put_text(statement, "TRES", list->str, NULL);
}

static void put_flags(Statement *statement, const Reservation *reservation)
{
    static const char *const repeats[] = {"", "HOURLY", "DAILY", "WEEKDAY", "WEEKEND", "WEEKLY"};
    const char *repeat = repeats[reservation->repeat];
    g_autofree char *flexible = g_strconcat("FLEX", *repeat != '\0' ? "," : "", repeat, NULL);
    put_text(statement, "Flags", reservation->flexible ? flexible : repeat, "");
}

void state_reservations(const GpusimCluster *cluster, GPtrArray *statements)
{
    for (guint i = 0; i < cluster->reservations->len; i++) {
        const Reservation *reservation = &g_array_index(cluster->reservations, Reservation, i);
        Statement *statement = statement_add(statements, SCOPE_RESERVATION, reservation->name);
        put_nodes(statement, cluster, reservation->nodes);
        if (reservation->cpus != NULL)
            put_cores(statement, cluster, reservation);
        if (reservation->gpus != NULL)
            put_gpus(statement, cluster, reservation);
        put_time(statement, "StartTime", reservation->start);
        put_time(statement, "EndTime", reservation->end);
        put_flags(statement, reservation);
        if (reservation->repeat_until != 0)
            put_time(statement, "RepeatUntil", reservation->repeat_until);
        put_text(statement, "Past", reservation->is_past ? "YES" : "", "");
        put_text(statement, "Classes", reservation->classes, NULL);
        put_text(statement, "Users", reservation->users, "");
        put_text(statement, "Accounts", reservation->accounts, "");
    }
}

/* Neighbours with the same times and state are one statement. */
void state_outages(const GpusimCluster *cluster, GPtrArray *statements)
{
    const Outage *all = (const Outage *)cluster->outages->data;
    for (guint first = 0, end = 0; first < cluster->outages->len; first = end) {
        g_autofree Bitset *nodes = bitset_new(cluster->node_count);
        for (; end < cluster->outages->len && all[end].from == all[first].from &&
               all[end].until == all[first].until && all[end].kills == all[first].kills;
             end++)
            bitset_add(nodes, all[end].node);
        g_autoptr(GString) list = g_string_new(NULL);
        cluster_append_nodes(cluster, nodes, list);
        Statement *statement = statement_add(statements, SCOPE_DOWN_NODES, list->str);
        put_time(statement, "StartTime", all[first].from);
        put_time(statement, "EndTime", all[first].until);
        put_text(statement, "State", all[first].kills ? "DOWN" : "DRAIN", NULL);
    }
}
