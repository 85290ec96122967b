/* No scheduling at all: each job starts when it really did. */
#include "builtin.h"

static void begin(GpusimSetup *setup, G_GNUC_UNUSED gpointer state)
{
    gpusim_setup_follow_record(setup);
}

const GpusimPolicyClass recorded_policy = {
    .size = sizeof(GpusimPolicyClass),
    .name = "recorded",
    .summary = "As it really ran, from the trace's start times.",
    .begin = begin,
};
