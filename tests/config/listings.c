/* One real cluster as each of Slurm's commands listed it (formats/), against its slurm.conf. */
#include "model/cluster.h"
#include "tests/support/replay.h"

static const char *listing(const char *name)
{
    return source_path(text_of("tests/config/formats/%s", name));
}

/* The part of a cluster's YAML that begins with a title such as "nodes:". */
static const char *section_of(const GpusimCluster *cluster, const char *title)
{
    g_autofree char *yaml = gpusim_cluster_to_yaml(cluster);
    g_autoptr(GRegex) regex = g_regex_new(text_of("^%s\\n(^[- ].*\\n)+", title), G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    cr_assert(g_regex_match(regex, yaml, 0, &match), "no %s in %s", title, yaml);
    return keep(g_match_info_fetch(match, 0), g_free);
}

#define loaded(...) cluster_from(LIST(__VA_ARGS__), NULL, NULL)
#define beside_conf(...) loaded(listing("slurm.conf"), __VA_ARGS__)
#define assert_same(title, a, b) cr_assert_str_eq(section_of(a, title), section_of(b, title))

static const char *warnings_of(const GpusimCluster *cluster)
{
    return joined(gpusim_cluster_get_warnings(cluster));
}

/* A copy of a listing in which every match of a pattern is replaced. */
static const char *edited(const char *name, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = g_regex_replace(regex, file_text(listing(name)), -1, 0, replacement, 0, NULL);
    cr_assert_str_neq(text, file_text(listing(name)));
    return temp_file(name, text);
}

Test(listings, a_partition_that_is_shown_with_all_nodes_has_them_all)
{
    const char *partitions = edited("partitions.txt", "^ +Nodes=gpu.*", "   Nodes=ALL");
    const GpusimCluster *cluster = loaded(listing("nodes.txt"), partitions);
    cr_assert_eq(cluster->node_count, 5);
    cr_assert_eq(bitset_count(cluster->partitions[0].nodes, cluster->node_count), 5);
}

Test(listings, scontrol_gives_the_cluster_of_slurm_conf_in_either_layout_and_any_order)
{
    const GpusimCluster *conf = loaded(listing("slurm.conf"));
    const GpusimTrace *trace = trace_from_file(listing("jobs.sacct"), NULL);
    const char *config = listing("scontrol-show-config.txt");
    const char *all =
        text_of("$ scontrol show config\n%s%s%s", file_text(config), file_text(listing("partitions.txt")),
                file_text(listing("scontrol-show-node-busy.txt")));
    const GpusimCluster *listed[] = {
        loaded(config, listing("nodes.txt"), listing("partitions.txt")),
        loaded(listing("scontrol-show-partition-o.txt"), listing("scontrol-show-node-o.txt"), config),
        loaded(temp_file("all", all)),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(listed); i++) {
        assert_same("nodes:", listed[i], conf);
        assert_same("partitions:", listed[i], conf);
        cr_assert_str_empty(warnings_of(listed[i]));
        cr_assert(listed[i]->priority.fair_share == 10000 && listed[i]->priority.period_s == 60);
        cr_assert_str_eq(
            outline_of(replay_loaded(trace, listed[i], "slurm")),
            outline_of(replay_loaded(trace, conf, "slurm:release=22.05"))); /* as the listing says */
    }
}

Test(listings, sinfo_with_gres_gives_the_nodes_however_it_is_saved)
{
    const char *paths[] = {"\\A",
                           "sep= \nOur nodes\n\n",
                           " ",
                           "|",
                           " ",
                           ";",
                           "([^ \\n]+) ?",
                           "\"\\1\",",
                           "\\A.*\\n",
                           "",
                           "([^ \\n]+) ?",
                           "\\1                              "};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i += 2) {
        g_auto(GStrv) lines =
            gpusim_cluster_describe(loaded(edited("sinfo-gres.txt", paths[i], paths[i + 1])));
        cr_assert_str_eq(
            joined((const char *const *)lines),
            "NodeName=cpu[01-02] CPUs=16 RealMemory=64000\n"
            "NodeName=gpu[01-02] CPUs=32 RealMemory=256000 Gres=gpu:a100:4 Features=ampere\n"
            "NodeName=mig01 CPUs=32 RealMemory=256000 Gres=gpu:3g.40gb:2,gpu:1g.10gb:7\n"
            "PartitionName=cpu Nodes=cpu[01-02]\nPartitionName=gpu Nodes=gpu[01-02],mig01 Default=YES");
    }
}

Test(listings, listings_that_each_tell_a_part_add_up)
{
    const GpusimCluster *cluster =
        loaded(listing("sinfo.txt"), listing("sinfo-N-l.txt"), listing("sinfo-gres.txt"));
    assert_same("nodes:", cluster, loaded(listing("slurm.conf")));
    cr_assert_eq(cluster->partitions[cluster->default_partition].max_limit_s, 604800);
    assert_contains(warnings_of(cluster), "scontrol show config");
    assert_contains(warnings_of(loaded(listing("nodes.txt"))), "scontrol show partition");
}

