/* The parts of a what-if line, such as GPUs<=2, and the values that several keys take. */
#pragma once

#include "base/diagnostics.h"

/* In the order of OPERATORS. */
typedef enum {
    IS,
    IS_NOT,
    BELOW,
    AT_MOST,
    ABOVE,
    AT_LEAST,
} Operator;

#define OPERATORS "=|!=|<|<=|>|>="

typedef struct {
    char *key, *value;
    Operator relation;
    char *text; /* all of it */
} Term;

/* An array of Term, which the caller frees. */
GArray *split_terms(const char *line, GError **error);

/* Whether it has the key, or one of several such as "a|b". Case, "_" and "-" do not matter. */
gboolean term_has_key(const Term *term, const char *keys);

/* Reports its value as bad, and returns FALSE. */
gboolean term_refuse(const Term *term, const char *expected, GError **error);

/* 150%, 1.5 or 1.5x, from `min` to `max`. A bare number above 10 is refused, as a likely percentage. */
gboolean parse_factor(const char *text, double min, double max, double *factor);

/* The use of a GPU in percent: 40, 40% or 0.4. */
gboolean parse_use(const char *text, double *percent);

/* "; did you mean ...?", or else `otherwise`. The caller frees it. */
char *suggestion_or(const Suggestion *suggestion, const char *otherwise);
