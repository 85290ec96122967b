/* A copy of a simulation goes on exactly as the original would. A failure here mostly means that the engine
 * has new state which libsim/engine/loop/copy.c does not take along. GPUSIM_SEEDS=FIRST-LAST in the
 * environment chooses other random sites. */
#include "tests/checker/stopper.h"
#include "tests/engine/timetable.h"
#include "tests/support/own.h"
#include "tests/support/random-site.h"

#include <malloc.h>

enum {
    MOST_DECISIONS = 400, /* that the test makes before it leaves the rest to the policy */
    MOST_LISTED = 64,
};

/* All that a simulation is made from. */
typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    GpusimSimulateOptions options;
} Inputs;

/* Adds to a random site what it lacks: what-ifs, a window, Maui's priorities, and observers. */
static Inputs inputs_for(guint32 seed)
{
    static const char *const additions[] = {"", "EpilogTime=9", "", "Jobs=ALL Speed=80%",
                                            "Jobs=50% SaveTime=20s"};
    RandomSite site = random_site(seed);
    GpusimTraceOptions window = {.size = sizeof window, .from = "300", .to = seed % 2 == 0 ? "600" : NULL};
    Inputs inputs = {.trace =
                         trace_from_file(temp_file("jobs.txt", site.jobs), seed % 3 == 0 ? &window : NULL)};
    const char *maui =
        temp_file("maui.cfg", "FSPOLICY DEDICATEDPS\nFSINTERVAL 0:02:00\nFSWEIGHT 9\nFSUSERWEIGHT 9\n"
                              "USERCFG[DEFAULT] FSTARGET=25\nRESERVATIONPOLICY HIGHEST\n");
    inputs.cluster = cluster_from(seed % 7 == 0 ? LIST(maui) : NULL,
                                  LIST(site.lines, additions[seed % G_N_ELEMENTS(additions)]), inputs.trace);
    inputs.options = (GpusimSimulateOptions){sizeof inputs.options, .seed = seed, .census = seed % 4 == 1,
                                             .explain = seed % 4 < 2 ? text_of("%u", 10 + seed % 20) : NULL};
    return inputs;
}

static void describe_job(const GpusimSimulation *simulation, gint64 number, GString *out)
{
    GpusimJobInfo job = {.size = sizeof job};
    if (gpusim_simulation_get_job(simulation, number, &job))
        g_string_append_printf(out, " %s:%s:%d:%d:%d:%g:%d", job.job_id, job.state, (int)job.eligible,
                               (int)job.start, (int)job.end, job.priority, (int)job.service_s);
}

/* What the caller sees at a decision, with one job that may be of the past or the future. */
static char *describe_state(const GpusimSimulation *simulation, gint64 any_job)
{
    GpusimTotals totals = {.size = sizeof totals};
    gpusim_simulation_get_totals(simulation, &totals);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%d: %g %g %d", (int)gpusim_simulation_get_time(simulation), totals.wait_s,
                    totals.gpu_s, (int)totals.ended);
    gint64 jobs[2 * MOST_LISTED];
    gsize count = gpusim_simulation_list_waiting(simulation, jobs, MOST_LISTED);
    count += gpusim_simulation_list_running(simulation, jobs + count, MOST_LISTED);
    guint64 digest = 0;
    for (gsize i = 0; i < count; i++)
        digest = digest * 1000003 + (guint64)jobs[i];
    g_string_append_printf(out, " %" G_GUINT64_FORMAT, digest);
    describe_job(simulation, any_job, out);
    return g_string_free(out, FALSE);
}

static const char *describe_schedule(const GpusimSchedule *schedule)
{
    cr_assert_not_null(schedule);
    GString *out = g_string_new(outline_of(schedule));
    GpusimRun run = {.size = sizeof run};
    for (gsize i = 0; gpusim_schedule_get_run(schedule, i, &run); i++)
        g_string_append(out, run.reason);
    GpusimWait wait = {.size = sizeof wait};
    for (gsize i = 0; gpusim_schedule_get_wait(schedule, i, &wait); i++)
        g_string_append_printf(out, "%d %s %s %s\n", (int)wait.to, wait.reason, wait.detail, wait.idle_gpus);
    for (const char *const *warning = gpusim_schedule_get_warnings(schedule); *warning != NULL; warning++)
        g_string_append(out, *warning);
    g_autoptr(GpusimCensus) census = gpusim_census_new(schedule);
    g_string_append_printf(out, "%g %g %g", gpusim_census_get(census, "idle.held"),
                           gpusim_census_get(census, "pending.Resources"),
                           metric_of(schedule, "utilization.gpu"));
    return keep(g_string_free(out, FALSE), g_free);
}

