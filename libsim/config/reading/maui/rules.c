/* Maui's weights, fair-share windows and credentials. */
#include "config/reading/maui/maui.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "config/draft/values.h"

#include <math.h>

static double read_signed(Values values, const char *key, double fallback)
{
    const char *text = value_text(values, key, NULL);
    double number = fallback;
    if (text != NULL && (!parse_number(text, &number) || fabs(number) > LARGEST_NUMBER))
        values_refuse(values, key, "a number");
    return number;
}

static void read_weights(MauiRules *rules, Values values)
{
    static const char *const of_priority[] = {"USERWEIGHT", "GROUPWEIGHT", "ACCOUNTWEIGHT", "CLASSWEIGHT"};
    static const char *const of_share[] = {"FSUSERWEIGHT", "FSGROUPWEIGHT", "FSACCOUNTWEIGHT",
                                           "FSCLASSWEIGHT"};
    double service = read_signed(values, "SERVICEWEIGHT", 1);
    rules->minute_weight = service * read_signed(values, "QUEUETIMEWEIGHT", 1);
    rules->expansion_weight = service * read_signed(values, "XFACTORWEIGHT", 0);
    for (int kind = 0; kind < CREDENTIAL_KINDS; kind++) {
        rules->priority_weights[kind] =
            read_signed(values, "CREDWEIGHT", 1) * read_signed(values, of_priority[kind], 0);
        rules->share_weights[kind] =
            read_signed(values, "FSWEIGHT", 1) * read_signed(values, of_share[kind], 0);
    }
    rules->least_limit_s = value_maui_duration(values, "XFMINWCLIMIT", (gint64)2 * MINUTE_S);
    rules->allows_negative =
        value_flag(values, "ENABLENEGJOBPRIORITY") || value_flag(values, "REJECTNEGPRIOJOBS");
}

static void read_fair_share(MauiRules *rules, Values values)
{
    const char *text = value_text(values, "FSPOLICY", "NONE");
    g_autofree char *policy = g_strndup(text, strcspn(text, "*%"));
    if (is_one_of(policy, "DEDICATEDPS|PSDEDICATED|UTILIZEDPS|ON"))
        rules->charge = CHARGE_CPUS;
    else if (same_word(policy, "DEDICATEDPES"))
        rules->charge = CHARGE_LARGEST_SHARE;
    else if (!is_one_of(policy, "NONE|[NONE]|OFF"))
        values_refuse(values, "FSPOLICY", "DEDICATEDPS, DEDICATEDPES, UTILIZEDPS or NONE");
    rules->is_relative = text[strlen(policy)] != '\0';
    rules->window_s = MAX(1, value_maui_duration(values, "FSINTERVAL", (gint64)12 * HOUR_S));
    gint64 windows = value_count(values, "FSDEPTH", MAX_COUNT, 8);
    rules->windows = (guint)CLAMP(windows, 1, MOST_WINDOWS);
    rules->decay = value_number(values, "FSDECAY", 1);
    if (rules->decay > 1)
        values_refuse(values, "FSDECAY", "a number from 0 to 1");
}

static Ceiling read_throttle(Values values, const char *key)
{
    g_auto(GStrv) parts = g_strsplit(value_text(values, key, "0"), ",", 2);
    Ceiling throttle = {0};
    if (parts[0] == NULL || !parse_count(parts[0], &throttle.soft) ||
        !parse_count(parts[parts[1] != NULL], &throttle.hard) || throttle.soft > throttle.hard)
        values_refuse(values, key, "a limit, or a soft limit and a higher hard one, such as 4,8");
    return throttle;
}

static void read_credential(GpusimCluster *cluster, Values values)
{
    Credential *credential = g_new0(Credential, 1);
    credential->name = g_string_chunk_insert(cluster->text, values.entry->name);
    g_ptr_array_add(cluster->maui->credentials, credential);
    g_hash_table_insert(cluster->maui->index, (gpointer)credential->name, credential);
    if (!g_regex_match_simple("^((user|group|account|class) \\S+|class \\S+ user \\S+)$", credential->name,
                              G_REGEX_RAW, 0) &&
        values_ok(values))
        set_input_error(
            values.error,
            "%s: cannot read \"%.60s\" (expected a name such as \"user ann\" or \"class DEFAULT\")",
            values.entry->origin.place, credential->name);

    credential->priority = read_signed(values, "PRIORITY", 0);
    const char *text = value_text(values, "FSTARGET", "0");
    credential->bound = g_str_has_suffix(text, "+") - g_str_has_suffix(text, "-");
    g_autofree char *number = g_strndup(text, strlen(text) - (credential->bound != 0));
    if (!parse_number(number, &credential->target) || credential->target < 0 ||
        credential->target > LARGEST_NUMBER)
        values_refuse(values, "FSTARGET", "a percentage such as 20, 20+ or 20-");
    for (int kind = 0; kind < THROTTLE_KINDS; kind++)
        credential->throttles[kind] = read_throttle(values, throttle_keys[kind]);
}

