#include "analysis/comparison/differences.h"

#include "base/duration.h"
#include "base/hostlist.h"
#include "base/words.h"
#include "config/writing/statements.h"

#include <string.h>

enum {
    MOST_LINES = 200
};

typedef struct {
    Warnings *lines;
    guint left_out;
    DifferenceFunc func;
    gpointer data;
} Listener;

/* A cluster's statements, each under what its line begins with, such as "PartitionName=gpu". */
typedef struct {
    GPtrArray *statements, *subjects;
    GHashTable *by_subject;
    GHashTable *by_node; /* the statements of nodes, by each node's name */
} Index;

static const char *value_of(const Statement *statement, const char *key)
{
    for (guint i = 0; statement != NULL && i < statement->words->len; i += 2)
        if (strcmp(statement->words->pdata[i], key) == 0)
            return statement->words->pdata[i + 1];
    return NULL;
}

static char *subject_of(const Statement *statement, const char *account)
{
    const char *partition = value_of(statement, "Partition");
    const char *topology = value_of(statement, "Topology");
    switch (statement->scope) {
    case SCOPE_PARTITION:
        return g_strconcat("PartitionName=", statement->name, NULL);
    case SCOPE_TOPOLOGY:
        return g_strconcat("TopologyName=", statement->name, NULL);
    case SCOPE_SWITCH:
    case SCOPE_BLOCK:
        return g_strconcat(statement->scope == SCOPE_SWITCH ? "SwitchName=" : "BlockName=", statement->name,
                           topology != NULL ? " Topology=" : NULL, topology, NULL);
    case SCOPE_QOS:
        return g_strconcat("QOS=", statement->name, NULL);
    case SCOPE_RESERVATION:
        return g_strconcat("ReservationName=", statement->name, NULL);
    case SCOPE_CREDENTIAL:
        return g_strdup(statement->name);
    case SCOPE_DOWN_NODES:
        return g_strconcat("DownNodes=", statement->name,
                           value_of(statement, "StartTime") ? " StartTime=" : NULL,
                           value_of(statement, "StartTime"), NULL);
    default:
        return !statement->is_user ? g_strconcat("Account=", statement->name, NULL)
                                   : g_strconcat("User=", statement->name, " Account=", account,
                                                 partition != NULL ? " Partition=" : NULL, partition, NULL);
    }
}

/* A limit with dates is a statement of its own, which has no other key. */
static char *subject_with_period(const Statement *statement, const char *account)
{
    g_autofree char *subject = subject_of(statement, account);
    const char *start = value_of(statement, "StartTime");
    const char *end = value_of(statement, "EndTime");
    if (!(statement->scope & (SCOPE_QOS | SCOPE_ASSOCIATION)) || (start == NULL && end == NULL))
        return g_steal_pointer(&subject);
    return g_strdup_printf("%s, its %s %s %s", subject,
                           (const char *)statement->words->pdata[statement->words->len - 2],
                           start != NULL ? "from" : "until", start != NULL ? start : end);
}

