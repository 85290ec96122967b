#include "config/draft/values.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"

#define NO_BOUND "UNLIMITED|INFINITE"

void values_refuse(Values values, const char *key, const char *expected)
{
    const Item *item = entry_get(values.entry, key);
    if (values_ok(values))
        set_input_error(values.error, "%s: %s: cannot read \"%.60s\" (expected %s)", item->origin.place, key,
                        item->value, expected);
}

void values_refuse_or_warn(Values values, const char *key, const char *expected, GpusimDiagnosticKind kind,
                           const char *format, ...)
{
    if (entry_get(values.entry, key)->origin.strict) {
        values_refuse(values, key, expected);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    warn_about(values.entry->draft->warnings, kind, key, "%s", sentence);
}

const char *value_text(Values values, const char *key, const char *fallback)
{
    const Item *item = entry_get(values.entry, key);
    return item != NULL && values_ok(values) ? item->value : fallback;
}

gint64 value_count(Values values, const char *key, gint64 max, gint64 fallback)
{
    const char *text = value_text(values, key, NULL);
    gint64 count = 0;
    if (text == NULL)
        return fallback;
    if (is_one_of(text, NO_BOUND))
        return max;
    if (g_ascii_string_to_signed(text, 10, 0, max, &count, NULL) ||
        (parse_count(text, &count) && count <= max))
        return count;
    g_autofree char *expected = g_strdup_printf("a whole number up to %" G_GINT64_FORMAT, max);
    values_refuse(values, key, expected);
    return fallback;
}

gint64 value_size(Values values, const char *key)
{
    const char *text = value_text(values, key, "0");
    gint64 mb = 0;
    if (is_one_of(text, NO_BOUND) || parse_size(text, &mb))
        return mb;
    values_refuse(values, key, "a number of MiB");
    return 0;
}

gint64 value_limit(Values values, const char *key, gint64 fallback)
{
    const char *text = value_text(values, key, "NONE");
    gint64 seconds = fallback;
    if (!same_word(text, "NONE") && !parse_slurm_limit(text, &seconds))
        values_refuse(values, key, "a form such as 2-00:00:00, or minutes, up to 100 years");
    return seconds;
}

gboolean value_flag(Values values, const char *key)
{
    const char *text = value_text(values, key, "no");
    gboolean yes = is_one_of(text, "yes|up|true|1");
    if (!yes && !is_one_of(text, "no|down|false|0"))
        values_refuse(values, key, "YES or NO");
    return yes;
}

int value_choice(Values values, const char *key, const char *choices, int fallback)
{
    const char *text = value_text(values, key, NULL);
    int index = text != NULL ? word_index(choices, '|', text) : fallback;
    if (text == NULL || index >= 0)
        return index;
    values_refuse(values, key, choices);
    return fallback;
}

gint64 value_duration(Values values, const char *key, gint64 bare_unit_s, gint64 fallback)
{
    const char *text = value_text(values, key, "NONE");
    gint64 seconds = fallback;
    if (!is_one_of(text, "NONE|-1|" NO_BOUND) && !parse_duration(text, bare_unit_s, &seconds))
        values_refuse(values, key, "a form such as 2-00:00:00, up to 100 years");
    return seconds;
}

double value_number(Values values, const char *key, double fallback)
{
    const char *text = value_text(values, key, "-1");
    double number = 0;
    if (strcmp(text, "-1") == 0)
        return fallback;
    if (parse_number(text, &number) && number >= 0 && number <= LARGEST_NUMBER)
        return number;
    values_refuse(values, key, "a number from 0 to 1e20");
    return fallback;
}

static void report_unknown_word(Values values, const char *key, Scope scope, const char *word,
                                Warnings *warnings)
{
    Origin origin = entry_get(values.entry, key)->origin;
    const char *likely = key_suggest(scope, word);
    g_autofree char *hint = likely != NULL ? g_strdup_printf("did you mean %s?", likely)
                                           : g_strdup("docs/settings.md lists the words");
    if (origin.strict)
        set_input_error(values.error, "%s: %s: unknown word %.60s; %s", origin.place, key, word, hint);
    else
        warn_about(warnings, GPUSIM_KIND_UNKNOWN_SETTING, word, "%s: %s: ignored the unknown word %.60s; %s",
                   origin.place, key, word, hint);
}

guint value_words(Values values, const char *key, Scope scope, Warnings *warnings)
{
    g_auto(GStrv) words = g_strsplit(value_text(values, key, ""), ",", -1);
    guint codes = 0;
    for (char **at = words; *at != NULL && values_ok(values); at++) {
        char *word = g_strstrip(g_strdelimit(*at, "=", '\0'));
        const Key *known = key_find(scope, word);
        if (known != NULL && known->support == SUPPORT_IGNORED)
            warn_as(warnings, GPUSIM_KIND_NOT_MODELLED, "%s=%s is not modelled. %s.", key, known->name,
                    known->remark);
        if (known != NULL)
            codes |= known->code;
        else if (*word != '\0' && strcmp(word, "-1") != 0 && !key_is_irrelevant(scope, word))
            report_unknown_word(values, key, scope, word, warnings);
    }
    return codes;
}

GPtrArray *value_hosts(Values values, const char *key)
{
    const Item *item = values_ok(values) ? entry_get(values.entry, key) : NULL;
    GPtrArray *hosts =
        item != NULL ? entry_expand(values.entry, item->value, item->origin, values.error) : NULL;
    return hosts != NULL ? hosts : g_ptr_array_new();
}

gboolean values_spend(Values values, gint64 hosts)
{
    return values_ok(values) && entry_spend(values.entry, hosts, values.entry->origin, values.error);
}

gint64 value_maui_duration(Values values, const char *key, gint64 fallback)
{
    static const gint64 units_s[] = {1, MINUTE_S, HOUR_S, DAY_S};
    g_auto(GStrv) parts = g_strsplit(value_text(values, key, ""), ":", G_N_ELEMENTS(units_s));
    guint count = g_strv_length(parts);
    gint64 seconds = 0;
    for (guint i = 0; i < count; i++) {
        gint64 amount = 0;
        if (!g_ascii_string_to_signed(parts[i], 10, 0, MAX_DURATION_S / units_s[count - 1 - i], &amount,
                                      NULL))
            values_refuse(values, key, "a form such as 1:00:00:00, or seconds");
        seconds += amount * units_s[count - 1 - i];
    }
    return count > 0 ? seconds : fallback;
}
