/* gpusim generate: a made-up workload for a cluster. */
#include "inputs.h"
#include "output.h"

#include <string.h>

static gboolean read_number(const char *option, const char *text, double *number, GError **error)
{
    char *end = NULL;
    if (text == NULL)
        return TRUE;
    *number = g_ascii_strtod(text, &end);
    if (strcmp(option, "--load") == 0 && strcmp(end, "%") == 0)
        *number /= 100;
    else if (*end != '\0' || !(*number > 0 && *number < 1e9))
        return usage_error(error, "%s: cannot read \"%s\" (expected a number above 0)", option, text);
    return TRUE;
}

static gboolean generate(const Options *options, GError **error)
{
    GpusimWorkload workload = {.size = sizeof workload, .days = 14, .load = 0.8, .seed = options->seed};
    if (options->clusters == NULL && options->changes == NULL)
        return usage_error(
            error,
            "no cluster was given; try --cluster slurm.conf, or --set 'NodeName=g[1-8] CPUs=64 Gres=gpu:4'");
    if (options->days != NULL && options->job_count != NULL)
        return usage_error(error, "give --days or --jobs, not both: with --load, one settles the other");
    if (options->job_count != NULL &&
        !g_ascii_string_to_signed(options->job_count, 10, 1, G_MAXINT64, &workload.jobs, NULL))
        return usage_error(error,
                           "--jobs: cannot read \"%s\" (expected a number of jobs; --output names the file)",
                           options->job_count);

    g_auto(Inputs) inputs = {0};
    g_auto(Output) output = {0};
    if (!read_number("--days", options->days, &workload.days, error) ||
        !read_number("--load", options->load, &workload.load, error) ||
        !spares_inputs(options, "--output", options->output_file, error) ||
        !inputs_load(&inputs, options, error) || !output_open(&output, options->output_file, error))
        return FALSE;
    g_autofree char *csv = gpusim_generate(inputs.cluster, &workload, error);
    if (csv == NULL)
        return FALSE;
    output_write(&output, csv, strlen(csv));
    return output_finish(&output, error);
}

const Command generate_command = {
    .name = "generate",
    .summary = "Write a made-up GPU workload for a cluster, as CSV.",
    .examples = "Examples:\n"
                "  gpusim generate --cluster slurm.conf --load 0.9 --days 30 --output jobs.csv\n"
                "  gpusim generate --set 'NodeName=g[1-8] CPUs=64 Gres=gpu:a100:4' --jobs 1000 --seed 7\n",
    .takes = TAKES_CLUSTER | TAKES_WORKLOAD | TAKES_SEED,
    .run = generate,
};
