/* A cluster's names as aliases, and a trace and its cluster under those, to be shared. */
#include "config/writing/disguise.h"

#include "base/hostlist.h"
#include "base/words.h"
#include "config/writing/yaml.h"
#include "model/trace.h"

#include <gpusim/convert.h>

static const struct {
    const char *keys; /* whose values are names of this kind */
    Scope scope;      /* of the statements that bear such a name */
} places[ALIAS_TEXT] = {
    [ALIAS_USER] = {"User|Users", 0},
    [ALIAS_ACCOUNT] = {"Account|Accounts|AllowAccounts|DenyAccounts|DefaultAccount|Parent",
                       SCOPE_ASSOCIATION},
    [ALIAS_JOB] = {"JobName", 0},
    [ALIAS_PARTITION] = {"Partition|PartitionName", SCOPE_PARTITION},
    [ALIAS_QOS] = {"QOS|DefaultQOS|AllowQos|DenyQos|Preempt", SCOPE_QOS},
    [ALIAS_RESERVATION] = {"Reservation", SCOPE_RESERVATION | SCOPE_STANDING},
    [ALIAS_FEATURE] = {"Features", 0},
    [ALIAS_LICENSE] = {"Licenses", 0},
    [ALIAS_NODE] = {"Nodes|Switches|Topology",
                    SCOPE_NODE | SCOPE_DOWN_NODES | SCOPE_TOPOLOGY | SCOPE_SWITCH | SCOPE_BLOCK},
};

/* ALIAS_KINDS if it has no name to hide. */
static AliasKind kind_of_name(Scope scope)
{
    for (AliasKind kind = 0; kind < G_N_ELEMENTS(places); kind++)
        if (places[kind].scope & scope)
            return kind;
    return ALIAS_KINDS;
}

/* A setting that is not modelled, or is a program, may be any text, of which a replay needs none. */
static gboolean is_free_text(const Key *key, const char *value)
{
    if (key->support != SUPPORT_IGNORED)
        return is_one_of(key->name, "ClusterName|Epilog");
    return value[strspn(value, "0123456789")] != '\0' &&
           (key->harmless == NULL || !is_one_of(value, key->harmless));
}

/* Likewise. */
static AliasKind kind_of_value(Scope scope, const char *key, const char *value)
{
    for (AliasKind kind = 0; kind < G_N_ELEMENTS(places); kind++)
        if (is_one_of(key, places[kind].keys))
            return kind;
    const Key *known = scope == SCOPE_GLOBAL ? key_find(scope, key) : NULL;
    return known != NULL && is_free_text(known, value) ? ALIAS_TEXT : ALIAS_KINDS;
}

typedef void (*NameFunc)(AliasKind kind, char **list, gpointer data);

static void for_each_name(const GPtrArray *statements, NameFunc visit, gpointer data)
{
    for (guint i = 0; i < statements->len; i++) {
        Statement *statement = statements->pdata[i];
        char **words = (char **)statement->words->pdata;
        visit(statement->is_user ? ALIAS_USER : kind_of_name(statement->scope), &statement->name, data);
        for (guint key = 0; key < statement->words->len; key += 2)
            visit(kind_of_value(statement->scope, words[key], words[key + 1]), &words[key + 1], data);
    }
}

static void meet_people(AliasKind kind, char **list, gpointer aliases)
{
    if (kind <= ALIAS_ACCOUNT)
        aliases_meet_list(aliases, kind, *list);
}

static void meet_any(AliasKind kind, char **list, gpointer aliases)
{
    if (kind != ALIAS_KINDS)
        aliases_meet_list(aliases, kind, *list);
}

static void meet_credentials(GpusimAliases *aliases, const GpusimCluster *cluster)
{
    for (guint i = 0; cluster->maui != NULL && i < cluster->maui->credentials->len; i++) {
        g_auto(GStrv) words =
            g_strsplit(((const Credential *)cluster->maui->credentials->pdata[i])->name, " ", -1);
        char **last = words + g_strv_length(words) - 2; /* a kind, then a name */
        if (strcmp(last[1], "DEFAULT") != 0)
            aliases_meet(aliases,
                         strcmp(last[0], "class") == 0  ? ALIAS_PARTITION
                         : strcmp(last[0], "user") == 0 ? ALIAS_USER
                                                        : ALIAS_ACCOUNT,
                         last[1]);
    }
}

gboolean gpusim_aliases_add_cluster(GpusimAliases *aliases, const GpusimCluster *cluster)
{
    g_autoptr(GPtrArray) statements = state_cluster(cluster);
    for_each_name(statements, meet_people, aliases);
    meet_credentials(aliases, cluster);
    for (guint i = 0; i < cluster->node_count; i++)
        aliases_meet(aliases, ALIAS_NODE, cluster->nodes[i].name);
    for_each_name(statements, meet_any, aliases);
    return TRUE;
}

static void for_each_name_in_draft(const Draft *draft, NameFunc meet, GpusimAliases *aliases)
{
    for (guint e = 0; e < draft->entries->len; e++) {
        const Entry *entry = draft->entries->pdata[e];
        if (entry->name != NULL && !same_word(entry->name, "DEFAULT") && entry->scope != SCOPE_ASSOCIATION)
            meet(kind_of_name(entry->scope), (char **)&entry->name, aliases);
        for (guint i = 0; i < entry->items->len; i++) {
            const Item *item = &g_array_index(entry->items, Item, i);
            if (item->value != NULL && !is_one_of(item->value, "ALL|(null)|N/A"))
                meet(kind_of_value(entry->scope, item->key->name, item->value), (char **)&item->value,
                     aliases);
        }
    }
}