static void index_init(Index *index, const GpusimCluster *cluster)
{
    *index = (Index){statements_new(), g_ptr_array_new_with_free_func(g_free),
                     g_hash_table_new(g_str_hash, g_str_equal),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    state_nodes(cluster, index->statements);
    state_partitions(cluster, cluster->settings, index->statements);
    state_topologies(cluster, NULL, index->statements);
    state_qos(cluster, index->statements);
    state_associations(cluster, index->statements);
    state_credentials(cluster, index->statements);
    state_reservations(cluster, index->statements);
    state_outages(cluster, index->statements);
    const char *account = "";
    for (guint i = 0; i < index->statements->len; i++) {
        Statement *statement = index->statements->pdata[i];
        if (statement->scope == SCOPE_NODE) {
            g_autoptr(GPtrArray) names = hostlist_expand(statement->name, NULL);
            for (guint node = 0; names != NULL && node < names->len; node++)
                g_hash_table_insert(index->by_node, g_strdup(names->pdata[node]), statement);
            continue;
        }
        account = statement->is_user ? account : statement->name;
        g_autofree char *subject = subject_with_period(statement, account);
        if (g_hash_table_contains(index->by_subject, subject))
            continue; /* an account that is named again for more users */
        g_hash_table_insert(index->by_subject, subject, statement);
        g_ptr_array_add(index->subjects, g_steal_pointer(&subject));
    }
}

static void index_clear(Index *index)
{
    g_hash_table_unref(index->by_node);
    g_hash_table_unref(index->by_subject);
    g_ptr_array_unref(index->subjects);
    g_ptr_array_unref(index->statements);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Index, index_clear)

static void add_line(Listener *listener, const char *subject, const char *now, const char *was)
{
    g_autofree char *line = g_strchug(g_strdup_printf("%s%s (%s)", subject, now, was));
    if (warnings_count(listener->lines) + 1 < MOST_LINES)
        warn(listener->lines, "%s", line);
    else
        listener->left_out++;
}

static void compare_values(Listener *listener, Scope scope, const char *key, const char *before,
                           const char *after, GString *now, GString *was)
{
    if (g_strcmp0(before, after) == 0)
        return;
    g_string_append_printf(now, after != NULL ? " %s=%s" : " without %s%s", key, after != NULL ? after : "");
    if (before != NULL)
        g_string_append_printf(was, "%s %s=%s", was->len == 0 ? "was" : "", key, before);
    listener->func(scope, key, after, listener->data);
}

/* Either statement may be NULL. */
static void compare_statements(Listener *listener, const char *subject, const Statement *before,
                               const Statement *after)
{
    if (after == NULL) {
        add_line(listener, subject, "", "removed");
        return;
    }
    g_autoptr(GString) now = g_string_new(NULL);
    g_autoptr(GString) was = g_string_new(NULL);
    for (guint i = 0; i < after->words->len; i += 2) {
        const char *key = after->words->pdata[i];
        gsize length = now->len;
        compare_values(listener, after->scope, key, value_of(before, key), after->words->pdata[i + 1], now,
                       was);
        if (strstr(subject, now->str + length) != NULL) /* such as an outage's StartTime */
            g_string_truncate(now, length);
    }
    for (guint i = 0; before != NULL && i < before->words->len; i += 2)
        if (value_of(after, before->words->pdata[i]) == NULL)
            compare_values(listener, after->scope, before->words->pdata[i], before->words->pdata[i + 1], NULL,
                           now, was);
    if (before == NULL || now->len > 0)
        add_line(listener, subject, now->str,
                 before == NULL ? "new"
                 : was->len > 0 ? was->str
                                : "was not set");
}

static gboolean tracks_all_of(const GpusimCluster *cluster, const GpusimCluster *other)
{
    if (cluster->accounting.tracked_tres == NULL || other->accounting.tracked_tres == NULL)
        return cluster->accounting.tracked_tres == NULL;
    g_auto(GStrv) names = g_strsplit(other->accounting.tracked_tres, ",", -1);
    for (char **name = names; *name != NULL; name++)
        if (word_index(cluster->accounting.tracked_tres, ',', *name) < 0)
            return FALSE;
    return TRUE;
}

static gboolean is_unset(const Key *key, const char *value)
{
    return value == NULL || (key->harmless != NULL && is_one_of(value, key->harmless));
}

/* scontrol show config lists the defaults too, and has spellings of its own. */
static gboolean means_the_same(const Key *key, const GpusimCluster *before, const GpusimCluster *after)
{
    if (strcmp(key->name, VERSION_KEY) == 0)
        return before->release == after->release;
    if (strcmp(key->name, "AccountingStorageTRES") == 0)
        return tracks_all_of(before, after) && tracks_all_of(after, before);
    const char *old = g_hash_table_lookup(before->settings, key->name);
    const char *new = g_hash_table_lookup(after->settings, key->name);
    if (is_unset(key, old) && is_unset(key, new))
        return TRUE;
    old = old != NULL ? old : key->harmless;
    new = new != NULL ? new : key->harmless;
    gint64 old_s = 0;
    gint64 new_s = 0;
    return old != NULL && new != NULL &&
           (same_word(old, new) ||
            ((strpbrk(old, ":-") != NULL || strpbrk(new, ":-") != NULL) && parse_slurm_limit(old, &old_s) &&
             parse_slurm_limit(new, &new_s) && old_s == new_s));
}

static void compare_settings(Listener *listener, const GpusimCluster *before, const GpusimCluster *after)
{
    const Key *key = NULL;
    for (guint i = 0; (key = key_at(i)) != NULL; i++) {
        g_autoptr(GString) now = g_string_new(NULL);
        g_autoptr(GString) was = g_string_new(NULL);
        if ((key->scopes & SCOPE_GLOBAL) && !means_the_same(key, before, after))
            compare_values(listener, SCOPE_GLOBAL, key->name,
                           g_hash_table_lookup(before->settings, key->name),
                           g_hash_table_lookup(after->settings, key->name), now, was);
        if (now->len > 0)
            add_line(listener, "", now->str, was->len > 0 ? was->str : "was not set");
    }
}

/* Nodes that were alike and still are share a line. With `only_removed`, `cluster` is the earlier one. */
static void compare_nodes(Listener *listener, const GpusimCluster *cluster, const Index *before,
                          const Index *after, gboolean only_removed)
{
    g_autoptr(Names) pairs = names_new();
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < cluster->node_count; i++) {
        const char *name = cluster->nodes[i].name;
        gconstpointer now = g_hash_table_lookup(after->by_node, name);
        if (only_removed && now != NULL)
            continue;
        g_autofree char *pair = g_strdup_printf("%p %p", g_hash_table_lookup(before->by_node, name), now);
        guint kind = names_intern(pairs, pair) - 1;
        if (kind == members->len)
            g_ptr_array_add(members, g_ptr_array_new());
        g_ptr_array_add(members->pdata[kind], (gpointer)name);
    }
    for (guint kind = 0; kind < members->len; kind++) {
        const GPtrArray *names = members->pdata[kind];
        g_autoptr(GString) subject = g_string_new("NodeName=");
        hostlist_append(subject, (const char *const *)names->pdata, names->len);
        compare_statements(listener, subject->str, g_hash_table_lookup(before->by_node, names->pdata[0]),
                           g_hash_table_lookup(after->by_node, names->pdata[0]));
    }
}

