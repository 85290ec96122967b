#include "traces/records/record.h"

#include "base/duration.h"
#include "base/hostlist.h"
#include "base/words.h"
#include "traces/clock-changes.h"
#include "traces/records/conditions.h"
#include "traces/records/measured-use.h"
#include "traces/records/outcome.h"
#include "traces/records/requests.h"
#include "traces/records/tasks.h"

enum {
    SEARCHED_FOR_DATES = 64 << 20,
    SEARCHED_FOR_YEARS = 1 << 20,
    MOST_ADDED_TASKS = 100000,
    MOST_OVERRUN_S = 6 * HOUR_S, /* by which a job that really runs may be past its limit */
    MOST_NAMED_RUNAWAYS = 5,
};

struct RecordReader {
    Reading *reading;
    const Fields *fields;
    OutcomeReader outcome;
    RequestCache *requests;
    Job previous;
    Name cluster;
    gboolean has_measures, has_trace_facts;
    gboolean has_begun, searched_date_order, saw_range;
};

static gboolean has_any(const Fields *fields, Field first, Field last)
{
    for (Field field = first; field <= last; field++)
        if (fields->column[field] != NULL)
            return TRUE;
    return FALSE;
}

static Field id_field(const Fields *fields)
{
    return fields->column[FIELD_JOB_ID] != NULL ? FIELD_JOB_ID : FIELD_JOB_ID_RAW;
}

static gboolean check_columns(const Fields *fields, GError **error)
{
    gboolean has_gpus = has_any(fields, FIELD_GRES_PER_NODE, FIELD_GRES_PER_TASK);
    if (fields->is_queue && !has_gpus && fields->column[FIELD_REQ_TRES] == NULL &&
        fields->column[FIELD_CPUS] == NULL)
        return fail(error,
                    "the listing does not show what jobs ask for: it has no CPUS, TRES_PER_NODE or "
                    "TRES_ALLOC column; "
                    "list the queue with %s, or export past jobs with: " SACCT_COMMAND,
                    SQUEUE_COMMAND);
    if (fields->is_queue && fields->column[FIELD_STATE] == NULL)
        return fail(
            error,
            "the listing does not show which jobs are running: it has no STATE column; list the queue "
            "with %s, or export past jobs with: " SACCT_COMMAND,
            SQUEUE_COMMAND);
    gboolean has_submit = fields->column[FIELD_SUBMIT] != NULL;
    gboolean has_start = fields->column[FIELD_START] != NULL;
    gboolean has_run_time =
        has_any(fields, FIELD_ELAPSED, FIELD_ELAPSED_RAW) || (has_start && fields->column[FIELD_END] != NULL);
    if (fields->is_queue || (has_submit && has_run_time))
        return TRUE;
    return fail(error, "the header has no %s%s%s; %s, or export with: " SACCT_COMMAND,
                has_submit ? "" : "Submit column", has_submit || has_run_time ? "" : " and no ",
                has_run_time ? "" : "run time (an Elapsed or runtime column, or Start and End)",
                !has_submit && has_start ? "--columns submit=Start would replay it as if no job had waited"
                : has_submit             ? "if it has another name, give --columns runtime=NAME"
                                         : "if it has another name, give --columns submit=NAME");
}

RecordReader *record_reader_new(Reading *reading, const Fields *fields, GError **error)
{
    if (!check_columns(fields, error)) {
        g_prefix_error(error, "%s: ", reading->file);
        return NULL;
    }
    GpusimTrace *trace = reading->trace;
    RecordReader *reader = g_new(RecordReader, 1);
    *reader = (RecordReader){
        .reading = reading,
        .fields = fields,
        .outcome = outcome_reader(fields, &reading->calendar),
        .requests = request_cache_new(trace, fields),
        .has_measures = has_any(fields, FIELD_GPU_USE, FIELD_USAGE_PEAK),
        .has_trace_facts = has_any(fields, FIELD_LAST_PASS, FIELD_MACHINE_CPUS),
    };
    g_array_append_val(reading->dump_starts, trace->jobs->len);
    reading->has_job_ids &= fields->column[id_field(fields)] != NULL;
    reading->has_unique_ids &= reading->has_job_ids && fields->has_unique_ids;
    reading->states_window |= fields->column[FIELD_WINDOW_START] != NULL;
    reading->has_listing |= fields->is_queue;
    reading->calendar.looks_ahead = TRUE;
    trace->is_recorded |= fields->column[FIELD_STATE] != NULL || fields->column[FIELD_START] != NULL;
    if (fields->is_queue && fields->column[FIELD_REQ_TRES] == NULL &&
        fields->column[FIELD_GRES_PER_JOB] == NULL)
        warn(trace->warnings, "%s",
             fields->column[FIELD_GRES_PER_NODE] != NULL
                 ? "The listing shows only the GPUs asked for per node, and takes memory as per node though "
                   "it may "
                   "be per CPU; scontrol show job tells both."
                 : "The listing does not show GPUs, so its jobs ask for none; scontrol show job tells them.");
    return reader;
}

