#include "engine/queue/priority.h"

#include "base/duration.h"

#include <math.h>

/* Under priority/basic the first job gets this, and each later one less. */
#define FIRST_BASIC_PRIORITY 4294901759.0

/* What outranks a partition's tier. */
#define HAS_RESERVATION (G_GINT64_CONSTANT(1) << 32)
#define MAY_PREEMPT (G_GINT64_CONSTANT(1) << 33)

static void find_divisors(Priorities *priorities)
{
    const GpusimCluster *cluster = priorities->schedule->cluster;
    for (guint i = 0; i < priorities->clients->associations->len; i++)
        priorities->most_association =
            MAX(priorities->most_association, (double)clients_association(priorities->clients, i)->priority);
    for (guint i = 0; i < cluster->accounting.qos->len; i++)
        priorities->most_qos =
            MAX(priorities->most_qos, (double)g_array_index(cluster->accounting.qos, Qos, i).priority);
    for (guint i = 0; i < cluster->node_count; i++)
        priorities->cluster_cpus += cluster->nodes[i].cpus;

    guint weights = priorities->tres_weights->len;
    priorities->partition_tres = g_new(double, (gsize)cluster->partition_count *weights + 1);
    for (guint p = 0; p < cluster->partition_count; p++) {
        priorities->most_partition =
            MAX(priorities->most_partition, (double)cluster->partitions[p].job_factor);
        for (guint w = 0; w < weights; w++)
            priorities->partition_tres[p * weights + w] =
                tres_in_partition(g_array_index(priorities->tres_weights, TresWeight, w).tres, cluster,
                                  &cluster->partitions[p]);
    }
}

void priorities_init(Priorities *priorities, const GpusimSetup *setup, const GpusimSchedule *schedule,
                     const Clients *clients, gint64 now)
{
    const PriorityRules *rules = &schedule->cluster->priority;
    gboolean multifactor = setup->order == ORDER_CONFIGURED && rules->multifactor;
    gint64 origin = setup_has_timers(setup) ? setup->timers_start : now;
    *priorities = (Priorities){
        .setup = setup,
        .schedule = schedule,
        .clients = clients,
        .rules = rules,
        .varies = multifactor && (rules->age > 0 || rules->fair_share > 0),
        .uses_fair_share = multifactor && rules->fair_share > 0,
        .updated = now - ((now - origin) % rules->period_s + rules->period_s) % rules->period_s,
        .tres_weights = resolve_weights(schedule->cluster, rules->tres),
    };
    for (guint i = 0; i < schedule->trace->requests->len; i++)
        priorities->has_nice |= ((const Request *)g_ptr_array_index(schedule->trace->requests, i))->nice != 0;
    priorities->fair_share = fair_share_new(clients, priorities->updated);
    find_divisors(priorities);
    if (setup->order == ORDER_CONFIGURED && schedule->cluster->maui != NULL) {
        priorities->maui = maui_priority_new(clients);
        priorities->varies = TRUE;
        priorities->updated = now;
    }
}

void priorities_clear(Priorities *priorities)
{
    fair_share_free(priorities->fair_share);
    g_clear_pointer(&priorities->maui, maui_priority_free);
    g_array_unref(priorities->tres_weights);
    g_free(priorities->partition_tres);
}

void priorities_advance(Priorities *priorities, gint64 now)
{
    gint64 period_s = priorities->maui != NULL ? 1 : priorities->rules->period_s;
    if (!priorities->varies || now < priorities->updated + period_s)
        return;
    priorities->updated += (now - priorities->updated) / period_s * period_s;
    priorities->sorted = FALSE;
    if (priorities->uses_fair_share)
        fair_share_accrue(priorities->fair_share, priorities->updated);
}

static double normalized(const Priorities *priorities, double value, double most, PriorityFlags unless)
{
    return priorities->rules->flags & unless ? value : most > 0 ? value / most : 0;
}

static double size_factor(const Priorities *priorities, const JobSize *size, gint64 limit_s)
{
    PriorityFlags flags = priorities->rules->flags;
    double of_nodes = (double)size->nodes / priorities->schedule->cluster->node_count;
    double of_cpus = (double)size->cpus / priorities->cluster_cpus;
    double factor = (of_nodes + of_cpus) / 2;
    if (flags & PRIORITY_SMALL_RELATIVE_TO_TIME)
        factor = MAX(of_nodes, of_cpus) / MAX(1, (double)limit_s / MINUTE_S);
    return CLAMP(flags & PRIORITY_FAVOR_SMALL ? 1 - factor : factor, 0, 1);
}

/* The terms of the multifactor sum that do not change while a job waits. */
static double fixed_terms(const Priorities *priorities, const Client *client, const Shape *shape,
                          gint64 limit_s)
{
    const PriorityRules *rules = priorities->rules;
    const Clients *clients = priorities->clients;
    JobSize size = size_of_shape(priorities->schedule, shape);
    double association = (double)clients_association(clients, client->association)->priority;
    double partition = (double)clients->cluster->partitions[client->partition].job_factor;
    double qos = client->qos != NULL ? (double)client->qos->priority : 0;
    double sum = rules->association * normalized(priorities, association, priorities->most_association,
                                                 PRIORITY_NO_NORMAL_ASSOC) +
                 rules->partition *
                     normalized(priorities, partition, priorities->most_partition, PRIORITY_NO_NORMAL_PART) +
                 rules->qos * normalized(priorities, qos, priorities->most_qos, PRIORITY_NO_NORMAL_QOS) +
                 rules->size * size_factor(priorities, &size, limit_s);
    for (guint i = 0, count = priorities->tres_weights->len; i < count; i++) {
        const TresWeight *weight = &g_array_index(priorities->tres_weights, TresWeight, i);
        sum += weight->weight *
               normalized(priorities, tres_amount(weight->tres, &size, clients_billing(clients, client)),
                          priorities->partition_tres[client->partition * count + i], PRIORITY_NO_NORMAL_TRES);
    }
    return sum;
}

