/* From files to a trace: picks each file's reader, then orders the jobs and drops those not wanted. */
#include "base/collected.h"
#include "base/sized.h"
#include "base/words.h"
#include "traces/clock-changes.h"
#include "traces/formats/formats.h"
#include "traces/listing.h"
#include "traces/records/conditions.h"
#include "traces/repeats.h"
#include "traces/scripts.h"
#include "traces/tried/tried.h"
#include "traces/window.h"

enum {
    SNIFFED_BYTES = 1 << 16,
    /* The years 2009 to 2064, as a spreadsheet counts days. */
    FIRST_SERIAL_DAY = 40000,
    LAST_SERIAL_DAY = 60000,
    /* Bare seconds from the year 2000 on are taken to count from the epoch. */
    EARLIEST_EPOCH_TIME = 946684800,
};

static const struct {
    gboolean (*suits)(const char *text);
    gboolean (*read)(Reading *reading, GError **error);
} formats[] = {
    {looks_like_swf, read_swf},
    {looks_like_slurm_json, read_slurm_json},
    {looks_like_scontrol_jobs, read_scontrol_jobs},
    {looks_like_pbs, read_pbs},
    {NULL, read_table},
};

static gboolean read_file(Reading *reading, const char *path, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, reading->trace->files, error);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, SNIFFED_BYTES, &length, error) : NULL;
    if (text == NULL)
        return FALSE;

    gsize format = 0;
    gboolean is_named_table = reading->mapping != NULL && reading->mapping->names->len > 0;
    while (formats[format].suits != NULL &&
           (!formats[format].suits(text) || (is_named_table && formats[format].read == read_swf)))
        format++;
    if (reading->mapping != NULL && formats[format].read != read_table)
        warn(reading->trace->warnings, "%s is not a table, so --columns does not apply to it.",
             lines_name(lines));
    reading->lines = lines;
    reading->file = g_string_chunk_insert(reading->trace->ids, lines_name(lines));
    gboolean ok = formats[format].read(reading, error);
    reading->lines = NULL;
    return ok;
}

/* A folder that gpusim collect wrote has the cluster's files too. Any other holds nothing but dumps or logs.
 */
static gboolean read_folder(Reading *reading, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) collected = g_ptr_array_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.' || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (g_regex_match_simple("^jobs\\.(sacct|csv)(\\.(gz|bz2|xz|zst))?$", name, G_REGEX_RAW, 0))
            g_ptr_array_add(collected, path);
        g_ptr_array_add(all, g_steal_pointer(&path));
    }
    GPtrArray *paths = collected->len > 0 ? collected : all;
    if (paths->len == 0)
        return fail(error, "%s: the folder has no files that can be read; name a trace", folder);
    g_ptr_array_sort(paths, compare_names_at);
    g_autofree char *scripts_path = g_build_filename(folder, "scripts.txt", NULL);
    gboolean has_scripts = collected->len > 0 && g_file_test(scripts_path, G_FILE_TEST_IS_REGULAR);
    reading->scripts = has_scripts ? scripts_read(scripts_path, reading->trace->files, error) : NULL;
    gboolean ok = !has_scripts || reading->scripts != NULL;
    for (guint i = 0; ok && i < paths->len; i++)
        ok = read_file(reading, paths->pdata[i], error);
    g_clear_pointer(&reading->scripts, scripts_free);
    return ok;
}

static gboolean read_path(Reading *reading, const char *path, GError **error)
{
    gint64 from = GPUSIM_NO_TIME;
    gint64 to = G_MAXINT64;
    gboolean ok = g_file_test(path, G_FILE_TEST_IS_DIR)
                      ? check_collected(path, reading->trace->files, &from, &to, error) &&
                            read_folder(reading, path, error)
                      : read_file(reading, path, error);
    reading->collected_from = MIN(reading->collected_from, from);
    reading->collected_to = MAX(reading->collected_to, to);
    return ok;
}

