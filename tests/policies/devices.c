/* A policy that sees GPUs, names them, and ranks or refuses whole placements. */
#include "engine/policy/setup.h"
#include "model/schedule.h"
#include "tests/engine/timetable.h"
#include "tests/support/own.h"
#include "tests/support/random-site.h"

#include <math.h>

#define OLD_AND_NEW "NodeName=n1 CPUs=8 Gres=gpu:v100:1; NodeName=n2 CPUs=8 Gres=gpu:a100:1;"
#define MIXED_NODE "NodeName=n1 CPUs=8 Gres=gpu:v100:2,gpu:a100:2;"
#define NAMED_JOBS "job_id,submit,runtime,time_limit,gpus,name\n"

static GpusimGpuInfo gpu_of(const GpusimPass *pass, const GpusimPart *part, gint64 number)
{
    GpusimGpuInfo gpu = {.size = sizeof gpu};
    cr_assert(gpusim_pass_get_gpu(pass, (gsize)part->node, (gsize)part->gpu_indices[number], &gpu));
    return gpu;
}

/* A job's name is the only type that it may get, unless it is "any". */
static double only_named_type(const GpusimPass *pass, const GpusimJobInfo *job,
                              const GpusimPlacement *placement, G_GNUC_UNUSED gpointer state)
{
    for (gint64 i = 0; i < placement->nodes && !g_str_equal(job->name, "any"); i++)
        for (gint64 number = 0; number < placement->parts[i]->gpus; number++)
            if (!g_str_equal(gpu_of(pass, placement->parts[i], number).type, job->name))
                return GPUSIM_REFUSE;
    return 0;
}

static const GpusimPolicyClass picky = {.base = "backfill", .rank_placement = only_named_type};

Test(placements, a_policy_chooses_among_the_types_of_one_node)
{
    const char *jobs = NAMED_JOBS "1,0,100,100,1,a100\n2,0,100,100,2,v100\n3,0,100,100,2,a100\n";
    const GpusimSchedule *schedule = replay_own(jobs, MIXED_NODE, &picky, NULL);
    expect_text(gpu_indices(schedule), "n1:2 n1:0,1 n1:2,3");
    expect_text(timetable(schedule), "0-100 0-100 100-200");
}

Test(placements, a_large_job_gets_one_type_from_nodes_that_are_no_neighbours)
{
    const char *nodes = "NodeName=n[1,3] CPUs=8 Gres=gpu:v100:2; NodeName=n[2,4] CPUs=8 Gres=gpu:a100:2";
    expect_text(node_lists(replay_own(NAMED_JOBS "1,0,100,100,4,a100\n", nodes, &picky, NULL)), "n[2,4]");
}

/* Job 2 could have the V100 at once. Its reservation is for the A100 at 600, so job 3 may take the V100 for
 * long, and job 4, which would still hold the A100 then, may not take that. */
Test(placements, a_reservation_is_for_a_placement_that_the_policy_accepts)
{
    const char *nodes = "NodeName=n1 CPUs=8 Gres=gpu:v100:1; NodeName=n2 CPUs=8 Gres=gpu:a100:2";
    const char *jobs =
        NAMED_JOBS "1,0,600,600,1,a100\n2,0,600,600,2,a100\n3,0,6000,6000,1,any\n4,0,900,900,1,any\n";
    const GpusimSchedule *schedule = replay_own(jobs, nodes, &picky, NULL);
    expect_text(timetable(schedule), "0-600 600-1200 0-6000 1200-2100");
    expect_text(node_lists(schedule), "n2 n2 n1 n2");
}

Test(placements, the_plans_of_slurm_keep_to_it_too)
{
    const char *nodes = "NodeName=n1 CPUs=8 Gres=gpu:v100:2; NodeName=n2 CPUs=8 Gres=gpu:a100:2";
    const char *jobs =
        NAMED_JOBS "1,0,600,600,1,a100\n2,0,600,600,2,a100\n3,0,6000,6000,2,any\n4,0,900,900,1,any\n";
    const GpusimSchedule *schedule = replay_own(jobs, nodes, &picky, "base=slurm");
    expect_text(node_lists(schedule), "n2 n2 n1 n2");
    cr_expect_lt(run_of(schedule, "3").start, 60);
    cr_expect_geq(run_of(schedule, "4").start, run_of(schedule, "2").end);
}

