#include "traces/records/record.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "traces/records/conditions.h"
#include "traces/records/gpu-use.h"
#include "traces/records/resources.h"

enum {
    REMEMBERED_REQUESTS = 1 << 16
};

struct RecordReader {
    Reading *reading;
    const Fields *fields;
    Field id_field, elapsed_field, limit_field;
    Field request_fields[FIELD_COUNT]; /* those that the file has, ending in FIELD_UNKNOWN */
    Job previous;
    GString *request_text, *previous_request_text;
    GHashTable *requests; /* request text -> index in the trace */
    gboolean searched_date_order, day_or_month_unknown;
    gboolean saw_range, saw_bare_limit;
};

/* The first of the fields that the file has, or else the last. */
static Field first_present(const Fields *fields, Field a, Field b, Field c)
{
    return fields->column[a] != NULL ? a : fields->column[b] != NULL ? b : c;
}

RecordReader *record_reader_new(Reading *reading, const Fields *fields, GError **error)
{
    Field elapsed = first_present(fields, FIELD_ELAPSED_RAW, FIELD_ELAPSED, FIELD_ELAPSED);
    const char *missing = NULL;
    if (fields->column[FIELD_SUBMIT] == NULL)
        missing = "Submit column";
    else if (fields->column[elapsed] == NULL &&
             (fields->column[FIELD_START] == NULL || fields->column[FIELD_END] == NULL))
        missing = "run time (an Elapsed or runtime column, or Start and End)";
    if (missing != NULL) {
        set_input_error(error,
                        "%s:%" G_GUINT64_FORMAT
                        ": the header has no %s; rename a column, or export with: " SACCT_COMMAND,
                        lines_name(reading->lines), lines_number(reading->lines), missing);
        return NULL;
    }

    RecordReader *reader = g_new0(RecordReader, 1);
    reader->reading = reading;
    reader->fields = fields;
    reader->id_field = first_present(fields, FIELD_JOB_ID, FIELD_JOB_ID_RAW, FIELD_JOB_ID);
    reader->elapsed_field = elapsed;
    reader->limit_field = first_present(fields, FIELD_LIMIT_SECONDS, FIELD_LIMIT_RAW, FIELD_LIMIT);
    Field *next = reader->request_fields;
    for (Field field = FIRST_REQUEST_FIELD; field < FIRST_UNUSED_FIELD; field++)
        if (fields->column[field] != NULL)
            *next++ = field;
    *next = FIELD_UNKNOWN;
    reader->request_text = g_string_new(NULL);
    reader->previous_request_text = g_string_new("none yet");
    reader->requests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reading->has_job_ids &= fields->column[reader->id_field] != NULL;
    reading->has_sacct_ids &=
        reading->has_job_ids && is_one_of(fields->column[reader->id_field], "JobID|JobIDRaw");
    reading->trace->has_priorities |= fields->column[FIELD_PRIORITY] != NULL;
    return reader;
}

void record_reader_free(RecordReader *reader)
{
    Warnings *warnings = reader->reading->trace->warnings;
    reader->reading->has_task_ranges |= reader->saw_range;
    if (reader->saw_range)
        warn(warnings,
             "A row that stands for several waiting array tasks, such as 12_[4-9], is replayed as one job.");
    if (reader->saw_bare_limit)
        warn(
            warnings,
            "A bare number under %s is read as minutes, as in Slurm; name the column time_limit for seconds.",
            reader->fields->column[FIELD_LIMIT]);
    g_string_free(reader->request_text, TRUE);
    g_string_free(reader->previous_request_text, TRUE);
    g_hash_table_unref(reader->requests);
    g_free(reader);
}

static gboolean read_time(RecordReader *reader, Field field, gint64 *time, GError **error)
{
    const Fields *fields = reader->fields;
    const char *text = fields->text[field];
    *time = GPUSIM_NO_TIME;
    if (field != FIELD_SUBMIT && is_absent(text))
        return TRUE;
    TimestampResult result = parse_timestamp(&reader->reading->calendar, text, time);
    reader->day_or_month_unknown |= result == TIMESTAMP_AMBIGUOUS;
    if (result == TIMESTAMP_AMBIGUOUS)
        return fail(error,
                    "%s: in \"%s\" day and month are ambiguous, and no date in the file settles it; "
                    "give --date-order dmy or --date-order mdy",
                    fields->column[field], text);
    return result == TIMESTAMP_OK ||
           fields_refuse(fields, field, "a date such as 2025-03-01T08:00:00, or seconds", error);
}

