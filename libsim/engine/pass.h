/* The engine's side of a scheduling pass. */
#pragma once

#include "engine/simulation.h"

/* One serves all the passes of a simulation. */
GpusimPass *pass_new(Simulation *simulation);
void pass_free(GpusimPass *pass);

void pass_run(GpusimPass *pass, gpointer policy_state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimPass, pass_free)
