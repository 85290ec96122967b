#include "inputs.h"

#include "terminal.h"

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
        .from = options->from,
        .to = options->to,
        .skip_bad_rows = options->skip_bad_rows,
        .progress = progress_bar_update,
        .progress_data = &bar,
    };
    return gpusim_trace_load((const char *const *)options->traces, &how, error);
}

gboolean inputs_load(Inputs *inputs, const Options *options, GError **error)
{
    *inputs = (Inputs){.warnings = g_ptr_array_new()};
    if (options->traces != NULL && (inputs->trace = load_trace(options, error)) == NULL)
        return FALSE;
    inputs->cluster = gpusim_cluster_load((const char *const *)options->clusters,
                                          (const char *const *)options->changes, inputs->trace, error);
    if (inputs->cluster == NULL)
        return FALSE;
    add_sentences(inputs->warnings, gpusim_cluster_get_warnings(inputs->cluster));
    if (inputs->trace != NULL)
        add_sentences(inputs->warnings, gpusim_trace_get_warnings(inputs->trace));
    return TRUE;
}

void inputs_clear(Inputs *inputs)
{
    g_clear_pointer(&inputs->warnings, g_ptr_array_unref);
    gpusim_cluster_free(inputs->cluster);
    gpusim_trace_free(inputs->trace);
}
