#include "traces/records/submit-line.h"

#include "base/quantity.h"
#include "base/words.h"

static const struct {
    const char *name;
    char letter;
} options[SUBMIT_OPTION_COUNT] = {
    [SUBMIT_PARTITION] = {"partition", 'p'},
    [SUBMIT_NODES] = {"nodes", 'N'},
    [SUBMIT_TASKS] = {"ntasks", 'n'},
    [SUBMIT_CPUS_PER_TASK] = {"cpus-per-task", 'c'},
    [SUBMIT_TASKS_PER_NODE] = {"ntasks-per-node", 0},
    [SUBMIT_TASKS_PER_CORE] = {"ntasks-per-core", 0},
    [SUBMIT_TASKS_PER_GPU] = {"ntasks-per-gpu", 0},
    [SUBMIT_THREADS_PER_CORE] = {"threads-per-core", 0},
    [SUBMIT_HINT] = {"hint", 0},
    [SUBMIT_MEM] = {"mem", 0},
    [SUBMIT_MEM_PER_CPU] = {"mem-per-cpu", 0},
    [SUBMIT_MEM_PER_GPU] = {"mem-per-gpu", 0},
    [SUBMIT_GRES] = {"gres", 0},
    [SUBMIT_GPUS] = {"gpus", 'G'},
    [SUBMIT_GPUS_PER_NODE] = {"gpus-per-node", 0},
    [SUBMIT_GPUS_PER_TASK] = {"gpus-per-task", 0},
    [SUBMIT_TRES_PER_TASK] = {"tres-per-task", 0},
    [SUBMIT_GPUS_PER_SOCKET] = {"gpus-per-socket", 0},
    [SUBMIT_SOCKETS_PER_NODE] = {"sockets-per-node", 0},
    [SUBMIT_CPUS_PER_GPU] = {"cpus-per-gpu", 0},
    [SUBMIT_GRES_FLAGS] = {"gres-flags", 0},
    [SUBMIT_CONSTRAINT] = {"constraint", 'C'},
    [SUBMIT_NODELIST] = {"nodelist", 'w'},
    [SUBMIT_EXCLUDE] = {"exclude", 'x'},
    [SUBMIT_EXCLUSIVE] = {"exclusive", 0},
    [SUBMIT_OVERSUBSCRIBE] = {"oversubscribe", 's'},
    [SUBMIT_DEPENDENCY] = {"dependency", 'd'},
    [SUBMIT_LICENSES] = {"licenses", 'L'},
    [SUBMIT_NICE] = {"nice", 0},
    [SUBMIT_RESERVATION] = {"reservation", 0},
    [SUBMIT_ARRAY] = {"array", 'a'},
    [SUBMIT_BEGIN] = {"begin", 'b'},
    [SUBMIT_HOLD] = {"hold", 'H'},
    [SUBMIT_REQUEUE] = {"requeue", 0},
    [SUBMIT_NO_REQUEUE] = {"no-requeue", 0},
    [SUBMIT_TIME_MIN] = {"time-min", 0},
    [SUBMIT_DEADLINE] = {"deadline", 0},
    [SUBMIT_PREFER] = {"prefer", 0},
    [SUBMIT_SWITCHES] = {"switches", 0},
    [SUBMIT_CONTIGUOUS] = {"contiguous", 0},
    [SUBMIT_SPREAD_JOB] = {"spread-job", 0},
    [SUBMIT_USE_MIN_NODES] = {"use-min-nodes", 0},
    [SUBMIT_TIME] = {"time", 't'},
    [SUBMIT_QOS] = {"qos", 'q'},
    [SUBMIT_JOB_NAME] = {"job-name", 'J'},
    [SUBMIT_ACCOUNT] = {"account", 'A'},
    [SUBMIT_UID] = {"uid", 0},
    [SUBMIT_OVERCOMMIT] = {"overcommit", 'O'},
    [SUBMIT_CORE_SPEC] = {"core-spec", 'S'},
    [SUBMIT_THREAD_SPEC] = {"thread-spec", 0},
    [SUBMIT_CORES_PER_SOCKET] = {"cores-per-socket", 0},
    [SUBMIT_EXTRA_NODE_INFO] = {"extra-node-info", 'B'},
    [SUBMIT_MINCPUS] = {"mincpus", 0},
    [SUBMIT_NTASKS_PER_SOCKET] = {"ntasks-per-socket", 0},
    [SUBMIT_NTASKS_PER_TRES] = {"ntasks-per-tres", 0},
    [SUBMIT_TMP] = {"tmp", 0},
    [SUBMIT_MCS_LABEL] = {"mcs-label", 0},
    [SUBMIT_NODEFILE] = {"nodefile", 'F'},
    [SUBMIT_PRIORITY] = {"priority", 0},
    [SUBMIT_REBOOT] = {"reboot", 0},
    [SUBMIT_DELAY_BOOT] = {"delay-boot", 0},
    [SUBMIT_BB] = {"bb", 0},
    [SUBMIT_BBF] = {"bbf", 0},
    [SUBMIT_BATCH] = {"batch", 0},
    [SUBMIT_CLUSTER_CONSTRAINT] = {"cluster-constraint", 0},
    [SUBMIT_EXTRA] = {"extra", 0},
    [SUBMIT_RESOURCES] = {"resources", 0},
    [SUBMIT_KILL_ON_INVALID_DEP] = {"kill-on-invalid-dep", 0},
    [SUBMIT_EXTERNAL] = {"external", 0},
    [SUBMIT_SEGMENT] = {"segment", 0},
    [SUBMIT_SPREAD_SEGMENTS] = {"spread-segments", 0},
    [SUBMIT_CONSOLIDATE_SEGMENTS] = {"consolidate-segments", 0},
};