/* Leaves most decisions to the policy, and meddles with the others. */
static void decide(GpusimSimulation *simulation, guint32 whim)
{
    gint64 jobs[MOST_LISTED];
    gsize count = gpusim_simulation_list_waiting(simulation, jobs, MOST_LISTED);
    if (whim % 8 == 1 && count > 0)
        gpusim_simulation_start(simulation, jobs[whim / 8 % count], whim % 3 == 0 ? "a[1-2]" : NULL, NULL);
    if (whim % 32 == 2 && count > 0)
        gpusim_simulation_reserve(simulation, jobs[whim / 32 % count], NULL);
    if (whim % 32 == 3 && (count = gpusim_simulation_list_running(simulation, jobs, MOST_LISTED)) > 0)
        gpusim_simulation_stop(simulation, jobs[whim / 32 % count], NULL);
    GpusimJobSpec job = {sizeof job,   .submit = gpusim_simulation_get_time(simulation) + 5,
                         .run_s = 40,  .limit_s = 60,
                         .user = "u1", .qos = "normal"};
    if (whim % 512 == 5)
        gpusim_simulation_submit(simulation, &job, 1, NULL);
    if (whim % 16 > 2)
        cr_assert(gpusim_simulation_run_policy(simulation, NULL));
}

/* Returns a copy. The original first goes its own way for a while, and is then freed. */
static GpusimSimulation *replace_with_copy(GpusimSimulation *original, GRand *random)
{
    GpusimSimulation *copy = gpusim_simulation_copy(original, NULL);
    cr_assert_not_null(copy);
    for (int left = g_rand_int_range(random, 0, 4); left > 0 && gpusim_simulation_step(original, NULL);
         left--)
        decide(original, g_rand_int(random) & ~4U);
    if (g_rand_int_range(random, 0, 100) == 0)
        gpusim_simulation_finish(original, NULL);
    gpusim_simulation_free(original);
    return copy;
}

/* Drives two simulations side by side. One is copied again and again. The other has a state that it does not
 * know how to copy, so it shares nothing and runs as a plain replay does. */
static void expect_copies_alike(const GpusimPolicyClass *kind, const char *options, guint32 seed)
{
    Inputs in = inputs_for(seed);
    GpusimPolicyClass opaque = *kind;
    opaque.state_size++;
    opaque.has_plain_state = FALSE;
    g_autoptr(GpusimSimulation) plain =
        gpusim_simulation_new(in.cluster, in.trace, own_policy(&opaque, options), &in.options, NULL);
    g_autoptr(GpusimSimulation) copied =
        gpusim_simulation_new(in.cluster, in.trace, own_policy(kind, options), &in.options, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int left = g_rand_int_range(random, 1, MOST_DECISIONS); left > 0; left--) {
        gboolean goes_on = gpusim_simulation_step(plain, NULL);
        cr_assert_eq(gpusim_simulation_step(copied, NULL), goes_on, "%s, seed %u", options, seed);
        if (g_rand_int_range(random, 0, 8) == 0)
            copied = replace_with_copy(copied, random);
        gint64 any_job = g_rand_int_range(random, 0, 150);
        g_autofree char *expected = describe_state(plain, any_job);
        g_autofree char *actual = describe_state(copied, any_job);
        if (strcmp(actual, expected) != 0)
            cr_assert_fail("%s, seed %u: %s in place of %s", options, seed, actual, expected);
        if (!goes_on)
            break;
        guint32 whim = g_rand_int(random);
        decide(plain, whim);
        decide(copied, whim);
        if (g_rand_int_range(random, 0, 8) == 0)
            copied = replace_with_copy(copied, random);
    }
    cr_expect(strcmp(describe_schedule(gpusim_simulation_finish(copied, NULL)),
                     describe_schedule(gpusim_simulation_finish(plain, NULL))) == 0,
              "%s ends differently with GPUSIM_SEEDS=%u-%u", options, seed, seed);
}

