#include "model/cluster.h"
#include "tests/support/load.h"

static const char *described(const char *text)
{
    g_auto(GStrv) lines = gpusim_cluster_describe(cluster_from_text(text));
    return joined((const char *const *)lines);
}

Test(cluster_yaml, it_says_what_slurm_conf_says)
{
    cr_assert_str_eq(described("version: 1\n"
                               "nodes:\n"
                               "  - name: g[1-2]\n"
                               "    cpus: 32\n"
                               "    memory: 2G\n"
                               "    gpus: {a100: 4, t4: 1}\n"
                               "    features: [ib, nvlink]\n"
                               "partitions:\n"
                               "  - {name: gpu, default: true, max_time: 2-00:00:00}\n"
                               "settings: {def_mem_per_cpu: 50}\n"),
                     "NodeName=g[1-2] CPUs=32 RealMemory=2048 Gres=gpu:a100:4,gpu:t4:1 Features=ib,nvlink\n"
                     "PartitionName=gpu Nodes=g[1-2] Default=YES MaxTime=2-00:00:00 DefMemPerCPU=50");
}

Test(cluster_yaml, gpus_may_be_a_count_or_a_type_with_one)
{
    cr_assert_str_eq(described("nodes: [{name: a, gpus: 2}, {name: b, gpus: \"v100:8\"}]"),
                     "NodeName=a CPUs=1 Gres=gpu:2\nNodeName=b CPUs=1 Gres=gpu:v100:8");
}

Test(cluster_yaml, cores_follow_from_cpus_and_sockets)
{
    cr_assert_str_eq(described("nodes: [{name: a, cpus: 64, sockets: 2, threads: 2}]"),
                     "NodeName=a CPUs=64 Sockets=2 CoresPerSocket=16 ThreadsPerCore=2");
}

Test(cluster_yaml, it_may_begin_with_comments_in_any_script)
{
    cr_assert_eq(cluster_from_text("# Ålesund lab\n\nnodes: [{name: a}]")->node_count, 1);
}

Test(cluster_yaml, errors_name_the_line_and_the_cause)
{
    assert_contains(cluster_refusal("nodes:\n  - name: a\n    wieght: 4\n"),
                    ":3: unknown key wieght; did you mean Weight?");
    assert_contains(cluster_refusal("nodes:\n  - cpus: 4\n"), ":2: expected a name");
    assert_contains(cluster_refusal("nodes:\n\t- name: a\n"), ":2: not valid YAML");
    assert_contains(cluster_refusal("version: 2\n"), "needs a newer gpusim");
    assert_contains(cluster_refusal("node: []\n"), "expected version, nodes, partitions");
}

Test(cluster_yaml, a_value_that_holds_itself_is_refused)
{
    assert_contains(cluster_refusal("nodes: [{name: a, gpus: &x {b: *x}}]"),
                    "names no value that ends before it");
}
