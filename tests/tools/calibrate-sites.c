/* Small sites whose records are replays under hidden settings. Calibrated from the record alone, each must
 * answer what-ifs as the hidden settings do. tools/bench/calibration does the same for larger ones. */
#include "tests/support/program.h"

#include <math.h>

enum {
    JOBS = 500,
    DAYS = 42,
    DAY_S = 86400,
    MONDAY = 1736121600,
};

static const char bare[] =
    "SelectType=select/linear\nNodeName=n[1-8] CPUs=4\nPartitionName=p Nodes=ALL Default=YES\n";

/* They ask for about two thirds of the cluster's time. The first of six users submits six jobs at once. */
static const char *draw_requests(guint32 seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GString) jobs = g_string_new("job_id,user,submit,runtime,time_limit,nodes\n");
    for (int id = 1, submit = MONDAY; id <= JOBS;) {
        int user = g_rand_int_range(rand, 0, 6);
        int nodes = user == 0 ? 1 : 1 << g_rand_int_range(rand, 0, 3);
        for (int count = user == 0 ? 6 : 1; count > 0; count--, id++) {
            int run_s = g_rand_int_range(rand, 600, DAY_S / 2);
            g_string_append_printf(jobs, "%d,user%d,%d,%d,%d,%d\n", id, user, submit, run_s,
                                   (run_s / 14400 + 1) * 14400, nodes);
        }
        submit += g_rand_int_range(rand, 0, 2 * DAYS * DAY_S / (JOBS * 6 / 11));
    }
    return temp_file("requests.csv", jobs->str);
}

static const char *succeed(Outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return outcome.out;
}

/* Writes record.csv, hidden.yaml and fitted.yaml, and returns the fitted cluster as YAML. */
static const char *calibrate_site(guint32 seed, const char *hidden, gboolean has_node_lists)
{
    const char *conf = temp_file("slurm.conf", bare);
    const char *replay = succeed(run_gpusim("--trace", draw_requests(seed), "--cluster", conf, "--cluster",
                                            temp_file("hidden.yaml", text_of("fitted: [%s]\n", hidden)),
                                            "--policy", "backfill", "--jobs", "-"));
    g_auto(GStrv) halves = g_strsplit(replay, "node_list", 2);
    const char *record =
        temp_file("record.csv", has_node_lists ? replay : text_of("%sunread%s", halves[0], halves[1]));
    succeed(run_gpusim("calibrate", "--trace", record, "--cluster", conf, "--policy", "backfill", "--threads",
                       "1", "--budget", "1h", "--output", temp_path("fitted.yaml")));
    return succeed(run_gpusim("convert", "--trace", record, "--cluster", conf, "--cluster",
                              temp_path("fitted.yaml"), "--format", "yaml"));
}

static const json_t *compare_under(const char *model)
{
    return json_object_get(
        outcome_json(run_gpusim(
            "compare", "--trace", temp_path("record.csv"), "--cluster", temp_path("slurm.conf"), "--cluster",
            temp_path(model), "--policy", "backfill", "--replicates", "2", "--threads", "1", "--try",
            "AddNodes=1 Like=n1", "--try", "RemoveNodes=n1", "--try", "Load=90%", "--format", "json")),
        "scenarios");
}

static const json_t *wait_change(const json_t *scenarios, gsize index)
{
    return json_object_get(json_object_get(json_array_get(scenarios, index), "change"), "wait.mean");
}

static void expect_what_ifs_to_come_true(void)
{
    const json_t *fitted = compare_under("fitted.yaml");
    const json_t *hidden = compare_under("hidden.yaml");
    cr_assert_eq(json_array_size(fitted), 4);
    for (gsize i = 1; i < json_array_size(fitted); i++) {
        const json_t *own = wait_change(fitted, i);
        double true_after = json_number_at(wait_change(hidden, i), "after");
        double true_delta = json_number_at(wait_change(hidden, i), "delta");
        cr_expect_leq(fabs(json_number_at(own, "after") / true_after - 1), 0.25, "change %d, with\n%s",
                      (int)i, file_text(temp_path("fitted.yaml")));
        cr_expect_leq(json_number_at(own, "low"), true_delta, "change %d", (int)i);
        cr_expect_geq(json_number_at(own, "high"), true_delta, "change %d", (int)i);
    }
}

Test(calibrate_sites, a_cap_and_a_maintenance_are_found_without_node_lists)
{
    const char *cluster =
        calibrate_site(1,
                       "AccountingStorageEnforce=limits; QOS=normal MaxJobsPerUser=3, "
                       "ReservationName=m Nodes=ALL StartTime=2025-01-22T08:00 EndTime=2025-01-23T12:00",
                       FALSE);
    cr_assert(g_regex_match_simple("MaxJobs(PerUser)?: 3\\b", cluster, 0, 0), "%s", cluster);
    assert_contains(cluster, "EndTime: '2025-01-23T12:0");
    expect_what_ifs_to_come_true();
}

Test(calibrate_sites, fair_share_is_found_with_node_lists)
{
    const char *cluster = calibrate_site(2,
                                         "AccountingStorageType=accounting_storage/slurmdbd "
                                         "PriorityWeightFairshare=10000 PriorityWeightAge=500",
                                         TRUE);
    assert_contains(cluster, "PriorityWeightFairshare");
    cr_assert_not(g_regex_match_simple("Jobs|TRES|StartTime", cluster, 0, 0), "%s", cluster);
    expect_what_ifs_to_come_true();
}

Test(calibrate_sites, fair_share_and_an_outage_are_found_with_node_lists)
{
    const char *cluster =
        calibrate_site(2,
                       "AccountingStorageType=accounting_storage/slurmdbd PriorityWeightFairshare=10000 "
                       "PriorityWeightAge=500, "
                       "'DownNodes=n[6-8] StartTime=2025-01-27T08:00 EndTime=2025-01-31T12:00'",
                       TRUE);
    assert_contains(cluster, "PriorityWeightFairshare");
    assert_contains(cluster, "nodes: 'n[6-8]'");
    cr_assert_not(contains(cluster, "MaxJobs") || contains(cluster, "TRES"), "%s", cluster);
    expect_what_ifs_to_come_true();
}

Test(calibrate_sites, nothing_is_invented_where_nothing_is_hidden)
{
    const char *cluster = calibrate_site(3, "", FALSE);
    cr_assert_str_eq(cluster, succeed(run_gpusim("convert", "--cluster", temp_path("slurm.conf"))));
}
