/* QOS and associations, from listings, YAML and changes. */
#include "tests/config/changed.h"

#define TREE                                                                                    \
    "Account|User|Share|MaxJobs|Def QOS\nroot||1||\n science||70|5|long\n  physics||2|5|long\n" \
    "   physics|alice|parent|5|long\n teaching||30||\n  teaching|alice|1||\n"

static const Qos *qos_named(const GpusimCluster *cluster, const char *name)
{
    int index = accounting_find_qos(&cluster->accounting, name);
    cr_assert_geq(index, 0);
    return &g_array_index(cluster->accounting.qos, Qos, index);
}

static const Association *association(const GpusimCluster *cluster, const char *account, const char *user)
{
    const Association *found = NULL;
    for (guint i = 0; i < cluster->accounting.associations->len; i++) {
        const Association *each = &g_array_index(cluster->accounting.associations, Association, i);
        cr_assert_lt(each->parent, (int)i);
        if (g_str_equal(each->account, account) && g_str_equal(each->user, user))
            found = each;
    }
    cr_assert_not_null(found, "no association of %s and %s", account, user);
    return found;
}

static const char *parent_of(const GpusimCluster *cluster, const char *account)
{
    return g_array_index(cluster->accounting.associations, Association,
                         association(cluster, account, "")->parent)
        .account;
}

/* -1 if it is not set. */
static double limit(const GArray *limits, LimitKind kind, const char *tres)
{
    for (guint i = 0; i < limits->len; i++)
        if (g_array_index(limits, Limit, i).kind == kind &&
            g_str_equal(g_array_index(limits, Limit, i).tres, tres))
            return g_array_index(limits, Limit, i).value;
    return -1;
}

Test(accounting, a_qos_table_gives_priority_preemption_and_limits)
{
    const Qos *qos = qos_named(
        changed("Name|Priority|GraceTime|Preempt|PreemptMode|Flags|UsageFactor|GrpTRES|MaxWall|MaxJobsPU\n"
                "Long|10|00:02:00|low|cluster|DenyOnLimit|0.500000|gres/gpu:a100=4,mem=2G|1-00:00:00|3\n",
                NULL),
        "long");
    cr_assert(qos->priority == 10 && qos->grace_s == 120 && qos->usage_factor == 0.5);
    cr_assert(qos->flags == QOS_DENY_ON_LIMIT && qos->preempt_mode == PREEMPT_INHERIT &&
              qos->preempt_exempt_s == -1);
    cr_assert_str_eq(qos->preempts, "low");
    cr_assert_eq(limit(qos->limits, LIMIT_GROUP_TRES, "gres/gpu:a100"), 4);
    cr_assert_eq(limit(qos->limits, LIMIT_GROUP_TRES, "mem"), 2048);
    cr_assert_eq(limit(qos->limits, LIMIT_JOB_WALL, ""), 1440);
    cr_assert_eq(limit(qos->limits, LIMIT_USER_JOBS, ""), 3);
}

Test(accounting, a_change_leaves_other_tres_alone_and_minus_one_clears)
{
    const GArray *limits =
        qos_named(changed("Name|MaxTRESPU|MaxJobsPU\nnormal|cpu=8,node=2,gres/gpu=2|3\n",
                          "QOS=normal MaxTRESPerUser=gres/gpu=4,node=-1 MaxJobsPerUser=-1 GrpNodes=5"),
                  "normal")
            ->limits;
    cr_assert_eq(limits->len, 3);
    cr_assert_eq(limit(limits, LIMIT_USER_TRES, "cpu"), 8);
    cr_assert_eq(limit(limits, LIMIT_USER_TRES, "gres/gpu"), 4);
    cr_assert_eq(limit(limits, LIMIT_GROUP_TRES, "node"), 5);
}

Test(accounting, mistakes_in_a_change_are_refused_with_a_way_out)
{
    assert_contains(change_refusal("QOS=normal MaxTRESPerUsr=cpu=4"), "did you mean MaxTRESPerUser?");
    assert_contains(change_refusal("QOS=normal GrpTRES=gpus=4"), "gres/gpu=4");
    assert_contains(change_refusal("QOS=normal Flags=DenyOnLimt"), "did you mean DenyOnLimit?");
    assert_contains(change_refusal("Acount=physics"), "did you mean Account?");
    assert_contains(change_refusal("User=nobody MaxJobs=1"), "add Account=");
    assert_contains(change_refusal("Account=a Parent=b;Account=b Parent=a"), "lies below itself");
}

Test(accounting, a_new_name_that_no_job_has_gets_a_warning)
{
    const GpusimTrace *trace = trace_from_text("submit,runtime,qos\n0,1,long\n");
    assert_contains(cluster_warnings(cluster_from(NULL, LIST(TWO_NODES, "QOS=lnog GrpJobs=1"), trace)),
                    "lnog is new");
    cr_assert_str_empty(cluster_warnings(cluster_from(NULL, LIST(TWO_NODES, "QOS=long GrpJobs=1"), trace)));
}

