/* The records of sacct -P. */
#include "tests/traces/loaded.h"

#define OUTCOME "JobID|State|Submit|Eligible|Start|End|Elapsed|AllocTRES\n"

Test(sacct, steps_are_not_records)
{
    GpusimTraceInfo info =
        trace_info(trace_from_text("JobID|Submit|Elapsed\n7_1|0|5\n7_1.batch|0|5\n7_1.0|0|4\n"));
    cr_assert_eq(info.records, 1);
    cr_assert_eq(info.steps, 2);
}

Test(sacct, elapsed_wins_over_end_minus_start)
{
    cr_assert_eq(first_job(OUTCOME "1|COMPLETED|0|0|10|100|00:00:30|cpu=1\n")->run_s, 30);
    cr_assert_eq(first_job("JobID|Submit|Start|End\n1|0|10|100\n")->run_s, 90);
}

Test(sacct, state_and_times_together_tell_what_became_of_a_job)
{
    static const struct {
        const char *row;
        Fate fate;
    } cases[] = {
        {"1|TIMEOUT|0|0|1|6|5|cpu=1", FATE_TIMEOUT},
        {"1|PREEMPTED|0|0|1|6|5|cpu=1", FATE_PREEMPTED},
        {"1|CANCELLED by 9|0|0|1|6|5|cpu=1", FATE_COMPLETED},
        {"1|CANCELLED by 9|0|0|None|6|0|", FATE_CANCELLED},
        {"1|CANCELLED by 9|0|0|6|6|0|", FATE_CANCELLED},
        {"1|FAILED|0|0|0|0|0|cpu=1", FATE_COMPLETED},
        {"1|FAILED|0|0|0|0|0|", FATE_REFUSED},
        {"1|PENDING|0|0|Unknown|Unknown|0|", FATE_PENDING},
        {"1|RUNNING|0|0|1|Unknown|5|cpu=1", FATE_RUNNING},
        {"1|CANCELLED by 9|0|0|1|Unknown|5|cpu=1", FATE_RUNNING},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_assert_eq(first_job(text_of(OUTCOME "%s\n", cases[i].row))->fate, cases[i].fate, "%s",
                     cases[i].row);
}

Test(sacct, a_job_that_never_ran_and_was_never_eligible_was_held)
{
    cr_assert_eq(first_job(OUTCOME "1|PENDING|5|Unknown|Unknown|Unknown|0|\n")->eligible, GPUSIM_NO_TIME);
    cr_assert_eq(first_job(OUTCOME "1|COMPLETED|5|Unknown|6|7|1|cpu=1\n")->eligible, 5);
}

Test(sacct, a_name_may_hold_the_delimiter)
{
    const GpusimTrace *trace = trace_from_text("JobID|JobName|User|Submit|Elapsed\n1|a|b|ann|0|5\n");
    cr_assert_str_eq(trace_text(trace, job_at(trace, 0)->name), "a|b");
    cr_assert_str_eq(trace_text(trace, job_at(trace, 0)->user), "ann");
}

Test(sacct, a_row_that_is_cut_off_is_refused)
{
    assert_contains(trace_refusal(OUTCOME "1|COMPLETED|0|0|1"),
                    ":2: the row has 5 fields, but the header has 8");
}

#define WITH_COMMAS "JobID,JobName,User,Partition,Submit,Elapsed,ReqTRES,AllocTRES,NodeList,SubmitLine\n"

Test(sacct, with_commas_as_delimiter_its_lists_are_put_together_again)
{
    const GpusimTrace *trace = trace_from_text(
        WITH_COMMAS "1,x,ann,p,0,5,cpu=2,node=2,cpu=8,gres/gpu=4,node=2,g[1,3],sbatch -p q,p x\n"
                    "2,x,ann,p,0,5,cpu=3,node=1,,,\n");
    const Request *request = trace_request(trace, job_at(trace, 0));
    cr_assert(request->cpus == 2 && request->held.cpus == 8 && request->held.gpus[0].count == 4);
    cr_assert_str_eq(trace_text(trace, job_at(trace, 0)->node_list), "g[1,3]");
    cr_assert_str_eq(trace_text(trace, request->partitions), "q,p");
    cr_assert_eq(trace_request(trace, job_at(trace, 1))->cpus, 3);
}

Test(sacct, a_comma_that_could_belong_to_either_of_two_columns_is_refused)
{
    assert_contains(trace_refusal(WITH_COMMAS "1,x,y,ann,p,0,0,cpu=1,,,\n"), "no --delimiter");
    const GpusimTrace *ran = trace_from_text(WITH_COMMAS "1,x,y,ann,p,0,5,cpu=1,cpu=1,g1,\n");
    cr_assert_str_eq(trace_text(ran, job_at(ran, 0)->name), "x,y"); /* a job runs in one partition */
}

#define FIXED                                                                 \
    "JobID             User Submit Elapsed  Timelimit TimelimitR NodeList \n" \
    "------------ --------- ------ ------- ---------- ---------- -------- \n"

Test(sacct, in_fixed_width_a_value_that_is_cut_is_kept_or_dropped_with_a_warning)
{
    const GpusimTrace *trace =
        trace_from_text(FIXED "12345678_100 a-long-n+      0       5 Partition+ Partition+ g[01-04+ \n"
                              "12345678_10+                0       5                       g[01-04+ \n"
                              "12345678_10+       ann      0       5   01:00:00         60      g01 \n"
                              "12345678_10+       ann      0       5   01:00:00         60      g02 \n");
    cr_assert(trace->jobs->len == 3 && trace->steps == 1);
    cr_assert(job_at(trace, 0)->limit_s == LIMIT_OF_PARTITION && job_at(trace, 0)->node_list == 0);
    cr_assert_eq(job_at(trace, 1)->limit_s, 3600);
    assert_contains(warnings_of(trace), "Values of User that sacct cut short");
    assert_contains(warnings_of(trace), "Values of NodeList that sacct cut short with + are left out");
}

Test(sacct, a_blank_may_be_the_delimiter)
{
    const GpusimTrace *trace =
        trace_from_text("JobID User State Submit Elapsed\n1 ann CANCELLED by 7 0 5\n2  COMPLETED 0 6\n");
    cr_assert_eq(trace_info(trace).cpu_seconds, 11);
}

Test(sacct, old_dumps_mark_memory_per_cpu_with_a_bit)
{
    const Request *request = first_request("JobID|Submit|Elapsed|NCPUS|ReqMem\n1|0|5|8|2147486648Mn\n");
    cr_assert(request->mem_scope == MEMORY_PER_CPU && request->mem_mb == 3000);
}

Test(sacct, in_a_csv_an_id_with_a_point_is_a_step_only_after_its_job)
{
    cr_assert_eq(trace_info(trace_from_text("JobID,Submit,Elapsed\n7.0,0,5\n8.0,0,5\n")).records, 2);
    cr_assert_eq(trace_info(trace_from_text("JobID,Submit,Elapsed\n7,0,5\n7.0,0,5\n")).records, 1);
    cr_assert_eq(
        trace_info(trace_from_text("id,user,submit,runtime\n7,a,0,5\n7.0,,0,5\n7.1,a,0,5\n")).records, 2);
}

Test(sacct, odd_delimiters_and_what_lies_among_the_rows_change_nothing)
{
    const char *const texts[] = {
        "JobID<SEP>Submit<SEP>Elapsed<SEP>NCPUS\n7<SEP>0<SEP>5<SEP>4\n",
        "JobID;JobName;Submit;Elapsed;NCPUS\n7;a;b;0;5;4\n",
        "JobID|Submit|Elapsed|NCPUS|SubmitLine|\n7|0|5|4|sbatch --wrap a | b\n c | d|\n",
        "JobID|Submit|Elapsed|NCPUS|SubmitLine\n7|0|5|4|srun a\necho Submit Elapsed\nb\n",
        "JobID|Submit|Elapsed|NCPUS\nsacct: warning: slow\n7|0|5|4\n7.TBD|0|5|4\n[ann@login1 ~]$ \n",
        "JobID|Submit|Start|End|Elapsed|NCPUS\n7|0|1|6|INVALID|4\n",
        ("JobID JobName Submit Elapsed AllocC\n----- ------- ------ ------- ------\n"
         "7        café      0   00:05      4\n"),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_eq(trace_info(trace_from_text(texts[i])).cpu_seconds, 20, "%s", texts[i]);
}

Test(sacct, an_error_among_the_rows_is_not_taken_for_part_of_a_submit_line)
{
    assert_contains(trace_refusal("JobID|Submit|Elapsed|SubmitLine\n7|0|5|srun a\nsacct: error: timed out\n"),
                    ":3: jobs may be missing");
}
