/* Where a trace keeps the names that get aliases. */
#include "base/hostlist.h"
#include "base/words.h"
#include "model/trace.h"

/* With `only_aliases`, just the names that look like one, so that they keep their numbers. */
static void meet_people(GpusimAliases *aliases, const GpusimTrace *trace, const GArray *jobs,
                        gboolean only_aliases)
{
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        const Name names[] = {
            [ALIAS_USER] = job->user, [ALIAS_ACCOUNT] = job->account, [ALIAS_JOB] = job->name};
        for (AliasKind kind = 0; kind < G_N_ELEMENTS(names); kind++)
            if (!only_aliases || is_alias(kind, trace_text(trace, names[kind])))
                aliases_meet(aliases, kind, trace_text(trace, names[kind]));
    }
}

/* The nodes are only gathered. */
static void meet_places(const GpusimTrace *trace, const GArray *jobs, GHashTable *node_lists)
{
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        const Request *request = trace_request(trace, job);
        trace_show(trace, ALIAS_PARTITION, request->partitions);
        trace_show(trace, ALIAS_QOS, job->qos);
        if (request->job_class != 0)
            trace_show(trace, ALIAS_JOB, request->job_class);
        trace_show(trace, ALIAS_RESERVATION, request->reservation);
        trace_show(trace, ALIAS_FEATURE, request->constraint);
        trace_show(trace, ALIAS_LICENSE, request->licenses);
        const Name lists[] = {job->node_list, request->required_nodes, request->excluded_nodes};
        for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
            g_hash_table_add(node_lists, (gpointer)trace_text(trace, lists[list]));
    }
}

static int compare_hosts(gconstpointer a, gconstpointer b)
{
    return compare_naturally(a, b);
}

/* In the order of their names, which is the order in which a replay takes nodes. */
static void meet_nodes(GpusimAliases *aliases, GHashTable *node_lists)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    gpointer list = NULL;
    for (g_hash_table_iter_init(&each, node_lists); g_hash_table_iter_next(&each, &list, NULL);) {
        g_autoptr(GPtrArray) names = hostlist_expand(list, NULL);
        for (guint i = 0; names != NULL && i < names->len; i++)
            g_hash_table_add(hosts, g_strdup(names->pdata[i]));
    }
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(hosts), compare_hosts);
    for (const GList *host = sorted; host != NULL; host = host->next)
        aliases_meet(aliases, ALIAS_NODE, host->data);
}

void gpusim_aliases_cover_trace(GpusimAliases *aliases, GpusimTrace *trace)
{
    trace->aliases = aliases;
    for (int only_aliases = TRUE; only_aliases >= FALSE; only_aliases--) {
        meet_people(aliases, trace, trace->history, only_aliases);
        meet_people(aliases, trace, trace->jobs, only_aliases);
        meet_people(aliases, trace, trace->tried, only_aliases);
    }
    g_autoptr(GHashTable) node_lists = g_hash_table_new(NULL, NULL);
    meet_places(trace, trace->history, node_lists);
    meet_places(trace, trace->jobs, node_lists);
    meet_places(trace, trace->tried, node_lists);
    meet_nodes(aliases, node_lists);
}
