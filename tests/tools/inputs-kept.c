/* No output replaces a file that was read, by whatever name either is given. */
#include "tests/tools/shell.h"

#define JOBS "job_id,queued,start,runtime,time_limit,gpus\n1,0,0,60,90,1\n2,0,60,60,90,1\n"
#define SITE " --trace logs --columns mapping --cluster site "

/* Few of the names tell that they are inputs. */
static const char *const files[][2] = {
    {"logs/march", JOBS},
    {"mapping", "version: 1\ncolumns: {submit: queued}\n"},
    {"site/slurm.conf", "Include ../parts/hardware\nPartitionName=p Nodes=n1 Default=YES\n"},
    {"parts/hardware", "GresTypes=gpu\nInclude deeper\n"},
    {"parts/deeper", "NodeName=n1 CPUs=4 RealMemory=1000 Gres=gpu:1\n"},
    {"site/gres.conf", "NodeName=n1 Name=gpu File=/dev/nvidia0\n"},
    {"site/qos.txt", "Name|Priority\nnormal|0\n"},
    {"site/caveats.txt", "Made up.\n"},
};

/* Each is followed by the name of the file to write. */
static const char *const writers[] = {
    "run" SITE "--jobs",
    "run" SITE "--report",
    "validate" SITE "--jobs",
    "validate" SITE "--report",
    "compare" SITE "--policy priority,backfill --replicates 2 --report",
    "compare" SITE "--study study --results results --replicates 2 --report",
    "compare" SITE "--study study --results results --sbatch",
    "check" SITE "--require 'wait.max < 9h' --junit",
    "check" SITE "--replicates 2 --update --baseline",
    "convert" SITE "--format csv --output",
    "convert" SITE "--format yaml --output",
};

static const char *contents(void)
{
    return run_shell("find . -type f -exec cksum {} + | LC_ALL=C sort; find . -type l | LC_ALL=C sort").out;
}

static void write_site(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        temp_file(files[i][0], files[i][1]);
    temp_file("study", "scenarios:\n- {name: other, policy: priority}\n");
}

static void expect_refusal(const char *line, const char *cause)
{
    Outcome outcome = run_shell(line);
    cr_expect(outcome.status == 2 && contains(outcome.err, cause), "%s: %d, %s", line, outcome.status,
              outcome.err);
}

/* `making` is a command that gives the file $1 the name "out". */
static void expect_all_files_kept(const char *making)
{
    write_site();
    for (gsize file = 0; file < G_N_ELEMENTS(files); file++) {
        cr_assert_eq(
            run_shell(text_of("rm -f out; set -- %s; %s", files[file][0], making != NULL ? making : ":"))
                .status,
            0);
        const char *before = contents();
        for (gsize i = 0; i < G_N_ELEMENTS(writers); i++)
            expect_refusal(text_of("gpusim %s %s", writers[i], making != NULL ? "out" : files[file][0]), "");
        cr_assert_str_eq(contents(), before, "%s", files[file][0]);
    }
}

/* So that a refusal in the other tests is owed to the output's name. */
Test(inputs_kept, every_writer_replaces_its_own_output)
{
    write_site();
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        Outcome outcome = run_shell(
            text_of("rm -f out; gpusim %s out && gpusim %s out && test -s out", writers[i], writers[i]));
        cr_expect_eq(outcome.status, 0, "%s: %s", writers[i], outcome.err);
    }
}

Test(inputs_kept, by_their_own_names)
{
    expect_all_files_kept(NULL);
}

Test(inputs_kept, behind_a_symbolic_link)
{
    expect_all_files_kept("ln -s $1 out");
}

Test(inputs_kept, behind_a_hard_link)
{
    expect_all_files_kept("ln $1 out");
}

Test(inputs_kept, when_read_from_standard_input_a_pipe_or_a_link)
{
    static const char *const routes[] = {
        "gpusim --columns mapping --trace - --jobs logs/march <logs/march",
        "gpusim --columns mapping --trace /dev/stdin --report logs/march <logs/march",
        "gpusim --columns mapping --trace - --jobs /dev/stdin <logs/march",
        "cat logs/march | gpusim --columns mapping --trace - --jobs logs/march",
        "zcat packed | gpusim convert --columns mapping --trace - --output packed",
        "gpusim --columns mapping --trace link --jobs parts/../logs/march",
        "gpusim generate --cluster - --output parts/deeper <parts/deeper",
        "cat parts/deeper | gpusim generate --cluster - --output parts/deeper",
        "gpusim generate --cluster site --output parts/deeper",
        "gpusim generate --cluster site/slurm.conf --output gres",
    };
    write_site();
    cr_assert_eq(
        run_shell("gzip <logs/march >packed && ln -s logs/march link && ln site/gres.conf gres").status, 0);
    const char *before = contents();
    for (gsize i = 0; i < G_N_ELEMENTS(routes); i++)
        expect_refusal(routes[i], "would overwrite an input");
    cr_assert_str_eq(contents(), before);
}

Test(inputs_kept, when_only_a_scenario_or_a_study_reads_them)
{
    write_site();
    temp_file("other/slurm.conf", "Include nodes-of-other\nPartitionName=p Nodes=n1 Default=YES\n");
    temp_file("other/nodes-of-other", "GresTypes=gpu\nNodeName=n1 CPUs=8 Gres=gpu:2\n");
    temp_file("far", "scenarios:\n- {name: other, against: other}\n");
    temp_file("mine.so", "not loaded");
    cr_assert_eq(run_shell("gpusim compare" SITE "--study study --results results --replicates 2").status, 0);
    const char *before = contents();
    expect_refusal("gpusim compare" SITE "--against other --report other/nodes-of-other", "an input");
    expect_refusal("gpusim compare" SITE "--study far --results more --report other/nodes-of-other",
                   "an input");
    expect_refusal("gpusim compare" SITE "--study study --results results --report study", "an input");
    expect_refusal("gpusim compare" SITE "--study study --results results --sbatch study", "an input");
    expect_refusal("gpusim" SITE "--policy ./mine.so:depth=2 --jobs mine.so", "an input");
    expect_refusal("gpusim merge results --report results/other-*", "both name");
    expect_refusal("gpusim compare" SITE
                   "--study study --results results --replicates 2 --report results/other-*",
                   "both name");
    cr_assert_str_eq(contents(), before);
}

Test(inputs_kept, when_an_error_comes_before_they_are_read)
{
    write_site();
    temp_file("logs/march", "queued,runtime\n0,soon\n");
    const char *before = contents();
    expect_refusal("gpusim check" SITE "--require 'wait.max < 9h' --junit parts/deeper", "soon");
    cr_assert_str_eq(contents(), before);
}

Test(inputs_kept, like_any_read_only_file)
{
    write_site();
    cr_assert_eq(run_shell("echo mine >out; chmod 444 out").status, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++)
        expect_refusal(text_of("gpusim %s out", writers[i]), "");
    expect_refusal("gpusim generate --cluster site --output out", "out is read-only");
    cr_assert_str_eq(file_text(temp_path("out")), "mine\n");
}

Test(inputs_kept, and_two_outputs_cannot_share_a_file)
{
    write_site();
    expect_refusal("gpusim" SITE "--jobs out --report parts/../out", "--jobs and --report both name");
    expect_refusal("gpusim" SITE "--jobs - --report /dev/stdout", "both name");
    expect_refusal("gpusim check" SITE "--update --baseline out --junit ./out", "both name");
    expect_refusal("gpusim" SITE "--jobs out >out", "where standard output goes");
    cr_expect_eq(run_shell("gpusim" SITE "--jobs /dev/null --report /dev/null").status, 0);
}
