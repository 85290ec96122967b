#include "config/draft/draft.h"

#include "base/hostlist.h"
#include "base/words.h"
#include "config/draft/associations.h"
#include "config/draft/lists.h"
#include "config/draft/periods.h"
#include "config/reading/inventory.h"
#include "model/cluster.h"

enum {
    MOST_ITEMS = 3000000,
    MOST_ITEMS_OF_ENTRY = 20000,
    MOST_UNKNOWN_KEYS = 1000,
    MOST_DEFAULT_LINES = 2000,
    MOST_LINES = 2000000, /* of slurm.conf or maui.cfg with all that they include, like the next */
    MOST_TEXT = 64 << 20,
    MOST_HOSTS = 5000000,
    MOST_PAST_RESERVATIONS = 50000,
    MOST_NAMED_ENTRIES = 10000, /* of QOS, of reservations, and so on */
};

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_array_unref(entry->items);
    g_free(entry);
}

static Origin keep_origin(Draft *draft, Origin origin)
{
    origin.place = g_string_chunk_insert_const(draft->text, origin.place);
    return origin;
}

Entry *draft_new_entry(Draft *draft, Scope scope, const char *name, Origin origin)
{
    Entry *entry = g_new0(Entry, 1);
    entry->draft = draft;
    entry->scope = scope;
    entry->name = name != NULL ? g_string_chunk_insert(draft->text, name) : NULL;
    entry->origin = keep_origin(draft, origin);
    entry->items = g_array_new(FALSE, FALSE, sizeof(Item));
    g_ptr_array_add(draft->entries, entry);
    return entry;
}

Draft *draft_new(Warnings *warnings)
{
    Draft *draft = g_new0(Draft, 1);
    Origin nowhere = {.place = ""};
    draft->warnings = warnings;
    draft->text = g_string_chunk_new(1 << 12);
    draft->entries = g_ptr_array_new_with_free_func(entry_free);
    draft->global = draft_new_entry(draft, SCOPE_GLOBAL, NULL, nowhere);
    draft->node_default = draft_new_entry(draft, SCOPE_NODE, "DEFAULT", nowhere);
    draft->partition_default = draft_new_entry(draft, SCOPE_PARTITION, "DEFAULT", nowhere);
    draft->nodes = g_hash_table_new(g_str_hash, g_str_equal);
    draft->partitions = g_ptr_array_new();
    draft->node_sets = g_ptr_array_new();
    draft->down_nodes = g_ptr_array_new();
    draft->gres = g_ptr_array_new();
    draft->qos = g_ptr_array_new();
    draft->associations = g_ptr_array_new();
    draft->reservations = g_ptr_array_new();
    draft->past_reservations = g_ptr_array_new();
    draft->removed_nodes = g_ptr_array_new();
    draft->credentials = g_ptr_array_new();
    draft->standing = g_ptr_array_new();
    draft->shares = g_ptr_array_new();
    draft->association_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    draft->topology = g_ptr_array_new();
    draft->topology_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    draft->inventory = inventory_new();
    return draft;
}

void draft_free(Draft *draft)
{
    g_hash_table_unref(draft->nodes);
    g_ptr_array_unref(draft->partitions);
    g_ptr_array_unref(draft->node_sets);
    g_ptr_array_unref(draft->down_nodes);
    g_ptr_array_unref(draft->gres);
    g_ptr_array_unref(draft->qos);
    g_ptr_array_unref(draft->associations);
    g_ptr_array_unref(draft->reservations);
    g_ptr_array_unref(draft->past_reservations);
    g_ptr_array_unref(draft->removed_nodes);
    g_ptr_array_unref(draft->credentials);
    g_ptr_array_unref(draft->standing);
    g_ptr_array_unref(draft->shares);
    g_hash_table_unref(draft->association_index);
    g_ptr_array_unref(draft->topology);
    g_hash_table_unref(draft->topology_index);
    inventory_free(draft->inventory);
    fitted_free(draft->fitted);
    g_ptr_array_unref(draft->entries);
    g_string_chunk_free(draft->text);
    g_free(draft);
}

