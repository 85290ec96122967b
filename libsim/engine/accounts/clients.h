/* Who a job runs as: its association, QOS and partition. */
#pragma once

#include "engine/accounts/tres.h"

/* Jobs that agree in all three are subject to the same limits and priority factors. */
typedef struct {
    Name user, account, qos_name; /* as in the trace */
    guint32 partition;
    guint association;
    const Qos *qos; /* NULL if the cluster has none of that name */
    guint audience; /* of standing reservations */
    guint index;
} Client;

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    gboolean matter;      /* if not, each partition has one client for all its jobs */
    GArray *associations; /* the cluster's, then those that only the trace shows */
    GPtrArray *all;       /* of Client, by index */
    GPtrArray *billing;   /* for each partition, its TresWeights */
    GHashTable *by_key, *association_index;
    GStringChunk *text;
    const Client *last;
    guint unknown_users;
    const char *unknown_qos;
} Clients;

void clients_init(Clients *clients, const GpusimCluster *cluster, const GpusimTrace *trace,
                  gboolean always_matter);
void clients_clear(Clients *clients);

/* Adds the client, and its user and account, if they are new. */
const Client *clients_find(Clients *clients, const Job *job, guint partition);

/* A job's QOS before its partition is known, or NULL. It adds no client. */
const Qos *clients_find_qos(const Clients *clients, const Job *job);

/* The name by which Maui knows the client's user, group, account or class. It may be empty. */
const char *clients_credential(const Clients *clients, const Client *client, CredentialKind kind);

/* Says which accounts and QOS had to be made up, where that makes a difference. */
void clients_warn(const Clients *clients, gboolean uses_priorities, Warnings *warnings);

static inline const Client *clients_get(const Clients *clients, guint index)
{
    return g_ptr_array_index(clients->all, index);
}

static inline const Association *clients_association(const Clients *clients, guint index)
{
    return &g_array_index(clients->associations, Association, index);
}

static inline double client_usage_factor(const Client *client)
{
    return client->qos != NULL ? client->qos->usage_factor : 1;
}

/* The MaxTime that holds for the client. */
static inline gint64 clients_max_time_s(const Clients *clients, const Client *client)
{
    return client->qos != NULL && (client->qos->flags & QOS_PARTITION_TIME_LIMIT)
               ? GPUSIM_UNLIMITED
               : clients->cluster->partitions[client->partition].max_limit_s;
}

static inline const GArray *clients_billing(const Clients *clients, const Client *client)
{
    return g_ptr_array_index(clients->billing, client->partition);
}
