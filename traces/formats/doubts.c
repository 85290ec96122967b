#include "traces/formats/doubts.h"

#include "base/duration.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_LIKELY = 100, /* MiB, or seconds that are measured to a fraction */
    MOST_LIKELY_MB = 100000000,
};

static gboolean is_small(const char *text, const Fields *fields G_GNUC_UNUSED)
{
    double number = 0;
    return parse_number(text, &number) && number < LEAST_LIKELY;
}

static gboolean is_huge(const char *text, const Fields *fields G_GNUC_UNUSED)
{
    double number = 0;
    return parse_number(text, &number) && number > MOST_LIKELY_MB;
}

static gboolean is_small_fraction(const char *text, const Fields *fields G_GNUC_UNUSED)
{
    double number = 0;
    return parse_number(text, &number) && number < LEAST_LIKELY && number != floor(number);
}

static gboolean is_below_one(const char *text, const Fields *fields G_GNUC_UNUSED)
{
    double number = 0;
    return parse_number(text, &number) && number < 1;
}

/* squeue prints short times so; sacct never does. */
static gboolean has_two_parts(const char *text, const Fields *fields)
{
    const char *colon = text + strspn(text, "0123456789");
    return !fields->is_queue && *colon == ':' && strlen(colon) == strlen(":00");
}

static gboolean is_far_below_run_time(const char *text, const Fields *fields)
{
    double limit_s = 0;
    gint64 run_s = 0;
    return parse_number(text, &limit_s) && parse_duration(fields->text[FIELD_ELAPSED], 1, &run_s) &&
           (double)run_s > 2 * limit_s;
}

#define OF_TWO_PARTS \
    "are like 1:30, which is read as minutes and seconds; for hours and minutes, write 1:30:00"
#define OF_MEMORY "are under 100, and are read as MiB"

static const struct {
    Field field;
    gboolean (*is_suspect)(const char *text, const Fields *fields);
    const char *finding;
    const char *plain_name, *likely_unit; /* for --columns; NULL if no unit would help */
} kinds[DOUBT_COUNT] = {
    {FIELD_ELAPSED, has_two_parts, OF_TWO_PARTS, NULL, NULL},
    {FIELD_ELAPSED, is_small_fraction, "are small fractions, and are read as seconds", "runtime", "h"},
    {FIELD_LIMIT, has_two_parts, OF_TWO_PARTS, NULL, NULL},
    {FIELD_LIMIT_SECONDS, has_two_parts, OF_TWO_PARTS, NULL, NULL},
    {FIELD_LIMIT_SECONDS, is_far_below_run_time, "are read as seconds, and are then far below the run time",
     "time_limit", "min"},
    {FIELD_MEM, is_small, OF_MEMORY, "mem", "GiB"},
    {FIELD_MEM, is_huge, "are over 100 million, and are read as MiB", "mem", "bytes"},
    {FIELD_GPU_MEM, is_small, OF_MEMORY, "gpu_mem", "GiB"},
    {FIELD_GPU_USE, is_below_one, "are under 1, and are read as percent", "gpu_util", "fraction"},
};

static gboolean has_unit(const Header *header, Field field)
{
    for (guint i = 0; i < header->source_count; i++)
        if (header->sources[i].meaning.field == field)
            return header->sources[i].meaning.per > 0;
    return FALSE;
}

void doubts_add_row(Doubts *doubts, const Header *header, const Fields *fields)
{
    doubts->rows++;
    for (gsize i = 0; i < DOUBT_COUNT; i++) {
        const char *text = fields->text[kinds[i].field];
        gboolean is_zero = text[strspn(text, "0.,:")] == '\0';
        if (is_zero || !is_digit(*text) || has_unit(header, kinds[i].field))
            continue;
        doubts->values[i]++;
        doubts->suspects[i] += kinds[i].is_suspect(text, fields) ? 1 : 0;
    }
}

void doubts_report(const Doubts *doubts, const Fields *fields, Warnings *warnings)
{
    for (gsize i = 0; i < DOUBT_COUNT; i++) {
        const char *column = fields->column[kinds[i].field];
        if (2 * doubts->suspects[i] <= doubts->values[i])
            continue;
        if (kinds[i].likely_unit == NULL)
            warn_as(warnings, GPUSIM_KIND_DOUBTFUL_INPUT, "Most values of %s %s.", column, kinds[i].finding);
        else
            warn_as(warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                    "Most values of %s %s. If they are in another unit, give it, as in --columns '%s=%s:%s'.",
                    column, kinds[i].finding, kinds[i].plain_name, column, kinds[i].likely_unit);
    }
}