Test(placements, a_refusal_for_one_job_says_nothing_of_the_next_that_asks_the_same)
{
    const char *jobs =
        NAMED_JOBS "1,0,100,100,1,a100\n2,0,100,100,1,a100\n3,0,100,100,1,a100\n4,0,100,100,1,any\n";
    expect_text(timetable(replay_own(jobs, OLD_AND_NEW, &picky, NULL)), "0-100 100-200 200-300 0-100");
}

Test(placements, nobody_is_preempted_for_a_placement_that_is_refused)
{
    const char *lines =
        OLD_AND_NEW "PreemptType=preempt/partition_prio; PreemptMode=CANCEL;"
                    "PartitionName=low Nodes=ALL; PartitionName=high Nodes=ALL PriorityTier=2";
    const char *jobs = "job_id,submit,runtime,time_limit,gpus,name,partition\n"
                       "1,0,900,900,1,v100,low\n2,0,900,900,1,a100,low\n3,100,60,60,1,a100,high\n";
    const GpusimSchedule *schedule = replay_own(jobs, lines, &picky, "base=slurm");
    cr_expect_str_eq(run_of(schedule, "1").state, "completed");
    cr_expect_str_eq(run_of(schedule, "2").state, "preempted");
}

static double beside_own_user(const GpusimPass *pass, const GpusimJobInfo *job,
                              const GpusimPlacement *placement, G_GNUC_UNUSED gpointer state)
{
    const GpusimPart *part = placement->parts[0];
    gint64 tenants[2];
    gsize count = gpusim_pass_list_tenants(pass, (gsize)part->node, (gsize)part->gpu_indices[0], tenants, 2);
    cr_expect_eq((gint64)count, gpu_of(pass, part, 0).tenants);
    return count == 0 ? 0 : tenants[0] % 2 == job->number % 2 ? 1 : GPUSIM_REFUSE;
}

Test(placements, a_policy_picks_a_shared_gpu_by_its_tenants)
{
    static const GpusimPolicyClass pairs = {.base = "oversubscribe", .rank_placement = beside_own_user};
    const char *jobs = GPU_JOBS "1,0,100,900,1\n2,0,100,900,1\n3,0,100,900,1\n4,0,100,900,1\n";
    expect_text(gpu_indices(replay_own(jobs, "NodeName=n1 CPUs=8 Gres=gpu:4", &pairs, NULL)),
                "n1:0 n1:1 n1:0 n1:1");
}

static double not_a_number(G_GNUC_UNUSED const GpusimPass *pass, G_GNUC_UNUSED const GpusimJobInfo *job,
                           G_GNUC_UNUSED const GpusimPlacement *placement, G_GNUC_UNUSED gpointer state)
{
    return NAN;
}

Test(placements, refusing_everything_and_a_rank_that_is_no_number_are_faults)
{
    const char *jobs = NAMED_JOBS "1,0,100,100,1,h100\n";
    assert_contains(own_fault(jobs, OLD_AND_NEW, &picky), "never started a job");
    assert_contains(own_fault(jobs, OLD_AND_NEW,
                              &(GpusimPolicyClass){.base = "priority", .rank_placement = not_a_number}),
                    "gave a placement of job 1 a rank that is not a number");
}

/* It goes by the job, the time and the GPUs, none of which the cache knows of. */
static double whimsical(const GpusimPass *pass, const GpusimJobInfo *job, const GpusimPlacement *placement,
                        G_GNUC_UNUSED gpointer state)
{
    gint64 mix = job->number + gpusim_pass_get_time(pass) / 100;
    for (gint64 i = 0; i < placement->nodes; i++)
        mix += placement->parts[i]->node * 3 +
               (placement->parts[i]->gpus > 0 ? placement->parts[i]->gpu_indices[0] : 0);
    gint64 deadline = job->eligible + 900;
    return mix % 3 == 0 && placement->start < deadline ? gpusim_placement_refuse_until(placement, deadline)
                                                       : (double)(mix % 5);
}

