/* Policies that replace one decision and keep the rest. */
#include "tests/engine/timetable.h"
#include "tests/support/own.h"

#define PASS G_GNUC_UNUSED const GpusimPass *pass
#define STATE G_GNUC_UNUSED gpointer state

static double newest_first(PASS, const GpusimJobInfo *job, STATE)
{
    return (double)job->number;
}

Test(hooks, rank_orders_jobs_that_ask_alike_under_every_base)
{
    const GpusimPolicyClass kind = {.base = "backfill", .rank_job = newest_first};
    const char *jobs = CPU_JOBS "1,0,10,10,1\n2,0,10,10,1\n3,0,10,10,1\n4,5,10,10,1\n";
    for (const char *const *base =
             LIST("", "base=priority", "depth=3:base=oversubscribe", "base=conservative");
         *base != NULL; base++)
        expect_text(timetable(replay_own(jobs, "NodeName=n1 CPUs=1", &kind, *base)),
                    "30-40 20-30 0-10 10-20");
    const GpusimSchedule *schedule = replay_own(jobs, "NodeName=n1 CPUs=1", &kind, "base=slurm");
    cr_expect_lt(run_of(schedule, "4").start, run_of(schedule, "2").start);
    cr_expect_lt(run_of(schedule, "2").start, run_of(schedule, "1").start);
}

static double by_expansion(const GpusimPass *pass, const GpusimJobInfo *job, STATE)
{
    return (double)(gpusim_pass_get_time(pass) - job->eligible) / (double)job->limit_s;
}

Test(hooks, rank_may_change_with_time)
{
    /* At 50 job 2 leads with 49/100 to 0/10; by 100 job 3 does, with 50/10 to 99/100. */
    const GpusimPolicyClass kind = {.base = "priority", .rank_job = by_expansion};
    const char *jobs = CPU_JOBS "1,0,100,100,1\n2,1,100,100,1\n3,50,10,10,1\n";
    expect_text(timetable(replay_own(jobs, "NodeName=n1 CPUs=1", &kind, NULL)), "0-100 110-210 100-110");
}

static double emptiest(PASS, G_GNUC_UNUSED const GpusimJobInfo *job, const GpusimNodeInfo *node, STATE)
{
    return (double)(node->idle_gpus - node->gpus);
}

static double last_node(PASS, G_GNUC_UNUSED const GpusimJobInfo *job, const GpusimNodeInfo *node, STATE)
{
    return (double)node->number - 1.5;
}

Test(hooks, node_rank_replaces_best_fit)
{
    const char *cluster = "NodeName=n[1-4] CPUs=8 Gres=gpu:2";
    const char *jobs = SBATCH_JOBS "1|0|50|100|sbatch --gres=gpu:1\n"
                                   "2|0|50|100|sbatch --gres=gpu:1\n"
                                   "3|0|50|100|sbatch -N2 --gres=gpu:1\n";
    GpusimPolicyClass kind = {.base = "backfill", .rank_node = emptiest};
    expect_text(node_lists(replay_own(jobs, cluster, &kind, NULL)), "n1 n2 n[3-4]");
    kind.rank_node = last_node;
    expect_text(node_lists(replay_own(jobs, cluster, &kind, NULL)), "n4 n4 n[2-3]");
    expect_text(node_lists(replay_own(jobs, cluster, &kind, "base=slurm")), "n4 n4 n[2-3]");
}

/* A job's name is what is predicted of it. */
#define NAMED_JOBS "job_id,submit,runtime,time_limit,cpus,name\n"

static gint64 by_name(PASS, const GpusimJobInfo *job, STATE)
{
    return *job->name != '\0' ? g_ascii_strtoll(job->name, NULL, 10) : job->limit_s;
}

static const GpusimPolicyClass predicting = {.base = "backfill", .predict_s = by_name};

