/* Telling when a policy does what cannot be done. The engine never goes along with it, so the schedule stays
 * sound until the replay stops. */
#pragma once

#include "engine/passes/pass.h"

/* Keeps the first fault, whose text goes on from "policy NAME ". The replay ends with this instant. */
void blame_policy(Simulation *simulation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails if there has been one. */
gboolean faults_check(const Simulation *simulation, GError **error);

/* For a job that the policy tries to start though it does not wait. */
void faults_check_start(Simulation *simulation, const Ticket *ticket);

/* For each preemption. A policy that requeues jobs and starts them again, for ever, would never end. */
void faults_note_preemption(Simulation *simulation, const Ticket *preemptor);

/* The first job in the queue that no limit holds back, if it could start now; else NULL. It ends the pass. */
const Ticket *find_neglected(Simulation *simulation);

/* When nothing is left to happen: fails if there was a fault or the policy never started a job though it
 * could, and warns if it left some. */
gboolean faults_check_end(Simulation *simulation, GError **error);
