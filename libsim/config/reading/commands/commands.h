/* Commands of sacctmgr and scontrol that change a cluster, as an admin types them. They are only read: each
 * makes the entries that the same change in slurm.conf's syntax would. */
#pragma once

#include "config/draft/draft.h"

/* A prompt, sudo and the program's folder may come first. */
gboolean is_admin_command(const char *line);
gboolean read_admin_command(Draft *draft, const char *line, Origin origin, GError **error);

/* The rest is for the readers of the two programs. */

typedef struct {
    char *key;         /* with the sign of += or -= */
    const char *value; /* NULL for a word without = */
} Argument;

typedef struct {
    Draft *draft;
    Origin origin;
    const char *verb;
    GArray *arguments; /* of Argument: those after the verb, without the program's options */
    GError **error;
} AdminCommand;

gboolean read_sacctmgr_command(const AdminCommand *command);
gboolean read_scontrol_command(const AdminCommand *command);

/* Whether the word is one of "a|b|c" or the beginning of one, whatever its case. */
gboolean abbreviates(const char *word, const char *alternatives);

/* As draft_set(), for a key that may be cut short. */
gboolean command_set(const AdminCommand *command, Entry *entry, const char *key, const char *value);

/* Reports what is wrong with the command, and returns FALSE. */
gboolean command_fail(const AdminCommand *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
