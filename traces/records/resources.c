/* The columns have the true totals. The submit line lacks the script's #SBATCH lines and later changes, so
 * it is believed only about what the columns lose, and only where it agrees with them. */
#include "traces/records/resources.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"
#include "traces/records/conditions.h"
#include "traces/records/form.h"
#include "traces/records/option-fields.h"

enum {
    MOST_WARNINGS = 50, /* after which unknown options go unnamed */
    MOST_NAME_LENGTH = 40,
};

typedef struct {
    GpusimTrace *trace;
    const Fields *fields;
    RecordedTotals totals;
    const SubmitLine *line;
    Request *request;
    gboolean knows_command; /* so an option that is not in `line` was not given */
} Sources;

static const char *option(const Sources *sources, SubmitOption which)
{
    return sources->line->value[which];
}

static gint32 count_of(const Sources *sources, SubmitOption which)
{
    return submit_line_count(sources->line, which);
}

static gint32 product(gint64 a, gint64 b)
{
    return (gint32)MIN(a * b, MAX_COUNT);
}

static gboolean read_node_range(const Sources *sources)
{
    const char *at = option(sources, SUBMIT_NODES);
    gint64 least = 0;
    if (at == NULL || scan_digits(&at, &least) == 0 || least == 0 || least > MAX_COUNT)
        return FALSE;
    gint64 most = least;
    if (strpbrk(at, ",:") != NULL) {
        warn_as(sources->trace->warnings, GPUSIM_KIND_NOT_MODELLED,
                "Some jobs list several sizes in --nodes, which is not modelled: each keeps the size that it "
                "had.");
        return FALSE;
    }
    if ((*at == '-' && (at++, !parse_count(at, &most))) || most < least ||
        (sources->totals.asked.nodes != 0 && sources->totals.asked.nodes != least))
        return FALSE;
    sources->request->nodes_min = (gint32)least;
    sources->request->nodes_max = (gint32)most;
    if (most > least && option(sources, SUBMIT_GPUS) == NULL && option(sources, SUBMIT_USE_MIN_NODES) == NULL)
        sources->request->flags |= REQUEST_WIDEST;
    return TRUE;
}

/* Without -N, Slurm may split a job between its tasks or its --gpus. */
static gboolean may_be_split(const Sources *sources)
{
    return (count_of(sources, SUBMIT_TASKS) > 1 || option(sources, SUBMIT_GPUS) != NULL) &&
           option(sources, SUBMIT_TASKS_PER_NODE) == NULL &&
           (option(sources, SUBMIT_NODES) == NULL || strpbrk(option(sources, SUBMIT_NODES), ",:") == NULL);
}

/* A listing shows the fewest nodes that a pending job may get. Where it does not show whether the job has a
 * maximum, the job gets more only if it cannot run on so few. */
static void choose_pending_nodes(const Sources *sources)
{
    Request *request = sources->request;
    gint64 most = 0;
    request->nodes_min = sources->totals.asked.nodes;
    if (request->nodes_min == 0 || sources->fields->column[FIELD_MAX_NODES] == NULL)
        return;
    if (!parse_count(sources->fields->text[FIELD_MAX_NODES], &most) || most == 0)
        most = may_be_split(sources) ? MAX_COUNT : request->nodes_min;
    else if (most > request->nodes_min && option(sources, SUBMIT_GPUS) == NULL)
        request->flags |= REQUEST_WIDEST;
    request->nodes_max = (gint32)MAX(most, request->nodes_min);
}

