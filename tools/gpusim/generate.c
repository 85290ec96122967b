/* gpusim generate: a made-up workload for a cluster. */
#include "console/output.h"
#include "scenarios/inputs.h"

#include <string.h>

static struct {
    char *load, *days, *jobs;
} own;

static const GOptionEntry entries[] = {
    {"load", 0, 0, TEXT, &own.load, "The share of the cluster's GPU time to ask for (default: 0.8)", "SHARE"},
    {"days", 0, 0, TEXT, &own.days, "The time over which jobs arrive (default: 14)", "N"},
    {"jobs", 0, 0, TEXT, &own.jobs, "The number of jobs, in place of --days", "N"},
    {0},
};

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
    if (own.days != NULL && own.jobs != NULL)
        return usage_error(error, "give --days or --jobs, not both: with --load, one settles the other");
    if (own.jobs != NULL && !g_ascii_string_to_signed(own.jobs, 10, 1, G_MAXINT64, &workload.jobs, NULL))
        return usage_error(error,
                           "--jobs: cannot read \"%s\" (expected a number of jobs; --output names the file)",
                           own.jobs);

    g_auto(Inputs) inputs = {0};
    g_auto(Output) output = {0};
    if (!read_number("--days", own.days, &workload.days, error) ||
        !read_number("--load", own.load, &workload.load, error) || !inputs_load(&inputs, options, error) ||
        !output_open(&output, options->output_file, error))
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
    .takes = TAKES_CLUSTER | TAKES_OUTPUT | TAKES_SEED,
    .entries = entries,
    .run = generate,
};
