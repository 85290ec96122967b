#include "traces/formats/units.h"

#include "base/duration.h"
#include "base/words.h"

#include <math.h>

typedef enum {
    MEASURES_NOTHING,
    MEASURES_TIME,
    MEASURES_SIZE,
    MEASURES_COUNT,
    MEASURES_PERCENT,
} Measure;

static const struct {
    const char *names;
    Measure measure;
    double times, per;
} units[] = {
    {"ns", MEASURES_TIME, 1, 1e9},
    {"us", MEASURES_TIME, 1, 1e6},
    {"ms", MEASURES_TIME, 1, 1e3},
    {"s|sec|secs|seconds|timestamp|epoch", MEASURES_TIME, 1, 1},
    {"min|mins|minutes", MEASURES_TIME, MINUTE_S, 1},
    {"h|hrs|hours", MEASURES_TIME, HOUR_S, 1},
    {"d|days", MEASURES_TIME, DAY_S, 1},
    {"B|bytes", MEASURES_SIZE, 1, 1 << 20},
    {"KiB|KB|K", MEASURES_SIZE, 1, 1 << 10},
    {"MiB|MB|M", MEASURES_SIZE, 1, 1},
    {"GiB|GB|G", MEASURES_SIZE, 1 << 10, 1},
    {"TiB|TB|T", MEASURES_SIZE, 1 << 20, 1},
    {"milli", MEASURES_COUNT, 1, 1000},
    {"percent", MEASURES_COUNT, 1, 100},
    {"percent", MEASURES_PERCENT, 1, 1},
    {"fraction", MEASURES_PERCENT, 100, 1},
};

static Measure measure_of(Field field)
{
    if (field >= FIELD_SUBMIT && field <= FIELD_LIMIT_SECONDS)
        return MEASURES_TIME;
    if (field == FIELD_MEM || field == FIELD_REQ_MEM || field == FIELD_GPU_MEM ||
        (field >= FIELD_MEM_PER_NODE && field <= FIELD_MEM_PER_GPU))
        return MEASURES_SIZE;
    if (field == FIELD_GPU_USE || field == FIELD_CPU_USE)
        return MEASURES_PERCENT;
    return field == FIELD_CPUS || field == FIELD_GPUS || field == FIELD_GPU_FRACTION ? MEASURES_COUNT
                                                                                     : MEASURES_NOTHING;
}

gboolean meaning_set_unit(Meaning *meaning, const char *unit)
{
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++) {
        if (units[i].measure != measure_of(meaning->field) || !is_one_of(unit, units[i].names))
            continue;
        gboolean is_limit = meaning->field == FIELD_LIMIT || meaning->field == FIELD_LIMIT_RAW;
        *meaning = (Meaning){is_limit ? FIELD_LIMIT_SECONDS : meaning->field, units[i].times, units[i].per};
        return TRUE;
    }
    return FALSE;
}

char *list_units(Field field)
{
    GString *list = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
        if (units[i].measure == measure_of(field))
            g_string_append_len(g_string_append(list, list->len > 0 ? ", " : ""), units[i].names,
                                (gssize)strcspn(units[i].names, "|"));
    return g_string_free(list->len > 0 ? list : g_string_append(list, "no unit"), FALSE);
}

Meaning meaning_with_unit(const char *name)
{
    g_autofree char *words = g_strstrip(g_strdelimit(g_strdup(name), "-_()[]", ' '));
    gsize length = strlen(words);
    for (gsize size = 1; size < length && size <= strlen("timestamp"); size++) {
        if (size == 1 && words[length - 2] != ' ')
            continue;
        g_autofree char *rest = g_strndup(words, length - size);
        Meaning meaning = {field_named(rest), 0, 0};
        gboolean is_instant = meaning.field >= FIELD_SUBMIT && meaning.field <= FIELD_END;
        /* submit_hours is more likely a time of day than a count of hours. */
        if (meaning_set_unit(&meaning, words + length - size) && !(is_instant && meaning.times > 1))
            return meaning;
    }
    return (Meaning){FIELD_UNKNOWN, 0, 0};
}

const char *convert_unit(const Meaning *meaning, const char *cell, char buffer[CONVERTED_SIZE])
{
    double value = 0;
    if (!parse_number(cell, &value) || value < 0)
        return cell;
    value = value * meaning->times / meaning->per;
    if (meaning->field == FIELD_CPUS || (meaning->field == FIELD_GPUS && value > 1))
        value = ceil(value);
    if (meaning->field >= FIELD_SUBMIT && meaning->field <= FIELD_END)
        value = floor(value + 1e-6);
    return g_ascii_formatd(buffer, CONVERTED_SIZE, value < 1e18 ? "%.6f" : "%g", value);
}
