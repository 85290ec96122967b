#include "whatif/term.h"

#include "base/quantity.h"
#include "base/words.h"

#include <math.h>

enum {
    MOST_TERMS = 100,
    LARGEST_BARE_FACTOR = 10,
};

static void term_clear(gpointer data)
{
    Term *term = data;
    g_free(term->key);
    g_free(term->value);
    g_free(term->text);
}

GArray *split_terms(const char *line, GError **error)
{
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(Term));
    g_array_set_clear_func(terms, term_clear);
    g_autoptr(GRegex) form =
        g_regex_new("([\\w-]++)\\s*+(!=|<=|>=|=|<|>)\\s*+(?|\"([^\"]++)\"|([^\\s\"=]++))(?:\\s++|$)",
                    G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    for (const char *at = line; *at != '\0';) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, at, 0, &match)) {
            set_input_error(error,
                            "cannot read \"%.60s\" (expected Key=Value, or a test such as GPUs<=2, with no "
                            "blanks in a list)",
                            at);
            return NULL;
        }
        if (terms->len == MOST_TERMS) {
            set_input_error(error, "the line has more than %d keys", MOST_TERMS);
            return NULL;
        }
        g_autofree char *relation = g_match_info_fetch(match, 2);
        Term term = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 3),
                     (Operator)word_index(OPERATORS, '|', relation), g_match_info_fetch(match, 0)};
        at += strlen(term.text);
        g_strchomp(term.text);
        g_array_append_val(terms, term);
    }
    return g_steal_pointer(&terms);
}

gboolean term_has_key(const Term *term, const char *keys)
{
    g_auto(GStrv) words = g_strsplit_set(term->key, "_-", -1);
    g_autofree char *plain = g_strjoinv("", words);
    return is_one_of(plain, keys);
}

gboolean term_refuse(const Term *term, const char *expected, GError **error)
{
    return fail(error, "%.60s: cannot read \"%.60s\" (expected %s)", term->key, term->value, expected);
}

gboolean parse_factor(const char *text, double min, double max, double *factor)
{
    if (!scan_number(&text, factor))
        return FALSE;
    if (strcmp(text, "%") == 0)
        *factor /= 100;
    else if (!same_word(text, "x") && (*text != '\0' || *factor > LARGEST_BARE_FACTOR))
        return FALSE;
    return *factor >= min && *factor <= max;
}

gboolean parse_use(const char *text, double *percent)
{
    if (!scan_number(&text, percent))
        return FALSE;
    if (*text == '\0' && *percent < 1)
        *percent = round(*percent * 100);
    return (*text == '\0' || strcmp(text, "%") == 0) && *percent <= 100;
}

char *suggestion_or(const Suggestion *suggestion, const char *otherwise)
{
    return suggestion->best != NULL ? g_strdup_printf("; did you mean %s?", suggestion->best)
                                    : g_strdup(otherwise);
}
