#include "engine/requests/extensions.h"

#include "engine/accounts/limits.h"

/* Operators extend few jobs. More than this over their caps show that the caps are not those of the trace. */
enum {
    MOST_PRESUMED_JOBS = 3,
    MOST_PRESUMED_PERCENT = 2,
};

struct Extensions {
    const GpusimSchedule *schedule;
    Clients clients; /* of the site, without the changes of a scenario */
    Limits limits;
    gboolean presumes;
};

/* The longest limit that any of the job's partitions allowed it on the site. */
static gint64 find_site_cap(Extensions *extensions, const Job *job)
{
    const GpusimCluster *site = extensions->clients.cluster;
    const GpusimTrace *trace = extensions->clients.trace;
    const char *listed = trace_text(trace, trace_request(trace, job)->partitions);
    g_auto(GStrv) names = g_strsplit(*listed != '\0' ? listed : " ", ",", MAX_PARTITIONS);
    gint64 cap_s = 0;
    for (char **name = names; *name != NULL; name++) {
        int partition = *g_strstrip(*name) == '\0' || site->takes_any_partition
                            ? (int)site->default_partition
                            : cluster_find_partition(site, *name);
        if (partition < 0)
            return GPUSIM_UNLIMITED;
        const Client *client = clients_find(&extensions->clients, job, (guint)partition);
        if (client->index == extensions->limits.checks->len)
            limits_add_client(&extensions->limits, client);
        cap_s = MAX(cap_s, MIN(clients_max_time_s(&extensions->clients, client),
                               limits_longest_s(&extensions->limits, client)));
    }
    return cap_s;
}

Extensions *extensions_new(const GpusimSchedule *schedule)
{
    const GpusimTrace *trace = schedule->original;
    Extensions *extensions = g_new0(Extensions, 1);
    extensions->schedule = schedule;
    clients_init(&extensions->clients, cluster_site(schedule->cluster), trace, FALSE);
    limits_init(&extensions->limits, &extensions->clients);
    gint64 ran = 0;
    gint64 over = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        ran += job_ran(job);
        over += job_ran(job) && job->asked_s == 0 && job->limit_s > find_site_cap(extensions, job);
    }
    extensions->presumes = over <= MAX(MOST_PRESUMED_JOBS, ran * MOST_PRESUMED_PERCENT / 100);
    return extensions;
}

void extensions_free(Extensions *extensions)
{
    limits_clear(&extensions->limits);
    clients_clear(&extensions->clients);
    g_free(extensions);
}

gint64 extensions_find_first_limit(Extensions *extensions, guint32 job, gboolean *is_presumed)
{
    const Job *recorded = trace_job(extensions->schedule->original, job);
    gint64 limit_s = trace_job(extensions->schedule->trace, job)->limit_s;
    *is_presumed = recorded->asked_s == 0;
    if (limit_s != recorded->limit_s) /* a what-if has set it */
        return limit_s;
    if (recorded->asked_s > 0)
        return MIN(limit_s, recorded->asked_s);
    gboolean is_from_accounting = recorded->start != GPUSIM_NO_TIME || recorded->node_list != 0;
    return extensions->presumes && is_from_accounting ? MIN(limit_s, find_site_cap(extensions, recorded))
                                                      : limit_s;
}
