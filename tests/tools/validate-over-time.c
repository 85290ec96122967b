/* gpusim validate: the error over time, and the figures that stand beside it. */
#include "tests/tools/shell.h"

#include <math.h>

#define VALIDATE "gpusim validate --trace jobs.csv --cluster slurm.conf --policy priority"

enum {
    DAY = 86400,
    DAYS = 57 /* the last submission is eight weeks after the first, so there are 44 windows of 14 days */
};

typedef int (*WaitOfDay)(int day);

/* Twice a day two jobs of two hours arrive together for one GPU, so in a replay the second waits 7200 s. On
 * the real cluster it waited as `wait_s` says. */
static void write_days(WaitOfDay wait_s, const char *more_jobs)
{
    g_autoptr(GString) jobs = g_string_new("submit,start,runtime,time_limit,gpus\n");
    for (int day = 0; day < DAYS; day++)
        for (int job = 0; job < 4; job++) {
            int submit = day * DAY + (job < 2 ? 0 : DAY / 2);
            g_string_append_printf(jobs, "%d,%d,7200,7200,1\n", submit, submit + job % 2 * wait_s(day));
        }
    temp_file("jobs.csv", text_of("%s%s", jobs->str, more_jobs));
    temp_file("slurm.conf", "NodeName=n1 CPUs=8 Gres=gpu:1\nPartitionName=p Nodes=n1 Default=YES\n");
}

static json_t *validate(void)
{
    return outcome_json(run_shell(VALIDATE " --format json"));
}

static const char *verdict_of(const json_t *object)
{
    return json_string_value(json_object_get(object, "verdict"));
}

static int as_replayed(G_GNUC_UNUSED int day)
{
    return 7200;
}

static int twice_as_long(G_GNUC_UNUSED int day)
{
    return 14400;
}

static int short_then_long(int day)
{
    return day < 28 ? 1800 : day == 28 ? 7200 : 12600;
}

Test(validate_over_time, a_record_that_the_model_made_has_no_error_and_needs_no_next_step)
{
    write_days(as_replayed, "");
    json_t *root = validate();
    cr_expect_str_eq(verdict_of(root), "close");
    cr_expect_eq(json_number_at(root, "error.window"), 14 * DAY);
    cr_expect_eq(json_number_at(root, "error.restart_every"), DAY);
    static const char *const errors[] = {"error.replay", "error.noise", "error.naive", "error.restarted"};
    for (gsize i = 0; i < G_N_ELEMENTS(errors); i++)
        cr_expect_eq(json_number_at(root, errors[i]), 0, "%s", errors[i]);
    cr_expect_eq(json_array_size(json_object_get(root, "periods")), DAYS);
    assert_lacks(run_shell(VALIDATE).out, "--output fitted.yaml");
}

Test(validate_over_time, errors_that_cancel_in_the_mean_are_poor)
{
    write_days(short_then_long, "");
    double expected = 0;
    for (int first = 0; first + 14 <= DAYS; first++) {
        double recorded = 0;
        for (int day = first; day < first + 14; day++)
            recorded += short_then_long(day);
        expected += fabs(14 * 7200 / recorded - 1) / 44;
    }
    json_t *root = validate();
    cr_expect_eq(json_number_at(root, "recorded.mean"), json_number_at(root, "simulated.mean"));
    cr_expect_float_eq(json_number_at(root, "error.replay"), expected, 1e-6);
    cr_expect_str_eq(verdict_of(root), "poor");
    cr_expect(
        g_str_has_suffix(run_shell(VALIDATE).out,
                         "gpusim calibrate --trace jobs.csv --cluster slurm.conf --output fitted.yaml\n"));
    json_t *run = outcome_json(run_shell("gpusim --trace jobs.csv --cluster slurm.conf --format json"));
    cr_expect_str_eq(verdict_of(json_object_get(run, "fit")), "poor");
}

Test(validate_over_time, a_steady_error_is_the_same_in_restarts_and_the_naive_guess_has_none)
{
    write_days(twice_as_long, "");
    json_t *root = validate();
    cr_expect_eq(json_number_at(root, "error.replay"), 0.5);
    cr_expect_eq(json_number_at(root, "error.restarted"), 0.5);
    cr_expect_eq(json_number_at(root, "error.naive"), 0);
}

/* The job asks for two GPUs of one. It waited 0 s, and is charged the mean wait of the 229 jobs in the one
 * window that has the first day. */
Test(validate_over_time, a_job_that_ran_and_is_lost_counts_against_the_replay)
{
    write_days(as_replayed, "30000,30000,60,60,2\n");
    cr_expect_float_eq(json_number_at(validate(), "error.replay"), 114.0 * 7200 / 229 / (28 * 7200) / 44,
                       1e-6);
}

/* A thousand jobs, a minute apart on an idle node, of which every `every`th really waited. */
static json_t *validate_idle_site(int every, int wait_s)
{
    g_autoptr(GString) jobs = g_string_new("submit,start,runtime,time_limit,cpus\n");
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(jobs, "%d,%d,10,60,1\n", 60 * i, 60 * i + (i % every == 0 ? wait_s : 0));
    temp_file("jobs.csv", jobs->str);
    temp_file("slurm.conf", "NodeName=n1 CPUs=8\nPartitionName=p Nodes=n1 Default=YES\n");
    return validate();
}

Test(validate_over_time, short_waits_are_measured_against_the_floor)
{
    json_t *root = validate_idle_site(1, 36);
    cr_expect_float_eq(json_number_at(root, "error.replay"), 36.0 / 300, 1e-6);
    cr_expect_str_eq(verdict_of(root), "close");
}

Test(validate_over_time, one_long_wait_in_a_hundred_is_rough_and_one_in_ten_poor)
{
    cr_expect_str_eq(verdict_of(validate_idle_site(100, 36000)), "rough");
    cr_expect_str_eq(verdict_of(validate_idle_site(10, 36000)), "poor");
}

Test(validate_over_time, recordings_of_a_few_minutes_are_close)
{
    static const char *const names[] = {"deep-queue", "mixed-a-fairshare", "tenants", "topology-block"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *folder = g_shell_quote(source_path(text_of("tests/recordings/%s", names[i])));
        json_t *root = outcome_json(
            run_shell(text_of("gpusim validate --trace %s --cluster %s --format json", folder, folder)));
        cr_expect_str_eq(verdict_of(root), "close", "%s", names[i]);
    }
}

Test(validate_over_time, the_report_plots_the_course_and_marks_the_events)
{
    write_days(as_replayed, "");
    const char *page =
        run_shell(VALIDATE " --report - --set 'DownNodes=n1 StartTime=884000 EndTime=890000' --set "
                           "'ReservationName=upgrade Nodes=ALL StartTime=1748000 Duration=60'")
            .out;
    assert_contains(page, "Moving mean wait over 14 days");
    assert_contains(page, "\noutage n1, 1 node</title>");
    assert_contains(page, "\nreservation upgrade, 1 node</title>");
}
