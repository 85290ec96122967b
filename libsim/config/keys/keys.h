/* The keys of every cluster file, and how far each is modelled. */
#pragma once

#include <glib.h>

/* The kinds of line that a key may stand on, then the lists that a word may stand in. */
typedef enum {
    SCOPE_GLOBAL = 1 << 0,
    SCOPE_NODE = 1 << 1,
    SCOPE_PARTITION = 1 << 2,
    SCOPE_NODE_SET = 1 << 3,
    SCOPE_DOWN_NODES = 1 << 4,
    SCOPE_GRES = 1 << 5,
    SCOPE_QOS = 1 << 6,
    SCOPE_ASSOCIATION = 1 << 7,
    SCOPE_RESERVATION = 1 << 8,
    SCOPE_MAUI = 1 << 20, /* marks the global keys of maui.cfg */
    SCOPE_CREDENTIAL = 1 << 21,
    SCOPE_STANDING = 1 << 22,
    SCOPE_TOPOLOGY = 1 << 23,
    SCOPE_SWITCH = 1 << 24,
    SCOPE_BLOCK = 1 << 25,

    SCOPE_SCHEDULER_WORD = 1 << 9,
    SCOPE_PRIORITY_FLAG = 1 << 10,
    SCOPE_PREEMPT_MODE = 1 << 11,
    SCOPE_PREEMPT_WORD = 1 << 12,
    SCOPE_ENFORCE_WORD = 1 << 13,
    SCOPE_QOS_FLAG = 1 << 14,
    SCOPE_RESERVATION_FLAG = 1 << 15,
    SCOPE_CONTROLLER_WORD = 1 << 28,
    SCOPE_GRES_FLAG = 1 << 29,
    SCOPE_TOPOLOGY_WORD = 1 << 30,

    SCOPE_WHAT_IF = 1 << 16, /* a line that whatif/ reads; its entry's name is the whole line */
} Scope;

typedef enum {
    SUPPORT_MODELLED,
    SUPPORT_APPROXIMATED,
    SUPPORT_IGNORED, /* it affects scheduling, so a warning names it */
    SUPPORT_CHECKED, /* it does not, but Slurm may refuse its value */
} Support;

/* What the value of a limit counts. */
typedef enum {
    MEASURE_NONE, /* the key is not a limit */
    MEASURE_JOBS,
    MEASURE_PRIORITY,
    MEASURE_MINUTES,
    MEASURE_TRES,
} LimitMeasure;

/* The codes of words for which the model has no flag. A reservation's Repeat lies below its own. */
enum {
    ENFORCE_LIMITS = 1 << 0,
    ENFORCE_SAFE = 1 << 1,
    ENFORCE_ASSOCIATIONS = 1 << 2, /* which the others imply */
    WORD_YOUNGEST_FIRST = 1 << 0,
    WORD_TOPO_OPTIONAL = 1 << 0,
    RESERVATION_FLEXIBLE = 1 << 3,
};

typedef struct {
    const char *name;
    Scope scopes;
    Support support;
    const char *remark;   /* for the table in the docs */
    const char *aliases;  /* old spellings and those of cluster YAML, separated by "|" */
    const char *harmless; /* values with which the key changes nothing */
    const char *replaces; /* a key that cannot hold together with this one */
    const char *tres;     /* for an old spelling of a limit on one TRES */
    LimitMeasure measure;
    guint code; /* a limit's LimitKind, or what a word stands for */
} Key;

/* The keys that begin a line of their own kind. */
#define LINE_OPENERS                                                             \
    "NodeName|PartitionName|NodeSet|DownNodes|QOS|ReservationName|Account|User|" \
    "TopologyName|SwitchName|BlockName|AggregatedBlock"

/* The lists of words that take += and -=, as does Nodes. */
#define EDITABLE_LISTS                                                                               \
    "Flags|Users|Accounts|Preempt|SchedulerParameters|PriorityFlags|PreemptParameters|DenyAccounts|" \
    "DenyQos|AllowAccounts|AllowQos|AccountingStorageEnforce|AccountingStorageTRES|SlurmctldParameters"

/* Every key and word in turn; NULL past the last. */
const Key *key_at(guint index);

/* Whatever its case. NULL if the key is unknown or has no effect on scheduling. */
const Key *key_find(Scope scope, const char *name);

/* Whether it is a valid key that has no effect on scheduling. */
gboolean key_is_irrelevant(Scope scope, const char *name);

/* The key that `name` may be a mistyping of, or NULL. */
const char *key_suggest(Scope scope, const char *name);

/* Whether an unknown key or word is so close to a known one that it cannot be one of a newer Slurm. */
gboolean key_is_mistyped(const char *name);
