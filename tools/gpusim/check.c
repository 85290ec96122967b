/* gpusim check: fail a change that hurts, for a site's CI. */
#include "check/checks.h"
#include "check/junit.h"
#include "check/outcome.h"
#include "console/guard.h"
#include "scenarios/inputs.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    USUAL_REPLICATES = 10
};

static struct {
    char *baseline, *tolerance, *junit, *replicates;
    char **requirements;
    gboolean update, exact;
} own;

static const GOptionEntry entries[] = {
    {"baseline", 0, 0, TEXT, &own.baseline, "The figures to hold the set-up to", "FILE"},
    {"update", 0, 0, G_OPTION_ARG_NONE, &own.update, "Write the baseline in place of checking against it",
     NULL},
    {"tolerance", 0, 0, TEXT, &own.tolerance, "How much worse a figure may get (default: 5%)", "SHARE"},
    {"exact", 0, 0, G_OPTION_ARG_NONE, &own.exact, "Fail on any change to the schedule", NULL},
    {"require", 0, 0, TEXTS, &own.requirements,
     "A service level, such as 'wait.p90 <= 2h' or 'partition=gpu: wait.p90 <= 2h' (repeatable)", "RULE"},
    {"junit", 0, 0, TEXT, &own.junit, "Also write the checks as JUnit XML", "FILE"},
    {"replicates", 0, 0, TEXT, &own.replicates,
     "Replays that measure the noise (default: as many as the baseline had, or 10)", "N"},
    {0},
};

typedef struct {
    Options options; /* with the baseline's seed; it owns nothing */
    double tolerance;
    Inputs inputs;
    Output new_baseline; /* its stream is NULL without --update */
    CheckOutcome outcome;
} Work;

