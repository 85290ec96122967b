#include "traces/records/fields.h"

#include "base/diagnostics.h"
#include "base/words.h"

enum {
    SHORTEST_CUT_NAME = 3
};

typedef enum {
    LOOK_ANY,
    LOOK_WORD,
    LOOK_FREE_TEXT,
    LOOK_NUMBER, /* begins with a digit; so do times and durations */
    LOOK_CAPITALS,
    LOOK_ASSIGNMENTS,
    LOOK_FLAGS,
    LOOK_COMMAND,
} Look;

/* sacct's names, then plain ones; and squeue's. Underscores count only where they tell two fields apart. */
static const struct {
    const char *names;
    Look look;
    const char *headings;
} fields[FIELD_COUNT] = {
    [FIELD_JOB_ID] = {"JobID|id|job|jobuniqueid|jobnumber|localjobid", LOOK_NUMBER, "JobID"},
    [FIELD_JOB_ID_RAW] = {"JobIDRaw", LOOK_NUMBER, ""},
    [FIELD_NAME] = {"JobName|name", LOOK_FREE_TEXT, "Name"},
    [FIELD_USER] = {"User|username|userid", LOOK_WORD, "User"},
    [FIELD_ACCOUNT] = {"Account|accountid", LOOK_WORD, "Account"},
    [FIELD_QOS] = {"QOS|qualityofservice", LOOK_WORD, "QOS"},
    [FIELD_STATE] = {"State|jobstate|exitstate", LOOK_CAPITALS, "State|ST|StateCompact"},
    [FIELD_PRIORITY] = {"Priority", LOOK_NUMBER, "Priority|PriorityLong"},
    [FIELD_SUBMIT] = {"Submit|submittime|submitted|submission|submissiontime", LOOK_NUMBER, "SubmitTime"},
    [FIELD_ELIGIBLE] = {"Eligible|eligibletime", LOOK_NUMBER, "EligibleTime"},
    [FIELD_START] = {"Start|starttime", LOOK_NUMBER, "StartTime"},
    [FIELD_END] = {"End|endtime", LOOK_NUMBER, "EndTime"},
    [FIELD_ELAPSED] = {"Elapsed|runtime|duration|elapsedtime", LOOK_NUMBER, "Time|TimeUsed"},
    [FIELD_ELAPSED_RAW] = {"ElapsedRaw", LOOK_NUMBER, ""},
    [FIELD_LIMIT] = {"Timelimit", LOOK_NUMBER, ""},
    [FIELD_LIMIT_RAW] = {"TimelimitRaw", LOOK_NUMBER, "TimeLimit"},
    [FIELD_LIMIT_SECONDS] = {"time_limit|wallclock_req|wallclocklimit|walltimelimit|walltimereq|"
                             "walltimerequested|reqwalltime|requestedwalltime|requestedtime",
                             LOOK_NUMBER, ""},
    [FIELD_NODE_LIST] = {"NodeList", LOOK_ANY, "NodeList"},
    [FIELD_CLUSTER] = {"Cluster", LOOK_ANY, "Cluster"},
    [FIELD_GPU_USE] = {"gpuutil|gpuuse|gpuutilization", LOOK_NUMBER, ""},
    [FIELD_GPU_MEM] = {"gpumem|gpumemory", LOOK_NUMBER, ""},
    [FIELD_GPU_SPEEDS] = {"gpuspeed|gpuspeeds", LOOK_ANY, ""},
    [FIELD_CPU_USE] = {"cpuutil|cpuuse|cpuutilization", LOOK_NUMBER, ""},
    [FIELD_CPU_TIME] = {"TotalCPU", LOOK_NUMBER, ""},
    [FIELD_USAGE_MEAN] = {"TRESUsageInAve", LOOK_ASSIGNMENTS, ""},
    [FIELD_USAGE_PEAK] = {"TRESUsageInMax", LOOK_ASSIGNMENTS, ""},
    [FIELD_STEP_TASKS] = {"NTasks", LOOK_NUMBER, ""},
    [FIELD_TIME_LEFT] = {"", LOOK_NUMBER, "TimeLeft"},
    [FIELD_REASON] = {"", LOOK_FREE_TEXT, "Reason"},
    [FIELD_NODES_OR_REASON] = {"", LOOK_FREE_TEXT, "NodeListReason|ReasonList"},
    [FIELD_LAST_PASS] = {"", LOOK_NUMBER, ""},
    [FIELD_WINDOW_START] = {"windowstart", LOOK_NUMBER, ""},
    [FIELD_LISTED_AT] = {"listedat", LOOK_NUMBER, ""},
    [FIELD_TRACE_END] = {"traceend", LOOK_NUMBER, ""},
    [FIELD_MACHINE_CPUS] = {"machinecpus", LOOK_NUMBER, ""},
    [FIELD_PARTITION] = {"Partition|queue", LOOK_WORD, "Partition"},
    [FIELD_RESERVATION] = {"Reservation", LOOK_ANY, "Reservation"},
    [FIELD_NODES] = {"ReqNodes|nodes|numnodes|nodecount|nodesreq", LOOK_NUMBER, "Nodes"},
    [FIELD_MAX_NODES] = {"", LOOK_NUMBER, "MaxNodes"},
    [FIELD_CPUS] =
        {"ReqCPUS|cpus|cpu|numcpus|numcpu|cpucount|cpusreq|cores|processorsreq|cpusrequested|requestedcpus",
         LOOK_NUMBER, "CPUs"},
    [FIELD_MEM] = {"mem|memory|memreq|memoryrequested|requestedmemory", LOOK_NUMBER, ""},
    [FIELD_GPUS] =
        {"gpus|gpu|numgpus|numgpu|gpunum|ngpus|ngpu|gpucount|gpusreq|reqgpus|gpusrequested|requestedgpus",
         LOOK_NUMBER, ""},
    [FIELD_GPU_FRACTION] = {"gpufraction", LOOK_NUMBER, ""},
    [FIELD_GPU_TYPE] = {"gputype", LOOK_ANY, ""},
    [FIELD_REQ_MEM] = {"ReqMem", LOOK_NUMBER, ""},
    [FIELD_REQ_TRES] = {"ReqTRES", LOOK_ASSIGNMENTS, "TRESAlloc|TRES"},
    [FIELD_REQ_GRES] = {"ReqGRES", LOOK_ANY, ""},
    [FIELD_ALLOC_NODES] = {"NNodes|AllocNodes", LOOK_NUMBER, ""},
    [FIELD_ALLOC_CPUS] = {"NCPUS|AllocCPUS", LOOK_NUMBER, ""},
    [FIELD_ALLOC_TRES] = {"AllocTRES", LOOK_ASSIGNMENTS, ""},
    [FIELD_ALLOC_GRES] = {"AllocGRES", LOOK_ANY, ""},
    [FIELD_CONSTRAINTS] = {"Constraints|constraint|features", LOOK_FREE_TEXT, "Features"},
    [FIELD_DEPENDENCY] = {"Dependency", LOOK_ANY, "Dependency"},
    [FIELD_LICENSES] = {"Licenses|licences", LOOK_FREE_TEXT, "Licenses"},
    [FIELD_CLASS] = {"jobclass|class|jobtype", LOOK_ANY, ""},
    [FIELD_SUBMIT_LINE] = {"SubmitLine", LOOK_COMMAND, ""},
    [FIELD_FORM] = {"askedas", LOOK_ANY, ""},
    [FIELD_GRES_PER_NODE] = {"TresPerNode|gres|gpuspernode|gpupernode", LOOK_ANY, "TRESPerNode|GRES"},
    [FIELD_GRES_PER_JOB] = {"TresPerJob", LOOK_ANY, "TRESPerJob"},
    [FIELD_GRES_PER_SOCKET] = {"TresPerSocket", LOOK_ANY, "TRESPerSocket"},
    [FIELD_GRES_PER_TASK] = {"TresPerTask", LOOK_ANY, "TRESPerTask"},
    [FIELD_MEM_PER_NODE] = {"mempernode", LOOK_NUMBER, "MinMemory"},
    [FIELD_MEM_PER_CPU] = {"mempercpu", LOOK_NUMBER, ""},
    [FIELD_MEM_PER_GPU] = {"mempergpu", LOOK_ANY, "MemPerTRES"},
    [FIELD_CPUS_PER_GPU] = {"cpuspergpu", LOOK_ANY, "CPUsPerTRES"},
    [FIELD_CPUS_PER_TASK] = {"", LOOK_NUMBER, "CPUsPerTask"},
    [FIELD_TASKS] = {"", LOOK_NUMBER, "Tasks|NumTasks"},
    [FIELD_TASKS_PER_NODE] = {"", LOOK_ANY, "NTasksPerNode|NTPerNode"},
    [FIELD_SOCKETS_PER_NODE] = {"", LOOK_ANY, "SocketsPerNode"},
    [FIELD_REQUIRED_NODES] = {"", LOOK_ANY, "ReqNodes"},
    [FIELD_EXCLUDED_NODES] = {"", LOOK_ANY, "ExcNodes"},
    [FIELD_SWITCHES] = {"", LOOK_ANY, ""},
    [FIELD_SEGMENT] = {"SegmentSize", LOOK_NUMBER, ""},
    [FIELD_NICE] = {"nice", LOOK_ANY, "Nice"},
    [FIELD_ASKED_LIMIT] = {"asked_minutes", LOOK_ANY, ""},
    [FIELD_SHARING] = {"", LOOK_ANY, "OverSubscribe"},
    [FIELD_EXCLUSIVE] = {"Exclusive", LOOK_ANY, "Exclusive"},
    [FIELD_FLAGS] = {"Flags", LOOK_FLAGS, ""},
    [FIELD_OTHER_TEXT] = {"Comment|AdminComment|SystemComment|Extra|WorkDir|StdIn|StdOut|StdErr",
                          LOOK_FREE_TEXT, "Comment|Command|WorkDir"},
    [FIELD_OTHER_NUMBER] =
        {"ExitCode|DerivedExitCode|CPUTime|CPUTimeRAW|ConsumedEnergy|ConsumedEnergyRaw|Suspended|"
         "UserCPU|SystemCPU|MaxRSS|UID|GID|AssocID|DBIndex",
         LOOK_NUMBER, "MinCPUs|UID"},
};

