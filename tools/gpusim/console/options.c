#include "console/options.h"

#include "console/anonymize.h"
#include "console/guard.h"

#include <stdio.h>

gboolean usage_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(GPUSIM_ERROR, GPUSIM_ERROR_INPUT, format, arguments));
    va_end(arguments);
    return FALSE;
}

/* Values that are checked before they go into Options. */
typedef struct {
    char **policies;
    char *format, *seed, *threads;
} Unchecked;

static void unchecked_clear(Unchecked *unchecked)
{
    g_strfreev(unchecked->policies);
    g_free(unchecked->format);
    g_free(unchecked->seed);
    g_free(unchecked->threads);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unchecked, unchecked_clear)

static void add_entries(GOptionContext *context, OptionSets takes, Options *to, Unchecked *raw,
                        const char *by_help)
{
    const struct {
        OptionSets set;
        GOptionEntry entry;
    } rows[] = {
        {TAKES_TRACE,
         {"trace", 0, 0, TEXTS, &to->traces,
          "Jobs from sacct, squeue, scontrol, PBS, CSV or SWF, or a folder; - is standard input (repeatable)",
          "FILE"}},
        {TAKES_CLUSTER,
         {"cluster", 0, 0, TEXTS, &to->clusters,
          "A slurm.conf, a YAML file or a folder that holds one (repeatable)", "PATH"}},
        {TAKES_CLUSTER,
         {"set", 0, 0, TEXTS, &to->changes,
          "A slurm.conf line, or a command of sacctmgr or scontrol (repeatable)", "LINE"}},
        {TAKES_REPLAY,
         {"policy", 0, 0, TEXTS, &raw->policies,
          "The policy and its options, such as backfill:depth=4 or ./mine.so (see gpusim policies)", "NAME"}},
        {TAKES_GROUPS, {"by", 0, 0, TEXTS, &to->by, by_help, "KEY"}},
        {TAKES_JOBS_FILE,
         {"jobs", 0, 0, TEXT, &to->jobs_file,
          "Write a CSV row for each job; - prints them in place of the summary", "FILE"}},
        {TAKES_REPORT,
         {"report", 0, 0, TEXT, &to->report_file, "Also write the result as one HTML page with charts",
          "FILE"}},
        {TAKES_REPORT, {"title", 0, 0, TEXT, &to->title, "A title for that page", "TEXT"}},
        {TAKES_FORMAT,
         {"format", 0, 0, TEXT, &raw->format, "table (the default), json, csv or markdown", "FORMAT"}},
        {TAKES_TRACE, {"from", 0, 0, TEXT, &to->from, "Leave out jobs submitted before this time", "TIME"}},
        {TAKES_TRACE, {"to", 0, 0, TEXT, &to->to, "Leave out jobs submitted at or after this time", "TIME"}},
        {TAKES_TRACE,
         {"timezone", 0, 0, TEXT, &to->timezone,
          "The zone of times that name none, such as Europe/Oslo (default: UTC)", "ZONE"}},
        {TAKES_TRACE,
         {"date-order", 0, 0, TEXT, &to->date_order,
          "dmy, mdy or ymd: how to read 01/02/25 if the file does not settle it", "ORDER"}},
        {TAKES_TRACE,
         {"columns", 0, 0, TEXT, &to->columns,
          "A table's columns: JobID,Submit,... if it has no header, submit=NAME:UNIT,... for other names, or "
          "a YAML file",
          "COLUMNS"}},
        {TAKES_TRACE,
         {"skip-bad-rows", 0, 0, G_OPTION_ARG_NONE, &to->skip_bad_rows,
          "Go on without rows that cannot be read, and count them", NULL}},
        {TAKES_TRACE,
         {"anonymize", 0, 0, G_OPTION_ARG_NONE, &to->anonymize,
          "Replace the names of users, accounts, jobs, partitions, nodes and the like in all output", NULL}},
        {TAKES_OUTPUT,
         {"output", 'o', 0, TEXT, &to->output_file, "Write here and not to standard output", "FILE"}},
        {TAKES_SEED, {"seed", 0, 0, TEXT, &raw->seed, "The seed of anything random (default: 1)", "N"}},
        {TAKES_REPLAY,
         {"threads", 0, 0, TEXT, &raw->threads, "The most threads to use; one replay needs only one", "N"}},
        {0, {"help", 'h', 0, G_OPTION_ARG_NONE, &to->wants_help, "Show this help", NULL}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        if ((takes & rows[i].set) == rows[i].set)
            g_option_context_add_main_entries(context, (GOptionEntry[]){rows[i].entry, {0}}, NULL);
}

gboolean check_number(const char *option, const char *text, guint64 min, guint64 max, guint32 *number,
                      GError **error)
{
    guint64 value = *number;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, min, max, &value, NULL))
        return usage_error(error,
                           "%s: cannot read \"%s\" (expected a whole number from %" G_GUINT64_FORMAT
                           " to %" G_GUINT64_FORMAT ")",
                           option, text, min, max);
    *number = (guint32)value;
    return TRUE;
}

