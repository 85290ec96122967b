/* The keys of slurm.conf and gres.conf, and how far each is modelled. */
#pragma once

#include <glib.h>

/* The kinds of line that a key may stand on. */
typedef enum {
    SCOPE_GLOBAL = 1 << 0,
    SCOPE_NODE = 1 << 1,
    SCOPE_PARTITION = 1 << 2,
    SCOPE_NODE_SET = 1 << 3,
    SCOPE_DOWN_NODES = 1 << 4,
    SCOPE_GRES = 1 << 5,
} Scope;

typedef enum {
    SUPPORT_MODELLED,
    SUPPORT_IGNORED, /* it affects scheduling, so a warning names it */
} Support;

typedef struct {
    const char *name;
    Scope scopes;
    Support support;
    const char *aliases;  /* old spellings and those of cluster YAML, separated by "|" */
    const char *harmless; /* values with which an ignored key changes nothing */
    const char *replaces; /* a key that cannot hold together with this one */
} Key;

/* Whatever its case. NULL if the key is unknown or has no effect on scheduling. */
const Key *key_find(Scope scope, const char *name);

/* Whether it is a valid key that has no effect on scheduling. */
gboolean key_is_irrelevant(Scope scope, const char *name);

/* The key that `name` may be a mistyping of, or NULL. */
const char *key_suggest(Scope scope, const char *name);