/* The name's words, joined by `separator`. */
static char *respell(const char *name, const char *separator)
{
    g_autofree char *spaced = g_strstrip(g_strdelimit(g_strdup(name + strspn(name, "#")), "-_()[]", ' '));
    g_auto(GStrv) words = g_strsplit(spaced, " ", -1);
    return g_strjoinv(separator, words);
}

static gboolean begins_one_of(const char *word, const char *alternatives)
{
    for (const char *at = alternatives; at != NULL; at = strchr(at, '|')) {
        at += *at == '|';
        if (starts_with_word(at, word))
            return TRUE;
    }
    return FALSE;
}

static Field find_field(const char *name, const char *separator, gboolean in_queue,
                        gboolean (*matches)(const char *word, const char *alternatives))
{
    g_autofree char *word = respell(name, separator);
    for (Field field = 0; field < FIELD_UNKNOWN && *word != '\0'; field++)
        if (matches(word, in_queue ? fields[field].headings : fields[field].names))
            return field;
    return FIELD_UNKNOWN;
}

Field field_named(const char *name)
{
    Field field = find_field(name, "_", FALSE, is_one_of);
    return field != FIELD_UNKNOWN ? field : find_field(name, "", FALSE, is_one_of);
}

Field queue_field_named(const char *name)
{
    return find_field(name, "", TRUE, is_one_of);
}

