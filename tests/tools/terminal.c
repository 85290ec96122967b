/* Colour and the progress bar appear on a terminal, and nowhere else. */
#include "tests/tools/shell.h"

/* A trace that takes over a second to arrive. */
static const char slow_replay[] =
    "(echo submit,runtime; for part in 1 2 3 4; do seq -f %.0f,1 50000; sleep 0.4; done) | "
    "gpusim inspect --trace - --set NodeName=n1";

Test(terminal, colour_is_for_a_terminal_that_wants_it)
{
    const char *line = text_of("gpusim %s", write_small_site());
    assert_contains(run_on_terminal(line), "\033[1mPolicy\033[0m");

    const char *plain[] = {
        run_shell(line).out,
        run_on_terminal(text_of("export NO_COLOR=1; %s", line)),
        run_on_terminal(text_of("export TERM=dumb; %s", line)),
        run_on_terminal(text_of("%s --format markdown 2>/dev/null", line)),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(plain); i++) {
        assert_contains(plain[i], "Policy");
        assert_lacks(plain[i], "\033");
    }
}

Test(terminal, long_work_shows_a_bar_and_then_clears_it)
{
    const char *last_bar = g_strrstr(run_on_terminal(slow_replay), "\rReading [");
    cr_assert_not_null(last_bar);
    assert_contains(last_bar, "\r\033[K");
}

Test(terminal, no_bar_goes_to_a_log)
{
    Outcome outcome = run_shell(slow_replay);
    assert_contains(outcome.out, "200,000 records");
    assert_lacks(outcome.err, "\r");
}
