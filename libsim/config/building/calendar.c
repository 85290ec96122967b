/* The times at which nodes are not there for all jobs: reservations and outages. */
#include "config/building/build.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/relative-time.h"
#include "base/timestamp.h"
#include "base/words.h"
#include "config/building/reserved-parts.h"
#include "model/window.h"

static gint64 read_time(const Draft *draft, Values values, const char *key, const char *fallback)
{
    const char *text = value_text(values, key, fallback);
    gint64 time = 0;
    if (is_one_of(text, "Unknown|None|UNLIMITED|INFINITE"))
        return NEVER;
    if (parse_time_from_now(text, &time))
        return replay_start(draft->trace) + time;
    g_auto(Calendar) calendar = {0};
    calendar_init(&calendar, draft->trace != NULL ? draft->trace->timezone : NULL, NULL, NULL);
    calendar.order = draft->date_order;
    TimestampResult result = parse_timestamp(&calendar, text, &time);
    if (result != TIMESTAMP_OK && !parse_time_of_day(text, calendar.zone, replay_start(draft->trace), &time))
        values_refuse(
            values, key,
            result == TIMESTAMP_AMBIGUOUS
                ? "2025-03-01T08:00:00, since day and month are ambiguous; or give --date-order and a trace"
                : "a date such as 2025-03-01T08:00:00, seconds, or now");
    return time;
}

void read_period(Values values, gint64 *start, gint64 *end)
{
    const Draft *draft = values.entry->draft;
    *start = read_time(draft, values, "StartTime", "now");
    gint64 length_s = value_duration(values, "Duration", MINUTE_S, -1);
    if (*start == NEVER)
        values_refuse(values, "StartTime", "a date such as 2025-03-01T08:00:00, seconds, or now");
    else
        *end = length_s >= 0 ? *start + length_s : read_time(draft, values, "EndTime", "Unknown");
    gboolean may_be_over =
        entry_get(values.entry, "StartTime") == NULL &&
        (values.entry->origin.fitted || (values.entry->scope & (SCOPE_QOS | SCOPE_ASSOCIATION)));
    if (may_be_over) /* the replay may begin after a period that has only an end */
        *start = MIN(*start, *end);
    if (values_ok(values) && *end < *start && entry_get(values.entry, "Past") == NULL)
        values_refuse(values, "EndTime", "a time after StartTime");
}

/* Whether a scenario's own line makes a stop of some length and leaves open when. If so, the stop moves to
 * the start that has been chosen, if one has. */
static gboolean place_if_undated(const GpusimCluster *cluster, const Entry *entry, gint64 *start, gint64 *end)
{
    if (!entry->origin.tried || entry_get(entry, "StartTime") != NULL ||
        entry_get(entry, "EndTime") != NULL || *end == NEVER)
        return FALSE;
    if (cluster->source->stop_start != GPUSIM_NO_TIME) {
        *end += cluster->source->stop_start - *start;
        *start = cluster->source->stop_start;
    }
    return TRUE;
}

/* Listings may name nodes that have since been removed. In what a user wrote, that is a mistake. */
static void add_named_nodes(GpusimCluster *cluster, Values values, const char *list, Origin origin,
                            Bitset *nodes)
{
    GError **error = values.error;
    g_autoptr(GPtrArray) names = *error == NULL ? entry_expand(values.entry, list, origin, error) : NULL;
    for (guint i = 0; *error == NULL && names != NULL && i < names->len; i++) {
        const char *name = g_ptr_array_index(names, i);
        int node = cluster_find_node(cluster, name);
        if (node >= 0)
            bitset_add(nodes, (guint)node);
        else if (draft_forgives(values.entry->draft, origin))
            continue;
        else if (origin.strict)
            set_input_error(
                error,
                "%s: node %s is not defined; check its spelling and leading zeros against the NodeName lines",
                origin.place, name);
        else
            warn_as(
                cluster->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "Some reservations or outages name nodes that are not defined; those nodes are left out.");
    }
}

