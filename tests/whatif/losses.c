/* A job that a change kills or rejects takes with it those that need its success. */
#include "tests/whatif/what-ifs.h"

#define SITE "NodeName=n1 CPUs=8\nPartitionName=p Nodes=n1 Default=YES\n"
#define JOBS "job_id|submit|runtime|time_limit|dependency\n"
#define CHAIN JOBS "1|0|700|1200|\n2|0|100|600|afterok:1\n3|0|100|600|afterok:2\n4|0|100|600|afterany:1\n"
#define KILL(id) "Jobs=ALL JobId=" id " SetTimeLimit=10"
#define REJECT(id) "Jobs=ALL JobId=" id " SetCPUs=99"

Test(losses, a_time_out_stops_a_chain)
{
    expect_text(timetable_after(CHAIN, SITE, NULL), "0-700 700-800 800-900 700-800");
    expect_text(timetable_after(CHAIN, SITE, KILL("1")), "0-600 never_started never_started 600-700");
}

Test(losses, a_rejection_stops_a_chain)
{
    expect_text(timetable_after(CHAIN, SITE, REJECT("1")), "rejected never_started never_started 0-100");
    expect_text(timetable_after(CHAIN, SITE, REJECT("2")), "0-700 rejected never_started 700-800");
}

Test(losses, one_lost_task_fails_its_array_and_its_counterpart)
{
    const char *jobs = JOBS "1_0|0|700|1200|\n1_1|0|100|1200|\n2_0|0|100|600|aftercorr:1\n"
                            "2_1|0|100|600|aftercorr:1\n3|0|100|600|afterok:1\n";
    expect_text(timetable_after(jobs, SITE, KILL("1_0")), "0-600 0-100 never_started 100-200 never_started");
    expect_text(timetable_after(jobs, SITE, REJECT("1_0")),
                "rejected 0-100 never_started 100-200 never_started");
}

Test(losses, an_alternative_that_succeeds_is_enough)
{
    const char *jobs = JOBS "1|0|700|1200|\n2|0|900|1200|\n3|0|100|600|afterok:1?afterok:2\n";
    expect_text(timetable_after(jobs, SITE, KILL("1")), "0-600 0-900 900-1000");
    expect_text(timetable_after(jobs, SITE, REJECT("1")), "rejected 0-900 900-1000");
    expect_text(timetable_after(jobs, SITE, REJECT("1,2")), "rejected rejected never_started");
}

/* Job 99 is not in the trace, so job 2's recorded eligible time stands too. Job 1 really failed, and job 2
 * ran. */
Test(losses, a_recorded_eligible_time_hides_no_loss)
{
    const char *jobs = "job_id|submit|eligible|runtime|time_limit|state|dependency\n"
                       "1|0|0|700|1200|FAILED|\n2|0|900|100|600|COMPLETED|afterok:1:99\n";
    expect_text(timetable_after(jobs, SITE, NULL), "0-700 900-1000");
    expect_text(timetable_after(jobs, SITE, KILL("1")), "0-600 never_started");
    expect_text(timetable_after(jobs, SITE, REJECT("1")), "rejected never_started");
}
