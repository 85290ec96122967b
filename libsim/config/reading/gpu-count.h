/* A node's GPUs as people write them in a spreadsheet or in YAML. */
#pragma once

#include <glib.h>

/* Turns "4", "4 x A100", "A100 x 4", "a100:4" or "none" into what follows "gpu:" in a GRES. NULL for any
 * other text. The caller frees it. */
char *gpu_count_as_gres(const char *text);
