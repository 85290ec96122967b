/* Changes that cannot be judged. A replay is described by lines such as "not-modelled: KillWait=60", and two
 * replays by the lines that only one of them has. Baselines store the lines, so their form must stay. */
#include "analysis/verdict/time-limits.h"
#include "base/words.h"
#include "config/writing/statements.h"
#include "model/power.h"

#include <gpusim/verdict.h>

#define NOT_MODELLED "not-modelled"
#define APPROXIMATED "approximated"
#define UNKNOWN_SETTING "unknown-setting"
#define OUTSIDE_TRACE "outside-trace"
#define NOT_REACHED "not-reached"
#define BOOT_GUESSED "boot-time-guessed"
#define TIME_LIMIT "time-limit"

#define OWN_LIMITS TIME_LIMIT ": killed jobs whose own limit is longer: "
#define CLUSTER_LIMITS TIME_LIMIT ": killed jobs that may ask for longer: "

static void add_line(GPtrArray *lines, const char *kind, const char *setting)
{
    g_autofree char *text = g_utf8_make_valid(setting, -1);
    g_ptr_array_add(lines, g_strconcat(kind, ": ", text, NULL));
}

static void add_set(GPtrArray *lines, const char *kind, GHashTable *settings)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, settings);
    for (gpointer setting; g_hash_table_iter_next(&each, &setting, NULL);)
        add_line(lines, kind, setting);
}

/* What has no row in the tables of keys is known only from loading's diagnostics. */
static void add_diagnosed(GPtrArray *lines, const GpusimCluster *cluster)
{
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(cluster->warnings); *each != NULL;
         each++) {
        if ((*each)->subject != NULL && (*each)->kind == GPUSIM_KIND_UNKNOWN_SETTING)
            add_line(lines, UNKNOWN_SETTING, (*each)->subject);
        else if ((*each)->subject != NULL && (*each)->kind == GPUSIM_KIND_NOT_MODELLED)
            add_line(lines, NOT_MODELLED, (*each)->subject);
    }
}

/* The kind of line for a time that has nothing in common with the period of the trace; else NULL. A batch,
 * such as a queue, lasts as long as its replay, so only a schedule that stays the same shows that a later
 * date was never reached. */
static const char *place_in_time(const GpusimTrace *trace, TimeRange period, gint64 from, gint64 until)
{
    if (until <= period.from || from > period.to)
        return OUTSIDE_TRACE;
    return period.to == G_MAXINT64 && from > trace_job(trace, trace->by_submit[trace->jobs->len - 1])->submit
               ? NOT_REACHED
               : NULL;
}

static char *spell(const char *opening, const Statement *statement, const char *only_keys)
{
    GString *text = g_string_new(opening);
    for (guint i = 0; i < statement->words->len; i += 2)
        if (only_keys == NULL || is_one_of(statement->words->pdata[i], only_keys))
            g_string_append_printf(text, " %s=%s", (const char *)statement->words->pdata[i],
                                   (const char *)statement->words->pdata[i + 1]);
    return g_string_free(text, FALSE);
}

/* Its nodes are on a line of their own, since they change too when nodes are bought. */
static void add_reservations(GPtrArray *lines, const GpusimSchedule *schedule, TimeRange period)
{
    g_autoptr(GPtrArray) statements = statements_new();
    state_reservations(schedule->cluster, statements);
    for (guint i = 0; i < statements->len; i++) {
        const Reservation *reservation = &g_array_index(schedule->cluster->reservations, Reservation, i);
        const char *kind = place_in_time(schedule->original, period, reservation->start,
                                         reservation->repeat == REPEAT_NEVER ? reservation->end : G_MAXINT64);
        if (kind == NULL)
            continue;
        g_autofree char *opening = g_strconcat("ReservationName=", reservation->name, NULL);
        g_autofree char *dates = spell(opening, statements->pdata[i], "StartTime|EndTime");
        g_autofree char *whole = spell(opening, statements->pdata[i], NULL);
        if (strcmp(kind, OUTSIDE_TRACE) == 0)
            add_line(lines, OUTSIDE_TRACE, dates);
        add_line(lines, NOT_REACHED, whole);
    }
}

static void add_outages(GPtrArray *lines, const GpusimSchedule *schedule, TimeRange period)
{
    const GArray *outages = schedule->cluster->outages;
    g_autoptr(GPtrArray) statements = statements_new();
    state_outages(schedule->cluster, statements);
    for (guint i = 0, stated = 0; i < outages->len; i++) {
        const Outage *outage = &g_array_index(outages, Outage, i);
        if (i > 0 && outage[-1].from == outage->from && outage[-1].until == outage->until &&
            outage[-1].kills == outage->kills)
            continue; /* neighbours that are alike are one statement */
        g_autofree char *dates = spell("DownNodes", statements->pdata[stated++], "StartTime|EndTime");
        const char *kind = place_in_time(schedule->original, period, outage->from, outage->until);
        if (kind != NULL)
            add_line(lines, kind, dates);
    }
}

