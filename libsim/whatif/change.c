#include "whatif/change.h"

#include "base/duration.h"
#include "base/gpu-speeds.h"
#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"

#include <math.h>

typedef struct ChangeKind ChangeKind;

typedef struct {
    const ChangeKind *kind;
    char *text;           /* a name or a GPU type */
    gint64 amount;        /* unless there is a factor */
    double factor;        /* of the job's own amount, or 0 */
    gboolean of_run_time; /* the factor is of its run time */
    RequestFlags gres;    /* for shards, REQUEST_TIME_SLICED; for mps, REQUEST_MPS too */
    CheckpointKind checkpoint;
} Change;

/* What a reader has. It fails with `error` unset if the value is not of the expected form. */
typedef struct {
    const char *value;
    const GpusimCluster *cluster;
    GError **error;
} Reading;

struct ChangeKind {
    const char *name, *aliases;
    gboolean (*read)(Change *change, Reading reading);
    void (*apply)(const Change *change, Subject *subject);
    const char *expected;
};

static gboolean read_name(Change *change, Reading reading)
{
    change->text = g_strdup(reading.value);
    return TRUE;
}

static gboolean no_such(const char *what, const Suggestion *suggestion, const char *remedy, GError **error)
{
    g_autofree char *hint = suggestion_or(suggestion, remedy);
    return fail(error, "there is no %s %.60s%s", what, suggestion->typed, hint);
}

static gboolean read_partitions(Change *change, Reading reading)
{
    const GpusimCluster *cluster = reading.cluster;
    g_auto(GStrv) names = g_strsplit(reading.value, ",", -1);
    for (char **name = names; *name != NULL; name++) {
        Suggestion suggestion = {.typed = *name};
        for (guint i = 0; i < cluster->partition_count; i++)
            suggestion_consider(&suggestion, cluster->partitions[i].name);
        if (cluster_find_partition(cluster, *name) < 0)
            return no_such("partition", &suggestion, "; a line PartitionName=... Nodes=... makes one",
                           reading.error);
    }
    return read_name(change, reading);
}

static gboolean read_qos(Change *change, Reading reading)
{
    const Accounting *accounting = &reading.cluster->accounting;
    Suggestion suggestion = {.typed = reading.value};
    for (guint i = 0; i < accounting->qos->len; i++)
        suggestion_consider(&suggestion, g_array_index(accounting->qos, Qos, i).name);
    if (accounting_find_qos(accounting, reading.value) < 0 && !same_word(reading.value, "normal"))
        return no_such("QOS", &suggestion, "; a line QOS=... makes one", reading.error);
    return read_name(change, reading);
}

static gboolean read_gpu_type(Change *change, Reading reading)
{
    const Names *types = reading.cluster->gpu_types;
    if (same_word(reading.value, "ANY"))
        reading.value = "";
    Suggestion suggestion = {.typed = reading.value};
    for (Name type = 1; type < names_count(types); type++)
        suggestion_consider(&suggestion, names_text(types, type));
    if (*reading.value != '\0' && cluster_find_gpu_type(reading.cluster, reading.value) == 0)
        return no_such("GPU type", &suggestion, "; gpusim inspect lists the nodes", reading.error);
    return read_name(change, reading);
}

static gboolean read_gres(Change *change, Reading reading)
{
    g_autofree char *text = g_strdup(reading.value);
    g_autoptr(GArray) resources = gres_parse(text);
    if (resources == NULL || resources->len != 1)
        return FALSE;
    const Resource *resource = &g_array_index(resources, Resource, 0);
    int kind = word_index("gpu|shard|mps", '|', resource->name);
    change->amount = resource->count;
    change->gres = (kind > 0 ? REQUEST_TIME_SLICED : 0) | (kind == 2 ? REQUEST_MPS : 0);
    reading.value = resource->type;
    return kind >= 0 && resource->count >= 1 && resource->count <= MAX_NODE_GPUS &&
           read_gpu_type(change, reading);
}

static gboolean read_factor(Change *change, const char *text)
{
    return strpbrk(text, "%xX") != NULL && parse_factor(text, 0.001, 1000, &change->factor);
}

