/* Each amount is lowered alone, and then all together. If the least of an amount helps, bisection finds the
 * most that helps as much. Only what a replay has confirmed is offered. */
#include "engine/tryout/alternatives.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "engine/tryout/amounts.h"
#include "traces/tried/options.h"

enum {
    MOST_ALTERNATIVES = 5,
    MOST_PARTITIONS_TRIED = 16,

    /* A large trace gets fewer replays. */
    JOBS_REPLAYED = 500000,
    LEAST_PROBES = 12,
    MOST_PROBES = 200,
};

/* Options that only narrow a job's choice of nodes. */
static const SubmitOption narrowing[] = {SUBMIT_EXCLUSIVE,  SUBMIT_CONSTRAINT, SUBMIT_NODELIST,
                                         SUBMIT_EXCLUDE,    SUBMIT_SWITCHES,   SUBMIT_SEGMENT,
                                         SUBMIT_CONTIGUOUS, SUBMIT_RESERVATION};

typedef struct {
    const Prober *prober;
    guint index;
    const SubmitLine *original;
    SubmitLine base; /* the same, with the names put right */
    GArray *amounts; /* of JobAmount */
    gboolean cannot_run;
    gint64 worthwhile_s; /* the longest wait that is an improvement */
    gint64 best_s;       /* of those found by lowering amounts */
    guint probes_left;
    GArray *found;
    GStringChunk *texts;
    GError **error;
} Finder;

/* The wait with these options, or NEVER if it is longer than `longest_s`. */
static gint64 try_options(Finder *finder, const SubmitLine *line, gint64 longest_s)
{
    if (finder->probes_left == 0 || *finder->error != NULL)
        return NEVER;
    finder->probes_left--;
    g_autofree char *text = submit_line_format(line, finder->original->words[0]);
    Probe probe;
    probe_job(finder->prober, finder->index, text, longest_s, &probe, finder->error);
    refusal_clear(&probe.refusal);
    return probe.wait_s;
}

static void offer(Finder *finder, const SubmitLine *line, gint64 wait_s)
{
    SubmitLine with = {0};
    SubmitLine without = {0};
    for (SubmitOption option = 0; option < SUBMIT_OPTION_COUNT; option++) {
        gboolean differs = g_strcmp0(line->value[option], finder->original->value[option]) != 0;
        with.value[option] = differs ? line->value[option] : NULL;
        without.value[option] = differs && line->value[option] == NULL ? "" : NULL;
    }
    g_autofree char *added = g_strchug(submit_line_format(&with, ""));
    g_autofree char *dropped = g_strchug(submit_line_format(&without, ""));
    GpusimAlternative alternative = {.size = sizeof alternative,
                                     .with = g_string_chunk_insert_const(finder->texts, added),
                                     .without = g_string_chunk_insert_const(finder->texts, dropped),
                                     .wait_s = wait_s,
                                     .starts_now = wait_s <= PASS_DELAY_S};
    if (with.value[SUBMIT_TIME] != NULL)
        parse_slurm_limit(with.value[SUBMIT_TIME], &alternative.limit_s);
    for (guint i = 0; i < finder->found->len; i++) {
        const GpusimAlternative *known = &g_array_index(finder->found, GpusimAlternative, i);
        if (known->with == alternative.with && known->without == alternative.without)
            return;
    }
    g_array_append_val(finder->found, alternative);
}

static gboolean try_and_offer(Finder *finder, const SubmitLine *line)
{
    gint64 wait_s = try_options(finder, line, finder->worthwhile_s);
    if (wait_s != NEVER)
        offer(finder, line, wait_s);
    return wait_s != NEVER;
}

