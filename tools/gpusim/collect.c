/* gpusim collect: a Slurm site's jobs and configuration, as a folder for --trace and --cluster. */
#include "collect/caveats.h"
#include "collect/directives.h"
#include "collect/fields.h"
#include "collect/listings.h"
#include "collect/pieces.h"
#include "collect/script.h"
#include "collect/slurm.h"
#include "collect/usage.h"
#include "command.h"
#include "console/output.h"
#include "console/terminal.h"

#include <string.h>
#include <sys/stat.h>

enum {
    HOUR_S = 3600,
    DAY_S = 24 * HOUR_S,
    DEFAULT_DAYS = 30,
    MOST_DAYS = 3660,
    DEFAULT_TIMEOUT_S = 600,
};

static struct {
    char *from, *to, *timezone, *history, *piece, *timeout;
    gboolean print, anonymize, no_steps, no_scripts, no_usage;
} own;

static const GOptionEntry entries[] = {
    {"from", 0, 0, TEXT, &own.from,
     "The start, such as 2025-03-01 or now-7days (default: 30 days before --to)", "TIME"},
    {"to", 0, 0, TEXT, &own.to, "The end (default: now)", "TIME"},
    {"timezone", 0, 0, TEXT, &own.timezone, "The zone of those two, such as Europe/Oslo (default: UTC)",
     "ZONE"},
    {"history", 0, 0, TEXT, &own.history, "Add the jobs of so many earlier days, as fair-share's past usage",
     "DAYS"},
    {"piece", 0, 0, TEXT, &own.piece, "Ask sacct for at most so many hours at a time (default: 24)", "HOURS"},
    {"timeout", 0, 0, TEXT, &own.timeout, "Give up a call of Slurm after so long (default: 600)", "SECONDS"},
    {"no-steps", 0, 0, G_OPTION_ARG_NONE, &own.no_steps,
     "Leave out job steps, which tell how busy the GPUs were", NULL},
    {"no-scripts", 0, 0, G_OPTION_ARG_NONE, &own.no_scripts, "Leave out the #SBATCH lines of stored scripts",
     NULL},
    {"no-usage", 0, 0, G_OPTION_ARG_NONE, &own.no_usage,
     "Leave out the usage at the start, which takes the jobs up to now", NULL},
    {"print", 0, 0, G_OPTION_ARG_NONE, &own.print, "Print the commands as a script, and run none", NULL},
    {"anonymize", 0, 0, G_OPTION_ARG_NONE, &own.anonymize,
     "Keep only what a replay uses, under made-up names, so that the folder can be shared", NULL},
    {0},
};

static gint64 seconds_in(const char *unit)
{
    return *unit == 'w' ? 7 * DAY_S : *unit == 'd' ? DAY_S : *unit == 'h' ? HOUR_S : 0;
}

/* `time` stays as it is if `text` is NULL. */
static gboolean read_time(const char *option, const char *text, gint64 now, gint64 *time, GError **error)
{
    if (has_line(text, "\\Anow(-\\d{1,5}(hour|day|week)s?)?\\z")) {
        g_autofree char *lower = g_ascii_strdown(text, -1);
        char *unit = NULL;
        gint64 count = g_ascii_strtoll(lower + strlen("now"), &unit, 10);
        *time = now + count * seconds_in(unit);
    } else if (text != NULL && !gpusim_parse_time(text, own.timezone, time, error)) {
        g_prefix_error(error, "%s: ", option);
        return FALSE;
    }
    return TRUE;
}

