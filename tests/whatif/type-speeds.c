/* A job's speed by type of GPU, from a column, a line or a table. */
#include "tests/whatif/what-ifs.h"

#define OLD_AND_NEW "NodeName=n1 CPUs=8 Gres=gpu:v100:1\nNodeName=n2 CPUs=8 Gres=gpu:a100:1\n"
#define SPEED_JOBS "job_id|submit|runtime|time_limit|gpus|gpu_speed\n"

/* Job 1 gets the V100 and job 2 the A100. */
#define TWO_JOBS                                                                                            \
    "job_id,submit,runtime,time_limit,gpus,name,job_class\n1,0,600,600,1,bert-large,language\n2,0,600,600," \
    "1,\"net (a, b)\",vision\n"

static const GpusimSchedule *replay_with_table(const char *table)
{
    const GpusimTrace *trace = trace_from_text(TWO_JOBS);
    const char *const *paths = LIST(temp_file("slurm.conf", OLD_AND_NEW), temp_file("speeds.csv", table));
    return replay_loaded(trace, cluster_from(paths, NULL, trace), "backfill");
}

static const char *table_refusal(const char *table)
{
    g_autoptr(GError) error = NULL;
    const char *const *paths = LIST(temp_file("slurm.conf", OLD_AND_NEW), temp_file("speeds.csv", table));
    cr_assert_null(gpusim_cluster_load(paths, NULL, NULL, &error));
    return text_of("%s", error->message);
}

Test(type_speeds, a_job_runs_at_its_speed_on_whatever_it_gets)
{
    const char *jobs = SPEED_JOBS "1|0|600|600|1|v100:0.5,a100:3\n2|0|600|600|1|{'V100': 0.5, 'A100': 3}\n";
    expect_text(timetable_after(jobs, OLD_AND_NEW, ""), "0-1200 0-200");
    expect_text(timetable_after(jobs, OLD_AND_NEW, "GPUs=a100 Speed=2"), "0-1200 0-100");
    expect_text(timetable_after(jobs, OLD_AND_NEW, "Jobs=ALL JobId=2 SetGPUSpeed=a100:6"), "0-1200 0-100");
    expect_text(timetable_after(jobs, OLD_AND_NEW, "Jobs=ALL Limits=fixed"), "0-600 0-200");
}

Test(type_speeds, the_slowest_gpu_sets_the_pace)
{
    expect_text(timetable_after(SPEED_JOBS "1|0|600|600|2|v100:2 a100:3\n", OLD_AND_NEW, ""), "0-300");
}

Test(type_speeds, a_job_is_kept_off_a_type_on_which_it_cannot_run)
{
    const char *jobs =
        SPEED_JOBS "1|0|600|600|1|v100:0,a100:2\n2|0|600|600|1|v100:0,a100:2\n3|0|9|9|1|v100:0,a100:0\n";
    expect_text(timetable_after(jobs, OLD_AND_NEW, ""), "0-300 300-600 rejected");
}

Test(type_speeds, tables_read_alike_however_they_are_laid_out)
{
    static const char *const tables[] = {
        "name,v100,a100\nbert*,0.5,9\n\"net (a, b)\",1,3\nunused,1,2\n",
        "\xef\xbb\xbfJob Class;V100;A100\r\n\r\nLANGUAGE;0,5;\r\nvision;1;300%\r\n;;\r\n",
        "class\tgpu_type\tspeed\nlanguage\tv100\t0.5\nvision\ta100\t3\n",
        "job_type,gpus,recorded_on,v100,a100\nlanguage,1,a100,200,400\nvision,1,v100,7,21\nvision,2,,1,1\n",
        "class,v100,a100,Remarks\nlanguage,0.5,,checked\nvision,1,3,\n",
        "| name | v100 | a100 |\n|---|---|---|\n| bert-large | 0.5 | - |\n| * | 1 | 3 |\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        cr_expect_str_eq(timetable(replay_with_table(tables[i])), "0-1200 0-200", "%s", tables[i]);
}

Test(type_speeds, what_a_table_leaves_out_is_warned_of)
{
    const char *warnings =
        joined(gpusim_schedule_get_warnings(replay_with_table("class,v100,a10\nvision,1,3\n")));
    assert_contains(warnings, "1 of the jobs that use GPUs, such as job 1, have no speed");
    assert_contains(warnings, "such as job 2, have none for GPUs of type a100");
    assert_contains(joined(gpusim_schedule_get_warnings(replay_with_table("class,v100\nvison,2\n"))),
                    "are for no job");
    assert_contains(joined(gpusim_schedule_get_warnings(replay_with_table("class,v100,a100\nvision,4,9\n"))),
                    "recorded_on");
}

Test(type_speeds, a_fault_is_told_with_its_place)
{
    assert_contains(table_refusal("name,v100\na,1\nb,fast\n"), "speeds.csv:3: v100: cannot read \"fast\"");
    assert_contains(table_refusal("name,v100\na,1\na,2\n"),
                    "speeds.csv:3: these jobs have a second speed on v100");
    assert_contains(table_refusal("name,v100\na,840\n"), "speeds.csv:2: the speed on v100 is 840 times");
    assert_contains(table_refusal("name,v100\na,1,5\n"), "speeds.csv:2: the row has more cells");
    assert_contains(table_refusal("name,recorded_on,v100\na,k80,5\n"), "recorded on k80");
    assert_contains(trace_refusal(SPEED_JOBS "1|0|9|9|1|2.5\n"), ":2: gpu_speed: cannot read \"2.5\"");
}

Test(type_speeds, a_table_as_a_scenario_is_laid_over_the_cluster)
{
    const GpusimTrace *trace = trace_from_text(TWO_JOBS);
    g_autoptr(GpusimCluster) changed = gpusim_cluster_overlay(
        cluster_from_text(OLD_AND_NEW), LIST(temp_file("speeds.csv", "class,a100\nvision,3\n")), NULL, NULL,
        trace, NULL);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("backfill", NULL);
    g_autoptr(GpusimSchedule) schedule = gpusim_simulate(changed, trace, policy, NULL, NULL);
    expect_text(timetable(schedule), "0-600 0-200");
}

Test(type_speeds, survive_being_written_out)
{
    const GpusimTrace *trace = trace_from_text(TWO_JOBS);
    const char *const *paths = LIST(temp_file("slurm.conf", OLD_AND_NEW),
                                    temp_file("speeds.csv", "name,class,a100\n\"net (a, b)\",vision,3\n"));
    g_autofree char *yaml = gpusim_cluster_to_yaml(cluster_from(paths, NULL, trace));
    FILE *file = fopen(temp_path("out.csv"), "w");
    gpusim_trace_write_csv(
        trace_from_text(
            "submit,runtime,gpus,name,class,gpu_speed\n0,600,1,,,v100:2\n0,600,1,\"net (a, b)\",vision,\n"),
        file);
    cr_assert_eq(fclose(file), 0);
    expect_text(timetable(replay_loaded(trace_from_file(temp_path("out.csv"), NULL), cluster_from_text(yaml),
                                        "backfill")),
                "0-300 0-200");
}
