#include "collect/usage.h"

#include "collect/listings.h"
#include "collect/pieces.h"
#include "collect/slurm.h"

#include <stdio.h>
#include <string.h>

#define COUNTS_USAGE "^PriorityType *=.*multifactor"
#define HALF_LIFE "PriorityDecayHalfLife"
#define CALC_PERIOD "PriorityCalcPeriod"
#define OPENING "Usage as of %s, and jobs since %" G_GINT64_FORMAT
#define RUNS "sacct -a -X -D -P -o JobID,Submit,Account,User,Partition,QOS,Start,End,AllocTRES"
#define COUNTERS_FILE "counters"
#define RUNS_FILE "runs"

enum {
    DAY_S = 86400,
    MOST_HALF_LIVES = 5, /* as in the reader, which could not undo more decay than that */
    HISTORY_HALF_LIVES = 3,
};

/* The counters come first, right after the time is noted. */
static const char *const commands[] = {
    "sshare -a -P -o Account,User,Partition,RawUsage,GrpTRESRaw",
    SACCTMGR "qos format=Name,UsageFactor,Flags",
    "scontrol -o show assoc_mgr flags=qos",
    "scontrol -o --all show partition",
};

void usage_print(const Order *order)
{
    printf("now=$(date +%%s)\n"
           "if has '" COUNTS_USAGE "' && awk -F '[-=: ]+' -v age=$((now - %" G_GINT64_FORMAT ")) "
           "'/^PriorityDecayHalfLife/ {\n"
           "s = (NF > 4) * $2 * 86400 + $(NF - 2) * 3600 + $(NF - 1) * 60 + $NF; exit s > 0 && age > %d * s "
           "}' " CONFIG_FILE "; then {\n"
           "echo \"" OPENING "\"\n"
           "grep ^" HALF_LIFE " " CONFIG_FILE "; grep ^" CALC_PERIOD " " CONFIG_FILE "\n",
           order->from, MOST_HALF_LIVES, "$now", order->from);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("ask %s\n", commands[i]);
    printf("pieces %" G_GINT64_FORMAT " \"$now\" " RUNS "\n} > " USAGE_FILE "; fi\n", order->from);
}

/* The line of a setting, or "". The caller frees it. */
static char *line_of(const char *config, const char *key)
{
    const char *line = config != NULL ? strstr(config, key) : NULL;
    return line != NULL ? g_strndup(line, strcspn(line, "\n")) : g_strdup("");
}

/* scontrol prints [D-]HH:MM:SS. */
static gint64 seconds_in(const char *line)
{
    static const gint64 units[] = {1, 60, 3600, DAY_S};
    g_auto(GStrv) parts = g_strsplit_set(line + strcspn(line, "0123456789"), "-:", G_N_ELEMENTS(units));
    guint count = g_strv_length(parts);
    gint64 seconds = 0;
    for (guint i = 0; i < count; i++)
        seconds += units[count - 1 - i] * (gint64)MIN(g_ascii_strtoull(parts[i], NULL, 10), G_MAXINT32);
    return seconds;
}

/* The beginning of the file, or NULL. The caller frees it. */
static char *fetch_counters(const Order *order, const char *config)
{
    g_autofree char *half_life = line_of(config, HALF_LIFE);
    g_autofree char *calc_period = line_of(config, CALC_PERIOD);
    g_autofree char *now = g_strdup_printf("%" G_GINT64_FORMAT, g_get_real_time() / G_USEC_PER_SEC);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, OPENING "\n%s\n%s\n", now, order->from, half_life, calc_period);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *output = slurm_run(commands[i], order->timeout_s, &cause);
        if (output == NULL) {
            say_going_on_without("usage", cause);
            return NULL;
        }
        g_string_append(text, output);
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

static gboolean add_runs(const Folder *folder, const char *counters, GError **error)
{
    gint64 taken_at = g_ascii_strtoll(counters + strcspn(counters, "0123456789"), NULL, 10);
    Query query = {RUNS_FILE, RUNS, folder->order.from, taken_at, "Collecting usage"};
    if (!folder_write(folder, COUNTERS_FILE, counters, error) || !pieces_fetch(folder, &query, error)) {
        g_prefix_error(error, "the usage, which --no-usage leaves out: ");
        return FALSE;
    }
    g_autofree char *runs = folder_read(folder, RUNS_FILE);
    g_autofree char *whole = g_strconcat(counters, runs, NULL);
    return folder_write(folder, USAGE_FILE, whole, error);
}

static char *advise_history(gint64 half_life_s)
{
    const char *cost = "Fair-share and allocations begin without the usage from before the period.";
    gint64 days = (HISTORY_HALF_LIVES * half_life_s + DAY_S - 1) / DAY_S;
    return days > 0
               ? g_strdup_printf("%s gpusim collect --history %" G_GINT64_FORMAT
                                 " adds the jobs of three half-lives for that.",
                                 cost, days)
               : g_strdup_printf("%s It does not decay, so give gpusim collect --history the days since it "
                                 "was last reset.",
                                 cost);
}

gboolean usage_fetch(const Folder *folder, const char *config, GPtrArray *caveats, GError **error)
{
    const Order *order = &folder->order;
    g_autofree char *half_life = line_of(config, HALF_LIFE);
    gint64 half_life_s = seconds_in(half_life);
    gint64 age_s = g_get_real_time() / G_USEC_PER_SEC - order->from;
    g_autofree char *counters = order->no_usage ? NULL : folder_read(folder, COUNTERS_FILE);
    if (counters == NULL && !order->no_usage && has_line(config, COUNTS_USAGE) &&
        (half_life_s == 0 || age_s <= MOST_HALF_LIVES * half_life_s))
        counters = fetch_counters(order, config);

    if (counters != NULL && has_line(config, "^PrivateData *=.*\\busage\\b"))
        g_ptr_array_add(caveats, g_strdup("PrivateData hides usage from ordinary users. Unless an operator "
                                          "collected it, other users begin with none."));
    if (counters == NULL && order->history_from == order->from &&
        (has_line(config, "^PriorityWeightFairShare *= *[1-9]") || listings_have_allocations(folder)))
        g_ptr_array_add(caveats, advise_history(half_life_s));
    return counters == NULL || add_runs(folder, counters, error);
}
