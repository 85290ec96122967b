#include "scenarios/inputs.h"

#include "console/anonymize.h"
#include "console/guard.h"
#include "console/terminal.h"

void add_sentences(GPtrArray *array, const char *const *sentences)
{
    for (; *sentences != NULL; sentences++)
        g_ptr_array_add(array, (gpointer)*sentences);
}

static GpusimTrace *load_trace(const Options *options, const char *cluster_name, gint64 overtime_s,
                               GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Reading"};
    GpusimTraceOptions how = {
        .size = sizeof how,
        .timezone = options->timezone,
        .date_order = options->date_order,
        .columns = options->columns,
        .from = options->from,
        .to = options->to,
        .cluster = cluster_name,
        .overtime_s = overtime_s,
        .skip_bad_rows = options->skip_bad_rows,
        .progress = progress_bar_update,
        .progress_data = &bar,
        .submit = (const char *const *)options->submits,
    };
    GpusimTrace *trace = gpusim_trace_load((const char *const *)options->traces, &how, error);
    anonymize_trace(trace);
    return trace;
}

GPtrArray *inputs_list_diagnostics(const Inputs *inputs, const GpusimSchedule *schedule)
{
    GPtrArray *list = g_ptr_array_new();
    if (schedule != NULL)
        gpusim_diagnostics_merge(list, gpusim_schedule_get_diagnostics(schedule));
    gpusim_diagnostics_merge(list, gpusim_cluster_get_diagnostics(inputs->cluster));
    if (inputs->trace != NULL)
        gpusim_diagnostics_merge(list, gpusim_trace_get_diagnostics(inputs->trace));
    return list;
}

GPtrArray *inputs_list_warnings(const Inputs *inputs, const GpusimSchedule *schedule)
{
    GPtrArray *list = inputs_list_diagnostics(inputs, schedule);
    for (guint i = 0; i < list->len; i++)
        list->pdata[i] = (gpointer)((const GpusimDiagnostic *)list->pdata[i])->text;
    return list;
}

static gboolean load_both(Inputs *inputs, const Options *options, const char *cluster_name, gint64 overtime_s,
                          GError **error)
{
    *inputs = (Inputs){0};
    if ((options->traces != NULL || options->submits != NULL) &&
        (inputs->trace = load_trace(options, cluster_name, overtime_s, error)) == NULL)
        return FALSE;
    if (inputs->trace == NULL)
        anonymize_configuration(options->clusters, options->changes);
    inputs->cluster = (options->skips_fitted ? gpusim_cluster_load_unfitted : gpusim_cluster_load)(
        (const char *const *)options->clusters, (const char *const *)options->changes, inputs->trace, error);
    return inputs->cluster != NULL;
}

static gboolean can_read_again(char **paths)
{
    for (; paths != NULL && *paths != NULL; paths++)
        if (strcmp(*paths, "-") == 0 || !g_file_test(*paths, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return FALSE;
    return TRUE;
}

/* The OverTimeLimit under which records that were skipped as never closed may be real, or 0. */
static gint64 find_overtime(const Inputs *inputs)
{
    GpusimTraceInfo trace = {.size = sizeof trace};
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(inputs->cluster, &cluster);
    if (inputs->trace != NULL && cluster.overtime_s > 0)
        gpusim_trace_get_info(inputs->trace, &trace);
    return trace.runaways > 0 ? cluster.overtime_s : 0;
}

/* Loading the cluster needs the trace, and only the cluster tells which jobs are wanted from the trace. */
static gboolean keep_own_jobs(Inputs *inputs, const Options *options, GError **error)
{
    const char *picked = NULL;
    if (inputs->trace != NULL && !gpusim_cluster_pick_jobs(inputs->cluster, inputs->trace, &picked, error))
        return FALSE;
    gboolean can_reload = can_read_again(options->traces) && can_read_again(options->clusters);
    gint64 overtime_s = find_overtime(inputs);
    if (picked == NULL && (overtime_s == 0 || !can_reload))
        return TRUE;
    if (!can_reload)
        return usage_error(error,
                           "the trace holds jobs of several clusters, and one cannot be picked while an "
                           "input is a pipe; save it to a file, or export one cluster with sacct -M");
    g_autofree char *name = g_strdup(picked);
    inputs_clear(inputs);
    return load_both(inputs, options, name, overtime_s, error);
}

gboolean inputs_load(Inputs *inputs, const Options *options, GError **error)
{
    if (!load_both(inputs, options, NULL, 0, error) || !keep_own_jobs(inputs, options, error))
        return FALSE;
    anonymize_cluster(inputs->cluster);
    inputs->warnings = inputs_list_warnings(inputs, NULL);
    return (inputs->trace == NULL || guard_inputs(gpusim_trace_get_files(inputs->trace), error)) &&
           guard_inputs(gpusim_cluster_get_files(inputs->cluster), error);
}

void inputs_clear(Inputs *inputs)
{
    g_clear_pointer(&inputs->warnings, g_ptr_array_unref);
    gpusim_cluster_free(inputs->cluster);
    gpusim_trace_free(inputs->trace);
}
