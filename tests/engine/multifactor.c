/* Multifactor priorities and fair-share, as a policy sees them. */
#include "tests/engine/timetable.h"

#include <gpusim/controller.h>

#define FOUR_NODES "NodeName=n[1-4] CPUs=16 RealMemory=64000 Gres=gpu:2; PriorityType=priority/multifactor; "
#define FAIR_SHARE FOUR_NODES "PriorityWeightFairshare=1000; PriorityDecayHalfLife=0; "

static gint64 last_seen[16];

static void note_and_start(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        last_seen[gpusim_pass_get_fact(pass, job, GPUSIM_JOB_NUMBER)] =
            gpusim_pass_get_fact(pass, job, GPUSIM_JOB_PRIORITY);
        gpusim_pass_try_start(pass, job);
    }
}

/* The priority with which each job started. */
static const char *priorities_in(const GpusimTrace *trace, const char *lines)
{
    GpusimPolicyClass kind = {.size = sizeof kind, .name = "probe", .schedule = note_and_start};
    g_autoptr(GpusimPolicy) policy = gpusim_policy_new(&kind, NULL, NULL);
    g_autoptr(GpusimSchedule) schedule =
        gpusim_simulate(cluster_from(NULL, LIST(lines), trace), trace, policy, NULL, NULL);
    GString *out = g_string_new(NULL);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++)
        g_string_append_printf(out, "%s%" G_GINT64_FORMAT, i > 0 ? " " : "", last_seen[i]);
    return keep(g_string_free(out, FALSE), g_free);
}

static const char *priorities(const char *jobs, const char *lines)
{
    return priorities_in(trace_from_text(jobs), lines);
}

Test(multifactor, sum_is_truncated_once)
{
    const char *jobs = SBATCH_JOBS "1|0|86400|86400|sbatch -N4 -c16\n"
                                   "2|0|10|60|sbatch -c8\n";
    /* 1000 / 7 + 100 x (1/4 + 8/64) / 2 = 142.857 + 18.75 */
    expect_text(priorities(jobs, FOUR_NODES "PriorityWeightAge=1000; PriorityWeightJobSize=100"), "100 161");
}

Test(multifactor, age_moves_by_whole_periods_up_to_its_maximum)
{
    const char *jobs = SBATCH_JOBS "1|0|599|6000|sbatch -N4 -c16\n"
                                   "2|0|5000|6000|sbatch -N4 -c16\n"
                                   "3|0|10|60|sbatch -N4 -c16\n";
    expect_text(priorities(jobs, FOUR_NODES "PriorityWeightAge=1200; PriorityMaxAge=20"), "1 300 1200");
}

Test(multifactor, age_counts_from_eligibility_unless_it_always_accrues)
{
    const char *jobs = "job_id,submit,eligible,runtime\n1,0,600,10\n";
    const char *lines = FOUR_NODES "PriorityWeightAge=1200; PriorityMaxAge=20";
    expect_text(priorities(jobs, lines), "1");
    expect_text(priorities(jobs, text_of("%s; PriorityFlags=ACCRUE_ALWAYS", lines)), "600");
}

Test(multifactor, size_may_favour_small_or_short_jobs)
{
    const char *jobs = SBATCH_JOBS "1|0|10|120|sbatch -c8\n";
    const char *lines = FOUR_NODES "PriorityWeightJobSize=1600";
    expect_text(priorities(jobs, lines), "300");
    expect_text(priorities(jobs, text_of("%s; PriorityFavorSmall=YES", lines)), "1300");
    expect_text(priorities(jobs, text_of("%s; PriorityFlags=SMALL_RELATIVE_TO_TIME", lines)), "200");
}

Test(multifactor, factors_are_divided_by_the_largest_unless_flags_say_not)
{
    const char *jobs = OWNED_JOBS "1|0|10|60|ann|lab|low|sbatch -p a\n"
                                  "2|0|10|60|bob|lab|high|sbatch -p b\n";
    const char *lines =
        FOUR_NODES "PartitionName=a Nodes=ALL PriorityJobFactor=1;"
                   "PartitionName=b Nodes=ALL PriorityJobFactor=2;"
                   "QOS=low Priority=1; QOS=high Priority=4; Account=lab;"
                   "User=ann Account=lab Priority=8; User=bob Account=lab Priority=1;"
                   "PriorityWeightPartition=10; PriorityWeightQOS=400; PriorityWeightAssoc=8000";
    expect_text(priorities(jobs, lines), "8105 1410");
    expect_text(priorities(jobs, text_of("%s; PriorityFlags=NO_NORMAL_QOS", lines)), "8405 2610");
    expect_text(priorities(jobs, text_of("%s; PriorityFlags=NO_NORMAL_ALL", lines)), "64410 9620");
}

Test(multifactor, tres_count_as_shares_of_the_partition)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch -c8 --gres=gpu:1 --mem=16000\n";
    expect_text(priorities(jobs, FOUR_NODES "PartitionName=a Nodes=n[1-2] Default=YES;"
                                            "PriorityWeightTRES=CPU=100,Mem=80,GRES/gpu=4000"),
                "1035");
}

Test(multifactor, nice_is_taken_off_down_to_one)
{
    const char *jobs = SBATCH_JOBS "1|0|10|60|sbatch -c8 --nice=100\n"
                                   "2|0|10|60|sbatch -c8 --nice=1000\n";
    expect_text(priorities(jobs, FOUR_NODES "PriorityWeightJobSize=1600"), "200 1");
}

