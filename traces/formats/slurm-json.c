/* The JSON of sacct, squeue, scontrol show job and slurmrestd, from Slurm 21.08 on. */
#include "base/json-values.h"
#include "base/words.h"
#include "traces/formats/formats.h"
#include "traces/formats/json-stream.h"
#include "traces/records/conditions.h"
#include "traces/records/measured-use.h"
#include "traces/records/record.h"

typedef struct {
    const char *path;
    Field field;
} Member;

static const Member sacct_members[] = {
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
    {"exclusive", FIELD_EXCLUSIVE},
};

static const Member queue_members[] = {
    {"job_id", FIELD_JOB_ID},
    {"name", FIELD_NAME},
    {"user_name", FIELD_USER},
    {"account", FIELD_ACCOUNT},
    {"qos", FIELD_QOS},
    {"cluster", FIELD_CLUSTER},
    {"job_state", FIELD_STATE},
    {"state_reason", FIELD_REASON},
    {"priority", FIELD_PRIORITY},
    {"segment_size", FIELD_SEGMENT},
    {"nice", FIELD_NICE},
    {"submit_time", FIELD_SUBMIT},
    {"eligible_time", FIELD_ELIGIBLE},
    {"start_time", FIELD_START},
    {"end_time", FIELD_END},
    {"last_sched_evaluation", FIELD_LAST_PASS},
    {"time_limit", FIELD_LIMIT_RAW},
    {"nodes", FIELD_NODE_LIST},
    {"partition", FIELD_PARTITION},
    {"resv_name", FIELD_RESERVATION},
    {"node_count", FIELD_NODES},
    {"max_nodes", FIELD_MAX_NODES},
    {"cpus", FIELD_CPUS},
    {"tasks", FIELD_TASKS},
    {"cpus_per_task", FIELD_CPUS_PER_TASK},
    {"tasks_per_node", FIELD_TASKS_PER_NODE},
    {"sockets_per_node", FIELD_SOCKETS_PER_NODE},
    {"cpus_per_tres", FIELD_CPUS_PER_GPU},
    {"memory_per_node", FIELD_MEM_PER_NODE},
    {"memory_per_cpu", FIELD_MEM_PER_CPU},
    {"memory_per_tres", FIELD_MEM_PER_GPU},
    {"tres_req_str", FIELD_REQ_TRES},
    {"tres_alloc_str", FIELD_ALLOC_TRES},
    {"tres_per_node", FIELD_GRES_PER_NODE},
    {"tres_per_job", FIELD_GRES_PER_JOB},
    {"tres_per_socket", FIELD_GRES_PER_SOCKET},
    {"tres_per_task", FIELD_GRES_PER_TASK},
    {"features", FIELD_CONSTRAINTS},
    {"dependency", FIELD_DEPENDENCY},
    {"licenses", FIELD_LICENSES},
    {"required_nodes", FIELD_REQUIRED_NODES},
    {"excluded_nodes", FIELD_EXCLUDED_NODES},
    {"shared", FIELD_SHARING},
    {"exclusive", FIELD_EXCLUSIVE},
};

/* Where a kind of job object keeps its values. */
typedef struct {
    const char *format;
    const char *mark; /* a member that tells the kind */
    gboolean is_queue;
    const Member *members;
    gsize member_count;
    const char *other_user; /* for a user who is not known on the host that wrote the file */
    const char *array, *task, *tasks, *throttle, *leader, *offset; /* the parts of an id */
} Schema;

static const Schema schemas[] = {
    {"sacct-json", "time.submission", FALSE, sacct_members, G_N_ELEMENTS(sacct_members), "association.user",
     "array.job_id", "array.task_id", "array.task", "array.limits.max.running.tasks", "het.job_id",
     "het.job_offset"},
    {"squeue-json", "job_state", TRUE, queue_members, G_N_ELEMENTS(queue_members), "user_id", "array_job_id",
     "array_task_id", "array_task_string", "array_max_tasks", "het_job_id", "het_job_offset"},
};

static const Member step_members[] = {
    {"tres.requested.average", FIELD_USAGE_MEAN},
    {"tres.requested.max", FIELD_USAGE_PEAK},
    {"tres.allocated", FIELD_ALLOC_TRES},
    {"tasks.count", FIELD_STEP_TASKS},
};

typedef struct {
    Reading *reading;
    const Schema *schema; /* of the last job; NULL before the first */
    Fields fields;
    RecordReader *records;
    GStringChunk *storage; /* for the job being read */
    GPtrArray *steps;      /* the texts of step_members, for each of its steps that measured its GPUs */
} JsonReader;

gboolean looks_like_slurm_json(const char *text)
{
    return g_regex_match_simple("\\A(s\\w+: .*\\n|```.*\\n|[^{\"\\n]*(sacct|squeue|scontrol) "
                                ".*--json.*\\n)*\\s*(\\{\\s*[\"}]|\\[\\s*[{\\]])",
                                text, G_REGEX_RAW, 0);
}

/* From Slurm 23.11 a state is a base and its flags. A run that has ended by one of these flags has the base
 * PENDING. */
static const json_t *find_ending_flag(const json_t *states)
{
    for (gsize i = 1; i < json_array_size(states); i++) {
        const char *flag = json_string_value(json_array_get(states, i));
        if (flag != NULL && is_one_of(flag, "REQUEUED|RESIZING|REVOKED"))
            return json_array_get(states, i);
    }
    return NULL;
}

