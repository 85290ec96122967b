/* The output of scontrol -o show licenses. Licences that the database serves are in no configuration file. */
#include "config/reading/listings/listings.h"

#include <string.h>

gboolean read_licenses(Draft *draft, Lines *lines, GError **error)
{
    g_autoptr(GRegex) remote =
        g_regex_new("LicenseName=(\\S+)\\s+Total=(\\d+) .*\\bRemote=yes", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) record = g_string_new(NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const char *line = NULL; (line = listing_next(lines, error)) != NULL;) {
        /* Without -o, the name is on a line of its own. */
        g_string_append(record, line);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(remote, record->str, 0, &match)) {
            g_autofree char *item = g_match_info_expand_references(match, ",\\1:\\2", NULL);
            g_string_append(list, item);
        }
        g_string_assign(record, strchr(line, ' ') == NULL ? line : "");
    }
    if (list->len == 0 || *error != NULL)
        return *error == NULL;
    const char *own = entry_text(draft->global, "Licenses");
    g_autofree char *all = g_strconcat(own, list->str + (*own == '\0'), NULL);
    return draft_set(draft, draft->global, "Licenses", all, (Origin){.place = lines_name(lines)}, error);
}
