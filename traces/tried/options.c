#include "traces/tried/options.h"

#include "base/duration.h"
#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"

#define COUNT "[1-9]\\d{0,6}", "a whole number from 1"
#define SIZE "\\d{1,9}([KMGT]B?)?", "a whole number with K, M, G or T, such as 16G"
#define GPUS "([\\w.-]+:)?\\d{1,6}(,([\\w.-]+:)?\\d{1,6})*", "a number, or a form such as a100:2"
#define NAME ".+", "a name"

/* Stricter than the readers of traces, since sbatch is. */
static const struct {
    SubmitOption option;
    const char *pattern, *expected;
} forms[] = {
    {SUBMIT_NODES, "(?<one>(?<size>[1-9]\\d{0,6})(-(?&size)(:(?&size))?)?)(,(?&one))*",
     "a number of nodes, a range such as 2-4, or a list"},
    {SUBMIT_TASKS, COUNT},
    {SUBMIT_CPUS_PER_TASK, COUNT},
    {SUBMIT_TASKS_PER_NODE, COUNT},
    {SUBMIT_TASKS_PER_GPU, COUNT},
    {SUBMIT_CPUS_PER_GPU, COUNT},
    {SUBMIT_MEM, SIZE},
    {SUBMIT_MEM_PER_CPU, SIZE},
    {SUBMIT_MEM_PER_GPU, SIZE},
    {SUBMIT_GRES, "(?<one>(?!gpus\\b)[a-z][\\w/-]*(:[\\w.-]+){0,3})(,(?&one))*",
     "a form such as gpu:2 or gpu:a100:2"},
    {SUBMIT_GPUS, GPUS},
    {SUBMIT_GPUS_PER_NODE, GPUS},
    {SUBMIT_GPUS_PER_TASK, GPUS},
    {SUBMIT_GPUS_PER_SOCKET, GPUS},
    {SUBMIT_TIME, "(\\d{1,4}-)?\\d{1,7}(:\\d{1,4}){0,2}|UNLIMITED|INFINITE|-1",
     "minutes, or a form such as 8:00:00 or 2-00:00:00"},
    {SUBMIT_ARRAY, "(?<one>\\d{1,7}(-\\d{1,7}(:\\d{1,7})?)?)(,(?&one))*(%\\d{1,7})?",
     "a form such as 0-9 or 1-99%4"},
    {SUBMIT_PRIORITY, "\\d{1,10}", "a whole number"},
    {SUBMIT_PARTITION, NAME},
    {SUBMIT_ACCOUNT, NAME},
    {SUBMIT_QOS, NAME},
};

static gboolean can_be_read(SubmitOption option, const char *value)
{
    if (option == SUBMIT_TIME)
        return parse_slurm_limit(value, &(gint64){0});
    if (option >= SUBMIT_MEM && option <= SUBMIT_MEM_PER_GPU)
        return parse_size(value, &(gint64){0});
    g_autofree char *copy = g_strdup(value);
    g_autoptr(GArray) resources = option == SUBMIT_GRES ? gres_parse(copy) : NULL;
    return option != SUBMIT_GRES || resources != NULL;
}

gboolean check_options(const SubmitLine *line, const char *place, Warnings *warnings, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        const char *value = line->value[forms[i].option];
        g_autofree char *pattern = value != NULL ? g_strdup_printf("^(?:%s)$", forms[i].pattern) : NULL;
        if (value != NULL && !(g_regex_match_simple(pattern, value, G_REGEX_RAW | G_REGEX_CASELESS, 0) &&
                               can_be_read(forms[i].option, value)))
            return fail(error, "%s: --%s: cannot read \"%.60s\" (expected %s)%s", place,
                        submit_option_name(forms[i].option), value, forms[i].expected,
                        strchr(value, '$') != NULL ? "; variables are not filled in" : "");
    }
    if (line->unknown == NULL)
        return TRUE;
    Suggestion suggestion = {.typed = line->unknown + strspn(line->unknown, "-")};
    for (SubmitOption option = 0; option < SUBMIT_OPTION_COUNT; option++)
        suggestion_consider(&suggestion, submit_option_name(option));
    if (suggestion.best != NULL && line->unknown[1] == '-')
        return fail(error, "%s: sbatch has no option %.60s; did you mean --%s?", place, line->unknown,
                    suggestion.best);
    warn_as(
        warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
        "%s: ignored the unknown option %.60s. Unless a plug-in of the site adds it, sbatch refuses the job.",
        place, line->unknown);
    return TRUE;
}

