/* The checker on seeded random models. GPUSIM_SEEDS=FIRST-LAST in the environment chooses other seeds. */
#include "checks.h"

#include <criterion/criterion.h>

static const Traits variants[] = {
    0,
    WITH_ODD_LENGTHS,
    WITH_SPLITS,
    WITH_TOPOLOGY,
    WITH_TOPOLOGY | WITH_ODD_LENGTHS,
    WITH_SPLITS | WITH_ODD_LENGTHS,
    WITH_SPLITS | WITH_ODD_LENGTHS | WITH_SHARED_CORES,
};

/* Large models take long to check, so there are few of them. */
static Traits traits_of(guint32 seed)
{
    return variants[seed % G_N_ELEMENTS(variants)] | (seed % 16 == 0 ? WITH_MANY_NODES : 0);
}

static void report(const Outcome *outcome, const char *breach)
{
    g_autofree char *conf = model_write_conf(outcome->model);
    g_autofree char *trace = model_write_trace(outcome->model);
    g_printerr("%s\n%s\n", conf, trace); /* too long for Criterion's log */
    cr_assert_fail("seed %u, %s, order %d: %s", outcome->model->seed, outcome->rules.spec,
                   outcome->rules.order, breach);
}

static void check_seed(guint32 seed, Rules rules, gboolean one_node, Evidence *evidence)
{
    Model model;
    model_draw(&model, seed, one_node ? WITH_ONE_NODE | WITH_ODD_LENGTHS : traits_of(seed));
    g_autoptr(Loaded) loaded = loaded_new(&model);
    for (rules.order = BY_SUBMIT; rules.order <= BY_SHORTEST; rules.order++) {
        Outcome outcome;
        loaded_replay(loaded, rules, &outcome);
        g_autofree char *breach = check_outcome(&outcome, evidence);
        if (breach == NULL && one_node)
            breach = check_against_naive(&outcome);
        if (breach != NULL)
            report(&outcome, breach);
    }
}

static Evidence check_seeds(Rules rules, gboolean one_node)
{
    const char *range = g_getenv("GPUSIM_SEEDS");
    g_auto(GStrv) ends = g_strsplit(range != NULL ? range : "1-150", "-", 2);
    cr_assert_eq(g_strv_length(ends), 2, "GPUSIM_SEEDS takes the form 1-1000");
    Evidence seen = {0};
    for (guint64 seed = g_ascii_strtoull(ends[0], NULL, 10); seed <= g_ascii_strtoull(ends[1], NULL, 10);
         seed++)
        check_seed((guint32)seed, rules, one_node, &seen);
    cr_log_info("%s: %d schedules, %d jobs (%d waited, %d rejected, %d slowed), %d passings, %d undecided, "
                "%d refusals",
                rules.spec, seen.schedules, seen.jobs, seen.waited, seen.rejected, seen.slowed, seen.passings,
                seen.undecided, seen.refusals);
    cr_expect_gt(seen.waited, seen.jobs / 5);
    cr_expect_gt(seen.rejected, 0);
    return seen;
}

static Rules whole_gpus(const char *spec, int depth)
{
    return (Rules){.spec = spec, .depth = depth, .jobs_per_gpu = 1};
}

static void expect_reservations_kept(const char *spec, int depth)
{
    Evidence seen = check_seeds(whole_gpus(spec, depth), FALSE);
    cr_expect_gt(seen.passings, seen.schedules);
    cr_expect_lt(seen.undecided, seen.passings / 10);
}

static void expect_slowdowns_right(Rules rules)
{
    Evidence seen = check_seeds(rules, FALSE);
    cr_expect_gt(seen.slowed, seen.schedules / 2);
}

Test(checker, priority_is_strict)
{
    check_seeds(whole_gpus("priority", STRICT), FALSE);
}

Test(checker, easy_starts_exactly_the_harmless_jobs)
{
    Evidence seen = check_seeds(whole_gpus("backfill", 1), FALSE);
    cr_expect_gt(seen.passings, seen.schedules);
    cr_expect_gt(seen.refusals, seen.schedules);
}