static gboolean read_order(Order *order, GError **error)
{
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    guint32 history_days = 0;
    guint32 piece_hours = 24;
    *order = (Order){.to = now,
                     .anonymize = own.anonymize,
                     .timeout_s = DEFAULT_TIMEOUT_S,
                     .no_steps = own.no_steps,
                     .no_scripts = own.no_scripts,
                     .no_usage = own.no_usage};
    if (!gpusim_parse_time("0", own.timezone, &order->from, error) ||
        !check_number("--history", own.history, 0, MOST_DAYS, &history_days, error) ||
        !check_number("--piece", own.piece, 1, (guint64)MOST_DAYS * 24, &piece_hours, error) ||
        !check_number("--timeout", own.timeout, 1, DAY_S, &order->timeout_s, error) ||
        !read_time("--to", own.to, now, &order->to, error))
        return FALSE;
    order->piece_s = (gint64)piece_hours * HOUR_S;
    order->from = order->to - (gint64)DEFAULT_DAYS * DAY_S;
    if (!read_time("--from", own.from, now, &order->from, error))
        return FALSE;
    order->history_from = order->from - (gint64)history_days * DAY_S;
    if (order->from >= order->to)
        return usage_error(error, "--from must be earlier than --to");
    if (order->from < now)
        order->to = MIN(order->to, now);
    return (order->history_from > 0 && order->to - order->from <= (gint64)MOST_DAYS * DAY_S) ||
           usage_error(error, "the period is over ten years, or before 1970; give dates such as 2025-03-01");
}

static char *options_as_typed(void)
{
    const char *const typed[][2] = {
        {"--from", own.from}, {"--to", own.to}, {"--timezone", own.timezone}, {"--history", own.history}};
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(typed); i++)
        if (typed[i][1] != NULL)
            g_string_append_printf(text, "%s %s ", typed[i][0], typed[i][1]);
    g_string_append(text, own.anonymize ? "--anonymize" : text->len == 0 ? "no options" : "");
    return g_strchomp(g_string_free(text, FALSE));
}

/* What reading Slurm's output has shown, in words that have no names. */
#define FINDING "^The (cluster's hardware changed|usage at the start)"

/* Slurm's output is not kept, so its findings join the caveats. */
static gboolean stage_disguised(const Folder *folder, GpusimTrace *trace, const GpusimCluster *cluster,
                                GError **error)
{
    g_autofree char *staged = folder_read(folder, CAVEATS_FILE);
    g_autoptr(GString) caveats = g_string_new(staged);
    for (const char *const *each = gpusim_cluster_get_warnings(cluster); *each != NULL; each++)
        if (has_line(*each, FINDING))
            g_string_append_printf(caveats, "%s\n", *each);
    g_autofree char *yaml = gpusim_disguise(trace, cluster);
    g_autofree char *path = g_build_filename(folder->staging, "jobs.csv", NULL);
    g_auto(Output) output = {0};
    if (!output_open(&output, path, error))
        return FALSE;
    gpusim_trace_write_csv(trace, output.stream);
    return output_finish(&output, error) && folder_write(folder, "cluster.yaml", yaml, error) &&
           folder_write(folder, CAVEATS_FILE, caveats->str, error);
}

/* Reads what was staged as a replay would, so that a fault shows while the site is at hand. */
static gboolean finish(Folder *folder, GError **error)
{
    GpusimTraceOptions how = {.size = sizeof how, .skip_bad_rows = TRUE};
    g_autoptr(GpusimTrace) trace = gpusim_trace_load((const char *[]){folder->staging, NULL}, &how, error);
    if (trace == NULL)
        return FALSE;
    GpusimTraceInfo read = {.size = sizeof read};
    gpusim_trace_get_info(trace, &read);
    if (read.records == 0)
        return usage_error(error,
                           "sacct shows no jobs in that period. Check --from and --to, and that PrivateData "
                           "does not hide them; then remove %s and collect again",
                           folder->path);
    g_autoptr(GpusimCluster) cluster =
        gpusim_cluster_load((const char *[]){folder->staging, NULL}, NULL, trace, error);
    if (cluster == NULL || (folder->order.anonymize && !stage_disguised(folder, trace, cluster, error)))
        return FALSE;
    for (const GpusimDiagnostic *const *each = gpusim_trace_get_diagnostics(trace); *each != NULL; each++)
        if ((*each)->kind == GPUSIM_KIND_BAD_ROW || (*each)->kind == GPUSIM_KIND_DOUBTFUL_INPUT)
            say_warning((*each)->text);
    for (const char *const *each = gpusim_cluster_get_warnings(cluster); *each != NULL; each++)
        if (has_line(*each, FINDING))
            say_warning(*each);
    const char *kept =
        folder->order.anonymize ? "^(jobs.csv|cluster.yaml|caveats.txt)$" : "\\.(txt|sacct|yaml)$";
    if (!folder_finish(folder, kept, error))
        return FALSE;

    GpusimClusterInfo site = {.size = sizeof site};
    gpusim_cluster_get_info(cluster, &site);
    printf("Collected %" G_GINT64_FORMAT " job records and %" G_GINT64_FORMAT " nodes with %" G_GINT64_FORMAT
           " GPUs.\n",
           read.records, site.nodes, site.gpus);
    return TRUE;
}

