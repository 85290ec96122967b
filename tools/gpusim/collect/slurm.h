/* Runs Slurm's commands, without a shell, and with none of the user's settings that change their output. */
#pragma once

#include <glib.h>

/* Some versions exit with 0 after these. Other errors may be harmless, such as an old key in slurm.conf. */
#define DATABASE_ERROR                                                                                 \
    "fatal:|error:.*(slurmdbd|database|persist|DBD_|query)|permission denied|access denied|unable to " \
    "contact"

/* Whether the error is that the command could not be started at all. */
#define is_missing_command(error) ((error)->domain == G_SPAWN_ERROR)

/* The standard output of a command, whose words are parted by single blanks. NULL if it failed. The caller
 * frees it. */
char *slurm_run(const char *command, GError **error);

/* Prints the shell lines that set up the same environment. */
void slurm_print_environment(void);

/* A time as those commands take it. The caller frees it. */
char *slurm_time(gint64 time);

/* Whether a line of the text, which may be NULL, matches. */
gboolean has_line(const char *text, const char *pattern);
