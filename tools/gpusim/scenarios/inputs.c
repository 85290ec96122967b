#include "scenarios/inputs.h"

#include "console/anonymize.h"
#include "console/terminal.h"

#include <glib/gstdio.h>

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
    inputs->cluster = gpusim_cluster_load((const char *const *)options->clusters,
                                          (const char *const *)options->changes, inputs->trace, error);
    if (inputs->cluster == NULL)
        return FALSE;
    anonymize_cluster(inputs->cluster);
    inputs->warnings = inputs_list_warnings(inputs, NULL);
    return TRUE;
}

static gboolean is_same_file(const GStatBuf *file, const char *path)
{
    GStatBuf other;
    return path != NULL && g_stat(path, &other) == 0 && file->st_dev == other.st_dev &&
           file->st_ino == other.st_ino;
}

/* A path may be a folder, which stands for the files of these names in it. */
static gboolean is_among(const GStatBuf *file, char **paths)
{
    static const char *const in_folders[] = {"cluster.yaml", "jobs.sacct", "jobs.csv"};
    gboolean found = FALSE;
    for (; paths != NULL && *paths != NULL; paths++) {
        found |= is_same_file(file, *paths);
        for (gsize i = 0; i < G_N_ELEMENTS(in_folders); i++) {
            g_autofree char *path = g_build_filename(*paths, in_folders[i], NULL);
            found |= is_same_file(file, path);
        }
    }
    return found;
}

gboolean spares_inputs(const Options *options, const char *option, const char *path, GError **error)
{
    GStatBuf file;
    if (path == NULL || g_stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return TRUE;
    if (is_among(&file, options->traces) || is_among(&file, options->clusters) ||
        is_same_file(&file, options->columns))
        return usage_error(error, "%s %s would overwrite an input; name another file", option, path);
    /* These are also read unnamed: from a folder, through Include, or beside a slurm.conf. */
    if (g_str_has_suffix(path, ".conf") || g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml"))
        return usage_error(
            error, "%s %s would overwrite a configuration file; name another file, or remove it first",
            option, path);
    return TRUE;
}

void inputs_clear(Inputs *inputs)
{
    g_clear_pointer(&inputs->warnings, g_ptr_array_unref);
    gpusim_cluster_free(inputs->cluster);
    gpusim_trace_free(inputs->trace);
}
