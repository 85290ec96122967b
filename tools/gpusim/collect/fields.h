/* What sacct is asked for. */
#pragma once

#include "collect/folder.h"

/* The sacct command without its period. `offered` is the output of sacct --helpformat, and `config` that of
 * scontrol show config, or NULL. What missing fields cost is added to `caveats`. The caller frees the result.
 */
char *sacct_command(const Order *order, const char *offered, const char *config, GPtrArray *caveats);

/* Prints the shell lines that put the same command into "$@". $offered has a field on each line. */
void sacct_command_print(const Order *order);
