/* gpusim merge: the shards of a study, joined as if it had been run at once. */
#include "console/guard.h"
#include "report/choice.h"
#include "report/html/document.h"
#include "study/plan.h"
#include "study/show.h"
#include "study/store.h"

#include <string.h>

static char **paths;
static GoalOptions goal;

static const GOptionEntry entries[] = {
    REQUIRE_OPTION(goal),
    MINIMIZE_OPTION(goal),
    {G_OPTION_REMAINING, 0, 0, TEXTS, &paths, NULL, "PATH..."},
    {0},
};

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static gboolean read_folder(Joined *joined, const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        if (g_str_has_suffix(name, ".json"))
            g_ptr_array_add(files, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(files, compare_texts);
    for (guint i = 0; i < files->len; i++)
        if (!joined_read(joined, files->pdata[i], error))
            return FALSE;
    return listing != NULL;
}

/* A study's file stands for the folder beside it. */
static gboolean read_path(Joined *joined, const char *given, GError **error)
{
    gboolean is_study = g_str_has_suffix(given, ".yaml") || g_str_has_suffix(given, ".yml");
    g_autofree char *path = is_study ? default_folder(given) : g_strdup(given);
    if (is_study && !guard_input(given, error))
        return FALSE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return usage_error(error, "%s was not found; name the folders that the shards wrote their results to",
                           path);
    return (g_file_test(path, G_FILE_TEST_IS_DIR) ? read_folder : joined_read)(joined, path, error);
}

static gboolean merge(const Options *options, GError **error)
{
    g_auto(Joined) joined = joined_new(NULL);
    g_auto(Output) report = {0};
    if (paths == NULL)
        return usage_error(error, "no results were given; try gpusim merge study.results");
    if (!report_open(&report, options, error))
        return FALSE;
    for (char **path = paths; *path != NULL; path++)
        if (!read_path(&joined, *path, error))
            return FALSE;
    if (joined.plan == NULL)
        return usage_error(error, "none of these holds a study's " PLAN_FILE
                                  ", which says what results there should "
                                  "be; name the whole folder that compare --study wrote");
    joined_warn_of_strangers(&joined);
    replace_goal(joined.plan, &goal);
    return joined_set_goal(&joined, json_object_get(joined.plan, "goal"), error) &&
           show_study(&joined, options, &report, error);
}

const Command merge_command = {
    .name = "merge",
    .summary = "Join the results of a study that was run in shards.",
    .examples =
        "A PATH is a folder of results, a file from one, or what a shard printed with --format json.\n"
        "--require and --minimize replace the goal that the study was run with.\n\n"
        "Examples:\n"
        "  gpusim merge study.results --report study.html\n"
        "  gpusim merge from-a/ from-b/ --format json\n",
    .takes = TAKES_FORMAT | TAKES_REPORT,
    .entries = entries,
    .run = merge,
};
