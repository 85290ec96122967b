/* A policy's own choice of nodes: by ranking them, or by name. */
#include "base/hostlist.h"
#include "engine/hooks/faults.h"
#include "engine/hooks/hooks.h"
#include "engine/placement/choice.h"

#include <math.h>

/* An integer that falls as the number rises. The bits of a double are in the order of its magnitude. */
static gint64 reversed_order(double number)
{
    gint64 bits = 0;
    memcpy(&bits, &(double){fabs(number)}, sizeof bits);
    return number < 0 ? bits : -bits;
}

static void rank_offers(GpusimPass *pass, Offers *offers)
{
    const GpusimSetup *setup = &pass->simulation->setup;
    GpusimJobInfo job = {.size = sizeof job};
    gpusim_pass_get_job(pass, pass->placing, &job);
    for (Offer *offer = offers->items; offer < offers->items + offers->count; offer++) {
        GpusimNodeInfo node = {.size = sizeof node};
        gpusim_pass_get_node(pass, offer->node, &node);
        double rank = setup->policy->kind.rank_node(pass, &job, &node, setup->state);
        if (isnan(rank))
            blame_policy(pass->simulation, "gave node %s a rank that is not a number", node.name);
        offer->rank = reversed_order(rank);
    }
}

gboolean hooks_review_offers(Offers *offers, gpointer pass)
{
    GpusimPass *own = pass;
    guint kept = 0;
    for (guint i = 0; i < offers->count; i++)
        if (own->confined == NULL || bitset_has(own->confined, offers->items[i].node))
            offers->items[kept++] = offers->items[i];
    offers->count = kept;
    if (own->simulation->setup.policy->kind.rank_node == NULL)
        return FALSE;
    rank_offers(own, offers);
    return TRUE;
}

static gboolean could_hold(const Simulation *simulation, const Shape *shape, const Bitset *nodes)
{
    const Layout *layout = &simulation->layout;
    g_autofree Offer *items = g_new(Offer, (gsize)2 * layout->node_count);
    Offers offers = {items, 0};
    Offers chosen = {items + layout->node_count, 0};
    BITSET_FOREACH (node, nodes, layout->node_count)
        offers.count +=
            (guint)make_offer(layout, shape, node, layout_capacity(layout, node), &items[offers.count]);
    return choose_nodes(layout, shape, CHOOSE_FEWEST, &offers, &chosen);
}

/* Returns NULL, or why the job can never run on the node. The caller frees that. */
static char *object_to_node(const GpusimPass *pass, const Ticket *ticket, const char *name)
{
    const GpusimCluster *cluster = pass->simulation->cluster;
    const Partition *partition = &cluster->partitions[ticket->shape->partition];
    int number = cluster_find_node(cluster, name);
    if (number < 0)
        return g_strdup_printf("the cluster has no node %.80s", name);
    if (!bitset_has(partition->nodes, (guint)number))
        return g_strdup_printf("%s is not in its partition, %s", name, partition->name);
    if (bitset_has(ticket->shape->nodes, (guint)number))
        return NULL;

    GpusimJobInfo job = {.size = sizeof job};
    GpusimNodeInfo node = {.size = sizeof node};
    gpusim_pass_get_job(pass, ticket, &job);
    gpusim_pass_get_node(pass, (gsize)number, &node);
    return g_strdup_printf(
        "%s is too small or of the wrong kind: it has cpus=%d mem=%dM gpus=%d, and the job "
        "asks for nodes=%d cpus=%d mem=%" G_GINT64_FORMAT "M gpus=%d",
        name, (int)node.cpus, (int)node.mem_mb, (int)node.gpus, (int)job.nodes, (int)job.cpus, job.mem_mb,
        (int)job.gpus);
}

/* Fills in `nodes` and returns NULL, or returns why the job can never run there. The caller frees that. */
static char *read_nodes(const GpusimPass *pass, const Ticket *ticket, const char *list, Bitset *nodes)
{
    g_autoptr(GPtrArray) names = hostlist_expand(list, NULL);
    if (names == NULL)
        return g_strdup("that is no host list, such as g[1-2],h1");
    if (ticket->is_component)
        return g_strdup(
            "the components of a heterogeneous job start together, on nodes of the engine's choice");
    for (guint i = 0; i < names->len; i++) {
        char *objection = object_to_node(pass, ticket, g_ptr_array_index(names, i));
        if (objection != NULL)
            return objection;
        bitset_add(nodes, (guint)cluster_find_node(pass->simulation->cluster, g_ptr_array_index(names, i)));
    }
    return could_hold(pass->simulation, ticket->shape, nodes)
               ? NULL
               : g_strdup("those nodes are too few or too small for it, even when they are empty");
}

gboolean start_on_named_nodes(GpusimPass *pass, const Ticket *ticket, const char *nodes, GError **error)
{
    if (nodes == NULL || ticket == NULL || ticket->phase != TICKET_WAITING)
        return gpusim_pass_try_start(pass, ticket);
    g_autofree Bitset *named = bitset_new(pass->simulation->layout.node_count);
    g_autofree char *objection = read_nodes(pass, ticket, nodes, named);
    if (objection != NULL) {
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY, "job %s cannot start on \"%.80s\": %s",
                    simulation_job(pass->simulation, ticket)->id, nodes, objection);
        return FALSE;
    }
    pass->confined = named;
    gboolean started = gpusim_pass_try_start(pass, ticket);
    pass->confined = NULL;
    return started;
}

gboolean gpusim_pass_try_start_on(GpusimPass *pass, const GpusimJob *job, const char *nodes)
{
    g_autoptr(GError) error = NULL;
    gboolean started = start_on_named_nodes(pass, job, nodes, &error);
    if (error != NULL)
        blame_policy(pass->simulation, "named the wrong nodes: %s", error->message);
    return started;
}