static void list_what_ifs(Listener *listener, const GpusimCluster *of, const GpusimCluster *not_of,
                          const char *remark)
{
    for (char **line = of->what_if_lines; *line != NULL; line++)
        if (!g_strv_contains((const char *const *)not_of->what_if_lines, *line))
            add_line(listener, *line, "", remark);
}

void find_differences(const GpusimCluster *before, const GpusimCluster *after, Warnings *lines,
                      DifferenceFunc func, gpointer data)
{
    Listener listener = {.lines = lines, .func = func, .data = data};
    g_auto(Index) old;
    index_init(&old, before);
    g_auto(Index) new;
    index_init(&new, after);
    compare_settings(&listener, before, after);
    compare_nodes(&listener, after, &old, &new, FALSE);
    compare_nodes(&listener, before, &old, &new, TRUE);
    for (guint i = 0; i < new.subjects->len; i++)
        compare_statements(&listener, new.subjects->pdata[i],
                           g_hash_table_lookup(old.by_subject, new.subjects->pdata[i]),
                           g_hash_table_lookup(new.by_subject, new.subjects->pdata[i]));
    for (guint i = 0; i < old.subjects->len; i++)
        if (!g_hash_table_contains(new.by_subject, old.subjects->pdata[i]))
            compare_statements(&listener, old.subjects->pdata[i], NULL, NULL);
    list_what_ifs(&listener, after, before, "what-if");
    list_what_ifs(&listener, before, after, "removed");
    if (listener.left_out > 0)
        warn(lines, "... and %u more", listener.left_out);
}
