#include "engine/requests/resolve.h"

#include "base/constraint.h"
#include "base/hostlist.h"
#include "base/quantity.h"
#include "engine/requests/misfit.h"
#include "engine/requests/topology.h"
#include "engine/resources/choice.h"

#include <gpusim/release.h>

struct Resolver {
    const Layout *layout;
    const GpusimTrace *trace;
    RequestFlags misread; /* flags that the trace's requests have by mistake */
    gsize set_size;
    GHashTable *node_sets; /* of GBytes */
    Bitset *allowed, *suitable, *listed;
    Offers offers, chosen;
};

/* A listing was written by the site's own release, whichever one the policy is to follow. */
static gboolean lists_shared_jobs_as_no(const GpusimCluster *cluster, const GpusimTrace *trace,
                                        ReleaseChoice choice)
{
    Release release = cluster_baseline(cluster)->release != RELEASE_UNKNOWN
                          ? cluster_baseline(cluster)->release
                          : trace->release;
    if (release == RELEASE_UNKNOWN && trace->sharing_shown == SHOWN_NO)
        release = choice.release;
    return trace->sharing_shown != SHOWN_CLEARLY &&
           release_has(release, GPUSIM_BEHAVIOUR_EXCLUSIVE_IN_LISTINGS);
}

Resolver *resolver_new(const Layout *layout, const GpusimTrace *trace, ReleaseChoice release)
{
    Resolver *resolver = g_new(Resolver, 1);
    *resolver = (Resolver){
        .layout = layout,
        .trace = trace,
        .misread = lists_shared_jobs_as_no(layout->cluster, trace, release) ? REQUEST_EXCLUSIVE : 0,
        .set_size = bitset_words(layout->node_count) * sizeof(Bitset),
        .node_sets = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .allowed = bitset_new(layout->node_count),
        .suitable = bitset_new(layout->node_count),
        .listed = bitset_new(layout->node_count),
        .offers.items = g_new(Offer, layout->node_count),
        .chosen.items = g_new(Offer, layout->node_count),
    };
    return resolver;
}

void resolver_free(Resolver *resolver)
{
    g_hash_table_unref(resolver->node_sets);
    g_free(resolver->allowed);
    g_free(resolver->suitable);
    g_free(resolver->listed);
    g_free(resolver->offers.items);
    g_free(resolver->chosen.items);
    g_free(resolver);
}

static const Bitset *intern_set(Resolver *resolver, const Bitset *set)
{
    g_autoptr(GBytes) bytes = g_bytes_new(set, resolver->set_size);
    GBytes *known = g_hash_table_lookup(resolver->node_sets, bytes);
    if (known == NULL)
        g_hash_table_add(resolver->node_sets, known = g_bytes_ref(bytes));
    return g_bytes_get_data(known, NULL);
}

/* Sets `resolver->listed`. Returns the first name that is no node, which the caller frees. */
static char *read_node_list(Resolver *resolver, Name list)
{
    const char *text = trace_text(resolver->trace, list);
    g_autoptr(GPtrArray) names = hostlist_expand(text, NULL);
    char *unknown = names == NULL ? g_strdup(text) : NULL;
    memset(resolver->listed, 0, resolver->set_size);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        int node = cluster_find_node(resolver->layout->cluster, g_ptr_array_index(names, i));
        if (node >= 0)
            bitset_add(resolver->listed, (guint)node);
        else if (unknown == NULL)
            unknown = g_strdup(g_ptr_array_index(names, i));
    }
    return unknown;
}

static void find_allowed(Resolver *resolver, const Request *request, const Partition *partition)
{
    const GpusimCluster *cluster = resolver->layout->cluster;
    const char *constraint = trace_text(resolver->trace, request->constraint);
    const char *features = NULL;
    gboolean matches = FALSE;
    g_free(read_node_list(resolver, request->excluded_nodes));
    memset(resolver->allowed, 0, resolver->set_size);
    BITSET_FOREACH (index, partition->nodes, cluster->node_count) {
        const Node *node = &cluster->nodes[index];
        if (node->features != features)
            matches = constraint_matches(constraint, features = node->features);
        if (matches && !node->down && !bitset_has(resolver->listed, index))
            bitset_add(resolver->allowed, index);
    }
}

