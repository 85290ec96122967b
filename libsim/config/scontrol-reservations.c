/* The output of scontrol show reservation, on several lines each or on one. */
#include "config/listings.h"

#include "base/words.h"

typedef struct {
    Draft *draft;
    Entry *entry;       /* the reservation being read */
    GString *node;      /* the node whose CoreIDs come next */
    gboolean is_listed; /* as opposed to written by hand, where CoreCnt asks for cores */
} ReservationReader;

static gboolean read_item(ReservationReader *reader, const char *key, const char *value, Origin origin,
                          GError **error)
{
    Draft *draft = reader->draft;
    if (same_word(key, "ReservationName")) {
        if (reader->entry != NULL && !draft_add(draft, reader->entry, error))
            return FALSE;
        reader->entry = draft_new_entry(draft, SCOPE_RESERVATION, value, origin);
        reader->is_listed = FALSE;
        g_string_truncate(reader->node, 0);
        return TRUE;
    }
    reader->is_listed |= same_word(key, "NodeCnt");
    if (same_word(key, "NodeName")) {
        g_string_printf(reader->node, "%s:", value);
        return TRUE;
    }
    /* These are totals of what Nodes and CoreIDs hold, unless GRES are reserved. */
    if (reader->entry == NULL || is_one_of(value, "|(null)|n/a") ||
        (same_word(key, "CoreCnt") && reader->is_listed) ||
        (same_word(key, "TRES") && strstr(value, "gres/") == NULL))
        return TRUE;
    g_autofree char *text = g_strconcat(same_word(key, "CoreIDs") ? reader->node->str : "", value, NULL);
    return draft_set(draft, reader->entry, key, text, origin, error);
}

gboolean read_scontrol_reservations(Draft *draft, Lines *lines, GError **error)
{
    g_autoptr(GString) node = g_string_new(NULL);
    ReservationReader reader = {.draft = draft, .node = node};
    gsize length = 0;
    for (char *line = NULL; (line = lines_next(lines, &length, error)) != NULL;) {
        g_autofree char *place = listing_place(lines);
        g_auto(GStrv) words = g_strsplit_set(line, " \t", -1);
        for (char **word = words; *word != NULL && **word != '#'; word++) {
            g_auto(GStrv) item = g_strsplit(*word, "=", 2);
            if (g_strv_length(item) == 2 &&
                !read_item(&reader, item[0], item[1], (Origin){.place = place}, error))
                return FALSE;
        }
    }
    return *error == NULL && (reader.entry == NULL || draft_add(draft, reader.entry, error));
}
