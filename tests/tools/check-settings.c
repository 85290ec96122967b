/* gpusim check as a gate for what no figure shows. The refusals are those of slurmctld's source. */
#include "tests/tools/shell.h"

#define CHECK "gpusim check --trace jobs.csv --cluster slurm.conf "

static const char site[] = "ClusterName=lab\n"
                           "SlurmctldHost=head\n"
                           "SelectType=select/cons_tres\n"
                           "SelectTypeParameters=CR_Core_Memory\n"
                           "GresTypes=gpu\n"
                           "AccountingStorageType=accounting_storage/slurmdbd\n"
                           "AccountingStorageTRES=gres/gpu\n"
                           "Prolog=/etc/slurm/prolog\n"
                           "NodeName=n[1-3] CPUs=4 RealMemory=8000 Gres=gpu:1\n"
                           "PartitionName=main Nodes=ALL Default=YES\n";

static Outcome exits_with(int status, const char *line)
{
    Outcome outcome = run_shell(line);
    cr_expect_eq(outcome.status, status, "%s: exit status %d: %s%s", line, outcome.status, outcome.out,
                 outcome.err);
    return outcome;
}

/* `script` is for sed, and is applied to the site. */
static void edit(const char *script)
{
    temp_file("site.conf", site);
    cr_assert_eq(run_shell(text_of("sed '%s' site.conf > slurm.conf", script)).status, 0);
}

static void write_baseline(const char *script, const char *options)
{
    temp_file("jobs.csv", "submit,runtime,time_limit,gpus,user,account\n0,600,900,1,annika,optics\n0,600,900,"
                          "1,bertil,optics\n");
    edit(script);
    exits_with(0, text_of(CHECK "--baseline b.json --replicates 2 --update %s", options));
}

static void expect_failures(const char *const (*cases)[2], gsize count)
{
    for (gsize i = 0; i < count; i++) {
        edit(cases[i][0]);
        assert_contains(exits_with(1, CHECK "--baseline b.json").out, cases[i][1]);
    }
}

Test(check_settings, a_mistyped_key_fails_on_any_kind_of_line)
{
    static const char *const cases[][2] = {
        {"$a PriorityWieghtAge=100", "unknown key PriorityWieghtAge"},
        {"$a SlurmdTimeot=100", "unknown key SlurmdTimeot"},
        {"/^NodeName/s/$/ Wieght=2/", "unknown key Wieght"},
        {"/^PartitionName/s/$/ MaxTme=1/", "unknown key MaxTme"},
        {"$a PartitonName=debug", "unknown key PartitonName"},
        {"$a SchedulerParameters=bf_windw=60", "unknown word bf_windw"},
    };
    write_baseline("", "");
    expect_failures(cases, G_N_ELEMENTS(cases));
    exits_with(1, CHECK "--require 'wait.max < 1h'");
    exits_with(1, CHECK "--baseline b.json --update");
    exits_with(1, CHECK "--baseline b.json");

    edit("");
    temp_file("gres.conf", "Name=gpu Fiel=/dev/nvidia0\n");
    assert_contains(exits_with(1, CHECK "--baseline b.json").out, "unknown key Fiel");
}

