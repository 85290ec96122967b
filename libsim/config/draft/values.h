/* Reading an entry's text as typed values. After the first bad one, all reads return their fallback. */
#pragma once

#include "config/draft/draft.h"

/* The largest weight, factor or usage. Products of a few of them stay far from the end of a double. */
#define LARGEST_NUMBER 1e20

typedef struct {
    const Entry *entry;
    GError **error; /* not NULL */
} Values;

static inline gboolean values_ok(Values values)
{
    return *values.error == NULL;
}

/* Reports the key's value as bad. */
void values_refuse(Values values, const char *key, const char *expected);

/* For a value that a real site's files may hold and that is a mistake where a user typed it: refuses the
 * second, and warns of the first. The key is the warning's subject. */
void values_refuse_or_warn(Values values, const char *key, const char *expected, GpusimDiagnosticKind kind,
                           const char *format, ...) G_GNUC_PRINTF(5, 6);

const char *value_text(Values values, const char *key, const char *fallback);

/* UNLIMITED is `max`. */
gint64 value_count(Values values, const char *key, gint64 max, gint64 fallback);

/* In MiB. UNLIMITED is 0. */
gint64 value_size(Values values, const char *key);

/* In seconds. */
gint64 value_limit(Values values, const char *key, gint64 fallback);

gboolean value_flag(Values values, const char *key);

/* The value's place in "a|b|c". */
int value_choice(Values values, const char *key, const char *choices, int fallback);

/* A time that keeps its seconds; a bare number is of `bare_unit_s`. NONE, -1 and UNLIMITED are `fallback`. */
gint64 value_duration(Values values, const char *key, gint64 bare_unit_s, gint64 fallback);

/* Not below 0. */
double value_number(Values values, const char *key, double fallback);

/* The union of the codes of a list of words. Those that are ignored are named in `warnings`. */
guint value_words(Values values, const char *key, Scope scope, Warnings *warnings);

/* The names in a host list, which the caller frees. Empty if it is missing or bad. */
GPtrArray *value_hosts(Values values, const char *key);

/* As entry_spend(). FALSE after any error. */
gboolean values_spend(Values values, gint64 hosts);

/* [[[DD:]HH:]MM:]SS, in seconds. */
gint64 value_maui_duration(Values values, const char *key, gint64 fallback);
