/* Which cores of a node a job takes, where they are tied to GPUs.
 *
 * Cores= in gres.conf puts each GPU on a socket. Slurm prefers a node where a job can have all its CPUs on
 * the sockets of its GPUs, and with enforce-binding it accepts no other. RestrictedCoresPerGPU keeps some
 * cores for whoever has each GPU, and a GPU job uses those first. With (S:0-1) in a listing in place of
 * Cores=, each socket is taken to have as many GPUs. */
#pragma once

#include "engine/resources/shape.h"

/* The most CPUs that a job can have on the sockets of `count` of its GPUs. `gpus` has, by socket, the free
 * GPUs that suit it. */
Amount cpus_near_gpus(const Layout *layout, const Amount *room, const gint32 *gpus, gint32 count);

/* The sockets of the GPUs that a job has been given so far. */
typedef struct {
    const Amount *free_cpus; /* by socket */
    guint32 used;            /* a bit for each socket */
    Amount cpus;             /* that the job needs beyond those of the used sockets */
} SocketChoice;

/* How unwelcome it is that its next GPU is on that socket. */
gint64 socket_cost(const SocketChoice *choice, guint socket);
void socket_choice_add(SocketChoice *choice, guint socket);

/* Sets the socket tallies of `amounts`. The CPUs come from the `preferred` sockets first, then in order. */
void take_from_sockets(const Layout *layout, Amount cpus, guint32 preferred, const Amount *room,
                       Amount *amounts);
