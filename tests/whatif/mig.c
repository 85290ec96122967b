/* MIG: which layouts exist, which jobs move, and how fast they run. */
#include "tests/whatif/what-ifs.h"

static const char *nodes_after(const char *lines)
{
    g_auto(GStrv) described = gpusim_cluster_describe(cluster_from(NULL, LIST(lines), NULL));
    return joined((const char *const *)described);
}

static const char *layout_on(const char *type, const char *layout)
{
    return text_of("NodeName=n1 CPUs=8 Gres=gpu:%s:1; MIG=n1 Layout=%s", type, layout);
}

Test(mig, possible_layouts_are_accepted)
{
    const char *const layouts[][2] = {
        {"a100_40gb", "1g.5gb:7"},
        {"a100_40gb", "1g.10gb:4"},
        {"a100_80gb", "4g.40gb,3g.40gb"},
        {"a100_80gb", "3g.39gb,2g.20gb,1g.10gb:2"},
        {"a100_80gb", "2g.20gb:3,1g.20gb"},
        {"a100_80gb", "1g.10gb:4,3g.40gb"},
        {"h100", "7g.80gb"},
        {"a100", "7x1g.10gb"},
        {"a100", "3g.20gb+3G.20GB"},
        {"a30", "1g.6gb:2,2g.12gb"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++)
        assert_contains(nodes_after(layout_on(layouts[i][0], layouts[i][1])),
                        text_of("Gres=gpu:%s_", layouts[i][0]));
}

Test(mig, an_impossible_layout_is_refused_with_its_rule)
{
    const char *const layouts[][3] = {
        {"a100_80gb", "3g.40gb:2,1g.10gb",
         "A100 80GB: its instances take 9 memory slices, and the card has 8"},
        {"a100_80gb", "4g.40gb:2", "a 4g.40gb takes 4 and may start only at 0"},
        {"a100_80gb", "1g.10gb:8", "a 1g.10gb takes 1 and may start at 0, 1, 2, 3, 4, 5 or 6"},
        {"a100_80gb", "2g.20gb:4", "a 2g.20gb takes 2 and may start at 0, 2 or 4"},
        {"a100_80gb", "4g.40gb,2g.20gb:2", "would overlap"},
        {"a100_40gb", "1g.10gb:7", "take 14 memory slices"},
        {"a100_40gb", "3g.40gb",
         "it has no 3g.40gb, only 1g.5gb, 1g.10gb, 2g.10gb, 3g.20gb, 4g.20gb, 7g.40gb"},
        {"a100", "4g.20gb:2", "A100 40GB: its instances would overlap"},
        {"a30", "2g.12gb:2,1g.6gb", "take 5 memory slices, and the card has 4"},
        {"a30", "3g.12gb", "only 1g.6gb, 2g.12gb, 4g.24gb"},
        {"v100", "1g.5gb", "the V100 has no MIG"},
        {"a100", "half", "expected instances such as"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++)
        assert_contains(refusal_of(layout_on(layouts[i][0], layouts[i][1])), layouts[i][2]);
}

Test(mig, some_cards_of_a_node_may_stay_whole)
{
    const char *node = "NodeName=n1 CPUs=8 Gres=gpu:a100:4";
    assert_contains(nodes_after(text_of("%s; MIG=a100 Layout=3g.40gb,1g.10gb:3 Cards=2", node)),
                    "Gres=gpu:a100:2,gpu:a100_3g.40gb:2,gpu:a100_1g.10gb:6");
    assert_contains(refusal_of(text_of("%s; MIG=n1 Layout=3g.40gb Cards=5", node)), "has only 4 to split");
    assert_contains(refusal_of(text_of("%s; MIG=n1 Layout=3g.40gb; MIG=n1 Layout=3g.40gb", node)),
                    "no whole GPU left");
}

/* On a 3g instance a job keeps 50%, 67% or 95% of its speed, and 6365 is 67 times 95. */
Test(mig, ends_are_as_on_paper_at_each_speed)
{
    const char *jobs = GPU_JOBS "1,0,6365,7200,1\n"
                                "2,0,6365,7200,1\n"
                                "3,0,6365,7200,1\n";
    const char *const cases[][2] = {
        {"", "0-9500 0-9500 9500-19000"},
        {"SharingSpeed=cautious", "0-12730 0-12730 12730-25460"},
        {"SharingSpeed=hopeful", "0-6700 0-6700 6700-13400"},
        {"SharingSpeed=25%", "0-25460 0-25460 25460-50920"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_text(timetable(replay_set(jobs, text_of(ONE_A100 "MIG=n1 Layout=3g.40gb:2;%s", cases[i][0]),
                                         "backfill")),
                    cases[i][1]);
}

/* Busy half of its 620 s, it spends 310 s as before and 310 / 0.31 = 1000 s on the GPU. */
Test(mig, only_the_time_on_the_gpu_grows)
{
    expect_under_both(MEASURED_JOBS "1,0,620,900,1,50,8G\n", ONE_A100 "MIG=n1 Layout=1g.10gb", "0-1310");
}

Test(mig, a_job_takes_the_smallest_instance_that_it_fits)
{
    const char *jobs = MEASURED_JOBS "small,0,100,100,1,,10G\n"
                                     "medium,0,100,100,1,,11G\n"
                                     "large,0,100,100,1,,41G\n"
                                     "unmeasured,0,100,100,1,,\n";
    const GpusimSchedule *schedule = replay_set(
        jobs, "NodeName=n1 CPUs=8 Gres=gpu:a100:2; MIG=n1 Cards=1 Layout=3g.40gb,1g.10gb:3 Speed=50%",
        "backfill");
    expect_text(gpu_indices(schedule), "n1:2 n1:1 n1:0 n1:0");
    expect_text(timetable(schedule), "0-200 0-200 0-100 100-200");
    assert_contains(remarks_on(schedule), "moves 2 jobs");
    assert_contains(remarks_on(schedule), "1 have no measured GPU memory; 1 need too much");
}

Test(mig, a_fraction_of_a_gpu_chooses_the_instance)
{
    const char *jobs = "job_id,submit,runtime,time_limit,gpus\n"
                       "1,0,100,100,0.1\n"
                       "2,0,100,100,0.5\n"
                       "3,0,100,100,0.6\n";
    expect_text(gpu_indices(replay_set(jobs, ONE_A100 "MIG=n1 Layout=3g.40gb,1g.10gb", "backfill")),
                "n1:1 n1:0 -");
}

Test(mig, a_job_that_needs_whole_gpus_never_gets_instances)
{
    const GpusimSchedule *schedule =
        replay_set(GPU_JOBS "1,0,100,100,2\n",
                   "NodeName=n1 CPUs=8 Gres=gpu:a100:2; MIG=n1 Cards=1 Layout=1g.10gb:7", "backfill");
    expect_text(timetable(schedule), "rejected");
    assert_contains(remarks_on(schedule), "moves no job");
}

Test(mig, jobs_of_other_partitions_and_types_stay)
{
    const char *jobs = SBATCH_JOBS "1|0|100|100|sbatch -p a --gres=gpu:1\n"
                                   "2|0|100|100|sbatch -p b --gres=gpu:1\n"
                                   "3|0|100|100|sbatch -p a --gres=gpu:v100:1\n";
    expect_under_both(
        jobs,
        "NodeName=n[1-2] CPUs=8 Gres=gpu:a100:1; NodeName=n3 CPUs=8 Gres=gpu:v100:1;"
        "PartitionName=a Nodes=n1,n3; PartitionName=b Nodes=n2; MIG=n1 Layout=3g.40gb:2 Speed=0.5",
        "0-200 0-100 0-100");
}

Test(mig, limits_stretch_up_to_the_maximum_unless_they_are_fixed)
{
    const char *jobs = GPU_JOBS "1,0,500,600,1\n";
    const char *line = ONE_A100 "MIG=n1 Layout=3g.40gb Speed=50%";
    cr_expect_eq(run_of(replay_set(jobs, line, "backfill"), "1").limit_s, 1200);
    const char *const cases[][2] = {{" Limits=fixed", "0-600"},
                                    {"; PartitionName=p Nodes=n1 MaxTime=15", "0-900"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const GpusimSchedule *schedule = replay_set(jobs, text_of("%s%s", line, cases[i][0]), "backfill");
        expect_text(timetable(schedule), cases[i][1]);
        expect_text(run_of(schedule, "1").state, "timeout");
        cr_expect_eq(metric_of(schedule, "jobs.cut_off"), 1);
    }
}

Test(mig, what_is_assumed_is_said)
{
    const char *jobs = "job_id,submit,runtime,time_limit,gpus,cpus\n1,0,100,100,1,8\n";
    const char *remarks = remarks_on(replay_set(jobs, ONE_A100 "MIG=n1 Layout=1g.10gb:7", "backfill"));
    assert_contains(remarks, "is taken to fit");
    assert_contains(remarks, "has 7 places on its GPUs, but CPUs for only about 2");
}

/* In 1,000 s, three jobs of 400 s at half speed need 2,400 s. */
Test(mig, too_much_work_for_the_instances_gets_a_warning)
{
    const char *jobs = "job_id,submit,runtime,gpus\n1,0,400,1\n2,500,400,1\n3,1000,400,1\n";
    assert_contains(remarks_on(replay_set(jobs, ONE_A100 "MIG=n1 Layout=3g.40gb:2 Speed=50%", "backfill")),
                    "need at least 120% of the time of its 2 a100_3g.40gb instances");
    cr_assert_not(
        contains(remarks_on(replay_set(jobs, ONE_A100 "MIG=n1 Layout=1g.10gb:7 Speed=50%", "backfill")),
                 "need at least"));
}
