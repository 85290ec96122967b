/* Reading an entry's text as typed values. After the first bad one, all reads return their fallback. */
#pragma once

#include "config/draft.h"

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

/* The names in a host list, which the caller frees. Empty if it is missing or bad. */
GPtrArray *value_hosts(Values values, const char *key);
