#include "model/tallies.h"

#include "base/copies.h"

const char *const idle_cause_names[IDLE_CAUSES] = {
    [IDLE_NO_DEMAND] = "idle.no_demand", [IDLE_HELD] = "idle.held",
    [IDLE_LIMIT] = "idle.limit",         [IDLE_STRANDED] = "idle.stranded",
    [IDLE_MISMATCH] = "idle.mismatch",   [IDLE_UNAVAILABLE] = "idle.unavailable",
};

static GHashTable *pending_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

Tallies *tallies_new(void)
{
    Tallies *tallies = g_new0(Tallies, 1);
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        tallies->idle[cause] = g_array_new(FALSE, FALSE, sizeof(Spell));
    tallies->pending = pending_new();
    return tallies;
}

Tallies *tallies_copy(const Tallies *tallies)
{
    if (tallies == NULL)
        return NULL;
    Tallies *copy = copy_struct(tallies);
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        copy->idle[cause] = array_copy(tallies->idle[cause]);
    copy->pending = pending_new();
    GHashTableIter pending;
    g_hash_table_iter_init(&pending, tallies->pending);
    for (gpointer reason, spells; g_hash_table_iter_next(&pending, &reason, &spells);)
        g_hash_table_insert(copy->pending, g_strdup(reason), array_copy(spells));
    return copy;
}

void tallies_free(Tallies *tallies)
{
    if (tallies == NULL)
        return;
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        g_array_unref(tallies->idle[cause]);
    g_hash_table_unref(tallies->pending);
    g_free(tallies);
}

GArray *tallies_pending(Tallies *tallies, const char *reason)
{
    GArray *spells = g_hash_table_lookup(tallies->pending, reason);
    if (spells == NULL) {
        spells = g_array_new(FALSE, FALSE, sizeof(Spell));
        g_hash_table_insert(tallies->pending, g_strdup(reason), spells);
    }
    return spells;
}

void spells_add(GArray *spells, Spell spell)
{
    if (spells->len > 0 && g_array_index(spells, Spell, spells->len - 1).from == spell.from)
        g_array_index(spells, Spell, spells->len - 1).count += spell.count;
    else if (spell.count > 0)
        g_array_append_val(spells, spell);
}
