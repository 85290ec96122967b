/* A trace as CSV with plain columns. A column that says nothing of any job is left out. */
#include "base/duration.h"
#include "traces/formats/cells.h"
#include "traces/records/form.h"
#include "traces/window.h"

#include <gpusim/convert.h>

typedef struct {
    const GpusimTrace *trace;
    const Job *job;
    const Request *request;
    Totals asked;
    gboolean is_first;
    gint64 last_time; /* the latest that the jobs mention */
} Row;

static void put_number(GString *cell, gint64 number)
{
    char digits[24];
    g_string_append_len(cell, digits, g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, number));
}

static void put_count(GString *cell, gint64 count)
{
    if (count > 0)
        put_number(cell, count);
}

static void put_time(GString *cell, const Row *row, gint64 time)
{
    g_autoptr(GDateTime) date =
        row->trace->has_dates && time != GPUSIM_NO_TIME ? g_date_time_new_from_unix_utc(time) : NULL;
    int year = 0;
    int month = 0;
    int day = 0;
    if (date != NULL) {
        g_date_time_get_ymd(date, &year, &month, &day);
        g_string_append_printf(cell, "%04d-%02d-%02dT%02d:%02d:%02dZ", year, month, day,
                               g_date_time_get_hour(date), g_date_time_get_minute(date),
                               g_date_time_get_second(date));
    } else if (time != GPUSIM_NO_TIME) {
        put_number(cell, time);
    }
}

static void put_name(GString *cell, const Row *row, AliasKind kind, Name name)
{
    g_string_append(cell, trace_show(row->trace, kind, name));
}

static const char *state_of(const GpusimTrace *trace, const Job *job)
{
    static const char *const states[] = {
        [FATE_COMPLETED] = "COMPLETED", [FATE_TIMEOUT] = "TIMEOUT", [FATE_PREEMPTED] = "PREEMPTED",
        [FATE_RUNNING] = "RUNNING",     [FATE_PENDING] = "PENDING", [FATE_CANCELLED] = "CANCELLED",
        [FATE_REFUSED] = "FAILED",
    };
    if (job->fate == FATE_COMPLETED && job->failed)
        return job->run_s > 0 ? "FAILED" : "ABORTED"; /* FAILED with no run time would be a refusal */
    return trace->is_recorded || job->fate != FATE_COMPLETED ? states[job->fate] : "";
}

static void put_held(GString *cell, const Row *row)
{
    const Totals *held = &row->request->held;
    const struct {
        const char *name, *unit;
        gint64 count;
    } amounts[] = {{"cpu", "", held->cpus},
                   {"mem", "M", held->mem_mb},
                   {"node", "", held->nodes},
                   {"gres/gpu", "", count_gpus(held->gpus)}};
    for (gsize i = 0; i < G_N_ELEMENTS(amounts); i++)
        if (amounts[i].count > 0)
            g_string_append_printf(cell, "%s%s=%" G_GINT64_FORMAT "%s", cell->len > 0 ? "," : "",
                                   amounts[i].name, amounts[i].count, amounts[i].unit);
    for (const GpuCount *gpus = held->gpus; gpus < held->gpus + MAX_GPU_TYPES; gpus++)
        if (gpus->type != 0 && gpus->count > 0)
            g_string_append_printf(cell, ",gres/gpu:%s=%d", trace_text(row->trace, gpus->type), gpus->count);
}

