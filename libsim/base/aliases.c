#include "base/aliases.h"

#include <string.h>

static const char *const kinds[ALIAS_KINDS] = {"user", "account", "job"};

struct GpusimAliases {
    GMutex lock;
    GStringChunk *texts;
    GHashTable *by_name[ALIAS_KINDS];
    guint counts[ALIAS_KINDS];
};

GpusimAliases *gpusim_aliases_new(void)
{
    GpusimAliases *aliases = g_new0(GpusimAliases, 1);
    g_mutex_init(&aliases->lock);
    aliases->texts = g_string_chunk_new(4096);
    for (int kind = 0; kind < ALIAS_KINDS; kind++) {
        aliases->by_name[kind] = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_add(aliases->by_name[kind], "");
    }
    g_hash_table_add(aliases->by_name[ALIAS_ACCOUNT], "root");
    return aliases;
}

void gpusim_aliases_free(GpusimAliases *aliases)
{
    if (aliases == NULL)
        return;
    for (int kind = 0; kind < ALIAS_KINDS; kind++)
        g_hash_table_unref(aliases->by_name[kind]);
    g_string_chunk_free(aliases->texts);
    g_mutex_clear(&aliases->lock);
    g_free(aliases);
}

const char *aliases_find(GpusimAliases *aliases, AliasKind kind, const char *name)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&aliases->lock);
    return g_hash_table_lookup(aliases->by_name[kind], name);
}

gboolean is_alias(AliasKind kind, const char *name)
{
    gsize length = strlen(kinds[kind]);
    return strncmp(name, kinds[kind], length) == 0 && name[length] == '-' &&
           g_ascii_string_to_unsigned(name + length + 1, 10, 1, G_MAXUINT, NULL, NULL);
}

const char *aliases_meet(GpusimAliases *aliases, AliasKind kind, const char *name)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&aliases->lock);
    GHashTable *by_name = aliases->by_name[kind];
    char *alias = g_hash_table_lookup(by_name, name);
    if (alias != NULL)
        return alias;
    char *own = alias = g_string_chunk_insert(aliases->texts, name);
    if (!is_alias(kind, name)) {
        char fresh[32];
        do
            g_snprintf(fresh, sizeof fresh, "%s-%u", kinds[kind], ++aliases->counts[kind]);
        while (g_hash_table_contains(by_name, fresh));
        alias = g_string_chunk_insert(aliases->texts, fresh);
    }
    g_hash_table_insert(by_name, own, alias);
    return alias;
}

const char *gpusim_aliases_get(GpusimAliases *aliases, const char *kind, const char *name)
{
    for (int i = 0; i < ALIAS_KINDS; i++)
        if (strcmp(kinds[i], kind) == 0)
            return aliases_meet(aliases, (AliasKind)i, name);
    g_return_val_if_reached("");
}
