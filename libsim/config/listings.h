/* Reading what sacctmgr, sshare and scontrol print. */
#pragma once

#include "base/lines.h"
#include "config/draft.h"

/* `error` must not be NULL. */
typedef gboolean (*ListingReader)(Draft *draft, Lines *lines, GError **error);

/* The reader for a file that begins with this text, or NULL if it is no such listing. */
ListingReader listing_reader_for(const char *text);

/* A table of QOS, associations, events or shares. */
gboolean read_sacctmgr_table(Draft *draft, Lines *lines, GError **error);
gboolean read_sacctmgr_dump(Draft *draft, Lines *lines, GError **error);
gboolean read_scontrol_reservations(Draft *draft, Lines *lines, GError **error);

/* "file:line" of the last line read. The caller frees it. */
char *listing_place(const Lines *lines);
