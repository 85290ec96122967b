#include "engine/requests/objections.h"

#include "base/duration.h"
#include "base/words.h"

#include <gpusim/release.h>

static gboolean may_use(const AccessList *list, const GpusimTrace *trace, Name name)
{
    return name == 0 ||
           ((list->allow == NULL || word_index(list->allow, ',', trace_text(trace, name)) >= 0) &&
            (list->deny == NULL || word_index(list->deny, ',', trace_text(trace, name)) < 0));
}

static gboolean lists_account_or_ancestor(const Clients *clients, const char *list,
                                          const Application *application)
{
    gboolean is_listed = word_index(list, ',', trace_text(clients->trace, application->job->account)) >= 0;
    for (int at = (int)application->client->association; at >= 0 && !is_listed;
         at = clients_association(clients, (guint)at)->parent)
        is_listed = word_index(list, ',', clients_association(clients, (guint)at)->account) >= 0;
    return is_listed;
}

static gboolean allows_account(const Clients *clients, const GpusimSchedule *schedule,
                               const Application *application)
{
    const AccessList *list = &schedule->cluster->partitions[application->client->partition].accounts;
    if (application->job->account == 0 || (list->allow == NULL && list->deny == NULL))
        return TRUE;
    if (!release_choice_has(schedule->release, GPUSIM_BEHAVIOUR_ACCOUNT_SUBTREES))
        return may_use(list, schedule->trace, application->job->account);
    /* Where no input names the release, the lists may well hold. */
    if (!schedule->cluster->accounting.enforces_associations &&
        schedule->release.source != RELEASE_BY_DEFAULT) {
        warn_as(schedule->warnings, GPUSIM_KIND_NO_EFFECT,
                "From Slurm 23.02, AllowAccounts and DenyAccounts have no effect unless associations are "
                "enforced; "
                "--set AccountingStorageEnforce=associations turns them on.");
        return TRUE;
    }
    return list->allow != NULL ? lists_account_or_ancestor(clients, list->allow, application)
                               : !lists_account_or_ancestor(clients, list->deny, application);
}

/* 1 if a reservation's list has the name, -1 if it bars it, or else 0. */
static int standing_in(const char *list, const char *name)
{
    g_autofree char *barred = g_strconcat("-", name, NULL);
    return word_index(list, ',', name) >= 0 ? 1 : -(word_index(list, ',', barred) >= 0);
}

/* A job must satisfy both lists. An account's standing passes down to those below it. */
static gboolean is_member(const Clients *clients, const Reservation *reservation, const Job *job,
                          const Client *client)
{
    int user = standing_in(reservation->users, trace_text(clients->trace, job->user));
    int account = standing_in(reservation->accounts, trace_text(clients->trace, job->account));
    for (int at = (int)client->association; at >= 0 && account == 0;
         at = clients_association(clients, (guint)at)->parent)
        account = standing_in(reservation->accounts, clients_association(clients, (guint)at)->account);
    return (job->user == 0 || *reservation->users == '\0' || user > (*reservation->users == '-' ? -1 : 0)) &&
           (job->account == 0 || *reservation->accounts == '\0' ||
            account > (*reservation->accounts == '-' ? -1 : 0));
}

char *find_objection(const Limits *limits, const GpusimSchedule *schedule, const Application *application)
{
    const GpusimTrace *trace = schedule->trace;
    const Job *job = application->job;
    const Client *client = application->client;
    const Shape *shape = application->shape;
    const Partition *partition = &schedule->cluster->partitions[client->partition];
    if (application->limit_s > clients_max_time_s(limits->clients, client)) {
        g_autofree char *limit = format_slurm_duration(application->limit_s);
        g_autofree char *most = format_slurm_duration(partition->max_limit_s);
        return g_strdup_printf("asks for a time limit of %s; partition %s has MaxTime=%s", limit,
                               partition->name, most);
    }
    if (partition->root_only && !is_one_of(trace_text(trace, job->user), "root|slurm"))
        return g_strdup_printf("partition %s has RootOnly=YES", partition->name);
    if (partition->needs_reservation && trace_request(trace, job)->reservation == 0)
        return g_strdup_printf("names no reservation; partition %s has ReqResv=YES", partition->name);
    if (!allows_account(limits->clients, schedule, application))
        return g_strdup_printf("partition %s does not allow account %s", partition->name,
                               trace_text(trace, job->account));
    if (!may_use(&partition->qos, trace, job->qos))
        return g_strdup_printf("partition %s does not allow QOS %s", partition->name,
                               trace_text(trace, job->qos));
    const Reservation *reservation =
        shape->reservation != 0
            ? &g_array_index(schedule->cluster->reservations, Reservation, shape->reservation - 1)
            : NULL;
    if (reservation != NULL && !is_member(limits->clients, reservation, job, client))
        return g_strdup_printf("reservation %s is not for user %s in account %s", reservation->name,
                               trace_text(trace, job->user), trace_text(trace, job->account));
    if (!limits->any)
        return NULL;

    JobSize size = size_of_shape(schedule, shape);
    const Check *check = limits_check_alone(limits, client, &size, MAX(0, application->limit_s));
    if (check == NULL && application->whole_nodes != NULL)
        check = limits_check_alone(limits, client, application->whole_nodes, MAX(0, application->limit_s));
    return check != NULL ? g_strdup_printf("on its own it breaks %s (%s)", check->rule, check->reason) : NULL;
}