/* Raises an amount from its least as far as the job still starts within `longest_s`. */
static void raise_amount(Finder *finder, SubmitLine *line, const JobAmount *amount, gint64 longest_s,
                         gint64 *wait_s)
{
    gint64 low = amount->least / amount->step;
    gint64 high = divide_up(amount->value, amount->step);
    while (high - low > 1) {
        gint64 middle = low + (high - low) / 2;
        SubmitLine trial = *line;
        set_amount(&trial, amount, middle * amount->step, finder->texts);
        gint64 trial_s = try_options(finder, &trial, longest_s);
        *(trial_s != NEVER ? &low : &high) = middle;
        *line = trial_s != NEVER ? trial : *line;
        *wait_s = trial_s != NEVER ? trial_s : *wait_s;
    }
}

/* Lowers `count` amounts, and then gives back of each in turn what makes no difference. */
static void lower_amounts(Finder *finder, const JobAmount *amounts, guint count, gint64 longest_s)
{
    SubmitLine line = finder->base;
    for (guint i = 0; i < count; i++)
        set_amount(&line, &amounts[i], amounts[i].least, finder->texts);
    gint64 wait_s = try_options(finder, &line, longest_s);
    if (wait_s == NEVER)
        return;
    if (!finder->cannot_run)
        longest_s = MIN(longest_s, MAX(PASS_DELAY_S, wait_s + PASS_DELAY_S / 2));
    for (guint i = 0; i < count; i++) {
        SubmitLine restored = line;
        restore_amount(&restored, &amounts[i], &finder->base);
        gint64 restored_s = count > 1 ? try_options(finder, &restored, longest_s) : NEVER;
        line = restored_s != NEVER ? restored : line;
        wait_s = restored_s != NEVER ? restored_s : wait_s;
        if (restored_s == NEVER)
            raise_amount(finder, &line, &amounts[i], longest_s, &wait_s);
    }
    finder->best_s = MIN(finder->best_s, wait_s);
    offer(finder, &line, wait_s);
}

/* The longest wait that is clearly shorter than this one, or -1. */
static gint64 improve_on(gint64 wait_s)
{
    return wait_s == NEVER ? NEVER : wait_s <= PASS_DELAY_S ? -1 : wait_s - MAX(PASS_DELAY_S, wait_s / 10);
}

static void try_less(Finder *finder)
{
    const JobAmount *amounts = (const JobAmount *)finder->amounts->data;
    for (guint i = 0; i < finder->amounts->len; i++)
        lower_amounts(finder, &amounts[i], 1, finder->worthwhile_s);
    gint64 longest_s = MIN(finder->worthwhile_s, improve_on(finder->best_s));
    if (finder->amounts->len > 1 && longest_s >= 0 && (!finder->cannot_run || finder->found->len == 0))
        lower_amounts(finder, amounts, finder->amounts->len, longest_s);
}

/* A number of GPUs for each node may have been meant for the whole job. */
static void try_as_total(Finder *finder, SubmitOption option)
{
    const char *value = finder->base.value[option];
    gint64 gpus = count_option_gpus(&finder->base, option);
    gint64 nodes = submit_line_count(&finder->base, SUBMIT_NODES);
    if (gpus < 2 || strchr(value, ',') != NULL || finder->base.value[SUBMIT_GPUS] != NULL || nodes == 1)
        return;
    SubmitLine line = finder->base;
    line.value[option] = NULL;
    line.value[SUBMIT_GPUS] = option == SUBMIT_GRES ? strchr(value, ':') + 1 : value;
    try_and_offer(finder, &line);
}

static void try_wider_choice(Finder *finder)
{
    SubmitLine line = finder->base;
    if (drop_gpu_types(&line, finder->texts))
        try_and_offer(finder, &line);
    for (gsize i = 0; i < G_N_ELEMENTS(narrowing); i++) {
        line = finder->base;
        if (g_steal_pointer(&line.value[narrowing[i]]) != NULL)
            try_and_offer(finder, &line);
    }
    line = finder->base;
    gboolean may_spread = submit_line_count(&line, SUBMIT_TASKS) > 1 || line.value[SUBMIT_GPUS] != NULL;
    if (may_spread && g_steal_pointer(&line.value[SUBMIT_NODES]) != NULL)
        try_and_offer(finder, &line);
}

