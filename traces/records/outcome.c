#include "traces/records/outcome.h"

#include "base/duration.h"
#include "base/words.h"

enum {
    NO_LIMIT_S = 365 * DAY_S /* what Slurm plans with for a job that has no limit */
};

OutcomeReader outcome_reader(const Fields *fields, Calendar *calendar)
{
    return (OutcomeReader){
        .fields = fields,
        .calendar = calendar,
        .elapsed_field = fields->column[FIELD_ELAPSED_RAW] != NULL ? FIELD_ELAPSED_RAW : FIELD_ELAPSED,
        .limit_field = fields->column[FIELD_LIMIT_SECONDS] != NULL ? FIELD_LIMIT_SECONDS
                       : fields->column[FIELD_LIMIT_RAW] != NULL   ? FIELD_LIMIT_RAW
                                                                   : FIELD_LIMIT,
        .stated = FATE_COMPLETED,
        .stated_success = TRUE,
    };
}

static gboolean refuse_time(OutcomeReader *reader, Field field, TimestampResult result, GError **error)
{
    const char *column = reader->fields->column[field];
    const char *text = reader->fields->text[field];
    double number = 0;
    reader->day_or_month_unknown = result == TIMESTAMP_AMBIGUOUS;
    if (result == TIMESTAMP_AMBIGUOUS && reader->calendar->doubt == DOUBT_YEAR)
        return fail(error, "%s: in \"%s\" the year may come first or last; give --date-order ymd, dmy or mdy",
                    column, text);
    if (result == TIMESTAMP_AMBIGUOUS)
        return fail(error,
                    "%s: in \"%s\" day and month are ambiguous, and no date in the file settles it; "
                    "give --date-order dmy or --date-order mdy (or ymd, if the year comes first)",
                    column, text);
    if (g_regex_match_simple("^([A-Za-z]+ |\\d\\d? [A-Za-z]{3} )?\\d\\d:\\d\\d(:\\d\\d)?$", text, G_REGEX_RAW,
                             0))
        return fail(
            error, "%s: \"%s\" is a relative time, with no full date; export with SLURM_TIME_FORMAT=standard",
            column, text);
    if (reader->calendar->has_compact_dates && parse_number(text, &number))
        return fail(
            error,
            "%s: \"%.80s\" is not a date such as 20250301, as the first submit time is; if all are seconds, "
            "give their unit, as in --columns submit=NAME:s",
            column, text);
    if (parse_number(text, &number) && number > 0)
        return fail(error,
                    "%s: \"%.80s\" is too late to be seconds; give its unit, as in --columns submit=%s:ms",
                    column, text, column);
    return fields_refuse(reader->fields, field, "a date such as 2025-03-01T08:00:00, or seconds", error);
}

gboolean read_time(OutcomeReader *reader, Field field, gint64 *time, GError **error)
{
    const char *text = reader->fields->text[field];
    *time = GPUSIM_NO_TIME;
    if (is_absent(text) && (field != FIELD_SUBMIT || reader->fields->is_queue))
        return TRUE;
    TimestampResult result = parse_timestamp(reader->calendar, text, time);
    return result == TIMESTAMP_OK || refuse_time(reader, field, result, error);
}

static gboolean read_duration(const Fields *fields, Field field, gint64 bare_unit_s, gint64 *seconds,
                              GError **error)
{
    return parse_duration(fields->text[field], bare_unit_s, seconds) ||
           fields_refuse(fields, field, "a form such as 2-00:00:00, up to 100 years", error);
}

static gboolean read_limit(OutcomeReader *reader, Field field, Job *job, GError **error)
{
    const char *text = reader->fields->text[field];
    job->limit_s = LIMIT_UNSTATED;
    if (*text == '\0')
        return TRUE;
    if (!is_digit(*text) &&
        (is_one_of(text, "UNLIMITED|INFINITE|inf|-1") || starts_with_word(text, "Partition"))) {
        job->limit_s = LIMIT_OF_PARTITION;
        return TRUE;
    }
    if (!is_digit(*text) && (is_absent(text) || is_one_of(text, "INVALID|NOT_SET")))
        return TRUE;
    if (!read_duration(reader->fields, field, field == FIELD_LIMIT_SECONDS ? 1 : MINUTE_S, &job->limit_s,
                       error))
        return FALSE;
    reader->saw_bare_limit |=
        field == FIELD_LIMIT && strchr(text, ':') == NULL && text[strspn(text, "0123456789")] == '\0';

    /* --time=0 asks for no limit. */
    if (field == FIELD_TIME_LEFT)
        job->limit_s += job->run_s;
    else if (job->limit_s == 0 || job->limit_s == NO_LIMIT_S)
        job->limit_s = LIMIT_OF_PARTITION;
    return TRUE;
}

