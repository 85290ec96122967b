/* gpusim run: replay a trace and sum it up. */
#include "inputs.h"
#include "report/jobs.h"
#include "report/summary.h"
#include "terminal.h"

#include <string.h>

static GpusimPolicy *choose_policy(const Options *options, GError **error)
{
    if (options->policy != NULL && strchr(options->policy, ',') != NULL) {
        usage_error(
            error, "--policy %s: a run takes one policy, whose options follow colons, as in backfill:depth=4",
            options->policy);
        return NULL;
    }
    return gpusim_policy_new_builtin(options->policy != NULL ? options->policy : "backfill", error);
}

static GpusimSchedule *simulate(const Inputs *inputs, const GpusimPolicy *policy, GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Replaying"};
    GpusimSimulateOptions how = {.size = sizeof how, .progress = progress_bar_update, .progress_data = &bar};
    return gpusim_simulate(inputs->cluster, inputs->trace, policy, &how, error);
}

static gboolean run(const Options *options, GError **error)
{
    if (options->traces == NULL)
        return usage_error(
            error, "no trace was given; try gpusim --trace jobs.csv --policy backfill, or see gpusim --help");
    if (!spares_inputs(options, "--jobs", options->jobs_file, error))
        return FALSE;
    g_autoptr(GpusimPolicy) policy = choose_policy(options, error);
    g_auto(Output) jobs = {0};
    g_auto(Inputs) inputs = {0};
    if (policy == NULL || (options->jobs_file != NULL && !output_open(&jobs, options->jobs_file, error)) ||
        !inputs_load(&inputs, options, error))
        return FALSE;

    g_autoptr(GpusimSchedule) schedule = simulate(&inputs, policy, error);
    g_auto(Result) result = {0};
    if (schedule == NULL || !result_init(&result, &inputs, policy, schedule, options->by, error))
        return FALSE;
    if (options->jobs_file != NULL) {
        write_jobs(&jobs, schedule);
        if (!output_finish(&jobs, error))
            return FALSE;
    }

    gboolean prints_summary = jobs.stream != stdout;
    if (!prints_summary || options->format == FORMAT_JSON || options->format == FORMAT_CSV)
        add_sentences(result.warnings, gpusim_schedule_get_notes(schedule));
    say_warnings(result.warnings);
    if (prints_summary)
        print_summary(&result, options->format);
    return TRUE;
}

const Command run_command = {
    .name = "run",
    .summary = "Replay a trace under a policy and sum up the waits.",
    .examples =
        "Examples:\n"
        "  gpusim --trace jobs.csv --policy backfill\n"
        "  gpusim --trace jobs.sacct.gz --cluster /etc/slurm/slurm.conf --by partition,user\n"
        "  gpusim --trace jobs.csv --set 'NodeName=g[1-8] CPUs=64 Gres=gpu:a100:4' --jobs schedule.csv\n"
        "  gpusim --trace jobs.csv --cluster cluster.yaml --policy oversubscribe:busy=0.7 --format json\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_FORMAT | TAKES_SEED,
    .run = run,
};
