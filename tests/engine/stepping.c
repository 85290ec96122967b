/* A simulation that the caller drives. */
#include "tests/engine/timetable.h"
#include "tests/support/own.h"

static GError *error;

/* The message of the error that the last call must have set. */
static const char *complaint(void)
{
    cr_assert_not_null(error);
    const char *message = text_of("%s", error->message);
    g_clear_error(&error);
    return message;
}

static GpusimSimulation *kept(GpusimSimulation *simulation)
{
    cr_assert_not_null(simulation, "%s", error->message);
    return keep(simulation, (GDestroyNotify)gpusim_simulation_free);
}

static GpusimSimulation *drive_loaded(const GpusimTrace *trace, const GpusimCluster *cluster,
                                      const char *spec)
{
    const GpusimPolicy *policy = keep(gpusim_policy_load(spec, NULL), (GDestroyNotify)gpusim_policy_free);
    return kept(gpusim_simulation_new(cluster, trace, policy, NULL, &error));
}

static GpusimSimulation *drive(const char *jobs, const char *lines)
{
    return drive_loaded(trace_from_text(jobs), cluster_from(NULL, LIST(lines), NULL), "backfill");
}

static const GpusimSchedule *finish(GpusimSimulation *simulation)
{
    const GpusimSchedule *schedule = gpusim_simulation_finish(simulation, &error);
    cr_assert_not_null(schedule, "%s", error->message);
    return schedule;
}

static const char *outcome(const GpusimSchedule *schedule)
{
    return text_of("%s\n%s\n%s", timetable(schedule), node_lists(schedule), gpu_indices(schedule));
}

/* Steps on, and tells the time, the waiting jobs and the running ones: "10: 2 3 | 1". */
static const char *step(GpusimSimulation *simulation)
{
    cr_assert(gpusim_simulation_step(simulation, NULL));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d:", (int)gpusim_simulation_get_time(simulation));
    for (int running = 0; running < 2; running++) {
        gsize (*list)(const GpusimSimulation *, gint64 *, gsize) =
            running ? gpusim_simulation_list_running : gpusim_simulation_list_waiting;
        gint64 jobs[8];
        gsize count = list(simulation, jobs, G_N_ELEMENTS(jobs));
        cr_assert_eq(list(simulation, NULL, 0), count);
        g_string_append(text, running ? " |" : "");
        for (gsize i = 0; i < count; i++)
            g_string_append_printf(text, " %d", (int)jobs[i]);
    }
    return text_of("%s", text->str);
}

static GpusimJobInfo job_of(const GpusimSimulation *simulation, gint64 number)
{
    GpusimJobInfo job = {.size = sizeof job};
    cr_assert(gpusim_simulation_get_job(simulation, number, &job));
    return job;
}

#define THREE_JOBS GPU_JOBS "a,0,30,100,2\nb,0,50,60,2\nc,10,5,10,1\n"
#define TWO_NODES "NodeName=n[1-2] CPUs=4 Gres=gpu:2"

Test(stepping, caller_chooses_jobs_and_nodes)
{
    GpusimSimulation *simulation = drive(THREE_JOBS, TWO_NODES);
    expect_text(step(simulation), "0: 0 1 |");
    cr_expect(gpusim_simulation_start(simulation, 1, "n2", NULL));
    cr_expect_not(gpusim_simulation_start(simulation, 0, "n2", &error));
    cr_expect_null(error);

    expect_text(step(simulation), "10: 0 2 | 1");
    GpusimNodeInfo node = {.size = sizeof node};
    cr_assert(gpusim_simulation_get_node(simulation, 1, &node));
    expect_text(text_of("%s %d/%d %d/%d", node.name, (int)node.idle_cpus, (int)node.cpus, (int)node.idle_gpus,
                        (int)node.gpus),
                "n2 3/4 0/2");
    cr_expect_not(gpusim_simulation_get_node(simulation, 2, &node));
    cr_expect(gpusim_simulation_start(simulation, 2, NULL, NULL));

    expect_text(step(simulation), "15: 0 | 1");
    cr_expect(gpusim_simulation_start(simulation, 0, NULL, NULL));
    cr_expect_not(gpusim_simulation_step(simulation, &error));
    cr_expect_null(error);
    expect_text(outcome(finish(simulation)), "15-45 0-50 10-15\nn1 n2 n1\nn1:0,1 n2:0,1 n1:0");
}