static gboolean read_duration(const Fields *fields, Field field, gint64 bare_unit_s, gint64 *seconds,
                              GError **error)
{
    return parse_duration(fields->text[field], bare_unit_s, seconds) ||
           fields_refuse(fields, field, "a form such as 2-00:00:00", error);
}

static gboolean read_limit(RecordReader *reader, Job *job, GError **error)
{
    Field field = reader->limit_field;
    const char *text = reader->fields->text[field];
    job->limit_s = LIMIT_UNSTATED;
    if (!is_digit(*text) && is_one_of(text, "UNLIMITED|INFINITE|inf|Partition_Limit|-1")) {
        job->limit_s = LIMIT_OF_PARTITION;
        return TRUE;
    }
    if (!is_digit(*text) && (is_absent(text) || same_word(text, "INVALID")))
        return TRUE;
    if (!read_duration(reader->fields, field, field == FIELD_LIMIT_SECONDS ? 1 : MINUTE_S, &job->limit_s,
                       error))
        return FALSE;
    reader->saw_bare_limit |= field == FIELD_LIMIT && text[strspn(text, "0123456789")] == '\0';

    /* --time=0 asks for no limit, and backfill gives a job without one 365 days. */
    if (job->limit_s == 0 || job->limit_s == (gint64)365 * DAY_S)
        job->limit_s = LIMIT_OF_PARTITION;
    return TRUE;
}

static Fate fate_stated(const char *state)
{
    static const struct {
        const char *word, *code;
        Fate fate;
    } states[] = {
        {"COMPLETED", "CD", FATE_COMPLETED}, {"TIMEOUT", "TO", FATE_TIMEOUT},
        {"FAILED", "F", FATE_REFUSED},       {"CANCEL", "CA", FATE_CANCELLED},
        {"PENDING", "PD", FATE_PENDING},     {"RUNNING", "R", FATE_RUNNING},
        {"PREEMPTED", "PR", FATE_PREEMPTED}, {"SUSPENDED", "S", FATE_RUNNING},
        {"DEADLINE", "DL", FATE_CANCELLED},  {"REVOKED", "RV", FATE_CANCELLED},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(states) && *state != '\0'; i++)
        if (starts_with_word(state, states[i].word) || same_word(state, states[i].code))
            return states[i].fate;
    return FATE_COMPLETED;
}

/* Whether a job with no run time shows that it never held anything. */
static gboolean was_never_allocated(const Fields *fields, const Job *job, Fate stated)
{
    if (stated == FATE_PENDING || (fields->column[FIELD_START] != NULL && job->start == GPUSIM_NO_TIME))
        return !starts_with_word(fields->text[FIELD_STATE], "COMPLETED");
    if (stated != FATE_CANCELLED && stated != FATE_REFUSED)
        return FALSE;
    if (fields->column[FIELD_ALLOC_TRES] != NULL || fields->column[FIELD_NODE_LIST] != NULL)
        return is_absent(fields->text[FIELD_ALLOC_TRES]) && is_absent(fields->text[FIELD_NODE_LIST]);
    return stated == FATE_CANCELLED;
}

static gboolean read_outcome(RecordReader *reader, Job *job, GError **error)
{
    const Fields *fields = reader->fields;
    gboolean has_elapsed = !is_absent(fields->text[reader->elapsed_field]);
    gboolean has_span = job->start != GPUSIM_NO_TIME && job->end != GPUSIM_NO_TIME;
    if (has_elapsed && !read_duration(fields, reader->elapsed_field, 1, &job->run_s, error))
        return FALSE;
    if (!has_elapsed && has_span && (job->run_s = job->end - job->start) < 0)
        return fail(error,
                    "End is before Start; if the clocks went back, give --timezone or add an Elapsed column");
    if (job->run_s > MAX_DURATION_S)
        return fail(error, "End is more than 100 years after Start");

    Fate stated = fate_stated(fields->text[FIELD_STATE]);
    gboolean is_open =
        fields->column[FIELD_END] != NULL && job->end == GPUSIM_NO_TIME && *fields->text[FIELD_STATE] == '\0';
    if (job->run_s == 0 && was_never_allocated(fields, job, stated)) {
        job->fate = stated == FATE_REFUSED || stated == FATE_PENDING ? stated
                    : is_open                                        ? FATE_PENDING
                                                                     : FATE_CANCELLED;
        job->start = GPUSIM_NO_TIME;
    } else if (stated == FATE_RUNNING || stated == FATE_PENDING ||
               (job->start != GPUSIM_NO_TIME && same_word(fields->text[FIELD_END], "Unknown")) ||
               (is_open && job->start != GPUSIM_NO_TIME &&
                (!has_elapsed || *fields->text[FIELD_END] != '\0'))) {
        job->fate = FATE_RUNNING;
    } else if (has_elapsed || has_span) {
        job->fate = stated <= FATE_PREEMPTED ? stated : FATE_COMPLETED;
    } else {
        return fail(error, "the job has no run time");
    }

    if (job->fate == FATE_CANCELLED)
        job->end = MAX(job->end, job->submit);
    gboolean was_held =
        !job_ran(job) && *fields->text[FIELD_ELIGIBLE] != '\0' && job->eligible == GPUSIM_NO_TIME;
    if (!was_held)
        job->eligible = MAX(job->eligible, job->submit);
    return TRUE;
}

