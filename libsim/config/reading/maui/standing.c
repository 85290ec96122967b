/* Standing reservations: cores that are kept for some classes, users or groups, whose jobs may also run
 * elsewhere. */
#include "config/reading/maui/maui.h"

#include "base/duration.h"
#include "base/names.h"
#include "base/quantity.h"
#include "base/words.h"
#include "config/building/build.h"
#include "config/draft/values.h"
#include "model/trace.h"

#define WEEK_S ((gint64)7 * DAY_S)
#define DAY_NAMES "SUN|MON|TUE|WED|THU|FRI|SAT"

/* An item is a node's name, or else a regular expression that may match any part of one. */
static void add_hosts(const GpusimCluster *cluster, Values values, const char *item, Bitset *hosts)
{
    int named = cluster_find_node(cluster, item);
    if (named >= 0) {
        bitset_add(hosts, (guint)named);
        return;
    }
    g_autoptr(GRegex) regex =
        g_regex_new(same_word(item, "ALL") ? "" : item, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    if (regex == NULL)
        values_refuse(values, "HOSTLIST", "names or regular expressions, separated by commas");
    for (guint node = 0; node < cluster->node_count && values_spend(values, 2); node++) {
        g_autoptr(GError) failure = NULL;
        if (g_regex_match_full(regex, cluster->nodes[node].name, -1, 0, 0, NULL, &failure))
            bitset_add(hosts, node);
        if (failure != NULL)
            values_refuse(values, "HOSTLIST", "a simpler regular expression");
    }
}

static gboolean has_features(const Node *node, const char *wanted)
{
    g_auto(GStrv) features = g_strsplit_set(wanted, ",:", -1);
    for (char **feature = features; *feature != NULL; feature++)
        if (word_index(node->features, ',', *feature) < 0)
            return FALSE;
    return TRUE;
}

/* 0 for all of a node's. */
static gint64 read_task_cpus(GpusimCluster *cluster, Values values)
{
    g_auto(GStrv) resources = g_strsplit_set(value_text(values, "RESOURCES", ""), ";,+", -1);
    gint64 cpus = 0;
    for (char **resource = resources; *resource != NULL; resource++) {
        const char *amount = *resource + strcspn(*resource, ":=");
        if (!starts_with_word(*resource, "PROCS"))
            warn_as(cluster->warnings, GPUSIM_KIND_NOT_MODELLED,
                    "Standing reservations hold only cores, so %.20s is left out.", *resource);
        else if (*amount == '\0' ||
                 (!is_one_of(amount + 1, "-1|[ALL]|ALL") && !parse_count(amount + 1, &cpus)))
            values_refuse(values, "RESOURCES", "a form such as PROCS:2");
    }
    return cpus;
}

/* `kept` are the CPUs of each node that earlier reservations hold for good. */
static void lay_tasks(GpusimCluster *cluster, Values values, const gint32 *kept, Reservation *reservation)
{
    gboolean is_counted = entry_get(values.entry, "TASKCOUNT") != NULL;
    g_auto(GStrv) items = g_strsplit(value_text(values, "HOSTLIST", is_counted ? "ALL" : ""), ",", -1);
    g_autofree Bitset *hosts = bitset_new(cluster->node_count);
    for (char **item = items; *item != NULL; item++)
        if (**item != '\0')
            add_hosts(cluster, values, *item, hosts);

    gint64 task_cpus = read_task_cpus(cluster, values);
    gint64 wanted = value_count(values, "TASKCOUNT", MAX_COUNT, MAX_COUNT);
    BITSET_FOREACH (node, hosts, cluster->node_count) {
        gint64 each = task_cpus > 0 ? task_cpus : cluster->nodes[node].cpus;
        gint64 tasks = MIN(wanted, (cluster->nodes[node].cpus - kept[node]) / each);
        if (tasks == 0 || !has_features(&cluster->nodes[node], value_text(values, "NODEFEATURES", "")))
            continue;
        bitset_add(reservation->nodes, node);
        reservation->cpus[node] = (gint32)(tasks * each);
        wanted -= tasks;
    }
    if (bitset_count(reservation->nodes, cluster->node_count) == 0 || (is_counted && wanted > 0))
        warn_as(cluster->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "%s: the standing reservation %s finds %s; check its HOSTLIST and TASKCOUNT.",
                values.entry->origin.place, values.entry->name,
                is_counted ? "too few free cores" : "no free host");
}

/* Maui marks a guest's affinity with a sign, which only steers the choice of nodes. */
static const char *keep_guests(GpusimCluster *cluster, const char *list, const char *more)
{
    g_autofree char *both = g_strjoin(",", list, more, NULL);
    g_auto(GStrv) names = g_strsplit_set(both, ",:", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **name = names; *name != NULL; name++) {
        gsize length = strlen(*name);
        if (length > 0)
            g_string_append_printf(kept, "%s%.*s", kept->len > 0 ? "," : "",
                                   (int)(length - (strchr("+-=", (*name)[length - 1]) != NULL)), *name);
    }
    return g_string_chunk_insert(cluster->text, kept->str);
}

/* What the trace's zone is ahead of UTC when the trace begins. */
static gint64 zone_offset_s(const GpusimTrace *trace)
{
    if (trace == NULL || trace->jobs->len == 0)
        return 0;
    g_auto(Calendar) calendar = {0};
    calendar_init(&calendar, trace->timezone, NULL, NULL);
    if (calendar.zone == NULL)
        return 0;
    gint64 first = trace_job(trace, trace->by_submit[0])->submit;
    return g_time_zone_get_offset(calendar.zone,
                                  g_time_zone_find_interval(calendar.zone, G_TIME_TYPE_UNIVERSAL, first));
}

/* Adds a copy that first holds in the first week of 1970. `day` counts from Sunday, and day 0 was a Thursday.
 */
static void add_period(GpusimCluster *cluster, Values values, Reservation copy, int day, const char *suffix)
{
    gint64 cycle_s = copy.repeat == REPEAT_DAILY ? DAY_S : WEEK_S;
    gint64 length_s = copy.end - copy.start;
    if (copy.repeat != REPEAT_NEVER) {
        copy.start =
            (copy.start + (gint64)(10 + day) * DAY_S - zone_offset_s(values.entry->draft->trace)) % cycle_s;
        copy.end = copy.start + length_s;
    }
    g_autofree char *name = g_strconcat(values.entry->name, *suffix != '\0' ? "." : "", suffix, NULL);
    copy.name = g_string_chunk_insert(cluster->text, name);
    gsize set_size = bitset_words(cluster->node_count) * sizeof(Bitset);
    copy.nodes = memcpy(bitset_new(cluster->node_count), copy.nodes, set_size);
    copy.cpus = memcpy(g_new(gint32, cluster->node_count), copy.cpus, cluster->node_count * sizeof(gint32));
    if (values_spend(values, cluster->node_count / 16))
        g_array_append_val(cluster->reservations, copy);
    else
        g_free(copy.nodes), g_free(copy.cpus);
}

static void add_periods(GpusimCluster *cluster, Values values, Reservation reservation, gboolean is_weekly)
{
    const char *list = is_weekly ? "ALL" : value_text(values, "DAYS", "ALL");
    reservation.start = value_maui_duration(values, "STARTTIME", 0);
    reservation.end = value_maui_duration(values, "ENDTIME", is_weekly ? WEEK_S : DAY_S);
    if (values_ok(values) &&
        (reservation.end <= reservation.start || reservation.end > (is_weekly ? WEEK_S : DAY_S)))
        set_input_error(values.error,
                        "%s: the standing reservation %s must end after it starts, and within its PERIOD",
                        values.entry->origin.place, values.entry->name);
    reservation.repeat = is_weekly || !is_one_of(list, "ALL|[ALL]") ? REPEAT_WEEKLY : REPEAT_DAILY;
    g_auto(GStrv) days = g_strsplit_set(is_one_of(list, "ALL|[ALL]") ? "" : list, ",:", 8);
    if (days[0] == NULL)
        add_period(cluster, values, reservation, 0, "");
    for (char **day = days; *day != NULL; day++) {
        if (!is_one_of(*day, DAY_NAMES))
            values_refuse(values, "DAYS", "ALL, or days such as MON,TUE");
        add_period(cluster, values, reservation, word_index(DAY_NAMES, '|', *day), *day);
    }
}

static void add_standing(GpusimCluster *cluster, Values values, gint32 *kept)
{
    g_autofree Bitset *nodes = bitset_new(cluster->node_count);
    g_autofree gint32 *cpus = g_new0(gint32, cluster->node_count);
    Reservation reservation = {
        .end = MAX_TIME,
        .nodes = nodes,
        .cpus = cpus,
        .classes = keep_guests(cluster, entry_text(values.entry, "CLASSLIST"), ""),
        .users = keep_guests(cluster, entry_text(values.entry, "USERLIST"), ""),
        .accounts = keep_in_lower_case(cluster, keep_guests(cluster, entry_text(values.entry, "GROUPLIST"),
                                                            entry_text(values.entry, "ACCOUNTLIST"))),
    };
    lay_tasks(cluster, values, kept, &reservation);
    int period = value_choice(values, "PERIOD", "DAY|DAILY|WEEK|WEEKLY|INFINITY|INFINITE", 0) / 2;
    if (period < 2) {
        add_periods(cluster, values, reservation, period == 1);
        return;
    }
    add_period(cluster, values, reservation, 0, "");
    for (guint node = 0; node < cluster->node_count; node++)
        kept[node] += cpus[node];
}

/* Adds the audiences of the jobs that `kind` admits to more lists than the first `known` audiences have. */
static gboolean widen_audiences(GpusimCluster *cluster, CredentialKind kind, const char *guests, guint known)
{
    g_auto(GStrv) names = g_strsplit(guests, ",", -1);
    for (char **name = names; *name != NULL; name++) {
        guint64 lists = cluster_lists_with(cluster, kind, *name);
        for (guint base = 0; base < known; base++) {
            guint place = 0;
            while (place < cluster->audience_count &&
                   cluster->audiences[place] != (cluster->audiences[base] | lists))
                place++;
            if (place == MOST_AUDIENCES)
                return FALSE;
            cluster->audiences[place] = cluster->audiences[base] | lists;
            cluster->audience_count = MAX(cluster->audience_count, place + 1);
        }
    }
    return TRUE;
}

/* Reservations with the same guests share a bit, and jobs that the same lists admit are one audience. */
static gboolean find_audiences(GpusimCluster *cluster)
{
    g_autoptr(Names) lists = names_new();
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    for (guint i = 0; i < cluster->reservations->len; i++) {
        Reservation *each = &g_array_index(cluster->reservations, Reservation, i);
        if (each->classes == NULL)
            continue;
        g_autofree char *guests = g_strjoin("\n", each->classes, each->users, each->accounts, NULL);
        Name list = names_intern(lists, guests);
        if (list > MOST_GUEST_LISTS)
            return FALSE;
        if (list > examples->len)
            g_ptr_array_add(examples, each);
        each->guest_list = G_GUINT64_CONSTANT(1) << (list - 1);
    }
    cluster->audience_count = examples->len > 0; /* that of the jobs that nothing admits */
    static const CredentialKind kinds[] = {CREDENTIAL_CLASS, CREDENTIAL_USER, CREDENTIAL_GROUP};
    for (gsize k = 0; k < G_N_ELEMENTS(kinds); k++)
        for (guint i = 0, known = cluster->audience_count; i < examples->len; i++)
            if (!widen_audiences(cluster, kinds[k], reservation_guests(examples->pdata[i], kinds[k]), known))
                return FALSE;
    return TRUE;
}

gboolean build_standing_reservations(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    g_autofree gint32 *kept = g_new0(gint32, cluster->node_count);
    for (guint i = 0; i < draft->standing->len && *error == NULL; i++)
        add_standing(cluster, (Values){draft->standing->pdata[i], error}, kept);
    return *error == NULL &&
           (find_audiences(cluster) || fail(error,
                                            "the standing reservations have more than %d lists of guests, or "
                                            "tell more than %d kinds of job "
                                            "apart; admit groups in place of users",
                                            MOST_GUEST_LISTS, MOST_AUDIENCES));
}
