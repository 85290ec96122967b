/* gpusim explain: tell why one job waited, or what would become of jobs that have yet to be submitted. */
#include "report/story.h"
#include "report/tryout.h"

static char **submits;

static const GOptionEntry entries[] = {
    {"submit", 0, 0, TEXTS, &submits,
     "In place of JOB, try a batch script or options of sbatch; nothing is run, and --trace is optional "
     "(repeatable)",
     "SCRIPT-OR-OPTIONS"},
    {0},
};

static gboolean try_jobs(Options options, GError **error)
{
    g_auto(GStrv) owned = g_steal_pointer(&submits);
    options.submits = owned;
    if (options.operand != NULL)
        return usage_error(
            error,
            "\"%s\" stands beside --submit; put the job's options in one pair of quotes, as in "
            "--submit '-N2 --gres=gpu:4 job.sh'",
            options.operand);
    if (options.traces == NULL && options.clusters == NULL && options.changes == NULL)
        return usage_error(
            error, "no cluster was given; add --cluster with a slurm.conf, or with what scontrol show "
                   "partition prints");
    g_auto(Replay) replay = {0};
    if (!replay_run(&replay, &options, error))
        return FALSE;
    replay_say_warnings(&replay, options.format);
    print_tryout(&replay, options.format);
    return TRUE;
}

static gboolean explain(const Options *options, GError **error)
{
    if (submits != NULL)
        return try_jobs(*options, error);
    if (options->operand == NULL)
        return usage_error(
            error, "no job was named; try gpusim explain 1234 --trace jobs.sacct, or --submit job.sh");
    g_auto(Replay) replay = {0};
    g_auto(Story) story = {0};
    if (!replay_run(&replay, options, error) ||
        !story_init(&story, &replay, replay.schedule, options->operand, error))
        return FALSE;
    replay_say_warnings(&replay, options->format);
    print_story(&story, options->format);
    return TRUE;
}

const Command explain_command = {
    .name = "explain",
    .operand = "JOB",
    .summary = "Tell why one job waited, or what a new one would be given and when.",
    .examples = "Examples:\n"
                "  gpusim explain 4211 --trace jobs.sacct --cluster /etc/slurm/slurm.conf\n"
                "  gpusim explain 4300_7 --trace jobs.sacct --cluster site/ --policy recorded --format json\n"
                "  gpusim explain --submit job.sh --cluster /etc/slurm/slurm.conf --trace queue.txt\n"
                "  gpusim explain --submit '-N3 --gres=gpu:6' --cluster partitions.txt\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_FORMAT | TAKES_SEED,
    .entries = entries,
    .run = explain,
};
