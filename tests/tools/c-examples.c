/* The programs under examples/. */
#include "tests/tools/shell.h"

Test(c_examples, replay_gives_the_figures_of_the_command)
{
    const char *jobs = source_path("traces/examples/jobs.csv");
    const char *conf = source_path("traces/examples/slurm.conf");
    json_t *run = outcome_json(
        run_gpusim("--trace", jobs, "--cluster", conf, "--policy", "backfill", "--format", "json"));
    Outcome outcome = run_shell(text_of("'" BUILD_ROOT "/examples/replay' '%s' '%s'", jobs, conf));
    assert_contains(outcome.out, text_of("backfill: 2000 jobs, mean wait %.0f s, longest %.0f s",
                                         json_number_at(run, "wait.mean"), json_number_at(run, "wait.max")));
    assert_contains(outcome.out, "small-first: 2000 jobs");
}

/* To start `train` at once would keep both tests waiting 7140 s. It is better kept 660 s itself: 660 / 4 =
 * 165. */
static const char steps[] = "   60 s: start test-1\n"
                            "   60 s: start test-2\n"
                            "  660 s: start train\n"
                            " 9000 s: start late\n"
                            "mean wait 165 s\n";

Test(c_examples, stepping_leaves_gpus_idle_where_that_pays)
{
    cr_expect_str_eq(run_shell("'" BUILD_ROOT "/examples/stepping'").out, steps);
}

/* Runs a script with the module of this build. */
static Outcome run_python(const char *script)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("Python cannot load a library that is built with a sanitizer");
#endif
    if (!g_file_test(BUILD_ROOT "/libsim/python/gpusim/_headers.py", G_FILE_TEST_EXISTS))
        cr_skip_test("the Python module is not built");
    for (const char *const *python = (const char *const[]){"python3", "/usr/bin/python3", NULL};
         *python != NULL; python++)
        if (run_shell(text_of("%s -c 'import cffi, numpy'", *python)).status == 0)
            return run_shell(
                text_of("PYTHONPATH='" BUILD_ROOT "/libsim/python' %s '%s'", *python, source_path(script)));
    cr_skip_test("python3 lacks cffi or NumPy");
    return (Outcome){0};
}

Test(c_examples, stepping_from_python_does_the_same)
{
    Outcome outcome = run_python("examples/stepping.py");
    cr_expect_str_eq(outcome.out, steps, "%s%s", outcome.out, outcome.err);
}

Test(python, the_module_passes_its_tests)
{
    Outcome outcome = run_python("tests/python/module.py");
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
}
