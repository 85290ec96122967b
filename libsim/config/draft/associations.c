#include "config/draft/associations.h"

#include "base/words.h"
#include "model/trace.h"

static char *index_key(const char *account, const char *user, const char *partition)
{
    g_autofree char *lower = g_ascii_strdown(account, -1);
    return g_strjoin("\n", lower, user, partition, NULL);
}

static Entry *find(const Draft *draft, const char *account, const char *user, const char *partition)
{
    g_autofree char *key = index_key(account, user, partition);
    return g_hash_table_lookup(draft->association_index, key);
}

Entry *draft_find_account(const Draft *draft, const char *account)
{
    return find(draft, account, "", "");
}

static Entry *find_or_make(Draft *draft, const char *account, const char *user, const char *partition,
                           Origin origin)
{
    Entry *entry = find(draft, account, user, partition);
    if (entry != NULL)
        return entry;
    entry = draft_new_entry(draft, SCOPE_ASSOCIATION, *user != '\0' ? user : account, origin);
    draft_set(draft, entry, "Account", account, origin, NULL);
    draft_set(draft, entry, "User", user, origin, NULL);
    draft_set(draft, entry, "Partition", partition, origin, NULL);
    g_ptr_array_add(draft->associations, entry);
    g_hash_table_insert(draft->association_index, index_key(account, user, partition), entry);
    return entry;
}

/* Makes it if it is missing, after the root and its account. */
static Entry *obtain(Draft *draft, const char *account, const char *user, const char *partition,
                     Origin origin)
{
    find_or_make(draft, "root", "", "", origin);
    find_or_make(draft, account, "", "", origin);
    return find_or_make(draft, account, user, partition, origin);
}

/* An empty account or partition matches all. */
static gboolean matches(const Entry *entry, const char *user, const char *account, const char *partition)
{
    return strcmp(entry_text(entry, "User"), user) == 0 &&
           (*account == '\0' || same_word(entry_text(entry, "Account"), account)) &&
           (*partition == '\0' || strcmp(entry_text(entry, "Partition"), partition) == 0);
}

/* Whether `entry` is among those that a line for a user names. */
static gboolean is_named_by(const Entry *entry, const Entry *line)
{
    return matches(entry, entry_text(line, "User"), entry_text(line, "Account"),
                   entry_text(line, "Partition"));
}

gboolean draft_has_user(const Draft *draft, const char *user, const char *account, const char *partition)
{
    for (guint i = 0; i < draft->associations->len; i++)
        if (matches(draft->associations->pdata[i], user, account, partition))
            return TRUE;
    return FALSE;
}

static guint change_all_named(Draft *draft, const Entry *line)
{
    guint changed = 0;
    for (guint i = 0; i < draft->associations->len; i++) {
        Entry *entry = g_ptr_array_index(draft->associations, i);
        if (is_named_by(entry, line)) {
            entry_copy_items(entry, line);
            changed++;
        }
    }
    return changed;
}

/* Gives a user an association with each account that their jobs name. */
static void associate_as_in_trace(Draft *draft, const Entry *line)
{
    const GpusimTrace *trace = draft->trace;
    Name user = trace != NULL ? names_find(trace->names, entry_text(line, "User")) : 0;
    if (user == 0)
        return;
    const GArray *lists[] = {trace->jobs, trace->later, trace->history};
    for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++) {
            const Job *job = &g_array_index(lists[list], Job, i);
            if (job->user == user)
                obtain(draft, job->account != 0 ? trace_text(trace, job->account) : "root",
                       trace_text(trace, user), entry_text(line, "Partition"), line->origin);
        }
}

/* Of the jobs that come long after its window, a trace keeps only the names. */
static gboolean may_come_later(const GpusimTrace *trace, const char *user)
{
    return trace != NULL && trace->window_end != G_MAXINT64 && names_find(trace->names, user) != 0;
}

static gboolean add_user(Draft *draft, const Entry *line, GError **error)
{
    const char *account = entry_text(line, "Account");
    const char *user = entry_text(line, "User");
    if ((line->origin.change || *account == '\0') && change_all_named(draft, line) > 0)
        return TRUE;
    if (*account != '\0') {
        entry_copy_items(obtain(draft, account, user, entry_text(line, "Partition"), line->origin), line);
        return TRUE;
    }
    associate_as_in_trace(draft, line);
    if (change_all_named(draft, line) > 0 || line->origin.fitted)
        return TRUE;
    if (!may_come_later(draft->trace, user))
        return fail(error,
                    "%s: the user %.60s has no association and no job; check the name, or add Account=",
                    line->origin.place, user);
    warn_as(draft->warnings, GPUSIM_KIND_NO_EFFECT, "The user %.60s has no job before the window ends.",
            trace_show_text(draft->trace, ALIAS_USER, user));
    return TRUE;
}

gboolean draft_add_association(Draft *draft, Entry *entry, GError **error)
{
    const char *account = entry_text(entry, "Account");
    const char *parent = entry_text(entry, "Parent");
    if (*entry_text(entry, "User") != '\0') {
        if (!add_user(draft, entry, error))
            return FALSE;
    } else if (*account == '\0' || *entry_text(entry, "Partition") != '\0') {
        return fail(error, "%s: an association needs an Account, and a User too if it has a Partition",
                    entry->origin.place);
    } else {
        if (*parent != '\0')
            obtain(draft, parent, "", "", entry->origin);
        entry_copy_items(obtain(draft, account, "", "", entry->origin), entry);
    }
    g_array_set_size(entry->items, 0);
    return TRUE;
}

/* Unless it is asked to, sshare does not tell a user's partitions apart. */
static Entry *find_for_share(const Draft *draft, const Entry *row)
{
    Entry *entry =
        find(draft, entry_text(row, "Account"), entry_text(row, "User"), entry_text(row, "Partition"));
    for (guint i = 0; entry == NULL && i < draft->associations->len; i++)
        if (is_named_by(draft->associations->pdata[i], row) &&
            entry_get(draft->associations->pdata[i], "RawUsage") == NULL)
            entry = draft->associations->pdata[i];
    return entry;
}

gboolean draft_merge_shares(Draft *draft, GError **error)
{
    static const char *const taken[] = {"RawUsage", "GrpTRESRaw", "Parent"};
    gboolean has_tree = draft->associations->len > 0;
    for (guint i = 0; i < draft->shares->len; i++) {
        Entry *row = g_ptr_array_index(draft->shares, i);
        if (!has_tree && !draft_add_association(draft, row, error))
            return FALSE;
        Entry *entry = has_tree ? find_for_share(draft, row) : NULL;
        for (gsize k = 0; entry != NULL && k < G_N_ELEMENTS(taken); k++)
            if (entry_get(row, taken[k]) != NULL && entry_get(entry, taken[k]) == NULL)
                g_array_append_vals(entry->items, entry_get(row, taken[k]), 1);
    }
    return TRUE;
}
