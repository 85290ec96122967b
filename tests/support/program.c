#include "tests/support/program.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static void redirect_input(gpointer path)
{
    if (path == NULL)
        return;
    int file = open(path, O_RDONLY);
    if (file < 0 || dup2(file, STDIN_FILENO) < 0)
        _exit(127);
}

Outcome run_gpusim_with(const char *const *arguments, const char *input_path)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, GPUSIM_PROGRAM);
    for (; *arguments != NULL; arguments++)
        g_ptr_array_add(argv, (gpointer)*arguments);
    g_ptr_array_add(argv, NULL);

    char *out = NULL;
    char *err = NULL;
    int status = 0;
    g_autoptr(GError) error = NULL;
    gboolean ran = g_spawn_sync(NULL, (char **)argv->pdata, NULL, G_SPAWN_DEFAULT, redirect_input,
                                (gpointer)input_path, &out, &err, &status, &error);
    cr_assert(ran, "%s", error->message);
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, keep(out, g_free), keep(err, g_free)};
}

static void release_json(gpointer json)
{
    json_decref(json);
}

json_t *outcome_json(Outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "exit status %d: %s", outcome.status, outcome.err);
    json_error_t error;
    json_t *root = json_loads(outcome.out, 0, &error);
    cr_assert_not_null(root, "%s in: %s", error.text, outcome.out);
    return keep(root, release_json);
}

double json_number_at(const json_t *root, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key != NULL; key++)
        root = json_object_get(root, *key);
    cr_assert(json_is_number(root), "no number at %s", path);
    return json_number_value(root);
}
