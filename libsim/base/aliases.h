/* The table of aliases, and which names get one. Commands and collected folders both go by it. */
#pragma once

#include <gpusim/aliases.h>

typedef enum {
    ALIAS_USER,
    ALIAS_ACCOUNT,
    ALIAS_JOB,
    ALIAS_PARTITION,
    ALIAS_QOS,
    ALIAS_RESERVATION,
    ALIAS_FEATURE,
    ALIAS_LICENSE,
    ALIAS_NODE,
    ALIAS_TEXT, /* the value of a setting that may be any text, such as ClusterName or a path */
    ALIAS_KINDS,
} AliasKind;

/* Gives the name an alias if it has none. A plain name, such as gpu-a100, is its own alias, unless it is a
 * person's, a job's or a licence's, or is made from a user's or an account's. So meet those two first. */
const char *aliases_meet(GpusimAliases *aliases, AliasKind kind, const char *name);

/* NULL if the name has not been met. */
const char *aliases_find(GpusimAliases *aliases, AliasKind kind, const char *name);

/* As aliases_meet() for each name in a list as Slurm writes it, such as "ann,-bob", "fast&big" or "n[1-4]".
 */
const char *aliases_meet_list(GpusimAliases *aliases, AliasKind kind, const char *list);

/* The alias of the longest name at the start of `text` that could not be one of gpusim's own words, and so is
 * a name wherever it stands. NULL if there is none. */
const char *aliases_find_unmistakable(GpusimAliases *aliases, const char *text, gsize *length);

/* A name such as user-3 stands for itself, and once it has been met no other name gets that alias. */
gboolean is_alias(AliasKind kind, const char *name);

/* Whether it is made of common words, GPU models and short numbers, and so could be any site's. */
gboolean could_be_any_sites(const GpusimAliases *aliases, const char *name);
