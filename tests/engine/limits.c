/* Limits of QOS and associations, and licences. */
#include "tests/engine/timetable.h"

#define ROOMY "NodeName=n[1-2] CPUs=8 RealMemory=8000 Gres=gpu:a100:2,gpu:t4:2; "
#define TREE ROOMY "Account=top; Account=a Parent=top; Account=b Parent=top; "

static const char four_jobs[] = OWNED_JOBS "1|0|10|60|ann|a|q|sbatch -c2 --gres=gpu:a100:1 --mem=1000\n"
                                           "2|0|10|60|ann|a|q|sbatch -c2 --gres=gpu:a100:1 --mem=1000\n"
                                           "3|0|10|60|bob|a|q|sbatch -c2 --gres=gpu:t4:1 --mem=1000\n"
                                           "4|0|10|60|cy|b|q|sbatch -c2 --gres=gpu:t4:1 --mem=1000\n";

#define ALL_AT_ONCE "0-10 0-10 0-10 0-10"
#define ONE_PER_USER "0-10 10-20 0-10 0-10"
#define ONE_PER_ACCOUNT "0-10 10-20 20-30 0-10"
#define ONE_IN_ALL "0-10 10-20 20-30 30-40"

Test(limits, each_holds_among_those_who_share_it_and_blocks_nobody_else)
{
    static const char *const cases[][2] = {
        {"QOS=q MaxJobsPerUser=1", ONE_PER_USER},
        {"QOS=q MaxJobsPerAccount=1", ONE_PER_ACCOUNT},
        {"QOS=q GrpJobs=1", ONE_IN_ALL},
        {"QOS=q MaxSubmitJobsPerUser=1", ONE_PER_USER},
        {"QOS=q MaxSubmitJobsPerAccount=1", ONE_PER_ACCOUNT},
        {"QOS=q GrpSubmitJobs=1", ONE_IN_ALL},
        {"QOS=q MaxTRESPerUser=gres/gpu=1", ONE_PER_USER},
        {"QOS=q MaxTRESPerAccount=cpu=3", ONE_PER_ACCOUNT},
        {"QOS=q GrpTRES=mem=1999", ONE_IN_ALL},
        {"QOS=q GrpTRES=billing=2", ONE_IN_ALL},
        {"QOS=q GrpTRES=gres/gpu:a100=1", ONE_PER_USER},
        {"QOS=q GrpTRESRunMins=cpu=3", ONE_IN_ALL},
        {"Account=top MaxJobs=1", ONE_PER_USER},
        {"Account=top MaxSubmitJobs=1", ONE_PER_USER},
        {"Account=a GrpJobs=1", ONE_PER_ACCOUNT},
        {"Account=top GrpTRES=gres/gpu=1; Account=a GrpTRES=gres/gpu=9", ONE_IN_ALL},
        {"User=ann Account=a GrpTRES=cpu=2", ONE_PER_USER},
        {"User=ann MaxJobs=1", ONE_PER_USER},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *lines = text_of(TREE "%s", cases[i][0]);
        const char *expected = text_of("%s: %s", cases[i][0], cases[i][1]);
        expect_text(text_of("%s: %s", cases[i][0], timetable(replay_set(four_jobs, lines, "priority"))),
                    expected);
        expect_under_both(four_jobs, lines, cases[i][1]);
    }
}

Test(limits, first_level_that_sets_one_decides_even_if_it_is_looser)
{
    expect_under_both(four_jobs, TREE "QOS=q MaxJobsPerUser=2; Account=top MaxJobs=1", ALL_AT_ONCE);
    expect_under_both(four_jobs, TREE "QOS=q MaxJobsPerAccount=3; Account=top MaxJobs=1", ALL_AT_ONCE);
    expect_under_both(four_jobs, TREE "User=ann Account=a MaxJobs=2; Account=top MaxJobs=1", ALL_AT_ONCE);
    expect_under_both(four_jobs, TREE "QOS=q GrpTRES=cpu=8; Account=top GrpTRES=cpu=2", ALL_AT_ONCE);
    expect_under_both(four_jobs, TREE "QOS=q GrpTRES=cpu=8; Account=top GrpTRES=gres/gpu=1", ONE_IN_ALL);
}

Test(limits, partition_qos_decides_unless_the_jobs_is_over_it)
{
    const char *lines = ROOMY "QOS=part GrpJobs=1; QOS=q GrpJobs=4; PartitionName=p Nodes=ALL QOS=part";
    expect_under_both(four_jobs, lines, ONE_IN_ALL);
    expect_under_both(four_jobs, text_of("%s; QOS=q Flags=OverPartQOS", lines), ALL_AT_ONCE);
}

