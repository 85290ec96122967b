/* What is known of each model of GPU: its memory, and whether MIG can split it. */
#pragma once

#include "model/cluster.h"

enum {
    MOST_CARD_SIZES = 2
};

typedef struct {
    const char *name;
    int sizes_gb[MOST_CARD_SIZES]; /* from the smallest; 0 past the last */
    int mig_slices;                /* of memory; 0 if it has no MIG */
} CardModel;

/* The models, from 0 until NULL. */
const CardModel *card_model_at(guint index);

/* The model that a group's type names, or else its node's features; NULL if neither does. */
const CardModel *card_model_of(const GpusimCluster *cluster, const Node *node, const GpuGroup *group);

/* The memory of one of a group's devices, as stated or as its name shows; 0 if it is unknown. Where a model
 * comes in several sizes, it is the smallest and `is_guess` is set. */
gint64 card_memory_mb(const GpusimCluster *cluster, const Node *node, const GpuGroup *group,
                      gboolean *is_guess);

/* The profile in the type of a MIG instance, such as 1g.10gb in a100_1g.10gb; NULL for any other type. */
const char *find_mig_profile(const char *type);

static inline gboolean is_mig_type(const char *type)
{
    return find_mig_profile(type) != NULL;
}

/* Warns that the memory of a type was guessed. */
void warn_of_guessed_memory(Warnings *warnings, const char *type, gint64 mem_mb);
