/* scontrol create|update ReservationName=|NodeName=|PartitionName=NAME SETTINGS, and delete ReservationName=
 */
#include "config/reading/commands/commands.h"

#include "base/words.h"

/* The states that bring a node back into service. */
#define RESUMING "RESUME|UNDRAIN"

/* In the order in which they are looked for, since a reservation may name a partition. */
static const struct {
    const char *key;
    Scope scope;
} entities[] = {
    {"ReservationName", SCOPE_RESERVATION},
    {"NodeName", SCOPE_NODE},
    {"PartitionName", SCOPE_PARTITION},
};

typedef struct {
    const AdminCommand *command;
    gboolean creates;
    Scope scope;
    const char *name;    /* NULL if none is given */
    GPtrArray *settings; /* of Argument */
} Change;

static gboolean names_entity(const Argument *argument, const char *key)
{
    return strlen(argument->key) >= strlen("res") && abbreviates(argument->key, key);
}

/* The name may be the key's value or the next word, as in "update partition gpu". */
static void sort_arguments(Change *change, const char *key)
{
    const GArray *arguments = change->command->arguments;
    gboolean awaits_name = FALSE;
    for (guint i = 0; i < arguments->len; i++) {
        Argument *argument = &g_array_index(arguments, Argument, i);
        gboolean is_entity = names_entity(argument, key) || same_word(argument->key, "Name");
        if (is_entity && argument->value != NULL)
            change->name = argument->value;
        else if (awaits_name && argument->value == NULL)
            change->name = argument->key;
        else if (!is_entity)
            g_ptr_array_add(change->settings, argument);
        awaits_name = is_entity && argument->value == NULL;
    }
}

static gboolean find_entity(Change *change)
{
    const GArray *arguments = change->command->arguments;
    for (gsize row = 0; row < G_N_ELEMENTS(entities); row++)
        for (guint i = 0; i < arguments->len; i++) {
            const Argument *argument = &g_array_index(arguments, Argument, i);
            if (!names_entity(argument, entities[row].key) || (i > 0 && argument->value == NULL) ||
                (i > 0 && same_word(argument->key, "Node")))
                continue;
            change->scope = entities[row].scope;
            sort_arguments(change, entities[row].key);
            return change->name != NULL || (change->creates && change->scope == SCOPE_RESERVATION) ||
                   command_fail(change->command, "%s= is missing", entities[row].key);
        }
    return command_fail(change->command,
                        "the command names no PartitionName=, NodeName= or ReservationName=; a line such "
                        "as 'Jobs=ALL User=NAME SetTimeLimit=2h' changes jobs");
}

/* A line of slurm.conf would make what a mistyped name names. */
static gboolean check_nodes_exist(const AdminCommand *command, const Entry *entry)
{
    g_autoptr(GPtrArray) names = entry_expand(entry, entry->name, command->origin, command->error);
    for (guint i = 0; names != NULL && i < names->len; i++)
        if (!g_hash_table_contains(command->draft->nodes, names->pdata[i]))
            return command_fail(command, "there is no node %.60s; check its spelling and leading zeros",
                                (const char *)names->pdata[i]);
    return names != NULL;
}

static gboolean check_exists(const AdminCommand *command, const Entry *entry)
{
    const Draft *draft = command->draft;
    if (entry->scope == SCOPE_NODE)
        return check_nodes_exist(command, entry);
    gboolean is_partition = entry->scope == SCOPE_PARTITION;
    const GPtrArray *known = is_partition ? draft->partitions : draft->reservations;
    if (entry_find(known, entry->name) != NULL ||
        (is_partition ? same_word(entry->name, "DEFAULT")
                      : entry_find(draft->past_reservations, entry->name) != NULL))
        return TRUE;
    Suggestion suggestion = {.typed = entry->name};
    for (guint i = 0; i < known->len; i++)
        suggestion_consider(&suggestion, ((const Entry *)known->pdata[i])->name);
    const char *noun = is_partition ? "partition" : "reservation";
    return suggestion.best != NULL
               ? command_fail(command, "there is no %s %.60s; did you mean %s?", noun, entry->name,
                              suggestion.best)
               : command_fail(command, "there is no %s %.60s; scontrol create makes one", noun, entry->name);
}

/* Nodes=+g[7-8],-g1. What has no sign is added. */
static gboolean add_and_remove(const AdminCommand *command, Entry *entry, const char *key, const char *list)
{
    g_auto(GStrv) parts = g_regex_split_simple(",(?=[+-])", list, G_REGEX_RAW, 0);
    gboolean ok = TRUE;
    for (char **part = parts; ok && *part != NULL; part++) {
        g_autofree char *signed_key = g_strconcat(key, **part == '-' ? "-" : "+", NULL);
        ok = command_set(command, entry, signed_key, *part + (**part == '+' || **part == '-'));
    }
    return ok;
}

