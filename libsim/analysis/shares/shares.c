/* Going through a schedule in order of time, to add up what accounts were due and held under contention. */
#include "analysis/shares/shares.h"

#include "analysis/shares/share-tree.h"
#include "analysis/waits.h"
#include "base/duration.h"
#include "base/words.h"

#include <math.h>

typedef enum {
    STEP_WAITS,
    STEP_GIVES_UP,
    STEP_STARTS, /* after a wait */
    STEP_STARTS_AT_ONCE,
    STEP_ENDS,
    STEP_ENDS_BLOCK,
} StepKind;

/* What each does to the jobs that are there, to those that wait, and to those that run. */
static const struct {
    int jobs, waiting, running;
} effects[] = {
    [STEP_WAITS] = {1, 1, 0},          [STEP_GIVES_UP] = {-1, -1, 0}, [STEP_STARTS] = {0, -1, 1},
    [STEP_STARTS_AT_ONCE] = {1, 0, 1}, [STEP_ENDS] = {-1, 0, -1},
};

enum {
    TIME_BITS = 44,
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
};

typedef struct {
    guint64 moment; /* the pool, and below it the seconds since the counting began */
    guint32 association : 29;
    guint32 kind : 3;
    gint32 amount; /* or the block that ends */
} Step;

typedef struct {
    const GpusimSchedule *schedule;
    gboolean counts_gpus;
    TimeRange counted;
    guint *pools; /* of each partition: the first of those that are linked to it by nodes in common */
    GArray *steps;
    ShareTree *tree;
    const char *key;
    const GPtrArray *holders;
    guint blocks;
    Portion *in_blocks; /* of the pool in hand: block by block, one for each association */
    Portion *totals;    /* one for each holder: over all the time, and then without each block */
} Ledger;

static guint *find_pools(const GpusimCluster *cluster)
{
    guint *pools = g_new0(guint, cluster->partition_count + 1);
    for (guint i = 0; i < cluster->partition_count; i++) {
        pools[i] = i;
        for (guint other = 0; other < i; other++) {
            guint kept = MIN(pools[i], pools[other]);
            guint joined = MAX(pools[i], pools[other]);
            if (kept == joined || !bitset_overlaps(cluster->partitions[i].nodes,
                                                   cluster->partitions[other].nodes, cluster->node_count))
                continue;
            for (guint each = 0; each <= i; each++)
                pools[each] = pools[each] == joined ? kept : pools[each];
        }
    }
    return pools;
}

static void add_step(Ledger *ledger, guint pool, gint64 time, Step step)
{
    gint64 since_s = CLAMP(time, ledger->counted.from, ledger->counted.to) - ledger->counted.from;
    step.moment = (guint64)pool << TIME_BITS | (guint64)since_s;
    g_array_append_val(ledger->steps, step);
}

static void add_run(Ledger *ledger, const Job *job, const Run *run)
{
    gint32 amount = ledger->counts_gpus ? run->gpus : run->cpus;
    gboolean is_stuck = run->state == RUN_NEVER_STARTED && job_wants_to_run(job);
    gint64 until = run_started(run) ? run->start : ledger->schedule->trace->last_time;
    gboolean waits = run->eligible != GPUSIM_NO_TIME && run->eligible < until;
    if (amount <= 0 || !(run_started(run) || (is_stuck && waits)))
        return;
    guint pool = ledger->pools[MAX(0, run->partition)];
    guint32 association = share_tree_find(ledger->tree, job);
    if (waits)
        add_step(ledger, pool, run->eligible, (Step){0, association, STEP_WAITS, amount});
    StepKind kind = !run_started(run) ? STEP_GIVES_UP : waits ? STEP_STARTS : STEP_STARTS_AT_ONCE;
    add_step(ledger, pool, until, (Step){0, association, kind, amount});
    if (run_started(run))
        add_step(ledger, pool, run->end, (Step){0, association, STEP_ENDS, amount});
}

