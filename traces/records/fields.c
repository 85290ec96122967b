#include "traces/records/fields.h"

#include "base/diagnostics.h"
#include "base/quantity.h"
#include "base/words.h"

typedef enum {
    LOOK_ANY,
    LOOK_FREE_TEXT,
    LOOK_NUMBER, /* begins with a digit; so do times and durations */
    LOOK_CAPITALS,
    LOOK_ASSIGNMENTS,
    LOOK_FLAGS,
    LOOK_COMMAND,
} Look;

/* sacct's names, then plain ones. Underscores count only where they tell two fields apart. */
static const struct {
    const char *names;
    Look look;
} fields[FIELD_COUNT] = {
    [FIELD_JOB_ID] = {"JobID|id|job", LOOK_NUMBER},
    [FIELD_JOB_ID_RAW] = {"JobIDRaw", LOOK_NUMBER},
    [FIELD_NAME] = {"JobName|name", LOOK_FREE_TEXT},
    [FIELD_USER] = {"User|username", LOOK_ANY},
    [FIELD_ACCOUNT] = {"Account", LOOK_ANY},
    [FIELD_QOS] = {"QOS", LOOK_ANY},
    [FIELD_STATE] = {"State", LOOK_CAPITALS},
    [FIELD_PRIORITY] = {"Priority", LOOK_NUMBER},
    [FIELD_SUBMIT] = {"Submit|submittime|submitted", LOOK_NUMBER},
    [FIELD_ELIGIBLE] = {"Eligible|eligibletime", LOOK_NUMBER},
    [FIELD_START] = {"Start|starttime", LOOK_NUMBER},
    [FIELD_END] = {"End|endtime", LOOK_NUMBER},
    [FIELD_ELAPSED] = {"Elapsed|runtime|runtime_s|duration", LOOK_NUMBER},
    [FIELD_ELAPSED_RAW] = {"ElapsedRaw", LOOK_NUMBER},
    [FIELD_LIMIT] = {"Timelimit", LOOK_NUMBER},
    [FIELD_LIMIT_RAW] = {"TimelimitRaw", LOOK_NUMBER},
    [FIELD_LIMIT_SECONDS] = {"time_limit|time_limit_s|wallclock_req", LOOK_NUMBER},
    [FIELD_NODE_LIST] = {"NodeList", LOOK_ANY},
    [FIELD_GPU_USE] = {"gpuutil|gpuuse|gpuutilization", LOOK_NUMBER},
    [FIELD_GPU_MEM] = {"gpumem|gpumemmb|gpumemory", LOOK_NUMBER},
    [FIELD_USAGE_MEAN] = {"TRESUsageInAve", LOOK_ASSIGNMENTS},
    [FIELD_USAGE_PEAK] = {"TRESUsageInMax", LOOK_ASSIGNMENTS},
    [FIELD_TASKS] = {"NTasks", LOOK_NUMBER},
    [FIELD_PARTITION] = {"Partition|queue", LOOK_ANY},
    [FIELD_RESERVATION] = {"Reservation", LOOK_ANY},
    [FIELD_NODES] = {"ReqNodes|nodes|numnodes|nodesreq", LOOK_NUMBER},
    [FIELD_CPUS] = {"ReqCPUS|cpus|cpu|numcpus|cpusreq|cores|processorsreq", LOOK_NUMBER},
    [FIELD_MEM] = {"mem|memory|memmb|memreq", LOOK_NUMBER},
    [FIELD_MEM_GB] = {"memgb", LOOK_NUMBER},
    [FIELD_GPUS] = {"gpus|gpu|numgpus|ngpus|gpucount|gpusreq|reqgpus", LOOK_NUMBER},
    [FIELD_GPU_FRACTION] = {"gpufraction", LOOK_NUMBER},
    [FIELD_GPU_TYPE] = {"gputype", LOOK_ANY},
    [FIELD_REQ_MEM] = {"ReqMem", LOOK_NUMBER},
    [FIELD_REQ_TRES] = {"ReqTRES", LOOK_ASSIGNMENTS},
    [FIELD_REQ_GRES] = {"ReqGRES", LOOK_ANY},
    [FIELD_ALLOC_NODES] = {"NNodes|AllocNodes", LOOK_NUMBER},
    [FIELD_ALLOC_CPUS] = {"NCPUS|AllocCPUS", LOOK_NUMBER},
    [FIELD_ALLOC_TRES] = {"AllocTRES", LOOK_ASSIGNMENTS},
    [FIELD_ALLOC_GRES] = {"AllocGRES", LOOK_ANY},
    [FIELD_CONSTRAINTS] = {"Constraints|constraint|features", LOOK_FREE_TEXT},
    [FIELD_DEPENDENCY] = {"Dependency", LOOK_ANY},
    [FIELD_LICENSES] = {"Licenses|licences", LOOK_ANY},
    [FIELD_SUBMIT_LINE] = {"SubmitLine", LOOK_COMMAND},
    [FIELD_FLAGS] = {"Flags", LOOK_FLAGS},
    [FIELD_OTHER_TEXT] = {"Comment|AdminComment|SystemComment|Extra|WorkDir|StdIn|StdOut|StdErr",
                          LOOK_FREE_TEXT},
    [FIELD_OTHER_NUMBER] =
        {"ExitCode|DerivedExitCode|CPUTime|CPUTimeRAW|ConsumedEnergy|ConsumedEnergyRaw|Suspended|"
         "TotalCPU|UserCPU|SystemCPU|MaxRSS|UID|GID|AssocID|DBIndex",
         LOOK_NUMBER},
};

