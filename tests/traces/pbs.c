/* The accounting logs of Torque and PBS Pro. */
#include "tests/traces/loaded.h"

#define STAMP "03/10/2025 09:00:00;"
#define TIMES "user=ann group=lab queue=batch ctime=1000 etime=1010 start=1100 "

static const GpusimTrace *ended_job(const char *pairs)
{
    return trace_from_text(text_of(STAMP "E;1.head;" TIMES "end=1700 %s\n", pairs));
}

Test(pbs, an_end_record_is_a_job)
{
    const GpusimTrace *trace = ended_job("jobname=two words Resource_List.walltime=36:00:00 Exit_status=0");
    const Job *job = job_called(trace, "1.head");
    cr_assert(job->submit == 1000 && job->eligible == 1010 && job->start == 1100 && job->run_s == 600);
    cr_assert(job->limit_s == 36L * 3600 && job->fate == FATE_COMPLETED && !job->failed);
    cr_assert_str_eq(trace_text(trace, job->name), "two words");
    cr_assert_str_eq(trace_text(trace, job->account), "lab");
    cr_assert_eq(job_at(ended_job("Resource_List.walltime=00:10:00 Exit_status=-11"), 0)->fate, FATE_TIMEOUT);
}

Test(pbs, requests_are_summed_over_their_chunks)
{
    static const struct {
        const char *pairs;
        int nodes, cpus, gpus, mem_mb;
    } cases[] = {
        {"Resource_List.nodes=2:ppn=4:gpus=2:exclusive_process+1:ppn=2 Resource_List.pmem=1gb", 3, 10, 4,
         10240},
        {"Resource_List.nodes=4:ppn=2 exec_host=a/0-3+b/0,2+b/4-5 exec_gpus=a-gpu/0+b-gpu/1", 2, 8, 2, 0},
        {"Resource_List.neednodes=2:ppn=2:gpus=1", 2, 4, 2, 0},
        {"Resource_List.nodes=1:ppn=2 Resource_List.gres=gpu:2", 1, 2, 2, 0},
        {"exec_host=a/0*8+b/0*8 exec_vnode=(a:ncpus=8:ngpus=2)+(b:ncpus=8:ngpus=1)", 2, 16, 3, 0},
        {"Resource_List.procs=3 Resource_List.mem=2048kb exec_host=a/0+a/1+b/0", 2, 3, 0, 2},
        {"Resource_List.select=2:ncpus=8:ngpus=1:mem=4GB+ncpus=1 exec_host=a/0*8+b/0*8+b/1", 2, 17, 2, 8192},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Totals held = held_by(ended_job(cases[i].pairs), "1.head");
        cr_assert(held.nodes == cases[i].nodes && held.cpus == cases[i].cpus &&
                      held.gpus[0].count == cases[i].gpus && held.mem_mb == cases[i].mem_mb,
                  "%s", cases[i].pairs);
    }
}

Test(pbs, properties_and_hosts_constrain_the_job)
{
    const GpusimTrace *trace = ended_job("Resource_List.nodes=n7:ppn=2:gpus=1:shared:bigmem:ib");
    cr_assert_str_eq(trace_text(trace, trace_request(trace, job_at(trace, 0))->constraint), "bigmem&ib");
    cr_assert_str_eq(trace_text(trace, trace_request(trace, job_at(trace, 0))->required_nodes), "n7");
}

Test(pbs, a_job_that_spans_two_logs_counts_once_in_any_order)
{
    const char *first = temp_file("a", STAMP "S;1.head;" TIMES "\n" STAMP "S;2.head;" TIMES "\n" STAMP
                                             "Q;3.head;queue=batch\n");
    const char *second =
        temp_file("b", STAMP "E;1.head;" TIMES "end=1700\n" STAMP "E;4[].head;" TIMES "end=1700\n");
    for (int turn = 0; turn < 2; turn++) {
        g_autoptr(GpusimTrace) trace =
            gpusim_trace_load(turn == 0 ? LIST(first, second) : LIST(second, first), NULL, NULL);
        cr_assert_eq(trace_info(trace).records, 2);
        cr_assert_eq(job_called(trace, "1.head")->fate, FATE_COMPLETED);
        cr_assert_eq(job_called(trace, "2.head")->fate, FATE_RUNNING);
        assert_contains(warnings_of(trace), "Left out 1 job that the logs show queued");
    }
}

Test(pbs, a_damaged_record_is_refused_with_its_line)
{
    assert_contains(trace_refusal(STAMP "Q;1.head;queue=a\n" STAMP "E;1.head;" TIMES),
                    ":2: the E record is cut short");
    assert_contains(trace_refusal(STAMP "E;1.head;" TIMES "end=1700 Resource_List.nodes=1:ppn=many\n"),
                    "1:ppn=many");
}
