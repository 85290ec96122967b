#include "base/constraint.h"

#include "base/words.h"

enum {
    DEEPEST = 32
};

static gboolean scan_expression(const char **at, const char *features, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST levels */
static gboolean scan_term(const char **at, const char *features, int depth)
{
    gboolean matches = FALSE;
    if ((**at == '(' || **at == '[') && depth < DEEPEST) {
        ++*at;
        matches = scan_expression(at, features, depth + 1);
        *at += **at != '\0';
    } else {
        gsize length = strcspn(*at, "&,|*)]");
        g_autofree char *feature = g_strndup(*at, length);
        matches = word_index(features, ',', g_strstrip(feature)) >= 0;
        *at += length;
    }
    if (**at != '*')
        return matches;
    *at += strcspn(*at, "&,|)]");
    return TRUE;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST levels */
static gboolean scan_expression(const char **at, const char *features, int depth)
{
    gboolean matches = scan_term(at, features, depth);
    while (**at == '&' || **at == ',' || **at == '|') {
        gboolean either = *(*at)++ == '|';
        gboolean term = scan_term(at, features, depth);
        matches = either ? matches || term : matches && term;
    }
    return matches;
}

gboolean constraint_matches(const char *constraint, const char *features)
{
    return *constraint == '\0' || scan_expression(&constraint, features, 0);
}

gboolean constraint_spans_nodes(const char *constraint)
{
    return strpbrk(constraint, "[*") != NULL;
}
