#include "engine/accounts/maui-priority.h"

#include "base/duration.h"
#include "engine/accounts/windows.h"

#include <math.h>

#define HIGHEST_PRIORITY 1e12

/* One user, group, account or class. */
typedef struct {
    Credential credential;
    Ledger ledger;
} Holder;

typedef struct {
    int holders[CREDENTIAL_KINDS]; /* indices; -1 where the trace names none */
    double terms;                  /* those that all of the client's jobs share, as of `time` */
    gint64 time;
} Profile;

struct MauiPriority {
    const MauiRules *rules;
    const Clients *clients;
    GArray *holders;
    GHashTable *holder_index; /* kind and name -> 1 + the index */
    GArray *profiles;         /* by client */
    Ledger all;
    double cpus_per_mb;
};

static int find_holder(MauiPriority *maui, CredentialKind kind, const char *name)
{
    g_autofree char *key = g_strjoin(" ", credential_kinds[kind], name, NULL);
    int index = GPOINTER_TO_INT(g_hash_table_lookup(maui->holder_index, key)) - 1;
    if (index >= 0 || *name == '\0')
        return index;
    g_array_append_vals(maui->holders,
                        &(Holder){.credential = maui_credential(maui->rules, credential_kinds[kind], name)},
                        1);
    g_hash_table_insert(maui->holder_index, g_steal_pointer(&key), GUINT_TO_POINTER(maui->holders->len));
    return (int)maui->holders->len - 1;
}

static void meet_new_clients(MauiPriority *maui)
{
    while (maui->profiles->len < maui->clients->all->len) {
        Profile profile = {.time = GPUSIM_NO_TIME};
        for (CredentialKind kind = 0; kind < CREDENTIAL_KINDS; kind++)
            profile.holders[kind] = find_holder(
                maui, kind,
                clients_credential(maui->clients, clients_get(maui->clients, maui->profiles->len), kind));
        g_array_append_val(maui->profiles, profile);
    }
}

MauiPriority *maui_priority_new(const Clients *clients)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(clients->cluster, &info);
    MauiPriority *maui = g_new(MauiPriority, 1);
    *maui = (MauiPriority){
        .rules = clients->cluster->maui,
        .clients = clients,
        .holders = g_array_new(FALSE, FALSE, sizeof(Holder)),
        .holder_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .profiles = g_array_new(FALSE, FALSE, sizeof(Profile)),
        .cpus_per_mb = info.mem_mb > 0 ? (double)info.cpus / (double)info.mem_mb : 0,
    };
    meet_new_clients(maui);
    return maui;
}

MauiPriority *maui_priority_copy(const MauiPriority *maui)
{
    MauiPriority *copy = copy_struct(maui);
    copy->holders = array_copy(maui->holders);
    copy->profiles = array_copy(maui->profiles);
    g_hash_table_ref(copy->holder_index);
    return copy;
}

void maui_priority_free(MauiPriority *maui)
{
    g_array_unref(maui->holders);
    g_hash_table_unref(maui->holder_index);
    g_array_unref(maui->profiles);
    g_free(maui);
}

/* NULL where the trace names none. */
static Holder *holder_of(const MauiPriority *maui, guint client, int kind)
{
    int index = g_array_index(maui->profiles, Profile, client).holders[kind];
    return index >= 0 ? &g_array_index(maui->holders, Holder, index) : NULL;
}

/* The target less the share of the usage that was delivered, in percentage points. */
static double shortfall(MauiPriority *maui, Holder *holder, gint64 now)
{
    const Credential *own = &holder->credential;
    double all = own->target > 0 ? ledger_total(&maui->all, maui->rules, now) : 0;
    if (all <= 0)
        return 0;
    double percent = 100 * ledger_total(&holder->ledger, maui->rules, now) / all;
    double gap = maui->rules->is_relative ? 1 - percent / own->target : own->target - percent;
    return gap * own->bound < 0 ? 0 : gap;
}

double maui_priority_of(MauiPriority *maui, guint client, gint64 waited_s, double limit_s, gint64 now)
{
    const MauiRules *rules = maui->rules;
    Profile *profile = &g_array_index(maui->profiles, Profile, client);
    if (profile->time != now) {
        profile->time = now;
        profile->terms = 0;
        for (int kind = 0; kind < CREDENTIAL_KINDS; kind++) {
            Holder *holder = holder_of(maui, client, kind);
            if (holder != NULL)
                profile->terms += rules->priority_weights[kind] * holder->credential.priority +
                                  rules->share_weights[kind] * shortfall(maui, holder, now);
        }
    }
    double expansion = ((double)waited_s + limit_s) / MAX(1, MAX(limit_s, (double)rules->least_limit_s));
    double sum = rules->minute_weight * (double)waited_s / MINUTE_S + rules->expansion_weight * expansion +
                 profile->terms;
    return trunc(CLAMP(sum, rules->allows_negative ? -HIGHEST_PRIORITY : 1, HIGHEST_PRIORITY));
}

gboolean maui_priority_rises_with_age(const MauiPriority *maui)
{
    return maui->rules->minute_weight >= 0 && maui->rules->expansion_weight >= 0;
}

/* GPUs cost nothing. */
static double charge_for(const MauiPriority *maui, const JobSize *size)
{
    double for_memory =
        maui->rules->charge == CHARGE_LARGEST_SHARE ? (double)size->mem_mb * maui->cpus_per_mb : 0;
    return maui->rules->charge == CHARGE_NOTHING ? 0 : MAX((double)size->cpus, for_memory);
}

void maui_priority_count_run(MauiPriority *maui, const Client *client, const JobSize *size, gint64 now,
                             int sign)
{
    ledger_change_rate(&maui->all, maui->rules, sign * charge_for(maui, size), now);
    for (int kind = 0; kind < CREDENTIAL_KINDS; kind++)
        if (holder_of(maui, client->index, kind) != NULL)
            ledger_change_rate(&holder_of(maui, client->index, kind)->ledger, maui->rules,
                               sign * charge_for(maui, size), now);
}

void maui_priority_add_past(MauiPriority *maui, const Client *client, const JobSize *size, gint64 from,
                            gint64 until)
{
    meet_new_clients(maui); /* a job of the past may be the only one of its client */
    ledger_add(&maui->all, maui->rules, charge_for(maui, size), from, until);
    for (int kind = 0; kind < CREDENTIAL_KINDS; kind++)
        if (holder_of(maui, client->index, kind) != NULL)
            ledger_add(&holder_of(maui, client->index, kind)->ledger, maui->rules, charge_for(maui, size),
                       from, until);
}
