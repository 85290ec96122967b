#include "console/anonymize.h"

#include "console/terminal.h"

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
    static gint has_warned;
    if (aliases != NULL && !gpusim_aliases_add_cluster(aliases, cluster) &&
        g_atomic_int_compare_and_exchange(&has_warned, FALSE, TRUE))
        say_warning("A partition, QOS or reservation is named after a user or an account, and --anonymize "
                    "leaves such names as they are.");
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
