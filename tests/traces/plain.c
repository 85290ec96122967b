/* CSV files with plain column names. */
#include "model/schedule.h"
#include "tests/support/program.h"
#include "tests/support/replay.h"
#include "tests/traces/loaded.h"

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

Test(plain, every_column_is_read_in_any_order)
{
    const GpusimTrace *trace =
        trace_from_text("priority,user,gpu_type,gpus,mem,cpus,nodes,time_limit,runtime,submit,job_id\n"
                        "7,ann,A100,4,16G,8,2,120,60,5,j1\n");
    const Job *job = job_at(trace, 0);
    Totals asked = request_totals(trace_request(trace, job));
    cr_assert_str_eq(job->id, "j1");
    cr_assert_str_eq(trace_text(trace, job->user), "ann");
    cr_assert(job->submit == 5 && job->run_s == 60 && job->limit_s == 120 && job->priority == 7);
    cr_assert(asked.nodes == 2 && asked.cpus == 8 && asked.mem_mb == 16384 && asked.gpus[0].count == 4);
    cr_assert_str_eq(trace_text(trace, asked.gpus[0].type), "a100");
}

Test(plain, spreadsheets_may_save_it_their_way)
{
    const char *const texts[] = {
        "Submit Time;Run Time;GPUs\r\n0;59,5;2\r\n",
        "submit\truntime\tgpus\n0\t0:01:00\t2.0\n",
        "Jobs of March\n\n\"submit\",\"runtime\",\"gpus\",,\n,,,,\n\"0\", \"60\" , 2 ,,\n",
        ";Jobs;;\n;submit;runtime;gpus\n;0;60,000;2\n;1\u00a0000;1;#N/A\n",
        "```\n| submit | runtime | gpus |\n|---|--:|---|\n| 0 | 60 | 2 |\n```\n",
        "submit,runtime,gpus\r\n0,60,2\r\n\x1a",
        "# submit,runtime,gpus\n# a comment\n0,1m,2",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_eq(trace_info(trace_from_text(texts[i])).gpu_seconds, 120, "%s", texts[i]);
}

Test(plain, a_quoted_cell_may_hold_commas_quotes_and_line_breaks)
{
    const GpusimTrace *trace = trace_from_text("name,submit,runtime\n\"a,\"\"b\"\"\nc\",0,1\n");
    cr_assert_str_eq(trace_text(trace, job_at(trace, 0)->name), "a,\"b\"\nc");
}

Test(plain, a_bare_limit_is_seconds_under_time_limit_and_minutes_under_timelimit)
{
    cr_assert_eq(first_job("submit,runtime,time_limit\n0,1,30\n")->limit_s, 30);
    const GpusimTrace *trace = trace_from_text("submit,runtime,Timelimit\n0,1,30\n");
    cr_assert_eq(job_at(trace, 0)->limit_s, 1800);
    assert_contains(warnings_of(trace), "read as minutes");
}

Test(plain, an_unknown_column_is_named)
{
    assert_contains(warnings_of(trace_from_text("submit,runtime,gups\n0,1,2\n")),
                    "Ignored these columns: gups");
}

Test(plain, a_later_date_settles_day_and_month)
{
    cr_assert_eq(first_job("submit,runtime\n01/02/2025,1\n13/02/2025,1\n")->submit, 1738368000);
    assert_contains(trace_refusal("submit,runtime\n01/02/2025,1\n"), "--date-order");
}

Test(plain, day_numbers_of_a_spreadsheet_are_not_taken_for_seconds_unsaid)
{
    const char *path = temp_file("jobs.csv", "submit,runtime\n45717.33,60\n45718.5,60\n");
    assert_contains(refusal_of(path, NULL), "day numbers");
    cr_assert_eq(job_at(trace_with_columns(path, "submit=submit:s"), 1)->submit, 45718);
    assert_contains(warnings_of(trace_from_text("submit,runtime\n45717,60\n45718,60\n")), "day numbers");
}

Test(plain, errors_name_the_line_the_column_and_the_way_out)
{
    assert_contains(trace_refusal("submit,runtime,Timelimit\n0,1,5\n0,1,2 dyas\n"),
                    "jobs.csv:3: Timelimit: cannot read \"2 dyas\" (expected a form such as 2-00:00:00, up "
                    "to 100 years); "
                    "--skip-bad-rows");
    assert_contains(trace_refusal("submit,runtime,gpus\n0,1,1.5\n"), ":2: gpus: cannot read \"1.5\"");
    assert_contains(trace_refusal("submit;runtime\n0;3.600\n"), "thousands separator");
    assert_contains(trace_refusal("submit,runtime\n0,1,234\n"), "3 fields, but the header has 2");
    assert_contains(trace_refusal("submit,runtime\n0,\"1\n"), "a quote is never closed");
    assert_contains(trace_refusal("submit,runtime\n0,\n"), "no run time");
    assert_contains(trace_refusal("submit,gpus\n0,1\n"), "the header has no run time");
}

Test(plain, blanks_and_quotes_are_removed_wherever_in_a_long_row_they_lie)
{
    GString *text = g_string_new("name,user,submit,runtime\n");
    const char *const users[] = {"ann", " ann", "ann ", "\"ann\"", "ann\u00a0"};
    for (gsize length = 1; length < 140; length++)
        for (gsize i = 0; i < G_N_ELEMENTS(users); i++)
            g_string_append_printf(text, "%0*d,%s,0,7\n", (int)length, 0, users[i]);
    const GpusimTrace *trace = trace_from_text(keep(g_string_free(text, FALSE), g_free));
    cr_assert_eq(trace->jobs->len, 139 * G_N_ELEMENTS(users));
    for (guint i = 0; i < trace->jobs->len; i++) {
        cr_assert_str_eq(trace_text(trace, job_at(trace, i)->user), "ann", "row %u", i);
        cr_assert_eq(strlen(trace_text(trace, job_at(trace, i)->name)), 1 + i / G_N_ELEMENTS(users));
        cr_assert_eq(job_at(trace, i)->run_s, 7);
    }
}

Test(plain, values_that_look_to_be_in_another_unit_get_a_warning)
{
    const char *const tables[][2] = {
        {"submit,runtime\n0,1:30\n0,12:00\n", "runtime are like 1:30"},
        {"submit,runtime,Timelimit\n0,60,24:00\n", "Timelimit are like 1:30"},
        {"submit,runtime\n0,1.5\n0,0.25\n0,2\n", "'runtime=runtime:h'"},
        {"submit,runtime,time_limit\n0,7200,240\n", "'time_limit=time_limit:min'"},
        {"submit,runtime,Memory\n0,60,16\n0,60,32\n0,60,512\n", "'mem=Memory:GiB'"},
        {"submit,runtime,mem\n0,60,17179869184\n", "'mem=mem:bytes'"},
        {"submit,runtime,gpus,gpu_mem\n0,60,1,70\n0,60,0,0\n0,60,0,0\n", "'gpu_mem=gpu_mem:GiB'"},
        {"submit,runtime,gpus,gpu_util\n0,60,1,0.85\n", "'gpu_util=gpu_util:fraction'"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        assert_contains(warnings_of(trace_from_text(tables[i][0])), tables[i][1]);
}

Test(plain, values_that_are_likely_or_have_a_unit_get_no_warning)
{
    const char *path = temp_file("jobs.csv", "submit,runtime,time_limit,mem,gpus,gpu_mem_mb,gpu_util\n"
                                             "1740816000,1:30:00,7200,16G,1,70,0.85\n"
                                             "1740816001,5:00,600,4000,1,70,0.5\n"
                                             "1740816002,3600.5,3600,16,1,70,0.5\n");
    const GpusimTrace *trace = trace_with_columns(path, "gpu_util=gpu_util:fraction");
    cr_assert_str_empty(warnings_of(trace));
    cr_assert_eq(job_at(trace, 0)->gpu_use, 85);
}

Test(plain, states_may_be_other_schedulers_words)
{
    const GpusimTrace *trace =
        trace_from_text("Submit,Runtime,State,GPUs requested\n0,60,Done,2\n"
                        "0,60,Success,0\n0,60,Killed,0\n0,0,Queued,0\n0,60,NODE_FAIL,0\n");
    const gboolean failed[] = {FALSE, FALSE, TRUE, FALSE, TRUE};
    for (guint i = 0; i < G_N_ELEMENTS(failed); i++)
        cr_assert_eq(job_at(trace, i)->failed, failed[i], "row %u", i);
    cr_assert_eq(job_at(trace, 3)->fate, FATE_PENDING);
    cr_assert_null(strstr(warnings_of(trace), "unknown state"));
    cr_assert_null(strstr(warnings_of(trace), "GPUs requested"));
    assert_contains(warnings_of(trace_from_text("submit,runtime,state\n0,60,fertig\n")),
                    "unknown state, such as \"fertig\"");
}

Test(plain, memory_that_no_node_could_have_rejects_the_job_and_not_the_inferred_cluster)
{
    const GpusimTrace *trace = trace_from_text("submit,runtime,mem\n0,60,17179869184\n");
    cr_assert_eq(replay_loaded(trace, cluster_from(NULL, NULL, trace), "backfill")->runs[0].state,
                 RUN_REJECTED);
}
