/* Policies of one's own, written against the public headers. */
#include "tests/support/own.h"
#include "tests/engine/timetable.h"

static const GpusimOption most_cpus = {
    .size = sizeof(GpusimOption),
    .name = "most-cpus",
    .fallback = "1",
    .min = 1,
    .max = 100,
};

static void begin_small_only(GpusimSetup *setup, gpointer state)
{
    *(double *)state = gpusim_setup_get_number(setup, &most_cpus);
}

static void start_small_only(GpusimPass *pass, gpointer state)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        if ((double)gpusim_job_get_cpus(job) <= *(double *)state)
            gpusim_pass_try_start(pass, job);
}

Test(own_policy, reads_its_option_and_what_it_leaves_is_never_started)
{
    const GpusimPolicyClass kind = {
        .size = sizeof kind,
        .name = "small-only",
        .options = (const GpusimOption *const[]){&most_cpus, NULL},
        .state_size = sizeof(double),
        .begin = begin_small_only,
        .schedule = start_small_only,
    };
    const char *jobs = CPU_JOBS "1,0,10,10,2\n"
                                "2,0,10,10,1\n";
    const GpusimSchedule *schedule = replay_own(jobs, "NodeName=n1 CPUs=4", &kind, NULL);
    expect_text(timetable(schedule), "never_started 0-10");
    assert_contains(joined(gpusim_schedule_get_warnings(schedule)),
                    "left jobs waiting for good on an empty cluster, such as job 1.");
    expect_text(timetable(replay_own(jobs, "NodeName=n1 CPUs=4", &kind, "most-cpus=2")), "0-10 0-10");
}

static void start_newest_first(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        g_ptr_array_add(jobs, (gpointer)job);
    for (guint i = jobs->len; i-- > 0;)
        gpusim_pass_try_start(pass, g_ptr_array_index(jobs, i));
}

Test(own_policy, may_try_jobs_in_any_order)
{
    const GpusimPolicyClass kind = {.size = sizeof kind, .name = "lifo", .schedule = start_newest_first};
    const char *jobs = CPU_JOBS "1,0,10,10,1\n"
                                "2,1,10,10,1\n"
                                "3,2,10,10,1\n"
                                "4,3,10,10,1\n";
    expect_text(timetable(replay_own(jobs, "NodeName=n1 CPUs=1", &kind, NULL)), "0-10 30-40 20-30 10-20");
}

static GString *seen;

static void reserve_and_tell(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        if (gpusim_pass_try_start(pass, job) || gpusim_pass_get_time(pass) > 0)
            continue;
        g_string_append_printf(seen, "%d nodes, %d CPUs, %d GPUs for %d s behind %u",
                               (int)gpusim_job_get_nodes(job), (int)gpusim_job_get_cpus(job),
                               (int)gpusim_job_get_gpus(job), (int)gpusim_job_get_limit_s(job),
                               gpusim_pass_count_reservations(pass, job));
        g_string_append_printf(seen, " at %d; ", (int)gpusim_pass_reserve(pass, job));
    }
}

static void tell_of_end(G_GNUC_UNUSED gpointer state)
{
    g_string_append(seen, "end");
}

Test(own_policy, sees_requests_and_reserved_times)
{
    const GpusimPolicyClass kind = {
        .size = sizeof kind, .name = "teller", .schedule = reserve_and_tell, .end = tell_of_end};
    const char *jobs = SBATCH_JOBS "1|0|5|100|sbatch --gres=gpu:2\n"
                                   "2|0|5|50|sbatch -N2 --ntasks-per-node=3 --gres=gpu:2\n"
                                   "3|0|5|200|sbatch -N2 --gres=gpu:1\n";
    g_autoptr(GString) text = seen = g_string_new(NULL);
    replay_own(jobs, "NodeName=n[1-2] CPUs=4 Gres=gpu:2", &kind, NULL);
    expect_text(text->str, "2 nodes, 6 CPUs, 4 GPUs for 50 s behind 0 at 100; "
                           "2 nodes, 2 CPUs, 2 GPUs for 200 s behind 1 at 150; end");
}