static void put_job_cell(GString *cell, const Row *row, Field field)
{
    const Job *job = row->job;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    switch (field) {
    case FIELD_JOB_ID:
        g_string_append(cell, job->id);
        break;
    case FIELD_NAME:
        put_name(cell, row, ALIAS_JOB, job->name);
        break;
    case FIELD_USER:
        put_name(cell, row, ALIAS_USER, job->user);
        break;
    case FIELD_ACCOUNT:
        put_name(cell, row, ALIAS_ACCOUNT, job->account);
        break;
    case FIELD_QOS:
        put_name(cell, row, ALIAS_QOS, job->qos);
        break;
    case FIELD_STATE:
        g_string_append(cell, state_of(row->trace, job));
        break;
    case FIELD_PRIORITY:
        g_string_append(cell, row->trace->has_priorities
                                  ? g_ascii_formatd(number, sizeof number, "%.15g", job->priority)
                                  : "");
        break;
    case FIELD_SUBMIT:
        put_time(cell, row, job->submit);
        break;
    case FIELD_ELIGIBLE:
        put_time(job->eligible == GPUSIM_NO_TIME ? g_string_append(cell, "Unknown") : cell, row,
                 job->eligible != job->submit ? job->eligible : GPUSIM_NO_TIME);
        break;
    case FIELD_START:
        put_time(job_ran(job) ? cell : g_string_append(cell, "None"), row, job->start);
        break;
    case FIELD_END:
        put_time(cell, row, job->end);
        break;
    case FIELD_ELAPSED:
        put_number(cell, job->run_s);
        break;
    case FIELD_LIMIT_SECONDS:
        put_count(job->limit_s == LIMIT_OF_PARTITION ? g_string_append(cell, "UNLIMITED") : cell,
                  job->limit_s);
        break;
    case FIELD_NODE_LIST:
        put_name(cell, row, ALIAS_NODE, job->node_list);
        break;
    case FIELD_CPU_USE:
        put_count(cell, job->cpu_use);
        break;
    case FIELD_GPU_SPEEDS:
        g_string_append(cell, trace_text(row->trace, job->gpu_speeds));
        break;
    case FIELD_GPU_USE:
        put_count(cell, job->gpu_use);
        break;
    default:
        put_count(cell, job->gpu_mem_mb);
    }
}

static void put_request_cell(GString *cell, const Row *row, Field field)
{
    const Request *request = row->request;
    switch (field) {
    case FIELD_PARTITION:
        put_name(cell, row, ALIAS_PARTITION, request->partitions);
        break;
    case FIELD_RESERVATION:
        put_name(cell, row, ALIAS_RESERVATION, request->reservation);
        break;
    case FIELD_NODES:
        put_count(cell, row->asked.nodes);
        break;
    case FIELD_CPUS:
        put_count(cell, form_leaves_cpus_out(request) ? 0 : row->asked.cpus);
        break;
    case FIELD_MEM:
        put_count(cell, row->asked.mem_mb);
        break;
    case FIELD_GPUS:
        put_number(cell, count_gpus(row->asked.gpus));
        break;
    case FIELD_GPU_FRACTION:
        if (request->gpu_milli > 0)
            g_string_append_printf(cell, "0.%03d", request->gpu_milli);
        break;
    case FIELD_GPU_TYPE:
        g_string_append(cell, trace_text(row->trace, request->gpus[0].type));
        break;
    case FIELD_ALLOC_TRES:
        put_held(cell, row);
        break;
    case FIELD_CONSTRAINTS:
        put_name(cell, row, ALIAS_FEATURE, request->constraint);
        break;
    case FIELD_DEPENDENCY:
        g_string_append(cell, trace_text(row->trace, request->dependency));
        break;
    case FIELD_CLASS:
        put_name(cell, row, ALIAS_JOB, request->job_class);
        break;
    case FIELD_LICENSES:
        put_name(cell, row, ALIAS_LICENSE, request->licenses);
        break;
    case FIELD_ASKED_LIMIT:
        if (row->job->asked_s == G_MAXUINT32)
            g_string_append(cell, "UNLIMITED");
        else
            put_count(cell, row->job->asked_s / MINUTE_S);
        break;
    default:
        form_append(cell, row->trace, request);
    }
}

/* What reading the jobs alone would not bring back stands in the first row. */
static void put_trace_cell(GString *cell, const Row *row, Field field)
{
    const GpusimTrace *trace = row->trace;
    if (!row->is_first)
        return;
    if (field == FIELD_MACHINE_CPUS)
        put_count(cell, trace->machine_cpus);
    else if (field == FIELD_TRACE_END && trace->last_time > row->last_time)
        put_time(cell, row, trace->last_time);
    else if (field == (trace->is_queue ? FIELD_LISTED_AT : FIELD_WINDOW_START) &&
             trace->window_start != GPUSIM_NO_TIME)
        put_time(cell, row, trace->window_start);
    else if (field == FIELD_WINDOW_START && !trace->is_queue && find_dump_start(trace) != GPUSIM_NO_TIME)
        g_string_append(cell, "None");
}