static void work_clear(Work *work)
{
    gpusim_checkup_free(work->outcome.checkup);
    gpusim_baseline_free(work->outcome.baseline);
    scenario_free(work->outcome.scenario);
    json_decref(work->outcome.checks);
    output_clear(&work->new_baseline);
    inputs_clear(&work->inputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

/* A bare 5 could be 5% or five times as bad, so it is refused. */
static gboolean read_tolerance(const char *text, double *tolerance, GError **error)
{
    char *end = NULL;
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');
    *tolerance = g_ascii_strtod(number, &end);
    gboolean has_digits = end > number;
    gboolean is_percent = strcmp(g_strstrip(end), "%") == 0;
    *tolerance /= is_percent ? 100 : 1;
    return (has_digits && *tolerance >= 0 &&
            (is_percent ? *tolerance < 1e9 : *end == '\0' && *tolerance < 1)) ||
           usage_error(error, "--tolerance: cannot read \"%s\" (expected a share such as 5%% or 0.05)", text);
}

static gboolean check_options(Work *work, GError **error)
{
    const Options *options = &work->options;
    if (options->traces == NULL)
        return usage_error(error,
                           "no trace was given; try gpusim check --trace jobs.sacct --cluster slurm.conf "
                           "--baseline baseline.json --update");
    if (own.baseline == NULL && (own.requirements == NULL || own.update || own.exact))
        return usage_error(error,
                           "no baseline was given; name one with --baseline FILE, which --update writes");
    if (options->policy != NULL && strchr(options->policy, ',') != NULL)
        return usage_error(error, "--policy %s: a check takes one policy; give each its own baseline",
                           options->policy);
    for (char **text = own.requirements; text != NULL && *text != NULL; text++) {
        g_autoptr(GpusimRequirement) requirement = gpusim_requirement_parse(*text, error);
        if (requirement == NULL)
            return FALSE;
    }
    return own.tolerance == NULL || read_tolerance(own.tolerance, &work->tolerance, error);
}

/* An empty file holds nothing to lose. */
static gboolean open_new_baseline(Work *work, GError **error)
{
    GStatBuf file;
    if (g_stat(own.baseline, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0 &&
        !gpusim_file_is_baseline(own.baseline))
        return usage_error(
            error,
            "--update replaces only a baseline, and %s is not one; name another file, or remove it first",
            own.baseline);
    return output_open(&work->new_baseline, own.baseline, error);
}

static gboolean read_baseline(Work *work, GError **error)
{
    if ((work->outcome.baseline = gpusim_baseline_load(own.baseline, error)) == NULL)
        return FALSE;
    GpusimBaselineInfo info = {.size = sizeof info};
    gpusim_baseline_get_info(work->outcome.baseline, &info);
    work->outcome.replicates = info.replicates;
    if (work->options.seed == 1)
        work->options.seed = info.seed;
    return TRUE;
}

static gboolean replay(Work *work, GError **error)
{
    const Options *options = &work->options;
    CheckOutcome *outcome = &work->outcome;
    outcome->scenario =
        scenario_new(work->inputs.cluster, work->inputs.trace, &(Recipe){.policy = options->policy}, error);
    if (outcome->scenario == NULL)
        return FALSE;
    g_auto(ProgressBar) bar = {.label = "Replaying"};
    GpusimReplicateOptions how;
    replicate_options_init(&how, options, NULL, &bar, NULL);
    how.best_model_only = TRUE; /* a stored baseline has no other */
    how.replicates = own.baseline != NULL ? outcome->replicates : 1;
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, outcome->scenario);
    if (!scenarios_replay(alone, &how, error) || !scenarios_compare(outcome->scenario, alone, 1, error))
        return FALSE;
    scenario_find_fit(outcome->scenario, options);
    return TRUE;
}

static gboolean write_baseline(Work *work, const GpusimScenario *setup, GError **error)
{
    g_autoptr(GpusimBaseline) baseline = gpusim_baseline_new(setup, work->outcome.scenario->replicates);
    g_autofree char *text = gpusim_baseline_to_json(baseline);
    output_write(&work->new_baseline, text, strlen(text));
    return work->outcome.wrote_baseline = output_finish(&work->new_baseline, error);
}

static gboolean run_checks(Work *work, GError **error)
{
    CheckOutcome *outcome = &work->outcome;
    if (!check_options(work, error) ||
        (own.baseline != NULL && !(own.update ? open_new_baseline : read_baseline)(work, error)) ||
        !check_number("--replicates", own.replicates, 2, 1000, &outcome->replicates, error) ||
        !inputs_load(&work->inputs, &work->options, error) || !replay(work, error))
        return FALSE;

    const Scenario *scenario = outcome->scenario;
    GpusimScenario setup = {sizeof setup, scenario->cluster, scenario->trace, scenario->policy};
    GpusimCheckOptions how = {.size = sizeof how,
                              .baseline = outcome->baseline,
                              .tolerance = work->tolerance,
                              .exact = own.exact,
                              .accepts_settings = own.update,
                              .threads = work->options.threads};
    if ((outcome->checkup = gpusim_check(&setup, scenario->replicates, &how, error)) == NULL) {
        g_prefix_error(error, "%s: ", own.baseline);
        return FALSE;
    }
    add_checkup(outcome->checks, outcome->checkup);
    for (char **text = own.requirements; text != NULL && *text != NULL; text++)
        if (!check_requirement(outcome->checks, *text, scenario->schedule, error))
            return FALSE;
    return !own.update || write_baseline(work, &setup, error);
}

static gboolean open_junit(Output *junit, GError **error)
{
    if (own.junit == NULL)
        return TRUE;
    if (gpusim_file_is_baseline(own.junit))
        return usage_error(error, "--junit %s would overwrite a baseline; name another file", own.junit);
    return guard_output("--junit", own.junit, error) && output_open(junit, own.junit, error);
}

static gboolean check(const Options *options, GError **error)
{
    g_auto(Output) junit = {0};
    if (own.baseline != NULL && (!guard_reserve("--baseline", own.baseline, error) ||
                                 (own.update && !guard_may_replace(own.baseline, error))))
        return FALSE;
    if (!open_junit(&junit, error))
        return FALSE;
    g_auto(Work) work = {.options = *options,
                         .tolerance = 0.05,
                         .outcome = {.checks = json_array(), .replicates = USUAL_REPLICATES}};
    g_autoptr(GError) cause = NULL;
    if (!run_checks(&work, &cause))
        add_error_check(work.outcome.checks, cause->message);
    gboolean prints_outcome = junit.stream != stdout;
    /* After an error, the file could be an input that loading did not get to. */
    if (junit.stream != NULL && (cause == NULL || !holds_other_than_junit(own.junit))) {
        write_junit(&junit, work.outcome.checks);
        output_finish(&junit, cause == NULL ? &cause : NULL);
    }
    if (cause != NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }

    if (prints_outcome)
        print_outcome(&work.outcome, options->format);
    gsize failed = count_checks(work.outcome.checks, "failed", NULL);
    if (failed > 0)
        g_set_error(error, CHECK_FAILED, 0, "%zu check%s failed", failed, failed == 1 ? "" : "s");
    return failed == 0;
}

const Command check_command = {
    .name = "check",
    .summary = "Fail if a set-up does worse than its baseline or breaks a service level.",
    .examples =
        "It exits with 0 if all is well, 1 if a check fails, and 2 if an input is wrong or the trace has "
        "changed.\n\nExamples:\n"
        "  gpusim check --trace jobs.sacct.gz --cluster slurm.conf --baseline baseline.json --update\n"
        "  gpusim check --trace jobs.sacct.gz --cluster slurm.conf --baseline baseline.json --junit "
        "check.xml\n"
        "  gpusim check --trace jobs.sacct.gz --cluster slurm.conf --require 'qos=debug: wait.p90 <= 10m'\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_FORMAT | TAKES_SEED,
    .entries = entries,
    .run = check,
};