Test(listings, what_holds_too_little_is_refused_with_the_cause)
{
    const char *cases[][2] = {
        {"sinfo.txt", "but not the CPUs, memory and GPUs (GRES)"},
        {"partitions.txt",
         "lists 5 nodes, but not the CPUs, memory and GPUs (GRES) of gpu01; add the output of scontrol"},
        {"sinfo-N-l.txt", "but not the GPUs (GRES)"},
        {"scontrol-show-config.txt", "no nodes are defined; add the output of scontrol show node"},
        {"sacctmgr-qos.txt", "is cut short"},
        {"sacctmgr-tres.txt", "but of TRES"},
        {"jobs.sacct", "Jobs go to --trace"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(cluster_refusal(file_text(listing(cases[i][0]))), cases[i][1]);
    assert_contains(cluster_refusal("normal|cpu=10|4|8\n"), "no header names its columns");
}

Test(listings, sinfo_cells_that_may_be_wrong_are_refused)
{
    assert_contains(cluster_refusal("NODELIST CPUS GRES\ng[1-2] 32+ gpu:4\n"), "nodes that differ");
    assert_contains(
        cluster_refusal("NODELIST  CPUS  GRES                \nmig01     32    gpu:3g.40gb:2,gpu:1g\n"),
        "may be cut short");
    assert_contains(cluster_refusal("NODELIST CPUS GRES\ng1 32 gpu:4(S:0-\n"), "may be cut short");
}

Test(listings, a_replay_needs_the_cpus_that_a_count_of_gpus_does_not)
{
    const char *path = temp_file("sinfo", "g1 gpu:4(S:0) gpu:1(IDX:0)\n");
    const GpusimTrace *trace = trace_from_text("submit,runtime\n0,1\n");
    g_autoptr(GError) error = NULL;
    cr_assert_eq(cluster_info(loaded(path)).gpus, 4);
    cr_assert_null(gpusim_cluster_load(LIST(path), NULL, trace, &error));
    assert_contains(error->message, "but not the CPUs of g1");
    cr_assert_eq(cluster_info(cluster_from(LIST(path), LIST("NodeName=DEFAULT CPUs=8"), trace)).cpus, 8);
}

Test(listings, sacctmgr_gives_the_same_in_every_form)
{
    const GpusimCluster *dump = beside_conf(listing("sacctmgr-dump.txt"));
    const GpusimCluster *table = beside_conf(listing("assoc.txt"));
    const GpusimCluster *qos = beside_conf(listing("qos.txt"));
    assert_same("qos:", beside_conf(listing("sacctmgr-qos-P.txt")), qos);
    assert_same("qos:", beside_conf(edited("sacctmgr-qos-P.txt", "\\A.*\\n", "")), qos);
    assert_same("qos:", beside_conf(edited("qos.txt", "\\|", ";")), qos);
    assert_same("accounts:", beside_conf(listing("sacctmgr-assoc.txt")), table);
    assert_same("accounts:", beside_conf(edited("sacctmgr-assoc.txt", "\\A.*\\n.*\\n", "")), table);
    assert_same("accounts:", beside_conf(edited("assoc.txt", "\\A.*\\n", "")), table);
    assert_same("accounts:", beside_conf(edited("sshare-l-P.txt", "\\A.*\\n", "")),
                beside_conf(listing("sshare.txt")));
    assert_same("accounts:", beside_conf(edited("sshare-l-P.txt", "([^|\\n]*)\\|", " \\1 |")),
                beside_conf(listing("sshare.txt")));
    assert_same("reservations:", beside_conf(listing("scontrol-show-reservation-o.txt")),
                beside_conf(listing("reservations.txt")));
    const char *physics = "- name: physics\n  Parent: science\n  Fairshare: 2\n  GrpTRES: gres/gpu=16\n";
    assert_contains(section_of(beside_conf(listing("sacctmgr-assoc-tree.txt")), "accounts:"), physics);
    assert_contains(section_of(dump, "accounts:"),
                    "physics, Parent: science, Fairshare: 2, GrpTRES: gres/gpu=16");
}

Test(listings, a_node_that_was_drained_when_listed_counts_as_up_and_is_named)
{
    const GpusimCluster *cluster =
        cluster_from_text("NodeName=a CPUTot=4 Gres=(null) State=IDLE+DRAIN Reason=CPUTot=9\n"
                          "NodeName=b CPUTot=4 Gres=(null) State=FUTURE\n");
    cr_assert(!cluster->nodes[0].down && cluster->nodes[0].cpus == 4 && cluster->nodes[1].down);
    assert_contains(warnings_of(cluster), "down or drained: a.");
}

Test(listings, a_listed_partition_keeps_its_job_defaults_and_inherits_preemption)
{
    const char *path =
        edited("partitions.txt", "JobDefaults=\\(null\\)", "JobDefaults=DefCpuPerGPU=6,DefMemPerGPU=9");
    const Partition *partition = loaded(path, listing("nodes.txt"))->partitions;
    cr_assert(partition->default_gpu_cpus == 6 && partition->default_gpu_mem_mb == 9);
    cr_assert_eq(partition->preempt_mode, PREEMPT_INHERIT);
}

Test(listings, slurm_conf_goes_before_a_listing)
{
    const GpusimCluster *cluster = loaded(edited("nodes.txt", "a100:4", "a100:8"), listing("slurm.conf"));
    cr_assert_eq(cluster_info(cluster).gpus, 17);
    assert_contains(warnings_of(cluster), "the listing is ignored");
}

Test(listings, torque_properties_are_features)
{
    g_auto(GStrv) lines =
        gpusim_cluster_describe(cluster_from_text("head\n\f\nn1:ts\tfast np=8 gpus=2 ib # new\n"));
    cr_assert_str_eq(joined((const char *const *)lines),
                     "NodeName=head CPUs=1\nNodeName=n1 CPUs=8 Gres=gpu:2 Features=fast,ib");
}

Test(listings, a_spreadsheet_may_list_the_nodes)
{
    g_auto(GStrv) lines = gpusim_cluster_describe(
        cluster_from_text("name,cpus,memory,gpus,gpu_type\ng[1-2],8,2G,4,t4\nc,2,9,,\n"));
    cr_assert_str_eq(joined((const char *const *)lines),
                     "NodeName=c CPUs=2 RealMemory=9\nNodeName=g[1-2] CPUs=8 RealMemory=2048 Gres=gpu:t4:4");
}

Test(listings, plus_and_minus_edit_a_list)
{
    const GpusimCluster *cluster =
        cluster_from(LIST(listing("slurm.conf"), listing("reservations.txt")),
                     LIST("ReservationName=course Flags+=FLEX Accounts+=physics Accounts-=teaching",
                          "SchedulerParameters=defer,bf_window=5; SchedulerParameters+=bf_window=9"),
                     NULL);
    assert_contains(section_of(cluster, "reservations:"), "Flags: 'FLEX,DAILY', Accounts: physics}");
    cr_assert_str_eq(cluster_setting(cluster, "SchedulerParameters"), "defer,bf_window=9");
    assert_contains(cluster_refusal("NodeName=a CPUs+=2"), "works only on a short list");
}

Test(listings, a_spreadsheets_totals_are_no_node_and_its_headings_may_have_units)
{
    const GpusimCluster *cluster = cluster_from_text("Node;CPUs;RAM (GB);GPUs;GPU type\n"
                                                     "g1;32;256;4;a100\ng2;32;256;4;a100\nTotal;64;512;8;\n");
    cr_assert_eq(cluster->node_count, 2);
    cr_assert_eq(cluster->nodes[0].mem_mb, 262144);
    cr_assert_neq(cluster_find_gpu_type(cluster, "a100"), 0);
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), ":4: passed over a row of totals");
    cr_assert_eq(cluster_from_text("name,cpus,gpus\nn1,4,0\ntotal1,4,0\n")->node_count, 2);
}

