/* Whole files against totals that were counted apart from gpusim. In quirks/expected.tsv, the totals are over
 * distinct nodes, a MIG instance is one GPU, and DEFAULT is no partition. */
#include "tests/support/load.h"
#include "tests/support/tsv.h"

/* `cells` are nodes, CPUs, GPUs and partitions. */
static void assert_totals(const char *path, char **cells)
{
    GpusimClusterInfo info = cluster_info(cluster_from(LIST(path), NULL, NULL));
    const gint64 totals[] = {info.nodes, info.cpus, info.gpus, info.partitions};
    for (gsize i = 0; i < G_N_ELEMENTS(totals); i++)
        assert_cell(cells[i], (double)totals[i], path);
}

static const char *quirk(const char *name)
{
    return source_path(text_of("tests/config/quirks/%s", name));
}

Test(cluster_samples, quirks_give_the_expected_totals)
{
    const GPtrArray *rows = tsv_rows(quirk("expected.tsv"));
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (!g_str_equal(row[1], "error"))
            assert_totals(quirk(row[0]), row + 1);
    }
}

Test(cluster_samples, faulty_quirks_are_refused_for_their_fault)
{
    assert_contains(cluster_refusal(file_text(quirk("error-include-missing.conf"))),
                    "racks.conf was not found");
    assert_contains(cluster_refusal(file_text(quirk("error-unknown-node.conf"))),
                    "partition accel names node kite1,");
    assert_contains(cluster_refusal(file_text(quirk("error-open-bracket.conf"))),
                    ":5: the host list kite[01-04 has no closing");
}

Test(cluster_samples, real_sites_give_the_counted_totals)
{
    const GPtrArray *rows = tsv_rows(reference_path("field-data/facts.tsv"));
    int sites = 0;
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (g_strv_contains(LIST("slurm.conf", "scontrol-node", "torque-nodes", "sinfo-json"), row[1]) ||
            (g_str_equal(row[1], "sinfo") && !g_str_equal(row[6], "-"))) {
            assert_totals(reference_path(text_of("field-data/%s", row[0])), row + 6);
            sites++;
        }
    }
    cr_assert_gt(sites, 0);
}

Test(cluster_samples, real_listings_without_hardware_are_read_or_refused_for_that)
{
    const GPtrArray *rows = tsv_rows(reference_path("field-data/facts.tsv"));
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (g_str_equal(row[1], "scontrol-partition")) {
            const char *path = reference_path(text_of("field-data/%s", row[0]));
            assert_contains(cluster_refusal(file_text(path)),
                            text_of("lists %s nodes, but not the CPUs", row[6]));
            GpusimClusterInfo info =
                cluster_info(cluster_from(LIST(path), LIST("NodeName=DEFAULT CPUs=1 Gres=gpu:0"), NULL));
            assert_cell(row[6], (double)info.nodes, path);
            assert_cell(row[9], (double)info.partitions, path);
        } else if (g_strv_contains(LIST("scontrol-config", "scontrol-reservation"), row[1])) {
            const GpusimCluster *cluster = cluster_from(
                LIST(reference_path(text_of("field-data/%s", row[0]))), LIST("NodeName=n1"), NULL);
            cr_assert_not(contains(joined(gpusim_cluster_get_warnings(cluster)), "unknown key"), "%s",
                          row[0]);
        }
    }
}
