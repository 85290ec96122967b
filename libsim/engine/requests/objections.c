#include "engine/requests/objections.h"

#include "base/duration.h"
#include "base/words.h"

static gboolean may_use(const AccessList *list, const GpusimTrace *trace, Name name)
{
    return name == 0 ||
           ((list->allow == NULL || word_index(list->allow, ',', trace_text(trace, name)) >= 0) &&
            (list->deny == NULL || word_index(list->deny, ',', trace_text(trace, name)) < 0));
}

char *find_objection(const Admission *admission, const GpusimSchedule *schedule, const Job *job,
                     const Client *client, const Shape *shape)
{
    const GpusimTrace *trace = schedule->trace;
    const Partition *partition = &schedule->cluster->partitions[client->partition];
    if (job->limit_s > partition->max_limit_s &&
        !(client->qos != NULL && (client->qos->flags & QOS_PARTITION_TIME_LIMIT))) {
        g_autofree char *limit = format_slurm_duration(job->limit_s);
        g_autofree char *most = format_slurm_duration(partition->max_limit_s);
        return g_strdup_printf("asks for a time limit of %s; partition %s has MaxTime=%s", limit,
                               partition->name, most);
    }
    if (!may_use(&partition->accounts, trace, job->account))
        return g_strdup_printf("partition %s does not allow account %s", partition->name,
                               trace_text(trace, job->account));
    if (!may_use(&partition->qos, trace, job->qos))
        return g_strdup_printf("partition %s does not allow QOS %s", partition->name,
                               trace_text(trace, job->qos));
    if (!admission->limits.any)
        return NULL;

    JobSize size = size_of_shape(schedule, shape);
    const Check *check = limits_check_alone(&admission->limits, client, &size, MAX(0, job->limit_s));
    return check != NULL ? g_strdup_printf("on its own it breaks %s (%s)", check->rule, check->reason) : NULL;
}
