#include "traces/tried/tried.h"

#include "base/duration.h"
#include "traces/records/conditions.h"
#include "traces/records/resources.h"
#include "traces/records/tasks.h"
#include "traces/tried/options.h"
#include "traces/tried/script.h"

enum {
    MOST_TRIED = 200,
    MOST_TASKS = 100000,
};

static Name intern_option(GpusimTrace *trace, const SubmitLine *line, SubmitOption option)
{
    return line->value[option] != NULL ? names_intern(trace->names, line->value[option]) : 0;
}

/* It goes the way of a recorded submit line, but is known to be the whole request. */
static void read_options(GpusimTrace *trace, const char *text, Job *job)
{
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, text, 0);
    derive_options(&line, trace->ids);
    line.value[SUBMIT_PRIORITY] = NULL; /* which holds where the queue goes by its listed priorities */
    g_autofree char *derived = submit_line_format(&line, line.words[0]);
    Fields fields = {0};
    fields_empty(&fields);
    fields.text[FIELD_SUBMIT_LINE] = derived;
    Request request = {0};
    read_request(trace, &fields, 0, FALSE, &request, &job->asked_s, NULL);
    request.flags |= request.mem_scope == MEMORY_UNSTATED ? REQUEST_NO_MEMORY : 0;
    job->request = trace_intern_request(trace, &request);
    job->limit_s = line.value[SUBMIT_TIME] == NULL                    ? LIMIT_UNSTATED
                   : job->asked_s == 0 || job->asked_s == G_MAXUINT32 ? GPUSIM_UNLIMITED
                                                                      : (gint64)job->asked_s;
    job->name = intern_option(trace, &line, SUBMIT_JOB_NAME);
    job->user = intern_option(trace, &line, SUBMIT_UID);
    job->account = intern_option(trace, &line, SUBMIT_ACCOUNT);
    job->qos = intern_option(trace, &line, SUBMIT_QOS);
}

/* The ids of an array's tasks, or the job's own. NULL if they cannot be read. */
static GPtrArray *list_ids(const char *id, const char *text)
{
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, text, 0);
    if (line.value[SUBMIT_ARRAY] != NULL) {
        g_autofree char *tasks = g_strdup_printf("%s_[%s]", id, line.value[SUBMIT_ARRAY]);
        return expand_tasks(tasks, MOST_TASKS);
    }
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(ids, g_strdup(id));
    return ids;
}

void add_tried_job(GpusimTrace *extension, const Job *tried, const char *line)
{
    Job job = *tried;
    read_options(extension, line, &job);
    g_autoptr(GPtrArray) ids = list_ids(tried->id, line);
    for (guint i = 0; i < ids->len; i++) {
        job.id = g_string_chunk_insert(extension->ids, ids->pdata[i]);
        g_array_append_val(extension->jobs, job);
    }
}

/* What all tried jobs have in common. */
typedef struct {
    gint64 last_number;
    gint64 submit;
    double priority; /* the lowest of the listed jobs that wait */
} Arrival;

static Arrival survey(const GpusimTrace *trace)
{
    guint count = trace->jobs->len;
    Arrival arrival = {.submit = trace->window_start, .priority = G_MAXDOUBLE};
    if (arrival.submit == GPUSIM_NO_TIME)
        arrival.submit = count > 0 ? trace_job(trace, trace->by_submit[count - 1])->submit : 0;
    for (guint i = 0; i < count + trace->history->len; i++) {
        const Job *job = i < count ? trace_job(trace, i) : &g_array_index(trace->history, Job, i - count);
        gint64 number = 0;
        scan_digits(&(const char *){job->id}, &number);
        arrival.last_number = MAX(arrival.last_number, number);
        if (job->fate == FATE_PENDING && job->priority > 0)
            arrival.priority = MIN(arrival.priority, job->priority);
    }
    arrival.priority = arrival.priority < G_MAXDOUBLE ? arrival.priority : 1;
    return arrival;
}

static void settle_eligibility(Reading *reading, const SubmitLine *line, const char *text, Job *job)
{
    const char *begin = line->value[SUBMIT_BEGIN];
    job->eligible =
        line->value[SUBMIT_HOLD] != NULL ? GPUSIM_NO_TIME : read_begin(&reading->calendar, text, job->submit);
    gboolean is_relative = begin != NULL && g_ascii_strncasecmp(begin, "now", strlen("now")) == 0;
    if (begin == NULL || is_relative || job->eligible == GPUSIM_NO_TIME ||
        (reading->trace->has_dates && job->eligible > job->submit))
        return;
    job->eligible = job->submit;
    warn_as(reading->trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
            "--begin=%.40s is ignored. A form such as now+2hours is always followed; a date, tomorrow or "
            "16:00 is if it lies after a time that the queue or --from gives.",
            begin);
}

static gboolean keep_component(Reading *reading, const Arrival *arrival, const char *id, const char *text,
                               GError **error)
{
    GpusimTrace *trace = reading->trace;
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, text, 0);
    Job job = {.id = g_string_chunk_insert(trace->ids, id),
               .submit = arrival->submit,
               .start = GPUSIM_NO_TIME,
               .end = GPUSIM_NO_TIME,
               .priority = arrival->priority,
               .fate = FATE_PENDING};
    read_options(trace, text, &job);
    settle_eligibility(reading, &line, text, &job);
    g_autoptr(GPtrArray) ids = list_ids(id, text);
    if (ids == NULL)
        return fail(
            error,
            "--array: cannot read \"%.60s\" (expected rising ranges with at most %d tasks, in a job that "
            "is not heterogeneous)",
            line.value[SUBMIT_ARRAY], MOST_TASKS);
    if (trace->tried->len == MOST_TRIED)
        return fail(error, "more than %d jobs to try; --array stands for many alike", MOST_TRIED);
    if (!trace->has_limits && job.limit_s == LIMIT_UNSTATED)
        return fail(error, "the trace has no time limits, so none is filled in; give the job a --time");
    if (line.value[SUBMIT_PRIORITY] != NULL)
        parse_number(line.value[SUBMIT_PRIORITY], &job.priority);
    g_array_append_val(trace->tried, job);
    g_ptr_array_add(trace->tried_lines, g_string_chunk_insert(trace->ids, text));
    return TRUE;
}

gboolean read_tried_jobs(Reading *reading, gint64 from, GError **error)
{
    GpusimTrace *trace = reading->trace;
    if (trace->jobs->len == 0) { /* an empty queue */
        trace->is_queue = trace->has_limits = TRUE;
        trace->last_time = trace->window_start = MAX(0, MAX(from, trace->window_start));
    }
    Arrival arrival = survey(trace);
    for (const char *const *given = reading->options.submit; *given != NULL; given++) {
        g_autoptr(GPtrArray) lines = read_submission(trace, *given, error);
        if (lines == NULL)
            return FALSE;
        arrival.last_number++;
        for (guint i = 0; i < lines->len; i++) {
            g_autofree char *id = lines->len > 1
                                      ? g_strdup_printf("%" G_GINT64_FORMAT "+%u", arrival.last_number, i)
                                      : g_strdup_printf("%" G_GINT64_FORMAT, arrival.last_number);
            if (!keep_component(reading, &arrival, id, lines->pdata[i], error))
                return FALSE;
        }
    }
    return TRUE;
}
