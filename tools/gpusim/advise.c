/* gpusim advise: the search for a better configuration. */
#include "console/anonymize.h"
#include "report/advice.h"
#include "report/html/advice.h"
#include "report/html/document.h"
#include "scenarios/replay.h"
#include "scenarios/scenario.h"

#include <string.h>

static struct {
    char *minimize, *budget, *replicates;
    char **requirements;
} own;

static const GOptionEntry entries[] = {
    {"minimize", 0, 0, TEXT, &own.minimize,
     "The aim, such as wait.p90 or 'partition=gpu: wait.mean' (default: wait.mean)", "METRIC"},
    {"require", 0, 0, TEXTS, &own.requirements,
     "What must hold after a change, such as 'wait.p99 <= 1d' (repeatable)", "RULE"},
    {"budget", 0, 0, TEXT, &own.budget, "How long to search, such as 90s, 10m or 1h (default: 1m)", "TIME"},
    {"replicates", 0, 0, TEXT, &own.replicates,
     "Replays that confirm each change (default: 3 to 20, by the trace's size)", "N"},
    {0},
};

static gboolean read_requirements(GPtrArray *requirements, GError **error)
{
    for (char **text = own.requirements; text != NULL && *text != NULL; text++) {
        g_autofree char *as_shown = anonymized(*text);
        g_ptr_array_add(requirements, gpusim_requirement_parse(as_shown, error));
        if (requirements->pdata[requirements->len - 1] == NULL)
            return FALSE;
    }
    g_ptr_array_add(requirements, NULL);
    return TRUE;
}

static GpusimAdvice *search(const Scenario *today, GpusimAdviseOptions how, GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Searching", .logs = TRUE};
    g_autoptr(GPtrArray) requirements =
        g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_requirement_free);
    g_autofree char *aim = own.minimize != NULL ? anonymized(own.minimize) : NULL;
    if (!read_requirements(requirements, error))
        return NULL;
    how.minimize = aim;
    how.requirements = (const GpusimRequirement *const *)requirements->pdata;
    how.progress = progress_bar_update;
    how.progress_data = &bar;
    return gpusim_advise(today->trace, today->policy, &how, error);
}

static gboolean advise(const Options *options, GError **error)
{
    GpusimAdviseOptions how = {
        .size = sizeof how,
        .paths = (const char *const *)options->clusters,
        .changes = (const char *const *)options->changes,
        .budget = own.budget != NULL ? own.budget : "1m",
        .began = g_get_monotonic_time(),
        .seed = options->seed,
        .threads = options->threads,
        .is_default_policy = options->policy == NULL,
    };
    if (options->traces == NULL)
        return usage_error(error,
                           "no trace was given; try gpusim advise --trace jobs.sacct --cluster slurm.conf");
    if (options->policy != NULL && strchr(options->policy, ',') != NULL)
        return usage_error(error, "--policy %s: advice is for one policy; gpusim compare takes several",
                           options->policy);
    g_auto(Inputs) inputs = {0};
    g_auto(Output) report = {0};
    if (!check_number("--replicates", own.replicates, 2, 1000, &how.replicates, error) ||
        !report_open(&report, options, error) || !inputs_load(&inputs, options, error))
        return FALSE;
    g_autoptr(Scenario) today =
        scenario_new(inputs.cluster, inputs.trace, &(Recipe){.policy = options->policy}, error);
    g_autoptr(GpusimAdvice) advice = today != NULL ? search(today, how, error) : NULL;
    if (advice == NULL)
        return FALSE;
    today->schedule = gpusim_advice_get_schedule(advice);
    json_auto_t *document = advice_json(advice, today);
    if (options->report_file != NULL && !report_advice(document, today, options, &report, error))
        return FALSE;
    if (report.stream != stdout)
        print_advice(document, options->format);
    return TRUE;
}

const Command advise_command = {
    .name = "advise",
    .summary = "Search for changes to the configuration that shorten the waits.",
    .examples = "Examples:\n"
                "  gpusim advise --trace jobs.sacct --cluster /etc/slurm/slurm.conf --report advice.html\n"
                "  gpusim advise --trace jobs.sacct --cluster site --minimize wait.p90 --require "
                "'wait.max <= 2d' --budget 10m\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_FORMAT | TAKES_SEED | TAKES_REPORT,
    .entries = entries,
    .run = advise,
};
