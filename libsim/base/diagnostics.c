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

gsize gpusim_control_length(const char *text)
{
    if ((guchar)*text < 0x80)
        return *text != '\0' && g_ascii_iscntrl(*text);
    gunichar c = g_utf8_get_char_validated(text, -1);
    gboolean steers = c <= 0x9F || c == 0x061C || c == 0x200E || c == 0x200F ||
                      (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return steers ? (gsize)g_unichar_to_utf8(c, NULL) : 0;
}

/* Messages quote the input, which may hold anything: keep them valid UTF-8 that cannot steer a terminal. */
static char *format_message(const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    GString *message = g_string_new(NULL);
    for (const char *at = valid; *at != '\0';) {
        gsize control = gpusim_control_length(at);
        g_string_append_c(message, control > 0 ? ' ' : *at);
        at += MAX(1, control);
    }
    return g_string_free(message, FALSE);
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

static const struct {
    const char *name;
    GpusimWeight weight;
} kinds[] = {
    [GPUSIM_KIND_DETAIL] = {"detail", GPUSIM_WEIGHT_DETAIL},
    [GPUSIM_KIND_WHAT_IF] = {"what-if", GPUSIM_WEIGHT_DETAIL},
    [GPUSIM_KIND_ASSUMPTION] = {"assumption", GPUSIM_WEIGHT_ASSUMPTION},
    [GPUSIM_KIND_NO_EFFECT] = {"no-effect", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_NOT_MODELLED] = {"not-modelled", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_UNKNOWN_SETTING] = {"unknown-setting", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_OUTSIDE_TRACE] = {"outside-trace", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_GUESS] = {"guess", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_BAD_ROW] = {"bad-row", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_DOUBTFUL_INPUT] = {"doubtful-input", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_MISLEADING] = {"misleading", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_REFUSED] = {"refused", GPUSIM_WEIGHT_SERIOUS},
    [GPUSIM_KIND_MISMATCH] = {"mismatch", GPUSIM_WEIGHT_GRAVE},
};

const char *gpusim_diagnostic_get_kind_name(const GpusimDiagnostic *diagnostic)
{
    return kinds[diagnostic->kind].name;
}

const char *gpusim_diagnostic_get_weight_name(const GpusimDiagnostic *diagnostic)
{
    static const char *const names[] = {"detail", "assumption", "serious", "grave"};
    return names[diagnostic->weight];
}

/* After all of the first `count` diagnostics that weigh as much. */
static gint place_for(GpusimWeight weight, const GPtrArray *diagnostics, guint count)
{
    while (count > 0 && ((const GpusimDiagnostic *)diagnostics->pdata[count - 1])->weight < weight)
        count--;
    return (gint)count;
}

void gpusim_diagnostics_merge(GPtrArray *array, const GpusimDiagnostic *const *list)
{
    for (; *list != NULL; list++)
        g_ptr_array_insert(array, place_for((*list)->weight, array, array->len), (gpointer)*list);
}

struct Warnings {
    GPtrArray *diagnostics, *sentences; /* in step, and each with a NULL at its end */
    GStringChunk *text;
};

Warnings *warnings_new(void)
{
    Warnings *warnings = g_new(Warnings, 1);
    *warnings =
        (Warnings){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(), g_string_chunk_new(256)};
    g_ptr_array_add(warnings->diagnostics, NULL);
    g_ptr_array_add(warnings->sentences, NULL);
    return warnings;
}

Warnings *warnings_copy(const Warnings *warnings)
{
    Warnings *copy = warnings_new();
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(warnings); *each != NULL; each++)
        warnings_add(copy, *each);
    return copy;
}

void warnings_free(Warnings *warnings)
{
    if (warnings == NULL)
        return;
    g_ptr_array_unref(warnings->diagnostics);
    g_ptr_array_unref(warnings->sentences);
    g_string_chunk_free(warnings->text);
    g_free(warnings);
}

void warnings_add(Warnings *warnings, const GpusimDiagnostic *diagnostic)
{
    if (warnings_contain(warnings, diagnostic))
        return;
    GpusimDiagnostic *copy = g_new(GpusimDiagnostic, 1);
    *copy = *diagnostic;
    copy->text = g_string_chunk_insert(warnings->text, diagnostic->text);
    if (diagnostic->subject != NULL)
        copy->subject = g_string_chunk_insert(warnings->text, diagnostic->subject);
    gint place = place_for(copy->weight, warnings->diagnostics, warnings_count(warnings));
    g_ptr_array_insert(warnings->diagnostics, place, copy);
    g_ptr_array_insert(warnings->sentences, place, (gpointer)copy->text);
}

void warn_about(Warnings *warnings, GpusimDiagnosticKind kind, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = format_message(format, arguments);
    va_end(arguments);
    g_autofree char *valid = subject != NULL ? g_utf8_make_valid(subject, -1) : NULL;
    warnings_add(warnings, &(GpusimDiagnostic){kind, kinds[kind].weight, valid, sentence});
}

guint warnings_count(const Warnings *warnings)
{
    return warnings->diagnostics->len - 1;
}

gboolean warnings_contain(const Warnings *warnings, const GpusimDiagnostic *diagnostic)
{
    return g_strv_contains(warnings_get(warnings), diagnostic->text);
}

const char *const *warnings_get(const Warnings *warnings)
{
    return (const char *const *)warnings->sentences->pdata;
}

const GpusimDiagnostic *const *warnings_get_diagnostics(const Warnings *warnings)
{
    return (const GpusimDiagnostic *const *)warnings->diagnostics->pdata;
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