const Item *entry_get(const Entry *entry, const char *key)
{
    for (; entry != NULL; entry = entry->inherited)
        for (guint i = entry->items->len; i-- > 0;) {
            const Item *item = &g_array_index(entry->items, Item, i);
            if (strcmp(item->key->name, key) == 0)
                return item->value != NULL ? item : NULL;
        }
    return NULL;
}

const char *entry_text(const Entry *entry, const char *key)
{
    const Item *item = entry_get(entry, key);
    return item != NULL ? item->value : "";
}

gboolean entry_spend(const Entry *entry, gint64 hosts, Origin origin, GError **error)
{
    return (entry->draft->hosts += hosts) <= MOST_HOSTS ||
           fail(error, "%s: the cluster's lines together name more than %d hosts; is a range mistyped?",
                origin.place, MOST_HOSTS);
}

GPtrArray *entry_expand(const Entry *entry, const char *list, Origin origin, GError **error)
{
    g_autoptr(GPtrArray) names = hostlist_expand(list, error);
    if (names == NULL)
        g_prefix_error(error, "%s: ", origin.place);
    return names != NULL && entry_spend(entry, names->len, origin, error) ? g_steal_pointer(&names) : NULL;
}

char *draft_next_line(Draft *draft, Lines *lines, GError **error)
{
    gsize length = 0;
    char *line = lines_next(lines, &length, error);
    if (line == NULL || (++draft->lines <= MOST_LINES && (draft->bytes += (gint64)length) <= MOST_TEXT))
        return line;
    set_input_error(error,
                    "%s:%" G_GUINT64_FORMAT ": the configuration has more than %d lines or %d MiB, with what "
                    "it includes; is this the right file?",
                    lines_name(lines), lines_number(lines), MOST_LINES, MOST_TEXT >> 20);
    return NULL;
}

gboolean draft_count_unknown_key(Draft *draft, const char *name, Origin origin, GError **error)
{
    return ++draft->unknown_keys <= MOST_UNKNOWN_KEYS ||
           fail(error, "%s: %.60s is one of more than %d unknown keys; is this the right file?", origin.place,
                name, MOST_UNKNOWN_KEYS);
}

/* Where a key belongs that stands on the wrong kind of line, or NULL. The caller frees it. */
static char *tell_proper_line(const Entry *entry, const char *name, const char *value)
{
    const GPtrArray *all = entry->draft->qos;
    const char *qos = all->len == 1 ? ((const Entry *)all->pdata[0])->name : "NAME";
    qos = all->len == 0 || entry_find(all, "normal") != NULL ? "normal" : qos;
    gboolean is_of_qos = key_find(SCOPE_QOS, name) != NULL;
    gboolean is_of_account = key_find(SCOPE_ASSOCIATION, name) != NULL;
    if (entry->scope == SCOPE_GLOBAL && key_find(SCOPE_NODE | SCOPE_PARTITION, name) != NULL)
        return g_strdup_printf(" on its own; it belongs on a NodeName or PartitionName line%s",
                               is_of_qos ? ", or after QOS=NAME" : "");
    if (entry->scope == SCOPE_GLOBAL && is_of_qos)
        return g_strdup_printf(" on its own; it belongs to a QOS, as in 'QOS=%.60s %s=%.60s'%s", qos, name,
                               value, is_of_account ? ", or after Account=NAME or User=NAME" : "");
    if (entry->scope == SCOPE_GLOBAL && is_of_account)
        return g_strdup(" on its own; it belongs after Account=NAME or User=NAME");
    if (entry->scope == SCOPE_PARTITION && is_of_qos)
        return g_strdup_printf(" for a partition; it belongs to a QOS, as in 'QOS=NAME %s=%.60s; "
                               "PartitionName=%.60s QOS=NAME'",
                               name, value, entry->name);
    if (entry->scope == SCOPE_ASSOCIATION && is_of_qos)
        return g_strdup_printf(" for an account or user; it belongs to a QOS, as in 'QOS=%.60s %s=%.60s'",
                               qos, name, value);
    return NULL;
}

