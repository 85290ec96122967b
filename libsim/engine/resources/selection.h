/* Which nodes a job gets when it starts: by the policy's ranking if it has one, or else as Slurm would. */
#pragma once

#include "engine/resources/choice.h"
#include "engine/resources/occupancy.h"

typedef struct Proposal Proposal;

/* A policy's say in where a job goes. Higher ranks are taken first, and either function may be NULL. */
typedef struct {
    double (*of_node)(guint node, gpointer data);
    double (*of_placement)(const Proposal *proposal, gpointer data); /* see proposals.h */
    gpointer data;
} Ranking;

static inline gboolean ranks_nodes(const Ranking *ranking)
{
    return ranking != NULL && ranking->of_node != NULL;
}

static inline gboolean ranks_placements(const Ranking *ranking)
{
    return ranking != NULL && ranking->of_placement != NULL;
}

/* As choose_nodes(). `ranking` may be NULL. */
gboolean select_nodes(const Occupancy *occupancy, const Shape *shape, const Ranking *ranking, Offers *offers,
                      Offers *chosen);

/* Sets `nodes` to those of the offers. */
void offers_get_nodes(const Layout *layout, const Offers *offers, Bitset *nodes);
