/* CSV files with plain column names. */
#include "tests/support/program.h"
#include "tests/support/replay.h"

Test(plain, submit_and_run_time_are_enough)
{
    GpusimRun run = run_of(replay("submit,runtime\n5,60\n", "NodeName=n1 CPUs=4", "priority"), "1");
    cr_assert_eq(run.start, 5);
    cr_assert_eq(run.end, 65);
    cr_assert_eq(run.cpus, 1);
    cr_assert_eq(run.gpus, 0);
}

Test(plain, standard_input_is_read)
{
    const char *path = temp_file("jobs.csv", "submit,runtime,gpus\n0,60,2\n");
    Outcome outcome = run_gpusim_with(LIST("inspect", "--trace", "-", "--format", "json"), path);
    cr_assert_eq(json_number_at(outcome_json(outcome), "trace.gpu_seconds"), 120);
}
