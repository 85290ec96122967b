#include "config/writing/yaml.h"

#include "base/yaml-writer.h"
#include "config/reading/cluster-yaml.h"

#include <string.h>

static int add_statement(yaml_document_t *document, const Statement *statement, const char *name_key,
                         gboolean on_one_line)
{
    int mapping = yaml_document_add_mapping(document, NULL,
                                            on_one_line ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    if (name_key != NULL)
        yaml_add_pair(document, mapping, name_key, yaml_add_text(document, statement->name));
    for (guint i = 0; i < statement->words->len; i += 2)
        yaml_add_pair(document, mapping, statement->words->pdata[i],
                      yaml_add_text(document, statement->words->pdata[i + 1]));
    return mapping;
}

static void add_section(yaml_document_t *document, int root, const YamlSection *section,
                        const GPtrArray *statements)
{
    int list = 0;
    int users = 0;
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = statements->pdata[i];
        if (statement->scope != section->scope)
            continue;
        if (list == 0)
            list = yaml_add_list(document, root, section->title);
        gboolean opens_users = !statement->is_user && i + 1 < statements->len &&
                               ((const Statement *)statements->pdata[i + 1])->is_user;
        int entry = add_statement(document, statement, section->name_key, !opens_users);
        yaml_document_append_sequence_item(document, statement->is_user ? users : list, entry);
        if (opens_users)
            users = yaml_add_list(document, entry, "users");
    }
}

GPtrArray *state_cluster(const GpusimCluster *cluster)
{
    GPtrArray *statements = statements_new();
    Statement *settings = statement_add(statements, SCOPE_GLOBAL, "");
    const Key *key = NULL;
    for (guint i = 0; (key = key_at(i)) != NULL; i++)
        if (key->scopes & SCOPE_GLOBAL)
            put_text(settings, key->name, g_hash_table_lookup(cluster->settings, key->name), NULL);
    state_nodes(cluster, statements);
    state_partitions(cluster, cluster->settings, statements);
    state_topologies(cluster, settings, statements);
    state_qos(cluster, statements);
    state_associations(cluster, statements);
    state_credentials(cluster, statements);
    state_reservations(cluster, statements);
    state_outages(cluster, statements);
    return statements;
}

typedef struct {
    const GpusimCluster *cluster;
    const GPtrArray *statements;
} StatedCluster;

static void fill_document(yaml_document_t *document, gconstpointer stated)
{
    const GpusimCluster *cluster = ((const StatedCluster *)stated)->cluster;
    const GPtrArray *statements = ((const StatedCluster *)stated)->statements;
    int root = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    g_autofree char *version = g_strdup_printf("%d", CLUSTER_YAML_VERSION);
    yaml_add_pair(document, root, "version", yaml_add_text(document, version));
    if (cluster->from_slurm_conf || cluster->inferred)
        yaml_add_pair(document, root, "source",
                      yaml_add_text(document, cluster->from_slurm_conf ? "slurm" : "trace"));
    const Statement *settings = statements->pdata[0];
    if (settings->words->len > 0)
        yaml_add_pair(document, root, "settings", add_statement(document, settings, NULL, FALSE));
    for (const YamlSection *section = cluster_yaml_sections; section->title != NULL; section++)
        add_section(document, root, section, statements);

    const char *const *lines = (const char *const *)cluster->what_if_lines;
    for (int list = *lines != NULL ? yaml_add_list(document, root, "what_if") : 0; *lines != NULL; lines++)
        yaml_document_append_sequence_item(document, list, yaml_add_text(document, *lines));
}

char *statements_to_yaml(const GpusimCluster *cluster, const GPtrArray *statements)
{
    return yaml_write(fill_document, &(StatedCluster){cluster, statements});
}

char *gpusim_cluster_to_yaml(const GpusimCluster *cluster)
{
    if (cluster->as_yaml != NULL)
        return g_strdup(cluster->as_yaml);
    g_autoptr(GPtrArray) statements = state_cluster(cluster);
    return statements_to_yaml(cluster, statements);
}
