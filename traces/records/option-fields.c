#include "traces/records/option-fields.h"

#include "base/tres.h"
#include "base/words.h"

static const struct {
    Field field;
    SubmitOption option;
} options[] = {
    {FIELD_GRES_PER_NODE, SUBMIT_GRES},
    {FIELD_GRES_PER_JOB, SUBMIT_GPUS},
    {FIELD_GRES_PER_SOCKET, SUBMIT_GPUS_PER_SOCKET},
    {FIELD_GRES_PER_TASK, SUBMIT_TRES_PER_TASK},
    {FIELD_MEM_PER_NODE, SUBMIT_MEM},
    {FIELD_MEM_PER_CPU, SUBMIT_MEM_PER_CPU},
    {FIELD_MEM_PER_GPU, SUBMIT_MEM_PER_GPU},
    {FIELD_CPUS_PER_GPU, SUBMIT_CPUS_PER_GPU},
    {FIELD_CPUS_PER_TASK, SUBMIT_CPUS_PER_TASK},
    {FIELD_TASKS, SUBMIT_TASKS},
    {FIELD_TASKS_PER_NODE, SUBMIT_TASKS_PER_NODE},
    {FIELD_SOCKETS_PER_NODE, SUBMIT_SOCKETS_PER_NODE},
    {FIELD_REQUIRED_NODES, SUBMIT_NODELIST},
    {FIELD_EXCLUDED_NODES, SUBMIT_EXCLUDE},
    {FIELD_SWITCHES, SUBMIT_SWITCHES},
    {FIELD_SEGMENT, SUBMIT_SEGMENT},
    {FIELD_NICE, SUBMIT_NICE},
    {FIELD_ASKED_LIMIT, SUBMIT_TIME},
};

/* The field as its option's value, or NULL if it says that the option was not given. */
static const char *option_value(Field field, const char *text)
{
    if (is_absent(text) || (field == FIELD_TASKS_PER_NODE && is_one_of(text, "0|*")))
        return NULL;
    if (field != FIELD_MEM_PER_GPU && field != FIELD_CPUS_PER_GPU)
        return text;

    /* Slurm shows an amount for each GPU as gres/gpu:8. */
    const char *amount = text + strlen(text);
    while (amount > text && amount[-1] != ':' && amount[-1] != '=')
        amount--;
    return amount;
}

static gboolean check_fields(const Fields *fields, GError **error)
{
    gint64 amount = 0;
    for (Field field = FIELD_MEM_PER_NODE; field <= FIELD_MEM_PER_GPU; field++) {
        const char *size = option_value(field, fields->text[field]);
        if (size != NULL && !parse_size(size, &amount))
            return fields_refuse(fields, field, "a size such as 16G, or a number of MiB", error);
    }
    const char *cpus = option_value(FIELD_CPUS_PER_GPU, fields->text[FIELD_CPUS_PER_GPU]);
    if (cpus != NULL && !parse_count(cpus, &amount))
        return fields_refuse(fields, FIELD_CPUS_PER_GPU, "a whole number, or a form such as gres/gpu:8",
                             error);
    for (Field field = FIELD_GRES_PER_NODE; field <= FIELD_GRES_PER_TASK; field++) {
        g_autofree char *copy = g_strdup(fields->text[field]);
        g_autoptr(GArray) resources = is_absent(copy) ? NULL : gres_parse(copy);
        if (resources == NULL && !is_absent(fields->text[field]))
            return fields_refuse(fields, field, "a form such as gres:gpu:a100:2, not cut short", error);
    }
    return TRUE;
}

gboolean take_option_fields(SubmitLine *line, const Fields *fields, const RecordedTotals *totals,
                            GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
        const char *value = option_value(options[i].field, fields->text[options[i].field]);
        if (value != NULL)
            line->value[options[i].option] = value;
    }

    /* The words of scontrol and squeue, then those of their JSON. */
    const char *sharing = fields->text[FIELD_SHARING];
    const char *exclusive = fields->text[FIELD_EXCLUSIVE];
    if (is_one_of(exclusive, "NODE|USER|MCS|TOPO|true|yes|1"))
        line->value[SUBMIT_EXCLUSIVE] = exclusive;
    else if (*exclusive == '\0' && is_one_of(sharing, "NO|USER|MCS|TOPO|none"))
        line->value[SUBMIT_EXCLUSIVE] = sharing;
    else if (is_one_of(sharing, "YES|shared|oversubscribe"))
        line->value[SUBMIT_OVERSUBSCRIBE] = "";

    /* Up to Slurm 24.05 a job with --mem-per-gpu shows 0 for each node, as one with --mem=0 does. */
    gboolean has_gpu_total = totals->asked.mem_mb > 0 && totals->asked.gpus[0].count > 0;
    if (strcmp(fields->text[FIELD_MEM_PER_NODE], "0") == 0 &&
        (line->value[SUBMIT_MEM_PER_GPU] != NULL || (has_gpu_total && fields->is_queue)))
        line->value[SUBMIT_MEM] = NULL;
    return check_fields(fields, error);
}
