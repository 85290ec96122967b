/* A cluster's nodes and partitions as slurm.conf lines. */
#include "config/writing/statements.h"

#include <string.h>

static char *conf_line(const Statement *statement)
{
    GString *line = g_string_new(statement->scope == SCOPE_NODE ? "NodeName=" : "PartitionName=");
    g_string_append(line, statement->name);
    for (guint i = 0; i < statement->words->len; i += 2) {
        const char *value = statement->words->pdata[i + 1];
        const char *quote = *value == '\0' || strchr(value, ' ') != NULL ? "\"" : "";
        g_string_append_printf(line, " %s=%s%s%s", (const char *)statement->words->pdata[i], quote, value,
                               quote);
    }
    return g_string_free(line, FALSE);
}

char **gpusim_cluster_describe(const GpusimCluster *cluster)
{
    g_autoptr(GPtrArray) statements = statements_new();
    state_nodes(cluster, statements);
    if (!cluster->takes_any_partition)
        state_partitions(cluster, NULL, statements);
    char **lines = g_new0(char *, statements->len + 1);
    for (guint i = 0; i < statements->len; i++)
        lines[i] = conf_line(statements->pdata[i]);
    return lines;
}
