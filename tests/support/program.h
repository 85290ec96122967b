/* Runs the gpusim program. What it printed is freed when the test ends. */
#pragma once

#include "tests/support/load.h"

#include <jansson.h>

typedef struct {
    int status; /* the exit status, or -1 after a signal */
    const char *out, *err;
} Outcome;

/* run_gpusim("inspect", "--trace", path) */
#define run_gpusim(...) run_gpusim_with(LIST(__VA_ARGS__), NULL)

/* `arguments` is NULL-terminated. Standard input is the file at `input_path`, or empty if that is NULL. */
Outcome run_gpusim_with(const char *const *arguments, const char *input_path);

/* Its standard output, parsed. The test fails unless it succeeded and printed JSON. */
json_t *outcome_json(Outcome outcome);

/* The number at a path such as "wait.p90". The test fails if there is none. */
double json_number_at(const json_t *root, const char *path);
