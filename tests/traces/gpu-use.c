#include "tests/traces/loaded.h"

#define HEADER "JobID|Submit|Elapsed|NTasks|AllocTRES|TRESUsageInAve|TRESUsageInMax\n"

Test(gpu_use, a_job_has_the_highest_figures_of_its_steps)
{
    const GpusimTrace *trace =
        trace_from_text(HEADER "1|0|60||cpu=2,gres/gpu=1,node=1||\n"
                               "1.batch|0|60|1|cpu=2,gres/gpu=1,node=1|gres/gpumem=9000M,gres/gpuutil=37|"
                               "cpu=00:41:07,gres/gpumem=9320M,gres/gpuutil=41,mem=5120448K\n"
                               "1.extern|0|60|1|cpu=2,gres/gpu=1,node=1|gres/gpumem=0,gres/gpuutil=0|\n"
                               "12|0|60||cpu=2,gres/gpu=1,node=1||\n"
                               "1.0|0|60|1|cpu=2,gres/gpu=1,node=1|gres/gpuutil=99|\n");
    cr_assert_eq(job_at(trace, 0)->gpu_use, 37);
    cr_assert_eq(job_at(trace, 0)->gpu_mem_mb, 9320);
    cr_assert_eq(job_at(trace, 1)->gpu_use, 0);
    cr_assert_eq(job_at(trace, 1)->gpu_mem_mb, 0);
}

Test(gpu_use, sums_over_the_gpus_of_a_task_become_figures_for_one)
{
    const GpusimTrace *trace =
        trace_from_text(HEADER "1|0|60||cpu=4,gres/gpu=4,node=1||\n"
                               "1.batch|0|60|1|cpu=4,gres/gpu=4,node=1|gres/gpuutil=360|gres/gpumem=40G\n"
                               "2|0|60||cpu=4,gres/gpu=4,node=1||\n"
                               "2.0|0|60|4|cpu=4,gres/gpu=4,node=1|gres/gpuutil=80|gres/gpumem=2147483648\n");
    cr_assert_eq(job_at(trace, 0)->gpu_use, 90);
    cr_assert_eq(job_at(trace, 0)->gpu_mem_mb, 10240);
    cr_assert_eq(job_at(trace, 1)->gpu_use, 80);
    cr_assert_eq(job_at(trace, 1)->gpu_mem_mb, 2048);
}

Test(gpu_use, plain_columns_give_the_figures)
{
    const Job *job = first_job("submit,runtime,gpus,gpu_util,gpu_mem\n0,60,1,35%,8G\n");
    cr_assert_eq(job->gpu_use, 35);
    cr_assert_eq(job->gpu_mem_mb, 8192);
    assert_contains(trace_refusal("submit,runtime,gpu_util\n0,60,400\n"), "from 0 to 100");
}

Test(gpu_use, a_fraction_is_part_of_one_gpu)
{
    const char *const texts[] = {"submit,runtime,gpus\n0,60,0.25\n",
                                 "submit,runtime,gpu_fraction\n0,60,0.25\n",
                                 "submit;runtime;gpus;gpu_fraction\n0;60;1;0,25\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        cr_assert_eq(first_request(texts[i])->gpu_milli, 250);
        cr_assert_eq(first_request(texts[i])->gpus[0].count, 1);
    }
    cr_assert_eq(first_request("submit,runtime,gpus,gpu_fraction\n0,60,2,1\n")->gpu_milli, 0);
}
