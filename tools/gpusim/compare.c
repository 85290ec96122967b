/* gpusim compare: one trace under several set-ups, and whether the differences are real. */
#include "report/choice.h"
#include "report/comparison.h"
#include "report/html/comparison.h"
#include "report/html/document.h"
#include "report/html/maintenance.h"
#include "report/maintenance.h"
#include "report/metrics.h"
#include "scenarios/replay.h"
#include "scenarios/scenario.h"
#include "study/study.h"

#include <string.h>

/* What one --against or --try gives, with the name that --name gives it. All but one of these may be NULL. */
typedef struct {
    char *path, *line, *name;
} Change;

static struct {
    GSList *changes; /* of Change, in the order given */
    char *replicates;
    StudyOptions study;
    GoalOptions goal;
} own;

static gboolean take_script(G_GNUC_UNUSED const char *option, const char *path, G_GNUC_UNUSED gpointer data,
                            G_GNUC_UNUSED GError **error)
{
    g_free(own.study.script);
    own.study.script = g_strdup(path != NULL ? path : "-");
    return TRUE;
}

static gboolean name_last_change(const char *name, GError **error)
{
    Change *last = own.changes != NULL ? g_slist_last(own.changes)->data : NULL;
    if (last == NULL || last->name != NULL)
        return usage_error(error, "--name %s: each name follows the --try or --against that it names", name);
    gboolean is_free = name[strspn(name, " \t")] != '\0' && g_ascii_strcasecmp(name, "baseline") != 0;
    for (const GSList *each = own.changes; each != NULL; each = each->next)
        is_free &= g_strcmp0(((const Change *)each->data)->name, name) != 0;
    last->name = g_strdup(name);
    return is_free || usage_error(error, "--name \"%s\" is empty or taken; choose another", name);
}

static gboolean take_change(const char *option, const char *value, G_GNUC_UNUSED gpointer data,
                            GError **error)
{
    if (strcmp(option, "--name") == 0)
        return name_last_change(value, error);
    gboolean is_line = strcmp(option, "--try") == 0;
    if (is_line && value[strspn(value, " \t\r\n;")] == '\0')
        return usage_error(error, "--try is empty; give it a line such as SchedulerType=sched/backfill");
    Change *change = g_new0(Change, 1);
    *(is_line ? &change->line : &change->path) = g_strdup(value);
    own.changes = g_slist_append(own.changes, change);
    return TRUE;
}

static const GOptionEntry entries[] = {
    {"try", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_change,
     "A scenario made of a slurm.conf line, or of several joined by ; (repeatable)", "LINE"},
    {"against", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_change,
     "A scenario made of another configuration (repeatable)", "PATH"},
    {"name", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_change,
     "A name in plain words for the scenario before it", "TEXT"},
    REQUIRE_OPTION(own.goal),
    MINIMIZE_OPTION(own.goal),
    {"replicates", 0, 0, TEXT, &own.replicates,
     "Replays of each scenario: more take longer and say more (default: 3 to 20, by the trace's size)", "N"},
    {"study", 0, 0, TEXT, &own.study.file, "Run the scenarios and grids of a YAML file, or resume them",
     "FILE"},
    {"results", 0, 0, TEXT, &own.study.folder,
     "Where a study keeps its results (default: NAME.results beside NAME.yaml)", "DIR"},
    {"shard", 0, 0, TEXT, &own.study.shard, "Run only the Ith of N parts of a study, for gpusim merge",
     "I/N"},
    {"sbatch", 0, G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_script,
     "Write a Slurm job array that runs the study; without a file, print it", "FILE"},
    {"tasks", 0, 0, TEXT, &own.study.tasks, "The most tasks in that array (default: 32)", "N"},
    {0},
};

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    gboolean has_policies; /* more than one */
    GPtrArray *scenarios;
} Lineup;

static gboolean add_scenario(Lineup *lineup, const char *policy, const Change *change, GError **error)
{
    const char *words = change->name != NULL   ? change->name
                        : change->path != NULL ? change->path
                                               : change->line;
    g_autofree char *name = lineup->has_policies ? g_strjoin(" with ", policy, words, NULL)
                                                 : g_strdup(words != NULL ? words : "baseline");
    Recipe recipe = {name, policy, (const char *[]){change->path, NULL}, (const char *[]){change->line, NULL},
                     "--try"};
    Scenario *scenario = scenario_new(lineup->cluster, lineup->trace, &recipe, error);
    if (scenario != NULL)
        g_ptr_array_add(lineup->scenarios, scenario);
    return scenario != NULL;
}

/* Each policy, with the configuration as it is, with each --against and with each --try. */
static gboolean add_scenarios(Lineup *lineup, char **policies, GError **error)
{
    gboolean ok = TRUE;
    for (char **policy = policies; ok && *policy != NULL; policy++) {
        ok = add_scenario(lineup, *policy, &(Change){0}, error);
        for (int is_line = FALSE; is_line <= TRUE; is_line++)
            for (const GSList *each = own.changes; ok && each != NULL; each = each->next)
                if ((((const Change *)each->data)->line != NULL) == is_line)
                    ok = add_scenario(lineup, *policy, each->data, error);
    }
    return ok;
}

