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

Test(c_examples, stepping_from_python_does_the_same)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("Python cannot load a library that is built with a sanitizer");
#endif
    Outcome outcome = run_shell(
        text_of("python3 '%s' '" BUILD_ROOT "/libsim/libgpusim.so'", source_path("examples/stepping.py")));
    cr_expect_str_eq(outcome.out, steps, "%s%s", outcome.out, outcome.err);
}
