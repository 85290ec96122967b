/* gpusim advise, on sites whose fault is known. */
#include "tests/tools/faulty-sites.h"
#include "tests/tools/shell.h"

#define SITE "--trace jobs.csv --cluster slurm.conf --replicates 4"
#define ADVISE "gpusim advise --budget 1h "

static json_t *advise(const char *options)
{
    return outcome_json(run_shell(text_of(ADVISE "--format json %s", options)));
}

static json_t *advice_at(const json_t *document, gsize index)
{
    return json_array_get(json_object_get(document, "advice"), index);
}

static const char *member(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text != NULL ? text : "";
}

static const char *dumped(const json_t *value)
{
    return keep(json_dumps(value, 0), free);
}

/* Every item of every "set" is accepted by compare, gains there, and harms no job. */
static void assert_compare_agrees(const json_t *document, const char *site)
{
    for (gsize i = 0; advice_at(document, i) != NULL; i++) {
        const json_t *set = json_object_get(advice_at(document, i), "set");
        const char *metric = member(json_object_get(advice_at(document, i), "gain"), "metric");
        cr_assert_gt(json_array_size(set), 0);
        for (gsize step = 0; step < json_array_size(set); step++) {
            const char *line = json_string_value(json_array_get(set, step));
            json_t *compared =
                outcome_json(run_shell(text_of("gpusim compare --format json %s --try '%s'", site, line)));
            json_t *change =
                json_object_get(json_array_get(json_object_get(compared, "scenarios"), 1), "change");
            cr_assert_str_eq(member(json_object_get(change, metric), "verdict"), "better", "%s", line);
            cr_assert_leq(json_number_at(json_object_get(change, "jobs.rejected"), "delta"), 0);
            cr_assert_leq(json_number_at(json_object_get(change, "jobs.timed_out"), "delta"), 0);
            if (json_array_size(set) == 1)
                cr_assert(json_equal(change, json_object_get(advice_at(document, i), "change")), "%s", line);
        }
    }
}

/* `cure` is a regular expression. */
static json_t *assert_cured(Fault fault, guint32 seed, double days, const char *cure)
{
    write_faulty_site(fault, seed, days);
    json_t *document = advise(SITE);
    cr_assert(g_regex_match_simple(cure, member(advice_at(document, 0), "try"), 0, 0), "seed %u: %s", seed,
              run_shell(ADVISE SITE).out);
    assert_compare_agrees(document, SITE);
    return document;
}

Test(advise, turns_backfill_on)
{
    json_t *document = assert_cured(FAULT_BACKFILL_OFF, 2, 8, "SchedulerType=sched/backfill");
    assert_contains(dumped(json_object_get(document, "diagnosis")), "was not let through");
    cr_assert(json_is_number(json_object_get(json_object_get(document, "search"), "split")));
    cr_assert_lt(json_number_at(advice_at(document, 0), "confirmation.high"), 0);
}

Test(advise, frees_stranded_gpus)
{
    json_t *document = assert_cured(FAULT_STRANDED, 3, 2, "MaxCPUsPerNode|PartitionName=gpu PriorityTier");
    assert_contains(dumped(json_object_get(document, "diagnosis")), "stranded");
    document = assert_cured(FAULT_STRANDED_IN_PARTITION, 3, 2, "MaxCPUsPerNode|PriorityWeightTRES");
    assert_lacks(dumped(json_object_get(document, "turned_down")), "Slurm refuses");
}

/* Four jobs without GPUs fill the node just before two short GPU jobs come. */
Test(advise, restricts_cores_where_the_sockets_are_known)
{
    g_autoptr(GString) jobs = g_string_new("job_id,submit,runtime,time_limit,cpus,gpus,user\n");
    for (int i = 0; i < 60 * 6; i++)
        g_string_append_printf(jobs, "%d,%d,%s,u%d\n", i + 1, i / 6 * 20000 + i % 6 * 100,
                               i % 6 < 4 ? "3000,3600,4,0" : "1000,1200,2,1", i % 7);
    temp_file("jobs.csv", jobs->str);
    temp_file("slurm.conf", "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core\n"
                            "NodeName=g1 Sockets=2 CoresPerSocket=8 Gres=gpu:2\n"
                            "PartitionName=gpu Nodes=ALL Default=YES\n");
    temp_file("gres.conf", "Name=gpu File=/dev/nvidia0 Cores=0-7\nName=gpu File=/dev/nvidia1 Cores=8-15\n");
    assert_contains(dumped(advise(SITE)), "RestrictedCoresPerGPU=");
}