/* A job that names no account or QOS passes every list in a replay, so partitions that have one are left out.
 */
static void try_other_partitions(Finder *finder)
{
    const GpusimCluster *cluster = finder->prober->cluster;
    const char *own = finder->base.value[SUBMIT_PARTITION];
    for (guint i = 0; i < MIN(cluster->partition_count, MOST_PARTITIONS_TRIED); i++) {
        const Partition *partition = &cluster->partitions[i];
        SubmitLine line = finder->base;
        line.value[SUBMIT_PARTITION] = partition->name;
        if ((own != NULL ? strcmp(own, partition->name) != 0 : i != cluster->default_partition) &&
            (partition->accounts.allow == NULL || line.value[SUBMIT_ACCOUNT] != NULL) &&
            (partition->qos.allow == NULL || line.value[SUBMIT_QOS] != NULL))
            try_and_offer(finder, &line);
    }
}

/* Returns whether there was anything to put right. */
static gboolean put_names_right(const GpusimCluster *cluster, SubmitLine *line, GStringChunk *texts)
{
    gboolean changes = line->value[SUBMIT_PARTITION] == NULL && lacks_default_partition(cluster);
    if (changes)
        line->value[SUBMIT_PARTITION] = cluster->partitions[0].name;
    for (SubmitOption option = SUBMIT_GRES; option <= SUBMIT_GPUS_PER_SOCKET; option++) {
        g_autofree char *respelt =
            line->value[option] != NULL ? respell_gpu_types(cluster, line->value[option]) : NULL;
        if (g_strcmp0(respelt, line->value[option]) == 0)
            continue;
        line->value[option] = g_string_chunk_insert(texts, respelt);
        changes = TRUE;
    }
    return changes;
}

static int soonest_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(MAX(((const GpusimAlternative *)a)->wait_s, PASS_DELAY_S),
                   MAX(((const GpusimAlternative *)b)->wait_s, PASS_DELAY_S));
}

GArray *find_alternatives(const Prober *prober, guint index, const Run *run, GStringChunk *texts,
                          GError **error)
{
    g_auto(SubmitLine) original = {0};
    submit_line_parse(&original, prober->trace->tried_lines->pdata[index], 0);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(GpusimAlternative));
    g_autoptr(GError) cause = NULL;
    Finder finder = {prober,
                     index,
                     &original,
                     original,
                     .cannot_run = !run_started(run),
                     .worthwhile_s = improve_on(run_started(run) ? run->start - run->submit : NEVER),
                     .best_s = NEVER,
                     .probes_left = CLAMP(JOBS_REPLAYED / prober->job_count, LEAST_PROBES, MOST_PROBES),
                     .found = found,
                     .texts = texts,
                     .error = &cause};
    gboolean is_component = strchr(g_array_index(prober->trace->tried, Job, index).id, '+') != NULL;
    if (finder.worthwhile_s < 0 || run->eligible == GPUSIM_NO_TIME || (is_component && finder.cannot_run))
        return g_steal_pointer(&found);
    gboolean is_mended = finder.cannot_run && put_names_right(prober->cluster, &finder.base, texts) &&
                         try_and_offer(&finder, &finder.base);
    g_autoptr(GArray) amounts = list_amounts(prober->cluster, &finder.base, run);
    finder.amounts = amounts;
    if (!is_mended && finder.cannot_run) {
        try_as_total(&finder, SUBMIT_GRES);
        try_as_total(&finder, SUBMIT_GPUS_PER_NODE);
    }
    if (!is_mended) {
        try_less(&finder);
        try_wider_choice(&finder);
    }
    try_other_partitions(&finder);
    if (cause != NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    g_array_sort(found, soonest_first);
    g_array_set_size(found, MIN(found->len, MOST_ALTERNATIVES));
    return g_steal_pointer(&found);
}