static void choose_nodes(GpusimCluster *cluster, Values values, Bitset *nodes)
{
    const Item *listed = entry_get(values.entry, "Nodes");
    if (listed != NULL && !same_word(listed->value, "ALL")) {
        add_named_nodes(cluster, values, listed->value, listed->origin, nodes);
        return;
    }
    const char *name = value_text(values, "PartitionName", NULL);
    int partition = name != NULL ? cluster_find_partition(cluster, name) : -1;
    gboolean takes_any = listed != NULL || name != NULL || entry_get(values.entry, "TRES") != NULL;
    gint64 wanted = value_count(values, "NodeCnt", MAX_COUNT, takes_any ? MAX_COUNT : 0);
    if (name != NULL && partition < 0 && draft_forgives(values.entry->draft, values.entry->origin))
        return;
    if (name != NULL && partition < 0)
        values_refuse(values, "PartitionName", "the name of a partition");
    if (wanted == 0 && values.entry->origin.strict && values_ok(values))
        set_input_error(values.error, "%s: there is no reservation %s; add Nodes= to make a new one",
                        values.entry->origin.place, values.entry->name);
    for (guint node = 0; node < cluster->node_count && wanted > 0; node++)
        if (partition < 0 || bitset_has(cluster->partitions[partition].nodes, node)) {
            bitset_add(nodes, node);
            wanted--;
        }
}

/* Slurm lists only the current or next occurrence of a recurring reservation. Whole weeks keep its days. */
static void repeat_backwards(GpusimCluster *cluster, Reservation *reservation, const GpusimTrace *trace)
{
    static const gint64 week_s = (gint64)7 * DAY_S;
    if (!reservation->is_listed || reservation->repeat == REPEAT_NEVER || trace == NULL ||
        !trace->has_dates || trace->is_queue || reservation->start <= replay_start(trace))
        return;
    reservation->moved_s = divide_up(reservation->start - replay_start(trace), week_s) * week_s;
    reservation->start -= reservation->moved_s;
    reservation->end -= reservation->moved_s;
    warn(cluster->warnings,
         "A listing shows one occurrence of a recurring reservation, which is taken to have "
         "recurred throughout the trace; --set 'ReservationName=NAME StartTime=... EndTime=...' gives its "
         "first.");
}

static Reservation read_reservation(GpusimCluster *cluster, const Draft *draft, Values values)
{
    Reservation reservation = {
        .name = keep_name(cluster, values.entry->name),
        .nodes = bitset_new(cluster->node_count),
        .users = g_string_chunk_insert(cluster->text, entry_text(values.entry, "Users")),
        .accounts = keep_in_lower_case(cluster, entry_text(values.entry, "Accounts")),
    };
    values_spend(values, (gint64)cluster->node_count * values.entry->items->len / 128);
    choose_nodes(cluster, values, reservation.nodes);
    read_period(values, &reservation.start, &reservation.end);
    guint flags = value_words(values, "Flags", SCOPE_RESERVATION_FLAG, cluster->warnings);
    reservation.repeat = (Repeat)MIN(flags % RESERVATION_FLEXIBLE, REPEAT_WEEKLY);
    reservation.is_undated = values_ok(values) && reservation.repeat == REPEAT_NEVER &&
                             place_if_undated(cluster, values.entry, &reservation.start, &reservation.end);
    reservation.end = MIN(reservation.end, MAX_TIME);
    if (entry_get(values.entry, "RepeatUntil") != NULL)
        reservation.repeat_until = MAX(1, read_time(draft, values, "RepeatUntil", ""));
    reservation.flexible = (flags & RESERVATION_FLEXIBLE) != 0;
    const Item *start = entry_get(values.entry, "StartTime");
    reservation.is_listed = values.entry->is_listed && start != NULL && !start->origin.change;
    if (values_ok(values) && !draft->knows_past_reservations)
        repeat_backwards(cluster, &reservation, draft->trace);

    if (entry_get(values.entry, "Classes") != NULL)
        reservation.classes = g_string_chunk_insert(cluster->text, entry_text(values.entry, "Classes"));
    read_reserved_parts(cluster, values, &reservation);
    return reservation;
}

/* The database counts the CPUs of whole nodes too. */
static void widen_to_whole_nodes(const GpusimCluster *cluster, Reservation *reservation)
{
    BITSET_FOREACH (node, reservation->nodes, cluster->node_count)
        if (reservation->cpus == NULL || reservation->cpus[node] < cluster->nodes[node].cpus)
            return;
    g_clear_pointer(&reservation->cpus, g_free);
    g_clear_pointer(&reservation->gpus, g_array_unref);
}

/* The periods of one name follow each other. One that holds no time, or was listed too, is left out. */
static void add_reservation(GpusimCluster *cluster, const Draft *draft, const Entry *entry, GError **error)
{
    Reservation added = read_reservation(cluster, draft, (Values){entry, error});
    added.is_past = value_flag((Values){entry, error}, "Past");
    if (added.is_past)
        widen_to_whole_nodes(cluster, &added);
    guint count = cluster->reservations->len;
    Reservation *last = count > 0 ? &g_array_index(cluster->reservations, Reservation, count - 1) : NULL;
    gboolean follows = last != NULL && last->is_past && strcmp(last->name, added.name) == 0;
    if (added.is_past ? added.end <= added.start
                      : follows && added.repeat == REPEAT_NEVER && added.end <= last->end) {
        reservation_clear(&added);
        return;
    }
    if (follows)
        last->continues = TRUE;
    g_array_append_val(cluster->reservations, added);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Entry *const *)a)->name, (*(Entry *const *)b)->name);
}

