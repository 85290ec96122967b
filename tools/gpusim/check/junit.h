/* Checks as JUnit XML, which CI services show as tests. */
#pragma once

#include "console/output.h"

#include <jansson.h>

void write_junit(Output *output, const json_t *checks);
