/* gpusim validate: set a replay beside what the real cluster did. */
#include "console/terminal.h"
#include "report/html/validation.h"

#include <string.h>

static void findings_clear(Findings *findings)
{
    gpusim_validation_free(findings->whole);
    g_clear_pointer(&findings->events, g_ptr_array_unref);
    g_clear_pointer(&findings->causes, g_ptr_array_unref);
    g_clear_pointer(&findings->keys, g_ptr_array_unref);
    g_clear_pointer(&findings->groups, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

static gboolean add_groups(Findings *findings, const char *key, GError **error)
{
    if (g_ptr_array_find_with_equal_func(findings->keys, key, g_str_equal, NULL))
        return TRUE;
    GPtrArray *groups = gpusim_validate_by(findings->replay->schedule, key, error);
    if (groups == NULL)
        return FALSE;
    g_ptr_array_add(findings->keys, (gpointer)key);
    g_ptr_array_add(findings->groups, groups);
    return TRUE;
}

static gboolean investigate(Findings *findings, const Options *options, GError **error)
{
    const Replay *replay = findings->replay;
    GpusimScenario scenario = {sizeof scenario, replay->inputs.cluster, replay->inputs.trace, replay->policy};
    g_auto(ProgressBar) bar = {.label = "Checking"};
    GpusimSimulateOptions how = {
        .size = sizeof how, .seed = options->seed, .progress = progress_bar_update, .progress_data = &bar};
    findings->whole = gpusim_validate_in_full(&scenario, replay->schedule, &how, error);
    if (findings->whole == NULL)
        return FALSE;
    findings->causes = gpusim_find_causes(replay->schedule, findings->whole);
    findings->events = gpusim_list_events(replay->inputs.cluster);
    findings->keys = g_ptr_array_new();
    findings->groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (!add_groups(findings, "week", error) ||
        (options->by == NULL && !add_groups(findings, "partition", error)))
        return FALSE;
    for (char **key = options->by; key != NULL && *key != NULL; key++)
        if (!add_groups(findings, *key, error))
            return FALSE;
    return TRUE;
}

static gboolean validate(const Options *options, GError **error)
{
    if (g_strcmp0(options->policy, "recorded") == 0)
        return usage_error(
            error, "--policy recorded would be compared with itself; choose another, or leave it out");
    g_auto(Replay) replay = {0};
    g_auto(Findings) findings = {.replay = &replay, .options = options};
    if (!replay_run(&replay, options, error) || !investigate(&findings, options, error) ||
        !replay_write_jobs(&replay, error))
        return FALSE;
    add_sentences(replay.warnings, gpusim_schedule_get_notes(replay.schedule));
    if (options->report_file != NULL && !report_validation(&findings, options, &replay.report, error))
        return FALSE;
    replay_say_warnings(&replay, options->format);
    if (replay_prints_summary(&replay))
        print_validation(&findings, options->format);
    return TRUE;
}

const Command validate_command = {
    .name = "validate",
    .summary = "Compare a replay with the recorded waits over time, and look for the causes of a mismatch.",
    .examples = "Examples:\n"
                "  gpusim validate --trace jobs.sacct --cluster /etc/slurm/slurm.conf\n"
                "  gpusim validate --trace jobs.sacct --cluster site/ --by qos,user --jobs starts.csv\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_BREAKDOWN | TAKES_FORMAT | TAKES_SEED |
             TAKES_REPORT,
    .run = validate,
};