Field field_named(const char *name)
{
    g_autofree char *spaced = g_strstrip(g_strdelimit(g_strdup(name + strspn(name, "#")), "-_()[]", ' '));
    g_auto(GStrv) words = g_strsplit(spaced, " ", -1);
    g_autofree char *with_underscores = g_strjoinv("_", words);
    g_autofree char *without = g_strjoinv("", words);
    for (Field field = 0; field < FIELD_UNKNOWN; field++)
        if (is_one_of(with_underscores, fields[field].names))
            return field;
    for (Field field = 0; field < FIELD_UNKNOWN; field++)
        if (is_one_of(without, fields[field].names))
            return field;
    return FIELD_UNKNOWN;
}

gboolean field_is_free_text(Field field)
{
    return fields[field].look == LOOK_FREE_TEXT || fields[field].look == LOOK_COMMAND;
}

gboolean is_absent(const char *text)
{
    return *text == '\0' ||
           (!is_digit(*text) && is_one_of(text, "None|Unknown|None assigned|N/A|NA|NaN|NaT|null|(null)|-"));
}

gboolean field_could_hold(Field field, const char *text)
{
    if (is_absent(text))
        return TRUE;
    switch (fields[field].look) {
    case LOOK_NUMBER:
        return (is_digit(*text) && text[strspn(text, "0123456789-:.,_+[]%?/ TZKMGPBcn")] == '\0') ||
               (field <= FIELD_JOB_ID_RAW && is_digit(*text)) ||
               is_one_of(text, "UNLIMITED|Partition_Limit|INVALID");
    case LOOK_CAPITALS:
        return g_ascii_isupper(text[0]) && g_ascii_isupper(text[1]);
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

gboolean fields_refuse(const Fields *record, Field field, const char *expected, GError **error)
{
    const char *text = record->text[field];
    if (g_regex_match_simple("^[1-9]\\d{0,2}[.,]\\d{3}\\D*$", text, G_REGEX_RAW, 0))
        return fail(error,
                    "%s: \"%s\" may have a thousands separator or decimals; save numbers without separators",
                    record->column[field], text);
    return fail(error, "%s: cannot read \"%.80s\" (expected %s)", record->column[field], text, expected);
}
