/* Shards, licences, dependencies and the other terms on which a job may start. */
#include "tests/traces/loaded.h"

static const GpusimTrace *submitted(const char *line)
{
    return trace_from_text(text_of("JobID|Submit|Elapsed|SubmitLine\n1|100|5|%s\n", line));
}

static const Request *request_at(const GpusimTrace *trace, guint index)
{
    return trace_request(trace, job_at(trace, index));
}

Test(conditions, the_submit_line_gives_them_without_a_warning)
{
    const GpusimTrace *trace = submitted("sbatch -d afterok:7?afterany:8 -L Matlab:2,ansys --reservation=r "
                                         "-a 0-9%3 --nice=-5 --no-requeue --contiguous a.sh");
    const Request *request = request_at(trace, 0);
    cr_assert_str_eq(trace_text(trace, request->dependency), "afterok:7?afterany:8");
    cr_assert_str_eq(trace_text(trace, request->licenses), "matlab:2,ansys:1");
    cr_assert_str_eq(trace_text(trace, request->reservation), "r");
    cr_assert(request->array_throttle == 3 && request->nice == -5);
    cr_assert_eq(request->flags, REQUEST_NO_REQUEUE | REQUEST_CONTIGUOUS);
    cr_assert_str_empty(warnings_of(trace));
}

Test(conditions, columns_give_them_too)
{
    const GpusimTrace *trace = trace_from_text("Submit|Elapsed|Dependency|Reservation|ReqTRES\n0|5|afterok:7_"
                                               "*(unfulfilled)|r|cpu=1,license/matlab=2\n");
    cr_assert_str_eq(trace_text(trace, request_at(trace, 0)->dependency), "afterok:7");
    cr_assert_str_eq(trace_text(trace, request_at(trace, 0)->licenses), "matlab:2");
    cr_assert_str_eq(trace_text(trace, request_at(trace, 0)->reservation), "r");
}

Test(conditions, a_bare_nice_is_100_and_srun_is_interactive)
{
    const Request *request = request_at(submitted("/usr/bin/srun --nice hostname"), 0);
    cr_assert(request->nice == 100 && request->flags == (REQUEST_INTERACTIVE | REQUEST_NO_MEMORY));
}

Test(conditions, shards_and_mps_are_per_node_and_are_not_gpus)
{
    const Request *shards = first_request("Submit|Elapsed|ReqTRES\n0|5|cpu=2,gres/shard=6,node=2\n");
    cr_assert(shards->shards.count == 3 && shards->gpus[0].count == 0 && !(shards->flags & REQUEST_MPS));
    const Request *mps = request_at(submitted("sbatch -N2 --gres=mps:25 a.sh"), 0);
    cr_assert(mps->shards.count == 25 && (mps->flags & REQUEST_MPS));
}

Test(conditions, a_row_of_waiting_tasks_throttles_its_whole_array)
{
    const GpusimTrace *trace = trace_from_text(
        "JobID|Submit|Elapsed|State\n12_0|0|5|COMPLETED\n13_0|0|5|COMPLETED\n12_[1-9%2]|0|0|PENDING\n");
    cr_assert(request_at(trace, 0)->array_throttle == 2 && request_at(trace, 2)->array_throttle == 2);
    cr_assert_eq(request_at(trace, 1)->array_throttle, 0);
}

Test(conditions, begin_sets_the_eligible_time_only_if_none_is_recorded)
{
    cr_assert_eq(job_at(submitted("sbatch --begin=now+50 a.sh"), 0)->eligible, 150);
    cr_assert_eq(job_at(submitted("sbatch -b now+2hours a.sh"), 0)->eligible, 7300);
    cr_assert_eq(job_at(submitted("sbatch --begin=1970-01-02T00:00 a.sh"), 0)->eligible, 86400);
    cr_assert_eq(
        first_job("Submit|Eligible|Elapsed|SubmitLine\n100|120|5|sbatch --begin=now+50 a.sh\n")->eligible,
        120);
}

Test(conditions, any_end_but_completed_is_a_failure)
{
    const GpusimTrace *trace = trace_from_text("Submit|Elapsed|State\n0|5|COMPLETED\n0|5|\n0|5|RUNNING\n0|5|"
                                               "OUT_OF_MEMORY\n0|5|TIMEOUT\n0|0|CANCELLED\n");
    for (guint i = 0; i < 6; i++)
        cr_assert_eq(job_at(trace, i)->failed, i >= 3);
}
