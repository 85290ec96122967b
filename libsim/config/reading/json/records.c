#include "config/reading/json/records.h"

#include "base/words.h"
#include "config/reading/inventory.h"

/* Slurm's NO_VAL and INFINITE, which older releases print as numbers. */
#define NO_VAL 0xFFFFFFFE
#define INFINITE 0xFFFFFFFF

const json_t *first_member(const json_t *record, const char *paths)
{
    g_auto(GStrv) each = g_strsplit(paths, "|", -1);
    const json_t *value = NULL;
    for (char **path = each; value == NULL && *path != NULL; path++)
        value = member_at(record, *path);
    return value;
}

/* The number itself, or NULL if it is unset or infinite. */
static const json_t *unwrapped(const json_t *value)
{
    if (!json_is_object(value))
        return value;
    return json_is_true(json_object_get(value, "set")) && !json_is_true(json_object_get(value, "infinite"))
               ? json_object_get(value, "number")
               : NULL;
}

gint64 integer_of(const json_t *value, gint64 fallback)
{
    return json_is_integer(unwrapped(value)) ? json_integer_value(unwrapped(value))
           : number_of(value) >= 0           ? number_of(value)
                                             : fallback;
}

char *spell_words(const json_t *value, const char *renamed)
{
    g_auto(GStrv) changes = g_strsplit(renamed, "|", -1);
    GString *list = g_string_new(NULL);
    for (gsize i = 0; i < json_array_size(value); i++) {
        const char *word = json_string_value(json_array_get(value, i));
        for (char **change = changes; word != NULL && *change != NULL; change++)
            if (g_str_has_prefix(*change, word) && (*change)[strlen(word)] == '=') {
                word = *change + strlen(word) + 1;
                break;
            }
        if (word != NULL && *word != '\0')
            g_string_append_printf(list, "%s%s", list->len > 0 ? "," : "", word);
    }
    return g_string_free(list, list->len == 0);
}

char *spell_value(const json_t *value)
{
    value = unwrapped(value);
    if (json_is_array(value)) {
        char *words = spell_words(value, "");
        return words != NULL ? words : g_strdup("");
    }
    if (json_is_string(value))
        return g_strdup(is_one_of(json_string_value(value), "(null)|N/A") ? "" : json_string_value(value));
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (number < 0 || number == NO_VAL || number == INFINITE)
        return NULL;
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    return json_is_integer(value) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
                                  : g_strdup(g_ascii_formatd(buffer, sizeof buffer, "%.15g", number));
}

static char *spell_unless(const json_t *value, const char *nothing)
{
    g_autofree char *text = spell_value(value);
    return text == NULL || is_one_of(text, nothing) ? NULL : g_steal_pointer(&text);
}

char *spell_if_not_empty(const json_t *value)
{
    return spell_unless(value, "");
}

char *spell_if_not_zero(const json_t *value)
{
    return spell_unless(value, "|0");
}

gboolean offer_key(JsonReader *reader, Entry *entry, const char *key, const char *text)
{
    return text == NULL || inventory_offer(reader->draft, entry, key, text, reader->origin, reader->error);
}

gboolean read_json_fields(JsonReader *reader, const json_t *record, const JsonField *fields, Entry *entry)
{
    for (const JsonField *field = fields; field->key != NULL; field++) {
        const json_t *value = first_member(record, field->paths);
        Spell spell = field->spell != NULL ? field->spell : spell_if_not_empty;
        g_autofree char *text = value != NULL ? spell(value) : NULL;
        if (!offer_key(reader, entry, field->key, text))
            return FALSE;
    }
    return TRUE;
}

const char *name_of_record(JsonReader *reader, const json_t *record, const char *member, const char *kind)
{
    const char *name = json_string_value(first_member(record, member));
    if (name != NULL && *name != '\0')
        return name;
    set_input_error(reader->error, "%s: %s has no \"%s\"; give Slurm's output as it is", reader->origin.place,
                    kind, member);
    return NULL;
}
