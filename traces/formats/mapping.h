/* What --columns says: the names of a table's columns, and which of them stand for which fields. */
#pragma once

#include "traces/formats/units.h"

#include <gpusim/file-set.h>

typedef struct {
    char *column;
    Meaning meaning; /* its field is FIELD_UNKNOWN if the column is to be ignored */
} Rename;

typedef struct {
    char *name;       /* for messages */
    char *note;       /* what a user of such a trace should know; may be NULL */
    GPtrArray *names; /* of every column in order, for a file that has no header; else empty */
    GArray *renames;  /* of Rename */
} Mapping;

/* The text is the name of a shipped mapping, the path of a YAML file, or a list such as JobID,Submit,Elapsed
 * or submit=arrival:ms,gpus=cards. */
Mapping *mapping_load(const char *text, GpusimFileSet *read, GError **error);
void mapping_free(Mapping *mapping);

/* The shipped mapping whose columns are all among these, or NULL. The caller frees it. */
Mapping *mapping_recognize(const char *const *names);

/* The place of a rename's column among the names, or -1. */
int rename_find_column(const Rename *rename, const char *const *names);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)