Test(check_settings, what_slurm_refuses_fails)
{
    static const char *const cases[][2] = {
        {"$a PreemptType=preempt/qos", "refuses PreemptType"},
        {"$a PreemptMode=REQUEUE", "refuses PreemptMode"},
        {"$a PreemptType=preempt/qos PreemptMode=SUSPEND", "SUSPEND,GANG"},
        {"s/CR_Core_Memory/CR_Memory/", "refuses SelectTypeParameters"},
        {"s/CR_Core_Memory/CR_Core,CR_LNN/", "the word CR_LNN"},
        {"s/cons_tres/linear/", "refuses SelectTypeParameters"},
        {"s/=gres.gpu/=gpu/", "the word gpu"},
        {"s/slurmdbd/none/", "refuses AccountingStorageTRES"},
        {"s/slurmdbd/mysql/", "refuses AccountingStorageType"},
        {"$a TaskPlugin=task/affinity,task/cgrop", "the word task/cgrop"},
        {"$a ProctrackType=task/cgroup", "refuses ProctrackType"},
        {"$a AuthType=auth/mung", "refuses AuthType"},
        {"$a JobAcctGatherType=jobacct_gather/linx", "refuses JobAcctGatherType"},
        {"$a PriorityDecayHalfLife=0", "PriorityUsageResetPeriod"},
        {"$a PrologFlags=NoHold,X11", "refuses PrologFlags"},
        {"/^NodeName/s/$/ NodeAddr=10.0.0.[1-2]/", "refuses NodeAddr"},
        {"/^PartitionName/s/$/ QOS=shrot\\nQOS=normal Priority=1/", "no such QOS"},
        {"/GresTypes/d", "no GresTypes"},
        {"s/GresTypes=gpu/GresTypes=nic/", "GresTypes lacks gpu"},
        {"/ClusterName/d", "no ClusterName"},
        {"/SlurmctldHost/d", "no SlurmctldHost"},
    };
    write_baseline("", "");
    expect_failures(cases, G_N_ELEMENTS(cases));
}

Test(check_settings, what_slurm_accepts_passes)
{
    write_baseline("/^NodeName/s/$/ NodeAddr=10.0.0.[1-3]/; s/SlurmctldHost/ControlMachine/;"
                   "$a PreemptType=preempt/qos PreemptMode=SUSPEND,GANG PriorityDecayHalfLife=0 "
                   "PriorityUsageResetPeriod=MONTHLY TaskPlugin=affinity,task/cgroup AuthType=auth/slurm",
                   "");
    exits_with(0, CHECK "--baseline b.json");
}

Test(check_settings, an_excerpt_may_lack_a_key_only_if_the_baseline_did)
{
    write_baseline("/SlurmctldHost/d", "");
    exits_with(0, CHECK "--baseline b.json");
    edit("/SlurmctldHost/d; /GresTypes/d");
    assert_contains(exits_with(1, CHECK "--baseline b.json").out, "no GresTypes");
}

Test(check_settings, what_keeps_users_out_fails)
{
    static const char *const cases[][2] = {
        {"/^PartitionName/s/$/ RootOnly=YES/", "jobs.rejected goes from 0 to 2"},
        {"/^PartitionName/s/$/ ReqResv=YES/", "jobs.rejected goes from 0 to 2"},
        {"/^PartitionName/s/$/ AllowAccounts=other/", "jobs.rejected goes from 0 to 2"},
        {"/^PartitionName/s/$/ State=INACTIVE/", "goes from 0 to 2"},
        {"/^PartitionName/s/$/ AllowGroups=admins/", "not checked: PartitionName=main AllowGroups"},
        {"/^PartitionName/s/$/ AllocNodes=head/", "not checked: PartitionName=main AllocNodes"},
        {"s/ Default=YES//", "not checked: PartitionName=main Default=YES is removed"},
        {"$a MaxArraySize=0", "not checked: MaxArraySize"},
        {"$a JobSubmitPlugins=lua", "not checked: JobSubmitPlugins"},
        {"$a AccountingStorageEnforce=associations", "not checked: AccountingStorageEnforce"},
    };
    write_baseline("", "");
    expect_failures(cases, G_N_ELEMENTS(cases));
}

Test(check_settings, one_user_who_is_locked_out_fails_among_many_rejected_jobs)
{
    g_autoptr(GString) jobs = g_string_new("submit,runtime,gpus,user,account\n0,60,1,ann,a\n0,60,1,bob,b\n");
    for (int i = 0; i < 50; i++)
        g_string_append(jobs, "0,60,9,bob,b\n");
    temp_file("jobs.csv", jobs->str);
    edit("");
    exits_with(0, CHECK "--baseline b.json --update");
    edit("/^PartitionName/s/$/ DenyAccounts=a/");
    assert_contains(exits_with(1, CHECK "--baseline b.json").out, "user ann: none of its jobs can run");
}