static gboolean parse_bound(Reading *reading, const char *option, const char *text, gint64 *time,
                            GError **error)
{
    Calendar calendar = reading->calendar;
    if (text == NULL)
        return TRUE;
    calendar.looks_ahead = FALSE;
    calendar.has_compact_dates =
        is_compact_date(text) && (calendar.saw_date || reading->trace->last_time >= EARLIEST_EPOCH_TIME);
    if (parse_timestamp(&calendar, text, time) != TIMESTAMP_OK)
        return fail(error, "%s: cannot read \"%s\" (expected a form such as 2025-03-01 or 2025-03-01T08:00)",
                    option, text);
    return TRUE;
}

/* Ids that begin with a digit are job numbers, which settle ties in Slurm. */
static int compare_ids(const char *x, const char *y)
{
    if (!is_digit(*x) || !is_digit(*y))
        return COMPARE(is_digit(*y), is_digit(*x));

    /* Most are numbers with as many digits, which the first that differs puts in order. */
    gsize at = 0;
    while (is_digit(x[at]) && x[at] == y[at])
        at++;
    gsize end = at;
    while (is_digit(x[end]) && is_digit(y[end]))
        end++;
    return end > at && !is_digit(x[end]) && !is_digit(y[end]) ? COMPARE(x[at], y[at])
                                                              : compare_naturally(x, y);
}

typedef struct {
    const Job *jobs;
    gboolean ids_settle_ties; /* SWF goes by the file's order */
} Ordering;

static inline int compare_submissions(gconstpointer a, gconstpointer b, gpointer data)
{
    const Ordering *ordering = data;
    const Job *x = &ordering->jobs[*(const guint32 *)a];
    const Job *y = &ordering->jobs[*(const guint32 *)b];
    return x->submit == y->submit && ordering->ids_settle_ties ? compare_ids(x->id, y->id)
                                                               : COMPARE(x->submit, y->submit);
}

/* Returns whether two records may be of one submission. */
static gboolean order_by_submission(GpusimTrace *trace)
{
    Ordering ordering = {(const Job *)trace->jobs->data, g_strcmp0(trace->format, "swf") != 0};
    guint count = trace->jobs->len;
    guint32 *order = trace->by_submit = g_renew(guint32, trace->by_submit, count + 1);
    gboolean sorted = TRUE;
    gboolean has_ties = FALSE;
    for (guint32 i = 0; i < count; i++) {
        order[i] = i;
        int sign = sorted && i > 0 ? compare_submissions(&order[i - 1], &order[i], &ordering) : -1;
        sorted &= sign <= 0;
        has_ties |= sign == 0;
    }
    if (!sorted)
        g_qsort_with_data(order, (gint)count, sizeof(guint32), compare_submissions, &ordering);
    return has_ties || !sorted;
}

static void drop_marked(GpusimTrace *trace)
{
    Job *jobs = (Job *)trace->jobs->data;
    guint kept = 0;
    while (kept < trace->jobs->len && jobs[kept].id != NULL)
        kept++;
    if (kept == trace->jobs->len)
        return;
    for (guint i = kept; i < trace->jobs->len; i++)
        if (jobs[i].id != NULL)
            jobs[kept++] = jobs[i];
    trace->skipped += trace->jobs->len - kept;
    g_array_set_size(trace->jobs, kept);
    order_by_submission(trace);
}

/* On a cluster that was idle then, it begins with the first job, as any other does. */
static void open_collected_window(GpusimTrace *trace, gint64 from)
{
    if (trace->jobs->len > 0 && trace_job(trace, trace->by_submit[0])->submit < from)
        open_window(trace, from, "The replay begins with the period that was collected.");
}

