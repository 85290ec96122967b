/* scontrol show job in any of its layouts, and the log of jobcomp/filetxt, which is written alike. */
#include "base/words.h"
#include "traces/formats/formats.h"
#include "traces/formats/pairs.h"
#include "traces/records/record.h"

/* Slots for the keys that are not fields as they stand. */
enum {
    ARRAY_JOB = FIELD_COUNT,
    ARRAY_TASK,
    HET_JOB,
    HET_OFFSET,
    SLOT_COUNT
};

/* scontrol's key, then any others for the same. */
static const struct {
    const char *key, *others;
    int slot;
} keys[] = {
    {"JobId", "", FIELD_JOB_ID},
    {"ArrayJobId", "", ARRAY_JOB},
    {"ArrayTaskId", "", ARRAY_TASK},
    {"HetJobId", "PackJobId", HET_JOB},
    {"HetJobOffset", "PackJobOffset", HET_OFFSET},
    {"JobName", "Name", FIELD_NAME},
    {"UserId", "", FIELD_USER},
    {"Account", "", FIELD_ACCOUNT},
    {"QOS", "", FIELD_QOS},
    {"JobState", "", FIELD_STATE},
    {"Reason", "", FIELD_REASON},
    {"Priority", "", FIELD_PRIORITY},
    {"Switches", "", FIELD_SWITCHES},
    {"SegmentSize", "", FIELD_SEGMENT},
    {"Nice", "", FIELD_NICE},
    {"SubmitTime", "", FIELD_SUBMIT},
    {"EligibleTime", "", FIELD_ELIGIBLE},
    {"StartTime", "", FIELD_START},
    {"EndTime", "", FIELD_END},
    {"LastSchedEval", "", FIELD_LAST_PASS},
    {"RunTime", "", FIELD_ELAPSED},
    {"TimeLimit", "", FIELD_LIMIT_RAW},
    {"NodeList", "", FIELD_NODE_LIST},
    {"Partition", "", FIELD_PARTITION},
    {"Reservation", "ReservationName", FIELD_RESERVATION},
    {"Cluster", "", FIELD_CLUSTER},
    {"NumNodes", "", FIELD_NODES},
    {"NumCPUs", "", FIELD_CPUS},
    {"NodeCnt", "", FIELD_ALLOC_NODES},
    {"ProcCnt", "", FIELD_ALLOC_CPUS},
    {"NumTasks", "", FIELD_TASKS},
    {"CPUs/Task", "", FIELD_CPUS_PER_TASK},
    {"NtasksPerN:B:S:C", "", FIELD_TASKS_PER_NODE},
    {"Socks/Node", "", FIELD_SOCKETS_PER_NODE},
    {"CpusPerTres", "", FIELD_CPUS_PER_GPU},
    {"MemPerTres", "", FIELD_MEM_PER_GPU},
    {"ReqTRES", "TRES", FIELD_REQ_TRES},
    {"AllocTRES", "", FIELD_ALLOC_TRES},
    {"TresPerNode", "Gres", FIELD_GRES_PER_NODE},
    {"TresPerSocket", "", FIELD_GRES_PER_SOCKET},
    {"TresPerJob", "", FIELD_GRES_PER_JOB},
    {"TresPerTask", "", FIELD_GRES_PER_TASK},
    {"MinMemoryNode", "", FIELD_MEM_PER_NODE},
    {"MinMemoryCPU", "", FIELD_MEM_PER_CPU},
    {"Features", "", FIELD_CONSTRAINTS},
    {"Dependency", "", FIELD_DEPENDENCY},
    {"Licenses", "", FIELD_LICENSES},
    {"ReqNodeList", "", FIELD_REQUIRED_NODES},
    {"ExcNodeList", "", FIELD_EXCLUDED_NODES},
    {"OverSubscribe", "", FIELD_SHARING},
    {"Exclusive", "", FIELD_EXCLUSIVE},
};

typedef struct {
    Fields fields;
    RecordReader *records;
    GStringChunk *storage;
    char *values[SLOT_COUNT]; /* of the job being read */
    guint64 line;             /* where it began; 0 before the first */
} Listing;

