/* Where traces and clusters keep the names that get aliases. */
#include "model/cluster.h"
#include "model/trace.h"

#include <string.h>

/* With `only_aliases`, just the names that look like one, so that they keep their numbers. */
static void meet_jobs(GpusimAliases *aliases, const GpusimTrace *trace, const GArray *jobs,
                      gboolean only_aliases)
{
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        const Name names[ALIAS_KINDS] = {
            [ALIAS_USER] = job->user, [ALIAS_ACCOUNT] = job->account, [ALIAS_JOB] = job->name};
        for (int kind = 0; kind < ALIAS_KINDS; kind++)
            if (!only_aliases || is_alias((AliasKind)kind, trace_text(trace, names[kind])))
                aliases_meet(aliases, (AliasKind)kind, trace_text(trace, names[kind]));
    }
}

void gpusim_aliases_cover_trace(GpusimAliases *aliases, GpusimTrace *trace)
{
    trace->aliases = aliases;
    for (int only_aliases = TRUE; only_aliases >= FALSE; only_aliases--) {
        meet_jobs(aliases, trace, trace->history, only_aliases);
        meet_jobs(aliases, trace, trace->jobs, only_aliases);
    }
}

static void meet_list(GpusimAliases *aliases, AliasKind kind, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list != NULL ? list : "", ",", -1);
    for (char **name = names; *name != NULL; name++)
        aliases_meet(aliases, kind, *name + (**name == '-'));
}

static gboolean gives_away(GpusimAliases *aliases, const char *name)
{
    const char *user = aliases_find(aliases, ALIAS_USER, name);
    const char *account = aliases_find(aliases, ALIAS_ACCOUNT, name);
    return (user != NULL && strcmp(user, name) != 0) || (account != NULL && strcmp(account, name) != 0);
}

static gboolean gives_any_away(GpusimAliases *aliases, const GpusimCluster *cluster)
{
    gboolean any = FALSE;
    for (guint i = 0; i < cluster->partition_count; i++)
        any |= gives_away(aliases, cluster->partitions[i].name);
    for (guint i = 0; i < cluster->accounting.qos->len; i++)
        any |= gives_away(aliases, g_array_index(cluster->accounting.qos, Qos, i).name);
    for (guint i = 0; i < cluster->reservations->len; i++)
        any |= gives_away(aliases, g_array_index(cluster->reservations, Reservation, i).name);
    return any;
}

gboolean gpusim_aliases_add_cluster(GpusimAliases *aliases, const GpusimCluster *cluster)
{
    for (guint i = 0; i < cluster->accounting.associations->len; i++) {
        const Association *association = &g_array_index(cluster->accounting.associations, Association, i);
        aliases_meet(aliases, ALIAS_ACCOUNT, association->account);
        aliases_meet(aliases, ALIAS_USER, association->user);
    }
    for (guint i = 0; i < cluster->partition_count; i++) {
        meet_list(aliases, ALIAS_ACCOUNT, cluster->partitions[i].accounts.allow);
        meet_list(aliases, ALIAS_ACCOUNT, cluster->partitions[i].accounts.deny);
    }
    for (guint i = 0; i < cluster->reservations->len; i++) {
        meet_list(aliases, ALIAS_ACCOUNT, g_array_index(cluster->reservations, Reservation, i).accounts);
        meet_list(aliases, ALIAS_USER, g_array_index(cluster->reservations, Reservation, i).users);
    }
    for (guint i = 0; cluster->maui != NULL && i < cluster->maui->credentials->len; i++) {
        g_auto(GStrv) words =
            g_strsplit(((const Credential *)cluster->maui->credentials->pdata[i])->name, " ", -1);
        char **last = words + g_strv_length(words) - 2; /* a kind, then a name */
        if (strcmp(last[0], "class") != 0 && strcmp(last[1], "DEFAULT") != 0)
            aliases_meet(aliases, strcmp(last[0], "user") == 0 ? ALIAS_USER : ALIAS_ACCOUNT, last[1]);
    }
    return !gives_any_away(aliases, cluster);
}
