/* Idle GPUs by cause and waits by reason, in cases that were worked out on paper. */
#include "tests/engine/timetable.h"

#include <math.h>

#define FOUR_GPUS "NodeName=n1 CPUs=8 RealMemory=8000 Gres=gpu:a100:4; "

static const GpusimSchedule *counted(const GpusimTrace *trace, const char *lines, const char *policy_name)
{
    g_auto(GStrv) changes = g_strsplit(lines, ";", -1);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load(policy_name, NULL);
    GpusimSimulateOptions options = {.size = sizeof options, .census = TRUE};
    GpusimSchedule *schedule = gpusim_simulate(cluster_from(NULL, (const char *const *)changes, trace), trace,
                                               policy, &options, NULL);
    cr_assert_not_null(schedule);
    return keep(schedule, (GDestroyNotify)gpusim_schedule_free);
}

/* The figures that are not 0, in seconds. */
static const char *census_of(const char *jobs, const char *lines, const char *policy)
{
    g_autoptr(GpusimCensus) census = gpusim_census_new(counted(trace_from_text(jobs), lines, policy));
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name = NULL;
    for (guint i = 0; (name = gpusim_census_name(census, i)) != NULL; i++)
        if (strchr(name, '.') != NULL && gpusim_census_get(census, name) > 0)
            g_string_append_printf(text, " %s=%g", strchr(name, '.') + 1,
                                   3600 * gpusim_census_get(census, name));
    return text_of("%s", g_strchug(text->str));
}

Test(census, gpus_that_nobody_asks_for_have_no_demand)
{
    expect_text(census_of(GPU_JOBS "1,0,100,100,1\n2,200,100,100,4\n", FOUR_GPUS, "backfill"),
                "total=700 no_demand=700");
}

Test(census, gpus_kept_for_a_larger_job_are_held)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n2,0,100,100,4\n3,0,50,50,2\n";
    expect_text(census_of(jobs, FOUR_GPUS, "priority"),
                "total=400 no_demand=100 held=300 Priority=100 Resources=200");
    expect_text(census_of(jobs, FOUR_GPUS, "backfill"), "total=200 held=200 Resources=100");
}

Test(census, a_job_at_a_limit_explains_only_the_gpus_that_it_asks_for)
{
    const char *jobs = OWNED_JOBS "1|0|100|100|ann|a|q|sbatch --gres=gpu:1 --mem=100\n"
                                  "2|0|100|100|ann|a|q|sbatch --gres=gpu:1 --mem=100\n";
    expect_text(census_of(jobs, FOUR_GPUS "QOS=q MaxJobsPerUser=1", "backfill"),
                "total=600 no_demand=500 limit=100 QOSMaxJobsPerUserLimit=100");
    expect_text(census_of(jobs, FOUR_GPUS "QOS=q MaxSubmitJobsPerUser=1", "backfill"),
                "total=600 no_demand=500 limit=100 QOSMaxSubmitJobPerUserLimit=100");
}

Test(census, gpus_are_stranded_when_cpus_or_memory_are_taken)
{
    static const char *const hogs[] = {"-c8 --mem=100", "-c1 --mem=8000"};
    for (gsize i = 0; i < G_N_ELEMENTS(hogs); i++)
        expect_text(census_of(text_of(SBATCH_JOBS "1|0|100|100|sbatch --gres=gpu:1 %s\n"
                                                  "2|0|100|100|sbatch --gres=gpu:4 --mem=100\n",
                                      hogs[i]),
                              FOUR_GPUS, "backfill"),
                    "total=300 stranded=300 Resources=100");
}

Test(census, a_fair_share_of_cpus_in_use_strands_nothing)
{
    expect_text(census_of(SBATCH_JOBS "1|0|100|100|sbatch --gres=gpu:1 -c2 --mem=2000\n"
                                      "2|0|100|100|sbatch --gres=gpu:4 -c8 --mem=8000\n",
                          FOUR_GPUS, "backfill"),
                "total=300 held=300 Resources=100");
}

Test(census, gpus_of_another_type_or_partition_are_a_mismatch)
{
    const char *lines = "NodeName=n1 CPUs=8 Gres=gpu:a100:1; NodeName=n2 CPUs=8 Gres=gpu:t4:2; "
                        "PartitionName=all Nodes=ALL Default=YES; PartitionName=one Nodes=n1";
    static const char *const asks[] = {"--gres=gpu:a100:1", "--gres=gpu:1 -p one"};
    for (gsize i = 0; i < G_N_ELEMENTS(asks); i++)
        expect_text(
            census_of(text_of(SBATCH_JOBS "1|0|100|100|sbatch %s\n2|0|100|100|sbatch %s\n", asks[i], asks[i]),
                      lines, "backfill"),
            "total=400 no_demand=300 mismatch=100 Resources=100");
}

