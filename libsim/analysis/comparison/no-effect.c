/* Why a changed setting has no effect, where that is known. */
#include "analysis/comparison/differences.h"
#include "analysis/comparison/pairing.h"
#include "base/words.h"

/* One changed setting, in the changed scenario. */
typedef struct {
    const Pairing *pairing;
    const GpusimCluster *cluster;
    const char *key, *value;
    gboolean is_limit;
} Setting;

static gboolean has_key(const Setting *setting, const char *pattern)
{
    return g_regex_match_simple(pattern, setting->key, G_REGEX_ANCHORED | G_REGEX_RAW, 0);
}

static gboolean is_under_policy(const Setting *setting, const char *name)
{
    const char *spec = setting->pairing->sides[AFTER]->policy;
    return strcspn(spec, ":") == strlen(name) && g_str_has_prefix(spec, name);
}

static gboolean changes_nothing(const Setting *setting)
{
    return setting->pairing->comparison->figures.identical > 0;
}

static gboolean is_recorded(const Setting *setting)
{
    return is_under_policy(setting, "recorded");
}

static gboolean is_not_enforced(const Setting *setting)
{
    return setting->is_limit && !setting->cluster->accounting.enforces_limits;
}

static gboolean is_absent_gres(const GpusimCluster *cluster, const char *tres)
{
    if (!g_str_has_prefix(tres, "gres/"))
        return FALSE;
    g_auto(GStrv) parts = g_strsplit(tres + strlen("gres/"), ":", 2);
    const char *kinds = cluster_setting(cluster, "GresTypes");
    if (parts[0] == NULL || is_one_of(parts[0], "shard|mps"))
        return FALSE;
    if (same_word(parts[0], "gpu"))
        return parts[1] != NULL && cluster_find_gpu_type(cluster, parts[1]) == 0;
    return kinds == NULL || word_index(kinds, ',', parts[0]) < 0;
}

static gboolean is_untracked(const GpusimCluster *cluster, const char *tres)
{
    const char *tracked = cluster->accounting.tracked_tres;
    return tracked != NULL && word_index(tracked, ',', tres) < 0;
}

static gboolean holds_for_each_tres(const Setting *setting,
                                    gboolean (*holds)(const GpusimCluster *, const char *))
{
    if (!has_key(setting, "(?!Accounting).*TRES") || *setting->value == '\0')
        return FALSE;
    g_auto(GStrv) amounts = g_strsplit(setting->value, ",", -1);
    for (char **amount = amounts; *amount != NULL; amount++)
        if (!holds(setting->cluster, g_strdelimit(*amount, "=", '\0')))
            return FALSE;
    return TRUE;
}

static gboolean is_not_present(const Setting *setting)
{
    return holds_for_each_tres(setting, is_absent_gres) && changes_nothing(setting);
}

static gboolean is_not_tracked(const Setting *setting)
{
    return holds_for_each_tres(setting, is_untracked);
}

static gboolean needs_multifactor(const Setting *setting)
{
    return has_key(setting, "Priority(Weight|JobFactor|MaxAge|FavorSmall|Flags)|Fair[sS]hare") &&
           !setting->cluster->priority.multifactor;
}

static gboolean needs_fair_share(const Setting *setting)
{
    return has_key(setting, "Priority(Decay|UsageReset)|Fair[sS]hare|TRESBillingWeights") &&
           setting->cluster->priority.fair_share == 0 && changes_nothing(setting);
}

/* A plug-in may read any setting, so there only an unchanged schedule shows that it does not. */
static gboolean needs_slurm(const Setting *setting)
{
    const char *policy = setting->pairing->sides[AFTER]->policy;
    gboolean is_plug_in = strcspn(policy, "/.") < strcspn(policy, ":");
    return has_key(setting, "Scheduler|Preempt|GraceTime") && !is_under_policy(setting, "slurm") &&
           (!is_plug_in || changes_nothing(setting));
}

static gboolean needs_backfill(const Setting *setting)
{
    return has_key(setting, "SchedulerParameters") && strstr(setting->value, "bf_") != NULL &&
           same_word(cluster_setting(setting->cluster, "SchedulerType"), "sched/builtin") &&
           changes_nothing(setting);
}

static gboolean needs_preemption(const Setting *setting)
{
    return has_key(setting, "Preempt(?!Type)|GraceTime") &&
           setting->cluster->preemption.type == PREEMPT_NOBODY && changes_nothing(setting);
}

static gboolean is_default_in_requests(const Setting *setting)
{
    return has_key(setting, "Def(Mem|Cpu|aultTime)") && changes_nothing(setting);
}

/* Unless loading found fault with the change, such as a mistyped name. */
static gboolean is_never_reached(const Setting *setting)
{
    const Warnings *before = setting->pairing->sides[BEFORE]->schedule->cluster->warnings;
    for (const char *const *sentence = warnings_get(setting->cluster->warnings); *sentence != NULL;
         sentence++)
        if (!g_strv_contains(warnings_get(before), *sentence))
            return FALSE;
    return (setting->is_limit || has_key(setting, "Max")) && *setting->value != '\0' &&
           changes_nothing(setting);
}

