/* gpusim calibrate, on records that are small enough to work out on paper. */
#include "tests/tools/shell.h"

#define HEADER "job_id,user,submit,start,runtime,time_limit,nodes\n"
#define CALIBRATE \
    "gpusim calibrate --trace jobs.csv --cluster slurm.conf --policy backfill --output fitted.yaml"

enum {
    HOUR = 3600,
    DAY = 86400,
    MONDAY = 1736121600, /* 2025-01-06 */
};

static void write_nodes(int count, const char *more)
{
    temp_file(
        "slurm.conf",
        text_of(
            "SelectType=select/linear\nNodeName=n[1-%d] CPUs=4\nPartitionName=p Nodes=ALL Default=YES\n%s",
            count, more));
}

static void add_job(GString *jobs, const char *user, int submit, int start, int run_s, int nodes)
{
    g_string_append_printf(jobs, "%zu,%s,%d,%d,%d,%d,%d\n", jobs->len, user, MONDAY + submit, MONDAY + start,
                           run_s, run_s, nodes);
}

/* On each of some days a user submits twelve jobs of an hour together, which start `width` at a time. */
static void add_batches(GString *jobs, const char *user, int first_day, int days, int width)
{
    for (int day = first_day; day < first_day + days; day++)
        for (int i = 0; i < 12; i++)
            add_job(jobs, user, day * DAY, day * DAY + i / width * HOUR, HOUR, 1);
}

/* Returns the fitted file. */
static const char *calibrate(const GString *jobs, const char *options)
{
    temp_file("jobs.csv", jobs->str);
    Outcome outcome = run_shell(text_of(CALIBRATE " %s", options));
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return file_text(temp_path("fitted.yaml"));
}

static double replayed_mean(const char *options)
{
    return json_number_at(
        outcome_json(run_shell(text_of("gpusim --trace jobs.csv --cluster slurm.conf --cluster fitted.yaml "
                                       "--policy backfill --format json %s",
                                       options))),
        "wait.mean");
}

Test(calibrate, a_cap_is_written_with_its_evidence_and_holds_on_another_window)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(12, "");
    add_batches(jobs, "ann", 0, 10, 3);
    add_batches(jobs, "bob", 10, 2, 12);
    const char *file = calibrate(jobs, "");
    assert_contains(file, "version: 1\nfitted:\n- set: User=ann MaxJobs=3\n  evidence: User ann never has "
                          "more than 3 running jobs, and 90 jobs");
    assert_contains(file, "share: 100%");
    cr_assert_eq(replayed_mean(""), 1.5 * HOUR * 10 / 12);
    cr_assert_eq(replayed_mean("--from 2025-01-16"), 0);
}

Test(calibrate, a_cap_that_was_raised_gets_its_dates)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(12, "");
    add_batches(jobs, "ann", 0, 10, 2);
    add_batches(jobs, "ann", 10, 10, 12);
    assert_contains(calibrate(jobs, ""), "User=ann MaxJobs=2 EndTime=2025-01-16T00:00:00Z");
    cr_assert_eq(replayed_mean(""), 2.5 * HOUR / 2);
}

Test(calibrate, a_stated_limit_that_the_record_breaks_is_lifted_until_it_holds)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(12, "AccountingStorageEnforce=limits\n");
    add_batches(jobs, "ann", 0, 10, 12);
    add_batches(jobs, "ann", 10, 10, 2);
    temp_file("qos.txt", "Name|Priority|MaxJobsPU\nnormal|0|2\n");
    assert_contains(calibrate(jobs, "--cluster qos.txt"),
                    "QOS=normal MaxJobsPerUser=-1 EndTime=2025-01-15T00:00:01Z");
    cr_assert_eq(replayed_mean("--cluster qos.txt"), 2.5 * HOUR / 2);
    assert_contains(run_shell(CALIBRATE " --cluster qos.txt").out,
                    "The site's files give QOS normal a limit of 2 running jobs");
}

/* Three users take turns to submit a job of four hours, one every hour, for 20 days. */
static void add_stream(GString *jobs, int (*start_of)(int submit))
{
    for (int hour = 0; hour < 20 * 24; hour++)
        add_job(jobs, (const char *[]){"ann", "bob", "cy"}[hour % 3], hour * HOUR, start_of(hour * HOUR),
                4 * HOUR, 1);
}

static int around_an_outage(int submit)
{
    return submit > 5 * DAY && submit < 6 * DAY ? 6 * DAY : submit;
}

static int around_a_maintenance(int submit)
{
    return submit + 4 * HOUR > 5 * DAY && submit < 6 * DAY ? 6 * DAY : submit;
}

Test(calibrate, a_stop_is_a_reservation_only_if_jobs_were_kept_clear_of_it)
{
    g_autoptr(GString) sudden = g_string_new(HEADER);
    g_autoptr(GString) foreseen = g_string_new(HEADER);
    write_nodes(40, "");
    add_stream(sudden, around_an_outage);
    assert_contains(calibrate(sudden, ""),
                    "DownNodes=ALL StartTime=2025-01-11T01:00:00Z EndTime=2025-01-12T00:00:00Z");
    cr_assert_eq(replayed_mean(""), 23 * 24 / 2.0 * HOUR / 480.0);

    add_stream(foreseen, around_a_maintenance);
    add_job(foreseen, "di", 5 * DAY - HOUR / 2, 5 * DAY - HOUR / 2, HOUR / 2, 1);
    assert_contains(calibrate(foreseen, ""),
                    "Nodes=ALL StartTime=2025-01-11T00:30:00Z EndTime=2025-01-12T00:00:00Z Flags=MAINT");
}