Test(check_settings, a_setting_that_cannot_be_judged_fails_until_it_is_accepted)
{
    const char *const *changes =
        LIST("$a KillWait=600", "s/slurm.prolog/other/", "/^Prolog/d", "$a FromANewerSlurm=1");
    for (; *changes != NULL; changes++) {
        write_baseline("", "");
        edit(*changes);
        assert_contains(exits_with(1, CHECK "--baseline b.json").out, "not checked");
        write_baseline(*changes, "");
        exits_with(0, CHECK "--baseline b.json");
    }
}

Test(check_settings, other_gpus_or_more_sharing_in_the_file_are_not_taken_as_free)
{
    static const char *const cases[][2] = {
        {"s/a100:1/t4:2/", "not checked: Jobs move to GPUs of the type t4"},
        {"s/a100:1/1g.10gb:7/", "not checked: Jobs move to GPUs of the type 1g.10gb"},
        {"s/a100:1/a100:1,shard:4/; s/GresTypes=gpu/&,shard/",
         "not checked: Jobs may share more under shard"},
        {"/^PartitionName/s/$/ OverSubscribe=FORCE:2/",
         "not checked: Jobs may share more under OverSubscribe"},
    };
    const char *typed = "s/gpu:1/gpu:a100:1/;";
    write_baseline(typed, "");
    assert_contains(exits_with(1, CHECK "--baseline b.json --set 'NodeName=n[1-3] Gres=gpu:t4:1'").out,
                    "not checked");
    exits_with(0, CHECK "--baseline b.json --set 'NodeName=n[1-3] Gres=gpu:t4:1;GPUs=t4 Speed=100%'");
    edit(text_of("%s s/1-3/1-6/", typed));
    exits_with(0, CHECK "--baseline b.json");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        edit(text_of("%s%s", typed, cases[i][0]));
        assert_contains(exits_with(1, CHECK "--baseline b.json").out, cases[i][1]);
        exits_with(0, CHECK "--baseline new.json --replicates 2 --update");
        exits_with(0, CHECK "--baseline new.json");
    }
}

Test(check_settings, a_cut_time_limit_hides_no_raised_one)
{
    temp_file("jobs.csv",
              "submit,runtime,time_limit,state,partition\n0,600,600,TIMEOUT,a\n0,600,600,TIMEOUT,b\n");
    edit("$a PartitionName=a Nodes=n1 MaxTime=10\\nPartitionName=b Nodes=n2 MaxTime=60");
    exits_with(0, CHECK "--baseline b.json --replicates 2 --update");
    exits_with(0, CHECK "--baseline b.json --set 'PartitionName=b MaxTime=10'");
    assert_contains(
        exits_with(1, CHECK "--baseline b.json --set 'PartitionName=a MaxTime=11;PartitionName=b MaxTime=10'")
            .out,
        "raised for 1 job killed");
}

Test(check_settings, an_anonymized_baseline_holds_no_name_and_still_sees_changes)
{
    const char *names =
        "s/etc.slurm/opt\\/cecilia-scripts/; /^PartitionName/s/$/ AllowGroups=annika_lab/;"
        "$a ReservationName=bertil_1 Users=bertil Nodes=n1 StartTime=2031-01-01T00:00:00 Duration=60";
    write_baseline(names, "--anonymize");
    for (const char *const *name = LIST("annika", "bertil", "cecilia", "optics"); *name != NULL; name++)
        assert_lacks(file_text(temp_path("b.json")), *name);
    exits_with(0, CHECK "--baseline b.json --anonymize");
    run_shell("sed -i s/annika_lab/other/ slurm.conf");
    assert_contains(exits_with(1, CHECK "--baseline b.json --anonymize").out, "Failed: 1 of");
}

Test(check_settings, a_job_that_never_starts_breaks_a_rule_on_waits)
{
    write_baseline("", "");
    temp_file("jobs.csv", "submit,runtime,gpus\n0,60,1\n0,60,9\n");
    assert_contains(exits_with(1, CHECK "--require 'wait.p90 <= 2h'").out, "1 job never starts");
}
