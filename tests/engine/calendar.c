/* Reservations and outages. */
#include "tests/engine/timetable.h"

#define ONE_NODE "NodeName=n1 CPUs=4; "
#define TWO_NODES "NodeName=n[1-2] CPUs=4; "

Test(reservations, only_jobs_that_end_in_time_start_before_maintenance)
{
    const char *jobs = SBATCH_JOBS "1|0|10|601|sbatch\n"
                                   "2|0|10|600|sbatch\n";
    const char *lines = ONE_NODE "ReservationName=m StartTime=600 EndTime=1200 Nodes=ALL Flags=MAINT";
    expect_under_both(jobs, lines, "1200-1210 0-10");
    expect_text(story_of(jobs, lines, "backfill", "1"), "0-1200 ReqNodeNotAvail()");
}

Test(reservations, recurring_one_leaves_only_its_gaps)
{
    expect_under_both(SBATCH_JOBS "1|0|10|60|sbatch\n"
                                  "2|3000|10|900|sbatch\n"
                                  "3|3000|10|3001|sbatch\n",
                      ONE_NODE "ReservationName=r StartTime=0 EndTime=600 Nodes=n1 Flags=HOURLY",
                      "600-610 4200-4210 never_started");
}

Test(reservations, one_that_stops_recurring_lets_long_jobs_start_after_its_last_time)
{
    expect_under_both(SBATCH_JOBS "1|0|10|7200|sbatch\n",
                      ONE_NODE
                      "ReservationName=r StartTime=0 EndTime=600 Nodes=n1 Flags=HOURLY RepeatUntil=10000",
                      "7800-7810");
}

Test(reservations, weekday_one_skips_the_weekend)
{
    /* From Friday at noon: a job of two days fits only once Friday's has ended. */
    expect_under_both(SBATCH_JOBS "1|2025-03-07T12:00:00|10|172800|sbatch\n",
                      ONE_NODE
                      "ReservationName=r StartTime=2025-03-03T09:00 Duration=4:00:00 Nodes=n1 Flags=WEEKDAY",
                      "3600-3610");
}

Test(reservations, its_jobs_wait_for_it_and_keep_to_its_nodes)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch -c4 --reservation=r\n"
                                   "2|0|10|60|sbatch -c4 --reservation=r\n"
                                   "3|0|10|60|sbatch -N2 --reservation=r\n"
                                   "4|0|10|900|sbatch\n"
                                   "5|900|10|60|sbatch --reservation=r\n";
    const char *lines = TWO_NODES "ReservationName=r StartTime=120 EndTime=600 Nodes=n1";
    expect_under_both(jobs, lines, "120-130 130-140 rejected 0-10 never_started");
    expect_text(node_lists(replay_slurm(jobs, lines, "")), "n1 n1 - n2 -");
}

Test(reservations, one_that_is_months_away_is_still_waited_for)
{
    expect_under_both(SBATCH_JOBS "1|0|10|60|sbatch --reservation=r\n",
                      ONE_NODE "ReservationName=r StartTime=12000000 Duration=60 Nodes=n1",
                      "12000000-12000010");
}

Test(reservations, only_members_may_use_one)
{
    const char *jobs = OWNED_JOBS "1|0|10|60|ann|a||sbatch --reservation=r\n"
                                  "2|0|10|60|bob|b||sbatch --reservation=r\n";
    const char *lines = ONE_NODE "ReservationName=r StartTime=0 Nodes=n1";
    expect_under_both(jobs, text_of("%s Users=ann", lines), "0-10 rejected");
    expect_under_both(jobs, text_of("%s Accounts=b", lines), "rejected 0-10");
    expect_under_both(jobs, text_of("%s Users=-ann", lines), "rejected 0-10");
    expect_under_both(jobs, text_of("%s Accounts=top; Account=top; Account=a Parent=top", lines),
                      "0-10 rejected");
}

Test(reservations, reserved_cores_are_kept_from_others_and_bound_its_jobs)
{
    expect_under_both(SBATCH_JOBS "1|0|10|60|sbatch -c3\n"
                                  "2|0|10|60|sbatch\n"
                                  "3|5|20|60|sbatch --reservation=r\n"
                                  "4|5|10|60|sbatch --reservation=r\n",
                      ONE_NODE "ReservationName=r StartTime=0 Nodes=n1 CoreCnt=1", "0-10 10-20 5-25 25-35");
}

Test(reservations, main_scheduler_blocks_one_apart_from_its_partition)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -c2 --reservation=r\n"
                                   "2|1|10|60|sbatch -c4 --reservation=r\n"
                                   "3|2|200|200|sbatch --reservation=r\n"
                                   "4|3|10|60|sbatch\n";
    expect_under_both(jobs, TWO_NODES "ReservationName=r StartTime=0 Nodes=n1", "0-100 100-110 110-310 3-13");
}

