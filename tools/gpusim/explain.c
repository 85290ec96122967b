/* gpusim explain: tell why one job waited. */
#include "console/terminal.h"
#include "report/story.h"

#include <string.h>

enum {
    PARTS_SUGGESTED = 3
};

/* Fills `runs` with the indices of the job's runs. */
static gboolean find_runs(const GpusimSchedule *schedule, const char *job_id, GArray *runs, GError **error)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    gsize length = strlen(job_id);
    guint part_count = 0;
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        if (strncmp(run.job_id, job_id, length) != 0)
            continue;
        if (run.job_id[length] == '\0')
            g_array_append_val(runs, i);
        else if (strchr("_+", run.job_id[length]) != NULL && part_count++ < PARTS_SUGGESTED)
            g_string_append_printf(parts, "%s%s", parts->len > 0 ? ", " : "", run.job_id);
    }
    if (runs->len > 0)
        return TRUE;
    if (part_count > 0)
        return usage_error(error, "job %s has several tasks or parts; name one, such as %s", job_id,
                           parts->str);
    return usage_error(
        error,
        "the replay has no job \"%s\"; spell its id as the trace does (an array task is 12_3), "
        "and check --from and --to",
        job_id);
}

static gboolean explain(const Options *options, GError **error)
{
    if (options->operand == NULL)
        return usage_error(error, "no job was named; try gpusim explain 1234 --trace jobs.sacct");
    g_auto(Replay) replay = {0};
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(gsize));
    if (!replay_run(&replay, options, error) || !find_runs(replay.schedule, options->operand, runs, error))
        return FALSE;
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(GpusimWait));
    for (GpusimWait wait = {.size = sizeof wait};
         gpusim_schedule_get_wait(replay.schedule, waits->len, &wait);)
        g_array_append_val(waits, wait);
    replay_say_warnings(&replay, options->format);
    print_story(&(Story){&replay, runs, waits}, options->format);
    return TRUE;
}

const Command explain_command = {
    .name = "explain",
    .operand = "JOB",
    .summary = "Tell why one job waited, behind what, and which GPUs stood idle meanwhile.",
    .examples =
        "Examples:\n"
        "  gpusim explain 4211 --trace jobs.sacct --cluster /etc/slurm/slurm.conf\n"
        "  gpusim explain 4300_7 --trace jobs.sacct --cluster site/ --policy recorded --format json\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_FORMAT | TAKES_SEED,
    .run = explain,
};