Test(checker, depth_0_starts_all_that_fits)
{
    check_seeds(whole_gpus("backfill:depth=0", 0), FALSE);
}

Test(checker, depth_3_keeps_its_reservations)
{
    expect_reservations_kept("backfill:depth=3", 3);
}

Test(checker, conservative_keeps_its_reservations)
{
    expect_reservations_kept("conservative", EVERY_JOB);
}

Test(checker, one_job_per_gpu_is_easy)
{
    expect_reservations_kept("oversubscribe:jobs-per-gpu=1", 1);
}

Test(checker, time_slicing_sets_the_ends)
{
    expect_slowdowns_right((Rules){.spec = "oversubscribe", .depth = 1, .jobs_per_gpu = 2, .busy = 1});
}

Test(checker, partly_busy_jobs_set_the_ends)
{
    expect_slowdowns_right((Rules){
        .spec = "oversubscribe:jobs-per-gpu=3:busy=0.7:depth=4", .depth = 4, .jobs_per_gpu = 3, .busy = 0.7});
}

Test(checker, crowded_gpus_keep_the_head_on_time)
{
    Evidence seen = check_seeds(
        (Rules){.spec = "oversubscribe:jobs-per-gpu=3:busy=0.6", .depth = 1, .jobs_per_gpu = 3, .busy = 0.6},
        FALSE);
    cr_expect_gt(seen.passings, seen.schedules);
}

Test(checker, fixed_limits_cut_slowed_jobs_off)
{
    expect_slowdowns_right((Rules){.spec = "oversubscribe:jobs-per-gpu=4:limits=fixed",
                                   .depth = 1,
                                   .jobs_per_gpu = 4,
                                   .busy = 1,
                                   .fixed_limits = TRUE});
}

Test(checker, slurm_loses_no_job_and_keeps_to_capacity)
{
    Evidence seen = {0};
    for (guint32 seed = 1; seed <= 150; seed++) {
        Model model;
        Outcome outcome;
        model_draw(&model, seed, traits_of(seed));
        g_autoptr(Loaded) loaded = loaded_new(&model);
        Rules rules = whole_gpus("slurm", 0);
        rules.order = (QueueOrder)(seed % 3);
        loaded_replay(loaded, rules, &outcome);
        g_autofree char *breach = check_jobs(&outcome, &seen);
        breach = breach != NULL ? breach : check_capacity(&outcome);
        if (breach != NULL)
            report(&outcome, breach);
    }
    cr_expect_gt(seen.waited, seen.jobs / 5);
}

Test(naive, agrees_with_priority)
{
    check_seeds(whole_gpus("priority", STRICT), TRUE);
}

Test(checker, newly_shared_cores_set_the_ends)
{
    Evidence seen = {0};
    for (guint32 seed = 1; seed <= 150; seed++) {
        Model model;
        Outcome outcome;
        model_draw(&model, seed, WITH_ONE_NODE | WITH_ODD_LENGTHS | WITH_SHARED_CORES | WITH_NEW_SHARING);
        g_autoptr(Loaded) loaded = loaded_new(&model);
        loaded_replay(loaded, whole_gpus("priority", STRICT), &outcome);
        g_autofree char *breach = check_outcome(&outcome, &seen);
        if (breach != NULL)
            report(&outcome, breach);
    }
    cr_log_info("%d of %d jobs slowed", seen.slowed, seen.jobs);
    cr_expect_gt(seen.slowed, 50);
}

Test(naive, agrees_with_each_depth)
{
    check_seeds(whole_gpus("backfill", 1), TRUE);
    check_seeds(whole_gpus("backfill:depth=2", 2), TRUE);
    check_seeds(whole_gpus("backfill:depth=5", 5), TRUE);
}

Test(naive, agrees_with_conservative)
{
    check_seeds(whole_gpus("conservative", EVERY_JOB), TRUE);
}
