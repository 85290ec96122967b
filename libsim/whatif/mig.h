/* MIG layouts: which ones a card allows, and how fast jobs run on their instances. */
#pragma once

#include "whatif/cards.h"

/* Alike instances on one card. */
typedef struct {
    int compute, gb; /* 3 and 40 for 3g.40gb */
    int count;

    /* Once a card allows them. */
    double share;         /* of its memory */
    const double *speeds; /* of a job that keeps a whole card busy, by Speeds */
} Instances;

/* Reads a layout such as "3g.40gb,1g.10gb:3" as an array of Instances, which the caller frees. */
GArray *mig_parse_layout(const char *text, GError **error);

/* Describes one instance of a type such as a100_1g.10gb, or returns FALSE if the type is not of that form.
 * `model` may be NULL and `card_mb` 0. */
gboolean mig_identify(const char *type, const CardModel *model, gint64 card_mb, Instances *instance);

/* Checks a layout against a card and completes it, or fails with the rule that it breaks. `model` may be NULL
 * and `*mem_mb` 0 where they are unknown; that is then set to the size of a card that allows the layout. */
gboolean mig_fit_layout(GArray *layout, const CardModel *model, gint64 *mem_mb, GError **error);
