/* A cluster's outages and reservations, as periods to mark on a chart. */
#include "base/hostlist.h"
#include "base/words.h"
#include "model/cluster.h"

#include <gpusim/validation.h>

static void event_free(gpointer data)
{
    GpusimEvent *event = data;
    g_free(event->name);
    g_free(event);
}

/* Takes over the event's name. */
static void add_event(GPtrArray *events, GpusimEvent event)
{
    GpusimEvent *copy = g_new(GpusimEvent, 1);
    *copy = event;
    g_ptr_array_add(events, copy);
}

static int compare_outages(gconstpointer a, gconstpointer b)
{
    const Outage *x = a;
    const Outage *y = b;
    return x->from != y->from ? COMPARE(x->from, y->from) : COMPARE(x->until, y->until);
}

/* Nodes that leave and come back together are one event. */
static void add_outages(GPtrArray *events, const GpusimCluster *cluster)
{
    g_autoptr(GArray) outages = g_array_new(FALSE, FALSE, sizeof(Outage));
    g_array_append_vals(outages, cluster->outages->data, cluster->outages->len);
    g_array_sort(outages, compare_outages);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (guint i = 0; i < outages->len; i++) {
        const Outage *outage = &g_array_index(outages, Outage, i);
        g_ptr_array_add(nodes, (gpointer)cluster->nodes[outage->node].name);
        if (i + 1 < outages->len && compare_outages(outage, outage + 1) == 0)
            continue;
        GString *name = g_string_new(NULL);
        hostlist_append(name, (const char *const *)nodes->pdata, nodes->len);
        add_event(events, (GpusimEvent){"outage", g_string_free(name, FALSE), outage->from, outage->until,
                                        nodes->len});
        g_ptr_array_set_size(nodes, 0);
    }
}

static void add_reservations(GPtrArray *events, const GpusimCluster *cluster)
{
    for (guint i = 0; i < cluster->reservations->len; i++) {
        const Reservation *reservation = &g_array_index(cluster->reservations, Reservation, i);
        guint nodes = bitset_count(reservation->nodes, cluster->node_count);
        if (reservation->repeat == REPEAT_NEVER)
            add_event(events, (GpusimEvent){"reservation", g_strdup(reservation->name), reservation->start,
                                            reservation->end, nodes});
    }
}

static int compare_events(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(const GpusimEvent *const *)a)->from, (*(const GpusimEvent *const *)b)->from);
}

GPtrArray *gpusim_list_events(const GpusimCluster *cluster)
{
    GPtrArray *events = g_ptr_array_new_with_free_func(event_free);
    add_outages(events, cluster);
    add_reservations(events, cluster);
    g_ptr_array_sort(events, compare_events);
    return events;
}
