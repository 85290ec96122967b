#include "config/keys/keys.h"

#include "base/diagnostics.h"
#include "base/words.h"
#include "config/keys/tables.h"

static const Key *const tables[] = {slurm_conf_keys, word_keys, accounting_keys, maui_keys, checked_keys};

static const char *const openers[] = {
    "NodeName",     "PartitionName", "DownNodes",  "QOS",         "ReservationName",
    "Account",      "User",          "Jobs",       "MIG",         "Shard",
    "MPS",          "GPUs",          "AddNodes",   "RemoveNodes", "Load",
    "SharingSpeed", "TopologyName",  "SwitchName", "BlockName"};

#define FOREACH_KEY(key)                                         \
    for (gsize table = 0; table < G_N_ELEMENTS(tables); table++) \
        for (const Key *(key) = tables[table]; (key)->name != NULL; (key)++)

const Key *key_at(guint index)
{
    FOREACH_KEY (key)
        if (index-- == 0)
            return key;
    return NULL;
}

const Key *key_find(Scope scope, const char *name)
{
    FOREACH_KEY (key)
        if ((key->scopes & scope) &&
            (same_word(key->name, name) || (key->aliases != NULL && is_one_of(name, key->aliases))))
            return key;
    return NULL;
}

gboolean key_is_irrelevant(Scope scope, const char *name)
{
    for (const IrrelevantKeys *row = irrelevant_keys; row->names != NULL; row++)
        if (row->scope == scope && is_one_of(name, row->names))
            return TRUE;
    return FALSE;
}

const char *key_suggest(Scope scope, const char *name)
{
    Suggestion suggestion = {.typed = name};
    FOREACH_KEY (key)
        if (key->scopes & scope)
            suggestion_consider(&suggestion, key->name);
    for (gsize i = 0; scope == SCOPE_GLOBAL && i < G_N_ELEMENTS(openers); i++)
        suggestion_consider(&suggestion, openers[i]);
    return suggestion.best;
}

gboolean key_is_mistyped(const char *name)
{
    Suggestion suggestion = {.typed = name};
    FOREACH_KEY (key)
        suggestion_consider(&suggestion, key->name);
    for (gsize i = 0; i < G_N_ELEMENTS(openers); i++)
        suggestion_consider(&suggestion, openers[i]);
    for (const IrrelevantKeys *row = irrelevant_keys; row->names != NULL; row++) {
        g_auto(GStrv) names = g_strsplit(row->names, "|", -1);
        for (char **each = names; *each != NULL; each++)
            suggestion_consider(&suggestion, *each);
    }
    return suggestion.distance == 1 || suggestion.distance == 2;
}
