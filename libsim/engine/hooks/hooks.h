/* The callbacks by which a policy replaces one decision of the engine's. */
#pragma once

#include "engine/passes/pass.h"

/* Whether jobs that ask alike may be ranked or planned differently. */
static inline gboolean hooks_tell_jobs_apart(const GpusimSetup *setup)
{
    return setup->policy->kind.rank_job != NULL || setup->policy->kind.predict_s != NULL;
}

/* Has each waiting job ranked and its run time predicted. */
void hooks_review_queue(GpusimPass *pass);

/* For EVENT_OVERRUN. */
void hooks_check_overrun(Simulation *simulation, Ticket *ticket);

void hooks_tell_of_end(GpusimPass *pass, const Running *running);

/* As gpusim_pass_try_start_on(), with an error in place of the fault. */
gboolean start_on_named_nodes(GpusimPass *pass, const Ticket *ticket, const char *nodes, GError **error);

gboolean hooks_review_offers(Offers *offers, gpointer pass);

/* Gives the policy its say in the nodes that are chosen for a job, until this is called with NULL. */
static inline void hooks_place(GpusimPass *pass, const Ticket *ticket)
{
    Simulation *simulation = pass->simulation;
    if (G_LIKELY(simulation->setup.policy->kind.rank_node == NULL && pass->confined == NULL))
        return;
    pass->placing = ticket;
    simulation->plan.review = ticket != NULL ? hooks_review_offers : NULL;
    simulation->plan.review_data = pass;
}