Test(placements, the_shortcuts_change_nothing)
{
    static const char *const bases[] = {"base=backfill", "base=conservative", "base=oversubscribe",
                                        "base=slurm", "base=maui"};
    for (guint32 seed = 1; seed <= 20; seed++) {
        RandomSite site = random_site(seed);
        const GpusimTrace *trace = trace_from_text(site.jobs);
        const GpusimCluster *cluster = cluster_from(NULL, LIST(site.lines), trace);
        const char *base = bases[seed % G_N_ELEMENTS(bases)];
        GpusimPolicy *policy = (GpusimPolicy *)own_policy(
            &(GpusimPolicyClass){.base = "backfill", .rank_placement = whimsical}, base);
        g_autoptr(GpusimSchedule) fast = gpusim_simulate(cluster, trace, policy, NULL, NULL);
        policy->is_plain = TRUE;
        g_autoptr(GpusimSchedule) plain = gpusim_simulate(cluster, trace, policy, NULL, NULL);
        cr_expect(strcmp(outline_of(fast), outline_of(plain)) == 0, "seed %u differs with %s", seed, base);
    }
}

static gboolean is_forbidden(gint64 job, gint64 node, gint64 gpu)
{
    return (job + 3 * node + gpu) % 7 == 0;
}

static double keep_off_some(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                            const GpusimPlacement *placement, G_GNUC_UNUSED gpointer state)
{
    for (gint64 i = 0; i < placement->nodes; i++)
        for (gint64 gpu = 0; gpu < placement->parts[i]->gpus; gpu++)
            if (is_forbidden(job->number, placement->parts[i]->node, placement->parts[i]->gpu_indices[gpu]) &&
                placement->start < job->eligible + 3600)
                return gpusim_placement_refuse_until(placement, job->eligible + 3600);
    return 0;
}

Test(placements, no_job_gets_a_gpu_that_was_refused_it)
{
    static const char *const bases[] = {"base=slurm", "base=backfill", "base=oversubscribe"};
    guint held = 0;
    for (guint32 seed = 1; seed <= 15; seed++) {
        RandomSite site = random_site(seed);
        const GpusimTrace *trace = trace_from_text(site.jobs);
        const GpusimPolicy *policy =
            own_policy(&(GpusimPolicyClass){.base = "backfill", .rank_placement = keep_off_some},
                       bases[seed % G_N_ELEMENTS(bases)]);
        g_autoptr(GpusimSchedule) schedule =
            gpusim_simulate(cluster_from(NULL, LIST(site.lines), trace), trace, policy, NULL, NULL);
        for (guint job = 0; job < trace->jobs->len; job++) {
            const Run *run = &schedule->runs[job];
            if (!run_started(run) || run->start >= run->eligible + 3600)
                continue;
            FOREACH_SITE (part, schedule, run)
                for (guint32 gpu = 0; gpu < part->gpus; gpu++, held++)
                    cr_expect_not(is_forbidden(job, part->node, part->devices[gpu]), "seed %u, job %u", seed,
                                  job);
        }
    }
    cr_expect_gt(held, 100);
}

/* A job's name says where it goes. */
static void place_by_name(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        GpusimJobInfo info = {.size = sizeof info};
        gpusim_pass_get_job(pass, job, &info);
        const char *nodes = *info.name != '\0' ? info.name : NULL;
        if (!gpusim_pass_try_start_on(pass, job, nodes))
            gpusim_pass_reserve_on(pass, job, nodes);
    }
}

static const GpusimPolicyClass naming = {.schedule = place_by_name};

#define TWO_NODES "NodeName=n[1-2] CPUs=8 Gres=gpu:4"
#define PLACED_JOBS "job_id|submit|runtime|time_limit|gpus|name\n"

Test(named_gpus, a_job_gets_the_very_ones_that_are_named_and_waits_for_them)
{
    const char *jobs = PLACED_JOBS "1|0|100|100|2|n2:1,3\n2|0|100|100|1|n2:3\n3|0|100|100|2|n1:2-3;n2:0\n";
    const GpusimSchedule *schedule = replay_own(jobs, TWO_NODES, &naming, NULL);
    expect_text(gpu_indices(schedule), "n2:1,3 n2:3 n1:2,3");
    expect_text(timetable(schedule), "0-100 100-200 0-100");
}

Test(named_gpus, a_reservation_keeps_others_off_them)
{
    const char *jobs =
        PLACED_JOBS "1|0|100|100|1|n1:2\n2|0|100|100|2|n1:2,3\n3|0|500|500|1|n1:3\n4|0|500|500|2|\n";
    expect_text(timetable(replay_own(jobs, MIXED_NODE, &naming, NULL)), "0-100 100-200 200-700 0-500");
}

