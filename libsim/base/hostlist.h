/* Slurm's host lists: gpu[01-04,07],rack[1-2]n[1-8]. */
#pragma once

#include <glib.h>

enum {
    MAX_HOSTS = 1 << 18
};

/* The names in the list, in its order. The caller frees the array. */
GPtrArray *hostlist_expand(const char *list, GError **error);

/* Appends the names as a list, joining neighbours into ranges. */
void hostlist_append(GString *out, const char *const *names, gsize count);
