#include "tests/fidelity/recording.h"

#include "base/hostlist.h"
#include "base/timestamp.h"

#include <string.h>

/* Columns of jobs.sacct, gpus.tsv and timeline.tsv. */
enum {
    SACCT_ID = 0,
    SACCT_RAW_ID = 1,
    SACCT_START = 10,
    SACCT_PRIORITY = 16,
    SACCT_HELD = 23,
    SACCT_NODES = 24,
    SACCT_FLAGS = 26,
    GPUS_RAW_ID = 0,
    GPUS_NODE = 1,
    GPUS_GRES = 3,
    GPUS_RESTART = 6,
    TIMELINE_TIME = 0,
    TIMELINE_ACTION = 4,
};

const char *recording_path(const char *recording, const char *file)
{
    return source_path(text_of("tests/recordings/%s/%s", recording, file));
}

const GPtrArray *recording_rows(const char *recording, const char *file, const char *separator)
{
    g_auto(GStrv) lines = g_strsplit(file_text(recording_path(recording, file)), "\n", -1);
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines + 1; *line != NULL && **line != '\0'; line++)
        g_ptr_array_add(rows, g_strsplit(*line, separator, -1));
    return keep(rows, (GDestroyNotify)g_ptr_array_unref);
}

const Listing *list_recordings(void)
{
    const GPtrArray *rows = recording_rows(".", "replayable.tsv", "\t");
    Listing *listings = keep(g_new0(Listing, rows->len + 1), g_free);
    for (guint i = 0; i < rows->len; i++) {
        char **row = g_ptr_array_index(rows, i);
        listings[i] = (Listing){row[0], row[1], row[2]};
    }
    return listings;
}

Start find_start(const GArray *starts, const char *key)
{
    for (guint i = 0; i < starts->len; i++)
        if (strcmp(g_array_index(starts, Start, i).key, key) == 0)
            return g_array_index(starts, Start, i);
    return (Start){key, GPUSIM_NO_TIME, GPUSIM_NO_TIME, "", "", key, 0};
}

static const char *key_of(const char *job_id, guint restarts)
{
    return restarts == 0 ? job_id : text_of("%s (run %u)", job_id, restarts + 1);
}

static GArray *starts_of(const GpusimSchedule *schedule, const GpusimTrace *trace)
{
    GArray *starts = keep(g_array_new(FALSE, FALSE, sizeof(Start)), (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) text = g_string_new(NULL);
    gint64 origin = trace_info(trace).first_submit;
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        guint restarts = GPOINTER_TO_UINT(g_hash_table_lookup(seen, run.job_id));
        g_hash_table_insert(seen, (gpointer)run.job_id, GUINT_TO_POINTER(restarts + 1));
        Start start = {.key = key_of(run.job_id, restarts), .start = run.start, .wait = GPUSIM_NO_TIME};
        start.job_id = run.job_id;
        start.submit = run.submit - origin;
        if (run.start != GPUSIM_NO_TIME) {
            start.start = run.start - origin;
            start.wait = MAX(0, run.start - run.eligible);
        }
        gpusim_schedule_append_node_list(schedule, i, g_string_truncate(text, 0));
        start.nodes = text_of("%s", text->str);
        gpusim_schedule_append_gpu_index(schedule, i, g_string_truncate(text, 0));
        start.gpus = text_of("%s", text->str);
        g_array_append_val(starts, start);
    }
    return starts;
}

/* Appends "n1:0,1,3" for "gpu:a:2(IDX:0-1),gpu:b:1(IDX:3)". */
static void append_devices(GString *out, const char *node, const char *gres)
{
    const char *before = text_of("%s%s:", out->len > 0 ? ";" : "", node);
    for (const char *at = gres; (at = strstr(at, "(IDX:")) != NULL;) {
        at += strlen("(IDX:");
        if (*at == ')')
            continue;
        g_autoptr(GPtrArray) devices = hostlist_expand(text_of("d[%.*s]", (int)strcspn(at, ")"), at), NULL);
        for (guint i = 0; i < devices->len; i++, before = ",")
            g_string_append_printf(out, "%s%s", before, (char *)g_ptr_array_index(devices, i) + 1);
    }
}

