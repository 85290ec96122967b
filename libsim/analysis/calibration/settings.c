#include "analysis/calibration/settings.h"

#include "analysis/causes/cause.h"
#include "base/duration.h"

#include <math.h>

enum {
    POINTS_PER_DAY = 10000,
    MOST_PRIORITY = 100
};

/* Times the weight that the regression gave. */
static const double fair_share_scales[] = {0, 1, 0.3, 3, 0.1, 10};

/* Times the mean wait. Below 0, small jobs go first. */
static const double size_scales[] = {0, 10, -10, 100, -100};

static const char *const windows[] = {"bf_window=1440", "bf_window=10080,bf_resolution=300",
                                      "bf_window=2880"};
static const char *const depths[] = {"bf_max_job_test=500", "bf_job_part_count_reserve=1",
                                     "bf_max_job_test=30",  "bf_max_job_user=5",
                                     "bf_max_job_test=100", "bf_interval=-1"};

static gboolean has_class_weights(const Choices *choices)
{
    const Accounting *accounting = &choices->inquiry->schedule->cluster->accounting;
    for (guint i = 0; i < accounting->qos->len; i++)
        if (g_array_index(accounting->qos, Qos, i).priority > 0)
            return FALSE;
    return choices->weights.class_count > 0;
}

void settings_offer(Choices *choices)
{
    guint8 *counts = choices->option_counts;
    guint8 *guess = choices->first_guess.options;
    if (choices->fits_priority && !choices->weights.is_by_age) {
        counts[CHOICE_FAIR_SHARE] = G_N_ELEMENTS(fair_share_scales);
        counts[CHOICE_HALF_LIFE] = HALF_LIFE_COUNT;
        counts[CHOICE_MAX_AGE] = MAX_AGE_COUNT;
        guess[CHOICE_FAIR_SHARE] = choices->weights.fair_share_days > 0;
        guess[CHOICE_HALF_LIFE] = (guint8)choices->weights.half_life;
        guess[CHOICE_MAX_AGE] = (guint8)choices->weights.max_age;
        guess[CHOICE_CLASSES] = has_class_weights(choices);
        counts[CHOICE_CLASSES] += guess[CHOICE_CLASSES];
        counts[CHOICE_USERS] += choices->weights_with_users.class_count > choices->weights.class_count;
    }
    if (choices->fits_priority)
        counts[CHOICE_SIZE] = G_N_ELEMENTS(size_scales);
    if (choices->fits_backfill) {
        counts[CHOICE_WINDOW] = G_N_ELEMENTS(windows);
        counts[CHOICE_DEPTH] = G_N_ELEMENTS(depths);
    }
    guess[CHOICE_TURNAROUND] = choices->turnaround->len > 0;
    counts[CHOICE_TURNAROUND] += guess[CHOICE_TURNAROUND];
}

/* To two digits, since the record says no more. */
static double points_of(double days)
{
    double points = CLAMP(fabs(days) * POINTS_PER_DAY, 0, 1e9);
    double unit = pow(10, floor(log10(fmax(points, 10))) - 1);
    return round(points / unit) * unit;
}

/* How each kind of class gets a priority. Users who are not named get that of the root. */
static const struct {
    Party party;
    const char *weight, *entity, *key, *others;
} class_words[] = {
    {PARTY_QOS, "PriorityWeightQOS", "QOS", "Priority", NULL},
    {PARTY_PARTITION, "PriorityWeightPartition", "PartitionName", "PriorityJobFactor", NULL},
    {PARTY_USER, "PriorityWeightAssoc", "User", "Priority", "Account=root"},
};

/* Slurm divides a class's priority by the highest, so the weight is what the highest is worth. Returns
 * whether there are such classes. */
static gboolean append_classes(GString *lines, const Choices *choices, const Weights *weights, gsize row)
{
    const JobClass *end = weights->classes + weights->class_count;
    double lowest = class_words[row].others != NULL ? 0 : INFINITY;
    double highest = -lowest;
    for (const JobClass *jobs = weights->classes; jobs < end; jobs++)
        if (jobs->party == class_words[row].party) {
            lowest = fmin(lowest, jobs->days);
            highest = fmax(highest, jobs->days);
        }
    if (highest <= lowest)
        return FALSE;
    double scale = MOST_PRIORITY / (highest - lowest);
    g_string_append_printf(lines, "; %s=%.0f", class_words[row].weight, points_of(highest - lowest));
    if (class_words[row].others != NULL)
        g_string_append_printf(lines, "; %s %s=%.0f", class_words[row].others, class_words[row].key,
                               -lowest * scale + 0.0);
    for (const JobClass *jobs = weights->classes; jobs < end; jobs++)
        if (jobs->party == class_words[row].party) {
            g_autofree char *name =
                quote_name(party_name(choices->inquiry->schedule, jobs->party, jobs->number));
            g_string_append_printf(lines, "; %s=%s %s=%.0f", class_words[row].entity, name,
                                   class_words[row].key, (jobs->days - lowest) * scale);
        }
    return TRUE;
}