/* A line that changes a reservation changes all its periods. */
static void take_changes(Entry *period, const Entry *named)
{
    for (guint i = 0; named != NULL && i < named->items->len; i++)
        if (g_array_index(named->items, Item, i).origin.change)
            g_array_append_vals(period->items, &g_array_index(named->items, Item, i), 1);
}

gboolean build_reservations(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    g_autoptr(GHashTable) unbuilt = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < draft->reservations->len; i++)
        g_hash_table_insert(unbuilt, (gpointer)((Entry *)draft->reservations->pdata[i])->name,
                            draft->reservations->pdata[i]);
    GPtrArray *past = draft->past_reservations;
    g_ptr_array_sort(past, compare_names); /* which is stable, and the database lists by time */
    for (guint i = 0; i < past->len && *error == NULL; i++) {
        Entry *period = past->pdata[i];
        const Entry *named = g_hash_table_lookup(unbuilt, period->name);
        take_changes(period, named);
        add_reservation(cluster, draft, period, error);
        gboolean is_last = i + 1 == past->len || compare_names(&period, &past->pdata[i + 1]) != 0;
        if (is_last && g_hash_table_remove(unbuilt, period->name) && !named->origin.change)
            add_reservation(cluster, draft, named, error);
    }
    for (guint i = 0; i < draft->reservations->len && *error == NULL; i++)
        if (g_hash_table_contains(unbuilt, ((Entry *)draft->reservations->pdata[i])->name))
            add_reservation(cluster, draft, draft->reservations->pdata[i], error);
    return *error == NULL;
}

gboolean is_outage(const Entry *entry)
{
    return entry_get(entry, "StartTime") != NULL || entry_get(entry, "EndTime") != NULL ||
           entry_get(entry, "Duration") != NULL;
}

static gboolean records_outage(const GpusimCluster *cluster, const char *node_name, Outage wanted)
{
    int node = cluster_find_node(cluster, node_name);
    for (guint i = 0; i < cluster->outages->len; i++) {
        const Outage *outage = &g_array_index(cluster->outages, Outage, i);
        if ((int)outage->node == node && outage->from == wanted.from && outage->until == wanted.until)
            return !outage->kills;
    }
    return FALSE;
}

/* Unless its State decides, an outage that a change or a scenario's file adds kills jobs. One in the site's
 * files is part of the record, and the trace already shows which jobs died. */
static gboolean kills_jobs(const GpusimCluster *cluster, Values values, Outage outage)
{
    if (entry_get(values.entry, "State") != NULL)
        return value_choice(values, "State", "DOWN|DRAIN|DRAINED|DRAINING|FAIL|FAILING|FUTURE", 0) == 0;
    if (values.entry->origin.fitted)
        return FALSE;
    return values.entry->origin.change ||
           (cluster->baseline != NULL && values_spend(values, cluster->baseline->outages->len / 64) &&
            !records_outage(cluster->baseline, cluster->nodes[outage.node].name, outage));
}

gboolean build_outages(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    for (guint i = 0; i < draft->down_nodes->len && *error == NULL; i++) {
        const Entry *entry = g_ptr_array_index(draft->down_nodes, i);
        if (!is_outage(entry))
            continue;
        Outage outage = {0};
        g_autofree Bitset *nodes = bitset_new(cluster->node_count);
        read_period((Values){entry, error}, &outage.from, &outage.until);
        outage.is_undated = *error == NULL && place_if_undated(cluster, entry, &outage.from, &outage.until);
        if (!same_word(entry->name, "ALL"))
            add_named_nodes(cluster, (Values){entry, error}, entry->name, entry->origin, nodes);
        else if (values_spend((Values){entry, error}, cluster->node_count))
            for (guint node = 0; node < cluster->node_count; node++)
                bitset_add(nodes, node);
        values_spend((Values){entry, error}, cluster->node_count / 1024);
        BITSET_FOREACH (node, nodes, cluster->node_count) {
            outage.node = node;
            outage.kills = kills_jobs(cluster, (Values){entry, error}, outage);
            if (outage.until > outage.from)
                g_array_append_val(cluster->outages, outage);
        }
    }
    return *error == NULL;
}
