/* What gpusim can replay and Slurm refuses. Each rule is one of slurmctld's own, and none depends on its
 * release. What gpusim cannot replay either, such as a node that is defined twice, is an error elsewhere. */
#include "config/building/build.h"

#include "base/words.h"

#define CPU_UNITS "CR_CPU|CR_Core|CR_Socket|CR_CPU_Memory|CR_Core_Memory|CR_Socket_Memory"

static const char *setting(const Draft *draft, const char *key)
{
    return entry_text(draft->global, key);
}

static gboolean is_set(const Draft *draft, const char *key)
{
    return entry_get(draft->global, key) != NULL;
}

/* Whether a setting that is a list has one of the words "a|b|c". */
static gboolean has_word(const Draft *draft, const char *key, const char *choices)
{
    g_auto(GStrv) words = g_strsplit(setting(draft, key), ",", -1);
    for (char **word = words; *word != NULL; word++)
        if (is_one_of(*word, choices))
            return TRUE;
    return FALSE;
}

static void refuse(GpusimCluster *cluster, const Entry *entry, const char *key, const char *cause)
{
    const Item *item = entry_get(entry, key);
    warn_about(cluster->warnings, GPUSIM_KIND_REFUSED, key, "%s: Slurm refuses %s=%.80s: %s.",
               item->origin.place, key, item->value, cause);
}

static gboolean preempts(const Draft *draft)
{
    return has_word(draft, "PreemptType", "preempt/partition_prio|preempt/qos");
}

static gboolean has_preempt_mode(const Draft *draft)
{
    return has_word(draft, "PreemptMode", "CANCEL|REQUEUE|SUSPEND");
}

static gboolean is_type_without_mode(const Draft *draft)
{
    return preempts(draft) && !has_preempt_mode(draft);
}

static gboolean is_mode_without_type(const Draft *draft)
{
    return has_preempt_mode(draft) && !preempts(draft);
}

static gboolean suspends_without_gang(const Draft *draft)
{
    return same_word(setting(draft, "PreemptMode"), "SUSPEND");
}

static gboolean lacks_cpu_unit(const Draft *draft)
{
    return has_word(draft, "SelectType", "select/cons_tres|select/cons_res") &&
           !has_word(draft, "SelectTypeParameters", CPU_UNITS);
}

static gboolean has_cpu_unit_under_linear(const Draft *draft)
{
    return has_word(draft, "SelectType", "select/linear") &&
           has_word(draft, "SelectTypeParameters", CPU_UNITS);
}

static gboolean shares_without_cons_tres(const Draft *draft)
{
    return has_word(draft, "GresTypes", "shard|mps") &&
           has_word(draft, "SelectType", "select/linear|select/cons_res");
}

static gboolean never_forgets_usage(const Draft *draft)
{
    const char *half_life = setting(draft, "PriorityDecayHalfLife");
    return half_life[strspn(half_life, "0:-")] == '\0' && !is_set(draft, "PriorityUsageResetPeriod");
}

static gboolean allows_no_jobs(const Draft *draft)
{
    return has_word(draft, "MaxJobCount", "0");
}

static gboolean contains_without_hold(const Draft *draft)
{
    return has_word(draft, "PrologFlags", "NoHold") && has_word(draft, "PrologFlags", "Contain|X11");
}

static const struct {
    const char *key;
    gboolean (*is_broken)(const Draft *draft); /* asked only if the key is set */
    const char *cause;
} rules[] = {
    {"PreemptType", is_type_without_mode, "it needs a global PreemptMode other than OFF, such as REQUEUE"},
    {"PreemptMode", is_mode_without_type, "it needs PreemptType=preempt/partition_prio or preempt/qos"},
    {"PreemptMode", suspends_without_gang, "it must be SUSPEND,GANG"},
    {"SelectTypeParameters", lacks_cpu_unit,
     "this SelectType needs CR_CPU, CR_Core or CR_Socket, with or without _Memory"},
    {"SelectTypeParameters", has_cpu_unit_under_linear,
     "select/linear takes no CR_CPU, CR_Core or CR_Socket"},
    {"GresTypes", shares_without_cons_tres, "shard and mps need SelectType=select/cons_tres"},
    {"PriorityDecayHalfLife", never_forgets_usage, "without decay it needs a PriorityUsageResetPeriod"},
    {"MaxJobCount", allows_no_jobs, "it must be at least 1"},
    {"PrologFlags", contains_without_hold, "NoHold cannot go with Contain or X11"},
};

/* A pattern for each word that these settings may hold. */
static const struct {
    const char *key, *pattern;
} vocabularies[] = {
    {"SelectTypeParameters",
     "CR_(CPU|Core|Socket)(_Memory)?|CR_(Memory|LLN|Pack_Nodes|ONE_TASK_PER_CORE|CORE_DEFAULT_DIST_BLOCK|"
     "NO_DIST_TOPO_BLOCK)|LL_SHARED_GRES|MULTIPLE_SHARING_GRES_PJ|ENFORCE_BINDING_GRES|ONE_TASK_PER_SHARING_"
     "GRES|"
     "OTHER_CONS_T?RES|NHC_\\w+|NONE"},
    {"AccountingStorageType", "accounting_storage/(slurmdbd|none|filetxt|ctld_relay)"},
    {"AccountingStorageTRES", "cpu|mem|energy|node|billing|vmem|pages|(gres|license|bb|fs|ic)/.+"},
    {"AuthType", "(auth/)?(munge|slurm|jwt|none)"},
    {"JobAcctGatherType", "(jobacct_gather/)?(cgroup|linux|none)"},
    {"ProctrackType", "(proctrack/)?(cgroup|linuxproc|pgid|cray|cray_aries)"},
    {"TaskPlugin", "(task/)?(affinity|cgroup|cray|cray_aries|none)"},
    {"EnforcePartLimits", "ALL|ANY|YES|NO|UP|DOWN|TRUE|FALSE|[012]"},
    {"PrologFlags", "Alloc|Contain|RunInJob|DeferBatch|NoHold|ForceRequeueOnFail|Serial|X11"},
};

