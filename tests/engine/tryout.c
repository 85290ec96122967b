/* What becomes of jobs that are only tried, and what would start sooner. */
#include "tests/support/replay.h"

#include <string.h>

#define SITE                                                                                \
    "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=1000\n" \
    "NodeName=g[1-2] CPUs=16 RealMemory=65536 Gres=gpu:a100:4\n"                            \
    "PartitionName=gpu Nodes=g[1-2] Default=YES MaxTime=2-0\n"

/* `queue` may be NULL. */
static const GpusimTryout *try_on(const char *cluster_path, const char *queue, const char *const *submits)
{
    g_autoptr(GError) error = NULL;
    GpusimTraceOptions options = {sizeof options, .from = "2027-01-01T00:00", .submit = submits};
    GpusimTrace *trace =
        gpusim_trace_load(queue != NULL ? LIST(temp_file("queue", queue)) : NULL, &options, &error);
    cr_assert_not_null(trace, "%s", error->message);
    keep(trace, (GDestroyNotify)gpusim_trace_free);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("slurm", NULL);
    GpusimTryout *tryout =
        gpusim_try_jobs(cluster_from(LIST(cluster_path), NULL, trace), trace, policy, NULL, &error);
    cr_assert_not_null(tryout, "%s", error->message);
    return keep(tryout, (GDestroyNotify)gpusim_tryout_free);
}

/* `lines` add to SITE. */
static const GpusimTryout *try_jobs(const char *lines, const char *queue, const char *const *submits)
{
    return try_on(temp_file("slurm.conf", text_of(SITE "%s\n", lines)), queue, submits);
}

static GpusimTriedJob job_at(const GpusimTryout *tryout, gsize index)
{
    GpusimTriedJob job = {.size = sizeof job};
    cr_assert(gpusim_tryout_get_job(tryout, index, &job));
    return job;
}

/* A line for each, such as "--gpus=6 / --gres: 0h". */
static const char *alternatives_of(const GpusimTryout *tryout, gsize job)
{
    const char *text = "";
    GpusimAlternative each = {.size = sizeof each};
    for (gsize i = 0; gpusim_tryout_get_alternative(tryout, job, i, &each); i++)
        text = text_of("%s%s / %s: %dh\n", text, each.with, each.without, (int)(each.wait_s / 3600));
    return text;
}