/* What power saving costs is the boot time. */
static void add_suspend_times(GPtrArray *lines, const GpusimCluster *cluster)
{
    g_autoptr(GHashTable) settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint node = 0; cluster->power.guesses_boot && node < cluster->node_count; node++) {
        PowerTimes times = node_power_times(cluster, node);
        if (powers_down(times))
            g_hash_table_add(settings, g_strdup_printf("SuspendTime=%" G_GINT64_FORMAT, times.idle_s));
    }
    add_set(lines, BOOT_GUESSED, settings);
}

/* A trace does not say which jobs left the choice of a partition to Slurm. */
static void add_default_partition(GPtrArray *lines, const GpusimCluster *cluster)
{
    if (!cluster->has_default_partition)
        return;
    g_autofree char *setting =
        g_strdup_printf("PartitionName=%s Default=YES", cluster->partitions[cluster->default_partition].name);
    add_line(lines, APPROXIMATED, setting);
}

/* Each line has a count for each group of killed jobs. */
static void add_reprieves(GPtrArray *lines, const GpusimSchedule *schedule)
{
    g_autoptr(GArray) groups = count_reprieves(schedule);
    if (groups->len == 0)
        return;
    GString *own = g_string_new(OWN_LIMITS);
    GString *cluster = g_string_new(CLUSTER_LIMITS);
    for (guint i = 0; i < groups->len; i++) {
        const char *comma = i > 0 ? "," : "";
        g_string_append_printf(own, "%s%u", comma, g_array_index(groups, Reprieves, i).by_own_limit);
        g_string_append_printf(cluster, "%s%u", comma, g_array_index(groups, Reprieves, i).by_cluster);
    }
    g_ptr_array_add(lines, g_string_free(own, FALSE));
    g_ptr_array_add(lines, g_string_free(cluster, FALSE));
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char **gpusim_list_unjudged(const GpusimSchedule *schedule)
{
    GPtrArray *lines = g_ptr_array_new();
    add_set(lines, NOT_MODELLED, schedule->cluster->unmodelled);
    add_set(lines, APPROXIMATED, schedule->cluster->approximated);
    add_default_partition(lines, schedule->cluster);
    add_diagnosed(lines, schedule->cluster);
    add_suspend_times(lines, schedule->cluster);
    TimeRange period = find_covered_period(schedule->original); /* which Load= does not shrink */
    add_reservations(lines, schedule, period);
    add_outages(lines, schedule, period);
    add_reprieves(lines, schedule);
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

typedef struct {
    const char *name;
    const char *reason; /* follows the setting */
    const char *remedy;
    gboolean counts_when_removed, counts_when_jobs_move;
} Kind;

static const Kind kinds[] = {
    {NOT_MODELLED, "is a setting that gpusim does not model.",
     "Try it on the cluster itself, or compare without it to judge the rest of the change.", TRUE, TRUE},
    {BOOT_GUESSED, "makes jobs wait for nodes to boot, and nothing says how long that takes.",
     "State the time with --set BootTime=SECONDS.", TRUE, TRUE},
    {UNKNOWN_SETTING, "is not a setting that gpusim knows, and was ignored.",
     "Check its spelling, or compare without it.", FALSE, TRUE},
    {OUTSIDE_TRACE, "lies outside the period of the trace, so its cost was not replayed.",
     "Give it a date inside the trace, on a day like the one that is meant.", FALSE, TRUE},
    {NOT_REACHED, "is at a time that no job of the trace reaches.",
     "Give it a date inside the trace, on a day like the one that is meant.", TRUE, FALSE},
    {APPROXIMATED, "can matter on the real cluster in ways that a replay of these jobs does not show.",
     "Try it on the cluster itself; where it would change what jobs ask for, say how with a Jobs= line.",
     TRUE, FALSE},
};

static void doubt_free(gpointer data)
{
    GpusimDoubt *doubt = data;
    g_free(doubt->setting);
    g_free(doubt->reason);
    g_free(doubt->remedy);
    g_free(doubt);
}

/* Takes over the reason. */
static void add_doubt(GPtrArray *doubts, const char *kind, const char *setting, char *reason,
                      const char *remedy)
{
    GpusimDoubt *doubt = g_new(GpusimDoubt, 1);
    *doubt = (GpusimDoubt){kind, g_strdup(setting), NULL, g_strdup(remedy)};
    doubt->reason = reason;
    g_ptr_array_add(doubts, doubt);
}

/* What stands before the value: "PartitionName=gpu RootOnly". */
static char *name_of(const char *line)
{
    const char *value = strrchr(line, '=');
    return g_ascii_strdown(line, value != NULL ? value - line : -1);
}

static GHashTable *lower_case_set(const char *const *lines)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *lines != NULL; lines++)
        g_hash_table_add(set, g_ascii_strdown(*lines, -1));
    return set;
}

