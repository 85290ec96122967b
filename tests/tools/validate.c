/* gpusim validate: its figures, its verdicts and the causes that it names. */
#include "tests/tools/shell.h"

#define HEADER "job_id,user,submit,start,runtime,time_limit,cpus,gpus,nodelist\n"

static const char *site(const char *jobs, int gpus)
{
    temp_file("jobs.csv", jobs);
    temp_file("slurm.conf",
              text_of("NodeName=n1 CPUs=64 Gres=gpu:%d\nPartitionName=main Nodes=n1 Default=YES\n", gpus));
    return "gpusim validate --trace jobs.csv --cluster slurm.conf --policy backfill";
}

/* One-GPU jobs of `run_s`, submitted together, that really started `width` at a time, `step_s` apart. */
static const char *batches(int count, int width, int run_s, int step_s, int delay_s)
{
    const char *text = HEADER;
    for (int i = 0; i < count; i++)
        text = text_of("%s%d,alice,0,%d,%d,%d,1,1,n1\n", text, i + 1, delay_s + i / width * step_s, run_s,
                       run_s);
    return text;
}

static json_t *validate(const char *line)
{
    return outcome_json(run_shell(text_of("%s --format json", line)));
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_t *only_cause(const json_t *root)
{
    cr_assert_eq(json_array_size(json_object_get(root, "causes")), 1);
    return json_array_get(json_object_get(root, "causes"), 0);
}

Test(validate, compares_the_waits_of_the_same_jobs)
{
    json_t *root = validate(site(HEADER "1,alice,0,4,1000,1000,1,1,n1\n"
                                        "2,alice,0,1020,1000,1000,1,1,n1\n"
                                        "3,bob,0,2200,1000,1000,1,1,n1\n"
                                        "4,bob,0,5000,1000,1000,1,1,n1\n",
                                 1));
    cr_assert_eq(json_number_at(root, "jobs.compared"), 4);
    cr_assert_eq(json_number_at(root, "recorded.mean"), 2056);
    cr_assert_eq(json_number_at(root, "simulated.mean"), 1500);
    cr_assert_eq(json_number_at(root, "gap.max"), 2000);
    cr_assert_eq(json_number_at(root, "within.5s"), 0.25);
    cr_assert_eq(json_number_at(root, "within.30s"), 0.5);
    cr_assert_eq(json_number_at(root, "within.5m"), 0.75);
    cr_assert_eq(json_number_at(root, "within.1h"), 1);
    cr_assert_str_eq(text_at(root, "verdict"), "unclear");
}

Test(validate, the_verdict_scales_with_the_waits)
{
    for (int run_s = 100; run_s <= 100000; run_s *= 1000) {
        cr_assert_str_eq(text_at(validate(site(batches(40, 1, run_s, run_s * 105 / 100, 0), 1)), "verdict"),
                         "close");
        cr_assert_str_eq(text_at(validate(site(batches(40, 1, run_s, run_s * 125 / 100, 0), 1)), "verdict"),
                         "rough");
        cr_assert_str_eq(text_at(validate(site(batches(40, 1, run_s, run_s * 2, 0), 1)), "verdict"), "poor");
    }
}

Test(validate, a_trace_without_a_queue_proves_nothing)
{
    json_t *root = validate(site(batches(40, 40, 100, 0, 1), 40));
    cr_assert_str_eq(text_at(root, "verdict"), "unclear");
    assert_contains(text_at(root, "summary"), "hardly tested");
}

/* The replay is poor for one cause of this kind, whose line then makes it close and leaves no cause. */
static void assert_cured(const char *line, const char *kind, const char *change, const char *command)
{
    json_t *before = validate(line);
    cr_assert_str_eq(text_at(before, "verdict"), "poor");
    cr_assert_str_eq(text_at(only_cause(before), "kind"), kind);
    cr_assert_str_eq(text_at(only_cause(before), "set"), change);
    assert_contains(text_at(only_cause(before), "command"), command);
    assert_contains(run_shell(line).out, text_of("--set '%s'", change));
    json_t *after = validate(text_of("%s --set '%s'", line, change));
    cr_assert_str_eq(text_at(after, "verdict"), "close");
    cr_assert_eq(json_array_size(json_object_get(after, "causes")), 0);
}

Test(validate, finds_a_limit_on_a_user)
{
    assert_cured(
        site(batches(40, 2, 600, 600, 0), 8), "limit",
        "AccountingStorageEnforce+=limits; AccountingStorageTRES+=gres/gpu; User=alice GrpTRES=gres/gpu=2",
        "show assoc");
}

Test(validate, finds_an_outage)
{
    assert_cured(site(batches(40, 8, 600, 600, 7200), 8), "stop",
                 "DownNodes=ALL StartTime=0 EndTime=7200 State=DRAIN", "");
}

Test(validate, finds_a_time_limit_that_was_once_longer)
{
    const char *line = site(batches(40, 8, 7200, 7200, 0), 8);
    assert_cured(text_of("%s --set 'PartitionName=main MaxTime=60'", line), "rejected",
                 "PartitionName=main MaxTime=02:00:00", "scontrol show partition");
}

static const char *on_recording(const char *name, const char *cluster)
{
    g_autofree char *folder = g_shell_quote(source_path(text_of("tests/recordings/%s", name)));
    return text_of("cd %s && gpusim validate --trace jobs.sacct --cluster %s", folder, cluster);
}

Test(validate, finds_what_recordings_lack_and_nothing_once_they_have_it)
{
    static const char *const cases[][2] = {
        {"gpu-limits", "Account=capped GrpTRES=gres/gpu=6"},
        {"reservation-maintenance", "ReservationName=stop1 Nodes=ALL "},
        {"site-policy", "QOS=qos_gpu MaxTRESPerUser=gres/gpu=3"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(run_shell(on_recording(cases[i][0], "slurm.conf")).out,
                        text_of("--set '%s", cases[i][1]));
        json_t *whole = validate(on_recording(cases[i][0], "."));
        cr_assert_eq(json_array_size(json_object_get(whole, "causes")), 0, "%s", cases[i][0]);
    }
}

Test(validate, asks_for_the_files_that_fair_share_needs)
{
    const char *line = text_of(
        "%s --set AccountingStorageType=accounting_storage/slurmdbd --set PriorityWeightFairshare=1000",
        site(batches(40, 1, 100, 200, 0), 1));
    assert_contains(run_shell(line).out, "sacctmgr -P show assoc");
    assert_contains(run_shell(line).out, "sshare -a -l");
}

Test(validate, breaks_the_figures_down_by_week_and_group_in_every_format)
{
    const char *line =
        text_of("%s --by user", site(HEADER "1,alice,2026-03-08T23:59:00,2026-03-08T23:59:10,5,60,1,1,n1\n"
                                            "2,a|b,2026-03-09T00:00:00,2026-03-09T00:00:20,5,60,1,1,n1\n",
                                     1));
    json_t *weeks = json_object_get(json_object_get(validate(line), "groups"), "week");
    cr_assert_str_eq(text_at(json_array_get(weeks, 0), "name"), "2026-03-02");
    cr_assert_str_eq(text_at(json_array_get(weeks, 1), "name"), "2026-03-09");
    cr_assert_eq(json_number_at(json_array_get(weeks, 1), "recorded.mean"), 20);
    cr_assert(g_str_has_prefix(run_shell(line).out, "Verdict   unclear."));
    assert_contains(run_shell(text_of("%s --format csv", line)).out,
                    "\nbackfill,user,alice,unclear,1,0,0,10,");
    assert_contains(run_shell(text_of("%s --format markdown", line)).out, "| a\\|b | 1 | 20s | 0s |");
    cr_assert(g_str_has_prefix(run_shell(text_of("%s --jobs -", line)).out, "job_id,"));
}

Test(validate, refuses_what_it_cannot_compare)
{
    Outcome outcome = run_shell(text_of("gpusim validate %s", write_small_site()));
    cr_assert_eq(outcome.status, 2);
    assert_contains(outcome.err, "sacct -a -X -D -P");
    assert_contains(run_shell("gpusim validate --trace jobs.csv --policy recorded").err, "with itself");
}
