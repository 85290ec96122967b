/* A queue as it stands, from squeue or scontrol. */
#include "tests/support/program.h"
#include "tests/support/replay.h"
#include "tests/traces/loaded.h"

#define CLUSTER                                                                  \
    "NodeName=g1 CPUs=32 RealMemory=256000 Gres=gpu:a100:1,gpu:a100_1g.10gb:7\n" \
    "PartitionName=gpu Nodes=g1 Default=YES"

#define PASTED                                                                                              \
    "[ann@login ~]$ squeue -o \"%.6i %.8T %.8M %.8a %.9P %.8Q %.10r %.3C %.7m %b\"\n"                       \
    " JOBID    STATE     TIME  ACCOUNT PARTITION PRIORITY     REASON CPU MIN_MEM TRES_PER_NODE\n"           \
    "   101  RUNNING  1:00:00  physics       gpu     5000       None   8     32G gres:gpu:a100:1\n"         \
    "   102  PENDING     0:00  biology       gpu     4000  Resources   8     32G gres:gpu:a100:1\n"         \
    "   103  PENDING     0:00  biology       gpu     3000   Priority   1      4G gres:gpu:a100_1g.10gb:1\n" \
    "   104  PENDING     0:00  biology       gpu        0 JobHeldUse   1      4G N/A\n"                     \
    "[ann@login ~]$ \n"

Test(queue, a_pasted_listing_needs_no_submit_times_or_limits)
{
    const GpusimSchedule *strict = replay(PASTED, CLUSTER " MaxTime=4:00:00", "priority");
    gint64 now = run_of(strict, "102").submit;
    cr_assert_eq(run_of(strict, "101").start, now - 3600);
    cr_assert_eq(run_of(strict, "102").start, now + 3L * 3600);
    cr_assert_eq(run_of(strict, "103").start, now + 3L * 3600);
    cr_assert_eq(run_of(strict, "103").mem_mb, 4096);
    cr_assert_str_eq(run_of(strict, "104").state, "never_started");
    cr_assert_eq(run_of(replay(PASTED, CLUSTER " MaxTime=4:00:00", "backfill"), "103").start, now);
    assert_contains(warnings_of(trace_from_text(PASTED)), "no time limit for 4 jobs");
}

Test(queue, with_no_limit_anywhere_a_job_runs_a_day_more)
{
    GpusimRun run = run_of(replay(PASTED, CLUSTER, "priority"), "102");
    cr_assert_eq(run.start - run.submit, 86400);
}

Test(queue, explain_names_the_job_in_the_way)
{
    Outcome outcome = run_gpusim_with(LIST("explain", "103", "--trace", "-", "--cluster",
                                           temp_file("slurm.conf", CLUSTER), "--policy", "priority"),
                                      temp_file("queue", PASTED));
    assert_contains(outcome.out, "Priority for 1d");
    assert_contains(outcome.out, "Behind job 102");
}

Test(queue, from_dates_a_listing_that_has_no_times)
{
    GpusimTraceOptions options = {.size = sizeof options, .from = "2025-03-01"};
    const GpusimTrace *trace = trace_from_file(temp_file("queue", PASTED), &options);
    cr_assert_eq(job_called(trace, "101")->start, 1740787200 - 3600);
    cr_assert_eq(job_called(trace, "102")->submit, 1740787200);
}

Test(queue, values_may_have_blanks_or_be_missing)
{
    const GpusimTrace *trace = trace_from_text(
        "JOBID       NAME ST  TIME_LEFT  TIME CPUS NODES NODELIST TRES_PER_N NODELIST(REASON)\n"
        "    1 two  words  R    1:00:00 10:00    4     2   g[1-2] gres/gpu:2 g[1-2]\n"
        "    2          b PD      30:00  0:00    6     1                 N/A (ReqNodeNotAvail, Reserved for "
        "maintenance)\n");
    cr_assert_eq(job_called(trace, "1")->limit_s, 4200);
    cr_assert_eq(held_by(trace, "1").gpus[0].count, 4);
    cr_assert_str_eq(trace_text(trace, job_called(trace, "1")->node_list), "g[1-2]");
    cr_assert_eq(job_called(trace, "2")->limit_s, 1800);
    cr_assert_eq(held_by(trace, "2").cpus, 6);
    cr_assert_eq(job_called(trace, "2")->node_list, 0);
}

