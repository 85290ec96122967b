/* Shared GPUs: who shares, and what it costs them. */
#include "tests/engine/timetable.h"

static const char one_gpu[] = "NodeName=n1 CPUs=8 Gres=gpu:1";

Test(sharing, two_jobs_run_at_half_speed_and_a_third_waits)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n"
                                "2,0,100,100,1\n"
                                "3,0,100,100,1\n";
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe")), "0-200 0-200 200-300");
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe:jobs-per-gpu=3")), "0-300 0-300 0-300");
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe:jobs-per-gpu=1")), "0-100 100-200 200-300");
}

/* Job 1 does 20 s of work alone, 30 s in the 60 s beside job 2, and the last 50 s alone. */
Test(sharing, speed_follows_neighbours_coming_and_going)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n"
                                "2,20,30,30,1\n";
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe")), "0-130 20-80");
}

Test(sharing, busy_shares_add_up_and_cost_only_above_one)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n"
                                "2,0,100,100,1\n";
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe:busy=0.7")), "0-140 0-140");
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe:busy=0.5")), "0-100 0-100");
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe:busy=0.2")), "0-100 0-100");
}

Test(sharing, ends_round_up_to_whole_seconds)
{
    const char *jobs = GPU_JOBS "1,0,11,20,1\n"
                                "2,0,11,20,1\n";
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe:busy=0.6")), "0-14 0-14");
}

Test(sharing, busiest_gpu_sets_the_pace)
{
    const char *cluster = "NodeName=n[1-2] CPUs=8 Gres=gpu:2";
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -N2 --gres=gpu:2\n"
                                   "2|0|40|40|sbatch --gres=gpu:1\n";
    expect_text(timetable(replay(jobs, cluster, "oversubscribe")), "0-140 0-80");
}

Test(sharing, idle_gpus_go_first_even_on_a_heavier_node)
{
    const char *cluster = "NodeName=n1 CPUs=8 Gres=gpu:2 Weight=1\n"
                          "NodeName=n2 CPUs=8 Gres=gpu:1 Weight=9\n";
    const char *jobs = GPU_JOBS "1,0,100,100,1\n"
                                "2,0,100,100,1\n"
                                "3,0,100,100,1\n"
                                "4,0,100,100,1\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "oversubscribe");
    expect_text(gpu_indices(schedule), "n1:0 n1:1 n2:0 n1:0");
    expect_text(timetable(schedule), "0-200 0-100 0-100 0-200");
}

Test(sharing, one_job_cannot_take_a_gpu_twice)
{
    const char *jobs = GPU_JOBS "1,0,100,100,2\n";
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe")), "rejected");
}

Test(sharing, cpus_are_not_shared_and_cpu_jobs_are_not_slowed)
{
    const char *cluster = "NodeName=n1 CPUs=2 Gres=gpu:1";
    const char *jobs = GPU_JOBS "1,0,100,100,1\n"
                                "2,0,50,50,0\n"
                                "3,0,10,10,1\n";
    expect_text(timetable(replay(jobs, cluster, "oversubscribe")), "0-110 0-50 50-70");
}

/* By 150 each has done 75 s of work, so job 2 has 25 s left to do alone. */
Test(sharing, fixed_limits_time_jobs_out_and_count_them)
{
    const char *jobs = GPU_JOBS "1,0,100,150,1\n"
                                "2,0,100,400,1\n";
    expect_text(timetable(replay(jobs, one_gpu, "oversubscribe:limits=stretch")), "0-200 0-200");
    const GpusimSchedule *schedule = replay(jobs, one_gpu, "oversubscribe:limits=fixed");
    expect_text(timetable(schedule), "0-150 0-175");
    expect_text(run_of(schedule, "1").state, "timeout");
    expect_text(run_of(schedule, "2").state, "completed");
    cr_expect_eq(metric_of(schedule, "jobs.timed_out"), 1);
    assert_contains(joined(gpusim_schedule_get_warnings(schedule)), "1 job timed out");
}

/* Alone, job 3 would end before the head's start at 100. Beside job 1 it would take until 120. */
Test(sharing, job_is_planned_at_its_shared_speed)
{
    const char *cluster = "NodeName=n1 CPUs=4 Gres=gpu:1";
    const char *jobs = "job_id,submit,runtime,time_limit,cpus,gpus\n"
                       "1,0,100,100,1,1\n"
                       "2,0,10,10,4,0\n"
                       "3,0,60,60,1,1\n";
    expect_text(timetable(replay(jobs, cluster, "oversubscribe")), "0-100 100-110 110-170");
}

/* Job 3 would be gone by 20, but job 1 would then end at 110. */
Test(sharing, job_may_not_slow_a_neighbour_into_the_reservation)
{
    const char *cluster = "NodeName=n1 CPUs=4 Gres=gpu:1";
    const char *jobs = "job_id,submit,runtime,time_limit,cpus,gpus\n"
                       "1,0,100,100,1,1\n"
                       "2,0,10,10,4,0\n"
                       "3,0,10,10,1,1\n";
    expect_text(timetable(replay(jobs, cluster, "oversubscribe")), "0-100 100-110 110-120");
}

/* The head leaves one CPU at 100. Job 4 would be there until 120 and keep job 1 there until 160. */
Test(sharing, job_and_slowed_neighbour_must_both_leave_room_for_the_head)
{
    const char *cluster = "NodeName=n1 CPUs=4 Gres=gpu:1";
    const char *jobs = "job_id,submit,runtime,time_limit,cpus,gpus\n"
                       "1,0,100,100,1,1\n"
                       "2,0,100,100,1,0\n"
                       "3,0,10,10,3,0\n"
                       "4,0,60,60,1,1\n";
    expect_text(timetable(replay(jobs, cluster, "oversubscribe")), "0-100 0-100 100-110 100-160");
}

Test(sharing, notes_say_what_is_left_out)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n";
    const GpusimSchedule *schedule = replay(jobs, one_gpu, "oversubscribe");
    const char *notes = joined(gpusim_schedule_get_notes(schedule));
    assert_contains(notes, "turnaround");
    assert_contains(notes, "GPU memory is not checked");
    assert_contains(notes, "shard or mps, not OverSubscribe");
}
