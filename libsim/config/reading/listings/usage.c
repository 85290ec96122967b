/* The usage.txt of a collected folder: what accounts, users and QOS had used on the day of collection, and
 * the jobs since the period began. Taking those jobs off and undoing the decay gives the usage at the start
 * of the replay. The file repeats the settings that this needs, since a scenario may change the cluster's. */
#include "config/reading/listings/listings.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "config/draft/values.h"
#include "model/window.h"

#include <math.h>

/* Undoing the decay doubles any error with each half-life. gpusim collect has the same limit. */
enum {
    MOST_HALF_LIVES = 5
};

/* Slurm's rounding of ln 2. */
#define DECAY_PER_HALF_LIFE 0.693
/* The name under which RawUsage is kept among the counters. */
#define RAW_USAGE ""

typedef struct Holder {
    Entry *entry;
    struct Holder *parent;
    GHashTable *counters; /* by the name of a TRES, a double: its minutes; RawUsage is in seconds */
    double factor;        /* of a QOS */
    gboolean decays;
} Holder;

typedef struct {
    Draft *draft;
    gint64 since, start, taken_at; /* the jobs are those since `since`, and the replay begins at `start` */
    double decay_per_s;
    gint64 calc_period_s;
    GPtrArray *holders;
    GHashTable *index;        /* "account|user|partition", or the name of a QOS -> Holder */
    GHashTable *own_qos;      /* by the name of a partition, that of its QOS */
    GHashTable *seen_runs;    /* a job is listed once for each piece of time that it spans */
    GPtrArray *lineage;       /* the latest account at each depth of sshare's tree */
    double listed, taken_off; /* sums of RawUsage: of users, and of their jobs */
    Origin origin;
    GError **error;
} UsageReader;

static void holder_free(gpointer data)
{
    Holder *holder = data;
    g_hash_table_unref(holder->counters);
    g_free(holder);
}

/* Takes `key`. */
static Holder *add_holder(UsageReader *reader, Scope scope, const char *name, char *key)
{
    Holder *holder = g_new(Holder, 1);
    *holder = (Holder){draft_new_entry(reader->draft, scope, name, reader->origin), NULL,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), 1, TRUE};
    g_ptr_array_add(reader->holders, holder);
    g_hash_table_insert(reader->index, key, holder);
    return holder;
}

static void set_counter(Holder *holder, const char *name, double amount)
{
    double *counter = g_new(double, 1);
    *counter = amount;
    if (amount > 0 && amount < LARGEST_NUMBER)
        g_hash_table_insert(holder->counters, g_strdup(name), counter);
    else
        g_free(counter);
}

/* sshare prints cpu=10, and scontrol cpu=N(10) or cpu=500(10). */
static void set_counters(Holder *holder, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        char *value = strchr(*item, '=');
        if (value == NULL || value == *item)
            continue;
        *value++ = '\0';
        set_counter(holder, *item,
                    g_ascii_strtod(strchr(value, '(') != NULL ? strchr(value, '(') + 1 : value, NULL));
    }
}

/* Account|User|Partition|RawUsage|GrpTRESRaw */
static gboolean read_association(UsageReader *reader, char **cells)
{
    guint depth = (guint)MIN(strspn(cells[0], " "), reader->lineage->len);
    const char *account = g_strstrip(cells[0]);
    Holder *holder =
        add_holder(reader, SCOPE_ASSOCIATION, account, g_strjoin("|", account, cells[1], cells[2], NULL));
    holder->parent = depth > 0 ? reader->lineage->pdata[depth - 1] : NULL;
    set_counters(holder, cells[4]);
    if (*cells[1] == '\0') {
        g_ptr_array_set_size(reader->lineage, (gint)depth);
        g_ptr_array_add(reader->lineage, holder);
    } else {
        set_counter(holder, RAW_USAGE, g_ascii_strtod(cells[3], NULL));
        reader->listed += g_ascii_strtod(cells[3], NULL);
    }
    static const char *const keys[] = {"Account", "User", "Partition"};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (*cells[i] != '\0' &&
            !draft_set(reader->draft, holder->entry, keys[i], cells[i], reader->origin, reader->error))
            return FALSE;
    return TRUE;
}

