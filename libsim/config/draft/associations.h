/* The associations of a draft. Each is an entry that its items Account, User and Partition identify. */
#pragma once

#include "config/draft/draft.h"

/* Adds the association, or changes those that it names. */
gboolean draft_add_association(Draft *draft, Entry *entry, GError **error);

/* An account's own association, or NULL. */
Entry *draft_find_account(const Draft *draft, const char *account);

/* Gives the associations their usage from sshare. If there are none, its rows become the associations. */
gboolean draft_merge_shares(Draft *draft, GError **error);

/* Whether the user has such an association. An empty account or partition matches all. */
gboolean draft_has_user(const Draft *draft, const char *user, const char *account, const char *partition);
