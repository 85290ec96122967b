/* Which GPU a job gets where gres.conf ties GPUs to cores: one whose socket still has CPUs for it. */
#pragma once

#include "engine/resources/layout.h"

typedef struct Sockets Sockets;

/* NULL if no node ties its GPUs to cores. */
Sockets *sockets_new(const Layout *layout);
void sockets_free(Sockets *sockets);

/* How well a device suits a job of so many CPUs; higher is better. */
int sockets_rate(const Sockets *sockets, guint node, gint32 device, Amount cpus);

/* Takes CPUs from the sockets of the job's devices first, and then from the lowest. */
void sockets_take(Sockets *sockets, guint node, guint32 holder, Amount cpus, const guint32 *devices,
                  guint count);
void sockets_give_back(Sockets *sockets, guint node, guint32 holder);