static const char *described(const char *text)
{
    g_auto(GStrv) lines = gpusim_cluster_describe(cluster_from_text(text));
    return joined((const char *const *)lines);
}

Test(listings, gpus_may_be_counted_as_people_write_them)
{
    const char *const four[] = {"4 x a100", "4xa100", "4× a100", "a100 x4", "4 (a100)", "a100:4"};
    for (gsize i = 0; i < G_N_ELEMENTS(four); i++) {
        const char *expected = "NodeName=g CPUs=8 Gres=gpu:a100:4";
        cr_assert_str_eq(described(text_of("name,cpus,gpus\ng,8,%s\n", four[i])), expected);
        cr_assert_str_eq(described(text_of("nodes:\n- name: g\n  cpus: 8\n  gpus: %s\n", four[i])), expected);
    }
    cr_assert_str_eq(described("name,cpus,gpus,gpu_type\nc1,8,none,\nc2,8,-,-\ng,8,2,N/A\n"),
                     "NodeName=c[1-2] CPUs=8\nNodeName=g CPUs=8 Gres=gpu:2");
    assert_contains(cluster_refusal("name,cpus,gpus\ng,8,RTX 4090\n"), "such as 4 x A100");
    assert_contains(cluster_refusal("nodes:\n- {name: g, gpus: 4, gpu_type: t4}\n"), "gpus: {a100: 4}");
}

Test(listings, a_row_for_a_kind_of_node_is_not_taken_for_one_node)
{
    assert_contains(cluster_refusal("name,count,cpus,gpus\ndgx,4,8,8\n"), "counts 4 nodes");
    assert_contains(cluster_refusal("name,nodes,cpus,gpus\ndgx,4,8,8\n"), "gpu[1-4]");
    cr_assert_eq(cluster_from_text("name,count,cpus,gpus\ndgx[1-4],4,8,8\n")->node_count, 4);

    const GpusimCluster *cluster = cluster_from_text("name,cpus,memory,gpus,queue\ng02-g04,8,512,1,long\n");
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), "a range is written n[2-4]");
    assert_contains(joined(gpusim_cluster_get_warnings(cluster)), "Memory (GB)");
    assert_contains(described("name,cpus,gpus,queue\ng,8,1,long\n"), "PartitionName=long Nodes=g");
}
