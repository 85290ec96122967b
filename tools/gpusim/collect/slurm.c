#include "collect/slurm.h"

#include "command.h"

#include <string.h>
#include <sys/wait.h>

/* Times come as seconds since the epoch, which no zone or change of the clocks can make ambiguous. */
static const char *const settings[][2] = {
    {"TZ", "UTC"},
    {"LC_ALL", "C"},
    {"SLURM_TIME_FORMAT", "%s"},
    {"SLURM_BITSTR_LEN", "0"}, /* lists of array tasks in full */
};

/* These would bring in other clusters, columns or layouts. */
static const char *const unwanted[] = {"SLURM_CLUSTERS",  "SACCT_FORMAT",    "SACCT_FEDERATION",
                                       "SLURM_JSON",      "SLURM_YAML",      "SCONTROL_FEDERATION",
                                       "SCONTROL_FUTURE", "SCONTROL_SIBLING"};

gboolean has_line(const char *text, const char *pattern)
{
    return text != NULL &&
           g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

static char **environment(void)
{
    char **variables = g_get_environ();
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        variables = g_environ_setenv(variables, settings[i][0], settings[i][1], TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(unwanted); i++)
        variables = g_environ_unsetenv(variables, unwanted[i]);
    return variables;
}

void slurm_print_environment(void)
{
    printf("export");
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        printf(" %s=%s", settings[i][0], settings[i][1]);
    printf("\nunset");
    for (gsize i = 0; i < G_N_ELEMENTS(unwanted); i++)
        printf(" %s", unwanted[i]);
    printf("\n");
}

char *slurm_run(const char *command, GError **error)
{
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    g_auto(GStrv) variables = environment();
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, words, variables, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status, error))
        return NULL;
    if (status == 0 && !has_line(err, DATABASE_ERROR))
        return g_steal_pointer(&out);

    const char *complaint = g_strstrip(*g_strstrip(err) != '\0' ? err : out);
    if (WIFSIGNALED(status))
        usage_error(error, "%s was ended by signal %d", words[0], WTERMSIG(status));
    else if (*complaint == '\0')
        usage_error(error, "%s exited with %d", words[0], WEXITSTATUS(status));
    else
        usage_error(error, "%s said \"%.300s\"", words[0], complaint);
    return NULL;
}

char *slurm_time(gint64 time)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
    return g_date_time_format(date, "%Y-%m-%dT%H:%M:%S");
}
