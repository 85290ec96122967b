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
};

/* Options that never take the next word as their value. */
#define BARE_LETTERS "sHOQvkKlEuXZI"
#define BARE_NAMES                                                                                       \
    "exclusive|oversubscribe|nice|contiguous|spread-job|hold|overcommit|parsable|quiet|verbose|requeue|" \
    "no-requeue|no-kill|wait|pty|x11|label|unbuffered|overlap|exact|whole|preserve-env|get-user-env|no-" \
    "shell|"                                                                                             \
    "kill-on-bad-exit|immediate|use-min-nodes|reboot|ignore-pbs|bell|no-bell|multi-prog|propagate|test-only"

const char *submit_option_name(SubmitOption option)
{
    return options[option].name;
}

static int find_option(const char *name, char letter)
{
    if (name != NULL && strcmp(name, "tasks-per-node") == 0)
        return SUBMIT_TASKS_PER_NODE;
    for (int i = 0; i < SUBMIT_OPTION_COUNT; i++)
        if (name != NULL ? strcmp(options[i].name, name) == 0 : options[i].letter == letter)
            return i;
    return -1;
}

/* Takes the next word as the value of an option, unless it is an option itself. */
static const char *take_value(char ***word)
{
    return (*word)[1] != NULL && (*word)[1][0] != '-' ? *++*word : "";
}

static void read_long_option(SubmitLine *line, char ***word)
{
    char *name = **word + 2;
    char *equals = strchr(name, '=');
    const char *value = "";
    if (equals != NULL) {
        *equals = '\0';
        value = equals + 1;
    } else if (!is_one_of(name, BARE_NAMES)) {
        value = take_value(word);
    }
    int option = find_option(name, 0);
    if (option >= 0)
        line->value[option] = value;
}

static void read_short_options(SubmitLine *line, char ***word)
{
    for (const char *at = **word + 1; *at != '\0'; at++) {
        int option = find_option(NULL, *at);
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
    for (char **word = line->words + 1; *word != NULL && !g_str_has_prefix(*word, "--wrap"); word++) {
        if (strcmp(*word, ":") == 0 && component-- > 0)
            *line = (SubmitLine){.words = line->words};
        else if (g_str_has_prefix(*word, "--") && (*word)[2] != '\0')
            read_long_option(line, &word);
        else if (**word == '-' && (*word)[1] != '-')
            read_short_options(line, &word);
        else
            break;
    }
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