/* A --nodelist longer than the job needs is a choice among those nodes; otherwise it must have them all. */
static char *apply_node_list(Resolver *resolver, Request *request, Shape *shape)
{
    g_autofree char *unknown = read_node_list(resolver, request->required_nodes);
    gint32 count = (gint32)bitset_count(resolver->listed, resolver->layout->node_count);
    if (unknown != NULL && !resolver->layout->cluster->inferred)
        return g_strdup_printf("asks for node %s, which the cluster does not have", unknown);
    if (count == 0 || unknown != NULL)
        return NULL;
    if (request->nodes_max == 0)
        request->nodes_min = request->nodes_max = MAX(count, request->nodes_min);
    if (count <= request->nodes_max) {
        request->nodes_min = MAX(request->nodes_min, count);
        shape->required = intern_set(resolver, resolver->listed);
    }
    for (guint word = 0; word < bitset_words(resolver->layout->node_count) && count >= request->nodes_max;
         word++)
        resolver->allowed[word] &= resolver->listed[word];
    return NULL;
}

/* Spreads the request and tries it on the empty cluster. */
static gboolean try_shape(Resolver *resolver, const Request *request, gboolean loosely, Shape *shape)
{
    const Layout *layout = resolver->layout;
    Offers *offers = &resolver->offers;
    spread_request(request, loosely, shape);
    memset(resolver->suitable, 0, resolver->set_size);
    offers->count = 0;
    BITSET_FOREACH (node, resolver->allowed, layout->node_count) {
        Offer *offer = &offers->items[offers->count];
        if (make_offer(layout, shape, node, layout_capacity(layout, node), offer)) {
            bitset_add(resolver->suitable, node);
            offers->count++;
        }
    }
    shape->nodes = resolver->suitable;
    if (shape_is_uniform(shape))
        return offers_add_up(shape, offers);
    if (!choose_nodes(layout, shape, CHOOSE_FEWEST, offers, &resolver->chosen))
        return FALSE;

    /* The largest nodes by GPUs need not be the largest by CPUs, and then fewer might do. */
    if (shape->gpus.node_min == shape->gpus.node_max || shape->cpus.node_min == shape->cpus.node_max)
        shape->nodes_needed = (gint32)resolver->chosen.count;
    return TRUE;
}

/* A job that names no number of nodes gets the fewest that have its CPUs and GPUs. */
static gint32 count_fewest_nodes(Resolver *resolver, const Request *request, const Partition *partition,
                                 Shape *shape)
{
    Request splittable = *request;
    splittable.nodes_min = splittable.nodes_max =
        (gint32)MAX(MAX(1, request->nodes_min), partition->min_nodes);
    splittable.mem_scope = MEMORY_UNSTATED;
    splittable.mem_mb = 0;
    if (try_shape(resolver, &splittable, TRUE, shape))
        return splittable.nodes_min;
    if (bitset_count(resolver->allowed, resolver->layout->node_count) <= 1)
        return 0;
    splittable.nodes_max = MAX_COUNT;
    return try_shape(resolver, &splittable, TRUE, shape) ? (gint32)resolver->chosen.count : 0;
}

static char *check_partition_limits(const Partition *partition, const Request *request, const Shape *shape)
{
    gint64 node_mb = shape->mem_mb * (shape->mem_scope == MEMORY_PER_CPU ? shape->cpus.node_min : 1);
    if (request->nodes_min > partition->max_nodes)
        return g_strdup_printf("asks for %d nodes; partition %s has MaxNodes=%" G_GINT64_FORMAT,
                               request->nodes_min, partition->name, partition->max_nodes);
    if (request->nodes_min < partition->min_nodes)
        return g_strdup_printf("asks for %d node%s; partition %s has MinNodes=%" G_GINT64_FORMAT,
                               request->nodes_min, plural(request->nodes_min), partition->name,
                               partition->min_nodes);
    if (partition->max_mem.mb > 0 && !partition->max_mem.per_cpu && node_mb > partition->max_mem.mb)
        return g_strdup_printf("asks for %" G_GINT64_FORMAT
                               " MiB of memory per node; partition %s has MaxMemPerNode=%" G_GINT64_FORMAT,
                               node_mb, partition->name, partition->max_mem.mb);
    return NULL;
}

