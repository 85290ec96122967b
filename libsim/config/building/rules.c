/* The global settings of priority, preemption, accounting and licences. */
#include "config/building/build.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "config/draft/tres-values.h"

#define ALWAYS_TRACKED "cpu,mem,energy,node,billing,fs/disk,vmem,pages"

const char *keep_name(GpusimCluster *cluster, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_string_chunk_insert_const(cluster->text, valid);
}

const char *keep_in_lower_case(GpusimCluster *cluster, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return keep_name(cluster, lower);
}

enum {
    DEFAULT_CRED_EXPIRE_S = 120,
    SHORTEST_CRED_EXPIRE_S = 5, /* Slurm takes the default in place of anything shorter */
};

static double read_weight(Values values, const char *key)
{
    return (double)value_count(values, key, G_MAXUINT32, 0);
}

static void read_weights(GpusimCluster *cluster, Values values)
{
    PriorityRules *rules = &cluster->priority;
    rules->age = read_weight(values, "PriorityWeightAge");
    rules->association = read_weight(values, "PriorityWeightAssoc");
    rules->fair_share = read_weight(values, "PriorityWeightFairshare");
    rules->size = read_weight(values, "PriorityWeightJobSize");
    rules->partition = read_weight(values, "PriorityWeightPartition");
    rules->qos = read_weight(values, "PriorityWeightQOS");
    value_tres_weights(cluster, values, "PriorityWeightTRES", rules->tres);

    gboolean weighs =
        rules->tres->len > 0 ||
        rules->age + rules->association + rules->fair_share + rules->size + rules->partition + rules->qos > 0;
    rules->multifactor = value_choice(values, "PriorityType", "priority/basic|priority/multifactor", weighs);
    cluster->lacks_priority_type =
        cluster->from_slurm_conf && entry_get(values.entry, "PriorityType") == NULL;
    if (weighs && !rules->multifactor)
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "The priority weights have no effect under priority/basic; "
                "--set PriorityType=priority/multifactor turns them on.");

    const char *storage = value_text(values, "AccountingStorageType", NULL);
    if (storage != NULL ? same_word(storage, "accounting_storage/slurmdbd") : !cluster->from_slurm_conf)
        return;
    if (rules->multifactor && rules->age + rules->fair_share > 0)
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "As in Slurm, age and fair-share weigh nothing without slurmdbd; "
                "--set AccountingStorageType=accounting_storage/slurmdbd turns them on.");
    rules->age = rules->fair_share = 0;
}

static void read_priority(GpusimCluster *cluster, Values values)
{
    PriorityRules *rules = &cluster->priority;
    gint64 week_s = (gint64)7 * DAY_S;
    read_weights(cluster, values);
    rules->flags = value_words(values, "PriorityFlags", SCOPE_PRIORITY_FLAG, cluster->warnings) |
                   (value_flag(values, "PriorityFavorSmall") ? PRIORITY_FAVOR_SMALL : 0);
    rules->max_age_s = value_limit(values, "PriorityMaxAge", week_s);
    rules->half_life_s = value_limit(values, "PriorityDecayHalfLife", week_s);
    if (rules->half_life_s == GPUSIM_UNLIMITED)
        rules->half_life_s = 0;
    rules->period_s = value_limit(values, "PriorityCalcPeriod", (gint64)5 * MINUTE_S);
    if (rules->period_s <= 0 || rules->period_s == GPUSIM_UNLIMITED)
        values_refuse(values, "PriorityCalcPeriod", "a minute or more");
    rules->dampening = (double)MAX(1, value_count(values, "FairShareDampeningFactor", G_MAXUINT16, 1));
    int reset =
        value_choice(values, "PriorityUsageResetPeriod", "NOW|NONE|DAILY|WEEKLY|MONTHLY|QUARTERLY|YEARLY", 1);
    rules->reset = (UsageReset)MAX(0, reset - 1);
}

/* Slurm falls back to the default where it cannot read a number, which would spoil a comparison. */
static void check_scheduler_numbers(GpusimCluster *cluster, Values values)
{
    g_auto(GStrv) words = g_strsplit(value_text(values, "SchedulerParameters", ""), ",", -1);
    for (char **word = words; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        const Key *key = g_strv_length(parts) == 2 ? key_find(SCOPE_SCHEDULER_WORD, parts[0]) : NULL;
        if (key == NULL || key->support != SUPPORT_MODELLED ||
            g_ascii_string_to_signed(parts[1], 10, -1, G_MAXUINT32, NULL, NULL))
            continue;
        Origin origin = entry_get(values.entry, "SchedulerParameters")->origin;
        g_autofree char *message =
            g_strdup_printf("%s: %s: cannot read \"%.60s\" (expected a whole number up to 4294967295)",
                            origin.place, key->name, parts[1]);
        if (!origin.strict)
            warn(cluster->warnings, "%s.", message);
        else if (values_ok(values))
            set_input_error(values.error, "%s", message);
    }
}

/* The number after "name=" in a global setting that is a list of words. */
static gint64 number_in_list(Values values, const char *key, const char *name, gint64 fallback)
{
    g_auto(GStrv) words = g_strsplit(value_text(values, key, ""), ",", -1);
    for (char **word = words; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        gint64 number = 0;
        if (g_strv_length(parts) == 2 && same_word(parts[0], name) && parse_count(parts[1], &number))
            return number;
    }
    return fallback;
}

