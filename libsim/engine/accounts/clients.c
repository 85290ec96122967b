#include "engine/accounts/clients.h"

#include "base/hash.h"

static guint hash_client(gconstpointer client)
{
    return hash_words(client, offsetof(Client, association));
}

static gboolean same_client(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, offsetof(Client, association)) == 0;
}

/* A user's associations are also filed under no account, the default one or else the first. */
static void file_association(Clients *clients, guint index)
{
    const Association *own = clients_association(clients, index);
    g_hash_table_insert(clients->association_index,
                        g_strjoin("\n", own->account, own->user, own->partition, NULL),
                        GUINT_TO_POINTER(index + 1));
    g_autofree char *any_account = g_strjoin("\n", "", own->user, own->partition, NULL);
    if (*own->user != '\0' &&
        (own->is_default || !g_hash_table_contains(clients->association_index, any_account)))
        g_hash_table_insert(clients->association_index, g_steal_pointer(&any_account),
                            GUINT_TO_POINTER(index + 1));
}

static int find_association(const Clients *clients, const char *account, const char *user,
                            const char *partition)
{
    g_autofree char *key = g_strjoin("\n", account, user, partition, NULL);
    return GPOINTER_TO_INT(g_hash_table_lookup(clients->association_index, key)) - 1;
}

static int add_association(Clients *clients, const char *account, const char *user, int parent)
{
    Association added = {.account = g_string_chunk_insert_const(clients->text, account),
                         .user = user,
                         .partition = "",
                         .parent = parent,
                         .shares = 1,
                         .default_qos = ""};
    if (parent >= 0) {
        added.priority = clients_association(clients, (guint)parent)->priority;
        added.default_qos = clients_association(clients, (guint)parent)->default_qos;
    }
    g_array_append_val(clients->associations, added);
    file_association(clients, clients->associations->len - 1);
    return (int)clients->associations->len - 1;
}

void clients_init(Clients *clients, const GpusimCluster *cluster, const GpusimTrace *trace,
                  gboolean always_matter)
{
    const Accounting *accounting = &cluster->accounting;
    *clients = (Clients){
        .cluster = cluster,
        .trace = trace,
        .matter = always_matter || cluster->priority.multifactor || cluster->maui != NULL ||
                  cluster->audience_count > 0 || accounting->qos->len > 0 ||
                  accounting->associations->len > 0,
        .associations = g_array_new(FALSE, FALSE, sizeof(Association)),
        .all = g_ptr_array_new_with_free_func(g_free),
        .billing = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .by_key = g_hash_table_new(hash_client, same_client),
        .association_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .text = g_string_chunk_new(1024),
    };
    g_array_append_vals(clients->associations, accounting->associations->data, accounting->associations->len);
    for (guint i = 0; i < clients->associations->len; i++)
        file_association(clients, i);
    if (clients->associations->len == 0)
        add_association(clients, "root", "root", add_association(clients, "root", "", -1));
    for (guint i = 0; i < cluster->partition_count; i++)
        g_ptr_array_add(clients->billing, resolve_weights(cluster, cluster->partitions[i].billing));
}

void clients_clear(Clients *clients)
{
    g_array_unref(clients->associations);
    g_ptr_array_unref(clients->all);
    g_ptr_array_unref(clients->billing);
    g_hash_table_unref(clients->by_key);
    g_hash_table_unref(clients->association_index);
    g_string_chunk_free(clients->text);
}

static guint associate(Clients *clients, const Client *client)
{
    g_autofree char *account = g_ascii_strdown(trace_text(clients->trace, client->account), -1);
    const char *user = client->user != 0 ? trace_text(clients->trace, client->user) : "(no user)";
    int found =
        find_association(clients, account, user, clients->cluster->partitions[client->partition].name);
    if (found < 0)
        found = find_association(clients, account, user, "");
    if (found >= 0)
        return (guint)found;

    clients->unknown_users++;
    int parent = *account != '\0' ? find_association(clients, account, "", "") : 0;
    if (parent < 0)
        parent = add_association(clients, account, "", 0);
    return (guint)add_association(clients, clients_association(clients, (guint)parent)->account, user,
                                  parent);
}