static char *fit_request(Resolver *resolver, Request *request, const Partition *partition, Shape *shape)
{
    const char *constraint = trace_text(resolver->trace, request->constraint);
    if (request->nodes_max == 0)
        request->nodes_min = request->nodes_max = count_fewest_nodes(resolver, request, partition, shape);
    if (request->nodes_max == 0)
        return explain_misfit(resolver->layout, shape, resolver->allowed, constraint);
    if (request->nodes_max > request->nodes_min) {
        request->nodes_min = (gint32)MAX(request->nodes_min, MIN(partition->min_nodes, request->nodes_max));
        request->nodes_max = (gint32)MAX(request->nodes_min, MIN(partition->max_nodes, request->nodes_max));
    }

    /* An even spread is only a guess, so a job is not rejected for it. It is the clearer thing to report. */
    gboolean fits = try_shape(resolver, request, FALSE, shape);
    char *reason = check_partition_limits(partition, request, shape);
    if (reason != NULL || fits)
        return reason;
    reason = explain_misfit(resolver->layout, shape, resolver->allowed, constraint);
    if (request->nodes_max > 1 && try_shape(resolver, request, TRUE, shape))
        g_clear_pointer(&reason, g_free);
    return reason;
}

/* Confines the shape to the nodes of the reservation that it names, in all its periods, if the cluster has
 * it. */
static void apply_reservation(Resolver *resolver, const Request *request, Shape *shape, Assumptions *assumed)
{
    const GArray *reservations = resolver->layout->cluster->reservations;
    for (guint i = 0; i < reservations->len && request->reservation != 0 && shape->reservation == 0; i++)
        if (strcmp(g_array_index(reservations, Reservation, i).name,
                   trace_text(resolver->trace, request->reservation)) == 0)
            shape->reservation = i + 1;
    if (shape->reservation == 0) {
        *assumed |= request->reservation != 0 ? ASSUMED_NO_RESERVATION : 0;
        return;
    }
    const Reservation *reservation = &g_array_index(reservations, Reservation, shape->reservation - 1);
    g_autofree Bitset *nodes = bitset_new(resolver->layout->node_count);
    gboolean has_cpus = FALSE;
    gboolean has_gpus = FALSE;
    do {
        for (guint word = 0; word < bitset_words(resolver->layout->node_count); word++)
            nodes[word] |= reservation->flexible ? resolver->allowed[word] : reservation->nodes[word];
        has_cpus |= reservation->cpus != NULL;
        has_gpus |= reservation->gpus != NULL;
    } while (reservation++->continues);
    for (guint word = 0; word < bitset_words(resolver->layout->node_count); word++)
        resolver->allowed[word] &= nodes[word];
    guint lane = resolver->layout->lanes[shape->reservation - 1];
    if (has_cpus)
        shape->tallies[shape->tallies[0] != 0] = (guint16)lane_tally(resolver->layout, lane);
    if (has_gpus)
        shape->lane_bin = (guint16)lane_first_bin(resolver->layout, lane);
}

static Binding find_binding(const Resolver *resolver, const Request *request, const Shape *shape,
                            Assumptions *assumed)
{
    const Layout *layout = resolver->layout;
    gboolean has_sockets = FALSE;
    gboolean restricts = FALSE;
    if (layout->socket_count > 0 || layout->unrestricted_tally != 0)
        BITSET_FOREACH (node, resolver->allowed, layout->node_count) {
            has_sockets |= layout->nodes[node].has_sockets;
            restricts |= layout->nodes[node].restricted > 0;
        }
    gboolean is_enforced = layout->cluster->enforces_binding || (request->flags & REQUEST_ENFORCE_BINDING);
    if (has_sockets && request->gpus[0].count > 0 && shape->rows == 1 &&
        !(request->flags & REQUEST_DISABLE_BINDING))
        return is_enforced ? BINDING_ENFORCED : BINDING_PREFERRED;
    if (!has_sockets && request->gpus[0].count > 0 && (request->flags & REQUEST_ENFORCE_BINDING))
        *assumed |= ASSUMED_NO_SOCKETS;
    return has_sockets || restricts ? BINDING_ANY : BINDING_NONE;
}

static const Bitset *allowed_without_gpus(Resolver *resolver, const Shape *shape)
{
    Shape plain = {.cpus = shape->cpus, .gpus.step = 1, .rows = 1};
    if (shape->mem_scope == MEMORY_PER_NODE) {
        plain.mem_scope = shape->mem_scope;
        plain.mem_mb = shape->mem_mb;
    }
    BITSET_FOREACH (node, resolver->allowed, resolver->layout->node_count)
        if (!make_offer(resolver->layout, &plain, node, layout_capacity(resolver->layout, node),
                        resolver->offers.items))
            bitset_remove(resolver->allowed, node);
    return intern_set(resolver, resolver->allowed);
}