static gboolean check_format(const char *text, Format *format, GError **error)
{
    static const char *const names[] = {"table", "json", "csv", "markdown"};
    for (*format = 0; *format < G_N_ELEMENTS(names); ++*format)
        if (text == NULL || g_ascii_strcasecmp(text, names[*format]) == 0)
            return TRUE;
    return usage_error(error, "--format: cannot read \"%s\" (expected table, json, csv or markdown)", text);
}

/* Leaves one key in each item, by its proper name, so that a slip shows before a long replay. */
static gboolean check_keys(char ***by, GError **error)
{
    if (*by == NULL)
        return TRUE;
    g_autofree char *joined = g_strjoinv(",", *by);
    g_strfreev(*by);
    *by = g_strsplit(joined, ",", -1);
    for (char **word = *by; *word != NULL; word++) {
        const char *key = gpusim_find_group_key(g_strstrip(*word), error);
        if (key == NULL)
            return FALSE;
        g_free(*word);
        *word = g_strdup(key);
    }
    return TRUE;
}

/* Most clashes show here, before anything is read. Loading adds the files that these lead to. */
static gboolean guard_files(const Options *options, GError **error)
{
    char **lists[] = {options->traces, options->clusters};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **path = lists[i]; path != NULL && *path != NULL; path++)
            if (!guard_input(*path, error))
                return FALSE;
    return guard_policies(options->policy, error) && guard_output("--jobs", options->jobs_file, error) &&
           guard_output("--report", options->report_file, error) &&
           guard_output("--output", options->output_file, error);
}

gboolean options_parse(Options *options, const Command *command, const char *heading, char **arguments,
                       GError **error)
{
    *options = (Options){.command_name = command->name, .arguments = arguments + 1, .seed = 1};
    g_autoptr(GString) by_help = g_string_new("Also give the figures for each");
    for (guint i = 0; gpusim_group_key(i) != NULL; i++)
        g_string_append_printf(by_help, "%s %s",
                               i == 0                            ? ""
                               : gpusim_group_key(i + 1) != NULL ? ","
                                                                 : " or",
                               gpusim_group_key(i));

    g_auto(Unchecked) raw = {0};
    g_autoptr(GOptionContext) context = g_option_context_new(command->operand);
    g_option_context_set_summary(context, heading);
    g_option_context_set_description(context, command->examples);
    g_option_context_set_help_enabled(context, FALSE); /* GLib's would exit with 0 after a failed write */
    if (command->entries != NULL)
        g_option_context_add_main_entries(context, command->entries, NULL);
    add_entries(context, command->takes, options, &raw, by_help->str);

    g_auto(GStrv) rest = g_strdupv(arguments);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &rest, &cause))
        return usage_error(error, "%s; see gpusim %s --help", cause->message, command->name);
    if (options->wants_help) {
        g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
        printf("%s", help);
        return TRUE;
    }
    if (options->anonymize)
        anonymize_begin(arguments);
    char **extra = rest + 1;
    if (command->operand != NULL && *extra != NULL)
        options->operand = g_strdup(*extra++);
    if (*extra != NULL)
        return usage_error(error, "unexpected argument \"%s\"%s; see gpusim %s --help", *extra,
                           command->takes & TAKES_TRACE
                               ? " (each trace needs its own --trace, and a --set line needs quotes)"
                               : "",
                           command->name);
    if (options->title != NULL && options->report_file == NULL)
        return usage_error(error, "--title belongs with --report FILE");
    if (raw.policies != NULL)
        options->policy = g_strjoinv(",", raw.policies);
    return check_format(raw.format, &options->format, error) && check_keys(&options->by, error) &&
           check_number("--seed", raw.seed, 0, G_MAXUINT32, &options->seed, error) &&
           check_number("--threads", raw.threads, 1, 4096, &options->threads, error) &&
           guard_files(options, error);
}

void options_clear(Options *options)
{
    char **lists[] = {options->traces, options->clusters, options->changes, options->by};
    char *texts[] = {options->timezone,    options->date_order, options->from,        options->to,
                     options->policy,      options->jobs_file,  options->output_file, options->operand,
                     options->report_file, options->columns,    options->title};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
