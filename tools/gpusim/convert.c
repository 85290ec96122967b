/* gpusim convert: a trace as CSV or SWF, or a cluster as YAML. */
#include "console/output.h"
#include "console/terminal.h"
#include "scenarios/inputs.h"

#include <string.h>

static struct {
    char *format;
} own;

static const GOptionEntry entries[] = {
    {"format", 0, 0, TEXT, &own.format,
     "csv or swf for the trace, yaml for the cluster (default: by the ending of --output, else csv with "
     "--trace)",
     "FORMAT"},
    {0},
};

static void write_csv(const Inputs *inputs, FILE *stream)
{
    gpusim_trace_write_csv(inputs->trace, stream);
}

static void write_swf(const Inputs *inputs, FILE *stream)
{
    gpusim_trace_write_swf(inputs->trace, inputs->cluster, stream);
}

static void write_yaml(const Inputs *inputs, FILE *stream)
{
    g_autofree char *yaml = gpusim_cluster_to_yaml(inputs->cluster);
    (void)fputs(yaml, stream);
}

typedef struct {
    const char *name;
    void (*write)(const Inputs *inputs, FILE *stream);
    const char *loss;
} Target;

static const Target targets[] = {
    {"csv", write_csv, NULL},
    {"swf", write_swf,
     "SWF has no GPUs, nodes or eligible times, and numbers jobs and names anew; CSV keeps all that a replay "
     "uses."},
    {"yaml", write_yaml, NULL},
    {"yml", write_yaml, NULL},
};

static const Target *target_named(const char *name)
{
    for (gsize i = 0; name != NULL && i < G_N_ELEMENTS(targets); i++)
        if (g_ascii_strcasecmp(name, targets[i].name) == 0)
            return &targets[i];
    return NULL;
}

static const Target *choose_target(const Options *options)
{
    const char *dot = options->output_file != NULL ? strrchr(options->output_file, '.') : NULL;
    if (own.format != NULL)
        return target_named(own.format);
    if (dot != NULL && target_named(dot + 1) != NULL)
        return target_named(dot + 1);
    return target_named(options->traces != NULL ? "csv" : "yaml");
}

static gboolean convert(const Options *options, GError **error)
{
    const Target *target = choose_target(options);
    if (target == NULL)
        return usage_error(error, "--format: cannot read \"%s\" (expected csv, swf or yaml)", own.format);
    if (options->traces == NULL && options->clusters == NULL && options->changes == NULL)
        return usage_error(error, "nothing to convert; give --trace FILE or --cluster PATH");
    if (options->traces == NULL && target->write != write_yaml)
        return usage_error(
            error, "only a trace can be written as %s; give --trace FILE, or --format yaml for the cluster",
            target->name);
    if (options->anonymize && target->write == write_yaml)
        return usage_error(
            error,
            "a cluster's YAML cannot be anonymized; gpusim collect --anonymize makes a folder to share");

    g_auto(Inputs) inputs = {0};
    g_auto(Output) output = {0};
    if (!inputs_load(&inputs, options, error) || !output_open(&output, options->output_file, error))
        return FALSE;
    if (target->write == write_csv) /* the cluster plays no part in it */
        add_sentences(g_ptr_array_remove_range(inputs.warnings, 0, inputs.warnings->len),
                      gpusim_trace_get_warnings(inputs.trace));
    add_sentences(inputs.warnings, (const char *const[]){target->loss, NULL});
    say_warnings(inputs.warnings);
    target->write(&inputs, output.stream);
    return output_finish(&output, error);
}

const Command convert_command = {
    .name = "convert",
    .summary = "Write a trace as CSV or SWF, or a cluster as YAML.",
    .examples = "Examples:\n"
                "  gpusim convert --trace jobs.json --output jobs.csv\n"
                "  gpusim convert --trace jobs.sacct --format swf\n"
                "  gpusim convert --cluster /etc/slurm/slurm.conf --output cluster.yaml\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_OUTPUT,
    .entries = entries,
    .run = convert,
};
