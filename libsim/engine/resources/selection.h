/* Which nodes a job gets when it starts: by the policy's ranking if it has one, or else as Slurm would. */
#pragma once

#include "engine/resources/choice.h"
#include "engine/resources/occupancy.h"

/* Nodes with a higher rank are taken first. */
typedef struct {
    double (*rank)(guint node, gpointer data);
    gpointer data;
} NodeRanking;

/* As choose_nodes(). `ranking` may be NULL. */
gboolean select_nodes(const Occupancy *occupancy, const Shape *shape, const NodeRanking *ranking,
                      Offers *offers, Offers *chosen);

/* Sets `nodes` to those of the offers. */
void offers_get_nodes(const Layout *layout, const Offers *offers, Bitset *nodes);
