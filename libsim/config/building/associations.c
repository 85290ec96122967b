/* The tree of accounts and users, with parents before their children. */
#include "config/building/build.h"

#include "base/words.h"
#include "config/draft/associations.h"
#include "config/draft/tres-values.h"

enum {
    DEEPEST_ACCOUNT = 200
};

typedef struct {
    GpusimCluster *cluster;
    const Draft *draft;
    GHashTable *places;   /* Entry -> its index + 1 */
    GHashTable *defaults; /* user -> default account */
    GError **error;
} TreeBuilder;

/* NULL for the root. */
static const Entry *parent_of(const Draft *draft, const Entry *entry)
{
    const char *account = entry_text(entry, "Account");
    const char *parent = entry_text(entry, "Parent");
    if (*entry_text(entry, "User") != '\0')
        return draft_find_account(draft, account);
    if (same_word(account, "root"))
        return NULL;
    const Entry *named = draft_find_account(draft, parent);
    return named != NULL ? named : draft_find_account(draft, "root");
}

/* sacctmgr's tables repeat what an association inherits. A change to the ancestor must still reach it. */
static gboolean is_repeated(const Draft *draft, const Entry *entry, const Item *item)
{
    if (item->origin.strict || item->period != NULL || g_str_has_prefix(item->key->name, "Grp"))
        return FALSE;
    while ((entry = parent_of(draft, entry)) != NULL)
        for (guint i = 0; i < entry->items->len; i++) {
            const Item *above = &g_array_index(entry->items, Item, i);
            if (above->key != item->key || above->origin.strict || above->period != NULL)
                continue;
            if (strcmp(above->value, item->value) != 0)
                return FALSE;
            if (entry_get(entry, item->key->name) != above)
                return TRUE;
        }
    return FALSE;
}

static gboolean sets_own(const Draft *draft, const Entry *entry, const char *key)
{
    const Item *item = entry_get(entry, key);
    return item != NULL && strcmp(item->value, "-1") != 0 && !is_repeated(draft, entry, item);
}

static gint64 read_shares(Values values)
{
    const char *text = value_text(values, "Fairshare", "-1");
    if (is_one_of(text, "parent|2147483647"))
        return SHARES_OF_PARENT;
    return strcmp(text, "-1") == 0 ? 1 : value_count(values, "Fairshare", G_MAXUINT32, 1);
}

static Association read_association(const TreeBuilder *builder, const Entry *entry, int parent)
{
    GpusimCluster *cluster = builder->cluster;
    Values values = {entry, builder->error};
    Association own = {.default_qos = ""};
    if (parent >= 0)
        own = g_array_index(cluster->accounting.associations, Association, parent);
    own.parent = parent;
    own.account = keep_in_lower_case(cluster, entry_text(entry, "Account"));
    own.user = g_string_chunk_insert_const(cluster->text, entry_text(entry, "User"));
    own.partition = g_string_chunk_insert_const(cluster->text, entry_text(entry, "Partition"));
    own.shares = read_shares(values);
    if (sets_own(builder->draft, entry, "Priority"))
        own.priority = value_count(values, "Priority", G_MAXUINT32, 0);
    if (sets_own(builder->draft, entry, "DefaultQOS"))
        own.default_qos = keep_in_lower_case(cluster, entry_text(entry, "DefaultQOS"));
    const char *default_account = g_hash_table_lookup(builder->defaults, own.user);
    own.is_default = *own.user != '\0' && same_word(default_account, own.account);
    own.usage = *own.user != '\0' ? value_number(values, "RawUsage", 0) : 0;
    cluster->accounting.has_usage |= entry_get(entry, "RawUsage") != NULL;
    own.used_minutes = value_used_minutes(cluster, values);
    cluster->accounting.has_used_minutes |= own.used_minutes != NULL;

    own.limits = g_array_new(FALSE, FALSE, sizeof(Limit));
    own.dated_limits = NULL;
    for (guint i = 0; i < entry->items->len; i++) {
        const Item *item = &g_array_index(entry->items, Item, i);
        if (item->key->measure != MEASURE_NONE && !is_repeated(builder->draft, entry, item))
            apply_limit(cluster, item, own.limits, &own.dated_limits, builder->error);
    }
    return own;
}

/* Adds the association after those of its ancestors that are not there yet. */
static void place(const TreeBuilder *builder, const Entry *entry)
{
    GArray *associations = builder->cluster->accounting.associations;
    const Entry *missing[DEEPEST_ACCOUNT];
    guint count = 0;
    for (; entry != NULL && !g_hash_table_contains(builder->places, entry);
         entry = parent_of(builder->draft, entry)) {
        if (count == DEEPEST_ACCOUNT) {
            set_input_error(builder->error,
                            "%s: the account %s lies below itself, or more than %d deep; change its Parent",
                            entry->origin.place, entry->name, DEEPEST_ACCOUNT);
            return;
        }
        missing[count++] = entry;
    }
    for (int parent = GPOINTER_TO_INT(g_hash_table_lookup(builder->places, entry)) - 1; count-- > 0;
         parent = (int)associations->len - 1) {
        Association association = read_association(builder, missing[count], parent);
        g_array_append_val(associations, association);
        g_hash_table_insert(builder->places, (gpointer)missing[count], GUINT_TO_POINTER(associations->len));
    }
}

gboolean build_associations(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) defaults = g_hash_table_new(g_str_hash, g_str_equal);
    TreeBuilder builder = {cluster, draft, places, defaults, error};

    /* A user's first account is the default unless one is named. */
    for (guint i = 0; i < draft->associations->len; i++) {
        const Entry *entry = g_ptr_array_index(draft->associations, i);
        const char *user = entry_text(entry, "User");
        const char *named = entry_text(entry, "DefaultAccount");
        if (*named != '\0' || !g_hash_table_contains(defaults, user))
            g_hash_table_insert(defaults, (gpointer)user,
                                (gpointer)(*named != '\0' ? named : entry_text(entry, "Account")));
    }
    for (guint i = 0; i < draft->associations->len && *error == NULL; i++)
        place(&builder, g_ptr_array_index(draft->associations, i));
    return *error == NULL;
}