static void choose_nodes(Sources *sources)
{
    Request *request = sources->request;
    RecordedTotals *totals = &sources->totals;
    if (read_node_range(sources))
        return;

    if (may_be_split(sources) && sources->knows_command && totals->asked.nodes <= 1 &&
        (totals->asked.nodes == 1 || totals->held.nodes <= 1)) {
        request->nodes_min = 1;
        request->nodes_max = MAX_COUNT;
        return;
    }

    /* The totals asked for are those of the fewest nodes, and no longer hold if it got more. */
    if (totals->asked.nodes > 0 && totals->held.nodes > totals->asked.nodes) {
        totals->asked.cpus = MAX(totals->asked.cpus, totals->held.cpus);
        if (count_gpus(totals->held.gpus) > count_gpus(totals->asked.gpus) &&
            totals->asked.gpus[1].count == 0 && totals->asked.gpus[0].count > 0)
            totals->asked.gpus[0].count = (gint32)count_gpus(totals->held.gpus);
    }
    request->nodes_min = request->nodes_max = MAX(totals->asked.nodes, totals->held.nodes);
}

/* Reads the GPUs of an option, whose value is a list of GRES or like a100:2. FALSE if it has none. */
static gboolean read_option_gpus(const Sources *sources, SubmitOption which, GpuCount gpus[MAX_GPU_TYPES])
{
    const char *given = option(sources, which);
    if (given == NULL)
        return FALSE;
    gboolean is_gres = strstr(given, "gres") != NULL || strchr(given, '=') != NULL ||
                       g_str_has_prefix(given, "cpu:") || g_str_has_prefix(given, "gpu:") ||
                       ((which == SUBMIT_GRES || which == SUBMIT_TRES_PER_TASK) && !is_digit(*given));
    g_auto(GStrv) items = g_strsplit(given, ",", -1);
    g_autofree char *joined = g_strjoinv(is_gres ? "," : ",gpu:", items);
    g_autofree char *gres = g_strconcat(is_gres ? "" : "gpu:", joined, NULL);
    return read_gres_gpus(sources->trace, gres, gpus) && gpus[0].count > 0;
}

/* 0 if it is not stated. */
static gint32 count_task_cpus(const Sources *sources)
{
    const char *tres = option(sources, SUBMIT_TRES_PER_TASK);
    g_autofree char *copy = g_strdup(tres);
    g_autoptr(GArray) resources = tres != NULL ? gres_parse(copy) : NULL;
    for (guint i = 0; resources != NULL && i < resources->len; i++)
        if (same_word(g_array_index(resources, Resource, i).name, "cpu"))
            return (gint32)g_array_index(resources, Resource, i).count;
    return count_of(sources, SUBMIT_CPUS_PER_TASK);
}

/* As stated or, for a job that asks for GPUs by the task, as its totals imply. 0 if it is unknown. */
static gint32 count_tasks(const Sources *sources)
{
    const Totals *asked = &sources->totals.asked;
    gint32 tasks = count_of(sources, SUBMIT_TASKS);
    if (tasks == 0)
        tasks = product(MAX(1, sources->request->nodes_min), count_of(sources, SUBMIT_TASKS_PER_NODE));
    GpuCount each[MAX_GPU_TYPES] = {0};
    if (tasks > 0 || !(read_option_gpus(sources, SUBMIT_GPUS_PER_TASK, each) ||
                       read_option_gpus(sources, SUBMIT_TRES_PER_TASK, each)))
        return tasks;
    if (asked->gpus[0].count > 0)
        return (gint32)(count_gpus(asked->gpus) / count_gpus(each));
    if (count_task_cpus(sources) > 0)
        return asked->cpus / count_task_cpus(sources);
    if (sources->fields->is_queue && asked->cpus > MAX(1, asked->nodes))
        warn_as(sources->trace->warnings, GPUSIM_KIND_GUESS,
                "The listing does not show how many tasks have the GPUs of TRES_PER_TASK, so each node is "
                "taken to have one; scontrol show job tells.");
    return 0;
}

