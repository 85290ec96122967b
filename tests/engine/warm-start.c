/* A replay that begins on a busy cluster. */
#include "tests/engine/timetable.h"

#define RECORDS "job_id|submit|start|runtime|time_limit|node_list|SubmitLine\n"
#define TWO_NODES "NodeName=n[1-2] CPUs=2; SchedulerParameters=batch_sched_delay=0"

static void expect_from_100(const char *jobs, const char *lines, const char *times, const char *nodes)
{
    GpusimTraceOptions options = {.size = sizeof options, .from = "100"};
    const GpusimTrace *trace = trace_from_file(temp_file("jobs.csv", jobs), &options);
    for (const char *const *policy = LIST("backfill", "slurm:started=0:release=22.05"); *policy != NULL;
         policy++) {
        const GpusimSchedule *schedule =
            replay_loaded(trace, cluster_from(NULL, LIST(lines), trace), *policy);
        expect_text(timetable(schedule), times);
        expect_text(node_lists(schedule), nodes);
    }
}

Test(warm_start, running_jobs_stay_where_they_were_and_queued_ones_compete)
{
    expect_from_100(RECORDS "1|0|20|200|300|n2|sbatch -c2\n"
                            "2|10|900|500|600|n2|sbatch -c2\n"
                            "3|110|990|10|60|n1|sbatch -c2\n",
                    TWO_NODES, "20-220 100-600 220-230", "n2 n1 n2");
}

Test(warm_start, running_jobs_count_against_limits)
{
    expect_from_100(RECORDS "1|0|0|200|300|n1|sbatch\n"
                            "2|110|110|10|60|n1|sbatch\n",
                    TWO_NODES "; QOS=normal GrpJobs=1", "0-200 200-210", "n1 n1");
}

Test(warm_start, running_tasks_count_against_their_throttle)
{
    expect_from_100(RECORDS "1_0|0|0|200|300|n1|sbatch -a 0-1%1\n"
                            "1_1|0|200|10|300|n1|sbatch -a 0-1%1\n",
                    TWO_NODES, "0-200 200-210", "n1 n1");
}

Test(warm_start, job_on_a_draining_or_reserved_node_runs_on_there)
{
    const char *jobs = RECORDS "1|0|0|200|300|n1|sbatch\n"
                               "2|110|110|10|60|n2|sbatch\n";
    expect_from_100(jobs, TWO_NODES "; DownNodes=n1 StartTime=50 EndTime=900 State=DRAIN", "0-200 110-120",
                    "n1 n2");
    expect_from_100(jobs, TWO_NODES "; ReservationName=r Nodes=n1 StartTime=50", "0-200 110-120", "n1 n2");
}

Test(warm_start, delay_after_a_start_counts_from_the_recorded_one)
{
    expect_from_100(RECORDS "1|0|40|900|900|n1|sbatch -c2\n"
                            "2|0|160|10|60|n2|sbatch -d after:1+2\n",
                    TWO_NODES, "40-940 160-170", "n1 n2");
}
