/* Summer time in a trace that names no zone. */
#include "tests/traces/loaded.h"

#define HEADER "JobID|Submit|Start|End|Elapsed\n"

static gint64 wait_of(const GpusimTrace *trace, const char *id)
{
    return job_called(trace, id)->start - job_called(trace, id)->submit;
}

/* Job 1 runs for a day across the change, and job 2 waits for it. */
static const GpusimTrace *across(const char *eve, const char *morrow)
{
    return trace_from_text(
        text_of(HEADER "1|%s|%s|%s|1-00:00:00\n2|%s|%s|%s|0\n", eve, eve, morrow, eve, morrow, morrow));
}

Test(clock_changes, a_wait_across_the_change_is_as_long_as_the_run_beside_it)
{
    static const char *const days[][2] = {
        {"2025-03-29T12:00:00", "2025-03-30T13:00:00"}, {"2024-10-26T12:00:00", "2024-10-27T11:00:00"},
        {"2025-03-08T12:00:00", "2025-03-09T13:00:00"}, {"2024-11-02T12:00:00", "2024-11-03T11:00:00"},
        {"2024-10-05T12:00:00", "2024-10-06T13:00:00"}, {"2025-04-05T12:00:00", "2025-04-06T11:00:00"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(days); i++)
        cr_expect_eq(wait_of(across(days[i][0], days[i][1]), "2"), 86400, "%s", days[i][0]);
}

Test(clock_changes, an_hour_of_suspension_on_another_day_changes_nothing)
{
    const GpusimTrace *trace = across("2025-06-10T12:00:00", "2025-06-11T13:00:00");
    cr_assert(wait_of(trace, "2") == 90000 && trace->timezone == NULL);
}

Test(clock_changes, run_times_tell_which_of_a_repeated_hour_is_meant)
{
    const GpusimTrace *trace =
        trace_from_text(HEADER "1|2024-10-27T02:40:00|2024-10-27T02:50:00|2024-10-27T02:10:00|00:20:00\n"
                               "2|2024-10-27T01:50:00|2024-10-27T02:10:00|2024-10-27T03:10:00|01:00:00\n");
    cr_expect_eq(job_called(trace, "1")->end, job_called(trace, "2")->start);
    cr_expect_eq(wait_of(trace, "2"), 4800);
}

Test(clock_changes, from_is_read_on_the_clock_of_the_trace)
{
    const char *path =
        temp_file("jobs", HEADER "1|2025-03-29T12:00:00|2025-03-29T12:00:00|2025-03-31T13:00:00|2-00:00:00\n"
                                 "2|2025-03-31T00:00:00|2025-03-31T00:00:00|2025-03-31T00:00:05|5\n");
    const char *const spellings[] = {"2025-03-31", "20250331"};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        GpusimTraceOptions options = {.size = sizeof options, .from = spellings[i]};
        const GpusimTrace *trace = trace_from_file(path, &options);
        cr_expect_eq(trace->window_start, job_called(trace, "2")->submit, "%s", spellings[i]);
    }
}
