/* Comparisons: figures that can be worked out on paper, and how often verdicts are right. */
#include "analysis/comparison/blocks.h"
#include "analysis/comparison/interval.h"
#include "analysis/comparison/jitter.h"
#include "tests/support/load.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

typedef struct {
    const GpusimCluster *cluster;
    const char *policy;
} Side;

static const GpusimComparison *compare(const GpusimTrace *trace, Side before, Side after, guint32 seed,
                                       guint replicates)
{
    g_autoptr(GpusimPolicy) first = gpusim_policy_load(before.policy, NULL);
    g_autoptr(GpusimPolicy) second = gpusim_policy_load(after.policy, NULL);
    const GpusimScenario *scenarios[] = {
        &(GpusimScenario){sizeof(GpusimScenario), before.cluster, trace, first},
        &(GpusimScenario){sizeof(GpusimScenario), after.cluster, trace, second}, NULL};
    GpusimReplicateOptions how = {.size = sizeof how, .seed = seed, .replicates = replicates, .threads = 1};
    g_autoptr(GPtrArray) replayed = gpusim_replicate(scenarios, &how, NULL);
    return keep(gpusim_compare(replayed->pdata[0], replayed->pdata[1], NULL),
                (GDestroyNotify)gpusim_comparison_free);
}

static const GpusimComparison *compare_texts(const char *jobs, const char *before, const char *after)
{
    return compare(trace_from_text(jobs), (Side){cluster_from_text(before), "backfill"},
                   (Side){cluster_from_text(after), "backfill"}, 1, 4);
}

static GpusimChange change_of(const GpusimComparison *comparison, const char *metric)
{
    GpusimChange change = {.size = sizeof change};
    cr_assert(gpusim_comparison_find_change(comparison, metric, &change));
    return change;
}

static GpusimChange group_change(const GpusimComparison *comparison, const char *key, const char *group)
{
    GpusimChange change = {.size = sizeof change};
    for (gsize i = 0; gpusim_comparison_get_change(comparison, i, &change); i++)
        if (strcmp(change.key, key) == 0 && strcmp(change.group, group) == 0)
            return change;
    cr_assert_fail("there is no %s %s", key, group);
    return change;
}

static const char one_cpu[] = "NodeName=n1 CPUs=1\nPartitionName=p Nodes=n1 Default=YES\n";
static const char three_jobs[] = "job_id,submit,runtime,time_limit,cpus,user\n"
                                 "1,0,600,600,1,ann\n2,0,1200,1200,1,bob\n3,0,6000,6000,1,bob\n";

Test(comparison, a_second_cpu_gives_the_waits_on_paper)
{
    /* Waits of 0, 600 and 1800 s become 0, 0 and 600 s. */
    const GpusimComparison *comparison =
        compare_texts(three_jobs, one_cpu, "NodeName=n1 CPUs=2\nPartitionName=p Nodes=n1 Default=YES\n");
    GpusimChange wait = change_of(comparison, "wait.mean");
    cr_assert(wait.before == 800 && wait.after == 200 && wait.low == -600 && wait.high == -600);
    cr_assert_str_eq(wait.verdict, "better");
    cr_assert_eq(change_of(comparison, "wait.user_mean").delta, 150 - 600);
    cr_assert_eq(group_change(comparison, "user", "bob").delta, 300 - 1200);
    cr_assert_str_eq(group_change(comparison, "user", "ann").verdict, "unclear");
    cr_assert_eq(gpusim_comparison_get(comparison, "jobs.sooner"), 2);
    /* ann's jobs run for all of their turnaround, and bob's for 7200 of 9600 s. */
    cr_assert_float_eq(change_of(comparison, "fairness").before, 1.75 * 1.75 / (2 * (1 + 0.75 * 0.75)),
                       1e-12);
}

Test(comparison, refusing_the_slowest_job_gains_nothing)
{
    const GpusimComparison *comparison = compare_texts(
        three_jobs, one_cpu, "NodeName=n1 CPUs=1\nPartitionName=p Nodes=n1 Default=YES MaxTime=30\n");
    GpusimChange wait = change_of(comparison, "wait.mean");
    cr_assert(wait.before == 300 && wait.after == 300 && wait.jobs == 2 && wait.dropped == 1);
    cr_assert_str_eq(wait.verdict, "unclear");
    cr_assert_str_eq(change_of(comparison, "jobs.rejected").verdict, "worse");
    cr_assert_eq(gpusim_comparison_get(comparison, "newly.rejected"), 1);
    cr_assert_eq(gpusim_comparison_get(comparison, "identical"), 0);
    cr_assert_eq(group_change(comparison, "user", "bob").dropped, 1);
}