/* Slurm's states by their beginnings; then squeue's codes, and the words of other schedulers. */
static const struct {
    const char *beginning, *words;
    Fate fate;
    gboolean is_success;
} states[] = {
    {"COMP", "|CD|CG|done|success|successful|succeeded|finished|ok|pass|passed", FATE_COMPLETED, TRUE},
    {"TIME", "TO", FATE_TIMEOUT, FALSE},
    {"FAIL", "F|error", FATE_REFUSED, FALSE},
    {"CANC", "CA|killed|aborted|deleted", FATE_CANCELLED, FALSE},
    {"PEN", "PD|Q|queued|waiting", FATE_PENDING, FALSE},
    {"RUN", "R", FATE_RUNNING, FALSE},
    {"PREE", "PR", FATE_PREEMPTED, FALSE},
    {"SUSP", "S", FATE_RUNNING, FALSE},
    {"DEAD", "DL", FATE_CANCELLED, FALSE},
    {"REVO", "RV", FATE_CANCELLED, FALSE},
    {"CONF", "CF", FATE_RUNNING, FALSE},
    {"STOPPED", "ST", FATE_RUNNING, FALSE},
    {"OUT_OF", "OOM", FATE_COMPLETED, FALSE},
    {"NODE_F", "NF", FATE_COMPLETED, FALSE},
    {"BOOT_F", "BF", FATE_COMPLETED, FALSE},
    {"RESIZ", "RS", FATE_COMPLETED, FALSE},
    {"REQUEUE", "RQ|RH|RF|SE|SPECIAL_EXIT", FATE_COMPLETED, FALSE},
};