static gboolean unknown_key(const Entry *entry, const char *name, const char *value, Origin origin,
                            GError **error)
{
    Draft *draft = entry->draft;
    if (!draft_count_unknown_key(draft, name, origin, error))
        return FALSE;
    const char *likely = key_suggest(entry->scope, name);
    const char *limit = likely == NULL && entry->scope == SCOPE_GLOBAL ? key_suggest(SCOPE_QOS, name) : NULL;
    g_autofree char *hint = tell_proper_line(entry, name, value);
    if (hint == NULL && likely != NULL)
        hint = g_strdup_printf("; did you mean %s?", likely);
    else if (hint == NULL && limit != NULL)
        hint = g_strdup_printf("; did you mean %s, after QOS=NAME?", limit);
    else if (hint == NULL)
        hint = g_strdup(entry->scope <= SCOPE_GRES ? "; see man slurm.conf"
                                                   : "; docs/settings.md lists the keys");
    if (origin.strict)
        return fail(error, "%s: unknown key %.60s%s", origin.place, name, hint);
    warn_about(draft->warnings, GPUSIM_KIND_UNKNOWN_SETTING, name, "%s: ignored the unknown key %.60s%s",
               origin.place, name, hint);
    return TRUE;
}

Entry *entry_find(const GPtrArray *entries, const char *name)
{
    for (guint i = 0; i < entries->len; i++)
        if (same_word(((const Entry *)entries->pdata[i])->name, name))
            return entries->pdata[i];
    return NULL;
}

