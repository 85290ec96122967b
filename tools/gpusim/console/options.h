/* Reading the command line. */
#pragma once

#include "command.h"

/* `arguments` begins with the program's name. With --help it prints `heading` and the options. */
gboolean options_parse(Options *options, const Command *command, const char *heading, char **arguments,
                       GError **error);
void options_clear(Options *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
