/* sacctmgr add|modify qos|account|user|cluster [NAMES] [where CONDITIONS] [set] SETTINGS */
#include "config/reading/commands/commands.h"

#include "base/words.h"
#include "config/draft/associations.h"
#include "model/trace.h"

enum {
    WORK_OF_ENTRY = 100 /* as many hosts */
};

typedef enum {
    ENTITY_QOS,
    ENTITY_ACCOUNT,
    ENTITY_USER,
    ENTITY_CLUSTER,
    ENTITY_COUNT,
} Entity;

static const struct {
    const char *words; /* for the entity, which are also keys for its names */
    const char *noun;
} entities[ENTITY_COUNT] = {
    [ENTITY_QOS] = {"qos", "QOS"},
    [ENTITY_ACCOUNT] = {"accounts|acct", "account"},
    [ENTITY_USER] = {"users", "user"},
    [ENTITY_CLUSTER] = {"clusters", "cluster"},
};

typedef struct {
    const AdminCommand *command;
    Entity entity;
    gboolean adds;
    GPtrArray *names, *accounts, *partitions; /* the last two narrow down a user's associations */
    GPtrArray *settings;                      /* of Argument */
} Change;

static void change_clear(Change *change)
{
    g_ptr_array_unref(change->names);
    g_ptr_array_unref(change->accounts);
    g_ptr_array_unref(change->partitions);
    g_ptr_array_unref(change->settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Change, change_clear)

static void add_names(GPtrArray *names, const char *list)
{
    g_auto(GStrv) each = g_strsplit(list, ",", -1);
    for (char **name = each; *name != NULL; name++)
        if (*g_strstrip(*name) != '\0')
            g_ptr_array_add(names, g_strdup(*name));
}

/* Takes an argument that says what is to be changed. FALSE if it is no such thing. */
static gboolean take_condition(Change *change, const Argument *argument)
{
    gboolean is_user = change->entity == ENTITY_USER;
    if (argument->value == NULL)
        add_names(change->names, argument->key);
    else if (abbreviates(argument->key, "names") ||
             (is_one_of(argument->key, "qos|account|accounts|acct|user|users|cluster|clusters") &&
              abbreviates(argument->key, entities[change->entity].words)))
        add_names(change->names, argument->value);
    else if (is_user && abbreviates(argument->key, entities[ENTITY_ACCOUNT].words))
        add_names(change->accounts, argument->value);
    else if (is_user && abbreviates(argument->key, "partitions"))
        add_names(change->partitions, argument->value);
    else
        return abbreviates(argument->key, entities[ENTITY_CLUSTER].words);
    return TRUE;
}

/* In modify, "where" and "set" tell conditions from settings, in either order. In add, the key does. */
static gboolean sort_arguments(Change *change)
{
    const GArray *arguments = change->command->arguments;
    gboolean sets = FALSE;
    for (guint i = 1; i < arguments->len; i++) {
        Argument *argument = &g_array_index(arguments, Argument, i);
        if (argument->value == NULL && is_one_of(argument->key, "where|set"))
            sets = same_word(argument->key, "set") && !change->adds;
        else if (!sets && take_condition(change, argument))
            continue;
        else if (sets && is_one_of(argument->key, "Account|Accounts|Acct|User|Users|Partition|Partitions"))
            return command_fail(change->command,
                                "%s= selects what is changed, so it belongs before \"set\"; sacctmgr add "
                                "gives a user another association",
                                argument->key);
        else if (sets || change->adds)
            g_ptr_array_add(change->settings, argument);
        else
            return command_fail(
                change->command,
                "%.60s= stands among the conditions, where only names, and a user's account and "
                "partition, are understood; put \"set\" before what is to change",
                argument->key);
    }
    if (change->adds && change->names->len == 0)
        return command_fail(change->command, "the new %s has no name", entities[change->entity].noun);
    return change->adds || change->settings->len > 0 ||
           command_fail(change->command, "the command changes nothing; add \"set\" and a Key=Value");
}

/* sacctmgr also takes Flags=+a for Flags+=a. */
static gboolean apply_settings(const Change *change, Entry *entry)
{
    const AdminCommand *command = change->command;
    gboolean ok = entry_spend(entry, WORK_OF_ENTRY, command->origin, command->error);
    for (guint i = 0; ok && i < change->settings->len; i++) {
        const Argument *setting = change->settings->pdata[i];
        const char *value = setting->value;
        gboolean has_sign = value != NULL && (*value == '+' || *value == '-') && g_ascii_isalpha(value[1]);
        g_autofree char *key = g_strdup_printf("%s%.*s", setting->key, has_sign, has_sign ? value : "");
        ok = command_set(command, entry, key, has_sign ? value + 1 : value);
    }
    return ok && draft_add(command->draft, entry, command->error);
}

/* Each name may be empty. */
static gboolean change_association(const Change *change, const char *account, const char *user,
                                   const char *partition)
{
    const AdminCommand *command = change->command;
    Entry *entry =
        draft_new_entry(command->draft, SCOPE_ASSOCIATION, *user != '\0' ? user : account, command->origin);
    return (*account == '\0' || command_set(command, entry, "Account", account)) &&
           (*user == '\0' || command_set(command, entry, "User", user)) &&
           (*partition == '\0' || command_set(command, entry, "Partition", partition)) &&
           apply_settings(change, entry);
}

/* A list with no names stands for one empty name. */
static const char *name_at(const GPtrArray *names, guint index)
{
    return index < names->len ? names->pdata[index] : index == 0 ? "" : NULL;
}

static gboolean change_user(const Change *change, const char *user, const char *account)
{
    Draft *draft = change->command->draft;
    gboolean ok = TRUE;
    for (guint i = 0; ok && name_at(change->partitions, i) != NULL; i++) {
        const char *partition = name_at(change->partitions, i);
        if (!change->adds && draft_has_user(draft, user, "", "") &&
            !draft_has_user(draft, user, account, partition))
            warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                    "The user has no association with that account or partition, so sacctmgr modify would "
                    "change nothing. The command is read as sacctmgr add.");
        ok = change_association(change, account, user, partition);
    }
    return ok;
}