static gboolean knows_licenses(const GpusimCluster *cluster, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    guint known = 0;
    for (char **item = items; *item != NULL; item++) {
        g_autofree char *tres = g_strdup_printf("license/%.*s", (int)strcspn(*item, ":"), *item);
        for (guint i = 0; i < cluster->licenses->len; i++)
            known += strcmp(g_array_index(cluster->licenses, TresAmount, i).tres, tres) == 0;
    }
    return known == g_strv_length(items);
}

char *resolve_request(Resolver *resolver, const Request *request, guint partition, QosFlags flags,
                      Shape *shape, Assumptions *assumed)
{
    const Partition *own = &resolver->layout->cluster->partitions[partition];
    if (!own->up)
        return g_strdup_printf("partition %s is not up", own->name);
    Request demand = *request;
    demand.flags &= ~resolver->misread;
    char *reason = apply_partition_rules(resolver->layout, resolver->trace, own, &demand, assumed);
    if (reason != NULL)
        return reason;

    gboolean exclusive = (demand.flags & REQUEST_EXCLUSIVE) != 0;
    *shape = (Shape){
        .partition = partition,
        .rows = (demand.flags & REQUEST_OVERSUBSCRIBE) && !exclusive ? (guint32)own->jobs_per_core : 1,
        .exclusive = (guint8)exclusive,
        .exclusive_user = own->exclusive_user || (demand.flags & REQUEST_EXCLUSIVE_USER),
        .one_thread = (demand.flags & REQUEST_ONE_THREAD) != 0,
        .least_loaded = (guint8)own->least_loaded,
        .shards = demand.shards,
        .mps = (demand.flags & REQUEST_MPS) != 0,
        .contiguous = (demand.flags & REQUEST_CONTIGUOUS) != 0,
        .gpu_places = (guint8)demand.gpu_places,
        .licenses = demand.licenses,
        .tallies = {(guint16)resolver->layout->partition_tallies[partition]},
    };
    if (demand.licenses != 0 &&
        !knows_licenses(resolver->layout->cluster, trace_text(resolver->trace, demand.licenses)))
        *assumed |= ASSUMED_LICENSE;
    Partition bounds = *own;
    bounds.min_nodes = flags & QOS_PARTITION_MIN_NODES ? 0 : own->min_nodes;
    bounds.max_nodes = flags & QOS_PARTITION_MAX_NODES ? MAX_COUNT : own->max_nodes;
    find_allowed(resolver, &demand, own);
    apply_reservation(resolver, &demand, shape, assumed);
    shape->binding = (guint8)find_binding(resolver, &demand, shape, assumed);
    if ((reason = apply_node_list(resolver, &demand, shape)) != NULL ||
        (reason = fit_request(resolver, &demand, &bounds, shape)) != NULL)
        return reason;

    shape->nodes = intern_set(resolver, shape->nodes);
    shape->allowed = allowed_without_gpus(resolver, shape);
    shape->simple = (guint8)shape_is_simple(resolver->layout, shape);
    shape->widest = (demand.flags & REQUEST_WIDEST) != 0;
    shape->no_best_fit = shape->gpus.total > 0 && demand.tasks > 0 &&
                         (shape->cpus.node_min == shape->cpus.node_max || demand.gpu_cpus > 0);
    if (constraint_spans_nodes(trace_text(resolver->trace, demand.constraint)))
        *assumed |= ASSUMED_LOOSE_CONSTRAINT;
    return apply_topology(resolver->layout, &demand, shape);
}

char *resolve_in_partition(Resolver *resolver, const Request *request, const char *name, QosFlags flags,
                           Shape *shape, Assumptions *assumed)
{
    const GpusimCluster *cluster = resolver->layout->cluster;
    gboolean takes_default = *name == '\0' || cluster->takes_any_partition;
    int partition = takes_default ? (int)cluster->default_partition : cluster_find_partition(cluster, name);
    if (takes_default && !cluster->has_default_partition && cluster->partition_count > 1)
        *assumed |= ASSUMED_PARTITION;
    return partition < 0 ? g_strdup_printf("asks for partition %s, which the cluster does not have", name)
                         : resolve_request(resolver, request, (guint)partition, flags, shape, assumed);
}
