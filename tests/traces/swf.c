/* Fields: job, submit, wait, run, allocated, CPU time, memory, requested, estimate. */
#include "tests/traces/loaded.h"

Test(swf, the_machine_is_one_node_of_maxprocs_cpus)
{
    const GpusimTrace *trace = trace_from_text("; MaxNodes: 4\n; MaxProcs: 16\n1 0 0 5 1 -1 -1 1 9\n");
    GpusimClusterInfo info = cluster_info(cluster_from(NULL, NULL, trace));
    cr_assert(info.nodes == 1 && info.cpus == 16);
}

Test(swf, requested_processors_win_over_allocated_ones)
{
    cr_assert_eq(first_request("1 0 0 5 8 -1 -1 6 9\n")->cpus, 6);
    cr_assert_eq(first_request("1 0 0 5 8 -1 -1 -1 9\n")->cpus, 8);
}

Test(swf, a_run_is_cut_to_its_estimate_and_stands_in_for_a_missing_one)
{
    cr_assert_eq(first_job("1 0 0 50 1 -1 -1 1 20\n")->run_s, 20);
    cr_assert_eq(first_job("1 0 0 50 1 -1 -1 1 -1\n")->limit_s, 50);
}

Test(swf, the_recorded_start_is_submit_plus_wait)
{
    cr_assert_eq(first_job("1 10 7 5 1 -1 -1 1 9\n")->start, 17);
    cr_assert_eq(first_job("1 10 -1 5 1 -1 -1 1 9\n")->start, GPUSIM_NO_TIME);
}

Test(swf, rows_that_cannot_run_count_as_skipped)
{
    GpusimTraceInfo info = trace_info(trace_from_text("; MaxProcs: 4\n"
                                                      "1 0 0 0 1 -1 -1 1 9\n"
                                                      "2 0 0 5 -1 -1 -1 -1 9\n"
                                                      "3 0 0 5 8 -1 -1 8 9\n"
                                                      "4 0 0 5 4 -1 -1 4 9\n"));
    cr_assert(info.records == 4 && info.skipped == 3);
}

Test(swf, a_broken_row_is_named)
{
    assert_contains(trace_refusal("1 0 0 5 1 -1 -1 1 9\n2 0 0 5\n"), ":2: the row has 4 fields");
    assert_contains(trace_refusal("1 0 0 5 1 -1 -1 1 9\n2 0 0 x 1 -1 -1 1 9\n"), ":2: field 4");
}