Test(comparison, refusing_a_job_that_times_out_saves_nothing)
{
    const GpusimComparison *comparison =
        compare_texts("submit,runtime,time_limit,state\n0,3600,3600,TIMEOUT\n0,60,60,COMPLETED\n", one_cpu,
                      "NodeName=n1 CPUs=1\nPartitionName=p Nodes=n1 Default=YES MaxTime=30\n");
    GpusimChange timed_out = change_of(comparison, "jobs.timed_out");
    cr_assert(timed_out.delta == -1 && isnan(timed_out.high));
    cr_assert_str_eq(timed_out.verdict, "unclear");
}

Test(comparison, a_job_that_is_killed_has_no_shorter_turnaround)
{
    /* At half speed, the first times out after an hour and loses it. The second gets through. */
    const GpusimTrace *trace =
        trace_from_text("job_id,submit,runtime,time_limit,cpus,gpus\n1,0,3600,3600,1,1\n2,0,1800,9000,1,1\n");
    const GpusimCluster *cluster = cluster_from_text("NodeName=n1 CPUs=2 Gres=gpu:1\n");
    const GpusimComparison *comparison =
        compare(trace, (Side){cluster, "backfill"}, (Side){cluster, "oversubscribe:limits=fixed"}, 1, 2);
    cr_assert_eq(gpusim_comparison_get(comparison, "newly.timed_out"), 1);
    cr_assert_eq(change_of(comparison, "hours.gpu_lost").delta, 1);
    cr_assert_eq(change_of(comparison, "turnaround.mean").before, 5400);
}

Test(comparison, warns_of_gpus_that_change_type)
{
    const char *t4 = "NodeName=n1 CPUs=1 Gres=gpu:t4:1\n";
    const char *a100 = "NodeName=n1 CPUs=1 Gres=gpu:a100:1\n";
    assert_contains(joined(gpusim_comparison_get_warnings(
                        compare_texts("job_id,submit,runtime,gpus\n1,0,60,1\n", a100, t4))),
                    "1 of the jobs move to another type of GPU");
}

Test(comparison, names_what_differs_and_nothing_else)
{
    const GpusimComparison *comparison = compare_texts(
        three_jobs,
        "NodeName=n[1-5] CPUs=1\nPartitionName=p Nodes=n[1-2] Default=YES MaxTime=2-0\nPartitionName=old "
        "Nodes=n1\n",
        "PriorityWeightAge=3\nNodeName=n[1-2] CPUs=1\nNodeName=n[3-4] CPUs=2\nNodeName=x1 CPUs=1\n"
        "PartitionName=p Nodes=n2,n1 Default=YES\n");
    assert_contains(
        joined(gpusim_comparison_get_differences(comparison)),
        "PriorityWeightAge=3 (was not set)\nNodeName=n[3-4] CPUs=2 (was CPUs=1)\nNodeName=x1 CPUs=1 (new)\n"
        "NodeName=n5 (removed)\nPartitionName=p without MaxTime (was MaxTime=2-00:00:00)\nPartitionName=old "
        "(removed)");
    cr_assert_eq(g_strv_length((char **)gpusim_comparison_get_differences(comparison)), 6);
}

static const GpusimTrace *jobs_every(gint64 gap_s, guint count, const char *first_rows)
{
    g_autoptr(GString) text = g_string_new("job_id,submit,runtime,cpus\n");
    g_string_append(text, first_rows);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%u,%" G_GINT64_FORMAT ",60,1\n", i + 10, 9000000 + i * gap_s);
    return trace_from_text(text->str);
}

Test(comparison, jitter_among_short_jobs_keeps_the_order_and_is_under_a_minute)
{
    const GpusimTrace *trace = jobs_every(1, 2000, "");
    g_auto(JitteredTrace) jittered;
    jittered_trace_init(&jittered, trace, 7);
    const GArray *jobs = jittered.jobs;
    gint64 least_s = G_MAXINT64;
    gint64 most_s = 0;
    for (guint i = 1; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        cr_assert(job->submit >= job[-1].submit && job->eligible == job->submit);
        least_s = MIN(least_s, job->submit - trace_job(trace, i)->submit);
        most_s = MAX(most_s, job->submit - trace_job(trace, i)->submit);
    }
    cr_assert(least_s >= 0 && most_s > least_s + 20 && most_s < 60);
}

