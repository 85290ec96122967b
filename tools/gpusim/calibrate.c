/* gpusim calibrate: fit the model to the record, and write what was found as a cluster file. */
#include "report/calibration.h"
#include "scenarios/replay.h"

#include "console/terminal.h"

#include <string.h>

static struct {
    char *budget;
} own;

static const GOptionEntry entries[] = {
    {"budget", 0, 0, TEXT, &own.budget, "How long to search, such as 90s, 10m or 1h (default: 2m)", "TIME"},
    {0},
};

static gboolean check_options(const Options *options, GError **error)
{
    if (options->traces == NULL)
        return usage_error(error, "no trace was given; try gpusim calibrate --trace jobs.sacct --cluster "
                                  "slurm.conf --output fitted.yaml");
    if (options->anonymize)
        return usage_error(error, "a fitted file needs the real names; to share one, calibrate a folder from "
                                  "gpusim collect --anonymize");
    if (options->policy != NULL &&
        (strchr(options->policy, ',') != NULL || strcmp(options->policy, "recorded") == 0))
        return usage_error(error, "--policy %s: name the one policy that the site runs, or leave it out",
                           options->policy);
    return TRUE;
}

static GpusimCalibration *search(const Inputs *inputs, const Options *options, gint64 began, GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Calibrating", .logs = TRUE};
    GpusimCalibrateOptions how = {
        .size = sizeof how,
        .budget = own.budget != NULL ? own.budget : "2m",
        .began = began,
        .seed = options->seed,
        .threads = options->threads,
        .progress = progress_bar_update,
        .progress_data = &bar,
    };
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load(
        options->policy != NULL ? options->policy : default_policy(inputs->cluster), error);
    return policy != NULL ? gpusim_calibrate(inputs->cluster, inputs->trace, policy, &how, error) : NULL;
}

static gboolean calibrate(const Options *options, GError **error)
{
    gint64 began = g_get_monotonic_time();
    Options unfitted = *options;
    unfitted.skips_fitted = TRUE;
    g_auto(Inputs) inputs = {0};
    g_auto(Output) output = {0};
    if (!check_options(options, error) || !inputs_load(&inputs, &unfitted, error) ||
        !output_open(&output, options->output_file, error))
        return FALSE;
    g_autoptr(GpusimCalibration) calibration = search(&inputs, options, began, error);
    if (calibration == NULL)
        return FALSE;
    g_autofree char *text = gpusim_calibration_to_yaml(calibration);
    output_write(&output, text, strlen(text));
    if (!output_finish(&output, error))
        return FALSE;
    json_auto_t *document = calibration_json(calibration, &inputs, options->output_file);
    print_calibration(document, options->format);
    return TRUE;
}

const Command calibrate_command = {
    .name = "calibrate",
    .summary = "Work out from the recorded starts what the cluster's files leave out.",
    .examples =
        "Examples:\n"
        "  gpusim calibrate --trace site --cluster site --output site/fitted.yaml\n"
        "  gpusim calibrate --trace jobs.sacct --cluster slurm.conf --output fitted.yaml --budget 10m\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_FORMAT | TAKES_OUTPUT | TAKES_SEED,
    .entries = entries,
    .run = calibrate,
};