/* Each built-in policy takes its turn as the base. */
static void expect_copies_alike_on_random_sites(GpusimPolicyClass kind, const char *usual_seeds)
{
    const char *range = g_getenv("GPUSIM_SEEDS");
    char *dash = NULL;
    guint64 first = g_ascii_strtoull(range != NULL ? range : usual_seeds, &dash, 10);
    guint64 last = g_ascii_strtoull(dash + (*dash != '\0'), NULL, 10);
    mallopt(M_PERTURB, 0x5a); /* so that a job which a copy has not filled in is nonsense */
    kind.base = "backfill";
    for (guint64 seed = first; seed <= last; seed++)
        for (const GpusimPolicyClass *const *base = gpusim_builtin_policies(); *base != NULL; base++)
            if ((*base)->schedule != NULL)
                expect_copies_alike(&kind, text_of("base=%s", (*base)->name), (guint32)seed);
}

Test(copies, go_on_like_the_original_under_each_built_in_policy)
{
    expect_copies_alike_on_random_sites((GpusimPolicyClass){0}, "1-21");
}

Test(copies, go_on_like_the_original_under_a_policy_that_stops_jobs)
{
    for (guint32 seed = 1; seed <= 15; seed++)
        expect_copies_alike(&stopper_policy, seed % 4 == 0 ? "jobs-per-gpu=2" : "", seed);
}

static void count_end(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job, gpointer ends)
{
    *(gint64 *)ends += job->end - job->start;
}

static double rank_by_ends(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job, gpointer ends)
{
    return (double)((*(gint64 *)ends + job->number) % 5);
}

static gint64 predict_by_ends(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job, gpointer ends)
{
    return 1 + *(gint64 *)ends % job->limit_s;
}

Test(copies, take_along_the_state_of_a_policy_that_learns)
{
    GpusimPolicyClass kind = {.state_size = sizeof(gint64),
                              .has_plain_state = TRUE,
                              .job_ended = count_end,
                              .rank_job = rank_by_ends,
                              .has_fixed_ranks = TRUE};
    expect_copies_alike_on_random_sites(kind, "31-33");
    kind.predict_s = predict_by_ends;
    expect_copies_alike_on_random_sites(kind, "34-35");
}

static void begin_counting(G_GNUC_UNUSED GpusimSetup *setup, gpointer state)
{
    *(gint64 **)state = g_new0(gint64, 1);
}

static double count_ranks(G_GNUC_UNUSED const GpusimPass *pass, G_GNUC_UNUSED const GpusimJobInfo *job,
                          gpointer state)
{
    return (double)(++**(gint64 **)state % 3);
}

static void end_counting(gpointer state)
{
    g_free(*(gint64 **)state);
}

Test(copies, are_right_for_a_policy_that_does_not_say_how_to_copy_its_state)
{
    const GpusimPolicyClass kind = {.base = "backfill",
                                    .state_size = sizeof(gint64 *),
                                    .begin = begin_counting,
                                    .rank_job = count_ranks,
                                    .end = end_counting};
    Inputs in = inputs_for(2);
    const GpusimPolicy *policy = own_policy(&kind, NULL);
    GpusimSimulation *original = gpusim_simulation_new(in.cluster, in.trace, policy, NULL, NULL);
    for (int i = 0; i < 20 && gpusim_simulation_step(original, NULL); i++)
        decide(original, i == 3 ? 9 : 4);
    g_autoptr(GpusimSimulation) copy = gpusim_simulation_copy(original, NULL);
    const char *expected = describe_schedule(gpusim_simulation_finish(original, NULL));
    gpusim_simulation_free(original);
    expect_text(describe_schedule(gpusim_simulation_finish(copy, NULL)), expected);
}

static int passes;

static void count_pass(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    passes++;
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        gpusim_pass_try_start(pass, job);
}

Test(copies, make_no_pass_again)
{
    Inputs in = inputs_for(2);
    const GpusimPolicy *policy = own_policy(&(GpusimPolicyClass){.schedule = count_pass}, NULL);
    g_autoptr(GpusimSimulation) original = gpusim_simulation_new(in.cluster, in.trace, policy, NULL, NULL);
    for (int i = 0; i < 20 && gpusim_simulation_step(original, NULL); i++)
        decide(original, 4);
    g_autoptr(GpusimSimulation) copy = gpusim_simulation_copy(original, NULL);
    cr_expect_not_null(copy);
    cr_expect_eq(passes, 20);
}
