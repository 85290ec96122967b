#include "analysis/maintenance/stops.h"

#include <gpusim/maintenance.h>

static gint64 longest_reservation_s(const GpusimCluster *cluster)
{
    gint64 longest_s = 0;
    for (guint i = 0; i < cluster->reservations->len; i++) {
        const Reservation *reservation = &g_array_index(cluster->reservations, Reservation, i);
        if (reservation->is_undated)
            longest_s = MAX(longest_s, reservation->end - reservation->start);
    }
    return longest_s;
}

gint64 stops_duration_s(const GpusimCluster *cluster)
{
    gint64 longest_s = longest_reservation_s(cluster);
    for (guint i = 0; i < cluster->outages->len; i++) {
        const Outage *outage = &g_array_index(cluster->outages, Outage, i);
        if (outage->is_undated)
            longest_s = MAX(longest_s, outage->until - outage->from);
    }
    return longest_s;
}

guint stops_count_nodes(const GpusimCluster *cluster)
{
    g_autofree Bitset *nodes = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->reservations->len; i++) {
        const Reservation *reservation = &g_array_index(cluster->reservations, Reservation, i);
        if (reservation->is_undated)
            BITSET_FOREACH (node, reservation->nodes, cluster->node_count)
                bitset_add(nodes, node);
    }
    for (guint i = 0; i < cluster->outages->len; i++)
        if (g_array_index(cluster->outages, Outage, i).is_undated)
            bitset_add(nodes, g_array_index(cluster->outages, Outage, i).node);
    return bitset_count(nodes, cluster->node_count);
}

gboolean stops_are_foreseen(const GpusimCluster *cluster)
{
    return longest_reservation_s(cluster) > 0;
}

gboolean gpusim_cluster_has_undated_stop(const GpusimCluster *cluster)
{
    return stops_duration_s(cluster) > 0;
}

static GArray *move_reservations(const GArray *reservations, gint64 start)
{
    GArray *moved = g_array_new(FALSE, FALSE, sizeof(Reservation));
    for (guint i = 0; i < reservations->len; i++) {
        Reservation reservation = g_array_index(reservations, Reservation, i);
        if (reservation.is_undated && start == GPUSIM_NO_TIME)
            continue;
        if (reservation.is_undated) {
            reservation.end += start - reservation.start;
            reservation.start = start;
        }
        g_array_append_val(moved, reservation);
    }
    return moved;
}

static GArray *move_outages(const GArray *outages, gint64 start)
{
    GArray *moved = g_array_new(FALSE, FALSE, sizeof(Outage));
    for (guint i = 0; i < outages->len; i++) {
        Outage outage = g_array_index(outages, Outage, i);
        if (outage.is_undated && start == GPUSIM_NO_TIME)
            continue;
        if (outage.is_undated) {
            outage.until += start - outage.from;
            outage.from = start;
        }
        g_array_append_val(moved, outage);
    }
    return moved;
}

MovedCluster *move_stops(const GpusimCluster *cluster, gint64 start)
{
    MovedCluster *moved = g_new(MovedCluster, 1);
    *moved = *cluster;
    moved->reservations = move_reservations(cluster->reservations, start);
    moved->outages = move_outages(cluster->outages, start);
    return moved;
}

void moved_cluster_free(MovedCluster *moved)
{
    if (moved == NULL)
        return;
    g_array_unref(moved->reservations);
    g_array_unref(moved->outages);
    g_free(moved);
}
