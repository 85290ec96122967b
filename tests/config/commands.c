/* Commands of sacctmgr and scontrol as changes, and lists that are added to. */
#include "tests/config/changed.h"
#include "tests/tools/shell.h"

static const char site[] = "NodeName=g[1-4] CPUs=8 RealMemory=1000 Gres=gpu:2 Features=big\n"
                           "NodeName=c[1-2] CPUs=8 RealMemory=1000\n"
                           "NodeSet=bigs Feature=big\n"
                           "DownNodes=c2\n"
                           "PartitionName=gpu Nodes=g[1-2] Default=YES AllowAccounts=phys\n"
                           "PartitionName=set Nodes=bigs\n"
                           "PartitionName=every Nodes=ALL\n"
                           "ReservationName=class StartTime=0 Duration=60 Nodes=g1 Users=ann\n"
                           "QOS=normal Flags=NoDecay\nQOS=high\n"
                           "Account=phys\nAccount=chem\n"
                           "User=ann Account=phys\nUser=bob Account=phys\nUser=bob Account=chem\n";

static const char *after(const char *change)
{
    return as_yaml(LIST(temp_file("slurm.conf", site)), LIST(change));
}

static void expect_alike(const char *const cases[][2], gsize count)
{
    const char *before = after(NULL);
    for (gsize i = 0; i < count; i++) {
        const char *expected = after(cases[i][1]);
        cr_expect_str_neq(expected, before, "%s changes nothing", cases[i][1]);
        cr_expect_str_eq(after(cases[i][0]), expected, "%s", cases[i][0]);
    }
}

static const char *refusal_of(const char *change)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimCluster) cluster =
        gpusim_cluster_load(LIST(temp_file("slurm.conf", site)), LIST(change), NULL, &error);
    cr_assert_null(cluster, "%s was accepted", change);
    return text_of("%s", error->message);
}

Test(commands, sacctmgr_changes_what_the_same_line_would)
{
    const char *cap = "QOS=normal MaxTRESPerUser=gres/gpu=4";
    const char *const cases[][2] = {
        {"sacctmgr modify qos normal set MaxTRESPerUser=gres/gpu=4", cap},
        {"sudo /usr/bin/sacctmgr -i mod QOS where name=normal set maxtrespu=gres/gpu=4", cap},
        {"[root@head ~]# sacctmgr update qos set MaxTRESPerU='gres/gpu=4' WHERE Names=normal -i", cap},
        {"# sacctmgr modify qos normal \\\r\n  set MaxTRESPerUser = gres/gpu=4 # a cap\r\n", cap},
        {"# sacctmgr modify qos high set Priority=9\nsacctmgr modify qos normal set MaxTRESPU=gres/gpu=4",
         cap},
        {"sacctmgr modify qos normal,high set MaxWall=2-0", "QOS=normal MaxWall=2-0; QOS=high MaxWall=2-0"},
        {"sacctmgr modify qos set MaxJobs=3", "QOS=normal MaxJobsPerUser=3; QOS=high MaxJobsPerUser=3"},
        {"sacctmgr modify qos normal set flags=+DenyOnLimit", "QOS=normal Flags=NoDecay,DenyOnLimit"},
        {"sacctmgr add qos low Priority=1 Descr=\"cheap; slow\" && sacctmgr modify qos high set preempt+=low",
         "QOS=low Priority=1; QOS=high Preempt=low"},
        {"sacctmgr modify acct phys chem set fair=10",
         "Account=phys Fairshare=10; Account=chem Fairshare=10"},
        {"sacctmgr create account name=bio parent=chem cluster=x", "Account=bio Parent=chem"},
        {"sacctmgr modify user bob set MaxJobs=2 qos+=high", "User=bob MaxJobs=2"},
        {"sacctmgr modify user where user=bob account=chem set MaxJobs=2", "User=bob Account=chem MaxJobs=2"},
        {"sacctmgr modify user where account=phys set GrpT=cpu=4",
         "User=ann Account=phys GrpTRES=cpu=4; User=bob Account=phys GrpTRES=cpu=4"},
        {"sacctmgr add user cat,dan DefaultAccount=chem", "User=cat Account=chem; User=dan Account=chem"},
        {"sacctmgr modify cluster x set GrpJobs=50", "Account=root GrpJobs=50"},
    };
    expect_alike(cases, G_N_ELEMENTS(cases));
}

