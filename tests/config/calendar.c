/* Reservations and outages. */
#include "tests/config/changed.h"

#define LISTED                                                                                           \
    "ReservationName=r StartTime=1970-01-02T00:00:00 EndTime=1970-01-02T02:00:00 Duration=02:00:00\n"    \
    "   Nodes=g[1-2] NodeCnt=2 CoreCnt=16 Features=(null) PartitionName=(null) Flags=DAILY,SPEC_NODES\n" \
    "   TRES=cpu=32\n   Users=(null) Groups=(null) Accounts=physics Licenses=(null) State=ACTIVE "       \
    "Watts=n/a\n"

static const Reservation *only_reservation(const GpusimCluster *cluster)
{
    cr_assert_eq(cluster->reservations->len, 1);
    return &g_array_index(cluster->reservations, Reservation, 0);
}

static void assert_outage(const GpusimCluster *cluster, guint index, Outage expected)
{
    cr_assert_lt(index, cluster->outages->len);
    const Outage *outage = &g_array_index(cluster->outages, Outage, index);
    cr_assert(outage->node == expected.node && outage->from == expected.from &&
              outage->until == expected.until && outage->kills == expected.kills);
}

Test(calendar, a_listed_reservation_holds_whole_nodes_on_one_line_or_several)
{
    g_autofree char *one_line = g_strdelimit(g_strdup(LISTED), "\n", ' ');
    for (int i = 0; i < 2; i++) {
        const GpusimCluster *cluster = changed(i == 0 ? LISTED : one_line, NULL);
        const Reservation *reservation = only_reservation(cluster);
        cr_assert(reservation->start == 86400 && reservation->end == 93600 &&
                  reservation->repeat == REPEAT_DAILY);
        cr_assert(bitset_count(reservation->nodes, 2) == 2 && reservation->cpus == NULL);
        cr_assert_str_eq(reservation->accounts, "physics");
        cr_assert_str_empty(reservation->users);
        cr_assert_str_empty(cluster_warnings(cluster));
    }
}

Test(calendar, reserved_cores_count_all_their_threads)
{
    const gint32 *listed =
        only_reservation(changed(LISTED " NodeName=g1 CoreIDs=0-1,5\n NodeName=g2 CoreIDs=0\n", NULL))->cpus;
    cr_assert(listed[0] == 6 && listed[1] == 2);
    const gint32 *set = only_reservation(changed(NULL, "ReservationName=r Nodes=ALL CoreCnt=5"))->cpus;
    cr_assert(set[0] == 6 && set[1] == 4);
}

Test(calendar, a_change_moves_or_lengthens_a_listed_reservation)
{
    cr_assert_eq(only_reservation(changed(LISTED, "ReservationName=r StartTime=100"))->end, 7300);
    cr_assert_eq(only_reservation(changed(LISTED, "ReservationName=r EndTime=99000"))->end, 99000);
    cr_assert(only_reservation(changed(LISTED, "ReservationName=r Flags=FLEX"))->flexible);
}

Test(calendar, times_are_in_the_zone_of_the_trace)
{
    GpusimTraceOptions options = {.size = sizeof options, .timezone = "+01:00"};
    const GpusimTrace *trace = trace_from_file(temp_file("jobs", "submit,runtime\n0,1\n"), &options);
    cr_assert_eq(only_reservation(cluster_from(LIST(temp_file("r", LISTED)), LIST(TWO_NODES), trace))->start,
                 82800);
}

Test(calendar, what_is_not_modelled_is_named)
{
    const char *warnings =
        cluster_warnings(changed(LISTED, "ReservationName=r Flags=MAGNETIC Licenses=matlab:2"));
    assert_contains(warnings, "MAGNETIC");
    assert_contains(warnings, "Licenses");
}

Test(calendar, a_listing_may_be_empty)
{
    cr_assert_eq(changed("No reservations in the system\n", NULL)->reservations->len, 0);
    temp_file("site/cluster.yaml", "nodes: [{name: g1}]\n");
    temp_file("site/reservations.txt", "");
    cr_assert_not(cluster_from(LIST(temp_path("site")), NULL, NULL)->from_slurm_conf);
}

Test(calendar, mistakes_are_refused)
{
    assert_contains(change_refusal("ReservationName=r Nodes=g3"), "node g3 is not defined");
    assert_contains(change_refusal("ReservationName=r Duration=5"), "add Nodes=");
    assert_contains(change_refusal("ReservationName=r Nodes=g1 StartTim=5"), "did you mean StartTime?");
    assert_contains(change_refusal("DownNodes=g1 StartTime=9 EndTime=5"), "a time after StartTime");
    assert_contains(change_refusal("DownNodes=g1 StartTime=soon"), "expected a date");
}

Test(calendar, events_of_known_nodes_are_outages)
{
    const GpusimCluster *cluster =
        changed("Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n"
                "lab||1970-01-01T00:00:01|Unknown||Cluster Registered TRES|\n"
                "lab|g2|1970-01-01T00:01:00|1970-01-01T00:02:00|DRAIN|fan|root(0)\n"
                "lab|gone|1970-01-01T00:01:00|Unknown|DOWN|sold|root(0)\n"
                "lab|g1|1970-01-01T00:03:00|Unknown|DOWN*|a|b|root(0)\n",
                NULL);
    cr_assert_eq(cluster->outages->len, 2);
    assert_outage(cluster, 0, (Outage){1, 60, 120, .kills = FALSE});
    assert_outage(cluster, 1, (Outage){0, 180, G_MAXINT64, .kills = FALSE});
    assert_contains(cluster_warnings(cluster), "nodes that are not defined");
}

Test(calendar, down_nodes_with_times_are_down_only_then)
{
    const GpusimCluster *cluster = changed(NULL, "DownNodes=g2 StartTime=10 EndTime=20;DownNodes=g1");
    assert_outage(cluster, 0, (Outage){1, 10, 20, .kills = TRUE});
    cr_assert(cluster->nodes[0].down && !cluster->nodes[1].down && cluster->outages->len == 1);
}

Test(calendar, yaml_has_reservations_and_outages)
{
    const GpusimCluster *cluster =
        changed("reservations:\n- {name: r, nodes: g1, start: 60, duration: 2, users: [a, b]}\n"
                "outages:\n- {nodes: g2, start: 5, end: 9}\n",
                NULL);
    cr_assert_eq(only_reservation(cluster)->end, 180);
    cr_assert_str_eq(only_reservation(cluster)->users, "a,b");
    assert_outage(cluster, 0, (Outage){1, 5, 9, .kills = FALSE});
}