/* Where a line has two spellings of a key, Slurm reads these only if the other is missing. */
static gboolean is_overruled(const Draft *draft, const Entry *entry, const char *spelling, const Key *key,
                             Origin origin)
{
    static const struct {
        const char *spelling;
        Scope scope;
        gboolean even_by_default; /* by the other spelling on a DEFAULT line */
    } weaker[] = {
        {"Procs", SCOPE_NODE, TRUE}, {"Shared", SCOPE_PARTITION, TRUE}, {"Features", SCOPE_NODE, FALSE},
        {"CPUs", SCOPE_GRES, FALSE}, {"Files", SCOPE_GRES, FALSE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(weaker); i++) {
        if (weaker[i].scope != entry->scope || !same_word(spelling, weaker[i].spelling))
            continue;
        const Item *other = entry_get(entry, key->name);
        if (other == NULL && weaker[i].even_by_default && !origin.change)
            other = entry_get(entry->scope == SCOPE_NODE ? draft->node_default : draft->partition_default,
                              key->name);
        return other != NULL && !same_word(other->spelling, spelling);
    }
    return FALSE;
}

gboolean draft_set(Draft *draft, Entry *entry, const char *key, const char *value, Origin origin,
                   GError **error)
{
    if (++draft->items > MOST_ITEMS || entry->items->len > MOST_ITEMS_OF_ENTRY)
        return fail(error, "%s: more than %d settings of one thing, or %d in all; is this the right file?",
                    origin.place, MOST_ITEMS_OF_ENTRY, MOST_ITEMS);
    gboolean edits = g_str_has_suffix(key, "+") || g_str_has_suffix(key, "-");
    g_autofree char *name = g_strndup(key, strlen(key) - edits);
    Item item = {key_find(entry->scope, name), NULL, keep_origin(draft, origin),
                 g_string_chunk_insert_const(draft->text, name), NULL};
    g_autofree char *edited = NULL;
    if (edits && item.key != NULL &&
        (edited = edit_list(entry, item.key, value, g_str_has_suffix(key, "+"), origin, error)) == NULL)
        return FALSE;
    item.value = g_string_chunk_insert_const(draft->text, edited != NULL ? edited : value);
    if (item.key == NULL)
        return key_is_irrelevant(entry->scope, key) || unknown_key(entry, key, value, origin, error);
    if (is_overruled(draft, entry, name, item.key, origin))
        return TRUE;
    g_array_append_val(entry->items, item);
    if (origin.change && item.key->replaces != NULL) {
        Item hidden = {key_find(entry->scope, item.key->replaces), NULL, item.origin, item.spelling, NULL};
        g_array_append_val(entry->items, hidden);
    }
    return TRUE;
}

void entry_copy_items(Entry *to, const Entry *from)
{
    g_array_append_vals(to->items, from->items->data, from->items->len);
}

/* In a file, DEFAULT holds for the lines that follow. As a change, it alters the defaults of all lines. */
static void add_default(Entry **defaults, Entry *entry)
{
    for (Entry *earlier = *defaults; entry->origin.change && earlier != NULL; earlier = earlier->inherited)
        entry_copy_items(earlier, entry);
    entry->inherited = *defaults;
    *defaults = entry;
}

static gboolean add_nodes(Draft *draft, Entry *entry, GError **error)
{
    if (strchr(entry->name, '=') != NULL)
        return fail(error,
                    "%s: NodeName: cannot read \"%.60s\" (expected a host list such as g[1-4], then a blank)",
                    entry->origin.place, entry->name);
    g_autoptr(GPtrArray) names = entry_expand(entry, entry->name, entry->origin, error);
    if (names == NULL)
        return FALSE;
    entry->inherited = draft->node_default;
    Entry *changed = NULL;
    for (guint i = 0; i < names->len; i++) {
        const char *name = g_ptr_array_index(names, i);
        Entry *old = g_hash_table_lookup(draft->nodes, name);
        if (old != NULL && !entry->origin.change)
            return fail(error, "%s: node %s is already defined at %s; remove one of them",
                        entry->origin.place, name, old->origin.place);
        if (old != NULL && (changed == NULL || changed->inherited != old)) {
            changed = draft_new_entry(draft, SCOPE_NODE, NULL, entry->origin);
            changed->name = entry->name;
            changed->inherited = old;
            entry_copy_items(changed, entry);
        }
        g_hash_table_insert(draft->nodes, g_string_chunk_insert(draft->text, name),
                            old != NULL ? changed : entry);
    }
    return g_hash_table_size(draft->nodes) <= MAX_NODES ||
           fail(error, "%s: the cluster has more than %d nodes", entry->origin.place, MAX_NODES);
}

static gboolean add_partition(Draft *draft, Entry *entry, GError **error)
{
    Suggestion suggestion = {.typed = entry->name};
    for (guint i = 0; i < draft->partitions->len; i++) {
        Entry *old = g_ptr_array_index(draft->partitions, i);
        suggestion_consider(&suggestion, old->name);
        if (strcmp(old->name, entry->name) != 0)
            continue;
        if (!entry->origin.change)
            return fail(error, "%s: partition %s is already defined at %s; remove one of them",
                        entry->origin.place, entry->name, old->origin.place);
        entry_copy_items(old, entry);
        return TRUE;
    }

    entry->inherited = draft->partition_default;
    if (draft_forgives(draft, entry->origin) && entry_get(entry, "Nodes") == NULL)
        return TRUE;
    if (entry->origin.change && entry_get(entry, "Nodes") == NULL)
        return fail(error, "%s: there is no partition %s%s%s%s Add Nodes= to make a new one",
                    entry->origin.place, entry->name, suggestion.best != NULL ? "; did you mean " : "",
                    suggestion.best != NULL ? suggestion.best : "", suggestion.best != NULL ? "?" : ".");
    g_ptr_array_add(draft->partitions, entry);
    return draft->partitions->len <= MAX_PARTITIONS ||
           fail(error, "%s: the cluster has more than %d partitions", entry->origin.place, MAX_PARTITIONS);
}

/* A QOS or reservation that is named again is changed. */
static gboolean add_named(GPtrArray *entries, Entry *entry, GError **error)
{
    Entry *old = entry->scope != SCOPE_NODE_SET ? entry_find(entries, entry->name) : NULL;
    if (old == NULL) {
        g_ptr_array_add(entries, entry);
    } else {
        entry_copy_items(old, entry);
        g_array_set_size(entry->items, 0);
    }
    return (entries->len <= MOST_NAMED_ENTRIES && (old == NULL || old->items->len <= MOST_ITEMS_OF_ENTRY)) ||
           fail(error, "%s: more than %d entries of one kind, or changes to one; is this the right file?",
                entry->origin.place, MOST_NAMED_ENTRIES);
}

/* So is a topology, or a switch or block of the same topology. */
static gboolean add_to_topology(Draft *draft, Entry *entry, GError **error)
{
    g_autofree char *key =
        g_strdup_printf("%d %s %s", entry->scope, entry_text(entry, "Topology"), entry->name);
    Entry *old = g_hash_table_lookup(draft->topology_index, key);
    if (old == NULL) {
        g_hash_table_insert(draft->topology_index, g_steal_pointer(&key), entry);
        g_ptr_array_add(draft->topology, entry);
    } else {
        entry_copy_items(old, entry);
    }
    return (draft->topology->len <= MAX_TOPOLOGY_UNITS &&
            (old == NULL || old->items->len <= MOST_ITEMS_OF_ENTRY)) ||
           fail(error, "%s: more than %d switches and blocks, or changes to one; is this the right file?",
                entry->origin.place, MAX_TOPOLOGY_UNITS);
}

void draft_forget_topology(Draft *draft)
{
    g_ptr_array_set_size(draft->topology, 0);
    g_hash_table_remove_all(draft->topology_index);
    const Item *sizes = entry_get(draft->global, "BlockSizes");
    if (sizes != NULL)
        g_array_append_vals(draft->global->items,
                            &(Item){sizes->key, NULL, sizes->origin, sizes->spelling, NULL}, 1);
}

gboolean draft_add(Draft *draft, Entry *entry, GError **error)
{
    switch (entry->scope) {
    case SCOPE_NODE:
    case SCOPE_PARTITION:
        if (entry->origin.fitted && draft->skips_fitted_hardware)
            return TRUE;
        if (!same_word(entry->name, "DEFAULT"))
            return (entry->scope == SCOPE_NODE ? add_nodes : add_partition)(draft, entry, error);
        add_default(entry->scope == SCOPE_NODE ? &draft->node_default : &draft->partition_default, entry);
        return ++draft->default_lines <= MOST_DEFAULT_LINES ||
               fail(error, "%s: more than %d DEFAULT lines; join some of them", entry->origin.place,
                    MOST_DEFAULT_LINES);
    case SCOPE_NODE_SET:
        return add_named(draft->node_sets, entry, error);
    case SCOPE_DOWN_NODES:
        g_ptr_array_add(draft->down_nodes, entry);
        break;
    case SCOPE_GRES:
        g_ptr_array_add(draft->gres, entry);
        break;
    case SCOPE_QOS:
        return date_limits(entry, error) && add_named(draft->qos, entry, error);
    case SCOPE_RESERVATION:
        if (!is_one_of(entry_text(entry, "Past"), "yes|true|1"))
            return add_named(draft->reservations, entry, error);
        g_ptr_array_add(draft->past_reservations, entry);
        return draft->past_reservations->len <= MOST_PAST_RESERVATIONS ||
               fail(error, "%s: more than %d past reservations; export a shorter period", entry->origin.place,
                    MOST_PAST_RESERVATIONS);
    case SCOPE_CREDENTIAL:
    case SCOPE_STANDING:
        return add_named(entry->scope == SCOPE_STANDING ? draft->standing : draft->credentials, entry, error);
    case SCOPE_TOPOLOGY:
    case SCOPE_SWITCH:
    case SCOPE_BLOCK:
        return add_to_topology(draft, entry, error);
    case SCOPE_ASSOCIATION:
        return date_limits(entry, error) && draft_add_association(draft, entry, error);
    default:
        break;
    }
    return TRUE;
}

void draft_warn_of_ignored(const Draft *draft)
{
    g_autoptr(Warnings) names = warnings_new();
    for (guint e = 0; e < draft->entries->len; e++) {
        const Entry *entry = g_ptr_array_index(draft->entries, e);
        for (guint i = 0; i < entry->items->len; i++) {
            const Item *item = &g_array_index(entry->items, Item, i);
            const Key *key = item->key;
            if (key->support == SUPPORT_IGNORED && entry_get(entry, key->name) == item &&
                (key->harmless == NULL || !is_one_of(item->value, key->harmless)))
                warn(names, "%s%s", key->name, entry->scope == SCOPE_GRES ? " (in gres.conf)" : "");
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)warnings_get(names));
    if (*list != '\0')
        warn_as(draft->warnings, GPUSIM_KIND_NOT_MODELLED,
                "These settings affect scheduling and are not modelled: %s.", list);
}
