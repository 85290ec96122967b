/* Slurm's JSON (json/) against the same cluster in slurm.conf's words. nodes.json and partitions.json are
 * from a real Slurm 25.11; the others are made after the source of Slurm 21.08 and 24.11. */
#include "tests/config/changed.h"

static const char *sample(const char *name)
{
    return source_path(text_of("tests/config/json/%s", name));
}

static const char *described(const char *const *paths, const char *const *changes)
{
    g_auto(GStrv) lines = gpusim_cluster_describe(cluster_from(paths, changes, NULL));
    return joined((const char *const *)lines);
}

Test(slurm_json, nodes_and_partitions_are_those_of_slurm_conf_but_for_what_a_warning_names)
{
    const char *const *unseen =
        LIST("PartitionName=gpu Default=YES DefCpuPerGPU=4; PartitionName=owner DefCpuPerGPU=8; "
             "PartitionName=short DefCpuPerGPU=4");
    const char *qos = temp_file("qos.txt", "Name|Priority\nownercap|0\n");
    const char *expected =
        described(LIST(sample("slurm.conf"), qos),
                  LIST("NodeName=a[01-04],v[01-03] GpuSockets=0,0,1,1", /* as in its gres.conf */
                       "NodeName=h[01-02] GpuSockets=0,0,0,0,1,1,1,1"));
    const char *joined_up =
        temp_file("both", text_of("$ scontrol --json show partition\n%s%s",
                                  file_text(sample("partitions.json")), file_text(sample("nodes.json"))));
    cr_assert_str_eq(described(LIST(sample("nodes.json"), sample("partitions.json"), qos), unseen), expected);
    cr_assert_str_eq(described(LIST(joined_up, qos), unseen), expected);
    assert_contains(joined(gpusim_cluster_get_warnings(cluster_from(LIST(joined_up), NULL, NULL))),
                    "does not show the default partition, DefCpuPerGPU");
}

Test(slurm_json, nodes_alone_give_hardware_and_partitions_even_as_a_bare_list)
{
    const char *text = file_text(sample("nodes.json"));
    const char *bare =
        text_of("%.*s", (int)(strstr(text, ", \"errors\"") - strchr(text, '[')), strchr(text, '['));
    GpusimClusterInfo info = cluster_info(cluster_from_text(bare));
    cr_assert(info.nodes == 12 && info.gpus == 44 && info.cpus == 536 && info.partitions == 5);
}

Test(slurm_json, old_releases_have_other_names_and_a_bit_for_memory_per_cpu)
{
    cr_assert_str_eq(
        described(LIST(sample("old.json")), NULL),
        described(
            NULL,
            LIST("NodeName=g1 Sockets=2 CoresPerSocket=16 RealMemory=256000 Gres=gpu:a100:4 Features=ib,fast",
                 "NodeName=g1 GpuSockets=0,0,1,1",
                 "PartitionName=gpu Nodes=g1 Default=YES LLN=YES DefMemPerCPU=4000 MaxMemPerNode=128000 "
                 "MaxNodes=2 PriorityTier=3")));
}

Test(slurm_json, shares_are_the_oversubscription_of_a_partition)
{
    const char *cases[][2] = {{"0", "EXCLUSIVE"}, {"4", "YES:4"}, {"2.0", "YES:2"}, {"32770", "FORCE:2"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *path =
            temp_file("p", text_of("{\"partitions\": [{\"name\": \"p\", \"nodes\": {\"configured\": \"g1\"}, "
                                   "\"maximums\": {\"shares\": %s}}]}",
                                   cases[i][0]));
        assert_contains(described(LIST(sample("old.json"), path), NULL),
                        text_of("OverSubscribe=%s", cases[i][1]));
    }
}

Test(slurm_json, qos_associations_usage_and_reservations_are_as_sacctmgr_would_set_them)
{
    const char *const *lines = LIST(
        "QOS=low; QOS=high Priority=100 Flags=DenyOnLimit,NoDecay UsageFactor=2.5 Preempt=low "
        "PreemptMode=REQUEUE "
        "PreemptExemptTime=1:30 GraceTime=0:30 GrpJobs=9 GrpSubmitJobs=50 MaxJobsPerUser=2 "
        "MaxSubmitJobsPerUser=7 "
        "MaxWall=2-0 GrpTRES=gres/gpu=16 MaxTRESPerUser=mem=64G,gres/gpu:a100=4",
        "Account=vision Fairshare=30 GrpTRES=gres/gpu=8",
        "User=ana Account=vision Fairshare=parent DefaultQOS=high MaxJobs=3 RawUsage=5000 "
        "GrpTRESRaw=cpu=83,gres/gpu=10",
        "ReservationName=class Nodes=a01 StartTime=2025-03-10T06:00 Duration=12:00:00 Flags=WEEKLY Users=ana "
        "CoreCnt=8 TRES=gres/gpu=2");
    cr_assert_str_eq(as_yaml(LIST(sample("slurm.conf"), sample("accounting.json")), NULL),
                     as_yaml(LIST(sample("slurm.conf")), lines));
}

Test(slurm_json, other_kinds_are_refused_as_what_they_are)
{
    const char *cases[][2] = {
        {"{\"jobs\": [], \"meta\": {}}", "Jobs go to --trace"},
        {"{\"licenses\": [], \"meta\": {}}", "JSON of licenses, which is not read; give scontrol show node"},
        {"{\"slurm_conf\": {}, \"meta\": {}}", "scontrol show config without --json"},
        {"{\"nodes\": [], \"errors\": [{\"error\": \"Unable to contact\"}]}", "(Unable to contact)"},
        {"{\"nodes\": [{\"gres_used\": \"\"}]}", "a node has no \"name\""},
        {"{\"meta\": {},\n\"nodes\": [", ":2: not valid JSON"},
        {"nodes:\n- name: g1\n  gres_used: ''\nmeta:\n  plugin: x\n", "with --yaml"},
        {"{\"errors\": [], \"partitions\": [{\"name\": \"p\", \"default_memory_per_cpu\": -9.2e18}]}",
         "DefMemPerCPU has been rounded"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(cluster_refusal(cases[i][0]), cases[i][1]);
    cr_assert_eq(cluster_info(cluster_from_text("{\"nodes\": [{\"name\": \"g[1-2]\", \"cpus\": 4}]}")).cpus,
                 8);
}