Test(hooks, prediction_lets_a_job_backfill_and_leaves_its_limit_alone)
{
    const char *jobs = NAMED_JOBS "1,0,100,100,1,\n2,1,10,10,2,\n3,2,50,900,1,\n4,2,150,900,1,60\n";
    const GpusimSchedule *schedule = replay_own(jobs, "NodeName=n1 CPUs=2", &predicting, NULL);
    expect_text(timetable(schedule), "0-100 152-162 162-212 2-152");
    cr_expect_eq(run_of(schedule, "4").limit_s, 900);
}

Test(hooks, plans_go_by_the_limit_once_a_prediction_is_outlived)
{
    /* Job 2 is promised second 20, which keeps job 3 out. At 20 the promise moves to 500. */
    const char *jobs = NAMED_JOBS "1,0,300,500,1,20\n2,1,10,10,2,\n3,2,100,100,1,\n";
    expect_text(timetable(replay_own(jobs, "NodeName=n1 CPUs=2", &predicting, NULL)), "0-300 300-310 20-120");
}

Test(hooks, prediction_does_not_carry_a_job_into_an_advance_reservation)
{
    const char *cluster =
        "NodeName=n1 CPUs=2; ReservationName=fix StartTime=100 EndTime=200 Nodes=n1 Flags=MAINT";
    expect_text(timetable(replay_own(NAMED_JOBS "1,0,150,150,1,10\n", cluster, &predicting, NULL)),
                "200-350");
}

static GString *told;

static void tell(const GpusimJobInfo *job)
{
    g_string_append_printf(told, "%s %s/%s/%s in %s: %d CPUs %d MB %d %s, %s", job->job_id, job->user,
                           job->account, job->qos, job->partition, (int)job->cpus, (int)job->mem_mb,
                           (int)job->gpus, job->gpu_type, job->state);
    if (job->end != GPUSIM_NO_TIME)
        g_string_append_printf(told, " after %d", (int)(job->end - job->start));
    g_string_append_c(told, '\n');
}

static void tell_end(PASS, const GpusimJobInfo *job, STATE)
{
    tell(job);
}

static gint64 tell_and_predict(PASS, const GpusimJobInfo *job, STATE)
{
    tell(job);
    return 1;
}

Test(hooks, run_time_is_told_only_at_the_end)
{
    const GpusimPolicyClass kind = {.base = "backfill", .predict_s = tell_and_predict, .job_ended = tell_end};
    g_autoptr(GString) text = told = g_string_new(NULL);
    replay_own(OWNED_JOBS "7|0|42|100|ann|lab|high|sbatch -c2 --mem=1G --gres=gpu:a100:1\n",
               "NodeName=n1 CPUs=4 RealMemory=4096 Gres=gpu:a100:2; PartitionName=gpu Nodes=n1", &kind, NULL);
    expect_text(text->str, "7 ann/lab/high in gpu: 2 CPUs 1024 MB 1 a100, waiting\n"
                           "7 ann/lab/high in gpu: 2 CPUs 1024 MB 1 a100, completed after 42\n");
}

static double all_equal(PASS, G_GNUC_UNUSED const GpusimJobInfo *job, STATE)
{
    return 1;
}

static gint64 the_limit(PASS, const GpusimJobInfo *job, STATE)
{
    return job->limit_s;
}

Test(hooks, that_decide_nothing_change_nothing)
{
    const GpusimPolicyClass kind = {.base = "backfill", .rank_job = all_equal, .predict_s = the_limit};
    const GpusimTrace *trace = trace_from_file(source_path("traces/examples/jobs.csv"), NULL);
    const GpusimCluster *cluster = cluster_from(LIST(source_path("traces/examples/slurm.conf")), NULL, trace);
    for (const char *const *base = LIST("priority", "backfill", "conservative", "oversubscribe");
         *base != NULL; base++) {
        g_autoptr(GpusimSchedule) schedule =
            gpusim_simulate(cluster, trace, own_policy(&kind, text_of("base=%s", *base)), NULL, NULL);
        expect_text(timetable(schedule), timetable(replay_loaded(trace, cluster, *base)));
    }
}
