/* --anonymize hides every name and changes nothing else. */
#include "tests/engine/timetable.h"
#include "tests/tools/shell.h"

#define INPUTS "--trace jobs.csv --cluster slurm.conf --set 'User=zelda Account=optics MaxJobs=1' "

static const char *const names[][2] = {{"zelda", "user-1"},     {"yusuf", "user-2"},
                                       {"optics", "account-1"}, {"quantum", "account-2"},
                                       {"secret-run", "job-1"}, {"hush", "job-2"}};

static void write_inputs(void)
{
    temp_file("jobs.csv", "job_id,name,user,account,partition,submit,start,runtime,time_limit,gpus\n"
                          "1,secret-run,zelda,optics,open,0,0,100,200,1\n"
                          "2,hush,zelda,optics,open,0,100,100,200,1\n"
                          "3,hush,yusuf,quantum,closed,0,0,100,200,1\n"
                          "4,hush,yusuf,quantum,open,0,0,100,200,1\n");
    temp_file("slurm.conf",
              "NodeName=n1 CPUs=8 Gres=gpu:4\nAccountingStorageEnforce=limits\n"
              "PartitionName=open Nodes=n1\nPartitionName=closed Nodes=n1 AllowAccounts=optics\n");
}

static const char *with_aliases(const char *text)
{
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(GStrv) parts = g_strsplit(text, names[i][0], -1);
        text = keep(g_strjoinv(names[i][1], parts), g_free);
    }
    return text;
}

Test(anonymize, output_is_the_same_but_for_the_names)
{
    static const char *const commands[] = {"run --jobs -", "run --format json", "run --format markdown",
                                           "explain 2", "explain 3 --format json"};
    write_inputs();
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        Outcome plain = run_shell(text_of("gpusim %s " INPUTS, commands[i]));
        Outcome hidden = run_shell(text_of("gpusim %s " INPUTS "--anonymize", commands[i]));
        cr_expect_eq(hidden.status, 0, "%s", hidden.err);
        cr_expect_str_neq(hidden.out, plain.out, "%s shows no name", commands[i]);
        expect_text(hidden.out, with_aliases(plain.out));
        expect_text(hidden.err, with_aliases(plain.err));
    }
}

Test(anonymize, no_name_is_left_in_any_output)
{
    static const char *const commands[] = {
        "run --by user,account",
        "run --by user,account --format csv",
        "validate --by user,account --format json",
        "inspect",
        "inspect --format json",
        "convert --format csv",
        "run --set 'Account=optcs MaxJobs=1'",
        "run --set 'Jobs=ALL User=zelde SetGPUs=1' --set 'Jobs=ALL Name=hash SetGPUs=1'",
        "run --by user,account --report -",
        "validate --report -",
        "compare --try 'User=yusuf Account=quantum MaxJobs=1' --report -",
        "compare --try 'PartitionName=closed AllowAccounts=quantum' --report -",
        "compare --try 'Account=quantum Parent=optics' --format json",
        "compare --try 'User=zelda Account=optics MaxJobs=2' --format csv",
        "run --set 'Account=optics Parent=quantum; Account=quantum Parent=optics'",
    };
    write_inputs();
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *all = run_shell(text_of("gpusim %s " INPUTS "--anonymize 2>&1", commands[i])).out;
        assert_lacks(all, "see gpusim");
        expect_text(all, with_aliases(all));
    }
}

/* Every name begins with zz, but for the account p200 and what is named after it. */
static void write_named_site(void)
{
    temp_file("jobs.csv", "job_id,name,user,account,partition,qos,reservation,features,licenses,node_list,"
                          "submit,start,runtime,time_limit,gpus\n"
                          "1,zzjob,zzann,zzoptics,zzpart,zzqos,,zzfast,zzsoft:1,zznode01,0,0,600,900,2\n"
                          "2,zzjob,zzann,zzoptics,zzpart,zzqos,zzann_1,,,zznode02,0,3600,600,900,1\n"
                          "3,zzrun,zzbob,p200,p200-gpu,p200,,,zzsoft:1,zznode01,1,600,600,900,2\n"
                          "4,zzrun,zzbob,p200,zzpart,zzqos,,,,zznode[01-02],2,1200,600,900,4\n"
                          "5,zzrun,zzbob,p200,zzgone,zzlost,zzbob_7,zzslow,,zzretired1,3,1800,600,900,1\n"
                          "6,zzrun,zzbob,p200,zzpart,zzqos,,zzslow,,zznode01,4,2400,600,900,1\n");
    temp_file("slurm.conf",
              "ClusterName=zzsite\nEpilog=/opt/zzadmin/"
              "epilog\nGresTypes=gpu\nLicenses=zzsoft:1\nAccountingStorageEnforce=limits\n"
              "NodeName=zznode[01-02] CPUs=8 Gres=gpu:2 Features=zzfast\n"
              "PartitionName=zzpart Nodes=zznode[01-02] Default=YES\nPartitionName=p200-gpu Nodes=zznode01 "
              "AllowAccounts=p200\n"
              "PartitionName=zzidle Nodes=zznode02 QOS=zzundefined AllowQos=zzspare\nQOS=zzqos "
              "MaxJobsPerUser=1\nQOS=p200\nQOS=zzspare\n"
              "ReservationName=zzann_1 StartTime=3600 Duration=60 Nodes=zznode02 Users=zzann\n");
    temp_file("study.yaml",
              "scenarios:\n- name: cap\n  grid: {q: [zzqos, zzspare]}\n  set: QOS=${q} MaxJobsPerUser=2\n");
}