static gboolean is_multifactor(const Model *model)
{
    return model->options[CHOICE_FAIR_SHARE] + model->options[CHOICE_SIZE] + model->options[CHOICE_CLASSES] +
               model->options[CHOICE_USERS] >
           0;
}

/* With `in_full`, it names the weights that are 0 too, so as to override another model's. */
static char *format_priority(const Choices *choices, const Model *model, gboolean in_full)
{
    if (!is_multifactor(model))
        return g_strdup("PriorityType=priority/basic");
    const GpusimCluster *cluster = choices->inquiry->schedule->cluster;
    const Weights *weights =
        model->options[CHOICE_USERS] > 0 ? &choices->weights_with_users : &choices->weights;
    double estimate = weights->fair_share_days > 0 ? weights->fair_share_days : 3 * choices->wait_days;
    double fair_share_days = estimate * fair_share_scales[model->options[CHOICE_FAIR_SHARE]];
    double size_days = choices->wait_days * size_scales[model->options[CHOICE_SIZE]];
    gint64 max_age_s = max_ages_s[model->options[CHOICE_MAX_AGE]];
    g_autofree char *max_age = format_slurm_duration(max_age_s);
    g_autofree char *half_life = format_slurm_duration(half_lives_s[model->options[CHOICE_HALF_LIFE]]);

    GString *lines =
        g_string_new(cluster->from_slurm_conf ? "AccountingStorageType=accounting_storage/slurmdbd; " : "");
    g_string_append_printf(lines,
                           "PriorityType=priority/multifactor; PriorityWeightAge=%.0f; PriorityMaxAge=%s",
                           points_of((double)max_age_s / DAY_S), max_age);
    if (fair_share_days > 0)
        g_string_append_printf(lines, "; PriorityWeightFairshare=%.0f; PriorityDecayHalfLife=%s",
                               points_of(fair_share_days), half_life);
    else if (in_full)
        g_string_append(lines, "; PriorityWeightFairshare=0");
    if (size_days != 0 || in_full)
        g_string_append_printf(lines, "; PriorityWeightJobSize=%.0f; PriorityFavorSmall=%s",
                               points_of(size_days), size_days < 0 ? "YES" : "NO");
    for (gsize row = 0; row < G_N_ELEMENTS(class_words); row++) {
        Choice choice = class_words[row].party == PARTY_USER ? CHOICE_USERS : CHOICE_CLASSES;
        if ((model->options[choice] == 0 || !append_classes(lines, choices, weights, row)) && in_full &&
            choices->option_counts[choice] > 1)
            g_string_append_printf(lines, "; %s=0", class_words[row].weight);
    }
    return g_string_free(lines, FALSE);
}

static char *format_backfill(const Model *model)
{
    return g_strdup_printf("SchedulerParameters=%s,%s", windows[model->options[CHOICE_WINDOW]],
                           depths[model->options[CHOICE_DEPTH]]);
}

void settings_add_entries(const Choices *choices, const Model *model, GPtrArray *entries)
{
    if (is_multifactor(model))
        causes_add(entries, "order", g_strdup(choices->weights.evidence),
                   format_priority(choices, model, FALSE), "scontrol show config | grep ^Priority")
            ->share = choices->weights.share;
    if (model->options[CHOICE_WINDOW] + model->options[CHOICE_DEPTH] > 0)
        causes_add(entries, "backfill",
                   g_strdup("The replay follows the record more closely than with Slurm's defaults."),
                   format_backfill(model), "scontrol show config | grep ^SchedulerParameters");
    if (model->options[CHOICE_TURNAROUND] > 0)
        causes_add_copy(entries, choices->turnaround->pdata[0]);
}

char *settings_format_change(const Choices *choices, const Model *from, const Model *to)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *priority_before = format_priority(choices, from, TRUE);
    g_autofree char *priority = format_priority(choices, to, TRUE);
    g_autofree char *backfill_before = format_backfill(from);
    g_autofree char *backfill = format_backfill(to);
    if (strcmp(priority, priority_before) != 0)
        g_ptr_array_add(lines, g_steal_pointer(&priority));
    if (strcmp(backfill, backfill_before) != 0)
        g_ptr_array_add(lines, g_steal_pointer(&backfill));
    if (from->options[CHOICE_TURNAROUND] != to->options[CHOICE_TURNAROUND])
        g_ptr_array_add(lines, g_strdup(to->options[CHOICE_TURNAROUND] > 0
                                            ? ((GpusimCause *)choices->turnaround->pdata[0])->change
                                            : "EpilogTime=0"));
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("; ", (char **)lines->pdata);
}
