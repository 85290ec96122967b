/* Which of the nodes on offer a job gets, and how much of each. */
#pragma once

#include "engine/resources/offer.h"

typedef enum {
    CHOOSE_BEST_FIT, /* as Slurm does, in the shape's topology; the offers must be in order of node */
    CHOOSE_BY_RANK,
    CHOOSE_FEWEST,
} Strategy;

/* Whether there are enough offers, counting all of them. For a uniform shape that settles it. */
gboolean offers_add_up(const Shape *shape, const Offers *offers);

/* The same, but within the shape's topology. It spoils `offers`. */
gboolean offers_suffice(const Layout *layout, const Shape *shape, Offers *offers);

/* Fills `chosen`, in order of node, with the parts that the nodes give. If the strategy's nodes will not do,
 * the largest are taken. It spoils `offers`. */
gboolean choose_nodes(const Layout *layout, const Shape *shape, Strategy strategy, Offers *offers,
                      Offers *chosen);
