/* An output file is whole or absent, and never takes the place of an input. */
#include "tests/tools/shell.h"

static const char *files_here(void)
{
    return run_shell("LC_ALL=C ls -A").out;
}

Test(output, a_full_disk_is_an_error)
{
    static const char *const outputs[] = {">/dev/full", "--format json >/dev/full", "--jobs - >/dev/full",
                                          "--jobs /dev/full", "--help >/dev/full"};
    const char *site = write_small_site();
    cr_assert_eq(run_shell("test -c /dev/full").status, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        Outcome outcome = run_shell(text_of("gpusim %s %s", site, outputs[i]));
        cr_assert_eq(outcome.status, 2, "%s", outputs[i]);
        assert_contains(outcome.err, "No space left on device");
    }
}

Test(output, a_write_that_fails_midway_leaves_the_old_file)
{
    /* Past the size limit, a program is killed or, if it ignores the signal, its write fails. */
    static const char *const traps[] = {"", "trap '' XFSZ;"};
    write_small_site();
    const char *old = temp_file("out.csv", "old\n");
    for (gsize i = 0; i < G_N_ELEMENTS(traps); i++) {
        Outcome outcome = run_shell(text_of(
            "%s ulimit -c 0; ulimit -f 4; gpusim generate --cluster slurm.conf --jobs 1000 -o out.csv",
            traps[i]));
        cr_assert_neq(outcome.status, 0);
        cr_assert_str_eq(file_text(old), "old\n");
        cr_assert_str_eq(files_here(), "jobs.csv\nout.csv\nslurm.conf\n");
    }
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