Test(accounting, limits_outside_the_default_columns_are_read_from_tables_dumps_and_yaml)
{
    const char *nodes = temp_file("nodes", TWO_NODES "\n");
    const char *expected = as_yaml(
        LIST(nodes),
        LIST("QOS=q Flags=Relative,PartitionMaxNodes,UsageFactorSafe GrpJobsAccrue=9 MaxJobsAccruePerUser=2 "
             "MaxJobsAccruePerAccount=4 MinPrioThreshold=70 LimitFactor=1.5 MaxTRESRunMinsPerUser=cpu=5 "
             "GrpTRESRaw=cpu=0",
             "Account=lab GrpJobsAccrue=6 MaxJobsAccrue=3 MinPrioThreshold=50 GrpTRESRaw=gres/gpu=8",
             "User=ann Account=lab"));
    assert_contains(expected, "gres/gpu=8");
    const char *qos = temp_file(
        "qos", "Name|Flags|GrpJobsAccrue|MaxJobsAccruePU|MaxJobsAccruePA|MinPrioThres|LimitFactor|"
               "MaxTRESRunMinsPU|GrpTRESRaw\n"
               "q|PartitionMaxNodes,Relative,UsageFactorSafe|9|2|4|70|1.500000|cpu=5|cpu=0,mem=0\n");
    const char *table =
        temp_file("assoc", "Account|User|GrpJobsAccrue|MaxJobsAccrue|MinPrioThres|GrpTRESRaw\n"
                           "root|||||\n lab||6|3|50|gres/gpu=8\n  lab|ann||||\n");
    const char *dump = temp_file(
        "dump",
        "Cluster - 'c'\nParent - 'root'\nAccount - 'lab':GrpJobsAccrue=6:MaxJobsAccrue=3:MinPrioThresh=50\n"
        "Parent - 'lab'\nUser - 'ann'\n");
    cr_expect_str_eq(as_yaml(LIST(nodes, qos, table), NULL), expected);
    cr_expect_str_eq(as_yaml(LIST(nodes, qos, dump), LIST("Account=lab GrpTRESRaw=gres/gpu=8")), expected);
    cr_expect_str_eq(as_yaml(LIST(temp_file("site.yaml", expected)), NULL), expected);
}

Test(accounting, limits_that_are_not_modelled_are_named)
{
    assert_contains(cluster_warnings(changed("Name|UsageThres\nnormal|0.5\n", NULL)), "UsageThreshold");
}

Test(accounting, indentation_gives_the_tree)
{
    const GpusimCluster *cluster = changed(TREE, NULL);
    cr_assert_str_eq(parent_of(cluster, "physics"), "science");
    cr_assert_str_eq(parent_of(cluster, "teaching"), "root");
    cr_assert_eq(association(cluster, "science", "")->shares, 70);
    cr_assert_eq(association(cluster, "physics", "alice")->shares, SHARES_OF_PARENT);
    cr_assert(association(cluster, "physics", "alice")->is_default &&
              !association(cluster, "teaching", "alice")->is_default);
}

Test(accounting, a_parent_may_be_listed_after_its_child)
{
    const GpusimCluster *cluster =
        changed("Account|User|Priority|Par Name\nphysics|||science\nscience||9|root\n", NULL);
    cr_assert_str_eq(parent_of(cluster, "physics"), "science");
    cr_assert_eq(association(cluster, "physics", "")->priority, 9);
}

Test(accounting, a_table_that_hides_its_tree_gets_a_warning)
{
    const GpusimCluster *cluster = changed("Account|User\nroot|\nscience|\nphysics|\nphysics|alice\n", NULL);
    cr_assert_str_eq(parent_of(cluster, "physics"), "root");
    assert_contains(cluster_warnings(cluster), "show assoc tree");
}

Test(accounting, a_change_to_an_account_reaches_those_that_only_repeated_its_value)
{
    const GpusimCluster *cluster = changed(TREE, "Account=science MaxJobs=9 DefaultQOS=short");
    cr_assert_eq(limit(association(cluster, "science", "")->limits, LIMIT_USER_JOBS, ""), 9);
    cr_assert_eq(association(cluster, "physics", "")->limits->len, 0);
    cr_assert_eq(association(cluster, "physics", "alice")->limits->len, 0);
    cr_assert_str_eq(association(cluster, "physics", "alice")->default_qos, "short");
}

Test(accounting, a_user_without_an_account_means_all_their_associations)
{
    const GpusimCluster *listed = changed(TREE, "User=alice MaxJobs=2");
    cr_assert_eq(limit(association(listed, "physics", "alice")->limits, LIMIT_USER_JOBS, ""), 2);
    cr_assert_eq(limit(association(listed, "teaching", "alice")->limits, LIMIT_USER_JOBS, ""), 2);

    const GpusimTrace *trace = trace_from_text("submit,runtime,user,account\n0,1,bob,art\n");
    const GpusimCluster *traced = cluster_from(NULL, LIST(TWO_NODES, "User=bob MaxJobs=2"), trace);
    cr_assert_eq(limit(association(traced, "art", "bob")->limits, LIMIT_USER_JOBS, ""), 2);
}

