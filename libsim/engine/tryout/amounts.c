#include "engine/tryout/amounts.h"

#include "base/duration.h"
#include "base/quantity.h"

enum {
    GIB = 1024,
    SHORTEST_MINUTES = 5,
    YEAR_MINUTES = 365 * 24 * 60,
};

#define LAST_COUNT "\\d+$"

/* Where the count stands in each option's value. */
static const struct {
    SubmitOption option;
    const char *pattern;
} counts[] = {
    {SUBMIT_GRES, "(?:^|,)(?:gres[:/])?(?:gpu|shard|mps)(?::[^:,]+)?:\\K\\d+(?=,|$)"},
    {SUBMIT_GPUS, LAST_COUNT},
    {SUBMIT_GPUS_PER_NODE, LAST_COUNT},
    {SUBMIT_GPUS_PER_TASK, LAST_COUNT},
    {SUBMIT_NODES, "^\\d+"},
    {SUBMIT_TASKS, LAST_COUNT},
    {SUBMIT_TASKS_PER_NODE, LAST_COUNT},
    {SUBMIT_CPUS_PER_TASK, LAST_COUNT},
    {SUBMIT_CPUS_PER_GPU, LAST_COUNT},
};

static void add_amount(GArray *amounts, JobAmount amount)
{
    if (amount.value > amount.least)
        g_array_append_val(amounts, amount);
}

static void add_count(GArray *amounts, SubmitOption option, const char *pattern, const char *text)
{
    g_autoptr(GRegex) form = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    JobAmount amount = {option, .least = 1, .step = 1, .text = text};
    if (!g_regex_match(form, text, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &amount.start, &amount.end))
        return;
    amount.value = MIN(g_ascii_strtoll(text + amount.start, NULL, 10), MAX_COUNT);
    add_amount(amounts, amount);
}

/* A job that cannot run is told the very most that it may have. One that waits gets a round figure, which
 * will still do a little later. */
static void add_limit(GArray *amounts, const Run *run)
{
    gint64 minutes = MIN(run->limit_s / MINUTE_S, YEAR_MINUTES);
    gint64 step = !run_started(run) ? 1 : minutes > 4L * 60 ? 15 : SHORTEST_MINUTES;
    add_amount(amounts,
               (JobAmount){SUBMIT_TIME, minutes, run_started(run) ? SHORTEST_MINUTES : 1, step, NULL, 0, 0});
}

/* A default, or all of a node, is lowered with --mem. */
static void add_memory(GArray *amounts, const GpusimCluster *cluster, const SubmitLine *line, const Run *run)
{
    JobAmount amount = {.option = SUBMIT_MEM};
    for (SubmitOption option = SUBMIT_MEM; option <= SUBMIT_MEM_PER_GPU; option++)
        if (line->value[option] != NULL && parse_size(line->value[option], &amount.value))
            amount.option = option;
    if (amount.value == 0 && run_started(run))
        amount.value = run->mem_mb / run->nodes;
    gboolean is_unknown = amount.value == 0;
    for (guint i = 0; is_unknown && i < cluster->node_count; i++)
        amount.value = MAX(amount.value, cluster->nodes[i].mem_mb + 1);
    amount.least = amount.step =
        amount.value > 8 * (gint64)GIB && amount.option != SUBMIT_MEM_PER_CPU ? GIB : GIB / 8;
    add_amount(amounts, amount);
}

GArray *list_amounts(const GpusimCluster *cluster, const SubmitLine *line, const Run *run)
{
    GArray *amounts = g_array_new(FALSE, FALSE, sizeof(JobAmount));
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        if (line->value[counts[i].option] != NULL)
            add_count(amounts, counts[i].option, counts[i].pattern, line->value[counts[i].option]);
    add_limit(amounts, run);
    add_memory(amounts, cluster, line, run);
    return amounts;
}

void set_amount(SubmitLine *line, const JobAmount *amount, gint64 value, GStringChunk *texts)
{
    g_autofree char *text = NULL;
    if (amount->option == SUBMIT_TIME)
        text = format_slurm_duration(value * MINUTE_S);
    else if (amount->text != NULL)
        text = g_strdup_printf("%.*s%" G_GINT64_FORMAT "%s", amount->start, amount->text, value,
                               amount->text + amount->end);
    else
        text = g_strdup_printf("%" G_GINT64_FORMAT "%c", value % GIB == 0 ? value / GIB : value,
                               value % GIB == 0 ? 'G' : 'M');
    line->value[amount->option] = g_string_chunk_insert_const(texts, text);
}

gboolean drop_gpu_types(SubmitLine *line, GStringChunk *texts)
{
    gboolean has_type = FALSE;
    for (SubmitOption option = SUBMIT_GRES; option <= SUBMIT_GPUS_PER_TASK; option++) {
        /* Slurm does not add up gpu:1,gpu:1. */
        if (line->value[option] == NULL ||
            g_regex_match_simple("\\bgpu:.*\\bgpu:", line->value[option], G_REGEX_RAW | G_REGEX_CASELESS, 0))
            continue;
        const char *pattern = option == SUBMIT_GRES ? "(?<=\\bgpu):(?!\\d+(,|$))[^:,]+" : "^[^:,]+:(?=\\d+$)";
        g_autoptr(GRegex) type = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        g_autofree char *untyped = g_regex_replace_literal(type, line->value[option], -1, 0, "", 0, NULL);
        has_type |= strcmp(untyped, line->value[option]) != 0;
        line->value[option] = g_string_chunk_insert_const(texts, untyped);
    }
    return has_type;
}