/* An update never replaces a reservation's flags. In a new reservation, Users=-ann denies ann. */
static gboolean edits_list(const Change *change, const char *key, const char *value)
{
    gboolean has_sign = *value == '+' || *value == '-';
    if (same_word(key, "Nodes"))
        return has_sign;
    return change->scope == SCOPE_RESERVATION && !change->creates &&
           (abbreviates(key, "Flags") || (has_sign && abbreviates(key, "Users|Accounts")));
}

/* JobDefaults=DefCpuPerGPU=6,DefMemPerGPU=4000 */
static gboolean set_job_defaults(const AdminCommand *command, Entry *entry, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    gboolean ok = TRUE;
    for (char **item = items; ok && *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        ok = parts[0] == NULL || command_set(command, entry, parts[0], parts[1]);
    }
    return ok;
}

/* DownNodes lines are applied after NodeName lines, so it takes one to undo one. */
static gboolean resume(const AdminCommand *command, Entry *nodes)
{
    Entry *up = draft_new_entry(command->draft, SCOPE_DOWN_NODES, nodes->name, command->origin);
    return command_set(command, nodes, "State", "IDLE") && command_set(command, up, "State", "IDLE") &&
           draft_add(command->draft, up, command->error);
}

static gboolean apply_setting(const Change *change, Entry *entry, const Argument *setting)
{
    const AdminCommand *command = change->command;
    const char *key = setting->key;
    const char *value = setting->value;
    gboolean is_node = entry->scope == SCOPE_NODE;
    if (value == NULL)
        return command_set(command, entry, key, value);
    if (edits_list(change, key, value))
        return add_and_remove(command, entry, key, value);
    if (same_word(key, "JobDefaults"))
        return set_job_defaults(command, entry, value);
    if (is_node && abbreviates(key, "State") && abbreviates(value, RESUMING))
        return resume(command, entry);
    if (is_node && is_one_of(key, "ActiveFeatures|Extra|NodeAddr|NodeHostname"))
        return TRUE;
    return command_set(command, entry, is_node && abbreviates(key, "AvailableFeatures") ? "Features" : key,
                       value);
}

static gboolean delete_reservation(const AdminCommand *command, const Entry *entry)
{
    if (entry->scope != SCOPE_RESERVATION)
        return command_fail(command, "only a reservation can be deleted; State=DOWN takes a node or a "
                                     "partition out of use");
    gboolean exists = check_exists(command, entry);
    GPtrArray *lists[] = {command->draft->reservations, command->draft->past_reservations};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        while (entry_find(lists[i], entry->name) != NULL)
            g_ptr_array_remove(lists[i], entry_find(lists[i], entry->name));
    return exists;
}

static gboolean is_defined(const Draft *draft, const Entry *entry)
{
    return entry->scope != SCOPE_NODE &&
           entry_find(entry->scope == SCOPE_PARTITION ? draft->partitions : draft->reservations,
                      entry->name) != NULL;
}

gboolean read_scontrol_command(const AdminCommand *command)
{
    Draft *draft = command->draft;
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    Change change = {command, .creates = abbreviates(command->verb, "create"), .settings = settings};
    if (abbreviates(command->verb, "reconfigure"))
        return TRUE;
    if (!abbreviates(command->verb, "create|update|delete"))
        return command_fail(command, "cannot try \"scontrol %.60s\" (expected update, create or delete)",
                            command->verb);
    if (!find_entity(&change))
        return FALSE;
    g_autofree char *made_up = g_strdup_printf("reservation_%u", draft->reservations->len + 1);
    Entry *entry =
        draft_new_entry(draft, change.scope, change.name != NULL ? change.name : made_up, command->origin);
    if (abbreviates(command->verb, "delete"))
        return delete_reservation(command, entry);
    if (change.creates && is_defined(draft, entry))
        warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "scontrol create refuses a name that is taken, so the command is read as scontrol update.");
    gboolean ok = change.creates || check_exists(command, entry);
    if (ok && settings->len == 0 && !change.creates)
        return command_fail(command, "the command changes nothing; add a Key=Value");
    for (guint i = 0; ok && i < settings->len; i++)
        ok = apply_setting(&change, entry, settings->pdata[i]);
    if (ok && change.creates && change.scope == SCOPE_PARTITION && entry_get(entry, "Nodes") == NULL &&
        !is_defined(draft, entry))
        ok = command_set(command, entry, "Nodes", "");
    return ok && draft_add(draft, entry, command->error);
}
