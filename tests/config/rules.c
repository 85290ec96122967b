/* Priority, preemption, licences, shared GPUs and what must be turned on. */
#include "tests/config/changed.h"

#define CONF "SelectType=select/cons_tres\n" TWO_NODES "\n"

Test(rules, defaults_are_those_of_slurm)
{
    const GpusimCluster *cluster = cluster_from_text(CONF);
    cr_assert(cluster->from_slurm_conf && !cluster->priority.multifactor);
    cr_assert(cluster->priority.max_age_s == 604800 && cluster->priority.half_life_s == 604800);
    cr_assert(cluster->priority.period_s == 300 && cluster->priority.dampening == 1);
    cr_assert(cluster->preemption.mode == PREEMPT_OFF && cluster->preemption.requeues);
    cr_assert(cluster->partitions[0].job_factor == 1 && cluster->partitions[0].own_qos == -1);
    cr_assert_str_empty(cluster_warnings(cluster));
}

Test(rules, a_weight_turns_multifactor_on_unless_the_type_is_basic)
{
    cr_assert(changed(NULL, "PriorityWeightQOS=5")->priority.multifactor);
    const GpusimCluster *basic = changed(NULL, "PriorityWeightQOS=5;PriorityType=priority/basic");
    cr_assert_not(basic->priority.multifactor);
    assert_contains(cluster_warnings(basic), "--set PriorityType=priority/multifactor");
}

Test(rules, age_needs_slurmdbd_only_with_a_slurm_conf)
{
    const GpusimCluster *without = cluster_from_text(CONF "PriorityWeightAge=9\n");
    cr_assert_eq(without->priority.age, 0);
    assert_contains(cluster_warnings(without), "--set AccountingStorageType=accounting_storage/slurmdbd");
    cr_assert_eq(
        cluster_from_text(CONF "PriorityWeightAge=9\nAccountingStorageType=accounting_storage/slurmdbd")
            ->priority.age,
        9);
    cr_assert_eq(changed(NULL, "PriorityWeightAge=9")->priority.age, 9);
}

Test(rules, limits_need_enforcing_and_tracking_only_with_a_slurm_conf)
{
    const char *limit = "QOS=normal MaxTRESPerUser=gres/gpu=4";
    const GpusimCluster *slurm = cluster_from(
        LIST(temp_file("slurm.conf", CONF "AccountingStorageTRES=gres/shard")), LIST(limit), NULL);
    cr_assert_not(slurm->accounting.enforces_limits);
    assert_contains(cluster_warnings(slurm), "--set AccountingStorageEnforce=limits");
    assert_contains(cluster_warnings(slurm), "--set AccountingStorageTRES=gres/gpu,gres/shard");

    const GpusimCluster *plain = changed(NULL, limit);
    cr_assert(plain->accounting.enforces_limits && plain->accounting.tracked_tres == NULL);
    cr_assert_str_empty(cluster_warnings(plain));
}

Test(rules, safe_implies_limits)
{
    const Accounting *accounting = &cluster_from_text(CONF "AccountingStorageEnforce=qos,safe")->accounting;
    cr_assert(accounting->enforces_limits && accounting->safe);
}

Test(rules, priority_flags_add_up)
{
    const PriorityRules *rules =
        &changed(NULL,
                 "PriorityFlags=MAX_TRES,no_fair_tree;PriorityFavorSmall=YES;PriorityUsageResetPeriod=WEEKLY")
             ->priority;
    cr_assert_eq(rules->flags, PRIORITY_MAX_TRES | PRIORITY_NO_FAIR_TREE | PRIORITY_FAVOR_SMALL);
    cr_assert_eq(rules->reset, RESET_WEEKLY);
}

Test(rules, a_suffix_divides_a_billing_weight)
{
    const GArray *billing =
        changed(NULL, "PartitionName=p Nodes=ALL TRESBillingWeights=\"Mem=0.25G,GRES/gpu=8\"")
            ->partitions[0]
            .billing;
    cr_assert_eq(g_array_index(billing, TresAmount, 0).amount, 0.25 / 1024);
    cr_assert_str_eq(g_array_index(billing, TresAmount, 1).tres, "gres/gpu");
    cr_assert_eq(g_array_index(billing, TresAmount, 1).amount, 8);
}

Test(rules, the_old_priority_sets_tier_and_factor_and_a_change_moves_only_one)
{
    const char *path = temp_file("slurm.conf", CONF "PartitionName=p Nodes=ALL Priority=7");
    const Partition *partition =
        cluster_from(LIST(path), LIST("PartitionName=p PriorityTier=2"), NULL)->partitions;
    cr_assert(partition->tier == 2 && partition->job_factor == 7);
}