/* Name|UsageFactor|Flags */
static gboolean read_qos(UsageReader *reader, char **cells)
{
    Holder *qos = add_holder(reader, SCOPE_QOS, cells[0], g_strdup(cells[0]));
    qos->factor = *cells[1] != '\0' ? g_ascii_strtod(cells[1], NULL) : 1;
    qos->decays = word_index(cells[2], ',', "NoDecay") < 0;
    return TRUE;
}

/* Takes a run off a holder's counters, by as much of it as they still held when they were listed. */
static void take_off(Holder *holder, char **tres, double seconds)
{
    for (; *tres != NULL; tres++) {
        gsize length = strcspn(*tres, "=");
        g_autofree char *name = g_strndup(*tres, length);
        double *counter = g_hash_table_lookup(holder->counters, name);
        gint64 count = 0;
        if (counter != NULL && (*tres)[length] == '=' &&
            (strcmp(name, "mem") == 0 ? parse_size : parse_count)(*tres + length + 1, &count))
            *counter -= (double)count * seconds / MINUTE_S;
    }
}

/* The billing of a job, or else its CPUs. */
static gint64 billing_of(char **tres)
{
    gint64 cpus = 0;
    for (gint64 billing = 0; *tres != NULL; tres++)
        if (g_str_has_prefix(*tres, "billing=") && parse_count(*tres + strlen("billing="), &billing))
            return billing;
        else if (g_str_has_prefix(*tres, "cpu="))
            parse_count(*tres + strlen("cpu="), &cpus);
    return cpus;
}

/* A user without an association for the partition has a plain one, unless that has been deleted. */
static Holder *association_of(const UsageReader *reader, const char *account, const char *user,
                              const char *partition)
{
    Holder *found = NULL;
    for (int step = 0; step < 3 && found == NULL; step++) {
        g_autofree char *key = g_strjoin("|", account, step < 2 ? user : "", step < 1 ? partition : "", NULL);
        found = g_hash_table_lookup(reader->index, key);
    }
    return found;
}

/* What was left of a run's seconds when the counters were listed. */
static double seconds_left(const UsageReader *reader, gint64 start, gint64 end)
{
    double rate = reader->decay_per_s;
    if (rate == 0)
        return (double)(end - start);
    /* Slurm adds usage once a period, and decays it at once as if all were from the period's beginning. */
    double per_period = rate * (double)reader->calc_period_s;
    double kept = per_period > 0 ? per_period / expm1(per_period) : 1;
    return kept *
           (exp(rate * (double)(end - reader->taken_at)) - exp(rate * (double)(start - reader->taken_at))) /
           rate;
}