#define NAMED_SITE " --trace jobs.csv --cluster slurm.conf --anonymize "
#define GROUPS " --by user,account,partition,qos "

static void expect_hidden(const char *command, gboolean succeeds)
{
    Outcome outcome =
        run_shell(text_of("gpusim %s" NAMED_SITE
                          "2>&1; status=$?; cat out results/* 2>/dev/null; rm -rf out results; exit $status",
                          command));
    cr_expect_eq(outcome.status < 2, succeeds, "%s: %.500s", command, outcome.out);
    g_autoptr(GRegex) name = g_regex_new(".{0,60}(?<![a-z0-9+/])(zz[a-z]{3}|p200).{0,30}", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *found =
        g_regex_match(name, outcome.out, 0, &match) ? keep(g_match_info_fetch(match, 0), g_free) : NULL;
    cr_expect_null(found, "%s shows: %s", command, found);
}

Test(anonymize, every_command_hides_what_collect_does_in_every_format)
{
    static const char *const commands[] = {
        "run" GROUPS,
        "validate" GROUPS,
        "inspect",
        "explain 2",
        "explain 3",
        "explain 4",
        "explain 5",
        "explain 6",
        "advise --replicates 2",
        "compare --replicates 2" GROUPS
        "--try 'PartitionName=zzpart Nodes=zznode01; QOS=zzqos MaxJobsPerUser=2'",
        "compare --replicates 2 --try 'NodeName=zznew[1-2] Features=zzmore; PartitionName=zzadd Nodes=ALL'",
        "compare --replicates 2 --study study.yaml --results results",
        "check --require 'partition=zzpart: wait.max < 1s' --require 'qos=p200: wait.max < 9h'",
    };
    write_named_site();
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        for (const char *const *format = LIST("table", "markdown", "csv", "json"); *format != NULL; format++)
            expect_hidden(text_of("%s --format %s", commands[i], *format), TRUE);
}

Test(anonymize, files_that_are_written_hide_the_same)
{
    static const char *const commands[] = {
        "run --jobs out",
        "run --report out --by user,account,partition,qos",
        "validate --report out",
        "compare --replicates 2 --report out --try 'ReservationName=zzann_1 Nodes=zznode01'",
        "compare --replicates 2 --report out --study study.yaml --results results",
        "check --replicates 2 --update --baseline out",
        "check --require 'partition=zzpart: wait.max < 1s' --junit out",
        "convert --format csv",
        "convert --format swf",
    };
    write_named_site();
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        expect_hidden(commands[i], TRUE);
}

Test(anonymize, errors_hide_the_same)
{
    static const char *const lines[] = {
        "PartitionName=zzextra Nodes=zzmissing[1-3]",
        "NodeName=zznode01 CPUs=8",
        "ReservationName=zzcarl_2 StartTime=never Nodes=zznode01 Users=zzcarl",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
        write_named_site();
        temp_file("slurm.conf", text_of("%s%s\n", file_text(temp_path("slurm.conf")), lines[i]));
        expect_hidden("run", FALSE);
        assert_lacks(run_shell("gpusim inspect --cluster slurm.conf --anonymize 2>&1").out, "zz");
    }
}

Test(anonymize, a_name_that_is_one_of_our_words_is_replaced_only_where_it_is_a_name)
{
    temp_file("jobs.csv", "submit,runtime,partition\n0,60,backfill\n");
    const char *out =
        run_shell("gpusim --trace jobs.csv --policy backfill --anonymize --by partition --format csv").out;
    assert_contains(out, "\nbackfill,partition,partition-1,");
}
