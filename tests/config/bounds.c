/* Cluster files that ask for more than any site has. */
#include "tests/support/load.h"

/* Of so many lines, each with its number in the middle. */
static const char *refusal_of_lines(const char *before, const char *after, int count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%d%s\n", before, i, after);
    return cluster_refusal(text->str);
}

Test(cluster_bounds, nodes_are_limited_in_one_list_and_in_all)
{
    assert_contains(cluster_refusal("NodeName=n[1-999999999999]"), "more than 262144 names");
    assert_contains(cluster_refusal("NodeName=n[1-9999][1-9999][1-9999]"), "more than 262144 names");
    assert_contains(cluster_refusal("NodeName=a[1-200000]\nNodeName=b[1-70000]"),
                    ":2: the cluster has more than");
}

Test(cluster_bounds, repeating_a_long_list_is_limited)
{
    temp_file("gres.conf", "Name=gpu Count=4096\n");
    g_autoptr(GError) error = NULL;
    cr_assert_null(
        gpusim_cluster_load(LIST(temp_file("slurm.conf", "NodeName=n[1-20000]\n")), NULL, NULL, &error));
    assert_contains(error->message, "gres.conf:1: the cluster's lines together name more than 5000000 hosts");
}

Test(cluster_bounds, lines_of_each_kind_are_limited)
{
    assert_contains(refusal_of_lines("Key", "=1", 1001), "more than 1000 unknown keys");
    assert_contains(refusal_of_lines("NodeName=DEFAULT Weight=", "", 2001), "more than 2000 DEFAULT lines");
    assert_contains(refusal_of_lines("NodeSet=s", " Nodes=a", 10001), "more than 10000");
    assert_contains(refusal_of_lines("KillWait=", "", 20002), "more than 20000 settings");
}

Test(cluster_bounds, a_file_may_not_include_itself)
{
    g_autoptr(GError) error = NULL;
    temp_file("b.conf", "Include a.conf\n");
    cr_assert_null(gpusim_cluster_load(LIST(temp_file("a.conf", "Include b.conf\n")), NULL, NULL, &error));
    assert_contains(error->message, "does a file include itself?");
}

Test(cluster_bounds, huge_numbers_are_refused_by_their_key)
{
    const char *cases[][2] = {
        {"NodeName=b CPUs=99999999999999999999", "CPUs"},
        {"NodeName=b Sockets=65535 CoresPerSocket=65535 ThreadsPerCore=1024", "CPUs"},
        {"NodeName=b RealMemory=1e30", "RealMemory"},
        {"NodeName=b Gres=gpu:99999999", "Gres"},
        {"PartitionName=p Nodes=a MaxTime=99999999999999-0", "MaxTime"},
        {"DownNodes=a StartTime=9223372036854775807", "StartTime"},
        {"DownNodes=a StartTime=9999-12-31T00:00 Duration=1e18", "Duration"},
        {"QOS=q GrpTRES=cpu=1e400", "GrpTRES"},
        {"QOS=q GrpTRES=mem=1e308P", "GrpTRES"},
        {"QOS=q UsageFactor=1e300", "UsageFactor"},
        {"PriorityWeightTRES=cpu=1e300", "PriorityWeightTRES"},
        {"User=u Account=a RawUsage=1e300", "RawUsage"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(cluster_refusal(text_of("NodeName=a\n%s\n", cases[i][0])), cases[i][1]);
}

Test(cluster_bounds, included_text_is_limited_in_all)
{
    g_autofree char *comment = g_strnfill(1 << 20, '#');
    g_autoptr(GString) includes = g_string_new("NodeName=a\n");
    for (int i = 0; i < 64; i++)
        g_string_append_printf(includes, "Include %s\n", i == 0 ? temp_file("long", comment) : "long");
    assert_contains(cluster_refusal(includes->str),
                    "long:1: the configuration has more than 2000000 lines or 64 MiB");
}

Test(cluster_bounds, gpu_types_are_limited)
{
    g_autoptr(GString) text = g_string_new("NodeName=a Gres=");
    for (int i = 1; i <= 256; i++)
        g_string_append_printf(text, "gpu:t%d:1,", i);
    cr_assert_eq(cluster_info(cluster_from_text(text->str)).gpus, 256);
    assert_contains(cluster_refusal(g_string_append(text, "gpu:last:1")->str), "more than 256 types of GPU");
}

Test(cluster_bounds, an_inferred_cluster_has_the_same_limit_on_nodes)
{
    g_autoptr(GError) error = NULL;
    const GpusimTrace *trace =
        trace_from_text("job_id,submit,start,runtime,node_list\n1,0,0,9,a[1-200000]\n2,0,0,9,b[1-70000]\n");
    cr_assert_null(gpusim_cluster_load(NULL, NULL, trace, &error));
    assert_contains(error->message, "up to job 2, the jobs name more than 262144 nodes");
}
