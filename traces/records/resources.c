/* The columns have the true totals. The submit line lacks the script's #SBATCH lines and later changes, so
 * it is believed only about what the columns lose, and only where it agrees with them. */
#include "traces/records/resources.h"

#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"
#include "traces/records/conditions.h"
#include "traces/records/form.h"
#include "traces/records/totals.h"

typedef struct {
    GpusimTrace *trace;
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
    if ((*at == '-' && (at++, !parse_count(at, &most))) || most < least ||
        (sources->totals.asked.nodes != 0 && sources->totals.asked.nodes != least))
        return FALSE;
    sources->request->nodes_min = (gint32)least;
    sources->request->nodes_max = (gint32)most;
    if (most > least && option(sources, SUBMIT_GPUS) == NULL)
        sources->request->flags |= REQUEST_WIDEST;
    return TRUE;
}

static void choose_nodes(Sources *sources)
{
    Request *request = sources->request;
    RecordedTotals *totals = &sources->totals;
    if (read_node_range(sources))
        return;

    /* Without -N, Slurm may split a job between its tasks or its --gpus. */
    gboolean splits = count_of(sources, SUBMIT_TASKS) > 1 || option(sources, SUBMIT_GPUS) != NULL;
    if (splits && sources->knows_command && totals->asked.nodes <= 1 &&
        option(sources, SUBMIT_TASKS_PER_NODE) == NULL &&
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

static void choose_cpus(const Sources *sources)
{
    Request *request = sources->request;
    gint32 nodes = MAX(1, request->nodes_min);
    gint32 node_tasks = count_of(sources, SUBMIT_TASKS_PER_NODE);
    gint32 tasks = count_of(sources, SUBMIT_TASKS);
    gint32 task_cpus = count_of(sources, SUBMIT_CPUS_PER_TASK);
    if (tasks == 0)
        tasks = product(nodes, node_tasks);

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
    if (task_cpus > 0)
        request->flags |= REQUEST_CPUS_PER_TASK;
}

static gboolean read_gpu_option(const Sources *sources, SubmitOption which, GpuScope scope, gint32 times)
{
    if (option(sources, which) == NULL || times == 0)
        return FALSE;
    const char *given = option(sources, which);
    gboolean is_gres = strstr(given, "gres") != NULL || strchr(given, '=') != NULL ||
                       g_str_has_prefix(given, "cpu:") || g_str_has_prefix(given, "gpu:") ||
                       (which == SUBMIT_GRES && !is_digit(*given));
    g_auto(GStrv) items = g_strsplit(given, ",", -1);
    g_autofree char *joined = g_strjoinv(is_gres ? "," : ",gpu:", items);
    g_autofree char *gres = g_strconcat(is_gres ? "" : "gpu:", joined, NULL);

    Request trial = *sources->request;
    trial.gpu_scope = scope;
    if (!read_gres_gpus(sources->trace, gres, trial.gpus) || trial.gpus[0].count == 0)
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
    if (read_gpu_option(sources, SUBMIT_GRES, GPUS_PER_NODE, 1) ||
        read_gpu_option(sources, SUBMIT_GPUS_PER_NODE, GPUS_PER_NODE, 1) ||
        read_gpu_option(sources, SUBMIT_GPUS_PER_SOCKET, GPUS_PER_NODE,
                        count_of(sources, SUBMIT_SOCKETS_PER_NODE)) ||
        read_gpu_option(sources, SUBMIT_GPUS_PER_TASK, GPUS_PER_TASK, 1) ||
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

static void choose_placement(const Sources *sources, const Fields *fields)
{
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
        request->flags |= is_one_of(exclusive, "user|mcs") ? REQUEST_EXCLUSIVE_USER : REQUEST_EXCLUSIVE;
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
            warn(sources->trace->warnings, "Some jobs use --%s, which is not modelled.",
                 submit_option_name(which));
}

/* scontrol, squeue and PBS give some options as fields, which are truer than the submit line. */
static gboolean take_options(SubmitLine *line, const Fields *fields, GError **error)
{
    static const struct {
        Field field;
        SubmitOption option;
    } options[] = {
        {FIELD_GRES_PER_NODE, SUBMIT_GRES},
        {FIELD_GRES_PER_JOB, SUBMIT_GPUS},
        {FIELD_GRES_PER_TASK, SUBMIT_GPUS_PER_TASK},
        {FIELD_MEM_PER_NODE, SUBMIT_MEM},
        {FIELD_MEM_PER_CPU, SUBMIT_MEM_PER_CPU},
        {FIELD_TASKS, SUBMIT_TASKS},
        {FIELD_REQUIRED_NODES, SUBMIT_NODELIST},
        {FIELD_EXCLUDED_NODES, SUBMIT_EXCLUDE},
        {FIELD_NICE, SUBMIT_NICE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if (!is_absent(fields->text[options[i].field]))
            line->value[options[i].option] = fields->text[options[i].field];
    if (is_one_of(fields->text[FIELD_SHARING], "NO|USER|MCS"))
        line->value[SUBMIT_EXCLUSIVE] = fields->text[FIELD_SHARING];
    else if (same_word(fields->text[FIELD_SHARING], "YES"))
        line->value[SUBMIT_OVERSUBSCRIBE] = "";

    gint64 mb = 0;
    for (Field field = FIELD_MEM_PER_NODE; field <= FIELD_MEM_PER_CPU; field++)
        if (!is_absent(fields->text[field]) && !parse_size(fields->text[field], &mb))
            return fields_refuse(fields, field, "a size such as 16G, or a number of MiB", error);
    for (Field field = FIELD_GRES_PER_NODE; field <= FIELD_GRES_PER_TASK; field++) {
        g_autofree char *copy = g_strdup(fields->text[field]);
        g_autoptr(GArray) resources = is_absent(copy) ? NULL : gres_parse(copy);
        if (resources == NULL && !is_absent(fields->text[field]))
            return fields_refuse(fields, field, "a form such as gres:gpu:a100:2, not cut short", error);
    }
    return TRUE;
}

gboolean read_request(GpusimTrace *trace, const Fields *fields, guint component, Request *request,
                      GError **error)
{
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, fields->text[FIELD_SUBMIT_LINE], component);
    Sources sources = {.trace = trace,
                       .line = &line,
                       .request = request,
                       .knows_command =
                           line.words[0] != NULL || !is_absent(fields->text[FIELD_GRES_PER_JOB])};
    if (!take_options(&line, fields, error) || !read_totals(trace, fields, &sources.totals, error))
        return FALSE;

    Totals stated = sources.totals.asked;
    *request = (Request){.held = sources.totals.held};
    if (!is_absent(fields->text[FIELD_REQ_TRES]))
        request->flags |= REQUEST_FROM_TRES;
    else if (sources.totals.asked.cpus > 0 && sources.totals.held.cpus == 0)
        request->flags |= REQUEST_PLAIN_CPUS;
    choose_nodes(&sources);
    choose_cpus(&sources);
    choose_gpus(&sources);
    if (count_gpus(request_totals(request).gpus) == 1)
        request->gpu_milli = (gint16)sources.totals.gpu_milli;
    choose_memory(&sources);
    choose_placement(&sources, fields);
    read_conditions(trace, fields, &line, request);
    warn_of_unmodelled(&sources);
    return *fields->text[FIELD_FORM] == '\0' || form_read(trace, fields, &stated, request, error);
}
