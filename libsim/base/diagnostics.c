#include "base/diagnostics.h"

#include <string.h>

GQuark gpusim_error_quark(void)
{
    return g_quark_from_static_string("gpusim-error");
}

const char *gpusim_version(void)
{
    return GPUSIM_VERSION;
}

/* Messages quote the input, which may hold anything: keep them valid UTF-8 that cannot steer a terminal. */
static char *format_message(const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    char *message = g_utf8_make_valid(raw, -1);
    for (char *at = message; *at != '\0'; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return message;
}

void set_input_error(GError **error, const char *format, ...)
{
    if (error == NULL || *error != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = format_message(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, GPUSIM_ERROR, GPUSIM_ERROR_INPUT, message);
}

Warnings *warnings_new(void)
{
    Warnings *warnings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(warnings, NULL);
    return warnings;
}

void warn(Warnings *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = format_message(format, arguments);
    va_end(arguments);
    if (!g_strv_contains(warnings_get(warnings), sentence))
        g_ptr_array_insert(warnings, (gint)warnings->len - 1, g_steal_pointer(&sentence));
}

const char *const *warnings_get(const Warnings *warnings)
{
    return (const char *const *)warnings->pdata;
}

enum {
    LONGEST_WORD = 63
};

/* Levenshtein's distance, ignoring case. */
static guint edit_distance(const char *a, const char *b)
{
    guint row[LONGEST_WORD + 1] = {0};
    guint length = (guint)strlen(b);
    for (guint j = 0; j <= length; j++)
        row[j] = j;
    for (; *a != '\0'; a++) {
        guint diagonal = row[0]++;
        for (guint j = 1; j <= length; j++) {
            guint replace = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_consider(Suggestion *suggestion, const char *word)
{
    if (strlen(word) > LONGEST_WORD || strlen(suggestion->typed) > LONGEST_WORD)
        return;
    guint distance = edit_distance(suggestion->typed, word);
    if (distance <= 1 + strlen(word) / 4 && (suggestion->best == NULL || distance < suggestion->distance)) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}
