/* The ways in which the program ends. */
#pragma once

enum {
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_INPUT = 2,
};

/* From now on a signal leaves no unfinished output behind, and neither does a lack of memory, which ends the
 * program with a message and EXIT_BAD_INPUT. */
void prepare_for_sudden_exits(void);
