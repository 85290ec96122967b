/* A trace and its cluster under made-up names, to be shared. */
#include "base/hostlist.h"
#include "base/words.h"
#include "config/writing/yaml.h"
#include "model/trace.h"

#include <gpusim/convert.h>

typedef enum {
    USERS,
    ACCOUNTS,
    JOBS,
    PARTITIONS,
    QOS,
    RESERVATIONS,
    FEATURES,
    LICENSES,
    NODES,
    KIND_COUNT,
} Kind;

#define COUNT_MARKS ":*" /* as in matlab:2 and a100*2 */

static const struct {
    const char *noun;
    const char *keys;    /* whose values are names of this kind */
    const char *between; /* what parts the names of a list */
    Scope scope;         /* of the statements that bear such a name */
    gboolean is_caseless, may_be_plain;
} kinds[KIND_COUNT] = {
    [USERS] = {"user", "Users", ",", 0, FALSE, FALSE},
    [ACCOUNTS] = {"account", "Accounts|AllowAccounts|DenyAccounts|DefaultAccount|Parent", ",",
                  SCOPE_ASSOCIATION, TRUE, FALSE},
    [JOBS] = {"job", "JobName", "", 0, FALSE, FALSE},
    [PARTITIONS] = {"partition", "Partition", ",", SCOPE_PARTITION, FALSE, TRUE},
    [QOS] = {"qos", "QOS|DefaultQOS|AllowQos|DenyQos|Preempt", ",", SCOPE_QOS, TRUE, TRUE},
    [RESERVATIONS] = {"reservation", "Reservation", ",", SCOPE_RESERVATION, FALSE, TRUE},
    [FEATURES] = {"feature", "Features", ",&|()[] " COUNT_MARKS, 0, TRUE, TRUE},
    [LICENSES] = {"license", "Licenses", ",|" COUNT_MARKS, 0, TRUE, FALSE},
    [NODES] = {"node", "Nodes", NULL, SCOPE_NODE | SCOPE_DOWN_NODES, FALSE, TRUE},
};

/* A name made of these words, GPU models and short numbers could be any site's. */
#define PLAIN_NAME                                                                                        \
    "^(?:(?>all|default|normal|main|general|standard|batch|compute|cpu|gpu|mig|node|debug|test|dev|"      \
    "interactive|short|medium|long|high|low|big|large|small|mem|shared|serial|parallel|preempt|priority|" \
    "scavenger|maint|amd|intel|nvlink|ib|(?:[ahlptv]|rtx)\\d{1,4}s?(?!\\d)|[cgn](?![a-z]))"               \
    "|\\d{1,4}(?!\\d)|[-_.])+$"

typedef struct {
    Names *met[KIND_COUNT]; /* a name's number here is that of its stand-in */
    GRegex *plain, *license_tres;
    gboolean keeps_nodes;
} Disguise;

static gboolean is_plain(const Disguise *disguise, const char *name)
{
    return g_regex_match(disguise->plain, name, 0, NULL);
}

static gboolean stays(const Disguise *disguise, Kind kind, const char *name)
{
    if (*name == '\0' || (kind == ACCOUNTS && same_word(name, "root")))
        return TRUE;
    return kinds[kind].may_be_plain && (kind != NODES || disguise->keeps_nodes) && is_plain(disguise, name);
}

static void append_name(Disguise *disguise, Kind kind, const char *text, gsize length, GString *out)
{
    g_autofree char *name =
        kinds[kind].is_caseless ? g_ascii_strdown(text, (gssize)length) : g_strndup(text, length);
    if (stays(disguise, kind, name))
        g_string_append_len(out, text, (gssize)length);
    else
        g_string_append_printf(out, "%s-%u", kinds[kind].noun, names_intern(disguise->met[kind], name));
}

static void append_hosts(Disguise *disguise, const char *list, GString *out)
{
    g_autoptr(GPtrArray) hosts = hostlist_expand(list, NULL);
    g_autoptr(GPtrArray) renamed = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; hosts != NULL && i < hosts->len; i++) {
        GString *name = g_string_new(NULL);
        append_name(disguise, NODES, hosts->pdata[i], strlen(hosts->pdata[i]), name);
        g_ptr_array_add(renamed, g_string_free(name, FALSE));
    }
    hostlist_append(out, (const char *const *)renamed->pdata, renamed->len);
}

static void append_list(Disguise *disguise, Kind kind, const char *list, GString *out)
{
    for (const char *at = list; *at != '\0';) {
        if (*at == '-' && kind <= ACCOUNTS) /* a reservation bars this one */
            g_string_append_c(out, *at++);
        gsize length = strcspn(at, kinds[kind].between);
        if (at > list && strchr(COUNT_MARKS, at[-1]) != NULL && strspn(at, "0123456789") == length)
            g_string_append_len(out, at, (gssize)length);
        else
            append_name(disguise, kind, at, length, out);
        at += length;
        if (*at != '\0')
            g_string_append_c(out, *at++);
    }
}