static gboolean read_gpus(Change *change, Reading reading)
{
    return read_factor(change, reading.value) ||
           (parse_count(reading.value, &change->amount) && change->amount <= MAX_COUNT);
}

static gboolean read_cpus(Change *change, Reading reading)
{
    return read_gpus(change, reading) && (change->amount > 0 || change->factor > 0);
}

static gboolean read_size(Change *change, Reading reading)
{
    return read_factor(change, reading.value) ||
           (parse_size(reading.value, &change->amount) && change->amount > 0);
}

static gboolean read_limit(Change *change, Reading reading)
{
    if (!starts_with_word(reading.value, "runtime"))
        return read_factor(change, reading.value) ||
               (parse_slurm_limit(reading.value, &change->amount) && change->amount > 0);
    const char *rest = reading.value + strlen("runtime");
    change->of_run_time = TRUE;
    change->factor = 1;
    return *rest == '\0' || (*rest == '*' && parse_factor(rest + 1, 1, 1000, &change->factor));
}

static gboolean read_use(Change *change, Reading reading)
{
    double percent = 0;
    gboolean ok = parse_use(reading.value, &percent) && percent >= 1;
    change->amount = ok ? (gint64)round(percent) : 0;
    return ok;
}

/* A bare number could be seconds or minutes, so it is refused. */
static gboolean read_cost(Change *change, Reading reading)
{
    return parse_duration(reading.value, 1, &change->amount) && change->amount <= DAY_S &&
           (change->amount == 0 || reading.value[strspn(reading.value, "0123456789.")] != '\0');
}

static gboolean read_checkpoint(Change *change, Reading reading)
{
    change->checkpoint = is_one_of(reading.value, "OnStop|on-stop|on_stop|stop") ? CHECKPOINT_ON_STOP
                         : is_one_of(reading.value, "none|no|off|never")         ? CHECKPOINT_NONE
                                                                                 : CHECKPOINT_PERIODIC;
    return change->checkpoint != CHECKPOINT_PERIODIC ||
           (parse_duration(reading.value, MINUTE_S, &change->amount) && change->amount > 0 &&
            change->amount <= G_MAXINT32);
}

static gint64 new_amount(const Change *change, gint64 old, gint64 most)
{
    double amount = change->factor > 0 ? ceil((double)old * change->factor - 1e-6) : (double)change->amount;
    return (gint64)MIN(amount, (double)most);
}

static void set_partitions(const Change *change, Subject *subject)
{
    subject->request.partitions = names_intern(subject->trace->names, change->text);
}

static void set_qos(const Change *change, Subject *subject)
{
    subject->job.qos = names_intern(subject->trace->names, change->text);
}

static void set_account(const Change *change, Subject *subject)
{
    subject->job.account = names_intern(subject->trace->names, change->text);
}

void replace_gpus(Request *request, GpuCount gpus)
{
    Totals totals = request_totals(request);
    if (request->mem_scope == MEMORY_PER_GPU && gpus.count == 0) {
        request->mem_scope = MEMORY_PER_JOB;
        request->mem_mb = totals.mem_mb;
    }
    if (gpus.count == 0) {
        gint64 for_gpus = MIN(request->gpu_cpus * count_gpus(totals.gpus), MAX_COUNT);
        request->cpus = (gint32)MAX(request->cpus, for_gpus);
        request->gpu_cpus = 0;
    }
    if (gpus.count != count_gpus(totals.gpus) || request->gpus[1].count > 0)
        request->gpu_scope = GPUS_SPREAD_EVENLY;
    else
        gpus.count = request->gpus[0].count;
    memset(request->gpus, 0, sizeof request->gpus);
    memset(request->held.gpus, 0, sizeof request->held.gpus);
    request->gpus[0] = gpus.count > 0 ? gpus : (GpuCount){0};
    request->shards = (GpuCount){0};
    request->flags &= ~(REQUEST_TYPE_OBSERVED | REQUEST_MPS | REQUEST_TIME_SLICED);
}

