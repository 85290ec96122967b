/* gpusim compare with a stop that has no date. */
#include "tests/tools/shell.h"

#define COMPARE "gpusim compare --trace jobs.csv --cluster slurm.conf --policy backfill --replicates 1 "
#define STOP "ReservationName=m Duration=8:00:00 Nodes=ALL Flags=MAINT"

enum {
    HOUR_S = 3600,
    DAY_S = 86400,
    MONDAY = 1740960000 /* 2025-03-03, in UTC */
};

static void add_job(GString *jobs, gint64 submit, int run_s, int limit_s, int gpus)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(submit);
    g_autofree char *date = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");
    g_string_append_printf(jobs, "%zu,%s,%d,%d,%d\n", jobs->len, date, run_s, limit_s, gpus);
}

static GString *begin_site(void)
{
    temp_file("slurm.conf", "SelectType=select/cons_tres\nNodeName=g1 CPUs=8 Gres=gpu:4\n");
    return g_string_new("job_id,submit,runtime,time_limit,gpus\n");
}

/* At 09:00 from Monday to Friday, one job takes all four GPUs for 2 hours, and asks for 6. */
static void write_office(int days)
{
    g_autoptr(GString) jobs = begin_site();
    for (gint64 day = 0; day < days; day++)
        if (day % 7 < 5)
            add_job(jobs, MONDAY + day * DAY_S + (gint64)9 * HOUR_S, 2 * HOUR_S, 6 * HOUR_S, 4);
    temp_file("jobs.csv", jobs->str);
}

static json_t *scenario_of(const char *options)
{
    json_t *document = outcome_json(run_shell(text_of(COMPARE "--format json %s", options)));
    return json_array_get(json_object_get(document, "scenarios"), 1);
}

static json_t *maintenance_of(const char *options)
{
    return json_object_get(scenario_of(options), "maintenance");
}

static const char *text_in(const json_t *object, const char *member)
{
    return json_string_value(json_object_get(object, member));
}

static json_t *slot_at(const json_t *maintenance, const char *day, int hour)
{
    const json_t *slots = json_object_get(maintenance, "slots");
    for (gsize i = 0; i < json_array_size(slots); i++)
        if (g_str_equal(text_in(json_array_get(slots, i), "day"), day) &&
            json_number_at(json_array_get(slots, i), "hour") == hour)
            return json_array_get(slots, i);
    cr_assert_fail("no slot on %s at %d", day, hour);
    return NULL;
}

static void assert_cost(const json_t *slot, double wait_hours, double drain_hours, double stop_hours)
{
    cr_assert_float_eq(json_number_at(slot, "extra_wait_hours"), wait_hours, 1e-9);
    cr_assert_float_eq(json_number_at(slot, "drain_gpu_hours"), drain_hours, 1e-9);
    cr_assert_float_eq(json_number_at(slot, "stop_gpu_hours"), stop_hours, 1e-9);
}

static gboolean is_weekend(const json_t *slot)
{
    return *text_in(slot, "day") == 'S';
}

Test(maintenance, a_reservation_costs_what_paper_says)
{
    write_office(19);
    const json_t *maintenance = maintenance_of("--try '" STOP "'");
    cr_assert_eq(json_array_size(json_object_get(maintenance, "slots")), 42);
    cr_assert_eq(json_number_at(maintenance, "weeks"), 2);
    assert_cost(slot_at(maintenance, "Tuesday", 0), 0, 0, 0);
    assert_cost(slot_at(maintenance, "Tuesday", 4), 3, 0, 8);
    assert_cost(slot_at(maintenance, "Tuesday", 8), 7, 0, 8);
    /* The job would end at 11:00, but its limit reaches into the stop, so it starts at 20:00. */
    assert_cost(slot_at(maintenance, "Tuesday", 12), 11, 8, 0);
    assert_cost(slot_at(maintenance, "Tuesday", 16), 0, 0, 0);
    assert_cost(slot_at(maintenance, "Saturday", 8), 0, 0, 0);
    assert_cost(json_object_get(maintenance, "dearest"), 11, 8, 0);
    /* Nights cost nothing either, but leave less room for a stop that overruns. */
    cr_assert(is_weekend(json_object_get(maintenance, "cheapest")));
}

Test(maintenance, hours_are_those_of_the_time_zone)
{
    write_office(19);
    assert_cost(slot_at(maintenance_of("--timezone +05:00 --try '" STOP "'"), "Friday", 12), 11, 8, 0);
}

