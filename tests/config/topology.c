/* Topologies from topology.conf, topology.yaml and scontrol, and back to YAML. */
#include "model/cluster.h"
#include "tests/support/load.h"

#include <gpusim/convert.h>

#define NODES "NodeName=n[1-8] CPUs=1\n"

static const char topology_yaml[] =
    "---\n"
    "- topology: racks\n"
    "  cluster_default: false\n"
    "  block:\n"
    "    block_sizes: [2, 8]\n"
    "    blocks: [{block: rack1, nodes: 'n[1-2]'}, {block: rack2, nodes: 'n[3-4]'}]\n"
    "- topology: fabric\n"
    "  cluster_default: true\n"
    "  tree:\n"
    "    switches:\n"
    "      - {switch: spine, children: 'leaf[1-2]'}\n"
    "      - {switch: leaf1, nodes: 'n[1-4]'}\n"
    "      - {switch: leaf2, nodes: 'n[5-8]'}\n"
    "- topology: none\n"
    "  flat: true\n";

static const GpusimCluster *site_with(const char *conf, const char *name, const char *text)
{
    temp_file("site/slurm.conf", conf);
    temp_file(text_of("site/%s", name), text);
    return cluster_from(LIST(temp_path("site")), NULL, NULL);
}

static const char *yaml_of(const GpusimCluster *cluster)
{
    return keep(gpusim_cluster_to_yaml(cluster), g_free);
}

static const char *warnings_in(const GpusimCluster *cluster)
{
    return joined(warnings_get(cluster->warnings));
}

Test(topology_files, conf_is_read_beside_slurm_conf)
{
    temp_file("topology.conf",
              "# racks\nBlockSizes=4,8\nblockname=a nodes=n[1-4]\nBlockName=b Nodes=n[5-8],gone\n");
    const char *path = temp_file("slurm.conf", NODES "TopologyPlugin=topology/block\n");
    const Topology *topology = cluster_from(LIST(path), NULL, NULL)->partitions[0].topology;
    cr_expect(topology->kind == TOPOLOGY_BLOCK && topology->base_size == 4 && topology->block_levels == 3);
    cr_expect(topology->leaf_of[3] == 0 && topology->leaf_of[4] == 1);
}

Test(topology_files, yaml_gives_each_partition_its_own_and_reads_back)
{
    const GpusimCluster *cluster = site_with(
        NODES "TopologyPlugin=topology/block\nPartitionName=a Nodes=ALL\n"
              "PartitionName=b Nodes=n[1-4] Topology=racks\nPartitionName=c Nodes=ALL Topology=none\n",
        "topology.yaml", topology_yaml);
    const GpusimCluster *both[] = {cluster, cluster_from_text(yaml_of(cluster))};
    for (gsize i = 0; i < G_N_ELEMENTS(both); i++) {
        const Partition *partitions = both[i]->partitions;
        cr_expect(partitions[0].topology->kind == TOPOLOGY_TREE && partitions[0].topology->trees->len == 1);
        cr_expect(partitions[1].topology->base_size == 2 && partitions[1].topology->block_levels == 5);
        cr_expect(partitions[2].topology->kind == TOPOLOGY_FLAT);
    }
    cr_expect_str_eq(yaml_of(both[1]), yaml_of(cluster));
}

Test(topology_files, disguise_hides_their_names)
{
    const GpusimCluster *cluster =
        site_with(NODES "PartitionName=b Nodes=n[1-4] Topology=racks\n", "topology.yaml", topology_yaml);
    GpusimTrace *trace = (GpusimTrace *)trace_from_text("job_id,submit,runtime\n1,0,1\n");
    const char *yaml = keep(gpusim_disguise(trace, cluster), g_free);
    cr_expect_not(contains(yaml, "rack") || contains(yaml, "fabric") || contains(yaml, "spine"), "%s", yaml);
    cr_expect_eq(cluster_from_text(yaml)->partitions[0].topology->kind, TOPOLOGY_BLOCK);
}