/* The member as sacct's column would have it. */
static const char *text_of_member(JsonReader *reader, const json_t *object, const Member *member)
{
    const json_t *value = member_at(object, member->path);
    if (member->field == FIELD_STATE && !reader->schema->is_queue && find_ending_flag(value) != NULL)
        value = find_ending_flag(value);
    if (json_is_string(json_array_get(value, 0)))
        value = json_array_get(value, 0);
    Field field = member->field;
    gboolean is_time = (field >= FIELD_SUBMIT && field <= FIELD_END) || field == FIELD_LAST_PASS;
    if (json_is_string(value) && !is_time)
        return g_string_chunk_insert(reader->storage, json_string_value(value));

    gint64 number = number_of(value);
    if (is_time && number <= 0)
        return value != NULL ? "Unknown" : "";
    if (field == FIELD_LIMIT_RAW && number < 0)
        return value != NULL ? "UNLIMITED" : "";
    g_autoptr(GString) text = g_string_new(NULL);
    if (json_is_array(value))
        append_tres_list(text, value);
    else if (field == FIELD_NICE && json_is_number(value) && ABS(json_number_value(value)) < G_MAXINT32)
        append_number(text, (gint64)json_number_value(value)); /* may be negative */
    else if (number > 0 || (number == 0 && field < FIRST_REQUEST_FIELD))
        append_number(text, number);
    return g_string_chunk_insert(reader->storage, text->str);
}

/* Gives array tasks and parts of heterogeneous jobs the ids that sacct prints. */
static void spell_id(JsonReader *reader, const json_t *job)
{
    const Schema *schema = reader->schema;
    gint64 array = number_of(member_at(job, schema->array));
    gint64 task = number_of(member_at(job, schema->task));
    const char *tasks = json_string_value(member_at(job, schema->tasks));
    gint64 throttle = MAX(number_of(member_at(job, schema->throttle)), read_throttle(tasks));
    gint64 leader = number_of(member_at(job, schema->leader));
    gint64 offset = number_of(member_at(job, schema->offset));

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

/* Sets the reader up for this kind of job, unless the last one was of it too. */
static gboolean choose_schema(JsonReader *reader, const json_t *job, guint64 line, GError **error)
{
    const Schema *schema = schemas;
    while (schema < schemas + G_N_ELEMENTS(schemas) && member_at(job, schema->mark) == NULL)
        schema++;
    if (schema == schemas + G_N_ELEMENTS(schemas))
        return fail(error,
                    "%s:%" G_GUINT64_FORMAT
                    ": the job has no time.submission or job_state, so this is not the "
                    "JSON of sacct or squeue; save it as CSV, or export with: " SACCT_COMMAND,
                    reader->reading->file, line);
    if (schema == reader->schema)
        return TRUE;

    g_clear_pointer(&reader->records, record_reader_free);
    reader->schema = schema;
    reader->fields = (Fields){.has_unique_ids = TRUE, .is_queue = schema->is_queue};
    fields_empty(&reader->fields);
    for (const Member *member = schema->members; member < schema->members + schema->member_count; member++)
        reader->fields.column[member->field] = member->path;
    reading_set_format(reader->reading, schema->format);
    reader->records = record_reader_new(reader->reading, &reader->fields, error);
    return reader->records != NULL;
}

static gboolean fill_fields(JsonReader *reader, const json_t *job, guint64 line, GError **error)
{
    if (!choose_schema(reader, job, line, error))
        return FALSE;
    const Schema *schema = reader->schema;
    const char **texts = reader->fields.text;
    for (const Member *member = schema->members; member < schema->members + schema->member_count; member++)
        texts[member->field] = text_of_member(reader, job, member);
    spell_id(reader, job);
    if (*texts[FIELD_USER] == '\0')
        texts[FIELD_USER] = text_of_member(reader, job, &(Member){schema->other_user, FIELD_USER});

    return TRUE;
}

static gboolean take_job(gpointer data, const GString *text, guint64 line, GError **error)
{
    JsonReader *reader = data;
    Reading *reading = reader->reading;
    GArray *jobs = reading->trace->jobs;
    guint count = jobs->len;
    GError *cause = NULL;
    json_auto_t *job = parse(text, &cause);
    if (job != NULL && !fill_fields(reader, job, line, error))
        return FALSE;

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

static void take_document(gpointer data, const GString *text)
{
    const JsonReader *reader = data;
    Reading *reading = reader->reading;
    json_auto_t *document = parse(text, NULL);
    if (json_array_size(json_object_get(document, "errors")) > 0)
        warn_as(reading->trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "%s: Slurm reports \"errors\" in it, so jobs may be missing.", reading->file);
    reading->trace->release = MAX(reading->trace->release, release_of_version(slurm_version_of(document)));
    gint64 listed = number_of(json_object_get(document, "last_update"));
    if (reader->fields.is_queue && listed > 0 && listed <= MAX_TIME)
        reading->last_pass = MAX(reading->last_pass, listed);
}

gboolean read_slurm_json(Reading *reading, GError **error)
{
    static const JsonHandlers handlers = {take_step, take_job, take_document};
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    JsonReader reader = {.reading = reading, .storage = g_string_chunk_new(1 << 12), .steps = steps};
    gboolean ok = json_stream_jobs(reading->lines, &handlers, &reader, error);
    if (reader.schema == NULL)
        reading_set_format(reading, schemas[0].format);
    g_clear_pointer(&reader.records, record_reader_free);
    g_string_chunk_free(reader.storage);
    return ok;
}
