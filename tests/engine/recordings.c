/* Workloads that a real slurmctld ran; see tests/recordings. */
#include "tests/engine/timetable.h"

static const GpusimSchedule *replay_recording(const char *name, const char *policy)
{
    const char *folder = source_path(text_of("tests/recordings/%s", name));
    const GpusimTrace *trace = trace_from_file(text_of("%s/jobs.sacct", folder), NULL);
    return replay_loaded(trace, cluster_from(LIST(folder), NULL, NULL), text_of("%s:order=submit", policy));
}

/* Slurm started the last two a second or two later, once it had cleaned up. */
Test(recordings, backfill_runs_jobs_with_both_gpus_one_at_a_time)
{
    expect_text(timetable(replay_recording("oversubscribe-gpu", "backfill")),
                "0-20 20-40 40-60 60-80 90-111 90-111 111-131 111-131");
}

/* Of the later four, with one GPU each, two are a second longer and do that second alone. */
Test(recordings, oversubscribe_runs_them_two_at_a_time_at_half_speed)
{
    expect_text(timetable(replay_recording("oversubscribe-gpu", "oversubscribe")),
                "0-40 0-40 40-80 40-80 90-131 90-131 90-130 90-130");
}

static int count_prompt_starts(const GpusimSchedule *schedule, int first_id, int last_id)
{
    int count = 0;
    for (int id = first_id; id <= last_id; id++) {
        GpusimRun run = run_of(schedule, text_of("%d", id));
        count += run.start == run.submit;
    }
    return count;
}

Test(recordings, cpus_are_shared_until_memory_or_the_job_count_runs_out)
{
    const GpusimSchedule *schedule = replay_recording("oversubscribe-cpu", "backfill");
    cr_expect_eq(count_prompt_starts(schedule, 1, 7), 5, "with --oversubscribe");
    cr_expect_eq(count_prompt_starts(schedule, 8, 13), 4, "without it");
    cr_expect_eq(count_prompt_starts(schedule, 14, 31), 16, "with it and little memory");
}

Test(recordings, six_gpus_are_placed_as_slurm_placed_them)
{
    const GpusimSchedule *schedule = replay_recording("six-gpus-whole", "backfill");
    for (int id = 1; id <= 3; id++)
        assert_contains(run_of(schedule, text_of("%d", id)).reason, "6 GPUs per node");
    expect_text(gpu_index_of(schedule, "4"), "gpu01:0,1;gpu02:0,1;gpu03:0,1");
    expect_text(gpu_index_of(schedule, "5"), "gpu01:0,1,2,3;gpu02:0;gpu03:0");
    expect_text(gpu_index_of(schedule, "6"), "gpu01:0,1,2,3;gpu02:0;gpu03:0");
    expect_text(gpu_index_of(schedule, "7"), "gpu01:0,1,2,3;gpu02:0,1");
    expect_text(gpu_index_of(schedule, "8"), "gpu01:0,1,2,3;gpu02:0,1");
}

Test(recordings, mig_instances_count_as_gpus_of_their_own_type)
{
    const GpusimSchedule *schedule = replay_recording("six-gpus-mig", "backfill");
    expect_text(timetable(schedule), "0-10 rejected rejected rejected 14-24 28-38 42-52 56-66 70-80 84-94");
    cr_expect_eq(run_of(schedule, "1").gpus, 18);
    assert_contains(run_of(schedule, "2").reason, "6 1g.5gb GPUs per node");
    assert_contains(run_of(schedule, "3").reason, "7g.40gb");
    assert_contains(run_of(schedule, "4").reason, "11 GPUs per node");
    expect_text(gpu_index_of(schedule, "10"), "gpu01:0,1,6,7,8,9");
}