/* Rows come in runs from one user, so the last row's name is tried first. */
static Name intern_field(const RecordReader *reader, Field field, Name previous)
{
    Names *names = reader->reading->trace->names;
    const char *text = reader->fields->text[field];
    if (*text == '\0')
        return 0;
    return strcmp(text, names_text(names, previous)) == 0 ? previous : names_intern(names, text);
}

/* Most requests have been seen before, word for word. */
static gboolean intern_request(RecordReader *reader, guint component, Job *job, GError **error)
{
    GString *text = g_string_truncate(reader->request_text, 0);
    g_string_append_c(text, (char)('0' + component % 64));
    for (const Field *field = reader->request_fields; *field != FIELD_UNKNOWN; field++)
        g_string_append_c(g_string_append(text, reader->fields->text[*field]), '\x1f');

    gpointer index = GUINT_TO_POINTER(reader->previous.request);
    if (!g_string_equal(text, reader->previous_request_text) &&
        !g_hash_table_lookup_extended(reader->requests, text->str, NULL, &index)) {
        Request request;
        if (!read_request(reader->reading->trace, reader->fields, component, &request, error))
            return FALSE;
        index = GUINT_TO_POINTER(trace_intern_request(reader->reading->trace, &request));
        if (g_hash_table_size(reader->requests) == REMEMBERED_REQUESTS)
            g_hash_table_remove_all(reader->requests);
        g_hash_table_insert(reader->requests, g_strdup(text->str), index);
    }
    job->request = reader->previous.request = GPOINTER_TO_UINT(index);
    reader->request_text = reader->previous_request_text;
    reader->previous_request_text = text;
    return TRUE;
}

/* In a file with decimal commas, 1.234 may be a thousand and more. */
static gboolean check_points(const RecordReader *reader, GError **error)
{
    const Field numbers[] = {FIELD_SUBMIT,        FIELD_START, FIELD_END, reader->elapsed_field,
                             reader->limit_field, FIELD_CPUS,  FIELD_MEM, FIELD_PRIORITY};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers) && reader->fields->decimal_commas; i++) {
        const char *text = reader->fields->text[numbers[i]];
        gsize whole = strspn(text, "0123456789");
        if (whole >= 1 && whole <= 3 && *text != '0' && text[whole] == '.' && strlen(text) == whole + 4 &&
            strspn(text + whole + 1, "0123456789") == 3)
            return fields_refuse(reader->fields, numbers[i], "a number", error);
    }
    return TRUE;
}

