/* --columns, and the mappings that are shipped. */
#include "tests/support/program.h"
#include "tests/traces/loaded.h"

#define FOREIGN "task,arrival,took,asked,millicores,bytes,submit\nt1,1500,2.5,2,2500,3221225472,9\n"

static void check_foreign(const char *columns)
{
    const GpusimTrace *trace = trace_with_columns(temp_file("jobs.csv", FOREIGN), columns);
    const Job *job = job_called(trace, "t1");
    cr_assert(job->submit == 1 && job->run_s == 150 && job->limit_s == 7200);
    cr_assert(held_by(trace, "t1").cpus == 3 && held_by(trace, "t1").mem_mb == 3072);
}

Test(columns, other_names_are_mapped_with_their_units)
{
    check_foreign(
        "job_id=task,submit=Arrival:ms,runtime=took:min,Timelimit=asked:h,cpus=millicores:milli,mem=bytes:B");
}

Test(columns, a_yaml_file_can_hold_the_same)
{
    check_foreign(temp_file(
        "map.yaml",
        "version: 1\nfields:\n  job_id: task\n  submit: {column: arrival, unit: ms}\n  runtime: took:min\n"
        "  time_limit: asked:h\n  cpus: millicores:milli\n  mem: bytes:B\n"));
}

Test(columns, a_list_names_the_columns_in_order)
{
    const char *const lists[] = {
        "JobID%20,-,Submit,Elapsed:min,JobName",
        temp_file("map.yaml", "columns: [JobID, other, Submit, 'Elapsed:min', JobName]")};
    const char *const texts[] = {"7|x|5|2|a|b\n", "7|x|5|2|a|\n",    "7,x,5,2,a\n",
                                 "7 x 5 2 a\n",   "7|#x|#5|#2|#a\n", "no;what;when;long;who\n7;x;5;2;a\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        const GpusimTrace *trace = trace_with_columns(temp_file("jobs", texts[i]), lists[i % 2]);
        cr_assert(trace->jobs->len == 1 && job_called(trace, "7")->submit == 5 &&
                      job_at(trace, 0)->run_s == 120,
                  "%s", texts[i]);
    }
    assert_contains(refusal_of(temp_file("jobs", "7|5|2\n"), lists[0]),
                    ":1: the row has 3 fields, but --columns names 5");
}

Test(columns, a_name_may_end_in_its_unit)
{
    const GpusimTrace *trace =
        trace_from_text("id,submit_hours,submit_ms,Run time (min),Timelimit_h,MemGB\n1,9,5000,2,1.5,0.5\n");
    cr_assert(job_at(trace, 0)->submit == 5 && job_at(trace, 0)->run_s == 120 &&
              job_at(trace, 0)->limit_s == 5400);
    cr_assert_eq(held_by(trace, "1").mem_mb, 512);
}

Test(columns, slips_are_named)
{
    const char *path = temp_file("jobs.csv", FOREIGN);
    assert_contains(refusal_of(path, "arrival=submit"), "\"arrival\" is not a field");
    assert_contains(refusal_of(path, "runtime=tok"),
                    "names the column \"tok\", but the header has only task, arrival");
    assert_contains(refusal_of(path, "runtime=took:GB"), "expected ns, us, ms, s, min, h, d");
    assert_contains(refusal_of(path, "phily"), "alibaba, helios, helios-fleetsim, philly");
    assert_contains(refusal_of(path, temp_file("a.yaml", "new: x\nversion: 2\n")),
                    "a.yaml:2: this gpusim reads mappings of version 1");
    assert_contains(refusal_of(path, temp_file("a.yaml", "fields:\n  submit: a\n  gups: b\n")),
                    "a.yaml:3: \"gups\"");
    assert_contains(trace_refusal("submit,runtime\n1740787200000,5\n"), "--columns submit=submit:ms");
}

Test(columns, a_shipped_mapping_is_found_by_name_or_by_the_header)
{
    const char *path = temp_file(
        "pods.csv", "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,"
                    "deletion_time,scheduled_time\n"
                    "a,3152,5600,1,460,T4|P100,BE,Running,10,100,30\nb,1000,100,2,1000,,LS,Pending,20,50,\n");
    Outcome outcome = run_gpusim("inspect", "--trace", path, "--columns", "alibaba", "--format", "json");
    cr_assert_eq(json_number_at(outcome_json(outcome), "trace.cpu_seconds"), 4 * 70);
    const GpusimTrace *trace = trace_from_file(path, NULL);
    cr_assert_eq(trace_request(trace, job_called(trace, "a"))->gpu_milli, 460);
    cr_assert_eq(job_called(trace, "b")->fate, FATE_CANCELLED);
    assert_contains(warnings_of(trace), "shipped mapping alibaba");
}

Test(columns, the_queue_of_helios_is_a_wait_and_not_a_partition)
{
    const GpusimTrace *trace = trace_from_text(
        "job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue\n"
        "1,u,vc1,16,64,2,COMPLETED,2020-05-01 00:00:00,2020-05-01 00:00:10,2020-05-01 00:01:10,60,10\n");
    cr_assert_eq(trace_info(trace).gpu_seconds, 16 * 60);
    cr_assert_eq(trace_request(trace, job_at(trace, 0))->partitions, 0);
}
