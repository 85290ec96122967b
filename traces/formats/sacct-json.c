/* sacct --json, from Slurm 21.08 on. Later releases wrap numbers in objects and states in lists. */
#include "base/words.h"
#include "traces/formats/formats.h"
#include "traces/formats/json-stream.h"
#include "traces/records/gpu-use.h"
#include "traces/records/record.h"

#include <jansson.h>

/* Slurm's NO_VAL. Numbers from it up stand for "not set" or "infinite". */
#define NO_VALUE 4294967294.0

typedef struct {
    const char *path;
    Field field;
} Member;

static const Member job_members[] = {
    {"job_id", FIELD_JOB_ID},
    {"name", FIELD_NAME},
    {"user", FIELD_USER},
    {"account", FIELD_ACCOUNT},
    {"qos", FIELD_QOS},
    {"cluster", FIELD_CLUSTER},
    {"state.current", FIELD_STATE},
    {"priority", FIELD_PRIORITY},
    {"time.submission", FIELD_SUBMIT},
    {"time.eligible", FIELD_ELIGIBLE},
    {"time.start", FIELD_START},
    {"time.end", FIELD_END},
    {"time.elapsed", FIELD_ELAPSED_RAW},
    {"time.limit", FIELD_LIMIT_RAW},
    {"nodes", FIELD_NODE_LIST},
    {"partition", FIELD_PARTITION},
    {"reservation.name", FIELD_RESERVATION},
    {"required.CPUs", FIELD_CPUS},
    {"required.memory_per_cpu", FIELD_MEM_PER_CPU},
    {"required.memory_per_node", FIELD_MEM_PER_NODE},
    {"tres.requested", FIELD_REQ_TRES},
    {"tres.allocated", FIELD_ALLOC_TRES},
    {"constraints", FIELD_CONSTRAINTS},
    {"licenses", FIELD_LICENSES},
    {"submit_line", FIELD_SUBMIT_LINE},
};

static const Member step_members[] = {
    {"tres.requested.average", FIELD_USAGE_MEAN},
    {"tres.requested.max", FIELD_USAGE_PEAK},
    {"tres.allocated", FIELD_ALLOC_TRES},
    {"tasks.count", FIELD_STEP_TASKS},
};

typedef struct {
    Reading *reading;
    Fields fields;
    RecordReader *records;
    GStringChunk *storage; /* for the job being read */
    GPtrArray *steps;      /* the texts of step_members, for each of its steps that measured its GPUs */
} JsonReader;

gboolean looks_like_sacct_json(const char *text)
{
    return g_regex_match_simple(
        "\\A(sacct: .*\\n|[^{\"\\n]*sacct .*--json.*\\n)*\\s*(\\{\\s*[\"}]|\\[\\s*[{\\]])", text, G_REGEX_RAW,
        0);
}

static const json_t *member_at(const json_t *value, const char *path)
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

/* -1 if it is not set, or infinite. */
static gint64 number_of(const json_t *value)
{
    if (json_is_object(value) && !json_is_false(json_object_get(value, "set")) &&
        !json_is_true(json_object_get(value, "infinite")))
        value = json_object_get(value, "number");
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < 1e18 && number != NO_VALUE && number != NO_VALUE + 1 ? (gint64)number : -1;
}

static void append_number(GString *out, gint64 number)
{
    char digits[24];
    g_string_append_len(out, digits, g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, number));
}

/* A list of TRES, as sacct prints it. */
static void append_tres(GString *out, const json_t *list)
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

/* The member as sacct's column would have it. */
static const char *text_of_member(JsonReader *reader, const json_t *object, const Member *member)
{
    const json_t *value = member_at(object, member->path);
    if (json_is_string(json_array_get(value, 0)))
        value = json_array_get(value, 0);
    Field field = member->field;
    gboolean is_time = field >= FIELD_SUBMIT && field <= FIELD_END;
    if (json_is_string(value) && !is_time)
        return g_string_chunk_insert(reader->storage, json_string_value(value));

    gint64 number = number_of(value);
    if (is_time && number <= 0)
        return value != NULL ? "Unknown" : "";
    if (field == FIELD_LIMIT_RAW && number < 0)
        return value != NULL ? "UNLIMITED" : "";
    g_autoptr(GString) text = g_string_new(NULL);
    if (json_is_array(value))
        append_tres(text, value);
    else if (number > 0 || (number == 0 && field < FIRST_REQUEST_FIELD))
        append_number(text, number);
    return g_string_chunk_insert(reader->storage, text->str);
}

/* Waiting tasks are a list such as 4-9, or in older releases a mask such as 0x3F0. */
static void append_tasks(GString *out, const char *tasks)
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