void record_reader_free(RecordReader *reader)
{
    Warnings *warnings = reader->reading->trace->warnings;
    if (reader->saw_range)
        warn(warnings,
             "A row of array tasks that is cancelled, cut short or too long to expand is replayed as one "
             "job, so later jobs may start too soon; %s lists each task.",
             reader->fields->is_queue ? "squeue -r" : "sacct --array");
    if (reader->outcome.saw_bare_limit)
        warn(
            warnings,
            "A bare number under %s is read as minutes, as in Slurm; name the column time_limit for seconds.",
            reader->fields->column[FIELD_LIMIT]);
    if (*reader->outcome.unknown_state != '\0')
        warn(warnings, "A job in an unknown state, such as \"%s\", counts as having run and failed.",
             reader->outcome.unknown_state);
    if (reader->outcome.saw_hidden_dependency)
        warn(warnings, "Jobs that wait for a dependency which the listing does not show are taken as held.");
    if (*reader->outcome.outside_reason != '\0')
        warn(warnings,
             "The listing has jobs waiting for reasons such as %s. The replay knows of limits, reservations "
             "and "
             "nodes that are down only from --cluster, and may start those jobs too soon.",
             reader->outcome.outside_reason);
    request_cache_free(reader->requests);
    g_free(reader);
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

static void read_names(RecordReader *reader, Job *job)
{
    const Fields *fields = reader->fields;
    job->name = intern_field(reader, FIELD_NAME, reader->previous.name);
    job->user = intern_field(reader, FIELD_USER, reader->previous.user);
    job->account = intern_field(reader, FIELD_ACCOUNT, reader->previous.account);
    job->qos = intern_field(reader, FIELD_QOS, reader->previous.qos);
    if (!is_absent(fields->text[FIELD_NODE_LIST]))
        job->node_list = intern_field(reader, FIELD_NODE_LIST, reader->previous.node_list);
    else if (*fields->text[FIELD_NODES_OR_REASON] != '(')
        job->node_list = intern_field(reader, FIELD_NODES_OR_REASON, 0);
}

/* In a file that may have decimal commas, 1.234 may be a thousand and more. */
static gboolean check_points(const RecordReader *reader, GError **error)
{
    const Field numbers[] = {
        FIELD_SUBMIT, FIELD_START, FIELD_END,     reader->outcome.elapsed_field, reader->outcome.limit_field,
        FIELD_CPUS,   FIELD_MEM,   FIELD_PRIORITY};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (may_have_thousands(reader->fields->text[numbers[i]], '.'))
            return fields_refuse(reader->fields, numbers[i], "a number", error);
    return TRUE;
}

/* Any row may tell something about the whole trace. */
static gboolean read_trace_facts(RecordReader *reader, GError **error)
{
    Reading *reading = reader->reading;
    gint64 *const times[] = {&reading->last_pass, &reading->window_start, &reading->listed_at,
                             &reading->trace->last_time};
    for (Field field = FIELD_LAST_PASS; field <= FIELD_TRACE_END; field++) {
        gint64 time = 0;
        if (!read_time(&reader->outcome, field, &time, error))
            return FALSE;
        *times[field - FIELD_LAST_PASS] = MAX(*times[field - FIELD_LAST_PASS], time);
    }
    const char *cpus = reader->fields->text[FIELD_MACHINE_CPUS];
    return is_absent(cpus) || parse_count(cpus, &reading->trace->machine_cpus) ||
           fields_refuse(reader->fields, FIELD_MACHINE_CPUS, "a whole number", error);
}

static gboolean share_a_node(const char *some, const char *others)
{
    g_autoptr(GPtrArray) first = hostlist_expand(some, NULL);
    g_autoptr(GPtrArray) second = hostlist_expand(others, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; first != NULL && i < first->len; i++)
        g_hash_table_add(names, first->pdata[i]);
    for (guint i = 0; second != NULL && i < second->len; i++)
        if (g_hash_table_contains(names, second->pdata[i]))
            return TRUE;
    return second == NULL;
}

/* A -w that the job's nodes contradict was an option of its own command, or was changed later. */
static void check_required_nodes(GpusimTrace *trace, Job *job)
{
    Name required = trace_request(trace, job)->required_nodes;
    if (required == 0 || job->node_list == 0 || required == job->node_list || !job_ran(job) ||
        share_a_node(trace_text(trace, required), trace_text(trace, job->node_list)))
        return;
    Request request = *trace_request(trace, job);
    request.required_nodes = 0;
    job->request = trace_intern_request(trace, &request);
}

static gboolean read_job(RecordReader *reader, Job *job, GError **error)
{
    const Fields *fields = reader->fields;
    GpusimTrace *trace = reader->reading->trace;
    if ((fields->doubts_points && !check_points(reader, error)) ||
        !read_outcome(&reader->outcome, job, error) || !request_cache_read(reader->requests, job, error) ||
        (reader->has_measures && !read_measured_use(trace, fields, job, error)) ||
        (reader->has_trace_facts && !read_trace_facts(reader, error)))
        return FALSE;
    gboolean has_priority = !is_absent(fields->text[FIELD_PRIORITY]);
    if (has_priority && !parse_number(fields->text[FIELD_PRIORITY], &job->priority))
        return fields_refuse(fields, FIELD_PRIORITY, "a number", error);
    trace->has_priorities |= has_priority;

    read_names(reader, job);
    check_required_nodes(trace, job);
    job->listed_reason =
        fields->is_queue && job->fate == FATE_PENDING ? read_listed_reason(trace, fields) : 0;
    reader->reading->may_change_clocks |= ABS(job_extra_hours(job)) == 1;
    if (reader->has_measures)
        add_step_gpu_use(trace, fields, job);
    if (fields->column[FIELD_SUBMIT_LINE] != NULL && fields->column[FIELD_ELIGIBLE] == NULL &&
        !fields->is_queue && (trace_request(trace, job)->flags & REQUEST_HELD))
        job->eligible = read_begin(&reader->reading->calendar, fields->text[FIELD_SUBMIT_LINE], job->submit);
    reader->previous = *job;
    return TRUE;
}

/* When Slurm's database misses the end of a job, its record stays open and its Elapsed grows for ever. */
static gboolean is_runaway(const RecordReader *reader, const Job *job)
{
    return job->fate == FATE_RUNNING && !reader->fields->is_queue && job->limit_s > 0 &&
           job->run_s - job->limit_s - MOST_OVERRUN_S > reader->reading->options.overtime_s;
}

static void skip_runaway(GpusimTrace *trace, const Job *job)
{
    trace->skipped++;
    if (trace->runaways++ < MOST_NAMED_RUNAWAYS)
        warn(trace->warnings,
             "Skipped job %.40s, which is recorded as running far past its time limit: its end was never "
             "recorded. "
             "sacctmgr show runawayjobs lists all such jobs.",
             job->id);
}

/* A row of waiting tasks stands for a job each. */
static gboolean add_job(RecordReader *reader, Job *job, GError **error)
{
    Reading *reading = reader->reading;
    GpusimTrace *trace = reading->trace;
    if (is_runaway(reader, job)) {
        skip_runaway(trace, job);
        return TRUE;
    }
    if (job->fate <= FATE_RUNNING || strstr(job->id, "_[") == NULL)
        return reading_add_job(reading, job, error);
    reading->has_task_ranges = TRUE;
    g_autoptr(GPtrArray) ids =
        job->fate == FATE_PENDING ? expand_tasks(job->id, MOST_ADDED_TASKS - trace->added_tasks) : NULL;
    reader->saw_range |= ids == NULL;
    if (ids == NULL)
        return reading_add_job(reading, job, error);

    warn_as(trace->warnings, GPUSIM_KIND_DETAIL,
            "A row of waiting array tasks, such as 12_[4-9], is replayed as a job for each: "
            "12_4, 12_5 and so on.");
    Request request = *trace_request(trace, job);
    request.array_throttle = MAX(request.array_throttle, read_throttle(job->id));
    job->request = trace_intern_request(trace, &request);
    trace->added_tasks += ids->len - 1;
    for (guint i = 0; i < ids->len; i++) {
        job->id = ids->pdata[i];
        if (!reading_add_job(reading, job, error))
            return FALSE;
    }
    return TRUE;
}

/* What follows the dot of an id such as 12.batch, 12_3.0 or 12+1.extern; or NULL. */
static const char *step_name(const char *id)
{
    const char *dot = id;
    while (is_digit(*dot) || *dot == '_' || *dot == '+')
        dot++;
    if (*dot == '[')
        dot += strcspn(dot, ".");
    return *dot == '.' && is_digit(*id) ? dot + 1 : NULL;
}

/* A plain CSV may well call its jobs 1.0 or 12.server. */
gboolean record_is_step(const Fields *fields)
{
    const char *name = step_name(fields->text[id_field(fields)]);
    return name != NULL && (is_one_of(name, "batch|extern|interactive|TBD") ||
                            (fields->is_sacct && (is_digit(*name) || g_str_has_suffix(name, "+"))));
}

/* Steps follow their job's row. NULL if the id is not of a step of the last job. */
static Job *job_of_step(const GpusimTrace *trace, const char *id)
{
    Job *last = trace->jobs->len > 0 ? &g_array_index(trace->jobs, Job, trace->jobs->len - 1) : NULL;
    return last != NULL && g_str_has_prefix(id, last->id) && id[strlen(last->id)] == '.' ? last : NULL;
}

/* In a CSV file the id alone does not tell: 12.0 may be job 12, and a column of sacct's may be renamed. */
static gboolean is_step(const RecordReader *reader, const char *id)
{
    const Fields *fields = reader->fields;
    const GpusimTrace *trace = reader->reading->trace;
    const char *name = step_name(id);
    if (name == NULL || !is_digit(*name) || !fields->is_csv)
        return name != NULL && record_is_step(fields);
    const Job *job = job_of_step(trace, id);
    if (fields->is_sacct)
        return strcmp(name, "0") != 0 || job != NULL || trace->steps > 0;
    return job != NULL && job->user != 0 && is_absent(fields->text[FIELD_USER]);
}

static void read_step(RecordReader *reader, const char *id)
{
    GpusimTrace *trace = reader->reading->trace;
    Job *job = reader->has_measures ? job_of_step(trace, id) : NULL;
    trace->steps++;
    if (job != NULL)
        add_step_gpu_use(trace, reader->fields, job);
}

/* Looks further into the file for dates that show whether the year comes first or last. */
static gboolean settle_year(RecordReader *reader, GError **error)
{
    Reading *reading = reader->reading;
    Calendar *calendar = &reading->calendar;
    gsize length = 0;
    const char *rest =
        reading->lines != NULL ? lines_peek(reading->lines, SEARCHED_FOR_YEARS, &length, error) : "";
    if (rest == NULL)
        return FALSE;
    g_autoptr(GString) dates = g_string_new(NULL);
    for (Field field = FIELD_SUBMIT; field <= FIELD_END; field++)
        g_string_append_printf(dates, "%s\n", reader->fields->text[field]);
    g_string_append_len(dates, rest, (gssize)MIN(length, SEARCHED_FOR_YEARS));
    while (length >= SEARCHED_FOR_YEARS && !g_str_has_suffix(dates->str + dates->len - 1, "\n"))
        g_string_truncate(dates, dates->len - 1); /* the last date may be cut short */

    DateOrder order = find_year_order(dates->str, dates->len);
    calendar->sought_year = TRUE;
    calendar->guesses_year = order == DATE_ORDER_UNKNOWN;
    if (order != DATE_ORDER_UNKNOWN && calendar->order == DATE_ORDER_UNKNOWN)
        calendar->order = calendar->point_order = order;
    if (calendar->order == DATE_ORDER_YMD)
        warn(reading->trace->warnings, "Dates such as 25/03/14 are read with the year first, as that part "
                                       "changes least; --date-order sets another order.");
    reader->outcome.day_or_month_unknown = FALSE;
    return TRUE;
}

/* Looks further into the file for a date that shows whether days or months come first. */
static gboolean settle_date_order(RecordReader *reader, GError **error)
{
    Calendar *calendar = &reader->reading->calendar;
    gboolean of_points = calendar->doubt == DOUBT_POINT_ORDER;
    DateOrder *order = of_points ? &calendar->point_order : &calendar->order;
    DateOrder (*find)(const char *, gsize) = of_points ? find_point_order : find_date_order;
    for (Field field = FIELD_SUBMIT; field <= FIELD_END && *order == DATE_ORDER_UNKNOWN; field++)
        *order = find(reader->fields->text[field], strlen(reader->fields->text[field]));
    gsize length = 0;
    const char *rest = reader->reading->lines != NULL
                           ? lines_peek(reader->reading->lines, SEARCHED_FOR_DATES, &length, error)
                           : "";
    if (rest != NULL && *order == DATE_ORDER_UNKNOWN)
        *order = find(rest, length);
    if (of_points && *order == DATE_ORDER_UNKNOWN)
        *order = DATE_ORDER_DMY; /* as nearly everyone means it */
    reader->outcome.day_or_month_unknown = FALSE;
    reader->searched_date_order |= !of_points;
    return rest != NULL;
}

/* Notes which cluster the record names, and returns whether the options ask for another. */
static gboolean is_of_other_cluster(RecordReader *reader)
{
    const char *wanted = reader->reading->options.cluster;
    const char *name = reader->fields->text[FIELD_CLUSTER];
    if (is_absent(name))
        return FALSE;
    if (wanted != NULL)
        return !same_word(name, wanted);

    GArray *clusters = reader->reading->trace->clusters;
    reader->cluster = intern_field(reader, FIELD_CLUSTER, reader->cluster);
    guint known = 0;
    while (known < clusters->len && g_array_index(clusters, Name, known) != reader->cluster)
        known++;
    if (known == clusters->len && known < MAX_CLUSTERS)
        g_array_append_val(clusters, reader->cluster);
    return FALSE;
}

static gboolean is_ascii(const char *text)
{
    while (*text != '\0' && (guchar)*text < 0x80)
        text++;
    return *text == '\0';
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each order of dates that is settled */
gboolean record_read(RecordReader *reader, guint64 line, GError **error)
{
    Reading *reading = reader->reading;
    Job job = {.id = reader->fields->text[id_field(reader->fields)]};
    if (is_of_other_cluster(reader)) {
        gboolean is_job = !record_is_step(reader->fields);
        reading->other_clusters_jobs += is_job;
        *(is_job ? &reading->trace->skipped : &reading->trace->steps) += 1;
        return TRUE;
    }
    if (is_step(reader, job.id)) {
        read_step(reader, job.id);
        return TRUE;
    }
    char number[24];
    if (*job.id == '\0') {
        g_snprintf(number, sizeof number, "%" G_GINT64_FORMAT,
                   reading->trace->jobs->len + reading->trace->skipped + 1);
        job.id = number;
    } else if (!is_ascii(job.id)) {
        job.id = trace_text(reading->trace, names_intern(reading->trace->names, job.id));
    }

    /* A trace in seconds may well pass through 20250301, but hardly begins there. */
    Calendar *calendar = &reading->calendar;
    if (!reader->has_begun)
        calendar->has_compact_dates =
            !calendar->saw_absolute_time && is_compact_date(reader->fields->text[FIELD_SUBMIT]);
    reader->has_begun = TRUE;

    g_autoptr(GError) cause = NULL;
    if (read_job(reader, &job, &cause))
        return add_job(reader, &job, error);
    if (!reader->outcome.day_or_month_unknown)
        return reading_bad_row(reading, line, g_steal_pointer(&cause), error);
    DateDoubt doubt = reading->calendar.doubt;
    if (doubt == DOUBT_YEAR && !reading->calendar.sought_year)
        return settle_year(reader, error) && record_read(reader, line, error);
    if (doubt == DOUBT_POINT_ORDER || (doubt == DOUBT_ORDER && !reader->searched_date_order))
        return settle_date_order(reader, error) && record_read(reader, line, error);
    return fail(error, "%s:%" G_GUINT64_FORMAT ": %s", reading->file, line, cause->message);
}