static const char *recorded_gpus(const GPtrArray *gpus, char **job, const char *key)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < gpus->len; i++) {
        char **row = g_ptr_array_index(gpus, i);
        if (strcmp(row[GPUS_RAW_ID], job[SACCT_RAW_ID]) == 0 &&
            strcmp(key_of(job[SACCT_ID], (guint)g_ascii_strtoull(row[GPUS_RESTART], NULL, 10)), key) == 0)
            append_devices(text, row[GPUS_NODE], row[GPUS_GRES]);
    }
    return text_of("%s", text->str);
}

const GArray *recorded_starts(const char *recording)
{
    const GpusimTrace *trace = trace_from_file(recording_path(recording, "jobs.sacct"), NULL);
    const GpusimCluster *cluster = cluster_from(LIST(recording_path(recording, "")), NULL, trace);
    GArray *starts = starts_of(replay_loaded(trace, cluster, "recorded"), trace);
    const GPtrArray *jobs = recording_rows(recording, "jobs.sacct", "|");
    cr_assert_eq(starts->len, jobs->len, "%s: %u runs from %u rows", recording, starts->len, jobs->len);
    if (!g_file_test(recording_path(recording, "gpus.tsv"), G_FILE_TEST_EXISTS))
        return starts;
    const GPtrArray *gpus = recording_rows(recording, "gpus.tsv", "\t");
    for (guint i = 0; i < starts->len; i++) {
        Start *start = &g_array_index(starts, Start, i);
        start->gpus = recorded_gpus(gpus, g_ptr_array_index(jobs, i), start->key);
    }
    return starts;
}

static void hide_outcome(char **job)
{
    *job[SACCT_PRIORITY] = '\0';
    if (*job[SACCT_HELD] == '\0')
        return;
    *job[SACCT_START] = *job[SACCT_NODES] = '\0';
    /* A | in Constraints moves the flags to the right. */
    char **flags = job + SACCT_FLAGS;
    while (*flags != NULL && !g_str_has_prefix(*flags, "Sched") && !g_str_has_prefix(*flags, "Start"))
        flags++;
    if (*flags != NULL)
        **flags = '\0';
}

static const GpusimTrace *blind_trace(const char *recording)
{
    const char *original = file_text(recording_path(recording, "jobs.sacct"));
    g_autoptr(GString) text = g_string_new_len(original, (gssize)strcspn(original, "\n") + 1);
    const GPtrArray *jobs = recording_rows(recording, "jobs.sacct", "|");
    for (guint i = 0; i < jobs->len; i++) {
        hide_outcome(g_ptr_array_index(jobs, i));
        g_autofree char *line = g_strjoinv("|", g_ptr_array_index(jobs, i));
        g_string_append_printf(text, "%s\n", line);
    }
    return trace_from_file(temp_file("jobs.sacct", text->str), NULL);
}

/* When slurmctld started, in seconds from the first submission as sacct dates it. */
static double controller_start(const char *recording)
{
    char **first = g_ptr_array_index(recording_rows(recording, "timeline.tsv", "\t"), 0);
    cr_assert_str_eq(first[TIMELINE_ACTION], "slurmctld started");
    const char *fraction = strchr(first[TIMELINE_TIME], '.');
    const char *whole = text_of("%.*s", (int)(fraction - first[TIMELINE_TIME]), first[TIMELINE_TIME]);
    g_auto(Calendar) utc = {0};
    gint64 second = 0;
    cr_assert_eq(parse_timestamp(&utc, whole, &second), TIMESTAMP_OK);
    gint64 origin = trace_info(trace_from_file(recording_path(recording, "jobs.sacct"), NULL)).first_submit;
    return (double)(second - origin) + g_ascii_strtod(fraction, NULL);
}

static const GArray *blind_starts(const char *recording, double started_s, const char *const *changes)
{
    const GpusimTrace *trace = blind_trace(recording);
    const GpusimCluster *cluster = cluster_from(LIST(recording_path(recording, "")), changes, trace);
    return starts_of(replay_loaded(trace, cluster, text_of("slurm:started=%.1f", started_s)), trace);
}

const GArray *simulated_starts(const char *recording, const char *timers_of, const char *const *changes)
{
    return blind_starts(recording, controller_start(timers_of), changes);
}

const GArray *shifted_starts(const char *recording, int shift_s, const char *const *changes)
{
    return blind_starts(recording, controller_start(recording) + shift_s, changes);
}
