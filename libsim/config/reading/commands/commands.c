#include "config/reading/commands/commands.h"

#include "base/words.h"

/* Matches from the program's name on. No line of slurm.conf has that name before its first = sign. */
#define PROGRAM "^[^=]*?(?<![\\w-])\\K(?:sacctmgr|scontrol)(?:\\s.*)?$"

/* The command from the program's name on, which the caller frees, or NULL. */
static char *find_command(const char *line)
{
    g_autofree char *lower = g_ascii_strdown(line, -1);
    if (strstr(lower, "sacctmgr") == NULL && strstr(lower, "scontrol") == NULL)
        return NULL;
    g_autoptr(GRegex) form = g_regex_new(PROGRAM, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(form, line, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

gboolean is_admin_command(const char *line)
{
    g_autofree char *command = find_command(line);
    return command != NULL;
}

gboolean command_fail(const AdminCommand *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(command->error, "%s: %s", command->origin.place, message);
}

gboolean abbreviates(const char *word, const char *alternatives)
{
    g_auto(GStrv) wholes = g_strsplit(alternatives, "|", -1);
    for (char **whole = wholes; *whole != NULL && *word != '\0'; whole++)
        if (starts_with_word(*whole, word))
            return TRUE;
    return FALSE;
}

static gboolean may_stand_for(const char *beginning, Scope scope, const Key *key)
{
    return (key->scopes & scope) && (abbreviates(beginning, key->name) ||
                                     (key->aliases != NULL && abbreviates(beginning, key->aliases)));
}

/* Sets `whole` to the key that a beginning stands for, if any. Of GrpTRES and GrpTRESMins, the shorter is
 * meant. */
static gboolean complete_key(const AdminCommand *command, Scope scope, const char *beginning,
                             const char **whole)
{
    const Key *shortest = NULL;
    const Key *key = NULL;
    for (guint i = 0; (key = key_at(i)) != NULL; i++)
        if (may_stand_for(beginning, scope, key) &&
            (shortest == NULL || strlen(key->name) < strlen(shortest->name)))
            shortest = key;
    for (guint i = 0; shortest != NULL && (key = key_at(i)) != NULL; i++)
        if (may_stand_for(beginning, scope, key) && !g_str_has_prefix(key->name, shortest->name))
            return command_fail(command, "%.60s may be %s or %s; write it out", beginning, shortest->name,
                                key->name);
    *whole = shortest != NULL ? shortest->name : beginning;
    return TRUE;
}

gboolean command_set(const AdminCommand *command, Entry *entry, const char *key, const char *value)
{
    gsize length = strlen(key) - (g_str_has_suffix(key, "+") || g_str_has_suffix(key, "-"));
    g_autofree char *name = g_strndup(key, length);
    const char *whole = name;
    if (value == NULL)
        return command_fail(command, "cannot read \"%.60s\" (expected Key=Value)", key);
    if (key_is_irrelevant(entry->scope, name) || (key_find(entry->scope, name) == NULL && length > 2 &&
                                                  abbreviates(name, "Description|Organization|Comment")))
        return TRUE;
    if (key_find(entry->scope, name) == NULL && !complete_key(command, entry->scope, name, &whole))
        return FALSE;
    g_autofree char *spelling = g_strconcat(whole, key + length, NULL);
    return draft_set(command->draft, entry, spelling, value, command->origin, command->error);
}

/* Cuts the words up. "Key = Value", which Slurm does not take, is let pass. */
static void split_arguments(char **words, GArray *arguments)
{
    for (char **word = words; *word != NULL; word++) {
        Argument *last = arguments->len > 0 ? &g_array_index(arguments, Argument, arguments->len - 1) : NULL;
        char *equals = strchr(*word, '=');
        if (equals == *word && last != NULL && last->value == NULL) {
            last->value = equals[1] != '\0' || word[1] == NULL ? equals + 1 : *++word;
        } else if (is_one_of(*word, "-M|--cluster|--clusters|-u|--uid") && word[1] != NULL) {
            word++;
        } else if (**word != '-') {
            if (equals != NULL)
                *equals = '\0';
            g_array_append_vals(arguments, &(Argument){*word, equals != NULL ? equals + 1 : NULL}, 1);
        }
    }
}

gboolean read_admin_command(Draft *draft, const char *line, Origin origin, GError **error)
{
    g_autofree char *text = find_command(line);
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(Argument));
    AdminCommand command = {draft, origin, "", arguments, error};
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(g_strdelimit(text, "\r", '\n'), NULL, &words, NULL))
        return command_fail(&command, "a quote is not closed, or the command ends in a backslash");
    split_arguments(words + 1, arguments);
    if (arguments->len > 0) {
        command.verb = g_array_index(arguments, Argument, 0).key;
        g_array_remove_index(arguments, 0);
    }
    return same_word(words[0], "sacctmgr") ? read_sacctmgr_command(&command)
                                           : read_scontrol_command(&command);
}
