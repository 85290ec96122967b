/* Where a configuration keeps the names that get aliases. */
#pragma once

#include "base/aliases.h"
#include "config/draft/draft.h"

/* A warning or an error may quote a name that is not in the finished cluster, such as that of an undefined
 * QOS. */
void aliases_add_draft(GpusimAliases *aliases, const Draft *draft);