/* The first that applies is given. */
static const struct {
    gboolean (*applies)(const Setting *setting);
    const char *reason;
    const char *remedy; /* if the real cluster would follow the setting, what would show how */
} reasons[] = {
    {is_recorded, "the policy recorded takes every start from the trace", "Compare under another policy."},
    {is_not_present, "no node has a GRES of that name and type; check its spelling", NULL},
    {is_not_enforced, "Slurm enforces no limits without AccountingStorageEnforce=limits", NULL},
    {is_not_tracked, "Slurm counts only what AccountingStorageTRES lists", NULL},
    {needs_multifactor,
     "under priority/basic, jobs go in order of submission; it needs "
     "PriorityType=priority/multifactor",
     NULL},
    {needs_fair_share, "it acts through fair-share, and PriorityWeightFairshare is 0", NULL},
    {needs_slurm, "this policy does not follow it; --policy slurm does", "Compare under --policy slurm."},
    {needs_backfill, "the bf_ parameters need SchedulerType=sched/backfill", NULL},
    {needs_preemption, "nothing is preempted without a PreemptType", NULL},
    {is_default_in_requests,
     "a default applies only to jobs that state no value, and the recorded requests already contain theirs. "
     "On the real cluster, jobs that relied on the old default would change",
     NULL},
    {is_never_reached, "no job that it applies to is held back by it", NULL},
};

static void explain(Scope scope, const char *name, const char *value, gpointer data)
{
    const Pairing *pairing = data;
    const Key *key = key_find(scope, name);
    Setting setting = {pairing, pairing->sides[AFTER]->schedule->cluster, name, value != NULL ? value : "",
                       key != NULL && key->measure != MEASURE_NONE};
    gsize row = 0;
    while (row < G_N_ELEMENTS(reasons) && !reasons[row].applies(&setting))
        row++;
    if (row == G_N_ELEMENTS(reasons) || (key != NULL && key->support == SUPPORT_IGNORED))
        return;
    g_autofree char *note = g_strdup_printf("%s has no effect: %s.", name, reasons[row].reason);
    warn_about(pairing->comparison->notes, GPUSIM_KIND_NO_EFFECT, name, "%s", note);
    if (reasons[row].remedy != NULL)
        withdraw_verdict(pairing->comparison, "The policy does not follow a setting that is changed.",
                         reasons[row].remedy);
}

/* Loading and replaying know further reasons, and give them as warnings. */
static void repeat_new_warnings(Warnings *notes, const Warnings *before, const Warnings *after)
{
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(after); *each != NULL; each++)
        if (!warnings_contain(before, *each))
            warnings_add(notes, *each);
}

/* What the changed scenario's own what-ifs did. */
static void note_what_ifs(const Pairing *pairing)
{
    const Warnings *notes = pairing->sides[AFTER]->schedule->notes;
    char **common = pairing->sides[BEFORE]->schedule->cluster->what_if_lines;
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(notes); *each != NULL; each++)
        if ((*each)->kind == GPUSIM_KIND_WHAT_IF &&
            !g_strv_contains((const char *const *)common, (*each)->subject))
            warnings_add(pairing->comparison->notes, *each);
}

static gboolean is_used(const GpusimSchedule *schedule, guint partition)
{
    for (guint job = 0; job < schedule->trace->jobs->len; job++)
        if (schedule->runs[job].partition == (gint)partition)
            return TRUE;
    return FALSE;
}

static void note_empty_partitions(const Pairing *pairing)
{
    const GpusimSchedule *after = pairing->sides[AFTER]->schedule;
    for (guint i = 0; i < after->cluster->partition_count; i++) {
        const char *name = after->cluster->partitions[i].name;
        if (cluster_find_partition(pairing->sides[BEFORE]->schedule->cluster, name) < 0 && !is_used(after, i))
            warn(pairing->comparison->notes,
                 "No job runs in the new partition %s. A line such as 'Jobs=30%% SetPartition=%s' moves some "
                 "there.",
                 name, name);
    }
}

/* What an upgrade brings, or a downgrade takes away. */
static void list_behaviours(ReleaseChoice before, ReleaseChoice after, Warnings *differences)
{
    const Behaviour *behaviour = NULL;
    for (guint i = 0; before.schedules == after.schedules && (behaviour = behaviour_at(i)) != NULL; i++)
        if (behaviour->kind != OF_LISTINGS && release_choice_has(before, i) != release_choice_has(after, i))
            warn(differences, "%s (%s Slurm %s)", behaviour->summary,
                 release_choice_has(after, i) ? "new in" : "no longer; it came with",
                 release_name(behaviour->since));
}

void compare_configurations(Pairing *pairing)
{
    GpusimComparison *comparison = pairing->comparison;
    const GpusimReplicates *before = pairing->sides[BEFORE];
    const GpusimReplicates *after = pairing->sides[AFTER];
    if (strcmp(before->policy, after->policy) != 0)
        warn(comparison->differences, "policy %s (was %s)", after->policy, before->policy);
    list_behaviours(before->schedule->release, after->schedule->release, comparison->differences);
    find_differences(before->schedule->cluster, after->schedule->cluster, comparison->differences, explain,
                     pairing);
    note_empty_partitions(pairing);
    if (after->schedule->presumed_extensions > before->schedule->presumed_extensions)
        warn(comparison->notes,
             "Some jobs above the new MaxTime or MaxWall are let in as if an operator had extended "
             "them. To have them rejected, make the scenario with gpusim_cluster_overlay().");
    if (comparison->figures.identical == 0)
        note_what_ifs(pairing);
    if (comparison->figures.identical == 0 || warnings_count(comparison->notes) > 0 ||
        comparison->verdict.kind == VERDICT_CANNOT_TELL)
        return;
    repeat_new_warnings(comparison->notes, before->schedule->cluster->warnings,
                        after->schedule->cluster->warnings);
    repeat_new_warnings(comparison->notes, before->schedule->warnings, after->schedule->warnings);
    if (warnings_count(comparison->notes) > 0)
        return;
    if (warnings_count(comparison->differences) == 0)
        warn(comparison->notes, "The two set-ups are the same in all that bears on scheduling.");
    else if (gpusim_summary_get(before->each[0].summary, "wait.max") == 0)
        warn(comparison->notes, "No job waits in the baseline, so there is nothing to gain.");
}