Test(limits, job_that_breaks_one_alone_is_rejected_by_its_name)
{
    static const char *const cases[][2] = {
        {"QOS=q MaxWall=1", "QOSMaxWallDurationPerJobLimit"},
        {"QOS=q MaxTRESPerJob=cpu=3", "QOSMaxCpuPerJobLimit"},
        {"QOS=q MaxTRESPerNode=gres/gpu=1", "QOSMaxGRESPerNode"},
        {"QOS=q MaxTRESMinsPerJob=cpu=7", "QOSMaxCpuMinutesPerJobLimit"},
        {"QOS=q MinTRESPerJob=gres/gpu=5", "QOSMinGRES"},
        {"QOS=q MaxTRESPerUser=node=1", "QOSMaxNodePerUserLimit"},
        {"Account=a MaxWall=1", "AssocMaxWallDurationPerJobLimit"},
        {"Account=a GrpTRES=gres/gpu=3", "AssocGrpGRES"},
    };
    const char *jobs = OWNED_JOBS "1|0|10|120|ann|a|q|sbatch -N2 -c2 --gres=gpu:2\n";
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GpusimRun run = run_of(replay_set(jobs, text_of(ROOMY "%s", cases[i][0]), "backfill"), "1");
        expect_text(run.state, "rejected");
        assert_contains(run.reason, cases[i][1]);
    }
}

Test(limits, nodes_are_counted_once_however_many_jobs_they_hold)
{
    expect_under_both(OWNED_JOBS "1|0|10|60|ann|a|q|sbatch -c4 -w n2\n"
                                 "2|0|10|60|bob|a|other|sbatch -c6\n"
                                 "3|0|10|60|ann|a|q|sbatch -c2\n"
                                 "4|0|10|60|ann|a|q|sbatch -c2\n"
                                 "5|0|10|60|ann|a|q|sbatch -c2\n",
                      ROOMY "QOS=q MaxTRESPerUser=node=1", "0-10 0-10 0-10 0-10 10-20");
}

Test(limits, exclusive_job_counts_with_all_that_it_gets)
{
    expect_under_both(OWNED_JOBS "1|0|10|60|ann|a|q|sbatch --exclusive\n"
                                 "2|0|10|60|ann|a|q|sbatch --exclusive\n"
                                 "3|0|10|60|bob|a|q|sbatch\n",
                      ROOMY "QOS=q MaxTRESPerUser=cpu=12", "0-10 10-20 0-10");
}

Test(limits, components_of_one_job_count_together)
{
    const char *jobs = OWNED_JOBS "1|0|100|100|ann|a|q|sbatch -c2\n"
                                  "2+0|0|10|60|ann|a|q|sbatch -c2\n"
                                  "2+1|0|10|60|ann|a|q|sbatch -c2\n";
    expect_text(timetable(replay_set(jobs, ROOMY "QOS=q MaxTRESPerUser=cpu=4", "backfill")),
                "0-100 100-110 100-110");
}

Test(limits, run_minutes_ease_as_running_jobs_near_their_limits)
{
    /* 3600 - t seconds are left of the first job, which with the second's 3600 must not exceed 5400. */
    expect_under_both(OWNED_JOBS "1|0|3600|3600|ann|a|q|sbatch\n"
                                 "2|0|10|3600|ann|a|q|sbatch\n",
                      ROOMY "PriorityType=priority/multifactor; QOS=q GrpTRESRunMins=cpu=90",
                      "0-3600 1800-1810");
}

Test(limits, spent_minutes_come_back_only_by_decay)
{
    /* 120 minutes, which decay to 50 in a little over 1.26 half-lives. */
    const char *jobs = OWNED_JOBS "1|0|900|900|ann|a|q|sbatch -c8\n"
                                  "2|1000|10|60|ann|a|q|sbatch\n";
    const char *lines = ROOMY "PriorityType=priority/multifactor; PriorityDecayHalfLife=2-0;"
                              "QOS=q GrpTRESMins=cpu=50";
    expect_under_both(jobs, text_of("%s Flags=NoDecay", lines), "0-900 never_started");
    cr_expect_float_eq((double)run_of(replay_set(jobs, lines, "backfill"), "2").start, 218700, 600);
    cr_expect_float_eq((double)run_of(replay_slurm(jobs, lines, ""), "2").start, 218700, 600);
}

Test(limits, time_for_which_a_submission_is_put_off_is_waiting)
{
    const char *lines = ROOMY "QOS=q MaxSubmitJobsPerUser=1";
    cr_expect_eq(metric_of(replay_set(four_jobs, lines, "backfill"), "wait.max"), 10);
    expect_text(story_of(four_jobs, lines, "backfill", "2"), "0-10 QOSMaxSubmitJobPerUserLimit()");
    expect_text(story_of(four_jobs, ROOMY "QOS=q MaxTRESPerUser=gres/gpu=1", "backfill", "2"),
                "0-10 QOSMaxGRESPerUser(1)");
}

