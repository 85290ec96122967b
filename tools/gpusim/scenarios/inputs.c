#include "scenarios/inputs.h"

#include "console/anonymize.h"
#include "console/guard.h"
#include "console/terminal.h"

void add_sentences(GPtrArray *array, const char *const *sentences)
{
    for (; *sentences != NULL; sentences++)
        g_ptr_array_add(array, (gpointer)*sentences);
}

static GpusimTrace *load_trace(const Options *options, GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Reading"};
    GpusimTraceOptions how = {
        .size = sizeof how,
        .timezone = options->timezone,
        .date_order = options->date_order,
        .columns = options->columns,
        .from = options->from,
        .to = options->to,
        .skip_bad_rows = options->skip_bad_rows,
        .progress = progress_bar_update,
        .progress_data = &bar,
    };
    GpusimTrace *trace = gpusim_trace_load((const char *const *)options->traces, &how, error);
    anonymize_trace(trace);
    return trace;
}

GPtrArray *inputs_list_warnings(const Inputs *inputs, const GpusimSchedule *schedule)
{
    GPtrArray *list = g_ptr_array_new();
    if (schedule != NULL)
        gpusim_diagnostics_merge(list, gpusim_schedule_get_diagnostics(schedule));
    gpusim_diagnostics_merge(list, gpusim_cluster_get_diagnostics(inputs->cluster));
    if (inputs->trace != NULL)
        gpusim_diagnostics_merge(list, gpusim_trace_get_diagnostics(inputs->trace));
    for (guint i = 0; i < list->len; i++)
        list->pdata[i] = (gpointer)((const GpusimDiagnostic *)list->pdata[i])->text;
    return list;
}

gboolean inputs_load(Inputs *inputs, const Options *options, GError **error)
{
    *inputs = (Inputs){0};
    if (options->traces != NULL && (inputs->trace = load_trace(options, error)) == NULL)
        return FALSE;
    if (inputs->trace == NULL)
        anonymize_configuration(options->clusters, options->changes);
    inputs->cluster = gpusim_cluster_load((const char *const *)options->clusters,
                                          (const char *const *)options->changes, inputs->trace, error);
    if (inputs->cluster == NULL)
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