Test(advise, curbs_a_flood_and_says_who_pays)
{
    const json_t *document = assert_cured(FAULT_FLOOD, 3, 6, "Fairshare|MaxTRESPerUser");
    assert_contains(dumped(json_object_get(document, "diagnosis")), "The user hog had");
    write_faulty_site(FAULT_FLOOD, 3, 1);
    const char *out = run_shell(ADVISE SITE " --report advice.html").out;
    assert_contains(strstr(out, "Who pays"), "user hog");
    const char *page = file_text(temp_path("advice.html"));
    assert_contains(page, text_of("<h1>%.*s</h1>", (int)strcspn(out, "\n"), out));
    assert_contains(page, "Tried and not recommended");
    assert_lacks(run_shell(ADVISE SITE " --anonymize --report advice.html").out, "hog");
    assert_lacks(file_text(temp_path("advice.html")), "hog");
}

Test(advise, judges_a_flood_of_ordinary_jobs_by_the_average_user)
{
    json_t *document = assert_cured(FAULT_FLOOD_OF_ALIKE, 6, 3, "Fairshare|MaxTRESPerUser");
    cr_assert_str_eq(member(json_object_get(advice_at(document, 0), "gain"), "metric"), "wait.user_mean");
}

Test(advise, lets_mig_jobs_pass_whole_card_jobs)
{
    assert_cured(FAULT_MIG_STUCK, 3, 4, "GrpTRES=gres/gpu:a100=8|SetPartition=gpu_mig");
}

Test(advise, shortens_the_default_time_without_killing_a_job)
{
    write_faulty_site(FAULT_NO_LIMITS, 3, 4);
    json_t *document = advise(SITE " --policy backfill");
    /* The longest job without a limit runs for 45 minutes. */
    assert_contains(dumped(json_object_get(document, "advice")), "PartitionName=gpu DefaultTime=01:00:00");
    assert_compare_agrees(document, SITE " --policy backfill");
}

Test(advise, finds_nothing_on_an_idle_site)
{
    for (guint32 seed = 2; seed <= 4; seed += 2) {
        write_faulty_site(FAULT_NONE_IDLE, seed, 4);
        const json_t *document = advise(SITE);
        cr_assert_null(advice_at(document, 0), "%s", member(document, "headline"));
        cr_assert_eq(json_array_size(json_object_get(document, "hardware")), 0);
    }
    assert_contains(run_shell(ADVISE SITE).out, "Nothing found");
}

Test(advise, finds_nothing_but_hardware_on_a_busy_site_without_a_fault)
{
    for (guint32 seed = 1; seed <= 3; seed += 2) {
        write_faulty_site(FAULT_NONE_BUSY, seed, 3);
        const json_t *document = advise(SITE);
        cr_assert_null(advice_at(document, 0), "%s", member(document, "headline"));
        assert_contains(member(document, "headline"), "Beyond settings, add 1 node");
        const char *turned_down = dumped(json_object_get(document, "turned_down"));
        assert_contains(turned_down, "turn fair-share on");
        assert_contains(turned_down, "Shard=");
    }
}

/* Each morning, three jobs of 4 hours come for the one a100, and wait 0, 4 and 8 hours. One job comes for the
 * v100, and does not wait. */