static void cut_to_window(Reading *reading, gint64 from, gint64 to, gboolean may_repeat)
{
    GpusimTrace *trace = reading->trace;
    gboolean is_stated = from != GPUSIM_NO_TIME || reading->states_window || reading->has_listing;
    gint64 dump_start =
        is_stated || !reading->has_job_ids || !reading->has_starts ? GPUSIM_NO_TIME : find_dump_start(trace);
    if (may_repeat)
        mark_repeats(reading);
    if (from != GPUSIM_NO_TIME)
        open_window(trace, from, "The replay begins at --from.");
    else if (reading->collected_from != GPUSIM_NO_TIME)
        open_collected_window(trace, reading->collected_from);
    else if (trace->is_queue)
        open_window(trace, reading->listed_at, "The replay begins when the queue was listed.");
    else if (reading->window_start != GPUSIM_NO_TIME)
        open_window(trace, reading->window_start, "The replay begins at the trace's window_start.");
    else if (dump_start != GPUSIM_NO_TIME && dump_start < to)
        open_window(trace, dump_start,
                    strcmp(trace->format, "pbs") == 0
                        ? "The logs lack the jobs that ended before them, so the replay begins when their "
                          "first job ends; --from sets another time."
                        : "The trace looks like a dump made with sacct -S, so the replay begins when "
                          "its first job ends; --from sets another time.");
    if (trace->jobs->len > 0 &&
        trace_job(trace, trace->by_submit[trace->jobs->len - 1])->submit < reading->collected_to)
        to = MIN(to, reading->collected_to);
    close_window(trace, to);
    if (may_repeat || to != G_MAXINT64 || trace->window_start != GPUSIM_NO_TIME)
        drop_marked(trace);
}

static gboolean check_doubts(const Reading *reading, GError **error)
{
    const GpusimTrace *trace = reading->trace;
    guint count = trace->jobs->len;
    if (count == 0) {
        warn_as(trace->warnings, GPUSIM_KIND_MISLEADING, "The trace has no jobs to replay%s.",
                trace->steps > 0 && trace->skipped == 0 ? ", only steps such as 12.batch or 12.0" : "");
        return TRUE;
    }
    gint64 first = trace_job(trace, trace->by_submit[0])->submit;
    gint64 last = trace_job(trace, trace->by_submit[count - 1])->submit;
    if (trace->has_dates || (trace->is_queue && !reading->calendar.saw_fraction) ||
        first < FIRST_SERIAL_DAY || last >= LAST_SERIAL_DAY)
        return TRUE;
    if (reading->calendar.saw_fraction)
        return fail(error,
                    "%s: submit times such as %" G_GINT64_FORMAT " may be seconds or a spreadsheet's day "
                    "numbers; format them as dates and save it again, or give each time its unit, as in "
                    "--columns submit=NAME:s",
                    reading->file, first);
    warn_as(trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
            "Submit times such as %" G_GINT64_FORMAT
            " are read as seconds. If they are a spreadsheet's day numbers, format the column as dates and "
            "save it again.",
            first);
    return TRUE;
}

static void warn_of_skipped(const Reading *reading)
{
    Warnings *warnings = reading->trace->warnings;
    if (reading->bad_rows > 0)
        warn_as(warnings, GPUSIM_KIND_BAD_ROW, "Skipped %" G_GINT64_FORMAT " bad row%s in all.",
                reading->bad_rows, plural(reading->bad_rows));
    if (reading->other_clusters_jobs > 0)
        warn_as(warnings, GPUSIM_KIND_DETAIL, "Skipped %" G_GINT64_FORMAT " job%s of other clusters.",
                reading->other_clusters_jobs, plural(reading->other_clusters_jobs));
    if (reading->trace->clusters->len > 1)
        warn_as(warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "The trace holds jobs of several clusters, which are replayed on one; --set ClusterName=NAME "
                "picks one.");
}