Test(comparison, jitter_among_long_jobs_is_up_to_half_an_hour)
{
    g_autoptr(GString) text = g_string_new("submit,runtime\n");
    for (guint i = 0; i < 500; i++)
        g_string_append_printf(text, "%u,86400\n", i * 1000);
    const GpusimTrace *trace = trace_from_text(text->str);
    g_auto(JitteredTrace) jittered;
    jittered_trace_init(&jittered, trace, 7);
    const GArray *jobs = jittered.jobs;
    gint64 most_s = 0;
    for (guint i = 1; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        cr_assert_geq(job->submit, job[-1].submit);
        most_s = MAX(most_s, job->submit - trace_job(trace, i)->submit);
    }
    cr_assert(most_s > 1500 && most_s < 1800);
}

Test(comparison, blocks_are_days_or_weeks_with_jobs_in_them)
{
    const struct {
        const GpusimTrace *trace;
        guint count;
        double days;
    } cases[] = {
        {jobs_every(3600, 4 * 24, ""), 0, NAN},
        {jobs_every(3600, 3 * 24, "1,0,60,1\n"), 0, NAN},
        {jobs_every(3600, 7 * 24, ""), 7, 1},
        {jobs_every(86400, 20 * 7, ""), 20, 7},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Blocks blocks;
        blocks_init(&blocks, cases[i].trace);
        cr_assert_eq(blocks.count, cases[i].count, "case %zu: %u", i, blocks.count);
        cr_assert(blocks.count == 0 || blocks.days == cases[i].days);
        blocks_clear(&blocks);
    }
}

/* Days whose waits vary widely and whose changes are `effect` of them, give or take 30%. */
static guint count_misses(guint days, double effect, double risk, guint trials)
{
    gsl_rng *random = keep(gsl_rng_alloc(gsl_rng_mt19937), (GDestroyNotify)gsl_rng_free);
    guint misses = 0;
    for (guint trial = 0; trial < trials; trial++) {
        Sample sample = {.replicates = 1, .blocks = days};
        double *mean = sample.in_replicate[0];
        for (guint day = 0; day < days; day++) {
            sample.without[day][BEFORE] = gsl_ran_exponential(random, 1000);
            sample.without[day][AFTER] =
                sample.without[day][BEFORE] * (1 + effect + gsl_ran_flat(random, -0.3, 0.3));
            mean[BEFORE] += sample.without[day][BEFORE] / days;
            mean[AFTER] += sample.without[day][AFTER] / days;
        }
        for (guint i = 0; i < days * SIDES; i++)
            sample.without[i / SIDES][i % SIDES] =
                (mean[i % SIDES] * days - sample.without[i / SIDES][i % SIDES]) / (days - 1);
        GpusimChange change;
        estimate_change(&change, &sample, risk);
        misses += change.low > effect * change.before || change.high < effect * change.before;
    }
    return misses;
}

Test(calibration, an_interval_misses_a_known_change_at_most_once_in_twenty)
{
    for (guint days = 7; days <= 28; days *= 2) {
        guint misses = count_misses(days, days == 14 ? 0 : 0.2, 0.05, 400);
        cr_assert(misses <= 20, "%u days: %u of 400", days, misses);
    }
    cr_assert_leq(count_misses(28, 0, 0.0005, 400), 2);
}

Test(calibration, shifting_slurms_timers_is_unclear)
{
    const char *site = source_path("tests/recordings/mixed-a-backfill");
    const GpusimTrace *trace = trace_from_file(text_of("%s/jobs.sacct", site), NULL);
    const GpusimCluster *cluster = cluster_from(LIST(site), NULL, trace);
    guint unclear = 0;
    for (guint32 seed = 1; seed <= 20; seed++) {
        GpusimChange wait = change_of(compare(trace, (Side){cluster, "slurm:started=-10"},
                                              (Side){cluster, "slurm:started=-23"}, seed, 0),
                                      "wait.mean");
        cr_assert_neq(wait.mean_before, wait.mean_after, "the replicates do not keep `started`");
        unclear += strcmp(wait.verdict, "unclear") == 0;
    }
    cr_assert_geq(unclear, 18);
}

/* A small version of tools/bench/verdicts. Over hundreds of months, taking two of 39 GPUs away adds a fifth
 * to the mean wait, or 1 h 45 min. */