static void choose_cpus(const Sources *sources)
{
    Request *request = sources->request;
    gint32 nodes = MAX(1, request->nodes_min);
    gint32 node_tasks = count_of(sources, SUBMIT_TASKS_PER_NODE);
    gint32 tasks = count_tasks(sources);
    gint32 task_cpus = count_task_cpus(sources);

    request->cpus = sources->totals.asked.cpus;
    if (request->cpus == 0)
        request->cpus = sources->totals.held.cpus;
    if (request->cpus == 0)
        request->cpus = product(MAX(tasks, nodes), MAX(1, task_cpus));
    if (tasks == 0 && option(sources, SUBMIT_TASKS_PER_GPU) != NULL)
        tasks = request->cpus / MAX(1, task_cpus);
    if (tasks >= nodes && request->cpus % tasks == 0) {
        request->tasks = tasks;
        request->task_cpus = request->cpus / tasks;
        request->node_tasks = product(nodes, node_tasks) >= tasks ? node_tasks : 0;
    }
    request->gpu_cpus = count_of(sources, SUBMIT_CPUS_PER_GPU);
    if (request->gpu_cpus == 0)
        request->gpu_cpus = product(count_of(sources, SUBMIT_TASKS_PER_GPU), MAX(1, task_cpus));
    if (task_cpus > (sources->fields->is_queue ? 1 : 0)) /* a listing shows 1 for a job without -c */
        request->flags |= REQUEST_CPUS_PER_TASK;
}

static gboolean read_gpu_option(const Sources *sources, SubmitOption which, GpuScope scope, gint32 times)
{
    Request trial = *sources->request;
    trial.gpu_scope = scope;
    if (!read_option_gpus(sources, which, trial.gpus))
        return FALSE;
    trial.gpus[0].count = product(trial.gpus[0].count, times);
    gint64 recorded = count_gpus(sources->totals.asked.gpus);
    if (recorded > 0 && recorded != count_gpus(request_totals(&trial).gpus))
        return FALSE;
    if (trial.gpus[0].type == 0 && trial.gpus[1].count == 0 && sources->totals.asked.gpus[1].count == 0)
        trial.gpus[0].type = sources->totals.asked.gpus[0].type; /* a submit plug-in chose it */
    *sources->request = trial;
    return TRUE;
}

static void choose_gpus(const Sources *sources)
{
    Request *request = sources->request;
    /* The request has no tasks if its CPUs do not divide among them, but its GPUs still go by them. */
    gint32 lost_tasks = request->tasks == 0 ? count_tasks(sources) : 0;
    GpuScope task_scope = lost_tasks > request->nodes_min ? GPUS_PER_JOB : GPUS_PER_TASK;
    gint32 task_times = task_scope == GPUS_PER_JOB ? lost_tasks : 1;
    if (read_gpu_option(sources, SUBMIT_GRES, GPUS_PER_NODE, 1) ||
        read_gpu_option(sources, SUBMIT_GPUS_PER_NODE, GPUS_PER_NODE, 1) ||
        read_gpu_option(sources, SUBMIT_GPUS_PER_SOCKET, GPUS_PER_NODE,
                        MAX(1, count_of(sources, SUBMIT_SOCKETS_PER_NODE))) ||
        read_gpu_option(sources, SUBMIT_GPUS_PER_TASK, task_scope, task_times) ||
        read_gpu_option(sources, SUBMIT_TRES_PER_TASK, task_scope, task_times) ||
        read_gpu_option(sources, SUBMIT_GPUS, GPUS_PER_JOB, 1))
        return;

    const RecordedTotals *totals = &sources->totals;
    memcpy(request->gpus, totals->asked_gpus_known ? totals->asked.gpus : totals->held.gpus,
           sizeof request->gpus);
    if (!totals->asked_gpus_known && request->gpus[0].type != 0)
        request->flags |= REQUEST_TYPE_OBSERVED;

    /* GPUs that only the script asked for were most likely per node, which a split would multiply. */
    if (request->gpus[0].count > 0 && request->nodes_max > request->nodes_min) {
        gint64 held = count_gpus(totals->held.gpus);
        gboolean is_total = totals->held.nodes > request->nodes_min && held == count_gpus(request->gpus);
        request->gpu_scope = is_total || request->nodes_min > 1 ? GPUS_PER_JOB : GPUS_PER_NODE;
    }
}

