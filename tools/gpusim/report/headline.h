/* A scenario's result in a sentence or two, fit to be pasted into a ticket. */
#pragma once

#include <jansson.h>

/* `scenario` is an element of a comparison's "scenarios". The caller frees the result with g_free(). */
char *headline_of(const json_t *scenario, const char *baseline_name);