static void set_gpus(const Change *change, Subject *subject)
{
    Request *request = &subject->request;
    Totals held = request_held(request);
    RequestFlags observed = request->flags & REQUEST_TYPE_OBSERVED;
    replace_gpus(request, (GpuCount){request->gpus[0].type,
                                     (gint32)new_amount(change, count_gpus(held.gpus), MAX_COUNT)});
    request->flags |= observed;
}

static void set_gpu_type(const Change *change, Subject *subject)
{
    Totals held = request_held(&subject->request);
    if (count_gpus(held.gpus) > 0)
        replace_gpus(&subject->request, (GpuCount){names_intern(subject->trace->names, change->text),
                                                   (gint32)MIN(count_gpus(held.gpus), MAX_COUNT)});
}

/* As with sbatch --gres, the amount is for each node. */
static void set_gres(const Change *change, Subject *subject)
{
    Request *request = &subject->request;
    GpuCount gres = {names_intern(subject->trace->names, change->text), (gint32)change->amount};
    replace_gpus(request, change->gres != 0 ? (GpuCount){0} : gres);
    *(change->gres != 0 ? &request->shards : request->gpus) = gres;
    request->gpu_scope = GPUS_PER_NODE;
    request->flags |= change->gres;
}

static void set_cpus(const Change *change, Subject *subject)
{
    Request *request = &subject->request;
    Totals held = request_held(request);
    if (request->gpu_scope == GPUS_PER_TASK) {
        memcpy(request->gpus, held.gpus, sizeof request->gpus);
        request->gpu_scope = GPUS_SPREAD_EVENLY;
    }
    request->cpus = (gint32)new_amount(change, MAX(1, held.cpus), MAX_COUNT);
    request->held.cpus = request->tasks = request->task_cpus = request->node_tasks = request->gpu_cpus = 0;
    request->flags |= REQUEST_PLAIN_CPUS;
}

static void set_mem(const Change *change, Subject *subject)
{
    Request *request = &subject->request;
    gint64 mem_mb = new_amount(change, request_held(request).mem_mb, MAX_MEM_MB);
    if (mem_mb == 0)
        return;
    request->mem_mb = mem_mb;
    request->mem_scope = MEMORY_PER_JOB;
    request->held.mem_mb = 0;
    request->flags &= ~REQUEST_FROM_TRES;
}

/* Limits are whole minutes, as in Slurm. One that follows the run time is never longer than the job's own. */
static void set_limit(const Change *change, Subject *subject)
{
    Job *job = &subject->job;
    gint64 old_s = subject_limit_s(subject);
    if (change->of_run_time ? !job_ended(job) : change->factor > 0 && old_s >= GPUSIM_UNLIMITED)
        return;
    gint64 limit_s = new_amount(change, change->of_run_time ? job->run_s : old_s, GPUSIM_UNLIMITED);
    limit_s = MIN(divide_up(MAX(1, limit_s), MINUTE_S) * MINUTE_S, GPUSIM_UNLIMITED);
    if (change->of_run_time && limit_s >= old_s && subject->trace->has_limits)
        return;
    job->limit_s = limit_s;
    subject->pace.limit_is_short |= limit_s < old_s;
}

static void set_gpu_mem(const Change *change, Subject *subject)
{
    subject->job.gpu_mem_mb = (guint32)new_amount(change, subject->job.gpu_mem_mb, MAX_NODE_MEM_MB);
}

static void set_gpu_use(const Change *change, Subject *subject)
{
    subject->job.gpu_use = (guint8)change->amount;
}

static void set_checkpoint(const Change *change, Subject *subject)
{
    subject->pace.checkpoint.kind = change->checkpoint;
    subject->pace.checkpoint.interval_s = (guint32)change->amount;
}

/* A job that is given only a cost saves when it is stopped. */
static Checkpoint *checkpoint_with_cost(Subject *subject)
{
    Checkpoint *checkpoint = &subject->pace.checkpoint;
    checkpoint->kind = checkpoint->kind != CHECKPOINT_UNSTATED ? checkpoint->kind : CHECKPOINT_ON_STOP;
    return checkpoint;
}

static void set_save_time(const Change *change, Subject *subject)
{
    checkpoint_with_cost(subject)->save_s = (guint32)change->amount;
}