static gboolean read_memory_option(const Sources *sources, SubmitOption which, MemoryScope scope)
{
    Request trial = *sources->request;
    if (option(sources, which) == NULL || !parse_size(option(sources, which), &trial.mem_mb))
        return FALSE;
    trial.mem_scope = trial.mem_mb > 0 ? scope : MEMORY_WHOLE_NODE;

    /* sacct may round a total to two decimals of its unit. */
    gint64 recorded = sources->totals.mem_scope == MEMORY_PER_JOB ? sources->totals.asked.mem_mb : 0;
    if (recorded > 0 && trial.mem_mb > 0 && scope == MEMORY_PER_NODE &&
        ABS(request_totals(&trial).mem_mb - recorded) > recorded / 100)
        return FALSE;
    *sources->request = trial;
    return TRUE;
}

static void choose_memory(const Sources *sources)
{
    if (read_memory_option(sources, SUBMIT_MEM, MEMORY_PER_NODE) ||
        read_memory_option(sources, SUBMIT_MEM_PER_CPU, MEMORY_PER_CPU) ||
        read_memory_option(sources, SUBMIT_MEM_PER_GPU, MEMORY_PER_GPU))
        return;

    Request *request = sources->request;
    const RecordedTotals *totals = &sources->totals;
    request->mem_scope = totals->mem_scope;
    request->mem_mb = totals->asked.mem_mb;
    if (request->mem_scope == MEMORY_PER_JOB && request->mem_mb == 0)
        request->mem_mb = totals->held.mem_mb;
    if (request->mem_scope != MEMORY_WHOLE_NODE && request->mem_mb == 0)
        request->mem_scope = MEMORY_UNSTATED;
    if (request->mem_scope == MEMORY_PER_JOB && totals->asked.nodes == 1 && totals->held.nodes > 1 &&
        totals->held.mem_mb == request->mem_mb * totals->held.nodes)
        request->mem_scope = MEMORY_PER_NODE;
}

static Name intern_option(const Sources *sources, SubmitOption which)
{
    const char *value = option(sources, which);
    return value != NULL && strchr(value, '/') == NULL ? names_intern(sources->trace->names, value) : 0;
}

static void choose_placement(const Sources *sources)
{
    const Fields *fields = sources->fields;
    Request *request = sources->request;
    const char *partition = is_absent(fields->text[FIELD_PARTITION]) ? "" : fields->text[FIELD_PARTITION];
    const char *listed = option(sources, SUBMIT_PARTITION);
    if (listed != NULL && (*partition == '\0' || word_index(listed, ',', partition) >= 0))
        partition = listed;
    request->partitions = names_intern(sources->trace->names, partition);

    request->constraint = is_absent(fields->text[FIELD_CONSTRAINTS])
                              ? intern_option(sources, SUBMIT_CONSTRAINT)
                              : names_intern(sources->trace->names, fields->text[FIELD_CONSTRAINTS]);
    request->required_nodes = intern_option(sources, SUBMIT_NODELIST);
    request->excluded_nodes = intern_option(sources, SUBMIT_EXCLUDE);

    const char *exclusive = option(sources, SUBMIT_EXCLUSIVE);
    if (exclusive != NULL)
        request->flags |= is_one_of(exclusive, "user|mcs") ? REQUEST_EXCLUSIVE_USER
                          : same_word(exclusive, "topo")   ? REQUEST_EXCLUSIVE_TOPO
                                                           : REQUEST_EXCLUSIVE;
    else if (option(sources, SUBMIT_OVERSUBSCRIBE) != NULL)
        request->flags |= REQUEST_OVERSUBSCRIBE;
    if (count_of(sources, SUBMIT_THREADS_PER_CORE) == 1 ||
        g_strcmp0(option(sources, SUBMIT_HINT), "nomultithread") == 0 ||
        (count_of(sources, SUBMIT_TASKS_PER_CORE) == 1 && request->task_cpus <= 1))
        request->flags |= REQUEST_ONE_THREAD;
}

