/* The accounting logs of Torque and PBS Pro: lines of DATE;TYPE;JOB;KEY=VALUE ..., where an E record ends a
 * job. */
#include "base/duration.h"
#include "base/words.h"
#include "traces/formats/formats.h"
#include "traces/formats/pairs.h"
#include "traces/formats/pbs-request.h"
#include "traces/records/record.h"

#define RECORD_START "\\d\\d/\\d\\d/\\d{4} [\\d:.]{8,};[A-Za-z];"

typedef struct {
    PbsResources resources;
    const char *user, *group, *account, *name, *queue, *created, *queued, *eligible, *start, *end, *status,
        *walltime;
} Values;

static const struct {
    const char *key;
    gsize offset;
} keys[] = {
    {"user", offsetof(Values, user)},
    {"group", offsetof(Values, group)},
    {"account", offsetof(Values, account)},
    {"jobname", offsetof(Values, name)},
    {"queue", offsetof(Values, queue)},
    {"ctime", offsetof(Values, created)},
    {"qtime", offsetof(Values, queued)},
    {"etime", offsetof(Values, eligible)},
    {"start", offsetof(Values, start)},
    {"end", offsetof(Values, end)},
    {"Exit_status", offsetof(Values, status)},
    {"exec_host", offsetof(Values, resources.exec_host)},
    {"exec_gpus", offsetof(Values, resources.exec_gpus)},
    {"exec_vnode", offsetof(Values, resources.exec_vnode)},
    {"Resource_List.walltime", offsetof(Values, walltime)},
    {"Resource_List.nodes", offsetof(Values, resources.nodes)},
    {"Resource_List.neednodes", offsetof(Values, resources.needed_nodes)},
    {"Resource_List.gres", offsetof(Values, resources.gres)},
    {"Resource_List.select", offsetof(Values, resources.select)},
    {"Resource_List.procs", offsetof(Values, resources.procs)},
    {"Resource_List.ncpus", offsetof(Values, resources.ncpus)},
    {"Resource_List.ngpus", offsetof(Values, resources.ngpus)},
    {"Resource_List.gpus", offsetof(Values, resources.ngpus)},
    {"Resource_List.mem", offsetof(Values, resources.mem)},
    {"Resource_List.pmem", offsetof(Values, resources.pmem)},
    {"Resource_List.place", offsetof(Values, resources.place)},
};

/* A job that has no E record so far. */
typedef struct {
    char *id;
    char *message; /* of its S record; NULL if it has not started */
    const char *file;
    guint64 line, order;
} OpenJob;

struct PbsLogs {
    Fields fields;
    RecordReader *records;
    GStringChunk *storage; /* for the record being read */
    GHashTable *open;      /* id -> OpenJob */
    guint64 seen, reruns;
};

static void open_job_free(gpointer data)
{
    OpenJob *job = data;
    g_free(job->id);
    g_free(job->message);
    g_free(job);
}

