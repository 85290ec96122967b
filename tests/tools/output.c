/* An output file is whole or absent, and never takes the place of an input. */
#include "tests/tools/shell.h"

static const char *files_here(void)
{
    return run_shell("LC_ALL=C ls -A").out;
}

#define SITE " --cluster slurm.conf --trace jobs.csv "
#define TWO_POLICIES "--policy priority,backfill --replicates 2 "

static const char *const printers[] = {
    "run" SITE,
    "run" SITE "--format json",
    "run" SITE "--jobs -",
    "run" SITE "--report -",
    "compare" SITE TWO_POLICIES,
    "advise" SITE "--replicates 2",
    "check" SITE "--require 'wait.max < 9h'",
    "validate" SITE,
    "explain 2" SITE,
    "inspect" SITE,
    "convert" SITE,
    "generate --cluster slurm.conf",
    "policies",
    "--help",
    "--version",
};

/* Each is followed by the name of the file to write. */
static const char *const writers[] = {
    "run" SITE "--jobs",
    "run" SITE "--report",
    "compare" SITE TWO_POLICIES "--report",
    "check" SITE "--require 'wait.max < 9h' --junit",
    "check" SITE "--replicates 2 --update --baseline",
    "validate" SITE "--jobs",
    "validate" SITE "--report",
    "convert" SITE "--output",
    "convert" SITE "--format swf --output",
    "convert" SITE "--format yaml --output",
    "generate --cluster slurm.conf --output",
};

/* With recorded starts, which validate needs. */
static void write_site(void)
{
    write_small_site();
    temp_file("jobs.csv", "job_id,submit,start,runtime,time_limit,gpus\n1,0,0,60,90,1\n2,0,60,60,90,1\n");
}

static void expect_only_the_site(const char *line)
{
    cr_expect_str_eq(files_here(), "jobs.csv\nslurm.conf\n", "%s left %s", line, files_here());
}

static void expect_error(const char *line, const char *cause)
{
    Outcome outcome = run_shell(line);
    cr_expect(outcome.status == 2 && contains(outcome.err, cause), "%s: %d, %s", line, outcome.status,
              outcome.err);
}

Test(output, a_full_disk_is_an_error)
{
    write_site();
    cr_assert_eq(run_shell("test -c /dev/full").status, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(printers); i++)
        expect_error(text_of("gpusim %s >/dev/full", printers[i]), "No space left on device");
}

Test(output, a_write_that_fails_leaves_no_file)
{
    write_site();
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        expect_error(text_of("trap '' XFSZ; ulimit -f 0; gpusim %s out", writers[i]), "out: File too large");
        expect_only_the_site(writers[i]);
    }
}

/* Past the limit on a file's size, the signal comes in the middle of a write. */
Test(output, a_signal_while_writing_leaves_no_file)
{
    write_site();
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        Outcome outcome =
            run_shell(text_of("ulimit -c 0; ulimit -f 0; gpusim %s out; kill -l $?", writers[i]));
        cr_expect_str_eq(outcome.out, "XFSZ\n", "%s: %s", writers[i], outcome.err);
        expect_only_the_site(writers[i]);
    }
}

Test(output, a_write_that_fails_midway_leaves_the_old_file)
{
    write_site();
    const char *old = temp_file("out", "old\n");
    expect_error("trap '' XFSZ; ulimit -f 4; gpusim generate --cluster slurm.conf --jobs 1000 -o out",
                 "File too large");
    cr_assert_str_eq(file_text(old), "old\n");
}

Test(output, a_closed_pipe_is_a_failure)
{
    static const char closed_pipe[] = "mkfifo pipe; : <pipe & exec >pipe; wait; rm pipe;";
    write_site();
    for (gsize i = 0; i < G_N_ELEMENTS(printers); i++)
        cr_expect_neq(run_shell(text_of("%s gpusim %s", closed_pipe, printers[i])).status, 0, "%s",
                      printers[i]);
    expect_error(text_of("trap '' PIPE; %s gpusim policies", closed_pipe), "Broken pipe");
}

/* The trace is a named pipe, so the signal comes once the program has begun to read it. */
Test(output, an_interruption_leaves_no_file)
{
    static const char *const signals[] = {"INT", "TERM"};
    write_site();
    cr_assert_eq(run_shell("rm jobs.csv; mkfifo jobs.csv").status, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        if (!contains(writers[i], "--trace"))
            continue;
        const char *line = text_of("kill -%s $$ >jobs.csv & exec env --default-signal \"$0\" %s out",
                                   signals[i % 2], writers[i]);
        cr_expect_eq(run_shell(line).status, -1, "%s", line);
        expect_only_the_site(line);
    }
}

Test(output, a_cut_off_archive_leaves_no_file)
{
    write_site();
    cr_assert_eq(run_shell("gzip jobs.csv; head -c -9 jobs.csv.gz >jobs.csv; rm jobs.csv.gz").status, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        if (!contains(writers[i], "--trace") ||
            contains(writers[i], "--junit")) /* that one reports the error */
            continue;
        expect_error(text_of("gpusim %s out", writers[i]), "damaged or cut off");
        expect_only_the_site(writers[i]);
    }
}

Test(output, a_lack_of_memory_is_an_error_and_leaves_no_file)
{
    write_site();
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer does not start under a limit on memory");
#endif
    const char *line =
        "ulimit -v 150000; gpusim run" SITE "--jobs out --set 'NodeName=g[1-50000] Gres=gpu:200,shard:200'";
    expect_error(line, "out of memory");
    expect_only_the_site(line);
}

Test(output, bad_input_leaves_no_file)
{
    temp_file("jobs.csv", "submit,runtime\n0,60\n0,soon\n");
    cr_assert_eq(run_shell("gpusim --trace jobs.csv --jobs out.csv").status, 2);
    cr_assert_str_eq(files_here(), "jobs.csv\n");
}

Test(output, inputs_are_not_overwritten)
{
    static const char *const lines[] = {
        "gpusim --trace jobs.csv --jobs ./jobs.csv",
        "gpusim --trace jobs.csv --cluster . --jobs slurm.conf",
        "gpusim generate --cluster slurm.conf --output slurm.conf",
    };
    write_small_site();
    const char *before = run_shell("cat jobs.csv slurm.conf").out;
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
        Outcome outcome = run_shell(lines[i]);
        cr_assert_eq(outcome.status, 2, "%s", lines[i]);
        assert_contains(outcome.err, "would overwrite");
    }
    cr_assert_str_eq(run_shell("cat jobs.csv slurm.conf").out, before);
}

Test(output, a_link_stays_a_link_and_a_private_file_private)
{
    const char *target = temp_file("target.csv", "old\n");
    Outcome outcome =
        run_shell(text_of("chmod 600 target.csv && ln -s target.csv link.csv && "
                          "gpusim %s --jobs link.csv >/dev/null && stat -c %%A link.csv target.csv",
                          write_small_site()));
    cr_assert_str_eq(outcome.out, "lrwxrwxrwx\n-rw-------\n");
    assert_contains(file_text(target), "job_id,");
}
