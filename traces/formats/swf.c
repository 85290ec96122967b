/* The Standard Workload Format of the Parallel Workloads Archive. */
#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "traces/formats/formats.h"

/* Fields, numbered from 1 as in the format's definition. */
enum {
    JOB_NUMBER = 1,
    SUBMIT = 2,
    WAIT = 3,
    RUN = 4,
    ALLOCATED = 5,
    REQUESTED = 8,
    ESTIMATE = 9,
    USER = 12,
    GROUP = 13,
    FIELDS = 18,
};

enum {
    REMEMBERED = 4096
};

/* What a small number was last turned into, since looking it up anew takes longer than reading the row. */
typedef struct {
    gint64 number;
    guint32 result;
    gboolean known;
} Memo;

typedef struct {
    Reading *reading;
    gint64 machine_cpus, dropped, capped;
    Memo requests[REMEMBERED], names[REMEMBERED];
} SwfReader;

typedef struct {
    char *text[GROUP + 1];
    gint64 value[GROUP + 1];
} Row;

gboolean looks_like_swf(const char *text)
{
    const char *comments = text;
    for (text += strspn(text, " \t\r\n"); *text == ';'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\r\n");
    if (*text == '\0') /* so may a table with semicolons be, if its first column is empty */
        return g_regex_match_simple("^;\\s*(Version|Computer|Max\\w+):", comments,
                                    G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    return g_regex_match_simple("\\A(-?[\\d.]+[ \\t]+){8,}-?[\\d.]+[ \\t]*(\\R|\\z)", text, G_REGEX_RAW, 0);
}

static gboolean read_comment(SwfReader *reader, const char *comment, GError **error)
{
    comment += strspn(comment, "; \t");
    gboolean is_procs = starts_with_word(comment, "MaxProcs:");
    if (!is_procs && !(starts_with_word(comment, "MaxNodes:") && reader->machine_cpus == 0))
        return TRUE;
    gint64 count = g_ascii_strtoll(comment + strlen("MaxProcs:"), NULL, 10);
    if (count > MAX_COUNT)
        return fail(error, "the machine has more than %d processors", MAX_COUNT);
    if (count > 0)
        reader->machine_cpus = count;
    return TRUE;
}

static inline gboolean is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Cuts up the line. Decimals are dropped, and fields after the last that is used are not looked at. */
static gboolean split_row(char *at, Row *row, GError **error)
{
    for (int field = 1; field <= GROUP; field++) {
        while (is_blank(*at))
            at++;
        row->text[field] = at;
        row->value[field] = -1;
        if (*at == '\0' && field <= ESTIMATE)
            return fail(error, "the row has %d fields (expected %d)", field - 1, FIELDS);
        if (*at == '\0')
            continue;

        const char *end = at + (*at == '-');
        gint64 value = 0;
        int digits = scan_digits(&end, &value);
        if (G_UNLIKELY(*end == '.'))
            end += 1 + strspn(end + 1, "0123456789");
        if (digits == 0 || (!is_blank(*end) && *end != '\0'))
            return fail(error, "field %d: cannot read \"%.*s\" (expected a number)", field,
                        (int)strcspn(at, " \t"), at);
        row->value[field] = *at == '-' ? -value : value;
        at += end - at;
        if (*at != '\0')
            *at++ = '\0';
    }
    if (row->value[SUBMIT] > MAX_TIME ||
        MAX(row->value[WAIT], MAX(row->value[RUN], row->value[ESTIMATE])) > MAX_DURATION_S)
        return fail(error, "a time is too large to be true");
    return TRUE;
}

static guint32 request_for(SwfReader *reader, gint64 cpus)
{
    Memo *memo = &reader->requests[(guint64)cpus % (REMEMBERED - 3)];
    if (!memo->known || memo->number != cpus) {
        Request request = {.cpus = (gint32)cpus};
        *memo = (Memo){cpus, trace_intern_request(reader->reading->trace, &request), TRUE};
    }
    return memo->result;
}

static Name name_for(SwfReader *reader, const Row *row, int field)
{
    gint64 number = row->value[field];
    Memo *memo = &reader->names[(guint64)number % REMEMBERED];
    if (number >= 0 && (!memo->known || memo->number != number))
        *memo = (Memo){number, names_intern(reader->reading->trace->names, row->text[field]), TRUE};
    return number >= 0 ? memo->result : 0;
}

static gboolean add_row(SwfReader *reader, const Row *row, GError **error)
{
    const gint64 *value = row->value;
    gint64 cpus = value[REQUESTED] > 0 ? value[REQUESTED] : value[ALLOCATED];
    if (value[SUBMIT] < 0 || value[RUN] <= 0 || cpus <= 0 ||
        cpus > (reader->machine_cpus > 0 ? reader->machine_cpus : MAX_COUNT)) {
        reader->dropped++;
        return TRUE;
    }
    gint64 limit_s = value[ESTIMATE] > 0 ? value[ESTIMATE] : value[RUN];
    reader->capped += value[RUN] > limit_s;
    Job job = {
        .id = row->text[JOB_NUMBER],
        .submit = value[SUBMIT],
        .eligible = value[SUBMIT],
        .start = value[WAIT] >= 0 ? value[SUBMIT] + value[WAIT] : GPUSIM_NO_TIME,
        .end = GPUSIM_NO_TIME,
        .run_s = MIN(value[RUN], limit_s),
        .limit_s = limit_s,
        .request = request_for(reader, cpus),
        .user = name_for(reader, row, USER),
        .account = name_for(reader, row, GROUP),
        .fate = FATE_COMPLETED,
    };
    return reading_add_job(reader->reading, &job, error);
}

gboolean read_swf(Reading *reading, GError **error)
{
    GpusimTrace *trace = reading->trace;
    g_autofree SwfReader *reader = g_new0(SwfReader, 1);
    reader->reading = reading;
    reading->has_job_ids = FALSE;
    trace->is_recorded = TRUE;
    reading_set_format(reading, "swf");

    gsize length = 0;
    for (char *line = NULL; *error == NULL && (line = reading_next_line(reading, &length, error)) != NULL;) {
        while (is_blank(*line))
            line++;
        Row row;
        GError *cause = NULL;
        if (*line == ';')
            read_comment(reader, line, &cause);
        else if (*line != '\0' && split_row(line, &row, &cause))
            add_row(reader, &row, error);
        if (cause != NULL)
            reading_bad_row(reading, lines_number(reading->lines), cause, error);
    }

    trace->machine_cpus = MAX(trace->machine_cpus, reader->machine_cpus);
    trace->skipped += reader->dropped;
    if (reader->dropped > 0)
        warn(trace->warnings,
             "Skipped %" G_GINT64_FORMAT " SWF row%s with no submit time, run time or size, or larger "
             "than the machine.",
             reader->dropped, plural(reader->dropped));
    if (reader->capped > 0)
        warn(trace->warnings, "Cut the run time of %" G_GINT64_FORMAT " SWF job%s to the time requested.",
             reader->capped, plural(reader->capped));
    return *error == NULL;
}