static char *renamed(Disguise *disguise, Kind kind, const char *list)
{
    GString *out = g_string_new(NULL);
    if (kind == NODES)
        append_hosts(disguise, list, out);
    else
        append_list(disguise, kind, list, out);
    return g_string_free(out, FALSE);
}

static void rename_in_trace(Disguise *disguise, GpusimTrace *trace, Kind kind, Name *name)
{
    g_autofree char *text = *name != 0 ? renamed(disguise, kind, trace_text(trace, *name)) : NULL;
    *name = text != NULL ? names_intern(trace->names, text) : 0;
}

static void disguise_jobs(Disguise *disguise, GpusimTrace *trace, GArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        Request request = *trace_request(trace, job);
        const struct {
            Kind kind;
            Name *name;
        } places[] = {
            {USERS, &job->user},
            {ACCOUNTS, &job->account},
            {JOBS, &job->name},
            {QOS, &job->qos},
            {NODES, &job->node_list},
            {NODES, &request.required_nodes},
            {NODES, &request.excluded_nodes},
            {PARTITIONS, &request.partitions},
            {RESERVATIONS, &request.reservation},
            {FEATURES, &request.constraint},
            {LICENSES, &request.licenses},
        };
        for (gsize place = 0; place < G_N_ELEMENTS(places); place++)
            rename_in_trace(disguise, trace, places[place].kind, places[place].name);
        job->request = trace_intern_request(trace, &request);
    }
}

static gboolean append_license(const GMatchInfo *match, GString *out, gpointer disguise)
{
    g_autofree char *name = g_match_info_fetch(match, 0);
    append_name(disguise, LICENSES, name, strlen(name), out);
    return FALSE;
}

/* A setting that is not modelled, or is a program, may be any text, of which a replay needs none. */
static gboolean is_free_text(const Key *key, const char *value)
{
    if (key->support != SUPPORT_IGNORED)
        return is_one_of(key->name, "ClusterName|Epilog");
    return value[strspn(value, "0123456789")] != '\0' &&
           (key->harmless == NULL || !is_one_of(value, key->harmless));
}

static char *disguised_value(Disguise *disguise, Scope scope, const char *key, const char *value)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (is_one_of(key, kinds[kind].keys))
            return renamed(disguise, kind, value);
    if (scope == SCOPE_GLOBAL && is_free_text(key_find(scope, key), value))
        return g_strdup("hidden");
    return g_regex_replace_eval(disguise->license_tres, value, -1, 0, 0, append_license, disguise, NULL);
}

static void disguise_statement(Disguise *disguise, Statement *statement)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (statement->is_user ? kind == USERS : (kinds[kind].scope & statement->scope) != 0) {
            g_autofree char *name = statement->name;
            statement->name = renamed(disguise, kind, name);
        }
    for (guint i = 0; i < statement->words->len; i += 2) {
        g_autofree char *value = statement->words->pdata[i + 1];
        statement->words->pdata[i + 1] =
            disguised_value(disguise, statement->scope, statement->words->pdata[i], value);
    }
}

/* Nodes go by the order of their names, so either all of those stay or all are numbered in that order. */
static void meet_nodes(Disguise *disguise, const GpusimCluster *cluster)
{
    disguise->keeps_nodes = TRUE;
    for (guint i = 0; i < cluster->node_count; i++) {
        disguise->keeps_nodes &= is_plain(disguise, cluster->nodes[i].name);
        names_intern(disguise->met[NODES], cluster->nodes[i].name);
    }
}

char *gpusim_disguise(GpusimTrace *trace, const GpusimCluster *cluster)
{
    if (cluster->maui != NULL || *cluster->what_if_lines != NULL)
        return NULL;
    g_autoptr(GRegex) plain = g_regex_new(PLAIN_NAME, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) tres = g_regex_new("(?<=license/)[^=,]+", G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    Disguise disguise = {.plain = plain, .license_tres = tres};
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        disguise.met[kind] = names_new();

    meet_nodes(&disguise, cluster);
    g_autoptr(GPtrArray) statements = state_cluster(cluster);
    for (guint i = 0; i < statements->len; i++)
        disguise_statement(&disguise, statements->pdata[i]);
    disguise_jobs(&disguise, trace, trace->history);
    disguise_jobs(&disguise, trace, trace->jobs);

    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        names_free(disguise.met[kind]);
    return statements_to_yaml(cluster, statements);
}