static gboolean fill(Folder *folder, const char *offered, GError **error)
{
    g_autoptr(GPtrArray) caveats = g_ptr_array_new_with_free_func(g_free);
    if (!listings_fetch(folder, caveats, error))
        return FALSE;
    g_autofree char *config = folder_read(folder, CONFIG_FILE);
    g_autofree char *sacct = sacct_command(&folder->order, offered, config, caveats);
    Query jobs = {JOBS_FILE, sacct, folder->order.history_from, folder->order.to, "Collecting"};
    if (!pieces_fetch(folder, &jobs, error) || !directives_fetch(folder, config, caveats, error) ||
        !usage_fetch(folder, config, caveats, error))
        return FALSE;
    add_doubts(folder, config, caveats);
    return caveats_write(folder, caveats, error) && finish(folder, error);
}

static char *offered_fields(const Order *order, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *offered = slurm_run("sacct --helpformat", order->timeout_s, &cause);
    if (has_line(offered, "\\bJobID\\b"))
        return g_steal_pointer(&offered);
    if (cause != NULL && is_missing_command(cause))
        usage_error(error, "cannot run sacct; collect on a login node, with Slurm's commands on PATH, or run "
                           "there what --print shows");
    else
        usage_error(error, "sacct --helpformat lists no fields%s%s", cause != NULL ? ": " : "",
                    cause != NULL ? cause->message : "");
    return NULL;
}

static gboolean collect(const Options *options, GError **error)
{
    const char *path = options->operand;
    Order order;
    if (path == NULL || *path == '\0')
        return usage_error(error, "name the folder to write, as in gpusim collect site --from 2025-03-01");
    if (!read_order(&order, error))
        return FALSE;
    g_autofree char *asked = options_as_typed();
    if (own.print)
        return script_print(path, asked, &order, error);

    umask(S_IRWXG | S_IRWXO);
    g_autofree char *offered = offered_fields(&order, error);
    g_auto(Folder) folder = {0};
    if (offered == NULL || !folder_open(&folder, path, asked, &order, error))
        return FALSE;
    if (folder.is_finished)
        say_warning("The folder was finished before and is left as it is; remove it to collect anew.");
    else if (!fill(&folder, offered, error))
        return FALSE;

    g_autofree char *from = slurm_time(folder.order.from);
    g_autofree char *to = slurm_time(folder.order.to);
    g_autofree char *word = has_line(path, "\\A[-\\w./]+\\z") ? g_strdup(path) : g_shell_quote(path);
    g_autofree char *shown = printable(word);
    printf("The period is %sZ to %sZ. To see how closely it replays:\n"
           "  gpusim validate --trace %s --cluster %s\n",
           from, to, shown, shown);
    return TRUE;
}

const Command collect_command = {
    .name = "collect",
    .operand = "DIR",
    .summary = "Fetch a Slurm site's jobs and configuration into a folder.",
    .examples = "It only reads from Slurm. After an interruption, the same command resumes.\n\n"
                "Examples:\n"
                "  gpusim collect site --from 2025-03-01 --to 2025-04-01\n"
                "  gpusim collect shared --from now-7days --no-steps --anonymize\n"
                "  gpusim collect site --print\n",
    .entries = entries,
    .run = collect,
};