/* Options that have no effect on scheduling, or whose effect the record's columns show. The last are those of
 * the Pyxis plug-in. */
#define IRRELEVANT_LETTERS "DeEiIkKlmMoQrTuvWXZ"
#define IRRELEVANT_NAMES                                                                                \
    "accel-bind|acctg-freq|argv|async|bcast|bcast-exclude|bell|chdir|cluster|clusters|comment|"         \
    "compress|container|container-id|context|cpu-bind|cpu_bind|cpu-freq|disable-status|distribution|"   \
    "environment|epilog|error|exact|export|export-file|external-launcher|get-user-env|gid|gpu-bind|"    \
    "gpu-freq|het-group|ignore-pbs|ignore-signals|immediate|input|interactive|jobid|"                   \
    "kill-command|kill-on-bad-exit|label|mail-type|mail-user|mem-bind|mem-update|mpi|msg-timeout|"      \
    "multi-prog|network|no-allocate|no-bell|no-kill|no-shell|oom-kill-step|open-mode|output|"           \
    "overlap|pack-group|parsable|preserve-env|profile|prolog|propagate|pty|quiet|quit-on-interrupt|"    \
    "relative|resv-ports|runtime|send-libs|signal|slurmd-debug|stepmgr|task-epilog|task-prolog|"        \
    "test-only|threads|treewidth|tres-bind|unbuffered|verbose|wait|wait-all-nodes|wait-for-children|"   \
    "wckey|whole|x11|container-image|container-mounts|container-workdir|container-name|container-save|" \
    "container-env|container-mount-home|container-remap-root|container-entrypoint|container-writable|"  \
    "container-readonly|no-container-mount-home|no-container-remap-root|no-container-entrypoint"

/* Options that never take the next word as their value. */
#define BARE_LETTERS "sHOQvkKlEuXZI"
#define BARE_NAMES                                                                                        \
    "exclusive|oversubscribe|nice|contiguous|spread-job|hold|overcommit|parsable|quiet|verbose|requeue|"  \
    "no-requeue|no-kill|wait|pty|x11|label|unbuffered|overlap|exact|whole|preserve-env|get-user-env|"     \
    "no-shell|kill-on-bad-exit|immediate|use-min-nodes|reboot|ignore-pbs|bell|no-bell|multi-prog|"        \
    "propagate|test-only|stepmgr|spread-segments|consolidate-segments|oom-kill-step|external|"            \
    "external-launcher|interactive|resv-ports|bcast|compress|send-libs|disable-status|quit-on-interrupt|" \
    "no-allocate|kill-command|wait-for-children|async|container-mount-home|container-remap-root|"         \
    "container-entrypoint|container-writable|container-readonly|no-container-mount-home|"                 \
    "no-container-remap-root|no-container-entrypoint"

const char *submit_option_name(SubmitOption option)
{
    return options[option].name;
}

static int find_option(const char *name, char letter)
{
    if (name != NULL && strcmp(name, "tasks-per-node") == 0)
        return SUBMIT_TASKS_PER_NODE;
    for (int i = 0; i < SUBMIT_OPTION_COUNT; i++)
        if (name != NULL ? *options[i].name == *name && strcmp(options[i].name, name) == 0
                         : options[i].letter == letter)
            return i;
    return -1;
}

/* As getopt allows, a name may be cut short while only one begins so. Returns the whole name, which the
 * caller frees, or NULL. */
