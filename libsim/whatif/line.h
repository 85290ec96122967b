/* One what-if line, as it was read. */
#pragma once

#include "whatif/new-nodes.h"

typedef enum {
    WHAT_IF_JOBS = 1 << 0,
    WHAT_IF_MIG = 1 << 1,
    WHAT_IF_SHARD = 1 << 2,
    WHAT_IF_MPS = 1 << 3,
    WHAT_IF_GPUS = 1 << 4,
    WHAT_IF_ADD_NODES = 1 << 5,
    WHAT_IF_REMOVE_NODES = 1 << 6,
    WHAT_IF_LOAD = 1 << 7,
    WHAT_IF_SHARING_SPEED = 1 << 8,
    WHAT_IF_OTHER_TYPE_SPEED = 1 << 9,

    WHAT_IF_DIVIDES = WHAT_IF_MIG | WHAT_IF_SHARD | WHAT_IF_MPS,
    WHAT_IF_SELECTS = WHAT_IF_JOBS | WHAT_IF_DIVIDES,
} WhatIfKind;

/* A kind of device that a line splits off or shares. */
typedef struct {
    Name type;
    const char *card;     /* the type of the card that it is made of, or NULL if jobs lose no card to it */
    double share;         /* of the card's memory */
    const double *speeds; /* on a MIG instance, by Speeds */
} Piece;

typedef struct {
    char *text, *place;
    WhatIfKind kind;
    guint number;  /* from 1; 0 if no line was written, and Gres= implies this one */
    char *subject; /* the value of its first key */

    double share; /* of the jobs that pass its tests */
    gint64 seed;
    GArray *tests, *changes;     /* of Test and of Change */
    double speeds[SPEEDS_COUNT]; /* 0 if none is given */
    gboolean fixes_limits;

    char *layout, *like;
    gint64 cards, per_gpu, mem_mb; /* 0 if not given */
    gint64 nodes;
    NodeSpec node; /* of those that it adds */
    double load;
    SharingRules sharing;
    GArray *pieces;  /* of Piece, once the hardware is changed */
    Bitset *only_on; /* the nodes whose pieces it means, or NULL for all that it divided */
} WhatIf;

/* The caller frees the result of each. A new one selects all jobs. */
WhatIf *what_if_new(WhatIfKind kind, const char *text, const char *place);
WhatIf *what_if_parse(const char *line, const char *place, const GpusimCluster *cluster, GError **error);
void what_if_free(WhatIf *what_if);

/* There is one piece of each type. */
void what_if_add_piece(WhatIf *what_if, Piece piece);
const Piece *what_if_find_piece(const WhatIf *what_if, Name type);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhatIf, what_if_free)
