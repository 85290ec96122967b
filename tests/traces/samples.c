/* Whole files against totals that were counted apart from gpusim: the jobs with a start and an end, and what
 * was allocated to them x their elapsed time. */
#include "tests/support/load.h"
#include "tests/support/tsv.h"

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
    assert_contains(trace_refusal(file_text(quirk("error-no-header.psv"))), "no header line");
    assert_contains(trace_refusal(file_text(quirk("error-tres-cut.txt"))), "AllocTRES short");
}

/* The rest have no submit or run time, or are tested below. */
static gboolean is_plain_case(char **row)
{
    return g_strv_contains(LIST("sacct-parsable", "pandas-csv", "tool-csv"), row[1]) &&
           !g_regex_match_simple("gcm-midnight|kabre|gcm-multiline|ub-2021-01", row[0], 0, 0);
}

Test(trace_samples, real_dumps_give_the_counted_totals)
{
    const GPtrArray *rows = tsv_rows(reference_path("field-data/facts.tsv"));
    int dumps = 0;
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (!is_plain_case(row))
            continue;
        GpusimTraceInfo info =
            trace_info(trace_from_file(reference_path(text_of("field-data/%s", row[0])), NULL));
        assert_cell(row[2], (double)info.records, row[0]);
        assert_cell(row[3], (double)info.ended, row[0]);
        assert_cell(row[5], info.gpu_seconds, row[0]);
        dumps++;
    }
    cr_assert_gt(dumps, 0);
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

Test(trace_samples, sacct_options_do_not_change_the_totals)
{
    const char *folder = reference_path("slurm-recordings/formats");
    GpusimTraceInfo plain = trace_info(trace_from_file(text_of("%s/sacct-parsable2.txt", folder), NULL));
    cr_assert_gt(plain.gpu_seconds, 0);
    const char *const forms[] = {"parsable",   "parsable2-X", "epoch",  "noconvert",
                                 "other-zone", "raw-fields",  "units-G"};
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        GpusimTraceInfo info =
            trace_info(trace_from_file(text_of("%s/sacct-%s.txt", folder, forms[i]), NULL));
        cr_assert(info.records == plain.records && info.cpu_seconds == plain.cpu_seconds &&
                      info.gpu_seconds == plain.gpu_seconds,
                  "%s", forms[i]);
    }
}