Test(accounting, only_the_named_cluster_is_read)
{
    const char *table = temp_file("assoc", "Cluster|Account|Share\nold|a|1\nlab|a|2\nnew|a|3\n");
    const GpusimCluster *cluster =
        cluster_from(LIST(temp_file("slurm.conf", "ClusterName=lab\n" TWO_NODES), table), NULL, NULL);
    cr_assert_eq(association(cluster, "a", "")->shares, 2);
}

Test(accounting, fixed_widths_are_read_unless_a_value_is_cut)
{
    const char *head = "      Name   Priority       GrpTRES \n---------- ---------- ------------- \n";
    const Qos *qos =
        qos_named(changed(text_of("%s    normal                   cpu=64 \n", head), NULL), "normal");
    cr_assert(qos->priority == 0 && limit(qos->limits, LIMIT_GROUP_TRES, "cpu") == 64);
    assert_contains(cluster_refusal(text_of("%s      long          1 cpu=64,gres/+ \n", head)),
                    ":3: GrpTRES: \"cpu=64,gres/+\" is cut short");
}

Test(accounting, a_dump_keeps_the_colons_inside_its_values)
{
    const GpusimCluster *cluster = changed(
        "# a remark\nCluster - 'lab':Fairshare=1\nParent - 'root'\nAccount - 'science':Description='a:B=c'\n"
        "Parent - 'science'\nAccount - "
        "'physics':GrpTRES=gres/gpu:tesla=16:MaxWallDurationPerJob=02:00:00:Fairshare=2\n"
        "User - 'alice':DefaultAccount='physics'\nParent - 'physics'\nUser - "
        "'alice':DefaultAccount='physics'\n",
        NULL);
    const Association *physics = association(cluster, "physics", "");
    cr_assert_str_eq(parent_of(cluster, "physics"), "science");
    cr_assert_eq(limit(physics->limits, LIMIT_GROUP_TRES, "gres/gpu:tesla"), 16);
    cr_assert(limit(physics->limits, LIMIT_JOB_WALL, "") == 120 && physics->shares == 2);
    cr_assert(association(cluster, "physics", "alice")->is_default &&
              !association(cluster, "science", "alice")->is_default);
    cr_assert_str_empty(cluster_warnings(cluster));
}

Test(accounting, sshare_gives_usage_and_the_shares_only_if_nothing_else_does)
{
    const char *shares = temp_file("shares", "Account|User|RawShares|RawUsage|GrpTRESMins\nroot|||500|\n "
                                             "physics||8|500|\n  physics|alice|1|500|\n");
    const GpusimCluster *alone = cluster_from(LIST(shares), LIST(TWO_NODES), NULL);
    cr_assert(alone->accounting.has_usage && association(alone, "physics", "alice")->usage == 500);
    cr_assert_eq(association(alone, "physics", "")->shares, 8);

    const GpusimCluster *both = cluster_from(LIST(shares, temp_file("assoc", TREE)), LIST(TWO_NODES), NULL);
    cr_assert(association(both, "physics", "alice")->usage == 500 &&
              association(both, "physics", "")->shares == 2);
}

Test(accounting, yaml_has_qos_accounts_and_users)
{
    const GpusimCluster *cluster =
        changed("qos:\n- {name: normal, max_tres_per_user: {gres/gpu: 4}}\n"
                "accounts:\n- {name: physics, parent: science, users: [alice, {name: bob, max_jobs: 2}]}\n",
                NULL);
    cr_assert_eq(limit(qos_named(cluster, "normal")->limits, LIMIT_USER_TRES, "gres/gpu"), 4);
    cr_assert_str_eq(parent_of(cluster, "physics"), "science");
    cr_assert_eq(association(cluster, "physics", "alice")->shares, 1);
    cr_assert_eq(limit(association(cluster, "physics", "bob")->limits, LIMIT_USER_JOBS, ""), 2);
}

Test(accounting, every_listing_of_a_real_database_gives_the_same_tree)
{
    const char *const *names =
        LIST("sacctmgr-assoc-tree.txt", "sacctmgr-dump.txt", "sshare.txt", "sshare-l-P.txt");
    for (gsize i = 0; names[i] != NULL; i++) {
        const char *path = reference_path(text_of("slurm-recordings/formats/%s", names[i]));
        const GpusimCluster *cluster = cluster_from(LIST(path), LIST(TWO_NODES), NULL);
        cr_assert_eq(cluster->accounting.associations->len, 9, "%s", names[i]);
        cr_assert_str_eq(parent_of(cluster, "physics"), "science");
        cr_assert_eq(association(cluster, "teaching", "")->shares, 30);
        cr_assert_str_empty(cluster_warnings(cluster));
    }
}