const char *join_sizes(const char *sizes, GStringChunk *texts, Warnings *warnings)
{
    if (strpbrk(sizes, ",:") == NULL)
        return sizes;
    g_auto(GStrv) each = g_strsplit(sizes, ",", -1);
    gint64 first = g_ascii_strtoll(sizes, NULL, 10);
    gint64 last = first;
    guint count = 1;
    for (gint64 size = 0; each[count] != NULL && parse_count(each[count], &size) && size == last + 1; count++)
        last = size;
    g_autofree char *range = g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, first, last);
    if (last == first)
        *strchr(range, '-') = '\0';
    if (each[count] != NULL || strchr(sizes, '-') != NULL)
        warn_as(warnings, GPUSIM_KIND_NOT_MODELLED,
                "--nodes=%.40s is tried as --nodes=%s; Slurm may give the job another of these sizes.", sizes,
                range);
    return g_string_chunk_insert_const(texts, range);
}

static const SubmitOption rivals[][2] = {
    {SUBMIT_MEM, SUBMIT_MEM_PER_CPU},
    {SUBMIT_MEM, SUBMIT_MEM_PER_GPU},
    {SUBMIT_MEM_PER_CPU, SUBMIT_MEM_PER_GPU},
    {SUBMIT_CPUS_PER_TASK, SUBMIT_CPUS_PER_GPU},
};

void drop_rivals(SubmitLine *line, SubmitOption option)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (rivals[i][0] == option || rivals[i][1] == option)
            line->value[rivals[i][rivals[i][0] == option]] = NULL;
}

gint64 count_option_gpus(const SubmitLine *line, SubmitOption option)
{
    if (line->value[option] == NULL)
        return 0;
    g_auto(GStrv) items = g_strsplit(line->value[option], ",", -1);
    gint64 count = 0;
    for (char **item = items; *item != NULL; item++) {
        g_autofree char *gres = g_strconcat(option == SUBMIT_GRES ? "" : "gpu:", *item, NULL);
        g_autoptr(GArray) resources = gres_parse(gres);
        if (resources != NULL && resources->len == 1 &&
            same_word(g_array_index(resources, Resource, 0).name, "gpu"))
            count = MIN(count + g_array_index(resources, Resource, 0).count, MAX_COUNT);
    }
    return count;
}

static gint64 count_node_gpus(const SubmitLine *line)
{
    return MAX(count_option_gpus(line, SUBMIT_GRES), count_option_gpus(line, SUBMIT_GPUS_PER_NODE));
}

/* The least of a range; 0 if it is not given. */
static gint64 count_nodes(const SubmitLine *line)
{
    return line->value[SUBMIT_NODES] != NULL ? g_ascii_strtoll(line->value[SUBMIT_NODES], NULL, 10) : 0;
}

/* Why Slurm refuses the job's --gpus-per-task, or NULL. */
static const char *check_task_gpus(const SubmitLine *line)
{
    gint64 task_gpus = count_option_gpus(line, SUBMIT_GPUS_PER_TASK);
    gint64 gpus = count_option_gpus(line, SUBMIT_GPUS);
    gint64 node_gpus = count_node_gpus(line);
    gint64 tasks = submit_line_count(line, SUBMIT_TASKS);
    gint64 node_tasks = submit_line_count(line, SUBMIT_TASKS_PER_NODE);
    gint64 nodes = submit_line_count(line, SUBMIT_NODES);
    if (task_gpus == 0)
        return NULL;
    if (gpus + tasks + node_tasks + count_nodes(line) == 0 && line->value[SUBMIT_NODELIST] == NULL &&
        strcmp(line->words[0], "sbatch") == 0)
        return "--gpus-per-task needs --ntasks or --gpus";
    if (gpus > 0 && (gpus % task_gpus != 0 || (tasks > 0 && gpus != tasks * task_gpus)))
        return "--gpus is not --gpus-per-task times the tasks";
    if (node_gpus > 0 &&
        (node_gpus % task_gpus != 0 || (node_tasks > 0 && node_gpus != node_tasks * task_gpus) ||
         (nodes > 0 && nodes * node_gpus < tasks * task_gpus)))
        return "the GPUs for each node are not --gpus-per-task times the tasks on a node";
    return NULL;
}

/* Why Slurm refuses the job's ways of counting GPUs, or NULL. */
static const char *check_gpus(const SubmitLine *line)
{
    gint64 gpus = count_option_gpus(line, SUBMIT_GPUS);
    gint64 each = count_node_gpus(line);
    gint64 nodes = submit_line_count(line, SUBMIT_NODES);
    if (gpus > 0 && gpus < count_nodes(line))
        return "--gpus is below --nodes, and each node must have one";
    if (gpus > 0 && each > 0 && (gpus % each != 0 || (nodes > 0 && gpus != nodes * each)))
        return "--gpus is not the GPUs for each node times the nodes";
    if (count_option_gpus(line, SUBMIT_GPUS_PER_SOCKET) > 0 && line->value[SUBMIT_SOCKETS_PER_NODE] == NULL &&
        line->value[SUBMIT_EXTRA_NODE_INFO] == NULL)
        return "--gpus-per-socket needs --sockets-per-node";
    if (line->value[SUBMIT_TASKS_PER_GPU] != NULL &&
        (line->value[SUBMIT_GPUS_PER_TASK] != NULL || line->value[SUBMIT_GPUS_PER_SOCKET] != NULL ||
         line->value[SUBMIT_TASKS_PER_NODE] != NULL))
        return "--ntasks-per-gpu excludes --gpus-per-task, --gpus-per-socket and --ntasks-per-node";
    return check_task_gpus(line);
}

