/* What a job asked for, from its columns and its submit line. */
#include "tests/traces/loaded.h"

static const Request *submitted(const char *tres, const char *line)
{
    return first_request(text_of("JobID|Submit|Elapsed|ReqTRES|SubmitLine\n1|0|5|%s|%s\n", tres, line));
}

Test(resources, typed_gpus_are_part_of_the_untyped_total)
{
    cr_assert_eq(count_gpus(submitted("cpu=1,gres/gpu:a100=2,gres/gpu=2", "")->gpus), 2);
    cr_assert_eq(count_gpus(submitted("cpu=1,gres/gpu:a100=2,gres/gpu:t4=1", "")->gpus), 3);
}

Test(resources, allocgres_is_for_the_whole_job)
{
    Totals asked = request_totals(first_request("JobID|Submit|Elapsed|NNodes|AllocGRES\n1|0|5|3|gpu:6\n"));
    cr_assert(asked.nodes == 3 && asked.gpus[0].count == 6);
}

Test(resources, reqmem_may_be_per_cpu_or_per_node)
{
    const char *header = "JobID|Submit|Elapsed|NNodes|NCPUS|ReqMem\n1|0|5|2|8|";
    cr_assert_eq(request_totals(first_request(text_of("%s100Mc", header))).mem_mb, 800);
    cr_assert_eq(request_totals(first_request(text_of("%s1Gn", header))).mem_mb, 2048);
    cr_assert_eq(request_totals(first_request(text_of("%s1G", header))).mem_mb, 1024);
    cr_assert_eq(first_request(text_of("%s0n", header))->mem_scope, MEMORY_WHOLE_NODE);
}

Test(resources, the_submit_line_tells_how_gpus_are_spread)
{
    const char *tres = "cpu=4,gres/gpu=4,node=2";
    const Request *per_node = submitted(tres, "sbatch -N2 --gres=gpu:2 job.sh");
    cr_assert(per_node->gpu_scope == GPUS_PER_NODE && per_node->gpus[0].count == 2);
    const Request *per_task = submitted(tres, "sbatch -N 2 -n 4 --gpus-per-task 1 job.sh");
    cr_assert(per_task->gpu_scope == GPUS_PER_TASK && per_task->gpus[0].count == 1 && per_task->tasks == 4);
    cr_assert_eq(submitted(tres, "sbatch -N2 -G4 job.sh")->gpu_scope, GPUS_PER_JOB);
}

Test(resources, the_columns_win_over_a_submit_line_that_disagrees)
{
    Totals asked =
        request_totals(submitted("cpu=1,gres/gpu=1,mem=1G,node=1", "sbatch -N4 --gres=gpu:8 --mem=9G x"));
    cr_assert(asked.nodes == 1 && asked.gpus[0].count == 1 && asked.mem_mb == 1024);
}

Test(resources, the_submit_line_tells_of_sharing)
{
    cr_assert(submitted("cpu=1", "sbatch --exclusive job.sh")->flags & REQUEST_EXCLUSIVE);
    cr_assert(submitted("cpu=1", "sbatch --exclusive=user job.sh")->flags & REQUEST_EXCLUSIVE_USER);
    cr_assert(submitted("cpu=1", "sbatch -J x -s job.sh")->flags & REQUEST_OVERSUBSCRIBE);
}

Test(resources, options_of_the_script_are_not_sbatchs)
{
    cr_assert_not(submitted("cpu=1", "sbatch job.sh --exclusive")->flags & REQUEST_EXCLUSIVE);
    cr_assert_not(submitted("cpu=1", "sbatch --wrap=srun --exclusive x")->flags & REQUEST_EXCLUSIVE);
}

Test(resources, the_submit_line_names_nodes_and_features)
{
    const GpusimTrace *trace =
        trace_from_text("JobID|Submit|Elapsed|SubmitLine\n1|0|5|srun -w n[1-2] --exclude=n3 -C a|b x\n");
    const Request *request = trace_request(trace, job_at(trace, 0));
    cr_assert_str_eq(trace_text(trace, request->required_nodes), "n[1-2]");
    cr_assert_str_eq(trace_text(trace, request->excluded_nodes), "n3");
    cr_assert_str_eq(trace_text(trace, request->constraint), "a|b");
}

Test(resources, an_option_that_is_not_modelled_is_named)
{
    assert_contains(
        warnings_of(trace_from_text("JobID|Submit|Elapsed|SubmitLine\n1|0|5|sbatch --spread-job x\n")),
        "--spread-job, which is not modelled");
}