Test(multifactor, nice_sends_a_job_back_under_basic_priority_too)
{
    expect_under_both(SBATCH_JOBS "1|0|10|60|sbatch\n"
                                  "2|1|10|60|sbatch --nice=5\n"
                                  "3|2|10|60|sbatch\n",
                      "NodeName=n1 CPUs=1", "0-10 20-30 10-20");
}

Test(multifactor, tier_outranks_priority)
{
    expect_under_both(SBATCH_JOBS "1|0|10|60|sbatch -p rich\n"
                                  "2|1|10|60|sbatch -p rich\n"
                                  "3|2|10|60|sbatch -p high\n",
                      "NodeName=n1 CPUs=1; PriorityWeightPartition=1000;"
                      "PartitionName=rich Nodes=n1 PriorityJobFactor=9;"
                      "PartitionName=high Nodes=n1 PriorityTier=2",
                      "0-10 20-30 10-20");
}

/* With root's own user, who is idle, there are four. */
static const char two_accounts[] = OWNED_JOBS "1|0|300|300|a1|a||sbatch\n"
                                              "2|0|100|300|b1|b||sbatch\n"
                                              "3|900|10|60|a1|a||sbatch\n"
                                              "4|900|10|60|a2|a||sbatch\n"
                                              "5|900|10|60|b1|b||sbatch\n";

Test(fair_share, fair_tree_ranks_an_idle_user_below_a_better_account)
{
    expect_text(priorities(two_accounts, FAIR_SHARE), "1000 1000 250 500 750");
}

Test(fair_share, larger_shares_outweigh_usage)
{
    const char *lines = FAIR_SHARE "Account=a Fairshare=9; Account=b Fairshare=1; User=root Account=root";
    assert_contains(priorities(two_accounts, lines), " 500 750 250");
}

Test(fair_share, classic_factor_halves_with_each_share_used)
{
    /* E / S is 0.75 / (1/6), 0.375 / (1/6) and 0.25 / (1/3). */
    expect_text(priorities(two_accounts, FAIR_SHARE "PriorityFlags=NO_FAIR_TREE"), "1000 1000 44 210 594");
    expect_text(priorities(two_accounts, FAIR_SHARE "PriorityFlags=NO_FAIR_TREE; FairShareDampeningFactor=3"),
                "1000 1000 353 594 840");
    expect_text(priorities(two_accounts, FAIR_SHARE "PriorityFlags=DEPTH_OBLIVIOUS"),
                "1000 1000 44 1000 594");
}

Test(fair_share, old_usage_decays_or_is_reset)
{
    const char *jobs = OWNED_JOBS "1|0|900|900|ann|a||sbatch\n"
                                  "2|86400|300|300|bob|b||sbatch\n"
                                  "3|87000|10|60|ann|a||sbatch\n"
                                  "4|87000|10|60|bob|b||sbatch\n";
    expect_text(priorities(jobs, FAIR_SHARE), "1000 1000 333 666");
    expect_text(priorities(jobs, FAIR_SHARE "PriorityDecayHalfLife=6:00:00"), "1000 1000 666 333");
    expect_text(priorities(jobs, FAIR_SHARE "PriorityUsageResetPeriod=DAILY"), "1000 1000 1000 333");
}

Test(fair_share, usage_accrues_while_a_job_runs)
{
    const char *jobs = OWNED_JOBS "1|0|9000|9000|ann|a||sbatch\n"
                                  "2|299|1|60|ann|a||sbatch\n"
                                  "3|300|1|60|ann|a||sbatch\n";
    expect_text(priorities(jobs, FAIR_SHARE), "1000 1000 500");
}

Test(fair_share, billing_weights_decide_who_has_used_more)
{
    const char *jobs = OWNED_JOBS "1|0|100|100|ann|a|cheap|sbatch -c6 --mem=1024\n"
                                  "2|0|100|100|bob|b||sbatch -c2 --gres=gpu:1 --mem=4096\n"
                                  "3|300|10|60|ann|a||sbatch\n"
                                  "4|300|10|60|bob|b||sbatch\n";
    const char *billed = FAIR_SHARE "PartitionName=p Nodes=ALL TRESBillingWeights=CPU=1,Mem=1G,GRES/gpu=3";
    expect_text(priorities(jobs, FAIR_SHARE), "1000 1000 333 666"); /* 6 against 2 */
    expect_text(priorities(jobs, billed), "1000 1000 666 333");     /* 7 against 9 */
    expect_text(priorities(jobs, text_of("%s; PriorityFlags=MAX_TRES", billed)), "1000 1000 333 666");
    expect_text(priorities(jobs, FAIR_SHARE "QOS=cheap UsageFactor=0.25"), "1000 1000 666 333");
}

Test(fair_share, jobs_before_the_window_count_as_usage)
{
    const char *jobs = "job_id,submit,start,runtime,user\n"
                       "1,0,0,500,ann\n"
                       "2,1000,1000,10,ann\n"
                       "3,1000,1000,10,bob\n";
    GpusimTraceOptions options = {.size = sizeof options, .from = "900"};
    expect_text(priorities_in(trace_from_file(temp_file("jobs.csv", jobs), &options), FAIR_SHARE),
                "333 1000");
}

Test(fair_share, light_user_passes_heavy_user_in_the_queue)
{
    expect_under_both(OWNED_JOBS "1|0|400|400|ann|a||sbatch\n"
                                 "2|1|10|60|ann|a||sbatch\n"
                                 "3|2|10|60|bob|b||sbatch\n",
                      "NodeName=n1 CPUs=1; PriorityWeightFairshare=1000", "0-400 410-420 400-410");
}