static int clear_of_noon(int submit)
{
    int noon = submit / DAY * DAY + 12 * HOUR;
    return submit < noon && submit + 4 * HOUR > noon ? noon + 60 : submit == noon ? noon + 60 : submit;
}

Test(calibrate, a_time_of_day_that_no_job_spans_becomes_a_daily_reservation)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(40, "");
    add_stream(jobs, clear_of_noon);
    const char *file = calibrate(jobs, "");
    assert_contains(file, "Flags=DAILY");
    assert_lacks(file, "DownNodes");
    cr_assert_float_eq(replayed_mean(""), (6 * HOUR + 4 * 60) / 24.0, 15);
}

/* Four users submit 48 jobs of an hour each day, which start `width` at a time and `gap_s` after an end. */
static void add_crowd(GString *jobs, int first_day, int days, int width, int gap_s)
{
    for (int day = first_day; day < first_day + days; day++)
        for (int i = 0; i < 48; i++)
            add_job(jobs, text_of("user%d", i / 12), day * DAY, day * DAY + i / width * (HOUR + gap_s), HOUR,
                    1);
}

Test(calibrate, nodes_that_were_not_yet_there_are_found_without_node_lists)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(12, "");
    add_crowd(jobs, 0, 10, 6, 0);
    add_crowd(jobs, 10, 10, 12, 0);
    assert_contains(calibrate(jobs, ""),
                    "DownNodes=n[4-9] StartTime=2025-01-06T00:00:00Z EndTime=2025-01-16T00:00:00Z");
    cr_assert_eq(replayed_mean(""), (3.5 + 1.5) / 2 * HOUR);
}

Test(calibrate, nodes_that_are_gone_return_for_the_time_in_which_they_ran_jobs)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(6, "");
    add_crowd(jobs, 0, 10, 8, 0);
    add_crowd(jobs, 10, 10, 6, 0);
    assert_contains(calibrate(jobs, ""), "NodeName=former1-[1-2] CPUs=4");
    cr_assert_float_eq(replayed_mean(""), (2.5 + 3.5) / 2 * HOUR, 60);
}

Test(calibrate, the_time_between_jobs_is_found)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(6, "");
    add_crowd(jobs, 0, 10, 6, 200);
    assert_contains(calibrate(jobs, ""), "set: EpilogTime=200");
    cr_assert_eq(replayed_mean(""), 3.5 * (HOUR + 200));
}

Test(calibrate, with_no_cluster_the_file_has_the_nodes)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    add_crowd(jobs, 0, 3, 6, 0);
    temp_file("jobs.csv", jobs->str);
    assert_contains(run_shell("gpusim calibrate --trace jobs.csv | tee fitted.yaml").out, "NodeName=");
    json_t *replay = outcome_json(run_shell("gpusim --trace jobs.csv --cluster fitted.yaml --format json"));
    cr_assert_eq(json_number_at(replay, "wait.mean"), 3.5 * HOUR);
}

Test(calibrate, a_sample_is_said_to_be_beyond_matching)
{
    g_autoptr(GString) jobs = g_string_new(HEADER);
    write_nodes(40, "");
    for (int i = 0; i < 200; i++)
        add_job(jobs, text_of("user%d", i % 7), i * 5000, i * 5000 + 40000 + i * 7919 % 30000, 4 * HOUR, 1);
    const char *file = calibrate(jobs, "");
    assert_contains(file, "cannot be matched");
    assert_contains(file, "fitted: []");
}

Test(calibrate, a_recording_with_all_its_files_is_left_as_it_is)
{
    const char *folder = source_path("tests/recordings/mixed-a-fairshare");
    Outcome outcome =
        run_gpusim("calibrate", "--trace", folder, "--cluster", folder, "--output", temp_path("fitted.yaml"));
    assert_contains(outcome.out, "matches the record already");
    assert_contains(file_text(temp_path("fitted.yaml")), "fitted: []");
}

Test(calibrate, threads_change_nothing_and_an_edited_file_is_kept)
{
    const char *site = source_path("traces/examples/institute");
    const char *path = temp_path("fitted.yaml");
    const char *files[2];
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(run_gpusim("calibrate", "--trace", site, "--cluster", site, "--policy", "backfill",
                                "--budget", "1h", "--threads", i == 0 ? "1" : "5", "--output", path)
                         .status,
                     0);
        files[i] = file_text(path);
    }
    assert_contains(files[0], "evidence:");
    cr_assert_str_eq(files[0], files[1]);
    const char *edited = text_of("%s# checked by the admins\n", files[0]);
    temp_file("fitted.yaml", edited);
    assert_contains(run_gpusim("calibrate", "--trace", site, "--cluster", site, "--output", path).err,
                    "would overwrite");
    cr_assert_str_eq(file_text(path), edited);
}

Test(calibrate, a_trace_without_starts_gets_the_command_that_supplies_them)
{
    Outcome outcome = run_shell(text_of("gpusim calibrate %s --output fitted.yaml", write_small_site()));
    cr_assert_eq(outcome.status, 2);
    assert_contains(outcome.err, "sacct -a -X -D -P");
    cr_assert_not(g_file_test(temp_path("fitted.yaml"), G_FILE_TEST_EXISTS));
}
