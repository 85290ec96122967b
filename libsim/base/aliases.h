/* The table of aliases. */
#pragma once

#include <gpusim/aliases.h>

typedef enum {
    ALIAS_USER,
    ALIAS_ACCOUNT,
    ALIAS_JOB,
    ALIAS_KINDS,
} AliasKind;

/* Gives the name an alias if it has none. */
const char *aliases_meet(GpusimAliases *aliases, AliasKind kind, const char *name);

/* NULL if the name has not been met. */
const char *aliases_find(GpusimAliases *aliases, AliasKind kind, const char *name);

/* A name such as user-3 stands for itself, and once it has been met no other name gets that alias. */
gboolean is_alias(AliasKind kind, const char *name);
