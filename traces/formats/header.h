/* A table's header: how its rows are delimited, and what its columns are. */
#pragma once

#include "traces/formats/cells.h"
#include "traces/reading.h"

typedef struct {
    char *line; /* as it stands in the file */
    Dialect dialect;
    gboolean is_csv;
    guint count;
    Field *columns;
    char **names;
} Header;

/* Reads lines until one is a header. */
gboolean header_find(Header *header, Reading *reading, GError **error);
void header_clear(Header *header);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Header, header_clear)