Test(named_gpus, those_that_cannot_do_are_a_fault)
{
    assert_contains(own_fault(PLACED_JOBS "1|0|9|9|1|n1:4\n", TWO_NODES, &naming),
                    "n1 has 4 GPUs, and their indices begin at 0");
    assert_contains(own_fault(PLACED_JOBS "1|0|9|9|2|n1:3\n", TWO_NODES, &naming), "those GPUs are too few");
    assert_contains(own_fault(PLACED_JOBS "1|0|9|9|1|n1:a\n", TWO_NODES, &naming), "that is no list of GPUs");
}

Test(named_gpus, a_driver_sees_and_names_them)
{
    GpusimJobSpec job = {sizeof job, .run_s = 100, .gpus = 1, .job_class = "vision", .gpu_speed = "a100:4"};
    g_autoptr(GpusimTrace) trace = gpusim_trace_new(&job, 1, NULL);
    const GpusimCluster *cluster = cluster_from(NULL, LIST(MIXED_NODE "GPUs=a100 Memory=80G"), NULL);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("backfill", NULL);
    g_autoptr(GpusimSimulation) simulation = gpusim_simulation_new(cluster, trace, policy, NULL, NULL);
    cr_assert(gpusim_simulation_step(simulation, NULL));
    cr_expect_eq(gpusim_simulation_get_speed(simulation, 0, 0, 1), 1);
    cr_expect_eq(gpusim_simulation_get_speed(simulation, 0, 0, 3), 4);
    cr_assert(gpusim_simulation_start(simulation, 0, "n1:3", NULL));

    g_autoptr(GpusimSimulation) copy = gpusim_simulation_copy(simulation, NULL);
    GpusimGpuInfo gpu = {.size = sizeof gpu};
    gint64 tenant = -1;
    cr_assert(gpusim_simulation_get_gpu(copy, 0, 3, &gpu));
    expect_text(text_of("%s %d %d", gpu.type, (int)gpu.mem_mb, (int)gpu.tenants), "a100 81920 1");
    cr_expect(gpusim_simulation_list_tenants(copy, 0, 3, &tenant, 1) == 1 && tenant == 0);
    cr_assert(gpusim_simulation_get_gpu(copy, 0, 0, &gpu));
    expect_text(text_of("%s %d %d", gpu.type, (int)gpu.mem_mb, (int)gpu.tenants), "v100 16384 0");
    cr_expect_not(gpusim_simulation_get_gpu(copy, 0, 4, &gpu));
    expect_text(timetable(gpusim_simulation_finish(copy, NULL)), "0-25");
}

/* Slurm's best fit goes by CPUs, and so puts job 2 on the small node, after which no node is whole. */
Test(placement_examples, whole_nodes_fills_a_node_that_is_in_use)
{
    const char *nodes = "NodeName=n1 CPUs=32 Gres=gpu:4; NodeName=n2 CPUs=8 Gres=gpu:4";
    const char *jobs =
        "job_id,submit,runtime,time_limit,gpus,cpus\n1,0,900,900,1,16\n2,0,900,900,1,1\n3,9,60,60,4,4\n";
    expect_text(timetable(replay_set(jobs, nodes, "backfill")), "0-900 0-900 900-960");
    expect_text(timetable(replay_set(jobs, nodes, BUILD_ROOT "/examples/whole-nodes.so")),
                "0-900 0-900 9-69");
    expect_text(timetable(replay_set(GPU_JOBS "1,0,60,60,1\n", nodes,
                                     BUILD_ROOT "/examples/whole-nodes.so:patience=5")),
                "300-360");
}

Test(placement_examples, best_gpu_gives_the_fast_gpu_to_the_job_that_gains)
{
    const char *jobs = "job_id,submit,runtime,time_limit,gpus,gpu_speed\n1,0,900,900,1,v100:1 a100:1.1\n"
                       "2,0,900,900,1,v100:1 a100:3\n";
    expect_text(timetable(replay_set(jobs, OLD_AND_NEW, BUILD_ROOT "/examples/best-gpu.so")), "0-900 0-300");
    const char *alike = "job_id,submit,runtime,time_limit,gpus,gpu_speed\n1,0,900,900,1,v100:1 a100:3\n"
                        "2,0,900,900,1,v100:1 a100:3\n";
    expect_text(timetable(replay_set(alike, OLD_AND_NEW, BUILD_ROOT "/examples/best-gpu.so")), "0-300 0-900");
    expect_text(timetable(replay_set(alike, OLD_AND_NEW, BUILD_ROOT "/examples/best-gpu.so:patience=6")),
                "0-300 300-600");
}