/* Gives array tasks and parts of heterogeneous jobs the ids that sacct prints. */
static void spell_id(JsonReader *reader, const json_t *job)
{
    gint64 array = number_of(member_at(job, "array.job_id"));
    gint64 task = number_of(member_at(job, "array.task_id"));
    gint64 throttle = number_of(member_at(job, "array.limits.max.running.tasks"));
    const char *tasks = json_string_value(member_at(job, "array.task"));
    gint64 leader = number_of(member_at(job, "het.job_id"));
    gint64 offset = number_of(member_at(job, "het.job_offset"));

    g_autoptr(GString) id = g_string_new(NULL);
    append_number(id, array > 0 ? array : leader);
    if (array > 0 && tasks != NULL && *tasks != '\0') {
        append_tasks(g_string_append(id, "_["), tasks);
        if (throttle > 0)
            append_number(g_string_append_c(id, '%'), throttle);
        g_string_append_c(id, ']');
    } else if ((array > 0 && task >= 0) || (leader > 0 && offset >= 0)) {
        append_number(g_string_append_c(id, array > 0 ? '_' : '+'), array > 0 ? task : offset);
    } else {
        return;
    }
    reader->fields.text[FIELD_JOB_ID] = g_string_chunk_insert(reader->storage, id->str);
}

/* Job names need not be UTF-8, and Slurm writes numbers too large for an integer. */
static json_t *parse(const GString *text, GError **cause)
{
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
    json_error_t fault;
    json_t *value = json_loads(valid, JSON_DECODE_INT_AS_REAL, &fault);
    if (value == NULL)
        set_input_error(cause, "the job is not valid JSON: %s", fault.text);
    return value;
}

static gboolean take_step(gpointer data, const GString *text, G_GNUC_UNUSED guint64 line,
                          G_GNUC_UNUSED GError **error)
{
    JsonReader *reader = data;
    reader->reading->trace->steps++;
    json_auto_t *step = strstr(text->str, "\"gpuutil\"") != NULL || strstr(text->str, "\"gpumem\"") != NULL
                            ? parse(text, NULL)
                            : NULL;
    for (gsize i = 0; step != NULL && i < G_N_ELEMENTS(step_members); i++)
        g_ptr_array_add(reader->steps, (gpointer)text_of_member(reader, step, &step_members[i]));
    return TRUE;
}

static void add_steps(const JsonReader *reader, Job *job)
{
    Fields step = {0};
    for (guint i = 0; i < reader->steps->len; i++) {
        gsize member = i % G_N_ELEMENTS(step_members);
        step.text[step_members[member].field] = reader->steps->pdata[i];
        if (member + 1 == G_N_ELEMENTS(step_members))
            add_step_gpu_use(reader->reading->trace, &step, job);
    }
}

static gboolean take_job(gpointer data, const GString *text, guint64 line, GError **error)
{
    JsonReader *reader = data;
    Reading *reading = reader->reading;
    GArray *jobs = reading->trace->jobs;
    guint count = jobs->len;
    GError *cause = NULL;
    json_auto_t *job = parse(text, &cause);
    if (job != NULL && member_at(job, "time.submission") == NULL)
        return fail(error,
                    "%s:%" G_GUINT64_FORMAT
                    ": the job has no time.submission, so this is not the JSON of sacct; "
                    "list a queue with %s, or export with: " SACCT_COMMAND,
                    reading->file, line, SQUEUE_COMMAND);
    for (gsize i = 0; job != NULL && i < G_N_ELEMENTS(job_members); i++)
        reader->fields.text[job_members[i].field] = text_of_member(reader, job, &job_members[i]);
    if (job != NULL)
        spell_id(reader, job);
    if (job != NULL && *reader->fields.text[FIELD_USER] == '\0') /* the user is not known on that host */
        reader->fields.text[FIELD_USER] =
            text_of_member(reader, job, &(Member){"association.user", FIELD_USER});

    gboolean ok = job != NULL ? record_read(reader->records, line, error)
                              : reading_bad_row(reading, line, cause, error);
    if (jobs->len > count)
        add_steps(reader, &g_array_index(jobs, Job, count));
    g_ptr_array_set_size(reader->steps, 0);
    g_string_chunk_clear(reader->storage);
    if (count % 1024 == 0)
        reading_report_progress(reading);
    return ok;
}

static void note_errors(gpointer data)
{
    const Reading *reading = ((JsonReader *)data)->reading;
    warn(reading->trace->warnings, "%s: sacct reports \"errors\" in it, so jobs may be missing.",
         reading->file);
}

gboolean read_sacct_json(Reading *reading, GError **error)
{
    static const JsonHandlers handlers = {take_step, take_job, note_errors};
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    JsonReader reader = {.reading = reading,
                         .fields.has_unique_ids = TRUE,
                         .storage = g_string_chunk_new(1 << 12),
                         .steps = steps};
    fields_empty(&reader.fields);
    for (gsize i = 0; i < G_N_ELEMENTS(job_members); i++)
        reader.fields.column[job_members[i].field] = job_members[i].path;
    reading_set_format(reading, "sacct-json");
    g_autoptr(RecordReader) records = reader.records = record_reader_new(reading, &reader.fields, error);

    gboolean ok = records != NULL && json_stream_jobs(reading->lines, &handlers, &reader, error);
    g_string_chunk_free(reader.storage);
    return ok;
}