gboolean looks_like_pbs(const char *text)
{
    return g_regex_match_simple("^([^;\\s]*:)?" RECORD_START "[^;\\n]*;[\\w.]+=", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static struct PbsLogs *pbs_logs_new(Reading *reading)
{
    struct PbsLogs *logs = g_new(struct PbsLogs, 1);
    *logs = (struct PbsLogs){
        .fields.column = {[FIELD_JOB_ID] = "id",
                          [FIELD_STATE] = "Exit_status",
                          [FIELD_SUBMIT] = "ctime",
                          [FIELD_ELIGIBLE] = "etime",
                          [FIELD_START] = "start",
                          [FIELD_END] = "end",
                          [FIELD_LIMIT_SECONDS] = "Resource_List.walltime",
                          [FIELD_NODE_LIST] = "exec_host",
                          [FIELD_PARTITION] = "queue",
                          [FIELD_NODES] = "nodes",
                          [FIELD_CPUS] = "ncpus",
                          [FIELD_GPUS] = "gpus",
                          [FIELD_REQ_GRES] = "Resource_List.gres",
                          [FIELD_GPU_TYPE] = "gpu_type",
                          [FIELD_MEM] = "mem",
                          [FIELD_CONSTRAINTS] = "nodes",
                          [FIELD_REQUIRED_NODES] = "nodes",
                          [FIELD_SHARING] = "place"},
        .fields.has_unique_ids = TRUE,
        .storage = g_string_chunk_new(1 << 12),
        .open = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, open_job_free),
    };
    fields_empty(&logs->fields);
    logs->records = record_reader_new(reading, &logs->fields, NULL);
    return logs;
}

void pbs_logs_free(struct PbsLogs *logs)
{
    record_reader_free(logs->records);
    g_string_chunk_free(logs->storage);
    g_hash_table_unref(logs->open);
    g_free(logs);
}

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

/* A time of 0 is one that has not come. */
static const char *time_or_empty(const char *text)
{
    return text != NULL && strcmp(text, "0") != 0 ? text : "";
}

static const char *state_of(const Values *values, const Fields *fields)
{
    gint64 limit_s = 0;
    double start = 0;
    double end = 0;
    if (*fields->text[FIELD_END] == '\0')
        return "RUNNING";
    if (*fields->text[FIELD_START] == '\0')
        return "CANCELLED";
    if (is_one_of(or_empty(values->status), "0|"))
        return "COMPLETED";
    gboolean used_limit = parse_duration(or_empty(values->walltime), 1, &limit_s) &&
                          parse_number(values->start, &start) && parse_number(values->end, &end) &&
                          end - start >= (double)limit_s;
    return used_limit ? "TIMEOUT" : "FAILED";
}

static gboolean add_job(Reading *reading, const char *id, const char *message, guint64 line, GError **error)
{
    struct PbsLogs *logs = reading->pbs;
    Fields *fields = &logs->fields;
    Values values = {0};
    g_string_chunk_clear(logs->storage);
    char *rest = g_string_chunk_insert(logs->storage, message);
    for (Pair pair; next_pair(&rest, &pair);)
        for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
            if (*pair.key == *keys[i].key && strcmp(pair.key, keys[i].key) == 0)
                G_STRUCT_MEMBER(const char *, &values, keys[i].offset) = pair.value;

    /* Maui shares out by Unix group, and PBS Pro by the account that a job is charged to. */
    gboolean charges_account =
        values.account != NULL && (values.group == NULL || values.resources.select != NULL);
    fields->text[FIELD_JOB_ID] = g_string_chunk_insert(logs->storage, id);
    fields->text[FIELD_NAME] = or_empty(values.name);
    fields->text[FIELD_USER] = or_empty(values.user);
    fields->text[FIELD_ACCOUNT] = or_empty(charges_account ? values.account : values.group);
    fields->text[FIELD_PARTITION] = or_empty(values.queue);
    fields->text[FIELD_SUBMIT] = time_or_empty(values.created != NULL ? values.created : values.queued);
    fields->text[FIELD_ELIGIBLE] =
        g_strcmp0(values.eligible, "0") == 0 ? "Unknown" : or_empty(values.eligible);
    fields->text[FIELD_START] = time_or_empty(values.start);
    fields->text[FIELD_END] = time_or_empty(values.end);
    fields->text[FIELD_LIMIT_SECONDS] = or_empty(values.walltime);
    fields->text[FIELD_STATE] = state_of(&values, fields);

    GError *cause = NULL;
    return pbs_request_read(&values.resources, fields, logs->storage, &cause)
               ? record_read(logs->records, line, error)
               : reading_bad_row(reading, line, cause, error);
}

static gboolean read_record(Reading *reading, char type, const char *id, const char *message, GError **error)
{
    struct PbsLogs *logs = reading->pbs;
    guint64 line = lines_number(reading->lines);
    if (strstr(id, "[]") != NULL) { /* an array as a whole; its tasks have records of their own */
        reading->trace->steps += type == 'E';
        return TRUE;
    }
    OpenJob *job = g_hash_table_lookup(logs->open, id);
    if (type == 'E') {
        g_hash_table_remove(logs->open, id);
        if (!g_str_has_prefix(message, "end=") && strstr(message, " end=") == NULL)
            return reading_bad_row(reading, line,
                                   g_error_new_literal(GPUSIM_ERROR, GPUSIM_ERROR_INPUT,
                                                       "the E record is cut short: it has no end"),
                                   error);
        return add_job(reading, id, message, line, error);
    }
    if (job == NULL && (type == 'Q' || type == 'S')) {
        job = g_new0(OpenJob, 1);
        job->id = g_strdup(id);
        g_hash_table_insert(logs->open, job->id, job);
    }
    logs->reruns += type == 'R';
    if (job != NULL && strchr("SRA", type) != NULL) {
        g_free(job->message);
        *job = (OpenJob){job->id, type == 'S' ? g_strdup(message) : NULL, reading->file, line, logs->seen++};
    }
    return TRUE;
}

gboolean read_pbs(Reading *reading, GError **error)
{
    if (reading->pbs == NULL)
        reading->pbs = pbs_logs_new(reading);
    reading_set_format(reading, "pbs");
    gsize length = 0;
    for (char *line = NULL; *error == NULL && (line = reading_next_line(reading, &length, error)) != NULL;) {
        char *type = strchr(line, ';');
        char *message = type != NULL && type[1] != '\0' && type[2] == ';' ? strchr(type + 3, ';') : NULL;
        if (message != NULL) {
            *message++ = '\0';
            read_record(reading, type[1], type + 3, message, error);
        } else if (line[strspn(line, " \t")] != '\0' && *line != '#' &&
                   !g_regex_match_simple("^[^;]*;[^ES;];[^;]+$", line, G_REGEX_RAW,
                                         0)) { /* one with no message */
            reading_bad_row(reading, lines_number(reading->lines),
                            g_error_new_literal(GPUSIM_ERROR, GPUSIM_ERROR_INPUT,
                                                "expected a record such as DATE;E;JOB;user=..."),
                            error);
        }
    }
    return *error == NULL;
}

static int compare_open_jobs(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const OpenJob *)a)->order, ((const OpenJob *)b)->order);
}

gboolean finish_pbs(Reading *reading, GError **error)
{
    struct PbsLogs *logs = reading->pbs;
    GpusimTrace *trace = reading->trace;
    for (guint i = 0; i < trace->jobs->len; i++)
        g_hash_table_remove(logs->open, trace_job(trace, i)->id); /* the logs may come in any order */

    g_autoptr(GList) open = g_list_sort(g_hash_table_get_values(logs->open), compare_open_jobs);
    gint64 unstarted = 0;
    for (const GList *each = open; each != NULL; each = each->next) {
        const OpenJob *job = each->data;
        unstarted += job->message == NULL;
        reading->file = job->file;
        if (job->message != NULL && !add_job(reading, job->id, job->message, job->line, error))
            return FALSE;
    }
    if (unstarted > 0)
        warn(trace->warnings,
             "Left out %" G_GINT64_FORMAT " job%s that the logs show queued but neither running nor ended; "
             "the logs of later days may have them.",
             unstarted, plural(unstarted));
    if (logs->reruns > 0)
        warn(trace->warnings,
             "Left out %" G_GUINT64_FORMAT
             " run%s that ended in a rerun (R records); each job is replayed as its last run.",
             logs->reruns, plural((gint64)logs->reruns));
    return TRUE;
}