static void set_restore_time(const Change *change, Subject *subject)
{
    checkpoint_with_cost(subject)->restore_s = (guint32)change->amount;
}

static gboolean read_gpu_speeds(Change *change, Reading reading)
{
    return parse_gpu_speeds(reading.value, NULL, NULL) && read_name(change, reading);
}

/* The job keeps its speeds on other types. Of two for one type, the later counts. */
static void set_gpu_speeds(const Change *change, Subject *subject)
{
    g_autofree char *both =
        g_strconcat(trace_text(subject->trace, subject->job.gpu_speeds), ",", change->text, NULL);
    subject->job.gpu_speeds = names_intern(subject->trace->names, both);
}

static const ChangeKind kinds[] = {
    {"SetPartition", "", read_partitions, set_partitions, "one or more partitions"},
    {"SetQOS", "", read_qos, set_qos, "a QOS"},
    {"SetAccount", "", read_name, set_account, "an account"},
    {"SetGres", "", read_gres, set_gres, "one GRES for each node, such as gpu:a100:2, shard:1 or mps:50"},
    {"SetGPUs", "", read_gpus, set_gpus, "a whole number, or a share such as 50%"},
    {"SetGPUType", "", read_gpu_type, set_gpu_type, "a type of GPU, or ANY"},
    {"SetCPUs", "", read_cpus, set_cpus, "a whole number from 1, or a share such as 50%"},
    {"SetMem", "SetMemory", read_size, set_mem, "a size such as 32G, or a share such as 50%"},
    {"SetTimeLimit", "SetTime", read_limit, set_limit,
     "a time such as 4:00:00, a share of the job's own limit such as 50%, or runtime*1.5"},
    {"SetGPUMem", "", read_size, set_gpu_mem, "a size such as 10G, or a share such as 120%"},
    {"SetGPUUtil", "SetGPUUse", read_use, set_gpu_use, "a percentage such as 40%"},
    {"Checkpoint", "SetCheckpoint|CheckpointInterval", read_checkpoint, set_checkpoint,
     "an interval such as 30m, OnStop or none"},
    {"SaveTime", "Save|SaveCost|CheckpointCost", read_cost, set_save_time,
     "a time with its unit, such as 30s, up to a day"},
    {"RestoreTime", "Restore|RestoreCost", read_cost, set_restore_time,
     "a time with its unit, such as 2m, up to a day"},
    {"SetGPUSpeed", "GPUSpeed", read_gpu_speeds, set_gpu_speeds, GPU_SPEEDS_FORM},
};

static void change_clear(gpointer data)
{
    g_free(((Change *)data)->text);
}

GArray *changes_new(void)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_array_set_clear_func(changes, change_clear);
    return changes;
}

const char *change_name(guint index)
{
    return index < G_N_ELEMENTS(kinds) ? kinds[index].name : NULL;
}

static const ChangeKind *kind_of(const Term *term)
{
    for (const ChangeKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        if (term_has_key(term, kind->name) || term_has_key(term, kind->aliases))
            return kind;
    return NULL;
}

gboolean is_change(const Term *term)
{
    return kind_of(term) != NULL;
}

gboolean changes_add(GArray *changes, const Term *term, const GpusimCluster *cluster, GError **error)
{
    Change change = {.kind = kind_of(term)};
    GError *cause = NULL;
    gboolean ok = change.kind->read(&change, (Reading){term->value, cluster, &cause});
    g_array_append_val(changes, change);
    if (cause != NULL)
        g_propagate_error(error, cause);
    return ok || (cause == NULL && term_refuse(term, change.kind->expected, error));
}

void apply_changes(const GArray *changes, Subject *subject)
{
    for (guint i = 0; i < changes->len; i++)
        g_array_index(changes, Change, i).kind->apply(&g_array_index(changes, Change, i), subject);
}

gboolean changes_state_speeds(const GArray *changes)
{
    return changes->len == 1 && g_array_index(changes, Change, 0).kind->apply == set_gpu_speeds;
}

gboolean changes_give_parts(const GArray *changes)
{
    for (guint i = 0; i < changes->len; i++)
        if (g_array_index(changes, Change, i).gres != 0)
            return TRUE;
    return FALSE;
}
