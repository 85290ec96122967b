/* Remedies for backfill: turning it on, its parameters, and the time limits that it plans with. Passes take
 * no time in a replay, so no remedy asks more of slurmctld than large sites commonly do. */
#include "analysis/advice/remedies.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"

enum {
    LONGEST_WINDOW_MINUTES = 43200
};

/* As in Slurm, the first mention wins. */
static gint64 parameter(const Scene *scene, const char *name, gint64 fallback)
{
    g_auto(GStrv) words = g_strsplit(setting(scene, "SchedulerParameters"), ",", -1);
    for (char **word = words; *word != NULL; word++)
        if (starts_with_word(*word, name) && (*word)[strlen(name)] == '=')
            return g_ascii_strtoll(*word + strlen(name) + 1, NULL, 10);
    return fallback;
}

/* Adds the whole line: the words that are set now, less those named in `dropped` ("a|b"), then `added`. */
static void set_parameters(const Scene *scene, Proposal *proposal, const char *dropped, const char *added)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit(setting(scene, "SchedulerParameters"), ",", -1);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
        if (*name != '\0' && !is_one_of(name, dropped))
            g_string_append_printf(kept, "%s,", *word);
    }
    add_line(proposal, "SchedulerParameters=%s%s", kept->str, added);
}

static void set_parameter(const Scene *scene, Proposal *proposal, const char *name, gint64 value)
{
    g_autofree char *word = g_strdup_printf("%s=%" G_GINT64_FORMAT, name, value);
    set_parameters(scene, proposal, name, word);
}

static gboolean is_builtin(const Scene *scene)
{
    return same_word(setting(scene, "SchedulerType"), "sched/builtin");
}

static gboolean backfills(const Scene *scene)
{
    return same_word(scene->policy, "slurm") && !is_builtin(scene) && parameter(scene, "bf_interval", 0) >= 0;
}

void start_backfilling(const Scene *scene)
{
    if (!same_word(scene->policy, "slurm") || backfills(scene))
        return;
    Proposal *proposal = propose(scene, "turn backfill on");
    if (is_builtin(scene))
        add_line(proposal, "SchedulerType=sched/backfill");
    if (parameter(scene, "bf_interval", 0) < 0)
        set_parameter(scene, proposal, "bf_interval", 30);
}

void change_policy(const Scene *scene)
{
    if (is_one_of(scene->policy, "priority|conservative"))
        propose(scene, "backfill around the first blocked job (the policy backfill)")->policy = "backfill";
}

void look_further(const Scene *scene)
{
    static const char *const caps[] = {"bf_max_job_user", "bf_max_job_part", "bf_max_job_user_part",
                                       "bf_max_job_assoc", "bf_max_job_start"};
    if (!backfills(scene))
        return;
    gint64 tested = parameter(scene, "bf_max_job_test", 500);
    if (tested < 2000)
        set_parameter(scene, propose(scene, "let backfill test more jobs"), "bf_max_job_test",
                      tested < 250 ? 500 : 2000);
    for (gsize i = 0; i < G_N_ELEMENTS(caps); i++) {
        gint64 cap = parameter(scene, caps[i], 0);
        if (cap > 0 && cap < 100)
            set_parameter(scene, propose(scene, "raise %s", caps[i]), caps[i], MAX(100, 4 * cap));
    }
}

/* Only ever back to Slurm's defaults. */
void look_oftener(const Scene *scene)
{
    static const struct {
        const char *name;
        gint64 usual;
    } timers[] = {
        {"bf_interval", 30}, {"sched_interval", 60}, {"batch_sched_delay", 3}, {"bf_resolution", 60}};
    for (gsize i = 0; i < G_N_ELEMENTS(timers) && backfills(scene); i++)
        if (parameter(scene, timers[i].name, 0) >= 2 * timers[i].usual)
            set_parameter(scene, propose(scene, "put %s back to its default", timers[i].name), timers[i].name,
                          timers[i].usual);
}

void plan_further(const Scene *scene)
{
    gint64 minutes = MIN(divide_up(scene->profile->longest_limit_s, MINUTE_S), LONGEST_WINDOW_MINUTES);
    if (backfills(scene) && minutes > parameter(scene, "bf_window", 1440))
        set_parameter(scene, propose(scene, "plan as far ahead as the longest time limit"), "bf_window",
                      minutes);
}

/* The shortest round length of time that is no shorter than `seconds`. */
static gint64 round_up_time(double seconds)
{
    static const gint64 minutes[] = {1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 480, 720, 1080};
    for (gsize i = 0; i < G_N_ELEMENTS(minutes); i++)
        if ((double)(minutes[i] * MINUTE_S) >= seconds)
            return minutes[i] * MINUTE_S;
    return divide_up((gint64)seconds, DAY_S) * DAY_S;
}

void plan_less(const Scene *scene)
{
    static const double runs[] = {1, 8};
    if (!backfills(scene))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        gint64 age_s = round_up_time(runs[i] * scene->profile->mean_run_s);
        if (age_s > parameter(scene, "bf_min_age_reserve", 0))
            set_parameter(scene, propose(scene, "hold nodes only for jobs that have waited a while"),
                          "bf_min_age_reserve", age_s);
    }
    if (parameter(scene, "bf_job_part_count_reserve", 0) == 0)
        set_parameter(scene, propose(scene, "plan for only the first jobs of each partition"),
                      "bf_job_part_count_reserve", 2);
}

void ration_backfill(const Scene *scene)
{
    gint64 cap = parameter(scene, "bf_max_job_user", 0);
    if (backfills(scene) && (cap == 0 || cap > 20))
        set_parameter(scene, propose(scene, "let backfill test only a few jobs of each user"),
                      "bf_max_job_user", 10);
}

/* The default stays a quarter above the longest job that relied on it. */
void shorten_default_times(const Scene *scene)
{
    Proposal *proposal = NULL;
    for (guint i = 0; i < scene->profile->partition_count && !scene->cluster->takes_any_partition; i++) {
        const Partition *partition = &scene->cluster->partitions[i];
        gint64 longest_s = scene->profile->partitions[i].longest_unstated_s;
        gint64 limit_s = round_up_time(1.25 * (double)longest_s);
        if (longest_s == 0 ||
            limit_s >= (partition->default_limit_s > 0 ? partition->default_limit_s : partition->max_limit_s))
            continue;
        if (proposal == NULL)
            proposal = propose(scene, "give jobs that state no time limit a shorter one");
        g_autofree char *limit = format_slurm_duration(limit_s);
        add_line(proposal, "PartitionName=%s DefaultTime=%s", partition->name, limit);
    }
}