static void read_state(OutcomeReader *reader)
{
    const char *state = reader->fields->text[FIELD_STATE];
    if (strcmp(state, reader->state) == 0)
        return;
    g_strlcpy(reader->state, state, sizeof reader->state);
    for (gsize i = 0; i < G_N_ELEMENTS(states); i++) {
        if (!starts_with_word(state, states[i].beginning) && !is_one_of(state, states[i].words))
            continue;
        gboolean waits_again = reader->fields->is_queue && strcmp(states[i].beginning, "REQUEUE") == 0;
        reader->stated = waits_again ? FATE_PENDING : states[i].fate;
        reader->stated_success = states[i].is_success;
        return;
    }
    reader->stated = FATE_COMPLETED;
    reader->stated_success = FALSE;
    if (*reader->unknown_state == '\0')
        g_strlcpy(reader->unknown_state, state, sizeof reader->unknown_state);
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

/* Slurm prints INVALID where a clock went back. */
static inline gboolean states_elapsed(const OutcomeReader *reader)
{
    const char *text = reader->fields->text[reader->elapsed_field];
    return is_digit(*text) || (!is_absent(text) && !same_word(text, "INVALID"));
}

static gboolean settle_fate(const OutcomeReader *reader, Job *job, GError **error)
{
    const Fields *fields = reader->fields;
    Fate stated = reader->stated;
    gboolean has_elapsed = states_elapsed(reader);
    gboolean has_span = job->start != GPUSIM_NO_TIME && job->end != GPUSIM_NO_TIME;
    if (fields->is_sacct && job->end != GPUSIM_NO_TIME && (stated == FATE_RUNNING || stated == FATE_PENDING))
        return fail(error,
                    "the job is %s but has an End, so sacct -T has truncated its times; export without -T",
                    fields->text[FIELD_STATE]);
    if (!has_elapsed && has_span && (job->run_s = job->end - job->start) < 0)
        return fail(error,
                    "End is before Start; if the clocks went back, give --timezone or add an Elapsed column");
    if (job->run_s > MAX_DURATION_S)
        return fail(error, "End is more than 100 years after Start");

    gboolean is_open =
        fields->column[FIELD_END] != NULL && job->end == GPUSIM_NO_TIME && *fields->text[FIELD_STATE] == '\0';
    if (job->run_s == 0 && was_never_allocated(fields, job, stated)) {
        job->fate = stated == FATE_REFUSED || stated == FATE_PENDING ? stated
                    : is_open                                        ? FATE_PENDING
                                                                     : FATE_CANCELLED;
        job->start = GPUSIM_NO_TIME;
    } else if (stated == FATE_RUNNING || stated == FATE_PENDING ||
               (job->start != GPUSIM_NO_TIME && job->end == GPUSIM_NO_TIME &&
                same_word(fields->text[FIELD_END], "Unknown")) ||
               (is_open && job->start != GPUSIM_NO_TIME &&
                (!has_elapsed || *fields->text[FIELD_END] != '\0'))) {
        job->fate = FATE_RUNNING;
    } else if (has_elapsed || has_span || fields->is_queue) {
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

static const char *reason_of(const Fields *fields)
{
    const char *reason =
        fields->text[fields->column[FIELD_REASON] != NULL ? FIELD_REASON : FIELD_NODES_OR_REASON];
    return reason + (*reason == '(');
}

Name read_listed_reason(GpusimTrace *trace, const Fields *fields)
{
    const char *reason = reason_of(fields);
    g_autofree char *name = g_strndup(reason, strspn(reason, G_CSET_A_2_Z G_CSET_a_2_z "_ "));
    return names_intern(trace->names, g_strstrip(g_strdelimit(name, "_", ' ')));
}

/* In a queue, the start of a pending job and the end of any job that is not over are only Slurm's forecasts.
 */
static void settle_queued(OutcomeReader *reader, Job *job)
{
    const Fields *fields = reader->fields;
    const char *reason = reason_of(fields);
    gint64 forecast = job->start;
    job->fate = reader->stated;
    job->end = GPUSIM_NO_TIME;
    job->eligible = MAX(job->eligible, MAX(0, job->submit));
    if (job->fate != FATE_PENDING)
        return;

    job->start = GPUSIM_NO_TIME;
    job->run_s = 0;
    gboolean depends = starts_with_word(reason, "Depend");
    reader->saw_hidden_dependency |= depends && is_absent(fields->text[FIELD_DEPENDENCY]);
    if (starts_with_word(reason, "Begin") && is_absent(fields->text[FIELD_ELIGIBLE]))
        job->eligible = forecast;
    else if (depends || starts_with_word(reason, "JobHeld") || g_strrstr(reason, "held") != NULL ||
             g_strrstr(reason, "Hold") != NULL)
        job->eligible = GPUSIM_NO_TIME;
    else if (*reader->outside_reason == '\0' &&
             g_regex_match_simple("^(QOS|Assoc|Max|ReqNode|Reserv|Partition|Licen)", reason, G_REGEX_RAW, 0))
        g_strlcpy(reader->outside_reason, reason,
                  MIN(sizeof reader->outside_reason, 1 + strcspn(reason, ",) ")));
}

/* Works out what a listing leaves out of a running job's time used and limit, from what it does show. */
static void complete_running(const OutcomeReader *reader, Job *job, gint64 forecast_end)
{
    const Fields *fields = reader->fields;
    gint64 left_s = 0;
    gboolean shows_limit = fields->column[reader->limit_field] != NULL;
    if (!states_elapsed(reader) && job->limit_s > 0 &&
        parse_duration(fields->text[FIELD_TIME_LEFT], 1, &left_s)) {
        if (shows_limit)
            job->run_s = MAX(0, job->limit_s - left_s);
        else
            job->start = GPUSIM_NO_TIME; /* its limit is the time left, and counts from the listing */
    }
    if (job->limit_s == LIMIT_UNSTATED && job->start != GPUSIM_NO_TIME && forecast_end > job->start &&
        forecast_end - job->start < NO_LIMIT_S)
        job->limit_s = forecast_end - job->start;
}

/* Most traces lack most times. */
static inline gboolean read_any_time(OutcomeReader *reader, Field field, gint64 *time, GError **error)
{
    *time = GPUSIM_NO_TIME;
    return *reader->fields->text[field] == '\0' || read_time(reader, field, time, error);
}

gboolean read_outcome(OutcomeReader *reader, Job *job, GError **error)
{
    const Fields *fields = reader->fields;
    if (!read_time(reader, FIELD_SUBMIT, &job->submit, error) ||
        !read_any_time(reader, FIELD_ELIGIBLE, &job->eligible, error) ||
        !read_any_time(reader, FIELD_START, &job->start, error) ||
        !read_any_time(reader, FIELD_END, &job->end, error) ||
        (states_elapsed(reader) && !read_duration(fields, reader->elapsed_field, 1, &job->run_s, error)))
        return FALSE;

    if (fields->is_queue && is_absent(fields->text[FIELD_STATE]))
        return fields_refuse(fields, FIELD_STATE, "a state such as PENDING", error);
    read_state(reader);
    gint64 stated_end = job->end;
    if (fields->is_queue && (reader->stated == FATE_RUNNING || reader->stated == FATE_PENDING))
        settle_queued(reader, job);
    else if (!settle_fate(reader, job, error))
        return FALSE;
    job->failed = job->fate != FATE_RUNNING && job->fate != FATE_PENDING &&
                  (job->fate != FATE_COMPLETED || !reader->stated_success);
    gboolean has_limit = fields->column[reader->limit_field] != NULL;
    if (!read_limit(reader, has_limit ? reader->limit_field : FIELD_TIME_LEFT, job, error))
        return FALSE;
    if (fields->is_queue && job->fate == FATE_RUNNING)
        complete_running(reader, job, stated_end);
    return TRUE;
}