Test(maintenance, an_outage_drains_nothing_and_kills_jobs)
{
    g_autoptr(GString) jobs = begin_site();
    for (gint64 day = 0; day < 12; day++)
        add_job(jobs, MONDAY + day * DAY_S + (gint64)7 * HOUR_S, 2 * HOUR_S, 6 * HOUR_S, 4);
    temp_file("jobs.csv", jobs->str);
    const json_t *maintenance = maintenance_of("--try 'DownNodes=g1 Duration=2:00:00'");
    const json_t *slot = slot_at(maintenance, "Tuesday", 8);
    cr_assert_eq(json_number_at(slot, "jobs_killed"), 1);
    cr_assert_eq(json_number_at(slot, "drain_gpu_hours"), 0);
    cr_assert_eq(json_number_at(slot, "stop_gpu_hours"), 4);
    assert_cost(slot_at(maintenance, "Tuesday", 12), 0, 0, 0);
    cr_assert_str_eq(text_in(maintenance, "confidence"), "unclear");
}

/* Jobs come day and night, and a tenth as often at weekends. */
Test(maintenance, the_cheapest_slot_is_in_a_quiet_weekend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) jobs = begin_site();
    for (gint64 hour = 0; hour < (gint64)45 * 24; hour++)
        if (g_rand_double(random) < (hour / 24 % 7 < 5 ? 0.9 : 0.09))
            add_job(jobs, MONDAY + hour * HOUR_S, g_rand_int_range(random, HOUR_S, 4 * HOUR_S), 6 * HOUR_S,
                    1);
    temp_file("jobs.csv", jobs->str);
    const json_t *maintenance = maintenance_of("--threads 1 --try '" STOP "'");
    cr_assert(is_weekend(json_object_get(maintenance, "cheapest")));
    cr_assert_str_eq(text_in(maintenance, "confidence"), "sure");
    cr_assert(json_equal(maintenance, maintenance_of("--threads 5 --try '" STOP "'")));
}

Test(maintenance, the_costs_lead_and_the_comparison_has_the_cheapest_date)
{
    write_office(19);
    const char *out = run_shell(COMPARE "--try '" STOP "'").out;
    cr_assert(g_str_has_prefix(out, "A stop of 8h 0m may cost least if it begins on S"), "%s", out);
    assert_contains(out, "GPU-hours lost to draining   00:00   04:00");
    assert_contains(out, "Nothing changes");
    assert_contains(run_shell(COMPARE "--format csv --try '" STOP "'").out,
                    ",slot,Tuesday 12:00,extra_wait_hours,,11,");
    const char *page = run_shell(COMPARE "--report - --try '" STOP "'").out;
    assert_contains(page, "<h1>A stop of 8h 0m may cost least");
    assert_contains(page, "Tuesday 12:00\nExtra waiting, in job-hours: 11<");
}

Test(maintenance, other_lines_of_the_scenario_hold_with_and_without_the_stop)
{
    write_office(19);
    const json_t *maintenance = maintenance_of("--try '" STOP "; Jobs=ALL SetTimeLimit=150'");
    assert_cost(slot_at(maintenance, "Tuesday", 12), 0, 0, 0);
    assert_cost(slot_at(maintenance, "Tuesday", 8), 7, 0, 8);
}

/* Each of these begins with the replay, at 09:00, and holds the first job for 8 hours. */
Test(maintenance, a_stop_with_a_date_or_without_an_end_stays_where_it_is)
{
    static const char *const options[] = {
        "--try '" STOP " StartTime=now'",
        "--try '" STOP ",WEEKLY'",
        "--try 'ReservationName=m EndTime=2025-03-03T17:00:00 Nodes=ALL'",
        "--set '" STOP "' --try 'ReservationName=m Duration=8:00:00'",
    };
    write_office(5);
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
        const json_t *scenario = scenario_of(options[i]);
        cr_assert_null(json_object_get(scenario, "maintenance"), "%s", options[i]);
        cr_assert_eq(json_number_at(scenario, "wait.max"), 8 * HOUR_S, "%s", options[i]);
    }
}

Test(maintenance, a_trace_that_is_too_short_says_so)
{
    write_office(1);
    Outcome outcome = run_shell(COMPARE "--try '" STOP "'");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    assert_contains(outcome.err, "too short to try the stop");
}

Test(maintenance, an_outage_with_a_date_states_it_once)
{
    write_office(2);
    const json_t *scenario = scenario_of("--try 'DownNodes=g1 StartTime=2025-03-03T10:00:00 Duration=60'");
    cr_assert_str_eq(
        json_string_value(json_array_get(json_object_get(scenario, "differences"), 0)),
        "DownNodes=g1 StartTime=2025-03-03T10:00:00Z EndTime=2025-03-03T11:00:00Z State=DOWN (new)");
}

Test(maintenance, a_study_puts_a_stop_at_its_cheapest_time_too)
{
    write_office(15);
    temp_file("study.yaml", "scenarios:\n  - {name: stop, set: " STOP "}\n");
    cr_assert(json_equal(maintenance_of("--study study.yaml"), maintenance_of("--try '" STOP "'")));
    assert_contains(run_shell(COMPARE "--study study.yaml").out, "stop: A stop of 8h 0m");
}