Field field_name_beginning(const char *name, gboolean in_queue)
{
    return strlen(name) >= SHORTEST_CUT_NAME ? find_field(name, "", in_queue, begins_one_of) : FIELD_UNKNOWN;
}

void fields_empty(Fields *record)
{
    for (Field field = 0; field < FIELD_COUNT; field++)
        record->text[field] = "";
}

gboolean field_is_free_text(Field field)
{
    return fields[field].look == LOOK_FREE_TEXT || fields[field].look == LOOK_COMMAND;
}

gboolean is_word_for_absent(const char *text)
{
    char initial = g_ascii_tolower(*text);
    return (initial == 'n' || initial == 'u' || !g_ascii_isalpha(initial)) &&
           strnlen(text, sizeof "None assigned") < sizeof "None assigned" &&
           is_one_of(text, "None|Unknown|None assigned|N/A|#N/A|NA|<NA>|NaN|NaT|null|(null)|\\N|-");
}

gboolean field_could_hold(Field field, const char *text)
{
    if (is_absent(text))
        return TRUE;
    switch (fields[field].look) {
    case LOOK_NUMBER:
        return (is_digit(*text) && text[strspn(text, "0123456789-:.,_+[]%?/ TZKMGPBcn")] == '\0') ||
               (field <= FIELD_JOB_ID_RAW && is_digit(*text)) ||
               is_one_of(text, "UNLIMITED|Partition_Limit|INVALID|NOT_SET");
    case LOOK_WORD:
        return strchr(text, ' ') == NULL;
    case LOOK_CAPITALS:
        return g_ascii_isupper(text[0]) && (g_ascii_isupper(text[1]) || text[1] == '\0');
    case LOOK_ASSIGNMENTS:
        return strchr(text, '=') != NULL && strchr(text, ' ') == NULL;
    case LOOK_FLAGS:
        return g_str_has_prefix(text, "Sched") || g_str_has_prefix(text, "Start");
    case LOOK_COMMAND:
        return g_regex_match_simple("^\\S*(sbatch|srun|salloc)(\\s|$)", text, G_REGEX_RAW, 0);
    default:
        return TRUE;
    }
}

gboolean field_is_number(Field field)
{
    return fields[field].look == LOOK_NUMBER && field > FIELD_JOB_ID_RAW;
}

gboolean may_have_thousands(const char *text, char separator)
{
    gsize whole = strspn(text, "0123456789");
    return whole >= 1 && whole <= 3 && *text != '0' && text[whole] == separator &&
           strlen(text) == whole + 4 && strspn(text + whole + 1, "0123456789") == 3;
}

gboolean fields_refuse(const Fields *record, Field field, const char *expected, GError **error)
{
    const char *text = record->text[field];
    if (g_regex_match_simple("^[1-9]\\d{0,2}[.,]\\d{3}\\D*$", text, G_REGEX_RAW, 0))
        return fail(error,
                    "%s: \"%s\" may have a thousands separator or decimals; save numbers without separators",
                    record->column[field], text);
    return fail(error, "%s: cannot read \"%.80s\" (expected %s)", record->column[field], text, expected);
}