Test(advise, names_the_bottleneck_that_no_setting_cures)
{
    g_autoptr(GString) jobs = g_string_new("job_id,submit,runtime,time_limit,gpus,gpu_type\n");
    for (int i = 0; i < 4 * 8; i++)
        g_string_append_printf(jobs, "%d,%d,14400,14400,1,%s\n", i + 1, i / 4 * 86400,
                               i % 4 ? "a100" : "v100");
    temp_file("jobs.csv", jobs->str);
    temp_file("slurm.conf", "SelectType=select/cons_tres\nNodeName=a1 CPUs=8 Gres=gpu:a100:1\n"
                            "NodeName=v1 CPUs=8 Gres=gpu:v100:1\n");
    const json_t *document = advise(SITE " --policy backfill");
    cr_assert_null(advice_at(document, 0));
    assert_contains(dumped(json_object_get(document, "diagnosis")),
                    "The bottleneck is the a100 GPUs: their jobs wait 4h 0m on average, which is 100% of all "
                    "waiting, and meanwhile 100% of them are in use. Jobs on the v100 GPUs wait 0s.");
    /* With a second a100, only the third job waits, for 4 hours. */
    const json_t *hardware = json_array_get(json_object_get(document, "hardware"), 0);
    cr_assert_str_eq(member(hardware, "try"), "AddNodes=1 Like=a1");
    cr_assert_eq(json_number_at(hardware, "gain.after"), 3600);
    const char *turned_down = dumped(json_object_get(document, "turned_down"));
    assert_contains(turned_down, "SetGPUType=ANY");
    assert_contains(turned_down, "MIG=a1");
}

Test(advise, says_that_jobs_keep_their_speed_on_another_type_of_gpu)
{
    g_autoptr(GString) jobs = g_string_new("job_id,submit,runtime,time_limit,gpus,gpu_type\n");
    for (int i = 0; i < 6 * 8; i++)
        g_string_append_printf(jobs, "%d,%d,7200,7200,1,%s\n", i + 1, i / 6 * 86400, i % 6 ? "a100" : "v100");
    temp_file("jobs.csv", jobs->str);
    temp_file("slurm.conf", "SelectType=select/cons_tres\nNodeName=a1 CPUs=8 Gres=gpu:a100:1\n"
                            "NodeName=v1 CPUs=8 Gres=gpu:v100:5\n");
    const char *hardware = dumped(json_object_get(advise(SITE " --policy backfill"), "hardware"));
    assert_contains(hardware, "SetGPUType=ANY");
    assert_contains(hardware, "run just as long there");
}

Test(advise, first_advice_on_the_campus_gains_a_seventh_and_needs_every_line)
{
    const char *folder = source_path("traces/examples/campus");
    const char *site = text_of("--trace %s/jobs.csv --cluster %s --replicates 2", folder, folder);
    const json_t *document = advise(site);
    const json_t *first = advice_at(document, 0);
    cr_assert_str_eq(member(first, "verdict"), "better");
    cr_assert_leq(json_number_at(first, "gain.after"), 0.86 * json_number_at(first, "gain.before"));
    for (gsize i = 0; advice_at(document, i) != NULL; i++) {
        g_auto(GStrv) lines = g_strsplit(member(advice_at(document, i), "try"), "; ", -1);
        for (char **dropped = lines; *dropped != NULL; dropped++) {
            g_autoptr(GString) rest = g_string_new(NULL);
            for (char **line = lines; *line != NULL; line++)
                if (line != dropped)
                    g_string_append_printf(rest, " --set '%s'", *line);
            json_t *run = outcome_json(run_shell(text_of(
                "gpusim run --format json --trace %s/jobs.csv --cluster %s%s", folder, folder, rest->str)));
            cr_assert_gt(json_number_at(run, "wait.mean"),
                         json_number_at(advice_at(document, i), "gain.after"), "%s", *dropped);
        }
    }
}

Test(advise, first_advice_on_the_builtin_recording_includes_backfill)
{
    const char *folder = source_path("tests/recordings/mixed-a-builtin");
    const char *site = text_of("--trace %s/jobs.sacct --cluster %s --replicates 4", folder, folder);
    json_t *document = advise(text_of("%s --threads 1", site));
    assert_contains(dumped(json_object_get(advice_at(document, 0), "set")),
                    "\"SchedulerType=sched/backfill\"");
    assert_compare_agrees(document, site);
    cr_assert(json_is_null(json_object_get(json_object_get(document, "search"), "split")));
    assert_contains(dumped(document), "sacctmgr modify qos where name=normal set GrpTRES=gres/gpu:a100=10,");
    cr_assert(json_equal(document, advise(text_of("%s --budget 2h --threads 8", site))));
}

