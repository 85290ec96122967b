#include "study/plan.h"

#include "console/anonymize.h"
#include "console/guard.h"
#include "report/json.h"
#include "report/metrics.h"
#include "study/store.h"

#include <math.h>
#include <string.h>

static const char *baseline_policy(const StudySetup *setup)
{
    return setup->options->policy != NULL ? setup->options->policy
                                          : gpusim_policy_get_spec(setup->baseline->policy);
}

Scenario *load_point(const StudySetup *setup, gsize index, const char *name, GError **error)
{
    GpusimStudyPoint point = {.size = sizeof point};
    gpusim_study_get_point(setup->study, index - 1, &point);
    Recipe recipe = {name, *point.policy != '\0' ? point.policy : baseline_policy(setup), point.paths,
                     point.lines, NULL};
    g_autoptr(GError) cause = NULL;
    Scenario *scenario = scenario_new(setup->baseline->cluster, setup->baseline->trace, &recipe, &cause);
    if (scenario == NULL)
        usage_error(error, "%s: %s: %s", point.place, name, cause->message);
    return scenario;
}

/* Whether the word is this option, with or without its value. */
static gboolean is_option(const char *word, const char *option)
{
    return g_str_has_prefix(word, option) && (word[strlen(option)] == '\0' || word[strlen(option)] == '=');
}

GPtrArray *defining_arguments(const Options *options)
{
    static const char *const others[] = {"--sbatch",  "--tasks",  "--shard",  "--results",
                                         "--threads", "--format", "--report", "--title"};
    GPtrArray *kept = g_ptr_array_new();
    for (char **word = options->arguments; *word != NULL; word++) {
        gsize row = 0;
        while (row < G_N_ELEMENTS(others) && !is_option(*word, others[row]))
            row++;
        gboolean is_bare = word[1] == NULL || (row == 0 && word[1][0] == '-');
        if (row == G_N_ELEMENTS(others))
            g_ptr_array_add(kept, *word);
        else if (strchr(*word, '=') == NULL && !is_bare)
            word++;
    }
    return kept;
}

static json_t *text_json(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

/* A plug-in's code counts too. */
static json_t *policy_json(const char *spec)
{
    g_autofree char *path = g_strndup(spec, strcspn(spec, ":"));
    g_autoptr(GMappedFile) file = strpbrk(path, "/.") != NULL ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    g_autoptr(GBytes) code = file != NULL ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *digest = code != NULL ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, code) : NULL;
    g_autofree char *text = g_strjoin(" ", spec, digest, NULL);
    return text_json(text);
}

static json_t *inputs_json(const StudySetup *setup)
{
    const Scenario *baseline = setup->baseline;
    const Options *options = setup->options;
    g_autofree char *trace = gpusim_trace_digest(baseline->trace);
    g_autofree char *cluster = gpusim_cluster_digest(baseline->cluster);
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(baseline->trace, &info);
    return json_pack("{ss s[sI] ss so sI si so sb}", "gpusim", gpusim_version(), "trace", trace,
                     (json_int_t)info.records, "cluster", cluster, "policy",
                     policy_json(baseline_policy(setup)), "seed", (json_int_t)options->seed, "replicates",
                     (int)setup->how.replicates, "by",
                     strings_json((const char *const *)options->by, options->by != NULL ? G_MAXSIZE : 0),
                     "anonymize", options->anonymize);
}

/* A value that the lines use as a user's or an account's name gets its alias. The caller frees it. */
static char *shown_value(const GpusimStudyPoint *point, const char *value)
{
    static const char *const keys[] = {"User=", "Account=", "Partition=", "QOS=", "Name="};
    g_autofree char *lines = g_strjoinv(" ", (char **)point->lines);
    g_autofree char *shown = anonymized(lines);
    for (gsize i = 0; i < G_N_ELEMENTS(keys) && strcmp(lines, shown) != 0; i++) {
        g_autofree char *escaped = g_regex_escape_string(value, -1);
        g_autofree char *pattern = g_strdup_printf("\\b\\w*%.*ss?!?=(\\S*,)?%s([,;\\s]|$)",
                                                   (int)strlen(keys[i]) - 1, keys[i], escaped);
        g_autofree char *item = g_strconcat(keys[i], value, NULL);
        if (!g_regex_match_simple(pattern, lines, G_REGEX_CASELESS, 0) ||
            g_regex_match_simple(pattern, shown, G_REGEX_CASELESS, 0))
            continue;
        g_autofree char *alias = anonymized(item);
        return g_strdup(alias + strlen(keys[i]));
    }
    if (strstr(shown, value) != NULL)
        return g_strdup(value);
    static const char command[] = "sacctmgr modify user "; /* in which a name needs no key */
    g_autofree char *bare = g_strconcat(command, value, NULL);
    g_autofree char *alias = anonymized(bare);
    return g_strdup(g_str_has_prefix(alias, command) ? alias + strlen(command) : value);
}