/* The setting of a line of this kind that is not among `others`; else NULL. */
static const char *own_setting(const char *line, const Kind *kind, GHashTable *others)
{
    g_autofree char *lower = g_ascii_strdown(line, -1);
    gsize length = strlen(kind->name);
    return g_str_has_prefix(line, kind->name) && g_str_has_prefix(line + length, ": ") &&
                   !g_hash_table_contains(others, lower)
               ? line + length + 2
               : NULL;
}

static gboolean is_of_removed_partition(const char *setting, const GpusimCluster *cluster)
{
    g_auto(GStrv) words = g_strsplit_set(setting, "= ", 3);
    return g_strv_length(words) == 3 && strcmp(words[0], "PartitionName") == 0 &&
           !cluster->takes_any_partition && cluster_find_partition(cluster, words[1]) < 0;
}

/* A setting that has a new value counts once, as added. */
static void doubt_kind(GPtrArray *doubts, const Kind *kind, const char *const *before, const char *const *now,
                       const GpusimCluster *cluster)
{
    g_autoptr(GHashTable) old = lower_case_set(before);
    g_autoptr(GHashTable) current = lower_case_set(now);
    g_autoptr(GHashTable) added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *now != NULL; now++) {
        const char *setting = own_setting(*now, kind, old);
        if (setting == NULL)
            continue;
        add_doubt(doubts, kind->name, setting, g_strjoin(" ", setting, kind->reason, NULL), kind->remedy);
        g_hash_table_add(added, name_of(*now));
    }
    for (; kind->counts_when_removed && *before != NULL; before++) {
        const char *setting = own_setting(*before, kind, current);
        g_autofree char *name = name_of(*before);
        if (setting != NULL && !g_hash_table_contains(added, name) &&
            !is_of_removed_partition(setting, cluster))
            add_doubt(doubts, kind->name, setting,
                      g_strdup_printf("%s is removed, and %s", setting, kind->reason), kind->remedy);
    }
}

/* The caller frees them. */
static char **counts_after(const char *const *lines, const char *opening)
{
    while (*lines != NULL && !g_str_has_prefix(*lines, opening))
        lines++;
    return g_strsplit(*lines != NULL ? *lines + strlen(opening) : "", ",", -1);
}

static gint64 read_count(const char *text)
{
    return CLAMP(g_ascii_strtoll(text, NULL, 10), 0, MAX_JOBS);
}

static gint64 sum_of_rises(const char *const *before, const char *const *now, const char *opening)
{
    g_auto(GStrv) old = counts_after(before, opening);
    g_auto(GStrv) current = counts_after(now, opening);
    guint known = g_strv_length(old);
    gint64 sum = 0;
    for (guint i = 0; current[i] != NULL; i++)
        sum += MAX(0, read_count(current[i]) - (i < known ? read_count(old[i]) : 0));
    return sum;
}

static void doubt_time_limits(GPtrArray *doubts, const char *const *before, const char *const *now)
{
    gint64 jobs = MAX(sum_of_rises(before, now, OWN_LIMITS), sum_of_rises(before, now, CLUSTER_LIMITS));
    if (jobs > 0)
        add_doubt(doubts, TIME_LIMIT, "a longer time limit",
                  g_strdup_printf("The time limit is raised for %" G_GINT64_FORMAT " job%s killed at the old "
                                  "one, and the trace does not say how much longer they would run.",
                                  jobs, plural(jobs)),
                  "Raise it for some users on the cluster itself, and replay the trace of that time.");
}

GPtrArray *gpusim_find_doubts(const char *const *before, const GpusimSchedule *schedule,
                              gboolean is_same_schedule)
{
    g_auto(GStrv) lines = gpusim_list_unjudged(schedule);
    const char *const *now = (const char *const *)lines;
    GPtrArray *doubts = g_ptr_array_new_with_free_func(doubt_free);
    doubt_time_limits(doubts, before, now);
    for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        if (kind->counts_when_jobs_move || (is_same_schedule && doubts->len == 0))
            doubt_kind(doubts, kind, before, now, schedule->cluster);
    return doubts;
}