Test(stepping, shows_neither_the_future_nor_an_end_before_it_comes)
{
    GpusimSimulation *simulation = drive(THREE_JOBS "d,0,5,10,9\n", TWO_NODES);
    GpusimJobInfo job = {.size = sizeof job};
    step(simulation);
    cr_expect_not(gpusim_simulation_get_job(simulation, 2, &job));
    expect_text(job_of(simulation, 3).state, "rejected");
    gpusim_simulation_start(simulation, 0, NULL, NULL);
    expect_text(job_of(simulation, 0).state, "running");
    cr_expect_eq(job_of(simulation, 0).end, GPUSIM_NO_TIME);
    step(simulation);
    expect_text(step(simulation), "30: 1 2 |");
    expect_text(job_of(simulation, 0).state, "completed");
    cr_expect_eq(job_of(simulation, 0).end, 30);
}

static const char *totals_of(const GpusimSimulation *simulation)
{
    GpusimTotals totals = {.size = sizeof totals};
    gpusim_simulation_get_totals(simulation, &totals);
    return text_of("jobs %d %d %d, wait %.0f, service %.0f, CPU %.0f, GPU %.0f, idle %.0f",
                   (int)totals.waiting, (int)totals.running, (int)totals.ended, totals.wait_s,
                   totals.service_s, totals.cpu_s, totals.gpu_s, totals.idle_gpu_s);
}

static void follow_policy(GpusimSimulation *simulation, int decisions)
{
    while (decisions-- > 0 && gpusim_simulation_step(simulation, NULL))
        cr_assert(gpusim_simulation_run_policy(simulation, NULL));
}

/* a runs 0-30 and b 0-50, each on two of the four GPUs. c waits from 10, and runs 30-35 on one. */
Test(stepping, totals_run_up_to_the_present)
{
    GpusimSimulation *simulation = drive(THREE_JOBS, TWO_NODES);
    expect_text(totals_of(simulation), "jobs 0 0 0, wait 0, service 0, CPU 0, GPU 0, idle 0");
    follow_policy(simulation, 2);
    expect_text(totals_of(simulation), "jobs 1 2 0, wait 0, service 20, CPU 20, GPU 40, idle 0");
    step(simulation);
    expect_text(totals_of(simulation), "jobs 1 1 1, wait 20, service 60, CPU 60, GPU 120, idle 0");
    gpusim_simulation_run_policy(simulation, NULL);
    follow_policy(simulation, G_MAXINT);
    expect_text(totals_of(simulation), "jobs 0 0 3, wait 20, service 85, CPU 85, GPU 165, idle 35");
}

Test(stepping, totals_count_a_job_once_and_also_its_wait_to_be_accepted)
{
    GpusimSimulation *simulation =
        drive(OWNED_JOBS "1|0|10|10|u|||sbatch -N2 -n8\n2|0|10|10|u|||sbatch -p a,b\n3|0|10|10|u|||sbatch\n",
              "NodeName=n[1-2] CPUs=4; PartitionName=a Nodes=ALL Default=YES; PartitionName=b Nodes=n2;"
              "QOS=normal MaxSubmitJobsPerUser=2");
    follow_policy(simulation, G_MAXINT);
    expect_text(totals_of(simulation), "jobs 0 0 3, wait 20, service 30, CPU 100, GPU 0, idle 0");
}

Test(stepping, mistakes_are_errors_after_which_it_goes_on)
{
    GpusimSimulation *simulation = drive(THREE_JOBS, TWO_NODES "; NodeName=small CPUs=4 Gres=gpu:1");
    step(simulation);
    cr_expect_not(gpusim_simulation_start(simulation, 0, "small", &error));
    assert_contains(complaint(), "small is too small");
    for (gint64 job = -1; job < 6; job += 3) {
        cr_expect_not(gpusim_simulation_start(simulation, job, NULL, &error));
        assert_contains(complaint(), "has arrived");
    }
    cr_expect(gpusim_simulation_start(simulation, 0, "n2", NULL));
    cr_expect_not(gpusim_simulation_start(simulation, 0, NULL, &error));
    expect_text(complaint(), "job a cannot start twice; it started at 0");
    while (gpusim_simulation_step(simulation, &error))
        continue;
    assert_contains(complaint(), "job b has room and was not started");
    expect_text(timetable(finish(kept(gpusim_simulation_copy(simulation, &error)))), "0-30 30-80 30-35");
    finish(simulation);
    cr_expect_not(gpusim_simulation_step(simulation, &error));
    expect_text(complaint(), "the simulation is finished");
}