Test(tryout, a_job_is_given_what_its_options_and_the_defaults_add_up_to)
{
    const struct {
        const char *lines, *options, *given;
    } cases[] = {
        {"", "-n 8 --ntasks-per-node=4 -c2 -t 90", "2 nodes, 16 CPUs, 16000 MiB, 0 GPUs, 90 min"},
        {"", "--gpus=8 --gpus-per-node=4 --mem-per-gpu=1G", "2 nodes, 2 CPUs, 8192 MiB, 8 GPUs, 2880 min"},
        {"", "--gres=gpu:2 --ntasks-per-gpu=3", "1 nodes, 6 CPUs, 6000 MiB, 2 GPUs, 2880 min"},
        {"", "--gpus=4 --gpus-per-task=2 -c3", "1 nodes, 6 CPUs, 6000 MiB, 4 GPUs, 2880 min"},
        {"", "-n4 --gres=gpu:2 --gpus-per-task=1", "2 nodes, 4 CPUs, 4000 MiB, 4 GPUs, 2880 min"},
        {"", "-N2 -n1", "1 nodes, 1 CPUs, 1000 MiB, 0 GPUs, 2880 min"},
        {"", "-w g[1-2] -c4 --mem=1G", "2 nodes, 8 CPUs, 2048 MiB, 0 GPUs, 2880 min"},
        {"", "--exclusive --mem=0", "1 nodes, 16 CPUs, 65536 MiB, 4 GPUs, 2880 min"},
        {"DefCpuPerGPU=4", "--gres=gpu:3", "1 nodes, 12 CPUs, 12000 MiB, 3 GPUs, 2880 min"},
        {"MaxMemPerCPU=4000", "--mem=30000", "1 nodes, 8 CPUs, 30000 MiB, 0 GPUs, 2880 min"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GpusimTriedJob job = job_at(try_jobs(cases[i].lines, NULL, LIST(cases[i].options)), 0);
        GpusimRun run = run_of(job.schedule, job.job_id);
        cr_expect(job.starts_now, "%s: %s", cases[i].options, job.reason);
        cr_expect_str_eq(text_of("%d nodes, %d CPUs, %d MiB, %d GPUs, %d min", (int)run.nodes, (int)run.cpus,
                                 (int)run.mem_mb, (int)run.gpus, (int)(run.limit_s / 60)),
                         cases[i].given, "%s", cases[i].options);
        cr_expect_str_eq(job.cpus_from,
                         strstr(cases[i].options, "excl") != NULL ? "taking whole nodes" : cases[i].lines);
    }
}

Test(tryout, a_refusal_is_told_from_a_job_that_pends_for_ever)
{
    const char *qos = "AccountingStorageEnforce=limits\nQOS=normal MaxWall=60";
    const char *const cases[][5] = {
        {"", "-c 24", "rejected", "24 CPUs per node", "--cpus-per-task=16 / : 0h\n"},
        {"", "-N1 -n24", "rejected", "24 CPUs per node", "--ntasks=16 / : 0h\n / --nodes: 0h\n"},
        {"", "--gres=gpu:8 --mem=99G", "rejected", "8 GPUs per node", "--mem=64G --gres=gpu:4 / : 0h\n"},
        {"", "-p gpus", "rejected", "partition gpus", "--partition=gpu / : 0h\n"},
        {"", "--gres=gpu:A100:1", "rejected", "case", "--gres=gpu:a100:1 / : 0h\n"},
        {"", "--mem=1G --mem-per-cpu=1G", "rejected", "exclude each other", ""},
        {"", "-N2 --gpus=1", "rejected", "each node must have one", "--nodes=1 / : 0h\n / --nodes: 0h\n"},
        {"", "--gres=gpu:a100:1,gpu:k80:1", "rejected", "k80", ""},
        {"", "--gpus-per-task=1", "rejected", "needs --ntasks or --gpus", ""},
        {"", "--gpus-per-socket=1", "rejected", "needs --sockets-per-node", ""},
        {"", "-n2 --gpus=1 --gpus-per-task=1", "rejected", "times the tasks", "--ntasks=1 / : 0h\n"},
        {"", "-N1 -n2 --gres=gpu:1 --gpus-per-task=1", "rejected", "tasks on a node",
         "--ntasks=1 / : 0h\n / --nodes: 0h\n"},
        {"", "--array=1000-1001", "rejected", "MaxArraySize=1001", ""},
        {"", "-t 3-0", "pends", "PartitionTimeLimit", "--time=2-00:00:00 / : 0h\n"},
        {"", "-t 0", "pends", "UNLIMITED", "--time=2-00:00:00 / : 0h\n"},
        {"", "-N3", "pends", "PartitionNodeLimit", "--nodes=2 / : 0h\n"},
        {"", "--hold", "pends", "held", ""},
        {"EnforcePartLimits=ANY", "-t 3-0", "rejected", "MaxTime", "--time=2-00:00:00 / : 0h\n"},
        {"EnforcePartLimits=ALL\nPartitionName=b Nodes=g1 MaxTime=5", "-p gpu,b -t 9", "rejected",
         "partition b", "--time=00:05:00 / : 0h\n--partition=gpu / : 0h\n"},
        {qos, "-t 61", "pends", "MaxWall", "--time=01:00:00 / : 0h\n"},
        {text_of("%s Flags=DenyOnLimit", qos), "-t 61", "rejected", "MaxWall", "--time=01:00:00 / : 0h\n"},
        {text_of("%s MaxSubmit=3", qos), "--array=1-4", "rejected", "QOSMaxSubmitJobPerUserLimit", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const GpusimTryout *tryout = try_jobs(cases[i][0], NULL, LIST(cases[i][1]));
        cr_expect_str_eq(job_at(tryout, 0).outcome, cases[i][2], "%s", cases[i][1]);
        cr_expect(contains(job_at(tryout, 0).reason, cases[i][3]), "%s: %s", cases[i][1],
                  job_at(tryout, 0).reason);
        cr_expect_str_eq(alternatives_of(tryout, 0), cases[i][4], "%s: %s", cases[i][1],
                         alternatives_of(tryout, 0));
    }
}

/* A real Slurm was given each of these, with and without EnforcePartLimits and DenyOnLimit. */
Test(tryout, slurm_refused_the_same_jobs)
{
    const char *const cases[][3] = {
        {"--reservation=big01 -w big01", "rejected", "rejected"},
        {"--reservation=big01 -w big01 --account=project", "rejected", "rejected"},
        {"-t 30:00:00", "pends", "rejected"},
        {"--qos=qos_gpu-long -t 5-0", "pends", "rejected"},
        {"-N5", "pends", "rejected"},
        {"--mem=370000", "pends", "rejected"},
        {"--gres=gpu:K80:1 -c16", "rejected", "rejected"},
        {"-c48", "pends", "rejected"},
        {"--gres=gpu:v100:1", "rejected", "rejected"},
        {"--gres=gpu:V100:3 -c3", "starts", "starts"},
    };
    const char *submits[G_N_ELEMENTS(cases) + 1] = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        submits[i] = text_of("--uid=dave -p gpus --gres=gpu:1 %s", cases[i][0]);
    const GpusimTryout *lenient = try_on(source_path("tests/recordings/site-policy"), NULL, submits);
    const GpusimTryout *strict = try_on(source_path("tests/recordings/site-policy-strict"), NULL, submits);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_str_eq(job_at(lenient, i).outcome, cases[i][1], "%s", cases[i][0]);
        cr_expect_str_eq(job_at(strict, i).outcome, cases[i][2], "%s", cases[i][0]);
    }
}

/* Job 7 holds g1 and a half of g2 for 8 h 10 min more. Then job 8 has both nodes for 10 h. */
static const char queue[] =
    "JOBID STATE   TIME  TIME_LIMIT PRIORITY NODES CPUS MIN_MEMORY TRES_PER_NODE NODELIST\n"
    "6     RUNNING 50:00 9:00:00    900      1     8    8G         gres:gpu:4    g1\n"
    "7     RUNNING 50:00 9:00:00    900      1     8    8G         gres:gpu:2    g2\n"
    "8     PENDING 0:00  10:00:00   800      2     2    8G         gres:gpu:4    (null)\n";

Test(tryout, a_shorter_limit_fits_before_the_job_in_front)
{
    const GpusimTryout *tryout = try_jobs("", queue, LIST("--gres=gpu:2 -t 1-0"));
    GpusimTriedJob job = job_at(tryout, 0);
    GpusimRun run = run_of(job.schedule, "9");
    cr_assert_eq((run.start - run.submit) / 60, 18 * 60 + 10);
    cr_assert_str_eq(alternatives_of(tryout, 0), "--time=08:00:00 / : 0h\n");
    assert_contains(joined(job.notes), "behind all the listed jobs");
    cr_assert(job_at(try_jobs("", queue, LIST("--gres=gpu:2 -t 8:00:00")), 0).starts_now);
    cr_assert(job_at(try_jobs("", queue, LIST("--gres=gpu:2 -t 1-0 --priority=801")), 0).starts_now);
}

Test(tryout, amounts_that_help_only_together_are_lowered_no_further_than_needed)
{
    const GpusimTryout *tryout = try_jobs("", queue, LIST("--gres=gpu:a100:4 -c 12 --mem=20G -t 1-0"));
    cr_assert_str_eq(alternatives_of(tryout, 0),
                     "--cpus-per-task=8 --gres=gpu:a100:2 --time=08:00:00 / : 0h\n");
}

Test(tryout, the_components_of_a_job_share_their_fate)
{
    const GpusimTryout *tryout = try_jobs("", NULL, LIST("-c2 : --gres=gpu:5", "-c2 : --gres=gpu:4"));
    cr_assert_str_eq(job_at(tryout, 0).reason, "its component 1+1 is rejected");
    cr_assert(job_at(tryout, 2).starts_now && job_at(tryout, 3).starts_now);
}

Test(tryout, later_jobs_queue_behind_those_that_were_accepted)
{
    const GpusimTryout *tryout = try_jobs(
        "", NULL, LIST("-N2 --gres=gpu:A100:4", "--array=1-5 --gres=gpu:4 -t 60", "-d afterok:2 -t 5"));
    GpusimTriedJob array = job_at(tryout, 1);
    gint64 submit = run_of(array.schedule, "2_1").submit;
    cr_assert(array.starts_now && array.tasks == 5 && (array.last_start - submit) / 3600 == 2);
    cr_assert_eq((run_of(job_at(tryout, 2).schedule, "3").start - submit) / 3600, 3);
}

/* The jobs are submitted at midnight. */
Test(tryout, a_job_begins_at_a_time_in_any_of_the_spellings_of_sbatch)
{
    const struct {
        const char *begin;
        gint64 minutes;
    } cases[] = {{"now+90minutes", 90},    {"16:05", 965}, {"'4:05 PM'", 965},
                 {"12:30am", 30},          {"noon", 720},  {"midnight", 1440},
                 {"tomorrow", 1440},       {"today", 0},   {"tomorrowT01:00", 1500},
                 {"2027-01-01T02:00", 120}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GpusimTriedJob job = job_at(try_jobs("", NULL, LIST(text_of("--begin=%s", cases[i].begin))), 0);
        GpusimRun run = run_of(job.schedule, job.job_id);
        cr_expect_eq(run.eligible - run.submit, cases[i].minutes * 60, "%s", cases[i].begin);
    }
}