static const Qos *find_qos(const Accounting *accounting, const char *name)
{
    int qos = accounting_find_qos(accounting, *name != '\0' ? name : "normal");
    return qos >= 0 ? &g_array_index(accounting->qos, Qos, qos) : NULL;
}

const Client *clients_find(Clients *clients, const Job *job, guint partition)
{
    Client key = {.partition = partition};
    if (clients->matter)
        key = (Client){
            .user = job->user, .account = job->account, .qos_name = job->qos, .partition = partition};
    if (clients->last != NULL && same_client(clients->last, &key))
        return clients->last;
    if ((clients->last = g_hash_table_lookup(clients->by_key, &key)) != NULL)
        return clients->last;

    Client *client = g_new(Client, 1);
    *client = key;
    client->index = clients->all->len;
    client->association = associate(clients, client);
    client->audience =
        cluster_find_audience(clients->cluster, clients_credential(clients, client, CREDENTIAL_CLASS),
                              clients_credential(clients, client, CREDENTIAL_USER),
                              clients_credential(clients, client, CREDENTIAL_GROUP));
    const char *name = client->qos_name != 0 ? trace_text(clients->trace, client->qos_name)
                                             : clients_association(clients, client->association)->default_qos;
    client->qos = find_qos(&clients->cluster->accounting, name);
    if (client->qos == NULL && *name != '\0' && strcmp(name, "normal") != 0)
        clients->unknown_qos = name;
    g_ptr_array_add(clients->all, client);
    g_hash_table_add(clients->by_key, client);
    return clients->last = client;
}

const Qos *clients_find_qos(const Clients *clients, const Job *job)
{
    const char *name = trace_text(clients->trace, job->qos);
    if (*name == '\0') {
        g_autofree char *account = g_ascii_strdown(trace_text(clients->trace, job->account), -1);
        int own = find_association(clients, account, trace_text(clients->trace, job->user), "");
        own = own >= 0 ? own : find_association(clients, account, "", "");
        name = clients_association(clients, (guint)MAX(0, own))->default_qos;
    }
    return find_qos(&clients->cluster->accounting, name);
}

const char *clients_credential(const Clients *clients, const Client *client, CredentialKind kind)
{
    if (kind == CREDENTIAL_CLASS)
        return clients->cluster->partitions[client->partition].name;
    return trace_text(clients->trace, kind == CREDENTIAL_USER ? client->user : client->account);
}

void clients_warn(const Clients *clients, gboolean uses_priorities, Warnings *warnings)
{
    const GpusimCluster *cluster = clients->cluster;
    gboolean has_fair_share =
        uses_priorities && cluster->priority.multifactor && cluster->priority.fair_share > 0;
    if (cluster->accounting.associations->len == 0 && has_fair_share)
        warn_as(warnings, GPUSIM_KIND_GUESS,
                "No accounts were given, so they are built from the trace, all with equal shares; "
                "sacctmgr -P show assoc > assoc.txt supplies the real ones.");
    else if (cluster->accounting.associations->len > 0 && clients->unknown_users > 0 && has_fair_share)
        warn(
            warnings,
            "%u pair%s of user and account in the trace had no association, and got one with a single share.",
            clients->unknown_users, plural(clients->unknown_users));
    if (clients->unknown_qos != NULL && (cluster->accounting.qos->len > 0 || cluster->priority.qos > 0))
        warn_as(
            warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
            "Jobs name QOS that were not given, such as %s, which therefore have no priority and no limits; "
            "sacctmgr -P show qos > qos.txt supplies them.",
            clients->unknown_qos);
    if (has_fair_share && !cluster->accounting.has_usage && clients->trace->window_start == GPUSIM_NO_TIME)
        warn(warnings, "Fair-share starts with no past usage; sshare -a -l -P > sshare.txt or a warm-up "
                       "before --from supplies it.");
}
