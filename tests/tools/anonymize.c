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

Test(anonymize, warns_of_a_partition_that_is_named_after_an_account)
{
    write_inputs();
    assert_lacks(run_shell("gpusim " INPUTS "--anonymize").err, "is named after");
    assert_contains(run_shell("gpusim " INPUTS "--anonymize --set 'PartitionName=optics Nodes=n1'").err,
                    "is named after");
}