Test(queue, a_dependency_is_followed_if_it_is_shown_and_holds_the_job_if_not)
{
    const char *text =
        "JOBID|STATE|TIME|TIME_LIMIT|CPUS|REASON|DEPENDENCY\n1|RUNNING|1:00|10:00|1|None|(null)\n"
        "2|PENDING|0:00|5:00|1|Dependency|afterok:1(unfulfilled)\n3|PENDING|0:00|5:00|1|Dependency|\n";
    const GpusimSchedule *schedule = replay(text, CLUSTER, "backfill");
    cr_assert_eq(run_of(schedule, "2").start, run_of(schedule, "1").start + 600);
    cr_assert_str_eq(run_of(schedule, "3").state, "never_started");
}

Test(queue, scontrol_tells_how_a_job_asked)
{
    const GpusimTrace *trace = trace_from_text(
        "JobId=7 JobName=my run\n   UserId=ann(12) Account=lab\n   JobState=PENDING Reason=Priority\n"
        "   RunTime=00:00:00 TimeLimit=02:00:00\n   SubmitTime=2025-03-01T08:00:00\n   ExcNodeList=g3\n"
        "   NumNodes=2-2 NumCPUs=8 NumTasks=4\n   ReqTRES=cpu=8,mem=16G,node=2\n   AllocTRES=(null)\n   "
        "MinMemoryCPU=2G\n"
        "   OverSubscribe=NO\n   Command=/bin/run Account=other\n   TresPerTask=cpu=2,gres/gpu=1\n");
    const Request *request = trace_request(trace, job_at(trace, 0));
    cr_assert_str_eq(trace_text(trace, job_at(trace, 0)->name), "my run");
    cr_assert_str_eq(trace_text(trace, job_at(trace, 0)->account), "lab");
    cr_assert_str_eq(trace_text(trace, request->excluded_nodes), "g3");
    cr_assert(request->mem_scope == MEMORY_PER_CPU && request->mem_mb == 2048 &&
              (request->flags & REQUEST_EXCLUSIVE));
    cr_assert_eq(held_by(trace, "7").gpus[0].count, 4);
    assert_contains(trace_refusal("JobId=7 JobName=x\n   SubmitTime=2025-03-01T08:00:00\n"),
                    ":1: job 7 is cut short");
}

Test(queue, the_listed_priorities_order_the_queue_unless_an_order_is_given)
{
    const char *text = "JOBID STATE TIME PRIORITY CPUS REASON\n1 PENDING 0:00 10 32 QOSMaxGRESPerUser\n"
                       "2 PENDING 0:00 20 32 Resources\n";
    cr_assert_eq(run_of(replay(text, CLUSTER, "slurm"), "2").start, 1);
    cr_assert_eq(run_of(replay(text, CLUSTER, "slurm:order=configured"), "1").start, 1);
    assert_contains(warnings_of(trace_from_text(text)), "reasons such as QOSMaxGRESPerUser");
}

Test(queue, the_field_names_of_squeue_name_a_listing_without_a_header)
{
    const char *path = temp_file("queue", "1|R|5:00|cpu=4,gres/gpu=2|None\n2|PD|0:00|cpu=1|Priority\n");
    const GpusimTrace *trace = trace_with_columns(path, "JobID,StateCompact,TimeUsed,tres-alloc,Reason");
    cr_assert(job_called(trace, "1")->fate == FATE_RUNNING && job_called(trace, "1")->run_s == 300);
    cr_assert_eq(held_by(trace, "1").gpus[0].count, 2);
    cr_assert_eq(job_called(trace, "2")->fate, FATE_PENDING);
    assert_contains(refusal_of(path, "JobID,-,TimeUsed,tres-alloc,Reason"), "no STATE column");
}

