/* gpusim explain: the story of one wait. */
#include "tests/tools/shell.h"

static const char *on_site(const char *jobs, const char *options)
{
    temp_file("jobs.csv", jobs);
    temp_file("slurm.conf",
              "NodeName=n1 CPUs=8 Gres=gpu:a100:1,gpu:t4:2\nPartitionName=main Nodes=n1 Default=YES\n");
    return text_of("gpusim explain %s --trace jobs.csv --cluster slurm.conf", options);
}

static const char jobs[] = "job_id,submit,start,runtime,time_limit,cpus,ReqGRES,nodelist,state\n"
                           "1,0,0,600,600,1,gpu:a100:1,n1,COMPLETED\n"
                           "2,10,700,600,600,1,gpu:a100:1,n1,COMPLETED\n"
                           "3,20,700,60,600,1,gpu:t4:1,n1,COMPLETED\n"
                           "4,30,,0,600,1,gpu:a100:9,,PENDING\n"
                           "5_1,5000,5000,60,600,1,,n1,COMPLETED\n";

static json_t *waits_of(const char *options)
{
    return json_object_get(outcome_json(run_shell(on_site(jobs, text_of("%s --format json", options)))),
                           "waits");
}

static void assert_wait(const json_t *waits, gsize index, const char *reason, double from, double to,
                        const char *blocker)
{
    const json_t *wait = json_array_get(waits, index);
    cr_assert_not_null(wait, "there is no wait %zu", index);
    cr_assert_str_eq(json_string_value(json_object_get(wait, "reason")), reason);
    cr_assert_eq(json_number_at(wait, "from"), from);
    cr_assert_eq(json_number_at(wait, "to"), to);
    const char *first = json_string_value(json_array_get(json_object_get(wait, "blocked_by"), 0));
    cr_assert_eq(g_strcmp0(first, blocker), 0, "it waits behind %s", first);
}

Test(explain, names_the_job_in_the_way_and_the_idle_gpus)
{
    assert_wait(waits_of("2 --policy priority"), 0, "Resources", 10, 600, "1");
    assert_wait(waits_of("3 --policy priority"), 0, "Priority", 20, 600, "2");
    const char *story = run_shell(on_site(jobs, "3 --policy priority")).out;
    assert_contains(story, "Priority for 9m 40s");
    assert_contains(story, "Behind job 2");
    assert_contains(story, "could have used: n1:1,2 (t4)");
    assert_contains(run_shell(on_site(jobs, "3 --policy priority --format csv")).out, "\n20,600,Priority,");
}

Test(explain, the_record_tells_only_whether_there_was_room)
{
    json_t *waits = waits_of("2 --policy recorded");
    assert_wait(waits, 0, "Resources", 10, 600, "1");
    assert_wait(waits, 1, "Unknown", 600, 700, NULL);
    assert_contains(run_shell(on_site(jobs, "3 --policy recorded")).out, "2 on n1");
}

Test(explain, tells_of_jobs_that_did_not_wait_or_did_not_run)
{
    cr_assert_eq(json_array_size(waits_of("1 --policy backfill")), 0);
    assert_contains(run_shell(on_site(jobs, "1 --policy backfill")).out, "without waiting");
    assert_contains(run_shell(on_site(jobs, "4 --policy backfill")).out, "rejected: asks for 9");
    assert_contains(run_shell(on_site(jobs, "4 --policy recorded")).out, "never started: still pending");
}

Test(explain, tells_of_each_run_of_a_requeued_job)
{
    const char *folder = source_path("tests/recordings/preempt-qos-requeue");
    const char *story =
        run_gpusim("explain", "1", "--trace", text_of("%s/jobs.sacct", folder), "--cluster", folder).out;
    assert_contains(story, ", preempted\nRequeued ");
}

Test(explain, sums_a_long_story_up_by_reason)
{
    const char *text = "job_id,submit,start,runtime,time_limit,cpus,nodelist\nlate,0,2000,10,60,8,n1\n";
    for (int i = 0; i < 10; i++)
        text = text_of("%s%d,0,%d,150,600,8,n1\n", text, i, 200 * i);
    const char *story = run_shell(on_site(text, "late --policy recorded")).out;
    cr_assert(g_regex_match_simple("Resources +10 +25m 0s +75%", story, 0, 0), "%s", story);
    assert_contains(story, "20 spells");
}

Test(explain, refuses_an_unknown_job_and_suggests_tasks)
{
    Outcome unknown = run_shell(on_site(jobs, "99"));
    cr_assert_eq(unknown.status, 2);
    assert_contains(unknown.err, "no job \"99\"");
    assert_contains(run_shell(on_site(jobs, "5")).err, "such as 5_1");
    assert_contains(run_shell(on_site(jobs, "")).err, "no job was named");
}

Test(explain, the_record_names_what_ran_short)
{
    assert_contains(run_shell(on_site(jobs, "2 --policy recorded")).out, "lacked GPUs of its kind.");
}