Test(commands, scontrol_changes_what_the_same_line_would)
{
    const char *const cases[][2] = {
        {"scontrol update PartitionName=gpu MaxTime=1-0", "PartitionName=gpu MaxTime=1-0"},
        {"sudo -u slurm scontrol upd partition gpu maxt=1-0; scontrol reconfig",
         "PartitionName=gpu MaxTime=1-0"},
        {"scontrol update JobDefaults=DefCpuPerGPU=4 partition=gpu", "PartitionName=gpu DefCpuPerGPU=4"},
        {"scontrol update PartitionName=gpu Nodes=+g[3-4],c1,-g1", "PartitionName=gpu Nodes=g[2-4],c1"},
        {"scontrol create PartitionName=new; scontrol update PartitionName=new Nodes+=g1",
         "PartitionName=new Nodes=g1"},
        {"scontrol update NodeName=g[1-2] State=DRAIN Reason=\"bad fan\"", "NodeName=g[1-2] State=DRAIN"},
        {"scontrol update node=c2 state=resume", "DownNodes=c2 State=IDLE"},
        {"scontrol update nodename=g1 AvailableFeatures=x Weight=5", "NodeName=g1 Features=x Weight=5"},
        {"scontrol create reservation starttime=now+2hours duration=120 user=root flags=maint nodes=ALL",
         "ReservationName=reservation_2 StartTime=7200 Duration=120 Users=root Nodes=ALL"},
        {"scontrol create reservation=r starttime=noon endtime=tomorrow nodes=g1",
         "ReservationName=r StartTime=43200 EndTime=86400 Nodes=g1"},
        {"scontrol create res PartitionName=gpu Reservation=r StartTime=60 EndTime=90",
         "ReservationName=r StartTime=60 EndTime=90 Nodes=g[1-2]"},
        {"scontrol update ReservationName=class Users+=bob Nodes+=g2",
         "ReservationName=class Users=ann,bob Nodes=g[1-2]"},
        {"scontrol update res=class user=+bob,+cat,-ann", "ReservationName=class Users=bob,cat"},
        {"ReservationName=class Users=-ann,-bob; scontrol update res=class Users=+ann Users-=cat",
         "ReservationName=class Users=-bob,-cat"},
        {"scontrol update res=class Flags=DAILY; scontrol update res=class Flags=FLEX",
         "ReservationName=class Flags=DAILY,FLEX"},
        {"scontrol delete res=class; scontrol create res=class start=60 duration=5 nodes=g2 users=-bob",
         "ReservationName=class StartTime=60 Duration=5 Nodes=g2 Users=-bob"},
    };
    expect_alike(cases, G_N_ELEMENTS(cases));
}

Test(commands, nodes_join_and_leave_a_list_however_it_was_given)
{
    const char *const cases[][2] = {
        {"PartitionName=gpu Nodes+=g[2-3]", "PartitionName=gpu Nodes=g[1-3]"},
        {"PartitionName=gpu Nodes+=bigs Nodes-=g1", "PartitionName=gpu Nodes=g[2-4]"},
        {"PartitionName=set Nodes-=g[1,4]", "PartitionName=set Nodes=g[2-3]"},
        {"PartitionName=every Nodes-=bigs", "PartitionName=every Nodes=c[1-2]"},
        {"NodeName=h1 CPUs=4; PartitionName=gpu Nodes+=h1",
         "NodeName=h1 CPUs=4; PartitionName=gpu Nodes=g[1-2],h1"},
        {"PartitionName=gpu AllowAccounts+=chem", "PartitionName=gpu AllowAccounts=phys,chem"},
    };
    expect_alike(cases, G_N_ELEMENTS(cases));
}

