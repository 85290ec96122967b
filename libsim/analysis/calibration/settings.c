#include "analysis/calibration/settings.h"

#include "analysis/causes/cause.h"
#include "base/duration.h"

#include <math.h>

enum {
    POINTS_PER_DAY = 10000,
    MOST_JOB_FACTOR = 10000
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

/* Slurm divides a class's priority by the highest, so the weight is what the highest is worth. */
static void append_classes(GString *lines, const Choices *choices, gboolean of_partitions)
{
    const Weights *weights = &choices->weights;
    const GpusimSchedule *schedule = choices->inquiry->schedule;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (const JobClass *class = weights->classes; class < weights->classes + weights->class_count; class ++)
        if (class->is_partition == of_partitions) {
            lowest = fmin(lowest, class->days);
            highest = fmax(highest, class->days);
        }
    if (highest <= lowest)
        return;
    g_string_append_printf(lines, "; PriorityWeight%s=%.0f", of_partitions ? "Partition" : "QOS",
                           points_of(highest - lowest));
    for (const JobClass *class = weights->classes; class < weights->classes + weights->class_count; class ++)
        if (class->is_partition == of_partitions)
            g_string_append_printf(lines,
                                   of_partitions ? "; PartitionName=\"%s\" PriorityJobFactor=%.0f"
                                                 : "; QOS=\"%s\" Priority=%.0f",
                                   of_partitions ? schedule->cluster->partitions[class->number].name
                                                 : trace_text(schedule->trace, class->number),
                                   MOST_JOB_FACTOR * (class->days - lowest) / (highest - lowest));
}

static gboolean is_multifactor(const Model *model)
{
    return model->options[CHOICE_FAIR_SHARE] + model->options[CHOICE_SIZE] + model->options[CHOICE_CLASSES] >
           0;
}

/* With `in_full`, it names the weights that are 0 too, so as to override another model's. */
static char *format_priority(const Choices *choices, const Model *model, gboolean in_full)
{
    if (!is_multifactor(model))
        return g_strdup("PriorityType=priority/basic");
    const GpusimCluster *cluster = choices->inquiry->schedule->cluster;
    double estimate =
        choices->weights.fair_share_days > 0 ? choices->weights.fair_share_days : 3 * choices->wait_days;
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
    if (model->options[CHOICE_CLASSES] > 0) {
        append_classes(lines, choices, FALSE);
        append_classes(lines, choices, TRUE);
    } else if (in_full && choices->option_counts[CHOICE_CLASSES] > 1) {
        g_string_append(lines, "; PriorityWeightQOS=0; PriorityWeightPartition=0");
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
