/* Jobs that share cores by OverSubscribe. Every time is a sum on paper. */
#include "tests/whatif/what-ifs.h"

#define SITE(setting)                                                                        \
    "SelectType=select/cons_tres\nNodeName=n1 CPUs=4\nPartitionName=p Nodes=n1 Default=YES " \
    "OverSubscribe=" setting "\n"
#define FORCE(jobs) "PartitionName=p OverSubscribe=FORCE:" #jobs
#define TWO_JOBS CPU_JOBS "1,0,1000,1200,4\n2,0,1000,1200,4\n"
#define FOUR_JOBS TWO_JOBS "3,0,1000,1200,4\n4,0,1000,1200,4\n"
#define RECORDED "job_id,submit,start,runtime,time_limit,cpus,node_list\n"

Test(shared_cores, jobs_take_turns)
{
    expect_text(timetable_after(TWO_JOBS, SITE("NO"), FORCE(2)), "0-2000 0-2000");
}

/* Job 1 does 400 s of work alone, 100 s in the 200 s that job 2 takes, and 500 s alone. */
Test(shared_cores, speed_follows_the_neighbours)
{
    expect_text(timetable_after(CPU_JOBS "1,0,1000,1200,4\n2,400,100,200,4\n", SITE("NO"), FORCE(2)),
                "0-1100 400-600");
}

Test(shared_cores, only_the_excess_slows_jobs)
{
    expect_text(timetable_after(CPU_JOBS "1,0,1000,1200,2\n2,0,1000,1200,2\n", SITE("NO"), FORCE(2)),
                "0-1000 0-1000");
    expect_text(timetable_after(CPU_JOBS "1,0,1000,1200,3\n2,0,1000,1200,3\n", SITE("NO"), FORCE(2)),
                "0-1500 0-1500");
}

/* 1,600 s of CPU time is 40% of four CPUs for 1,000 s. Two jobs at 75% need 1.5 times the node. */
Test(shared_cores, measured_use_wins)
{
    expect_text(
        timetable_after("job_id,submit,runtime,cpus,TotalCPU\n1,0,1000,4,26:40.123\n2,0,1000,4,00:26:40\n",
                        SITE("NO"), FORCE(2)),
        "0-1000 0-1000");
    expect_text(timetable_after("job_id,submit,runtime,cpus,cpu_util\n1,0,1000,4,75\n2,0,1000,4,75%\n",
                                SITE("NO"), FORCE(2)),
                "0-1500 0-1500");
}

Test(shared_cores, a_stated_speed_wins)
{
    expect_text(timetable_after(TWO_JOBS, SITE("NO"), FORCE(2) ";Jobs=ALL Speed=100%"), "0-1000 0-1000");
    expect_text(timetable_after(TWO_JOBS, SITE("NO"), FORCE(2) ";SharingSpeed=80%"), "0-1250 0-1250");
}

Test(shared_cores, limits_stretch_up_to_the_partitions)
{
    expect_text(timetable_after(TWO_JOBS, SITE("NO"), FORCE(2) " MaxTime=30"), "0-1800 0-1800");
    expect_text(timetable_after(TWO_JOBS, SITE("NO"), FORCE(2) ";Jobs=ALL Limits=fixed"), "0-1200 0-1200");
}

Test(shared_cores, a_site_that_shared_is_slowed_only_by_more_sharing)
{
    expect_text(timetable_after(FOUR_JOBS, SITE("FORCE:2"), NULL), "0-1000 0-1000 1000-2000 1000-2000");
    expect_text(timetable_after(FOUR_JOBS, SITE("FORCE:2"), FORCE(4)), "0-2000 0-2000 0-2000 0-2000");
}

Test(shared_cores, the_record_shows_that_a_line_completes_the_site)
{
    expect_text(
        timetable_after(RECORDED "1,0,0,1000,1200,4,n1\n2,0,0,1000,1200,4,n1\n", SITE("NO"), FORCE(2)),
        "0-1000 0-1000");
    expect_text(timetable_after(RECORDED "1,0,0,1000,1200,4,\n2,0,0,1000,1200,4,\n", SITE("NO"), FORCE(2)),
                "0-1000 0-1000");
}

Test(shared_cores, the_record_shows_that_the_files_are_new)
{
    expect_text(
        timetable_after(RECORDED "1,0,0,1000,1200,4,n1\n2,0,1000,1000,1200,4,n1\n", SITE("FORCE:2"), NULL),
        "0-2000 0-2000");
    expect_text(
        timetable_after(RECORDED "1,0,0,1000,1200,4,\n2,0,1000,1000,1200,4,\n", SITE("FORCE:2"), NULL),
        "0-2000 0-2000");
}
