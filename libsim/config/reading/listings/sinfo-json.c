/* The output of sinfo --json from Slurm 23.02 on: groups of alike nodes, each with its partition. */
#include "config/reading/listings/listings.h"

#include "base/words.h"
#include "config/reading/inventory.h"

#include <jansson.h>

enum {
    LARGEST_DOCUMENT = 32 << 20
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A path that ends in "minimum" has a "maximum" beside it. */
static const struct {
    const char *path, *key;
    Scope scope;
} fields[] = {
    {"cpus.minimum", "CPUs", SCOPE_NODE},
    {"sockets.minimum", "Sockets", SCOPE_NODE},
    {"cores.minimum", "CoresPerSocket", SCOPE_NODE},
    {"threads.minimum", "ThreadsPerCore", SCOPE_NODE},
    {"memory.minimum", "RealMemory", SCOPE_NODE},
    {"weight.minimum", "Weight", SCOPE_NODE},
    {"features.total", "Features", SCOPE_NODE},
    {"gres.total", "Gres", SCOPE_NODE},
    {"partition.maximums.time", "MaxTime", SCOPE_PARTITION},
    {"partition.maximums.nodes", "MaxNodes", SCOPE_PARTITION},
    {"partition.maximums.cpus_per_node", "MaxCPUsPerNode", SCOPE_PARTITION},
    {"partition.maximums.partition_memory_per_cpu", "MaxMemPerCPU", SCOPE_PARTITION},
    {"partition.maximums.partition_memory_per_node", "MaxMemPerNode", SCOPE_PARTITION},
    {"partition.defaults.time", "DefaultTime", SCOPE_PARTITION},
    {"partition.defaults.partition_memory_per_cpu", "DefMemPerCPU", SCOPE_PARTITION},
    {"partition.defaults.partition_memory_per_node", "DefMemPerNode", SCOPE_PARTITION},
    {"partition.priority.tier", "PriorityTier", SCOPE_PARTITION},
    {"partition.priority.job_factor", "PriorityJobFactor", SCOPE_PARTITION},
};

static const json_t *value_at(const json_t *value, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step != NULL; step++)
        value = json_object_get(value, *step);
    return value;
}

/* NULL if it is missing or unlimited. The caller frees it. */
static char *text_at(const json_t *group, const char *path)
{
    const json_t *value = value_at(group, path);
    if (json_is_true(json_object_get(value, "set")))
        value = json_object_get(value, "number");
    return json_is_integer(value) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
                                  : g_strdup(json_string_value(value));
}

static gboolean read_fields(Draft *draft, const json_t *group, Entry *entry, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *path = fields[i].path;
        g_autofree char *text = fields[i].scope == entry->scope ? text_at(group, path) : NULL;
        g_autofree char *top = g_strdup_printf("%.*s.maximum", (int)strcspn(path, "."), path);
        if (text == NULL)
            continue;
        if (g_str_has_suffix(path, "minimum") &&
            !json_equal((json_t *)value_at(group, path), (json_t *)value_at(group, top)))
            return fail(
                error,
                "%s: the nodes of one entry differ in %s; run sinfo with -N, or give scontrol show node",
                entry->origin.place, fields[i].key);
        if (!inventory_offer(draft, entry, fields[i].key, text, entry->origin, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_group(Draft *draft, const json_t *group, Origin origin, GError **error)
{
    g_autofree char *name = text_at(group, "partition.name");
    Entry *partition = name != NULL ? inventory_get(draft, SCOPE_PARTITION, name, origin, error) : NULL;
    if (*error != NULL || (partition != NULL && !read_fields(draft, group, partition, error)))
        return FALSE;
    const json_t *names = value_at(group, "nodes.nodes");
    const json_t *states = value_at(group, "node.state");
    for (gsize i = 0; json_is_string(json_array_get(names, i)); i++) {
        Entry *node =
            inventory_get(draft, SCOPE_NODE, json_string_value(json_array_get(names, i)), origin, error);
        if (node == NULL || !read_fields(draft, group, node, error))
            return FALSE;
        for (gsize s = 0; s < 16 && json_is_string(json_array_get(states, s)); s++)
            inventory_note_state(draft, node, json_string_value(json_array_get(states, s)), origin);
        if (partition != NULL)
            inventory_join(draft, node, partition);
    }
    return TRUE;
}

gboolean read_sinfo_json(Draft *draft, Lines *lines, GError **error)
{
    const char *name = lines_name(lines);
    gsize length = 0;
    const char *text = lines_peek(lines, LARGEST_DOCUMENT + 1, &length, error);
    if (text == NULL)
        return FALSE;
    if (length > LARGEST_DOCUMENT)
        return fail(error, "%s: larger than 32 MiB; give the output of scontrol show node instead", name);
    text += strcspn(text, "{");
    json_error_t fault;
    g_autoptr(json_t) root = json_loads(text, JSON_DISABLE_EOF_CHECK, &fault);
    if (root == NULL)
        return fail(error, "%s:%d: not valid JSON: %s; export it again", name, fault.line, fault.text);
    if (strchr(text + fault.position, '{') != NULL)
        warn(draft->warnings, "%s lists several clusters, and the first is read; sinfo -M NAME lists one.",
             name);
    warn(draft->warnings,
         "%s: the default partition, and partitions' sharing, billing and access lists, are not "
         "read from JSON; scontrol show partition as another --cluster supplies them.",
         name);

    const json_t *groups = json_object_get(root, "sinfo");
    for (gsize i = 0; i < json_array_size(groups); i++)
        if (!read_group(draft, json_array_get(groups, i), (Origin){.place = name}, error))
            return FALSE;
    return TRUE;
}
