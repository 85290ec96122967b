/* Errors and warnings. */
#pragma once

#include <gpusim/diagnostics.h>

/* Sets an input error, unless one is set: the first is the cause, and later ones may only follow from it. */
void set_input_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same as an expression that is FALSE, for `return fail(error, ...)`. */
#define fail(...) (set_input_error(__VA_ARGS__), FALSE)

/* A list of diagnostics without repeats: the gravest first, and otherwise in the order given. */
typedef struct Warnings Warnings;

Warnings *warnings_new(void);
Warnings *warnings_copy(const Warnings *warnings);
void warnings_free(Warnings *warnings);

/* `subject` is as in GpusimDiagnostic, and is copied. */
void warn_about(Warnings *warnings, GpusimDiagnosticKind kind, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define warn_as(warnings, kind, ...) warn_about(warnings, kind, NULL, __VA_ARGS__)
#define warn(warnings, ...) warn_as(warnings, GPUSIM_KIND_ASSUMPTION, __VA_ARGS__)

/* Adds a copy of a diagnostic from another list. */
void warnings_add(Warnings *warnings, const GpusimDiagnostic *diagnostic);

guint warnings_count(const Warnings *warnings);
gboolean warnings_contain(const Warnings *warnings, const GpusimDiagnostic *diagnostic);

/* Both end with NULL, and last until the next warning is added. */
const char *const *warnings_get(const Warnings *warnings);
const GpusimDiagnostic *const *warnings_get_diagnostics(const Warnings *warnings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Warnings, warnings_free)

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
