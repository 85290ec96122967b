/* MIG instances, shards and other cards that Gres= declares. A busy job keeps 31% of its speed on a 1g
 * instance and 67% on a 3g. */
#include "tests/whatif/what-ifs.h"

#define SITE(gres) "NodeName=n1 CPUs=16 Gres=" gres " Features=80gb\nPartitionName=p Nodes=ALL Default=YES\n"
#define SMALL_AND_LARGE MEASURED_JOBS "1,0,310,600,1,,5G\n2,0,310,600,1,,57G\n"
#define TYPED_JOBS "job_id|submit|runtime|time_limit|gpu_mem|SubmitLine\n"

Test(declared, instances_follow_the_rules_of_a_mig_line)
{
    const char *site = SITE("gpu:a100:1");
    expect_text(timetable_after(SMALL_AND_LARGE, site, "MIG=n1 Layout=1g.10gb:7"), "0-1000 rejected");
    expect_text(timetable_after(SMALL_AND_LARGE, site, "NodeName=n1 Gres=gpu:1g.10gb:7"), "0-1000 rejected");
    expect_text(timetable_after(SMALL_AND_LARGE, site, "NodeName=n1 Gres=gpu:a100_80gb_1g.10gb:7"),
                "0-1000 rejected");
    expect_text(timetable_after(SMALL_AND_LARGE, site, "NodeName=n1 Gres=gpu:1g.10gb:7,gpu:a100:1"),
                "0-1000 0-310");
    expect_text(timetable_after(SMALL_AND_LARGE, site, "NodeName=n1 Gres=gpu:1g.10gb:7; Jobs=ALL Speed=50%"),
                "0-620 rejected");
}

Test(declared, a_job_that_names_the_card_moves_to_its_instances)
{
    expect_text(timetable_after(TYPED_JOBS "1|0|310|600|5G|sbatch --gres=gpu:a100:1\n", SITE("gpu:a100:1"),
                                "NodeName=n1 Gres=gpu:1g.10gb:7"),
                "0-1000");
}

Test(declared, a_line_that_names_an_instance_gets_its_speed_and_size)
{
    expect_text(timetable_after(SMALL_AND_LARGE, SITE("gpu:a100:1"),
                                "NodeName=n1 Gres=gpu:a100:1,gpu:1g.10gb:7; Jobs=ALL SetGPUType=1g.10gb"),
                "0-1000 rejected");
}

Test(declared, jobs_sent_to_the_sites_own_instances_are_slowed)
{
    const char *site = "NodeName=n1 CPUs=16 Gres=gpu:a100:1\nNodeName=n2 CPUs=16 Gres=gpu:1g.10gb:7\n"
                       "PartitionName=p Nodes=n1 Default=YES\nPartitionName=mig Nodes=n2\n";
    expect_text(timetable_after(SMALL_AND_LARGE, site, NULL), "0-310 310-620");
    expect_text(timetable_after(SMALL_AND_LARGE, site, "Jobs=ALL SetPartition=mig"), "0-1000 rejected");
    expect_text(timetable_after(SMALL_AND_LARGE, site, "PartitionName=p Nodes=n[1-2]"), "0-1000 0-310");
}

Test(declared, a_run_time_on_an_instance_holds_its_cost)
{
    const char *untyped = MEASURED_JOBS "1,0,310,600,1,,5G\n";
    const char *typed = TYPED_JOBS "1|0|310|600|5G|sbatch --gres=gpu:1g.10gb:1\n";
    expect_text(timetable_after(untyped, SITE("gpu:1g.10gb:7"), NULL), "0-310");
    expect_text(timetable_after(untyped, SITE("gpu:1g.10gb:7"), "NodeName=n1 Gres=gpu:1g.10gb:14"), "0-310");
    expect_text(timetable_after(typed, SITE("gpu:a100:1"), "NodeName=n1 Gres=gpu:1g.10gb:7"), "0-310");
    expect_text(timetable_after(untyped, SITE("gpu:3g.40gb:2"), "NodeName=n1 Gres=gpu:1g.10gb:7"), "0-670");
}

Test(declared, a_job_too_large_for_the_files_shows_that_they_are_new)
{
    expect_text(timetable_after(SMALL_AND_LARGE, SITE("gpu:1g.10gb:7"), NULL), "0-1000 rejected");
}

Test(declared, no_job_runs_on_a_new_card_that_is_too_small)
{
    expect_text(timetable_after(SMALL_AND_LARGE, SITE("gpu:a100:1"), "NodeName=n1 Gres=gpu:t4:2"),
                "0-310 rejected");
    expect_text(timetable_after(MEASURED_JOBS "1,0,310,600,1,,57G\n2,0,310,600,1,,57G\n", SITE("gpu:a100:1"),
                                "NodeName=n1 Gres=gpu:t4:1,gpu:a100:1"),
                "0-310 310-620");
}

/* Jobs 1 and 2 take one shard each and halve each other's speed. Job 3 needs all four. */
Test(declared, shards_follow_the_rules_of_a_shard_line)
{
    const char *jobs = MEASURED_JOBS "1,0,100,600,1,100,5G\n2,0,100,600,1,100,5G\n3,0,100,600,1,100,70G\n";
    const char *site = SITE("gpu:a100:1");
    expect_text(timetable_after(jobs, site, "Shard=n1 PerGPU=4"), "0-200 0-200 200-300");
    expect_text(timetable_after(jobs, site, "NodeName=n1 Gres=gpu:a100:1,shard:4"), "0-200 0-200 200-300");
    expect_text(timetable_after(jobs, site, "NodeName=n1 Gres=gpu:a100:1,mps:100"), "0-200 0-200 200-300");
    expect_text(timetable_after(jobs, site, "NodeName=n1 Gres=gpu:a100:1,shard:4; Jobs=ALL SetGres=shard:1"),
                "0-200 0-200 200-300");
    expect_text(timetable_after(jobs, SITE("gpu:a100:1,shard:4"), NULL), "0-100 100-200 200-300");
}

Test(declared, a_job_recorded_on_shards_is_slowed_only_by_further_neighbours)
{
    const char *jobs = TYPED_JOBS "1|0|100|600||sbatch --gres=shard:1\n2|0|100|600||sbatch --gres=shard:1\n"
                                  "3|0|100|600||sbatch --gres=shard:1\n4|0|100|600||sbatch --gres=shard:1\n";
    expect_text(timetable_after(jobs, SITE("gpu:a100:1,shard:2"), NULL), "0-100 0-100 100-200 100-200");
    expect_text(timetable_after(jobs, SITE("gpu:a100:1,shard:2"), "NodeName=n1 Gres=gpu:a100:1,shard:4"),
                "0-200 0-200 0-200 0-200");
}

Test(declared, shards_that_the_record_shows_complete_the_site)
{
    const char *jobs = TYPED_JOBS "1|0|100|600||sbatch --gres=gpu:1\n2|0|100|600||sbatch --gres=shard:1\n";
    expect_text(timetable_after(jobs, SITE("gpu:a100:1"), "NodeName=n1 Gres=gpu:a100:1,shard:4"),
                "0-100 100-200");
}
