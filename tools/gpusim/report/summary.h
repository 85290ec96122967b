/* The summary of a replay, in each format. */
#pragma once

#include "report/result.h"

#include <jansson.h>

json_t *result_json(const Result *result);
void print_summary(const Result *result, Format format);
