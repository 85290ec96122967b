/* Reading slurm.conf and gres.conf. */
#include "model/cluster.h"
#include "tests/support/load.h"

static const char *warnings_of(const char *text)
{
    return joined(gpusim_cluster_get_warnings(cluster_from_text(text)));
}

Test(slurm_conf, default_lines_hold_for_later_lines_only)
{
    const GpusimCluster *cluster =
        cluster_from_text("NodeName=a CPUs=2\nNodeName=DEFAULT CPUs=8 "
                          "RealMemory=100\nNodeName=b\nNodeName=DEFAULT CPUs=4\nNodeName=c\n");
    cr_assert_eq(cluster_info(cluster).cpus, 2 + 8 + 4);
    cr_assert_eq(cluster_info(cluster).mem_mb, 200);
}

Test(slurm_conf, nodes_are_in_natural_order)
{
    const GpusimCluster *cluster = cluster_from_text("NodeName=n10,n9");
    cr_assert_str_eq(cluster->nodes[0].name, "n9");
}

Test(slurm_conf, cpus_follow_from_the_layout)
{
    const Node *node = cluster_from_text("NodeName=a Sockets=2 CoresPerSocket=4 ThreadsPerCore=2")->nodes;
    cr_assert_eq(node->cpus, 16);
    cr_assert_eq(node->threads, 2);
}

Test(slurm_conf, cpus_at_odds_with_the_layout_give_way_as_in_slurm)
{
    const char *text = "NodeName=a CPUs=10 Sockets=2 CoresPerSocket=8";
    cr_assert_eq(cluster_from_text(text)->nodes[0].cpus, 16);
    assert_contains(warnings_of(text), "slurm.conf:1: CPUs=10 does not match");
}

Test(slurm_conf, a_partition_has_its_own_limits_or_the_clusters)
{
    const Partition *partitions =
        cluster_from_text(
            "DefMemPerCPU=500\nNodeName=a\n"
            "PartitionName=p Nodes=a MaxTime=1-0 DefaultTime=30 MaxNodes=3 OverSubscribe=FORCE:2\n"
            "PartitionName=q Nodes=a DefMemPerNode=900 PriorityTier=5\n")
            ->partitions;
    cr_assert_eq(partitions[0].max_limit_s, 86400);
    cr_assert_eq(partitions[0].default_limit_s, 1800);
    cr_assert_eq(partitions[0].max_nodes, 3);
    cr_assert(partitions[0].oversubscribe == SHARE_FORCE && partitions[0].jobs_per_core == 2);
    cr_assert(partitions[0].default_mem.mb == 500 && partitions[0].default_mem.per_cpu);
    cr_assert(partitions[1].default_mem.mb == 900 && !partitions[1].default_mem.per_cpu);
    cr_assert_eq(partitions[1].max_limit_s, GPUSIM_UNLIMITED);
    cr_assert_eq(partitions[1].tier, 5);
}

Test(slurm_conf, a_node_set_may_be_chosen_by_feature)
{
    const GpusimCluster *cluster = cluster_from_text(
        "NodeName=a Features=x,ib\nNodeName=b\nNodeSet=fast Feature=ib\nPartitionName=p Nodes=fast\n");
    cr_assert(bitset_has(cluster->partitions[0].nodes, 0));
    cr_assert_not(bitset_has(cluster->partitions[0].nodes, 1));
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), "No partition holds b");
}

Test(slurm_conf, down_nodes_are_named_in_a_warning)
{
    assert_contains(
        warnings_of("NodeName=n[1-3]\nNodeName=n4 State=DRAIN\nDownNodes=n3 Reason=\"bad fan\"\n"),
        "run no jobs: n[3-4]");
}

Test(slurm_conf, a_setting_that_is_not_modelled_is_named_unless_its_value_is_harmless)
{
    assert_contains(warnings_of("NodeName=a\nMaxJobCount=5\n"), "not modelled: MaxJobCount");
    cr_assert_not(contains(warnings_of("NodeName=a\nMaxJobCount=10000\nSlurmdPort=1\n"), "not modelled"));
}

Test(slurm_conf, an_unknown_key_gets_a_warning_and_a_guess)
{
    assert_contains(warnings_of("\nNodeName=a RealMemroy=5\n"),
                    "slurm.conf:2: ignored the unknown key RealMemroy; did you mean RealMemory?");
}

Test(slurm_conf, errors_name_the_line_and_the_cause)
{
    assert_contains(cluster_refusal("NodeName=a\nPartitionName=p Nodes=a MaxTime=soon"),
                    "slurm.conf:2: MaxTime: cannot read \"soon\"");
    assert_contains(cluster_refusal("NodeName=a\nNodeName=a"), "slurm.conf:2: node a is already defined");
    assert_contains(cluster_refusal("NodeName=a Features=\"x"), "no closing quote");
    assert_contains(cluster_refusal("NodeName=\"a CPUs=4\""), "slurm.conf:1: NodeName: cannot read");
    assert_contains(cluster_refusal("Include slurm.conf"), "include itself");
    assert_contains(cluster_refusal(""), "no nodes are defined");
}

Test(slurm_conf, an_absolute_include_is_looked_for_beside_the_file)
{
    temp_file("nodes.conf", "NodeName=n[1-3]");
    const GpusimCluster *cluster = cluster_from_text("Include /no/such/folder/nodes.conf");
    cr_assert_eq(cluster->node_count, 3);
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), "in place of /no/such/folder/nodes.conf");
}

Test(gres_conf, it_gives_types_and_order_to_untyped_gpus)
{
    temp_file("gres.conf", "Name=gpu Type=t4 File=/dev/nvidia0\nName=gpu Type=a100 File=/dev/nvidia[1-2]\n");
    const GpusimCluster *cluster = cluster_from_text("NodeName=a Gres=gpu:3");
    cr_assert_eq(cluster->nodes[0].groups[0].type, cluster_find_gpu_type(cluster, "t4"));
    cr_assert_eq(node_count_gpus(cluster->nodes, cluster_find_gpu_type(cluster, "A100")), 2);
}

Test(gres_conf, slurm_conf_wins_where_the_two_disagree)
{
    temp_file("gres.conf", "NodeName=a Name=gpu File=/dev/nvidia[0-7]\n");
    cr_assert_eq(cluster_from_text("NodeName=a Gres=gpu:4")->nodes[0].gpus, 4);
    assert_contains(warnings_of("NodeName=a Gres=gpu:4"), "disagree about the GPUs of a");
}