/* The sum is cut to a whole number once, at the end, so small weights make many ties. */
static inline double multifactor_priority(const Priorities *priorities, const Precedence *precedence)
{
    const PriorityRules *rules = priorities->rules;
    gint64 age_s = CLAMP(priorities->updated - precedence->since, 0, rules->max_age_s);
    double sum = precedence->fixed + rules->age * (double)age_s / (double)MAX(1, rules->max_age_s);
    if (priorities->uses_fair_share)
        sum += rules->fair_share * fair_share_get_factor(priorities->fair_share, precedence->association);
    return (double)(guint32)CLAMP(sum, 1, G_MAXUINT32);
}

/* Under Maui, `association` holds the client and `fixed` the time limit. */
static inline double current_priority(const Priorities *priorities, const Precedence *precedence)
{
    if (priorities->maui == NULL)
        return multifactor_priority(priorities, precedence);
    return maui_priority_of(priorities->maui, precedence->association,
                            MAX(0, priorities->updated - precedence->since), precedence->fixed,
                            priorities->updated);
}

static void update_priority(Precedence *precedence, gconstpointer data)
{
    const Priorities *priorities = data;
    double priority = current_priority(priorities, precedence);
    gboolean only_rises = (priorities->rules->flags & PRIORITY_INCR_ONLY) != 0;
    precedence->priority = only_rises ? MAX(priority, precedence->priority) : priority;
}

void priorities_sort(Priorities *priorities, Queue *queue)
{
    if (!priorities->varies || priorities->sorted || queue->first == NULL)
        return;
    queue_reorder(queue, update_priority, priorities);
    priorities->sorted = TRUE;
}

Precedence priorities_assign(Priorities *priorities, const Ticket *ticket, gint64 limit_s, gint64 since)
{
    const GpusimCluster *cluster = priorities->schedule->cluster;
    const Job *job = trace_job(priorities->schedule->trace, ticket->job);
    const Client *client = clients_get(priorities->clients, ticket->client);
    Precedence precedence = {.tier = cluster->partitions[client->partition].tier};
    if (ticket->shape->reservation != 0)
        precedence.tier += HAS_RESERVATION;
    if (priorities->setup->preempts && cluster->preemption.type == PREEMPT_BY_QOS && client->qos != NULL &&
        *client->qos->preempts != '\0')
        precedence.tier += MAY_PREEMPT;

    Order order = priorities->setup->order;
    gint32 nice = priorities->has_nice ? trace_request(priorities->schedule->trace, job)->nice : 0;
    if (order == ORDER_TRACE || order == ORDER_SHORTEST) {
        precedence.priority = order == ORDER_TRACE ? job->priority : (double)-limit_s;
    } else if (priorities->maui != NULL) {
        precedence.association = client->index;
        precedence.since = since;
        precedence.fixed = (double)limit_s;
        precedence.priority = current_priority(priorities, &precedence);
    } else if (order == ORDER_CONFIGURED && priorities->rules->multifactor) {
        precedence.association = client->association;
        precedence.since = priorities->rules->flags & PRIORITY_ACCRUE_ALWAYS ? job->submit : since;
        precedence.fixed = fixed_terms(priorities, client, ticket->shape, limit_s) - nice;
        precedence.priority = multifactor_priority(priorities, &precedence);
    } else if (order == ORDER_CONFIGURED) {
        /* Without --nice the order of submission does the counting down, and alike jobs stay one batch. */
        precedence.priority =
            FIRST_BASIC_PRIORITY - (priorities->has_nice ? (double)(ticket - priorities->tickets) + nice : 0);
    }
    return precedence;
}

static double usage_rate(const Priorities *priorities, const Client *client, const JobSize *size)
{
    return billing_rate(size, clients_billing(priorities->clients, client)) *
           (client->qos != NULL ? client->qos->usage_factor : 1);
}

void priorities_count_run(Priorities *priorities, const Client *client, const JobSize *size, gint64 now,
                          int sign)
{
    if (priorities->maui != NULL)
        maui_priority_count_run(priorities->maui, client, size, now, sign);
    if (priorities->uses_fair_share)
        fair_share_change_rate(priorities->fair_share, client->association,
                               sign * usage_rate(priorities, client, size), now);
}

void priorities_add_past(Priorities *priorities, const Client *client, const JobSize *size, gint64 from,
                         gint64 until)
{
    if (priorities->maui != NULL)
        maui_priority_add_past(priorities->maui, client, size, from, until);
    if (priorities->uses_fair_share && !priorities->schedule->cluster->accounting.has_usage)
        fair_share_add_past(priorities->fair_share, client->association, usage_rate(priorities, client, size),
                            from, until);
}
