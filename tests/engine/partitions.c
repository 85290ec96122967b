/* A partition's defaults and maxima. */
#include "tests/engine/timetable.h"

Test(partition_rules, missing_limit_is_the_default_or_else_the_maximum)
{
    const char *cluster = "NodeName=n1 CPUs=4\n"
                          "PartitionName=a Nodes=n1 DefaultTime=10 MaxTime=60\n"
                          "PartitionName=b Nodes=n1 MaxTime=60\n";
    const char *jobs = "job_id,submit,runtime,time_limit,partition\n"
                       "1,0,10,,a\n"
                       "2,0,10,,b\n"
                       "3,0,10,30,a\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    cr_expect_eq(run_of(schedule, "1").limit_s, 600);
    cr_expect_eq(run_of(schedule, "2").limit_s, 3600);
    cr_expect_eq(run_of(schedule, "3").limit_s, 30);
}

Test(partition_rules, jobs_beyond_a_maximum_are_rejected_by_its_name)
{
    const char *cluster = "NodeName=n[1-4] CPUs=4 RealMemory=8000\n"
                          "PartitionName=a Nodes=ALL Default=YES MaxTime=1 MaxNodes=2 MaxMemPerNode=4000\n"
                          "PartitionName=wide Nodes=ALL MinNodes=2\n";
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch -N2 --mem=4000\n"
                                   "2|0|10|61|sbatch --mem=1\n"
                                   "3|0|10|60|sbatch -N3 --mem=1\n"
                                   "4|0|10|60|sbatch --mem=4001\n"
                                   "5|0|10|60|sbatch -p wide -N1 --mem=1\n"
                                   "6|0|10|60|sbatch -p gone\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    expect_text(timetable(schedule), "0-10 rejected rejected rejected rejected rejected");
    assert_contains(run_of(schedule, "2").reason, "MaxTime=");
    assert_contains(run_of(schedule, "3").reason, "MaxNodes=2");
    assert_contains(run_of(schedule, "4").reason, "MaxMemPerNode=4000");
    assert_contains(run_of(schedule, "5").reason, "MinNodes=2");
    assert_contains(run_of(schedule, "6").reason, "partition gone");
}

Test(partition_rules, default_memory_goes_by_cpu_node_or_gpu)
{
    const char *cluster = "SelectTypeParameters=CR_Core_Memory\n"
                          "NodeName=n[1-2] CPUs=16 RealMemory=64000 Gres=gpu:4\n"
                          "PartitionName=cpu Nodes=ALL DefMemPerCPU=1000\n"
                          "PartitionName=node Nodes=ALL DefMemPerNode=5000\n"
                          "PartitionName=gpu Nodes=ALL DefMemPerGPU=7000 DefCpuPerGPU=3\n";
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch -p cpu -c3\n"
                                   "2|0|10|60|sbatch -p node -N2\n"
                                   "3|0|10|60|sbatch -p gpu --gres=gpu:2\n"
                                   "4|0|10|60|sbatch -p cpu -c3 --mem=100\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    cr_expect_eq(run_of(schedule, "1").mem_mb, 3000);
    cr_expect_eq(run_of(schedule, "2").mem_mb, 10000);
    cr_expect_eq(run_of(schedule, "3").mem_mb, 14000);
    cr_expect_eq(run_of(schedule, "3").cpus, 6);
    cr_expect_eq(run_of(schedule, "4").mem_mb, 100);
}

Test(partition_rules, memory_above_the_cap_per_cpu_costs_cpus)
{
    const char *cluster = "SelectTypeParameters=CR_Core_Memory\n"
                          "NodeName=n1 CPUs=16 RealMemory=64000\n"
                          "PartitionName=a Nodes=n1 Default=YES MaxMemPerCPU=2000\n";
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch --mem=7000\n"
                                   "2|0|10|60|sbatch --mem-per-cpu=6000\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    cr_expect_eq(run_of(schedule, "1").cpus, 4);
    cr_expect_eq(run_of(schedule, "2").cpus, 3);
    cr_expect_eq(run_of(schedule, "2").mem_mb, 6000);
}

Test(partition_rules, job_runs_once_in_the_first_of_its_partitions_to_have_room)
{
    const char *cluster = "NodeName=n[1-2] CPUs=1\n"
                          "PartitionName=a Nodes=n1\n"
                          "PartitionName=b Nodes=n2 Default=YES\n";
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -p a\n"
                                   "2|0|50|50|sbatch\n"
                                   "3|1|100|100|sbatch -p a,b\n"
                                   "4|2|10|10|sbatch -p a\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "priority");
    expect_text(timetable(schedule), "0-100 0-50 50-150 100-110");
    expect_text(run_of(schedule, "3").partition, "b");
}

Test(partition_rules, job_that_starts_in_one_partition_holds_up_nobody_in_its_others)
{
    const char *cluster = "NodeName=n[1-2] CPUs=2\n"
                          "PartitionName=a Nodes=n1\n"
                          "PartitionName=b Nodes=n2\n";
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -p a\n"
                                   "2|1|500|500|sbatch -p a,b -c2\n"
                                   "3|1|200|200|sbatch -p a\n";
    expect_text(timetable(replay(jobs, cluster, "priority")), "0-100 1-501 1-201");
    expect_text(timetable(replay(jobs, cluster, "backfill")), "0-100 1-501 1-201");
    expect_text(timetable(replay(jobs, cluster, "conservative")), "0-100 1-501 1-201");
}

Test(partition_rules, accounts_that_are_not_allowed_are_rejected)
{
    const char *cluster = "NodeName=n1 CPUs=4\n"
                          "PartitionName=a Nodes=n1 Default=YES AllowAccounts=physics\n";
    const char *jobs = "job_id,submit,runtime,account\n"
                       "1,0,10,physics\n"
                       "2,0,10,biology\n";
    const GpusimSchedule *schedule = replay(jobs, cluster, "backfill");
    expect_text(timetable(schedule), "0-10 rejected");
    assert_contains(run_of(schedule, "2").reason, "account biology");
}

Test(partition_rules, oversubscribe_decides_who_shares_cores)
{
    const char *cluster = "NodeName=n[1-4] CPUs=2\n"
                          "PartitionName=no Nodes=n1 OverSubscribe=NO\n"
                          "PartitionName=yes Nodes=n2 OverSubscribe=YES:2\n"
                          "PartitionName=force Nodes=n3 OverSubscribe=FORCE:2\n"
                          "PartitionName=whole Nodes=n4 OverSubscribe=EXCLUSIVE\n";
    const char *jobs = SBATCH_JOBS "1|0|10|10|sbatch -p no -c2 --oversubscribe\n"
                                   "2|0|10|10|sbatch -p no -c2 --oversubscribe\n"
                                   "3|0|10|10|sbatch -p yes -c2 --oversubscribe\n"
                                   "4|0|10|10|sbatch -p yes -c2 --oversubscribe\n"
                                   "5|0|10|10|sbatch -p yes -c2\n"
                                   "6|0|10|10|sbatch -p force -c2\n"
                                   "7|0|10|10|sbatch -p force -c2\n"
                                   "8|0|10|10|sbatch -p force -c2\n"
                                   "9|0|10|10|sbatch -p whole\n"
                                   "10|0|10|10|sbatch -p whole\n";
    expect_text(timetable(replay(jobs, cluster, "backfill")),
                "0-10 10-20 0-10 0-10 10-20 0-10 0-10 10-20 0-10 10-20");
}