Test(limits, run_minutes_are_limited_for_each_user_or_account)
{
    /* Each job may use two CPU minutes. */
    expect_under_both(four_jobs, ROOMY "QOS=q MaxTRESRunMinsPerUser=cpu=3", ONE_PER_USER);
    expect_under_both(four_jobs, ROOMY "QOS=q MaxTRESRunMinsPerAccount=cpu=3", ONE_PER_ACCOUNT);
    expect_text(story_of(four_jobs, ROOMY "QOS=q MaxTRESRunMinsPerUser=cpu=3", "backfill", "2"),
                "0-10 MaxCpuRunMinsPerUser(1)");
}

Test(limits, limit_factor_scales_those_of_associations_only)
{
    expect_under_both(four_jobs, TREE "Account=a GrpTRES=cpu=6; QOS=q LimitFactor=0.5", ONE_PER_ACCOUNT);
    expect_under_both(four_jobs, TREE "Account=a MaxTRES=cpu=1; QOS=q LimitFactor=2", ALL_AT_ONCE);
    expect_under_both(four_jobs, TREE "QOS=q LimitFactor=2 MaxTRESPerUser=cpu=2", ONE_PER_USER);
}

Test(limits, relative_ones_are_percentages_of_the_cluster_or_partition)
{
    expect_under_both(four_jobs, ROOMY "QOS=q Flags=Relative GrpTRES=cpu=24", ONE_IN_ALL);
    expect_under_both(four_jobs, ROOMY "QOS=q Flags=Relative MaxTRESPerUser=billing=24 GrpJobs=4",
                      ONE_PER_USER);
    const char *half = ROOMY "PartitionName=half Nodes=n1 Default=YES QOS=p; QOS=p Flags=Relative ";
    expect_under_both(four_jobs, text_of("%s GrpTRES=gres/gpu=25", half), ONE_IN_ALL);
}

Test(limits, flags_of_a_qos_lift_the_bounds_of_a_partition_on_nodes)
{
    const char *jobs = OWNED_JOBS "1|0|10|60|ann|a|q|sbatch -N1\n"
                                  "2|0|10|60|ann|a|small|sbatch -N1\n"
                                  "3|0|10|60|ann|a|big|sbatch -N3\n"
                                  "4|0|10|60|ann|a|small|sbatch -N3\n"
                                  "5|0|10|60|bob|b||sbatch -N3\n";
    expect_under_both(
        jobs,
        "NodeName=n[1-3] CPUs=8; PartitionName=p Nodes=ALL Default=YES MinNodes=2 MaxNodes=2; QOS=q;"
        "QOS=small Flags=PartitionMinNodes; QOS=big Flags=PartitionMaxNodes; Account=b DefaultQOS=big",
        "rejected 0-10 0-10 rejected 0-10");
}

Test(limits, job_below_its_priority_threshold_has_no_nodes_held_for_it)
{
    const char *jobs = OWNED_JOBS "1|0|600|600|ann|a|q|sbatch -c4\n"
                                  "2|0|60|60|bob|b|q|sbatch -c8\n"
                                  "3|0|900|900|cy|a|q|sbatch -c4\n";
    const char *site =
        "NodeName=n CPUs=8; PriorityType=priority/multifactor; PriorityWeightQOS=100; QOS=q Priority=1;";
    const char *held = "0-600 600-660 660-1560";
    const char *passed = "0-600 900-960 0-900";
    expect_text(timetable(replay_slurm(jobs, site, "")), held);
    expect_text(timetable(replay_slurm(jobs, text_of("%s QOS=q MinPrioThreshold=101", site), "")), passed);
    expect_text(timetable(replay_slurm(jobs, text_of("%s Account=b MinPrioThreshold=101", site), "")),
                passed);
    expect_text(timetable(replay_slurm(jobs, text_of("%s QOS=q MinPrioThreshold=100", site),
                                       "bf_min_prio_reserve=101")),
                held);
}

Test(licences, job_waits_for_them_without_blocking)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch -L matlab:2\n"
                                   "2|0|10|60|sbatch -L matlab:2,ansys\n"
                                   "3|0|20|60|sbatch -L matlab\n"
                                   "4|0|10|60|sbatch -L matlab:4\n";
    expect_under_both(jobs, ROOMY "Licenses=matlab:3,ansys", "0-10 10-20 0-20 rejected");
    expect_text(story_of(jobs, ROOMY "Licenses=matlab:3,ansys", "backfill", "2"), "0-10 Licenses(1,3)");
}