Test(calibration, a_fifth_more_waiting_is_found_and_covered_in_a_month)
{
    const char *const *conf = LIST(source_path("traces/examples/slurm.conf"));
    const GpusimCluster *whole = cluster_from(conf, NULL, NULL);
    const GpusimCluster *less = cluster_from(conf, LIST("NodeName=a06 Gres=gpu:a100:2"), NULL);
    guint worse = 0;
    guint covered = 0;
    double share = 0;
    for (guint32 seed = 1; seed <= 20; seed++) {
        g_autofree char *jobs = gpusim_generate(
            whole, &(GpusimWorkload){sizeof(GpusimWorkload), .days = 30, .load = 0.8, .seed = seed}, NULL);
        GpusimChange wait = change_of(
            compare(trace_from_text(jobs), (Side){whole, "backfill"}, (Side){less, "backfill"}, seed, 3),
            "wait.mean");
        worse += strcmp(wait.verdict, "worse") == 0;
        covered += wait.low <= 6300 && wait.high >= 6300;
        share += wait.delta / wait.before / 20;
    }
    cr_assert(share > 0.15 && share < 0.25, "the change is %g", share);
    cr_assert_geq(worse, 18, "%u", worse);
    cr_assert_geq(covered, 18, "%u", covered);
}

Test(calibration, arrivals_shifted_by_seconds_get_no_verdict_from_one_or_two_replicates)
{
    const char *const *conf = LIST(source_path("traces/examples/slurm.conf"));
    const GpusimCluster *plain = cluster_from(conf, NULL, NULL);
    const GpusimCluster *shifted = cluster_from(conf, LIST("Load=1.00005"), NULL);
    guint verdicts = 0;
    for (guint32 seed = 1; seed <= 40; seed++) {
        g_autofree char *jobs = gpusim_generate(
            plain, &(GpusimWorkload){sizeof(GpusimWorkload), .days = 10, .load = 0.8, .seed = seed}, NULL);
        const GpusimComparison *comparison = compare(trace_from_text(jobs), (Side){plain, "backfill"},
                                                     (Side){shifted, "backfill"}, seed, 1 + seed % 2);
        verdicts += strcmp(change_of(comparison, "wait.mean").verdict, "unclear") != 0;
    }
    cr_assert_leq(verdicts, 2);
}

Test(comparison, a_second_in_nine_hours_is_no_verdict_however_well_replicates_agree)
{
    Sample sample = {.replicates = 2, .in_replicate = {{32400, 32401}, {32000, 32001.01}}};
    GpusimChange change;
    estimate_change(&change, &sample, RISK);
    cr_assert_str_eq(change.verdict, "unclear");
    sample.is_loss = TRUE;
    estimate_change(&change, &sample, RISK);
    cr_assert_str_eq(change.verdict, "worse");
}

Test(comparison, an_interval_stays_within_what_is_possible)
{
    /* A share of 0.9 that falls to 0.8, on five very unlike days. */
    Sample sample = {.replicates = 1,
                     .in_replicate = {{0.9, 0.8}},
                     .blocks = 5,
                     .without = {{0.99, 0.2}, {0.9, 0.5}, {0.9, 0.8}, {0.7, 1}, {0.5, 1}},
                     .is_share = TRUE};
    GpusimChange change;
    estimate_change(&change, &sample, RISK);
    cr_assert(change.low == -0.9 && change.high == 1 - 0.9);
}

Test(comparison, delay_that_is_pushed_past_the_window_spoils_a_gain_inside_it)
{
    /* Inside the window, 3 gains more by going first than 2 loses. But then 4 keeps 2 out for five days. */
    GpusimTraceOptions options = {.size = sizeof options, .to = "200000"};
    const GpusimTrace *trace = trace_from_file(
        temp_file("jobs.csv", "job_id,submit,runtime,cpus,priority\n1,0,86400,1,3\n2,10000,86400,2,1\n"
                              "3,20000,190000,1,2\n4,205000,432000,1,2\n"),
        &options);
    const GpusimCluster *cluster = cluster_from_text("NodeName=n1 CPUs=2\n");
    GpusimChange wait = change_of(compare(trace, (Side){cluster, "priority:order=submit"},
                                          (Side){cluster, "priority:order=trace"}, 1, 4),
                                  "wait.mean");
    cr_assert_float_eq(wait.before, (76400 + 152800) / 3.0, 1e-6);
    cr_assert_float_eq(wait.after, 190000 / 3.0, 1e-6);
    cr_assert_geq(wait.high, (627000 - 76400 - 152800) / 3.0);
    cr_assert_str_eq(wait.verdict, "unclear");
}
