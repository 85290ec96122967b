/* Comparing and ordering words. */
#pragma once

#include <glib.h>
#include <string.h>

static inline gboolean same_word(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static inline gboolean starts_with_word(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* The place of `word` in a list such as "a|b|c", whatever its case, or -1. */
int word_index(const char *list, char separator, const char *word);

static inline gboolean is_one_of(const char *word, const char *alternatives)
{
    return word_index(alternatives, '|', word) >= 0;
}

/* Turns no-break spaces, as in text copied from a web page, into plain ones. Returns `line`. */
char *with_plain_blanks(char *line);

/* Like strcmp(), but runs of digits compare as numbers: n2 comes before n10. */
int compare_naturally(const char *a, const char *b);

/* The same for qsort() and g_ptr_array_sort(), over an array of strings. */
static inline int compare_names_at(gconstpointer a, gconstpointer b)
{
    return compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
