#include "engine/resources/sockets.h"

Amount cpus_near_gpus(const Layout *layout, const Amount *room, const gint32 *gpus, gint32 count)
{
    const Amount *free_cpus = room + layout->first_socket;
    Amount unused[MAX_SOCKETS] = {0};
    gint32 usable_gpus = 0;
    for (guint socket = 0; socket < layout->socket_count; socket++)
        if (gpus[socket] > 0 && free_cpus[socket] > 0) {
            unused[socket] = free_cpus[socket];
            usable_gpus += gpus[socket];
        }
    Amount cpus = 0;
    for (gint32 i = 0; i < MIN(count, (gint32)layout->socket_count) && usable_gpus >= count; i++) {
        guint roomiest = 0;
        for (guint socket = 1; socket < layout->socket_count; socket++)
            roomiest = unused[socket] > unused[roomiest] ? socket : roomiest;
        cpus += unused[roomiest];
        unused[roomiest] = 0;
    }
    return cpus;
}

/* As in Slurm, the socket with the most free CPUs comes first. A job stays on its sockets once they have all
 * its CPUs. */
gint64 socket_cost(const SocketChoice *choice, guint socket)
{
    if (choice->used & 1U << socket && choice->free_cpus[socket] > 0)
        return choice->cpus > 0 ? -1 : G_MININT64;
    return -2 * (gint64)choice->free_cpus[socket];
}

void socket_choice_add(SocketChoice *choice, guint socket)
{
    if (!(choice->used & 1U << socket))
        choice->cpus -= choice->free_cpus[socket];
    choice->used |= 1U << socket;
}

void take_from_sockets(const Layout *layout, Amount cpus, guint32 preferred, const Amount *room,
                       Amount *amounts)
{
    for (int round = 0; round < 2; round++, preferred = ~preferred)
        for (guint socket = 0, at = layout->first_socket; socket < layout->socket_count; socket++, at++)
            if (preferred & 1U << socket)
                cpus -= amounts[at] = CLAMP(room[at], 0, cpus);
}
