/* What gpusim check prints. */
#pragma once

#include "command.h"

#include <jansson.h>

/* `before` is the baseline that was read and `after` the one that was made now. Either may be NULL, and with
 * only `after` that one has been written. */
void print_outcome(json_t *checks, const json_t *before, const json_t *after, const GPtrArray *warnings,
                   Format format);
