/* How often the first advice cures a planted fault. It takes minutes, so it runs only if $GPUSIM_ADVICE_SEEDS
 * says how many sites of each kind to try. docs/advise.md has its figures. */
#include "tests/tools/faulty-sites.h"
#include "tests/tools/shell.h"

#define SITE "--trace jobs.csv --cluster slurm.conf --threads 1 --format json"
#define FAIR_SHARE "AccountingStorageType=accounting_storage/slurmdbd PriorityWeightFairshare=10000"

enum {
    FIRST_SEED = 201 /* lower ones were used to develop the search */
};

/* A fault counts as planted if `cure` takes a quarter off `metric`. `advice` is a regular expression. */
static const struct {
    Fault fault;
    const char *name, *cure, *metric, *advice;
} kinds[] = {
    {FAULT_BACKFILL_OFF, "backfill off", "SchedulerType=sched/backfill", "wait.mean", "sched/backfill"},
    {FAULT_STRANDED, "stranded by another partition", "PartitionName=gpu PriorityTier=2", "wait.mean",
     "MaxCPUsPerNode|PartitionName=gpu PriorityTier|WeightTRES"},
    {FAULT_STRANDED_IN_PARTITION, "stranded in one partition",
     "PartitionName=cpu Nodes=ALL; PartitionName=gpu PriorityTier=2; Jobs=ALL GPUs=0 SetPartition=cpu",
     "wait.mean", "MaxCPUsPerNode|PartitionName=gpu PriorityTier|WeightTRES"},
    {FAULT_FLOOD, "flood of long jobs", FAIR_SHARE, "wait.user_mean", "Fairshare|MaxTRESPerUser|User=hog"},
    {FAULT_FLOOD_OF_ALIKE, "flood of ordinary jobs", FAIR_SHARE, "wait.user_mean",
     "Fairshare|MaxTRESPerUser|User=hog"},
    {FAULT_MIG_STUCK, "MIG jobs stuck",
     "PartitionName=mig Nodes=ALL PriorityTier=2; Jobs=ALL GPUType=1g.10gb SetPartition=mig", "wait.mean",
     "GrpTRES=gres/gpu:|SetPartition=gpu_mig"},
    {FAULT_NO_LIMITS, "no time limits", "PartitionName=gpu DefaultTime=1:00:00", "wait.mean", "DefaultTime"},
};

typedef struct {
    guint planted, cured;
    guint provable, provable_cured; /* where compare calls the cure better */
    guint named;                    /* not cured, but the cure is the first of the unproven changes */
} Tally;

static json_t *advise_site(void)
{
    return outcome_json(run_shell("gpusim advise --budget 1h " SITE));
}

static void write_site(Fault fault, guint32 seed)
{
    static const double days[] = {4, 7, 10, 14};
    write_faulty_site(fault, seed, days[seed % G_N_ELEMENTS(days)]);
}

static gboolean has_cure(const json_t *entry, gsize kind)
{
    const char *lines = json_string_value(json_object_get(entry, "try"));
    return lines != NULL && g_regex_match_simple(kinds[kind].advice, lines, 0, 0);
}

static void try_site(Tally *tally, gsize kind, guint32 seed)
{
    write_site(kinds[kind].fault, seed);
    json_t *compared =
        outcome_json(run_shell(text_of("gpusim compare " SITE " --try '%s'", kinds[kind].cure)));
    const json_t *change =
        json_object_get(json_object_get(json_array_get(json_object_get(compared, "scenarios"), 1), "change"),
                        kinds[kind].metric);
    if (!(json_number_at(change, "after") < 0.75 * json_number_at(change, "before")))
        return;
    const json_t *document = advise_site();
    const json_t *lead = json_array_get(json_object_get(document, "turned_down"), 0);
    gboolean is_cured = has_cure(json_array_get(json_object_get(document, "advice"), 0), kind);
    gboolean is_provable = g_str_equal(json_string_value(json_object_get(change, "verdict")), "better");
    tally->planted++;
    tally->cured += is_cured;
    tally->provable += is_provable;
    tally->provable_cured += is_provable && is_cured;
    tally->named += !is_cured && json_is_true(json_object_get(lead, "unproven")) && has_cure(lead, kind);
    if (!is_cured)
        cr_log_warn("%s, seed %u: %s", kinds[kind].name, seed,
                    json_string_value(json_object_get(document, "headline")));
}

Test(advise_rate, first_advice_cures_planted_faults, .timeout = 3600)
{
    const char *count = g_getenv("GPUSIM_ADVICE_SEEDS");
    if (count == NULL)
        cr_skip_test("set GPUSIM_ADVICE_SEEDS to measure how often the advice is right");
    guint32 end = FIRST_SEED + (guint32)g_ascii_strtoull(count, NULL, 10);
    guint provable = 0;
    guint cured = 0;
    for (gsize kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        Tally tally = {0};
        for (guint32 seed = FIRST_SEED; seed < end; seed++)
            try_site(&tally, kind, seed);
        cr_log_warn("%s: %u planted, %u cured, %u named as unproven; %u provable, %u of them cured",
                    kinds[kind].name, tally.planted, tally.cured, tally.named, tally.provable,
                    tally.provable_cured);
        provable += tally.provable;
        cured += tally.provable_cured;
    }
    for (guint32 seed = FIRST_SEED; seed < end; seed++) {
        write_site(FAULT_NONE_IDLE, seed);
        const json_t *document = advise_site();
        cr_expect_eq(json_array_size(json_object_get(document, "advice")), 0, "seed %u", seed);
        cr_expect_eq(json_array_size(json_object_get(document, "hardware")), 0, "seed %u", seed);
    }
    cr_assert_geq(cured, 0.9 * provable);
}