/* Puts `value` in place of $variable and ${variable}, and returns whether the name had any. */
static gboolean fill_in_name(GString *name, const char *variable, const char *value)
{
    g_autofree char *pattern = g_strdup_printf("\\$(?:%s(?![A-Za-z0-9_])|\\{%s\\})", variable, variable);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, name->str, G_REGEX_RAW, 0);
    g_autofree char *filled = g_strjoinv(value, parts);
    g_string_assign(name, filled);
    return g_strv_length(parts) > 1;
}

/* "$n more nodes" names a point "5 more nodes" and its grid "N more nodes"; "cap" names a point "cap gpus=8".
 */
static json_t *entry_json(const GpusimStudyPoint *point)
{
    g_autoptr(GString) name = g_string_new(point->name);
    g_autoptr(GString) grid = g_string_new(point->variables[0] != NULL ? point->name : "");
    json_t *values = json_object();
    for (gsize i = 0; point->variables[i] != NULL; i++) {
        g_autofree char *value = shown_value(point, point->values[i]);
        g_autofree char *capitals = g_ascii_strup(point->variables[i], -1);
        fill_in_name(grid, point->variables[i], capitals);
        if (!fill_in_name(name, point->variables[i], value))
            g_string_append_printf(name, " %s=%s", point->variables[i], value);
        json_object_set_new(values, point->variables[i], text_json(value));
    }
    return json_pack("{so so so}", "name", text_json(name->str), "grid", text_json(grid->str), "values",
                     values);
}

/* `scenario` is NULL for the baseline. */
static void identify(json_t *entry, json_t *inputs, const Scenario *scenario, const char *policy)
{
    json_auto_t *parts = json_pack("[O O]", inputs, entry);
    if (scenario != NULL) {
        g_autofree char *cluster = gpusim_cluster_digest(scenario->cluster);
        json_array_append_new(parts,
                              json_pack("[s o o]", cluster, policy_json(policy),
                                        strings_json((const char *const *)scenario->lines, G_MAXSIZE)));
    }
    g_autofree char *id = digest_json(parts);
    json_object_set_new(entry, "id", json_string(id));
}

/* What only the choice and its wording need is no part of the id, so a new price takes no new replay. */
static void add_terms(json_t *entry, const GpusimStudyPoint *point)
{
    if (!isnan(point->cost))
        json_object_set_new(entry, "cost", number_json(point->cost));
    json_object_set_new(entry, "series", json_integer((json_int_t)point->series));
    if (point->lines[0] != NULL && point->lines[1] == NULL && point->paths[0] == NULL &&
        *point->policy == '\0')
        json_object_set_new(entry, "line", text_json(point->lines[0]));
}

json_t *plan_new(const StudySetup *setup, GError **error)
{
    if (!guard_inputs(gpusim_study_get_files(setup->study), error))
        return NULL;
    json_auto_t *inputs = inputs_json(setup);
    json_auto_t *entries = json_pack("[{ss ss s{}}]", "name", "baseline", "grid", "", "values");
    identify(json_array_get(entries, 0), inputs, NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    GpusimStudyPoint point = {.size = sizeof point};
    for (gsize i = 0; gpusim_study_get_point(setup->study, i, &point); i++) {
        json_t *entry = entry_json(&point);
        json_array_append_new(entries, entry);
        if (!g_hash_table_add(names, (gpointer)json_string_value(json_object_get(entry, "name"))) &&
            strchr(point.name, '$') != NULL) {
            usage_error(error,
                        "%s: two scenarios would be named \"%s\"; tell them apart in name:", point.place,
                        json_string_value(json_object_get(entry, "name")));
            return NULL;
        }
        g_autoptr(Scenario) scenario =
            load_point(setup, i + 1, json_string_value(json_object_get(entry, "name")), error);
        if (scenario == NULL)
            return NULL;
        identify(entry, inputs, scenario, point.policy);
        add_terms(entry, &point);
    }
    g_autoptr(GPtrArray) words = defining_arguments(setup->options);
    json_t *arguments = json_array();
    for (guint i = 0; i < words->len; i++)
        json_array_append_new(arguments, text_json(words->pdata[i]));
    return json_pack("{sO so sO so?}", "inputs", inputs, "arguments", arguments, "scenarios", entries, "goal",
                     goal_json(setup->goal));
}

void replace_goal(json_t *plan, const GoalOptions *given)
{
    if (given->rules == NULL && given->minimize == NULL)
        return;
    json_object_set_new(plan, "goal", goal_json(given));
    g_autoptr(GPtrArray) words = texts_at(plan, "arguments");
    json_t *arguments = json_array();
    for (guint i = 0; i < words->len; i++) {
        if (is_option(words->pdata[i], "--require") || is_option(words->pdata[i], "--minimize"))
            i += strchr(words->pdata[i], '=') == NULL;
        else
            json_array_append_new(arguments, json_string(words->pdata[i]));
    }
    for (char **rule = given->rules; rule != NULL && *rule != NULL; rule++) {
        json_array_append_new(arguments, json_string("--require"));
        json_array_append_new(arguments, text_json(*rule));
    }
    if (given->minimize != NULL) {
        json_array_append_new(arguments, json_string("--minimize"));
        json_array_append_new(arguments, text_json(given->minimize));
    }
    json_object_set_new(plan, "arguments", arguments);
}