/* A radix sort, since every replicate of a comparison comes here. It keeps the steps of a moment in order. */
static void sort_steps(GArray *steps)
{
    g_autofree Step *spare = g_new(Step, steps->len + 1);
    Step *all = (Step *)steps->data;
    guint64 used = 0;
    for (guint i = 0; i < steps->len; i++)
        used |= all[i].moment;
    for (guint shift = 0; shift < 64; shift += DIGIT_BITS) {
        guint starts[DIGITS + 1] = {0};
        if ((used >> shift) % DIGITS == 0)
            continue;
        for (guint i = 0; i < steps->len; i++)
            starts[1 + (all[i].moment >> shift) % DIGITS]++;
        for (guint digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (guint i = 0; i < steps->len; i++)
            spare[starts[(all[i].moment >> shift) % DIGITS]++] = all[i];
        memcpy(all, spare, steps->len * sizeof *all);
    }
}

static gint64 capacity_of(const Ledger *ledger, guint pool)
{
    const GpusimCluster *cluster = ledger->schedule->cluster;
    g_autofree Bitset *counted = bitset_new(cluster->node_count);
    gint64 capacity = 0;
    for (guint i = pool; i < cluster->partition_count; i++) {
        if (ledger->pools[i] != pool)
            continue;
        BITSET_FOREACH (node, cluster->partitions[i].nodes, cluster->node_count) {
            if (!bitset_has(counted, node))
                capacity += ledger->counts_gpus ? cluster->nodes[node].gpus : cluster->nodes[node].cpus;
            bitset_add(counted, node);
        }
    }
    return capacity;
}

static void divide_pool(Ledger *ledger)
{
    guint members = share_tree_count_members(ledger->tree);
    for (guint total = 0; total <= ledger->blocks; total++) {
        g_autofree Portion *sums = g_new0(Portion, members);
        for (guint block = 0; block < ledger->blocks; block++)
            for (guint i = 0; i < members && block + 1 != total; i++) {
                sums[i].held += ledger->in_blocks[(gsize)block * members + i].held;
                sums[i].claim += ledger->in_blocks[(gsize)block * members + i].claim;
            }
        share_tree_divide(ledger->tree, sums, ledger->totals + (gsize)total * ledger->holders->len);
    }
}

/* Every job of a pool has left by the end of its last block, so nothing is contended between pools. */
static void take_steps(Ledger *ledger)
{
    guint members = share_tree_count_members(ledger->tree);
    gint64 waiting = 0;
    guint64 moment = G_MAXUINT64;
    for (guint i = 0; i < ledger->steps->len; i++) {
        Step step = g_array_index(ledger->steps, Step, i);
        if (step.moment >> TIME_BITS != moment >> TIME_BITS)
            share_tree_set_capacity(ledger->tree, capacity_of(ledger, (guint)(step.moment >> TIME_BITS)));
        if (waiting > 0 && share_tree_count_rivals(ledger->tree) > 1)
            share_tree_advance(ledger->tree, (double)(step.moment - moment));
        moment = step.moment;
        if (step.kind != STEP_ENDS_BLOCK) {
            waiting += effects[step.kind].waiting;
            share_tree_change(ledger->tree, step.association, (gint64)effects[step.kind].jobs * step.amount,
                              (gint64)effects[step.kind].running * step.amount);
            continue;
        }
        share_tree_collect(ledger->tree, ledger->in_blocks + (gsize)step.amount * members);
        if ((guint)step.amount + 1 == ledger->blocks)
            divide_pool(ledger);
    }
}

/* `blocks` may be NULL. */
static void ledger_init(Ledger *ledger, const GpusimSchedule *schedule, const Blocks *blocks)
{
    const GpusimTrace *trace = schedule->trace;
    gint64 from = MAX(find_replay_start(trace), trace->window_start);
    *ledger = (Ledger){
        .schedule = schedule,
        .counted = {from, CLAMP(trace->window_end, from, from + (G_GINT64_CONSTANT(1) << TIME_BITS) - 1)},
        .pools = find_pools(schedule->cluster),
        .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
        .tree = share_tree_new(schedule),
        .blocks = blocks != NULL ? MAX(1, blocks->count) : 1};
    for (guint i = 0; i < trace->jobs->len && !ledger->counts_gpus; i++)
        ledger->counts_gpus = run_started(&schedule->runs[i]) && schedule->runs[i].gpus > 0;
    for (guint i = 0; i < trace->jobs->len; i++)
        for (const Run *run = &schedule->runs[i]; run != NULL; run = schedule_earlier_run(schedule, run))
            add_run(ledger, trace_job(trace, i), run);
    for (guint pool = 0; pool < schedule->cluster->partition_count; pool++)
        for (guint block = 0; block < ledger->blocks && ledger->pools[pool] == pool; block++)
            add_step(ledger, pool, block + 1 < ledger->blocks ? blocks->starts[block + 1] : trace->window_end,
                     (Step){.kind = STEP_ENDS_BLOCK, .amount = (gint32)block});
    ledger->holders = share_tree_list_holders(ledger->tree, &ledger->key);
    ledger->in_blocks = g_new0(Portion, (gsize)ledger->blocks * share_tree_count_members(ledger->tree));
    ledger->totals = g_new0(Portion, (gsize)(1 + ledger->blocks) * ledger->holders->len + 1);
    sort_steps(ledger->steps);
    take_steps(ledger);
}

static void ledger_clear(Ledger *ledger)
{
    g_free(ledger->pools);
    g_array_unref(ledger->steps);
    share_tree_free(ledger->tree);
    g_free(ledger->in_blocks);
    g_free(ledger->totals);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ledger, ledger_clear)

static double distance_in(const Ledger *ledger, guint row)
{
    const Portion *portions = ledger->totals + (gsize)row * ledger->holders->len;
    double apart = 0;
    double total = 0;
    for (guint holder = 0; holder < ledger->holders->len; holder++) {
        apart += fabs(portions[holder].held - portions[holder].due);
        total += portions[holder].held;
    }
    /* Rounded, so that shares that are on target are at a distance of exactly 0. */
    return ledger->holders->len < 2 ? NAN : total > 0 ? round(apart / 2 / total * 1e12) / 1e12 : 0;
}

double shares_distance(const GpusimSchedule *schedule)
{
    g_auto(Ledger) ledger;
    ledger_init(&ledger, schedule, NULL);
    return distance_in(&ledger, 0);
}

void shares_distances_without(const GpusimSchedule *schedule, const Blocks *blocks, double *distances)
{
    g_auto(Ledger) ledger;
    ledger_init(&ledger, schedule, blocks);
    for (guint block = 0; block < blocks->count; block++)
        distances[block] = distance_in(&ledger, 1 + block);
}

static void share_free(gpointer share)
{
    g_free(((GpusimShare *)share)->name);
    g_free(share);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return compare_naturally((*(const GpusimShare *const *)a)->name, (*(const GpusimShare *const *)b)->name);
}

static gboolean has_fair_share(const GpusimCluster *cluster)
{
    return cluster->maui != NULL ? cluster->maui->charge != CHARGE_NOTHING
                                 : cluster->priority.multifactor && cluster->priority.fair_share > 0;
}

GpusimShares *gpusim_shares_new(const GpusimSchedule *schedule)
{
    g_auto(Ledger) ledger;
    ledger_init(&ledger, schedule, NULL);
    g_autofree Portion *of_one = g_new0(Portion, ledger.holders->len + 1);
    share_tree_divide_among_all(ledger.tree, of_one);
    double total = 0;
    for (guint i = 0; i < ledger.holders->len; i++)
        total += ledger.totals[i].held;

    GpusimShares *shares = g_new(GpusimShares, 1);
    *shares = (GpusimShares){.key = ledger.key,
                             .resource = ledger.counts_gpus ? "gpu" : "cpu",
                             .is_in_force = has_fair_share(schedule->cluster),
                             .contended_hours = total / HOUR_S,
                             .distance = distance_in(&ledger, 0),
                             .shares = g_ptr_array_new_with_free_func(share_free)};
    AliasKind kind = strcmp(ledger.key, "user") == 0 ? ALIAS_USER : ALIAS_ACCOUNT;
    for (guint i = 0; i < ledger.holders->len; i++) {
        GpusimShare *share = g_new(GpusimShare, 1);
        *share = (GpusimShare){
            g_utf8_make_valid(trace_show_text(schedule->trace, kind, ledger.holders->pdata[i]), -1),
            of_one[i].due, total > 0 ? ledger.totals[i].due / total : NAN,
            total > 0 ? ledger.totals[i].held / total : NAN};
        g_ptr_array_add(shares->shares, share);
    }
    g_ptr_array_sort(shares->shares, compare_names);
    return shares;
}

void gpusim_shares_free(GpusimShares *shares)
{
    if (shares != NULL)
        g_ptr_array_unref(shares->shares);
    g_free(shares);
}
