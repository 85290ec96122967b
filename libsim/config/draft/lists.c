#include "config/draft/lists.h"

#include "base/hostlist.h"
#include "base/words.h"

enum {
    LONGEST_WORDS = 1 << 12
};

/* The entry in which the key stands now. May be NULL. */
static const Entry *find_holder(const Entry *line, const char *key)
{
    const Draft *draft = line->draft;
    if (entry_get(line, key) != NULL || line->name == NULL)
        return line;
    switch (line->scope) {
    case SCOPE_QOS:
        return entry_find(draft->qos, line->name);
    case SCOPE_RESERVATION:
        return entry_find(draft->reservations, line->name);
    case SCOPE_PARTITION:
        return entry_find(draft->partitions, line->name);
    case SCOPE_SWITCH:
    case SCOPE_BLOCK:
        return entry_find(draft->topology, line->name);
    default:
        return NULL;
    }
}

/* A word such as bf_window=60 stands in for any other bf_window. */
static char *edit_words(const char *list, const char *words, gboolean adds)
{
    g_auto(GStrv) old = g_strsplit(list, ",", -1);
    g_autofree char *names = g_strdup(words);
    g_strdelimit(names, "=", ',');
    GString *edited = g_string_new(NULL);
    for (char **word = old; *word != NULL; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
        if (word_index(names, ',', name) < 0)
            g_string_append_printf(edited, "%s%s", edited->len > 0 ? "," : "", *word);
    }
    if (adds)
        g_string_append_printf(edited, "%s%s", edited->len > 0 ? "," : "", words);
    return g_string_free(edited, FALSE);
}

/* Adds to `nodes` those with the feature, or all if it is NULL. */
static gboolean gather_by_feature(const Entry *line, const char *feature, GHashTable *nodes, GError **error)
{
    GHashTableIter each;
    gpointer name = NULL;
    gpointer node = NULL;
    for (g_hash_table_iter_init(&each, line->draft->nodes); g_hash_table_iter_next(&each, &name, &node);)
        if (feature == NULL || word_index(entry_text(node, "Features"), ',', feature) >= 0)
            g_hash_table_add(nodes, g_strdup(name));
    return entry_spend(line, g_hash_table_size(line->draft->nodes), line->origin, error);
}

/* Adds to `nodes` the names that a list stands for. With `has_sets`, a name may be that of a NodeSet. */
/* NOLINTNEXTLINE(misc-no-recursion): a NodeSet holds no NodeSet */
static gboolean gather(const Entry *line, const char *list, gboolean has_sets, GHashTable *nodes,
                       GError **error)
{
    if (same_word(list, "ALL"))
        return gather_by_feature(line, NULL, nodes, error);
    g_autoptr(GPtrArray) names = entry_expand(line, list, line->origin, error);
    gboolean ok = names != NULL;
    for (guint i = 0; ok && i < names->len; i++) {
        gboolean may_be_set = has_sets && !g_hash_table_contains(line->draft->nodes, names->pdata[i]);
        const Entry *set = may_be_set ? entry_find(line->draft->node_sets, names->pdata[i]) : NULL;
        if (set == NULL)
            g_hash_table_add(nodes, g_strdup(names->pdata[i]));
        else
            ok = gather(line, entry_text(set, "Nodes"), FALSE, nodes, error) &&
                 (entry_get(set, "Features") == NULL ||
                  gather_by_feature(line, entry_text(set, "Features"), nodes, error));
    }
    return ok;
}

/* A reservation in a partition has that partition's nodes, unless it names or counts its own. */
static const Item *find_node_list(const Entry *holder)
{
    const Item *nodes = entry_get(holder, "Nodes");
    if (entry_get(holder, "PartitionName") == NULL || (nodes != NULL && !same_word(nodes->value, "ALL")))
        return nodes;
    return entry_get(holder, "NodeCnt") == NULL
               ? entry_get(entry_find(holder->draft->partitions, entry_text(holder, "PartitionName")),
                           "Nodes")
               : NULL;
}

static char *edit_nodes(const Entry *line, const char *hosts, gboolean adds, Origin origin, GError **error)
{
    const Item *old = find_node_list(find_holder(line, "Nodes"));
    if (old == NULL) {
        set_input_error(error,
                        "%s: %.60s has no list of nodes to change; check the name, or give Nodes= whole",
                        origin.place, line->name);
        return NULL;
    }
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) removed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!gather(line, old->value, TRUE, nodes, error) ||
        !gather(line, hosts, TRUE, adds ? nodes : removed, error))
        return NULL;
    guint count = 0;
    g_autofree gpointer *gone = g_hash_table_get_keys_as_array(removed, &count);
    qsort(gone, count, sizeof *gone, compare_names_at);
    for (guint i = 0; i < count; i++)
        if (!g_hash_table_remove(nodes, gone[i]) && !g_hash_table_contains(line->draft->nodes, gone[i])) {
            set_input_error(error, "%s: node %.60s is not defined; check its spelling and leading zeros",
                            origin.place, (const char *)gone[i]);
            return NULL;
        }
    g_autofree gpointer *kept = g_hash_table_get_keys_as_array(nodes, &count);
    qsort(kept, count, sizeof *kept, compare_names_at);
    GString *edited = g_string_new(NULL);
    hostlist_append(edited, (const char *const *)kept, count);
    return g_string_free(edited, FALSE);
}

/* A reservation may list whom it denies, as in Users=-ann,-bob. Taking a name away then lengthens the list.
 */
static char *edit_denials(const char *list, const char *names, gboolean admits)
{
    g_auto(GStrv) each = g_strsplit(names, ",", -1);
    g_autofree char *joined = g_strjoinv(",-", each);
    g_autofree char *denials = g_strconcat("-", joined, NULL);
    return edit_words(list, denials, !admits);
}

char *edit_list(const Entry *line, const Key *key, const char *items, gboolean adds, Origin origin,
                GError **error)
{
    if (strcmp(key->name, "Nodes") == 0)
        return edit_nodes(line, items, adds, origin, error);
    const char *old = entry_text(find_holder(line, key->name), key->name);
    gboolean allows_all = g_str_has_prefix(key->name, "Allow") && is_one_of(old, "|ALL");
    /* No replay checks the QOS that an association may use, so what they were does not matter. */
    gboolean is_list = is_one_of(key->name, EDITABLE_LISTS) ||
                       (line->scope == SCOPE_ASSOCIATION && strcmp(key->name, "QOS") == 0);
    gboolean denies = is_one_of(key->name, "Users|Accounts") && (*old == '-' || (*old == '\0' && !adds));
    if (is_list && !allows_all && strlen(items) <= LONGEST_WORDS)
        return (denies ? edit_denials : edit_words)(old, items, adds);
    set_input_error(error,
                    "%s: %s%c= works only on a short list of words, such as Flags%s; give the whole value",
                    origin.place, key->name, adds ? '+' : '-', allows_all ? ", and this one is ALL" : "");
    return NULL;
}
