/* Files, folders and --set lines together. */
#include "tests/support/load.h"
#include "model/cluster.h"

static const char *const two_nodes = "NodeName=g[1-2] CPUs=8 Gres=gpu:a100:4\n"
                                     "PartitionName=gpu Nodes=g[1-2] MaxTime=60 DefMemPerNode=10\n";

static const GpusimCluster *changed(const char *change)
{
    return cluster_from(LIST(temp_file("slurm.conf", two_nodes)), LIST(change), NULL);
}

static const char *change_refusal(const char *change)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(gpusim_cluster_load(LIST(temp_file("slurm.conf", two_nodes)), LIST(change), NULL, &error));
    return text_of("%s", error->message);
}

Test(cluster_load, changes_alone_make_a_cluster_with_one_partition)
{
    const GpusimTrace *trace = trace_from_text("submit,runtime\n0,1\n");
    const GpusimCluster *cluster = cluster_from(NULL, LIST("NodeName=g[1-4] CPUs=16 Gres=gpu:a100:4"), trace);
    cr_assert_eq(cluster_info(cluster).gpus, 16);
    cr_assert_not(cluster->inferred);
    cr_assert_eq(bitset_count(cluster->partitions[0].nodes, cluster->node_count), 4);
}

Test(cluster_load, a_change_keeps_the_keys_and_nodes_that_it_does_not_name)
{
    GpusimClusterInfo info = cluster_info(changed("NodeName=g2 Gres=gpu:h100:8"));
    cr_assert_eq(info.gpus, 4 + 8);
    cr_assert_eq(info.cpus, 16);
}

Test(cluster_load, a_change_replaces_the_setting_that_it_excludes)
{
    const Partition *partition = changed("PartitionName=gpu DefMemPerCPU=7")->partitions;
    cr_assert(partition->default_mem.mb == 7 && partition->default_mem.per_cpu);
    cr_assert_eq(partition->max_limit_s, 3600);
}

Test(cluster_load, a_semicolon_joins_changes)
{
    const GpusimCluster *cluster = changed("NodeName=c1 CPUs=4; PartitionName=cpu Nodes=c1 Default=YES");
    cr_assert_str_eq(cluster->partitions[cluster->default_partition].name, "cpu");
}

Test(cluster_load, a_misspelt_change_is_an_error_with_a_guess)
{
    assert_contains(change_refusal("PartitionName=gpu MaxTmie=5"), "did you mean MaxTime?");
    assert_contains(change_refusal("PartitionName=gpus MaxTime=5"), "did you mean gpu?");
    assert_contains(change_refusal("MaxTime=5"), "belongs on a NodeName or PartitionName line");
}

Test(cluster_load, a_folder_stands_for_its_slurm_conf)
{
    temp_file("site/slurm.conf", two_nodes);
    cr_assert_eq(cluster_from(LIST(temp_path("site")), NULL, NULL)->node_count, 2);
}