/* What can be checked without the inputs, since reading them may take a while. */
static gboolean check_options(const Options *options, char **policies, GError **error)
{
    if (options->traces == NULL)
        return usage_error(error, "no trace was given; try gpusim compare --trace jobs.csv --policy "
                                  "priority,backfill, or see gpusim compare --help");
    gboolean has_scenarios = g_strv_length(policies) > 1 || own.changes != NULL;
    const StudyOptions *study = &own.study;
    if (study->file != NULL && has_scenarios)
        return usage_error(error,
                           "with --study, the options describe the baseline alone; put other policies, "
                           "--against and --try into the study");
    if (study->file == NULL &&
        (study->folder != NULL || study->shard != NULL || study->script != NULL || study->tasks != NULL))
        return usage_error(error, "--results, --shard, --sbatch and --tasks belong with --study FILE");
    if (study->file == NULL && !has_scenarios)
        return usage_error(
            error,
            "there is nothing to compare; give --policy A,B, --against PATH, --try LINE or --study FILE "
            "(--set changes the baseline too)");
    for (char **spec = policies; *spec != NULL; spec++) {
        g_autoptr(GpusimPolicy) policy = gpusim_policy_load(g_strstrip(*spec), error);
        if (policy == NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean replay_all(const Options *options, GPtrArray *scenarios, GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Replaying"};
    GpusimReplicateOptions how;
    if (!replicate_options_init(&how, options, own.replicates, &bar, error) ||
        !scenarios_date_stops(scenarios, &how, error) || !scenarios_replay(scenarios, &how, error))
        return FALSE;
    scenario_find_fit(scenarios->pdata[0], options);
    return scenarios_compare(scenarios->pdata[0], scenarios, options->threads, error) &&
           scenarios_find_ranges(scenarios->pdata[0], scenarios, &how, error);
}

/* Leaves `goal` NULL if none was given. */
static gboolean read_goal(GpusimGoal **goal, GError **error)
{
    json_auto_t *given = goal_json(&own.goal);
    return given == NULL || (*goal = goal_load(given, NULL, error)) != NULL;
}

static gboolean add_choice(json_t *document, const GpusimGoal *goal, const GPtrArray *scenarios,
                           GError **error)
{
    const json_t *entries = json_object_get(document, "scenarios");
    json_auto_t *scorecards = json_array();
    for (guint i = 0; goal != NULL && i < scenarios->len; i++)
        json_array_append_new(scorecards, scorecard_json(goal, scenarios->pdata[i]));
    g_autoptr(GpusimChoice) choice =
        goal != NULL ? choose_among(goal, entries, scorecards, FALSE, error) : NULL;
    add_choice_json(document, choice, entries);
    return goal == NULL || choice != NULL;
}

/* A stop without a date has a page of its own, unless a goal asks for a choice. */
static gboolean write_report(const json_t *document, const GPtrArray *scenarios, const Options *options,
                             Output *report, GError **error)
{
    if (find_maintenance(json_object_get(document, "scenarios")) != NULL &&
        *text_at(document, "goal.answer") == '\0')
        return report_maintenance(document, scenarios->pdata[0], options, report, error);
    return report_comparison(document, scenarios, options, report, error);
}

static gboolean compare(const Options *options, GError **error)
{
    g_auto(GStrv) policies = g_strsplit(options->policy != NULL ? options->policy : "", ",", -1);
    g_auto(Inputs) inputs = {0};
    g_auto(Output) report = {0};
    if (!check_options(options, policies, error))
        return FALSE;
    if (own.study.file != NULL)
        return run_study(options, &own.study, &own.goal, own.replicates, error);
    if (!report_open(&report, options, error) || !inputs_load(&inputs, options, error))
        return FALSE;

    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    Lineup lineup = {inputs.cluster, inputs.trace, g_strv_length(policies) > 1, scenarios};
    g_autoptr(GpusimGoal) goal = NULL;
    char *by_default[] = {(char *)default_policy(inputs.cluster), NULL};
    if (!add_scenarios(&lineup, policies[0] != NULL ? policies : by_default, error) ||
        !read_goal(&goal, error) || !replay_all(options, scenarios, error))
        return FALSE;

    json_t *list = json_array();
    for (guint i = 0; i < scenarios->len; i++)
        json_array_append_new(list, scenario_json(scenarios->pdata[i], scenarios->pdata[0], options->by));
    json_auto_t *document = comparison_json(list);
    if (!add_choice(document, goal, scenarios, error))
        return FALSE;
    if (options->report_file != NULL && !write_report(document, scenarios, options, &report, error))
        return FALSE;
    if (report.stream != stdout)
        print_comparison(document, options->format);
    return TRUE;
}

const Command compare_command = {
    .name = "compare",
    .summary = "Replay a trace under several set-ups, and say who waits less, who more, and if that is real.",
    .examples = "The first policy, with the configuration as it is, is the baseline.\n\n"
                "Examples:\n"
                "  gpusim compare --trace jobs.csv --policy priority,backfill,oversubscribe\n"
                "  gpusim compare --trace jobs.sacct --cluster slurm.conf --against new/slurm.conf\n"
                "  gpusim compare --trace jobs.sacct --cluster site --try 'QOS=normal "
                "MaxTRESPerUser=gres/gpu=4'\n"
                "  gpusim compare --trace jobs.sacct --cluster site --study study.yaml --report study.html\n"
                "  gpusim compare --trace jobs.sacct --cluster site --study buy.yaml --require 'wait.p90 <= "
                "3h' --minimize cost\n",
    .takes =
        TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_GROUPS | TAKES_FORMAT | TAKES_SEED | TAKES_REPORT,
    .entries = entries,
    .run = compare,
};