static gboolean read_job(RecordReader *reader, Job *job, GError **error)
{
    const Fields *fields = reader->fields;
    const char *plus = is_digit(*job->id) ? strchr(job->id, '+') : NULL;
    if (!check_points(reader, error) || !read_time(reader, FIELD_SUBMIT, &job->submit, error) ||
        !read_time(reader, FIELD_ELIGIBLE, &job->eligible, error) ||
        !read_time(reader, FIELD_START, &job->start, error) ||
        !read_time(reader, FIELD_END, &job->end, error) || !read_outcome(reader, job, error) ||
        !read_limit(reader, job, error) || !read_gpu_use(fields, job, error) ||
        !intern_request(reader, plus != NULL ? (guint)g_ascii_strtoull(plus + 1, NULL, 10) : 0, job, error))
        return FALSE;
    if (!is_absent(fields->text[FIELD_PRIORITY]) &&
        !parse_number(fields->text[FIELD_PRIORITY], &job->priority))
        return fields_refuse(fields, FIELD_PRIORITY, "a number", error);

    job->name = intern_field(reader, FIELD_NAME, reader->previous.name);
    job->user = intern_field(reader, FIELD_USER, reader->previous.user);
    job->account = intern_field(reader, FIELD_ACCOUNT, reader->previous.account);
    job->qos = intern_field(reader, FIELD_QOS, reader->previous.qos);
    if (!is_absent(fields->text[FIELD_NODE_LIST]))
        job->node_list = intern_field(reader, FIELD_NODE_LIST, reader->previous.node_list);
    const char *state = fields->text[FIELD_STATE];
    job->failed = job->fate != FATE_RUNNING && job->fate != FATE_PENDING &&
                  (job->fate != FATE_COMPLETED ||
                   (*state != '\0' && !starts_with_word(state, "COMPLET") && !same_word(state, "CD")));
    if (fields->column[FIELD_ELIGIBLE] == NULL &&
        (trace_request(reader->reading->trace, job)->flags & REQUEST_HELD))
        job->eligible = read_begin(&reader->reading->calendar, fields->text[FIELD_SUBMIT_LINE], job->submit);
    reader->saw_range |= job->fate > FATE_RUNNING && strchr(job->id, '[') != NULL;
    add_step_gpu_use(reader->reading->trace, fields, job);
    reader->previous = *job;
    return TRUE;
}

/* 12.batch, 12_3.0 and 12+1.extern are steps. A plain CSV may well call its jobs 1.0 or 12.server. */
static gboolean is_step(const RecordReader *reader, const char *id)
{
    const char *dot = strchr(id, '.');
    if (dot == NULL || !is_digit(*id) || id + strspn(id, "0123456789_+") != dot)
        return FALSE;
    return is_one_of(dot + 1, "batch|extern|interactive") ||
           (is_digit(dot[1]) && is_one_of(reader->fields->column[reader->id_field], "JobID|JobIDRaw"));
}

/* Steps follow their job's row. */
static void read_step(RecordReader *reader, const char *id)
{
    GpusimTrace *trace = reader->reading->trace;
    Job *last = trace->jobs->len > 0 ? &g_array_index(trace->jobs, Job, trace->jobs->len - 1) : NULL;
    trace->steps++;
    if (last != NULL && g_str_has_prefix(id, last->id) && id[strlen(last->id)] == '.')
        add_step_gpu_use(trace, reader->fields, last);
}

/* Looks through the rest of the file for a date that shows whether days or months come first. */
static gboolean settle_date_order(RecordReader *reader, GError **error)
{
    Calendar *calendar = &reader->reading->calendar;
    for (Field field = FIELD_SUBMIT; field <= FIELD_END && calendar->order == DATE_ORDER_UNKNOWN; field++)
        calendar->order = find_date_order(reader->fields->text[field], strlen(reader->fields->text[field]));
    gsize length = 0;
    const char *rest = lines_peek(reader->reading->lines, G_MAXINT, &length, error);
    if (rest != NULL && calendar->order == DATE_ORDER_UNKNOWN)
        calendar->order = find_date_order(rest, length);
    reader->day_or_month_unknown = FALSE;
    reader->searched_date_order = TRUE;
    return rest != NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): once, when the order of dates is settled */
gboolean record_read(RecordReader *reader, guint64 line, GError **error)
{
    Reading *reading = reader->reading;
    Job job = {.id = reader->fields->text[reader->id_field]};
    if (is_step(reader, job.id)) {
        read_step(reader, job.id);
        return TRUE;
    }
    g_autofree char *made_id = NULL;
    if (*job.id == '\0')
        made_id =
            g_strdup_printf("%" G_GINT64_FORMAT, reading->trace->jobs->len + reading->trace->skipped + 1);
    else if (!g_str_is_ascii(job.id))
        made_id = g_utf8_make_valid(job.id, -1);
    if (made_id != NULL)
        job.id = made_id;

    g_autoptr(GError) cause = NULL;
    if (read_job(reader, &job, &cause))
        return reading_add_job(reading, &job, error);
    if (!reader->day_or_month_unknown)
        return reading_bad_row(reading, line, g_steal_pointer(&cause), error);
    if (!reader->searched_date_order)
        return settle_date_order(reader, error) && record_read(reader, line, error);
    return fail(error, "%s:%" G_GUINT64_FORMAT ": %s", lines_name(reading->lines), line, cause->message);
}
