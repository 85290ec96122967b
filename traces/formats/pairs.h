/* Lines of key=value pairs set apart by blanks, whose values may have blanks too. */
#pragma once

#include <glib.h>

typedef struct {
    char *key, *value;
} Pair;

/* Cuts the next pair out of the text at `*rest`, and moves past it. FALSE at the end. A value loses its
 * quotes, and otherwise runs up to the next word that is a key and "=". */
gboolean next_pair(char **rest, Pair *pair);
