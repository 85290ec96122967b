/* gpusim check: fail a change that hurts, for a site's CI. */
#include "check/baseline.h"
#include "check/checks.h"
#include "check/junit.h"
#include "check/outcome.h"
#include "console/guard.h"
#include "report/metrics.h"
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
    guint32 replicates;
    json_t *before, *after, *checks;
    Inputs inputs;
    char *trace_digest;
    GPtrArray *scenarios; /* just one */
} Checkup;

static void checkup_clear(Checkup *checkup)
{
    g_ptr_array_unref(checkup->scenarios);
    g_free(checkup->trace_digest);
    inputs_clear(&checkup->inputs);
    json_decref(checkup->checks);
    json_decref(checkup->after);
    json_decref(checkup->before);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checkup, checkup_clear)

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

static gboolean check_options(Checkup *checkup, GError **error)
{
    const Options *options = &checkup->options;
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
    return own.tolerance == NULL || read_tolerance(own.tolerance, &checkup->tolerance, error);
}

static gboolean read_baseline(Checkup *checkup, GError **error)
{
    if (own.baseline == NULL || own.update)
        return TRUE;
    if ((checkup->before = baseline_read(own.baseline, error)) == NULL)
        return FALSE;
    checkup->replicates = (guint32)number_at(checkup->before, "replicates");
    if (checkup->options.seed == 1)
        checkup->options.seed = (guint32)number_at(checkup->before, "seed");
    return json_is_true(json_object_get(checkup->before, "anonymized")) == checkup->options.anonymize ||
           usage_error(error,
                       "%s was written %s --anonymize, so its groups have other names; check it that way too",
                       own.baseline, checkup->options.anonymize ? "without" : "with");
}

static gboolean load_inputs(Checkup *checkup, GError **error)
{
    if (!inputs_load(&checkup->inputs, &checkup->options, error))
        return FALSE;
    checkup->trace_digest = gpusim_trace_digest(checkup->inputs.trace);
    return checkup->before == NULL ||
           strcmp(checkup->trace_digest, text_at(checkup->before, "digests.trace")) == 0 ||
           usage_error(
               error,
               "the trace has changed since %s was written, so their figures cannot be compared. Give the "
               "same trace, read with the same --from, --to and --timezone; or, with the configuration that "
               "is in force, write a new baseline with --update",
               own.baseline);
}

static gboolean replay(Checkup *checkup, GError **error)
{
    const Options *options = &checkup->options;
    g_auto(ProgressBar) bar = {.label = "Replaying"};
    GpusimReplicateOptions how;
    Scenario *scenario = scenario_new(checkup->inputs.cluster, checkup->inputs.trace,
                                      &(Recipe){.policy = options->policy}, error);
    if (scenario == NULL)
        return FALSE;
    g_ptr_array_add(checkup->scenarios, scenario);
    replicate_options_init(&how, options, NULL, &bar, NULL);
    how.replicates = own.baseline != NULL ? checkup->replicates : 1;
    if (!scenarios_replay(checkup->scenarios, &how, error) ||
        !scenarios_compare(scenario, checkup->scenarios, 1, error))
        return FALSE;
    if (own.baseline != NULL)
        checkup->after = baseline_new(scenario, options, checkup->trace_digest);
    return TRUE;
}

static gboolean run_checks(Checkup *checkup, GError **error)
{
    if (!check_options(checkup, error) || !read_baseline(checkup, error) ||
        !check_number("--replicates", own.replicates, 2, 1000, &checkup->replicates, error) ||
        !load_inputs(checkup, error) || !replay(checkup, error))
        return FALSE;
    if (checkup->before != NULL && own.exact)
        check_schedule(checkup->checks, checkup->before, checkup->after);
    if (checkup->before != NULL)
        check_metrics(checkup->checks, checkup->before, checkup->after, checkup->tolerance);
    const Scenario *scenario = checkup->scenarios->pdata[0];
    for (char **text = own.requirements; text != NULL && *text != NULL; text++)
        if (!check_requirement(checkup->checks, *text, scenario->schedule, error))
            return FALSE;
    return !own.update || baseline_write(checkup->after, own.baseline, error);
}

static gboolean open_junit(Output *junit, GError **error)
{
    if (own.junit == NULL)
        return TRUE;
    if (looks_like_baseline(own.junit))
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
    g_auto(Checkup) checkup = {.options = *options,
                               .tolerance = 0.05,
                               .replicates = USUAL_REPLICATES,
                               .checks = json_array(),
                               .scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free)};
    g_autoptr(GError) cause = NULL;
    if (!run_checks(&checkup, &cause))
        add_error_check(checkup.checks, cause->message);
    gboolean prints_outcome = junit.stream != stdout;
    /* After an error, the file could be an input that loading did not get to. */
    if (junit.stream != NULL && (cause == NULL || !holds_other_than_junit(own.junit))) {
        write_junit(&junit, checkup.checks);
        output_finish(&junit, cause == NULL ? &cause : NULL);
    }
    if (cause != NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }

    g_autoptr(GPtrArray) warnings = scenario_warnings(checkup.scenarios->pdata[0], TRUE);
    if (prints_outcome)
        print_outcome(checkup.checks, checkup.before, checkup.after, warnings, options->format);
    gsize failed = count_checks(checkup.checks, "failed");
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
