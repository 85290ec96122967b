/* Preemption: who may displace whom, and what becomes of the victims. */
#pragma once

#include "engine/running/running.h"

/* As gpusim_pass_preempt(). */
gboolean preempt_for(Simulation *simulation, Ticket *ticket);

/* On nodes that the job could use. If it does not, no amount of waiting lets it preempt. */
gboolean outranks_a_running_job(const Simulation *simulation, const Ticket *ticket);

/* For a victim that has left its nodes. Returns whether it goes back into the queue. */
gboolean settle_preempted(Simulation *simulation, const Running *running);

/* Suspends jobs from the end of `victims` until the nodes in the plan's `chosen` have the CPUs, and starts
 * the job there. */
void start_by_suspending(Simulation *simulation, Ticket *ticket, const GPtrArray *victims);

/* Resumes the suspended jobs whose CPUs are free again. */
void resume_jobs(Simulation *simulation);
