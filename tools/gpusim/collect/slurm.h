/* Runs Slurm's commands, without a shell, and with none of the user's settings that change their output. */
#pragma once

#include <glib.h>

/* Some versions exit with 0 after these. Other errors may be harmless, such as an old key in slurm.conf. */
#define DATABASE_ERROR                                                                                 \
    "fatal:|error:.*(slurmdbd|database|persist|DBD_|query)|permission denied|access denied|unable to " \
    "contact"

#define SACCTMGR "sacctmgr --readonly -P show "

/* Whether the error is that the command could not be started at all. */
#define is_missing_command(error) ((error)->domain == G_SPAWN_ERROR)

/* The standard output of a command, whose words are parted by single blanks. NULL if it failed or ran out of
 * time. The caller frees it. */
char *slurm_run(const char *command, guint32 timeout_s, GError **error);

/* Prints the shell lines that set up the same environment, and the function `ask`, which runs a command so.
 */
void slurm_print_environment(guint32 timeout_s);

/* The cause of a failure is shown and not kept, since it may name hosts and users. It may be NULL. */
void say_going_on_without(const char *what, const GError *cause);

/* A time as those commands take it. The caller frees it. */
char *slurm_time(gint64 time);

/* Whether a line of the text, which may be NULL, matches. A pattern that the printed script uses too must
 * mean the same to grep -E. */
gboolean has_line(const char *text, const char *pattern);
