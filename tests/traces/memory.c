/* Traces that are built in memory. */
#include "tests/engine/timetable.h"

Test(memory_trace, replays_like_the_same_jobs_in_a_file)
{
    const GpusimJobSpec jobs[] = {
        {sizeof *jobs, .submit = 5, .run_s = 10, .limit_s = 20, .nodes = 2, .cpus = 4, .mem_mb = 2048,
         .gpus = 2, .gpu_type = "v100", .job_id = "late", .name = "fit", .user = "ann", .account = "lab",
         .qos = "high"},
        {sizeof *jobs, .run_s = 30, .sbatch_options = "--exclusive -w v2"},
    };
    const char *lines =
        "NodeName=a1 CPUs=4 RealMemory=4096 Gres=gpu:a100:2; NodeName=v[1-2] CPUs=4 RealMemory=4096 "
        "Gres=gpu:v100:2; PartitionName=p Nodes=ALL DefaultTime=7";
    const GpusimTrace *trace = keep(gpusim_trace_new(jobs, 2, NULL), (GDestroyNotify)gpusim_trace_free);
    const GpusimSchedule *schedule = replay_loaded(trace, cluster_from(NULL, LIST(lines), NULL), "backfill");
    expect_text(timetable(schedule), "30-40 0-30");
    expect_text(node_lists(schedule), "v[1-2] v2");
    GpusimRun run = run_of(schedule, "late");
    expect_text(text_of("%s %s %s %s %d %d %d %d", run.name, run.user, run.account, run.qos, (int)run.cpus,
                        (int)run.mem_mb, (int)run.gpus, (int)run.limit_s),
                "fit ann lab high 4 2048 2 20");
    cr_expect_eq(run_of(schedule, "2").limit_s, 420);
}

Test(memory_trace, refuses_what_cannot_be_a_job)
{
    const struct {
        GpusimJobSpec job;
        const char *message;
    } cases[] = {
        {{.run_s = 1}, "`size` is not set"},
        {{sizeof(GpusimJobSpec), .gpus = -1, .job_id = "x"}, "job x: gpus is -1"},
        {{sizeof(GpusimJobSpec), .submit = G_MAXINT64}, "job 1: submit is 9223372036854775807"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_expect_null(gpusim_trace_new(&cases[i].job, 1, &error));
        assert_contains(error->message, cases[i].message);
    }
}