Test(commands, a_mistake_is_refused_with_the_way_out)
{
    const char *const cases[][2] = {
        {"MaxTRESPerUser=gres/gpu=4", "as in 'QOS=normal MaxTRESPerUser=gres/gpu=4'"},
        {"GrpTRES=cpu=4", "or after Account=NAME"},
        {"Fairshare=4", "after Account=NAME or User=NAME"},
        {"MaxTRESPerUsr=cpu=4", "did you mean MaxTRESPerUser, after QOS=NAME?"},
        {"PartitionName=gpu MaxJobsPerUser=2", "'QOS=NAME MaxJobsPerUser=2; PartitionName=gpu QOS=NAME'"},
        {"sacctmgr modify qos normal MaxWall=60", "put \"set\" before"},
        {"sacctmgr modify qos normal set MaxWal1=60", "did you mean MaxWall?"},
        {"sacctmgr modify qos normal set Max=60", "write it out"},
        {"sacctmgr modify qos normal set MaxWall=\"60", "a quote is not closed"},
        {"sacctmgr modify qos normal", "changes nothing"},
        {"sacctmgr delete qos high", "set to -1"},
        {"sacctmgr modify wckey x set a=b", "expected qos, account, user or cluster"},
        {"sacctmgr modify user where account=none set MaxJobs=1", "such a user"},
        {"sacctmgr", "expected modify or add"},
        {"scontrol update PartitionName=gpus Nodes=g1", "did you mean gpu?"},
        {"scontrol update NodeName=g01 State=DOWN", "there is no node g01"},
        {"scontrol update JobId=7 Partition2=x", "changes jobs"},
        {"scontrol show partition", "expected update, create or delete"},
        {"scontrol delete PartitionName=gpu", "State=DOWN"},
        {"scontrol delete ReservationName=clas", "did you mean class?"},
        {"sacctmgr modify user ann set account=chem", "belongs before \"set\""},
        {"PartitionName=gpu Nodes-=g9", "node g9 is not defined"},
        {"PartitionName=gpu Nodes+=g9", "node g9, which is not defined"},
        {"PartitionName=nope Nodes+=g1", "no list of nodes"},
        {"PartitionName=set AllowQos-=high", "this one is ALL"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
}

Test(commands, one_that_slurm_would_not_follow_is_warned_of)
{
    const char *const cases[][2] = {
        {"sacctmgr modify user ann account=chem set MaxJobs=1", "read as sacctmgr add"},
        {"sacctmgr modify user ann account=phys partition=gpu set MaxJobs=1", "read as sacctmgr add"},
        {"sacctmgr add qos high Priority=1", "read as sacctmgr modify"},
        {"scontrol create PartitionName=gpu Nodes=g3", "read as scontrol update"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GpusimCluster) cluster =
            gpusim_cluster_load(LIST(temp_file("slurm.conf", site)), LIST(cases[i][0]), NULL, NULL);
        assert_contains(joined(gpusim_cluster_get_warnings(cluster)), cases[i][1]);
    }
}

Test(commands, a_command_is_a_scenario_and_its_names_can_be_hidden)
{
    temp_file("jobs.csv", "submit,runtime,time_limit,user,account\n0,60,60,ann,phys\n0,60,60,bob,phys\n");
    temp_file("slurm.conf",
              "AccountingStorageEnforce=limits\nNodeName=n1 CPUs=8\nPartitionName=main Nodes=n1\n");
    const char *compare =
        "gpusim compare --trace jobs.csv --cluster slurm.conf --policy backfill --replicates 1 "
        "--try 'sacctmgr -i mod acct phys set GrpJobs=1; sacctmgr mod user name=bob,ann set MaxJobs=5'";
    json_t *document = outcome_json(run_shell(text_of("%s --format json", compare)));
    const json_t *scenarios = json_object_get(document, "scenarios");
    cr_assert_eq(json_number_at(json_array_get(scenarios, json_array_size(scenarios) - 1), "wait.max"), 60);
    const char *hidden = run_shell(text_of("%s --anonymize 2>&1", compare)).out;
    assert_contains(hidden,
                    "sacctmgr -i mod acct account-1 set GrpJobs=1; sacctmgr mod user name=user-2,user-1 set");
    assert_lacks(hidden, "phys");

    temp_file("study.yaml", "scenarios:\n  - {name: cap, set: sacctmgr modify account $who set GrpJobs=1, "
                            "grid: {who: [phys]}}\n");
    Outcome study =
        run_shell("gpusim compare --trace jobs.csv --cluster slurm.conf --policy backfill --replicates 1 "
                  "--study study.yaml --anonymize --format json");
    assert_contains(study.out, "who=account-1");
    assert_lacks(study.out, "phys");
}
