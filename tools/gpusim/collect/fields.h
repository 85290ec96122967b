/* What sacct is asked for. */
#pragma once

#include <glib.h>

/* The sacct command without its period. `offered` is the output of sacct --helpformat, or NULL to assume a
 * recent version, and `config` that of scontrol show config, or NULL. What missing fields cost is added to
 * `caveats`. The caller frees the result. */
char *sacct_command(const char *offered, const char *config, GPtrArray *caveats);
