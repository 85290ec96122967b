/* Runs the gpusim program from a shell, for what needs a redirection, a pipe or a terminal. */
#pragma once

#include "tests/support/program.h"

/* Runs a command line in the test's own folder. In it, `gpusim` is the program under test. */
Outcome run_shell(const char *line);

/* Runs it with a terminal as its standard output and error, and returns all that was sent there.
 * Skips the test on a machine that has no terminals. */
const char *run_on_terminal(const char *line);

/* Writes jobs.csv and slurm.conf to the test's folder, and returns the options that name them. Three jobs
 * of 2 hours, 1 hour and 10 minutes arrive together for one GPU, so they wait 0, 2 and 3 hours. */
const char *write_small_site(void);

#define assert_lacks(text, part) cr_assert_not(contains(text, part), "\"%s\" is in: %s", part, text)
