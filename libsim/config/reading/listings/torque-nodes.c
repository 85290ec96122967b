/* Torque's server_priv/nodes: lines such as "n01 np=16 gpus=2 bigmem". */
#include "config/reading/listings/listings.h"

#include "base/words.h"

static gboolean read_attribute(Draft *draft, Entry *node, const char *key, const char *value, GError **error)
{
    g_autofree char *gres = g_strconcat("gpu:", value, NULL);
    if (same_word(key, "np"))
        return draft_set(draft, node, "CPUs", value, node->origin, error);
    if (same_word(key, "gpus"))
        return draft_set(draft, node, "Gres", gres, node->origin, error);
    warn_as(draft->warnings, GPUSIM_KIND_DETAIL, "Ignored the attribute %.60s of Torque's nodes.", key);
    return TRUE;
}

static gboolean read_node(Draft *draft, char *line, Origin origin, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(g_strstrip(g_strdelimit(line, "#", '\0')), " \t", -1);
    g_autoptr(GString) properties = g_string_new(NULL);
    Entry *node = draft_new_entry(draft, SCOPE_NODE, g_strdelimit(words[0], ":", '\0'), origin); /* n01:ts */
    for (char **word = words + 1; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        if (g_strv_length(parts) == 1)
            g_string_append_printf(properties, "%s%s", properties->len > 0 ? "," : "", *word);
        else if (parts[0] != NULL && !read_attribute(draft, node, parts[0], parts[1], error))
            return FALSE;
    }
    return draft_set(draft, node, "Features", properties->str, origin, error) &&
           draft_add(draft, node, error);
}

gboolean read_torque_nodes(Draft *draft, Lines *lines, GError **error)
{
    for (char *line = NULL; (line = listing_next(lines, error)) != NULL;) {
        g_autofree char *place = listing_place(lines);
        if (!read_node(draft, line, (Origin){.place = place}, error))
            return FALSE;
    }
    return *error == NULL;
}
