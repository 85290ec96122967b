/* Whole files against totals that were counted apart from gpusim: the jobs with a start and an end, and what
 * was allocated to them x their elapsed time. */
#include "tests/support/replay.h"
#include "tests/support/tsv.h"
#include "tests/traces/loaded.h"

static const char *quirk(const char *name)
{
    return source_path(text_of("tests/traces/quirks/%s", name));
}

Test(trace_samples, quirks_give_the_expected_totals)
{
    const GPtrArray *rows = tsv_rows(quirk("expected.tsv"));
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (g_str_equal(row[1], "error"))
            continue;
        GpusimTraceInfo info = trace_info(trace_from_file(quirk(row[0]), NULL));
        assert_cell(row[1], (double)info.ended, row[0]);
        assert_cell(row[2], info.gpu_seconds, row[0]);
        assert_cell(row[3], info.cpu_seconds, row[0]);
    }
}

Test(trace_samples, faulty_quirks_are_refused_for_their_fault)
{
    assert_contains(trace_refusal(file_text(quirk("error-default-columns.txt"))), "no Submit column");
    assert_contains(trace_refusal(file_text(quirk("error-no-header.psv"))), "header is missing");
    assert_contains(trace_refusal(file_text(quirk("error-tres-cut.txt"))), "AllocTRES is truncated");
}

#define XDMOD_COLUMNS                                                                                    \
    "jobid,jobidraw,cluster,partition,qos,account,group,gid,user,uid,submit,eligible,start,end,elapsed," \
    "exitcode,state,nnodes,ncpus,reqcpus,reqmem,reqtres,alloctres,timelimit,nodelist,jobname"

/* The real files that need --columns, are refused, or differ from the counted totals. */
static const struct {
    const char *file, *columns, *refusal;
    gboolean is_tested_below;
} special[] = {
    {"xdmod-", .columns = XDMOD_COLUMNS},
    {"sonar-fox",
     .columns =
         "JobID,JobIDRaw,User,Account,State,Start,End,AveCPU,AveDiskRead,AveDiskWrite,AveRSS,AveVMSize,"
         "ElapsedRaw,ExitCode,Layout,MaxRSS,MaxVMSize,MinCPU,ReqCPUS,ReqMem,ReqNodes,Reservation,Submit,"
         "Suspended,SystemCPU,TimelimitRaw,UserCPU,NodeList,Partition,AllocTRES,Priority,JobName"},
    {"khu-ariel", .columns = "JobID,JobName,State,ExitCode,Start,End,Elapsed,Timelimit,Partition,NodeList,"
                             "AllocTRES,ReqMem,MaxRSS,submit=Start"},
    {"gcm-midnight", .refusal = "no Submit column"},
    {"kabre", .refusal = "no run time"},
    {"elapsed-only", .refusal = "no Submit column"},
    {"ub-2021-01", .refusal = ":16: the row has 74 fields"},
    {"gcm-multiline", .is_tested_below = TRUE},
    {"", .columns = NULL},
};

/* A PBS log's count is of E records, while a job that is still running is a record too. */
static void check_counts(char **row, const GpusimTrace *trace)
{
    GpusimTraceInfo info = trace_info(trace);
    assert_cell(row[2], (double)(info.records - (g_str_has_suffix(row[1], "-log") ? info.unended : 0)),
                row[0]);
    assert_cell(row[3], (double)info.ended, row[0]);
    assert_cell(row[5], info.gpu_seconds, row[0]);
    int gpu_jobs = 0;
    for (guint i = 0; i < trace->jobs->len; i++)
        gpu_jobs += job_ended(job_at(trace, i)) &&
                    count_gpus(request_held(trace_request(trace, job_at(trace, i))).gpus) > 0;
    assert_cell(row[4], gpu_jobs, row[0]);
}

Test(trace_samples, real_dumps_give_the_counted_totals)
{
    const GPtrArray *rows = tsv_rows(reference_path("field-data/facts.tsv"));
    int dumps = 0;
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        gsize own = 0;
        while (!contains(row[0], special[own].file))
            own++;
        if (!g_regex_match_simple("^sacct-|^slurmrestd|^(pandas|tool|philly|helios|openb)-csv|-log$", row[1],
                                  0, 0) ||
            special[own].is_tested_below)
            continue;
        const char *path = reference_path(text_of("field-data/%s", row[0]));
        if (special[own].refusal != NULL)
            assert_contains(refusal_of(path, NULL), special[own].refusal);
        else
            check_counts(row, trace_with_columns(path, special[own].columns));
        dumps++;
    }
    cr_assert_geq(dumps, 70);
}

Test(trace_samples, a_real_job_that_appears_three_times_counts_once)
{
    GpusimTraceInfo info =
        trace_info(trace_from_file(reference_path("field-data/sacct/gcm-multiline.psv"), NULL));
    cr_assert_eq(info.records, 4);
    cr_assert_eq(info.ended, 2);
}

Test(trace_samples, a_real_dump_that_ends_in_a_fragment_has_one_bad_row)
{
    GpusimTraceOptions options = {.size = sizeof options, .skip_bad_rows = TRUE};
    GpusimTraceInfo info =
        trace_info(trace_from_file(reference_path("field-data/sacct/ub-2021-01.psv"), &options));
    cr_assert_eq(info.records, 12 + 1);
    cr_assert_eq(info.ended, 6); /* the others were cancelled with no node assigned */
    cr_assert_eq(info.skipped, 1);
}

Test(trace_samples, a_month_of_daily_files_replays_as_one_trace)
{
    const GpusimTrace *trace = trace_from_file(reference_path("field-data/sacct/graham-2021-05"), NULL);
    cr_assert_eq(trace_info(trace).gpu_seconds, 176933001);
    g_autoptr(GpusimSummary) summary =
        gpusim_summarize(replay_loaded(trace, cluster_from(NULL, NULL, trace), "priority"));
    cr_assert_eq(gpusim_summary_get(summary, "jobs.ran"), 72460);
}
