/* Policies that do what cannot be done. */
#include "tests/engine/timetable.h"
#include "tests/support/own.h"

#include <math.h>

#define STATE G_GNUC_UNUSED gpointer state
#define TWO_JOBS CPU_JOBS "1,0,10,10,4\n2,20,10,10,4\n"
#define CLUSTER "NodeName=big[1-2] CPUs=4; NodeName=small CPUs=2"

static const char *fault_of(void (*schedule)(GpusimPass *, gpointer))
{
    return own_fault(TWO_JOBS, CLUSTER,
                     &(GpusimPolicyClass){.state_size = sizeof(gpointer), .schedule = schedule});
}

static void start_twice(GpusimPass *pass, STATE)
{
    const GpusimJob *job = gpusim_pass_next(pass);
    gpusim_pass_try_start(pass, job);
    gpusim_pass_try_start(pass, job);
}

static void start_the_first_again(GpusimPass *pass, gpointer state)
{
    const GpusimJob **first = state;
    *first = *first != NULL ? *first : gpusim_pass_next(pass);
    gpusim_pass_try_start(pass, *first);
}

static void start_past_the_end(GpusimPass *pass, STATE)
{
    gpusim_pass_next(pass);
    gpusim_pass_try_start(pass, gpusim_pass_next(pass));
}

Test(faults, starting_a_job_twice_or_none)
{
    expect_text(fault_of(start_twice), "policy mine tried to start job 1 twice; it started at 0");
    expect_text(fault_of(start_the_first_again), "policy mine tried to start job 1 twice; it started at 0");
    assert_contains(fault_of(start_past_the_end), "tried to start NULL");
}

static void block_after_the_loop(GpusimPass *pass, STATE)
{
    const GpusimJob *job = gpusim_pass_next(pass);
    while (job != NULL && gpusim_pass_try_start(pass, job))
        job = gpusim_pass_next(pass);
    gpusim_pass_reserve(pass, job);
    gpusim_pass_block(pass, job);
    gpusim_pass_skip_unstartable(pass, job);
}

Test(faults, blocking_on_no_job_is_none)
{
    expect_text(timetable(replay_own(TWO_JOBS, CLUSTER,
                                     &(GpusimPolicyClass){.schedule = block_after_the_loop}, NULL)),
                "0-10 20-30");
}

static void try_all_afterwards(GpusimPass *pass, STATE)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        g_ptr_array_add(jobs, (gpointer)job);
    for (guint i = 0; i < jobs->len; i++)
        gpusim_pass_try_start(pass, g_ptr_array_index(jobs, i));
}

Test(faults, trying_a_job_in_its_other_partition_is_none)
{
    const char *cluster = CLUSTER "; PartitionName=a Nodes=big1; PartitionName=b Nodes=big2";
    expect_text(timetable(replay_own(SBATCH_JOBS "1|0|10|10|sbatch -p a,b\n", cluster,
                                     &(GpusimPolicyClass){.schedule = try_all_afterwards}, NULL)),
                "0-10");
}

static const char *named;

static void start_on_named(GpusimPass *pass, STATE)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        gpusim_pass_try_start_on(pass, job, named);
}

Test(faults, naming_nodes_that_can_never_do)
{
    named = "small";
    assert_contains(
        fault_of(start_on_named),
        "job 1 cannot start on \"small\": small is too small or of the wrong kind: it has cpus=2");
    named = "big3";
    assert_contains(fault_of(start_on_named), "the cluster has no node big3");
    named = "big[1-";
    assert_contains(fault_of(start_on_named), "no host list");
    named = "big1";
    assert_contains(own_fault(SBATCH_JOBS "1|0|10|10|sbatch -N2\n", CLUSTER,
                              &(GpusimPolicyClass){.schedule = start_on_named}),
                    "too few, too small or too far apart");
}

static void prefer_big2(GpusimPass *pass, STATE)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        if (!gpusim_pass_try_start_on(pass, job, "big2"))
            gpusim_pass_try_start(pass, job);
}

Test(faults, naming_a_busy_node_is_none_and_rules_out_no_other)
{
    const GpusimSchedule *schedule = replay_own(CPU_JOBS "1,0,10,10,4\n2,0,10,10,4\n", CLUSTER,
                                                &(GpusimPolicyClass){.schedule = prefer_big2}, NULL);
    expect_text(timetable(schedule), "0-10 0-10");
    expect_text(node_lists(schedule), "big2 big1");
}

static void do_nothing(G_GNUC_UNUSED GpusimPass *pass, STATE)
{
}

static void put_off_for_ever(GpusimPass *pass, STATE)
{
    gpusim_pass_wake_at(pass, gpusim_pass_get_time(pass) + 1);
}

Test(faults, never_starting_anything)
{
    expect_text(fault_of(do_nothing), "policy mine never started a job, though there was room for job 1");
    expect_text(fault_of(put_off_for_ever),
                "policy mine never started a job, though there was room for job 1");
}

static void allow_preemption(GpusimSetup *setup, STATE)
{
    gpusim_setup_allow_preemption(setup);
}

/* Job 2 makes room and never takes it. */
static void preempt_in_vain(GpusimPass *pass, STATE)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        if (gpusim_pass_get_fact(pass, job, GPUSIM_JOB_NUMBER) == 0)
            gpusim_pass_try_start(pass, job);
        else
            gpusim_pass_preempt(pass, job);
    GpusimNodeInfo node = {.size = sizeof node};
    gpusim_pass_get_node(pass, 0, &node);
    if (node.idle_cpus == 0)
        gpusim_pass_wake_at(pass, gpusim_pass_get_time(pass) + 10);
}

Test(faults, preempting_without_end)
{
    const char *cluster = "NodeName=n1 CPUs=1; PreemptType=preempt/partition_prio PreemptMode=REQUEUE; "
                          "PartitionName=low Nodes=n1; PartitionName=high Nodes=n1 PriorityTier=2";
    assert_contains(own_fault(SBATCH_JOBS "1|0|900|900|sbatch -p low\n2|5|10|10|sbatch -p high\n", cluster,
                              &(GpusimPolicyClass){.begin = allow_preemption, .schedule = preempt_in_vain}),
                    "keeps preempting jobs, last for job 2");
}

static double no_number(G_GNUC_UNUSED const GpusimPass *pass, G_GNUC_UNUSED const GpusimJobInfo *job, STATE)
{
    return NAN;
}

Test(faults, a_rank_that_is_no_number)
{
    assert_contains(
        own_fault(TWO_JOBS, CLUSTER, &(GpusimPolicyClass){.base = "backfill", .rank_job = no_number}),
        "gave job 1 a rank that is not a number");
}

static const char *refusal(GpusimPolicyClass kind, const char *options)
{
    g_autoptr(GError) error = NULL;
    kind.size = sizeof kind;
    cr_assert_null(gpusim_policy_new(&kind, options, &error));
    return text_of("%s", error->message);
}

Test(faults, a_class_that_is_incomplete)
{
    assert_contains(refusal((GpusimPolicyClass){.base = "backfill"}, NULL), "has no name");
    assert_contains(refusal((GpusimPolicyClass){.name = "x", .base = "recorded"}, NULL),
                    "choose one of priority, backfill");
    assert_contains(refusal((GpusimPolicyClass){.name = "x", .base = "slurm", .schedule = do_nothing}, NULL),
                    "both");
    assert_contains(refusal((GpusimPolicyClass){.name = "x", .base = "backfill"}, "base=priority:depth=2"),
                    "no option \"depth\"; it has base, order");
}