Test(queue, neither_a_name_nor_an_empty_key_hides_a_value_of_scontrol)
{
    const GpusimTrace *trace = trace_from_text(
        "JobId=7 JobName=a Partition=b UserId=ann(12) JobState=PENDING SubmitTime=2025-03-01T08:00:00 "
        "Partition=gpu NumCPUs=1 Gres=(null) TresPerNode=gpu:2\n");
    cr_assert_str_eq(trace_text(trace, trace_request(trace, job_at(trace, 0))->partitions), "gpu");
    cr_assert_eq(held_by(trace, "7").gpus[0].count, 2);
}

static const char *behind_tasks(const char *tasks)
{
    return text_of("JOBID STATE TIME TIME_LIMIT PRIORITY CPUS\n7_0 RUNNING 0:10 1:50 9 1\n"
                   "%s PENDING 0:00 1:40 9 1\n8 PENDING 0:00 1:40 1 2\n",
                   tasks);
}

/* Two CPUs, and each task takes one for 100 s from now. Job 8 needs both. */
Test(queue, each_task_of_a_waiting_row_stands_in_the_queue)
{
    static const struct {
        const char *tasks;
        gint64 wait_s;
    } cases[] = {
        {"7_[1-5]", 300}, {"7_[1-5:2,8,9]", 300}, {"7_[1]", 100}, {"7_[1-5,", 100}, {"7_[1-999999999]", 100}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GpusimRun run = run_of(replay(behind_tasks(cases[i].tasks), "NodeName=n CPUs=2", "priority"), "8");
        cr_expect_eq(run.start - run.submit, cases[i].wait_s, "%s", cases[i].tasks);
    }
    cr_assert_eq(trace_info(trace_from_text(behind_tasks("7_[1-5]"))).records, 3);
    assert_contains(warnings_of(trace_from_text(behind_tasks("7_[1-5,"))), "is replayed as one job");
}

Test(queue, a_waiting_rows_throttle_counts_the_tasks_that_run)
{
    GpusimRun run = run_of(replay(behind_tasks("7_[1-3%1]"), "NodeName=n CPUs=8", "priority"), "7_3");
    cr_assert_eq(run.start - run.submit, 300);
}

#define WHOLE_TRES "cpu=4,mem=16G,node=1,billing=4,gres/gpu=2"

/* squeue prints with these formats, in which a field of -O is 20 wide unless it says otherwise. */
static const char *printed_as(const char *format, const char *heading, const char *value)
{
    return text_of("%s\n%s\n", text_of(format, "JOBID", "STATE", "TIME", heading, "USER"),
                   text_of(format, "7", "PENDING", "0:00", value, "ann"));
}

Test(queue, tres_that_squeue_cut_without_a_sign_are_refused)
{
    const char *const formats[] = {"%-20.20s%-20.20s%-20.20s%-20.20s%-20.20s",
                                   "%-8.8s%-9.9s%-9.9s%-30.30s%.0s", "%-20.20s%-20.20s%-20.20s%.20s%.0s"};
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        assert_contains(trace_refusal(printed_as(formats[i], "TRES_ALLOC", WHOLE_TRES)), "tres-alloc:100");
    assert_contains(trace_refusal(printed_as(formats[0], "TRES_PER_NODE", "gres/gpu:a100_1g.10gb:2")),
                    "TRES_PER_NODE fills its column");

    const GpusimTrace *wide =
        trace_from_text(printed_as("%-20s%-20s%-20s%-100s%-20s", "TRES_ALLOC", WHOLE_TRES));
    cr_assert_eq(count_gpus(held_by(wide, "7").gpus), 2);
    cr_assert_null(strstr(warnings_of(wide), "fill their column"));
    const char *ragged = printed_as("%-8s %-8s %-8s %-15s %s", "TRES_ALLOC", WHOLE_TRES);
    cr_assert_eq(count_gpus(held_by(trace_from_text(ragged), "7").gpus), 2);
}

Test(queue, gres_that_just_fill_their_column_get_a_warning)
{
    const char *const formats[] = {"%8s %8s %8s %10.10s %8s", "%-8s %-8s %-8s %-15.15s %-8s"};
    const char *const values[] = {"gres/gpu:16", "gres/gpu:a100:16"};
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        assert_contains(warnings_of(trace_from_text(printed_as(formats[i], "TRES_PER_NODE", values[i]))),
                        "fill their column");
    cr_assert_null(strstr(warnings_of(trace_from_text(PASTED)), "fill their column"));
}
