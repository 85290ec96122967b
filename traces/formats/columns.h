/* What the columns of a table stand for, going by their names and by a mapping. */
#pragma once

#include "traces/formats/header.h"

/* Fills in the header's columns and sources from its names. `mapping` may be NULL. Returns the number of
 * columns that mean something. */
guint columns_identify(Header *header, const Mapping *mapping);

gboolean columns_have(const Header *header, Field field);

/* Fails if the mapping names a column that the header lacks. */
gboolean columns_check(const Header *header, const Mapping *mapping, const char *file, GError **error);

/* Fails if the jobs would have no GPUs, though a column that is not read seems to be about them. */
gboolean columns_check_gpus(const Header *header, const Mapping *mapping, const char *file, GError **error);

/* Notes in the trace which columns are not read. */
void columns_report_ignored(const Header *header, GpusimTrace *trace, gboolean warns);