/* By default a requeued job waits until the credentials of its last run have expired. */
static gint64 read_requeue_delay(GpusimCluster *cluster, Values values)
{
    gint64 expiry_s = number_in_list(values, "AuthInfo", "cred_expire", 0);
    if (expiry_s < SHORTEST_CRED_EXPIRE_S || expiry_s == DEFAULT_CRED_EXPIRE_S) {
        expiry_s = DEFAULT_CRED_EXPIRE_S;
        g_hash_table_remove(cluster->settings, "AuthInfo"); /* the rest of it is no matter of scheduling */
    }
    return number_in_list(values, "SchedulerParameters", "requeue_delay", expiry_s);
}

static void read_scheduler(GpusimCluster *cluster, Values values)
{
    PreemptRules *rules = &cluster->preemption;
    value_choice(values, "SchedulerType", "sched/backfill|sched/builtin", 0);
    guint words = value_words(values, "SchedulerParameters", SCOPE_SCHEDULER_WORD, cluster->warnings) |
                  value_words(values, "PreemptParameters", SCOPE_PREEMPT_WORD, cluster->warnings);
    value_words(values, "SlurmctldParameters", SCOPE_CONTROLLER_WORD, cluster->warnings);
    check_scheduler_numbers(cluster, values);
    rules->youngest_first = (words & WORD_YOUNGEST_FIRST) != 0;
    rules->type = (PreemptType)value_choice(values, "PreemptType",
                                            "preempt/none|preempt/partition_prio|preempt/qos", 0);
    rules->mode = value_preempt_mode(cluster, values);
    if (rules->mode == PREEMPT_INHERIT)
        rules->mode = PREEMPT_OFF;
    rules->exempt_s = value_duration(values, "PreemptExemptTime", MINUTE_S, 0);
    rules->back_off_s = value_count(values, "KillWait", G_MAXUINT16, 30) +
                        value_count(values, "MessageTimeout", G_MAXUINT16, 10);
    rules->requeue_delay_s = read_requeue_delay(cluster, values);
    rules->requeues = entry_get(values.entry, "JobRequeue") == NULL || value_flag(values, "JobRequeue");
    if (cluster->from_slurm_conf)
        return; /* it has the graver warning that Slurm refuses the two cases below */
    if (rules->type != PREEMPT_NOBODY && rules->mode == PREEMPT_OFF)
        warn_as(cluster->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "Slurm refuses a PreemptType with PreemptMode=OFF; here only a partition or QOS "
                "with a mode of its own is preempted. --set PreemptMode=REQUEUE sets one for all.");
    if (rules->type == PREEMPT_NOBODY && rules->mode != PREEMPT_OFF)
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "PreemptMode has no effect without a PreemptType; "
                "--set PreemptType=preempt/partition_prio or preempt/qos turns it on.");
}

static void read_enforcement(GpusimCluster *cluster, Values values)
{
    Accounting *accounting = &cluster->accounting;
    guint enforced = value_words(values, "AccountingStorageEnforce", SCOPE_ENFORCE_WORD, cluster->warnings);
    if (!cluster->from_slurm_conf && entry_get(values.entry, "AccountingStorageEnforce") == NULL)
        enforced = ENFORCE_LIMITS;
    accounting->enforces_associations = enforced != 0;
    accounting->enforces_limits = (enforced & ENFORCE_LIMITS) != 0;
    accounting->safe = (enforced & ENFORCE_SAFE) != 0;

    const char *added = value_text(values, "AccountingStorageTRES", NULL);
    g_autofree char *tracked = g_strjoin(",", ALWAYS_TRACKED, added, NULL);
    if (added != NULL || cluster->from_slurm_conf)
        accounting->tracked_tres = keep_in_lower_case(cluster, tracked);
}

static void read_licenses(GpusimCluster *cluster, Values values)
{
    g_auto(GStrv) items = g_strsplit_set(value_text(values, "Licenses", ""), ",;", -1);
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit_set(*item, ":*", 2);
        gint64 count = 1;
        if (parts[0] == NULL || *parts[0] == '\0' || (parts[1] != NULL && !parse_count(parts[1], &count))) {
            values_refuse(values, "Licenses", "a form such as matlab:10,ansys:2");
            return;
        }
        g_autofree char *tres = g_strconcat("license/", parts[0], NULL);
        TresAmount license = {keep_in_lower_case(cluster, tres), (double)count};
        g_array_append_val(cluster->licenses, license);
    }
}

gboolean build_rules(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    Values values = {draft->global, error};
    cluster->from_slurm_conf = draft->from_slurm_conf;
    for (guint i = 0; i < draft->global->items->len; i++) {
        const Item *item = &g_array_index(draft->global->items, Item, i);
        if (entry_get(draft->global, item->key->name) == item && item->key->support != SUPPORT_CHECKED)
            g_hash_table_insert(cluster->settings, (gpointer)item->key->name,
                                g_string_chunk_insert(cluster->text, item->value));
    }
    gint64 epilog_s = value_duration(values, "EpilogTime", 1, 0);
    if (epilog_s > DAY_S)
        values_refuse(values, "EpilogTime", "seconds, up to a day");
    cluster->epilog_s = (gint32)MIN(epilog_s, DAY_S);
    read_priority(cluster, values);
    read_scheduler(cluster, values);
    read_enforcement(cluster, values);
    read_licenses(cluster, values);
    return values_ok(values);
}