static const struct {
    const char *name;
    Field field;
} columns[] = {
    {"job_id", FIELD_JOB_ID},
    {"submit", FIELD_SUBMIT},
    {"runtime", FIELD_ELAPSED},
    {"gpus", FIELD_GPUS},
    {"gpu_type", FIELD_GPU_TYPE},
    {"gpu_fraction", FIELD_GPU_FRACTION},
    {"nodes", FIELD_NODES},
    {"cpus", FIELD_CPUS},
    {"mem", FIELD_MEM},
    {"time_limit", FIELD_LIMIT_SECONDS},
    {"user", FIELD_USER},
    {"account", FIELD_ACCOUNT},
    {"partition", FIELD_PARTITION},
    {"qos", FIELD_QOS},
    {"priority", FIELD_PRIORITY},
    {"name", FIELD_NAME},
    {"state", FIELD_STATE},
    {"eligible", FIELD_ELIGIBLE},
    {"start", FIELD_START},
    {"end", FIELD_END},
    {"node_list", FIELD_NODE_LIST},
    {"gpu_util", FIELD_GPU_USE},
    {"gpu_mem", FIELD_GPU_MEM},
    {"gpu_speed", FIELD_GPU_SPEEDS},
    {"job_class", FIELD_CLASS},
    {"cpu_util", FIELD_CPU_USE},
    {"features", FIELD_CONSTRAINTS},
    {"dependency", FIELD_DEPENDENCY},
    {"licenses", FIELD_LICENSES},
    {"reservation", FIELD_RESERVATION},
    {"alloc_tres", FIELD_ALLOC_TRES},
    {"asked_as", FIELD_FORM},
    {"asked_minutes", FIELD_ASKED_LIMIT},
    {"window_start", FIELD_WINDOW_START},
    {"listed_at", FIELD_LISTED_AT},
    {"trace_end", FIELD_TRACE_END},
    {"machine_cpus", FIELD_MACHINE_CPUS},
};

enum {
    ALWAYS_WRITTEN = 4 /* the first columns */
};

static const char *cell_text(GString *cell, const Row *row, Field field)
{
    (field >= FIRST_REQUEST_FIELD  ? put_request_cell
     : field >= FIELD_WINDOW_START ? put_trace_cell
                                   : put_job_cell)(g_string_truncate(cell, 0), row, field);
    return cell->str;
}

/* Moves the row to a job: those of the history come first. FALSE past the last. */
static gboolean go_to_job(Row *row, guint index)
{
    const GArray *history = row->trace->history;
    if (index >= history->len + row->trace->jobs->len)
        return FALSE;
    row->job = index < history->len ? &g_array_index(history, Job, index)
                                    : trace_job(row->trace, index - history->len);
    row->request = trace_request(row->trace, row->job);
    row->asked = request_totals(row->request);
    row->is_first = index == 0;
    return TRUE;
}

static void append_quoted(GString *line, const char *text, gboolean is_text)
{
    gboolean needs_quotes = strpbrk(text, ",;\"\n\r\t") != NULL;
    g_string_append(line, needs_quotes ? "\"" : "");
    if (is_text && *text != '\0' && strchr(FORMULA_STARTS, *text) != NULL)
        g_string_append_c(line, '\'');
    while (*text != '\0') {
        gsize control = g_ascii_isprint(*text) || *text == '\n' ? 0 : gpusim_control_length(text);
        g_string_append_c(*text == '"' ? g_string_append_c(line, '"') : line, control > 0 ? ' ' : *text);
        text += MAX(1, control);
    }
    g_string_append(line, needs_quotes ? "\"" : "");
}

void gpusim_trace_write_csv(const GpusimTrace *trace, FILE *stream)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    Row row = {.trace = trace};
    for (guint i = 0; go_to_job(&row, i); i++)
        row.last_time = MAX(row.last_time, job_last_time(row.job));

    gboolean is_used[G_N_ELEMENTS(columns)] = {0};
    for (gsize column = 0; column < G_N_ELEMENTS(columns); column++) {
        is_used[column] = column < ALWAYS_WRITTEN;
        for (guint i = 0; !is_used[column] && go_to_job(&row, i); i++)
            is_used[column] = *cell_text(cell, &row, columns[column].field) != '\0';
        if (is_used[column])
            g_string_append(column > 0 ? g_string_append_c(line, ',') : line, columns[column].name);
    }
    (void)fprintf(stream, "%s\n", line->str);

    for (guint i = 0; go_to_job(&row, i) && !ferror(stream); i++) {
        g_string_truncate(line, 0);
        for (gsize column = 0; column < G_N_ELEMENTS(columns); column++)
            if (is_used[column])
                append_quoted(column > 0 ? g_string_append_c(line, ',') : line,
                              cell_text(cell, &row, columns[column].field),
                              columns[column].field != FIELD_PRIORITY);
        (void)fprintf(stream, "%s\n", line->str);
    }
}
