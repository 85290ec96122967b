/* Errors and warnings. */
#pragma once

#include <gpusim/core.h>

/* Sets an input error, unless one is set: the first is the cause, and later ones may only follow from it. */
void set_input_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same as an expression that is FALSE, for `return fail(error, ...)`. */
#define fail(...) (set_input_error(__VA_ARGS__), FALSE)

/* A list of sentences, kept NULL-terminated and without repeats. */
typedef GPtrArray Warnings;

Warnings *warnings_new(void);
void warn(Warnings *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *const *warnings_get(const Warnings *warnings);

/* The ending of a noun that is counted: "%u job%s". */
static inline const char *plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

/* Finds the word that a mistyped one was most likely meant to be. */
typedef struct {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    guint distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *word);