Test(rules, a_partition_has_its_own_qos_cap_and_preemption)
{
    const Partition *partition =
        changed(
            NULL,
            "QOS=a;QOS=b;PartitionName=p Nodes=ALL QOS=B MaxCPUsPerNode=6 PreemptMode=CANCEL GraceTime=90")
            ->partitions;
    cr_assert(partition->own_qos == 1 && partition->max_node_cpus == 6);
    cr_assert(partition->preempt_mode == PREEMPT_CANCEL && partition->grace_s == 90);
    assert_contains(change_refusal("PartitionName=p Nodes=ALL QOS=b"), "expected a QOS");
}

Test(rules, gang_and_topology_get_a_warning)
{
    const GpusimCluster *cluster =
        changed(NULL, "PreemptType=preempt/"
                      "qos;PreemptMode=SUSPEND,GANG;PreemptExemptTime=0:45;TopologyPlugin=topology/tree");
    cr_assert(cluster->preemption.type == PREEMPT_BY_QOS && cluster->preemption.mode == PREEMPT_SUSPEND);
    cr_assert_eq(cluster->preemption.exempt_s, 45);
    assert_contains(cluster_warnings(cluster), "GANG is not modelled");
    assert_contains(cluster_warnings(cluster), "switches were not given");
}

Test(rules, a_change_replaces_all_scheduler_parameters)
{
    const char *path =
        temp_file("slurm.conf", CONF "SchedulerParameters=bf_busy_nodes,preempt_youngest_first");
    const GpusimCluster *before = cluster_from(LIST(path), NULL, NULL);
    const GpusimCluster *after = cluster_from(LIST(path), LIST("schedulerparameters=bf_window=60"), NULL);
    cr_assert(before->preemption.youngest_first && !after->preemption.youngest_first);
    assert_contains(cluster_warnings(before), "bf_busy_nodes is not modelled");
    cr_assert_str_eq(g_hash_table_lookup(after->settings, "SchedulerParameters"), "bf_window=60");
    cr_assert_str_empty(cluster_warnings(after));
}

Test(rules, a_mistyped_word_is_an_error_in_a_change_and_a_warning_in_a_file)
{
    assert_contains(change_refusal("SchedulerParameters=bf_windw=60"), "did you mean bf_window?");
    assert_contains(change_refusal("SchedulerParameters=bf_window=2d"), "expected a whole number");
    assert_contains(change_refusal("SchedulerType=sched/backfil"), "sched/backfill");
    assert_contains(cluster_warnings(cluster_from_text(CONF "SchedulerParameters=bf_windw=60")),
                    "slurm.conf:3: SchedulerParameters: ignored");
}

Test(rules, a_licence_counts_one_unless_it_says)
{
    const GArray *licenses = changed(NULL, "Licenses=Matlab:10,ansys")->licenses;
    cr_assert_str_eq(g_array_index(licenses, TresAmount, 0).tres, "license/matlab");
    cr_assert(g_array_index(licenses, TresAmount, 0).amount == 10 &&
              g_array_index(licenses, TresAmount, 1).amount == 1);
}

Test(rules, shards_and_mps_are_split_over_the_gpus)
{
    const Node *nodes =
        changed(NULL, "NodeName=g1 Gres=shard:16,gpu:4;NodeName=g2 Gres=gpu:2,mps:200")->nodes;
    cr_assert(nodes[0].shards == 4 && nodes[0].mps == 0 && nodes[1].mps == 100);
    const Node *uneven = changed(NULL, "NodeName=g1 Gres=gpu:4,shard:6")->nodes;
    cr_assert(node_gpu_parts(uneven, 1) == 1 && node_gpu_parts(uneven, 2) == 2 &&
              node_count_parts(uneven) == 6);
}

Test(rules, cores_give_a_gpu_its_socket_unless_they_span_several)
{
    temp_file("gres.conf", "NodeName=g1 Name=gpu File=/dev/nvidia[0-2] Cores=4-7\n"
                           "NodeName=g1 Name=gpu File=/dev/nvidia3 Cores=0,1\n"
                           "NodeName=g2 Name=gpu File=/dev/nvidia[0-3] Cores=0-7\n");
    const Node *nodes = cluster_from_text(CONF)->nodes;
    cr_assert_arr_eq(nodes[0].gpu_sockets, ((gint32[]){1, 1, 1, 0}), 4 * sizeof(gint32));
    cr_assert_null(nodes[1].gpu_sockets);
}
