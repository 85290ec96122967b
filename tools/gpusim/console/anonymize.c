#include "console/anonymize.h"

static GpusimAliases *aliases;
static char *command_line;

void anonymize_begin(char **arguments)
{
    aliases = gpusim_aliases_new();
    command_line = g_strjoinv(" ", arguments);
}

void anonymize_trace(GpusimTrace *trace)
{
    if (aliases != NULL && trace != NULL)
        gpusim_aliases_cover_trace(aliases, trace);
}

void anonymize_cluster(const GpusimCluster *cluster)
{
    if (aliases != NULL)
        gpusim_aliases_add_cluster(aliases, cluster);
}

void anonymize_configuration(char **paths, char **changes)
{
    if (aliases == NULL)
        return;
    for (char **path = paths; path != NULL && *path != NULL; path++)
        if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return; /* a pipe can be read only once */
    g_autoptr(GpusimTrace) no_jobs = gpusim_trace_new(NULL, 0, NULL);
    anonymize_trace(no_jobs);
    gpusim_cluster_free(
        gpusim_cluster_load((const char *const *)paths, (const char *const *)changes, no_jobs, NULL));
}

GpusimAliases *anonymize_aliases(void)
{
    return aliases;
}

char *anonymized(const char *text)
{
    static gsize has_met_command_line;
    if (aliases == NULL)
        return g_strdup(text);
    /* Only now, so that the trace's names have the same numbers whatever the options. */
    if (g_once_init_enter(&has_met_command_line)) {
        g_free(gpusim_aliases_apply(aliases, command_line));
        g_once_init_leave(&has_met_command_line, 1);
    }
    return gpusim_aliases_apply(aliases, text);
}