/* Sets the trace's zone: the one given, or else one that explains a change of the clocks. */
static void settle_zone(Reading *reading)
{
    GpusimTrace *trace = reading->trace;
    const char *zone = reading->options.timezone;
    if (zone == NULL && reading->may_change_clocks && !reading->calendar.saw_absolute_time &&
        !reading->has_listing) {
        zone = undo_summer_time(trace);
        calendar_set_zone(&reading->calendar, zone);
    }
    if (zone != NULL)
        trace->timezone = g_string_chunk_insert(trace->ids, zone);
}

static gboolean read_all(Reading *reading, const char *const *paths, GError **error)
{
    GpusimTrace *trace = reading->trace;
    const GpusimTraceOptions *options = &reading->options;
    gint64 from = GPUSIM_NO_TIME;
    gint64 to = G_MAXINT64;
    if (!calendar_init(&reading->calendar, options->timezone, options->date_order, error) ||
        !parse_bound(reading, "--from", options->from, &from, error) ||
        !parse_bound(reading, "--to", options->to, &to, error))
        return FALSE;
    if ((paths == NULL || *paths == NULL) && options->submit != NULL) {
        trace->format = "memory";
        trace->has_dates = from >= EARLIEST_EPOCH_TIME;
        settle_zone(reading);
        return read_tried_jobs(reading, from, error);
    }
    if (paths == NULL || *paths == NULL)
        return fail(error, "no trace was given; name one with --trace FILE");

    if (options->columns != NULL &&
        (reading->mapping = mapping_load(options->columns, trace->files, error)) == NULL)
        return FALSE;

    for (; *paths != NULL; paths++)
        if (!read_path(reading, *paths, error))
            return FALSE;
    if (reading->pbs != NULL && !finish_pbs(reading, error))
        return FALSE;
    g_clear_pointer(&reading->pbs, pbs_logs_free);
    warn_of_skipped(reading);
    if (reading->has_task_ranges)
        spread_array_throttles(trace);
    settle_zone(reading);
    /* The trace has now shown its zone, and whether 20250301 is a date. */
    if (!parse_bound(reading, "--from", options->from, &from, error) ||
        !parse_bound(reading, "--to", options->to, &to, error))
        return FALSE;
    if (from >= to)
        return fail(error, "--from must be earlier than --to");
    if (reading->has_listing || reading->listed_at != GPUSIM_NO_TIME)
        settle_listing(reading, from);
    gboolean may_repeat = order_by_submission(trace) || reading->has_task_ranges;
    may_repeat &= reading->has_job_ids;
    trace->has_dates =
        reading->calendar.saw_date ||
        (trace->jobs->len > 0 && trace_job(trace, trace->by_submit[0])->submit >= EARLIEST_EPOCH_TIME);
    cut_to_window(reading, from, to, may_repeat);
    return check_doubts(reading, error) && (options->submit == NULL || read_tried_jobs(reading, from, error));
}

GpusimTrace *gpusim_trace_load(const char *const *paths, const GpusimTraceOptions *options, GError **error)
{
    g_autoptr(GpusimTrace) trace = trace_new();
    g_autoptr(GArray) dump_starts = g_array_new(FALSE, FALSE, sizeof(guint));
    Reading reading = {.trace = trace,
                       .options.size = sizeof reading.options,
                       .dump_starts = dump_starts,
                       .has_job_ids = TRUE,
                       .has_unique_ids = TRUE,
                       .collected_from = G_MAXINT64,
                       .window_start = GPUSIM_NO_TIME,
                       .listed_at = GPUSIM_NO_TIME,
                       .last_pass = GPUSIM_NO_TIME};
    sized_copy(&reading.options, options);

    GError *cause = NULL;
    gboolean ok = read_all(&reading, paths, &cause);
    calendar_clear(&reading.calendar);
    g_clear_pointer(&reading.mapping, mapping_free);
    g_clear_pointer(&reading.pbs, pbs_logs_free);
    if (!ok) {
        g_propagate_error(error, cause);
        return NULL;
    }
    return g_steal_pointer(&trace);
}