Test(stepping, job_of_two_partitions_is_listed_once_and_starts_in_either)
{
    GpusimSimulation *simulation =
        drive(SBATCH_JOBS "1|0|10|10|sbatch -p a,b\n2|0|10|10|sbatch -p a -d afterok:1\n",
              TWO_NODES "; PartitionName=a Nodes=n1; PartitionName=b Nodes=n2");
    expect_text(step(simulation), "0: 0 |");
    cr_expect_not(gpusim_simulation_start(simulation, 1, NULL, &error));
    cr_expect(gpusim_simulation_start(simulation, 0, "n2", &error));
    cr_expect_null(error);
    expect_text(job_of(simulation, 0).partition, "b");
    expect_text(step(simulation), "10: 1 |");
}

Test(stepping, jobs_are_submitted_to_an_empty_trace_as_time_goes_on)
{
    const GpusimTrace *empty = keep(gpusim_trace_new(NULL, 0, NULL), (GDestroyNotify)gpusim_trace_free);
    GpusimSimulation *simulation = drive_loaded(empty, cluster_from(NULL, LIST(TWO_NODES), NULL), "backfill");
    cr_expect_not(gpusim_simulation_step(simulation, NULL));
    GpusimJobSpec job = {
        .size = sizeof job, .submit = 100, .run_s = 50, .limit_s = 60, .nodes = 2, .gpus = 4};
    cr_assert(gpusim_simulation_submit(simulation, &job, 1, NULL));
    expect_text(step(simulation), "100: 0 |");
    gpusim_simulation_run_policy(simulation, NULL);
    cr_assert(gpusim_simulation_submit(simulation, &job, 1, NULL));
    cr_expect_eq(gpusim_simulation_list_waiting(simulation, NULL, 0), 0);
    expect_text(step(simulation), "100: 1 | 0");

    gpusim_simulation_wake_at(simulation, 120);
    expect_text(step(simulation), "120: 1 | 0");
    cr_expect_not(gpusim_simulation_submit(simulation, &job, 1, &error));
    expect_text(complaint(), "a job cannot be submitted at 100, since it is already 120");
    GpusimJobSpec pair[] = {{sizeof job, .submit = 130, .run_s = 5, .limit_s = 5},
                            {sizeof job, .submit = 130, .run_s = -1}};
    cr_expect_not(gpusim_simulation_submit(simulation, pair, 2, &error));
    assert_contains(complaint(), "job 4: run_s is -1");
    cr_assert(gpusim_simulation_submit(simulation, pair, 1, NULL));
    expect_text(timetable(finish(simulation)), "0-50 50-100 30-35");
}

Test(stepping, wakes_before_the_first_job_and_takes_an_earlier_one)
{
    GpusimJobSpec late = {sizeof late, .submit = 500, .run_s = 10, .limit_s = 10};
    GpusimJobSpec early = {sizeof early, .submit = 60, .run_s = 20, .limit_s = 20};
    for (gsize known = 0; known <= 1; known++) {
        const GpusimTrace *trace =
            keep(gpusim_trace_new(&late, known, NULL), (GDestroyNotify)gpusim_trace_free);
        GpusimSimulation *simulation =
            drive_loaded(trace, cluster_from(NULL, LIST(TWO_NODES), NULL), "backfill");
        gpusim_simulation_wake_at(simulation, 50);
        expect_text(step(simulation), "50: |");
        cr_expect_not(
            gpusim_simulation_submit(simulation, &(GpusimJobSpec){sizeof early, .submit = 49}, 1, NULL));
        cr_assert(gpusim_simulation_submit(simulation, &early, 1, NULL));
        cr_expect_eq(gpusim_simulation_get_time(simulation), 50);
        expect_text(step(simulation), known ? "60: 1 |" : "60: 0 |");
        expect_text(timetable(finish(simulation)), known ? "440-450 0-20" : "0-20");
    }
}

/* The first days of the example, with fair-share and a limit. */
static void load_example(const GpusimTrace **trace, const GpusimCluster **cluster)
{
    *trace = trace_from_file(source_path("traces/examples/jobs.csv"),
                             &(GpusimTraceOptions){.size = sizeof(GpusimTraceOptions), .to = "2025-01-09"});
    *cluster = cluster_from(
        LIST(source_path("traces/examples/slurm.conf")),
        LIST("PriorityType=priority/multifactor PriorityWeightFairshare=1000 PriorityWeightAge=500",
             "AccountingStorageEnforce=qos,limits", "QOS=normal MaxJobsPerUser=4"),
        *trace);
}