/* JobID|Submit|Account|User|Partition|QOS|Start|End|AllocTRES */
static gboolean read_run(UsageReader *reader, char **cells)
{
    gint64 start = 0;
    gint64 end = reader->taken_at;
    if (!g_ascii_string_to_signed(cells[6], 10, 1, MAX_TIME, &start, NULL))
        return !is_digit(*cells[6]) || strcmp(cells[6], "0") == 0 ||
               fail(reader->error, "%s: Start is not in seconds; collect again, or remove the file",
                    reader->origin.place);
    g_ascii_string_to_signed(cells[7], 10, 1, reader->taken_at, &end, NULL);
    start = MAX(start, reader->start);
    if (start >= end || !g_hash_table_add(reader->seen_runs, g_strjoin("|", cells[0], cells[6], NULL)))
        return TRUE;

    Holder *qos = g_hash_table_lookup(reader->index, cells[5]);
    const char *partition_qos = g_hash_table_lookup(reader->own_qos, cells[4]);
    double factor = qos != NULL ? qos->factor : 1;
    double whole_s = factor * (double)(end - start);
    double decayed_s = factor * seconds_left(reader, start, end);
    g_auto(GStrv) tres = g_strsplit(cells[8], ",", -1);
    Holder *const both[] = {qos,
                            partition_qos != NULL ? g_hash_table_lookup(reader->index, partition_qos) : NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(both); i++)
        if (both[i] != NULL && (i == 0 || both[i] != qos))
            take_off(both[i], tres, both[i]->decays ? decayed_s : whole_s);

    Holder *holder = association_of(reader, cells[2], cells[3], cells[4]);
    if (holder != NULL && entry_get(holder->entry, "User") != NULL) {
        double *usage = g_hash_table_lookup(holder->counters, RAW_USAGE);
        reader->taken_off += (double)billing_of(tres) * decayed_s;
        if (usage != NULL)
            *usage -= (double)billing_of(tres) * decayed_s;
    }
    for (; holder != NULL; holder = holder->parent)
        take_off(holder, tres, decayed_s);
    return TRUE;
}

static const struct {
    const char *header;
    guint columns;
    gboolean (*read)(UsageReader *reader, char **cells);
} tables[] = {
    {"Account|User|Partition|RawUsage|GrpTRESRaw", 5, read_association},
    {"Name|UsageFactor|Flags", 3, read_qos},
    {"JobID|Submit|Account|User|Partition|QOS|Start|End|AllocTRES", 9, read_run},
};

/* What follows `key` in a line of scontrol, up to one of `ends`; or NULL. The caller frees it. */
static char *value_after(const char *line, const char *key, const char *ends)
{
    const char *at = strstr(line, key);
    return at != NULL ? g_strndup(at + strlen(key), strcspn(at + strlen(key), ends)) : NULL;
}

/* A line of scontrol show config, partition or assoc_mgr. */
static gboolean read_scontrol_line(UsageReader *reader, char *line)
{
    if (g_str_has_prefix(line, "PartitionName=")) {
        g_hash_table_insert(reader->own_qos, value_after(line, "=", " "), value_after(line, " QoS=", " "));
    } else if (g_str_has_prefix(line, "QOS=")) {
        g_autofree char *name = value_after(line, "=", "(");
        g_autofree char *minutes = value_after(line, " GrpTRESMins=", " ");
        Holder *qos = g_hash_table_lookup(reader->index, name);
        if (qos != NULL && minutes != NULL)
            set_counters(qos, minutes);
    } else if (g_str_has_prefix(line, "Priority")) {
        gint64 seconds = 0;
        if (!parse_duration(g_strchomp(line + strcspn(line, "0123456789")), MINUTE_S, &seconds))
            return fail(reader->error, "%s: cannot read the time; collect again, or remove the file",
                        reader->origin.place);
        if (g_str_has_prefix(line, "PriorityCalcPeriod"))
            reader->calc_period_s = seconds;
        else
            reader->decay_per_s = seconds > 0 ? DECAY_PER_HALF_LIFE / (double)seconds : 0;
    }
    return TRUE;
}

static gboolean read_sections(UsageReader *reader, Lines *lines)
{
    gsize table = G_N_ELEMENTS(tables);
    for (char *line = NULL; (line = listing_next(lines, reader->error)) != NULL;) {
        g_autofree char *place = listing_place(lines);
        reader->origin.place = place;
        gsize begun = 0;
        while (begun < G_N_ELEMENTS(tables) && strcmp(line, tables[begun].header) != 0)
            begun++;
        g_auto(GStrv) cells = g_strsplit(line, "|", -1);
        if (begun < G_N_ELEMENTS(tables))
            table = begun;
        else if (cells[1] != NULL &&
                 (table == G_N_ELEMENTS(tables) || g_strv_length(cells) != tables[table].columns))
            return fail(reader->error,
                        "%s: not as gpusim collect wrote it; collect again, or remove the file", place);
        else if (!(cells[1] != NULL ? tables[table].read(reader, cells) : read_scontrol_line(reader, line)))
            return FALSE;
    }
    return *reader->error == NULL;
}