static void warn_of_unmodelled(const Sources *sources)
{
    for (SubmitOption which = FIRST_UNMODELLED_OPTION; which < SUBMIT_OPTION_COUNT; which++)
        if (option(sources, which) != NULL)
            warn_as(sources->trace->warnings, GPUSIM_KIND_NOT_MODELLED,
                    "Some jobs use --%s, which is not modelled.", submit_option_name(which));
    Warnings *warnings = sources->trace->warnings;
    if (option(sources, SUBMIT_QOS) != NULL && strchr(option(sources, SUBMIT_QOS), ',') != NULL)
        warn_as(warnings, GPUSIM_KIND_NOT_MODELLED,
                "Some jobs list several QOS in --qos, which is not modelled: each has the one that it ran "
                "under.");
    if (sources->line->unknown != NULL && warnings_count(warnings) < MOST_WARNINGS) {
        g_autofree char *name = g_strndup(sources->line->unknown, MOST_NAME_LENGTH);
        warn_as(warnings, GPUSIM_KIND_NOT_MODELLED, "Some jobs use the unknown option %s, which is ignored.",
                g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '?'));
    }
}

/* scontrol of Slurm 26.05 always shows Exclusive, but squeue need not. */
static void note_sharing_shown(GpusimTrace *trace, const Fields *fields)
{
    const char *sharing = fields->text[FIELD_SHARING];
    if (fields->is_queue && fields->column[FIELD_EXCLUSIVE] == NULL && is_one_of(sharing, "NO|OK"))
        trace->sharing_shown = MAX(trace->sharing_shown, same_word(sharing, "OK") ? SHOWN_OK : SHOWN_NO);
}

static guint32 read_asked_limit(const SubmitLine *line)
{
    gint64 limit_s = 0;
    gboolean is_read =
        line->value[SUBMIT_TIME] != NULL && parse_slurm_limit(line->value[SUBMIT_TIME], &limit_s);
    return is_read ? (guint32)MIN(limit_s, G_MAXUINT32) : 0;
}

gboolean read_request(GpusimTrace *trace, const Fields *fields, guint component, gboolean is_pending,
                      Request *request, guint32 *asked_s, GError **error)
{
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, fields->text[FIELD_SUBMIT_LINE], component);
    Sources sources = {.trace = trace,
                       .fields = fields,
                       .line = &line,
                       .request = request,
                       .knows_command = line.words[0] != NULL ||
                                        (!fields->is_queue && !is_absent(fields->text[FIELD_GRES_PER_JOB]))};
    if (!read_totals(trace, fields, &sources.totals, error) ||
        !take_option_fields(&line, fields, &sources.totals, error))
        return FALSE;

    Totals stated = sources.totals.asked;
    *request = (Request){.held = sources.totals.held};
    if (!is_absent(fields->text[FIELD_REQ_TRES]))
        request->flags |= REQUEST_FROM_TRES;
    else if (sources.totals.asked.cpus > 0 && sources.totals.held.cpus == 0)
        request->flags |= REQUEST_PLAIN_CPUS;
    if (is_pending)
        choose_pending_nodes(&sources);
    else
        choose_nodes(&sources);
    choose_cpus(&sources);
    choose_gpus(&sources);
    if (count_gpus(request_totals(request).gpus) == 1)
        request->gpu_milli = (gint32)sources.totals.gpu_milli;
    choose_memory(&sources);
    choose_placement(&sources);
    read_conditions(trace, fields, &line, request);
    warn_of_unmodelled(&sources);
    note_sharing_shown(trace, fields);
    *asked_s = read_asked_limit(&line);
    return *fields->text[FIELD_FORM] == '\0' || form_read(trace, fields, &stated, request, error);
}