Test(stepping, asking_the_policy_at_each_decision_is_a_plain_replay)
{
    const GpusimTrace *trace = NULL;
    const GpusimCluster *cluster = NULL;
    load_example(&trace, &cluster);
    for (const char *const *spec = LIST("priority", "backfill", "conservative", "oversubscribe", "slurm");
         *spec != NULL; spec++) {
        GpusimSimulation *simulation = drive_loaded(trace, cluster, *spec);
        follow_policy(simulation, 200);
        GpusimSimulation *copy = kept(gpusim_simulation_copy(simulation, &error));
        follow_policy(simulation, G_MAXINT);
        const char *expected = outcome(replay_loaded(trace, cluster, *spec));
        expect_text(outcome(finish(simulation)), expected);
        expect_text(outcome(finish(copy)), expected);
    }
}

/* At each decision it starts the last job of the queue, if it can, and on every other it then asks the
 * policy. */
static void meddle(GpusimSimulation *simulation, int decisions)
{
    for (int i = 0; i < decisions && gpusim_simulation_step(simulation, NULL); i++) {
        gint64 jobs[4];
        gsize count = gpusim_simulation_list_waiting(simulation, jobs, G_N_ELEMENTS(jobs));
        gpusim_simulation_start(simulation, jobs[count - 1], NULL, NULL);
        if (i % 2 == 0)
            gpusim_simulation_run_policy(simulation, NULL);
    }
}

Test(stepping, copy_and_original_go_on_alike_and_independently)
{
    const GpusimTrace *trace = NULL;
    const GpusimCluster *cluster = NULL;
    load_example(&trace, &cluster);
    for (const char *const *spec = LIST("backfill", "oversubscribe", "slurm"); *spec != NULL; spec++) {
        GpusimSimulation *alone = drive_loaded(trace, cluster, *spec);
        meddle(alone, 200);
        meddle(alone, 100);
        const char *expected = outcome(finish(alone));

        GpusimSimulation *original = drive_loaded(trace, cluster, *spec);
        meddle(original, 200);
        GpusimSimulation *stray = gpusim_simulation_copy(original, NULL);
        GpusimSimulation *twin = kept(gpusim_simulation_copy(stray, &error));
        GpusimJobSpec job = {sizeof job,       .submit = gpusim_simulation_get_time(stray),
                             .run_s = 9999,    .gpus = 4,
                             .user = "user01", .account = "lab1"};
        cr_assert(gpusim_simulation_submit(stray, &job, 1, &error), "%s", error->message);
        cr_expect_not(g_str_has_prefix(expected, timetable(finish(stray))));
        gpusim_simulation_free(stray);

        meddle(original, 100);
        meddle(twin, 100);
        expect_text(outcome(finish(original)), expected);
        expect_text(outcome(finish(twin)), expected);
    }
}

Test(stepping, submitting_on_time_is_like_having_the_jobs_from_the_start)
{
    GpusimJobSpec jobs[40];
    for (int i = 0; i < 40; i++)
        jobs[i] = (GpusimJobSpec){sizeof *jobs,   .submit = (gint64)20 * i,  .run_s = 30 + i * 37 % 90,
                                  .limit_s = 150, .gpus = 1 + i * 7 % 5 / 3, .user = i % 3 ? "ann" : "bob"};
    const GpusimCluster *cluster = cluster_from(NULL, LIST(TWO_NODES), NULL);
    const GpusimTrace *all = keep(gpusim_trace_new(jobs, 40, NULL), (GDestroyNotify)gpusim_trace_free);
    const GpusimTrace *first = keep(gpusim_trace_new(jobs, 1, NULL), (GDestroyNotify)gpusim_trace_free);
    for (const char *const *spec = LIST("backfill", "slurm"); *spec != NULL; spec++) {
        GpusimSimulation *simulation = drive_loaded(first, cluster, *spec);
        for (int i = 1; i < 40; i++) {
            cr_assert(gpusim_simulation_submit(simulation, &jobs[i], 1, &error), "%s", error->message);
            while (gpusim_simulation_get_time(simulation) < jobs[i].submit)
                follow_policy(simulation, 1);
        }
        expect_text(outcome(finish(simulation)), outcome(replay_loaded(all, cluster, *spec)));
    }
}

static double by_whim(G_GNUC_UNUSED const GpusimPass *pass, G_GNUC_UNUSED const GpusimJobInfo *job,
                      const GpusimNodeInfo *node, G_GNUC_UNUSED gpointer state)
{
    static int calls;
    return calls++ < 2 ? (double)node->number : 0;
}