Test(topology_files, scontrol_lists_larger_blocks_after_the_base_ones)
{
    temp_file("site/topology.yaml", "- topology: default\n  cluster_default: true\n");
    const Topology *topology = site_with(NODES "TopologyPlugin=topology/block\n", "topology.txt",
                                         "BlockName=a BlockIndex=0 Nodes=n[1-4] BlockSize=4\n"
                                         "BlockName=b BlockIndex=1 Nodes=n[5-8] BlockSize=4\n"
                                         "AggregatedBlock=a,b BlockIndex=2 Nodes=n[1-8] BlockSize=8\n")
                                   ->partitions[0]
                                   .topology;
    cr_expect(topology->units->len == 2 && topology->base_size == 4 && topology->block_levels == 3);
}

Test(topology_files, scontrol_lists_nodes_on_upper_switches_too)
{
    const GpusimCluster *cluster = site_with(NODES "TopologyPlugin=topology/tree\n", "topology.txt",
                                             "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-8] Switches=a,b\n"
                                             "SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-4]\n"
                                             "SwitchName=b Level=0 LinkSpeed=1 Nodes=n[5-8]\n");
    cr_expect_eq(cluster->partitions[0].topology->leaf_of[7], 2);
    cr_expect_not(contains(warnings_in(cluster), "witch"), "%s", warnings_in(cluster));
}

Test(topology_files, what_is_missing_or_unused_gets_a_warning)
{
    static const char *const cases[][2] = {
        {"TopologyPlugin=topology/tree\n", "switches were not given"},
        {"SwitchName=a Nodes=n[1-8]\n", "no effect without a TopologyPlugin"},
        {"TopologyPlugin=topology/3d_torus\n", "not modelled"},
        {"PartitionName=p Nodes=ALL Topology=racks\n", "topology racks, which is not defined"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const GpusimCluster *cluster = cluster_from_text(text_of(NODES "%s", cases[i][0]));
        cr_expect_eq(cluster->partitions[0].topology->kind, TOPOLOGY_FLAT);
        assert_contains(warnings_in(cluster), cases[i][1]);
    }
    assert_contains(
        warnings_in(cluster_from_text(NODES "TopologyPlugin=topology/tree\nSwitchName=a Nodes=n[1-6]\n")),
        "n[7-8]");
}

Test(topology_files, errors_name_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"tree\nSwitchName=a Switches=b\n", ":3: switch a is above b, which no SwitchName"},
        {"tree\nSwitchName=a Switches=b\nSwitchName=b Switches=a\n", "form a loop"},
        {"block\nBlockName=a Nodes=n1\nBlockSizes=4,12\n", ":4: BlockSizes"},
        {"block\nBlockName=a Nodes=n1\nBlockSizes=0\n", ":4: BlockSizes"},
        {"three\n", ":2: TopologyPlugin"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(cluster_refusal(text_of(NODES "TopologyPlugin=topology/%s", cases[i][0])),
                        cases[i][1]);
    assert_contains(cluster_refusal("- topology: t\n  tree:\n    switches:\n      - nodes: n1\n"),
                    ":4: expected an item with \"switch: NAME\"");
}

Test(topology_files, another_one_replaces_the_topology_and_nothing_else)
{
    const char *conf = NODES "TopologyPlugin=topology/block\n";
    const GpusimCluster *site = site_with(conf, "topology.conf", "BlockName=a Nodes=n[1-8]\nBlockSizes=8\n");
    const char *paths[] = {
        temp_file("new/topology.conf", "BlockName=x Nodes=n[1-4]\nBlockName=y Nodes=n[5-8]\n"),
        temp_file("new/slurm.conf", conf)};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GpusimCluster) other =
            gpusim_cluster_overlay(site, LIST(paths[i]), NULL, "--try", NULL, NULL);
        const Topology *topology = other->partitions[0].topology;
        cr_expect(topology->units->len == 2 && topology->base_size == 4, "%s", paths[i]);
    }
}