Test(advise, names_another_policy_where_no_line_can_help)
{
    write_faulty_site(FAULT_BACKFILL_OFF, 2, 4);
    const char *out = run_shell(ADVISE SITE " --policy priority").out;
    assert_contains(out, "--policy priority,backfill");
    assert_lacks(out, "SchedulerType");
}

/* The fault is in the first four days, and alike jobs queue in the next eight. */
Test(advise, drops_what_does_not_hold_on_the_later_part)
{
    write_faulty_site(FAULT_NONE_BUSY, 3, 12);
    cr_assert_eq(
        run_shell("awk -F, -v OFS=, 'NR > 1 && $2 > 345600 { $1 += 100000; print }' jobs.csv > later").status,
        0);
    write_faulty_site(FAULT_FLOOD, 3, 3);
    cr_assert_eq(run_shell("cat later >> jobs.csv").status, 0);
    json_t *document = advise(SITE " --minimize wait.mean");
    cr_assert_null(advice_at(document, 0));
    assert_contains(dumped(json_object_get(document, "notes")), "does not hold on the later part");
}

Test(advise, keeps_to_requirements)
{
    write_faulty_site(FAULT_FLOOD, 3, 1);
    json_t *document = advise(SITE " --require 'user=hog: wait.mean <= 1m'");
    cr_assert_null(advice_at(document, 0));
    assert_contains(dumped(json_object_get(document, "notes")), "does not meet the requirements");
    cr_assert_not_null(advice_at(advise(SITE " --require 'user=u1: wait.mean <= 1h'"), 0));
}

Test(advise, minimizes_what_it_is_told_to)
{
    write_faulty_site(FAULT_FLOOD, 3, 1);
    const json_t *gain =
        json_object_get(advice_at(advise(SITE " --minimize 'user=u1: wait.mean'"), 0), "gain");
    cr_assert_str_eq(member(gain, "group"), "u1");
    cr_assert_lt(json_number_at(gain, "after"), json_number_at(gain, "before") / 2);
}

/* The trace takes longer to arrive than the budget allows. */
Test(advise, says_when_the_budget_ran_out)
{
    write_faulty_site(FAULT_BACKFILL_OFF, 2, 4);
    Outcome outcome =
        run_shell("(sleep 2; cat jobs.csv) | gpusim advise --trace - --cluster slurm.conf --budget 1s");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    assert_contains(outcome.out, "Nothing found before the budget ran out");
    assert_contains(outcome.err, "larger --budget");
}

Test(advise, refuses_what_it_cannot_do)
{
    static const char *const cases[][2] = {
        {"--minimize speed", "cannot minimize \"speed\""},
        {"--minimize 'user=nobody: wait.mean'", "no job has the user"},
        {"--minimize 'user=u1: wait.p90'", "only wait.mean"},
        {"--budget soon", "cannot read the budget"},
        {"--require 'wait.p90'", "wait.p90"},
        {"--require 'partition=nope: wait.p90 < 1h'", "nope"},
        {"--policy recorded", "nothing to advise"},
        {"--policy priority,backfill", "one policy"},
    };
    write_faulty_site(FAULT_NONE_IDLE, 2, 1);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = run_shell(text_of("gpusim advise " SITE " %s", cases[i][0]));
        cr_assert_eq(outcome.status, 2, "%s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
    }
}

Test(advise, the_waits_of_a_queue_as_it_stands_are_measured)
{
    temp_file("slurm.conf", "NodeName=n1 CPUs=4\n");
    temp_file("jobs.csv",
              "JOBID STATE TIME TIME_LIMIT CPUS\n1 RUNNING 1:00 8:00:00 4\n2 PENDING 0:00 1:00 4\n");
    assert_contains(run_shell(ADVISE SITE).out, "mean wait 7h 59m");
    assert_contains(run_shell("gpusim compare " SITE " --try 'AddNodes=1 Like=n1'").out, "-7h 59m");
}
