/* Jobs that are given less, or other GPUs, still have their work to do. */
#include "tests/whatif/what-ifs.h"

#define SITE "NodeName=n1 CPUs=16 Gres=gpu:a100:4\nPartitionName=p Nodes=ALL Default=YES\n"
#define JOB(use) "job_id,submit,runtime,time_limit,cpus,gpus,gpu_util\n1,0,1000,1200,8,4," use "\n"

Test(fewer, gpus_make_a_job_longer)
{
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetGPUs=1"), "0-4000");
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetGPUs=50%"), "0-2000");
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetGres=gpu:a100:2"), "0-2000");
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetGPUs=2; Jobs=ALL SetGPUs=1"), "0-4000");
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetGPUs=0"), "0-40000");
}

Test(fewer, the_scarcer_of_cpus_and_gpus_sets_the_pace)
{
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetCPUs=4"), "0-2000");
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetCPUs=4 SetGPUs=1"), "0-4000");
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetCPUs=16"), "0-1000");
}

/* Four GPUs that are 40% busy do the work of 1.6. */
Test(fewer, measured_use_or_a_stated_speed_wins)
{
    expect_text(timetable_after(JOB("40"), SITE, "Jobs=ALL SetGPUs=2"), "0-1000");
    expect_text(timetable_after(JOB("40"), SITE, "Jobs=ALL SetGPUs=1"), "0-1600");
    expect_text(timetable_after(JOB("40"), SITE, "Jobs=ALL SetGPUs=2; Jobs=ALL SetGPUs=1"), "0-1600");
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetGPUs=1 Speed=80%"), "0-1250");
}

Test(fewer, nodes_make_a_job_longer)
{
    const char *job = "job_id|submit|runtime|time_limit|ReqTRES|AllocTRES|SubmitLine\n1|0|1000|1200|cpu=1,"
                      "node=1|cpu=4,node=4|sbatch -N 1-4\n";
    const char *site = "NodeName=n[1-4] CPUs=1\nPartitionName=p Nodes=ALL Default=YES\n";
    expect_text(timetable_after(job, site, "PartitionName=p MaxNodes=4"), "0-1000");
    expect_text(timetable_after(job, site, "PartitionName=p MaxNodes=2"), "0-2000");
}

Test(fewer, a_fixed_limit_kills_the_longer_job)
{
    expect_text(timetable_after(JOB(""), SITE, "Jobs=ALL SetGPUs=1 Limits=fixed"), "0-1200");
}

/* The second job runs on the new node, and the assumed speed does not time it out. */
Test(other_types, only_work_that_moves_changes_speed)
{
    const char *jobs = GPU_JOBS "1,0,1000,1200,4\n2,0,1000,1200,4\n";
    expect_text(timetable_after(jobs, SITE, "NodeName=n2 CPUs=16 Gres=gpu:l40:4; OtherTypeSpeed=50%"),
                "0-1000 0-2000");
    expect_text(timetable_after(jobs, SITE, "NodeName=n2 CPUs=16 Gres=gpu:a100:4; OtherTypeSpeed=50%"),
                "0-1000 0-1000");
    expect_text(timetable_after(jobs, SITE,
                                "NodeName=n2 CPUs=16 Gres=gpu:l40:4; GPUs=l40 Speed=2; OtherTypeSpeed=50%"),
                "0-1000 0-500");
}
