/* The summary of a replay, in each format. */
#pragma once

#include "report/result.h"

void print_summary(const Result *result, Format format);
