/* Limits on minutes: resets, UsageFactor, and what was used before the replay. */
#include "tests/engine/timetable.h"

#define NO_DECAY "NodeName=n CPUs=8; PriorityType=priority/multifactor; PriorityDecayHalfLife=0; QOS=q; "
#define NEVER_RESET NO_DECAY "PriorityUsageResetPeriod=NONE; "

/* The first uses 80 CPU minutes. Time 0 is Thursday, 1 January 1970. */
static const char two_jobs[] = OWNED_JOBS "1|0|600|600|ann|a|q|sbatch -c8\n"
                                          "2|1200|60|60|ann|a|q|sbatch\n";

Test(allocations, held_job_starts_at_the_next_reset_however_far_off)
{
    static const struct {
        const char *period;
        int days;
    } cases[] = {{"DAILY", 1}, {"WEEKLY", 3}, {"MONTHLY", 31}, {"QUARTERLY", 90}, {"YEARLY", 365}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *lines = text_of(
            NO_DECAY "PriorityUsageResetPeriod=%s; QOS=q GrpTRESMins=cpu=80 Flags=NoDecay", cases[i].period);
        int start = cases[i].days * 86400;
        expect_text(timetable(replay_set(two_jobs, lines, "backfill")),
                    text_of("0-600 %d-%d", start, start + 60));
        cr_expect_float_eq((double)run_of(replay_slurm(two_jobs, lines, ""), "2").start, start + 30, 30);
    }
}

Test(allocations, job_that_no_reset_frees_is_reported)
{
    const char *lines = NEVER_RESET "Account=a GrpWall=10";
    expect_under_both(two_jobs, lines, "0-600 never_started");
    cr_expect(
        contains(run_of(replay_slurm(two_jobs, lines, ""), "2").reason, "GrpWall=00:10:00 of account a"));

    const char *too_late = OWNED_JOBS "1|120|60|60|ann|a|q|sbatch\n"
                                      "2|120|60|60|ann|a|q|sbatch --reservation=r\n";
    expect_under_both(too_late,
                      NO_DECAY "PriorityUsageResetPeriod=DAILY; QOS=q GrpTRESMins=cpu=80;"
                               "ReservationName=r Nodes=n StartTime=0 Duration=1",
                      "0-60 never_started");
}

Test(allocations, running_job_is_charged_again_from_a_reset)
{
    /* At 20 minutes past midnight the first job has used 20 minutes of the new day. */
    const char *jobs = OWNED_JOBS "1|0|90000|90000|ann|a|q|sbatch\n"
                                  "2|87540|10|60|ann|a|q|sbatch \n"
                                  "3|87660|10|60|ann|a|q|sbatch\n";
    expect_text(
        timetable(replay_set(jobs, NO_DECAY "PriorityUsageResetPeriod=DAILY; Account=a GrpTRESMins=cpu=20",
                             "backfill")),
        "0-90000 87540-87550 172800-172810");
}

Test(allocations, usage_factor_scales_what_is_spent)
{
    expect_under_both(two_jobs, NEVER_RESET "Account=a GrpTRESMins=cpu=100", "0-600 1200-1260");
    expect_under_both(two_jobs, NEVER_RESET "Account=a GrpTRESMins=cpu=100; QOS=q UsageFactor=1.5",
                      "0-600 never_started");
    expect_under_both(two_jobs, NEVER_RESET "Account=a GrpTRESMins=cpu=50; QOS=q UsageFactor=0.5",
                      "0-600 1200-1260");
    expect_under_both(two_jobs, NEVER_RESET "Account=a GrpWall=10; QOS=q UsageFactor=0.5", "0-600 1200-1260");
}

Test(allocations, own_time_limit_is_scaled_only_under_usage_factor_safe)
{
    const char *lines =
        NEVER_RESET "AccountingStorageEnforce=safe; Account=a GrpTRESMins=cpu=50; QOS=q UsageFactor=0.5";
    expect_under_both(two_jobs, lines, "rejected 1200-1260");
    expect_under_both(two_jobs, text_of("%s Flags=UsageFactorSafe", lines), "0-600 1200-1260");
}

Test(allocations, listed_usage_is_where_a_counter_starts)
{
    static const char *const spent[] = {
        "QOS=q GrpTRESMins=cpu=100 GrpTRESRaw=cpu=20,mem=5",
        "Account=a GrpTRESMins=cpu=100 GrpTRESRaw=cpu=20",
        "Account=a GrpTRESMins=cpu=100; User=ann GrpTRESRaw=cpu=5; User=bo Account=a GrpTRESRaw=cpu=15",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(spent); i++)
        expect_under_both(two_jobs, text_of(NEVER_RESET "%s", spent[i]), "0-600 never_started");
    expect_under_both(two_jobs,
                      NEVER_RESET
                      "Account=a GrpTRESMins=cpu=100 GrpTRESRaw=cpu=19; User=ann Account=a GrpTRESRaw=cpu=19",
                      "0-600 1200-1260");
}