Test(outages, on_a_drained_node_the_running_job_finishes_and_no_other_starts)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch\n"
                                   "2|60|10|60|sbatch\n";
    expect_under_both(jobs, ONE_NODE "DownNodes=n1 StartTime=50 EndTime=500 State=DRAIN", "0-100 500-510");
    expect_under_both(
        jobs,
        ONE_NODE "DownNodes=n1 StartTime=50 EndTime=500 State=DRAIN; DownNodes=n1 StartTime=400 EndTime=700",
        "0-100 700-710");
    expect_under_both(jobs, ONE_NODE "DownNodes=n1 StartTime=50 State=DRAIN", "0-100 never_started");
}

Test(outages, job_that_needs_a_down_node_gets_no_plan)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch -N2 -c4\n"
                                   "2|0|100|9000|sbatch\n";
    const char *lines = TWO_NODES "DownNodes=n2 StartTime=0 EndTime=500";
    expect_text(timetable(replay_set(jobs, lines, "backfill")), "500-510 0-100");
    /* In the main scheduler, though, too few open nodes block the partition. */
    expect_text(timetable(replay_slurm(jobs, lines, "")), "500-510 30-130");
}

#define GPU_NODE "NodeName=n1 CPUs=16 Gres=gpu:a100:2,gpu:t4:2; "
#define ALL_DAY " StartTime=0 EndTime=86400 "

Test(reservations, reserved_gpus_are_for_its_jobs_and_the_rest_for_others)
{
    const char *jobs = SBATCH_JOBS "1|0|100|120|sbatch --gres=gpu:2\n"
                                   "2|0|100|120|sbatch --gres=gpu:1\n"
                                   "3|0|300|360|sbatch --gres=gpu:2 --reservation=r\n"
                                   "4|0|100|120|sbatch --gres=gpu:1 --reservation=r\n"
                                   "5|0|100|120|sbatch --gres=gpu:3 --reservation=r\n";
    const char *lines = GPU_NODE "ReservationName=r" ALL_DAY "Nodes=n1 TRES=cpu=4,gres/gpu:a100=2";
    expect_under_both(jobs, lines, "0-100 100-200 0-300 300-400 never_started");
    expect_text(gpu_indices(replay_set(jobs, lines, "backfill")), "n1:2,3 n1:2 n1:0,1 n1:0 -");
    assert_contains(story_of(jobs, lines, "backfill", "5"), "0-86400 Reservation()");
}

Test(reservations, gpus_drain_ahead_of_it_and_come_back_after_it)
{
    expect_under_both(SBATCH_JOBS "1|0|10|900|sbatch --gres=gpu:4\n"
                                  "2|0|10|300|sbatch --gres=gpu:4\n"
                                  "3|700|10|300|sbatch --gres=gpu:3\n",
                      GPU_NODE "ReservationName=r StartTime=600 EndTime=1200 Nodes=n1 TRES=gres/gpu=1",
                      "1200-1210 0-10 700-710");
}

Test(reservations, two_on_one_node_each_keep_their_own_cores_and_gpus)
{
    expect_under_both(SBATCH_JOBS "1|0|100|120|sbatch -c4 --gres=gpu:2 --reservation=a\n"
                                  "2|0|100|120|sbatch -c4 --gres=gpu:1 --reservation=b\n"
                                  "3|0|100|120|sbatch -c8 --gres=gpu:1\n"
                                  "4|0|100|120|sbatch -c1 --gres=gpu:1 --reservation=b\n",
                      "NodeName=n1 CPUs=16 Gres=gpu:4; "
                      "ReservationName=a" ALL_DAY "Nodes=n1 TRES=cpu=4,gres/gpu=2; "
                      "ReservationName=b" ALL_DAY "Nodes=n1 TRES=cpu=4,gres/gpu=1",
                      "0-100 0-100 0-100 100-200");
}

Test(reservations, tres_spread_over_named_nodes_and_fill_the_first_of_unnamed_ones)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch --gres=gpu:4\n"
                                   "2|0|10|60|sbatch -N2 --gres=gpu:2\n";
#define RESERVING(what) "NodeName=n[1-2] CPUs=8 Gres=gpu:4; ReservationName=r StartTime=0 EndTime=600 " what
    expect_under_both(jobs, RESERVING("Nodes=n[1-2] TRES=gres/gpu=4"), "600-610 0-10");
    expect_under_both(jobs, RESERVING("Nodes=n[1-2] TRESPerNode=gres/gpu=2"), "600-610 0-10");
    expect_under_both(jobs, RESERVING("TRES=gres/gpu=4"), "0-10 600-610");
    expect_under_both(jobs, RESERVING("TRES=node=1"), "0-10 600-610");
}

Test(reservations, a_reserved_gpu_gives_no_shards_to_others)
{
    expect_under_both(SBATCH_JOBS "1|0|100|120|sbatch --gres=shard:3\n"
                                  "2|0|100|120|sbatch --gres=shard:3\n",
                      "NodeName=n1 CPUs=8 Gres=gpu:2,shard:8; ReservationName=r" ALL_DAY
                      "Nodes=n1 TRES=gres/gpu=1",
                      "0-100 100-200");
}
