/* Help, and what the program says to a command line that it cannot follow. */
#include "tests/tools/shell.h"

static void assert_refused(const char *arguments, const char *message)
{
    Outcome outcome = run_shell(text_of("gpusim %s", arguments));
    cr_assert_eq(outcome.status, 2, "%s: exit status %d", arguments, outcome.status);
    cr_assert_str_empty(outcome.out);
    assert_contains(outcome.err, message);
}

Test(usage, every_listed_command_has_help_with_an_example)
{
    const char *listing = strstr(run_gpusim("--help").out, "Commands:\n");
    cr_assert_not_null(listing);
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    guint count = 0;
    for (char **line = lines + 1; g_str_has_prefix(*line, "  "); line++, count++) {
        const char *command = g_strdelimit(*line + 2, " ", '\0');
        Outcome help = run_gpusim(command, "--help");
        cr_assert_eq(help.status, 0, "%s", command);
        assert_contains(help.out, text_of("gpusim %s [", command));
        assert_contains(help.out, "Example");
    }
    cr_assert_geq(count, 4);
}

Test(usage, help_may_be_asked_for_as_a_command)
{
    assert_contains(run_gpusim("help").out, "Commands:");
    assert_contains(run_gpusim("help", "generate").out, "--load");
    assert_refused("help nonsense", "there is no command \"nonsense\"");
}

Test(usage, version_is_the_librarys)
{
    cr_assert_str_eq(run_gpusim("--version").out, text_of("gpusim %s\n", gpusim_version()));
}

Test(usage, a_mistake_is_named_with_the_way_out)
{
    write_small_site();
    assert_refused("", "no trace was given; try gpusim --trace");
    assert_refused("jobs.csv", "put --trace before it");
    assert_refused("--tarce jobs.csv", "--tarce; see gpusim run --help");
    assert_refused("--trace jobs.csv more.csv", "each trace needs its own --trace");
    assert_refused("--trace absent.csv", "absent.csv");
    assert_refused("--trace jobs.csv --format xml", "\"xml\" (expected table, json");
    assert_refused("--trace jobs.csv --seed -1", "--seed: cannot read \"-1\"");
    assert_refused("--trace jobs.csv --policy nonsense", "choose one of");
    assert_refused("--trace jobs.csv --policy priority,backfill", "one policy");
    assert_refused("--trace jobs.csv --policy oversubscribe:busy=2", "from 0 to 1");
    assert_refused("inspect", "give --trace FILE");
    assert_refused("generate", "no cluster was given");
    assert_refused("generate --cluster slurm.conf --days 1 --jobs 5", "not both");
    assert_refused("generate --cluster slurm.conf --load high", "--load: cannot read \"high\"");
}

Test(usage, a_wrong_key_is_found_before_anything_is_read)
{
    assert_refused("--trace absent.csv --by usr", "cannot group jobs by \"usr\"; choose among");
}

Test(usage, policies_lists_every_policy_and_option)
{
    const char *page = run_gpusim("policies").out;
    json_t *listed = json_object_get(outcome_json(run_gpusim("policies", "--format", "json")), "policies");
    gsize count = 0;
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++, count++) {
        assert_contains(page, (*kind)->summary);
        cr_assert_str_eq(json_string_value(json_object_get(json_array_get(listed, count), "name")),
                         (*kind)->name);
        for (const GpusimOption *const *option = (*kind)->options; option != NULL && *option != NULL;
             option++)
            assert_contains(page, (*option)->help);
    }
    cr_assert_eq(json_array_size(listed), count);
}