static void add_once(GPtrArray *names, GHashTable *seen, const char *name)
{
    if (*name != '\0' && g_hash_table_add(seen, (gpointer)name))
        g_ptr_array_add(names, (gpointer)name);
}

/* All of the entity that the files or the trace's jobs name. `account` narrows users down, unless it is
 * empty. */
static GPtrArray *list_all(const Draft *draft, Entity entity, const char *account)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *entries = entity == ENTITY_QOS ? draft->qos : draft->associations;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        if ((*entry_text(entry, "User") != '\0') == (entity == ENTITY_USER) &&
            strcmp(entry->name, "root") != 0 &&
            (*account == '\0' || same_word(entry_text(entry, "Account"), account)))
            add_once(names, seen, entry->name);
    }
    for (guint i = 0; draft->trace != NULL && i < draft->trace->jobs->len; i++) {
        const Job *job = trace_job(draft->trace, i);
        const Name own[] = {
            [ENTITY_QOS] = job->qos, [ENTITY_ACCOUNT] = job->account, [ENTITY_USER] = job->user};
        if (*account == '\0' || same_word(trace_text(draft->trace, job->account), account))
            add_once(names, seen, trace_text(draft->trace, own[entity]));
    }
    return names;
}

static gboolean change_one(const Change *change, const char *name, const char *account)
{
    const AdminCommand *command = change->command;
    Draft *draft = command->draft;
    if (change->entity == ENTITY_USER)
        return change_user(change, name, account);
    gboolean is_qos = change->entity == ENTITY_QOS;
    if (change->adds && (is_qos ? entry_find(draft->qos, name) : draft_find_account(draft, name)) != NULL)
        warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "The %s %s exists, so sacctmgr add would leave it as it is. The command is read as sacctmgr "
                "modify.",
                entities[change->entity].noun, name);
    return is_qos ? apply_settings(change, draft_new_entry(draft, SCOPE_QOS, name, command->origin))
                  : change_association(change, name, "", "");
}

/* Without names, a command is for all. */
static gboolean change_named(const Change *change, const char *account)
{
    g_autoptr(GPtrArray) names = change->names->len > 0
                                     ? g_ptr_array_ref(change->names)
                                     : list_all(change->command->draft, change->entity, account);
    gboolean ok = names->len > 0 ||
                  command_fail(change->command, "neither the files nor the trace have such a %s; name one",
                               entities[change->entity].noun);
    for (guint i = 0; ok && i < names->len; i++)
        ok = change_one(change, names->pdata[i], account);
    return ok;
}

/* A new user's default account is the one that they join, if no other is named. */
static void join_default_account(Change *change)
{
    for (guint i = 0; i < change->settings->len && change->accounts->len == 0; i++) {
        const Argument *setting = change->settings->pdata[i];
        if (strlen(setting->key) > strlen("Default") && abbreviates(setting->key, "DefaultAccount"))
            add_names(change->accounts, setting->value);
    }
}

gboolean read_sacctmgr_command(const AdminCommand *command)
{
    g_auto(Change) change = {.command = command,
                             .adds = abbreviates(command->verb, "add|create"),
                             .names = g_ptr_array_new_with_free_func(g_free),
                             .accounts = g_ptr_array_new_with_free_func(g_free),
                             .partitions = g_ptr_array_new_with_free_func(g_free),
                             .settings = g_ptr_array_new()};
    if (!change.adds && !abbreviates(command->verb, "modify|update"))
        return command_fail(
            command,
            "cannot try \"sacctmgr %.60s\" (expected modify or add); a limit that is set to -1 is gone",
            command->verb);
    const char *word = command->arguments->len > 0 ? g_array_index(command->arguments, Argument, 0).key : "";
    while (change.entity < ENTITY_COUNT && !abbreviates(word, entities[change.entity].words))
        change.entity++;
    if (change.entity == ENTITY_COUNT)
        return command_fail(command, "cannot read \"%.60s\" (expected qos, account, user or cluster)", word);
    if (!sort_arguments(&change))
        return FALSE;
    if (change.entity == ENTITY_CLUSTER)
        return change_association(&change, "root", "", "");
    if (change.entity == ENTITY_USER && change.adds)
        join_default_account(&change);
    gboolean ok = TRUE;
    for (guint i = 0; ok && name_at(change.accounts, i) != NULL; i++)
        ok = change_named(&change, name_at(change.accounts, i));
    return ok;
}