void aliases_add_draft(GpusimAliases *aliases, const Draft *draft)
{
    for_each_name_in_draft(draft, meet_people, aliases);
    for_each_name_in_draft(draft, meet_any, aliases);
}

typedef struct {
    GpusimAliases *aliases;
    GRegex *license_tres;
    Names *nodes; /* a node's number here is that of its alias; NULL if nodes get aliases as other names do */
} Disguise;

/* A replay takes nodes in the order of their names, so unless all are plain, all are numbered in that order.
 */
static Names *number_nodes(const GpusimAliases *aliases, const GpusimCluster *cluster)
{
    guint plain = 0;
    while (plain < cluster->node_count && could_be_any_sites(aliases, cluster->nodes[plain].name))
        plain++;
    Names *nodes = plain < cluster->node_count ? names_new() : NULL;
    for (guint i = 0; nodes != NULL && i < cluster->node_count; i++)
        names_intern(nodes, cluster->nodes[i].name);
    return nodes;
}

static char *numbered_hosts(Names *nodes, const char *list)
{
    g_autoptr(GPtrArray) hosts = hostlist_expand(list, NULL);
    g_autoptr(GPtrArray) renamed = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; hosts != NULL && i < hosts->len; i++)
        g_ptr_array_add(renamed, g_strdup_printf("node-%u", names_intern(nodes, hosts->pdata[i])));
    GString *out = g_string_new(NULL);
    hostlist_append(out, (const char *const *)renamed->pdata, renamed->len);
    return g_string_free(out, FALSE);
}

static gboolean append_license(const GMatchInfo *match, GString *out, gpointer aliases)
{
    g_autofree char *name = g_match_info_fetch(match, 0);
    g_string_append(out, aliases_meet(aliases, ALIAS_LICENSE, name));
    return FALSE;
}

static void rename_list(AliasKind kind, char **list, gpointer data)
{
    const Disguise *disguise = data;
    g_autofree char *old = *list;
    if (kind == ALIAS_KINDS)
        *list = g_regex_replace_eval(disguise->license_tres, old, -1, 0, 0, append_license, disguise->aliases,
                                     NULL);
    else if (kind == ALIAS_NODE && disguise->nodes != NULL)
        *list = numbered_hosts(disguise->nodes, old);
    else
        *list = g_strdup(aliases_meet_list(disguise->aliases, kind, old));
}

static void disguise_jobs(Disguise *disguise, GpusimTrace *trace, GArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        Request request = *trace_request(trace, job);
        const struct {
            AliasKind kind;
            Name *name;
        } names[] = {
            {ALIAS_USER, &job->user},
            {ALIAS_ACCOUNT, &job->account},
            {ALIAS_JOB, &job->name},
            {ALIAS_JOB, &request.job_class},
            {ALIAS_QOS, &job->qos},
            {ALIAS_NODE, &job->node_list},
            {ALIAS_NODE, &request.required_nodes},
            {ALIAS_NODE, &request.excluded_nodes},
            {ALIAS_PARTITION, &request.partitions},
            {ALIAS_RESERVATION, &request.reservation},
            {ALIAS_FEATURE, &request.constraint},
            {ALIAS_LICENSE, &request.licenses},
        };
        for (gsize each = 0; each < G_N_ELEMENTS(names); each++) {
            if (*names[each].name == 0)
                continue;
            g_autofree char *text = g_strdup(trace_text(trace, *names[each].name));
            rename_list(names[each].kind, &text, disguise);
            *names[each].name = names_intern(trace->names, text);
        }
        job->request = trace_intern_request(trace, &request);
    }
}

static void meet_owners(GpusimAliases *aliases, const GpusimTrace *trace, const GArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        aliases_meet(aliases, ALIAS_USER, trace_text(trace, g_array_index(jobs, Job, i).user));
        aliases_meet(aliases, ALIAS_ACCOUNT, trace_text(trace, g_array_index(jobs, Job, i).account));
    }
}

char *gpusim_disguise(GpusimTrace *trace, const GpusimCluster *cluster)
{
    if (cluster->maui != NULL || *cluster->what_if_lines != NULL)
        return NULL;
    g_autoptr(GpusimAliases) aliases = gpusim_aliases_new();
    g_autoptr(GRegex) tres = g_regex_new("(?<=license/)[^=,]+", G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GPtrArray) statements = state_cluster(cluster);
    for_each_name(statements, meet_people, aliases);
    meet_owners(aliases, trace, trace->history);
    meet_owners(aliases, trace, trace->jobs);

    Disguise disguise = {aliases, tres, number_nodes(aliases, cluster)};
    for_each_name(statements, rename_list, &disguise);
    disguise_jobs(&disguise, trace, trace->history);
    disguise_jobs(&disguise, trace, trace->jobs);
    g_clear_pointer(&disguise.nodes, names_free);
    return statements_to_yaml(cluster, statements);
}