Test(census, a_job_in_two_partitions_counts_once_and_may_use_either)
{
    const char *lines = "NodeName=n[1-2] CPUs=8 Gres=gpu:2; NodeName=n3 CPUs=8 Gres=gpu:4; "
                        "PartitionName=a Nodes=n1; PartitionName=b Nodes=n2";
    expect_text(census_of(SBATCH_JOBS "1|0|100|100|sbatch -p a --gres=gpu:1\n"
                                      "2|0|100|100|sbatch -p b --gres=gpu:1\n"
                                      "3|0|100|100|sbatch -p a,b --gres=gpu:2\n",
                          lines, "backfill"),
                "total=1200 no_demand=1000 held=200 Resources=100");
}

Test(census, nodes_that_are_down_reserved_or_draining_are_unavailable)
{
    const char *window = FOUR_GPUS "ReservationName=m StartTime=120 EndTime=180 Nodes=ALL Flags=MAINT";
    expect_text(census_of(GPU_JOBS "1,0,100,100,4\n", FOUR_GPUS "NodeName=n2 CPUs=8 Gres=gpu:2 State=DOWN",
                          "backfill"),
                "total=200 unavailable=200");
    expect_text(census_of(GPU_JOBS "1,0,100,100,4\n2,300,100,100,4\n", window, "backfill"),
                "total=800 no_demand=560 unavailable=240");
    expect_text(census_of(GPU_JOBS "1,0,200,200,4\n", window, "backfill"),
                "total=720 unavailable=720 Priority=120 Resources=60");
}

Test(census, a_shared_gpu_is_in_use_once)
{
    const GpusimSchedule *schedule = counted(trace_from_text(GPU_JOBS "1,0,100,900,1\n2,0,100,900,1\n"),
                                             "NodeName=n1 CPUs=8 Gres=gpu:1", "oversubscribe");
    double mean = 0;
    cr_assert(gpusim_schedule_get_series(schedule, "gpus", 0, 200, &mean, 1));
    cr_expect_float_eq(mean, 1, 1e-9);
}

Test(census, the_record_gives_a_total_but_no_causes)
{
    g_autoptr(GpusimCensus) census = gpusim_census_new(counted(
        trace_from_text("job_id,submit,start,runtime,gpus\n1,0,3600,3600,1\n"), FOUR_GPUS, "recorded"));
    cr_expect_float_eq(gpusim_census_get(census, "idle.total"), 7, 1e-9);
    cr_expect(isnan(gpusim_census_get(census, "idle.held")));
}

Test(census, series_give_the_mean_of_each_part)
{
    const GpusimSchedule *schedule =
        counted(trace_from_text(GPU_JOBS "1,0,150,150,1\n2,0,100,100,4\n"), FOUR_GPUS, "backfill");
    static const char *const cases[][2] = {
        {"gpus", "1 2.5 2"}, {"cpus", "1 1 0.5"}, {"waiting", "1 0.5 0"}, {"idle.held", "3 1.5 0"}};
    double means[3];
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_assert(gpusim_schedule_get_series(schedule, cases[i][0], 0, 300, means, 3));
        expect_text(text_of("%g %g %g", means[0], means[1], means[2]), cases[i][1]);
    }
    cr_expect_not(gpusim_schedule_get_series(schedule, "weather", 0, 300, means, 3));
}

/* Every 300 s: one GPU held for a larger job for 100 s, both busy for 100 s, both idle for 100 s. */
Test(census, samples_of_a_long_replay_come_close_and_add_up)
{
    enum {
        CYCLES = 8000
    };
    g_autoptr(GString) jobs = g_string_new(GPU_JOBS);
    for (int i = 0; i < CYCLES; i++)
        g_string_append_printf(jobs, "%d,%d,100,100,1\n%d,%d,100,100,2\n", 2 * i + 1, 300 * i, 2 * i + 2,
                               300 * i);
    g_autoptr(GpusimCensus) census = gpusim_census_new(counted(
        trace_from_text(jobs->str), "NodeName=g CPUs=8 Gres=gpu:2; NodeName=c[1-5000] CPUs=1", "backfill"));
    double total = gpusim_census_get(census, "idle.total");
    cr_expect_eq(gpusim_census_get(census, "sampled"), 1);
    cr_expect_float_eq(total, (300.0 * CYCLES - 200) / 3600, 1e-6);
    cr_expect_float_eq(gpusim_census_get(census, "idle.held") / total, 1.0 / 3, 0.01);
    cr_expect_float_eq(gpusim_census_get(census, "idle.held") + gpusim_census_get(census, "idle.no_demand"),
                       total, 1e-6);
}

Test(census, counting_changes_no_start)
{
    const GpusimTrace *trace = trace_from_file(source_path("traces/examples/jobs.csv"), NULL);
    const char *lines = "NodeName=n[1-4] CPUs=64 RealMemory=512000 Gres=gpu:a100:4";
    const GpusimSchedule *with = counted(trace, lines, "slurm");
    expect_text(timetable(with),
                timetable(replay_loaded(trace, cluster_from(NULL, LIST(lines), trace), "slurm")));
}
