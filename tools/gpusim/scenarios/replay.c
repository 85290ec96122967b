#include "scenarios/replay.h"

#include "console/terminal.h"
#include "report/html/document.h"
#include "report/jobs.h"
#include "report/warnings.h"

#include <string.h>

static gboolean choose_policy(Replay *replay, const char *spec, GError **error)
{
    if (strchr(spec, ',') != NULL)
        return usage_error(
            error, "--policy %s: a run takes one policy, whose options follow colons, as in backfill:depth=4",
            spec);
    replay->policy = gpusim_policy_load(spec, error);
    return replay->policy != NULL;
}

const char *default_policy(const GpusimCluster *cluster)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(cluster, &info);
    return info.from_maui_cfg ? "maui" : info.from_slurm_conf ? "slurm" : "backfill";
}

static gboolean simulate(Replay *replay, const Options *options, GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Replaying"};
    GpusimSimulateOptions how = {
        .size = sizeof how,
        .progress = progress_bar_update,
        .progress_data = &bar,
        .seed = options->seed,
        .explain = options->operand,
        .census = options->report_file != NULL,
    };
    const Inputs *inputs = &replay->inputs;
    if (options->submits != NULL)
        return (replay->tryout =
                    gpusim_try_jobs(inputs->cluster, inputs->trace, replay->policy, &how, error)) != NULL;
    replay->schedule = gpusim_simulate(inputs->cluster, inputs->trace, replay->policy, &how, error);
    return replay->schedule != NULL;
}

/* The replays of a tryout differ only in whose waits they tell. */
static const GpusimSchedule *any_schedule(const Replay *replay)
{
    GpusimTriedJob first = {.size = sizeof first, .schedule = replay->schedule};
    if (replay->tryout != NULL)
        gpusim_tryout_get_job(replay->tryout, 0, &first);
    return first.schedule;
}

gboolean replay_run(Replay *replay, const Options *options, GError **error)
{
    if (options->traces == NULL && options->submits == NULL)
        return usage_error(
            error, "no trace was given; try gpusim --trace jobs.csv --policy backfill, or see gpusim --help");
    /* What can be checked without the inputs comes first, since reading them may take a while. */
    if ((options->policy != NULL && !choose_policy(replay, options->policy, error)) ||
        (options->jobs_file != NULL && !output_open(&replay->jobs, options->jobs_file, error)) ||
        !report_open(&replay->report, options, error) || !inputs_load(&replay->inputs, options, error) ||
        (options->policy == NULL && !choose_policy(replay, default_policy(replay->inputs.cluster), error)) ||
        !simulate(replay, options, error))
        return FALSE;

    replay->warnings = inputs_list_warnings(&replay->inputs, any_schedule(replay));
    return TRUE;
}

gboolean replay_prints_summary(const Replay *replay)
{
    return replay->jobs.stream != stdout && replay->report.stream != stdout;
}

void replay_add_warnings_json(const Replay *replay, json_t *document)
{
    g_autoptr(GPtrArray) diagnostics = inputs_list_diagnostics(&replay->inputs, any_schedule(replay));
    add_warnings_json(document, replay->warnings, diagnostics);
}

void replay_say_warnings(const Replay *replay, Format format)
{
    json_auto_t *document = json_object();
    replay_add_warnings_json(replay, document);
    say_gravest(document, replay->jobs.stream == stdout ? FORMAT_CSV : format);
}

gboolean replay_write_jobs(Replay *replay, GError **error)
{
    if (replay->jobs.stream == NULL)
        return TRUE;
    write_jobs(&replay->jobs, replay->schedule);
    return output_finish(&replay->jobs, error);
}

void replay_clear(Replay *replay)
{
    g_clear_pointer(&replay->warnings, g_ptr_array_unref);
    gpusim_schedule_free(replay->schedule);
    gpusim_tryout_free(replay->tryout);
    gpusim_policy_free(replay->policy);
    inputs_clear(&replay->inputs);
    output_clear(&replay->jobs);
    output_clear(&replay->report);
}
