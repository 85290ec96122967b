/* The speed of jobs that share GPUs, and how their ends move as neighbours come and go. */
#pragma once

#include "engine/running/running.h"

Sharing *sharing_new(const Layout *layout);
void sharing_free(Sharing *sharing);

/* Called once a job has taken, or given back, its GPUs. */
void sharing_join(Simulation *simulation, Running *running);
void sharing_leave(Simulation *simulation, Running *running);

/* How long a limit would last with this placement, if no neighbour came or went. */
gint64 sharing_stretch(Simulation *simulation, const Placement *placement, gint64 limit_s);

/* Whether a job placed so until a time, and the neighbours that it slows, keep clear of all reservations. */
gboolean sharing_keeps_promises(Simulation *simulation, const Placement *placement, gint64 until);