static gboolean hand_over(const UsageReader *reader, const Holder *holder)
{
    Draft *draft = reader->draft;
    Entry *entry = holder->entry;
    double growth =
        holder->decays ? exp(reader->decay_per_s * (double)(reader->taken_at - reader->start)) : 1;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(holder->counters), (GCompareFunc)strcmp);
    g_autoptr(GString) minutes = g_string_new(NULL);
    g_autoptr(GString) usage = g_string_new("0");
    for (const GList *name = names; name != NULL; name = name->next) {
        double amount = growth * *(const double *)g_hash_table_lookup(holder->counters, name->data);
        if (!(amount >= 1 && amount < LARGEST_NUMBER))
            continue;
        if (strcmp(name->data, RAW_USAGE) == 0)
            g_string_printf(usage, "%.0f", amount);
        else
            g_string_append_printf(minutes, "%s%s=%.0f", minutes->len > 0 ? "," : "",
                                   (const char *)name->data, amount);
    }
    if ((minutes->len > 0 &&
         !draft_set(draft, entry, "GrpTRESRaw", minutes->str, entry->origin, reader->error)) ||
        (entry_get(entry, "User") != NULL &&
         !draft_set(draft, entry, "RawUsage", usage->str, entry->origin, reader->error)))
        return FALSE;
    if (entry->scope == SCOPE_QOS)
        return minutes->len == 0 || draft_add(draft, entry, reader->error);
    g_ptr_array_add(draft->shares, entry);
    return TRUE;
}

/* Why the usage at the start cannot be worked out, or NULL. */
static const char *find_obstacle(const UsageReader *reader)
{
    if (reader->start < reader->since || reader->start > reader->taken_at)
        return "the replay begins outside the period that was collected";
    if (reader->decay_per_s * (double)(reader->taken_at - reader->start) >
        MOST_HALF_LIVES * DECAY_PER_HALF_LIFE)
        return "too much of it had decayed by the day of collection";
    /* The margin is for usage that Slurm has not added up yet, which it does every few minutes. */
    return reader->taken_off > 1.02 * reader->listed ? "it was reset before the day of collection" : NULL;
}

static gboolean read_opening(UsageReader *reader, Lines *lines)
{
    const char *line = listing_next(lines, reader->error);
    if (line == NULL)
        return FALSE;
    gint64 *const times[] = {&reader->taken_at, &reader->since};
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++) {
        line += strcspn(line, "0123456789");
        scan_digits(&line, times[i]);
    }
    reader->start = reader->draft->trace != NULL ? replay_start(reader->draft->trace) : reader->since;
    return TRUE;
}

gboolean read_usage(Draft *draft, Lines *lines, GError **error)
{
    g_autoptr(GPtrArray) holders = g_ptr_array_new_with_free_func(holder_free);
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) own_qos = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) seen_runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lineage = g_ptr_array_new();
    UsageReader reader = {.draft = draft,
                          .holders = holders,
                          .index = index,
                          .own_qos = own_qos,
                          .seen_runs = seen_runs,
                          .lineage = lineage,
                          .error = error};
    if (!read_opening(&reader, lines) || !read_sections(&reader, lines))
        return FALSE;
    const char *obstacle = find_obstacle(&reader);
    if (obstacle != NULL)
        warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "The usage at the start is not known, since %s. gpusim collect --history adds earlier jobs "
                "in its place.",
                obstacle);
    for (guint i = 0; obstacle == NULL && i < holders->len; i++)
        if (!hand_over(&reader, holders->pdata[i]))
            return FALSE;
    return TRUE;
}
