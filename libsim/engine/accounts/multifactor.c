#include "engine/accounts/multifactor.h"

#include "base/duration.h"
#include "engine/accounts/fair-share.h"

struct Multifactor {
    const GpusimSchedule *schedule;
    const Clients *clients;
    const PriorityRules *rules;
    FairShare *fair_share; /* NULL if it has no weight */
    GArray *tres_weights;

    /* What the factors are divided by. */
    double most_association, most_qos, most_partition, cluster_cpus;
    double *partition_tres; /* by partition, then weight */
};

static void find_divisors(Multifactor *own)
{
    const GpusimCluster *cluster = own->schedule->cluster;
    for (guint i = 0; i < own->clients->associations->len; i++)
        own->most_association =
            MAX(own->most_association, (double)clients_association(own->clients, i)->priority);
    for (guint i = 0; i < cluster->accounting.qos->len; i++)
        own->most_qos = MAX(own->most_qos, (double)g_array_index(cluster->accounting.qos, Qos, i).priority);
    for (guint i = 0; i < cluster->node_count; i++)
        own->cluster_cpus += cluster->nodes[i].cpus;

    guint weights = own->tres_weights->len;
    own->partition_tres = g_new(double, 1 + (gsize)weights * cluster->partition_count);
    for (guint p = 0; p < cluster->partition_count; p++) {
        own->most_partition = MAX(own->most_partition, (double)cluster->partitions[p].job_factor);
        for (guint w = 0; w < weights; w++)
            own->partition_tres[p * weights + w] =
                tres_in_partition(g_array_index(own->tres_weights, TresWeight, w).tres, cluster, p,
                                  own->clients->billing->pdata[p]);
    }
}

Multifactor *multifactor_new(const GpusimSchedule *schedule, const Clients *clients, gint64 now)
{
    const PriorityRules *rules = &schedule->cluster->priority;
    Multifactor *multifactor = g_new(Multifactor, 1);
    *multifactor = (Multifactor){
        .schedule = schedule,
        .clients = clients,
        .rules = rules,
        .fair_share = rules->fair_share > 0 ? fair_share_new(clients, now) : NULL,
        .tres_weights = resolve_weights(schedule->cluster, rules->tres),
    };
    find_divisors(multifactor);
    return multifactor;
}

Multifactor *multifactor_copy(const Multifactor *multifactor)
{
    Multifactor *copy = copy_struct(multifactor);
    gsize weights = g_array_ref(copy->tres_weights)->len;
    copy->fair_share = copy->fair_share != NULL ? fair_share_copy(copy->fair_share) : NULL;
    copy->partition_tres =
        copy_items(copy->partition_tres, 1 + weights * copy->schedule->cluster->partition_count);
    return copy;
}

void multifactor_free(Multifactor *multifactor)
{
    g_clear_pointer(&multifactor->fair_share, fair_share_free);
    g_array_unref(multifactor->tres_weights);
    g_free(multifactor->partition_tres);
    g_free(multifactor);
}

void multifactor_update(Multifactor *multifactor, gint64 time)
{
    if (multifactor->fair_share != NULL)
        fair_share_accrue(multifactor->fair_share, time);
}

static double normalized(const PriorityRules *rules, double value, double most, PriorityFlags unless)
{
    return rules->flags & unless ? value : most > 0 ? value / most : 0;
}

static double size_factor(const Multifactor *own, const JobSize *size, gint64 limit_s)
{
    PriorityFlags flags = own->rules->flags;
    double of_nodes = (double)size->nodes / own->schedule->cluster->node_count;
    double of_cpus = (double)size->cpus / own->cluster_cpus;
    double factor = (of_nodes + of_cpus) / 2;
    if (flags & PRIORITY_SMALL_RELATIVE_TO_TIME)
        factor = MAX(of_nodes, of_cpus) / MAX(1, (double)limit_s / MINUTE_S);
    return CLAMP(flags & PRIORITY_FAVOR_SMALL ? 1 - factor : factor, 0, 1);
}

double multifactor_sum_fixed(const Multifactor *multifactor, const Client *client, const Shape *shape,
                             gint64 limit_s)
{
    const PriorityRules *rules = multifactor->rules;
    const Clients *clients = multifactor->clients;
    JobSize size = size_of_shape(multifactor->schedule, shape);
    double association = (double)clients_association(clients, client->association)->priority;
    double partition = (double)clients->cluster->partitions[client->partition].job_factor;
    double qos = client->qos != NULL ? (double)client->qos->priority : 0;
    double sum = rules->association *
                     normalized(rules, association, multifactor->most_association, PRIORITY_NO_NORMAL_ASSOC) +
                 rules->partition *
                     normalized(rules, partition, multifactor->most_partition, PRIORITY_NO_NORMAL_PART) +
                 rules->qos * normalized(rules, qos, multifactor->most_qos, PRIORITY_NO_NORMAL_QOS) +
                 (rules->size != 0 ? rules->size * size_factor(multifactor, &size, limit_s) : 0);
    for (guint i = 0, count = multifactor->tres_weights->len; i < count; i++) {
        const TresWeight *weight = &g_array_index(multifactor->tres_weights, TresWeight, i);
        sum += weight->weight * normalized(rules,
                                           tres_amount(weight->tres, &size, clients_billing(clients, client)),
                                           multifactor->partition_tres[client->partition * count + i],
                                           PRIORITY_NO_NORMAL_TRES);
    }
    return sum;
}

/* The sum is cut to a whole number once, at the end, so small weights make many ties. */
double multifactor_priority_of(Multifactor *multifactor, guint association, gint64 age_s, double fixed)
{
    const PriorityRules *rules = multifactor->rules;
    double sum = fixed + rules->age * (double)MIN(age_s, rules->max_age_s) / (double)MAX(1, rules->max_age_s);
    if (multifactor->fair_share != NULL)
        sum += rules->fair_share * fair_share_get_factor(multifactor->fair_share, association);
    return (double)(guint32)CLAMP(sum, 1, G_MAXUINT32);
}

static double usage_rate(const Multifactor *own, const Client *client, const JobSize *size)
{
    return billing_rate(size, clients_billing(own->clients, client)) * client_usage_factor(client);
}

void multifactor_count_run(Multifactor *multifactor, const Client *client, const JobSize *size, gint64 now,
                           int sign)
{
    fair_share_change_rate(multifactor->fair_share, client->association,
                           sign * usage_rate(multifactor, client, size), now);
}

void multifactor_add_past(Multifactor *multifactor, const Client *client, const JobSize *size, gint64 from,
                          gint64 until)
{
    fair_share_add_past(multifactor->fair_share, client->association, usage_rate(multifactor, client, size),
                        from, until);
}
