/* A table's header: how its rows are cut into cells, and what its columns are. */
#pragma once

#include "traces/formats/cells.h"
#include "traces/reading.h"

typedef struct {
    guint column;
    Meaning meaning;
} Source;

typedef struct {
    char *line; /* as it stands in the file; NULL if --columns gave the names */
    char *rule; /* the line of dashes below it, in sacct's fixed-width output; or NULL */
    Dialect dialect;
    gboolean is_csv, is_queue;
    guint count;
    char **names;
    Field *columns;
    Source sources[FIELD_COUNT]; /* of the fields that are read, each once */
    guint source_count;
} Header;

/* Reads lines until one is a header. With the names of --columns, it only looks at the first row. */
gboolean header_find(Header *header, Reading *reading, GError **error);

/* Whether the line just read is a header, as where dumps were joined. If not, the line is still valid. */
gboolean header_read(Header *header, const Header *current, Reading *reading, const char *line,
                     GError **error);

/* Whether its jobs are named by JobID or JobIDRaw. */
gboolean header_has_slurm_ids(const Header *header);

void header_clear(Header *header);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Header, header_clear)