char *find_contradiction(const SubmitLine *line)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (line->value[rivals[i][0]] != NULL && line->value[rivals[i][1]] != NULL)
            return g_strdup_printf("--%s and --%s exclude each other", submit_option_name(rivals[i][0]),
                                   submit_option_name(rivals[i][1]));
    const char *most = line->value[SUBMIT_NODES] != NULL ? strchr(line->value[SUBMIT_NODES], '-') : NULL;
    if (most != NULL && g_ascii_strtoll(most + 1, NULL, 10) < count_nodes(line))
        return g_strdup("the range of --nodes falls");
    if (line->value[SUBMIT_NICE] != NULL && *line->value[SUBMIT_NICE] == '-' &&
        g_strcmp0(line->value[SUBMIT_UID], "root") != 0)
        return g_strdup("only an administrator may give a negative --nice");
    return g_strdup(check_gpus(line));
}

static void set_count(SubmitLine *line, SubmitOption option, gint64 count, GStringChunk *texts)
{
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, CLAMP(count, 1, MAX_COUNT));
    line->value[option] = g_string_chunk_insert_const(texts, digits);
}

/* 0 if the job may be split in any way. */
static gint64 derive_nodes(const SubmitLine *line)
{
    gint64 tasks = submit_line_count(line, SUBMIT_TASKS);
    gint64 node_tasks = submit_line_count(line, SUBMIT_TASKS_PER_NODE);
    gint64 gpus = count_option_gpus(line, SUBMIT_GPUS);
    gint64 node_gpus = count_node_gpus(line);
    g_autoptr(GPtrArray) listed =
        line->value[SUBMIT_NODELIST] != NULL ? hostlist_expand(line->value[SUBMIT_NODELIST], NULL) : NULL;
    if (gpus > 0 && node_gpus > 0)
        return gpus / node_gpus;
    if (node_tasks > 0 && tasks > 0)
        return divide_up(tasks, node_tasks);
    if (listed != NULL && tasks == 0)
        return listed->len;
    return node_tasks > 0 && gpus == 0;
}

void derive_options(SubmitLine *line, GStringChunk *texts)
{
    gint64 task_gpus = count_option_gpus(line, SUBMIT_GPUS_PER_TASK);
    if (task_gpus > 0 && count_node_gpus(line) > 0 && line->value[SUBMIT_TASKS_PER_NODE] == NULL)
        set_count(line, SUBMIT_TASKS_PER_NODE, count_node_gpus(line) / task_gpus, texts);
    if (line->value[SUBMIT_NODES] == NULL && derive_nodes(line) > 0)
        set_count(line, SUBMIT_NODES, derive_nodes(line), texts);
    gint64 tasks = submit_line_count(line, SUBMIT_TASKS);
    if (tasks > 0 && tasks < count_nodes(line))
        set_count(line, SUBMIT_NODES, tasks, texts);
    if (line->value[SUBMIT_OVERCOMMIT] != NULL) { /* one task's CPUs on each node do for all */
        line->value[SUBMIT_TASKS] = line->value[SUBMIT_TASKS_PER_NODE] = NULL;
        tasks = 0;
    }

    gint64 gpus = count_option_gpus(line, SUBMIT_GPUS);
    gint64 all_gpus = gpus > 0 ? gpus : count_node_gpus(line) * MAX(1, count_nodes(line));
    gint64 gpu_tasks = submit_line_count(line, SUBMIT_TASKS_PER_GPU);
    gboolean has_tasks = tasks > 0 || line->value[SUBMIT_TASKS_PER_NODE] != NULL;
    if (gpu_tasks > 0 && all_gpus == 0 && tasks > 0)
        set_count(line, SUBMIT_GPUS, divide_up(tasks, gpu_tasks), texts);
    else if (gpu_tasks > 0 && all_gpus > 0 && !has_tasks)
        set_count(line, SUBMIT_TASKS, MIN(all_gpus, MAX_COUNT) * gpu_tasks, texts);
    else if (task_gpus > 0 && gpus > 0 && !has_tasks)
        set_count(line, SUBMIT_TASKS, gpus / task_gpus, texts);
    else if (!has_tasks && gpus == 0 && submit_line_count(line, SUBMIT_CPUS_PER_TASK) > 1 &&
             count_nodes(line) == submit_line_count(line, SUBMIT_NODES))
        set_count(line, SUBMIT_TASKS, count_nodes(line), texts); /* so that no task is split between nodes */
}