/* The policy reads these for itself. */
static void check_policy_settings(Values values)
{
    value_choice(values, "BACKFILLPOLICY", "FIRSTFIT|BESTFIT|GREEDY|NONE|ON|OFF", 0);
    value_choice(values, "RESERVATIONPOLICY", "CURRENTHIGHEST|HIGHEST|NEVER", 0);
    value_choice(values, "NODEALLOCATIONPOLICY",
                 "LASTAVAILABLE|FIRSTAVAILABLE|MINRESOURCE|CPULOAD|PRIORITY|CONTIGUOUS|MAXBALANCE|FASTEST",
                 0);
    value_count(values, "BACKFILLDEPTH", MAX_COUNT, 0);
    value_count(values, "RESERVATIONDEPTH", MAX_COUNT, 0);
}

static void apply_node_access(GpusimCluster *cluster, Values values)
{
    int access =
        value_choice(values, "NODEACCESSPOLICY", "SHARED|SINGLEUSER|SINGLEJOB|SINGLETASK|DEDICATED", 0);
    if (access > 1)
        cluster->cpu_unit = UNIT_NODE;
    for (guint i = 0; i < cluster->partition_count && access == 1; i++)
        cluster->partitions[i].exclusive_user = TRUE;
}

static void warn_of_idle_settings(GpusimCluster *cluster, Values values)
{
    const MauiRules *rules = cluster->maui;
    for (guint i = 0; i < rules->credentials->len; i++) {
        const Credential *credential = rules->credentials->pdata[i];
        int kind = 0;
        while (!g_str_has_prefix(credential->name, credential_kinds[kind]))
            kind++;
        if (credential->priority != 0 && rules->priority_weights[kind] == 0)
            warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                    "As in Maui, the PRIORITY of each %s does nothing while its weight is 0.",
                    credential_kinds[kind]);
        if (credential->target > 0 && (rules->share_weights[kind] == 0 || rules->charge == CHARGE_NOTHING))
            warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                    "As in Maui, the FSTARGET of each %s does nothing without FSPOLICY and its weight.",
                    credential_kinds[kind]);
        if (kind == CREDENTIAL_ACCOUNT)
            warn(cluster->warnings,
                 "A trace gives a job one name for its group and account, so ACCOUNTCFG is "
                 "matched with the group where the trace has that.");
    }
    const char *allocation = value_text(values, "NODEALLOCATIONPOLICY", "");
    if (is_one_of(allocation, "PRIORITY|CONTIGUOUS|MAXBALANCE|FASTEST"))
        warn_about(cluster->warnings, GPUSIM_KIND_NOT_MODELLED, "NODEALLOCATIONPOLICY",
                   "NODEALLOCATIONPOLICY %s is not modelled; LASTAVAILABLE stands in for it.", allocation);
    if (cluster->priority.multifactor)
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "Maui's settings decide priority, so Slurm's priority weights have no effect.");
}

gboolean build_maui_rules(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    if (!draft_uses_maui(draft))
        return TRUE;
    Values values = {draft->global, error};
    cluster->maui = maui_rules_new();
    read_weights(cluster->maui, values);
    read_fair_share(cluster->maui, values);
    check_policy_settings(values);
    apply_node_access(cluster, values);
    for (guint i = 0; i < draft->credentials->len; i++)
        read_credential(cluster, (Values){draft->credentials->pdata[i], error});

    /* The policy gets it in seconds, and the writer needs a setting that marks the cluster as Maui's. */
    g_autofree char *poll =
        g_strdup_printf("%" G_GINT64_FORMAT, MAX(1, value_maui_duration(values, "RMPOLLINTERVAL", MINUTE_S)));
    g_hash_table_insert(cluster->settings, "RMPOLLINTERVAL", g_string_chunk_insert(cluster->text, poll));
    if (*error == NULL)
        warn_of_idle_settings(cluster, values);
    cluster->priority.multifactor = FALSE;
    return *error == NULL;
}
