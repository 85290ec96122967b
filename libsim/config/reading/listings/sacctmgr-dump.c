/* The file of sacctmgr dump: lines such as Account - 'physics':Fairshare=2:GrpTRES=gres/gpu=16. */
#include "config/reading/listings/listings.h"

#include "base/words.h"

/* Times and typed GRES hold colons too. What follows theirs is a number, or a type such as a100 or tesla. */
static gboolean begins_item(const char *text)
{
    gsize letters = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z);
    g_autofree char *key = g_strndup(text, letters);
    return text[letters] == '=' &&
           (g_ascii_isupper(*key) || key_find(SCOPE_QOS | SCOPE_ASSOCIATION, key) != NULL);
}

/* Cuts the next item from the line and drops its quotes. */
static char *cut_item(char **at)
{
    char *item = *at;
    char *kept = item;
    char quote = '\0';
    for (; **at != '\0'; ++*at) {
        char c = **at;
        if (quote == '\0' && c == ':' && begins_item(*at + 1)) {
            ++*at;
            break;
        }
        if (c == quote)
            quote = '\0';
        else if (quote == '\0' && (c == '\'' || c == '"'))
            quote = c;
        else
            *kept++ = c;
    }
    *kept = '\0';
    return g_strstrip(item);
}

static gboolean read_line(Draft *draft, char *line, GString *parent, Origin origin, GError **error)
{
    char *rest = strstr(line, " - ");
    if (rest != NULL)
        *rest = '\0';
    if (rest == NULL || !is_one_of(line, "Cluster|Parent|Account|User|QOS"))
        return fail(error,
                    "%s: cannot read \"%.60s\" (expected a form such as Account - 'physics':Fairshare=2)",
                    origin.place, line);
    rest += strlen(" - ");
    const char *name = cut_item(&rest);
    if (same_word(line, "Parent")) {
        g_string_assign(parent, name);
        return TRUE;
    }

    Entry *entry =
        draft_new_entry(draft, same_word(line, "QOS") ? SCOPE_QOS : SCOPE_ASSOCIATION, name, origin);
    if (same_word(line, "Cluster")) {
        draft_set(draft, entry, "Account", "root", origin, NULL);
    } else if (entry->scope == SCOPE_ASSOCIATION) {
        draft_set(draft, entry, line, name, origin, NULL);
        draft_set(draft, entry, same_word(line, "User") ? "Account" : "Parent", parent->str, origin, NULL);
    }
    while (*rest != '\0') {
        g_auto(GStrv) item = g_strsplit(cut_item(&rest), "=", 2);
        if (g_strv_length(item) == 2 && *item[1] != '\0' &&
            !draft_set(draft, entry, item[0], item[1], origin, error))
            return FALSE;
    }
    return draft_add(draft, entry, error);
}

gboolean read_sacctmgr_dump(Draft *draft, Lines *lines, GError **error)
{
    g_autoptr(GString) parent = g_string_new("root");
    gsize length = 0;
    for (char *line = NULL; (line = lines_next(lines, &length, error)) != NULL;) {
        g_autofree char *place = listing_place(lines);
        if (*g_strstrip(line) != '\0' && *line != '#' &&
            !read_line(draft, line, parent, (Origin){.place = place}, error))
            return FALSE;
    }
    return *error == NULL;
}
