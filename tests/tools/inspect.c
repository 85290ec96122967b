/* What gpusim inspect says of a trace's fitness for a replay. */
#include "tests/tools/shell.h"

#define NODES "NodeName=n[1-2] CPUs=4 Gres=gpu:2"

Test(inspect, missing_limits_gaps_and_misfits_are_counted_and_told)
{
    const char *path = temp_file("jobs.csv", "job_id,submit,runtime,time_limit,nodes,gpus\n1,0,60,90,1,1\n2,"
                                             "10,60,,1,3\n3,360010,60,,1,3\n4,360020,60,90,2,4\n");
    const json_t *document =
        outcome_json(run_gpusim("inspect", "--trace", path, "--set", NODES, "--format", "json"));
    cr_assert_eq(json_number_at(document, "fitness.jobs_that_fit_no_node"), 2);
    cr_assert_eq(json_number_at(document, "fitness.jobs_without_limit"), 2);
    cr_assert_eq(json_number_at(document, "fitness.jobs_without_start"), 4);
    cr_assert_eq(json_number_at(document, "fitness.longest_gap"), 360000);

    const char *page = run_gpusim("inspect", "--trace", path, "--set", NODES).out;
    assert_contains(page, "2 jobs fit no node and would be rejected. The first is job 2");
    assert_contains(page, "gap of 100 hours with no submission after job 2");
    assert_contains(page, "only a sample");
}

Test(inspect, a_sound_trace_raises_no_doubt)
{
    const char *path = temp_file("jobs.csv", "submit,start,runtime,time_limit,gpus\n0,0,60,90,1\n");
    assert_contains(run_gpusim("inspect", "--trace", path, "--set", NODES).out, "nothing found");
}

Test(inspect, only_a_recorded_job_is_said_to_have_really_run)
{
    Outcome made_up =
        run_gpusim("--trace", temp_file("a.csv", "submit,runtime,gpus\n0,60,9\n"), "--set", NODES);
    assert_contains(made_up.err, "1 job can never run on this cluster");
    assert_lacks(text_of("%s%s", made_up.out, made_up.err), "really ran");
    assert_contains(
        run_gpusim("--trace", temp_file("b.csv", "submit,start,runtime,gpus\n0,0,60,9\n"), "--set", NODES)
            .out,
        "really ran");
}
