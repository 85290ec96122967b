#include "config/writing/yaml.h"

#include "config/reading/cluster-yaml.h"

#include <string.h>
#include <yaml.h>

static int add_text(yaml_document_t *document, const char *text)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1,
                                    *text != '\0' ? YAML_ANY_SCALAR_STYLE : YAML_SINGLE_QUOTED_SCALAR_STYLE);
}

static void add_pair(yaml_document_t *document, int mapping, const char *key, int value)
{
    yaml_document_append_mapping_pair(document, mapping, add_text(document, key), value);
}

/* Adds an empty list under a key. */
static int add_list(yaml_document_t *document, int mapping, const char *key)
{
    int list = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
    add_pair(document, mapping, key, list);
    return list;
}

static int add_statement(yaml_document_t *document, const Statement *statement, const char *name_key,
                         gboolean on_one_line)
{
    int mapping = yaml_document_add_mapping(document, NULL,
                                            on_one_line ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    if (name_key != NULL)
        add_pair(document, mapping, name_key, add_text(document, statement->name));
    for (guint i = 0; i < statement->words->len; i += 2)
        add_pair(document, mapping, statement->words->pdata[i],
                 add_text(document, statement->words->pdata[i + 1]));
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
            list = add_list(document, root, section->title);
        gboolean opens_users = !statement->is_user && i + 1 < statements->len &&
                               ((const Statement *)statements->pdata[i + 1])->is_user;
        int entry = add_statement(document, statement, section->name_key, !opens_users);
        yaml_document_append_sequence_item(document, statement->is_user ? users : list, entry);
        if (opens_users)
            users = add_list(document, entry, "users");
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

static void fill_document(yaml_document_t *document, const GpusimCluster *cluster,
                          const GPtrArray *statements)
{
    int root = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    g_autofree char *version = g_strdup_printf("%d", CLUSTER_YAML_VERSION);
    add_pair(document, root, "version", add_text(document, version));
    if (cluster->from_slurm_conf || cluster->inferred)
        add_pair(document, root, "source", add_text(document, cluster->from_slurm_conf ? "slurm" : "trace"));
    const Statement *settings = statements->pdata[0];
    if (settings->words->len > 0)
        add_pair(document, root, "settings", add_statement(document, settings, NULL, FALSE));
    for (const YamlSection *section = cluster_yaml_sections; section->title != NULL; section++)
        add_section(document, root, section, statements);

    const char *const *lines = (const char *const *)cluster->what_if_lines;
    for (int list = *lines != NULL ? add_list(document, root, "what_if") : 0; *lines != NULL; lines++)
        yaml_document_append_sequence_item(document, list, add_text(document, *lines));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libyaml sets the type */
static int append_output(void *text, unsigned char *bytes, size_t count)
{
    g_string_append_len(text, (const char *)bytes, (gssize)count);
    return 1;
}

static char *emit(const GpusimCluster *cluster, const GPtrArray *statements, gboolean keeps_unicode)
{
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, TRUE, TRUE);
    fill_document(&document, cluster, statements);

    GString *text = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, text);
    yaml_emitter_set_unicode(&emitter, keeps_unicode);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document); /* which frees the document */
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}

/* libyaml escapes the characters that change the direction of writing only if it escapes all but ASCII. */
char *statements_to_yaml(const GpusimCluster *cluster, const GPtrArray *statements)
{
    g_autofree char *text = emit(cluster, statements, TRUE);
    for (const char *at = text; *at != '\0'; at++)
        if (*at != '\n' && gpusim_control_length(at) > 0)
            return emit(cluster, statements, FALSE);
    return g_steal_pointer(&text);
}

char *gpusim_cluster_to_yaml(const GpusimCluster *cluster)
{
    if (cluster->as_yaml != NULL)
        return g_strdup(cluster->as_yaml);
    g_autoptr(GPtrArray) statements = state_cluster(cluster);
    return statements_to_yaml(cluster, statements);
}
