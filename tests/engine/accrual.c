/* Limits on how many waiting jobs gain age. */
#include "tests/engine/timetable.h"

#define BY_AGE                                                                                             \
    "NodeName=n CPUs=1; PriorityType=priority/multifactor; PriorityWeightAge=100000; PriorityMaxAge=1-0; " \
    "PriorityCalcPeriod=1; QOS=q; "

static const char jobs[] = OWNED_JOBS "1|0|1000|1200|sam|s|q|sbatch\n"
                                      "2|10|100|120|ann|a|q|sbatch\n"
                                      "3|20|100|120|ann|a|q|sbatch\n"
                                      "4|200|100|120|bob|a|q|sbatch\n"
                                      "5|400|100|120|cy|b|q|sbatch\n";

#define IN_ORDER "0-1000 1000-1100 1100-1200 1200-1300 1300-1400"
#define ONE_PER_USER "0-1000 1000-1100 1300-1400 1100-1200 1200-1300"    /* job 3 ages from 1000 */
#define ONE_PER_ACCOUNT "0-1000 1000-1100 1200-1300 1300-1400 1100-1200" /* and job 4 from 1200 */

static void expect_all(const char *const (*cases)[2], gsize count)
{
    for (gsize i = 0; i < count; i++)
        expect_under_both(jobs, text_of(BY_AGE "%s", cases[i][0]), cases[i][1]);
}

Test(accrual, job_ages_only_from_when_it_has_a_slot)
{
    static const char *const cases[][2] = {
        {"", IN_ORDER},
        {"QOS=q MaxJobsAccruePerUser=1", ONE_PER_USER},
        {"QOS=q MaxJobsAccruePerAccount=1", ONE_PER_ACCOUNT},
        {"Account=a MaxJobsAccrue=1", ONE_PER_USER},
        {"Account=a GrpJobsAccrue=1", ONE_PER_ACCOUNT},
        {"User=ann Account=a MaxJobsAccrue=0", "0-1000 1200-1300 1300-1400 1000-1100 1100-1200"},
    };
    expect_all(cases, G_N_ELEMENTS(cases));
}

Test(accrual, only_the_smallest_limit_of_the_first_level_is_tested)
{
    static const char *const cases[][2] = {
        {"QOS=q GrpJobsAccrue=2 MaxJobsAccruePerUser=1", ONE_PER_USER},
        {"QOS=q MaxJobsAccruePerUser=5; Account=a GrpJobsAccrue=1", IN_ORDER},
        {"Account=a GrpJobsAccrue=1 MaxJobsAccrue=5", IN_ORDER},
        {"Account=a MaxJobsAccrue=1; User=ann Account=a MaxJobsAccrue=2", IN_ORDER},
        {"QOS=p MaxJobsAccruePerUser=1; PartitionName=all Nodes=ALL Default=YES QOS=p", IN_ORDER},
        {"QOS=q MaxJobsAccruePerUser=1; PriorityFlags=ACCRUE_ALWAYS", IN_ORDER},
    };
    expect_all(cases, G_N_ELEMENTS(cases));
}

Test(accrual, each_task_of_an_array_needs_a_slot_and_keeps_it_while_throttled)
{
    const char *array = OWNED_JOBS "1|0|1000|1200|sam|s|q|sbatch\n"
                                   "2_0|10|100|120|ann|a|q|sbatch -a 0-2%1\n"
                                   "2_1|10|100|120|ann|a|q|sbatch -a 0-2%1\n"
                                   "2_2|10|100|120|ann|a|q|sbatch -a 0-2%1\n"
                                   "3|200|100|120|bob|a|q|sbatch\n";
    expect_under_both(array, BY_AGE "QOS=q MaxJobsAccruePerUser=2",
                      "0-1000 1000-1100 1100-1200 1300-1400 1200-1300");
}

Test(accrual, cancelled_job_hands_its_slot_on)
{
    const char *cancelled = "JobID|User|QOS|Submit|State|Start|End|Timelimit\n"
                            "1|sam|q|0|COMPLETED|0|1000|20\n"
                            "2|ann|q|10|CANCELLED|None|300|2\n"
                            "3|ann|q|20|COMPLETED|20|120|2\n"
                            "4|bob|q|200|COMPLETED|200|300|2\n"
                            "5|cy|q|400|COMPLETED|400|500|2\n";
    const GpusimSchedule *schedule = replay_set(cancelled, BY_AGE "QOS=q MaxJobsAccruePerUser=1", "backfill");
    cr_expect_eq(run_of(schedule, "3").start, 1100);
}
