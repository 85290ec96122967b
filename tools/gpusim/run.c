/* gpusim run: replay a trace and sum it up. */
#include "report/html/run.h"
#include "report/summary.h"
#include "scenarios/replay.h"

static gboolean run(const Options *options, GError **error)
{
    g_auto(Replay) replay = {0};
    g_auto(Result) result = {0};
    if (!replay_run(&replay, options, error) || !result_init(&result, &replay, options->by, error))
        return FALSE;
    GpusimScenario scenario = {sizeof scenario, replay.inputs.cluster, replay.inputs.trace, replay.policy};
    g_autoptr(GpusimValidation) fit =
        gpusim_find_fit(&scenario, replay.schedule, options->policy == NULL, options->seed);
    result.fit = fit;
    if (!replay_write_jobs(&replay, error) ||
        (options->report_file != NULL && !report_run(&result, options, &replay.report, error)))
        return FALSE;

    gboolean prints_summary = replay_prints_summary(&replay);
    if (!prints_summary || options->format == FORMAT_JSON || options->format == FORMAT_CSV)
        add_sentences(result.warnings, gpusim_schedule_get_notes(replay.schedule));
    replay_say_warnings(&replay, options->format);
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
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_BREAKDOWN | TAKES_FORMAT | TAKES_SEED |
             TAKES_REPORT,
    .run = run,
};