Test(stepping, policy_that_decides_differently_the_second_time_cannot_be_copied)
{
    const GpusimPolicy *policy =
        own_policy(&(GpusimPolicyClass){.base = "backfill", .state_size = 1, .rank_node = by_whim}, NULL);
    GpusimSimulation *simulation = kept(gpusim_simulation_new(
        cluster_from(NULL, LIST(TWO_NODES), NULL), trace_from_text(THREE_JOBS), policy, NULL, &error));
    follow_policy(simulation, 1);
    cr_expect_null(gpusim_simulation_copy(simulation, &error));
    assert_contains(complaint(), "policy mine must go by its own state alone");
}

Test(stepping, a_job_is_stopped_and_started_elsewhere)
{
    GpusimSimulation *simulation = drive(GPU_JOBS "a,0,1000,2000,2\nb,250,100,200,2\n",
                                         "NodeName=n[1-2] CPUs=4 Gres=gpu:2; Jobs=ALL RestoreTime=20s");
    expect_text(step(simulation), "0: 0 |");
    cr_expect(!gpusim_simulation_stop(simulation, 0, &error));
    assert_contains(complaint(), "job a cannot be stopped; its state is waiting");
    cr_assert(gpusim_simulation_start(simulation, 0, "n1", NULL));
    expect_text(step(simulation), "250: 1 | 0");
    GpusimJobNode node = {.size = sizeof node};
    cr_expect(gpusim_simulation_get_job_node(simulation, 0, 0, &node) && node.number == 0 && node.gpus == 2);
    cr_expect(gpusim_simulation_stop(simulation, 0, NULL) &&
              gpusim_simulation_start(simulation, 1, "n1", NULL));
    cr_expect(!gpusim_simulation_get_job_node(simulation, 0, 0, &node));
    GpusimJobInfo info = {.size = sizeof info};
    cr_expect(gpusim_simulation_get_job(simulation, 0, &info) && info.service_s == 500 && info.stops == 1);

    GpusimSimulation *copy = kept(gpusim_simulation_copy(simulation, &error));
    expect_text(step(copy), "350: 0 |");
    expect_text(timetable(finish(copy)), "0-250 350-1120 250-350");
    cr_assert(gpusim_simulation_start(simulation, 0, "n2", NULL));
    expect_text(outcome(finish(simulation)), "0-250 250-1020 250-350\nn1 n2 n1\nn1:0,1 n2:0,1 n1:0,1");
}

Test(stepping, a_job_that_saves_its_work_waits_from_a_later_decision_on)
{
    GpusimSimulation *simulation =
        drive(CPU_JOBS "a,0,1000,2000,4\nb,250,100,200,4\n", "NodeName=n1 CPUs=4; Jobs=ALL SaveTime=10s");
    step(simulation);
    cr_assert(gpusim_simulation_start(simulation, 0, NULL, NULL));
    step(simulation);
    cr_expect(gpusim_simulation_stop(simulation, 0, NULL) &&
              !gpusim_simulation_start(simulation, 1, NULL, NULL));
    cr_expect(!gpusim_simulation_stop(simulation, 0, &error) && error == NULL);
    cr_expect(!gpusim_simulation_start(simulation, 0, NULL, &error) && error == NULL);
    GpusimSimulation *copy = kept(gpusim_simulation_copy(simulation, &error));
    expect_text(step(copy), "260: 0 1 |");
    expect_text(timetable(finish(simulation)), "0-260 260-1010 1010-1110");
}

Test(stepping, a_reservation_holds_until_the_next_step)
{
    GpusimSimulation *simulation =
        drive(CPU_JOBS "a,0,50,100,2\nb,0,10,100,4\nc,0,10,200,1\nd,0,10,100,1\n", "NodeName=n1 CPUs=4");
    step(simulation);
    cr_assert(gpusim_simulation_start(simulation, 0, NULL, NULL));
    cr_expect_eq(gpusim_simulation_reserve(simulation, 0, &error), GPUSIM_NO_TIME);
    assert_contains(complaint(), "job a cannot get a reservation; its state is running");
    cr_expect_eq(gpusim_simulation_reserve(simulation, 1, NULL), 100);
    cr_expect_eq(gpusim_simulation_reserve(simulation, 1, NULL), 100);
    cr_expect(!gpusim_simulation_start(kept(gpusim_simulation_copy(simulation, &error)), 2, NULL, NULL));
    cr_expect(!gpusim_simulation_start(simulation, 2, NULL, NULL) &&
              gpusim_simulation_start(simulation, 3, NULL, NULL));
    expect_text(step(simulation), "10: 1 2 | 0");
    cr_expect(gpusim_simulation_start(simulation, 2, NULL, NULL));
}
