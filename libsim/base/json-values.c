#include "base/json-values.h"

#include "base/quantity.h"

#include <string.h>

/* Slurm's NO_VAL. Numbers from it up stand for "not set" or "infinite". */
#define NO_VALUE 4294967294.0

const json_t *member_at(const json_t *value, const char *path)
{
    while (value != NULL && *path != '\0') {
        char key[32];
        gsize length = strcspn(path, ".");
        g_strlcpy(key, path, MIN(length + 1, sizeof key));
        value = json_object_get(value, key);
        path += length + (path[length] == '.');
    }
    return value;
}

gint64 number_of(const json_t *value)
{
    if (json_is_object(value) && !json_is_false(json_object_get(value, "set")) &&
        !json_is_true(json_object_get(value, "infinite")))
        value = json_object_get(value, "number");
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (json_is_string(value) && !parse_number(json_string_value(value), &number))
        return -1;
    return number >= 0 && number < 1e18 && number != NO_VALUE && number != NO_VALUE + 1 ? (gint64)number : -1;
}

const char *slurm_version_of(const json_t *document)
{
    const json_t *version = member_at(document, "meta.slurm.release");
    return json_string_value(version != NULL ? version : member_at(document, "meta.Slurm.release"));
}

void append_number(GString *out, gint64 number)
{
    char digits[24];
    g_string_append_len(out, digits, g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, number));
}

void append_tres_list(GString *out, const json_t *list)
{
    for (gsize i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *type = json_string_value(json_object_get(item, "type"));
        const char *name = json_string_value(json_object_get(item, "name"));
        gint64 count = number_of(json_object_get(item, "count"));
        if (type == NULL || count < 0 || strcmp(type, "energy") == 0)
            continue;
        g_string_append(g_string_append(out, out->len > 0 ? "," : ""), type);
        if (name != NULL && *name != '\0')
            g_string_append(g_string_append_c(out, '/'), name);
        append_number(g_string_append_c(out, '='), count);
    }
}

/* Waiting tasks are a list such as 4-9, or in older releases a mask such as 0x3F0. */
void append_tasks(GString *out, const char *tasks)
{
    if (!g_str_has_prefix(tasks, "0x")) {
        g_string_append_len(out, tasks, (gssize)strcspn(tasks, "%"));
        return;
    }
    gint64 bits = 4 * (gint64)(strlen(tasks) - 2);
    gint64 first = -1;
    gsize start = out->len;
    for (gint64 bit = 0; bit <= bits; bit++) {
        gboolean is_set =
            bit < bits && (MAX(0, g_ascii_xdigit_value(tasks[1 + bits / 4 - bit / 4])) >> bit % 4 & 1);
        if (is_set && first < 0) {
            append_number(g_string_append(out, out->len > start ? "," : ""), first = bit);
        } else if (!is_set && first >= 0) {
            if (bit - 1 > first)
                append_number(g_string_append_c(out, '-'), bit - 1);
            first = -1;
        }
    }
}