gboolean looks_like_scontrol_jobs(const char *text)
{
    return g_regex_match_simple("^ *JobId=\\d+ +\\w+=", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* The id as sacct spells it, or NULL if it is the plain JobId. */
static char *spell_id(char *const *values)
{
    const char *task = values[ARRAY_TASK];
    if (values[ARRAY_JOB] != NULL && task != NULL)
        return g_strdup_printf(task[strspn(task, "0123456789")] == '\0' ? "%s_%s" : "%s_[%s]",
                               values[ARRAY_JOB], task);
    if (values[HET_JOB] != NULL && values[HET_OFFSET] != NULL)
        return g_strconcat(values[HET_JOB], "+", values[HET_OFFSET], NULL);
    return NULL;
}

/* Ends a value, which may be NULL, at the mark. Returns what follows that, or NULL. */
static char *cut_at(char *value, char mark)
{
    char *found = value != NULL ? strchr(value, mark) : NULL;
    if (found != NULL)
        *found++ = '\0';
    return found;
}

static gboolean finish_job(Listing *listing, Reading *reading, GError **error)
{
    Fields *fields = &listing->fields;
    char **values = listing->values;
    g_autofree char *id = spell_id(values);
    cut_at(values[FIELD_USER], '('); /* alice(2001) */
    cut_at(values[FIELD_TASKS_PER_NODE], ':');
    values[FIELD_MAX_NODES] = cut_at(values[FIELD_NODES], '-');
    for (Field field = 0; field < FIELD_COUNT; field++)
        fields->text[field] = values[field] != NULL ? values[field] : "";
    if (id != NULL)
        fields->text[FIELD_JOB_ID] = id;
    if (!fields->is_queue && same_word(fields->text[FIELD_STATE], "PENDING"))
        fields->text[FIELD_STATE] = "REQUEUED"; /* jobcomp logs the state that the run left the job in */

    GError *cause = NULL;
    gboolean has_size =
        values[FIELD_CPUS] != NULL || values[FIELD_ALLOC_CPUS] != NULL || values[FIELD_REQ_TRES] != NULL;
    if (listing->line > 0 && (values[FIELD_SUBMIT] == NULL || !has_size))
        set_input_error(&cause, "job %.40s is cut short: it has no %s", fields->text[FIELD_JOB_ID],
                        values[FIELD_SUBMIT] == NULL ? "SubmitTime" : "NumCPUs");
    gboolean ok = cause != NULL ? reading_bad_row(reading, listing->line, cause, error)
                                : listing->line == 0 || record_read(listing->records, listing->line, error);
    memset(listing->values, 0, sizeof listing->values);
    g_string_chunk_clear(listing->storage);
    return ok;
}

/* The first value of a key stands, since a later one may be part of a comment or a command. What lies between
 * JobName and UserId is part of the name. The lines of scontrol -d that begin with Nodes are not read. */
static void read_pairs(Listing *listing, char *line)
{
    gboolean in_name = FALSE;
    for (Pair pair; next_pair(&line, &pair);) {
        if (in_name && strcmp(pair.key, "UserId") != 0)
            continue;
        if (strcmp(pair.key, "Nodes") == 0)
            return;
        in_name = strcmp(pair.key, "JobName") == 0 && listing->values[FIELD_NAME] == NULL;
        for (gsize i = 0; i < G_N_ELEMENTS(keys) && strcmp(pair.value, "(null)") != 0; i++)
            if (listing->values[keys[i].slot] == NULL &&
                (strcmp(pair.key, keys[i].key) == 0 || is_one_of(pair.key, keys[i].others)))
                listing->values[keys[i].slot] = g_string_chunk_insert(listing->storage, pair.value);
    }
}

gboolean read_scontrol_jobs(Reading *reading, GError **error)
{
    gsize length = 0;
    const char *start = lines_peek(reading->lines, 1, &length, error);
    if (start == NULL)
        return FALSE;
    Listing listing = {.fields = {.has_unique_ids = TRUE, .is_queue = strstr(start, " ProcCnt=") == NULL}};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].slot < FIELD_COUNT)
            listing.fields.column[keys[i].slot] = keys[i].key;
    listing.fields.column[FIELD_MAX_NODES] = "NumNodes";
    reading_set_format(reading, listing.fields.is_queue ? "scontrol" : "jobcomp");
    listing.records = record_reader_new(reading, &listing.fields, error);
    listing.storage = g_string_chunk_new(1 << 12);

    g_autoptr(GString) copy = g_string_new(NULL);
    for (const char *line = NULL;
         *error == NULL && (line = reading_next_line(reading, &length, error)) != NULL;) {
        g_string_assign(copy, line + strspn(line, " \t"));
        if (g_str_has_prefix(copy->str, "JobId=") && finish_job(&listing, reading, error))
            listing.line = lines_number(reading->lines);
        if (listing.line > 0)
            read_pairs(&listing, copy->str);
    }
    gboolean ok = *error == NULL && finish_job(&listing, reading, error);
    g_string_chunk_free(listing.storage);
    g_clear_pointer(&listing.records, record_reader_free);
    return ok;
}