static char *complete_name(const char *beginning)
{
    g_auto(GStrv) others = g_strsplit(IRRELEVANT_NAMES, "|", -1);
    guint count = SUBMIT_OPTION_COUNT + g_strv_length(others);
    const char *found = NULL;
    for (guint i = 0; i < count; i++) {
        const char *name = i < SUBMIT_OPTION_COUNT ? options[i].name : others[i - SUBMIT_OPTION_COUNT];
        if (!g_str_has_prefix(name, beginning))
            continue;
        if (found != NULL)
            return NULL;
        found = name;
    }
    return g_strdup(found);
}

static gboolean looks_like_script(const char *word)
{
    const char *ending = word != NULL ? strrchr(word, '.') : NULL;
    return ending != NULL && is_one_of(ending, ".sh|.bash|.sbatch|.slurm|.job|.sub|.py");
}

/* Takes the next word as the value of an option, unless it is an option itself. */
static const char *take_value(char ***word)
{
    return (*word)[1] != NULL && (*word)[1][0] != '-' ? *++*word : "";
}

static void read_long_option(SubmitLine *line, char ***word)
{
    char *equals = strchr(**word, '=');
    if (equals != NULL)
        *equals = '\0';
    const char *name = **word + 2;
    int option = find_option(name, 0);
    g_autofree char *whole = NULL;
    gboolean is_known = option >= 0 || is_one_of(name, IRRELEVANT_NAMES);
    if (!is_known && (whole = complete_name(name)) != NULL) {
        name = whole;
        option = find_option(name, 0);
        is_known = TRUE;
    }
    if (!is_known && line->unknown == NULL)
        line->unknown = **word;

    const char *value = equals != NULL ? equals + 1 : "";
    if (equals == NULL && !(is_known ? is_one_of(name, BARE_NAMES) : looks_like_script((*word)[1])))
        value = take_value(word);
    if (option >= 0)
        line->value[option] = value;
}

static void read_short_options(SubmitLine *line, char ***word)
{
    for (const char *at = **word + 1; *at != '\0'; at++) {
        int option = find_option(NULL, *at);
        if (option < 0 && strchr(IRRELEVANT_LETTERS, *at) == NULL && line->unknown == NULL)
            line->unknown =
                memcpy(line->unknown_letter, (char[]){'-', *at, '\0'}, sizeof line->unknown_letter);
        gboolean bare = strchr(BARE_LETTERS, *at) != NULL || (*at == 'W' && !is_digit(at[1]));
        const char *value = bare ? "" : at[1] != '\0' ? at + 1 : take_value(word);
        if (option >= 0)
            line->value[option] = value;
        if (!bare)
            return;
    }
}

static char **split_words(const char *text)
{
    char **words = g_strsplit_set(text, " \t\n", -1);
    char **kept = words;
    for (char **word = words; *word != NULL; word++) {
        char *end = *word;
        for (const char *at = *word; *at != '\0'; at++)
            if (*at != '"' && *at != '\'')
                *end++ = *at;
        *end = '\0';
        if (**word != '\0')
            *kept++ = *word;
        else
            g_free(*word);
    }
    *kept = NULL;
    return words;
}

void submit_line_parse(SubmitLine *line, const char *text, guint component)
{
    *line = (SubmitLine){.words = split_words(text)};
    if (line->words[0] == NULL)
        return;

    /* Options end at the script or command: what follows is its own. */
    for (char **word = line->words + 1;
         *word != NULL && line->operand == NULL && !g_str_has_prefix(*word, "--wrap"); word++) {
        if (strcmp(*word, ":") == 0 && component-- > 0)
            *line = (SubmitLine){.words = line->words};
        else if (g_str_has_prefix(*word, "--") && (*word)[2] != '\0')
            read_long_option(line, &word);
        else if (**word == '-' && (*word)[1] != '-')
            read_short_options(line, &word);
        else
            line->operand = *word;
    }
}

char *submit_line_format(const SubmitLine *line, const char *command)
{
    GString *text = g_string_new(command);
    for (SubmitOption option = 0; option < SUBMIT_OPTION_COUNT; option++) {
        const char *value = line->value[option];
        if (value != NULL)
            g_string_append_printf(text, " --%s%s%s", options[option].name, *value != '\0' ? "=" : "", value);
    }
    return g_string_free(text, FALSE);
}

void submit_line_clear(SubmitLine *line)
{
    g_strfreev(line->words);
}

gint32 submit_line_count(const SubmitLine *line, SubmitOption option)
{
    gint64 count = 0;
    return line->value[option] != NULL && parse_count(line->value[option], &count) ? (gint32)count : 0;
}
