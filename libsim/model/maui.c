#include "model/maui.h"

#include "base/words.h"
#include "model/cluster.h"

const char *const credential_kinds[] = {"user", "group", "account", "class"};
const char *const throttle_keys[] = {"MAXJOB", "MAXPROC", "MAXNODE"};

MauiRules *maui_rules_new(void)
{
    MauiRules *rules = g_new0(MauiRules, 1);
    rules->credentials = g_ptr_array_new_with_free_func(g_free);
    rules->index = g_hash_table_new(g_str_hash, g_str_equal);
    return rules;
}

void maui_rules_free(MauiRules *rules)
{
    g_ptr_array_unref(rules->credentials);
    g_hash_table_unref(rules->index);
    g_free(rules);
}

static Credential set_for(const MauiRules *rules, const char *prefix, const char *name)
{
    g_autofree char *key = g_strjoin(" ", prefix, name, NULL);
    const Credential *found = g_hash_table_lookup(rules->index, key);
    return found != NULL ? *found : (Credential){0};
}

Credential maui_credential(const MauiRules *rules, const char *prefix, const char *name)
{
    Credential own = set_for(rules, prefix, name);
    Credential usual = set_for(rules, prefix, "DEFAULT");
    if (own.priority == 0)
        own.priority = usual.priority;
    if (own.target == 0) {
        own.target = usual.target;
        own.bound = usual.bound;
    }
    for (int kind = 0; kind < THROTTLE_KINDS; kind++)
        if (own.throttles[kind].hard == 0)
            own.throttles[kind] = usual.throttles[kind];
    return own;
}

guint64 cluster_lists_with(const GpusimCluster *cluster, CredentialKind kind, const char *name)
{
    guint64 lists = 0;
    for (guint i = 0; i < cluster->reservations->len && cluster->audience_count > 0 && *name != '\0'; i++) {
        const Reservation *each = &g_array_index(cluster->reservations, Reservation, i);
        if (each->guest_list != 0 && word_index(reservation_guests(each, kind), ',', name) >= 0)
            lists |= each->guest_list;
    }
    return lists;
}

guint cluster_find_audience(const GpusimCluster *cluster, const char *class_name, const char *user,
                            const char *group)
{
    guint64 lists = cluster_lists_with(cluster, CREDENTIAL_CLASS, class_name) |
                    cluster_lists_with(cluster, CREDENTIAL_USER, user) |
                    cluster_lists_with(cluster, CREDENTIAL_GROUP, group);
    for (guint i = 0; i < cluster->audience_count; i++)
        if (cluster->audiences[i] == lists)
            return i;
    return 0;
}
