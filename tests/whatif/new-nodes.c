/* AddNodes= with hardware of its own. */
#include "tests/config/changed.h"
#include "tests/support/replay.h"

#define SITE                                                                                                 \
    "NodeName=c1 CPUs=16 RealMemory=1000; NodeName=g1 CPUs=8 RealMemory=2000 Gres=gpu:a100:2 Features=a100;" \
    "PartitionName=cpu Nodes=c1; PartitionName=gpu Nodes=g1 Default=YES;"

static const GpusimCluster *with(const char *line)
{
    return cluster_from(NULL, LIST(SITE, line), NULL);
}

static const Node *first_new(const GpusimCluster *cluster)
{
    return &cluster->nodes[cluster_find_node(cluster, "new1")];
}

static gboolean holds_new(const GpusimCluster *cluster, const char *partition)
{
    return bitset_has(cluster->partitions[cluster_find_partition(cluster, partition)].nodes,
                      (guint)cluster_find_node(cluster, "new1")) != 0;
}

Test(new_nodes, have_the_hardware_that_the_line_gives)
{
    const GpusimCluster *cluster =
        with("AddNodes=2 Sockets=2 CoresPerSocket=32 RealMemory=1T Gres=gpu:h100:8,shard:32");
    GpusimClusterInfo info = cluster_info(cluster);
    cr_assert(info.nodes == 4 && info.cpus == 24 + 128 && info.gpus == 2 + 16 &&
              info.mem_mb == 3000 + 2097152);
    cr_assert_str_eq(gpusim_cluster_get_gpu_type(cluster, "new2", 7), "h100");
    cr_assert_eq(first_new(cluster)->shards, 4);
    cr_assert_str_empty(first_new(cluster)->features);
    cr_assert(holds_new(cluster, "gpu") && !holds_new(cluster, "cpu"));
    assert_contains(cluster_warnings(cluster),
                    "gives no Partition=, so in that the new nodes are like node g1");

    const GpusimTrace *trace =
        trace_from_text("job_id,submit,runtime,gpus,gpu_type,cpus\n1,0,60,8,h100,64\n");
    cr_assert_str_eq(node_list_of(replay_loaded(trace, cluster, "backfill"), "1"), "new1");
}

Test(new_nodes, are_like_the_named_or_most_similar_node_in_the_rest)
{
    const Node *node = first_new(with("AddNodes=1 Like=g1 GPUs=h100:4"));
    cr_assert(node->cpus == 8 && node->mem_mb == 2000 && node->gpus == 4 &&
              strcmp(node->features, "a100") == 0);
    const GpusimCluster *cluster = with("AddNodes=1 CPUs=64");
    cr_assert(first_new(cluster)->gpus == 0 && first_new(cluster)->mem_mb == 1000 &&
              holds_new(cluster, "cpu"));
    cluster = with("AddNodes=1 Like=g1 Partition=cpu");
    cr_assert(first_new(cluster)->gpus == 2 && holds_new(cluster, "cpu") && !holds_new(cluster, "gpu"));
}

Test(new_nodes, a_mistake_is_refused)
{
    const char *const cases[][2] = {
        {"AddNodes=1 CPUs=8 Memory=512G", "RealMemory= gives a node's"},
        {"AddNodes=1 CPUs=9 Sockets=2", "not the product"},
        {"AddNodes=1 Gres=h100:4", "a form such as gpu:h100:4"},
        {"AddNodes=1 CPUs=8 Partition=nope", "there is no partition nope"},
        {"AddNodes=1 CPUs=8 RealMemroy=1G", "did you mean RealMemory?"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(change_refusal(cases[i][0]), cases[i][1]);
}
