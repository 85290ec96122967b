/* Checks as JUnit XML, which CI services show as tests. */
#pragma once

#include "console/output.h"

#include <jansson.h>

void write_junit(Output *output, const json_t *checks);

/* Whether there is a file at `path` that is neither empty nor an earlier report. */
gboolean holds_other_than_junit(const char *path);