static void check_words(GpusimCluster *cluster, const Draft *draft, const char *key, const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("^(%s|)$", pattern);
    g_auto(GStrv) words = g_strsplit(setting(draft, key), ",", -1);
    for (char **word = words; *word != NULL; word++)
        if (!g_regex_match_simple(whole, *word, G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
            g_autofree char *cause = g_strdup_printf("it does not know the word %.60s", *word);
            refuse(cluster, draft->global, key, cause);
            return;
        }
}

static guint count_hosts(const Entry *entry, const char *list)
{
    g_autoptr(GPtrArray) hosts = entry_expand(entry, list, entry->origin, NULL);
    return hosts != NULL ? hosts->len : 0;
}

static void check_addresses(GpusimCluster *cluster, const Entry *line, const char *key)
{
    const Item *item = entry_get(line, key);
    if (item == NULL || item->origin.place != line->origin.place)
        return;
    guint addresses = count_hosts(line, item->value);
    if (addresses > 1 && addresses < count_hosts(line, line->name))
        refuse(cluster, line, key, "the line has more nodes than that");
}

static void check_lines(GpusimCluster *cluster, const Draft *draft)
{
    gboolean lists_all_qos = accounting_find_qos(&cluster->accounting, "normal") >= 0;
    for (guint i = 0; i < draft->partitions->len; i++) {
        const char *qos = entry_text(draft->partitions->pdata[i], "QOS");
        if (lists_all_qos && cluster->partitions[i].own_qos < 0 && !is_one_of(qos, "|N/A|NONE"))
            refuse(cluster, draft->partitions->pdata[i], "QOS", "there is no such QOS");
    }
    for (guint i = 0; i < draft->entries->len; i++) {
        const Entry *entry = g_ptr_array_index(draft->entries, i);
        if (entry->scope == SCOPE_NODE && entry->name != NULL) {
            check_addresses(cluster, entry, "NodeAddr");
            check_addresses(cluster, entry, "NodeHostname");
        }
    }
}

/* A file without a controller is an excerpt, in which what is missing may only have been left out. */
static void note_missing(GpusimCluster *cluster, const Draft *draft, const char *key, const char *effect)
{
    gboolean is_whole = is_set(draft, "SlurmctldHost");
    warn_about(is_whole ? cluster->warnings : cluster->omissions, GPUSIM_KIND_REFUSED, key,
               "The configuration has no %s, so %s.", key, effect);
}

static void check_gres_types(GpusimCluster *cluster, const Draft *draft)
{
    gboolean has_gpus = FALSE;
    for (guint i = 0; i < cluster->node_count; i++)
        has_gpus |= cluster->nodes[i].gpus > 0;
    if (!has_gpus || has_word(draft, "GresTypes", "gpu"))
        return;
    const Item *item = entry_get(draft->global, "GresTypes");
    if (item == NULL)
        note_missing(cluster, draft, "GresTypes", "Slurm refuses every job that asks for a GPU");
    else
        warn_about(cluster->warnings, GPUSIM_KIND_REFUSED, "GresTypes",
                   "%s: GresTypes lacks gpu, so Slurm refuses every job that asks for a GPU.",
                   item->origin.place);
}

static void check_needed_keys(GpusimCluster *cluster, const Draft *draft)
{
    if (!is_set(draft, "SlurmctldHost"))
        note_missing(cluster, draft, "SlurmctldHost", "Slurm does not start");
    if (!is_set(draft, "ClusterName"))
        note_missing(cluster, draft, "ClusterName", "Slurm does not start");
    check_gres_types(cluster, draft);
    if (!g_regex_match_simple("(gres|license|bb|ic)/", setting(draft, "AccountingStorageTRES"),
                              G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return;
    if (!is_set(draft, "AccountingStorageType"))
        note_missing(cluster, draft, "AccountingStorageType",
                     "Slurm refuses its AccountingStorageTRES, which needs slurmdbd");
    else if (has_word(draft, "AccountingStorageType", "accounting_storage/none"))
        refuse(cluster, draft->global, "AccountingStorageTRES",
               "it needs AccountingStorageType=accounting_storage/slurmdbd");
}

void warn_of_refusals(GpusimCluster *cluster, const Draft *draft)
{
    if (!draft->from_slurm_conf)
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
        if (is_set(draft, rules[i].key) && rules[i].is_broken(draft))
            refuse(cluster, draft->global, rules[i].key, rules[i].cause);
    for (gsize i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        check_words(cluster, draft, vocabularies[i].key, vocabularies[i].pattern);
    check_lines(cluster, draft);
    /* YAML that was converted from a slurm.conf leaves these keys out. */
    if (draft->lines > 0)
        check_needed_keys(cluster, draft);
}
