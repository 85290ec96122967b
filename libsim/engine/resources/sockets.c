#include "engine/resources/sockets.h"

typedef struct {
    guint32 holder;
    gint32 socket;
    Amount cpus;
} Use;

struct Sockets {
    const Layout *layout;
    GArray **uses; /* of Use, for each node that has ties */
};

Sockets *sockets_new(const Layout *layout)
{
    Sockets *sockets = NULL;
    for (guint node = 0; node < layout->node_count; node++) {
        if (layout->cluster->nodes[node].gpu_sockets == NULL)
            continue;
        if (sockets == NULL) {
            sockets = g_new(Sockets, 1);
            *sockets = (Sockets){layout, g_new0(GArray *, layout->node_count)};
        }
        sockets->uses[node] = g_array_new(FALSE, FALSE, sizeof(Use));
    }
    return sockets;
}

void sockets_free(Sockets *sockets)
{
    if (sockets == NULL)
        return;
    for (guint node = 0; node < sockets->layout->node_count; node++)
        g_clear_pointer(&sockets->uses[node], g_array_unref);
    g_free(sockets->uses);
    g_free(sockets);
}

static Amount free_cpus(const Sockets *sockets, guint node, gint32 socket)
{
    const GArray *uses = sockets->uses[node];
    Amount cpus = sockets->layout->nodes[node].cpus / sockets->layout->cluster->nodes[node].sockets;
    for (guint i = 0; i < uses->len; i++)
        cpus -= g_array_index(uses, Use, i).socket == socket ? g_array_index(uses, Use, i).cpus : 0;
    return cpus;
}

int sockets_rate(const Sockets *sockets, guint node, gint32 device, Amount cpus)
{
    if (sockets->uses[node] == NULL)
        return 0;
    Amount spare = free_cpus(sockets, node, sockets->layout->cluster->nodes[node].gpu_sockets[device]);
    return (spare > 0) + (spare >= cpus);
}

void sockets_take(Sockets *sockets, guint node, guint32 holder, Amount cpus, const guint32 *devices,
                  guint count)
{
    const Node *own = &sockets->layout->cluster->nodes[node];
    for (guint i = 0; sockets->uses[node] != NULL && cpus > 0 && i < count + (guint)own->sockets; i++) {
        Use use = {holder, i < count ? own->gpu_sockets[devices[i]] : (gint32)(i - count), 0};
        use.cpus = MIN(cpus, free_cpus(sockets, node, use.socket));
        if (use.cpus > 0)
            g_array_append_val(sockets->uses[node], use);
        cpus -= use.cpus;
    }
}

void sockets_give_back(Sockets *sockets, guint node, guint32 holder)
{
    GArray *uses = sockets->uses[node];
    for (guint i = uses != NULL ? uses->len : 0; i-- > 0;)
        if (g_array_index(uses, Use, i).holder == holder)
            g_array_remove_index_fast(uses, i);
}
